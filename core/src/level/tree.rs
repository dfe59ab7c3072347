//! The BSP tree: which leaf a point is in, and which leaves a box touches.

use glam::Vec3;

use crate::{collision::Plane, math::Bounds};

/// A convex cell of space.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leaf {
    /// The visibility cluster. `None` inside a map's walls, or outside it.
    pub cluster: Option<u32>,
    /// A box round the part of it that is within the level.
    pub bounds: Bounds,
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
}

impl Tree {
    pub fn add_leaf(&mut self, cluster: Option<u32>, bounds: Bounds) -> i32 {
        self.leaves.push(Leaf { cluster, bounds });
        -(self.leaves.len() as i32)
    }

    pub fn root(&self) -> i32 {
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

    /// Visits the leaves below a node that a box may touch, until one is `wanted`.
    pub fn any_below(&self, mut at: i32, centre: Vec3, half: Vec3, wanted: &mut impl FnMut(usize) -> bool) -> bool {
        while at >= 0 {
            let Node { plane, children } = &self.nodes[at as usize];
            let (height, margin) = (plane.height_of(centre), plane.normal.abs().dot(half));
            let (in_front, behind) = (height >= -margin, height < margin);
            if in_front && behind && self.any_below(children[1], centre, half, wanted) {
                return true;
            }
            at = children[usize::from(!in_front)];
        }
        wanted(!at as usize)
    }
}
