//! The models that a scene names.

use std::{any::Any, collections::BTreeMap, sync::Arc};

use super::{Scene, Stage, StageError, check::Fault};
use crate::{
    animation::{ModelSettings, RiggedModel},
    formats::{
        GameFiles,
        md3::{ModelAllowance, ModelFiles},
        mesh_file::{MeshFile, MeshFiles},
    },
};

/// The most files of clips for one model.
const MOST_CLIP_FILES: usize = 256;

/// Gives the file at a path. Its errors do not name the file.
pub(super) type Open<'a> = dyn Fn(&str) -> Result<MeshFile, String> + 'a;

/// A stage's glTF models, and the files that they were made from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rigs {
    pub files: MeshFiles,
    pub models: BTreeMap<String, Arc<RiggedModel>>,
}

/// The type is hidden so that the npm package's small module, which never makes one, has no code to drop one.
pub(super) type SharedRigs = Option<Arc<dyn Any + Send + Sync>>;

pub(crate) fn is_gltf(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ["glb", "gltf"].iter().any(|it| it.eq_ignore_ascii_case(ending)))
}

impl Rigs {
    fn add(
        &mut self,
        name: &str,
        settings: &ModelSettings,
        open: &Open,
        allowance: &mut ModelAllowance,
    ) -> Result<(), String> {
        if settings.clips_from.len() > MOST_CLIP_FILES {
            return Err(format!("{name}: it has more than the limit of {MOST_CLIP_FILES} files of clips"));
        }
        for path in [name].into_iter().chain(settings.clips_from.iter().map(String::as_str)) {
            if !self.files.contains_key(path) {
                let file = open(path).map_err(|cause| format!("{path}: {cause}"))?;
                allowance.take(path, file.size()).map_err(|error| error.to_string())?;
                self.files.insert(path.to_owned(), Arc::new(file));
            }
        }
        let more: Vec<&MeshFile> = settings.clips_from.iter().map(|path| &*self.files[path]).collect();
        let model = RiggedModel::new((name, &self.files[name]), &more, settings, allowance);
        self.models.insert(name.to_owned(), Arc::new(model.map_err(|error| error.to_string())?));
        Ok(())
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.models.iter().flat_map(|(name, model)| model.warnings.iter().map(move |text| format!("{name}: {text}")))
    }

    pub(super) fn shared(self) -> SharedRigs {
        (!self.models.is_empty()).then(|| Arc::new(self) as _)
    }
}

impl Scene {
    /// Each name of a model, with its place in the file.
    fn model_names(&self) -> impl Iterator<Item = ((&'static str, Option<usize>), &str)> {
        let others = self.characters.iter().zip(0..).map(|(it, index)| (("characters", Some(index)), &it.model));
        let worn = [(("model", None), &self.model), (("player", None), &self.player.model)].into_iter().chain(others);
        let described = self.models.keys().map(|name| (("models", None), &name[..]));
        described.chain(worn.filter_map(|(place, name)| Some((place, name.as_deref()?))))
    }

    /// Reads each Quake III model once, so that a bad one is an error now and not a surprise when it is first drawn.
    pub(super) fn check_models(&self, files: &GameFiles) -> Result<(), Fault> {
        let (mut read, mut allowance) = (std::collections::BTreeSet::new(), ModelAllowance::new());
        for (place, name) in self.model_names().filter(|&(_, name)| !is_gltf(name) && read.insert(name)) {
            let fault = |cause: String| Fault { path: vec![place], cause };
            if self.models.contains_key(name) {
                return Err(fault(format!("`{name}` is no .glb or .gltf, and only those have settings")));
            }
            ModelFiles::load(files, name, &mut allowance).map_err(|error| fault(error.to_string()))?;
        }
        Ok(())
    }

    /// Makes its glTF models. `open` is asked only for what is not among `files`.
    pub(super) fn read_rigs(&self, files: MeshFiles, open: &Open) -> Result<Rigs, Fault> {
        let (mut rigs, mut allowance, usual) =
            (Rigs { files, ..Rigs::default() }, ModelAllowance::new(), Default::default());
        for (place, name) in self.model_names().filter(|(_, name)| is_gltf(name)) {
            if !rigs.models.contains_key(name) {
                let added = rigs.add(name, self.models.get(name).unwrap_or(&usual), open, &mut allowance);
                added.map_err(|cause| Fault { path: vec![place], cause })?;
            }
        }
        Ok(rigs)
    }
}

impl Stage {
    /// The same stage, with this model for the player and for everyone who has none of their own. It is looked for
    /// among the stage's [files](Self::files), and a `.glb` or a `.gltf` first at that path on disk.
    pub fn with_model(self, name: &str) -> Result<Self, StageError> {
        self.with_model_and_clips(name, &[])
    }

    /// The same, with more files of clips for a glTF model.
    pub fn with_model_and_clips(self, name: &str, clips: &[String]) -> Result<Self, StageError> {
        let files = self.files().clone();
        self.wearing(name, clips, &|path| match std::path::Path::new(path) {
            #[cfg(feature = "files")]
            on_disk if on_disk.exists() => {
                crate::formats::mesh_file::Folders { roots: Vec::new(), assets: &files }.open(on_disk)
            }
            _ => MeshFile::find(path, &files),
        })
    }

    pub(super) fn wearing(mut self, name: &str, clips: &[String], open: &Open) -> Result<Self, StageError> {
        if is_gltf(name) {
            let mut rigs = self.rigs().cloned().unwrap_or_default();
            let settings = Arc::make_mut(&mut self.scene).models.entry(name.to_owned()).or_default();
            settings.clips_from.extend_from_slice(clips);
            rigs.files.remove(name);
            rigs.add(name, settings, open, &mut ModelAllowance::new()).map_err(StageError::quoting)?;
            let fresh = rigs.warnings().filter(|text| !self.untidy.contains(text));
            self.untidy = self.untidy.iter().cloned().chain(fresh).collect();
            self.rigs = rigs.shared();
        } else if !clips.is_empty() {
            return Err(StageError::new(name, "only a .glb or a .gltf takes clips from other files"));
        } else {
            ModelFiles::load(self.files(), name, &mut ModelAllowance::new()).map_err(StageError::quoting)?;
        }
        let scene = Arc::make_mut(&mut self.scene);
        (scene.model, scene.player.model) = (Some(name.to_owned()), None);
        Ok(self)
    }

    /// The glTF model of a character whose [`Figure::model`](crate::simulation::Figure::model) is this, if it has one.
    pub fn rigged_model(&self, own: Option<&str>) -> Option<&Arc<RiggedModel>> {
        self.rigs()?.models.get(own.or(self.scene.model.as_deref())?)
    }

    /// All of its glTF models, by name.
    pub fn rigged_models(&self) -> impl Iterator<Item = (&str, &Arc<RiggedModel>)> {
        self.rigs().into_iter().flat_map(|rigs| &rigs.models).map(|(name, model)| (&name[..], model))
    }

    pub(crate) fn rigs(&self) -> Option<&Rigs> {
        self.rigs.as_deref()?.downcast_ref()
    }
}
