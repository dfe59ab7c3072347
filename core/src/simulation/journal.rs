//! Applying commands, and logging them while a run is recorded.

#[cfg(feature = "files")]
use std::sync::OnceLock;

use super::{Checkpoint, Command, Refusal, Simulation};
#[cfg(feature = "files")]
use crate::formats::appender::Appender;
use crate::{collision::Id, formats::stored};

/// Bytes at which a recording ends, well short of the largest file: days of one player's input.
const LONGEST: usize = stored::LARGEST_FILE / 2;

/// A state, and all that has been done to it since.
pub(crate) struct Journal {
    pub start: Checkpoint,
    /// A record for each tick: the commands that were carried out before it, and the hash after it.
    pub ticks: Vec<u8>,
    pub count: u64,
    commands: Vec<Command>,
    ended: bool,
    /// Appends each record to a file.
    #[cfg(feature = "files")]
    pub appender: OnceLock<Appender>,
}

impl Journal {
    pub(super) fn end(&mut self) {
        (self.ended, self.commands) = (true, Vec::new());
    }
}

impl Simulation {
    /// Carries out a command at once, and gives the id of what it added. A refused one changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<Option<Id>, Refusal> {
        let added = self.execute(command)?;
        if let Some(journal) = self.journal.as_mut().filter(|journal| !crate::LEAN && !journal.ended) {
            journal.commands.push(command.clone());
        }
        Ok(added)
    }

    /// Starts to record from this state, in place of any earlier recording. [`Replay::of`](crate::save::Replay::of)
    /// gives the result. Changes made through [`Self::world_mut`] between ticks are not recorded.
    ///
    /// A replay holds none of the solver's private state, so that is dropped here too: rigid bodies that are already in
    /// motion go on slightly otherwise than they would have.
    pub fn start_recording(&mut self) {
        self.forget_solver();
        let start = self.checkpoint();
        self.journal = Some(Box::new(Journal {
            start,
            ticks: Vec::new(),
            count: 0,
            commands: Vec::new(),
            ended: false,
            #[cfg(feature = "files")]
            appender: OnceLock::new(),
        }));
    }

    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.journal.as_deref()
    }

    pub(super) fn record_tick(&mut self) {
        let Some(mut journal) = self.journal.take_if(|journal| !crate::LEAN && !journal.ended) else { return };
        let (length, record) = (journal.ticks.len(), (&journal.commands, self.hash()));
        if stored::write(&mut journal.ticks, &record).is_ok() && journal.ticks.len() <= LONGEST {
            journal.commands.clear();
            journal.count += 1;
            #[cfg(feature = "files")]
            journal.appender.get().inspect(|appender| appender.append(&journal.ticks[length..]));
        } else {
            journal.ticks.truncate(length);
            journal.end();
        }
        self.journal = Some(journal);
    }
}
