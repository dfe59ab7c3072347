//! Triangle meshes for figures and bodies.

use glam::{Vec2, Vec3};

use crate::{
    collision::{Collider, Convex, Layers, Piece},
    formats::Vertex,
    math::{Bounds, sin_cos},
};

/// Metres that a texture covers before it repeats, unless its material says otherwise.
pub(crate) const TEXTURE_METRES: f32 = 2.0;
/// The most triangles drawn of a collider's meshes, since what moves is copied for every picture.
const MOST_TRIANGLES: usize = 1 << 19;

/// Triangles in a space of their own.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    bounds: Bounds,
}

impl Mesh {
    /// Triangles go anticlockwise seen from the front. Those that name a vertex that is not there are left out.
    /// The vertices' colours multiply the light, so they are usually white.
    pub fn new(vertices: Vec<Vertex>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let whole = |triangle: &[u32; 3]| triangle.iter().all(|&index| (index as usize) < vertices.len());
        let indices = triangles.into_iter().filter(whole).flatten().collect();
        Self { bounds: Bounds::of(vertices.iter().map(|vertex| vertex.position)), vertices, indices }
    }

    /// A box that reaches `half` to each side of the origin.
    pub fn cuboid(half: Vec3) -> Self {
        Self::from_collider(&Convex::cuboid(Bounds::around(Vec3::ZERO, half)).into())
    }

    /// The surface of each of a collider's pieces, and both sides of up to half a million of its triangles.
    pub fn from_collider(collider: &Collider) -> Self {
        let mut parts = Parts::default();
        for (piece, _) in collider.solid_pieces(Layers::SOLID) {
            match piece {
                Piece::Convex(convex) => convex.faces().for_each(|(_, corners)| parts.polygon(&corners)),
                &Piece::Round { ends, radius } => parts.capsule(ends, radius),
                _ => {}
            }
        }
        for (placed, _) in collider.meshes() {
            placed.triangles_near(placed.bounds(), |_, [a, b, c]| {
                if parts.triangles.len() < 2 * MOST_TRIANGLES {
                    [[a, b, c], [a, c, b]].iter().for_each(|side| parts.polygon(side));
                }
            });
        }
        Self::new(parts.vertices, parts.triangles)
    }

    /// Its vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three a triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The box around its vertices.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }
}

/// Where a point of a face is, in metres level across the face and downhill.
pub(crate) fn unwrapped(point: Vec3, normal: Vec3) -> Vec2 {
    let across =
        if normal.y.abs() > 0.999 { normal.cross(Vec3::Z) } else { Vec3::Y.cross(normal) }.normalize_or(Vec3::X);
    Vec2::new(across.dot(point), across.cross(normal).dot(point))
}

#[derive(Default)]
struct Parts {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Parts {
    fn polygon(&mut self, corners: &[Vec3]) {
        let area: Vec3 = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum();
        let (first, normal) = (self.vertices.len() as u32, area.normalize_or_zero());
        self.vertices
            .extend(corners.iter().map(|&at| Vertex::white(at, normal, unwrapped(at, normal) / TEXTURE_METRES)));
        self.triangles.extend((2..corners.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
    }

    fn capsule(&mut self, [bottom, top]: [Vec3; 2], radius: f32) {
        const AROUND: u32 = 16;
        const PITCHES: [f32; 5] = [0.0, 22.5, 45.0, 67.5, 90.0];
        let axis = (top - bottom).normalize_or(Vec3::Y);
        let (across, first) = (axis.any_orthonormal_vector(), self.vertices.len() as u32);
        let lower = PITCHES.iter().rev().map(|&pitch| (bottom, -pitch));
        for (ring, (centre, pitch)) in (0..).zip(lower.chain(PITCHES.map(|pitch| (top, pitch)))) {
            for step in 0..=AROUND {
                let yaw = 360.0 * step as f32 / AROUND as f32;
                let ((sin, cos), (rise, level)) = (sin_cos(yaw), sin_cos(pitch));
                let normal = (across * cos + axis.cross(across) * sin) * level + axis * rise;
                let uv = Vec2::new(yaw / 360.0, 0.5 - pitch / 180.0);
                self.vertices.push(Vertex::white(centre + normal * radius, normal, uv));
                if ring > 0 && step > 0 {
                    let (at, row) = (first + ring * (AROUND + 1) + step, AROUND + 1);
                    self.triangles.extend([[at - row - 1, at - row, at], [at - row - 1, at, at - 1]]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_are_closed_and_face_outwards() {
        let volume = |mesh: Mesh| -> f32 {
            let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize].position);
            mesh.indices.as_chunks().0.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
        };
        assert!((volume(Mesh::cuboid(Vec3::new(1.0, 2.0, 3.0))) - 48.0).abs() < 1e-3);
        let capsule = Collider::new([Piece::Round { ends: [Vec3::NEG_Y, Vec3::Y], radius: 1.0 }]);
        let ratio = volume(Mesh::from_collider(&capsule)) / (std::f32::consts::PI * (2.0 + 4.0 / 3.0));
        assert!((0.93..1.0).contains(&ratio), "{ratio}");
    }
}
