//! A map as plain data.

use std::ops::Range;

use glam::Vec3;

use crate::formats::{MapEntity, patch::Patch, vertex::Vertex};
use crate::math::Bounds;

/// Texels along each side of a lightmap stored in a map.
pub(crate) const LIGHTMAP_SIDE: usize = 128;

/// A Quake III map as plain data, in metres with Y up.
///
/// Every index and range in it is in bounds, every position is finite, the nodes form a tree of bounded depth,
/// and model 0 exists.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bsp {
    /// The first is normally `worldspawn`.
    pub(crate) entities: Vec<MapEntity>,
    pub(crate) shaders: Vec<Shader>,
    pub(crate) planes: Vec<Plane>,
    /// The root is first. With none, the whole world is leaf 0. Those that the root does not reach are unchecked for cycles.
    pub(crate) nodes: Vec<Node>,
    /// Never empty.
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) leaf_faces: Vec<u32>,
    pub(crate) models: Vec<Model>,
    pub(crate) brushes: Vec<Brush>,
    pub(crate) sides: Vec<Side>,
    /// Their colours are as stored: a quarter as bright as they are drawn.
    pub(crate) vertices: Vec<Vertex>,
    pub(super) indices: Vec<u32>,
    pub(crate) fogs: Vec<Fog>,
    pub(crate) faces: Vec<Face>,
    /// Whole lightmaps one after another, three bytes a texel.
    pub(crate) lightmaps: Vec<u8>,
    /// Ambient RGB, directed RGB, polar angle and azimuth, in the map's own axes and order.
    pub(crate) light_grid: Vec<[u8; 8]>,
    pub(crate) visibility: Option<Visibility>,
    /// What was untidy about the file, and was repaired or left out.
    pub(crate) warnings: Vec<String>,
    /// Only if it was compiled here, from an editor's file.
    pub(crate) authored: Option<super::Authored>,
}

/// A material's name, with the flags that the map compiler gave it.
#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub name: String,
    pub surface_flags: u32,
    pub contents: u32,
}

/// The points where `normal.dot(point) == distance`. The normal has unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    pub normal: Vec3,
    pub distance: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub plane: usize,
    /// Front, then back. A negative child `c` is leaf `!c`.
    pub children: [i32; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    /// None in solid, or outside the map. Below the visibility's count, where there is one.
    pub cluster: Option<u32>,
    pub bounds: Bounds,
    /// Of `leaf_faces`.
    pub faces: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub bounds: Bounds,
    pub faces: Range<usize>,
    pub brushes: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Brush {
    /// May be too few to enclose anything.
    pub sides: Range<usize>,
    /// Holds the contents.
    pub shader: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub plane: usize,
    /// Holds the surface flags.
    pub shader: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Fog {
    pub shader_name: String,
    pub brush: Option<usize>,
    /// The side that is open to the air, as an index of `sides`.
    pub open_side: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub shader: usize,
    pub fog: Option<usize>,
    pub kind: FaceKind,
    pub vertices: Range<usize>,
    pub(super) indices: Range<usize>,
    /// Negative for none: -3 means vertex light. May lie past the map's own lightmaps, and then names an image file.
    pub lightmap: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FaceKind {
    Planar,
    Patch {
        width: usize,
        height: usize,
    },
    Mesh,
    /// A flare, or a kind unknown here.
    Empty,
}

/// Which clusters may be seen from which.
#[derive(Clone, Debug)]
pub(crate) struct Visibility {
    pub bytes_per_row: usize,
    /// Bit `b & 7` of byte `a * bytes_per_row + (b >> 3)` says whether `a` may see `b`.
    pub rows: Vec<u8>,
}

impl Bsp {
    /// The face's control points, if it is a patch.
    pub(crate) fn patch(&self, face: &Face) -> Option<Patch<'_>> {
        let FaceKind::Patch { width, height } = face.kind else { return None };
        Some(Patch { points: &self.vertices[face.vertices.clone()], width, height })
    }

    /// A planar or mesh face's triangles, anticlockwise seen from the front, counted from its first vertex.
    pub(crate) fn triangles(&self, face: &Face) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.indices[face.indices.clone()].as_chunks().0.iter().map(|&[a, b, c]| [a, c, b])
    }
}
