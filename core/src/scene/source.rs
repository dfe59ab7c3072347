//! Opening whatever a user names on the command line.

use std::path::{Path, PathBuf};

use super::{Scene, Stage, StageError, check::Fault, editor_map, stage::Dependencies};
use crate::{
    formats::{
        GameFiles,
        disk::read_file,
        mesh_file::{Folders, MeshFile, refuse_foreign},
        text::{MOST_RON_BYTES, looks_like_ron, near_matches},
        watch::reads_of,
    },
    level::{Form, Level, LevelSource, Spawn, editor::Frame},
};

/// Bytes in the largest map.
const LARGEST_MAP: usize = 256 << 20;

/// Where a stage comes from.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct Source {
    /// A .ron scene, a .glb, .gltf or .obj, a .png height map, a .map, a .bsp, a .pk3 or game folder with --map, or a
    /// built-in scene: town (the default), movers, cameras, parkour, planet, probes, terrain or tumble
    #[cfg_attr(feature = "cli", arg(id = "SOURCE"))]
    pub path: Option<PathBuf>,
    /// The map to open from a .pk3 or game folder
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub map: Option<String>,
    /// A game folder or .pk3 with more maps, textures and models; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub assets: Vec<PathBuf>,
    /// Add this many characters that roam the level
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=100_000)))]
    pub bots: u32,
    /// Draw characters as this rigged .glb or .gltf; or as a player from the game folders, such as `major` or
    /// `major/red`, or an .md3 in them
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub model: Option<String>,
    /// A .glb or .gltf with more clips for --model, whose bones have the same names; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", requires = "model"))]
    pub clips: Vec<String>,
    /// Start the player here: its feet in metres with Y up, and optionally a yaw in degrees
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z[,YAW]", value_parser = place, allow_hyphen_values = true))]
    pub at: Option<Spawn>,
    /// Metres in one unit of a .glb, .gltf or .obj; 0.01 suits one that was made in centimetres. A .map, at 32 units
    /// to the metre, is multiplied by it
    #[cfg_attr(feature = "cli", arg(long, value_name = "S", value_parser = scale, allow_negative_numbers = true))]
    pub scale: Option<f32>,
    /// Which axis of such a file points up [default: y, and z for a .map]
    #[cfg_attr(feature = "cli", arg(long, value_name = "AXIS", ignore_case = true))]
    pub up: Option<Up>,
}

/// Which axis of a file points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
#[expect(missing_docs, reason = "axes")]
pub enum Up {
    Y,
    Z,
}

impl Source {
    /// A scene, map, pk3 or game folder, and the name of a map in it.
    pub fn new(path: impl Into<PathBuf>, map: Option<&str>) -> Self {
        Self { path: Some(path.into()), map: map.map(str::to_owned), ..Self::default() }
    }

    /// Opens it. `built_in` holds the name and text of each built-in scene; the first is the default.
    pub fn open(&self, built_in: &[(&str, &str)]) -> Result<Stage, StageError> {
        let (found, read) = reads_of(|| self.dress(self.find(built_in)?));
        let mut stage = found?.with_bots(self.bots)?;
        stage.read = read.into();
        if let Some(Spawn { at, yaw }) = self.at {
            super::check_place(at, yaw).map_err(StageError::quoting)?;
            let player = &mut std::sync::Arc::make_mut(&mut stage.scene).player;
            (player.at, player.yaw) = (Some(at), Some(yaw));
        }
        Ok(stage)
    }

    pub(super) fn dress(&self, stage: Stage) -> Result<Stage, StageError> {
        match &self.model {
            Some(model) => stage.with_model_and_clips(model, &self.clips),
            None => Ok(stage),
        }
    }

    fn frame(&self) -> Frame {
        Frame { scale: self.scale.unwrap_or(1.0), y_up: self.up == Some(Up::Y) }
    }

