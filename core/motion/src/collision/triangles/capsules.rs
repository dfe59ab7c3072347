//! An upright capsule on its way, against eight triangles.
//!
//! Most contacts are with a face, and need only its plane. For the rest, Newton's method follows the true distance, which
//! is convex along the way, so that no step passes the contact.

use super::{
    Contacts, Eight, Meeting, Triangles,
    face::{Faces, TINY, harmless},
};
use crate::collision::{
    GAP,
    cast::{INSIDE, MOST_STEPS, Nearest},
    lanes::{Lanes, Vectors},
};

/// Metres kept from an edge. It is less than from a face, so what slides on a face passes over any edge that is flush
/// with it, and what lands on a seam meets the face.
const EDGE_GAP: f32 = 0.9 * GAP;

#[inline(always)]
pub(super) fn sweep<L: Lanes>(meeting: &Meeting, eight: &Eight, lanes: u32, nearest: &mut Nearest) {
    let (zero, one, gap) = (L::splat(0.0), L::splat(1.0), L::splat(GAP));
    let triangles = meeting.load::<L>(eight);
    let mut live = lanes & meeting.near(&triangles);
    if live == 0 {
        return;
    }
    let (faces, motion) = (Faces::of(&triangles), Vectors::<L>::splat(meeting.motion));
    let (half, radius) = (L::splat(meeting.shape.core.y), L::splat(meeting.shape.radius));
    let height = faces.distance - faces.normal.y.abs() * half - radius;
    let (approach, in_front) = (zero - faces.normal.dot(motion), zero.below(height));
    live &= !(in_front & approach.at_most(harmless(height, meeting.graze))).bits();
    if live == 0 {
        return;
    }

    let pace = one / approach.most(L::splat(TINY));
    let crossing = (height - gap) * pace;
    let fraction = in_front & crossing.most(zero);
    let (foot, clearance) = nearest_to_plane(&faces, motion * fraction, faces.distance - approach * fraction, half);
    let on_face = live & faces.are_under(&triangles, foot, 0.0).bits();
    if on_face != 0 {
        let contacts = Contacts {
            rank: in_front.choose(crossing.most(L::splat(-1.0)), inside_rank(height)),
            fraction,
            normal: faces.normal,
            metres: in_front.choose(height.least(gap), zero - height),
            point: foot - faces.normal * clearance,
            on_face,
        };
        meeting.offer(eight, on_face, &contacts, nearest);
    }

    let fraction = in_front & ((height - L::splat(EDGE_GAP)) * pace).most(zero);
    live &= !on_face & (fraction.at_most(L::splat(nearest.limit())) & fraction.below(one)).bits();
    if live != 0 {
        advance(meeting, eight, &triangles, &faces, (live, fraction), nearest);
    }
}

#[inline(always)]
fn inside_rank<L: Lanes>(height: L) -> L {
    L::splat(INSIDE) * (L::splat(2.0) - height)
}

/// The point of the capsule's axis that is nearest each plane, and its height there. The centre is `distance` in front.
#[inline(always)]
fn nearest_to_plane<L: Lanes>(faces: &Faces<L>, centre: Vectors<L>, distance: L, half: L) -> (Vectors<L>, L) {
    let (zero, slope) = (L::splat(0.0), faces.normal.y);
    let steepness = slope.abs();
    let down = (distance.abs() / steepness.most(L::splat(TINY))).least(half).times_sign(slope).times_sign(distance);
    let down = zero.below(steepness) & down;
    (Vectors { y: centre.y - down, ..centre }, distance - down * slope)
}

/// One edge of each triangle.
struct Edges<L> {
    start: Vectors<L>,
    along: Vectors<L>,
    /// The inverse squares of its length seen from above, and of its length.
    per_level: L,
    per_length: L,
}

