//! One shape on its way, held against one solid at a time.

use glam::Vec3;
use wide::{f32x4, f32x8};

use super::{
    Convex, Filter, GAP, Hit, Layers, Material, Overlap, Plane, Shape, SolidId, SurfaceFlags, Sweep,
    distance::{Rounded, Separation},
    finish::Traction,
    lanes::{Lanes, four, three},
    planes::Block,
};
use crate::math::{Bounds, copied};

/// The sine of the angle under which a motion runs along a surface. Neighbouring faces differ by rounding, and a
/// shape that slides on one must not be caught by the next.
const PARALLEL: f32 = 1.0e-4;
/// Ranks below this belong to solids that the shape starts inside.
pub(super) const INSIDE: f32 = -1.0e3;
/// Of Newton's method.
pub(super) const MOST_STEPS: u32 = 16;

/// A sweep's fixed inputs.
#[derive(Clone, Copy)]
pub(super) struct Cast<'a> {
    pub from: f32x4,
    pub motion: f32x4,
    /// Half the size of the shape's bounds.
    pub half: f32x4,
    pub filter: Filter<'a>,
    pub shape: Rounded,
    /// Metres of motion along the axis with most.
    pub longest: f32,
}

/// What an index needs of a cast: a box of half-size `reach`, on its way.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub from: f32x4,
    pub motion: f32x4,
    pub reach: f32x4,
}

impl Way {
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let to = self.from + self.motion;
        Bounds { min: three(self.from.fast_min(to) - self.reach), max: three(self.from.fast_max(to) + self.reach) }
    }
}

/// How a cast meets one solid.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// Orders contacts: about the fraction, but negative for a shape that starts within the gap.
    pub rank: f32,
    pub fraction: f32,
    pub normal: Vec3,
    /// Metres of gap, or of depth when inside.
    pub metres: f32,
    pub surface: SurfaceFlags,
}

impl Contact {
    fn inside(depth: f32, normal: Vec3) -> Self {
        Self { rank: INSIDE * (2.0 + depth), fraction: 0.0, normal, metres: depth, surface: SurfaceFlags::NONE }
    }

    /// See [`copied`].
    #[inline(always)]
    fn copied(self) -> Self {
        Self { normal: copied(self.normal), ..self }
    }
}

/// What a contact is with.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub solid: SolidId,
    pub layers: Layers,
}

/// Where on its solid a contact is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub point: Vec3,
    pub triangle: Option<u32>,
    pub material: Material,
}

/// Which part of a collider a contact is with, by its index.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Piece(usize),
    Mesh(usize),
}

/// The first contact of a cast so far.
pub(super) struct Nearest {
    hit: Hit,
    rank: f32,
    /// Which part of its solid it is with.
    order: u64,
    limit: f32,
}

impl Nearest {
    #[inline(always)]
    pub fn none() -> Self {
        let (zero, solid, layers, surface) = (Vec3::ZERO, SolidId::Brush(0), Layers::NONE, SurfaceFlags::NONE);
        let (triangle, material) = (None, Material::NONE);
        let hit = Hit {
            fraction: 0.0,
            normal: zero,
            gap: 0.0,
            solid,
            layers,
            surface,
            velocity: zero,
            point: zero,
            triangle,
            material,
            grip: 1.0,
            belt: zero,
            spin: zero,
        };
        Self { hit, rank: f32::MAX, order: 0, limit: 1.0 }
    }

    /// The fraction beyond which nothing matters any more.
    #[inline(always)]
    pub fn limit(&self) -> f32 {
        self.limit
    }

    #[inline(always)]
    pub fn rank(&self) -> f32 {
        self.rank
    }

    /// Ties go to the lower id and then the earlier part, so that the answer does not depend on the shape of any tree.
    #[inline(always)]
    pub fn is_beaten_by(&self, rank: f32, solid: SolidId, order: u64) -> bool {
        rank < self.rank || (rank == self.rank && (solid, order) < (self.hit.solid, self.order))
    }

