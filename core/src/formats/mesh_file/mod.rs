//! Files of triangles, as modelling tools export them: glTF, OBJ and height maps.

// Each reader is behind a feature, and what they share is unused without them.
#![cfg_attr(not(all(feature = "gltf", feature = "obj")), allow(dead_code))]

mod description;
#[cfg(feature = "files")]
mod disk;
#[cfg(feature = "gltf")]
mod gltf;
mod heightmap;
pub mod marks;
#[cfg(feature = "obj")]
mod obj;
pub(crate) mod rigging;

use std::{collections::BTreeMap, sync::Arc};

pub(crate) use description::{Alpha, Description, Detail, EncodedImage, FileMaterial, MOST_TRIANGLES, Node, Primitive};
#[cfg(feature = "files")]
pub(crate) use disk::Folders;
pub(crate) use heightmap::Heights;
pub(crate) use marks::Collision;
use serde::{Deserialize, Serialize};

use super::{
    FileError, GameFiles,
    stored::{Bytes, Fnv},
    text::{decode_lossy, refuse_zeros},
};

/// Bytes in a file and all that it names.
const MOST_BYTES: usize = (2 << 30) - 1;
/// The most files that one file may name.
const MOST_NAMED: usize = 1 << 14;

const NO_KIND: &str = "this is not a glTF, an OBJ or a PNG height map";

/// The files that a scene's shapes name, by the paths that it gives.
pub(crate) type MeshFiles = BTreeMap<String, Arc<MeshFile>>;

/// A file's bytes with those of the buffers, material libraries and images that it names. It never needs the disk again.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeshFile {
    bytes: Bytes,
    /// By their paths from the file's folder. Those that were not found are left out.
    named: BTreeMap<String, Bytes>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Gltf,
    Obj,
    Png,
}

/// Gives the bytes at a path from a file's folder, `None` if nothing is there, or the reason why it may not be read.
type Fetch<'a> = dyn Fn(&str) -> Result<Option<Vec<u8>>, String> + 'a;

/// The first words of a file, if it is text.
fn start_of(bytes: &[u8]) -> String {
    decode_lossy(&bytes[..bytes.len().min(4096)]).trim_ascii_start().chars().take(300).collect()
}

/// Refuses the formats of modelling tools that cannot be read, naming the format and what to export.
pub(crate) fn refuse_foreign(bytes: &[u8]) -> Result<(), String> {
    let start = start_of(bytes);
    if ["<!doctype html", "<html"].iter().any(|tag| start.to_ascii_lowercase().contains(tag)) && start.starts_with('<')
    {
        return Err("this is a web page (HTML), as a failed download leaves; fetch the file itself".to_owned());
    }
    let starts = [
        ("Kaydara FBX", "an FBX"),
        ("; FBX", "an FBX"),
        ("BLENDER", "Blender's own file"),
        ("PXR-USDC", "a USD file"),
        ("#usda", "a USD file"),
        ("ply\n", "a PLY file"),
        ("ply\r", "a PLY file"),
    ];
    let kind = starts.iter().find(|(known, _)| start.starts_with(known)).map(|it| it.1);
    match kind.or((start.contains("<?xml") && start.contains("<COLLADA")).then_some("a COLLADA file")) {
        Some(kind) => {
            Err(format!("this is {kind}, which cannot be read; export it as glTF 2.0 (.glb), as Blender can"))
        }
        None => Ok(()),
    }
}

/// The contents say what a file is, as names often lie. An OBJ has no signature.
fn format_of(bytes: &[u8]) -> Result<Format, String> {
    let text = start_of(bytes);
    refuse_foreign(bytes)?;
    match bytes {
        [b'I', b'B', b'S', b'P', ..] => Err("this is a compiled map; a scene names one with `map`".to_owned()),
        [b'g', b'l', b'T', b'F', ..] => Ok(Format::Gltf),
        [0x89, b'P', b'N', b'G', ..] => Ok(Format::Png),
        _ if text.starts_with('{') => Ok(Format::Gltf),
        _ if text.is_empty() && bytes.len() <= 4096 => Err("the file is empty".to_owned()),
        _ if text.starts_with("version https://git-lfs") => {
            Err("this is a Git LFS pointer; fetch the file itself with `git lfs pull`".to_owned())
        }
        _ if text.bytes().take(64).any(|byte| (1..9).contains(&byte)) => Err(format!("{NO_KIND}; export one of those")),
        _ => refuse_zeros(text.get(..64).unwrap_or(&text))
            .map(|()| Format::Obj)
            .map_err(|error| format!("{NO_KIND}: {}", error.cause())),
    }
}

