//! The bytes on the socket: a greeting each way, then messages.
//!
//! A message is postcard, cut into chunks. Each chunk starts with its length as four little-endian bytes, whose top
//! bit says that another follows. Memory is only taken as chunks arrive, so a false length costs nothing.

use std::{
    io::{self, ErrorKind, Read, Write},
    os::unix::net::UnixStream,
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};

const MAGIC: &[u8; 12] = b"gardariki\0\0\0";
/// postcard does not describe itself, so both ends must be of one release. This tells builds of a release apart.
const PROTOCOL: u32 = 2;
const GREETING: Duration = Duration::from_secs(10);
const CHUNK_BYTES: usize = 256 << 10;
const MORE: u32 = 1 << 31;

/// The largest message from a viewer. A drawn outline has a few kilobytes.
pub(super) const MOST_FROM_VIEWER: usize = 1 << 20;
/// The largest message to a viewer: a map or file at its own limit, with room for what goes with it.
pub(super) const MOST_TO_VIEWER: usize = 2064 << 20;

pub(super) fn nonsense(what: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what.to_string())
}

fn version() -> String {
    format!("{} (protocol {PROTOCOL})", env!("CARGO_PKG_VERSION"))
}

/// Says who we are, and checks that the other end is the same. This part never changes.
pub(super) fn greet(mut stream: &UnixStream) -> io::Result<()> {
    stream.set_read_timeout(Some(GREETING))?;
    let mut ours = [0; 64];
    let text = [MAGIC, version().as_bytes()].concat();
    ours[..text.len()].copy_from_slice(&text);
    stream.write_all(&ours)?;
    let mut theirs = [0; 64];
    stream.read_exact(&mut theirs[..MAGIC.len()])?;
    if !theirs.starts_with(MAGIC) {
        return Err(nonsense("it is not a Gardariki socket"));
    }
    stream.read_exact(&mut theirs[MAGIC.len()..])?;
    if theirs != ours {
        let theirs =
            crate::formats::text::printable(String::from_utf8_lossy(&theirs[MAGIC.len()..]).trim_matches('\0'));
        return Err(nonsense(format!("it runs version {theirs}, and this is {}", version())));
    }
    stream.set_read_timeout(None)
}

pub(super) fn write(stream: &mut impl Write, message: &impl Serialize, most: usize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(nonsense)?;
    if bytes.len() > most {
        return Err(io::Error::new(ErrorKind::InvalidInput, too_large(most)));
    }
    let last = bytes.len().saturating_sub(1) / CHUNK_BYTES;
    for (index, chunk) in bytes.chunks(CHUNK_BYTES).enumerate() {
        let header = chunk.len() as u32 | if index < last { MORE } else { 0 };
        stream.write_all(&[&header.to_le_bytes(), chunk].concat())?;
    }
    Ok(())
}

pub(super) fn read<T: DeserializeOwned>(stream: &mut impl Read, most: usize) -> io::Result<T> {
    let mut bytes = Vec::new();
    loop {
        let mut header = [0; 4];
        stream.read_exact(&mut header)?;
        let header = u32::from_le_bytes(header);
        let (start, length) = (bytes.len(), (header & !MORE) as usize);
        if !(1..=CHUNK_BYTES).contains(&length) {
            return Err(nonsense(format!("a chunk of {length} bytes")));
        }
        if start + length > most {
            return Err(too_large(most));
        }
        bytes.resize(start + length, 0);
        stream.read_exact(&mut bytes[start..])?;
        if header & MORE == 0 {
            return postcard::from_bytes(&bytes).map_err(|error| nonsense(format!("a damaged message: {error}")));
        }
    }
}

fn too_large(most: usize) -> io::Error {
    nonsense(format!("a message beyond the limit of {} MiB", most >> 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_of_every_size_come_back_and_the_limit_holds_both_ways() {
        for length in [0, 1, CHUNK_BYTES - 4, CHUNK_BYTES - 3, CHUNK_BYTES - 2, 3 * CHUNK_BYTES] {
            let (message, mut bytes) = ("x".repeat(length), Vec::new());
            write(&mut bytes, &message, MOST_FROM_VIEWER).unwrap();
            let mut rest = &bytes[..];
            assert_eq!(read::<String>(&mut rest, MOST_FROM_VIEWER).unwrap(), message);
            assert!(rest.is_empty());
            assert!(read::<String>(&mut &bytes[..], length).is_err());
            assert!(write(&mut bytes, &message, length).is_err());
        }
    }
}
