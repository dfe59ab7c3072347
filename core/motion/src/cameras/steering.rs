//! Steering by the view: what a player's stick means under a camera that does not turn with the character.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Camera, Rig};
use crate::{
    bodies::Intent,
    math::{Gaze, sin_cos, wrap_degrees},
};

/// The cosine of 30 degrees. A stick that has turned further since a cut steers by the new view.
const SAME_WAY: f32 = 0.866;

/// What [`Self::steer`] remembers. Keep one for each player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steering {
    /// At the last call: the camera's count of switches, the yaw that the stick's forward meant, and whether the camera
    /// had a heading of its own.
    last: Option<(u32, f32, bool)>,
    /// Since a cut: the degrees added to the view's heading, and the stick's unit direction then.
    held: Option<(f32, Vec2)>,
}

impl Steering {
    /// The intent, and the gaze to set if any, with which a character goes where a stick points in the picture.
    ///
    /// `stick` is the player's own intent, and `gaze` the character's. Under a camera that turns with the character they
    /// come back as they are. Under an orbiting or a locked one the character looks where the camera does, and under any
    /// other it looks where it goes. Across a cut or a blend it keeps its heading until the stick is turned or let go.
    pub fn steer(&mut self, camera: &Camera, gaze: Gaze, stick: Intent) -> (Intent, Option<Gaze>) {
        let (heading, push) = (camera.heading(), Vec2::new(stick.right, stick.forward));
        let (view, way) = (heading.unwrap_or(gaze).yaw, push.normalize_or_zero());
        let kept = self.held.filter(|held| held.1.dot(way) > SAME_WAY);
        self.held = match self.last {
            _ if way == Vec2::ZERO => None,
            Some((switches, yaw, had_heading))
                if switches != camera.state.switches && (had_heading || heading.is_some()) =>
            {
                Some((wrap_degrees(yaw - view), way))
            }
            // A view that nobody turns pans after its target, and must not take the heading with it.
            Some((_, yaw, _)) if !camera.settings.rig.is_turned() => {
                kept.map(|held| (wrap_degrees(yaw - view), held.1))
            }
            _ => kept,
        };
        let aside = self.held.map_or(0.0, |held| held.0);
        self.last = Some((camera.state.switches, view + aside, heading.is_some())).filter(|_| way != Vec2::ZERO);

        let (sin, cos) = sin_cos(aside);
        let push = if aside == 0.0 { push } else { Vec2::new(cos, sin).rotate(push) };
        let is_strafing =
            camera.is_locked() && camera.settings.rig.is_turned() || matches!(camera.settings.rig, Rig::Orbit(_));
        match heading.filter(|_| way != Vec2::ZERO) {
            Some(heading) if !is_strafing => {
                let yaw = heading.yaw - libm::atan2f(push.x, push.y).to_degrees();
                (Intent { forward: push.length().min(1.0), right: 0.0, ..stick }, Some(Gaze { yaw, ..gaze }))
            }
            heading => (Intent { forward: push.y, right: push.x, ..stick }, heading),
        }
    }
}

impl Camera {
    /// Where its rig looks, in the target's frame and without any blend, unless it turns with the target's own gaze.
    fn heading(&self) -> Option<Gaze> {
        let now = &self.state.now;
        match self.settings.rig {
            _ if !self.state.started => None,
            Rig::Fixed(_) | Rig::Rail(_) => Some(Gaze::along(now.orientation.conjugate() * (now.head() - now.station))),
            Rig::Overhead(_) => Some(now.gaze),
            _ if self.state.locked => Some(now.gaze),
            Rig::Orbit(_) => Some(self.state.turn),
            _ => None,
        }
    }
}
