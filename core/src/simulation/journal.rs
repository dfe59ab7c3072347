//! Applying commands, and logging them while a run is recorded.

use super::{Checkpoint, Command, Event, Refusal, Simulation};
#[cfg(feature = "files")]
use crate::formats::appender::Appender;
use crate::{
    collision::Id,
    formats::stored::{self, Fnv},
};

/// Bytes at which a recording ends, well short of the largest file: days of one player's input.
const LONGEST: usize = stored::LARGEST_FILE / 2;

/// A state, and all that has been done to it since.
pub(crate) struct Journal {
    pub start: Checkpoint,
    /// A record for each tick: the commands that were carried out before it, and the hash after it.
    records: Vec<u8>,
    /// For the start and for each record: where it ends, and a hash of the run up to there.
    ends: Vec<(usize, u64)>,
    /// How many records count. Those that a restore has undone stay until the next tick, as another may return to them.
    count: usize,
    commands: Vec<Command>,
    pub ended: bool,
    /// The file that it is written to, and whether that was made for it.
    #[cfg(feature = "files")]
    pub file: Option<(std::path::PathBuf, bool)>,
    /// Appends each record to that.
    #[cfg(feature = "files")]
    pub appender: Option<Appender>,
}

/// Where in a recording a checkpoint was taken.
#[derive(Clone)]
pub(super) struct Bookmark {
    count: usize,
    run: u64,
    commands: Vec<Command>,
}

impl Journal {
    /// The records of its ticks.
    pub fn ticks(&self) -> &[u8] {
        &self.records[..self.ends[self.count].0]
    }

    pub fn count(&self) -> u64 {
        self.count as u64
    }

    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        let Self { count, ref ends, ref commands, ended, .. } = *self;
        (!ended).then(|| Bookmark { count, run: ends[count].1, commands: commands.clone() })
    }

    /// Adds a tick, unless there is no room.
    fn push(&mut self, hash: u64) -> bool {
        let (length, run) = self.ends[self.count];
        self.records.truncate(length);
        self.ends.truncate(self.count + 1);
        if stored::write(&mut self.records, &(&self.commands, hash)).is_err() || self.records.len() > LONGEST {
            return false;
        }
        let (record, mut run) = (&self.records[length..], Fnv(run));
        run.extend(record.iter().copied());
        self.ends.push((self.records.len(), run.0));
        self.commands.clear();
        self.count += 1;
        #[cfg(feature = "files")]
        self.appender.iter().for_each(|appender| appender.put(length, record));
        true
    }
}

impl Simulation {
    /// Carries out a command at once, and gives the id of what it added. A refused one changes nothing. Any
    /// event that it raises between ticks is also among those of the next.
    pub fn apply(&mut self, command: &Command) -> Result<Option<Id>, Refusal> {
        let (told, early) = (self.events.len(), self.early_events.len());
        let added = self.execute(command)?;
        // A handler may have applied commands of its own.
        self.early_events.truncate(early);
        self.early_events.extend(self.events.iter().skip(told).cloned());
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
        self.journal = None;
        self.journal = Some(Box::new(Journal {
            start: self.checkpoint(),
            records: Vec::new(),
            ends: vec![(0, self.hash())],
            count: 0,
            commands: Vec::new(),
            ended: false,
            #[cfg(feature = "files")]
            file: None,
            #[cfg(feature = "files")]
            appender: None,
        }));
    }

    /// Whether ticks are being recorded. A recording that has ended is still there to be taken.
    pub fn is_recording(&self) -> bool {
        !crate::LEAN && self.journal.as_ref().is_some_and(|journal| !journal.ended)
    }

    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.journal.as_deref()
    }

    #[cfg(feature = "files")]
    pub(crate) fn journal_mut(&mut self) -> Option<&mut Journal> {
        self.journal.as_deref_mut()
    }

    pub(super) fn record_tick(&mut self) {
        let Some(hash) = self.is_recording().then(|| self.hash()) else { return };
        if !self.journal.as_mut().is_some_and(|journal| journal.push(hash)) {
            self.end_recording();
        }
    }

    /// After a restore: cuts the recording back to the checkpoint, or ends it if that is not on its way.
    pub(super) fn rewind_recording(&mut self, bookmark: Option<&Bookmark>) {
        let Some(mut journal) = self.journal.take_if(|journal| !crate::LEAN && !journal.ended) else { return };
        let bookmark = bookmark.filter(|mark| journal.ends.get(mark.count).is_some_and(|end| end.1 == mark.run));
        // A checkpoint from just before the recording began has no bookmark.
        let is_start = bookmark.is_none() && self.tick() == journal.start.tick() && self.hash() == journal.ends[0].1;
        if let Some(mark) = bookmark {
            (journal.count, journal.commands) = (mark.count, mark.commands.clone());
        } else if is_start {
            (journal.count, journal.commands) = (0, Vec::new());
            self.early_events.clone_from(&journal.start.early_events);
            self.forget_solver();
        }
        self.journal = Some(journal);
        if bookmark.is_none() && !is_start {
            self.end_recording();
        }
    }

    /// Keeps what has been recorded, and tells the host that nothing more will be.
    pub(super) fn end_recording(&mut self) {
        let Some(journal) = self.journal.as_mut().filter(|journal| !journal.ended) else { return };
        (journal.ended, journal.commands) = (true, Vec::new());
        let event = Event::RecordingEnded { ticks: journal.count() };
        self.extensions.late_events.raise(event.clone());
        self.events.push(event);
    }
}
