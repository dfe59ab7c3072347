//! Answers that take in more than the first solid.

use std::cmp::Ordering;

use glam::Vec3;
use smallvec::SmallVec;

use super::{Filter, Query, Shape, Sweep};

/// Sweeps again and again, blind each time to the solid that it last met, for as long as `passes` says so of that.
pub(crate) fn sweep_past(
    world: &(impl Query + ?Sized),
    (shape, from, motion): (Shape, Vec3, Vec3),
    mut filter: Filter,
    passes: &mut dyn FnMut(&Sweep, Filter) -> bool,
) -> Sweep {
    let mut passed = SmallVec::<[_; 32]>::new();
    loop {
        let blinder = if passed.is_empty() { filter } else { filter.ignoring_all(&passed) };
        let sweep = world.sweep(shape, from, motion, blinder);
        // A host's world may not heed the filter, and would then give the same answer for ever.
        let Some(solid) = sweep.solid().filter(|&solid| !blinder.ignores(solid) && passes(&sweep, blinder)) else {
            return sweep;
        };
        if filter.ignore.is_none() {
            filter.ignore = Some(solid);
        } else {
            passed.extend_from_slice(if passed.is_empty() { filter.ignored } else { &[] });
            passed.push(solid);
        }
    }
}

/// Keeps the first of each solid's answers, and puts those in order along the way.
pub(super) fn put_in_order<T>(found: &mut Vec<T>, answer: fn(&T) -> Sweep) {
    // One function, so that the sort is compiled once.
    let sort = |found: &mut [T], by_solid: bool| {
        found.sort_unstable_by(|one, other| {
            let (one, other) = (answer(one), answer(other));
            let (solids, ways) = (one.solid().cmp(&other.solid()), one.order(&other));
            let direction = |sweep: Sweep| sweep.normal().unwrap_or_default().to_array().map(f32::to_bits);
            let first = if by_solid { solids.then(ways) } else { ways.then(solids) };
            first.then_with(|| direction(one).cmp(&direction(other)))
        });
    };
    sort(found, true);
    found.dedup_by_key(|item| answer(item).solid());
    sort(found, false);
}

impl Sweep {
    /// Which of two answers to one sweep comes first: the deeper overlap, then the earlier hit.
    pub fn order(&self, other: &Self) -> Ordering {
        let rank = |sweep: &Self| match sweep {
            Self::Inside(overlap) => (-1.0, -overlap.depth),
            Self::Hit(hit) => (hit.fraction + 0.0, hit.gap),
            Self::Clear => (2.0, 0.0),
        };
        let (one, other) = (rank(self), rank(other));
        one.0.total_cmp(&other.0).then((one.1 + 0.0).total_cmp(&(other.1 + 0.0)))
    }
}
