//! The solids that never move.

use glam::Vec3;
use wide::f32x8;

use super::{
    Convex, Filter, Layers, Material, PlacedMesh, Query, Shape, SolidId, Sweep, TriangleCache,
    cast::{Cast, Nearest, Owner, Way},
    collider::Serial,
    finish::Traction,
    grid::{Grid, Stretches},
    lanes::{self, Job, Lanes},
    mesh::Copies,
    packed::{Axial, Packed},
    tree::{Tree, Waiting},
    triangles::Eight,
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

/// A mesh in a [`StaticSet`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StaticMesh {
    /// What hits on it report.
    pub id: SolidId,
    /// Its layers.
    pub layers: Layers,
    /// Its triangles, in the world.
    pub placed: PlacedMesh,
}

impl StaticMesh {
    /// Several may share an id.
    pub fn new(id: SolidId, layers: Layers, placed: PlacedMesh) -> Self {
        Self { id, layers, placed }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn cast(&self, copy: u32, cast: &Cast, way: &Way, near: Option<&[Eight]>, nearest: &mut Nearest) {
        if cast.filter.admits(self.id, self.layers) {
            self.placed.cast(cast, (way, None), (&Owner { solid: self.id, layers: self.layers }, copy), near, nearest);
        }
    }
}

/// Indexed convex solids and meshes. Queries allocate nothing, and any number of threads may ask at once.
#[derive(Clone, Debug, Default)]
pub struct StaticSet {
    solids: Vec<StaticSolid>,
    /// What stops a character, with all its layers, in a tree and in a grid.
    blocking: (Layers, Tree<4>),
    grid: Grid,
    /// The rest. Few queries need both.
    others: (Layers, Tree),
    packed: Packed,
    pub(super) traction: Traction,
    pub(super) meshes: (Layers, Copies<StaticMesh>),
    pub(super) serial: Serial,
}

impl StaticSet {
    /// Indexes the solids.
    pub fn new(solids: Vec<StaticSolid>) -> Self {
        Self::with_meshes(solids, Vec::new())
    }

    /// Indexes convex solids and meshes.
    pub fn with_meshes(solids: Vec<StaticSolid>, meshes: Vec<StaticMesh>) -> Self {
        let members = |blocking: bool| {
            (0..).zip(&solids).filter(move |(_, solid)| solid.layers.meets(Layers::PLAYER) == blocking)
        };
        let layers = |blocking: bool| members(blocking).fold(Layers::NONE, |layers, (_, solid)| layers | solid.layers);
        let bounds = |blocking: bool| members(blocking).map(|(index, solid)| (index, solid.convex.bounds()));
        Self {
            blocking: (layers(true), Tree::new(bounds(true))),
            grid: Grid::new(members(true).map(|(index, solid)| (index, &solid.convex))),
            others: (layers(false), Tree::new(bounds(false))),
            packed: Packed::new(&solids),
            traction: Traction::default(),
            serial: Serial::next(),
            solids,
            meshes: (
                meshes.iter().fold(Layers::NONE, |layers, mesh| layers | mesh.layers),
                Copies::new(meshes, |mesh| &mesh.placed),
            ),
        }
    }

    /// Gives each of these solids a [belt](super::Hit::belt). Their faces must have the flag `CONVEYOR`.
    pub fn set_belts(&mut self, belts: impl IntoIterator<Item = (SolidId, Vec3)>) {
        self.traction.belts = belts.into_iter().collect();
        self.traction.belts.sort_by_key(|belt| belt.0);
    }

    /// The belt of a solid, which is zero unless it was given one.
    pub fn belt(&self, solid: SolidId) -> Vec3 {
        let belts = &self.traction.belts;
        belts.binary_search_by_key(&solid, |belt| belt.0).map_or(Vec3::ZERO, |index| belts[index].1)
    }

    /// Gives each of these materials a [grip](super::Hit::grip), also on what moves in a [`Space`](super::Space) with it.
    pub fn set_grips(&mut self, grips: impl IntoIterator<Item = (Material, f32)>) {
        self.traction.grips = grips.into_iter().collect();
        self.traction.grips.sort_by_key(|grip| grip.0);
    }

    /// Those grips, in order of material.
    pub fn grips(&self) -> &[(Material, f32)] {
        &self.traction.grips
    }

    /// The convex solids, in the order given.
    pub fn convexes(&self) -> &[StaticSolid] {
        &self.solids
    }

    /// The meshes, in the order given.
    #[inline]
    pub fn meshes(&self) -> &[StaticMesh] {
        &self.meshes.1.all
    }

