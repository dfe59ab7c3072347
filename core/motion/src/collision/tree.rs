//! A bounding volume tree whose nodes test eight children at once.

mod live;

use arrayvec::ArrayVec;
use glam::Vec3;
pub(super) use live::LiveTree;
use wide::{f32x4, f32x8};

use super::{
    cast::{Cast, Nearest, Way},
    lanes::{self, Job, Lanes, three},
    partition::{Child, ITEM, Partition},
};
use crate::math::Bounds;

/// Metres of motion up to which the box round the whole way is a good enough filter.
pub(super) const SHORT: f32 = 1.5;
/// The most children that a walk can put off. Only a pile of overlapping solids needs more.
const WAITING: usize = 128;

/// More items than a character often has within reach.
pub(super) const FEW: usize = 32;

/// A list of up to [`FEW`] children, with room to write eight at its end.
pub(super) struct Few([u32; FEW + 8]);

impl Few {
    pub const NONE: Self = Self([0; FEW + 8]);

    /// Writes the chosen `lanes` from `at`, and gives how many they are.
    #[inline(always)]
    fn write<L: Lanes>(&mut self, at: usize, children: &[u32; 8], lanes: u32) -> usize {
        if let Some(room) = self.0[at % FEW..].first_chunk_mut() {
            L::compress(children, lanes, room);
        }
        lanes.count_ones() as usize
    }
}

/// The low and the high end of a box along one axis. Unlike the box, it is passed in registers.
type Span = (f32, f32);

/// Up to eight children for each of its `OCTETS`.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
struct Node<const OCTETS: usize> {
    /// For each axis, the low side of each child and the high.
    sides: [[[f32x8; OCTETS]; 2]; 3],
    /// Zero in an empty lane.
    children: [[u32; 8]; OCTETS],
}

type Octet = Node<1>;

impl<const OCTETS: usize> Node<OCTETS> {
    const EMPTY: Self = {
        let (high, low) = (f32x8::from_array([1e30; 8]), f32x8::from_array([-1e30; 8]));
        Self { sides: [[[high; OCTETS], [low; OCTETS]]; 3], children: [[0; 8]; OCTETS] }
    };

    fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.sides[axis][0][lane / 8].as_mut_array()[lane % 8] = bounds.min[axis];
            self.sides[axis][1][lane / 8].as_mut_array()[lane % 8] = bounds.max[axis];
        }
    }

    /// Which children of an octet touch a box.
    #[inline(always)]
    fn touching<L: Lanes>(&self, octet: usize, min: &[L; 3], max: &[L; 3]) -> u32 {
        let [x, y, z] = &self.sides;
        (L::load(&x[0][octet]).at_most(max[0])
            & min[0].at_most(L::load(&x[1][octet]))
            & L::load(&y[0][octet]).at_most(max[1])
            & min[1].at_most(L::load(&y[1][octet]))
            & L::load(&z[0][octet]).at_most(max[2])
            & min[2].at_most(L::load(&z[1][octet])))
        .bits()
    }
}

impl Octet {
    fn get(&self, lane: usize) -> Bounds {
        let [min, max] = [0, 1].map(|side| Vec3::from_array(self.sides.map(|sides| sides[side][0].as_array()[lane])));
        Bounds { min, max }
    }

    fn bounds(&self) -> Bounds {
        let min = std::array::from_fn(|axis| self.sides[axis][0][0].fast_reduce_min());
        let max = std::array::from_fn(|axis| self.sides[axis][1][0].fast_reduce_max());
        Bounds { min: Vec3::from_array(min), max: Vec3::from_array(max) }
    }
}

/// Finds items by their bounds. The root is the first node.
///
/// A node has up to four `OCTETS`. Long sweeps are fastest with four, since each node visited is a wait; small boxes
/// and refitting are with one.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree<const OCTETS: usize = 1> {
    nodes: Vec<Node<OCTETS>>,
    partition: Partition,
}

