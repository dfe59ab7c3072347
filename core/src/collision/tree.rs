//! A bounding volume tree with eight children to a node, all tested at once.

use glam::Vec3;
use wide::f32x8;

use super::{
    cast::{Cast, Nearest},
    lanes::Lanes,
};
use crate::math::Bounds;

/// Set in a child that is an item, not a node.
const ITEM: u32 = 1 << 31;
/// Metres of motion up to which the box round the whole way is a good enough filter.
const SHORT: f32 = 1.5;
/// Below this depth groups are halved by count, which bounds the depth for any input.
const DEEPEST_BY_AREA: u32 = 9;
/// Room for seven children of each of 17 levels: those above, and eight more that hold 16 million items.
pub(super) const WAITING: usize = 128;
const BINS: usize = 16;

#[derive(Clone, Debug)]
#[repr(C, align(32))]
struct Node {
    /// For each axis, the low side of each child and the high.
    sides: [[f32x8; 2]; 3],
    children: [u32; 8],
}

impl Node {
    const EMPTY: Self = {
        let (high, low) = (f32x8::from_array([1e30; 8]), f32x8::from_array([-1e30; 8]));
        Self { sides: [[high, low]; 3], children: [0; 8] }
    };

    fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.sides[axis][0].as_mut_array()[lane] = bounds.min[axis];
            self.sides[axis][1].as_mut_array()[lane] = bounds.max[axis];
        }
    }

    fn bounds(&self) -> Bounds {
        let min = std::array::from_fn(|axis| self.sides[axis][0].fast_reduce_min());
        let max = std::array::from_fn(|axis| self.sides[axis][1].fast_reduce_max());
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

/// A walk along a cast, from near to far.
pub(super) struct Walk<'a, L> {
    nodes: &'a [Node],
    /// For each axis, which of a node's sides is met first.
    near: [usize; 3],
    near_origin: [L; 3],
    far_origin: [L; 3],
    pace: [L; 3],
    /// Children still to be seen, the nearest last: the bits of the fraction at which each is entered, then the child.
    waiting: &'a mut [u64; WAITING],
    count: usize,
}

impl<L: Lanes> Walk<'_, L> {
    /// The next item whose bounds are entered no later than `limit`.
    #[inline(always)]
    pub fn next(&mut self, limit: f32) -> Option<u32> {
        'waiting: loop {
            self.count = self.count.checked_sub(1)?;
            let entry = self.waiting[self.count % WAITING];
            if f32::from_bits((entry >> 32) as u32) > limit {
                continue;
            }
            let mut child = entry as u32;
            while child & ITEM == 0 {
                let Node { sides, children } = &self.nodes[child as usize];
                let (mut enter, mut leave) = (L::splat(0.0), L::splat(limit));
                for axis in 0..3 {
                    let (near, far) = (&sides[axis][self.near[axis] & 1], &sides[axis][!self.near[axis] & 1]);
                    enter = ((L::load(near) - self.near_origin[axis]) * self.pace[axis]).most(enter);
                    leave = ((L::load(far) - self.far_origin[axis]) * self.pace[axis]).least(leave);
                }
                let mut lanes = enter.at_most(leave).bits();
                if lanes == 0 {
                    continue 'waiting;
                }
                let enter = enter.to_array();
                let entry_of = |lanes: u32| {
                    let lane = lanes.trailing_zeros() as usize % 8;
                    u64::from(enter[lane].to_bits()) << 32 | u64::from(children[lane])
                };
                let mut nearest = entry_of(lanes);
                lanes &= lanes - 1;
                while lanes != 0 {
                    let entry = entry_of(lanes);
                    self.waiting[self.count % WAITING] = entry.max(nearest);
                    (nearest, self.count, lanes) = (entry.min(nearest), self.count + 1, lanes & (lanes - 1));
                }
                child = nearest as u32;
            }
            return Some(child ^ ITEM);
        }
    }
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

    /// Every item, with neighbours in space close together.
    pub fn items(&self) -> impl Iterator<Item = (u32, Bounds)> + '_ {
        self.nodes.iter().flat_map(|node| {
            let lanes = (0..8).filter(|&lane| node.children[lane] & ITEM != 0);
            lanes.map(|lane| {
                let [min, max] =
                    [0, 1].map(|side| Vec3::from_array(node.sides.map(|sides| sides[side].as_array()[lane])));
                (node.children[lane] ^ ITEM, Bounds { min, max })
            })
        })
    }

    /// Visits the items whose bounds touch `bounds`.
    #[inline(always)]
    pub fn touching(&self, bounds: Bounds, mut visit: impl FnMut(u32)) {
        if !self.nodes.is_empty() {
            self.touching_below(0, &[f32x8::spread(bounds.min), f32x8::spread(bounds.max)], &mut visit);
        }
    }

    fn touching_below(&self, node: u32, corners: &[[f32x8; 3]; 2], visit: &mut impl FnMut(u32)) {
        let Node { sides, children } = &self.nodes[node as usize];
        let [min, max] = corners;
        let meets = |axis: usize| sides[axis][0].simd_le(max[axis]) & min[axis].simd_le(sides[axis][1]);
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
        if cast.motion.abs().max_element() <= SHORT {
            return self.touching(cast.bounds(), |item| visit(item, nearest));
        }
        let mut waiting = [0; WAITING];
        let mut walk = self.walk::<f32x8>(cast, &mut waiting);
        while let Some(item) = walk.next(nearest.limit()) {
            visit(item, nearest);
        }
    }

    /// Begins a walk along a cast. `waiting` must be all zero.
    #[inline(always)]
    pub fn walk<'a, L: Lanes>(&'a self, cast: &Cast, waiting: &'a mut [u64; WAITING]) -> Walk<'a, L> {
        let motion = cast.motion.abs().max(Vec3::splat(1e-7)).copysign(cast.motion);
        let lead = cast.reach().copysign(motion);
        Walk {
            nodes: &self.nodes,
            near: [usize::from(motion.x < 0.0), usize::from(motion.y < 0.0), usize::from(motion.z < 0.0)],
            near_origin: L::spread(cast.from + lead),
            far_origin: L::spread(cast.from - lead),
            pace: L::spread(motion.recip()),
            waiting,
            // A cast that is not finite would enter the empty lanes too.
            count: usize::from(
                !self.nodes.is_empty() && (cast.from + lead + cast.motion).abs().cmplt(Vec3::splat(1e20)).all(),
            ),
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
