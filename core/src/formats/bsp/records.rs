//! Each lump's records, converted to the world's units and checked against the lumps they refer to.

use glam::Vec3;

use super::{lumps::*, *};
use crate::{
    formats::{Vertex, entities, fields::Record},
    math::{Bounds, MAP_UNITS_PER_METRE, from_map},
};

const MAX_BRUSH_SIDES: usize = 1024;
const MAX_PATCH_SIDE: i32 = 255;

pub(super) fn read(lumps: &Lumps) -> Result<Bsp, BspError> {
    let mut warnings = lumps.warnings.clone();
    for needed in [MODELS, LEAVES] {
        if lumps.count(needed) == 0 {
            return Err(needed.error("it is empty, so the map has no world"));
        }
    }
    let entities = entities::parse(lumps.bytes(ENTITIES), &mut warnings).map_err(|cause| ENTITIES.error(cause))?;
    let brushes = lumps.read(BRUSHES, |record| brush(lumps, record))?;
    let indices = lumps.read(INDICES, |mut record| Ok(record.int() as u32))?;
    let leaves = lumps.read(LEAVES, |record| leaf(lumps, record))?;
    let mut strange_faces = 0;
    let faces = lumps.read(FACES, |record| face(lumps, record, &mut strange_faces))?;
    if strange_faces > 0 {
        warnings.push(FACES.warning(format!("left out {strange_faces} faces of unknown type")));
    }
    let visibility = visibility(lumps.bytes(VISIBILITY), &leaves).unwrap_or_else(|cause| {
        warnings.push(VISIBILITY.warning(format!("{cause}, so it is left out")));
        None
    });
    Ok(Bsp {
        shaders: lumps.read(SHADERS, |mut record| {
            Ok(Shader { name: record.name(), surface_flags: record.int() as u32, contents: record.int() as u32 })
        })?,
        planes: lumps.read(PLANES, plane)?,
        nodes: lumps.read(NODES, |record| node(lumps, record))?,
        leaf_faces: lumps.read(LEAF_FACES, |mut record| Ok(lumps.index(record.int(), FACES)? as u32))?,
        models: lumps.read(MODELS, |mut record| {
            let bounds = bounds(record.point(), record.point());
            Ok(Model { bounds, faces: lumps.range(&mut record, FACES)?, brushes: lumps.range(&mut record, BRUSHES)? })
        })?,
        sides: lumps.read(SIDES, |mut record| {
            let plane = lumps.index(record.int(), PLANES)?;
            // Some compilers write -1 for the shader of a bevel.
            Ok(Side { plane, shader: lumps.index(record.int().max(0), SHADERS)? })
        })?,
        vertices: lumps.read(VERTICES, vertex)?,
        fogs: lumps.read(FOGS, |record| Ok(fog(record, &brushes)))?,
        lightmaps: lumps.bytes(LIGHTMAPS).to_vec(),
        light_grid: lumps.bytes(LIGHT_GRID).as_chunks().0.to_vec(),
        entities,
        leaves,
        brushes,
        indices,
        faces,
        visibility,
        warnings,
        authored: None,
    })
}

fn plane(mut record: Record) -> Result<Plane, String> {
    let (normal, distance) = (record.direction(), record.float() / MAP_UNITS_PER_METRE);
    let length = normal.length();
    if !(1e-3..1e3).contains(&length) {
        return Err(format!("the normal's length is {length}"));
    }
    // A normal that is near enough is kept to the bit.
    let scale = if (length - 1.0).abs() < 1e-4 { 1.0 } else { length };
    let plane = Plane { normal: normal / scale, distance: distance / scale };
    if plane.distance.abs() <= 2.0 * MAX_REACH {
        return Ok(plane);
    }
    Err(format!("the plane is {distance} m from the origin"))
}

fn node(lumps: &Lumps, mut record: Record) -> Result<Node, String> {
    let node = Node { plane: lumps.index(record.int(), PLANES)?, children: [record.int(), record.int()] };
    for child in node.children {
        if child < 0 { lumps.index(!child, LEAVES) } else { lumps.index(child, NODES) }?;
    }
    Ok(node)
}

/// Stored bounds are only hints, and those of empty things are often inside out or huge.
fn bounds(a: Vec3, b: Vec3) -> Bounds {
    let tame = |point: Vec3| point.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-MAX_REACH, MAX_REACH) });
    Bounds::of([tame(a), tame(b)])
}

