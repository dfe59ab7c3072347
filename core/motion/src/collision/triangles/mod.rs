//! A cast against eight triangles at once.
//!
//! Only corners are stored. Planes and edges are worked out when a cast gets there, about the cast's own start, where
//! single precision is most exact. Each lane's answer depends on its own triangle alone, so neither the grouping of
//! triangles nor the order of visits changes a result. For that, no lane may be dropped for a fraction beyond the
//! limit unless its rank would be beyond it too.

mod boxes;
mod capsules;
mod face;
mod rays;
mod sieve;

use glam::{Affine3A, Mat3, Vec3};
pub(super) use sieve::{Gathering, Sieve, Sighting};
use wide::{bytemuck, f32x4, f32x8};

use super::{
    GAP,
    cast::{Cast, Contact, Nearest, Owner, Place, Way},
    distance::{Rounded, frame_along, nearest_on_triangle},
    lanes::{Job, Lanes, Vectors, four, three},
    mesh::PlacedMesh,
    tree::SHORT,
};
use crate::math::Bounds;

/// Metres within which a triangle matters on a side towards which a shape does not move. It is less than the gap, so
/// the level floor and the upright walls that a character slides along are never looked at.
const ALONGSIDE: f32 = 0.93 * GAP;

/// Eight triangles. Each begins with its longest edge. A spare lane is [`Eight::ABSENT`], and far away.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Eight {
    /// By corner, then by axis.
    pub corners: [[f32x8; 3]; 3],
    pub numbers: [u32; 8],
}

#[expect(unsafe_code, reason = "it is ten rows of 32 bytes with no padding, and any bits are valid")]
const _: () = {
    unsafe impl bytemuck::Zeroable for Eight {}
    unsafe impl bytemuck::Pod for Eight {}
};

impl Eight {
    /// The number of a spare lane, and where its corners are.
    pub const ABSENT: (u32, f32) = (u32::MAX, 1.0e12);
    pub const ZERO: Self = Self { corners: [[f32x8::ZERO; 3]; 3], numbers: [0; 8] };
    pub const NONE: Self =
        Self { corners: [[f32x8::from_array([Self::ABSENT.1; 8]); 3]; 3], numbers: [Self::ABSENT.0; 8] };

    /// Copies the chosen `lanes` of another to follow its first `count`. The rest may change.
    #[inline(always)]
    pub fn append<L: Lanes>(&mut self, count: u32, from: &Self, lanes: u32) {
        L::append::<10>(bytemuck::cast_mut(self), count, bytemuck::cast_ref(from), lanes);
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, number: u32, corners: [Vec3; 3]) {
        self.numbers[lane] = number;
        for (stored, corner) in self.corners.iter_mut().zip(corners) {
            (0..3).for_each(|axis| stored[axis].as_mut_array()[lane] = corner[axis]);
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> [Vec3; 3] {
        let at = |[x, y, z]: &[f32x8; 3]| Vec3::new(x.as_array()[lane], y.as_array()[lane], z.as_array()[lane]);
        [at(&self.corners[0]), at(&self.corners[1]), at(&self.corners[2])]
    }
}

/// A cast and one placed mesh, in a space whose origin is the cast's start and in which a capsule is upright.
pub(super) struct Meeting<'a> {
    cast: &'a Cast<'a>,
    placed: &'a PlacedMesh,
    owner: &'a Owner,
    /// Which of its owner's meshes it is.
    copy: u32,
    /// Turns and scales the mesh's corners, unless it need not. The offset follows.
    matrix: Option<&'a Mat3>,
    offset: Vec3,
    /// Takes this space's directions back to the world's, for a tilted capsule.
    back: Option<&'a Mat3>,
    shape: Rounded,
    motion: Vec3,
    /// The lowest and highest corners of a box round the whole way.
    bounds: [f32x4; 2],
    graze: f32,
}

impl<'a> Meeting<'a> {
    /// For an upright shape, and a mesh that is only moved to `origin`.
    #[inline(always)]
    pub fn plain(cast: &'a Cast<'a>, placed: &'a PlacedMesh, origin: f32x4, owner: &'a Owner, copy: u32) -> Self {
        let (offset, motion, shape) = (three(origin - cast.from), three(cast.motion), cast.shape);
        let margin = |advances: f32x4| advances.select(f32x4::splat(Cast::MARGIN), f32x4::splat(ALONGSIDE));
        let bounds = [
            cast.motion.fast_min(f32x4::ZERO) - cast.half - margin(cast.motion.simd_lt(f32x4::ZERO)),
            cast.motion.fast_max(f32x4::ZERO) + cast.half + margin(cast.motion.simd_gt(f32x4::ZERO)),
        ];
        Self { cast, placed, owner, copy, matrix: None, offset, back: None, shape, motion, bounds, graze: cast.graze() }
    }

