//! What can be wrong with a map.

/// Why bytes are not a usable map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BspError {
    /// The file is something else, or a map of another engine.
    #[error("{0}")]
    Foreign(String),
    /// A lump is damaged, or beyond the limits.
    #[error("{lump} lump: {cause}")]
    Lump {
        /// The lump's name.
        lump: &'static str,
        /// What is wrong with it.
        cause: String,
    },
}