    fn find(&self, built_in: &[(&str, &str)]) -> Result<Stage, StageError> {
        let mut assets = open_all(self.assets.iter()).map_err(StageError::quoting)?;
        let has = |endings: &[&str]| self.path.as_ref().filter(|path| endings.iter().any(|it| has_extension(path, it)));
        if let Some(path) = has(&["glb", "gltf", "obj", "png"]).filter(|path| self.map.is_none() && path.exists()) {
            return self.open_meshes(path, assets);
        }
        if let Some(path) = has(&["map"]).filter(|path| self.map.is_none() && path.is_file()) {
            let source = editor_map::open(path, self.frame(), &mut assets)?;
            return stage_of(&path.display().to_string(), source, assets);
        }
        // What is missing or of a foreign kind gets an error of its own.
        let is_other =
            self.path.as_ref().is_none_or(|path| path.extension().is_none()) || has(&["ron", "bsp", "pk3"]).is_some();
        if (self.scale.is_some() || self.up.is_some())
            && is_other
            && !self.map.as_deref().is_some_and(editor_map::is_named)
        {
            return Err(StageError::quoting(
                "--scale and --up are for a .glb, .gltf, .obj or .map; in a scene, solids have `scale`",
            ));
        }
        let path = match (&self.path, &self.map, built_in.first()) {
            (Some(path), ..) => path,
            (None, Some(map), _) if !self.assets.is_empty() => return open_map(map, self.frame(), assets),
            (None, Some(_), _) => {
                return Err(StageError::quoting("--map needs a .pk3 or a game folder to choose from"));
            }
            (None, _, Some((name, _))) => Path::new(name),
            (None, _, None) => return Err(StageError::quoting("name a scene or a map to open")),
        };
        let shown = path.display().to_string();
        let scene = built_in.iter().find(|(name, _)| path.as_os_str() == *name);
        let is_game = has_extension(path, "pk3") || has_extension(path, "zip") || path.is_dir();
        // A folder that happens to share a built-in scene's name does not hide it.
        if is_game && (scene.is_none() || self.map.is_some()) {
            let own = GameFiles::open(path).map_err(StageError::quoting)?;
            return match (&self.map, &own.maps()[..]) {
                (Some(map), _) | (None, [map]) => open_map(map, self.frame(), own.over(assets)),
                (None, []) => Err(StageError::new(shown, "holds no maps")),
                (None, maps) => Err(StageError::NeedsMap { folder: shown, maps: maps.to_vec() }),
            };
        }
        if scene.is_none() && !path.exists() {
            let names: Vec<&str> = built_in.iter().map(|(name, _)| *name).collect();
            let hint = match near_matches(&shown, names.iter().copied()).first() {
                Some(meant) => format!("; did you mean the built-in scene `{meant}`? There are {}", names.join(", ")),
                None if path.extension().is_none() && !names.is_empty() => {
                    format!("; the built-in scenes are {}", names.join(", "))
                }
                None => String::new(),
            };
            return Err(StageError::new(shown, format_args!("no such file or folder{hint}")));
        }
        if self.map.is_some() && !has_extension(path, "bsp") {
            return Err(StageError::new(shown, "--map chooses from a .pk3 or a game folder, and this is neither"));
        }
        if let Some((name, text)) = scene {
            return Stage::from_ron(name, text.as_bytes(), assets);
        }

        let bytes = read(path).map_err(StageError::quoting)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        // A pipe has no extension, and Notepad adds one of its own.
        if has_extension(path, "ron") || !has_extension(path, "bsp") && looks_like_ron(&bytes) {
            return Stage::from_ron_with(&shown, &bytes, |scene| self.files_for(scene, folder, assets));
        }
        refuse_foreign(&bytes).map_err(|cause| StageError::new(&shown, cause))?;
        let level = Level::from_map(bytes).map_err(|error| StageError::new(&shown, error))?;
        // A map in a game's `maps` folder finds that game's textures.
        let game = std::path::absolute(path)
            .ok()
            .and_then(|path| GameFiles::open(path.parent().filter(|folder| folder.ends_with("maps"))?.parent()?).ok());
        Stage::from_level(&shown, level, game.unwrap_or_default().over(assets))
    }

