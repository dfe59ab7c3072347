//! Which files an output may replace. Every program and binding asks here.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock, PoisonError},
};

use super::{
    disk::{cannot_write, write_atomically},
    stored::Contents,
};

/// Bytes of a file by which its kind is told.
const START_BYTES: u64 = 256;

/// The real paths of the files that the program has read, once it has asked for them to be protected.
static INPUTS: OnceLock<Mutex<BTreeSet<PathBuf>>> = OnceLock::new();

/// A kind of file that is written. It replaces only an empty file or one of its own kind.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    name: &'static str,
    is_own: fn(&[u8]) -> bool,
}

impl Output {
    /// A save.
    pub const SAVE: Self = Self::new("save", |start| Contents::Save.begins(start));
    /// A replay.
    pub const REPLAY: Self = Self::new("replay", |start| Contents::Replay.begins(start));
    /// A picture.
    pub const PNG: Self = Self::new("PNG", |start| start.starts_with(b"\x89PNG"));

    /// A kind of your own. `is_own` is given the first 256 bytes of a file.
    pub const fn new(name: &'static str, is_own: fn(&[u8]) -> bool) -> Self {
        Self { name, is_own }
    }

    /// From now on, no output replaces a file that this process reads through the core. A command calls it first. A
    /// game does not, since it writes again the save that it has loaded.
    pub fn protect_inputs() {
        INPUTS.get_or_init(Mutex::default);
    }

    /// Refuses a path that holds an input or a file of another kind. Pipes and devices hold nothing to lose.
    pub fn check(self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        self.may_replace(path).map_err(|error| cannot_write(path, error))
    }

    /// Checks the path, and writes the file whole or not at all.
    pub fn write(self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.check(&path).and_then(|()| write_atomically(path, bytes))
    }

    fn may_replace(self, path: &Path) -> io::Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        let refuse = |cause: String| Err(io::Error::new(ErrorKind::AlreadyExists, cause + "; choose another name"));
        if let (Some(inputs), Ok(real)) = (INPUTS.get(), fs::canonicalize(path))
            && inputs.lock().unwrap_or_else(PoisonError::into_inner).contains(&real)
        {
            return refuse("this run reads it".to_owned());
        }
        let mut start = Vec::new();
        File::open(path)?.take(START_BYTES).read_to_end(&mut start)?;
        if start.is_empty() || (self.is_own)(&start) {
            return Ok(());
        }
        refuse(format!("a file that is not a {} is there already", self.name))
    }
}

/// Called for each file that is about to be read.
pub(super) fn note_input(path: &Path) {
    if let Some(inputs) = INPUTS.get()
        && let Ok(real) = fs::canonicalize(path)
    {
        inputs.lock().unwrap_or_else(PoisonError::into_inner).insert(real);
    }
}
