//! Outlines as people have them: columns of numbers, JSON or SVG.

mod columns;
mod json;
#[cfg(feature = "svg")]
mod paint;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "svg")]
mod svg_limits;
#[cfg(test)]
mod tests;

use super::{MAX_POINTS, OutlineError};
use crate::formats::text;

/// The size of the largest outline file.
pub const MAX_FILE_BYTES: usize = 128 << 20;

type Rings = Vec<Vec<[f64; 2]>>;

/// Why a file holds no outline: the place, and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

impl ReadError {
    fn new(cause: impl ToString) -> Self {
        Self(text::printable(&cause.to_string()))
    }
}

/// Reads the rings of a file, in metres with Y up. Its contents tell which format it is.
///
/// Curves are followed to a fifth of `tolerance`, which is in metres.
pub fn read(bytes: &[u8], units_per_metre: f64, tolerance: f64) -> Result<Vec<Vec<[f64; 2]>>, ReadError> {
    if !(units_per_metre.is_finite() && units_per_metre > 0.0) {
        return Err(ReadError::new("the scale must be a positive number of units per metre"));
    }
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ReadError::new(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = text::decode(bytes).map_err(ReadError::new)?;
    let mut rings = match text.trim_start().chars().next() {
        Some('<') => svg::rings(text.trim_start(), (tolerance / 5.0).max(1e-4) * units_per_metre)?,
        Some('[' | '{') => json::rings(&text)?,
        _ => columns::rings(&text)?,
    };
    rings.iter_mut().flatten().flatten().for_each(|coordinate| *coordinate /= units_per_metre);
    Ok(rings)
}

fn check_count(points: usize) -> Result<(), ReadError> {
    if points > MAX_POINTS { Err(ReadError::new(OutlineError::TooManyPoints)) } else { Ok(()) }
}

/// The start of some text, to quote in a message.
fn excerpt(text: &str) -> String {
    text.chars().take(40).chain(text.chars().nth(40).map(|_| '…')).collect()
}

#[cfg(not(feature = "svg"))]
mod svg {
    pub(super) fn rings(_: &str, _: f64) -> Result<super::Rings, super::ReadError> {
        Err(super::ReadError::new("this build reads no SVG: it lacks the `svg` feature"))
    }
}
