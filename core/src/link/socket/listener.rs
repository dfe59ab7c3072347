//! A socket file that only its owner can open, from the moment it exists.

use std::{
    fs::{self, DirBuilder, Permissions},
    io::{self, ErrorKind},
    os::unix::{
        fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt},
        net::{SocketAddr, UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    sync::atomic::{AtomicU32, Ordering},
};

/// Removes the file when dropped, unless another has taken its place.
pub(super) struct SocketFile {
    path: PathBuf,
    identity: (u64, u64),
}

pub(super) fn bind(path: &Path) -> io::Result<(UnixListener, SocketFile)> {
    static BOUND: AtomicU32 = AtomicU32::new(0);
    let too_long = |_| io::Error::new(ErrorKind::InvalidInput, "a socket's path must be shorter than 90 bytes or so");
    SocketAddr::from_pathname(path).map_err(too_long)?;
    if let Ok(old) = fs::symlink_metadata(path) {
        if !old.file_type().is_socket() {
            return Err(io::Error::new(ErrorKind::AlreadyExists, "something that is not a socket is there already"));
        }
        // A socket that refuses was left by a server that was killed.
        if !UnixStream::connect(path).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused) {
            return Err(io::Error::new(ErrorKind::AddrInUse, "another program is serving there"));
        }
    }
    // The umask belongs to the whole process, so the socket is made in a closed folder and moved out.
    let folder = path.with_file_name(format!(".{:x}-{}", std::process::id(), BOUND.fetch_add(1, Ordering::Relaxed)));
    let draft = folder.join("s");
    let address = SocketAddr::from_pathname(&draft).map_err(too_long)?;
    DirBuilder::new().mode(0o700).create(&folder)?;
    let bound = UnixListener::bind_addr(&address).and_then(|listener| {
        fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
        let (identity, absolute) = (identity(&draft)?, std::path::absolute(path)?);
        fs::rename(&draft, path)?;
        Ok((listener, SocketFile { path: absolute, identity }))
    });
    _ = fs::remove_file(&draft);
    _ = fs::remove_dir(&folder);
    bound
}

fn identity(path: &Path) -> io::Result<(u64, u64)> {
    fs::symlink_metadata(path).map(|file| (file.dev(), file.ino()))
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if identity(&self.path).is_ok_and(|identity| identity == self.identity) {
            _ = fs::remove_file(&self.path);
        }
    }
}