    /// Runs `work` for any shape, and a mesh that `transform` takes to the cast's space.
    #[inline(always)]
    pub fn turned(&self, transform: &Affine3A, work: impl FnOnce(&Meeting)) {
        let (matrix, offset) =
            (Mat3::from(transform.matrix3), Vec3::from(transform.translation) - three(self.cast.from));
        if !self.shape.is_tilted() {
            return work(&Meeting { matrix: Some(&matrix), offset, ..*self });
        }
        let (frame, half) = frame_along(self.shape.axis);
        let (into, shape) = (frame.transpose(), Rounded { core: Vec3::Y * half, axis: Vec3::Y * half, ..self.shape });
        let (matrix, offset, motion) = (into * matrix, into * offset, into * self.motion);
        let reach = shape.core + (shape.radius + Cast::MARGIN);
        let bounds = [motion.min(Vec3::ZERO) - reach, motion.max(Vec3::ZERO) + reach].map(four);
        work(&Meeting { matrix: Some(&matrix), back: Some(&frame), offset, shape, motion, bounds, ..*self });
    }

    /// Metres of motion along the axis with most.
    #[inline(always)]
    pub fn longest(&self) -> f32 {
        self.cast.longest
    }

    /// A box round all that can be met, in the mesh's own space, in which the cast goes along `way`.
    #[inline(always)]
    pub fn bounds_in_mesh(&self, way: &Way) -> Bounds {
        if self.matrix.is_some() || self.shape.core == Vec3::ZERO && self.shape.radius == 0.0 {
            return way.bounds();
        }
        // The same as `rounding`, for each axis.
        let slack = (way.from.abs() + way.reach + SHORT) * (2.0 * f32::EPSILON);
        Bounds { min: three(way.from + self.bounds[0] - slack), max: three(way.from + self.bounds[1] + slack) }
    }

    /// Which triangles' bounds touch the way's.
    #[inline(always)]
    fn near<L: Lanes>(&self, triangles: &Triangles<L>) -> u32 {
        triangles.touching(Vectors::splat(three(self.bounds[0])), Vectors::splat(three(self.bounds[1]))).bits()
    }

    /// Offers the contacts with the triangles in some lanes.
    #[inline(always)]
    pub fn against<L: Lanes>(&self, eight: &Eight, lanes: u32, nearest: &mut Nearest) {
        if self.shape.radius > 0.0 {
            L::run(Against::<0> { meeting: self, eight, lanes, nearest });
        } else if self.shape.core == Vec3::ZERO {
            L::run(Against::<1> { meeting: self, eight, lanes, nearest });
        } else {
            L::run(Against::<2> { meeting: self, eight, lanes, nearest });
        }
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, eight: &Eight) -> Triangles<L> {
        let [a, b, c] = &eight.corners;
        let (mut a, mut b, mut c) = (Vectors::<L>::load(a), Vectors::load(b), Vectors::load(c));
        if let Some(matrix) = self.matrix {
            (a, b, c) = (a.times(matrix), b.times(matrix), c.times(matrix));
        }
        let offset = Vectors::splat(self.offset);
        let (low, high) = (a.least(b).least(c) + offset, a.most(b).most(c) + offset);
        // Edges are taken before the shift, so that a face has the same normal from wherever it is met.
        Triangles { a: a + offset, ab: b - a, ac: c - a, low, high }
    }

