//! A level, a scene and game files: all that a simulation starts from, and all that a viewer draws with.

use std::{
    fmt::Display,
    sync::{Arc, OnceLock},
};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Fixture, Look, Scene, SceneMover,
    check::Fault,
    editor_map,
    fixtures::Fixtures,
    map_fixtures,
    models::{Rigs, SharedRigs},
};
use crate::{
    bodies::CharacterSettings,
    formats::{
        GameFiles,
        mesh_file::{MeshFile, MeshFiles},
        text::{self, RonError, printable},
    },
    level::{
        Blueprint, Form, Level, LevelError, LevelSource, Library, ShapeBudget, Solid, SolidList, Spawn, editor::Frame,
        spawn_points,
    },
    math::MAP_UNITS_PER_METRE,
};

/// Why a stage could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StageError {
    /// A game folder or pk3 was named, but none of its maps.
    #[error("{} holds {} maps; choose one with --map NAME: {}", printable(folder), maps.len(), printable(&maps.join(", ")))]
    NeedsMap {
        /// What was named.
        folder: String,
        /// The maps in it.
        maps: Vec<String>,
    },
    /// Anything else. The text names the file, the place and the cause, and is safe to print.
    #[error("{0}")]
    Unusable(String),
}

impl StageError {
    pub(super) fn new(file: impl Display, cause: impl Display) -> Self {
        Self::Unusable(printable(&format!("{file}: {cause}")))
    }

    /// For errors that name their file already.
    pub(super) fn quoting(error: impl Display) -> Self {
        Self::Unusable(error.to_string().lines().map(printable).collect::<Vec<_>>().join("\n"))
    }
}

/// The files that a scene depends on.
pub(super) struct Dependencies {
    pub files: GameFiles,
    /// Its map, if that is not among `files`.
    pub map: Option<LevelSource>,
    pub shapes: MeshFiles,
    pub rigs: Rigs,
}

impl Dependencies {
    fn among(scene: &Scene, files: GameFiles) -> Result<Self, Fault> {
        let open = |path: &str| MeshFile::find(path, &files);
        let (shapes, rigs) = (scene.read_files(&open)?, scene.read_rigs(MeshFiles::new(), &open)?);
        Ok(Self { shapes, rigs, files, map: None })
    }
}

/// A scene, as the solids that it lends to its level.
struct OwnSolids(Arc<Scene>);

impl AsRef<[Solid]> for OwnSolids {
    fn as_ref(&self) -> &[Solid] {
        &self.0.solids
    }
}

/// Hashes of the solids that do not move.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SolidHashes {
    pub all: u64,
    /// Of each in its place, and of each one's shape alone. Both are sorted.
    pub placed: Vec<u32>,
    pub shapes: Vec<u32>,
}

/// The last part of a path, which may be another system's.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A checked scene with its level built. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Stage {
    name: String,
    level: Arc<Level>,
    pub(super) scene: Arc<Scene>,
    files: GameFiles,
    pub(super) rigs: SharedRigs,
    usual: Arc<CharacterSettings>,
    fixtures: Arc<[Fixture]>,
    /// What was repaired or left out of the level and its entities.
    pub(crate) untidy: Arc<[String]>,
    /// How many of the scene's bots a host or `--bots` has added.
    pub(super) added_bots: u32,
    /// What saves know its level's solids by. Computed on first use.
    pub(crate) solid_hashes: Arc<OnceLock<SolidHashes>>,
    /// The files that were read by their paths to make it.
    #[cfg(feature = "files")]
    pub(super) read: Arc<crate::formats::watch::Stamps>,
}

impl Stage {
    /// A stage with no level, for a host that adds all its solids itself.
    pub fn empty() -> Self {
        Self {
            added_bots: 0,
            solid_hashes: Arc::default(),
            #[cfg(feature = "files")]
            read: Arc::default(),
            name: "empty".to_owned(),
            level: Arc::new(Level::empty()),
            scene: Arc::default(),
            files: GameFiles::default(),
            rigs: None,
            usual: Arc::new(CharacterSettings::modern()),
            fixtures: Arc::default(),
            untidy: Arc::default(),
        }
    }

    /// A level with only a player, and whatever a map's own entities describe.
    pub fn from_level(name: &str, level: impl Into<Arc<Level>>, files: GameFiles) -> Result<Self, StageError> {
        Self::with_level(name, level, Scene::default(), files)
    }

    /// A scene in a level that is built already: the one that [`Self::level`] gave for that scene, or any map.
    pub fn with_level(
        name: &str,
        level: impl Into<Arc<Level>>,
        scene: Scene,
        files: GameFiles,
    ) -> Result<Self, StageError> {
        Self::with_level_and_models(name, level.into(), scene, files, MeshFiles::new())
    }

