//! Reading a file within a limit, and writing one whole or not at all.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Read, Write},
    path::Path,
    sync::{
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use super::text::printable;

/// How long a named pipe may lack a program at its other end.
const PIPE_PATIENCE: Duration = Duration::from_secs(3);

/// Reads a file, pipe or device of up to `most` bytes. Errors do not name it.
pub(crate) fn read_file(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    read_signed_file(path, most, b"")
}

/// The same, but of a file that does not start with `signature` it gives only that many bytes.
pub(crate) fn read_signed_file(path: &Path, most: usize, signature: &[u8]) -> io::Result<Vec<u8>> {
    super::watch::note_read(path);
    super::output::note_input(path);
    let (file, mut start) = (open(path, File::options().read(true))?, Vec::new());
    (&file).take(signature.len() as u64).read_to_end(&mut start)?;
    if start != signature {
        return Ok(start);
    }
    let length = file.metadata().map_or(0, |file| file.len());
    read_at_most(signature.chain(file), length, most)
}

/// Reads up to `most` bytes from the file that a command line names, or from standard input if that is `-`. It also
/// gives the name to use in messages, which its own errors do.
#[cfg(feature = "cli")]
pub fn read_argument(path: &Path, most: usize) -> io::Result<(String, Vec<u8>)> {
    let (name, read) = match path.to_str() {
        Some("-") => ("standard input".to_owned(), read_at_most(io::stdin(), 0, most)),
        _ => (printable(&path.display().to_string()), read_file(path, most)),
    };
    let bytes = read.map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?;
    Ok((name, bytes))
}

/// `length` is what is known of it beforehand.
fn read_at_most(mut input: impl Read, length: u64, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if length <= most as u64 {
        bytes.try_reserve_exact(length as usize)?;
        (&mut input).take(most as u64).read_to_end(&mut bytes)?;
        if bytes.len() < most || input.read(&mut [0])? == 0 {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("larger than the limit of {} MiB", most >> 20)))
}

/// Opening a named pipe waits for its other end, which may never come.
fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    if !fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        return options.open(path);
    }
    let ((send, opened), options, own_path) = (mpsc::channel(), options.clone(), path.to_owned());
    thread::Builder::new().spawn(move || send.send(options.open(own_path)))?;
    opened.recv_timeout(PIPE_PATIENCE).unwrap_or_else(|_| {
        // Opening both ends for a moment unblocks the thread.
        drop(File::options().read(true).write(true).open(path));
        Err(io::Error::new(ErrorKind::TimedOut, "it is a pipe with no program at its other end"))
    })
}

/// Replaces the file at `path` with `bytes`. On failure the old file stays as it was, and the error names the path.
///
/// A link is followed, and a pipe or device such as `/dev/stdout` is written in place.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    replace(path, bytes.as_ref()).map_err(|error| cannot_write(path, error))
}

pub(super) fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", printable(&path.display().to_string())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return open(path, File::options().write(true))?.write_all(bytes);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft_name = format!(".gardariki-{}-{}.tmp", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let draft_path = path.with_file_name(draft_name);
    let mut draft = File::create_new(&draft_path)?;
    let written = old
        .map_or(Ok(()), |old| draft.set_permissions(old.permissions()))
        .and_then(|()| draft.write_all(bytes))
        .and_then(|()| draft.sync_all());
    drop(draft);
    written.and_then(|()| fs::rename(&draft_path, &path)).inspect_err(|_| {
        // The first error is the one worth reporting.
        let _ = fs::remove_file(&draft_path);
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.bin");
        write_atomically(&path, b"a longer first version").unwrap();
        write_atomically(&path, b"second").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_of_just_the_limit_is_read() {
        assert_eq!(read_at_most(&b"four"[..], 0, 4).unwrap(), b"four");
        assert_eq!(read_at_most(&b"four"[..], 0, 3).unwrap_err().kind(), ErrorKind::FileTooLarge);
    }

    #[test]
    fn a_failure_names_the_path() {
        let folder = tempfile::tempdir().unwrap();
        let error = write_atomically(folder.path().join("absent/out.bin"), b"x").unwrap_err();
        assert!(error.to_string().contains("out.bin"), "{error}");
    }
}
