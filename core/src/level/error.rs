//! What can be wrong with a level.

use crate::formats::BspError;

/// Why a level could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// The map is damaged, or is no map.
    #[error(transparent)]
    Map(#[from] BspError),
    /// A hand-written solid makes no sense.
    #[error("solid {}: {cause}", index + 1)]
    Solid {
        /// Which model it is in; 0 is the world.
        model: usize,
        /// Which of that model's solids it is, from zero.
        index: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A hand-written level's light makes no sense.
    #[error("{0}")]
    Light(String),
    /// There is more of something than the limits allow.
    #[error("the level has more than {limit} {what}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The most allowed.
        limit: usize,
    },
    /// The text of an editor's `.map` cannot be read.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Text {
        /// Where, from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A file of triangles cannot be read. The text names it.
    #[error("{0}")]
    File(String),
}
