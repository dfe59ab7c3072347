//! Keeping a recording when its simulation is replaced, and going on with another.

#[cfg(feature = "files")]
use std::path::PathBuf;

use crossbeam_channel::Sender;

#[cfg(feature = "files")]
use crate::save::{self, ReplayArgs, SaveError};
use crate::{save::Replay, simulation::Simulation};

pub(super) struct Recorder {
    /// Takes the finished recordings that are in no file.
    finished: Sender<Replay>,
    #[cfg(feature = "files")]
    pub files: ReplayArgs,
    /// The first write that failed.
    #[cfg(feature = "files")]
    pub failure: Option<SaveError>,
}

impl Recorder {
    pub fn new(finished: Sender<Replay>) -> Self {
        Self {
            finished,
            #[cfg(feature = "files")]
            files: ReplayArgs::default(),
            #[cfg(feature = "files")]
            failure: None,
        }
    }

    /// Finishes the recording of `old`, if it has one, and starts one of `new`. It gives what to tell the clients.
    pub fn hand_over(&mut self, old: &Simulation, new: &mut Simulation) -> Option<String> {
        old.journal()?;
        #[cfg(feature = "files")]
        let failure = match self.files.close(old) {
            Ok(Some(path)) => return Some(self.told(save::record(new, &path).map(|()| path))),
            Ok(None) => None,
            Err(error) => {
                _ = save::record(new, &self.files.next_path());
                Some(self.told(Err(error)))
            }
        };
        #[cfg(not(feature = "files"))]
        let failure = None;
        Replay::of(old).into_iter().for_each(|replay| _ = self.finished.send(replay));
        if !new.is_recording() {
            new.start_recording();
        }
        failure.or_else(|| Some("the recording is kept, and a new one starts with this scene".to_owned()))
    }

    /// Goes on in the next file once one is full.
    #[cfg(feature = "files")]
    pub fn attend(&mut self, simulation: &mut Simulation) -> Option<String> {
        let outcome = self.failure.is_none().then(|| self.files.keep_recording(simulation))?;
        Some(self.told(outcome.transpose()?))
    }

    #[cfg(feature = "files")]
    fn told(&mut self, outcome: Result<PathBuf, SaveError>) -> String {
        match outcome {
            Ok(path) => format!("the recording goes on in {}", path.display()),
            Err(error) => self.failure.get_or_insert(error).to_string(),
        }
    }
}
