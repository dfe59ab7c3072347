//! Finds the solids round a small box with one look-up, where a tree would take a walk from its root.
//!
//! Each cell lists every solid that a small box centred anywhere in it could touch. The solids' bounds are kept as
//! bytes within that neighbourhood, so that sixteen are tested at once.

use glam::{IVec3, UVec3, Vec3, vec3};
use wide::{bytemuck::cast, f32x4, i32x4, u8x16};

use super::{Convex, cast::Cast, lanes::four};
use crate::math::Bounds;

/// The half-size, in metres, of the largest box that can be looked up: a character with a stride or a step to spare.
const REACH: Vec3 = vec3(1.25, 1.5, 1.25);
/// Metres. Cells grow from this until the grid is in proportion to the number of solids.
const SMALLEST_CELL: f32 = 2.0;
const CELLS_PER_SOLID: f32 = 256.0;
const LISTINGS_PER_SOLID: f32 = 96.0;
/// The grid grows no further than for this many, at which it can take a gigabyte.
const MOST_SOLIDS: f32 = 65_536.0;
/// A grid of more bytes than these allow gets larger cells, for as long as one pack is enough for nearly all of them.
const BYTES_PER_SOLID: usize = 160;
const FEW_BYTES: usize = 1 << 19;
/// A level with no more solids keeps the finest cells, which cull its slanted ones best.
const FEW_SOLIDS: usize = 2048;
/// A cell with more solids than this may need a second pack once it has grown.
const NEARLY_FULL: u32 = 11;
/// A cell's run of packs is its first, shifted by this, and how many follow. Pack 0 is empty.
const COUNT_BITS: u32 = 4;
/// The number that marks a cell as too crowded to list.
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

    /// A bit for each solid that may touch the box that was looked up.
    #[inline(always)]
    fn touched(&self, reaches: &[i32x4; 2]) -> u32 {
        let mut apart = u8x16::ZERO;
        for (side, clearances) in self.clearances.iter().enumerate() {
            apart |= clearances.saturating_sub(cast(i32x4::splat(reaches[side / 3].as_array()[side % 3])));
        }
        apart.simd_eq(u8x16::ZERO).to_bitmask()
    }
}

/// The solids that may touch a box.
#[derive(Clone, Copy)]
pub(super) struct Lookup {
    /// How far it reaches from the neighbourhood's low sides, then from its high ones, in each byte of a number.
    reaches: [i32x4; 2],
    /// The pack in hand, the solids of it that are left, and how many packs follow.
    pack: u32,
    lanes: u32,
    more: u32,
    /// Its cell has too many solids to list any.
    pub crowded: bool,
}

impl Lookup {
    #[inline(always)]
    pub fn next(&mut self, grid: &Grid) -> Option<u32> {
        while self.lanes == 0 {
            self.more = self.more.checked_sub(1)?;
            self.pack += 1;
            self.lanes = grid.packs[self.pack as usize].touched(&self.reaches);
        }
        let lane = self.lanes.trailing_zeros() as usize % 16;
        self.lanes &= self.lanes - 1;
        Some(grid.packs[self.pack as usize].solids[lane])
    }
}

/// A short way, cut into stretches whose boxes can each be looked up.
#[derive(Clone, Copy)]
pub(super) struct Stretches {
    /// The box round the next.
    centre: f32x4,
    half: f32x4,
    step: f32x4,
    /// The fraction of the way that each is, and that have been looked up.
    part: f32,
    pub done: f32,
}