    /// A glTF, an OBJ or a height map is a scene of one solid.
    fn open_meshes(&self, path: &Path, files: GameFiles) -> Result<Stage, StageError> {
        let shown = path.display().to_string();
        let file = Folders { roots: self.assets.clone(), assets: &files }.open(path);
        let file = file.map_err(|cause| StageError::new(&shown, cause))?;
        // A metre to a pixel, and as high as most terrain of that width.
        let terrain = |[width, depth]: [f32; 2]| Form::Heightmap {
            image: shown.clone(),
            size: glam::vec3(width, width.max(depth) * 40.0 / 512.0, depth),
        };
        let form = file.image_size().map(|size| terrain(size.map(|side| (side.clamp(2, 1 << 14) - 1) as f32)));
        let (form, scale) = (form.unwrap_or_else(|| Form::File(shown.clone())), self.scale.unwrap_or(1.0));
        let shapes = [(shown.clone(), std::sync::Arc::new(file))].into();
        let found = Dependencies { files, map: None, shapes, rigs: Default::default() };
        let mut stage = Stage::of_one_solid(&shown, (form, scale, self.up == Some(Up::Z)), |_| Ok(found))?;
        let across = stage.level().bounds().size().max_element();
        if across > 0.0 && across < 1.5 {
            let warning = format!("it is {across:.2} m across, which is too small to walk in; try --scale 100");
            stage.untidy = stage.untidy.iter().cloned().chain([warning]).collect();
        }
        Ok(stage)
    }
}

#[cfg(feature = "cli")]
fn scale(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|scale| (1e-6..=1e6).contains(scale)).ok_or("expected a number from 0.000001 to 1000000")
}

#[cfg(feature = "cli")]
fn place(text: &str) -> Result<Spawn, &'static str> {
    let numbers: Result<Vec<f32>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    match numbers.unwrap_or_default()[..] {
        [x, y, z] => Ok(Spawn { at: glam::vec3(x, y, z), yaw: 0.0 }),
        [x, y, z, yaw] => Ok(Spawn { at: glam::vec3(x, y, z), yaw }),
        _ => Err("expected three or four numbers, separated by commas"),
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let most = if has_extension(path, "ron") { MOST_RON_BYTES } else { LARGEST_MAP };
    read_file(path, most).map_err(|cause| format!("{}: {cause}", path.display()))
}

/// Later ones win.
fn open_all(mut paths: impl Iterator<Item = impl AsRef<Path>>) -> Result<GameFiles, String> {
    paths.try_fold(GameFiles::default(), |all, path| {
        Ok(GameFiles::open(path).map_err(|error| error.to_string())?.over(all))
    })
}

pub(super) fn open_map(name: &str, frame: Frame, mut files: GameFiles) -> Result<Stage, StageError> {
    let source = editor_map::any_map(name, frame, &mut files)?;
    stage_of(name.strip_suffix(".bsp").unwrap_or(name), source, files)
}

fn stage_of(name: &str, source: LevelSource, files: GameFiles) -> Result<Stage, StageError> {
    let file = if matches!(source, LevelSource::Map(_)) { format!("maps/{name}.bsp") } else { name.to_owned() };
    Stage::from_level(name, Level::new(source).map_err(|error| StageError::new(file, error))?, files)
}

impl Source {
    fn files_for(&self, scene: &Scene, folder: &Path, assets: GameFiles) -> Result<Dependencies, Fault> {
        let own: Vec<_> = scene.assets.iter().map(|path| folder.join(path)).collect();
        let mut files = open_all(own.iter()).map_err(|cause| Fault::of("assets", cause))?.over(assets);
        let map = scene.map.iter().map(|map| folder.join(map)).find(|path| path.is_file()).and_then(|path| match () {
            _ if has_extension(&path, "bsp") => Some(read(&path).map(|bytes| LevelSource::Map(bytes.into()))),
            _ if has_extension(&path, "map") => {
                Some(editor_map::open(&path, Frame::USUAL, &mut files).map_err(|it| it.to_string()))
            }
            _ => None,
        });
        let map = map.transpose().map_err(|cause| Fault::of("map", cause))?;
        let folders = Folders { roots: [own, self.assets.clone(), vec![folder.to_owned()]].concat(), assets: &files };
        let open = |path: &str| match folder.join(path.replace('\\', "/")) {
            on_disk if on_disk.exists() => folders.open(&on_disk),
            _ => MeshFile::find(path, &files),
        };
        let (shapes, rigs) = (scene.read_files(&open)?, scene.read_rigs(Default::default(), &open)?);
        Ok(Dependencies { files, map, shapes, rigs })
    }
}
