//! A BSP tree over the world's walls, and which of its leaves can be reached from the map's entities.

use glam::{DVec3, Vec3};

use super::{
    bits::DETAIL,
    brush::{Brush, BrushIndex},
    polygon::{ON_PLANE, Plane, Polygon, Side, middle},
};
use crate::math::Bounds;

/// Past these the tree is left unfinished, and all space counts as reached.
const DEEPEST: usize = 200;
const MOST_NODES: usize = 1 << 17;
/// At each node, this many splitting planes are scored against a sample of the faces.
const CANDIDATE_PLANES: usize = 12;
const SAMPLED_FACES: usize = 48;

pub(super) struct Space {
    /// The root is first. Children are front, then back, and a negative child `c` is leaf `!c`.
    pub nodes: Vec<(Plane, [i32; 2])>,
    /// Each leaf's bounds, and whether it can be reached.
    pub leaves: Vec<(Bounds, bool)>,
}

struct Builder<'a, 'map> {
    space: Space,
    brushes: &'a [Brush<'map>],
    walls: BrushIndex,
    /// The planes round the cell that is being divided, facing out.
    cell: Vec<Plane>,
    reach: f64,
    /// A union-find over the leaves: those with an opening between them share a root.
    parents: Vec<usize>,
    unfinished: bool,
}

impl Space {
    pub fn new(brushes: &[Brush], seeds: impl Iterator<Item = Vec3>) -> Self {
        let walls =
            || brushes.iter().enumerate().filter(|(_, brush)| brush.is_opaque() && brush.contents & DETAIL == 0);
        let all = brushes.iter().map(Brush::bounds).fold(Bounds::around(Vec3::ZERO, Vec3::ZERO), Bounds::union);
        let (min, max) = (all.min.as_dvec3() - 1.0, all.max.as_dvec3() + 1.0);
        let ends = |normal: DVec3| {
            [Plane { normal, distance: normal.dot(max) }, Plane { normal, distance: normal.dot(min) }.flipped()]
        };
        let mut builder = Builder {
            space: Self { nodes: Vec::new(), leaves: Vec::new() },
            brushes,
            walls: BrushIndex::new(walls()),
            cell: DVec3::AXES.into_iter().flat_map(ends).collect(),
            reach: 2.0 * min.abs().max(max.abs()).length(),
            parents: Vec::new(),
            unfinished: false,
        };
        builder.divide(
            walls().flat_map(|(_, brush)| &brush.sides).map(|side| (side.plane, side.corners.clone())).collect(),
        );
        for wall in builder.cell.clone() {
            let mut pieces = Vec::new();
            builder.space.clip_to_leaves(builder.space.root(), wall.within(&builder.cell, builder.reach), &mut pieces);
            pieces.iter().for_each(|(leaf, piece)| builder.grow(*leaf, piece));
        }

        let mut reached = vec![false; builder.parents.len()];
        for seed in seeds.map(|seed| seed.as_dvec3()) {
            if !builder.is_in_wall(seed) {
                reached[builder.region(builder.space.leaf_at(seed))] = true;
            }
        }
        let everywhere = builder.unfinished || !reached.contains(&true);
        for leaf in 0..reached.len() {
            builder.space.leaves[leaf].1 = everywhere || reached[builder.region(leaf)];
        }
        builder.space
    }

    pub fn root(&self) -> i32 {
        if self.nodes.is_empty() { -1 } else { 0 }
    }

    fn leaf_at(&self, point: DVec3) -> usize {
        let mut at = self.root();
        while let Some((plane, children)) = usize::try_from(at).ok().map(|node| self.nodes[node]) {
            at = children[usize::from(plane.height_of(point) < 0.0)];
        }
        !at as usize
    }

    /// Cuts a polygon into the pieces that lie in each leaf below a node.
    fn clip_to_leaves(&self, at: i32, polygon: Polygon, pieces: &mut Vec<(usize, Polygon)>) {
        match usize::try_from(at) {
            _ if polygon.is_empty() => {}
            Ok(node) => {
                let (plane, children) = self.nodes[node];
                children
                    .into_iter()
                    .zip(plane.split(polygon))
                    .for_each(|(child, part)| self.clip_to_leaves(child, part, pieces));
            }
            Err(_) => pieces.push((!at as usize, polygon)),
        }
    }

