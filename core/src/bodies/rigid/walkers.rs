//! Characters in rapier's world, and what they and bodies do to one another.

use glam::Vec3;
use rapier3d::prelude::{self as rapier, PhysicsWorld};

use super::{contacts, convert};
use crate::{
    collision::{Id, Layers, Shape, SolidId},
    math::Pose,
};

/// Kilograms that a character weighs.
pub(super) const MASS: f32 = 80.0;
/// A load of many times its own mass would squeeze a body out from under the character.
const MOST_LOAD: f32 = 3.0;
/// Metres a second. A character stands firm against less, and so holds up a boulder that leans on it.
const LEAST_KNOCK: f32 = 0.1;

/// A character, where it is at the end of the tick.
pub(crate) struct Walker {
    pub id: Id,
    pub shape: Shape,
    pub centre: Vec3,
    pub up: Vec3,
    /// It has been put there, and flings nothing on the way.
    pub is_placed: bool,
    pub layers: Layers,
    pub collides_with: Layers,
    /// Newtons.
    pub strength: f32,
    /// Metres a second at which it would go, were nothing in its way.
    pub wish: Vec3,
    /// The velocity of what it stands on, if anything.
    pub footing: Option<Vec3>,
    /// The rigid body that it stands on.
    pub floor: Option<Id>,
    /// The rigid body that is just in its way, and the normal of that side.
    pub blocker: Option<(Id, Vec3)>,
}

impl Walker {
    /// Its hull in the solver. That cannot move a character, which would therefore hold down the body that it stands on.
    pub(super) fn hull(&self) -> (Shape, Pose) {
        let lift = if self.floor.is_some() { 0.2 * self.shape.reach(self.up) } else { 0.0 };
        let shape = match self.shape {
            Shape::Capsule { radius, half_height } => Shape::Capsule { radius, half_height: half_height - lift },
            Shape::Tilted { radius, axis } => Shape::Tilted { radius, axis: axis.move_towards(Vec3::ZERO, lift) },
            shape => Shape::Box { half: shape.half() - Vec3::Y * lift },
        };
        (shape, Pose::at(self.centre + self.up * lift))
    }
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
    body.add_force_at_point(pull * MASS.min(MOST_LOAD * body.mass()), point, walker.wish != Vec3::ZERO);
}

/// Metres a second that the bodies which struck a character in the last step give it. `before` gives a body's velocity
/// before the step, unless that one is to give none.
///
/// The solver has bounced each off a character that could not yield. Seen from one that does, it bounces just so, and
/// therefore both gain the same.
pub(super) fn knock(
    world: &mut PhysicsWorld,
    (walker, own): (&Walker, rapier::ColliderHandle),
    before: impl Fn(Id) -> Option<Vec3>,
) -> Vec3 {
    let blow = |pair: &rapier::ContactPair| {
        let other = contacts::other(world, pair, own);
        let (SolidId::Entity(id), handle) = (convert::solid(other), other.parent()?) else { return None };
        let mut impulse = if pair.collider1 == own { -pair.total_impulse() } else { pair.total_impulse() };
        if walker.footing.is_some() {
            impulse -= walker.up * impulse.dot(walker.up).min(0.0);
        }
        let (way, mass) = (impulse.try_normalize()?, world.bodies[handle].mass());
        // A character that walks into a body is stopped by its own sweeps.
        let approach = (before(id)? - walker.footing.unwrap_or_default()).dot(way);
        let gain = impulse.length().min(2.0 * mass * approach) / (MASS + mass);
        (gain > LEAST_KNOCK).then_some((id, handle, way * gain))
    };
    let mut blows: Vec<_> = world.narrow_phase.contact_pairs_with(own).filter_map(blow).collect();
    blows.sort_unstable_by_key(|blow| blow.0);
    // Many at once give no more than the hardest.
    let hardest = blows.iter().map(|blow| blow.2.length()).fold(0.0, f32::max);
    let gain = blows.iter().map(|blow| blow.2).sum::<Vec3>().clamp_length_max(hardest);
    for (_, handle, own_gain) in blows {
        let (body, way) = (&mut world.bodies[handle], own_gain.normalize());
        body.set_linvel(body.linvel() + way * gain.dot(way).max(0.0).min(own_gain.length()), true);
    }
    gain
}
