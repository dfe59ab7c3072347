//! Shake: a smooth wobble that dies away.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::math::{Gaze, sin_cos};

/// How a camera shakes at full strength.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Shake {
    /// Metres that the eye moves along each axis at most; 0.15 by default.
    pub metres: f32,
    /// Degrees of yaw and pitch at most; 2 by default.
    pub degrees: f32,
    /// Swings a second; 9 by default. Keep it under a third of the tick rate.
    pub hertz: f32,
    /// Seconds that a shake of full strength lasts; 0.8 by default.
    pub seconds: f32,
}

impl Default for Shake {
    fn default() -> Self {
        Self { metres: 0.15, degrees: 2.0, hertz: 9.0, seconds: 0.8 }
    }
}

/// A shake under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Shaking {
    pub strength: f32,
    elapsed: f32,
}

impl Shake {
    /// Advances by `dt` seconds, and returns what to add to the eye and to the gaze.
    pub(super) fn step(&self, state: &mut Shaking, dt: f32) -> (Vec3, Gaze) {
        if state.strength * self.seconds <= dt {
            *state = Shaking::default();
            return Default::default();
        }
        state.strength -= dt / self.seconds;
        state.elapsed += dt;
        // Rates with no common period, so that no pattern shows.
        let [x, y, z, yaw, pitch] = [1.0, -1.13, 0.83, -0.71, 1.21].map(|rate| {
            let phase = 360.0 * self.hertz * rate * state.elapsed;
            (0.7 * sin_cos(phase).0 + 0.3 * sin_cos(phase * 0.437).0) * state.strength * state.strength
        });
        (Vec3::new(x, y, z) * self.metres, Gaze { yaw: yaw * self.degrees, pitch: pitch * self.degrees })
    }
}