impl MeshFile {
    /// A file among a game's.
    pub fn find(path: &str, files: &GameFiles) -> Result<Self, String> {
        match files.read(path) {
            Ok(bytes) => Self::among(path, bytes, files),
            Err(FileError::Missing(_)) => Err("no such file".to_owned()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// A file whose bytes are at hand, and which would be at `path` among a game's files.
    pub fn among(path: &str, bytes: Vec<u8>, files: &GameFiles) -> Result<Self, String> {
        Self::gather(bytes, &|named| {
            let whole = beside(path, named);
            if is_absolute(named) || whole.starts_with("..") {
                return Err(outside_folders_error(named));
            }
            let whole = if files.contains(&whole) { whole } else { beside("", named) };
            match files.read(&whole) {
                Ok(bytes) => Ok(Some(bytes)),
                Err(FileError::Missing(_)) => Ok(None),
                Err(error) => Err(error.to_string()),
            }
        })
    }

    /// A file that a host reads for us. What it names stays below its own folder, or below the one that `read` starts at.
    pub fn fetched(path: &str, read: fn(&str) -> Option<Vec<u8>>) -> Result<Self, String> {
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        Self::gather(read(path).ok_or("no such file")?, &|named| {
            let tidy = beside("", named);
            if is_absolute(named)
                || tidy.starts_with("..") && (is_absolute(path) || beside(path, named).starts_with(".."))
            {
                return Err(outside_folders_error(named));
            }
            Ok(read(&format!("{folder}{tidy}")))
        })
    }

    fn gather(bytes: Vec<u8>, fetch: &Fetch) -> Result<Self, String> {
        let mut dependencies = Dependencies { named: BTreeMap::new(), bytes: bytes.len(), asked: 0, fetch };
        match format_of(&bytes)? {
            #[cfg(feature = "gltf")]
            Format::Gltf => gltf::gather(&bytes, &mut dependencies)?,
            #[cfg(feature = "obj")]
            Format::Obj => obj::gather(&bytes, &mut dependencies)?,
            _ => _ = &mut dependencies,
        }
        Ok(Self { bytes: Bytes(bytes), named: dependencies.named })
    }

    /// Its meshes and where they stand.
    #[allow(unreachable_patterns, unused_variables)]
    pub fn describe(&self, detail: Detail) -> Result<Description<'_>, String> {
        match format_of(&self.bytes.0)? {
            #[cfg(feature = "gltf")]
            Format::Gltf => gltf::read(self, detail),
            #[cfg(feature = "obj")]
            Format::Obj => obj::read(self, detail),
            _ => Err("this program was built without the `gltf` or the `obj` feature, which reads it".to_owned()),
        }
    }

    /// Its bones and clips, and with `meshes` also what they move.
    #[allow(unused_variables)]
    pub fn rigging(&self, meshes: bool) -> Result<rigging::Rigging, String> {
        match format_of(&self.bytes.0)? {
            #[cfg(feature = "gltf")]
            Format::Gltf => gltf::read_rigging(self, meshes),
            #[cfg(not(feature = "gltf"))]
            Format::Gltf => Err("this program was built without the `gltf` feature, which reads it".to_owned()),
            _ => Err("this is no glTF; export the figure as glTF 2.0 (.glb)".to_owned()),
        }
    }

    /// Only the materials and images of a file whose [`Self::rigging`] has been read.
    pub fn materials(&self) -> Description<'_> {
        #[cfg(feature = "gltf")]
        return gltf::read_materials(self).unwrap_or_default();
        #[cfg(not(feature = "gltf"))]
        Description::default()
    }

    /// Its samples, if it is a height map.
    pub fn heights(&self) -> Result<Heights, String> {
        Heights::of_png(&self.bytes.0)
    }

    pub fn is_image(&self) -> bool {
        format_of(&self.bytes.0) == Ok(Format::Png)
    }

    /// Pixels across and down, as a PNG's first chunk says.
    #[cfg(feature = "files")]
    pub fn image_size(&self) -> Option<[u32; 2]> {
        let side =
            |at: usize| self.bytes.0.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&it| u32::from_be_bytes(it));
        self.is_image().then(|| [side(16), side(20)])
    }