fn leaf(lumps: &Lumps, mut record: Record) -> Result<Leaf, String> {
    let (cluster, _area) = (u32::try_from(record.int()).ok(), record.int());
    let mut corner = || from_map([record.int(), record.int(), record.int()].map(|value| value as f32));
    let bounds = bounds(corner(), corner());
    let faces = lumps.range(&mut record, LEAF_FACES)?;
    Ok(Leaf { cluster, bounds, faces })
}

fn brush(lumps: &Lumps, mut record: Record) -> Result<Brush, String> {
    let sides = lumps.range(&mut record, SIDES)?;
    if sides.len() > MAX_BRUSH_SIDES {
        return Err(format!("{} sides, beyond the limit of {MAX_BRUSH_SIDES}", sides.len()));
    }
    Ok(Brush { sides, shader: lumps.index(record.int(), SHADERS)? })
}

fn vertex(mut record: Record) -> Result<Vertex, String> {
    let position = record.point();
    if !position.abs().cmple(Vec3::splat(MAX_REACH)).all() {
        return Err(format!("the position {position} is not within {MAX_REACH} m of the origin"));
    }
    let (uv, lightmap_uv, normal) = (record.uv(), record.uv(), record.direction().normalize_or_zero());
    Ok(Vertex { position, uv, lightmap_uv, normal, colour: record.bytes() })
}

fn fog(mut record: Record, brushes: &[Brush]) -> Fog {
    let shader_name = record.name();
    let brush = usize::try_from(record.int()).ok().filter(|&brush| brush < brushes.len());
    let side = usize::try_from(record.int()).ok();
    Fog {
        shader_name,
        brush,
        open_side: brush.zip(side).and_then(|(brush, side)| brushes[brush].sides.clone().nth(side)),
    }
}

fn face(lumps: &Lumps, mut record: Record, strange: &mut usize) -> Result<Face, String> {
    let shader = lumps.index(record.int(), SHADERS)?;
    // Maps without fog often say 0 here.
    let fog = lumps.index(record.int(), FOGS).ok();
    let kind = record.int();
    let mut face = Face { shader, fog, kind: FaceKind::Empty, vertices: 0..0, indices: 0..0, lightmap: -1 };
    if !(1..=3).contains(&kind) {
        *strange += usize::from(kind != 4);
        return Ok(face);
    }
    face.vertices = lumps.range(&mut record, VERTICES)?;
    let indices = lumps.range(&mut record, INDICES);
    face.lightmap = record.int();
    if kind != 2 {
        (face.kind, face.indices) = (if kind == 1 { FaceKind::Planar } else { FaceKind::Mesh }, indices?);
        return Ok(face);
    }
    record.bytes::<64>();
    let (width, height) = (record.int(), record.int());
    if [width, height].iter().any(|side| side % 2 != 1 || !(3..=MAX_PATCH_SIDE).contains(side)) {
        return Err(format!("a patch of {width} by {height} points; each must be odd, from 3 to {MAX_PATCH_SIDE}"));
    }
    let (width, height) = (width as usize, height as usize);
    if width * height > face.vertices.len() {
        return Err(format!("a patch of {width} by {height} points has {} vertices", face.vertices.len()));
    }
    face.vertices.end = face.vertices.start + width * height;
    face.kind = FaceKind::Patch { width, height };
    Ok(face)
}

fn visibility(bytes: &[u8], leaves: &[Leaf]) -> Result<Option<Visibility>, String> {
    let mut header = Record(bytes);
    let (clusters, bytes_per_row) = (header.int() as u32 as usize, header.int() as u32 as usize);
    if clusters == 0 {
        return Ok(None);
    }
    let rows = clusters.checked_mul(bytes_per_row).and_then(|length| header.0.get(..length));
    let Some(rows) = rows.filter(|_| bytes_per_row >= clusters.div_ceil(8)) else {
        return Err(format!("{clusters} rows of {bytes_per_row} bytes do not fit"));
    };
    if let Some(stray) = leaves.iter().filter_map(|leaf| leaf.cluster).find(|&cluster| cluster as usize >= clusters) {
        return Err(format!("a leaf is in cluster {stray} of {clusters}"));
    }
    Ok(Some(Visibility { bytes_per_row, rows: rows.to_vec() }))
}
