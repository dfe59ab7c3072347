//! The graph of places that a body can be at, and of the ways between them.

use std::collections::HashMap;

use glam::Vec3;

use super::{precomputed::Precomputed, search::Graph, steering::Leap, survey_world::Dock};
use crate::{
    bodies::{Character, CharacterSettings},
    collision::{Layers, Query, Shape, Sweep},
};

/// How a link is travelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Way {
    /// On foot, over slopes and steps and through doors.
    Walk,
    /// Crouched.
    Crouch,
    /// Through water.
    Swim,
    /// Off an edge.
    Drop,
    /// Onto a ledge or over a gap.
    Jump,
    /// Up a ladder, or out of water.
    Climb,
    /// By a jump pad.
    Pad,
    /// By a teleporter.
    Teleport,
    /// On a lift or a moving platform.
    Ride,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stance {
    Standing,
    Crouched,
    Afloat,
}

/// Where a dry run ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub feet: Vec3,
    pub stance: Stance,
    /// The dock of the carrier that it is on.
    pub dock: Option<u16>,
    pub character: Character,
}

/// What is round a node, from the safest to the least safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Danger {
    /// Floor on all sides, so corners may be cut.
    Open,
    /// A wall.
    NearWall,
    /// A fall, harm, a pad or a teleporter.
    NearHazard,
    /// The body's middle is over the edge already.
    OverEdge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Node {
    pub feet: Vec3,
    pub stance: Stance,
    pub dock: Option<u16>,
    pub danger: Danger,
    /// The next node in its column's linked list.
    pub under: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    /// Milliseconds, with more added for risk.
    pub cost: u32,
    pub way: Way,
    pub leap: Option<u32>,
    /// The index of the errand that must be run first.
    pub errand: Option<u16>,
}

/// A switch that must be touched to make a mover move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Errand {
    pub device: u32,
    /// The mover's position until it is fired.
    pub rest: Vec3,
    /// The node to go to, and the point to press towards from there.
    pub node: u32,
    pub switch: Vec3,
}

/// Where one kind of body can get to from a stage's spawn points, and how.
///
/// It is derived from the stage alone, so it is never saved. [`Stage::routes`](crate::scene::Stage::routes) gives it.
#[derive(Debug, PartialEq)]
#[doc(alias("navmesh", "NavigationMesh"))]
pub struct Routes {
    pub(super) body: CharacterSettings,
    /// Metres between neighbouring nodes.
    pub(super) spacing: f32,
    pub(super) nodes: Vec<Node>,
    /// The last node of each column. It is only ever looked up, so its order does not matter.
    pub(super) columns: HashMap<[i32; 2], u32>,
    /// In order of the node that they lead to; `arriving` says where each node's begin.
    pub(super) links: Vec<Link>,
    pub(super) arriving: Vec<u32>,
    pub(super) leaps: Vec<Leap>,
    pub(super) docks: Vec<Dock>,
    pub(super) errands: Vec<Errand>,
    /// The nodes that roaming minds visit.
    pub(super) roam_targets: Vec<u32>,
    pub(super) precomputed: Precomputed,
    /// The node that a body comes to rest at from each starting point, if it survives.
    pub(crate) starts: Vec<Option<u32>>,
    /// The nodes from which a step leads out of the world.
    pub(crate) leaks: Vec<u32>,
    /// The nodes from which a step leads to harm.
    pub(crate) perils: Vec<u32>,
    /// Whether the survey ended before it reached its limits.
    pub(crate) complete: bool,
}

impl Routes {
    /// How many places it knows.
    pub fn places(&self) -> usize {
        self.nodes.len()
    }