    /// Its bytes and those of all that it names.
    pub fn size(&self) -> usize {
        self.named.values().chain([&self.bytes]).map(|bytes| bytes.0.len()).sum()
    }

    /// A hash of the file and its buffers, without images or materials. Saves hold it, so it must never change.
    pub fn fingerprint(&self) -> u64 {
        let looks = [".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".mtl"];
        let is_shape = |path: &str| !looks.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending));
        let mut hash = Fnv(Fnv::of(&self.bytes.0));
        self.named.iter().filter(|(path, _)| is_shape(path)).for_each(|(_, bytes)| hash.mix(&Fnv::of(&bytes.0)));
        hash.0
    }

    fn named(&self, path: &str) -> Option<&[u8]> {
        self.named.get(path).map(|bytes| &bytes.0[..])
    }
}

/// The files that a file names, as they are fetched.
struct Dependencies<'a> {
    named: BTreeMap<String, Bytes>,
    bytes: usize,
    asked: usize,
    fetch: &'a Fetch<'a>,
}

impl Dependencies<'_> {
    /// Fetches what a level cannot do without. A path that leaves its folders is an error.
    fn add(&mut self, path: &str) -> Result<Option<&[u8]>, String> {
        self.keep(path, |fetch| fetch(path))
    }

    /// Fetches a texture or a material library, which the file at `owner` names. Exporters write where it was on the
    /// artist's own drive, so if it may not be had at its path, it is looked for by the end of that.
    fn add_look(&mut self, owner: &str, path: &str) -> Result<Option<&[u8]>, String> {
        let mut parts = path.rsplit(['/', '\\', ':']);
        let (name, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let ends = [format!("{folder}/{name}"), name.to_owned(), format!("textures/{name}")];
        let mut places = vec![path.to_owned()];
        for place in ends.iter().flat_map(|end| [beside(owner, end), beside("", end)]) {
            places.extend((!places.contains(&place)).then_some(place));
        }
        self.keep(path, |fetch| Ok(places.iter().find_map(|place| fetch(place).ok()?)))
    }

    fn keep(
        &mut self,
        path: &str,
        find: impl FnOnce(&Fetch) -> Result<Option<Vec<u8>>, String>,
    ) -> Result<Option<&[u8]>, String> {
        if !self.named.contains_key(path) {
            self.asked += 1;
            if self.asked > MOST_NAMED {
                return Err(format!("it names more than {MOST_NAMED} files"));
            }
            let Some(bytes) = find(self.fetch)? else { return Ok(None) };
            self.bytes = self.bytes.saturating_add(bytes.len());
            if self.bytes > MOST_BYTES {
                return Err(format!("with what it names, it is larger than the limit of {} MiB", MOST_BYTES >> 20));
            }
            self.named.insert(path.to_owned(), Bytes(bytes));
        }
        Ok(self.named.get(path).map(|bytes| &bytes.0[..]))
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(':')
}

/// The path of what the file at `owner` calls `named`, with forward slashes, and with `..` at its start only.
fn beside(owner: &str, named: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    let folder = owner.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder);
    for part in folder.split(['/', '\\']).chain(named.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn outside_folders_error(path: &str) -> String {
    format!("the path \"{path}\" leaves the level's folders; move that file beside the level, or export a .glb")
}

fn missing_texture(path: &str) -> String {
    format!(
        "no texture \"{path}\" in the level's folders, so checks are drawn; put it beside the level, or export a .glb with its images packed"
    )
}
