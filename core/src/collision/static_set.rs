//! The solids that never move.

use glam::Vec3;
use wide::f32x8;

use super::{
    Convex, Filter, Layers, Query, Shape, SolidId, Sweep,
    cast::{Cast, Nearest},
    grid::{self, Grid},
    lanes::{self, Job, Lanes, four},
    packed::{Axial, Packed},
    tree::{Tree, WAITING},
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

/// The most look-ups in the grid along one sweep. A longer one walks the tree.
const MOST_LOOKUPS: f32 = 4.0;

/// Indexed convex solids. Queries allocate nothing, and any number of threads may ask at once.
#[derive(Clone, Debug, Default)]
pub struct StaticSet {
    solids: Vec<StaticSolid>,
    /// What stops a character, then the rest, each with all its layers. Few queries need both.
    trees: [(Layers, Tree); 2],
    /// What stops a character, again.
    grid: Grid,
    packed: Packed,
}

impl StaticSet {
    /// Indexes the solids.
    pub fn new(solids: Vec<StaticSolid>) -> Self {
        let members = |blocking: bool| {
            (0..).zip(&solids).filter(move |(_, solid)| solid.layers.meets(Layers::PLAYER) == blocking)
        };
        let trees = [true, false].map(|blocking| {
            let layers = members(blocking).fold(Layers::NONE, |layers, (_, solid)| layers | solid.layers);
            (layers, Tree::new(members(blocking).map(|(index, solid)| (index, solid.convex.bounds()))))
        });
        let grid = Grid::new(members(true).map(|(index, solid)| (index, &solid.convex)));
        Self { packed: Packed::new(&solids), solids, trees, grid }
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
        ChosenSweep { set: self, cast: Cast::new(shape, from, motion, filter), nearest: Nearest::none() }
    }

    #[inline(always)]
    pub(super) fn cast(&self, cast: &Cast, nearest: &mut Nearest) {
        let [(blocking, _), (others, tree)] = &self.trees;
        if blocking.meets(cast.filter.layers) {
            lanes::run(AgainstBlocking { set: self, cast, nearest });
        }
        if others.meets(cast.filter.layers) {
            self.cast_in(tree, cast, nearest);
        }
    }

    #[inline(never)]
    fn cast_in(&self, tree: &Tree, cast: &Cast, nearest: &mut Nearest) {
        tree.along(cast, nearest, |index, nearest| self.cast_one(index, cast, nearest));
    }

    fn cast_one(&self, index: u32, cast: &Cast, nearest: &mut Nearest) {
        self.packed.cast::<f32x8>(&self.solids, index, cast, &Axial::of(cast), nearest);
    }
}

/// The hot path: a cast against what stops a character.
pub(super) struct AgainstBlocking<'a> {
    pub set: &'a StaticSet,
    pub cast: &'a Cast,
    pub nearest: &'a mut Nearest,
}

impl Job for AgainstBlocking<'_> {
    /// A short way is cut into stretches that the grid can answer for, from near to far.
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { set, cast, nearest } = self;
        let (axial, from, motion, reach) =
            (Axial::<L>::of(cast), four(cast.from), four(cast.motion), four(cast.reach()));
        let (way, spare) = (motion.abs(), (four(grid::REACH) - reach) * 2.0);
        let fits = |lookups: f32| way.simd_lt(spare * lookups).to_bitmask() & 7 == 7;
        if fits(MOST_LOOKUPS) {
            let (stretch, mut done) = (
                if fits(1.0) {
                    1.0
                } else if fits(2.0) {
                    0.5
                } else {
                    0.25
                },
                0.0,
            );
            let half = reach + way * (stretch / 2.0);
            while let Some(near) = set.grid.near(from + motion * (done + stretch / 2.0), half) {
                for index in near {
                    set.packed.cast(&set.solids, index, cast, &axial, nearest);
                }
                done += stretch;
                if done >= nearest.limit() {
                    return;
                }
            }
        }
        let mut waiting = [0; WAITING];
        let mut walk = set.trees[0].1.walk::<L>(cast, &mut waiting);
        while let Some(index) = walk.next(nearest.limit()) {
            set.packed.cast(&set.solids, index, cast, &axial, nearest);
        }
    }
}

impl Query for StaticSet {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast(&Cast::new(shape, from, motion, filter), &mut nearest);
        nearest.finish()
    }

    #[inline]
    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        let mut found = Layers::NONE;
        self.near(Bounds::around(point, Vec3::ZERO), among, |solid| {
            if solid.convex.contains(point) {
                found = found | solid.layers;
            }
        });
        found & among
    }
}

/// A sweep under way.
pub(crate) struct ChosenSweep<'a> {
    set: &'a StaticSet,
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
        indices.iter().for_each(|&index| self.set.cast_one(index, &self.cast, &mut self.nearest));
    }

    pub fn finish(self) -> Sweep {
        self.nearest.finish()
    }
}
