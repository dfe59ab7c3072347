//! Saves and replays: files that every later release opens.
//!
//! ```
//! use gardariki_core::{formats::GameFiles, save::Save, scene::Stage, simulation::Simulation};
//!
//! let stage = Stage::from_ron("yard", b"(solids: [(shape: Box(40, 1, 40))])", GameFiles::default())?;
//! let mut simulation = Simulation::new(&stage);
//! simulation.step(&[]);
//! let bytes = Save::of(&simulation)?.to_bytes()?;
//!
//! let mut later = Simulation::new(&stage);
//! Save::from_bytes(&bytes)?.load(&mut later)?;
//! assert_eq!(later.hash(), simulation.hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "files")]
mod files;
mod origin;
mod replay;
mod state;

use std::fmt::Display;

#[cfg(feature = "files")]
pub use files::ReplayArgs;
#[cfg(feature = "files")]
pub(crate) use files::record;
pub use replay::{Divergence, Playback, Replay};
use serde::{Serialize, de::DeserializeOwned};
pub use state::Save;

use crate::formats::{
    stored::{self, Contents, Floats},
    text::printable,
};

/// Why a save or a replay could not be made, read or used. The text gives the cause, and is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SaveError(String);

impl SaveError {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(printable(&cause.to_string()))
    }
}

fn encode(contents: Contents, value: &impl Serialize) -> Result<Vec<u8>, SaveError> {
    let mut body = Vec::new();
    stored::write(&mut body, value).map_err(SaveError::new)?;
    let file = contents.wrap(&body);
    if file.len() > stored::LARGEST_FILE {
        return Err(SaveError::new(format_args!("it would be over the limit of {} MiB", stored::LARGEST_FILE >> 20)));
    }
    Ok(file)
}

/// What a file holds, and what was appended to it if it is one that grew.
fn decode<T: DeserializeOwned>(contents: Contents, file: &[u8]) -> Result<(T, Option<Vec<u8>>), SaveError> {
    let (mut body, appended) = contents.unwrap(file).map_err(SaveError::new)?;
    let read = stored::read(&mut body, Floats::Finite);
    Ok((read.map_err(|cause| SaveError::new(format_args!("it cannot be read: {cause}")))?, appended))
}
