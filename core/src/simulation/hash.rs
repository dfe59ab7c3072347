//! A fingerprint of a simulation's state.

use super::Simulation;
use crate::formats::stored::Fnv;

impl Simulation {
    /// Goes up whenever the same stage and commands come to give other bits.
    pub const VERSION: u32 = 3;

    /// A number that changes with any bit of the state, registered components included. It leaves out what is only
    /// shown: cameras, figures and looks. Runs that agree on it have not diverged. Compare it only within one [`Self::VERSION`].
    pub fn hash(&self) -> u64 {
        let mut hash = Fnv::START;
        hash.mix(&(&self.state, self.entities.len()));
        self.extensions.kinds.iter().for_each(|kind| kind.hash(&self.world, &self.entities, &mut hash));
        hash.0
    }
}