impl Stretches {
    /// `None` if the way would need more than four, which take longer than a walk of the tree.
    #[inline(always)]
    pub fn of(cast: &Cast) -> Option<Self> {
        let (from, motion, reach) = (cast.from, cast.motion, cast.reach());
        let spare = four(REACH) - reach;
        let fits = |part: f32| (motion.abs() * (part / 2.0)).simd_lt(spare).to_bitmask() & 7 == 7;
        let cut = |part: f32| {
            let half_step = motion * (part / 2.0);
            Self { centre: from + half_step, half: reach + half_step.abs(), step: motion * part, part, done: 0.0 }
        };
        if fits(1.0) { Some(cut(1.0)) } else { fits(0.25).then(|| cut(if fits(0.5) { 0.5 } else { 0.25 })) }
    }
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
            return Self { packs: vec![Pack::EMPTY], ..Self::default() };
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
        let mut grid = loop {
            let mut grid = Self::over(all, cell_size);
            let mut counts = vec![0; grid.size.element_product() as usize];
            solids.clone().for_each(|(_, solid)| grid.list(solid, &mut |cell, _| counts[cell] += 1));
            grid.cells = counts;
            if !grid.is_wasteful(count as usize) {
                break grid;
            }
            cell_size *= 1.25;
        };
        let mut packs = 1;
        for cell in grid.cells.iter_mut().filter(|cell| **cell > 0) {
            let more = (*cell - 1) / 16;
            *cell = if more < CROWDED { packs << COUNT_BITS | more } else { CROWDED };
            packs += if more < CROWDED { more + 1 } else { 0 };
        }
        let (mut packs, mut filled) = (vec![Pack::EMPTY; packs as usize], vec![0_u8; packs as usize]);
        for (index, solid) in solids {
            grid.list(solid, &mut |cell, clearances| {
                let run = grid.cells[cell];
                if run & CROWDED != CROWDED {
                    let first = (run >> COUNT_BITS) as usize;
                    let (pack, lane) =
                        (&mut packs[first + usize::from(filled[first] / 16)], usize::from(filled[first] % 16));
                    pack.clearances
                        .iter_mut()
                        .zip(clearances)
                        .for_each(|(side, steps)| side.as_mut_array()[lane] = steps);
                    (pack.solids[lane], filled[first]) = (index, filled[first] + 1);
                }
            });
        }
        Self { packs, ..grid }
    }

    /// With no cells yet.
    fn over(all: Bounds, cell_size: f32) -> Self {
        let size = (all.size() / cell_size).as_uvec3() + 1;
        Self {
            origin: four(all.min),
            density: 1.0 / cell_size,
            cell_size,
            size,
            extent: four(size.as_vec3()),
            fineness: four(STEPS / (cell_size + 2.0 * REACH)),
            ..Self::default()
        }
    }

    /// Whether it is large for so many solids, and larger cells would cost a look-up nothing. Its cells hold counts.
    fn is_wasteful(&self, solids: usize) -> bool {
        let (mut bytes, mut listed, mut in_full_cells) = (4 * self.cells.len(), 0, 0);
        for &count in self.cells.iter().filter(|&&count| count > 0) {
            bytes += size_of::<Pack>();
            listed += count;
            in_full_cells += if count > NEARLY_FULL { count } else { 0 };
        }
        solids > FEW_SOLIDS && bytes > FEW_BYTES + BYTES_PER_SOLID * solids && in_full_cells < listed / 16
    }

    /// Visits each cell whose neighbourhood the solid reaches into, with its clearances there.
    fn list(&self, solid: &Convex, visit: &mut dyn FnMut(usize, [u8; 6])) {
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
                    visit(self.index_of(cell), steps);
                }
            }
        }
    }

    #[inline(always)]
    fn index_of(&self, cell: UVec3) -> usize {
        ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize
    }

    /// Looks up the next stretch, without a branch that could be mispredicted.
    #[inline(always)]
    pub fn look_up(&self, stretches: &mut Stretches) -> Lookup {
        let Stretches { centre, half, step, part, done } = *stretches;
        (stretches.centre, stretches.done) = (centre + step, done + part);
        let place = (centre - self.origin) * self.density;
        let whole = place.fast_trunc_int();
        let [x, y, z, _] = whole.to_array();
        let inside = (place.simd_ge(f32x4::ZERO) & place.simd_lt(self.extent)).to_bitmask() & 7 == 7;
        let run = if inside { self.cells[self.index_of(IVec3::new(x, y, z).as_uvec3())] } else { 0 };
        let within = (place - f32x4::from_i32x4(whole)) * self.cell_size + four(REACH);
        let in_each_byte = |steps: f32x4| steps.fast_trunc_int() * i32x4::splat(0x0101_0101);
        let reaches =
            [in_each_byte((within + half) * self.fineness), in_each_byte(STEPS - (within - half) * self.fineness)];
        let (pack, more) = (run >> COUNT_BITS, run & CROWDED);
        Lookup { reaches, pack, lanes: self.packs[pack as usize].touched(&reaches), more, crowded: more == CROWDED }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_boxes_takes_few_bytes_for_each_and_one_pack_for_a_look_up() {
        for apart in [3.0, 5.0, 40.0] {
            let at = |index: u32| vec3((index % 100) as f32, 0.0, (index / 100) as f32) * apart;
            let boxes: Vec<_> =
                (0..10_000).map(|index| Convex::cuboid(Bounds::around(at(index), Vec3::splat(0.5)))).collect();
            let grid = Grid::new((0..).zip(&boxes));
            let bytes = size_of_val(&grid.cells[..]) + size_of_val(&grid.packs[..]);
            assert!(bytes < 220 * boxes.len(), "{bytes} bytes at {apart} m");
            assert!(grid.cells.iter().all(|run| run & CROWDED == 0));
        }
    }
}
