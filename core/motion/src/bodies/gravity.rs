//! Which way is down.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Character, CharacterSettings, SettingError, limits};
use crate::collision::Query;

/// Which way things fall. How fast they do is a character's or a body's own setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Gravity {
    /// Along a direction, of any length but zero.
    Along(f32, f32, f32),
    /// Towards a point, in metres.
    Towards(f32, f32, f32),
}

impl Default for Gravity {
    fn default() -> Self {
        Self::DOWN
    }
}

impl Gravity {
    /// Along -Y.
    pub const DOWN: Self = Self::Along(0.0, -1.0, 0.0);

    /// The unit direction of a fall from a point. At the very point that it pulls towards, it is zero.
    pub fn down_at(self, point: Vec3) -> Vec3 {
        match self {
            Self::Along(x, y, z) => Vec3::new(x, y, z).normalize_or_zero(),
            Self::Towards(x, y, z) => (Vec3::new(x, y, z) - point).normalize_or_zero(),
        }
    }

    /// Turns a character to stand against it, as far as there is room. Call it before each move, as a simulation does.
    pub fn align(&self, character: &mut Character, settings: &CharacterSettings, world: &(impl Query + ?Sized)) {
        character.set_up(Vec3::ZERO - self.down_at(character.centre), settings, world);
    }

    /// The same, when the whole world has moved by some metres.
    pub fn shifted(self, by: Vec3) -> Self {
        match self {
            Self::Towards(x, y, z) => Self::Towards(x + by.x, y + by.y, z + by.z),
            along => along,
        }
    }

    /// Refuses numbers that are not finite, and a direction of no length.
    pub fn validate(&self) -> Result<(), SettingError> {
        let (Self::Along(x, y, z) | Self::Towards(x, y, z)) = *self;
        limits::vector("gravity", Vec3::new(x, y, z))?;
        if matches!(self, Self::Along(..)) && Vec3::new(x, y, z).length() < 1e-6 {
            return Err(limits::refusal("`gravity` is along no direction; to float, set a character's `gravity` to 0"));
        }
        Ok(())
    }
}
