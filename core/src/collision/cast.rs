//! One shape on its way, held against one solid at a time.

use glam::Vec3;
use wide::f32x8;

use super::{
    Convex, Filter, GAP, Hit, Layers, Overlap, Shape, SolidId, SurfaceFlags, Sweep,
    distance::{Rounded, Separation},
    planes::{Block, splat},
};
use crate::math::Bounds;

/// The sine of the angle under which a motion runs along a surface. Neighbouring faces differ by rounding, and a
/// shape that slides on one must not be caught by the next.
const PARALLEL: f32 = 1.0e-4;
/// Ranks below this belong to solids that the shape starts inside.
const INSIDE: f32 = -1.0e3;

/// A sweep's fixed inputs.
#[derive(Clone, Copy)]
pub(super) struct Cast {
    pub from: Vec3,
    pub motion: Vec3,
    /// Half the size of the shape's bounds.
    pub half: Vec3,
    pub filter: Filter,
    shape: Rounded,
    /// Metres of approach that count as none.
    graze: f32,
}

/// How a cast meets one solid.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// Orders contacts: about the fraction, but negative for a shape that starts within the gap.
    rank: f32,
    fraction: f32,
    normal: Vec3,
    /// Metres of gap, or of depth when inside.
    metres: f32,
    surface: SurfaceFlags,
}

impl Contact {
    fn inside(depth: f32, normal: Vec3) -> Self {
        Self { rank: INSIDE * (2.0 + depth), fraction: 0.0, normal, metres: depth, surface: SurfaceFlags::NONE }
    }
}

/// The first contact of a cast so far.
pub(super) struct Nearest {
    contact: Contact,
    solid: SolidId,
    layers: Layers,
    velocity: Vec3,
}

impl Nearest {
    #[inline(always)]
    pub fn none() -> Self {
        let contact = Contact { rank: f32::MAX, ..Contact::inside(0.0, Vec3::ZERO) };
        Self { contact, solid: SolidId::Brush(0), layers: Layers::NONE, velocity: Vec3::ZERO }
    }

    /// The fraction beyond which nothing matters any more.
    #[inline(always)]
    pub fn limit(&self) -> f32 {
        self.contact.rank.clamp(0.0, 1.0)
    }

    /// Ties go to the lower id, so that the answer does not depend on the shape of any tree.
    #[inline(always)]
    pub fn offer(
        &mut self,
        contact: Contact,
        solid: SolidId,
        layers: Layers,
        velocity_at: impl FnOnce(f32, Vec3) -> Vec3,
    ) {
        if contact.rank < self.contact.rank || (contact.rank == self.contact.rank && solid < self.solid) {
            *self = Self { contact, solid, layers, velocity: velocity_at(contact.fraction, contact.normal) };
        }
    }

    #[inline(always)]
    pub fn finish(&self) -> Sweep {
        let Self { contact: Contact { rank, fraction, normal, metres, surface }, solid, layers, velocity } = *self;
        if rank == f32::MAX {
            Sweep::Clear
        } else if rank < INSIDE {
            Sweep::Inside(Overlap { depth: metres, normal, solid, layers })
        } else {
            Sweep::Hit(Hit { fraction, normal, gap: metres, solid, layers, surface, velocity })
        }
    }
}

impl Cast {
    #[inline(always)]
    pub fn new(shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Self {
        let graze = PARALLEL * motion.abs().max_element();
        Self { from, motion, half: shape.half(), filter, shape: shape.into(), graze }
    }

    /// The same cast, seen from something at `origin`.
    pub fn relative_to(&self, origin: Vec3) -> Self {
        Self { from: self.from - origin, ..*self }
    }

    /// Half the size of a box outside which the shape meets nothing.
    #[inline(always)]
    pub fn reach(&self) -> Vec3 {
        self.half + 1.25 * GAP
    }

    /// A box round the whole way.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let to = self.from + self.motion;
        Bounds { min: self.from.min(to), max: self.from.max(to) }.grown(self.reach())
    }

