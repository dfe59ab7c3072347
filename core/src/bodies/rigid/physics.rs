//! rapier's world, kept as a mirror of our plain data.
//!
//! Each step first makes the mirror agree with what it is given, so a body that is new, gone or moved by hand needs no
//! other call, and an empty mirror rebuilds itself.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rapier3d::prelude::{self as rapier, PhysicsWorld};
use serde::{Deserialize, Serialize};

use super::{RigidBody, Touch, contacts, convert};
use crate::{
    collision::{Collider, Id, Layers, Shape, SolidId, StaticSet, SurfaceFlags, Velocity},
    math::Pose,
};

/// Metres round a body within which the level is always mirrored.
const REACH: f32 = 0.5;
/// Metres a second beyond which a mover or character has jumped in place, and flings nothing.
const JUMP_SPEED: f32 = 100.0;

/// A rigid body's components.
pub(crate) struct Free<'a> {
    pub id: Id,
    pub body: &'a mut RigidBody,
    pub collider: &'a Collider,
    pub pose: &'a mut Pose,
    pub velocity: &'a mut Velocity,
}

/// A mover, where it is at the end of the tick.
pub(crate) struct Guided<'a> {
    pub id: Id,
    pub collider: &'a Collider,
    pub layers: Layers,
    pub pose: Pose,
}

/// A character, where it is at the end of the tick.
pub(crate) struct Walker {
    pub id: Id,
    pub shape: Shape,
    pub centre: Vec3,
    /// Metres a second at which it would go, were nothing in its way.
    pub wish: Vec3,
    /// The rigid body that it stands on.
    pub floor: Option<Id>,
    /// The rigid body that is just in its way, and the normal of that side.
    pub blocker: Option<(Id, Vec3)>,
}

/// All that bodies meet, besides one another. Lists are in order of id.
pub(crate) struct Surroundings<'a> {
    pub level: &'a StaticSet,
    pub movers: &'a [Guided<'a>],
    pub walkers: &'a [Walker],
    /// Metres a second squared, downwards.
    pub gravity: f32,
    pub seconds: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Physics {
    world: PhysicsWorld,
    mirrors: BTreeMap<Id, Mirror>,
    /// The level's solids that a body has come near, by index. The rest cost neither time nor memory.
    mirrored_solids: BTreeSet<u32>,
    /// What planar bodies are jointed to.
    ground: Option<rapier::RigidBodyHandle>,
}