impl<L: Lanes> Edges<L> {
    #[inline(always)]
    fn new(start: Vectors<L>, along: Vectors<L>) -> Self {
        let (one, tiny, level) = (L::splat(1.0), L::splat(TINY), along.x * along.x + along.z * along.z);
        Self {
            start,
            along,
            per_level: one / level.most(tiny),
            per_length: one / (level + along.y * along.y).most(tiny),
        }
    }

    /// The shortest vector to an upright axis, and the height on the axis at which it ends.
    #[inline(always)]
    fn to_axis(&self, centre: Vectors<L>, half: L) -> (Vectors<L>, L) {
        let (zero, one, along) = (L::splat(0.0), L::splat(1.0), self.along);
        let mut to = centre - self.start;
        let level = to.x * along.x + to.z * along.z;
        let seen_from_above = (level * self.per_level).most(zero).least(one);
        let up = (along.y * seen_from_above - to.y).most(zero - half).least(half);
        to.y = to.y + up;
        (to - along * ((level + to.y * along.y) * self.per_length).most(zero).least(one), up)
    }
}

#[inline(always)]
fn advance<L: Lanes>(
    meeting: &Meeting,
    eight: &Eight,
    triangles: &Triangles<L>,
    faces: &Faces<L>,
    (mut live, mut fraction): (u32, L),
    nearest: &mut Nearest,
) {
    let (zero, one, gap, motion) =
        (L::splat(0.0), L::splat(1.0), L::splat(EDGE_GAP), Vectors::<L>::splat(meeting.motion));
    let (half, radius) = (L::splat(meeting.shape.core.y), L::splat(meeting.shape.radius));
    let &Triangles { a, ab, ac, .. } = triangles;
    let edges = [Edges::new(a, ab), Edges::new(a, ac), Edges::new(a + ab, ac - ab)];
    for step in 1..=MOST_STEPS {
        let centre = motion * fraction;
        let (mut between, mut up) = edges[0].to_axis(centre, half);
        let mut square = between.dot(between);
        for edge in &edges[1..] {
            let (other, other_up) = edge.to_axis(centre, half);
            let nearer = other.dot(other).below(square);
            (between, up) = (Vectors::choose(nearer, other, between), nearer.choose(other_up, up));
            square = other.dot(other).least(square);
        }
        let (foot, clearance) = nearest_to_plane(faces, centre, faces.distance + faces.normal.dot(centre), half);
        let over = faces.are_under(triangles, foot, 0.0);
        let length = over.choose(clearance.abs(), square.sqrt());
        // An axis that lies on an edge leaves by the face, or else upwards.
        let fallback = Vectors { y: faces.exists.choose(faces.normal.y, one), ..faces.normal };
        let by_edge = Vectors::choose(L::splat(1.0e-6).below(length), between * (one / length), fallback);
        let normal = Vectors::choose(over, faces.normal * one.times_sign(clearance), by_edge);

        let (distance, approach) = (length - radius, zero - normal.dot(motion));
        let inside = distance.at_most(zero) & fraction.at_most(zero);
        let next = fraction + (distance - gap) / approach.most(L::splat(TINY));
        let closing = L::splat(meeting.graze).least(distance * L::splat(0.5)).most(zero).below(approach);
        live &= (inside | closing & next.below(one) & next.at_most(L::splat(nearest.limit()))).bits();
        let arrived = if step == MOST_STEPS { live } else { live & distance.below(L::splat(1.02 * EDGE_GAP)).bits() };
        if arrived != 0 {
            let on_axis = Vectors::choose(over, foot, Vectors { y: centre.y + up, ..centre });
            let contacts = Contacts {
                rank: inside
                    .choose(inside_rank(distance), next.most(zero.below(fraction).choose(fraction, zero - one))),
                fraction: next.most(fraction),
                normal,
                metres: inside.choose(zero - distance, distance.most(zero).least(gap)),
                point: on_axis - normal * length,
                on_face: !0,
            };
            meeting.offer(eight, arrived, &contacts, nearest);
        }
        live &= !arrived;
        if live == 0 {
            return;
        }
        fraction = next.most(zero).least(one);
    }
}
