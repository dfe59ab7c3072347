//! Finds the solids round a small box with one look-up, where a tree would take a walk from its root.
//!
//! Each cell lists every solid that a small box centred anywhere in it could touch. The solids' bounds are kept as
//! bytes within that neighbourhood, so that sixteen are tested at once.

use glam::{IVec3, UVec3, Vec3, vec3};
use wide::{f32x4, u8x16};

use super::{Convex, lanes::four};
use crate::math::Bounds;

/// The half-size, in metres, of the largest box that can be looked up: a character with a stride or a step to spare.
pub(super) const REACH: Vec3 = vec3(1.25, 1.5, 1.25);
/// Metres. Cells grow from this until the grid is in proportion to the number of solids.
const SMALLEST_CELL: f32 = 2.0;
const CELLS_PER_SOLID: f32 = 256.0;
const LISTINGS_PER_SOLID: f32 = 96.0;
/// The grid grows no further than for this many, at which it can take a gigabyte.
const MOST_SOLIDS: f32 = 65_536.0;
/// A cell's run of packs is its first, shifted by this, and their number.
const COUNT_BITS: u32 = 4;
/// The number of packs that marks a cell as too crowded to list.
const CROWDED: u32 = (1 << COUNT_BITS) - 1;

#[derive(Clone, Debug)]
#[repr(C, align(32))]
struct Pack {
    /// How far each solid is from the neighbourhood's low X, Y and Z, then from its high ones.
    clearances: [u8x16; 6],
    solids: [u32; 16],
}

impl Pack {
    const EMPTY: Self = Self { clearances: [u8x16::MAX; 6], solids: [0; 16] };
}

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    /// The low corner of the first cell, and cells in a metre.
    origin: f32x4,
    density: f32,
    cell_size: f32,
    /// Cells along each axis, twice over.
    size: UVec3,
    extent: f32x4,
    /// Byte steps in a metre. A neighbourhood spans `STEPS`.
    fineness: f32x4,
    cells: Vec<u32>,
    packs: Vec<Pack>,
}

/// Below 255, so that an empty lane is never near anything.
const STEPS: f32 = 253.0;

