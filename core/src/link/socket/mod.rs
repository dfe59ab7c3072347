//! The link over a Unix socket, so that viewers in other processes can join a simulation and leave it.
//!
//! What passes is the channels' own requests and messages. There is no TCP listener: only the socket's owner can open
//! it, and SSH is what brings the owner to the machine.

#[cfg(unix)]
mod assets;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(unix)]
mod listener;
#[cfg(unix)]
mod packets;
#[cfg(unix)]
mod remote;
#[cfg(unix)]
mod server;
#[cfg(all(test, unix, feature = "files"))]
mod tests;
#[cfg(unix)]
mod wire;

use std::{io, path::Path};

use super::{Client, Handle};
use crate::formats::text::printable;

/// An open socket. Dropping it sends the viewers away and removes the file.
#[must_use = "the socket closes when this is dropped"]
pub struct Server {
    #[cfg(unix)]
    _open: server::Open,
}

impl Handle {
    /// Lets viewers join through a Unix socket at `path`, which only this user can open.
    ///
    /// No tick ever waits for a viewer. A slow one skips frames, and one that sends nonsense is dropped. Of the
    /// stage's files they can read only images, shader scripts and models.
    pub fn serve(&self, path: impl AsRef<Path>) -> io::Result<Server> {
        let path = path.as_ref();
        open(path, self.clone()).map_err(|error| failure("serve on", path, &error))
    }
}

/// Joins the simulation that is served at `path`. The client is like any other, and its stage's files are the server's.
pub fn attach(path: impl AsRef<Path>) -> io::Result<Client> {
    let path = path.as_ref();
    connect(path).map_err(|error| failure("attach to", path, &error))
}

fn failure(doing: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), printable(&format!("cannot {doing} {}: {error}", path.display())))
}

#[cfg(unix)]
use remote::connect;

#[cfg(unix)]
fn open(path: &Path, link: Handle) -> io::Result<Server> {
    Ok(Server { _open: server::Open::new(path, link)? })
}

#[cfg(not(unix))]
fn open(path: &Path, _: Handle) -> io::Result<Server> {
    connect(path).map(|_| Server {})
}

#[cfg(not(unix))]
fn connect(_: &Path) -> io::Result<Client> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system has no Unix sockets"))
}
