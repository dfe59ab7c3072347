//! How far a rounded shape is from a solid, and in which direction.

use glam::Vec3;
#[cfg(feature = "parry")]
use parry3d::{
    math::Pose as Placement,
    shape::{Capsule, Cuboid},
};

use super::{Convex, Shape, SurfaceFlags};

/// Any shape as a box along the axes, grown by a radius. A capsule's box is its upright axis.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    pub core: Vec3,
    pub radius: f32,
}

/// Metres between a shape and a solid, negative when they overlap, and the unit direction that parts them.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    pub distance: f32,
    pub normal: Vec3,
    pub surface: SurfaceFlags,
}

impl Separation {
    /// From the vector between the nearest points of two cores. Cores that touch part along `otherwise`.
    fn of(between: Vec3, radius: f32, otherwise: Vec3) -> Self {
        let length = between.length();
        let normal = if length > 1e-6 { between / length } else { otherwise };
        Self { distance: length - radius, normal, surface: SurfaceFlags::NONE }
    }
}

impl From<Shape> for Rounded {
    #[inline]
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Box { half } => Self { core: half, radius: 0.0 },
            Shape::Capsule { radius, half_height } => Self { core: Vec3::Y * (half_height - radius).max(0.0), radius },
        }
    }
}

impl Rounded {
    /// From another upright shape at the origin.
    pub fn apart_from_upright(self, centre: Vec3, other: Self) -> Separation {
        let (core, radius) = (self.core + other.core, self.radius + other.radius);
        let beyond = centre.abs() - core;
        if beyond.max_element() > 0.0 {
            return Separation::of(beyond.max(Vec3::ZERO).copysign(centre), radius, Vec3::X.copysign(centre));
        }
        let axis = beyond.max_position();
        let normal = Vec3::AXES[axis] * centre[axis].signum();
        Separation { distance: beyond[axis] - radius, normal, surface: SurfaceFlags::NONE }
    }

    /// From a sphere or a capsule at any angle.
    #[cfg(feature = "parry")]
    pub fn apart_from_round(self, centre: Vec3, [a, b]: [Vec3; 2], radius: f32) -> Separation {
        let (a, b) = (a - centre, b - centre);
        if self.core.x == 0.0 && self.core.z == 0.0 {
            return Separation::of(from_edge_to_axis(a, b, self.core.y), self.radius + radius, Vec3::Y);
        }
        let (here, round) = (Placement::IDENTITY, Capsule::new(a, b, radius));
        match parry3d::query::contact(&here, &round, &here, &Cuboid::new(self.core), f32::MAX) {
            Ok(Some(contact)) if contact.normal1.is_normalized() => {
                // Measured again along the normal, which makes it a true lower bound whatever the search's own error.
                let normal = contact.normal1;
                let distance = -(a.dot(normal).max(b.dot(normal)) + radius + normal.abs().dot(self.core));
                Separation { distance, normal, surface: SurfaceFlags::NONE }
            }
            _ => Separation::of(from_edge_to_axis(a, b, 0.0), self.core.length() + radius, Vec3::Y),
        }
    }

    /// A capsule from a convex solid.
    pub fn apart_from_convex(self, centre: Vec3, solid: &Convex) -> Separation {
        let (index, height) = solid.planes.highest(centre, self.core);
        let plane = solid.planes.get(index);
        let by_face = Separation { distance: height - self.radius, normal: plane.normal, surface: plane.surface };
        if height <= 0.0 || solid.edges.is_empty() {
            return by_face;
        }
        let lean = if plane.normal.y == 0.0 { 0.0 } else { plane.normal.y.signum() };
        let foot = centre - self.core * lean - plane.normal * height;
        let rounding = 1e-4 + 1e-6 * centre.abs().max_element();
        if solid.planes.highest(foot, Vec3::ZERO).1 <= rounding {
            return by_face;
        }
        let mut nearest = (f32::INFINITY, Vec3::ZERO);
        for [a, b] in solid.edges() {
            let between = from_edge_to_axis(a - centre, b - centre, self.core.y);
            if between.length_squared() < nearest.0 {
                nearest = (between.length_squared(), between);
            }
        }
        Separation { surface: plane.surface, ..Separation::of(nearest.1, self.radius, plane.normal) }
    }
}

/// The shortest vector from the edge `a`-`b` to the Y axis between `-half` and `half`.
#[inline]
fn from_edge_to_axis(a: Vec3, b: Vec3, half: f32) -> Vec3 {
    let along = b - a;
    let level = along.x * along.x + along.z * along.z;
    let length = level + along.y * along.y;
    let seen_from_above = if level > 1e-12 { (-(a.x * along.x + a.z * along.z) / level).clamp(0.0, 1.0) } else { 0.0 };
    let on_axis = Vec3::Y * (a.y + along.y * seen_from_above).clamp(-half, half);
    let part = if length > 1e-12 { ((on_axis - a).dot(along) / length).clamp(0.0, 1.0) } else { 0.0 };
    on_axis - (a + along * part)
}