impl<const OCTETS: usize> Tree<OCTETS> {
    pub fn new(items: impl Iterator<Item = (u32, Bounds)>) -> Self {
        let (mut partition, mut tree) = (Partition::default(), Self::default());
        if let Some(root) = partition.plan(items, 8 * OCTETS) {
            // Growing or shrinking would hold two copies at once.
            tree.nodes.reserve_exact(count_nodes(&partition, root, 8 * OCTETS));
            add_node(&mut tree.nodes, &partition, root);
        }
        tree
    }

    pub fn rebuild(&mut self, items: impl Iterator<Item = (u32, Bounds)>) {
        self.nodes.clear();
        // Enough for any arrangement, so that items that only move never make it grow.
        self.nodes.reserve(items.size_hint().0);
        if let Some(root) = self.partition.plan(items, 8 * OCTETS) {
            add_node(&mut self.nodes, &self.partition, root);
        }
    }

    /// Visits the items whose bounds touch `bounds`.
    #[inline(always)]
    pub fn touching(&self, bounds: Bounds, mut visit: impl FnMut(u32)) {
        if !self.nodes.is_empty() {
            let Bounds { min, max } = bounds;
            self.touching_below(0, (min.x, max.x), (min.y, max.y), (min.z, max.z), &mut visit);
        }
    }

    fn touching_below(&self, node: u32, x: Span, y: Span, z: Span, visit: &mut impl FnMut(u32)) {
        let (min, max) = (f32x8::spread(Vec3::new(x.0, y.0, z.0)), f32x8::spread(Vec3::new(x.1, y.1, z.1)));
        let node = &self.nodes[node as usize];
        for (octet, children) in node.children.iter().enumerate() {
            let mut lanes = node.touching(octet, &min, &max);
            while lanes != 0 {
                match children[lanes.trailing_zeros() as usize & 7] {
                    0 => {}
                    item @ ITEM.. => visit(item ^ ITEM),
                    node => self.touching_below(node, x, y, z, visit),
                }
                lanes &= lanes - 1;
            }
        }
    }

    /// Visits the items that a cast may meet before its nearest contact so far.
    #[inline(always)]
    pub fn along(&self, cast: &Cast, nearest: &mut Nearest, mut visit: impl FnMut(u32, &mut Nearest)) {
        if cast.motion.abs().fast_reduce_max() > SHORT {
            let mut waiting = Waiting::new();
            let mut walk = self.walk(&cast.way(), &mut waiting);
            while let Some(item) = walk.next::<f32x8>(nearest.limit()) {
                visit(item, nearest);
            }
            if !walk.gave_up {
                return;
            }
        }
        self.touching(cast.bounds(), |item| visit(item, nearest));
    }

    /// Visits every item that a cast may meet on its whole way, some perhaps twice.
    #[inline(never)]
    pub fn all_along(&self, cast: &Cast, visit: &mut dyn FnMut(u32)) {
        self.along(cast, &mut Nearest::none(), |item, _| visit(item));
    }

    /// The same for a way in the tree's own space, with the widest lanes there are.
    #[inline(always)]
    pub fn along_widely(&self, way: &Way, nearest: &mut Nearest, visit: &mut impl FnMut(u32, &mut Nearest)) {
        lanes::run(Along { tree: self, way, nearest, visit });
    }

