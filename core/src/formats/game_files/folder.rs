//! Loose files, and the order of the archives that lie beside them.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{FileError, GameFiles, Store, archive::Archive, read_bounded, unreadable};
use crate::formats::watch::{Log, Stamps};

pub(super) fn open_game(root: &Path) -> Result<GameFiles, FileError> {
    fs::read_dir(root).map_err(|error| unreadable(root.display(), error))?;
    let mut files = GameFiles { stores: vec![Arc::new(Folder(root.to_owned(), Log::default()))], warnings: Vec::new() };
    let mut names = names_in(root);
    // Upper case, as the game has it, puts `_` after the letters.
    names.sort_by_key(|name| name.to_ascii_uppercase());
    for name in names.iter().rev() {
        let (path, lower) = (root.join(name), name.to_ascii_lowercase());
        if lower.ends_with(".pk3dir") && path.is_dir() {
            files.stores.push(Arc::new(Folder(path, Log::default())));
        } else if lower.ends_with(".pk3") {
            match Archive::open(&path) {
                Ok(archive) => files.stores.push(Arc::new(archive)),
                Err(error) => files.warnings.push(format!("skipped {error}")),
            }
        }
    }
    Ok(files)
}

/// Searched when asked and never walked, since it may be somebody's whole home folder.
struct Folder(PathBuf, Log);

impl Folder {
    fn find(&self, path: &str) -> Option<PathBuf> {
        let found = path.split('/').try_fold(self.0.clone(), |folder, part| {
            let as_spelled = folder.join(part);
            let in_any_case =
                || Some(folder.join(names_in(&folder).iter().find(|name| name.eq_ignore_ascii_case(part))?));
            if as_spelled.exists() { Ok(as_spelled) } else { in_any_case().ok_or(as_spelled) }
        });
        // Maps are listed for a menu, and editors leave their backups among them.
        if path != "maps" {
            self.1.note(found.as_ref().unwrap_or_else(|missing| missing));
        }
        found.ok()
    }
}

impl Store for Folder {
    fn has(&self, path: &str) -> bool {
        self.find(path).is_some_and(|path| path.is_file())
    }

    fn read(&self, path: &str) -> Option<Result<Vec<u8>, FileError>> {
        let path = self.find(path).filter(|path| path.is_file())?;
        crate::formats::output::note_input(&path);
        let bytes = File::open(&path).and_then(|file| read_bounded(&file, file.metadata()?.len()));
        Some(bytes.map_err(|error| unreadable(path.display(), error)))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let names = self.find(folder).map(|found| names_in(&found)).unwrap_or_default();
        names.iter().filter_map(|name| super::canonical(&format!("{folder}/{name}"))).collect()
    }

    fn stamps(&self) -> Stamps {
        self.1.stamps()
    }
}

/// Sorted, so that nothing depends on the file system's own order.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}
