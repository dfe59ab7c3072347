//! Gathers triangles into close groups of eight, with few lanes to spare.

use glam::Vec3;
use wide::f32x4;

use super::{FURTHEST, MeshError};
use crate::{
    collision::{lanes::four, triangles::Eight},
    math::Bounds,
};

const BINS: usize = 16;
/// Up to this many triangles are sorted, and cut only where that takes no extra group.
const FEW: usize = 48;
/// Below this depth triangles are halved by count, which bounds the depth for any input.
const DEEPEST_BY_AREA: u32 = 48;

/// A triangle that has yet to be grouped.
#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    number: u32,
}

impl Item {
    /// Twice its middle.
    #[inline(always)]
    fn place(&self, axis: usize) -> f32 {
        self.bounds.min[axis] + self.bounds.max[axis]
    }
}

/// Bounds that grow quickly, and how many triangles are in them.
#[derive(Clone, Copy)]
struct Heap(f32x4, f32x4, usize);

impl Heap {
    const EMPTY: Self = Self(f32x4::from_array([f32::MAX; 4]), f32x4::from_array([f32::MIN; 4]), 0);

    #[inline(always)]
    fn of(item: &Item) -> Self {
        Self(four(item.bounds.min), four(item.bounds.max), 1)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0.fast_min(other.0), self.1.fast_max(other.1), self.2 + other.2)
    }

    /// In proportion to the work of a cast among them.
    #[inline(always)]
    fn cost(self) -> f32 {
        let [x, y, z, _] = (self.1 - self.0).fast_max(f32x4::ZERO).to_array();
        (x * y + y * z + z * x) * self.2.div_ceil(8) as f32
    }
}

/// The groups, neighbours together, and the bounds of each.
pub(super) fn eights(
    count: u32,
    corners_of: &dyn Fn(u32) -> [Vec3; 3],
) -> Result<(Vec<Eight>, Vec<Bounds>), MeshError> {
    let mut items = Vec::with_capacity(count as usize);
    for number in 0..count {
        let corners = corners_of(number);
        if let Some(corner) = corners.iter().find(|corner| !corner.abs().cmple(Vec3::splat(FURTHEST)).all()) {
            return Err(MeshError(format!("triangle {number} has a corner at {corner}, which is out of range")));
        }
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        if (b - a).cross(c - a) != glam::DVec3::ZERO {
            items.push(Item { bounds: Bounds::of(corners), number });
        }
    }
    let mut sizes = Vec::new();
    divide(&mut items, 0, &mut sizes);

    let (mut eights, mut bounds, mut rest) =
        (Vec::with_capacity(sizes.len()), Vec::with_capacity(sizes.len()), &items[..]);
    for size in sizes {
        let (group, mut eight);
        ((group, rest), eight) = (rest.split_at(usize::from(size)), Eight::ZERO);
        for lane in 0..8 {
            match group.get(lane) {
                Some(&Item { number, .. }) => eight.set(lane, number, longest_edge_first(corners_of(number))),
                None => eight.set(lane, Eight::ABSENT.0, [Vec3::splat(Eight::ABSENT.1); 3]),
            }
        }
        eights.push(eight);
        bounds.push(group.iter().fold(Bounds::EMPTY, |bounds, item| bounds.union(item.bounds)));
    }
    Ok((eights, bounds))
}

/// The winding stays, and doing it again changes nothing.
fn longest_edge_first([a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
    let [ab, bc, ca] = [a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)];
    if ab >= bc && ab >= ca {
        [a, b, c]
    } else if bc >= ca {
        [b, c, a]
    } else {
        [c, a, b]
    }
}

