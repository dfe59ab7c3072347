//! The rules of the game, as far as a simulation has any.

use serde::{Deserialize, Serialize};

use crate::bodies::{
    SettingError,
    limits::{MOST, size, sizes, within},
};

/// What a simulation does of its own accord. The defaults make a game like Quake.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// What a character starts with. Default 100.
    pub health: f32,
    /// Whether anything takes health away. Default true.
    pub harm: bool,
    /// Health lost in a second with the feet in lava: twice that at the waist, and three times at the eyes. Default 40.
    pub lava: f32,
    /// The same for slime. Default 15.
    pub slime: f32,
    /// Health lost in a second by one who is stuck in a solid for good. Default 100.
    pub suffocation: f32,
    /// Metres below all the ground at which a character or a rigid body has fallen out. Default 20; with `None`, never.
    pub fall_depth: Option<f32>,
    /// Whether one who dies or falls out starts again at a spawn point. Default true; otherwise there is only an event.
    pub respawn: bool,
    /// Whether a simulation starts with the scene's player. Default true.
    pub player: bool,
    /// Whether it starts with the scene's cameras, or the usual one. Default true.
    pub cameras: bool,
    /// Varies the picks among spawn points and triggers' destinations, and the scene's bots. Default 0.
    pub seed: u64,
    /// Metres a second squared, for rigid bodies. Left out, the gravity of the level's usual character.
    pub body_gravity: Option<f32>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            health: 100.0,
            harm: true,
            lava: 40.0,
            slime: 15.0,
            suffocation: 100.0,
            fall_depth: Some(20.0),
            respawn: true,
            player: true,
            cameras: true,
            seed: 0,
            body_gravity: None,
        }
    }
}

impl Rules {
    /// No player, cameras, harm, falling out or respawning: for a host that has a game of its own.
    pub fn none() -> Self {
        Self { harm: false, fall_depth: None, respawn: false, player: false, cameras: false, ..Self::default() }
    }

    /// Refuses amounts that are negative or not finite.
    pub fn validate(&self) -> Result<(), SettingError> {
        within("health", self.health, 1e-3..=MOST)?;
        sizes([("lava", self.lava), ("slime", self.slime), ("suffocation", self.suffocation)])?;
        size("fall_depth", self.fall_depth.unwrap_or_default())?;
        within("body_gravity", self.body_gravity.unwrap_or_default(), 0.0..=1000.0)
    }
}