    /// The same, where `models` has the files of glTF models that need not be looked for.
    pub(crate) fn with_level_and_models(
        name: &str,
        level: Arc<Level>,
        scene: Scene,
        files: GameFiles,
        models: MeshFiles,
    ) -> Result<Self, StageError> {
        let rigs = scene.read_rigs(models, &|path| MeshFile::find(path, &files));
        rigs.and_then(|rigs| Self::assemble(name, level, Arc::new(scene), files, rigs))
            .map_err(|fault| StageError::new(name, fault))
    }

    /// Checks a scene and builds its level. The map and the files that it names are looked for in `files`.
    pub fn from_scene(name: &str, scene: Scene, files: GameFiles) -> Result<Self, StageError> {
        let found = Dependencies::among(&scene, files);
        found.and_then(|found| Self::build(name, scene, found)).map_err(|fault| StageError::new(name, fault))
    }

    /// The same, from the bytes of a scene file. Errors give its line and column.
    pub fn from_ron(name: &str, bytes: &[u8], files: GameFiles) -> Result<Self, StageError> {
        Self::from_ron_with(name, bytes, |scene| Dependencies::among(scene, files))
    }

    /// `find` gives what the parsed scene names.
    pub(super) fn from_ron_with(
        name: &str,
        bytes: &[u8],
        find: impl FnOnce(&Scene) -> Result<Dependencies, Fault>,
    ) -> Result<Self, StageError> {
        let scene: Scene = text::from_ron(name, bytes).map_err(StageError::quoting)?;
        let stage = find(&scene).and_then(|found| Self::build(name, scene, found));
        stage.map_err(|fault| StageError::quoting(RonError::in_field(name, bytes, &fault.path, &fault.cause)))
    }

    /// A file that is opened by itself, with its scale and whether its Z is up.
    pub(super) fn of_one_solid(
        name: &str,
        (form, scale, z_up): (Form, f32, bool),
        find: impl FnOnce(&Scene) -> Result<Dependencies, Fault>,
    ) -> Result<Self, StageError> {
        let (scale, pitch) = (Vec3::splat(scale), if z_up { -90.0 } else { 0.0 });
        let scene = Scene { solids: vec![Solid { scale, pitch, ..Solid::new(form, Vec3::ZERO) }], ..Scene::default() };
        let (stage, own_name) = (find(&scene).and_then(|found| Self::build(name, scene, found)), format!("{name}: "));
        stage.map_err(|Fault { cause, .. }| StageError::new(name, cause.strip_prefix(&own_name).unwrap_or(&cause)))
    }

    fn build(
        name: &str,
        scene: Scene,
        Dependencies { mut files, map, shapes, rigs }: Dependencies,
    ) -> Result<Self, Fault> {
        scene.check_models(&files)?;
        let scene = Arc::new(scene);
        let level = match &scene.map {
            Some(name) => {
                let fault = |cause: String| Fault::of("map", cause);
                let source = map.map_or_else(|| editor_map::any_map(name, Frame::USUAL, &mut files), Ok);
                let level = Level::with_files(source.map_err(|error| fault(error.to_string()))?, shapes);
                let level = level.map_err(|error| fault(format!("{name}: {error}")))?;
                scene.check_files(level.library())?;
                level
            }
            None => {
                let models = scene.movers.iter().map(|mover| (mover.at, mover.solids.clone())).collect();
                let (spawns, light) = (scene.spawns.clone(), scene.light.clone());
                let is_plain = scene.prefabs.is_empty() && scene.props.is_empty();
                let solids =
                    if is_plain { SolidList::of(OwnSolids(scene.clone())) } else { scene.all_solids()?.into() };
                let blueprint = Blueprint { solids, models, spawns, light };
                let source = LevelSource::Solids(blueprint);
                let library = Library::new(shapes, &source);
                scene.check_files(&library)?;
                Level::with_library(source, library).map_err(|error| fault_of(error, None))?
            }
        };
        Self::assemble(name, Arc::new(level), scene, files, rigs)
    }