    #[inline(always)]
    pub fn take(&mut self, contact: Contact, &Owner { solid, layers }: &Owner, order: u64, place: Place) {
        let (Contact { rank, fraction, normal, metres, surface }, Place { point, triangle, material }) =
            (contact, place);
        let hit = Hit {
            fraction,
            normal,
            gap: metres,
            solid,
            layers,
            surface,
            velocity: Vec3::ZERO,
            point,
            triangle,
            material,
            grip: 1.0,
            belt: Vec3::ZERO,
            spin: Vec3::ZERO,
        };
        *self = Self { hit, rank, order, limit: rank.clamp(0.0, 1.0) };
    }

    /// Takes a contact with the `part`th convex piece of a solid, if it is the first.
    #[inline(always)]
    pub fn offer(&mut self, contact: Contact, owner: Owner, part: u32, place: impl FnOnce(&Contact) -> Place) {
        let order = u64::MAX << 32 | u64::from(part);
        if self.is_beaten_by(contact.rank, owner.solid, order) {
            self.take(contact, &owner, order, place(&contact));
        }
    }

    /// Runs a cast against a collider. If that is met first, `complete` adds what only its owner knows to the hit.
    #[inline(always)]
    pub fn among(&mut self, cast: impl FnOnce(&mut Self), complete: impl FnOnce(&mut Hit, Part)) {
        let before = (self.rank, self.hit.solid, self.order);
        cast(self);
        if before != (self.rank, self.hit.solid, self.order) {
            let part = match (self.order >> 32) as u32 {
                u32::MAX => Part::Piece(self.order as u32 as usize),
                copy => Part::Mesh(copy as usize),
            };
            complete(&mut self.hit, part);
        }
    }

    /// The answer, with the belts and grips of a level.
    #[inline(always)]
    pub fn finish_on(&mut self, traction: &Traction) -> Sweep {
        traction.apply(&mut self.hit);
        self.finish()
    }

    /// Gives `visit` the answer of a cast against one solid, unless that is clear.
    pub fn alone(traction: &Traction, visit: &mut dyn FnMut(Sweep), cast: &dyn Fn(&mut Self)) {
        let mut nearest = Self::none();
        cast(&mut nearest);
        if nearest.rank != f32::MAX {
            visit(nearest.finish_on(traction));
        }
    }

    #[inline(always)]
    pub fn finish(&self) -> Sweep {
        let Hit { gap: depth, normal, solid, layers, .. } = self.hit;
        if self.rank == f32::MAX {
            Sweep::Clear
        } else if self.rank < INSIDE {
            Sweep::Inside(Overlap { depth, normal, solid, layers })
        } else {
            Sweep::Hit(self.hit)
        }
    }
}

impl<'a> Cast<'a> {
    /// Metres beyond the shape within which a solid can matter.
    pub const MARGIN: f32 = 1.25 * GAP;

    #[inline(always)]
    pub fn new(shape: Shape, from: Vec3, motion: Vec3, filter: Filter<'a>) -> Self {
        let (from, motion) = (four(from), four(motion));
        let longest = motion.abs().fast_reduce_max();
        Self { from, motion, half: four(shape.half()), filter, shape: shape.into(), longest }
    }

    /// Metres of approach that count as none.
    #[inline(always)]
    pub fn graze(&self) -> f32 {
        PARALLEL * self.longest
    }

    /// The same cast, seen from something at `origin`.
    pub fn relative_to(&self, origin: Vec3) -> Self {
        Self { from: self.from - four(origin), ..*self }
    }

    /// Half the size of a box outside which the shape meets nothing.
    #[inline(always)]
    pub fn reach(&self) -> f32x4 {
        self.half + Self::MARGIN
    }

    #[inline(always)]
    pub fn way(&self) -> Way {
        Way { from: self.from, motion: self.motion, reach: self.reach() }
    }

