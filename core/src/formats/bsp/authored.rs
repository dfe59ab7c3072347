//! What building a map in memory needs, and what is kept of the editor's file that it was built from.

use super::{Bsp, BspError, Face, FaceKind, check};
use crate::formats::{Vertex, editor_map::Family};

/// What an editor's map holds and a compiled one does not.
#[derive(Clone, Debug)]
pub(crate) struct Authored {
    pub family: Family,
    /// The line at which each entity starts.
    pub lines: Vec<usize>,
    /// The faces whose texture coordinates are in texels, and not yet in repeats of their image.
    pub in_texels: Vec<usize>,
    /// Faces that emit light by their own flags, and how brightly.
    pub emissive: Vec<(usize, f32)>,
}

impl Bsp {
    /// Adds a face that is lit by its vertices. Its triangles are anticlockwise, and count from its first vertex.
    pub(crate) fn add_face(
        &mut self,
        shader: usize,
        fog: Option<usize>,
        kind: FaceKind,
        vertices: Vec<Vertex>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) {
        let (first_vertex, first_index) = (self.vertices.len(), self.indices.len());
        self.vertices.extend(vertices);
        self.indices.extend(triangles.into_iter().flat_map(|[a, b, c]| [a, c, b]));
        let (vertices, indices) = (first_vertex..self.vertices.len(), first_index..self.indices.len());
        self.faces.push(Face { shader, fog, kind, vertices, indices, lightmap: -3 });
    }

    /// Applies the checks that a map read from a file gets.
    pub(crate) fn check(&self) -> Result<(), BspError> {
        check::tree(self)?;
        check::totals(self)?;
        check::indices(self)
    }
}
