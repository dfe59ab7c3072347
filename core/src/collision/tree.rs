//! A bounding volume tree with eight children to a node, all tested at once.

use glam::Vec3;
use wide::f32x8;

use super::{
    cast::{Cast, Nearest},
    planes::splat,
};
use crate::math::Bounds;

/// Set in a child that is an item, not a node.
const ITEM: u32 = 1 << 31;
/// Metres of motion up to which the box round the whole way is a good enough filter.
const SHORT: f32 = 1.5;
/// Below this depth groups are halved by count, which bounds the depth for any input.
const DEEPEST_BY_AREA: u32 = 16;
const BINS: usize = 16;

#[derive(Clone, Debug)]
#[repr(C, align(32))]
struct Node {
    /// The low X, Y and Z of each child, then the high.
    sides: [f32x8; 6],
    children: [u32; 8],
}

impl Node {
    const EMPTY: Self = {
        let (high, low) = (f32x8::from_array([1e30; 8]), f32x8::from_array([-1e30; 8]));
        Self { sides: [high, high, high, low, low, low], children: [0; 8] }
    };

    fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.sides[axis].as_mut_array()[lane] = bounds.min[axis];
            self.sides[axis + 3].as_mut_array()[lane] = bounds.max[axis];
        }
    }

    fn bounds(&self) -> Bounds {
        let min = std::array::from_fn(|axis| self.sides[axis].fast_reduce_min());
        let max = std::array::from_fn(|axis| self.sides[axis + 3].fast_reduce_max());
        Bounds { min: Vec3::from_array(min), max: Vec3::from_array(max) }
    }
}

#[derive(Clone, Copy, Debug)]
struct Item {
    bounds: Bounds,
    index: u32,
}

/// Finds items by their bounds. The root is the first node, and a parent comes before its children.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// Kept so that building again allocates nothing.
    items: Vec<Item>,
}

/// A cast, prepared for clipping against boxes.
struct Slabs {
    /// For each axis, which of a node's sides is met first.
    near: [usize; 3],
    far: [usize; 3],
    near_origin: [f32x8; 3],
    far_origin: [f32x8; 3],
    pace: [f32x8; 3],
}

impl Tree {
    pub fn new(items: impl Iterator<Item = (u32, Bounds)>) -> Self {
        let mut tree = Self::default();
        tree.rebuild(items);
        tree.items = Vec::new();
        tree.nodes.shrink_to_fit();
        tree
    }

    pub fn rebuild(&mut self, items: impl Iterator<Item = (u32, Bounds)>) {
        self.items.clear();
        self.items.extend(items.map(|(index, bounds)| Item { bounds, index }));
        self.nodes.clear();
        // Enough for any arrangement, so that items that only move never make it grow.
        self.nodes.reserve(self.items.len() / 2 + 1);
        if !self.items.is_empty() {
            build(&mut self.nodes, &mut self.items, 0);
        }
    }

    /// Fits the same tree round items that have moved.
    pub fn refit(&mut self, bounds_of: impl Fn(u32) -> Bounds) {
        for index in (0..self.nodes.len()).rev() {
            for (lane, child) in self.nodes[index].children.into_iter().enumerate().filter(|(_, child)| *child != 0) {
                let bounds =
                    if child & ITEM != 0 { bounds_of(child ^ ITEM) } else { self.nodes[child as usize].bounds() };
                self.nodes[index].set(lane, bounds);
            }
        }
    }

    /// Visits the items whose bounds touch `bounds`.
    #[inline(always)]
    pub fn touching(&self, bounds: Bounds, mut visit: impl FnMut(u32)) {
        if !self.nodes.is_empty() {
            self.touching_below(0, &[splat(bounds.min), splat(bounds.max)], &mut visit);
        }
    }

    fn touching_below(&self, node: u32, corners: &[[f32x8; 3]; 2], visit: &mut impl FnMut(u32)) {
        let Node { sides, children } = &self.nodes[node as usize];
        let [min, max] = corners;
        let meets = |axis: usize| sides[axis].simd_le(max[axis]) & min[axis].simd_le(sides[axis + 3]);
        let mut lanes = (meets(0) & meets(1) & meets(2)).to_bitmask();
        while lanes != 0 {
            match children[lanes.trailing_zeros() as usize & 7] {
                0 => {}
                item @ ITEM.. => visit(item ^ ITEM),
                node => self.touching_below(node, corners, visit),
            }
            lanes &= lanes - 1;
        }
    }

    /// Visits the items that a cast may meet before its nearest contact so far.
    #[inline(always)]
    pub fn along(&self, cast: &Cast, nearest: &mut Nearest, mut visit: impl FnMut(u32, &mut Nearest)) {
        if self.nodes.is_empty() {
            return;
        }
        if cast.motion.abs().max_element() <= SHORT {
            return self.touching(cast.bounds(), |item| visit(item, nearest));
        }
        let motion = cast.motion.abs().max(Vec3::splat(1e-7)).copysign(cast.motion);
        let lead = cast.reach().copysign(motion);
        let backwards = motion.to_array().map(|part| 3 * usize::from(part < 0.0));
        let slabs = Slabs {
            near: [backwards[0], 1 + backwards[1], 2 + backwards[2]],
            far: [3 - backwards[0], 4 - backwards[1], 5 - backwards[2]],
            near_origin: splat(cast.from + lead),
            far_origin: splat(cast.from - lead),
            pace: splat(motion.recip()),
        };
        self.along_below(0, &slabs, nearest, &mut visit);
    }