    /// A box round the whole way.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        self.way().bounds()
    }

    /// Where a contact with a convex solid is, given a lowest and a highest corner round that.
    #[inline(always)]
    pub fn place_of(&self, contact: &Contact, [min, max]: [f32x4; 2], material: Material) -> Place {
        let normal = four(contact.normal);
        let corner = match self.shape.is_tilted() {
            false => four(self.shape.core).copysign(normal) & normal.abs().simd_gt(f32x4::splat(1e-5)),
            true => four(self.shape.axis * self.shape.axis.dot(contact.normal).signum()),
        };
        let point = self.from + self.motion * contact.fraction - corner - normal * (self.shape.radius + contact.metres);
        let point = point.simd_lt(min).select(min, point.simd_gt(max).select(max, point));
        Place { point: three(point), triangle: None, material }
    }

    /// Whether the whole way is between a lowest and a highest corner.
    #[inline(always)]
    pub fn is_within(&self, [min, max]: [f32x4; 2]) -> bool {
        let to = self.from + self.motion;
        let above = min.simd_le(self.from.fast_min(to) - self.reach());
        (above & (self.from.fast_max(to) + self.reach()).simd_le(max)).to_bitmask() & 7 == 7
    }

    /// The contact with a convex solid, if there is one no later than `limit`.
    #[inline]
    pub fn against_convex(&self, solid: &Convex, limit: f32) -> Option<Contact> {
        let mut clip = Clip::<f32x8>::new();
        let side = |index: usize| (solid.planes.get(index), solid.planes.is_slanted(index));
        if !clip.cut_by_blocks(self, &solid.planes.blocks, limit) {
            return None;
        }
        clip.contact(self, solid, limit, solid.planes.any_slanted(), side)
    }

    #[inline(never)]
    fn way_out_of(&self, solid: &Convex) -> Contact {
        let (index, height) = solid.planes.highest(three(self.from), self.shape.core);
        Contact::inside(-height, solid.planes.get(index).normal)
    }

    /// The plane through which a box would enter the solid itself, if that is a slanted face.
    #[inline(never)]
    fn slanted_way_into(&self, solid: &Convex) -> Option<Plane> {
        let (from, core, back) =
            (f32x8::spread(three(self.from)), f32x8::spread(self.shape.core), f32x8::spread(three(-self.motion)));
        let (index, _) = solid.planes.best(|block| {
            let height = block.heights(&from, &core);
            height.simd_gt(f32x8::ZERO).select(height / block.dot(&back), f32x8::splat(f32::MIN))
        });
        solid.planes.is_slanted(index).then(|| solid.planes.get(index))
    }

    /// The contact with a sphere or capsule at any angle.
    pub fn against_round(&self, ends: [Vec3; 2], radius: f32, limit: f32) -> Option<Contact> {
        self.advance(0.0, limit, |centre| self.shape.apart_from_round(centre, ends, radius))
    }

    /// The contact with a shape at the origin.
    pub fn against_upright(&self, other: Shape, limit: f32) -> Option<Contact> {
        self.advance(0.0, limit, |centre| self.shape.apart_from_upright(centre, other.into()))
    }

    /// Newton's method on the distance, which is convex along the way, so that no step goes past the contact.
    #[inline(never)]
    fn advance(&self, mut fraction: f32, limit: f32, apart: impl Fn(Vec3) -> Separation) -> Option<Contact> {
        let mut steps = 0;
        loop {
            let Separation { distance, normal, surface } = apart(three(self.from + self.motion * fraction));
            if distance <= 0.0 && fraction == 0.0 {
                return Some(Contact::inside(-distance, normal));
            }
            let approach = -normal.dot(three(self.motion));
            if approach <= self.graze().min(distance / 2.0).max(0.0) {
                return None;
            }
            let next = fraction + (distance - GAP) / approach;
            if next >= 1.0 || next > limit {
                return None;
            }
            steps += 1;
            if distance < 1.02 * GAP || steps == MOST_STEPS {
                // No step so far may rank later, or the limit, and so the order of a tree, would decide what is found.
                let (rank, fraction) = (next.max(if fraction > 0.0 { fraction } else { -1.0 }), next.max(fraction));
                return Some(Contact { rank, fraction, normal, metres: distance.clamp(0.0, GAP), surface });
            }
            fraction = next;
        }
    }
}

/// What is left of a cast's way as the planes of one solid cut it, eight at a time.
///
/// Each plane is pushed out by the shape's reach and the gap. For a box that is exact. For a capsule it gives a lower
/// bound, from which the true distance is followed.
pub(super) struct Clip<L> {
    /// In each lane: the latest way in, the number of the first plane of its block (as bits), and the earliest way out.
    enters: L,
    entered: L,
    leaves: L,
    next_plane: u32,
    in_front: u32,
}

