//! Reading a file from disk with what it names, and nothing from outside the level's folders.

use std::path::{Component, Path, PathBuf};

use super::{MOST_BYTES, MeshFile, beside, is_absolute, outside_folders_error};
use crate::formats::{GameFiles, disk::read_file};

/// Where a level may read: below the folder of the file itself, and below these.
pub(crate) struct Folders<'a> {
    pub roots: Vec<PathBuf>,
    /// Asked for what is not beside the file.
    pub assets: &'a GameFiles,
}

impl Folders<'_> {
    pub fn open(&self, path: &Path) -> Result<MeshFile, String> {
        // A device never ends, and has no length to be refused by.
        let most = if path.is_file() { MOST_BYTES } else { 256 << 20 };
        let bytes = read_file(path, most).map_err(|error| error.to_string())?;
        let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
        let folder = path.parent().and_then(real).unwrap_or_default();
        let roots: Vec<_> = self.roots.iter().filter_map(|root| real(root)).chain([folder.clone()]).collect();
        let is_inside = |path: &Path| roots.iter().any(|root| root.has_root() && path.starts_with(root));
        MeshFile::gather(bytes, &|named| {
            let tidy = beside("", named);
            let find = |folder: &PathBuf| {
                let place = follow(folder, Path::new(&tidy));
                // A link may lead out too.
                let found = place.canonicalize().ok();
                if is_absolute(named) || !is_inside(&place) || found.as_ref().is_some_and(|found| !is_inside(found)) {
                    return Err(outside_folders_error(named));
                }
                Ok(found.filter(|found| found.is_file()))
            };
            let mut found = find(&folder)?;
            if found.is_none() && !tidy.starts_with("..") {
                let in_roots: Vec<_> = roots.iter().filter(|root| root.is_dir()).map(find).collect::<Result<_, _>>()?;
                if let Ok(bytes) = self.assets.read(&tidy) {
                    return Ok(Some(bytes));
                }
                found = in_roots.into_iter().flatten().next();
            }
            found.map(|found| read_file(&found, MOST_BYTES).map_err(|error| format!("{named}: {error}"))).transpose()
        })
    }
}

/// Files that were made on Windows often get the case of a name wrong.
fn follow(folder: &Path, path: &Path) -> PathBuf {
    let mut place = folder.to_owned();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = place.pop(),
            _ if place.join(part).exists() => place.push(part),
            _ => {
                let names = place.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
                let alike = names.filter(|name| name.eq_ignore_ascii_case(part)).min();
                place.push(alike.as_deref().unwrap_or(part.as_os_str()));
            }
        }
    }
    place
}
