//! Builds a BSP tree over hand-written solids.

use glam::Vec3;

use super::tree::{Node, Tree};
use crate::{
    collision::{Plane, StaticMesh, StaticSolid},
    math::Bounds,
};

/// A cell with no more solids than this is a leaf.
const FEW: usize = 3;
const DEEPEST: u32 = 64;
/// At each node, the planes of this many solids are scored against a sample of the solids.
const CANDIDATE_SOLIDS: usize = 6;
const SAMPLED_SOLIDS: usize = 96;
/// Metres that a solid may poke through a plane and still be on one side. Less than a sweep's gap, so none is missed.
const ON_PLANE: f32 = 1.0e-3;

/// Meshes only widen the leaves, since they have an index of their own.
pub(super) fn build(solids: &[StaticSolid], meshes: &[StaticMesh]) -> Tree {
    let all = solids.iter().map(|solid| solid.convex.bounds()).chain(meshes.iter().map(|mesh| mesh.placed.bounds()));
    let cell = all.fold(Bounds::around(Vec3::ZERO, Vec3::ZERO), Bounds::union);
    let mut builder = Builder { solids, tree: Tree::default() };
    // A solid that is cut is listed on both sides. The allowance keeps that from multiplying without end.
    builder.divide((0..solids.len() as u32).collect(), cell.grown(Vec3::ONE), 0, 64.0 * solids.len() as f32);
    builder.tree
}

struct Builder<'a> {
    solids: &'a [StaticSolid],
    tree: Tree,
}

impl Builder<'_> {
    fn divide(&mut self, members: Vec<u32>, cell: Bounds, depth: u32, allowance: f32) -> i32 {
        let worth_it = members.len() > FEW && depth < DEEPEST && allowance > members.len() as f32;
        let Some(plane) = worth_it.then(|| self.best_plane(&members)).flatten() else {
            return self.tree.add_leaf(Some(0), cell);
        };
        let halves = [0, 1].map(|side| -> Vec<u32> {
            members.iter().copied().filter(|&member| self.sides(member, &plane)[side]).collect()
        });
        drop(members);
        let share = allowance / (halves[0].len() + halves[1].len()) as f32;
        let index = self.tree.nodes.len();
        self.tree.nodes.push(Node { plane, children: [0; 2] });
        for (side, half) in halves.into_iter().enumerate() {
            let allowance = share * half.len() as f32;
            self.tree.nodes[index].children[side] =
                self.divide(half, part_of(cell, &plane, side), depth + 1, allowance);
        }
        index as i32
    }

    /// Whether a solid reaches in front of a plane, and whether behind.
    fn sides(&self, member: u32, plane: &Plane) -> [bool; 2] {
        let heights = self.solids[member as usize].convex.vertices().iter().map(|&corner| plane.height_of(corner));
        let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
        [high > ON_PLANE, low < -ON_PLANE || high <= ON_PLANE]
    }

    /// The plane that leaves fewest solids on its fuller side and cuts few, if any leaves fewer than all on both.
    fn best_plane(&self, members: &[u32]) -> Option<Plane> {
        let sample = |most: usize| members.iter().copied().step_by(members.len().div_ceil(most));
        let judges = sample(SAMPLED_SOLIDS).count();
        let offered = sample(CANDIDATE_SOLIDS).flat_map(|member| self.solids[member as usize].convex.planes().take(14));
        let costs = offered.filter_map(|plane| {
            let [front, back] = sample(SAMPLED_SOLIDS).fold([0, 0], |[front, back], member| {
                let [in_front, behind] = self.sides(member, &plane);
                [front + usize::from(in_front), back + usize::from(behind)]
            });
            let slant = usize::from(plane.normal.abs().max_element() < 1.0);
            (front.max(back) < judges).then_some((2 * (front.max(back) + front + back) + slant, plane))
        });
        costs.min_by_key(|(cost, _)| *cost).map(|(_, plane)| plane)
    }
}

/// A box round the part of `cell` in front of a plane (side 0) or behind it (side 1).
fn part_of(cell: Bounds, plane: &Plane, side: usize) -> Bounds {
    let corners = cell.corners();
    let heights = corners.map(|corner| plane.height_of(corner) * [1.0, -1.0][side]);
    let kept = (0..8).filter(|&corner| heights[corner] >= 0.0);
    Bounds::of(kept.flat_map(|a| {
        [a ^ 1, a ^ 2, a ^ 4].map(|b| {
            let part = if heights[b] < 0.0 { heights[a] / (heights[a] - heights[b]) } else { 1.0 };
            corners[a].lerp(corners[b], part)
        })
    }))
}