    /// Lists the items whose bounds touch `bounds`, if they are few. It goes level by level, so that the nodes of one
    /// are fetched together.
    #[inline(always)]
    pub fn few_touching<'a, L: Lanes>(&self, bounds: Bounds, found: &'a mut Few) -> Option<&'a [u32]> {
        let (min, max) = (L::spread(bounds.min), L::spread(bounds.max));
        let (mut nodes, mut next, mut queued, mut count) = (Few::NONE, 0, usize::from(!self.nodes.is_empty()), 0);
        while next < queued {
            let node = &self.nodes[nodes.0[next % FEW] as usize];
            for (octet, children) in node.children.iter().enumerate() {
                // An item's mark is its sign bit. No branch could predict how many lanes are met.
                let (lanes, items) =
                    (node.touching(octet, &min, &max), L::load(&wide::bytemuck::cast(*children)).bits());
                queued += nodes.write::<L>(queued, children, lanes & !items);
                count += found.write::<L>(count, children, lanes & items);
            }
            if queued.max(count) >= FEW {
                return None;
            }
            next += 1;
        }
        found.0.get(..count)
    }

    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node<OCTETS>>()
    }

    /// Begins a walk along a cast.
    #[inline(always)]
    pub fn walk<'a>(&'a self, way: &Way, Waiting(waiting): &'a mut Waiting) -> Walk<'a, OCTETS> {
        let (from, motion) = (way.from, way.motion);
        let (lead, backwards) = (way.reach.copysign(motion), motion.to_bitmask());
        // A cast that is not finite would enter the empty lanes too.
        let finite = (from + lead + motion).abs().simd_lt(f32x4::splat(1e20)).all();
        waiting.clear();
        Walk {
            nodes: &self.nodes,
            near: [0, 1, 2].map(|axis| backwards >> axis & 1 != 0),
            near_origin: three(from + lead),
            far_origin: three(from - lead),
            pace: three(-f32x4::ONE / motion.abs().fast_max(f32x4::splat(1e-7)).copysign(motion)),
            waiting,
            is_at_root: finite && !self.nodes.is_empty(),
            gave_up: false,
        }
    }
}

struct Along<'a, const OCTETS: usize, V> {
    tree: &'a Tree<OCTETS>,
    way: &'a Way,
    nearest: &'a mut Nearest,
    visit: &'a mut V,
}

impl<const OCTETS: usize, V: FnMut(u32, &mut Nearest)> Job for Along<'_, OCTETS, V> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, way, nearest, visit } = self;
        let mut waiting = Waiting::new();
        let mut walk = tree.walk(way, &mut waiting);
        while let Some(item) = walk.next::<L>(nearest.limit()) {
            visit(item, nearest);
        }
        if walk.gave_up {
            tree.touching(way.bounds(), |item| visit(item, nearest));
        }
    }
}

impl Tree {
    /// Fits the same tree round items that have moved.
    pub fn refit(&mut self, bounds_of: impl Fn(u32) -> Bounds) {
        if !self.nodes.is_empty() {
            self.refit_below(0, &bounds_of);
        }
    }

    fn refit_below(&mut self, node: usize, bounds_of: &impl Fn(u32) -> Bounds) {
        let children = self.nodes[node].children[0];
        for (lane, child) in children.into_iter().enumerate().filter(|(_, child)| *child != 0) {
            let bounds = if child & ITEM != 0 {
                bounds_of(child ^ ITEM)
            } else {
                self.refit_below(child as usize, bounds_of);
                self.nodes[child as usize].bounds()
            };
            self.nodes[node].set(lane, bounds);
        }
    }

    /// The box round every item.
    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map(|root| root.bounds()).filter(|bounds| !bounds.is_empty()).unwrap_or(Bounds::EMPTY)
    }

    /// Every item, with neighbours in space close together.
    pub fn items(&self) -> impl Iterator<Item = (u32, Bounds)> + '_ {
        self.nodes.iter().flat_map(|node| {
            let lanes = (0..8).filter(|&lane| node.children[0][lane] & ITEM != 0);
            lanes.map(|lane| (node.children[0][lane] ^ ITEM, node.get(lane)))
        })
    }
}

fn count_nodes(partition: &Partition, of: Child, width: usize) -> usize {
    let mut count = 1;
    partition.spread(of, width, &mut |child| {
        count += if child.index & ITEM == 0 { count_nodes(partition, child, width) } else { 0 };
    });
    count
}

