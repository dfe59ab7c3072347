//! Planes, alone and packed eight to a block for vector instructions.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use wide::f32x8;

use super::{SurfaceFlags, lanes::Lanes};

/// One side of a convex solid, which lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// A unit vector out of the solid.
    pub normal: Vec3,
    /// Metres from the origin, along the normal.
    pub distance: f32,
    /// What the side is like to touch.
    pub surface: SurfaceFlags,
}

impl Plane {
    /// An ordinary side.
    pub fn new(normal: Vec3, distance: f32) -> Self {
        Self { normal, distance, surface: SurfaceFlags::NONE }
    }

    /// Metres that a point is in front of it.
    #[inline]
    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }
}

/// Eight planes, one to a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub(super) struct Block {
    normal: [f32x8; 3],
    distance: f32x8,
}

impl Block {
    /// Spare lanes hold a plane that everything is far behind.
    const SPARE: Self = Self { normal: [f32x8::ZERO; 3], distance: f32x8::from_array([1e30; 8]) };

    #[inline(always)]
    pub fn dot<L: Lanes>(&self, vector: &[L; 3]) -> L {
        let [x, y, z] = &self.normal;
        L::load(x) * vector[0] + L::load(y) * vector[1] + L::load(z) * vector[2]
    }

    /// How far in front of each plane a box is.
    #[inline(always)]
    pub fn heights<L: Lanes>(&self, centre: &[L; 3], half: &[L; 3]) -> L {
        let [x, y, z] = &self.normal;
        let reach = L::load(x).abs() * half[0] + L::load(y).abs() * half[1] + L::load(z).abs() * half[2];
        self.dot(centre) - L::load(&self.distance) - reach
    }
}

/// A plane's flags, and whether it is a real face that lies along no axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
struct Side(SurfaceFlags, bool);

/// A list of planes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Planes {
    pub blocks: Vec<Block>,
    sides: Vec<Side>,
    any_slanted: bool,
}

impl Planes {
    pub fn len(&self) -> usize {
        self.sides.len()
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.sides.clear();
        self.any_slanted = false;
    }

    pub fn push(&mut self, plane: Plane) {
        // Most solids have one block, and there are many solids.
        self.blocks.reserve_exact(usize::from(self.len().is_multiple_of(8)));
        self.append(plane, false);
    }

    pub fn reserve(&mut self, blocks: usize) {
        self.blocks.reserve_exact(blocks);
        self.sides.reserve(8 * blocks);
    }

    /// Leaves the rest of the last block spare.
    pub fn finish_block(&mut self) {
        self.sides.resize(8 * self.blocks.len(), Side(SurfaceFlags::NONE, false));
    }

    pub fn append(&mut self, plane: Plane, slanted: bool) {
        let (block, lane) = (self.len() / 8, self.len() % 8);
        if lane == 0 {
            self.blocks.push(Block::SPARE);
        }
        let block = &mut self.blocks[block];
        for axis in 0..3 {
            block.normal[axis].as_mut_array()[lane] = plane.normal[axis];
        }
        block.distance.as_mut_array()[lane] = plane.distance;
        self.sides.push(Side(plane.surface, slanted));
    }

    #[inline]
    pub fn get(&self, index: usize) -> Plane {
        let (block, lane) = (&self.blocks[index / 8], index % 8);
        let [x, y, z] = &block.normal;
        Plane {
            normal: Vec3::new(x.as_array()[lane], y.as_array()[lane], z.as_array()[lane]),
            distance: block.distance.as_array()[lane],
            surface: self.sides[index].0,
        }
    }

    /// Whether any has this unit normal, within a tolerance along each axis.
    pub fn any_facing(&self, normal: Vec3, tolerance: f32) -> bool {
        self.blocks.iter().any(|block| {
            let is_near = |axis: usize| (block.normal[axis] - normal[axis]).abs().simd_le(f32x8::splat(tolerance));
            (is_near(0) & is_near(1) & is_near(2)).any()
        })
    }

    /// Records that a plane is a real face, not a bevel.
    pub fn mark_face(&mut self, index: usize) {
        self.sides[index].1 = self.get(index).normal.cmpne(Vec3::ZERO).bitmask().count_ones() > 1;
        self.any_slanted |= self.sides[index].1;
    }

    pub fn set_surfaces(&mut self, surface: SurfaceFlags) {
        self.sides.iter_mut().for_each(|side| side.0 = surface);
    }

    #[inline]
    pub fn is_slanted(&self, index: usize) -> bool {
        self.sides[index].1
    }

    #[inline]
    pub fn any_slanted(&self) -> bool {
        self.any_slanted
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Plane> + Clone + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The index of the plane that scores highest, the first of equals, and its score.
    #[inline(always)]
    pub fn best(&self, mut score: impl FnMut(&Block) -> f32x8) -> (usize, f32) {
        let mut best = (0, f32::NEG_INFINITY);
        for (index, block) in self.blocks.iter().enumerate() {
            let scores = score(block);
            let top = scores.fast_reduce_max();
            if top > best.1 {
                best = (index * 8 + scores.simd_eq(f32x8::splat(top)).to_bitmask().trailing_zeros() as usize, top);
            }
        }
        (best.0.min(self.len() - 1), best.1)
    }

    /// The plane that a box is furthest in front of, and how far.
    #[inline]
    pub fn highest(&self, centre: Vec3, half: Vec3) -> (usize, f32) {
        let (centre, half) = (f32x8::spread(centre), f32x8::spread(half));
        self.best(|block| block.heights(&centre, &half))
    }
}
