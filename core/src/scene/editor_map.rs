//! Opening an editor's `.map`, with the folders and WADs that its textures are in.

use super::StageError;
use crate::{
    formats::{
        GameFiles,
        editor_map::MapFile,
        text::{printable, refuse_zeros},
        tokens::text_of,
        wad::Paletted,
    },
    level::{
        LevelSource,
        editor::{EditorMap, Frame},
    },
};

const LARGEST_MAP: usize = 64 << 20;
const MOST_WADS: usize = 64;

pub(super) fn is_named(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("map"))
}

/// A map among game files: an editor's by its path, or a compiled one by its name.
pub(super) fn any_map(name: &str, frame: Frame, files: &mut GameFiles) -> Result<LevelSource, StageError> {
    if !is_named(name) {
        return Ok(LevelSource::Map(files.read_map(name).map_err(StageError::quoting)?.into()));
    }
    let bytes = files.read(&format!("maps/{name}")).or_else(|_| files.read(name)).map_err(StageError::quoting)?;
    read((name, &bytes), frame, files, |_| None)
}

/// The map's WADs are put under `files`. `beside` reads one from where the map says it is.
pub(super) fn read(
    (name, bytes): (&str, &[u8]),
    frame: Frame,
    files: &mut GameFiles,
    beside: impl Fn(&str) -> Option<Vec<u8>>,
) -> Result<LevelSource, StageError> {
    if bytes.len() > LARGEST_MAP {
        return Err(StageError::new(name, format_args!("larger than the limit of {} MiB", LARGEST_MAP >> 20)));
    }
    if bytes.starts_with(b"IBSP") {
        return Err(StageError::new(name, "this is a compiled map; end its name with .bsp"));
    }
    let text = text_of(bytes);
    refuse_zeros(&text).map_err(|cause| StageError::new(name, cause))?;
    let file = MapFile::parse(&text).map_err(|(line, cause)| StageError::new(format_args!("{name}:{line}"), cause))?;
    let (mut paletted, mut warnings, mut missing) = (Paletted::new(files.clone()), Vec::new(), Vec::new());
    let listed = file.entities.iter().find_map(|entity| entity.keys.get("wad").or(entity.keys.get("_wad")));
    for path in listed.unwrap_or_default().split(';').map(str::trim).filter(|path| !path.is_empty()).take(MOST_WADS) {
        // The path is the author's own, so the file's name alone is tried too.
        let path = path.replace('\\', "/");
        let bare = path.rsplit('/').next().unwrap_or_default();
        let in_game = || {
            [&path, bare, &format!("gfx/{bare}"), &format!("wads/{bare}")].iter().find_map(|path| files.read(path).ok())
        };
        match beside(&path).or_else(in_game).map(|wad| paletted.add_wad(wad)) {
            Some(added) => warnings.extend(added.err().map(|cause| printable(&format!("{path}: {cause}")))),
            None => missing.push(bare.to_owned()),
        }
    }
    if paletted.lacks_palette() {
        warnings.push("there is no palette in the WADs and no gfx/palette.lmp, so their textures are grey".to_owned());
    }
    *files = files.clone().over(GameFiles::from_store(paletted));
    Ok(LevelSource::Editor(EditorMap::new(text, &file, frame, files, warnings, missing).into()))
}

/// A file on disk. Its own folder is put over the game whose `maps` folder it is in, and both over `files`.
#[cfg(feature = "files")]
pub(super) fn open(path: &std::path::Path, frame: Frame, files: &mut GameFiles) -> Result<LevelSource, StageError> {
    use crate::formats::disk::read_file;
    const LARGEST_WAD: usize = 256 << 20;

    let shown = path.display().to_string();
    let bytes = read_file(path, LARGEST_MAP).map_err(|cause| StageError::new(&shown, cause))?;
    let whole = std::path::absolute(path).map_err(|cause| StageError::new(&shown, cause))?;
    let game = whole.ancestors().skip(1).take(4).find(|folder| folder.ends_with("maps")).and_then(|maps| maps.parent());
    let folders: Vec<_> = whole.parent().into_iter().chain(game).collect();
    *files = folders
        .iter()
        .rev()
        .fold(files.clone(), |under, folder| GameFiles::open(folder).unwrap_or_default().over(under));
    let wad_in = |folder: &&std::path::Path, wad: &str| {
        let path = folder.join(wad);
        // A pipe or a device is no WAD, and might never end.
        (path.is_file() || !path.exists()).then(|| read_file(&path, LARGEST_WAD).ok())?
    };
    read((&shown, &bytes), frame, files, |wad| folders.iter().find_map(|folder| wad_in(folder, wad)))
}
