//! Box3D's shape casts on one mesh.
#![allow(unsafe_code, reason = "calls into a C library")]

use boxddd_sys::ffi;
use gardariki_core::{collision::Shape, glam::Vec3, math::Bounds};

fn vector(Vec3 { x, y, z }: Vec3) -> ffi::b3Vec3 {
    ffi::b3Vec3 { x, y, z }
}

pub struct Mesh(ffi::b3Mesh);

impl Mesh {
    /// From three corners for each triangle.
    pub fn new(corners: &[Vec3]) -> Self {
        let (mut vertices, mut indices) =
            (Vec::from_iter(corners.iter().copied().map(vector)), Vec::from_iter(0..corners.len() as i32));
        let definition = ffi::b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            indices: indices.as_mut_ptr(),
            materialIndices: std::ptr::null_mut(),
            weldTolerance: 1e-4,
            vertexCount: corners.len() as i32,
            triangleCount: corners.len() as i32 / 3,
            weldVertices: true,
            useMedianSplit: false,
            identifyEdges: false,
        };
        let data = unsafe { ffi::b3CreateMesh(&definition, std::ptr::null_mut(), 0) };
        assert!(!data.is_null(), "Box3D refused the mesh");
        Self(ffi::b3Mesh { data, scale: vector(Vec3::ONE) })
    }

    pub fn is_hit(&self, shape: Shape, from: Vec3, motion: Vec3) -> bool {
        let (points, count, radius) = match shape {
            Shape::Capsule { radius, half_height } => {
                (Bounds::around(from, Vec3::Y * (half_height - radius)).corners(), 2, radius)
            }
            _ => (Bounds::around(from, shape.half()).corners(), 8, 0.0),
        };
        // The first and last corners are a capsule's ends.
        let points = [0, 7, 1, 2, 3, 4, 5, 6].map(|corner| vector(points[corner]));
        let proxy = ffi::b3ShapeProxy { points: points.as_ptr(), count, radius };
        let input = ffi::b3ShapeCastInput { proxy, translation: vector(motion), maxFraction: 1.0, canEncroach: false };
        unsafe { ffi::b3ShapeCastMesh(&self.0, &input) }.hit
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        unsafe { ffi::b3DestroyMesh(self.0.data.cast_mut()) }
    }
}
