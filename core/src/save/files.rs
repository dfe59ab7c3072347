//! Saves and replays on disk, and the flags that front-ends share.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use super::{Playback, Replay, Save, SaveError};
use crate::{
    formats::{Output, appender::Appender, disk::read_signed_file, stored::LARGEST_FILE},
    simulation::Simulation,
};

fn naming(path: &Path, cause: impl std::fmt::Display) -> SaveError {
    SaveError::new(format_args!("{}: {cause}", path.display()))
}

fn read<T>(path: &Path, parse: fn(&[u8]) -> Result<T, SaveError>) -> Result<T, SaveError> {
    // The signature tells a file of ours from an endless device.
    let bytes = read_signed_file(path, LARGEST_FILE, b"gardariki").map_err(|error| naming(path, error))?;
    parse(&bytes).map_err(|error| naming(path, error))
}

impl Save {
    /// Reads a save file. Errors name it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        read(path.as_ref(), Self::from_bytes)
    }

    /// Writes a save file, whole or not at all. It replaces no file of another kind.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Output::SAVE.write(path, self.to_bytes()?).map_err(SaveError::new)
    }
}

impl Replay {
    /// Reads a replay file. Errors name it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        read(path.as_ref(), Self::from_bytes)
    }

    /// Writes a replay file, whole or not at all. It replaces no file of another kind.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Output::REPLAY.write(path, self.to_bytes()?).map_err(SaveError::new)
    }
}

/// The file that a run is recorded to, or played from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct ReplayArgs {
    /// Record the run to this file; after a reload it goes on in NAME.2.replay, and so on
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", conflicts_with = "replay"))]
    pub record: Option<PathBuf>,
    /// Play a recorded run on SOURCE, which should be the level that it was recorded on
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub replay: Option<PathBuf>,
}

impl ReplayArgs {
    /// Starts the recording or the playback that is asked for. A path that cannot be written fails here, not at the end.
    ///
    /// A recording is appended to its file every second, on another thread, so that little is lost in a crash.
    pub fn begin(&self, simulation: &mut Simulation) -> Result<Option<Playback>, SaveError> {
        let play = |path: &PathBuf| Replay::read(path)?.play(simulation).map_err(|error| naming(path, error));
        let playback = self.replay.as_ref().map(play).transpose()?;
        if let Some(path) = &self.record {
            record(simulation, path)?;
        }
        Ok(playback)
    }

    /// If a load, a restore or its size has ended the recording, this writes it, and starts another in the next file,
    /// whose path it gives. Call it between ticks.
    pub fn keep_recording(&self, simulation: &mut Simulation) -> Result<Option<PathBuf>, SaveError> {
        if self.record.is_none() || simulation.journal().is_none_or(|journal| !journal.ended) {
            return Ok(None);
        }
        let path = self.close(simulation)?;
        path.map(|path| record(simulation, &path).map(|()| path)).transpose()
    }

    /// Writes the recording whole, and gives the path for the next one.
    pub(crate) fn close(&self, simulation: &Simulation) -> Result<Option<PathBuf>, SaveError> {
        let Some(first) = &self.record else { return Ok(None) };
        let journal = simulation.journal().ok_or_else(|| SaveError::new("the simulation is not being recorded"))?;
        journal.appender.iter().for_each(Appender::close);
        let (path, is_new) = journal.file.as_ref().map_or((first, false), |(path, is_new)| (path, *is_new));
        let is_spare = journal.count() == 0 && !is_stream(path);
        // An empty recording replaces no other.
        if is_new || !is_spare || path.metadata().is_ok_and(|old| old.len() == 0) {
            Replay::of(simulation)?.write(path)?;
        }
        Ok(Some(if is_spare { path.clone() } else { self.next_path() }))
    }

    /// The first of `NAME.2.replay`, `NAME.3.replay` and so on that is free. After a device, it is in the working folder.
    pub(crate) fn next_path(&self) -> PathBuf {
        let first = self.record.as_deref().filter(|path| !is_device(path)).unwrap_or(Path::new("gardariki.replay"));
        let numbered = |number: u32| {
            let mut ending = OsString::from(number.to_string());
            first.extension().into_iter().for_each(|extension| ending.extend([".".as_ref(), extension]));
            first.with_extension(ending)
        };
        (2..).map(numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }

    /// Writes the recording whole. A playback that differed where equal bits were promised is an error.
    pub fn finish(&self, simulation: &Simulation, playback: Option<&Playback>) -> Result<(), SaveError> {
        self.close(simulation)?;
        match (&self.replay, playback.and_then(Playback::divergence)) {
            (Some(path), Some(divergence)) if !divergence.expected => Err(naming(path, divergence)),
            _ => Ok(()),
        }
    }
}

/// Starts a recording that is appended to a file.
pub(crate) fn record(simulation: &mut Simulation, path: &Path) -> Result<(), SaveError> {
    Output::REPLAY.check(path).map_err(SaveError::new)?;
    simulation.start_recording();
    let (head, is_new) = (Replay::of(simulation)?.to_growing_bytes()?, !path.exists() || path.is_dir());
    let Some(journal) = simulation.journal_mut() else { return Ok(()) };
    journal.file = Some((path.to_owned(), is_new));
    // An old file stays until there is a new one, and a pipe gets only one.
    if is_new {
        Output::REPLAY.write(path, &head).map_err(SaveError::new)?;
    }
    if !is_stream(path) {
        journal.appender = Some(Appender::start(path.to_owned(), head).map_err(|error| naming(path, error))?);
    }
    Ok(())
}

/// Whether it can be written only once. A path such as /dev/stdout no longer names its file once that has been replaced.
fn is_stream(path: &Path) -> bool {
    is_device(path) || !path.is_file()
}

fn is_device(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc") || path.parent() == Some(Path::new("/dev"))
}
