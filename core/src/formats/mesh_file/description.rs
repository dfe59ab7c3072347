//! What the glTF and OBJ readers both produce.

use std::borrow::Cow;

use glam::{DAffine3, Vec2, Vec3, Vec4};

use super::marks::Marks;

/// The most triangles in a file, counting a mesh once however often it is placed.
pub(crate) const MOST_TRIANGLES: usize = 1 << 25;
pub(super) const MOST_NODES: usize = 1 << 20;

/// How much of a file is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Enough to collide with.
    Shape,
    /// Also normals, texture coordinates, colours and images.
    Looks,
}

/// Every index in it is in range, and every position is finite.
#[derive(Default)]
pub(crate) struct Description<'a> {
    pub meshes: Vec<Vec<Primitive>>,
    /// Those that place a mesh or mark a place, in the file's order.
    pub nodes: Vec<Node>,
    pub materials: Vec<FileMaterial>,
    pub pictures: Vec<EncodedImage<'a>>,
    pub warnings: Vec<String>,
}

impl Description<'_> {
    /// Counting every copy.
    pub fn triangles_placed(&self) -> usize {
        let counts: Vec<usize> =
            self.meshes.iter().map(|mesh| mesh.iter().map(|it| it.triangles.len()).sum()).collect();
        self.nodes.iter().filter_map(|node| node.mesh).fold(0, |sum, mesh| counts[mesh].saturating_add(sum))
    }
}

/// Triangles of one material. Each of the last three lists is empty, or as long as `positions`.
#[derive(Clone, Default)]
pub(crate) struct Primitive {
    pub positions: Vec<Vec3>,
    /// Anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    pub material: Option<usize>,
    /// Zero where the file gives none.
    pub normals: Vec<Vec3>,
    /// (0, 0) is the top left of the image.
    pub uvs: Vec<Vec2>,
    /// Gamma-encoded.
    pub colours: Vec<[u8; 4]>,
}

#[derive(Clone)]
pub(crate) struct Node {
    /// Without the suffixes that mark it.
    pub name: String,
    pub mesh: Option<usize>,
    /// To the file's own space.
    pub transform: DAffine3,
    pub marks: Marks,
}

#[derive(Clone)]
pub(crate) struct FileMaterial {
    pub name: String,
    /// Gamma-encoded. `None` if the material is only a name.
    pub colour: Option<Vec4>,
    pub picture: Option<usize>,
    /// Whether the picture's edges stretch outwards.
    pub clamp: bool,
    pub alpha: Alpha,
    pub two_sided: bool,
    pub unlit: bool,
}

impl FileMaterial {
    pub fn named(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { name, colour: None, picture: None, clamp: false, alpha: Alpha::Opaque, two_sided: true, unlit: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    /// What is less opaque than this is not drawn.
    Cut(f32),
    Blended,
}

/// An image that is still to be decoded.
pub(crate) struct EncodedImage<'a> {
    pub name: String,
    /// `None` if it is missing, or not wanted.
    pub bytes: Option<Cow<'a, [u8]>>,
}

/// Counts what is read, before memory is taken for it.
#[derive(Default)]
pub(super) struct Budget {
    triangles: usize,
    vertices: usize,
}

impl Budget {
    pub fn take(&mut self, triangles: usize, vertices: usize) -> Result<(), String> {
        self.triangles = self.triangles.saturating_add(triangles);
        self.vertices = self.vertices.saturating_add(vertices);
        if self.triangles > MOST_TRIANGLES {
            Err(format!("the file has more than the limit of {MOST_TRIANGLES} triangles"))
        } else if self.vertices > 3 * MOST_TRIANGLES {
            Err(format!("the file has more than the limit of {} vertices", 3 * MOST_TRIANGLES))
        } else {
            Ok(())
        }
    }
}