    fn assemble(name: &str, level: Arc<Level>, scene: Arc<Scene>, files: GameFiles, rigs: Rigs) -> Result<Self, Fault> {
        let is_map = !matches!(level.source(), LevelSource::Solids(_));
        let mut usual = if is_map { CharacterSettings::quake() } else { CharacterSettings::modern() };
        if let Some(gravity) = level.entities().first().and_then(|world| world.number("gravity")) {
            usual.gravity = (gravity / MAP_UNITS_PER_METRE).clamp(0.0, 1000.0);
        }
        scene.check(&usual, level.entities().iter().filter_map(|entity| entity.get("targetname")))?;

        scene.check_frictions(&level)?;
        let level = level.with_grips(&scene.frictions).map_err(|error| fault_of(error, None))?;

        let mut fixtures = Fixtures::default();
        let of_entities = map_fixtures::add_all(&level, usual.gravity, &mut fixtures);
        let of_entities = of_entities.map_err(|cause| Fault { path: Vec::new(), cause })?;
        // Whoever shows a warning puts the stage's name before it.
        let own_name = format!("{name}: ");
        let of_level = level.warnings().iter().map(|text| text.strip_prefix(&own_name).unwrap_or(text).to_owned());
        let untidy = of_level.chain(of_entities).chain(rigs.warnings()).collect();
        let mut budget = ShapeBudget::default();
        let mut plain = |solids: &[Solid], model| {
            level.library().collider(solids, &mut budget).map(Arc::new).map_err(|error| fault_of(error, Some(model)))
        };
        if is_map && !(scene.solids.is_empty() && scene.props.is_empty()) {
            fixtures.add_mover(&SceneMover::default(), plain(&scene.all_solids()?, 0)?, Look::GREY);
        }
        for (model, mover) in (1..).zip(&scene.movers) {
            match level.models().get(model).filter(|_| !is_map) {
                Some(collider) => fixtures.add_mover(mover, collider.clone(), Look::Model(model)),
                None => fixtures.add_mover(mover, plain(&mover.solids, model)?, Look::GREY),
            }
        }
        scene.triggers.iter().for_each(|trigger| fixtures.add_trigger(trigger));
        scene.add_marked_triggers(&level, &mut fixtures);
        let too_many =
            || Fault { path: Vec::new(), cause: "triggers have over four million targets in all".to_owned() };
        let fixtures = fixtures.link().ok_or_else(too_many)?.into();
        let (name, rigs, usual) = (name.to_owned(), rigs.shared(), Arc::new(usual));
        let stage = Self { name, level, scene, files, rigs, usual, fixtures, untidy, ..Self::empty() };
        stage.check_room(&mut budget)?;
        Ok(stage)
    }

    /// What it is called: a map's name, a built-in scene's, or a scene file's path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its map, if the level is one.
    pub(crate) fn map_name(&self) -> Option<&str> {
        let file = file_name(self.scene.map.as_deref().unwrap_or(&self.name));
        (!matches!(self.level.source(), LevelSource::Solids(_))).then(|| file.strip_suffix(".bsp").unwrap_or(file))
    }

    /// The level.
    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    /// The scene. For a bare map it is the default one.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Where textures and models are found.
    pub fn files(&self) -> &GameFiles {
        &self.files
    }

    /// The scene's spawn points, or else the level's. There is always one.
    pub fn spawns(&self) -> &[Spawn] {
        if self.scene.spawns.is_empty() { self.level.spawns() } else { &self.scene.spawns }
    }

    /// How many there are, which is known without searching the level for one.
    pub(crate) fn spawn_count(&self) -> usize {
        if self.scene.spawns.is_empty() { self.level.named_spawns().len().max(1) } else { self.scene.spawns.len() }
    }

    /// What a character is like here unless it says otherwise: Quake III's on a map, else the modern one.
    pub fn usual_character(&self) -> &CharacterSettings {
        &self.usual
    }

    /// What was untidy about the level and the game files.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let has_spawn = !self.scene.spawns.is_empty() || spawn_points(self.level.entities()).next().is_some();
        let no_spawn = self.map_name().filter(|_| !has_spawn).map(|_| "no spawn point, so characters start on a floor");
        self.files.warnings().iter().chain(&*self.untidy).map(String::as_str).chain(no_spawn)
    }

    /// How many bots the scene itself asks for.
    pub(crate) fn own_bots(&self) -> u32 {
        self.scene.bots - self.added_bots
    }

    pub(crate) fn fixtures(&self) -> &[Fixture] {
        &self.fixtures
    }
}

/// Finds a level error's place in the scene. `built_as` overrides the model's number for solids that were built alone.
fn fault_of(error: LevelError, built_as: Option<usize>) -> Fault {
    let LevelError::Solid { model, index, cause } = error else {
        let field = if matches!(error, LevelError::Light(_)) { "light" } else { "solids" };
        return Fault::of(field, error);
    };
    let mover = built_as.unwrap_or(model).checked_sub(1).map(|mover| ("movers", Some(mover)));
    Fault { path: mover.into_iter().chain([("solids", Some(index))]).collect(), cause }
}
