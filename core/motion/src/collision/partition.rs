//! Choosing the nodes of a wide tree, so that a ray enters as few as it can.
//!
//! The items are halved again and again by surface area. Of those forks, the ones kept as nodes are the set of least
//! total area that leaves no node with too many children.

use glam::Vec3;

use crate::math::Bounds;

/// Set in a child that is an item.
pub(super) const ITEM: u32 = 1 << 31;
/// The most children that a node may have.
const WIDEST: usize = 32;
/// Below this depth items are halved by count, which bounds the depth for any input.
const DEEPEST_BY_AREA: u32 = 40;
const BINS: usize = 16;

/// An item, or a fork by its number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Child {
    pub bounds: Bounds,
    pub index: u32,
}

#[derive(Clone, Debug)]
struct Fork {
    halves: [Child; 2],
    /// For each number of lanes that it may be given, how many go to its first half. None, if it is best as a node.
    shares: [u8; WIDEST + 1],
}

/// For each number of lanes, the least total area of the nodes below them.
type Costs = [f32; WIDEST + 1];

/// Its lists are kept, so that planning again allocates nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Partition {
    items: Vec<Child>,
    forks: Vec<Fork>,
}

impl Partition {
    /// Plans nodes of `width` children, and gives the root.
    pub fn plan(&mut self, items: impl Iterator<Item = (u32, Bounds)>, width: usize) -> Option<Child> {
        self.items.clear();
        self.items.extend(items.map(|(index, bounds)| Child { bounds, index: index | ITEM }));
        self.forks.clear();
        self.forks.reserve(self.items.len());
        (!self.items.is_empty()).then(|| halve(&mut self.items, &mut self.forks, width, 0).0)
    }

    /// Visits what fills up to `lanes` lanes in place of `child`.
    pub fn spread(&self, child: Child, lanes: usize, visit: &mut impl FnMut(Child)) {
        match self.forks.get(child.index as usize).map(|fork| (fork.halves, usize::from(fork.shares[lanes]))) {
            None | Some((_, 0)) => visit(child),
            Some(([first, second], share)) => {
                self.spread(first, share, visit);
                self.spread(second, lanes - share, visit);
            }
        }
    }
}

fn halve(items: &mut [Child], forks: &mut Vec<Fork>, width: usize, depth: u32) -> (Child, Costs) {
    let count = items.len();
    if count == 1 {
        return (items[0], [0.0; WIDEST + 1]);
    }
    let by_area = if depth < DEEPEST_BY_AREA && count > 2 { split(items) } else { None };
    let middle = by_area.unwrap_or(count / 2);
    let (first, first_costs) = halve(&mut items[..middle], forks, width, depth + 1);
    let (second, second_costs) = halve(&mut items[middle..], forks, width, depth + 1);
    let (mut costs, mut shares) = ([0.0; WIDEST + 1], [0; WIDEST + 1]);
    for lanes in 2..=width {
        let cost = |share: usize| first_costs[share] + second_costs[lanes - share];
        let share = match lanes >= count {
            true => middle,
            false => (1..lanes).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1),
        };
        (costs[lanes], shares[lanes]) = (cost(share), share as u8);
    }
    let bounds = first.bounds.union(second.bounds);
    let as_node = area(bounds) + costs[width];
    for lanes in 1..width {
        if lanes == 1 || as_node < costs[lanes] {
            (costs[lanes], shares[lanes]) = (as_node, 0);
        }
    }
    forks.push(Fork { halves: [first, second], shares });
    (Child { bounds, index: forks.len() as u32 - 1 }, costs)
}

pub(super) fn area(bounds: Bounds) -> f32 {
    let size = bounds.size().max(Vec3::ZERO);
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// Reorders the items into the two groups of least area times count, and gives the size of the first.
fn split(items: &mut [Child]) -> Option<usize> {
    let centres = Bounds::of(items.iter().map(|item| item.bounds.centre()));
    let scale = BINS as f32 / centres.size().max(Vec3::splat(1e-6));
    let bin = |item: &Child, axis: usize| {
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
