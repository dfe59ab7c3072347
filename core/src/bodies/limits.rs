//! The check that a number makes sense.

use std::ops::RangeInclusive;

use glam::Vec3;

/// The most of any unit: metres, seconds or degrees. Products of such numbers stay finite.
pub(super) const MOST: f32 = crate::math::MAX_DISTANCE;

/// A number that a body cannot work with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{field}` is {value}, but must be from {} to {}", allowed.start(), allowed.end())]
pub struct SettingError {
    field: &'static str,
    value: f32,
    allowed: RangeInclusive<f32>,
}

pub(super) fn within(field: &'static str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), SettingError> {
    if allowed.contains(&value) { Ok(()) } else { Err(SettingError { field, value, allowed }) }
}

/// Refuses what is negative, huge or not a number.
pub(super) fn size(field: &'static str, value: f32) -> Result<(), SettingError> {
    within(field, value, 0.0..=MOST)
}

/// Refuses what is huge or not a number.
pub(super) fn number(field: &'static str, value: f32) -> Result<(), SettingError> {
    within(field, value, -MOST..=MOST)
}

pub(super) fn vector(field: &'static str, value: Vec3) -> Result<(), SettingError> {
    value.to_array().into_iter().try_for_each(|part| number(field, part))
}
