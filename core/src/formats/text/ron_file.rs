//! RON as people write it, with errors that show the place.

use ron::{Error, Options, extensions::Extensions};
use serde::de::DeserializeOwned;

use super::{decode, near_matches, printable};

const MOST_BYTES: usize = 64 << 20;
const MOST_NESTING: usize = 64;
/// Letters of the faulty line shown on each side of the fault.
const CONTEXT: usize = 60;

/// Why a RON file was refused: the file, the place, the cause, and then the line itself.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RonError(String);

impl RonError {
    /// A fault of the file as a whole.
    pub(crate) fn new(file: &str, cause: impl std::fmt::Display) -> Self {
        Self(printable(&format!("{file}: {cause}")))
    }

    /// A fault at a line and column of `text`, both counted from 1.
    pub(crate) fn at(file: &str, text: &str, line: usize, column: usize, cause: &str) -> Self {
        let skipped = column.saturating_sub(CONTEXT);
        let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let shown: String = source.chars().skip(skipped).take(2 * CONTEXT).collect();
        let cause: String = cause.chars().take(1000).collect();
        let heading = printable(&format!("{file}:{line}:{column}: {cause}"));
        Self(format!("{heading}\n    {}\n    {:>width$}", printable(&shown), "^", width = column - skipped))
    }
}

/// Reads RON of up to 64 MiB, nested up to 64 deep. `Some(..)` and the inner brackets of `Variant((..))` are left out.
pub(crate) fn from_ron<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T, RonError> {
    if bytes.len() > MOST_BYTES {
        return Err(RonError::new(file, format_args!("larger than the limit of {} MiB", MOST_BYTES >> 20)));
    }
    let text = decode(bytes).map_err(|error| RonError::new(file, error))?;
    let options = Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(MOST_NESTING);
    options.from_str(&text).map_err(|error| {
        let (place, cause) = match &error.code {
            Error::NoSuchStructField { expected, found, .. } => (error.span.start, unknown("field", found, expected)),
            Error::NoSuchEnumVariant { expected, found, .. } => (error.span.start, unknown("name", found, expected)),
            Error::Message(message) => (error.span.start, message.clone()),
            other => (error.span.end, other.to_string()),
        };
        RonError::at(file, &text, place.line, place.col, &cause)
    })
}

/// Says that `found` is not among the `known`, and what may have been meant.
pub(crate) fn unknown(kind: &str, found: &str, known: &[&str]) -> String {
    match near_matches(found, known.iter().copied()).first() {
        Some(meant) => format!("unknown {kind} `{found}`; did you mean `{meant}`?"),
        None => format!("unknown {kind} `{found}`; there are {}", known.join(", ")),
    }
}
