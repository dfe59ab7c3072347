//! A host's own buttons and axes.

use serde::{Deserialize, Serialize};

use super::{Refusal, Simulation, refusal::bad};
use crate::collision::Id;

/// Buttons and axes that mean nothing to us, for your systems to read. An entity has one from its first
/// [`Command::Input`](super::Command::Input) on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    /// A bit for each button that is held.
    pub buttons: u64,
    /// Any finite numbers.
    pub axes: [f32; 8],
    /// The buttons in the tick before.
    before: u64,
}

fn bit(button: u32) -> u64 {
    1_u64.checked_shl(button).unwrap_or(0)
}

impl Input {
    /// The same, with a button from 0 to 63 held or not.
    pub fn with_button(self, button: u32, held: bool) -> Self {
        Self { buttons: if held { self.buttons | bit(button) } else { self.buttons & !bit(button) }, ..self }
    }

    /// Whether a button is down.
    pub fn held(&self, button: u32) -> bool {
        self.buttons & bit(button) != 0
    }

    /// In a system: whether a button has gone down in this tick.
    pub fn pressed(&self, button: u32) -> bool {
        self.buttons & !self.before & bit(button) != 0
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.axes.iter().all(|axis| axis.is_finite())
    }
}

impl Simulation {
    pub(super) fn set_input(&mut self, id: Id, input: Input) -> Result<(), Refusal> {
        if !input.is_finite() {
            return Err(bad("an axis is not a finite number"));
        }
        let (entity, _, old) = self.require::<(hecs::Entity, &Id, Option<&Input>)>(id)?;
        let before = old.map_or(0, |old| old.before);
        _ = self.world.insert_one(entity, Input { before, ..input });
        Ok(())
    }
}

pub(super) fn end_tick(simulation: &mut Simulation) {
    simulation.world.query_mut::<&mut Input>().into_iter().for_each(|input| input.before = input.buttons);
}
