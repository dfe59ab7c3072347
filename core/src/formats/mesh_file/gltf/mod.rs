//! glTF 2.0, as text or in its binary container.

mod accessors;
mod buffers;
#[cfg(feature = "draco")]
mod draco;
mod materials;
mod meshes;
mod meshopt;
mod nodes;

use gltf_json as json;
use serde::Deserialize;

use self::buffers::Buffers;
use super::{Dependencies, Description, Detail, MeshFile, description::Budget};
use crate::formats::text;

/// The parts of a file that a level is made of. The crate's own root refuses empty scenes and newer animations.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Root {
    extensions_required: Vec<String>,
    scene: Option<usize>,
    scenes: Vec<Scene>,
    nodes: Vec<json::Node>,
    meshes: Vec<json::Mesh>,
    accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
    materials: Vec<json::Material>,
    textures: Vec<json::Texture>,
    samplers: Vec<json::texture::Sampler>,
    images: Vec<json::Image>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scene {
    nodes: Vec<usize>,
}

/// The starts of the names of extensions that are read, or that only change looks.
const ACCEPTED_EXTENSIONS: [&str; 11] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_animation_",
    "KHR_technique",
];

const GLTF_1_ERROR: &str = "this is glTF 1; export it as glTF 2.0";
/// An empty object is three bytes in a file and hundreds in memory.
const MOST_OBJECTS: usize = 1 << 22;

/// The JSON, and the binary chunk if there is one.
fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let short = || format!("the file is cut short, after {} bytes", file.len());
    let word = |at: usize| file.get(at..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word) as usize);
    let chunk = |at: usize| file.get(at + 8..)?.get(..word(at)?);
    match word(4).ok_or_else(short)? {
        1 => return Err(GLTF_1_ERROR.to_owned()),
        2 => {}
        version => return Err(format!("this is a .glb of version {version}; export it as glTF 2.0")),
    }
    let text = chunk(12).ok_or_else(short)?;
    let next = 20 + text.len();
    let has_binary = file.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((text, has_binary.then(|| chunk(next).ok_or_else(short)).transpose()?))
}

fn parse(file: &[u8]) -> Result<(Root, Option<&[u8]>), String> {
    let (bytes, binary) = chunks(file)?;
    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    if text.len() > MOST_OBJECTS && text.bytes().filter(|&byte| byte == b'{').count() > MOST_OBJECTS {
        return Err(format!("the file has more than the limit of {MOST_OBJECTS} objects"));
    }
    let root: Root = serde_json::from_str(&text).map_err(|error| {
        let error = error.to_string();
        // glTF 1 has maps where glTF 2 has lists.
        if error.starts_with("invalid type: map, expected a sequence") && text.contains("\"techniques\"") {
            return GLTF_1_ERROR.to_owned();
        }
        format!("its JSON is not glTF 2.0: {error:.300}")
    })?;
    match root.extensions_required.iter().find(|name| !ACCEPTED_EXTENSIONS.iter().any(|start| name.starts_with(start)))
    {
        Some(name) => Err(format!("it requires the extension {name:.80}, which cannot be read; export it without")),
        None => Ok((root, binary)),
    }
}

/// The entry that an index names.
fn entry<'a, T>(list: &'a [T], kind: &str, index: usize) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| format!("it names {kind} {index}, but there are {}", list.len()))
}

/// The path in a URI, unless it holds its own data.
fn path_of(uri: &str) -> Option<String> {
    (!uri.starts_with("data:")).then(|| percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned())
}

pub(super) fn gather(file: &[u8], dependencies: &mut Dependencies) -> Result<(), String> {
    let (root, _) = parse(file)?;
    let mut add = |kind: &str, index: usize, uri: &Option<String>| match uri.as_deref().and_then(path_of) {
        Some(path) => dependencies.add(&path).map(drop).map_err(|cause| format!("{kind} {index}: {cause}")),
        None => Ok(()),
    };
    root.buffers.iter().enumerate().try_for_each(|(index, buffer)| add("buffer", index, &buffer.uri))?;
    materials::images_used(&root).into_iter().try_for_each(|index| add("image", index, &root.images[index].uri))
}

pub(super) fn read(file: &MeshFile, detail: Detail) -> Result<Description<'_>, String> {
    let (root, binary) = parse(&file.bytes.0)?;
    let (buffers, mut out) = (Buffers::new(&root, file, binary), Description::default());
    nodes::read(&buffers, &mut out)?;
    let mappings = materials::read(&buffers, detail, &mut out)?;

    let (mut is_placed, mut budget) = (vec![false; root.meshes.len()], Budget::default());
    out.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| is_placed[mesh] = true);
    let placed = || root.meshes.iter().zip(&is_placed).map(|(mesh, &is)| if is { &mesh.primitives[..] } else { &[] });
    placed().flatten().try_for_each(|primitive| budget.take(meshes::triangles_in(&root, primitive), 0))?;
    let mut reader = meshes::Reader { buffers: &buffers, mappings: &mappings, detail, budget };
    for (index, primitives) in placed().enumerate() {
        let primitives = primitives.iter().filter_map(|primitive| reader.primitive(primitive).transpose());
        out.meshes.push(primitives.collect::<Result<_, _>>().map_err(|cause| {
            let name = root.meshes[index].name.as_ref().map(|name| format!(" (\"{name:.80}\")"));
            format!("mesh {index}{}: {cause}", name.unwrap_or_default())
        })?);
    }
    Ok(out)
}