    /// Offers the best of the `lanes` of some contacts.
    #[inline(always)]
    fn offer<L: Lanes>(&self, eight: &Eight, mut lanes: u32, contacts: &Contacts<L>, nearest: &mut Nearest) {
        lanes &= contacts.rank.at_most(L::splat(nearest.rank())).bits();
        if lanes == 0 {
            return;
        }
        let ranks = contacts.rank.to_array();
        let mut best = lanes.trailing_zeros() as usize % 8;
        lanes &= lanes - 1;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % 8;
            if (ranks[lane], eight.numbers[lane]) < (ranks[best], eight.numbers[best]) {
                best = lane;
            }
            lanes &= lanes - 1;
        }
        let contact = Contact {
            rank: ranks[best],
            fraction: contacts.fraction.to_array()[best],
            normal: contacts.normal.lane(best),
            metres: contacts.metres.to_array()[best],
            surface: self.placed.surface,
        };
        let point = contacts.point.lane(best);
        self.offer_one(eight, best, contact, point, contacts.on_face >> best & 1 != 0, nearest);
    }

    #[inline(always)]
    fn offer_one(
        &self,
        eight: &Eight,
        lane: usize,
        mut contact: Contact,
        mut point: Vec3,
        on_face: bool,
        nearest: &mut Nearest,
    ) {
        let number = eight.numbers[lane];
        let order = u64::from(self.copy) << 32 | u64::from(number);
        if !nearest.is_beaten_by(contact.rank, self.owner.solid, order) {
            return;
        }
        if !on_face {
            let placed = |corner: Vec3| self.matrix.map_or(corner, |&matrix| matrix * corner) + self.offset;
            let [a, b, c] = eight.get(lane);
            point = nearest_on_triangle(point, [placed(a), placed(b), placed(c)]);
        }
        if let Some(&back) = self.back {
            (contact.normal, point) = (back * contact.normal, back * point);
        }
        contact.normal = without_dust(contact.normal);
        let place = Place {
            point: point + three(self.cast.from),
            triangle: Some(number),
            material: self.placed.material(number),
        };
        nearest.take(contact, self.owner, order, place);
    }
}

/// Clears the rounding off a unit normal, so that a level floor is exactly level.
#[inline(always)]
fn without_dust(normal: Vec3) -> Vec3 {
    let clear = |part: f32| if part.abs() < 1.0e-6 { 0.0 } else { part };
    let normal = Vec3::new(clear(normal.x), clear(normal.y), clear(normal.z));
    let sum = normal.abs().element_sum();
    if sum == normal.abs().max_element() { normal / sum } else { normal }
}

/// Eight triangles about the start of a cast.
struct Triangles<L> {
    a: Vectors<L>,
    ab: Vectors<L>,
    ac: Vectors<L>,
    /// Their bounds.
    low: Vectors<L>,
    high: Vectors<L>,
}

impl<L: Lanes> Triangles<L> {
    /// Those whose bounds touch a box.
    #[inline(always)]
    fn touching(&self, min: Vectors<L>, max: Vectors<L>) -> L {
        self.low.all_at_most(max) & min.all_at_most(self.high)
    }
}

/// A [`Contact`] in each lane.
struct Contacts<L> {
    rank: L,
    fraction: L,
    normal: Vectors<L>,
    metres: L,
    /// On the triangle in the lanes of `on_face`, and near it in the others.
    point: Vectors<L>,
    on_face: u32,
}

/// `SHAPE` is 0 for a capsule, 1 for a ray and 2 for a box, so that each gets a function of its own.
struct Against<'a, const SHAPE: u8> {
    meeting: &'a Meeting<'a>,
    eight: &'a Eight,
    lanes: u32,
    nearest: &'a mut Nearest,
}

impl<const SHAPE: u8> Job for Against<'_, SHAPE> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { meeting, eight, lanes, nearest } = self;
        match SHAPE {
            0 => capsules::sweep::<L>(meeting, eight, lanes, nearest),
            1 => rays::sweep::<L>(meeting, eight, lanes, nearest),
            _ => boxes::sweep::<L>(meeting, eight, lanes, nearest),
        }
    }
}
