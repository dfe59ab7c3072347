//! The check that a setting makes sense.

use std::{fmt, ops::RangeInclusive};

use glam::Vec3;

use crate::math::MAX_DISTANCE;

/// The most of any unit: metres, seconds or degrees.
pub const MOST: f32 = MAX_DISTANCE;

/// A setting that a body, a camera or a mind cannot work with. The message names the field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingError(String);

impl fmt::Display for SettingError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for SettingError {}

/// Refuses a setting for any other cause.
pub fn refusal(cause: impl ToString) -> SettingError {
    SettingError(cause.to_string())
}

/// Refuses what is outside a range.
pub fn within(field: &str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), SettingError> {
    #[cold]
    #[inline(never)]
    fn outside(field: &str, value: f32, least: f32, most: f32) -> SettingError {
        SettingError(format!("`{field}` is {value}, but must be from {least} to {most}"))
    }
    if allowed.contains(&value) { Ok(()) } else { Err(outside(field, value, *allowed.start(), *allowed.end())) }
}

/// Refuses what is negative, huge or not a number.
pub fn size(field: &str, value: f32) -> Result<(), SettingError> {
    within(field, value, 0.0..=MOST)
}

/// [`size`], for several fields.
pub fn sizes<const N: usize>(fields: [(&str, f32); N]) -> Result<(), SettingError> {
    fields.into_iter().try_for_each(|(field, value)| size(field, value))
}

/// Refuses what is huge or not a number.
pub fn number(field: &str, value: f32) -> Result<(), SettingError> {
    within(field, value, -MOST..=MOST)
}

/// [`number`], for each part.
pub fn vector(field: &str, value: Vec3) -> Result<(), SettingError> {
    value.to_array().into_iter().try_for_each(|part| number(field, part))
}

/// Refuses an empty list, or one that is too long.
pub fn count(field: &str, count: usize, most: usize) -> Result<(), SettingError> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(SettingError(format!("`{field}` has {count} entries, but needs from 1 to {most}")))
}