impl<L: Lanes> Clip<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            enters: L::splat(f32::MIN),
            entered: L::splat(0.0),
            leaves: L::splat(f32::MAX),
            next_plane: 0,
            in_front: 0,
        }
    }

    /// Takes how far the shape starts in front of each plane, and how much nearer it gets. False if one keeps it clear.
    #[inline(always)]
    pub fn cut(&mut self, cast: &Cast, height: L, approach: L) -> bool {
        let (zero, beyond_gap) = (L::splat(0.0), height - L::splat(GAP));
        let (in_front, crossing) = (zero.below(height), beyond_gap / approach);
        let later = in_front & self.enters.below(crossing);
        self.enters = later.choose(crossing, self.enters);
        self.entered = later.choose(L::splat(f32::from_bits(self.next_plane)), self.entered);
        self.leaves = approach.below(zero).choose(self.leaves.least(crossing), self.leaves);
        (self.next_plane, self.in_front) = (self.next_plane + 8, self.in_front | in_front.bits());
        let harmless = beyond_gap.most(L::splat(cast.graze()).least(height * L::splat(0.5)));
        (in_front & approach.at_most(harmless)).bits() == 0
    }

    #[inline(always)]
    pub fn cut_by_blocks(&mut self, cast: &Cast, blocks: &[Block], limit: f32) -> bool {
        let (from, core, back) =
            (L::spread(three(cast.from)), L::spread(cast.shape.core), L::spread(three(-cast.motion)));
        for block in blocks {
            if !self.cut(cast, block.heights(&from, &core) - L::splat(cast.shape.radius), block.dot(&back))
                || !self.is_open(limit)
            {
                return false;
            }
        }
        true
    }

    /// Whether any of the way is left before `limit`.
    #[inline(always)]
    fn is_open(&self, limit: f32) -> bool {
        self.leaves.least(L::splat(limit)).below(L::splat(self.enters.highest())).bits() == 0
    }

    /// Whether the shape starts in front of any plane that has cut since this was last asked.
    #[inline(always)]
    pub fn any_in_front(&mut self) -> bool {
        std::mem::take(&mut self.in_front) != 0
    }

    /// The contact, once all planes have cut. `side` gives a plane by its number, and whether it is a slanted face.
    #[inline(always)]
    pub fn contact(
        self,
        cast: &Cast,
        solid: &Convex,
        limit: f32,
        may_enter_slanted: bool,
        side: impl FnOnce(usize) -> (Plane, bool),
    ) -> Option<Contact> {
        if !self.is_open(limit) {
            return None;
        }
        let enter = self.enters.highest();
        if cast.shape.radius > 0.0 {
            return cast
                .advance(enter.max(0.0), limit, |centre| cast.shape.apart_from_convex(centre, solid))
                .map(Contact::copied);
        }
        if enter == f32::MIN {
            return Some(cast.way_out_of(solid).copied());
        }

        // At a seam in a slanted wall, the way in can cross a bevel that the next solid hides. So a slanted face is
        // preferred, whether it bounds the margin or the solid itself there, and ranks ahead of a bevel beside it.
        let lane = L::splat(enter).at_most(self.enters).bits().trailing_zeros() as usize % 8;
        let (mut plane, mut slanted) = side(self.entered.to_array()[lane].to_bits() as usize + lane);
        let mut is_entered = true;
        if may_enter_slanted
            && !slanted
            && let Some(face) = cast.slanted_way_into(solid)
        {
            (plane, slanted, is_entered) = (Plane { normal: copied(face.normal), ..face }, true, false);
        }
        // A ray that grazes that face is nearer to it, and is told so. A box would only be backed off at every seam.
        let (fraction, metres) = if enter > 0.0 && (is_entered || cast.shape.core != Vec3::ZERO) {
            (enter, GAP)
        } else {
            let (fraction, reach) = (enter.max(0.0), plane.normal.abs().dot(three(cast.half)));
            (fraction, (plane.height_of(three(cast.from + cast.motion * fraction)) - reach).clamp(0.0, GAP))
        };
        // Anything but a slanted face ranks half a gap of the way later.
        let rank = if slanted { enter } else { enter + GAP / 2.0 / cast.longest };
        Some(Contact { rank: rank.max(INSIDE), fraction, normal: plane.normal, metres, surface: plane.surface })
    }
}
