//! The clients' commands that wait for the next tick.

use std::collections::BTreeMap;

use crate::{
    bodies::Intent,
    collision::Id,
    simulation::{Command, Input, Refusal},
};

/// Commands that may wait for a tick, as they do through a pause. More are refused with a notice.
const MOST_WAITING: usize = 1 << 16;

/// A guest's number, and which of its commands this is.
pub(super) type Origin = (u64, usize);

/// All the intents sent for one character since the last tick.
struct Intents {
    /// Everything that any of them asked for, so that a tap shorter than a tick counts.
    merged: Intent,
    last: Intent,
    origin: Origin,
}

#[derive(Default)]
pub(super) struct Queue {
    waiting: Vec<(Command, Origin)>,
    intents: BTreeMap<Id, Intents>,
    /// For each entity, the last input and each button that was down in any since the last tick.
    inputs: BTreeMap<Id, (Input, u64, Origin)>,
}

impl Queue {
    pub fn push(&mut self, command: Command, origin: Origin) -> Result<(), Refusal> {
        if self.waiting.len() + self.intents.len() + self.inputs.len() >= MOST_WAITING {
            return Err(Refusal::BadValue(format!("{MOST_WAITING} commands are already waiting for a tick")));
        }
        match command {
            Command::Intent { id, intent: last } if (last.forward + last.right).is_finite() => {
                let earlier = self.intents.get(&id).map_or(last, |intents| intents.merged);
                let either = |new: f32, old: f32| if new == 0.0 { old } else { new };
                let merged = Intent::moving(either(last.forward, earlier.forward), either(last.right, earlier.right))
                    .with_jump(last.jump || earlier.jump)
                    .with_crouch(last.crouch || earlier.crouch)
                    .with_sprint(last.sprint || earlier.sprint)
                    .with_dash(last.dash || earlier.dash);
                self.intents.insert(id, Intents { merged, last, origin });
            }
            Command::Input { id, input } if input.is_finite() => {
                let tapped = self.inputs.get(&id).map_or(0, |&(_, tapped, _)| tapped);
                self.inputs.insert(id, (input, tapped | input.buttons, origin));
            }
            command => self.waiting.push((command, origin)),
        }
        Ok(())
    }

    /// Whether a guest has sent a command, other than an intent, that still waits.
    pub fn holds_any_from(&self, guest: u64) -> bool {
        self.waiting.iter().any(|(_, origin)| origin.0 == guest)
    }

    pub fn forget_intents(&mut self, character: Id) {
        self.intents.remove(&character);
        self.inputs.remove(&character);
    }

    /// The commands for a tick, after the host's `own`, and where each came from.
    pub fn take(&mut self, own: &[Command]) -> (Vec<Command>, Vec<Option<Origin>>) {
        self.intents.retain(|&id, intents| {
            self.waiting.push((Command::Intent { id, intent: intents.merged }, intents.origin));
            std::mem::replace(&mut intents.merged, intents.last) != intents.last
        });
        self.inputs.retain(|&id, (last, tapped, origin)| {
            let mut input = *last;
            input.buttons = std::mem::replace(tapped, last.buttons);
            self.waiting.push((Command::Input { id, input }, *origin));
            input != *last
        });
        let sent = self.waiting.drain(..).map(|(command, origin)| (command, Some(origin)));
        own.iter().map(|command| (command.clone(), None)).chain(sent).unzip()
    }
}