    /// A box round everything.
    pub fn bounds(&self) -> Bounds {
        let meshes = self.meshes().iter().map(|mesh| mesh.placed.bounds());
        self.solids.iter().map(|solid| solid.convex.bounds()).chain(meshes).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Visits each mesh on one of `layers` whose bounds touch `bounds`, with its index.
    pub fn meshes_near<'a>(&'a self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(usize, &'a StaticMesh)) {
        self.meshes.1.tree.touching(bounds, |index| {
            let mesh = &self.meshes()[index as usize];
            if mesh.layers.meets(layers) {
                visit(index as usize, mesh);
            }
        });
    }

    /// Visits each convex solid on one of `layers` whose bounds touch `bounds`.
    pub fn convexes_near<'a>(&'a self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(&'a StaticSolid)) {
        self.indices_near(bounds, layers, |index| {
            let solid = &self.solids[index as usize];
            if solid.layers.meets(layers) {
                visit(solid);
            }
        });
    }

    /// Visits the solids whose bounds touch `bounds`, in each tree that holds any of `layers`.
    #[inline(always)]
    fn indices_near(&self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(u32)) {
        if self.blocking.0.meets(layers) {
            self.blocking.1.touching(bounds, &mut visit);
        }
        if self.others.0.meets(layers) {
            self.others.1.touching(bounds, &mut visit);
        }
    }

    #[inline(always)]
    pub(super) fn cast(&self, cast: &Cast, cache: Option<&TriangleCache>, nearest: &mut Nearest) {
        self.cast_convexes(cast, nearest);
        if self.meshes.0.meets(cast.filter.layers) {
            self.cast_meshes(cast, cache, nearest);
        }
    }

    #[inline(never)]
    fn cast_meshes(&self, cast: &Cast, cache: Option<&TriangleCache>, nearest: &mut Nearest) {
        let way = cast.way();
        match cache.filter(|cache| cache.covers(cast)).map(TriangleCache::meshes) {
            Some(near) => {
                near.for_each(|(copy, near)| self.meshes()[copy as usize].cast(copy, cast, &way, Some(near), nearest))
            }
            None => self.meshes.1.along(
                &way,
                nearest,
                #[inline(always)]
                |copy, mesh, nearest| mesh.cast(copy, cast, &way, None, nearest),
            ),
        }
    }

    #[inline(always)]
    fn cast_convexes(&self, cast: &Cast, nearest: &mut Nearest) {
        if self.blocking.0.meets(cast.filter.layers) {
            lanes::run(AgainstBlocking { set: self, cast, nearest });
        }
        if self.others.0.meets(cast.filter.layers) {
            self.cast_in(&self.others.1, cast, nearest);
        }
    }

    #[inline(never)]
    fn cast_in<const OCTETS: usize>(&self, tree: &Tree<OCTETS>, cast: &Cast, nearest: &mut Nearest) {
        tree.along(cast, nearest, |index, nearest| self.cast_one(index, cast, nearest));
    }

    fn cast_one(&self, index: u32, cast: &Cast, nearest: &mut Nearest) {
        self.packed.cast::<f32x8>(&self.solids, index, cast, &Axial::of(cast), nearest);
    }
}

/// The hot path: a cast against what stops a character.
pub(super) struct AgainstBlocking<'a> {
    pub set: &'a StaticSet,
    pub cast: &'a Cast<'a>,
    pub nearest: &'a mut Nearest,
}

impl Job for AgainstBlocking<'_> {
    /// A short way is cut into stretches that the grid can answer for, from near to far.
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { set, cast, nearest } = self;
        let axial = Axial::<L>::of(cast);
        if let Some(mut stretches) = Stretches::of(cast) {
            let mut near = set.grid.look_up(&mut stretches);
            while !near.crowded {
                let done = stretches.done;
                // Begun now, the next look-up is ready by the time it is known to be needed.
                let next = if done < 1.0 { set.grid.look_up(&mut stretches) } else { near };
                while let Some(index) = near.next(&set.grid) {
                    set.packed.cast(&set.solids, index, cast, &axial, nearest);
                }
                if done >= nearest.limit() {
                    return;
                }
                near = next;
            }
        }
        let mut waiting = Waiting::new();
        let mut walk = set.blocking.1.walk(&cast.way(), &mut waiting);
        while let Some(index) = walk.next::<L>(nearest.limit()) {
            set.packed.cast(&set.solids, index, cast, &axial, nearest);
        }
        if walk.gave_up {
            set.cast_in(&set.blocking.1, cast, nearest);
        }
    }
}

impl Query for StaticSet {
    #[inline]
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast(&Cast::new(shape, from, motion, filter), None, &mut nearest);
        nearest.finish_on(&self.traction)
    }

    #[inline]
    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        let mut found = Layers::NONE;
        self.indices_near(Bounds { min: point, max: point }, among, |index| {
            found = found | self.packed.contents(index, point)
        });
        found & among
    }

    fn each_met(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, visit: &mut dyn FnMut(Sweep)) {
        let cast = Cast::new(shape, from, motion, filter);
        let mut alone = |against: &dyn Fn(&mut Nearest)| Nearest::alone(&self.traction, visit, against);
        let mut convex = |index| alone(&|nearest| self.cast_one(index, &cast, nearest));
        if self.blocking.0.meets(filter.layers) {
            self.blocking.1.all_along(&cast, &mut convex);
        }
        if self.others.0.meets(filter.layers) {
            self.others.1.all_along(&cast, &mut convex);
        }
        self.meshes.1.tree.all_along(&cast, &mut |copy| {
            alone(&|nearest| self.meshes()[copy as usize].cast(copy, &cast, &cast.way(), None, nearest));
        });
    }
}
