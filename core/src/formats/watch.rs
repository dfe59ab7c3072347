//! Noting which files something was made from, and how they stood, so that it can be made again when they change.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

/// The most paths that one log holds.
const MOST_PATHS: usize = 1 << 13;

/// When a file or folder was last changed, and its length. `None` if it is not there, or is a pipe or the like.
pub(crate) type Stamp = Option<(SystemTime, u64)>;
pub(crate) type Stamps = BTreeMap<PathBuf, Stamp>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok().filter(|file| file.is_file() || file.is_dir())?;
    Some((file.modified().ok()?, file.len()))
}

/// Paths, each as it stood when it was first looked at.
#[derive(Default)]
pub(crate) struct Log(Mutex<Stamps>);

impl Log {
    pub fn note(&self, path: &Path) {
        let mut stamps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if stamps.len() < MOST_PATHS && !stamps.contains_key(path) {
            stamps.insert(path.to_owned(), stamp(path));
        }
    }

    pub fn stamps(&self) -> Stamps {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

thread_local! {
    static READ: RefCell<Option<Log>> = const { RefCell::new(None) };
}

/// Called for each file that is about to be read by its path.
pub(crate) fn note_read(path: &Path) {
    READ.with_borrow(|log| log.iter().for_each(|log| log.note(path)));
}

/// What `work` gives, and the files that it read, or tried to, on this thread.
pub(crate) fn reads_of<T>(work: impl FnOnce() -> T) -> (T, Stamps) {
    let outer = READ.replace(Some(Log::default()));
    let made = work();
    let stamps = READ.replace(outer).unwrap_or_default().stamps();
    stamps.keys().for_each(|path| note_read(path));
    (made, stamps)
}
