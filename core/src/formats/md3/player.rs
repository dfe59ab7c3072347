//! Finding and reading the files that a model's name stands for.

use std::sync::Arc;

use super::{
    Md3,
    clips::Clips,
    skin::{Skin, hides},
};
use crate::formats::{
    GameFiles,
    text::{advice, printable},
    tokens::text_of,
};

/// Why a model cannot be used. The text names the file and the cause, and is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

pub(crate) fn error(name: &str, cause: impl std::fmt::Display) -> ModelError {
    ModelError(printable(&format!("{name}: {cause}")))
}

/// What is left of the limits on all the models of a scene. Many names can stand for one large file.
pub(crate) struct ModelAllowance {
    models: usize,
    /// Counts both the bytes read and the bytes kept.
    bytes: usize,
}

impl ModelAllowance {
    pub const MODELS: usize = 256;
    const BYTES: usize = 512 << 20;

    pub fn new() -> Self {
        Self { models: Self::MODELS, bytes: Self::BYTES }
    }

    pub fn take(&mut self, path: &str, bytes: usize) -> Result<(), ModelError> {
        self.bytes = self.bytes.saturating_sub(bytes);
        match self.bytes {
            0 => Err(error(path, format_args!("models take more than the limit of {} MiB in all", Self::BYTES >> 20))),
            _ => Ok(()),
        }
    }

    pub fn take_model(&mut self, name: &str) -> Result<(), ModelError> {
        let too_many = || error(name, format_args!("more than {} different models", Self::MODELS));
        self.models = self.models.checked_sub(1).ok_or_else(too_many)?;
        Ok(())
    }

    fn read(&mut self, files: &GameFiles, path: &str) -> Result<Vec<u8>, ModelError> {
        self.take(path, 0)?;
        let bytes = files.read(path).map_err(|cause| ModelError(cause.to_string()))?;
        self.take(path, bytes.len()).map(|()| bytes)
    }
}

/// One MD3 file, skinned.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub md3: Md3,
    /// One for each surface.
    pub materials: Vec<Arc<str>>,
}

#[derive(Clone, Debug)]
pub(crate) enum ModelFiles {
    Single(Part),
    /// Legs, torso and head.
    Player(Box<[Part; 3]>, Box<Clips>),
}

impl ModelFiles {
    /// `name` is the path of an `.md3`, or a player's name with an optional `/SKIN`.
    pub fn load(files: &GameFiles, name: &str, allowance: &mut ModelAllowance) -> Result<Self, ModelError> {
        allowance.take_model(name)?;
        if name.to_ascii_lowercase().ends_with(".md3") {
            let stem = &name[..name.len() - ".md3".len()];
            let skins = [format!("{stem}_default.skin"), format!("{stem}.skin")];
            return Part::load(files, name, skins.iter().find(|path| files.contains(path)), allowance)
                .map(Self::Single);
        }
        let (player, skin) = name.split_once('/').map_or((name, None), |(player, skin)| (player, Some(skin)));
        let folder = format!("models/players/{player}");
        if !files.contains(&format!("{folder}/lower.md3")) {
            let advice = "name a .glb or .gltf, or else a folder of models/players or an .md3, and add the game's folder with --assets";
            return Err(error(
                &format!("no model `{player}`"),
                format_args!("there is no {folder}/lower.md3; {advice}"),
            ));
        }
        let skin = choose_skin(files, &folder, skin)?;
        let path = format!("{folder}/animation.cfg");
        let clips = Clips::parse(&text_of(&allowance.read(files, &path)?)).map_err(|cause| error(&path, cause))?;
        let mut part = |part: &str| {
            let skins = [skin.as_deref(), Some("default")].into_iter().flatten();
            let skin = skins.map(|skin| format!("{folder}/{part}_{skin}.skin")).find(|path| files.contains(path));
            Part::load(files, &format!("{folder}/{part}.md3"), skin.as_ref(), allowance)
        };
        Ok(Self::Player(Box::new([part("lower")?, part("upper")?, part("head")?]), Box::new(clips)))
    }
}

/// The skin asked for, or else `default`, or else the first that there is.
fn choose_skin(files: &GameFiles, folder: &str, wanted: Option<&str>) -> Result<Option<String>, ModelError> {
    let name = wanted.unwrap_or("default");
    if files.contains(&format!("{folder}/lower_{name}.skin")) {
        return Ok(Some(name.to_owned()));
    }
    let paths = files.list(folder, "skin");
    let mut skins: Vec<_> =
        paths.iter().filter_map(|path| path.rsplit_once("/lower_")?.1.strip_suffix(".skin")).collect();
    skins.sort_unstable();
    if wanted.is_none() {
        return Ok(skins.first().map(|&skin| skin.to_owned()));
    }
    Err(error(folder, format_args!("no skin `{name}`; {}", advice(name, skins.iter().copied()))))
}

impl Part {
    fn load(
        files: &GameFiles,
        path: &str,
        skin: Option<&String>,
        allowance: &mut ModelAllowance,
    ) -> Result<Self, ModelError> {
        let mut md3 = Md3::parse(&allowance.read(files, path)?).map_err(|cause| error(path, cause))?;
        allowance.take(path, md3.bytes())?;
        let skin = skin.map(|path| allowance.read(files, path)).transpose()?;
        let skin = Skin::parse(&text_of(&skin.unwrap_or_default()));
        md3.surfaces.retain(|surface| !skin.material(&surface.name).is_some_and(hides));
        let materials =
            md3.surfaces.iter().map(|surface| skin.material(&surface.name).unwrap_or(&surface.material).into());
        Ok(Self { materials: materials.collect(), md3 })
    }
}
