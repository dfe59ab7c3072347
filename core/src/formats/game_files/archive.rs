//! A pk3: a zip archive that several threads can unpack from at once.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use zip::ZipArchive;

use super::{FileError, Store, canonical, folder_of, read_bounded, unreadable};

/// An archive may unpack to so many bytes, and so many times its own size more. OpenArena's reach 3.4 times.
const FREE_BYTES: u64 = 256 << 20;
const MAX_RATIO: u64 = 32;
/// An entry with a longer name is left out.
const MAX_NAME_BYTES: usize = 1024;

pub(super) struct Archive {
    path: PathBuf,
    zip: ZipArchive<Reopening>,
    /// Each file's place in the archive.
    entries: BTreeMap<String, usize>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        crate::formats::watch::note_read(path);
        let metadata = path.metadata().map_err(|error| unreadable(path.display(), error))?;
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(unreadable(path.display(), "not a regular file"));
        }
        let absolute = std::path::absolute(path).map_err(|error| unreadable(path.display(), error))?;
        let zip = ZipArchive::new(Reopening { path: absolute, file: None })
            .map_err(|error| unreadable(path.display(), format!("not a readable pk3: {error}")))?;
        // Entries can overlap, so their packed sizes count too.
        let entries = (0..zip.len()).filter_map(|place| zip.by_index_data(place).ok());
        let total = entries.fold(0, |sum: u64, entry| sum.saturating_add(entry.size().max(entry.compressed_size())));
        if total > FREE_BYTES + MAX_RATIO * metadata.len() {
            let limit = format!("{} MiB and {MAX_RATIO} times its own size", FREE_BYTES >> 20);
            return Err(unreadable(
                path.display(),
                format!("it unpacks to {total} bytes, beyond the limit of {limit}"),
            ));
        }
        let files = zip.file_names_raw().enumerate();
        let files = files.filter(|(_, name)| !name.ends_with(b"/") && name.len() <= MAX_NAME_BYTES);
        let entries =
            files.filter_map(|(place, name)| Some((canonical(&String::from_utf8_lossy(name))?, place))).collect();
        // The clone has no open file, so a folder of a thousand archives does not use up the process's allowance.
        Ok(Self { path: path.to_owned(), zip: zip.clone(), entries })
    }

    fn unpack(&self, place: usize) -> io::Result<Vec<u8>> {
        let mut zip = self.zip.clone();
        let entry = zip.by_index(place)?;
        let size = entry.size();
        read_bounded(entry, size)
    }
}

impl Store for Archive {
    fn has(&self, path: &str) -> bool {
        self.entries.contains_key(path)
    }

    fn read(&self, path: &str) -> Option<Result<Vec<u8>, FileError>> {
        let bytes = self.unpack(*self.entries.get(path)?);
        Some(bytes.map_err(|error| unreadable(format!("{path} in {}", self.path.display()), error)))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let mut inside: Vec<_> = self.entries.iter().filter(|(path, _)| folder_of(path) == folder).collect();
        inside.sort_by_key(|(_, place)| **place);
        inside.into_iter().map(|(path, _)| path.clone()).collect()
    }
}

/// A file that each clone opens afresh when first used, and so has its own position.
struct Reopening {
    path: PathBuf,
    file: Option<BufReader<File>>,
}

impl Reopening {
    fn file(&mut self) -> io::Result<&mut BufReader<File>> {
        match &mut self.file {
            Some(file) => Ok(file),
            closed => Ok(closed.insert(BufReader::new(File::open(&self.path)?))),
        }
    }
}

impl Clone for Reopening {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), file: None }
    }
}

impl Read for Reopening {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file()?.read(buffer)
    }
}

impl Seek for Reopening {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file()?.seek(to)
    }

    /// Unlike a seek, this keeps the buffer.
    fn stream_position(&mut self) -> io::Result<u64> {
        self.file()?.stream_position()
    }
}
