//! Finding and reading the files that a model's name stands for.

use std::sync::Arc;

use super::{
    Md3,
    clips::Clips,
    skin::{Skin, hides},
};
use crate::formats::{
    GameFiles,
    text::{decode, near_matches, printable},
};

/// Why a model cannot be used. The text names the file and the cause, and is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

fn error(name: &str, cause: impl std::fmt::Display) -> ModelError {
    ModelError(printable(&format!("{name}: {cause}")))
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
    pub fn load(files: &GameFiles, name: &str) -> Result<Self, ModelError> {
        if name.to_ascii_lowercase().ends_with(".md3") {
            let stem = &name[..name.len() - ".md3".len()];
            let skins = [format!("{stem}_default.skin"), format!("{stem}.skin")];
            return Part::load(files, name, skins.iter().find(|path| files.contains(path))).map(Self::Single);
        }
        let (player, skin) = name.split_once('/').map_or((name, None), |(player, skin)| (player, Some(skin)));
        let folder = format!("models/players/{player}");
        if !files.contains(&format!("{folder}/lower.md3")) {
            let advice = "name a folder of models/players, or an .md3, and add the game's folder with --assets";
            return Err(error(
                &format!("no model `{player}`"),
                format_args!("there is no {folder}/lower.md3; {advice}"),
            ));
        }
        let skin = choose_skin(files, &folder, skin)?;
        let part = |part: &str| {
            let skins = [skin.as_deref(), Some("default")].into_iter().flatten();
            let skin = skins.map(|skin| format!("{folder}/{part}_{skin}.skin")).find(|path| files.contains(path));
            Part::load(files, &format!("{folder}/{part}.md3"), skin.as_ref())
        };
        let path = format!("{folder}/animation.cfg");
        let clips = Clips::parse(&read_text(files, &path)?).map_err(|cause| error(&path, cause))?;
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
    let advice = match near_matches(name, skins.iter().copied()).first() {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if skins.is_empty() => "it has none".to_owned(),
        None => format!("it has {}", skins[..skins.len().min(20)].join(", ")),
    };
    Err(error(folder, format_args!("no skin `{name}`; {advice}")))
}

fn read(files: &GameFiles, path: &str) -> Result<Vec<u8>, ModelError> {
    files.read(path).map_err(|cause| ModelError(cause.to_string()))
}

/// Old files have comments in all sorts of encodings.
fn read_text(files: &GameFiles, path: &str) -> Result<String, ModelError> {
    read(files, path).map(|bytes| decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned()))
}

impl Part {
    fn load(files: &GameFiles, path: &str, skin: Option<&String>) -> Result<Self, ModelError> {
        let mut md3 = Md3::parse(&read(files, path)?).map_err(|cause| error(path, cause))?;
        let skin = Skin::parse(&skin.map(|path| read_text(files, path)).transpose()?.unwrap_or_default());
        md3.surfaces.retain(|surface| !skin.material(&surface.name).is_some_and(hides));
        let materials =
            md3.surfaces.iter().map(|surface| skin.material(&surface.name).unwrap_or(&surface.material).into());
        Ok(Self { materials: materials.collect(), md3 })
    }
}