impl Clone for Physics {
    /// rapier's pipelines are only workspace, and we make no multibodies or soft bodies.
    fn clone(&self) -> Self {
        let world = PhysicsWorld {
            gravity: self.world.gravity,
            integration_parameters: self.world.integration_parameters,
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            impulse_joints: self.world.impulse_joints.clone(),
            ..PhysicsWorld::default()
        };
        Self {
            world,
            mirrors: self.mirrors.clone(),
            mirrored_solids: self.mirrored_solids.clone(),
            ground: self.ground,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mirror {
    handle: rapier::RigidBodyHandle,
    /// A character's, which changes when it crouches or steps on a body.
    shape: Option<Shape>,
}

impl Physics {
    /// The solver's private state: its caches of contacts decide the last bits of what follows.
    pub fn snapshot(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(&(rapier3d::VERSION, self)).ok()
    }

    /// `None` if the bytes are a snapshot by another version of the solver, and an error if they are none.
    pub fn from_snapshot(bytes: &[u8]) -> Result<Option<Self>, postcard::Error> {
        let (version, rest) = postcard::take_from_bytes::<&str>(bytes)?;
        if version != rapier3d::VERSION {
            return Ok(None);
        }
        postcard::from_bytes(rest).map(Some)
    }

    /// Moves the bodies, which are in order of id, by one tick.
    pub fn step(&mut self, bodies: &mut [Free], around: &Surroundings, mut tell: impl FnMut(Touch)) {
        self.world.gravity = Vec3::NEG_Y * around.gravity;
        self.world.integration_parameters.dt = around.seconds;
        // With its contacts clustered, a compound that lies on a sphere and a box rocks for ever.
        self.world.integration_parameters.contact_clustering = false;
        self.remove_missing(bodies, around);
        let handles: Vec<_> = bodies.iter_mut().map(|free| self.mirror_body(free, around.level)).collect();
        self.mirror_level_near(&handles, around);
        around.movers.iter().for_each(|mover| self.mirror_mover(mover));
        around.walkers.iter().for_each(|walker| self.mirror_walker(walker));

        self.world.step();

        for (free, handle) in bodies.iter_mut().zip(handles) {
            let was_asleep = std::mem::replace(&mut free.body.asleep, self.world.bodies[handle].is_sleeping());
            self.world.bodies[handle].reset_forces(false);
            self.world.bodies[handle].reset_torques(false);
            if !free.body.asleep {
                contacts::resist_rolling(&mut self.world, handle, free.body.rolling_resistance, free.collider);
            }
            let mirror = &self.world.bodies[handle];
            (*free.pose, *free.velocity) = (convert::pose(mirror), convert::velocity(mirror));
            if !(was_asleep && free.body.asleep) {
                contacts::report(&self.world, (free.id, free.body, mirror.colliders()[0]), &mut tell);
            }
        }
    }

    fn remove_missing(&mut self, bodies: &[Free], around: &Surroundings) {
        self.mirrors.retain(|id, mirror| {
            let present = match self.world.bodies[mirror.handle].is_dynamic() {
                true => bodies.binary_search_by_key(id, |free| free.id).is_ok(),
                false if mirror.shape.is_some() => around.walkers.binary_search_by_key(id, |walker| walker.id).is_ok(),
                false => around.movers.binary_search_by_key(id, |mover| mover.id).is_ok(),
            };
            if !present {
                self.world.remove_body(mirror.handle);
            }
            present
        });
    }

    fn insert(
        &mut self,
        id: Id,
        body: rapier::RigidBodyBuilder,
        collider: Option<rapier::ColliderBuilder>,
        shape: Option<Shape>,
    ) -> rapier::RigidBodyHandle {
        let handle = self.world.insert_body(body);
        if let Some(collider) = collider {
            self.world.insert_collider(collider.user_data(convert::label(SolidId::Entity(id))), Some(handle));
        }
        self.mirrors.insert(id, Mirror { handle, shape });
        handle
    }

    fn insert_body(&mut self, free: &Free) -> rapier::RigidBodyHandle {
        let body = &*free.body;
        let collider = convert::collider(free.collider.pieces()).unwrap_or_default();
        let collider = collider.friction(body.friction);
        let collider = collider.restitution(body.bounce).restitution_combine_rule(rapier::CoefficientCombineRule::Max);
        let collider = if let Some(mass) = body.mass { collider.mass(mass) } else { collider.density(body.density) };
        let builder = rapier::RigidBodyBuilder::dynamic().pose(convert::placement(*free.pose));
        // Even a sleeper starts awake: rapier finds no contacts for one that is added asleep, and it sinks on waking.
        let builder = builder.can_sleep(body.can_sleep).ccd_enabled(body.continuous);
        let handle = self.insert(free.id, builder, Some(collider), None);
        self.world.bodies[handle].recompute_mass_properties_from_colliders(&self.world.colliders);

        if let Some(plane) = body.plane {
            use rapier::JointAxesMask as Axes;
            let ground = *self.ground.get_or_insert_with(|| self.world.insert_body(rapier::RigidBodyBuilder::fixed()));
            let joint = rapier::GenericJointBuilder::new(Axes::LIN_Z | Axes::ANG_X | Axes::ANG_Y);
            self.world.impulse_joints.insert(ground, handle, joint.local_frame1(convert::placement(plane)), false);
        }
        handle
    }

    fn mirror_body(&mut self, free: &mut Free, level: &StaticSet) -> rapier::RigidBodyHandle {
        let known = self.mirrors.get(&free.id).map(|mirror| mirror.handle);
        let handle = known.unwrap_or_else(|| self.insert_body(free));
        if known.is_none() {
            self.mirror_level(handle, REACH, level);
        }
        let mirror = &self.world.bodies[handle];
        if (convert::pose(mirror), convert::velocity(mirror)) != (*free.pose, *free.velocity) {
            let mirror = &mut self.world.bodies[handle];
            mirror.set_position(convert::placement(*free.pose), true);
            let arm = free.pose.rotation * mirror.local_center_of_mass();
            mirror.set_linvel(free.velocity.linear + free.velocity.angular.cross(arm), true);
            mirror.set_angvel(free.velocity.angular, true);
        }
        for (impulse, at) in free.body.impulses.drain(..) {
            let mirror = &mut self.world.bodies[handle];
            mirror.apply_impulse_at_point(impulse, at.unwrap_or(mirror.center_of_mass()), true);
        }
        handle
    }

    /// Any body may be struck by the fastest, and fly off at twice its speed within the tick.
    fn mirror_level_near(&mut self, handles: &[rapier::RigidBodyHandle], around: &Surroundings) {
        let speeds = handles.iter().map(|&handle| self.world.bodies[handle].linvel().length());
        let fastest = speeds.fold(0.0, f32::max).min(self.world.integration_parameters.max_linear_velocity());
        let travel = 2.0 * fastest * around.seconds;
        for &handle in handles {
            if travel > REACH || !self.world.bodies[handle].is_sleeping() {
                self.mirror_level(handle, REACH + travel, around.level);
            }
        }
    }

    fn mirror_level(&mut self, handle: rapier::RigidBodyHandle, reach: f32, level: &StaticSet) {
        let body = &self.world.bodies[handle];
        let collider = &self.world.colliders[body.colliders()[0]];
        let place = *body.position() * collider.position_wrt_parent().copied().unwrap_or_default();
        let ball = collider.shape().compute_bounding_sphere(&place);
        let bounds = crate::math::Bounds::around(ball.center, Vec3::splat(ball.radius + reach));
        level.near(bounds, Layers::SOLID, |solid| {
            let index = level.all().element_offset(solid).unwrap_or_default();
            if self.mirrored_solids.insert(index as u32)
                && let Some(collider) = convert::convex_collider(&solid.convex)
            {
                let slick = solid.convex.planes().any(|plane| plane.surface.has(SurfaceFlags::SLICK));
                let collider = unyielding(collider).friction(if slick { 0.0 } else { 1.0 });
                self.world.insert_collider(collider.user_data(convert::label(solid.id)), None);
            }
        });
    }

    fn mirror_mover(&mut self, mover: &Guided) {
        if let Some(mirror) = self.mirrors.get(&mover.id) {
            return self.guide(mirror.handle, mover.pose);
        }
        let solid =
            mover.collider.pieces_on(mover.layers).filter(|(_, layers)| layers.meets(Layers::SOLID | Layers::BODY));
        let collider = convert::collider(solid.map(|(piece, _)| piece)).map(unyielding);
        self.insert(mover.id, guided_body(mover.pose), collider, None);
    }

    fn mirror_walker(&mut self, walker: &Walker) {
        if let Some(floor) = walker.floor.and_then(|floor| self.mirrors.get(&floor)) {
            contacts::weigh(&mut self.world, walker, floor.handle);
        }
        if let Some((blocker, normal)) = walker.blocker
            && let Some(blocker) = self.mirrors.get(&blocker)
        {
            contacts::push(&mut self.world, walker, blocker.handle, normal);
        }
        // The solver cannot move a character, which would therefore hold down the body that it stands on.
        let lift = if walker.floor.is_some() { 0.4 * walker.shape.half().y } else { 0.0 };
        let pose = Pose::at(walker.centre + Vec3::Y * lift / 2.0);
        let shape = match walker.shape {
            Shape::Capsule { radius, half_height } => Shape::Capsule { radius, half_height: half_height - lift / 2.0 },
            shape => Shape::Box { half: shape.half() - Vec3::Y * lift / 2.0 },
        };
        let Some(mirror) = self.mirrors.get_mut(&walker.id) else {
            // Without friction, feet do not drag along what they walk on.
            let collider = unyielding(rapier::ColliderBuilder::new(convert::upright(shape))).friction(0.0);
            self.insert(walker.id, guided_body(pose), Some(collider), Some(shape));
            return;
        };
        let (handle, reshaped) = (mirror.handle, mirror.shape.replace(shape) != Some(shape));
        let collider = self.world.bodies[handle].colliders()[0];

        if reshaped {
            self.world.colliders[collider].set_shape(convert::upright(shape));
            self.world.bodies[handle].set_position(convert::placement(pose), true);
        }
        self.guide(handle, pose);
    }

    fn guide(&mut self, handle: rapier::RigidBodyHandle, to: Pose) {
        let from = convert::pose(&self.world.bodies[handle]);
        if from.position.distance(to.position) > JUMP_SPEED * self.world.integration_parameters.dt {
            self.world.bodies[handle].set_position(convert::placement(to), true);
        } else if from != to {
            self.world.bodies[handle].set_next_kinematic_position(convert::placement(to));
        }
    }
}

fn guided_body(pose: Pose) -> rapier::RigidBodyBuilder {
    rapier::RigidBodyBuilder::kinematic_position_based().pose(convert::placement(pose))
}

/// Its friction is a factor on a body's, so that the body's own figure holds against it.
fn unyielding(collider: rapier::ColliderBuilder) -> rapier::ColliderBuilder {
    collider.friction(1.0).friction_combine_rule(rapier::CoefficientCombineRule::Multiply)
}
