//! The faces of a body's flat-sided pieces, and cutting polygons by planes.

use glam::Vec3;
use rapier3d::{parry::shape::TypedShape, prelude as rapier};
use smallvec::SmallVec;

pub(super) type Polygon = SmallVec<[Vec3; 8]>;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: point.dot(normal) }
    }

    #[inline]
    pub fn height_of(self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    #[inline]
    pub fn heights_of(self, [a, b, c]: [Vec3; 3]) -> Vec3 {
        Vec3::new(self.height_of(a), self.height_of(b), self.height_of(c))
    }

    /// The part of a convex polygon that is not above it.
    pub fn clip(self, polygon: &[Vec3]) -> Polygon {
        let mut kept = Polygon::new();
        let Some(&(mut from)) = polygon.last() else { return kept };
        let mut before = self.height_of(from);
        for &to in polygon {
            let height = self.height_of(to);
            if (before > 0.0) != (height > 0.0) {
                kept.push(from + (to - from) * (before / (before - height)));
            }
            if height <= 0.0 {
                kept.push(to);
            }
            (from, before) = (to, height);
        }
        kept
    }
}

/// Each face's plane, which faces outwards, and its corners in order. A round shape has none.
pub(super) fn faces(shape: &dyn rapier::Shape) -> Vec<(Plane, Polygon)> {
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            let face = |normal: Vec3| {
                let [middle, u, v] =
                    [normal, Vec3::new(normal.y, normal.z, normal.x), Vec3::new(normal.z, normal.x, normal.y)]
                        .map(|way| way * cuboid.half_extents);
                let corners = [u + v, v - u, -u - v, u - v].map(|corner| middle + corner);
                (Plane::through(middle, normal), Polygon::from_slice(&corners))
            };
            Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(face).collect()
        }
        TypedShape::ConvexPolyhedron(hull) => (hull.faces().iter())
            .map(|face| {
                let ring = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
                let ring = &ring[..face.num_vertices_or_edges as usize];
                let corners: Polygon = ring.iter().map(|&corner| hull.points()[corner as usize]).collect();
                (Plane::through(corners[0], face.normal), corners)
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The middle of a piece, and its radius if it is round.
pub(super) fn middle_and_radius(shape: &dyn rapier::Shape) -> (Vec3, f32) {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => (Vec3::ZERO, ball.radius),
        TypedShape::Capsule(capsule) => (capsule.center(), capsule.radius),
        TypedShape::ConvexPolyhedron(hull) => (hull.points().iter().sum::<Vec3>() / hull.points().len() as f32, 0.0),
        _ => (Vec3::ZERO, 0.0),
    }
}
