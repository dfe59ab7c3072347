//! The immutable BSP world, built from a map, from files of triangles, or from hand-written solids.

mod asset;
mod blueprint;
mod budget;
mod compile;
mod crowding;
mod daylight;
pub(crate) mod editor;
mod error;
mod facets;
mod form;
pub(crate) mod hills;
mod library;
mod map;
mod materials;
mod overlaps;
mod partition;
mod parts;
mod scale;
mod spawns;
mod start;
#[cfg(test)]
mod tests;
mod tree;

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

pub(crate) use asset::TriggerVolume;
pub use blueprint::Solid;
pub(crate) use blueprint::{Blueprint, SolidList};
pub(crate) use budget::ShapeBudget;
pub(crate) use daylight::check_colour;
pub use daylight::{Daylight, Lamp};
pub use error::LevelError;
pub(crate) use facets::facets;
pub use form::Form;
use glam::Vec3;
pub(crate) use library::Library;
pub(crate) use map::planes_of;
pub(crate) use materials::BUILT_IN_MATERIALS;
pub(crate) use overlaps::overlaps_exceed;
use parts::Parts;
pub(crate) use parts::{Geometry, Polygon};
use serde::{Deserialize, Serialize};
pub use spawns::Spawn;
pub(crate) use spawns::{gaze_of, is_present, spawn_points};
pub use tree::Leaf;
use tree::Tree;

use crate::{
    collision::{Collider, Material, Mesh, SolidId, StaticSet},
    formats::{
        Bsp, GameFiles, MapEntity,
        mesh_file::{MeshFile, MeshFiles},
    },
    math::Bounds,
};

/// What a level is built from. Equal sources give equal levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LevelSource {
    /// The bytes of a Quake III map.
    Map(Arc<[u8]>),
    /// Hand-written solids.
    Solids(Blueprint),
    /// The `.map` of an editor.
    Editor(Arc<editor::EditorMap>),
}

/// A world that never changes. Share it between threads in an [`Arc`].
#[derive(Debug)]
pub struct Level {
    source: LevelSource,
    geometry: Geometry,
    solids: StaticSet,
    tree: Tree,
    models: Vec<Arc<Collider>>,
    /// The spawn points that the level names.
    spawns: Vec<Spawn>,
    /// The spawn point found by a search, if it names none. Computed on first use.
    found_spawn: OnceLock<Spawn>,
    volumes: Vec<TriggerVolume>,
    library: Library,
    bounds: Bounds,
    warnings: Vec<String>,
    /// The hash by which a save identifies the level. Computed on first use.
    pub(crate) fingerprint: OnceLock<u64>,
}

impl Level {
    /// Builds a level that names no file.
    pub(crate) fn new(source: LevelSource) -> Result<Self, LevelError> {
        Self::with_files(source, MeshFiles::new())
    }

    pub(crate) fn with_files(source: LevelSource, files: MeshFiles) -> Result<Self, LevelError> {
        let library = Library::new(files, &source);
        Self::with_library(source, library)
    }

    /// The library must have been made for this source.
    pub(crate) fn with_library(source: LevelSource, library: Library) -> Result<Self, LevelError> {
        let parts = match &source {
            LevelSource::Map(bytes) => map::parts(Bsp::parse(bytes)?)?,
            LevelSource::Editor(map) => map::parts(map.compile()?)?,
            LevelSource::Solids(blueprint) => blueprint.parts(&library)?,
        };
        Ok(Self::of_parts(source, library, parts))
    }

    /// A level with nothing in it. It needs no reader or compiler, so a program that has no other links none.
    pub(crate) fn empty() -> Self {
        let (solids, meshes, spawns, volumes, warnings) = Default::default();
        let (geometry, models) = (Geometry::Solids(Vec::new()), vec![Arc::new(Collider::new([]))]);
        let mut tree = Tree::default();
        tree.add_leaf(Some(0), Bounds::around(Vec3::ZERO, Vec3::ONE));
        let parts = Parts { geometry, solids, meshes, tree, models, spawns, volumes, warnings };
        Self::of_parts(LevelSource::Solids(Blueprint::default()), Library::default(), parts)
    }

    fn of_parts(source: LevelSource, library: Library, parts: Parts) -> Self {
        let Parts { geometry, solids, meshes, tree, models, spawns, volumes, mut warnings } = parts;
        warnings.extend(library.warnings());
        let mut solids = StaticSet::with_meshes(solids, meshes);
        if !crate::LEAN
            && let LevelSource::Solids(blueprint) = &source
        {
            let belts = (0..).zip(&*blueprint.solids).filter_map(|(index, solid)| Some((index, solid.belt()?)));
            solids.set_belts(
                belts.flat_map(|(index, belt)| [SolidId::Brush, SolidId::Curve].map(|id| (id(index), belt))),
            );
        }
        let bounds = Some(solids.bounds()).filter(|bounds| !bounds.is_empty());
        let (found_spawn, fingerprint) = Default::default();
        Self {
            source,
            geometry,
            solids,
            tree,
            models,
            spawns,
            found_spawn,
            volumes,
            library,
            bounds: bounds.unwrap_or(Bounds::around(Vec3::ZERO, Vec3::ZERO)),
            warnings,
            fingerprint,
        }
    }

    /// Builds a level from the bytes of a `.bsp` file.
    pub fn from_map(bytes: impl Into<Arc<[u8]>>) -> Result<Self, LevelError> {
        Self::new(LevelSource::Map(bytes.into()))
    }