impl Grid {
    pub fn new<'a>(solids: impl Iterator<Item = (u32, &'a Convex)> + Clone) -> Self {
        let reaches = || solids.clone().map(|(_, solid)| solid.bounds().grown(REACH + 0.01));
        let (all, count) = (reaches().fold(Bounds::EMPTY, Bounds::union), solids.clone().count() as f32);
        if all.is_empty() {
            return Self::default();
        }
        let mut cell_size = SMALLEST_CELL;
        let cells_of = |bounds: Bounds, cell_size: f32| (bounds.size() / cell_size + 1.0).element_product();
        let served = count.min(MOST_SOLIDS) + 16.0;
        while cells_of(all, cell_size) > CELLS_PER_SOLID * served
            || reaches().map(|reach| cells_of(reach, cell_size)).sum::<f32>()
                > (LISTINGS_PER_SOLID * served).max(2.0 * count)
        {
            cell_size *= 1.25;
        }
        let (size, fineness) = ((all.size() / cell_size).as_uvec3() + 1, STEPS / (cell_size + 2.0 * REACH));
        let cells = vec![0; size.element_product() as usize];
        let mut grid = Self {
            origin: four(all.min),
            density: 1.0 / cell_size,
            cell_size,
            size,
            extent: four(size.as_vec3()),
            fineness: four(fineness),
            cells,
            packs: Vec::new(),
        };

        let mut listings = Vec::new();
        solids.for_each(|(index, solid)| grid.list(index, solid, &mut listings));
        listings.iter().for_each(|&(cell, ..)| grid.cells[cell as usize] += 1);
        let mut packs = 0;
        for cell in grid.cells.iter_mut().filter(|cell| **cell > 0) {
            let count = cell.div_ceil(16).min(CROWDED);
            *cell = packs << COUNT_BITS | count;
            packs += count % CROWDED;
        }
        grid.packs = vec![Pack::EMPTY; packs as usize];
        let mut filled = vec![0_u8; packs as usize];
        for (cell, index, clearances) in listings {
            let run = grid.cells[cell as usize];
            if run & CROWDED != CROWDED {
                let first = (run >> COUNT_BITS) as usize;
                let (pack, lane) =
                    (&mut grid.packs[first + usize::from(filled[first] / 16)], usize::from(filled[first] % 16));
                pack.clearances.iter_mut().zip(clearances).for_each(|(side, steps)| side.as_mut_array()[lane] = steps);
                (pack.solids[lane], filled[first]) = (index, filled[first] + 1);
            }
        }
        grid
    }

    /// Notes each cell whose neighbourhood the solid reaches into, with its clearances there.
    fn list(&self, index: u32, solid: &Convex, listings: &mut Vec<(u32, u32, [u8; 6])>) {
        let (bounds, last) = (solid.bounds(), self.size - 1);
        let [origin, fineness] = [self.origin, self.fineness].map(|lanes| Vec3::from_slice(lanes.as_array()));
        let reach = bounds.grown(REACH + 0.005);
        let [low, high] = [reach.min, reach.max].map(|corner| ((corner - origin) * self.density).as_uvec3().min(last));
        let half = self.cell_size / 2.0 + REACH;
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let cell = UVec3::new(x, y, z);
                    let corner = origin - REACH + cell.as_vec3() * self.cell_size;
                    if solid.planes.any_slanted() && solid.planes.highest(corner + half, half).1 > 0.02 {
                        continue;
                    }
                    // Rounded outwards, with a little to spare for the rounding of the look-up.
                    let near = ((bounds.min - corner) * fineness - 0.05).to_array();
                    let far = (STEPS - 0.05 - (bounds.max - corner) * fineness).to_array();
                    let steps = [near[0], near[1], near[2], far[0], far[1], far[2]].map(|steps| steps.min(STEPS) as u8);
                    listings.push((self.index_of(cell) as u32, index, steps));
                }
            }
        }
    }

    #[inline(always)]
    fn index_of(&self, cell: UVec3) -> usize {
        ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize
    }

    /// The solids that may touch a box no larger than [`REACH`]. `None` if the grid cannot tell.
    #[inline(always)]
    pub fn near(&self, centre: f32x4, half: f32x4) -> Option<Near<'_>> {
        let place = (centre - self.origin) * self.density;
        let whole = place.fast_trunc_int();
        let [x, y, z, _] = whole.to_array();
        let inside = (place.simd_ge(f32x4::ZERO) & place.simd_lt(self.extent)).to_bitmask() & 7 == 7;
        let run = if inside { self.cells[self.index_of(IVec3::new(x, y, z).as_uvec3())] } else { 0 };
        if run & CROWDED == CROWDED {
            return None;
        }
        let within = (place - f32x4::from_i32x4(whole)) * self.cell_size + four(REACH);
        let high = ((within + half) * self.fineness).fast_trunc_int().to_array();
        let low = (STEPS - (within - half) * self.fineness).fast_trunc_int().to_array();
        let step = |steps: i32| u8x16::splat(steps as u8);
        let reaches = [step(high[0]), step(high[1]), step(high[2]), step(low[0]), step(low[1]), step(low[2])];
        let packs = self.packs[(run >> COUNT_BITS) as usize..][..(run & CROWDED) as usize].iter();
        Some(Near { reaches, packs, solids: &[0; 16], lanes: 0 })
    }
}

/// The indices of the solids round a box.
pub(super) struct Near<'a> {
    /// How far the box reaches from each side of the neighbourhood.
    reaches: [u8x16; 6],
    packs: std::slice::Iter<'a, Pack>,
    solids: &'a [u32; 16],
    lanes: u32,
}

impl Iterator for Near<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        while self.lanes == 0 {
            let pack = self.packs.next()?;
            let mut apart = u8x16::ZERO;
            for side in 0..6 {
                apart |= pack.clearances[side].saturating_sub(self.reaches[side]);
            }
            (self.solids, self.lanes) = (&pack.solids, apart.simd_eq(u8x16::ZERO).to_bitmask());
        }
        let lane = self.lanes.trailing_zeros() as usize % 16;
        self.lanes &= self.lanes - 1;
        Some(self.solids[lane])
    }
}
