//! Cheap tests that spare most triangles the exact ones. They work in the mesh's own space, on its stored corners.

use super::{Eight, Meeting};
use crate::{
    collision::{
        cast::{Nearest, Way},
        lanes::{Lanes, Vectors},
    },
    math::Bounds,
};

/// For a short way: keeps the triangles whose bounds touch its own.
pub(in crate::collision) struct Sieve<L> {
    min: Vectors<L>,
    max: Vectors<L>,
}

impl<L: Lanes> Sieve<L> {
    #[inline(always)]
    pub fn within(bounds: Bounds) -> Self {
        Self { min: Vectors::splat(bounds.min), max: Vectors::splat(bounds.max) }
    }

    #[inline(always)]
    pub fn touched(&self, eight: &Eight) -> u32 {
        let [a, b, c] = &eight.corners;
        let (a, b, c) = (Vectors::<L>::load(a), Vectors::load(b), Vectors::load(c));
        (a.least(b).least(c).all_at_most(self.max) & self.min.all_at_most(a.most(b).most(c))).bits()
    }
}

/// Packs together what a sieve has kept, which seldom fills more than one group.
pub(in crate::collision) struct Gathering {
    packed: Eight,
    count: u32,
}

impl Gathering {
    #[inline(always)]
    pub fn new() -> Self {
        Self { packed: Eight::ZERO, count: 0 }
    }

    #[inline(always)]
    pub fn add<L: Lanes>(&mut self, eight: &Eight, lanes: u32, meeting: &Meeting, nearest: &mut Nearest) {
        if self.count + lanes.count_ones() > 8 {
            self.finish::<L>(meeting, nearest);
        }
        self.packed.append::<L>(self.count, eight, lanes);
        self.count += lanes.count_ones();
    }

    #[inline(always)]
    pub fn finish<L: Lanes>(&mut self, meeting: &Meeting, nearest: &mut Nearest) {
        if self.count > 0 {
            meeting.against::<L>(&self.packed, (1 << std::mem::take(&mut self.count)) - 1, nearest);
        }
    }
}

/// For a long way: looks along it, and keeps the triangles whose outlines meet the shape's.
pub(in crate::collision) struct Sighting {
    /// The axis along which it goes most, then the other two.
    axes: [usize; 3],
    /// The start, in that order.
    from: [f32; 3],
    /// Along those two: its slope, and how far the outline reaches.
    slopes: [f32; 2],
    reaches: [f32; 2],
}

impl Sighting {
    #[inline(always)]
    pub fn along(way: &Way) -> Self {
        // These are arrays, since indexing a `Vec3` takes branches.
        let (from, motion, reach) = (way.from.as_array(), way.motion.as_array(), way.reach.as_array());
        let [x, y, z, _] = way.motion.abs().to_array();
        let (main, x, y) =
            [(0, 1, 2), (1, 2, 0), (2, 0, 1), (2, 0, 1)][usize::from(y > x) | usize::from((z > x) & (z > y)) << 1];
        let pace = if motion[main] == 0.0 { 0.0 } else { 1.0 / motion[main] };
        let slopes = [motion[x] * pace, motion[y] * pace];
        Self {
            axes: [main, x, y],
            from: [from[main], from[x], from[y]],
            slopes,
            reaches: [reach[x] + slopes[0].abs() * reach[main], reach[y] + slopes[1].abs() * reach[main]],
        }
    }

    #[inline(always)]
    fn see<L: Lanes>(&self, corner: &[wide::f32x8; 3]) -> (L, L) {
        let [ahead, x, y] = self.axes;
        let ahead = L::load(&corner[ahead.min(2)]) - L::splat(self.from[0]);
        (
            L::load(&corner[x.min(2)]) - L::splat(self.from[1]) - ahead * L::splat(self.slopes[0]),
            L::load(&corner[y.min(2)]) - L::splat(self.from[2]) - ahead * L::splat(self.slopes[1]),
        )
    }

    #[inline(always)]
    pub fn add<L: Lanes>(&self, eight: &Eight, meeting: &Meeting, nearest: &mut Nearest) {
        let [a, b, c] = &eight.corners;
        let (a, b, c) = (self.see::<L>(a), self.see(b), self.see(c));
        let (zero, wide, high) = (L::splat(0.0), L::splat(self.reaches[0]), L::splat(self.reaches[1]));
        let (mut left, mut right) = (zero, zero);
        for ((x, y), (to_x, to_y)) in [(a, b), (b, c), (c, a)] {
            let (along_x, along_y) = (to_x - x, to_y - y);
            let (side, reach) = (x * along_y - y * along_x, along_y.abs() * wide + along_x.abs() * high);
            (left, right) = (left | reach.below(side), right | side.below(zero - reach));
        }
        // Whatever meets a triangle is on the same side of all its edges.
        let beside = wide.below(a.0.least(b.0).least(c.0).most(zero - a.0.most(b.0).most(c.0)))
            | high.below(a.1.least(b.1).least(c.1).most(zero - a.1.most(b.1).most(c.1)));
        let lanes = (left & right | beside).bits() ^ 0xff;
        if lanes != 0 {
            meeting.against::<L>(eight, lanes, nearest);
        }
    }
}
