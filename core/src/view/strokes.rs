//! Overlay lines and points as triangles, for renderers that would rather draw nothing else.

use glam::{Vec3, Vec4};

use super::{Batch, Blend, DrawList, Layer, Plan, Vertex};
use crate::cameras::CameraPose;

/// A point's width, in widths of a line.
const POINT_WIDTHS: f32 = 4.0;

impl Plan {
    /// Appends a draw list's lines and points. `thickness` is a line's width as a share of the picture's height.
    pub fn add_strokes(&mut self, list: &DrawList, camera: &CameraPose, thickness: f32) {
        let (first_index, to_view) = (self.indices.len(), camera.view());
        let pen = Pen { camera, half_width: thickness * camera.lens.spread().1, near: camera.lens.near * 1.05 };
        for line in &list.lines {
            if let Some([from, to]) = pen.clip([line.from, line.to].map(|end| to_view.transform_point3(end))) {
                let along = (to / -to.z - from / -from.z).normalize_or(Vec3::X);
                let side = Vec3::new(-along.y, along.x, 0.0);
                pen.quad(self, [(from, -side), (to, -side), (to, side), (from, side)], line.colour, line.through_walls);
            }
        }
        for point in &list.points {
            let at = to_view.transform_point3(point.at);
            if at.z < -pen.near {
                let corners = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y].map(|way| (at, way * POINT_WIDTHS));
                pen.quad(self, corners, point.colour, point.through_walls);
            }
        }
        if self.indices.len() > first_index {
            let (indices, layers) = (first_index..self.indices.len(), self.layers.len()..self.layers.len() + 1);
            self.batches.push(Batch { decal: true, ..Batch::two_sided(indices, layers) });
            let paint = Layer { tint: Vec4::ZERO, vertex_weight: Vec4::ONE, ..Layer::plain(Layer::WHITE) };
            self.layers.push(Layer { blend: Some(Blend::ALPHA), depth_write: false, ..paint });
        }
    }
}

/// Works in view space, where the eye looks along -Z.
struct Pen<'a> {
    camera: &'a CameraPose,
    /// One metre from the eye.
    half_width: f32,
    near: f32,
}

impl Pen<'_> {
    fn clip(&self, [from, to]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let crossing = from.lerp(to, (from.z + self.near) / (from.z - to.z));
        let in_front = |end: &Vec3| end.z < -self.near;
        [from, to].iter().any(in_front).then(|| [from, to].map(|end| if in_front(&end) { end } else { crossing }))
    }

    /// Each corner is a point, and how many half widths it lies from there on the screen.
    fn quad(&self, plan: &mut Plan, corners: [(Vec3, Vec3); 4], colour: [u8; 4], through_walls: bool) {
        let first = plan.vertices.len() as u32;
        plan.vertices.extend(corners.map(|(at, offset)| {
            // Sliding towards the eye changes nothing on the screen. It lifts a line clear of the wall it lies on.
            let depth = if through_walls { self.near } else { -at.z * 0.99 };
            let position = self.camera.eye + self.camera.rotation * ((at / -at.z + offset * self.half_width) * depth);
            Vertex { position, colour, ..Vertex::default() }
        }));
        plan.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
}