    /// Whether any of the space just in front of a polygon can be reached.
    pub fn is_reached(&self, mut polygon: Polygon, normal: DVec3) -> bool {
        polygon.iter_mut().for_each(|corner| *corner += normal * (4.0 * ON_PLANE));
        let mut pieces = Vec::new();
        self.clip_to_leaves(self.root(), polygon, &mut pieces);
        pieces.iter().any(|(leaf, _)| self.leaves[*leaf].1)
    }
}

impl Builder<'_, '_> {
    fn divide(&mut self, faces: Vec<(Plane, Polygon)>) -> i32 {
        let may_go_on = self.cell.len() < DEEPEST && self.space.nodes.len() < MOST_NODES;
        let Some(chosen) = best_face(&faces).filter(|_| may_go_on) else {
            self.unfinished |= !faces.is_empty();
            self.parents.push(self.parents.len());
            self.space.leaves.push((Bounds::EMPTY, false));
            return -(self.parents.len() as i32);
        };
        let (plane, node, mut halves) = (faces[chosen].0, self.space.nodes.len(), [Vec::new(), Vec::new()]);
        self.space.nodes.push((plane, [0; 2]));
        for (number, (own, polygon)) in faces.into_iter().enumerate() {
            if number != chosen && plane.side_of(&polygon) != Side::On {
                let parts = halves.iter_mut().zip(plane.split(polygon));
                parts.filter(|(_, part)| !part.is_empty()).for_each(|(half, part)| half.push((own, part)));
            }
        }
        for (side, (half, wall)) in halves.into_iter().zip([plane.flipped(), plane]).enumerate() {
            self.cell.push(wall);
            self.space.nodes[node].1[side] = self.divide(half);
            self.cell.pop();
        }
        self.join_across(node);
        node as i32
    }

    /// Joins the leaves that meet on a node's plane, except where a wall is. Walls' own faces have cut it already.
    fn join_across(&mut self, node: usize) {
        let ((plane, [front, back]), mut in_front) = (self.space.nodes[node], Vec::new());
        self.space.clip_to_leaves(front, plane.within(&self.cell, self.reach), &mut in_front);
        for (one, piece) in in_front {
            let mut behind = Vec::new();
            self.space.clip_to_leaves(back, piece, &mut behind);
            for (other, opening) in behind {
                self.grow(one, &opening);
                self.grow(other, &opening);
                let [one, other] = [one, other].map(|leaf| self.region(leaf));
                if one != other && !self.is_in_wall(middle(&opening)) {
                    self.parents[one.max(other)] = one.min(other);
                }
            }
        }
    }

    fn grow(&mut self, leaf: usize, corners: &[DVec3]) {
        let (bounds, _) = &mut self.space.leaves[leaf];
        *bounds = bounds.union(Bounds::of(corners.iter().copied().map(DVec3::as_vec3)));
    }

    fn is_in_wall(&self, point: DVec3) -> bool {
        let holds = |brush: &Brush| brush.sides.iter().all(|side| side.plane.height_of(point) <= 2.0 * ON_PLANE);
        self.walls.near(&[point]).into_iter().any(|number| holds(&self.brushes[number]))
    }

    /// The leaf's root in `parents`.
    fn region(&mut self, mut leaf: usize) -> usize {
        while self.parents[leaf] != leaf {
            self.parents[leaf] = self.parents[self.parents[leaf]];
            leaf = self.parents[leaf];
        }
        leaf
    }
}

/// The face whose plane halves the others, cuts few of them, and is upright or level.
fn best_face(faces: &[(Plane, Polygon)]) -> Option<usize> {
    let sample = |most: usize| (0..faces.len()).step_by(faces.len().div_ceil(most).max(1));
    sample(CANDIDATE_PLANES).min_by_key(|&candidate| {
        let (plane, mut counts) = (faces[candidate].0, [0_i32; 4]);
        sample(SAMPLED_FACES).for_each(|sampled| counts[plane.side_of(&faces[sampled].1) as usize] += 1);
        let [front, back, on, both] = counts;
        (front - back).abs() + 4 * both - 2 * on + if plane.normal.abs().max_element() < 1.0 { 8 } else { 0 }
    })
}
