//! Counts where lines cross, so that a hopeless tangle is refused before it fills the memory.

use glam::I64Vec2;
use i_overlay::i_float::int::point::IntPoint;

use super::{limits::MAX_CROSSINGS, ring::Contour};

/// The most pairs of bounds to compare: about a second's work.
const MAX_WORK: usize = 60_000_000;

/// What [`count`] gives for one ring of a level, in metres, to the millimetre.
pub(crate) fn crossings_of(ring: &[[f64; 2]]) -> Option<usize> {
    count(&[ring.iter().map(|[x, y]| IntPoint::new((x * 1000.0) as i32, (y * 1000.0) as i32)).collect()])
}

/// The number of proper crossings, or `None` beyond the limits.
pub(super) fn count(contours: &[Contour]) -> Option<usize> {
    let mut segments = Vec::new();
    for contour in contours {
        let point = |index: usize| I64Vec2::new(contour[index].x.into(), contour[index].y.into());
        segments
            .extend((0..contour.len()).map(|index| [point(index), point(super::ring::after(index, contour.len()))]));
    }
    // A stroke's consecutive segments are neighbours, so a binary heap over them is a fair tree of bounds.
    let leaves = segments.len().next_power_of_two();
    let mut bounds = vec![[I64Vec2::MAX, I64Vec2::MIN]; 2 * leaves];
    for (leaf, [from, to]) in bounds[leaves..].iter_mut().zip(&segments) {
        *leaf = [from.min(*to), from.max(*to)];
    }
    for node in (1..leaves).rev() {
        let (left, right) = (bounds[2 * node], bounds[2 * node + 1]);
        bounds[node] = [left[0].min(right[0]), left[1].max(right[1])];
    }

    let (mut crossings, mut work) = (0, 0);
    let mut pairs = Vec::new();
    for node in 1..leaves {
        pairs.push((2 * node, 2 * node + 1));
        while let Some((one, other)) = pairs.pop() {
            work += 1;
            if work > MAX_WORK || crossings > MAX_CROSSINGS {
                return None;
            }
            if !(bounds[one][0].cmplt(bounds[other][1]) & bounds[other][0].cmplt(bounds[one][1])).all() {
                continue;
            }
            if one >= leaves {
                let (one, other) = (segments[one - leaves], segments[other - leaves]);
                crossings += usize::from(straddles(one, other) && straddles(other, one));
            } else {
                pairs.extend([(0, 0), (0, 1), (1, 0), (1, 1)].map(|(left, right)| (2 * one + left, 2 * other + right)));
            }
        }
    }
    Some(crossings)
}

/// Whether a segment has an end on each side of a line. An end on the line counts as left of it, so that a stroke
/// through a vertex crosses once.
fn straddles(segment: [I64Vec2; 2], line @ [from, to]: [I64Vec2; 2]) -> bool {
    let [first, second] = segment.map(|end| (to - from).perp_dot(end - from) < 0);
    first != second && !segment.iter().any(|end| line.contains(end))
}
