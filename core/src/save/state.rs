//! One state of a simulation, as a file.

use serde::{Deserialize, Serialize};

use super::{SaveError, decode, encode, origin::Origin};
use crate::{
    formats::stored::{Bytes, Contents},
    simulation::{Checkpoint, Loading, Name, Simulation, StoredState},
};

/// A simulation's whole state, fit to be stored. It holds no level, and loads into the one that it was made on, or a
/// patched version of that.
#[derive(Clone, Debug)]
pub struct Save {
    saved: Saved,
    /// Whether the solver's state may be used.
    trusted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Saved {
    pub origin: Origin,
    state: StoredState,
    /// In the solver's own layout, which is of use only to the build that wrote it.
    pub solver: Option<Bytes>,
}

impl Saved {
    pub fn without_solver(checkpoint: &Checkpoint, simulation: &Simulation) -> Result<Self, SaveError> {
        let state = StoredState::of(checkpoint, simulation.stage()).map_err(SaveError::new)?;
        Ok(Self { origin: Origin::of(simulation.stage()), state, solver: None })
    }

    pub fn load(&self, simulation: &mut Simulation, loading: Loading) -> Result<(), SaveError> {
        let likeness = self.origin.likeness(simulation.stage());
        if !self.state.suits(simulation.stage(), likeness) {
            return Err(self.origin.refusal(simulation.stage()));
        }
        simulation.load_state(&self.state, likeness, loading).map_err(SaveError::new)
    }
}

impl Save {
    /// The state of a simulation now. It fails if a component of yours would be lost: one that does not serialise, or
    /// is neither [registered](Simulation::register) nor [local](Simulation::register_local).
    pub fn of(simulation: &Simulation) -> Result<Self, SaveError> {
        if let Some(id) = simulation.first_unsaved() {
            let name = simulation.get(id).map_or_else(String::new, |Name(name)| format!(" (`{name}`)"));
            return Err(SaveError::new(format_args!(
                "entity {}{name} has a component that a save would lose: give its type to `register` or `register_local`",
                id.0
            )));
        }
        let saved = Saved::without_solver(&simulation.checkpoint(), simulation)?;
        Ok(Self { saved: Saved { solver: simulation.solver(), ..saved }, trusted: true })
    }

    /// Puts a simulation in this state, as [`Simulation::restore`] does. On an error it stays as it was.
    ///
    /// If the scene has been patched since, both the patch and play's progress hold, and [`Simulation::scene_changes`]
    /// lists what differed. Only a wholly different level is refused.
    ///
    /// Register your components first. They are not validated; ours are.
    pub fn load(&self, simulation: &mut Simulation) -> Result<(), SaveError> {
        let solver = self.saved.solver.as_ref().filter(|_| self.trusted && self.saved.origin.has_our_rules());
        self.saved.load(simulation, Loading::Save { solver })
    }

    /// Vouches that your own program wrote the file that this was read from, so that rigid bodies too go on bit for bit.
    ///
    /// A load then uses the private state of their solver, which cannot be validated: a forged one can crash the
    /// process. Otherwise the solver is rebuilt from the bodies, which go on plausibly.
    pub fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }

    /// The same save without the private state of the rigid bodies' solver. It is smaller.
    pub fn without_solver(self) -> Self {
        Self { saved: Saved { solver: None, ..self.saved }, ..self }
    }

    /// The bytes of a save file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        encode(Contents::Save, &self.saved)
    }

    /// Reads the bytes of a save file, made by this release or an earlier one. Any bytes are safe to read and load.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        decode(Contents::Save, bytes).map(|(saved, _)| Self { saved, trusted: false })
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u64 {
        self.saved.state.tick()
    }

    /// The name of the stage that it was made on, without any folder.
    pub fn stage_name(&self) -> &str {
        self.saved.origin.stage()
    }
}
