//! Writing a file whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    sync::atomic::{AtomicU32, Ordering},
};

/// Replaces the file at `path` with `bytes`. On failure the old file stays as it was, and the error names the path.
///
/// A link is followed, and a pipe or device such as `/dev/stdout` is written in place.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    replace(path, bytes.as_ref()).map_err(|error| {
        let shown = super::text::printable(&path.display().to_string());
        io::Error::new(error.kind(), format!("cannot write {shown}: {error}"))
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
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
    fn a_failure_names_the_path() {
        let folder = tempfile::tempdir().unwrap();
        let error = write_atomically(folder.path().join("absent/out.bin"), b"x").unwrap_err();
        assert!(error.to_string().contains("out.bin"), "{error}");
    }
}
