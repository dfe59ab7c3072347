//! Characters' forces on bodies, rolling resistance, and contact events.

use glam::Vec3;
use rapier3d::prelude::{self as rapier, PhysicsWorld};

use super::{Contact, RigidBody, Walker, convert};
use crate::collision::{Collider, Id, Layers, Piece, SolidId};

/// Kilograms that a character weighs on a body.
const WEIGHT: f32 = 80.0;
/// A load of many times its own mass would squeeze a body out from under the character.
const MOST_LOAD: f32 = 3.0;

/// A change in what a body touches.
pub(crate) enum Touch {
    Began(Contact),
    Ended { body: Id, other: SolidId },
}

/// The middle of the points at which a pair meets, and the direction in which `own` is pushed there.
fn meeting(world: &PhysicsWorld, pair: &rapier::ContactPair, own: rapier::ColliderHandle) -> Option<[Vec3; 2]> {
    let first = world.colliders.get(pair.collider1)?.position();
    let (mut sum, mut normal, mut count) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    for manifold in pair.manifolds() {
        for point in manifold.points.iter().filter(|point| point.data.impulse > 0.0) {
            sum += *first * manifold.subshape_pos1().map_or(point.local_p1, |part| *part * point.local_p1);
            normal += manifold.data.normal;
            count += 1.0;
        }
    }
    let normal = normal.try_normalize()?;
    Some([sum / count, if pair.collider1 == own { -normal } else { normal }])
}

fn other<'a>(world: &'a PhysicsWorld, pair: &rapier::ContactPair, own: rapier::ColliderHandle) -> &'a rapier::Collider {
    &world.colliders[if pair.collider1 == own { pair.collider2 } else { pair.collider1 }]
}

/// The point of a body that is nearest to another.
fn nearest(world: &PhysicsWorld, body: rapier::RigidBodyHandle, point: Vec3) -> Vec3 {
    let collider = &world.colliders[world.bodies[body].colliders()[0]];
    collider.shape().project_point(collider.position(), point, true).point
}

/// A character's sweeps stop short of bodies, so it moves them by a force, which a heavy one can resist.
pub(super) fn push(world: &mut PhysicsWorld, walker: &Walker, handle: rapier::RigidBodyHandle, normal: Vec3) {
    // Pushing as near the height of its centre of mass as the character can reach does not topple it.
    let (up, half) = (walker.up, walker.shape.reach(walker.up));
    let height = (world.bodies[handle].center_of_mass() - walker.centre).dot(up);
    let point = nearest(world, handle, walker.centre + up * height.max(-half).min(half));
    let (body, direction) = (&mut world.bodies[handle], (-normal).reject_from_normalized(up).normalize_or_zero());
    let lag = (walker.wish - body.velocity_at_point(point)).dot(direction);
    if lag > 0.0 {
        // A push off centre moves its point several times as much as it moves the body.
        let force = walker.strength.min(0.25 * body.mass() * lag / world.integration_parameters.dt);
        body.add_force_at_point(direction * force, point, true);
    }
}

/// Puts a character's weight on the body that it stands on.
pub(super) fn weigh(world: &mut PhysicsWorld, walker: &Walker, floor: rapier::RigidBodyHandle, pull: Vec3) {
    let point = nearest(world, floor, walker.centre - walker.up * walker.shape.reach(walker.up));
    let body = &mut world.bodies[floor];
    // A character that stands still does not wake the body.
    body.add_force_at_point(pull * WEIGHT.min(MOST_LOAD * body.mass()), point, walker.wish != Vec3::ZERO);
}

/// Slows the turning of a round body that rests on something. `resistance` is its own, times gravity.
pub(super) fn resist_rolling(
    world: &mut PhysicsWorld,
    handle: rapier::RigidBodyHandle,
    resistance: f32,
    shape: &Collider,
) {
    let radius = |piece: &Piece| if let Piece::Round { radius, .. } = *piece { Some(radius) } else { None };
    let Some(radius) = shape.solid_pieces(Layers::BODY).filter_map(|(piece, _)| radius(piece)).reduce(f32::max) else {
        return;
    };
    let body = &mut world.bodies[handle];
    if world.narrow_phase.contact_pairs_with(body.colliders()[0]).any(|pair| pair.has_any_active_contact()) {
        // A torque of resistance × weight × radius, on a ball's inertia of 0.4 × mass × radius².
        let loss = resistance / (0.4 * radius) * world.integration_parameters.dt;
        body.set_angvel(body.angvel().move_towards(Vec3::ZERO, loss), false);
    }
}

/// Brings what a body touches up to date, and tells each change.
pub(super) fn report(
    world: &PhysicsWorld,
    (id, body, own): (Id, &mut RigidBody, rapier::ColliderHandle),
    tell: &mut impl FnMut(Touch),
) {
    let Some(before) = &mut body.touching else { return };
    let mut now = Vec::new();
    for pair in world.narrow_phase.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact()) {
        let (other, impulse) = (convert::solid(other(world, pair, own)), pair.total_impulse_magnitude());
        // The solver also lists speculative contacts. A contact begins with its first impulse.
        if before.contains(&other) || now.contains(&other) {
            now.push(other);
        } else if impulse > 0.0
            && let Some([point, normal]) = meeting(world, pair, own)
        {
            now.push(other);
            tell(Touch::Began(Contact { body: id, other, point, normal, impulse }));
        }
    }
    now.sort_unstable();
    now.dedup();
    before.iter().filter(|other| !now.contains(other)).for_each(|&other| tell(Touch::Ended { body: id, other }));
    *before = now;
}
