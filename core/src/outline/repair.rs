//! Strokes to the boundary of what they fill: rings that cross nothing, with the inside on their left.

use glam::DVec2;
use i_overlay::{
    core::{
        fill_rule::FillRule,
        overlay::{IntOverlayOptions, Overlay},
        overlay_rule::OverlayRule,
        simplify::Simplify,
    },
    i_float::int::point::IntPoint,
};

use super::{
    MAX_POINTS, OutlineError, Repair, crossings,
    limits::MAX_EXTENT,
    ring::{self, Contour, Ring},
};

/// An island's outer contour, then its holes.
pub(super) type Island = Vec<Contour>;

/// The integer lattice on which crossings are resolved exactly. Rings are in metres from its origin.
pub(super) struct Grid {
    pub origin: DVec2,
    /// The longer side of the outline's bounds, in metres.
    pub extent: f64,
    /// A power of ten, so that typed coordinates fall on the lattice.
    steps_per_metre: f64,
}

impl Grid {
    pub fn around(rings: &[&[[f64; 2]]]) -> Result<Self, OutlineError> {
        if rings.iter().map(|ring| ring.len()).sum::<usize>() > MAX_POINTS {
            return Err(OutlineError::TooManyPoints);
        }
        let (mut low, mut high) = (DVec2::MAX, DVec2::MIN);
        for (points, ring) in rings.iter().zip(1..) {
            for (at, point) in points.iter().map(|&at| DVec2::from(at)).zip(1..) {
                if !at.is_finite() {
                    return Err(OutlineError::NotFinite { ring, point });
                }
                (low, high) = (low.min(at), high.max(at));
            }
        }
        let longest = rings.iter().map(|ring| ring.len()).max().unwrap_or(0);
        if longest < 3 {
            return Err(OutlineError::TooFewPoints { longest });
        }
        let extent = (high - low).max_element();
        if extent > MAX_EXTENT || low.abs().max_element() > 1e9 {
            return Err(OutlineError::TooLarge);
        }
        Ok(Self { origin: low, extent, steps_per_metre: if extent > 500.0 { 1e5 } else { 1e6 } })
    }

    /// Metres between lattice points.
    pub fn step(&self) -> f64 {
        1.0 / self.steps_per_metre
    }

    pub fn point(&self, at: IntPoint<i32>) -> DVec2 {
        DVec2::new(at.x.into(), at.y.into()) / self.steps_per_metre
    }

    fn contour(&self, ring: &[DVec2]) -> Contour {
        // The overlay's arithmetic is exact within 30 bits.
        let snap = |metres: f64| (libm::round(metres * self.steps_per_metre) as i32).clamp(-(1 << 29), (1 << 30) - 1);
        ring.iter().map(|at| IntPoint::new(snap(at.x), snap(at.y))).collect()
    }

    pub fn rings(&self, islands: &[Island]) -> Vec<Ring> {
        islands.iter().flatten().map(|contour| contour.iter().map(|&at| self.point(at)).collect()).collect()
    }

    /// Resolves the crossings that moving vertices has made. What has turned inside out is dropped.
    pub fn untangle(&self, rings: &[Ring]) -> Vec<Island> {
        let contours: Vec<Contour> =
            rings.iter().filter(|ring| ring.len() >= 3).map(|ring| self.contour(ring)).collect();
        // Triangulating needs a vertex wherever a corner touches an edge.
        let options = IntOverlayOptions::keep_output_points();
        Overlay::from_subj_custom(&contours, options, Default::default())
            .overlay(OverlayRule::Subject, FillRule::Positive)
    }
}

/// The boundary of what the strokes fill: non-zero within each, and even-odd between them.
pub(super) fn fill(
    strokes: &[&[[f64; 2]]],
    grid: &Grid,
    tolerance: f64,
    log: &mut Vec<Repair>,
) -> Result<Vec<Ring>, OutlineError> {
    // A slow hand piles up points whose jitter makes countless tiny loops.
    let near = tolerance.min(grid.extent / 400.0).max(grid.step());
    let (mut repeated, mut reversed) = (0, 0);
    let mut contours = Vec::new();
    for (stroke, number) in strokes.iter().zip(1..) {
        let mut ring: Ring = stroke.iter().map(|&at| DVec2::from(at) - grid.origin).collect();
        if let Some(gap) = open_end(&ring) {
            log.push(Repair::Closed { ring: number, gap: super::tidy(gap) });
        }
        if ring.len() > 1 && ring.first() == ring.last() {
            ring.pop();
        }
        repeated += thin(&mut ring, near);
        reversed += usize::from(ring::area(&ring) < -near * near);
        contours.push(grid.contour(&ring));
    }
    let crossings = crossings::count(&contours).ok_or(OutlineError::TooTangled)?;

    let mut each: Vec<Vec<Island>> = (contours.iter().filter(|contour| contour.len() >= 3))
        .map(|contour| contour.simplify(FillRule::NonZero, Default::default()))
        .filter(|islands| !islands.is_empty())
        .collect();
    let empty = strokes.len() - each.len();
    let islands = if each.len() == 1 {
        each.remove(0)
    } else {
        let all: Vec<Contour> = each.into_iter().flatten().flatten().collect();
        Overlay::from_subj(&all).overlay(OverlayRule::Subject, FillRule::EvenOdd)
    };

    let counted = [
        (repeated, Repair::RepeatedPoints { count: repeated }),
        (reversed, Repair::Reversed { count: reversed }),
        (empty, Repair::EmptyRings { count: empty }),
        (crossings, Repair::Crossings { count: crossings }),
    ];
    log.extend(counted.into_iter().filter(|(count, _)| *count > 0).map(|(_, repair)| repair));
    let rings = grid.rings(&islands);
    if ring::total_area(&rings) <= grid.step() * grid.extent {
        return Err(OutlineError::NoArea);
    }
    Ok(rings)
}

/// Drops each point that is `near` the last one kept, and counts them. The start of a long edge stays.
fn thin(ring: &mut Ring, near: f64) -> usize {
    let count = ring.len();
    let mut kept = count.min(1);
    for index in 1..count {
        let (point, last) = (ring[index], ring[kept - 1]);
        let starts_edge =
            point != last && point.distance_squared(ring[ring::after(index, count)]) > 100.0 * near * near;
        if starts_edge || point.distance_squared(last) >= near * near {
            ring[kept] = point;
            kept += 1;
        }
    }
    ring.truncate(kept);
    count - ring.len()
}

/// The gap of a stroke whose ends are much farther apart than any two of its samples.
fn open_end(stroke: &[DVec2]) -> Option<f64> {
    let gap = stroke.first()?.distance(*stroke.last()?);
    stroke
        .windows(2)
        .all(|pair| pair[0].distance_squared(pair[1]) * 9.0 < gap * gap)
        .then_some(gap)
        .filter(|&gap| gap > 0.0)
}
