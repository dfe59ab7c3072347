//! A box on its way, against eight triangles.
//!
//! The way is cut by each plane that can part the two: the face, the bounds, and each edge crossed with each axis.

use super::{
    Contacts, Eight, Meeting,
    face::{Faces, TINY, harmless},
};
use crate::collision::{
    GAP,
    cast::{INSIDE, Nearest},
    lanes::{Lanes, Vectors},
};

/// Metres within which a way must come to be stopped at all. Planes pushed out by the whole gap would meet in corners
/// that stand proud of a flush wall, and catch what slides along it.
const NEAR: f32 = 0.4 * GAP;
/// Metres of the way by which a face ranks early, so that it comes before any edge that is flush with it.
const LEAD: f32 = 0.1 * GAP;

/// What is left of the way in each lane.
struct Clip<L> {
    live: u32,
    graze: f32,
    /// The fractions at which the box comes near the triangle, is no longer near, must stop, would pass its edges, and
    /// would part from it. `enters` is -1 at least; while the box is behind every plane, it is the least depth less 2.
    enters: L,
    leaves: L,
    stops: L,
    touches: L,
    parts: L,
    face: Vectors<L>,
    /// Of the plane that is entered.
    normal: Vectors<L>,
    height: L,
}

impl<L: Lanes> Clip<L> {
    #[inline(always)]
    fn cut(&mut self, normal: Vectors<L>, height: L, approach: L) {
        let zero = L::splat(0.0);
        let (in_front, pace) = (zero.below(height), L::splat(1.0) / approach.abs().most(L::splat(TINY)));
        self.live &= !(in_front & approach.at_most(harmless(height, self.graze))).bits();
        let crossing = (height - L::splat(NEAR)) * pace;
        let enters = in_front.choose(crossing.most(L::splat(-1.0)), height - L::splat(2.0));
        let later = self.enters.below(enters);
        (self.normal, self.height) = (Vectors::choose(later, normal, self.normal), later.choose(height, self.height));
        self.enters = self.enters.most(enters);
        self.leaves = approach.below(zero).choose(self.leaves.least(zero - crossing), self.leaves);
        self.parts = approach.below(zero).choose(self.parts.least(zero - height * pace), self.parts);
        self.stops = self.stops.most((height - L::splat(GAP)) * pace);
        let is_edge = in_front & normal.dot(self.face).below(L::splat(0.999_99));
        self.touches = is_edge.choose(self.touches.most(height * pace), self.touches);
    }

    #[inline(always)]
    fn is_open(&mut self, limit: f32) -> bool {
        self.live &= (self.enters.at_most(self.leaves) & self.stops.at_most(L::splat(limit))).bits();
        self.live != 0
    }
}

#[inline(always)]
pub(super) fn sweep<L: Lanes>(meeting: &Meeting, eight: &Eight, lanes: u32, nearest: &mut Nearest) {
    let (zero, one, far) = (L::splat(0.0), L::splat(1.0), L::splat(-1.0e9));
    let triangles = meeting.load::<L>(eight);
    let live = lanes & meeting.near(&triangles);
    if live == 0 {
        return;
    }
    let (half, motion) = (Vectors::<L>::splat(meeting.shape.core), Vectors::<L>::splat(meeting.motion));
    let faces = Faces::of(&triangles);
    let (reach, approach) = (faces.normal.abs().dot(half), zero - faces.normal.dot(motion));
    let face_height = faces.exists.choose(faces.distance - reach, far);
    let (enters, leaves) = (L::splat(f32::MIN), L::splat(f32::MAX));
    let mut clip = Clip {
        live,
        graze: meeting.graze,
        enters,
        leaves,
        stops: zero,
        touches: zero - one,
        parts: leaves,
        face: faces.normal,
        normal: faces.normal,
        height: zero,
    };
    clip.cut(faces.normal, face_height, approach);
    if !clip.is_open(nearest.limit()) {
        return;
    }
    clip.cut(faces.normal * (zero - one), faces.exists.choose(zero - faces.distance - reach, far), zero - approach);
    let (low, high) = (triangles.low - half, triangles.high + half);
    for axis in 0..3 {
        let normal = Vectors::splat(glam::Vec3::AXES[axis]);
        clip.cut(normal, zero - high.part(axis), zero - motion.part(axis));
        clip.cut(normal * (zero - one), low.part(axis), motion.part(axis));
    }
    if !clip.is_open(nearest.limit()) {
        return;
    }

    let (a, ab, ac) = (triangles.a, triangles.ab, triangles.ac);
    for (start, along, to_third) in
        [(a, ab, ac), (a + ab, ac - ab, ab * (zero - one)), (a + ac, ac * (zero - one), ab - ac)]
    {
        let Vectors { x, y, z } = along;
        for [x, y, z] in [[zero, z, zero - y], [zero - z, zero, x], [y, zero - x, zero]] {
            let across = Vectors { x, y, z };
            let square = across.dot(across);
            let outwards = zero.below(across.dot(to_third)).choose(zero - one, one);
            let normal = across * (outwards / square.most(L::splat(TINY)).sqrt());
            let height = L::splat(TINY).below(square).choose(zero - normal.dot(start) - normal.abs().dot(half), far);
            clip.cut(normal, height, zero - normal.dot(motion));
        }
        if !clip.is_open(nearest.limit()) {
            return;
        }
    }

    // A box that is sunk in a floor leaves by its face, and not by an edge that the next triangle hides.
    let inside = clip.enters.below(L::splat(-1.0));
    let sunk = inside & faces.are_under(&triangles, Vectors::splat(glam::Vec3::ZERO), 0.0);
    // Contacts rank by when they would be real, since the margins of flush triangles stand out unevenly.
    // A near miss counts only if nothing else does.
    let (touches_face, lead) =
        (face_height / approach.most(L::splat(TINY)), L::splat(LEAD / meeting.longest().max(GAP)));
    let touches = clip.touches.most(touches_face);
    let by_face = sunk | zero.below(face_height) & touches.below(touches_face + lead);
    let rank = (touches - lead * L::splat(0.25))
        .at_most(clip.parts)
        .choose(touches - (by_face & (lead - (touches - touches_face))), touches.most(one));
    let (normal, height) =
        (Vectors::choose(by_face, faces.normal, clip.normal), by_face.choose(face_height, clip.height));
    let rank = zero.below(clip.stops).choose(rank.most(clip.stops), rank);
    let centre = motion * clip.stops;
    let contacts = Contacts {
        rank: inside.choose(L::splat(INSIDE) * (L::splat(2.0) - height), rank.least(L::splat(1.0e9))),
        fraction: clip.stops,
        normal,
        metres: inside.choose(zero - height, (height + normal.dot(centre)).least(L::splat(GAP)).most(zero)),
        point: centre
            - Vectors { x: corner(half.x, normal.x), y: corner(half.y, normal.y), z: corner(half.z, normal.z) },
        on_face: 0,
    };
    meeting.offer(eight, clip.live, &contacts, nearest);
}

/// How far along one axis a box reaches in a direction. Where it lies flat, its middle stands for all of it.
#[inline(always)]
fn corner<L: Lanes>(half: L, direction: L) -> L {
    L::splat(1.0e-5).below(direction.abs()) & half.times_sign(direction)
}
