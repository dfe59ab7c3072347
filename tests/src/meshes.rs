//! Levels of triangles, and the referee that holds us against Jolt on them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use gardariki_core::{
    collision::{Collider, Convex, Layers, Piece, SolidId, StaticSet},
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::{Bounds, from_map},
};
use serde_json::json;

use crate::{binary, maps::output_of, openarena, repository};

/// The solids on one of `layers` that are near `bounds`, with each triangle of a mesh as one.
pub fn still_pieces(set: &StaticSet, bounds: Bounds, layers: Layers) -> Vec<(SolidId, Convex)> {
    let mut found = Vec::new();
    set.convexes_near(bounds, layers, |solid| found.push((solid.id, solid.convex.clone())));
    set.meshes_near(bounds, layers, |_, mesh| {
        mesh.placed
            .triangles_near(bounds, |_, corners| found.extend(Convex::polygon(&corners).map(|it| (mesh.id, it))));
    });
    found
}

/// The same of a whole collider whose owner is on `owner`, in its own space.
pub fn moving_pieces(collider: &Collider, owner: Layers, layers: Layers) -> Vec<Piece> {
    let pieces = collider.solid_pieces(owner).filter(|(_, own)| own.meets(layers));
    let mut found: Vec<_> = pieces.map(|(piece, _)| piece.clone()).collect();
    for (placed, own) in collider.meshes() {
        if layers.meets(if *own == Layers::NONE { owner } else { *own }) {
            let everywhere = placed.bounds().grown(Vec3::ONE);
            placed.triangles_near(everywhere, |_, corners| found.extend(Convex::polygon(&corners).map(Piece::Convex)));
        }
    }
    found
}

/// A level's file, and the scale at which it is in metres.
pub type MeshLevel = (PathBuf, f32);

/// The glTF and OBJ files in the folder `$LEVELS`. `$SCALES` may give some a scale: `inn.glb=3,cave.obj=0.1`.
pub fn chosen() -> Vec<MeshLevel> {
    let Some(folder) = std::env::var_os("LEVELS") else { return Vec::new() };
    let scales = std::env::var("SCALES").unwrap_or_default();
    let scale = |path: &Path| {
        let own = scales.split(',').filter_map(|pair| pair.split_once('=')).find(|(name, _)| path.ends_with(name));
        own.map_or(1.0, |(_, scale)| scale.parse().expect("a scale is a number"))
    };
    let paths = fs::read_dir(folder).expect("$LEVELS is a folder").map(|entry| entry.expect("an entry").path());
    let is_mesh =
        |path: &PathBuf| path.extension().is_some_and(|kind| kind == "glb" || kind == "gltf" || kind == "obj");
    let mut levels: Vec<_> = paths.filter(is_mesh).map(|path| (path.clone(), scale(&path))).collect();
    levels.sort_by(|a, b| a.0.cmp(&b.0));
    levels
}

/// Writes some triangles as a `.glb`.
pub fn write_glb(path: PathBuf, vertices: &[Vec3], triangles: &[[u32; 3]]) -> MeshLevel {
    let mut data: Vec<u8> = vertices.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let (split, Bounds { min, max }) = (data.len(), Bounds::of(vertices.iter().copied()));
    data.extend(triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
    let mut text = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": vertices.len(), "min": min, "max": max},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3 * triangles.len()},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": split}, {"buffer": 0, "byteOffset": split, "byteLength": data.len() - split}],
        "buffers": [{"byteLength": data.len()}],
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let head = [*b"glTF", size(2), size(28 + text.len() + data.len()), size(text.len()), *b"JSON"];
    fs::write(&path, [head.as_flattened(), &text, &size(data.len()), b"BIN\0", &data].concat()).expect("it is written");
    (path, 1.0)
}

/// Metres, of rough hills.
pub fn hill_height(x: f32, z: f32) -> f32 {
    8.0 * (x / 37.0).sin() * (z / 29.0).cos()
        + 1.5 * (x / 5.3 + z / 7.1).sin()
        + 0.2 * (x * 1.3).sin() * (z * 0.9).cos()
}

/// Those hills as a `.glb`, with a corner every metre.
pub fn terrain(folder: &Path, side: u32) -> MeshLevel {
    let place = |index: u32| [index % side, index / side].map(|step| step as f32 - side as f32 / 2.0);
    let vertices: Vec<_> = (0..side * side).map(place).map(|[x, z]| vec3(x, hill_height(x, z), z)).collect();
    let cells = (0..side * (side - 1)).filter(|corner| corner % side != side - 1);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]).collect();
    write_glb(folder.join(format!("terrain-{side}.glb")), &vertices, &triangles)
}

/// The drawn triangles of an OpenArena map as a `.glb`. A curve is taken at its control points.
pub fn drawn(folder: &Path, map: &str) -> MeshLevel {
    let bytes = GameFiles::open(openarena()).and_then(|files| files.read_map(map)).expect("the map");
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let lump = |number: usize| &words[words[2 + 2 * number] as usize / 4..][..words[3 + 2 * number] as usize / 4];
    let vertices: Vec<_> =
        lump(10).chunks(11).map(|vertex| from_map([0, 1, 2].map(|axis| f32::from_bits(vertex[axis])))).collect();
    let mut triangles = Vec::new();
    // The world's faces come first.
    for face in lump(13).chunks(26).take(lump(7)[7] as usize) {
        let (first, width) = (face[3], face[24]);
        if face[2] == 2 {
            let cells = (0..face[4] - width).filter(|at| at % width != width - 1).map(|at| first + at);
            triangles.extend(cells.flat_map(|at| [[at, at + width, at + 1], [at + 1, at + width, at + width + 1]]));
        } else {
            let corners = lump(11)[face[5] as usize..][..face[6] as usize].as_chunks().0;
            triangles.extend(corners.iter().map(|&[a, b, c]| [first + a, first + c, first + b]));
        }
    }
    write_glb(folder.join(format!("{map}.glb")), &vertices, &triangles)
}

/// What the referee prints for a verb on a level.
pub fn referee(verb: &str, (path, scale): &MeshLevel, options: &[&str], input: &[u8]) -> String {
    let mut command = Command::new(repository().join("tests/mesh-referee/referee"));
    command.env("GARDARIKI", binary("gardariki")).arg(verb).arg(path).arg(format!("--scale={scale}"));
    output_of(command.args(options), input)
}
