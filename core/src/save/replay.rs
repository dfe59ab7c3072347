//! A run as a file: the state that it began in, its commands, and a hash after each tick.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{SaveError, decode, encode, state::Saved};
use crate::{
    formats::stored::{self, Bytes, Contents, Floats},
    simulation::{Command, Loading, Simulation},
};

/// A recorded run. It holds no level, and plays truly only on the one that it was made on.
#[derive(Clone, Debug)]
pub struct Replay {
    recorded: Recorded,
    count: u64,
    cut_short: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Recorded {
    start: Saved,
    /// Decoded as they are played, so that a long run takes no more memory than its file.
    ticks: Bytes,
}

/// Takes a tick's commands, and the hash after it, off the front of `ticks`. The simulation validates the commands.
fn next_tick(ticks: &mut &[u8]) -> Result<(Vec<Command>, u64), String> {
    stored::read(ticks, Floats::Any)
}

impl Replay {
    /// Every whole tick since [`Simulation::start_recording`]. The recording goes on, unless it has ended.
    pub fn of(simulation: &Simulation) -> Result<Self, SaveError> {
        let journal = simulation.journal().ok_or_else(|| SaveError::new("the simulation is not being recorded"))?;
        let start = Saved::without_solver(&journal.start, simulation)?;
        let recorded = Recorded { start, ticks: Bytes(journal.ticks().to_vec()) };
        Ok(Self { recorded, count: journal.count(), cut_short: false })
    }

    /// The start of a file that further ticks are appended to.
    #[cfg(feature = "files")]
    pub(super) fn to_growing_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let mut body = Vec::new();
        stored::write(&mut body, &self.recorded).map_err(SaveError::new)?;
        Ok(Contents::Replay.wrap_growing(&body))
    }

    /// The bytes of a replay file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        encode(Contents::Replay, &self.recorded)
    }

    /// Reads the bytes of a replay file, made by this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let (mut recorded, appended): (Recorded, _) = decode(Contents::Replay, bytes)?;
        let cut_short = appended.is_some();
        recorded.ticks.0.extend(appended.unwrap_or_default());
        if cut_short && recorded.ticks.0.is_empty() {
            return Err(SaveError::new("the replay is cut short: its program was stopped before the first tick"));
        }
        // Replays are not trusted, and the solver's state cannot be validated.
        recorded.start.solver = None;
        let (mut rest, mut count) = (&recorded.ticks.0[..], 0);
        while !rest.is_empty() {
            count += 1;
            next_tick(&mut rest)
                .map_err(|cause| SaveError::new(format_args!("tick {count} is unreadable: {cause}")))?;
        }
        Ok(Self { recorded, count, cut_short })
    }

    /// Its length.
    pub fn ticks(&self) -> u64 {
        self.count
    }

    /// The name of the stage that it was made on, without any folder.
    pub fn stage_name(&self) -> &str {
        self.recorded.start.origin.stage()
    }

    /// The [`Simulation::VERSION`] that made it.
    pub fn simulation_version(&self) -> u32 {
        self.recorded.start.origin.simulation_version
    }

    /// Puts a simulation in the state that the run began in. Register your components and add your systems first.
    ///
    /// On a patched scene it plays with the entities that it had, and may diverge: see [`Simulation::scene_changes`].
    pub fn play(self, simulation: &mut Simulation) -> Result<Playback, SaveError> {
        self.recorded.start.load(simulation, Loading::ReplayStart)?;
        let is_scene_changed = !simulation.scene_changes().is_empty();
        Ok(Playback { left: self.count, replay: self, read: 0, divergence: None, is_scene_changed })
    }
}

/// A replay that is being played.
#[derive(Clone, Debug)]
pub struct Playback {
    replay: Replay,
    /// Bytes of its ticks that have been played.
    read: usize,
    left: u64,
    divergence: Option<Divergence>,
    is_scene_changed: bool,
}

impl Playback {
    /// Use it in place of [`Simulation::step`]. At the end it runs nothing, and returns false.
    ///
    /// It plays on after a divergence.
    pub fn step(&mut self, simulation: &mut Simulation) -> bool {
        let Recorded { start, ticks } = &self.replay.recorded;
        let mut rest = &ticks.0[self.read..];
        let Ok((commands, hash)) = next_tick(&mut rest) else { return false };
        (self.read, self.left) = (ticks.0.len() - rest.len(), self.left - 1);
        simulation.step(&commands);
        if self.divergence.is_none() && simulation.hash() != hash {
            let (tick, is_scene_changed) = (simulation.tick(), self.is_scene_changed);
            let expected = is_scene_changed || !start.origin.has_our_rules();
            self.divergence = Some(Divergence { tick, expected, is_scene_changed });
        }
        true
    }

    /// How many ticks are still to be played.
    pub fn ticks_left(&self) -> u64 {
        self.left
    }

    /// Whether its program was killed, or is still recording. It then lacks the last second or so.
    pub fn is_cut_short(&self) -> bool {
        self.replay.cut_short
    }

    /// What to tell whoever watches it, if the scene has been patched since it was recorded.
    pub fn warning(&self) -> Option<&'static str> {
        self.is_scene_changed
            .then_some("the scene has changed since this replay was recorded, so it may play otherwise")
    }

    /// The first tick so far that did not come out as it was recorded.
    pub fn divergence(&self) -> Option<Divergence> {
        self.divergence
    }
}

/// Where a playback left the recorded run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// [`Simulation::tick`] after the first tick that differs.
    pub tick: u64,
    /// Whether equal bits were never promised, since another simulation version or set of features made the replay, or
    /// the scene has changed.
    pub expected: bool,
    is_scene_changed: bool,
}

impl fmt::Display for Divergence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match (self.is_scene_changed, self.expected) {
            (true, _) => ", since the scene has changed",
            (_, true) => ", since a build with other rules recorded it",
            _ => "",
        };
        write!(out, "the replay first differs at tick {}{cause}", self.tick)
    }
}

impl std::error::Error for Divergence {}
