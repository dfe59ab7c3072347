//! The BSP tree: which leaf a point is in, and which solids reach into each leaf.

use std::ops::Range;

use glam::Vec3;

use crate::{
    collision::{Convex, Plane},
    math::Bounds,
};

/// A convex cell of space.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leaf {
    /// The visibility cluster. `None` inside a map's walls, or outside it.
    pub cluster: Option<u32>,
    /// A box round the part of it that is within the level.
    pub bounds: Bounds,
    /// Its run of the tree's list of solids.
    pub(super) solids: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub plane: Plane,
    /// Front, then back. A negative child `c` is leaf `!c`.
    pub children: [i32; 2],
}

/// The root is the first node. With no nodes, all space is leaf 0.
#[derive(Debug, Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    /// Indices into the level's solids.
    listed: Vec<u32>,
}

impl Tree {
    pub fn add_leaf(&mut self, cluster: Option<u32>, bounds: Bounds, solids: impl IntoIterator<Item = u32>) -> i32 {
        let start = self.listed.len() as u32;
        self.listed.extend(solids);
        self.leaves.push(Leaf { cluster, bounds, solids: start..self.listed.len() as u32 });
        -(self.leaves.len() as i32)
    }

    pub fn solids_in(&self, leaf: usize) -> &[u32] {
        self.leaves.get(leaf).map_or(&[], |leaf| &self.listed[leaf.solids.start as usize..leaf.solids.end as usize])
    }

    fn root(&self) -> i32 {
        if self.nodes.is_empty() { -1 } else { 0 }
    }

    pub fn leaf_at(&self, point: Vec3) -> usize {
        let mut at = self.root();
        while at >= 0 {
            let node = &self.nodes[at as usize];
            at = node.children[usize::from(node.plane.height_of(point) < 0.0)];
        }
        !at as usize
    }

    /// Visits the leaves that a box of half-size `reach` may pass through between two points, until one is `wanted`.
    pub fn any_along(&self, from: Vec3, to: Vec3, reach: Vec3, wanted: &mut impl FnMut(usize) -> bool) -> bool {
        self.any_below(self.root(), from, to, reach, wanted)
    }

    fn any_below(
        &self,
        mut at: i32,
        from: Vec3,
        to: Vec3,
        reach: Vec3,
        wanted: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        while at >= 0 {
            let Node { plane, children } = &self.nodes[at as usize];
            let (start, end, margin) = (plane.height_of(from), plane.height_of(to), plane.normal.abs().dot(reach));
            let (in_front, behind) = (start.max(end) >= -margin, start.min(end) < margin);
            if in_front && behind && self.any_below(children[1], from, to, reach, wanted) {
                return true;
            }
            at = children[usize::from(!in_front)];
        }
        wanted(!at as usize)
    }

    /// Visits the leaves that a solid may reach into, and says how many nodes that took.
    pub fn reached_by(&self, solid: &Convex, visit: &mut impl FnMut(usize)) -> usize {
        let (mut waiting, mut steps) = (vec![self.root()], 0);
        while let Some(at) = waiting.pop() {
            steps += 1;
            match usize::try_from(at) {
                Ok(node) => {
                    let Node { plane, children } = &self.nodes[node];
                    let (low, high) = span(solid, plane);
                    waiting.extend(
                        (high >= 0.0).then_some(children[0]).into_iter().chain((low < 0.0).then_some(children[1])),
                    );
                }
                Err(_) => visit(!at as usize),
            }
        }
        steps
    }
}

/// The heights of a solid's lowest and highest corners above a plane.
pub(super) fn span(solid: &Convex, plane: &Plane) -> (f32, f32) {
    let heights = solid.vertices().iter().map(|&corner| plane.height_of(corner));
    heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)))
}
