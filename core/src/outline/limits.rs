//! How large an outline may be.

/// The most points in an outline.
pub(crate) const MAX_POINTS: usize = 1_000_000;
/// The most corners left after simplifying.
pub(super) const MAX_CORNERS: usize = 50_000;
pub(super) const MAX_CROSSINGS: usize = 100_000;
/// Metres across the largest outline.
pub(super) const MAX_EXTENT: f64 = 10_000.0;
