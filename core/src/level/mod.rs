//! The immutable BSP world, built from a map or from hand-written solids.

mod blueprint;
mod crowding;
mod daylight;
mod error;
mod facets;
mod form;
mod heaps;
mod map;
mod partition;
mod parts;
pub(crate) mod scenery;
mod spawns;
mod start;
mod tally;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::{Arc, OnceLock};

pub(crate) use blueprint::Blueprint;
pub use blueprint::Solid;
pub(crate) use daylight::check_colour;
pub use daylight::{Daylight, Lamp};
pub use error::LevelError;
pub use form::Form;
use glam::Vec3;
pub(crate) use heaps::overlaps_exceed;
use parts::Parts;
pub(crate) use parts::{Geometry, Polygon};
use serde::{Deserialize, Serialize};
pub use spawns::Spawn;
pub(crate) use spawns::{gaze_of, is_present, spawn_points};
pub(crate) use tally::Tally;
pub use tree::Leaf;
use tree::Tree;

use crate::{
    collision::{Collider, Filter, Query, Shape, StaticSet, StaticSolid, Sweep},
    formats::{Bsp, MapEntity},
    internal::OpenStaticSet,
    math::Bounds,
};

/// What a level is built from. Equal sources give equal levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LevelSource {
    /// The bytes of a Quake III map.
    Map(Arc<[u8]>),
    /// Hand-written solids.
    Solids(Blueprint),
}

/// A world that never changes. Share it between threads in an [`Arc`].
#[derive(Debug)]
pub struct Level {
    source: LevelSource,
    geometry: Geometry,
    solids: StaticSet,
    tree: Tree,
    models: Vec<Arc<Collider>>,
    spawns: Vec<Spawn>,
    bounds: Bounds,
    warnings: Vec<String>,
    /// What saves know it by, once one has asked.
    pub(crate) fingerprint: OnceLock<u64>,
}

impl Level {
    /// Builds a level.
    pub(crate) fn new(source: LevelSource) -> Result<Self, LevelError> {
        let Parts { geometry, solids, tree, models, spawns, warnings } = match &source {
            LevelSource::Map(bytes) => map::parts(Bsp::parse(bytes)?)?,
            LevelSource::Solids(blueprint) => blueprint.parts()?,
        };
        let bounds = solids.iter().map(|solid| solid.convex.bounds()).reduce(Bounds::union);
        let bounds = bounds.unwrap_or(Bounds::around(Vec3::ZERO, Vec3::ZERO));
        let fingerprint = OnceLock::new();
        let mut level = Self {
            source,
            geometry,
            solids: StaticSet::new(solids),
            tree,
            models,
            spawns,
            bounds,
            warnings,
            fingerprint,
        };
        if level.spawns.is_empty() {
            level.spawns.push(start::on_any_floor(&level.solids, &level.tree, bounds));
        }
        Ok(level)
    }

    /// Builds a level from the bytes of a `.bsp` file.
    pub fn from_map(bytes: impl Into<Arc<[u8]>>) -> Result<Self, LevelError> {
        Self::new(LevelSource::Map(bytes.into()))
    }

    /// Builds a level from solids or triangle meshes.
    pub fn from_solids(solids: impl IntoIterator<Item = Solid>) -> Result<Self, LevelError> {
        Self::new(LevelSource::Solids(Blueprint { solids: solids.into_iter().collect(), ..Blueprint::default() }))
    }

    /// What it was built from.
    pub(crate) fn source(&self) -> &LevelSource {
        &self.source
    }

    /// The world's own brushes and curves. Ask this about collision.
    #[inline]
    pub fn solids(&self) -> &StaticSet {
        &self.solids
    }

    /// The shapes of the brush models, by number. Model 0 is the world, which [`Self::solids`] holds, so it is empty.
    pub fn models(&self) -> &[Arc<Collider>] {
        &self.models
    }

    /// Where characters start. There is always one.
    pub fn spawns(&self) -> &[Spawn] {
        &self.spawns
    }

    /// Every entity of a map as it was written, known to the simulation or not.
    pub fn entities(&self) -> &[MapEntity] {
        match &self.geometry {
            Geometry::Map(map) => map.entities(),
            Geometry::Solids(_) => &[],
        }
    }

    /// The box round the world's solids.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// What was untidy about the source, and was repaired or left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The leaves of the tree. A map's keep their numbers.
    pub fn leaves(&self) -> &[Leaf] {
        &self.tree.leaves
    }

    /// The number of the leaf that holds a point.
    pub fn leaf_at(&self, point: Vec3) -> usize {
        self.tree.leaf_at(point)
    }

    /// The numbers of the leaves that a box reaches into.
    pub fn leaves_touching(&self, bounds: Bounds) -> Vec<usize> {
        let mut leaves = Vec::new();
        self.any_leaf_touching(bounds, |leaf| {
            leaves.push(leaf);
            false
        });
        leaves
    }

    /// Whether `wanted` holds for one of those leaves. It is asked no more once it has.
    pub(crate) fn any_leaf_touching(&self, bounds: Bounds, mut wanted: impl FnMut(usize) -> bool) -> bool {
        self.tree.any_along(bounds.centre(), bounds.centre(), bounds.size() / 2.0, &mut wanted)
    }

    /// The brushes, and pieces of curves, that reach into a leaf. That there are some does not make the leaf solid.
    pub fn solids_in_leaf(&self, leaf: usize) -> impl Iterator<Item = &StaticSolid> {
        self.tree.solids_in(leaf).iter().map(|&index| &self.solids.all()[index as usize])
    }

    /// Whether anything in cluster `to` may be seen from cluster `from`. From no cluster, everything may.
    pub fn cluster_sees(&self, from: Option<u32>, to: Option<u32>) -> bool {
        let Geometry::Map(map) = &self.geometry else { return true };
        let (Some(visibility), Some(from)) = (&map.visibility, from) else { return true };
        let Some(to) = to else { return false };
        let byte = visibility.rows.get(from as usize * visibility.bytes_per_row + to as usize / 8);
        byte.is_some_and(|byte| byte >> (to % 8) & 1 != 0)
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The same solids, found through the BSP tree as probes find them.
    pub(crate) fn by_leaves(&self) -> ByLeaves<'_> {
        ByLeaves(self)
    }
}

/// Answers from the solids of the leaves that a shape passes through.
#[derive(Clone, Copy)]
pub(crate) struct ByLeaves<'a>(&'a Level);

impl Query for ByLeaves<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let Level { tree, solids, .. } = self.0;
        let mut sweep = solids.sweep_chosen(shape, from, motion, filter);
        tree.any_along(from, from + motion, sweep.reach(), &mut |leaf| {
            sweep.against(tree.solids_in(leaf));
            false
        });
        sweep.finish()
    }
}
