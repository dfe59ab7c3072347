//! One state of a simulation, as a file.

use serde::{Deserialize, Serialize};

use super::{SaveError, decode, encode, origin::Origin};
use crate::{
    formats::stored::{Bytes, Contents},
    simulation::{Checkpoint, Simulation, StoredState},
};

/// A simulation's whole state, fit to be stored. It holds no level, and loads only into the one that it was made on.
#[derive(Clone, Debug)]
pub struct Save(Saved);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Saved {
    pub origin: Origin,
    state: StoredState,
    /// In the solver's own layout, which is of use only to the build that wrote it.
    pub solver: Option<Bytes>,
}

impl Saved {
    pub fn without_solver(checkpoint: &Checkpoint, simulation: &Simulation) -> Result<Self, SaveError> {
        let state = StoredState::of(checkpoint).map_err(SaveError::new)?;
        Ok(Self { origin: Origin::of(simulation.stage()), state, solver: None })
    }

    pub fn load(&self, simulation: &mut Simulation) -> Result<(), SaveError> {
        self.origin.check_level(simulation.stage())?;
        let solver = self.solver.as_ref().filter(|_| self.origin.has_our_rules());
        simulation.take_on(&self.state, solver).map_err(SaveError::new)
    }
}

impl Save {
    /// The state of a simulation now. It fails only if a registered component does not serialise.
    pub fn of(simulation: &Simulation) -> Result<Self, SaveError> {
        Ok(Self(Saved { solver: simulation.solver(), ..Saved::without_solver(&simulation.checkpoint(), simulation)? }))
    }

    /// Puts a simulation in this state, as [`Simulation::restore`] does. On an error it stays as it was.
    ///
    /// Register your components first. They are not vetted; ours are.
    pub fn load(&self, simulation: &mut Simulation) -> Result<(), SaveError> {
        self.0.load(simulation)
    }

    /// The same save without the private state of the rigid bodies' solver, which is then rebuilt: bodies go on
    /// plausibly, but not bit for bit.
    ///
    /// The checksum guards that state and a load tries it, but it cannot be vetted in full: drop it from a stranger's save.
    pub fn without_solver(self) -> Self {
        Self(Saved { solver: None, ..self.0 })
    }

    /// The bytes of a save file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        encode(Contents::Save, &self.0)
    }

    /// Reads the bytes of a save file, made by this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        decode(Contents::Save, bytes).map(Self)
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u64 {
        self.0.state.tick()
    }

    /// The name of the stage that it was made on, without any folder.
    pub fn stage_name(&self) -> &str {
        self.0.origin.stage()
    }
}
