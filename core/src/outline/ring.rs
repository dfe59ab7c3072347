//! Measures of closed polygons.

use glam::DVec2;
use i_overlay::i_float::int::point::IntPoint;

/// A closed polygon, with its inside on the left.
pub(super) type Ring = Vec<DVec2>;

/// Each edge, from the first vertex round.
pub(super) fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    (0..ring.len()).map(|index| (ring[index], ring[after(index, ring.len())]))
}

#[inline]
pub(super) fn after(index: usize, count: usize) -> usize {
    if index + 1 == count { 0 } else { index + 1 }
}

#[inline]
pub(super) fn before(index: usize, count: usize) -> usize {
    if index == 0 { count - 1 } else { index - 1 }
}

/// A vertex between its neighbours.
#[inline]
pub(super) fn corner(ring: &[DVec2], index: usize) -> [DVec2; 3] {
    [ring[before(index, ring.len())], ring[index], ring[after(index, ring.len())]]
}

/// Twice the area of a corner's triangle; positive if it turns left.
#[inline]
pub(super) fn turn([from, at, to]: [DVec2; 3]) -> f64 {
    (at - from).perp_dot(to - at)
}

/// Negative for a hole.
pub(super) fn area(ring: &[DVec2]) -> f64 {
    edges(ring).map(|(from, to)| turn([ring[0], from, to])).sum::<f64>() / 2.0
}

pub(super) fn total_area(rings: &[Ring]) -> f64 {
    rings.iter().map(|ring| area(ring)).sum()
}

pub(super) fn perimeter(ring: &[DVec2]) -> f64 {
    edges(ring).map(|(from, to)| from.distance(to)).sum()
}

/// The centre of mass times the area.
pub(super) fn moment(ring: &[DVec2]) -> DVec2 {
    edges(ring).map(|(from, to)| (ring[0] + from + to) * turn([ring[0], from, to])).sum::<DVec2>() / 6.0
}

/// The square of the distance from a point to a segment.
#[inline]
pub(super) fn distance_squared(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let along = to - from;
    let fraction = ((point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    point.distance_squared(from + along * fraction)
}

pub(super) type Contour = Vec<IntPoint<i32>>;