    /// Each link: where the feet are at its start and at its end, and how it is travelled.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (Vec3, Vec3, Way)> {
        self.links.iter().map(|link| (self.feet(link.from), self.feet(link.to), link.way))
    }

    pub(crate) fn body(&self) -> &CharacterSettings {
        &self.body
    }

    pub(crate) fn feet(&self, node: u32) -> Vec3 {
        self.node(node).feet
    }

    /// The nodes at the ends of each link.
    pub(crate) fn ends(&self) -> impl Iterator<Item = [u32; 2]> {
        self.links.iter().map(|link| [link.from, link.to])
    }

    #[inline]
    pub(super) fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    pub(super) fn graph(&self) -> Graph<'_> {
        Graph { links: &self.links, arriving: &self.arriving }
    }

    /// A node that is about as near as any to a point beyond them all.
    pub(super) fn gateway(&self, to: Vec3) -> Option<u32> {
        let distance = |&node: &u32| self.feet(node).distance_squared(to).to_bits();
        match &self.precomputed {
            Precomputed::NextLinks(_) => (0..self.nodes.len() as u32).min_by_key(distance),
            Precomputed::Districts(districts) => districts.centres.iter().copied().min_by_key(distance),
        }
    }

    /// The indices of the links that lead to a node.
    #[inline]
    pub(super) fn arriving_at(&self, node: u32) -> std::ops::Range<u32> {
        self.arriving[node as usize]..self.arriving[node as usize + 1]
    }

    pub(super) fn column_of(&self, point: Vec3) -> [i32; 2] {
        [point.x, point.z].map(|part| libm::roundf(part / self.spacing).clamp(-1.0e9, 1.0e9) as i32)
    }

    pub(super) fn in_column(&self, column: [i32; 2]) -> impl Iterator<Item = u32> {
        std::iter::successors(self.columns.get(&column).copied(), |&node| self.node(node).under)
    }

    /// The nodes within `columns` columns of a point, at any height.
    pub(crate) fn around(&self, point: Vec3, columns: i32) -> impl Iterator<Item = u32> {
        let ([x, z], span) = (self.column_of(point), -columns..=columns);
        span.clone().flat_map(move |dx| span.clone().flat_map(move |dz| self.in_column([x + dx, z + dz])))
    }

    /// The nearest node that a body with its feet at a point could go straight to.
    pub(super) fn nearest(&self, feet: Vec3, world: &impl Query) -> Option<u32> {
        let (waist, filter) = (Vec3::Y * self.body.crouch_height * 0.7, Layers::PLAYER.into());
        [1, 3].into_iter().find_map(|columns| {
            let mut best = (f32::MAX, None);
            for index in self.around(feet, columns) {
                let node = self.node(index);
                let offset = node.feet - feet;
                let (reach, weight) =
                    if node.stance == Stance::Afloat { (3.0, 1.0) } else { (0.6 + 0.4 * columns as f32, 3.0) };
                let distance = offset.with_y(offset.y * weight).length_squared();
                if offset.y.abs() < reach * self.spacing
                    && distance < best.0
                    && world.ray(feet + waist, offset, filter) == Sweep::Clear
                {
                    best = (distance, Some(index));
                }
            }
            best.1
        })
    }

    /// Where the feet come down from a point. In water, or over nothing, they stay.
    pub(crate) fn floor_below(&self, point: Vec3, world: &impl Query) -> Vec3 {
        const FURTHEST: f32 = 100.0;
        let (half, lift) = (self.body.width * 0.45, Vec3::Y * self.body.step_height);
        let sole = Shape::Box { half: Vec3::new(half, 0.0, half) };
        let fall = |shape| match world.sweep(shape, point + lift, Vec3::NEG_Y * FURTHEST, Layers::PLAYER.into()) {
            Sweep::Hit(hit) => Some(point + lift - Vec3::Y * (FURTHEST * hit.fraction)),
            _ => None,
        };
        let afloat = world.contents(point + Vec3::Y * self.body.eye_height / 2.0, Layers::WATER) != Layers::NONE;
        if afloat { point } else { fall(sole).or_else(|| fall(Shape::POINT)).unwrap_or(point) }
    }

    /// The roomiest of the dry nodes that can be reached from a start, and that lead back to one.
    pub(super) fn roomy_nodes(&self) -> Vec<u32> {
        let starts = || self.starts.iter().flatten().copied();
        let (reached, leads_back) = (self.reached_from(starts()), self.leading_to(starts()));
        let rank = |&index: &u32| {
            let node = self.node(index);
            (node.stance != Stance::Standing || node.dock.is_some(), node.danger)
        };
        let mut nodes: Vec<u32> =
            (0..self.nodes.len() as u32).filter(|&it| reached[it as usize] && leads_back[it as usize]).collect();
        let best = nodes.iter().map(rank).min();
        nodes.retain(|node| Some(rank(node)) == best);
        nodes
    }

    /// The places that are dry and away from any edge.
    pub(crate) fn safe_places(&self) -> impl Iterator<Item = Vec3> {
        self.nodes
            .iter()
            .filter(|node| node.stance == Stance::Standing && node.danger < Danger::NearHazard)
            .map(|node| node.feet)
    }

    /// The square metres that so many places stand for.
    pub(crate) fn area_of(&self, places: usize) -> f32 {
        places as f32 * self.spacing * self.spacing
    }

    /// Places to put characters at, of which no two overlap.
    pub(crate) fn roomy_places(&self) -> Vec<Vec3> {
        self.roomy_nodes().into_iter().map(|node| self.feet(node)).collect()
    }

    /// For each node, whether it leads to one of `goals`.
    pub(crate) fn leading_to(&self, goals: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let (mut leads, mut open) = (vec![false; self.nodes.len()], Vec::from_iter(goals));
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut leads[node as usize], true) {
                open.extend(self.arriving_at(node).map(|link| self.links[link as usize].from));
            }
        }
        leads
    }

    /// For each node, whether one of `starts` leads to it.
    pub(crate) fn reached_from(&self, starts: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut ends: Vec<[u32; 2]> = self.ends().collect();
        ends.sort_unstable();
        let (mut reached, mut open) = (vec![false; self.nodes.len()], Vec::from_iter(starts));
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node as usize], true) {
                let leaving = &ends[ends.partition_point(|link| link[0] < node)..];
                open.extend(leaving.iter().take_while(|link| link[0] == node).map(|link| link[1]));
            }
        }
        reached
    }
}
