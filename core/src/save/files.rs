//! Saves and replays on disk, and the flags that front-ends share.

use std::path::{Path, PathBuf};

use super::{Playback, Replay, Save, SaveError};
use crate::{
    formats::{appender::Appender, disk::read_signed_file, stored::LARGEST_FILE, write_atomically},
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

    /// Writes a save file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        write_atomically(path, self.to_bytes()?).map_err(SaveError::new)
    }
}

impl Replay {
    /// Reads a replay file. Errors name it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        read(path.as_ref(), Self::from_bytes)
    }

    /// Writes a replay file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        write_atomically(path, self.to_bytes()?).map_err(SaveError::new)
    }
}

/// The file that a run is recorded to, or played from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct ReplayArgs {
    /// Record the run to this file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", conflicts_with = "replay"))]
    pub record: Option<PathBuf>,
    /// Play a recorded run; SOURCE must be the level that it was recorded on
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
            simulation.start_recording();
            // An old file stays until there is a new one, and a pipe gets only one.
            if !path.exists() || path.is_dir() {
                write_atomically(path, Replay::of(simulation)?.to_growing_bytes()?).map_err(SaveError::new)?;
            }
            self.keep_appending(simulation)?;
        }
        Ok(playback)
    }

    /// Has a recording appended to its file from now on, unless it is already.
    pub(crate) fn keep_appending(&self, simulation: &Simulation) -> Result<(), SaveError> {
        if let (Some(path), Some(journal)) = (&self.record, simulation.journal())
            && journal.appender.get().is_none()
            && path.is_file()
            // A path such as /dev/stdout no longer names its file once that has been replaced.
            && !(path.starts_with("/dev/fd") || path.starts_with("/proc") || path.parent() == Some(Path::new("/dev")))
        {
            let appender = Appender::start(path.clone(), Replay::of(simulation)?.to_growing_bytes()?);
            _ = journal.appender.set(appender.map_err(|error| naming(path, error))?);
        }
        Ok(())
    }

    /// Writes the recording whole. A playback that differed where equal bits were promised is an error.
    pub fn finish(&self, simulation: &Simulation, playback: Option<&Playback>) -> Result<(), SaveError> {
        if let Some(path) = &self.record {
            simulation.journal().and_then(|journal| journal.appender.get()).inspect(|appender| appender.close());
            Replay::of(simulation)?.write(path)?;
        }
        match (&self.replay, playback.and_then(Playback::divergence)) {
            (Some(path), Some(divergence)) if !divergence.expected => Err(naming(path, divergence)),
            _ => Ok(()),
        }
    }
}
