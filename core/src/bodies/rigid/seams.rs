//! Keeping bodies from tripping where two flush solids or triangles meet.
//!
//! rapier sees each part of the ground alone, so a body that sinks a hair into one runs into the side of the next. Our own
//! collision sees them together: where it finds that the surface goes on beyond an edge, the contact is with the face.

use glam::Vec3;
use rapier3d::{math::Pose as Placement, parry::shape::TypedShape, prelude as rapier};

use super::ground::BLOCKING;
use crate::collision::{Query, Sweep};
use crate::math::rounding;

/// Metres from a face's plane within which a contact may belong to that face.
const NEAR: f32 = 0.03;
/// Metres beyond an edge at which the surface is looked for. Narrower cracks and lower sills are not felt.
const BEYOND: f32 = 0.01;

/// The ground at the start of the tick.
pub(super) struct Seams<'a>(pub &'a (dyn Query + Sync));

/// A point of a plane, and its unit normal.
type Face = (Vec3, Vec3);

impl rapier::PhysicsHooks for Seams<'_> {
    /// rapier's sweep of a fast body would stop it at each part that it slides onto.
    fn filter_contact_pair(&self, context: &rapier::PairFilterContext) -> Option<rapier::SolverFlags> {
        let [one, other] = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let (ground, collider) = if one.active_hooks().is_empty() { (other, one) } else { (one, other) };
        let body = &context.bodies[collider.parent()?];
        let mut stays_above = false;
        // Only a sweep, which comes after the solver, is asked about a body that has a next pose.
        if body.next_position() != body.position() {
            let within = collider.position_wrt_parent().copied().unwrap_or_default();
            let ends = [*body.position() * within, *body.next_position() * within];
            each_face(ground, |face| {
                stays_above = stays_above || ends.iter().all(|place| is_above(collider.shape(), place, face));
            });
        }
        (!stays_above).then_some(rapier::SolverFlags::COMPUTE_RIGID_IMPULSES)
    }

    fn modify_solver_contacts(&self, context: &mut rapier::ContactModificationContext) {
        let mut pair = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let is_swapped = pair[0].active_hooks().is_empty();
        let Some(meeting) = context.rigid_mut() else { return };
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
            if found.is_none()
                && face.dot(normal) < 0.999_99
                && face.dot(middle - at) > 0.0
                && contacts.iter().all(is_near)
            {
                found = self.continuing_face((deepest - face * face.dot(deepest - at), face), normal);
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
}

impl Seams<'_> {
    /// The surface to rest on, unless a face ends at `edge` so sharply that a contact there can have this `normal`.
    fn continuing_face(&self, (edge, face): Face, normal: Vec3) -> Option<Face> {
        let outward = normal.reject_from_normalized(face);
        let slope = outward.length() / normal.dot(face).max(outward.length());
        let slack = 1e-4 + rounding(edge);
        let (beyond, most_drop) = (edge + outward.try_normalize()? * BEYOND, BEYOND * slope + slack);
        let Sweep::Hit(next) = self.0.ray(beyond + face * NEAR, -face * (NEAR + most_drop), BLOCKING.into()) else {
            return None;
        };
        let lean = next.normal.dot(face);
        let drop = (NEAR + most_drop) * next.fraction + next.gap / lean - NEAR;
        let falls_away = drop > slack && next.normal.dot(normal) > face.dot(normal);
        let surface = if falls_away { (beyond - face * drop, next.normal) } else { (edge, face) };
        (lean > 0.3 && drop <= most_drop).then_some(surface)
    }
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
    let (middle, radius) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => (Vec3::ZERO, ball.radius),
        TypedShape::Capsule(capsule) => (capsule.center(), capsule.radius),
        TypedShape::ConvexPolyhedron(hull) => (hull.points().iter().sum::<Vec3>() / hull.points().len() as f32, 0.0),
        _ => (Vec3::ZERO, 0.0),
    };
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
