//! A height field. Its triangles are made when they are met, four cells at a time.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec3};
use wide::f32x8;

use super::{FURTHEST, MOST, MeshError};
use crate::{collision::triangles::Eight, math::Bounds};

/// Cells along the side of a tile. Long sweeps find tiles in a tree.
const TILE: u32 = 8;

#[derive(Clone)]
pub(super) struct Field {
    pub heights: Vec<f32>,
    pub cell: Vec2,
    /// How many there are along X and Z.
    pub cells: UVec2,
}

impl Field {
    pub fn new(columns: usize, mut heights: Vec<f32>, cell: Vec2) -> Result<Self, MeshError> {
        let count = heights.len();
        if columns < 2 || count / columns < 2 || !count.is_multiple_of(columns) || count > MOST {
            let needed = format!("at least 2 whole rows of at least 2, and at most {MOST} in all");
            return Err(MeshError(format!("it has {count} heights in rows of {columns}, but needs {needed}")));
        }
        let cells = UVec2::new(columns as u32, (count / columns) as u32) - 1;
        if !(cell.cmpge(Vec2::splat(1e-6)) & (cell * cells.as_vec2()).cmple(Vec2::splat(FURTHEST))).all() {
            return Err(MeshError(format!("its cells measure {cell}, which is out of range")));
        }
        if let Some(index) = heights.iter().position(|height| height.abs() > FURTHEST) {
            return Err(MeshError(format!("height {index} is {}, which is out of range", heights[index])));
        }
        // Platforms differ in the NaNs that they make, and the hash must not.
        heights.iter_mut().filter(|height| height.is_nan()).for_each(|hole| *hole = f32::from_bits(0x7fc0_0000));
        heights.shrink_to_fit();
        Ok(Self { heights, cell, cells })
    }

    pub fn triangle_count(&self) -> usize {
        2 * self.cells.element_product() as usize
    }

