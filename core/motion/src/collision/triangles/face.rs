//! The planes of eight triangles, and which points lie over them.

use super::Triangles;
use crate::collision::{
    GAP,
    lanes::{Lanes, Vectors},
};

/// Square metres. It keeps divisions finite, and a triangle whose width squared is less is only its edges.
pub(super) const TINY: f32 = 1.0e-14;

pub(super) struct Faces<L> {
    /// A unit vector towards the origin, or zero where there is no face.
    pub normal: Vectors<L>,
    /// Metres from the plane to the origin.
    pub distance: L,
    pub exists: L,
    /// From the first edge square to the third corner, which stands `apex` of the way along that edge.
    across: Vectors<L>,
    apex: L,
    /// The dot product of `across` with the first edge. Rounding leaves a little, which a sliver's length magnifies.
    skew: L,
    /// The inverse square of the first edge's length, and the square of `across`'s.
    per_length: L,
    width: L,
}

impl<L: Lanes> Faces<L> {
    /// The cross product of two edges would tilt a sliver's plane along its length. One of square vectors does not.
    #[inline(always)]
    pub fn of(Triangles { a, ab, ac, .. }: &Triangles<L>) -> Self {
        let (zero, tiny) = (L::splat(0.0), L::splat(TINY));
        let per_length = L::splat(1.0) / ab.dot(*ab).most(tiny);
        let apex = ab.dot(*ac) * per_length;
        let across = *ac - *ab * apex;
        let (area, width) = (ab.cross(across), across.dot(across));
        let (exists, height) = (tiny.below(width), area.dot(*a));
        let scale = exists & (L::splat(-1.0).times_sign(height) / area.dot(area).most(tiny * tiny).sqrt());
        let mut normal = area * scale;
        normal.y = normal.y.abs().below(L::splat(1.0e-6)).choose(zero, normal.y);
        Self { normal, distance: (height * scale).abs(), exists, across, apex, skew: ab.dot(across), per_length, width }
    }

    /// Which points are over their triangle, or about `margin` metres from being so.
    #[inline(always)]
    pub fn are_under(&self, triangles: &Triangles<L>, point: Vectors<L>, margin: f32) -> L {
        // Both coordinates are scaled by the square of the width, which spares a division.
        let (point, width) = (point - triangles.a, self.width);
        let share = point.dot(triangles.ab) * self.per_length;
        let (along, up) = (share * width, point.dot(self.across) - share * self.skew);
        let least = if margin == 0.0 { L::splat(0.0) } else { L::splat(-margin) * width.sqrt() };
        let from_side = along - self.apex * up;
        self.exists & least.at_most(up.least(from_side).least(width - up - from_side))
    }
}

/// The metres by which a shape at some `height` may approach a plane and not be stopped by it.
#[inline(always)]
pub(super) fn harmless<L: Lanes>(height: L, graze: f32) -> L {
    (height - L::splat(GAP)).most(L::splat(graze).least(height * L::splat(0.5)))
}
