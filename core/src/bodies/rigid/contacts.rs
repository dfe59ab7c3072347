//! Rolling resistance, and contact events.

use glam::Vec3;
use rapier3d::prelude::{self as rapier, PhysicsWorld};

use super::{Contact, RigidBody, convert};
use crate::collision::{Collider, Id, Layers, Piece, SolidId};

/// What a step has to tell.
pub(crate) enum Touch {
    Began(Contact),
    Ended {
        body: Id,
        other: SolidId,
    },
    /// Bodies have given a character this many metres a second.
    Knock {
        id: Id,
        gain: Vec3,
    },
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

pub(super) fn other<'a>(
    world: &'a PhysicsWorld,
    pair: &rapier::ContactPair,
    own: rapier::ColliderHandle,
) -> &'a rapier::Collider {
    &world.colliders[if pair.collider1 == own { pair.collider2 } else { pair.collider1 }]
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
