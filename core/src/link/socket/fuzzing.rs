//! The socket's two ends without the socket, for the fuzzer.

use super::packets::{FromViewer, Shapes, ToViewer};
use crate::{
    formats::GameFiles,
    link::{Request, Update},
};

/// The requests in a viewer's messages. Its questions are answered from `files`.
pub fn requests(mut bytes: &[u8], files: &GameFiles) -> Vec<Request> {
    let mut requests = Vec::new();
    while let Ok((packet, rest)) = postcard::take_from_bytes(bytes) {
        match packet {
            FromViewer::Request(request) => requests.push(request),
            FromViewer::Question(question) => drop(super::assets::answer(files, &question)),
        }
        bytes = rest;
    }
    requests
}

/// The updates in a server's messages, up to the first that is refused.
pub fn updates(mut bytes: &[u8]) -> Vec<Update> {
    let mut shapes = Shapes::default();
    let next = || {
        let packet: ToViewer;
        (packet, bytes) = postcard::take_from_bytes(bytes).ok()?;
        shapes.unpack(packet, GameFiles::default).ok()
    };
    std::iter::from_fn(next).collect()
}

/// What [`requests`] reads.
pub fn bytes_of_request(request: Request) -> Vec<u8> {
    postcard::to_stdvec(&FromViewer::Request(request)).unwrap_or_default()
}

/// What [`updates`] reads.
pub fn bytes_of_updates(updates: impl IntoIterator<Item = Update>) -> Vec<u8> {
    let mut shapes = Shapes::default();
    updates.into_iter().flat_map(|update| postcard::to_stdvec(&shapes.pack(update)).unwrap_or_default()).collect()
}
