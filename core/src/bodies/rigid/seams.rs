//! Keeping bodies from tripping where two flush solids meet.
//!
//! rapier sees each part of the ground alone, so a body that sinks a hair into one runs into the side of the next. Our own
//! collision sees them together: where it finds that the surface goes on beyond an edge, the contact is with the face.

use glam::Vec3;
use rapier3d::{math::Pose as Placement, parry::shape::TypedShape, prelude as rapier};

use super::{Body, convert, polytope};
use crate::collision::{Query, Sweep};
use crate::math::rounding;

/// Metres from a face's plane within which a contact may belong to that face.
const NEAR: f32 = 0.03;
/// Metres beyond an edge at which the surface is looked for. Narrower cracks and lower sills are not felt.
const BEYOND: f32 = 0.01;

/// A point of a plane, and its unit normal.
type Face = (Vec3, Vec3);

/// Whether a sweep may skip a solid. It would stop a fast body at each one that it slides onto.
pub(super) fn stays_above(ground: &rapier::Collider, body: &rapier::RigidBody, collider: &rapier::Collider) -> bool {
    let ends = [body.position(), body.next_position()].map(|pose| *pose * convert::within(collider));
    let mut found = false;
    each_face(ground, |face| found = found || ends.iter().all(|place| is_above(collider.shape(), place, face)));
    found
}

/// Turns a contact with a hidden edge into one with the face. `pair` is in the contact's own order, which `is_swapped`
/// if the ground comes second. `world` is the ground at the start of the tick.
pub(super) fn smooth(
    world: &dyn Query,
    mut pair: [&rapier::Collider; 2],
    is_swapped: bool,
    meeting: &mut rapier::ModifiableManifold,
) {
    let (mut normal, mut piece) = (*meeting.normal, meeting.manifold.subshape2);
    if is_swapped {
        (pair, normal, piece) = ([pair[1], pair[0]], -normal, meeting.manifold.subshape1);
    }
    let on_ground = |contact: &rapier::SolverContact| if is_swapped { contact.anchor2 } else { contact.anchor1 };
    let contacts = &mut *meeting.solver_contacts;
    let Some(deepest) = contacts.iter().min_by(|a, b| a.dist.total_cmp(&b.dist)).map(on_ground) else { return };
    let (middle, radius) = middle_and_radius(pair[1], piece);

    let mut found = None;
    each_face(pair[0], |(at, face)| {
        let is_near = |contact| (on_ground(contact) - at).dot(face).abs() < NEAR;
        if found.is_none() && face.dot(normal) < 0.999_99 && face.dot(middle - at) > 0.0 && contacts.iter().all(is_near)
        {
            found = continuing_face(world, (deepest - face * face.dot(deepest - at), face), normal);
        }
    });
    let Some((at, face)) = found else { return };
    for contact in contacts {
        let [ground, body] = [&mut contact.anchor1, &mut contact.anchor2];
        let (ground, body) = if is_swapped { (body, ground) } else { (ground, body) };
        *body += (normal - face) * radius;
        contact.dist = face.dot(*body - at);
        *ground = *body - face * contact.dist;
    }
    *meeting.normal = if is_swapped { -face } else { face };
}

/// The surface to rest on, unless a face ends at `edge` so sharply that a contact there can have this `normal`.
pub(super) fn continuing_face(world: &dyn Query, (edge, face): Face, normal: Vec3) -> Option<Face> {
    let outward = normal.reject_from_normalized(face);
    let slope = outward.length() / normal.dot(face).max(outward.length());
    let slack = 1e-4 + rounding(edge);
    let (beyond, most_drop) = (edge + outward.try_normalize()? * BEYOND, BEYOND * slope + slack);
    let Sweep::Hit(next) = world.ray(beyond + face * NEAR, -face * (NEAR + most_drop), Body::OBSTACLES.into()) else {
        return None;
    };
    let lean = next.normal.dot(face);
    let drop = (NEAR + most_drop) * next.fraction + next.gap / lean - NEAR;
    let falls_away = drop > slack && next.normal.dot(normal) > face.dot(normal);
    let surface = if falls_away { (beyond - face * drop, next.normal) } else { (edge, face) };
    (lean > 0.3 && drop <= most_drop).then_some(surface)
}

/// Whether a shape is on the outer side of a face's plane, or has hardly sunk into it.
fn is_above(shape: &dyn rapier::Shape, place: &Placement, (at, normal): Face) -> bool {
    match (shape.as_compound(), shape.as_support_map()) {
        (Some(whole), _) => {
            whole.shapes().iter().all(|(part, shape)| is_above(&**shape, &(*place * *part), (at, normal)))
        }
        (_, Some(convex)) => (convex.support_point(place, -normal) - at).dot(normal) > -BEYOND,
        _ => false,
    }
}

/// The middle of one piece of a body, and the radius of that piece if it is round.
fn middle_and_radius(body: &rapier::Collider, piece: u32) -> (Vec3, f32) {
    let part = body.shape().as_compound().and_then(|compound| compound.shapes().get(piece as usize));
    let (place, shape) = part.map_or((Placement::IDENTITY, body.shape()), |(place, shape)| (*place, &**shape));
    let (middle, radius) = polytope::middle_and_radius(shape);
    (*body.position() * (place * middle), radius)
}

fn each_face(ground: &rapier::Collider, mut visit: impl FnMut(Face)) {
    let mut visit = |at: Vec3, normal: Vec3| visit((*ground.position() * at, ground.position().rotation * normal));
    match ground.shape().as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).for_each(|way| visit(way * cuboid.half_extents, way));
        }
        TypedShape::Triangle(triangle) => {
            triangle.normal().into_iter().flat_map(|way| [way, -way]).for_each(|way| visit(triangle.a, way));
        }
        TypedShape::ConvexPolyhedron(hull) => hull.faces().iter().for_each(|face| {
            let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
            visit(hull.points()[corner as usize], face.normal);
        }),
        _ => {}
    }
}
