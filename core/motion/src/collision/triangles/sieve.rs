//! Cheap tests that spare most triangles the exact ones. They work in the mesh's own space, on its stored corners.

use glam::Vec3;

use super::{Eight, Meeting};
use crate::{
    collision::{
        cast::{Nearest, Way},
        lanes::{Lanes, Vectors, three},
    },
    math::Bounds,
};

/// For a short way: packs together the triangles whose bounds it touches, which seldom fill more than one group.
pub(in crate::collision) struct Gathering<L> {
    min: Vectors<L>,
    max: Vectors<L>,
    packed: Eight,
    count: u32,
}

impl<L: Lanes> Gathering<L> {
    #[inline(always)]
    pub fn within(bounds: Bounds) -> Self {
        Self { min: Vectors::splat(bounds.min), max: Vectors::splat(bounds.max), packed: Eight::ZERO, count: 0 }
    }

    #[inline(always)]
    pub fn touched(&self, eight: &Eight) -> u32 {
        let [a, b, c] = &eight.corners;
        let (a, b, c) = (Vectors::<L>::load(a), Vectors::load(b), Vectors::load(c));
        (a.least(b).least(c).all_at_most(self.max) & self.min.all_at_most(a.most(b).most(c))).bits()
    }

    #[inline(always)]
    pub fn add(&mut self, eight: &Eight, lanes: u32, meeting: &Meeting, nearest: &mut Nearest) {
        if self.count + lanes.count_ones() > 8 {
            self.finish(meeting, nearest);
        }
        L::append(self.packed.rows_mut(), self.count, eight.rows(), lanes);
        self.count += lanes.count_ones();
    }

    #[inline(always)]
    pub fn finish(&mut self, meeting: &Meeting, nearest: &mut Nearest) {
        if self.count > 0 {
            meeting.against(&self.packed, (1 << std::mem::take(&mut self.count)) - 1, nearest);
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
        let (from, motion, reach) = (three(way.from), three(way.motion), three(way.reach));
        let main = motion.abs().max_position();
        let (x, y) = ((main + 1) % 3, (main + 2) % 3);
        let slopes = if motion[main] == 0.0 { Vec3::ZERO } else { motion / motion[main] };
        let reaches = reach + slopes.abs() * reach[main];
        Self {
            axes: [main, x, y],
            from: [from[main], from[x], from[y]],
            slopes: [slopes[x], slopes[y]],
            reaches: [reaches[x], reaches[y]],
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
            meeting.against(eight, lanes, nearest);
        }
    }
}