/// Reorders the items into groups, and appends their sizes.
fn divide(items: &mut [Item], depth: u32, sizes: &mut Vec<u8>) {
    let count = items.len();
    if count <= 8 {
        return sizes.extend((count > 0).then_some(count as u8));
    }
    let first = match count {
        ..=FEW => Some(cut_sorted(items)),
        _ if depth < DEEPEST_BY_AREA => cut_by_bins(items),
        _ => None,
    };
    let (first, second) = items.split_at_mut(first.unwrap_or((count / 2).next_multiple_of(8)));
    divide(first, depth + 1, sizes);
    divide(second, depth + 1, sizes);
}

fn cut_sorted(items: &mut [Item]) -> usize {
    let count = items.len();
    let (mut best, mut order) = ((f32::INFINITY, 8, [0; FEW]), [0_u64; FEW]);
    for axis in 0..3 {
        // A float's bits sort as it does, once those of a negative one are turned over.
        for (key, (index, item)) in order.iter_mut().zip((0..).zip(&*items)) {
            let bits = (item.place(axis) + 0.0).to_bits();
            *key = u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) << 8 | index;
        }
        order[..count].sort_unstable();
        let (mut above, mut heap) = ([0.0; FEW], Heap::EMPTY);
        for place in (1..count).rev() {
            heap = heap.and(Heap::of(&items[order[place] as u8 as usize]));
            above[place] = heap.cost();
        }
        heap = Heap::EMPTY;
        for first in 1..count {
            heap = heap.and(Heap::of(&items[order[first - 1] as u8 as usize]));
            let cost = heap.cost() + above[first];
            if first.div_ceil(8) + (count - first).div_ceil(8) == count.div_ceil(8) && cost < best.0.min(f32::MAX) {
                best = (cost, first, order.map(|key| key as u8));
            }
        }
    }
    if best.0.is_finite() {
        let mut unsorted = [items[0]; FEW];
        unsorted[..count].copy_from_slice(items);
        items.iter_mut().zip(best.2).for_each(|(item, index)| *item = unsorted[usize::from(index)]);
    }
    best.1
}

fn cut_by_bins(items: &mut [Item]) -> Option<usize> {
    let place = |item: &Item| four(item.bounds.min) + four(item.bounds.max);
    let Heap(low, high, _) = items.iter().fold(Heap::EMPTY, |heap, item| heap.and(Heap(place(item), place(item), 1)));
    let scale = f32x4::splat(BINS as f32 - 0.01) / (high - low).fast_max(f32x4::splat(1e-20));
    let bin = |item: &Item| ((place(item) - low) * scale).fast_trunc_int().to_array().map(|bin| bin as usize % BINS);
    let mut bins = [[Heap::EMPTY; BINS]; 3];
    for item in &*items {
        for (of_axis, bin) in bins.iter_mut().zip(bin(item)) {
            of_axis[bin] = of_axis[bin].and(Heap::of(item));
        }
    }
    // A few triangles that are cut off would leave most of their group spare.
    let (mut best, fewest) = (None::<(f32, usize, usize)>, 12);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut above, mut heap) = ([0.0; BINS], Heap::EMPTY);
        for bin in (1..BINS).rev() {
            heap = heap.and(bins[bin]);
            above[bin] = heap.cost();
        }
        heap = Heap::EMPTY;
        for last in 0..BINS - 1 {
            heap = heap.and(bins[last]);
            let cost = heap.cost() + above[last + 1];
            if heap.2.min(items.len() - heap.2) >= fewest && best.is_none_or(|best| cost < best.0) {
                best = Some((cost, axis, last));
            }
        }
    }
    let Some((_, axis, last)) = best else {
        // A few are far from all the rest.
        let axis =
            (0..3).fold(0, |best, axis| if scale.as_array()[axis] < scale.as_array()[best] { axis } else { best });
        crate::internal::sort_by(items, |a, b| a.place(axis).total_cmp(&b.place(axis)).then(a.number.cmp(&b.number)));
        return None;
    };
    let mut first = 0;
    for index in 0..items.len() {
        let below = bin(&items[index])[axis] <= last;
        items.swap(first, index);
        first += usize::from(below);
    }
    Some(first)
}
