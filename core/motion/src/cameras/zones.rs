//! Places that give a camera other settings, or confine its eye.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Camera, CameraSettings};
use crate::math::turn;

/// Metres by which a target must be out of its zone to have left, so that standing at the edge switches nothing.
const LEEWAY: f32 = 0.3;

/// A box that stands on a point, as a scene's solids and triggers do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Region {
    /// The middle of its underside, in metres.
    pub at: Vec3,
    /// Metres; 1 by default.
    pub size: Vec3,
    /// Degrees turned left.
    pub yaw: f32,
}

impl Default for Region {
    fn default() -> Self {
        Self { at: Vec3::ZERO, size: Vec3::ONE, yaw: 0.0 }
    }
}

impl Region {
    /// Its point that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let (turned, half) = (turn(Vec3::Y, self.yaw), self.size / 2.0);
        let own = turned.conjugate() * (point - self.at) - Vec3::Y * half.y;
        point + turned * (own.max(-half).min(half) - own)
    }
}

/// Settings that a camera takes while its target is in a region.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Zone {
    /// Where the middle of the target must be.
    pub region: Region,
    /// Where zones overlap the highest wins, and then the one that it is in already, and then the first. 0 by default.
    pub priority: i32,
    /// Seconds that the blend takes, on entering and on leaving; 0.8 by default, and 0 is a cut.
    pub blend: f32,
    /// The camera in there.
    pub settings: CameraSettings,
}

impl Default for Zone {
    fn default() -> Self {
        Self { region: Region::default(), priority: 0, blend: 0.8, settings: CameraSettings::default() }
    }
}

/// A camera's zones, and the one that its target is in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Zones {
    pub all: Arc<[Zone]>,
    /// Its index, and the settings to go back to.
    pub entered: Option<(usize, CameraSettings)>,
}

/// Switches a camera whose target has entered a zone, or left one. A target that has jumped there gets a cut.
pub(super) fn follow(camera: &mut Camera, centre: Vec3, has_jumped: bool) {
    let Zones { all, entered } = &mut camera.zones;
    let old = entered.as_ref().map(|entered| entered.0);
    let holds = |&(index, zone): &(usize, &Zone)| {
        zone.region.nearest(centre).distance(centre) <= if Some(index) == old { LEEWAY } else { 0.0 }
    };
    let new =
        all.iter().enumerate().rev().filter(holds).max_by_key(|&(index, zone)| (zone.priority, Some(index) == old));
    if new.map(|new| new.0) == old {
        return;
    }
    let seconds = new.map(|new| new.1).or(old.and_then(|old| all.get(old))).map_or(0.0, |zone| zone.blend);
    let outside = entered.take().map_or_else(|| camera.settings.clone(), |entered| entered.1);
    let to = new.map_or(&outside, |(_, zone)| &zone.settings).clone();
    *entered = new.map(|(index, _)| (index, outside));
    camera.switch(&to, if has_jumped { 0.0 } else { seconds });
}