    /// Builds a level from solids or triangle meshes.
    pub fn from_solids(solids: impl IntoIterator<Item = Solid>) -> Result<Self, LevelError> {
        Self::new(LevelSource::Solids(Blueprint { solids: solids.into_iter().collect(), ..Blueprint::default() }))
    }

    /// Builds a level from the bytes of a `.glb`, `.gltf` or `.obj`. The buffers, materials and images that it names
    /// are looked for in `files`, beside `path`.
    pub fn from_file(path: &str, bytes: impl Into<Vec<u8>>, files: &GameFiles) -> Result<Self, LevelError> {
        let file =
            MeshFile::among(path, bytes.into(), files).map_err(|cause| LevelError::File(format!("{path}: {cause}")))?;
        let solids = vec![Solid::new(Form::File(path.to_owned()), Vec3::ZERO)].into();
        let source = LevelSource::Solids(Blueprint { solids, ..Blueprint::default() });
        Self::with_files(source, [(path.to_owned(), Arc::new(file))].into()).map_err(|error| match error {
            LevelError::Solid { cause, .. } => LevelError::File(cause),
            other => other,
        })
    }

    /// The name of a material that a hit or a floor gives: a file's material, a solid's, or a map's shader.
    pub fn material_name(&self, material: Material) -> Option<&str> {
        match (materials::shader_of(material), &self.geometry) {
            (Some(shader), Geometry::Map(map)) => map.shaders.get(shader).map(|shader| shader.name.as_str()),
            _ => self.library.materials.name(material),
        }
    }

    /// The built-in materials, its own, and a map's shaders, in order and with their names.
    pub(crate) fn materials(&self) -> impl Iterator<Item = (Material, &str)> {
        let firsts = [Material(1), Material(materials::FIRST_OWN as u32), materials::of_shader(0)];
        let named = |number| Some((Material(number), self.material_name(Material(number))?));
        firsts.into_iter().flat_map(move |first| (first.0..).map_while(named))
    }

    /// The same level with these grips, by the names of materials. One that is shared, and has others, is built again.
    pub(crate) fn with_grips(self: Arc<Self>, by_name: &BTreeMap<String, f32>) -> Result<Arc<Self>, LevelError> {
        let grips = self.materials().filter_map(|(material, name)| Some((material, *by_name.get(name)?)));
        let grips: Vec<_> = grips.collect();
        if self.solids.grips() == grips {
            return Ok(self);
        }
        let rebuild = |shared: Arc<Self>| Self::with_files(shared.source.clone(), shared.library.files.clone());
        let mut level = Arc::try_unwrap(self).or_else(rebuild)?;
        level.solids.set_grips(grips);
        Ok(Arc::new(level))
    }

    pub(crate) fn library(&self) -> &Library {
        &self.library
    }

    /// The meshes that movers and added solids may share with it. Some come more than once.
    pub(crate) fn shared_meshes(&self) -> impl Iterator<Item = &Arc<Mesh>> {
        self.library
            .meshes()
            .chain(self.models.iter().flat_map(|model| model.meshes()).map(|(placed, _)| placed.mesh()))
    }

    /// The nodes of its files that are marked as triggers.
    pub(crate) fn volumes(&self) -> &[TriggerVolume] {
        &self.volumes
    }

    /// What it was built from.
    pub(crate) fn source(&self) -> &LevelSource {
        &self.source
    }

    /// The world's own brushes, curves and meshes. Ask this about collision.
    #[inline]
    pub fn solids(&self) -> &StaticSet {
        &self.solids
    }

    /// The shapes of the brush models, by number. Model 0 is the world, which [`Self::solids`] holds, so it is empty.
    pub fn models(&self) -> &[Arc<Collider>] {
        &self.models
    }

    /// Where characters start. There is always one: if the level names none, the first call searches it for a place.
    pub fn spawns(&self) -> &[Spawn] {
        if crate::LEAN || !self.spawns.is_empty() {
            return &self.spawns;
        }
        std::slice::from_ref(self.found_spawn.get_or_init(|| start::search(&self.solids, &self.tree, self.bounds)))
    }

    /// The spawn points that it names itself.
    pub(crate) fn named_spawns(&self) -> &[Spawn] {
        &self.spawns
    }

    /// Every entity of a map as it was written, known to the simulation or not.
    pub fn entities(&self) -> &[MapEntity] {
        match &self.geometry {
            Geometry::Map(map) => &map.entities,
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

    /// Whether `wanted` holds for one of the leaves that a box reaches into. It stops at the first.
    pub(crate) fn any_leaf_touching(&self, bounds: Bounds, mut wanted: impl FnMut(usize) -> bool) -> bool {
        self.tree.any_below(self.tree.root(), bounds.centre(), bounds.size() / 2.0, &mut wanted)
    }

    /// Whether anything in cluster `to` may be seen from cluster `from`. From no cluster, everything may.
    pub(crate) fn cluster_sees(&self, from: Option<u32>, to: Option<u32>) -> bool {
        let Geometry::Map(map) = &self.geometry else { return true };
        let (Some(visibility), Some(from)) = (&map.visibility, from) else { return true };
        let Some(to) = to else { return false };
        let byte = visibility.rows.get(from as usize * visibility.bytes_per_row + to as usize / 8);
        byte.is_some_and(|byte| byte >> (to % 8) & 1 != 0)
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }
}
