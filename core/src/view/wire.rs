//! Shapes as overlay lines.

use glam::Vec3;

use super::{DrawList, Line, Point};
use crate::{
    collision::{Collider, Layers, Piece, Shape},
    math::{Bounds, Pose, sin_cos},
};

const CIRCLE_SIDES: usize = 16;
/// A collider with more is shown by the bounds of its meshes.
const MOST_TRIANGLES: usize = 2000;

/// Adds lines of one colour to a draw list.
pub(super) struct Wire<'a> {
    list: &'a mut DrawList,
    colour: [u8; 4],
    through_walls: bool,
}

impl<'a> Wire<'a> {
    /// Lines that walls hide.
    pub fn new(list: &'a mut DrawList, [red, green, blue]: [u8; 3]) -> Self {
        Self { list, colour: [red, green, blue, 255], through_walls: false }
    }

    /// Lines that always show.
    pub fn on_top(list: &'a mut DrawList, colour: [u8; 3]) -> Self {
        Self { through_walls: true, ..Self::new(list, colour) }
    }

    pub fn point(&mut self, at: Vec3) {
        self.list.points.push(Point { at, colour: self.colour, through_walls: self.through_walls });
    }

    pub fn line(&mut self, from: Vec3, to: Vec3) {
        self.list.lines.push(Line { from, to, colour: self.colour, through_walls: self.through_walls });
    }

    pub fn ring(&mut self, corners: &[Vec3]) {
        corners.iter().zip(corners.iter().cycle().skip(1)).for_each(|(&from, &to)| self.line(from, to));
    }

    pub fn bounds(&mut self, bounds: Bounds) {
        let corners = bounds.corners();
        for (corner, axis) in (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))) {
            if corner & axis == 0 {
                self.line(corners[corner], corners[corner | axis]);
            }
        }
    }

    pub fn collider(&mut self, collider: &Collider, pose: Pose) {
        for (placed, _) in collider.meshes().iter().take(MOST_TRIANGLES) {
            if collider.meshes().len() * placed.mesh().triangle_count() <= MOST_TRIANGLES {
                placed.triangles_near(placed.bounds(), |_, corners| self.ring(&corners.map(|at| pose.to_world(at))));
            } else {
                self.bounds(Bounds::of(placed.bounds().corners().map(|corner| pose.to_world(corner))));
            }
        }
        for (piece, _) in collider.solid_pieces(Layers::SOLID) {
            match piece {
                Piece::Convex(convex) => {
                    convex.edges().for_each(|[a, b]| self.line(pose.to_world(a), pose.to_world(b)))
                }
                Piece::Round { ends, radius } => self.round(ends.map(|end| pose.to_world(end)), *radius),
                _ => {}
            }
        }
    }

    pub fn shape(&mut self, shape: Shape, centre: Vec3) {
        match shape {
            Shape::Capsule { radius, half_height } => {
                let reach = Vec3::Y * (half_height - radius).max(0.0);
                self.round([centre - reach, centre + reach], radius);
            }
            Shape::Tilted { radius, axis } => self.round([centre - axis, centre + axis], radius),
            _ => self.bounds(Bounds::around(centre, shape.half())),
        }
    }

    /// A capsule: a ring at each end, and two outlines from end to end.
    fn round(&mut self, [low, high]: [Vec3; 2], radius: f32) {
        let along = (high - low).normalize_or(Vec3::Y);
        let (across, deep) = along.any_orthonormal_pair();
        let spoke = |step: usize, first: Vec3, second: Vec3| {
            let (sin, cos) = sin_cos(360.0 * step as f32 / CIRCLE_SIDES as f32);
            (first * cos + second * sin) * radius
        };
        for end in [low, high] {
            self.ring(&std::array::from_fn::<_, CIRCLE_SIDES, _>(|step| end + spoke(step, across, deep)));
        }
        for side in [across, deep] {
            self.ring(&std::array::from_fn::<_, { CIRCLE_SIDES + 2 }, _>(|step| match step <= CIRCLE_SIDES / 2 {
                true => high + spoke(step, side, along),
                false => low + spoke(step - 1, side, along),
            }));
        }
    }
}
