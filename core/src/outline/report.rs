//! What was done to an outline, or why nothing could be.

use glam::{DVec2, Vec2};
use serde::Serialize;

use super::limits::{MAX_CORNERS, MAX_CROSSINGS, MAX_EXTENT, MAX_POINTS};

/// One kind of change made to an outline. Rings count from 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Repair {
    /// Points on or very near the one before were dropped.
    RepeatedPoints {
        /// How many.
        count: usize,
    },
    /// A stroke ended far from its start, and was closed by a straight line.
    Closed {
        /// Which.
        ring: usize,
        /// The line's length, in metres.
        gap: f64,
    },
    /// Clockwise rings were read the other way round.
    Reversed {
        /// How many.
        count: usize,
    },
    /// Rings that enclose nothing were left out.
    EmptyRings {
        /// How many.
        count: usize,
    },
    /// Lines crossed, and the fill rule decided what is inside.
    Crossings {
        /// How many times.
        count: usize,
    },
    /// Corners were dropped or moved.
    Simplified {
        /// Corners before.
        from: usize,
        /// Corners after.
        to: usize,
        /// Metres that the outline may have moved. Jitter too fine for any piece makes it up to twice the setting.
        tolerance: f64,
        /// Square metres gained; negative if lost.
        area_change: f64,
    },
    /// Tips, slivers or specks that no valid piece could cover were given up.
    Trimmed {
        /// Square metres.
        area: f64,
    },
}

/// Why an outline makes no body. Rings and points count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OutlineError {
    /// No ring has three points.
    #[error("too few points: a ring needs 3, and the longest has {longest}")]
    TooFewPoints {
        /// Points in the longest ring.
        longest: usize,
    },
    /// There are more than a million points.
    #[error("too many points: the limit is a million ({MAX_POINTS})")]
    TooManyPoints,
    /// A coordinate is NaN or infinite.
    #[error("point {point} of ring {ring} is NaN or infinite")]
    NotFinite {
        /// Which ring.
        ring: usize,
        /// Which of its points.
        point: usize,
    },
    /// It spans more than 32-bit coordinates can hold to the millimetre.
    #[error("the outline is over {MAX_EXTENT} m across, or over 1e9 m from the origin; is the scale right?")]
    TooLarge,
    /// It encloses nothing.
    #[error("no area: the points lie on a line, or the rings cancel one another")]
    NoArea,
    /// It has area, but no room for a piece.
    #[error("too small or thin: no valid piece fits in its area of {area} m²; is the scale right?")]
    TooThin {
        /// Square metres that it encloses.
        area: f64,
    },
    /// Resolving its crossings would take too long.
    #[error("too tangled: its lines cross over {MAX_CROSSINGS} times, or thousands of them run side by side")]
    TooTangled,
    /// It would make tens of thousands of pieces.
    #[error("too detailed: {corners} corners are left after simplifying, over {MAX_CORNERS}; raise the tolerance")]
    TooDetailed {
        /// How many were left.
        corners: usize,
    },
    /// One of the [`Settings`](super::Settings) is out of range.
    #[error("{name} must be from {least} to {most}")]
    Setting {
        /// The field.
        name: &'static str,
        /// Its least value.
        least: f64,
        /// Its greatest value.
        most: f64,
    },
}

/// The pieces of one body.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decomposition {
    /// The centre of mass, in the outline's own coordinates.
    pub position: DVec2,
    /// Convex polygons that do not overlap, counter-clockwise and relative to `position`.
    pub pieces: Vec<Vec<Vec2>>,
    /// Square metres that the pieces cover.
    pub area: f64,
    /// Square metres of the outline that were given up.
    pub lost_area: f64,
    /// All that was changed on the way.
    pub repairs: Vec<Repair>,
}