fn add_node<const OCTETS: usize>(nodes: &mut Vec<Node<OCTETS>>, partition: &Partition, of: Child) -> u32 {
    let (node, mut lane) = (nodes.len(), 0);
    nodes.push(Node::EMPTY);
    partition.spread(of, 8 * OCTETS, &mut |child| {
        let index = if child.index & ITEM != 0 { child.index } else { add_node(nodes, partition, child) };
        nodes[node].children[lane / 8][lane % 8] = index;
        nodes[node].set(lane, child.bounds);
        lane += 1;
    });
    node as u32
}

/// Children still to be seen, the nearest last: the bits of the fraction at which each is entered, then the child.
/// It is apart from its [`Walk`] so that the rest of that can stay in registers.
pub(super) struct Waiting(ArrayVec<u64, WAITING>);

impl Waiting {
    #[inline(always)]
    pub fn new() -> Self {
        Self(ArrayVec::new())
    }
}

/// A walk along a cast, from near to far.
pub(super) struct Walk<'a, const OCTETS: usize> {
    nodes: &'a [Node<OCTETS>],
    /// For each axis, whether a node's high side is met first.
    near: [bool; 3],
    near_origin: Vec3,
    far_origin: Vec3,
    /// The fraction that a metre back is.
    pace: Vec3,
    waiting: &'a mut ArrayVec<u64, WAITING>,
    is_at_root: bool,
    /// It ran out of room, and ended before it had seen everything.
    pub gave_up: bool,
}

impl<const OCTETS: usize> Walk<'_, OCTETS> {
    /// The next item whose bounds are entered no later than `limit`.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self, limit: f32) -> Option<u32> {
        // Fractions are not negative, so their bits sort as they do.
        let last = u64::from(limit.abs().to_bits()) << 32 | u64::from(u32::MAX);
        'waiting: loop {
            let entry = if std::mem::take(&mut self.is_at_root) { 0 } else { self.waiting.pop()? };
            if entry > last {
                continue;
            }
            let mut child = entry as u32;
            while child & ITEM == 0 {
                let (node, mut enters, mut lanes) = (&self.nodes[child as usize], [[0.0; 8]; OCTETS], 0);
                for (octet, enters) in enters.iter_mut().enumerate() {
                    let (enter, entered) = self.enters::<L>(node, octet, limit);
                    (*enters, lanes) = (enter.to_array(), lanes | entered << (8 * octet));
                }
                if lanes == 0 {
                    continue 'waiting;
                }
                let entry_of = |lanes: u32| {
                    let lane = lanes.trailing_zeros() as usize % (8 * OCTETS);
                    u64::from(enters.as_flattened()[lane].to_bits()) << 32
                        | u64::from(node.children.as_flattened()[lane])
                };
                let mut nearest = entry_of(lanes);
                lanes &= lanes - 1;
                while lanes != 0 {
                    let entry = entry_of(lanes);
                    if self.waiting.try_push(entry.max(nearest)).is_err() {
                        self.gave_up = true;
                        return None;
                    }
                    (nearest, lanes) = (entry.min(nearest), lanes & (lanes - 1));
                }
                child = nearest as u32;
            }
            return Some(child ^ ITEM);
        }
    }

    /// The fraction at which each child of an octet is entered, and a bit for each that is, no later than `limit`.
    #[inline(always)]
    fn enters<L: Lanes>(&self, node: &Node<OCTETS>, octet: usize, limit: f32) -> (L, u32) {
        let (mut enter, mut leave) = (L::splat(0.0), L::splat(limit));
        for (axis, sides) in node.sides.iter().enumerate() {
            let (near, pace) = (usize::from(self.near[axis]), L::splat(self.pace[axis]));
            enter = ((L::splat(self.near_origin[axis]) - L::load(&sides[near][octet])) * pace).most(enter);
            leave = ((L::splat(self.far_origin[axis]) - L::load(&sides[near ^ 1][octet])) * pace).least(leave);
        }
        (enter, enter.at_most(leave).bits())
    }
}
