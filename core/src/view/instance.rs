//! One copy of a mesh whose vertices many share.

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};

use super::Vertex;

/// Where a copy of a mesh is, and how it is lit. It is laid out to be given to a GPU as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Instance {
    /// Turns, scales and perhaps mirrors the mesh.
    pub matrix: Mat3,
    /// Where the mesh's origin is, in metres.
    pub translation: Vec3,
    /// How often its texture repeats in a metre. If zero, the texture is stretched with the mesh.
    pub repeats: f32,
    /// An ambient cube: what multiplies the colour of a vertex that faces -X, +X, -Y, +Y, -Z and +Z in the mesh's space.
    pub light: [[u8; 4]; 6],
}

impl Instance {
    /// From the mesh's space to the world.
    #[inline]
    pub fn transform(&self) -> Affine3A {
        Affine3A::from_mat3_translation(self.matrix, self.translation)
    }

    /// A shared vertex as this copy has it: in the world, and lit.
    #[inline]
    pub fn vertex(&self, shared: &Vertex) -> Vertex {
        let (vertex, facing) = (self.unlit(shared), (shared.normal / self.stretch()).normalize_or(Vec3::Y));
        let share = |axis: usize| {
            let part = facing[axis];
            Vec4::from(self.light[2 * axis + usize::from(part > 0.0)].map(f32::from)) * part * part
        };
        Vertex { colour: shaded(vertex.colour, (share(0) + share(1) + share(2)) / 255.0), ..vertex }
    }

    /// In place of lightmap coordinates, `shared` has the axis that its texture is laid along.
    #[inline]
    pub(super) fn unlit(&self, shared: &Vertex) -> Vertex {
        let Vec3 { x, y, z } = self.stretch() * self.repeats;
        let repeats = [[z, y], [x, z], [x, y]][(shared.lightmap_uv.x as usize).min(2)];
        Vertex {
            position: self.matrix * shared.position + self.translation,
            normal: self.normal(shared.normal),
            uv: if self.repeats > 0.0 { shared.uv * Vec2::from(repeats) } else { shared.uv },
            ..*shared
        }
    }

    /// A normal of the mesh, in the world.
    #[inline]
    pub(super) fn normal(&self, own: Vec3) -> Vec3 {
        // The cofactor matrix transforms normals even where there is no inverse.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = self.matrix;
        let normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * own;
        if self.is_mirrored() { -normal } else { normal }.normalize_or(Vec3::Y)
    }

    #[inline]
    pub(super) fn is_mirrored(&self) -> bool {
        self.matrix.determinant() < 0.0
    }

    /// How much it lengthens each of the mesh's axes. Never quite zero.
    #[inline]
    pub(super) fn stretch(&self) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.matrix.col(axis).length())).max(Vec3::splat(1e-9))
    }
}

#[inline]
pub(super) fn shaded(colour: [u8; 4], light: Vec4) -> [u8; 4] {
    (Vec4::from(colour.map(f32::from)) * light + 0.5).to_array().map(|channel| channel as u8)
}