    /// All that it is made of.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        let heights = self.heights.iter().map(|height| height.to_bits());
        [self.cells.x, self.cell.x.to_bits(), self.cell.y.to_bits()].into_iter().chain(heights)
    }

    #[inline(always)]
    fn row(&self, z: u32) -> &[f32] {
        let columns = self.cells.x as usize + 1;
        &self.heights[z as usize * columns..][..columns]
    }

    /// A tile's first cell, and the one after its last.
    #[inline(always)]
    fn tile(&self, index: u32) -> [UVec2; 2] {
        let across = self.cells.x.div_ceil(TILE);
        let first = UVec2::new(index % across, index / across) * TILE;
        [first, (first + TILE).min(self.cells)]
    }

    pub fn tile_bounds(&self) -> Vec<Bounds> {
        let bounds = |[first, end]: [UVec2; 2]| {
            let heights = (first.y..=end.y).flat_map(|z| &self.row(z)[first.x as usize..=end.x as usize]);
            let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), &at| (low.min(at), high.max(at)));
            let [min, max] = [first, end].map(|corner| corner.as_vec2() * self.cell);
            if low > high {
                Bounds::EMPTY
            } else {
                Bounds { min: vec3(min.x, low, min.y), max: vec3(max.x, high, max.y) }
            }
        };
        (0..self.cells.map(|cells| cells.div_ceil(TILE)).element_product())
            .map(|index| bounds(self.tile(index)))
            .collect()
    }

    /// The first cell that some bounds may reach, and the one after the last.
    #[inline(always)]
    fn cells_of(&self, bounds: Bounds) -> [UVec2; 2] {
        let (low, high) = (bounds.min.xz() / self.cell * 0.999_999, bounds.max.xz() / self.cell * 1.000_001 + 1.0);
        [low.as_uvec2(), high.as_uvec2().min(self.cells)]
    }

    #[inline(always)]
    pub fn eights_near(&self, bounds: Bounds, visit: impl FnMut(&Eight)) {
        self.eights_in(self.cells_of(bounds), [bounds.min.y, bounds.max.y], visit);
    }

    /// Visits the cells of a range that reach between two heights.
    #[inline(always)]
    fn eights_in(&self, [first, end]: [UVec2; 2], [low, high]: [f32; 2], mut visit: impl FnMut(&Eight)) {
        for z in (first.y..end.y).step_by(2) {
            let last_z = (z + 2).min(end.y);
            let rows = [self.row(z), self.row(z + 1), self.row(last_z)];
            for x in (first.x..end.x).step_by(2) {
                let last_x = (x + 2).min(end.x);
                let three = |row: &[f32]| [row[x as usize], row[x as usize + 1], row[last_x as usize]];
                let heights = [three(rows[0]), three(rows[1]), three(rows[2])];
                let [[a, b, c], [d, e, f], [g, h, i]] = heights;
                let (rim, middle) = (f32x8::from_array([a, b, c, d, f, g, h, i]), f32x8::splat(e));
                let (low, high) = (f32x8::splat(low), f32x8::splat(high));
                if !((rim.simd_lt(low) & middle.simd_lt(low)).all() | (rim.simd_gt(high) & middle.simd_gt(high)).all())
                {
                    visit(&self.eight(UVec2::new(x, z), [last_x > x + 1, last_z > z + 1], heights));
                }
            }
        }
    }

    /// The triangles of two cells by two, from the heights at their nine corners. `whole` says whether the second column
    /// and the second row are wanted.
    #[inline(always)]
    fn eight(&self, first: UVec2, whole: [bool; 2], [[a, b, c], [d, e, f], [g, h, i]]: [[f32; 3]; 3]) -> Eight {
        let lanes = f32x8::from_array;
        let x = |steps: [f32; 8]| (lanes(steps) + first.x as f32) * self.cell.x;
        let z = |steps: [f32; 8]| (lanes(steps) + first.y as f32) * self.cell.y;
        let corners = [
            [x([0., 1., 1., 2., 0., 1., 1., 2.]), lanes([d, b, e, c, g, e, h, f]), z([1., 0., 1., 0., 2., 1., 2., 1.])],
            [x([1., 0., 2., 1., 1., 0., 2., 1.]), lanes([b, d, c, e, e, g, f, h]), z([0., 1., 0., 1., 1., 2., 1., 2.])],
            [x([0., 1., 1., 2., 0., 1., 1., 2.]), lanes([a, e, b, f, d, h, e, i]), z([0., 1., 0., 1., 1., 2., 1., 2.])],
        ];
        let (near, far) = (2 * (first.y * self.cells.x + first.x), 2 * ((first.y + 1) * self.cells.x + first.x));
        let mut eight =
            Eight { corners, numbers: [near, near + 1, near + 2, near + 3, far, far + 1, far + 2, far + 3] };
        let holes = (corners[0][1] + corners[1][1] + corners[2][1]).is_nan().to_bitmask();
        let absent = holes | if whole[0] { 0 } else { 0xcc } | if whole[1] { 0 } else { 0xf0 };
        if absent != 0 {
            let gone = lanes(std::array::from_fn(|lane| (absent >> lane & 1) as f32)).simd_gt(f32x8::ZERO);
            for part in eight.corners.as_flattened_mut() {
                *part = gone.select(f32x8::splat(Eight::ABSENT.1), *part);
            }
            for (lane, number) in eight.numbers.iter_mut().enumerate() {
                *number |= 0_u32.wrapping_sub(absent >> lane & 1);
            }
        }
        eight
    }

    /// Visits the cells of a tile that a box may meet on its way, up to the fraction `limit`.
    #[inline(always)]
    pub fn eights_along(&self, tile: u32, [from, motion, reach]: [Vec3; 3], limit: f32, mut visit: impl FnMut(&Eight)) {
        let (pace, [first, end]) = ((1.0 / motion.abs().max(Vec3::splat(1e-7)).copysign(motion)).xz(), self.tile(tile));
        // Each strip of the tile is met by only a part of the way, which reaches only a part of the strip.
        for z in (first.y..end.y).step_by(2) {
            let (first, end) = (first.with_y(z), end.with_y((z + 2).min(end.y)));
            let one = (first.as_vec2() * self.cell - reach.xz() - from.xz()) * pace;
            let other = (end.as_vec2() * self.cell + reach.xz() - from.xz()) * pace;
            let (enters, leaves) = (one.min(other).max_element().max(0.0), one.max(other).min_element().min(limit));
            if enters <= leaves {
                let (start, stop) = (from + motion * enters, from + motion * leaves);
                let part = Bounds { min: start.min(stop), max: start.max(stop) }.grown(reach);
                let [low, high] = self.cells_of(part);
                let cells = [first.with_x(low.x.max(first.x)), end.with_x(high.x.min(end.x))];
                self.eights_in(
                    cells,
                    [part.min.y, part.max.y],
                    #[inline(always)]
                    |eight| visit(eight),
                );
            }
        }
    }
}
