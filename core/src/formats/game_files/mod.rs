//! A game's files, wherever they are kept: pk3 archives, folders or memory.

#[cfg(feature = "files")]
mod archive;
#[cfg(feature = "files")]
mod folder;
#[cfg(all(test, feature = "files"))]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use super::text::{near_matches, printable};
#[cfg(feature = "files")]
use super::watch::Stamps;

/// Why a file could not be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// No archive or folder holds it.
    #[error("no file {}", printable(.0))]
    Missing(String),
    /// No map has that name.
    #[error("no map named {}; {}", printable(.name), printable(.advice))]
    NoSuchMap {
        /// The name asked for.
        name: String,
        /// The near matches, or failing those some of the maps there are.
        advice: String,
    },
    /// It is there, but damaged, too large or forbidden.
    #[error("{}: {}", printable(.path), printable(.cause))]
    Unreadable {
        /// The file, and the archive that holds it.
        path: String,
        /// What is wrong.
        cause: String,
    },
}

/// One place that holds files. The paths it is asked for are [`canonical`].
pub(crate) trait Store: Send + Sync {
    fn has(&self, path: &str) -> bool;

    fn read(&self, path: &str) -> Option<Result<Vec<u8>, FileError>>;

    /// The paths directly inside a folder, in the store's own order.
    fn list(&self, folder: &str) -> Vec<String>;

    /// What on disk its answers so far depend on.
    #[cfg(feature = "files")]
    fn stamps(&self) -> Stamps {
        Stamps::new()
    }
}

/// A stack of archives and folders, searched as Quake III does. Cheap to clone, and readable from many threads.
///
/// Paths are relative, ignore ASCII case, and may use either slash. One that climbs out with `..` names nothing.
#[derive(Clone, Default)]
pub struct GameFiles {
    /// The one that wins comes first.
    stores: Vec<Arc<dyn Store>>,
    warnings: Vec<String>,
}

impl GameFiles {
    /// Files held in memory, each a path and its bytes.
    pub fn in_memory<P: AsRef<str>, B: Into<Vec<u8>>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        let files = files.into_iter().filter_map(|(path, bytes)| Some((canonical(path.as_ref())?, bytes.into())));
        Self::from_store(files.collect::<BTreeMap<_, _>>())
    }

    pub(crate) fn from_store(store: impl Store + 'static) -> Self {
        Self { stores: vec![Arc::new(store)], warnings: Vec::new() }
    }

    /// Opens a pk3 archive, or a game folder. Only the archives' tables of contents are read.
    ///
    /// In a folder, loose files win over pk3s and `.pk3dir` folders, and of those the last by name wins.
    /// A damaged archive in a folder is skipped with a warning.
    #[cfg(feature = "files")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        if path.is_dir() {
            return folder::open_game(path);
        }
        Ok(Self { stores: vec![Arc::new(archive::Archive::open(path)?)], warnings: Vec::new() })
    }

    /// These files, with `fallback` supplying whatever they lack.
    pub fn over(mut self, fallback: Self) -> Self {
        self.stores.extend(fallback.stores);
        self.warnings.extend(fallback.warnings);
        self
    }

    /// Whether there is such a file.
    pub fn contains(&self, path: &str) -> bool {
        canonical(path).is_some_and(|path| self.stores.iter().any(|store| store.has(&path)))
    }

    /// The bytes of a file. One over 256 MiB is refused.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, FileError> {
        let found = canonical(path).and_then(|path| self.stores.iter().find_map(|store| store.read(&path)));
        found.unwrap_or_else(|| Err(FileError::Missing(path.to_owned())))
    }

    /// The lower-case paths directly inside `folder` with an extension such as `"shader"`.
    /// Each comes once, and those of the winning archive first.
    pub fn list(&self, folder: &str, extension: &str) -> Vec<String> {
        let Some(folder) = canonical(folder) else { return Vec::new() };
        let (ending, mut seen) = (format!(".{}", extension.to_ascii_lowercase()), BTreeSet::new());
        let paths = self.stores.iter().flat_map(|store| store.list(&folder));
        paths.filter(|path| path.ends_with(&ending) && seen.insert(path.clone())).collect()
    }

    /// The names of the maps, sorted, without folder or extension.
    pub fn maps(&self) -> Vec<String> {
        let names: BTreeSet<_> = self.list("maps", "bsp").iter().map(|path| map_name(path)).collect();
        names.into_iter().collect()
    }

    /// The bytes of a map, named as `oa_dm1` or `maps/oa_dm1.bsp`. The error for a wrong name lists the near matches.
    pub fn read_map(&self, name: &str) -> Result<Vec<u8>, FileError> {
        let bare = map_name(&canonical(name).unwrap_or_default());
        self.read(&format!("maps/{bare}.bsp")).map_err(|error| {
            let FileError::Missing(_) = error else { return error };
            let maps = self.maps();
            let advice = match near_matches(&bare, maps.iter().map(String::as_str)) {
                near if !near.is_empty() => format!("did you mean {}?", near.join(", ")),
                _ if maps.is_empty() => "there are no maps here".to_owned(),
                _ if maps.len() <= 100 => format!("there are: {}", maps.join(", ")),
                _ => format!("there are {}, among them: {}", maps.len(), maps[..100].join(", ")),
            };
            FileError::NoSuchMap { name: name.to_owned(), advice }
        })
    }

    /// The files on disk that have been read through it, and the places where one was looked for in vain.
    #[cfg(all(feature = "files", feature = "threads"))]
    pub(crate) fn stamps(&self) -> Stamps {
        self.stores.iter().flat_map(|store| store.stamps()).collect()
    }

    /// The archives that were skipped, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Debug for GameFiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "GameFiles({} places)", self.stores.len())
    }
}

impl Store for BTreeMap<String, Vec<u8>> {
    fn has(&self, path: &str) -> bool {
        self.contains_key(path)
    }

    fn read(&self, path: &str) -> Option<Result<Vec<u8>, FileError>> {
        self.get(path).cloned().map(Ok)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.keys().filter(|path| folder_of(path) == folder).cloned().collect()
    }
}

/// The one spelling of a path: lower case, with single forward slashes. None if it could lead outside its store.
pub(crate) fn canonical(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    parts.iter().all(|part| *part != ".." && !part.contains([':', '\0'])).then(|| parts.join("/").to_ascii_lowercase())
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn map_name(path: &str) -> String {
    let name = path.strip_prefix("maps/").unwrap_or(path);
    name.strip_suffix(".bsp").unwrap_or(name).to_owned()
}

/// Reads a stream that says it holds `size` bytes, and trusts it no further than that.
#[cfg(feature = "files")]
fn read_bounded(stream: impl std::io::Read, size: u64) -> std::io::Result<Vec<u8>> {
    use std::io::{Error, Read};
    /// The largest of OpenArena's files has 10 MiB.
    const MAX_FILE_BYTES: u64 = 256 << 20;
    if size > MAX_FILE_BYTES {
        return Err(Error::other(format!("{size} bytes, beyond the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut bytes = Vec::with_capacity(size.min(16 << 20) as usize + 1);
    if stream.take(size + 1).read_to_end(&mut bytes)? as u64 > size {
        return Err(Error::other(format!("it holds more than the {size} bytes it claims")));
    }
    Ok(bytes)
}

#[cfg(feature = "files")]
fn unreadable(path: impl fmt::Display, cause: impl fmt::Display) -> FileError {
    FileError::Unreadable { path: path.to_string(), cause: cause.to_string() }
}
