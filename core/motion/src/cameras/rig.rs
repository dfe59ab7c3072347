//! Where a camera would be if nothing were in its way.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{CameraPose, Lens, Rail};
use crate::{
    bodies::Probes,
    math::{Gaze, smoothstep},
};

/// Where a camera would be if nothing were in its way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rig {
    /// In the target's eye. It has no lag.
    FirstPerson,
    /// On a boom that turns with the target's gaze. This is the default.
    Follow(Boom),
    /// On a boom that only [`super::CameraCommand::Turn`] and recentring turn.
    Orbit(Boom),
    /// Flying by itself, as [`super::CameraCommand::Turn`] and [`super::CameraCommand::Fly`] say. It has no lag.
    Free(Flight),
    /// At one place, looking at the target.
    Fixed(Fixed),
    /// On a track, looking at the target.
    Rail(Rail),
    /// Above the target, at a heading that never changes.
    Overhead(Overhead),
}

impl Default for Rig {
    fn default() -> Self {
        Self::Follow(Boom::default())
    }
}

impl Rig {
    /// A few words for people.
    pub fn name(&self) -> &'static str {
        match self {
            Self::FirstPerson => "first person",
            Self::Follow(boom) if boom.shoulder != 0.0 => "shoulder",
            Self::Follow(_) => "follow",
            Self::Orbit(_) => "orbit",
            Self::Free(_) => "free",
            Self::Fixed(_) => "fixed",
            Self::Rail(_) => "rail",
            Self::Overhead(_) => "overhead",
        }
    }

    /// Whether it has a gaze of its own, which a player turns instead of their character.
    pub fn turns_alone(&self) -> bool {
        matches!(self, Self::Orbit(_) | Self::Free(_))
    }

    /// Whether a player's looking turns it, so that nothing else may.
    pub(super) fn is_turned(&self) -> bool {
        !matches!(self, Self::Fixed(_) | Self::Rail(_) | Self::Overhead(_))
    }

    /// The boom of a rig that has one.
    pub(super) fn boom(&self) -> Option<Boom> {
        match *self {
            Self::Follow(boom) | Self::Orbit(boom) => Some(boom),
            Self::Overhead(Overhead { distance, zoom, .. }) => {
                Some(Boom { distance, zoom, aim: false, ..Boom::default() })
            }
            _ => None,
        }
    }
}

/// The settings of [`Rig::Follow`] and [`Rig::Orbit`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias("SpringArm", "SpringArm3D"))]
pub struct Boom {
    /// Metres behind the target; 4 by default.
    pub distance: f32,
    /// Metres to the right of the target's eye at which the boom starts; negative is left. 0 by default.
    pub shoulder: f32,
    /// Metres above the target's eye at which the boom starts; 0 by default.
    pub height: f32,
    /// The lowest and highest pitch in degrees; -90 and 90 by default.
    pub pitch: (f32, f32),
    /// The least and greatest distance that zooming gives, in metres; 1 and 12 by default.
    pub zoom: (f32, f32),
    /// Swings the camera back behind the target when left alone. Off by default.
    pub recentre: Option<Recentre>,
    /// Keeps a lagging camera turned to the target. On by default; off, the target drifts in the picture.
    pub aim: bool,
    /// Lets turning lag too. Off by default, so that looking around is immediate.
    pub swing: bool,
}

impl Default for Boom {
    fn default() -> Self {
        let (pitch, zoom) = ((-90.0, 90.0), (1.0, 12.0));
        Self { distance: 4.0, shoulder: 0.0, height: 0.0, pitch, zoom, recentre: None, aim: true, swing: false }
    }
}

impl Boom {
    /// The pose at the end of the boom, before lag and clearance.
    pub fn place(&self, anchor: Vec3, gaze: Gaze, lens: Lens) -> CameraPose {
        let pose = CameraPose::new(anchor, self.limit(gaze), lens);
        CameraPose { eye: self.pivot(&pose) - pose.forward() * self.distance, ..pose }
    }

    /// Where the boom starts, for a pose at the anchor.
    pub(super) fn pivot(&self, at_anchor: &CameraPose) -> Vec3 {
        at_anchor.eye + at_anchor.right() * self.shoulder + Vec3::Y * self.height
    }

    pub(super) fn limit(&self, gaze: Gaze) -> Gaze {
        Gaze { pitch: gaze.pitch.max(self.pitch.0).min(self.pitch.1), ..gaze }
    }
}

/// How a boom swings back behind its target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Recentre {
    /// Seconds after the last turn before it starts; 1.5 by default.
    pub wait: f32,
    /// Seconds in which two thirds of the way is covered; 0.5 by default.
    pub seconds: f32,
}

impl Default for Recentre {
    fn default() -> Self {
        Self { wait: 1.5, seconds: 0.5 }
    }
}

/// The settings of [`Rig::Free`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Flight {
    /// Where it starts, in metres. By default, where the camera was.
    pub from: Option<Vec3>,
    /// Metres a second at full input; 10 by default.
    pub speed: f32,
    /// Seconds in which two thirds of a change of speed is made; 0.1 by default.
    pub seconds: f32,
    /// What stops it; by default a swept box of half-size 0.25 m.
    pub collision: FlightCollision,
}

impl Default for Flight {
    fn default() -> Self {
        Self { from: None, speed: 10.0, seconds: 0.1, collision: FlightCollision::Sweep(0.25) }
    }
}

/// How a flying camera meets the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FlightCollision {
    /// It passes through everything, and is not cleared.
    None,
    /// It slides along walls as a box that reaches this many metres to each side.
    Sweep(f32),
    /// It slides along walls as a rig of points. `Fitted` is the size of a person.
    Probes(Probes),
}

/// The settings of [`Rig::Fixed`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fixed {
    /// Metres.
    pub at: Vec3,
}

impl Fixed {
    /// A camera that stands at a point.
    pub fn at(at: impl Into<Vec3>) -> Self {
        Self { at: at.into() }
    }
}

/// The settings of [`Rig::Overhead`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Overhead {
    /// Metres from the target; 12 by default.
    pub distance: f32,
    /// Degrees; 0 by default.
    pub yaw: f32,
    /// Degrees; -70 by default, and -90 looks straight down.
    pub pitch: f32,
    /// The least and greatest distance that zooming gives, in metres; 3 and 60 by default.
    pub zoom: (f32, f32),
}

impl Default for Overhead {
    fn default() -> Self {
        Self { distance: 12.0, yaw: 0.0, pitch: -70.0, zoom: (3.0, 60.0) }
    }
}

/// Turns a pose to look at `focus`, without roll. Looking steeply up or down it keeps its heading, and never flips.
pub fn aim(pose: CameraPose, focus: Vec3) -> CameraPose {
    let Some(forward) = (focus - pose.eye).try_normalize() else { return pose };
    let steep = smoothstep(0.7, 0.95, forward.y.abs().max(pose.forward().y.abs()));
    let hint = forward.cross(Vec3::Y).normalize_or_zero().lerp(pose.right(), steep);
    let up = hint.cross(forward).try_normalize().unwrap_or_else(|| forward.any_orthonormal_vector());
    CameraPose { rotation: Quat::from_mat3(&Mat3::from_cols(forward.cross(up), up, -forward)).normalize(), ..pose }
}
