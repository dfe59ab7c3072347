//! Opening a stage where there is no disk, as in a browser.

use super::{Scene, Stage, StageError, check::Fault, editor_map, stage::Dependencies};
use crate::{
    formats::{GameFiles, mesh_file::MeshFile},
    level::{Form, Level, LevelSource, editor::Frame},
};

/// How a host reads files, and how a level is to be placed. It is for our own bindings, and may change.
#[doc(hidden)]
pub struct Fetched {
    /// Gives the bytes at a path, which is absolute or starts at the folder of the file that is opened.
    pub read: fn(&str) -> Option<Vec<u8>>,
    /// Metres in one unit of the level.
    pub scale: f32,
    /// Whether its Z is up, if not as is usual for its kind.
    pub z_up: Option<bool>,
}

impl Fetched {
    /// Opens a `.ron`, `.glb`, `.gltf`, `.obj`, `.map` or `.bsp`, by its file name.
    pub fn open(&self, name: &str) -> Result<Stage, StageError> {
        let fail = |cause: &str| Err(StageError::new(name, cause));
        let is_placed = self.scale != 1.0 || self.z_up.is_some();
        if !(1e-6..=1e6).contains(&self.scale) {
            return fail("`scale` must be from 0.000001 to 1000000");
        }
        match name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
            Some("ron" | "bsp") if is_placed => fail("`scale` and `up` are for a .glb, .gltf, .obj or .map"),
            Some("ron") => Stage::from_ron_with(name, &self.bytes(name)?, |scene| self.files_for(scene)),
            Some("bsp" | "map") => {
                let (source, files) = self.map(name, Frame { scale: self.scale, y_up: self.z_up == Some(false) })?;
                Stage::from_level(name, Level::new(source).map_err(|error| StageError::new(name, error))?, files)
            }
            Some("glb" | "gltf" | "obj") => {
                let solid = (Form::File(name.to_owned()), self.scale, self.z_up == Some(true));
                Stage::of_one_solid(name, solid, |scene| self.files_for(scene))
            }
            _ => fail("only a .ron, .glb, .gltf, .obj, .map or .bsp can be opened"),
        }
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, StageError> {
        (self.read)(path).ok_or_else(|| StageError::new(path, "no such file"))
    }

    fn map(&self, path: &str, frame: Frame) -> Result<(LevelSource, GameFiles), StageError> {
        let (bytes, mut files) = (self.bytes(path)?, GameFiles::default());
        match editor_map::is_named(path) {
            true => editor_map::read((path, &bytes), frame, &mut files, |_| None).map(|source| (source, files)),
            false => Ok((LevelSource::Map(bytes.into()), files)),
        }
    }

    fn files_for(&self, scene: &Scene) -> Result<Dependencies, Fault> {
        let map = scene.map.as_deref().map(|path| self.map(path, Frame::USUAL)).transpose();
        let (map, files) = map.map_err(|error| Fault::of("map", error))?.unzip();
        let open = |path: &str| self.mesh_file(path);
        let (shapes, rigs) = (scene.read_files(&open)?, scene.read_rigs(Default::default(), &open)?);
        Ok(Dependencies { files: files.unwrap_or_default(), map, shapes, rigs })
    }

    fn mesh_file(&self, path: &str) -> Result<MeshFile, String> {
        MeshFile::fetched(&path.replace('\\', "/"), self.read)
    }

    /// [`Stage::with_model_and_clips`], with the host's files.
    pub fn dress(&self, stage: Stage, name: &str, clips: &[String]) -> Result<Stage, StageError> {
        stage.wearing(name, clips, &|path| self.mesh_file(path))
    }
}
