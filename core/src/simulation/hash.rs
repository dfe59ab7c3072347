//! A fingerprint of a simulation's state.

use std::sync::Arc;

use serde::Serialize;

use super::{Figure, Follows, Life, Simulation, Wander};
use crate::{
    agents::Mind,
    bodies::{Character, CharacterSettings, Intent, Mover, RigidBody, Trigger},
    cameras::Camera,
    collision::Velocity,
    math::Pose,
};

/// FNV-1a, which is the same on every platform and in every release.
struct Hasher(u64);

impl Extend<u8> for Hasher {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.0 = bytes.into_iter().fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }
}

fn mixed(hash: u64, value: &impl Serialize) -> u64 {
    postcard::to_extend(value, Hasher(hash)).map_or(hash, |hasher| hasher.0)
}

impl Simulation {
    /// A number that changes with any bit of the state. Runs that agree on it have not diverged.
    pub fn hash(&self) -> u64 {
        let mut hash = mixed(0xcbf2_9ce4_8422_2325, &self.state);
        for (id, entity) in &self.entities {
            let Ok(entity) = self.world.entity(*entity) else { continue };
            hash = mixed(hash, id);
            macro_rules! components {
                ($($kind:ty),*) => { $(hash = mixed(hash, &entity.get::<&$kind>().as_deref());)* };
            }
            components!(Character, Arc<CharacterSettings>, Intent, Life, Figure, Wander, Mind, Camera, Follows);
            components!(Pose, Velocity, Mover, Trigger, RigidBody);
        }
        hash
    }
}