    /// The contact with a convex solid, if there is one no later than `limit`.
    ///
    /// Each plane is pushed out by the shape's reach and the gap, and clips the way. For a box that is exact. For a
    /// capsule it is a lower bound, from which the true distance is followed.
    #[inline(always)]
    pub fn against_convex(&self, solid: &Convex, limit: f32) -> Option<Contact> {
        let (from, core, back) = (splat(self.from), splat(self.shape.core), splat(-self.motion));
        let (radius, gap, graze) = (f32x8::splat(self.shape.radius), f32x8::splat(GAP), f32x8::splat(self.graze));
        let measure = |block: &Block| (block.heights(&from, &core) - radius, block.dot(&back));

        let (mut enter, mut leave) = (f32x8::splat(f32::MIN), f32x8::splat(f32::MAX));
        for block in &solid.planes.blocks {
            let (height, approach) = measure(block);
            let in_front = height.simd_gt(f32x8::ZERO);
            let harmless = (height - gap).fast_max(graze.fast_min(height * f32x8::HALF));
            if (in_front & approach.simd_le(harmless)).any() {
                return None;
            }
            let crossing = (height - gap) / approach;
            enter = in_front.select(enter.fast_max(crossing), enter);
            leave = approach.simd_lt(f32x8::ZERO).select(leave.fast_min(crossing), leave);
        }
        let enter = enter.fast_reduce_max();
        if enter > limit || enter > leave.fast_reduce_min() {
            return None;
        }
        if self.shape.radius > 0.0 {
            return self.advance(enter.max(0.0), limit, |centre| self.shape.apart_from_convex(centre, solid));
        }
        if enter == f32::MIN {
            let (index, height) = solid.planes.highest(self.from, self.shape.core);
            return Some(Contact::inside(-height, solid.planes.get(index).normal));
        }

        // At a seam in a slanted wall, the way in can cross a bevel that the next solid hides. So a slanted face is
        // preferred, whether it bounds the margin or the solid itself there, and ranks ahead of a bevel beside it.
        let way_in = |margin: f32x8| {
            let (index, _) = solid.planes.best(|block| {
                let (height, approach) = measure(block);
                height.simd_gt(f32x8::ZERO).select((height - margin) / approach, f32x8::splat(f32::MIN))
            });
            index
        };
        let mut index = way_in(gap);
        if solid.planes.any_slanted() && !solid.planes.is_slanted(index) {
            index = Some(way_in(f32x8::ZERO)).filter(|&inner| solid.planes.is_slanted(inner)).unwrap_or(index);
        }
        let plane = solid.planes.get(index);
        let handicap = if solid.planes.is_slanted(index) { 0.0 } else { GAP / 2.0 / self.motion.abs().max_element() };
        let height = || plane.height_of(self.from) - plane.normal.abs().dot(self.half);
        let metres = if enter > 0.0 { GAP } else { height().clamp(0.0, GAP) };
        let rank = (enter + handicap).max(INSIDE);
        Some(Contact { rank, fraction: enter.max(0.0), normal: plane.normal, metres, surface: plane.surface })
    }

    /// The contact with a sphere or capsule at any angle.
    pub fn against_round(&self, ends: [Vec3; 2], radius: f32, limit: f32) -> Option<Contact> {
        self.advance(0.0, limit, |centre| self.shape.apart_from_round(centre, ends, radius))
    }

    /// The contact with an upright shape at the origin.
    pub fn against_upright(&self, other: Shape, limit: f32) -> Option<Contact> {
        self.advance(0.0, limit, |centre| self.shape.apart_from_upright(centre, other.into()))
    }

    /// Newton's method on the distance, which is convex along the way, so that no step goes past the contact.
    #[inline(never)]
    fn advance(&self, mut fraction: f32, limit: f32, apart: impl Fn(Vec3) -> Separation) -> Option<Contact> {
        const MOST_STEPS: u32 = 16;
        let mut steps = 0;
        loop {
            let Separation { distance, normal, surface } = apart(self.from + self.motion * fraction);
            if distance <= 0.0 && fraction == 0.0 {
                return Some(Contact::inside(-distance, normal));
            }
            let approach = -normal.dot(self.motion);
            if approach <= self.graze.min(distance / 2.0).max(0.0) {
                return None;
            }
            let next = fraction + (distance - GAP) / approach;
            if next >= 1.0 || next > limit {
                return None;
            }
            steps += 1;
            if distance < 1.02 * GAP || steps == MOST_STEPS {
                let (rank, fraction) = (next.max(fraction - 1.0), next.max(fraction));
                return Some(Contact { rank, fraction, normal, metres: distance.clamp(0.0, GAP), surface });
            }
            fraction = next;
        }
    }
}
