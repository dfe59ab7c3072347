//! Why a command was not carried out.

use serde::{Deserialize, Serialize};

use crate::collision::Id;

/// Why a command was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No entity has this id, or it is not of the kind that the command is for.
    #[error("entity {} does not exist, or is of another kind", .0.0)]
    NoSuchEntity(Id),
    /// A value makes no sense.
    #[error("{0}")]
    BadValue(String),
}

pub(super) fn bad(cause: impl ToString) -> Refusal {
    Refusal::BadValue(cause.to_string())
}
