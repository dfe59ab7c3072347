//! The solids that never move.

use glam::Vec3;

use super::{
    Convex, Filter, Layers, Query, Shape, SolidId, Sweep,
    cast::{Cast, Nearest},
    tree::Tree,
};
use crate::math::Bounds;

/// A member of a [`StaticSet`].
#[derive(Clone, Debug)]
pub struct StaticSolid {
    /// What hits on it report.
    pub id: SolidId,
    /// Its layers.
    pub layers: Layers,
    /// Its shape, in the world.
    pub convex: Convex,
}

/// Convex solids under a bounding volume tree. Queries allocate nothing, and any number of threads may ask at once.
#[derive(Clone, Debug, Default)]
pub struct StaticSet {
    solids: Vec<StaticSolid>,
    /// What stops a character, then the rest, each with all its layers. Few queries need both.
    trees: [(Layers, Tree); 2],
}

impl StaticSet {
    /// Indexes the solids.
    pub fn new(solids: Vec<StaticSolid>) -> Self {
        let trees = [true, false].map(|blocking| {
            let members = || (0..).zip(&solids).filter(|(_, solid)| solid.layers.meets(Layers::PLAYER) == blocking);
            let layers = members().fold(Layers::NONE, |layers, (_, solid)| layers | solid.layers);
            (layers, Tree::new(members().map(|(index, solid)| (index, solid.convex.bounds()))))
        });
        Self { solids, trees }
    }

    /// Every solid, in the order given.
    pub fn all(&self) -> &[StaticSolid] {
        &self.solids
    }

    /// Visits each solid on one of `layers` whose bounds touch `bounds`.
    pub fn near<'a>(&'a self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(&'a StaticSolid)) {
        for (_, tree) in self.trees.iter().filter(|(held, _)| held.meets(layers)) {
            tree.touching(bounds, |index| {
                let solid = &self.solids[index as usize];
                if solid.layers.meets(layers) {
                    visit(solid);
                }
            });
        }
    }

    /// Begins a sweep against only those solids that the caller finds by an index of its own.
    pub(crate) fn sweep_chosen(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> ChosenSweep<'_> {
        ChosenSweep { solids: &self.solids, cast: Cast::new(shape, from, motion, filter), nearest: Nearest::none() }
    }

    #[inline]
    pub(super) fn cast(&self, cast: &Cast, nearest: &mut Nearest) {
        for (_, tree) in self.trees.iter().filter(|(held, _)| held.meets(cast.filter.layers)) {
            tree.along(cast, nearest, |index, nearest| self.solids[index as usize].cast(cast, nearest));
        }
    }
}

impl StaticSolid {
    #[inline]
    pub(super) fn cast(&self, cast: &Cast, nearest: &mut Nearest) {
        if cast.filter.admits(self.id, self.layers)
            && let Some(contact) = cast.against_convex(&self.convex, nearest.limit())
        {
            nearest.offer(contact, self.id, self.layers, |_, _| Vec3::ZERO);
        }
    }
}

impl Query for StaticSet {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast(&Cast::new(shape, from, motion, filter), &mut nearest);
        nearest.finish()
    }
}

/// A sweep under way.
pub(crate) struct ChosenSweep<'a> {
    solids: &'a [StaticSolid],
    cast: Cast,
    nearest: Nearest,
}

impl ChosenSweep<'_> {
    /// Metres to each side of its way within which a solid matters.
    pub fn reach(&self) -> Vec3 {
        self.cast.reach()
    }

    /// Tries the solids at these indices.
    pub fn against(&mut self, indices: &[u32]) {
        indices.iter().for_each(|&index| self.solids[index as usize].cast(&self.cast, &mut self.nearest));
    }

    pub fn finish(self) -> Sweep {
        self.nearest.finish()
    }
}
