//! How far a rounded shape is from a solid, and in which direction.

use glam::{Mat3, Vec3};

use super::{Convex, Shape, SurfaceFlags};
use crate::math::{Bounds, rounding};

/// Any shape as a box along the axes, grown by a radius. A capsule's box is round its axis.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    pub core: Vec3,
    pub radius: f32,
    /// From a capsule's centre to the middle of one end.
    pub axis: Vec3,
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
            Shape::Box { half } => Self { core: half, radius: 0.0, axis: Vec3::ZERO },
            Shape::Capsule { radius, half_height } => {
                let axis = Vec3::Y * (half_height - radius).max(0.0);
                Self { core: axis, radius, axis }
            }
            // With no radius it would pass for a box.
            Shape::Tilted { radius, axis } => Self { core: axis.abs(), radius: radius.max(1e-6), axis },
        }
    }
}

impl Rounded {
    #[inline(always)]
    pub fn is_tilted(&self) -> bool {
        self.axis.x != 0.0 || self.axis.z != 0.0
    }

    /// From another shape at the origin.
    pub fn apart_from_upright(self, centre: Vec3, other: Self) -> Separation {
        if other.is_tilted() {
            return self.apart_from_round(centre, [-other.axis, other.axis], other.radius);
        }
        if self.is_tilted() {
            let apart = other.apart_from_round(-centre, [-self.axis, self.axis], self.radius);
            return Separation { normal: -apart.normal, ..apart };
        }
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
    pub fn apart_from_round(self, centre: Vec3, [a, b]: [Vec3; 2], radius: f32) -> Separation {
        let (a, b) = (a - centre, b - centre);
        if self.is_tilted() {
            let between = from_edges_to_segment([[a, b]], self.axis);
            return Separation::of(between, self.radius + radius, self.axis.normalize().any_orthonormal_vector());
        }
        if self.core.x == 0.0 && self.core.z == 0.0 {
            return Separation::of(from_edge_to_axis(a, b, self.core.y), self.radius + radius, Vec3::Y);
        }
        // The six axes that can part a box from a line.
        let (middle, axis) = ((a + b) / 2.0, (b - a) / 2.0);
        let bevels = Vec3::AXES.into_iter().filter_map(|side| axis.cross(side).try_normalize());
        let height = |way: Vec3| way.dot(middle).abs() - way.dot(axis).abs() - way.abs().dot(self.core);
        let way = Vec3::AXES
            .into_iter()
            .chain(bevels)
            .fold(Vec3::X, |best, way| if height(way) > height(best) { way } else { best });
        let normal = way * -way.dot(middle).signum();
        if height(way) <= 0.0 {
            return Separation { distance: height(way) - radius, normal, surface: SurfaceFlags::NONE };
        }
        let corners = Bounds::around(-middle, self.core).corners();
        let edges = (0..8).flat_map(|low| {
            [1, 2, 4].into_iter().filter(move |bit| low & bit == 0).map(move |bit| [corners[low], corners[low | bit]])
        });
        let from_ends = [a, b].map(|end| end.clamp(-self.core, self.core) - end);
        Separation::of(shortest(from_ends.into_iter().chain([-from_edges_to_segment(edges, axis)])), radius, normal)
    }

    /// A convex solid has no bevels for a tilted axis, so that is cut by its planes to see whether it reaches inside.
    fn tilted_from_convex(self, centre: Vec3, solid: &Convex) -> Separation {
        let (mut enters, mut leaves, mut by_face) = (-1.0_f32, 1.0_f32, None::<Separation>);
        for plane in solid.planes() {
            let (height, rise) = (plane.height_of(centre), plane.normal.dot(self.axis));
            if rise > 0.0 {
                leaves = leaves.min(-height / rise);
            } else if rise < 0.0 {
                enters = enters.max(-height / rise);
            } else if height > 0.0 {
                enters = f32::MAX;
            }
            let distance = height - rise.abs() - self.radius;
            if by_face.is_none_or(|best| distance > best.distance) {
                by_face = Some(Separation { distance, normal: plane.normal, surface: plane.surface });
            }
        }
        let by_face = by_face.unwrap_or(Separation::of(Vec3::ZERO, self.radius, Vec3::Y));
        if enters <= leaves + 1e-6 || !solid.has_edges() {
            return by_face;
        }
        let from_faces = [centre - self.axis, centre + self.axis].into_iter().filter_map(|end| {
            let (index, height) = solid.planes.highest(end, Vec3::ZERO);
            let between = solid.planes.get(index).normal * height;
            (solid.planes.highest(end - between, Vec3::ZERO).1 <= on_face(centre)).then_some(between)
        });
        let from_edges = from_edges_to_segment(solid.edges().map(|ends| ends.map(|end| end - centre)), self.axis);
        let apart = Separation::of(shortest(from_faces.chain([from_edges])), self.radius, by_face.normal);
        // A face's own normal is free of rounding.
        if by_face.distance > apart.distance - 1e-6 {
            by_face
        } else {
            Separation { surface: by_face.surface, ..apart }
        }
    }

    /// A capsule from a convex solid.
    pub fn apart_from_convex(self, centre: Vec3, solid: &Convex) -> Separation {
        if self.is_tilted() {
            return self.tilted_from_convex(centre, solid);
        }
        let (index, height) = solid.planes.highest(centre, self.core);
        let plane = solid.planes.get(index);
        let by_face = Separation { distance: height - self.radius, normal: plane.normal, surface: plane.surface };
        if height <= 0.0 || !solid.has_edges() {
            return by_face;
        }
        let lean = if plane.normal.y == 0.0 { 0.0 } else { plane.normal.y.signum() };
        let foot = centre - self.core * lean - plane.normal * height;
        if solid.planes.highest(foot, Vec3::ZERO).1 <= on_face(centre) {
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

/// A rotation that takes +Y along an axis, and the axis's length.
pub(super) fn frame_along(axis: Vec3) -> (Mat3, f32) {
    let up = axis.normalize_or(Vec3::Y);
    let (z, x) = up.any_orthonormal_pair();
    (Mat3::from_cols(x, up, z), axis.length())
}

fn shortest(vectors: impl Iterator<Item = Vec3>) -> Vec3 {
    vectors.fold(
        Vec3::splat(1e18),
        |best, vector| if vector.length_squared() < best.length_squared() { vector } else { best },
    )
}

/// The shortest vector from any of some edges to the line from `-axis` to `axis`.
fn from_edges_to_segment(edges: impl IntoIterator<Item = [Vec3; 2]>, axis: Vec3) -> Vec3 {
    let (frame, half) = frame_along(axis);
    let into = frame.transpose();
    frame * shortest(edges.into_iter().map(|[a, b]| from_edge_to_axis(into * a, into * b, half)))
}

/// The point of a triangle that is nearest to `point`.
pub(super) fn nearest_on_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    // In single precision a sliver's normal would lean along its length.
    let (normal, edges) = ((b - a).as_dvec3().cross((c - a).as_dvec3()).as_vec3(), [[a, b], [b, c], [c, a]]);
    if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return point - normal * (normal.dot(point - a) / normal.length_squared().max(f32::MIN_POSITIVE));
    }
    point - shortest(edges.into_iter().map(|[from, to]| from_edge_to_axis(from - point, to - point, 0.0)))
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

/// Metres from a solid within which a point near `at` is on it.
#[inline(always)]
fn on_face(at: Vec3) -> f32 {
    1e-4 + 4.0 * rounding(at)
}
