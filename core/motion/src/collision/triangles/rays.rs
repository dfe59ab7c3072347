//! A point on its way, against eight triangles.

use super::{
    Contacts, Eight, Meeting,
    face::{Faces, TINY, harmless},
};
use crate::collision::{
    GAP,
    cast::{INSIDE, Nearest},
    lanes::{Lanes, Vectors, three},
};
use crate::math::rounding;

/// Metres by which triangles are widened, which closes the cracks at T-junctions and between copies.
/// Far from the origin, rounding opens wider ones.
const OVERLAP: f32 = GAP / 16.0;
/// The most metres by which a ray stops early. To keep the whole gap, one that grazes a face would stop far from it.
const LONGEST_BACKING: f32 = 0.25;

#[inline(always)]
pub(super) fn sweep<L: Lanes>(meeting: &Meeting, eight: &Eight, lanes: u32, nearest: &mut Nearest) {
    let (zero, one, gap) = (L::splat(0.0), L::splat(1.0), L::splat(GAP));
    let (triangles, motion) = (meeting.load::<L>(eight), Vectors::<L>::splat(meeting.motion));
    let faces = Faces::of(&triangles);
    let (height, approach) = (faces.distance, zero - faces.normal.dot(motion));
    let pace = one / approach.most(L::splat(TINY));
    // Where it crosses the plane, or what is beneath its end.
    let touch = (height * pace).least(one);
    let (point, starts_on) = (motion * touch - faces.normal * (height - approach * touch), height.at_most(zero));
    // Widening a needle would also lengthen it, far beyond its bounds.
    let overlap = OVERLAP + 0.25 * rounding(three(meeting.cast.from));
    let margin = Vectors::splat(glam::Vec3::splat(overlap));
    let met = (harmless(height, meeting.graze).below(approach) | starts_on)
        & touch.at_most(L::splat(nearest.limit()))
        & faces.are_under(&triangles, point, overlap)
        & triangles.touching(point - margin, point + margin);
    let met = lanes & met.bits();
    if met == 0 {
        return;
    }
    let per_metre = one / motion.dot(motion).sqrt().most(gap);
    let earliest = touch - L::splat(LONGEST_BACKING) * per_metre;
    // The rim of a wall that is flush with a floor must not be met before that floor. Any hit backs off by more than this.
    let rank = faces.are_under(&triangles, point, 0.0).choose(touch, touch + L::splat(0.9 * GAP) * per_metre);
    let fraction = ((height - gap) * pace).most(earliest).most(zero);
    let contacts = Contacts {
        rank: starts_on.choose(L::splat(2.0 * INSIDE), rank),
        fraction,
        normal: faces.normal,
        metres: (height - approach * fraction).least(gap).most(zero),
        point,
        on_face: !0,
    };
    meeting.offer(eight, met, &contacts, nearest);
}
