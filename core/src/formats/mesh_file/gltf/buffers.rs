//! The bytes of buffers and their views, unpacked when they are first needed.

use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
};

use super::{Root, entry, meshopt, path_of};
use crate::formats::mesh_file::{MOST_BYTES, MeshFile};

type Lazy<T> = OnceCell<Result<T, String>>;

pub(super) struct Buffers<'root, 'file> {
    pub root: &'root Root,
    file: &'file MeshFile,
    binary: Option<&'file [u8]>,
    buffers: Vec<Lazy<Cow<'file, [u8]>>>,
    unpacked_views: Vec<Lazy<Vec<u8>>>,
    /// Bytes that may still be unpacked or copied.
    room: Cell<usize>,
}

impl<'root, 'file> Buffers<'root, 'file> {
    pub fn new(root: &'root Root, file: &'file MeshFile, binary: Option<&'file [u8]>) -> Self {
        let buffers = vec![OnceCell::new(); root.buffers.len()];
        let unpacked_views = vec![OnceCell::new(); root.buffer_views.len()];
        Self { root, file, binary, buffers, unpacked_views, room: Cell::new(MOST_BYTES) }
    }

    /// What a URI holds or names. `None` if that is a file which is missing.
    pub fn at_uri(&self, uri: &str) -> Result<Option<Cow<'file, [u8]>>, String> {
        if let Some(path) = path_of(uri) {
            return Ok(self.file.named(&path).map(Cow::Borrowed));
        }
        let data = data_url::DataUrl::process(uri).ok().and_then(|url| url.decode_to_vec().ok());
        data.map(|(bytes, _)| Some(Cow::Owned(bytes))).ok_or_else(|| "its data URI is damaged".to_owned())
    }

    pub fn charge_bytes(&self, bytes: usize) -> Result<(), String> {
        let left = self.room.get().checked_sub(bytes);
        let left =
            left.ok_or_else(|| format!("the file unpacks to more than the limit of {} MiB", MOST_BYTES >> 20))?;
        self.room.set(left);
        Ok(())
    }

    /// A run of a buffer's bytes.
    pub fn part(&self, index: usize, offset: u64, length: u64) -> Result<&[u8], String> {
        let uri = &entry(&self.root.buffers, "buffer", index)?.uri;
        let bytes = self.buffers[index].get_or_init(|| match uri {
            Some(uri) => self.at_uri(uri)?.ok_or_else(|| {
                format!("no file \"{}\"; put it beside the .gltf, or export a .glb", path_of(uri).unwrap_or_default())
            }),
            None => self.binary.filter(|_| index == 0).map(Cow::Borrowed).ok_or_else(|| "it has no data".to_owned()),
        });
        let bytes = bytes.as_ref().map_err(|cause| format!("buffer {index}: {cause}"))?;
        let part = || bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?);
        part().ok_or_else(|| format!("{length} bytes from {offset} reach beyond the {} of buffer {index}", bytes.len()))
    }

    pub fn view(&self, index: usize) -> Result<&[u8], String> {
        let view = entry(&self.root.buffer_views, "buffer view", index)?;
        let names = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
        let bytes = match names.iter().find_map(|&name| view.extensions.as_ref()?.others.get(name)) {
            Some(packing) => self.unpacked_views[index]
                .get_or_init(|| meshopt::unpack(packing, self))
                .as_deref()
                .map_err(String::clone),
            None => self.part(view.buffer.value(), view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0),
        };
        bytes.map_err(|cause| format!("buffer view {index}: {cause}"))
    }
}