    fn along_below(&self, node: u32, slabs: &Slabs, nearest: &mut Nearest, visit: &mut impl FnMut(u32, &mut Nearest)) {
        let Node { sides, children } = &self.nodes[node as usize];
        let near = |axis: usize| (sides[slabs.near[axis]] - slabs.near_origin[axis]) * slabs.pace[axis];
        let far = |axis: usize| (sides[slabs.far[axis]] - slabs.far_origin[axis]) * slabs.pace[axis];
        let enter = near(0).fast_max(near(1)).fast_max(near(2).fast_max(f32x8::ZERO));
        let leave = far(0).fast_min(far(1)).fast_min(far(2).fast_min(f32x8::splat(nearest.limit())));
        let mut lanes = enter.simd_le(leave).to_bitmask();
        let enter = enter.to_array();
        while lanes != 0 {
            let (mut first, mut others) = (lanes.trailing_zeros() as usize & 7, lanes & (lanes - 1));
            while others != 0 {
                let lane = others.trailing_zeros() as usize & 7;
                first = if enter[lane] < enter[first] { lane } else { first };
                others &= others - 1;
            }
            if enter[first] > nearest.limit() {
                return;
            }
            lanes ^= 1 << first;
            match children[first] {
                0 => {}
                item @ ITEM.. => visit(item ^ ITEM, nearest),
                node => self.along_below(node, slabs, nearest, visit),
            }
        }
    }
}

fn area(bounds: Bounds) -> f32 {
    let size = bounds.size().max(Vec3::ZERO);
    size.x * size.y + size.y * size.z + size.z * size.x
}

fn bounds_of(items: &[Item]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |bounds, item| bounds.union(item.bounds))
}

/// Splits the largest group until there are eight, and makes a child of each.
fn build(nodes: &mut Vec<Node>, items: &mut [Item], depth: u32) -> u32 {
    let mut groups = [(0, items.len(), bounds_of(items)); 8];
    let mut count = 1;
    while count < 8 {
        let size = |&(start, end, bounds): &(usize, usize, Bounds)| {
            if depth < DEEPEST_BY_AREA { area(bounds) } else { (end - start) as f32 }
        };
        let splittable = (0..count).filter(|&group| groups[group].1 - groups[group].0 > 1);
        let Some(largest) = splittable.max_by(|&a, &b| size(&groups[a]).total_cmp(&size(&groups[b]))) else { break };
        let (start, end, _) = groups[largest];
        let by_area = if depth < DEEPEST_BY_AREA { split(&mut items[start..end]) } else { None };
        let middle = start + by_area.unwrap_or((end - start) / 2);
        groups[largest] = (start, middle, bounds_of(&items[start..middle]));
        groups[count] = (middle, end, bounds_of(&items[middle..end]));
        count += 1;
    }
    let index = nodes.len();
    nodes.push(Node::EMPTY);
    for (lane, &(start, end, bounds)) in groups[..count].iter().enumerate() {
        let child = match &mut items[start..end] {
            [item] => item.index | ITEM,
            group => build(nodes, group, depth + 1),
        };
        nodes[index].children[lane] = child;
        nodes[index].set(lane, bounds);
    }
    index as u32
}

/// Reorders the items into the two groups of least area times count, and gives the size of the first.
fn split(items: &mut [Item]) -> Option<usize> {
    let centres = Bounds::of(items.iter().map(|item| item.bounds.centre()));
    let scale = BINS as f32 / centres.size().max(Vec3::splat(1e-6));
    let bin = |item: &Item, axis: usize| {
        (((item.bounds.centre()[axis] - centres.min[axis]) * scale[axis]) as usize).min(BINS - 1)
    };
    let mut best = (f32::INFINITY, 0, 0);
    for axis in 0..3 {
        let mut bins = [(Bounds::EMPTY, 0); BINS];
        for item in items.iter() {
            let (bounds, count) = &mut bins[bin(item, axis)];
            (*bounds, *count) = (bounds.union(item.bounds), *count + 1);
        }
        let (mut above, mut group) = ([0.0; BINS], (Bounds::EMPTY, 0));
        for (index, &(bounds, count)) in bins.iter().enumerate().rev() {
            group = (group.0.union(bounds), group.1 + count);
            above[index] = area(group.0) * group.1 as f32;
        }
        group = (Bounds::EMPTY, 0);
        for (index, &(bounds, count)) in bins[..BINS - 1].iter().enumerate() {
            group = (group.0.union(bounds), group.1 + count);
            let cost = area(group.0) * group.1 as f32 + above[index + 1];
            if group.1 > 0 && group.1 < items.len() && cost < best.0 {
                best = (cost, axis, index);
            }
        }
    }
    let (cost, axis, last_bin) = best;
    let mut first = 0;
    for index in 0..items.len() {
        if bin(&items[index], axis) <= last_bin {
            items.swap(first, index);
            first += 1;
        }
    }
    cost.is_finite().then_some(first)
}
