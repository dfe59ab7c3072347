//! glTF 2.0, as text or in its binary container.

mod accessors;
mod buffers;
mod clips;
#[cfg(feature = "draco")]
mod draco;
mod figure;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod numbers;
mod physics;
mod posing;
mod recipes;

use gltf_json as json;
use serde::Deserialize;

use self::buffers::Buffers;
use super::{Dependencies, Description, Detail, MeshFile, rigging::Rigging};
use crate::formats::text;

/// The parts of a file that a level or a figure is made of. The crate's own root refuses empty scenes and newer animations.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Root {
    asset: Option<Asset>,
    extensions_required: Vec<String>,
    extensions: Option<physics::Shapes>,
    scene: Option<usize>,
    scenes: Vec<Scene>,
    nodes: Vec<json::Node>,
    meshes: Vec<json::Mesh>,
    skins: Vec<posing::Skin>,
    accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
    materials: Vec<json::Material>,
    textures: Vec<json::Texture>,
    samplers: Vec<json::texture::Sampler>,
    images: Vec<json::Image>,
    /// Only a figure's are parsed.
    animations: Option<Box<serde_json::value::RawValue>>,
}

#[derive(Deserialize)]
struct Asset {
    generator: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scene {
    nodes: Vec<usize>,
}

/// The starts of the names of extensions that are read, or that only change looks.
const ACCEPTED_EXTENSIONS: [&str; 16] = [
    "GODOT_single_root",
    "KHR_node_",
    "KHR_implicit_shapes",
    "KHR_physics_rigid_bodies",
    "OMI_physics_",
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
    let text = numbers::with_integers(text);
    let root: Root = serde_json::from_str(&text).map_err(|error| {
        let error = error.to_string();
        // glTF 1 has maps where glTF 2 has lists.
        if error.starts_with("invalid type: map, expected a sequence") && text.contains("\"techniques\"") {
            return GLTF_1_ERROR.to_owned();
        }
        format!("its JSON is not glTF 2.0: {error:.300}")
    })?;
    if root.asset.is_none() && root.meshes.is_empty() {
        return Err(format!("this is JSON, but no glTF; it starts `{:.60}`", text.trim().replace('\n', " ")));
    }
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

/// What an extension says of a node.
fn extension<'a>(node: &'a json::Node, name: &str) -> Option<&'a serde_json::Value> {
    node.extensions.as_ref()?.others.get(name)
}

/// The path in a URI, unless it holds its own data.
fn path_of(uri: &str) -> Option<String> {
    (!uri.starts_with("data:")).then(|| percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned())
}

pub(super) fn gather(file: &[u8], dependencies: &mut Dependencies) -> Result<(), String> {
    let (root, _) = parse(file)?;
    for (index, buffer) in root.buffers.iter().enumerate() {
        let Some(path) = buffer.uri.as_deref().and_then(path_of) else { continue };
        dependencies.add(&path).map_err(|cause| format!("buffer {index}: {cause}"))?;
    }
    for index in materials::images_used(&root) {
        let Some(path) = root.images[index].uri.as_deref().and_then(path_of) else { continue };
        dependencies.add_look("", &path).map_err(|cause| format!("image {index}: {cause}"))?;
    }
    Ok(())
}

pub(super) fn read(file: &MeshFile, detail: Detail) -> Result<Description<'_>, String> {
    let (root, binary) = parse(&file.bytes.0)?;
    let (buffers, mut out) = (Buffers::new(&root, file, binary), Description::default());
    let recipes = nodes::read(&buffers, &mut out)?;
    let mappings = materials::read(&buffers, detail, &mut out)?;
    out.meshes = recipes.make(&buffers, &mappings, detail)?;
    Ok(out)
}

pub(super) fn read_rigging(file: &MeshFile, meshes: bool) -> Result<Rigging, String> {
    let (root, binary) = parse(&file.bytes.0)?;
    figure::read(&Buffers::new(&root, file, binary), meshes)
}

pub(super) fn read_materials(file: &MeshFile) -> Result<Description<'_>, String> {
    let ((root, binary), mut out) = (parse(&file.bytes.0)?, Description::default());
    materials::read(&Buffers::new(&root, file, binary), Detail::Looks, &mut out)?;
    Ok(out)
}
