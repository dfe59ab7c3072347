//! rapier's world, kept as a mirror of our plain data.
//!
//! Each step first makes the mirror agree with what it is given, so a body that is new, gone or moved by hand needs no
//! other call, and an empty mirror rebuilds itself.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::prelude::{self as rapier, PhysicsWorld};
use serde::{Deserialize, Serialize};

use super::{
    JointState, RigidBody, Touch, body::FASTEST, contacts, convert, ground::Ground, joints, seams::Seams, tunnelling,
};
use crate::{
    bodies::{Gravity, Trajectories, Trajectory},
    collision::{Collider, DynamicSet, GAP, Id, Layers, Piece, Shape, SolidId, Space, StaticSet, Velocity},
    math::{Bounds, Pose},
};

/// Metres round a body's path within which the ground is mirrored.
const REACH: f32 = 0.1;
/// Metres a second beyond which a character has teleported, and flings nothing.
const TELEPORT_SPEED: f32 = 150.0;

/// A rigid body's components.
pub(crate) struct BodyComponents<'a> {
    pub id: Id,
    pub body: &'a mut RigidBody,
    pub collider: &'a Collider,
    pub pose: &'a mut Pose,
    pub velocity: &'a mut Velocity,
}

/// A character, where it is at the end of the tick.
pub(crate) struct Walker {
    pub id: Id,
    pub shape: Shape,
    pub centre: Vec3,
    pub up: Vec3,
    /// Newtons.
    pub strength: f32,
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
    /// The added solids that do not move, and so have no path.
    pub resting: &'a DynamicSet,
    pub paths: &'a Trajectories,
    pub walkers: &'a [Walker],
    /// Each with its own entity's pose.
    pub joints: &'a [(Id, JointState, Pose)],
    /// Its direction, and its metres a second squared.
    pub gravity: (Gravity, f32),
    pub seconds: f32,
}

impl Surroundings<'_> {
    /// The path of a resting solid, which goes nowhere.
    fn resting_path(&self, id: Id) -> Option<Trajectory> {
        let (layers, collider, pose) = self.resting.get(id)?.collider()?;
        Some(Trajectory::new(id, layers, collider.clone(), [pose; 3], None))
    }

    /// Those whose bounds touch these, in order of id.
    pub(super) fn resting_near(&self, bounds: Bounds) -> Vec<Trajectory> {
        let mut near = Vec::new();
        let bounds = bounds.grown(Vec3::splat(2.0 * GAP));
        self.resting.each_near(bounds, Layers::ALL, |member| near.extend(self.resting_path(member.id())));
        near.sort_unstable_by_key(|path| path.id);
        near
    }

    fn pull_at(&self, point: Vec3) -> Vec3 {
        self.gravity.0.down_at(point) * self.gravity.1
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Physics {
    world: PhysicsWorld,
    mirrors: BTreeMap<Id, Mirror>,
    joints: BTreeMap<Id, rapier::ImpulseJointHandle>,
    ground: Ground,
    /// The fixed body that joints to the world attach to.
    anchor: Option<rapier::RigidBodyHandle>,
    /// As of the last step.
    gravity: (Gravity, f32),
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
        let Self { mirrors, joints, ground, .. } = self;
        Self { world, mirrors: mirrors.clone(), joints: joints.clone(), ground: ground.clone(), ..*self }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mirror {
    handle: rapier::RigidBodyHandle,
    /// A character's hull, which changes when it crouches or steps on a body.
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
    pub fn step(&mut self, bodies: &mut [BodyComponents], around: &Surroundings, mut tell: impl FnMut(Touch)) {
        self.world.integration_parameters.dt = around.seconds;
        // With its contacts clustered, a compound that lies on a sphere and a box rocks for ever.
        self.world.integration_parameters.contact_clustering = false;
        self.remove_missing(bodies, around);
        let handles: Vec<_> = bodies.iter_mut().map(|entry| self.mirror_body(entry)).collect();
        self.apply_gravity(&handles, around);
        let any_new = around.paths.all.iter().fold(false, |any, path| self.mirror_obstacle(path) | any);
        around.walkers.iter().for_each(|walker| self.mirror_walker(walker, around.pull_at(walker.centre)));
        self.mirror_joints(around);
        self.mirror_ground(bodies, &handles, around, any_new);

        let none = DynamicSet::default();
        let level = Space::new(around.level, &none).with_resting(around.resting);
        self.world.step_with_events(&Seams(&around.paths.at(0.0, level)), &());

        let bullets = bodies.iter().zip(&handles).filter(|(entry, _)| entry.body.continuous);
        let bullets: Vec<_> = bullets.map(|(entry, &handle)| (handle, *entry.pose, entry.collider)).collect();
        tunnelling::collide_bullets(&mut self.world, &bullets);
        for (entry, handle) in bodies.iter_mut().zip(handles) {
            let mirror = &mut self.world.bodies[handle];
            if let Some(to) = tunnelling::kept_out(entry.collider, *entry.pose, convert::pose(mirror), around) {
                mirror.set_position(convert::placement(to), true);
            }
            if let Some(radius) = ball_radius(entry.collider) {
                tunnelling::lift_ball(
                    mirror,
                    entry.collider.bounds().centre(),
                    radius,
                    &around.paths.at(1.0, level),
                    around.seconds,
                );
            }
            let was_asleep = std::mem::replace(&mut entry.body.asleep, mirror.is_sleeping());
            mirror.reset_forces(false);
            mirror.reset_torques(false);
            if !entry.body.asleep {
                let resistance = entry.body.rolling_resistance * around.gravity.1;
                contacts::resist_rolling(&mut self.world, handle, resistance, entry.collider);
            }
            let mirror = &self.world.bodies[handle];
            (*entry.pose, *entry.velocity) = (convert::pose(mirror), convert::velocity(mirror));
            if !(was_asleep && entry.body.asleep) {
                contacts::report(&self.world, (entry.id, entry.body, mirror.colliders()[0]), &mut tell);
            }
        }
    }

    /// rapier knows only a gravity that is the same everywhere.
    fn apply_gravity(&mut self, handles: &[rapier::RigidBodyHandle], around: &Surroundings) {
        if std::mem::replace(&mut self.gravity, around.gravity) != around.gravity {
            handles.iter().for_each(|&handle| self.world.wake_up(handle, true));
        }
        let is_even = matches!(around.gravity.0, Gravity::Along(..));
        self.world.gravity = if is_even { around.pull_at(Vec3::ZERO) } else { Vec3::ZERO };
        for &handle in handles.iter().filter(|_| !is_even) {
            let body = &mut self.world.bodies[handle];
            body.add_force(around.pull_at(body.center_of_mass()) * body.mass(), false);
        }
    }

    /// An obstacle that has jumped, or that begins to move, is mirrored anew.
    fn remove_missing(&mut self, bodies: &[BodyComponents], around: &Surroundings) {
        self.mirrors.retain(|&id, mirror| {
            let body = &self.world.bodies[mirror.handle];
            let is_current = |path: &Trajectory| {
                convert::pose(body) == path.pose(0.0) && (body.is_kinematic() || path.pose(0.0) == path.after)
            };
            let present = match body.is_dynamic() {
                true => bodies.binary_search_by_key(&id, |entry| entry.id).is_ok(),
                false if mirror.shape.is_some() => around.walkers.binary_search_by_key(&id, |walker| walker.id).is_ok(),
                false => match around.paths.place_of(id) {
                    Some(place) => is_current(&around.paths.all[place]),
                    None => around.resting_path(id).is_some_and(|path| is_current(&path)),
                },
            };
            if !present {
                self.world.remove_body(mirror.handle);
                self.ground.forget(id);
            }
            present
        });
        self.joints.retain(|id, &mut handle| {
            let present = around.joints.binary_search_by_key(id, |joint| joint.0).is_ok();
            if !present {
                self.world.remove_impulse_joint(handle);
            }
            present && self.world.impulse_joints.contains(handle)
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
            self.world.insert_collider(collider.user_data(convert::to_user_data(SolidId::Entity(id))), Some(handle));
        }
        self.mirrors.insert(id, Mirror { handle, shape });
        handle
    }

    fn anchor(&mut self) -> rapier::RigidBodyHandle {
        *self.anchor.get_or_insert_with(|| self.world.insert_body(rapier::RigidBodyBuilder::fixed()))
    }

    fn insert_body(&mut self, entry: &BodyComponents) -> rapier::RigidBodyHandle {
        let body = &*entry.body;
        let collider = convert::collider(entry.collider);
        let collider = collider.friction(body.friction);
        let collider = collider.restitution(body.bounce).restitution_combine_rule(rapier::CoefficientCombineRule::Max);
        let collider = if let Some(mass) = body.mass { collider.mass(mass) } else { collider.density(body.density) };
        let builder = rapier::RigidBodyBuilder::dynamic().pose(convert::placement(*entry.pose));
        // Even a sleeper starts awake: rapier finds no contacts for one that is added asleep, and it sinks on waking.
        let builder = builder.can_sleep(body.can_sleep).ccd_enabled(body.continuous);
        // rapier limits spin to keep its sweeps accurate, but a ball's sweeps do not depend on its spin.
        let builder = builder.allow_fast_rotation(ball_radius(entry.collider).is_some());
        let handle = self.insert(entry.id, builder, Some(collider), None);
        self.world.bodies[handle].recompute_mass_properties_from_colliders(&self.world.colliders);

        if let Some(plane) = body.plane {
            use rapier::JointAxesMask as Axes;
            let ground = self.anchor();
            let joint = rapier::GenericJointBuilder::new(Axes::LIN_Z | Axes::ANG_X | Axes::ANG_Y);
            self.world.impulse_joints.insert(ground, handle, joint.local_frame1(convert::placement(plane)), false);
        }
        handle
    }

    fn mirror_body(&mut self, entry: &mut BodyComponents) -> rapier::RigidBodyHandle {
        let known = self.mirrors.get(&entry.id).map(|mirror| mirror.handle);
        let handle = known.unwrap_or_else(|| self.insert_body(entry));
        let mirror = &self.world.bodies[handle];
        if (convert::pose(mirror), convert::velocity(mirror)) != (*entry.pose, *entry.velocity) {
            let mirror = &mut self.world.bodies[handle];
            mirror.set_position(convert::placement(*entry.pose), true);
            let arm = entry.pose.rotation * mirror.local_center_of_mass();
            mirror.set_linvel(entry.velocity.linear + entry.velocity.angular.cross(arm), true);
            mirror.set_angvel(entry.velocity.angular, true);
        }
        for (impulse, at) in entry.body.impulses.drain(..) {
            let mirror = &mut self.world.bodies[handle];
            mirror.apply_impulse_at_point(impulse, at.unwrap_or(mirror.center_of_mass()), true);
        }
        if let Some(radius) = ball_radius(entry.collider)
            && let spin = self.world.bodies[handle].angvel()
            && spin.length() * radius > FASTEST
        {
            self.world.bodies[handle].set_angvel(spin.normalize_or_zero() * FASTEST / radius, true);
        }
        handle
    }

    /// A body that is struck within the tick may fly beyond what is mirrored; `tunnelling` corrects that.
    fn mirror_ground(
        &mut self,
        bodies: &[BodyComponents],
        handles: &[rapier::RigidBodyHandle],
        around: &Surroundings,
        mut any_new: bool,
    ) {
        let reach = |(entry, &handle): (&BodyComponents, &rapier::RigidBodyHandle)| {
            let (body, bounds, dt) =
                (&self.world.bodies[handle], entry.collider.bounds_at(*entry.pose), around.seconds);
            let swing = (body.angvel().length() * dt).min(1.0) * bounds.size().length() / 2.0;
            let travel = (body.linvel() + around.pull_at(entry.pose.position) * dt).clamp_length_max(FASTEST) * dt;
            let bounds = bounds.union(bounds.shifted(travel)).grown(Vec3::splat(REACH + swing));
            (bounds, body.is_sleeping(), around.resting_near(bounds))
        };
        let reaches: Vec<_> = bodies.iter().zip(handles).map(reach).collect();
        // A resting solid is mirrored once a body is near it.
        reaches.iter().flat_map(|(.., resting)| resting).for_each(|path| any_new |= self.mirror_obstacle(path));
        let Self { world, ground, mirrors, .. } = self;
        let (tidies, mut obstacles) = (ground.begin_tidying(), Vec::new());
        for &(bounds, is_sleeping, ref resting) in &reaches {
            if tidies || any_new || !is_sleeping {
                ground.mirror_level(world, around.level, bounds);
                around.paths.near(bounds, |path| obstacles.push(path));
                obstacles.extend(resting);
            } else {
                around.paths.moving_near(bounds, |path| obstacles.push(path));
            }
            obstacles.sort_unstable_by_key(|path| path.id);
            obstacles.drain(..).for_each(|path| ground.mirror_obstacle(world, path, mirrors[&path.id].handle, bounds));
        }
        if tidies {
            ground.tidy(world);
        }
    }

    /// True if it is new. Until it first moves it is fixed, since rapier sweeps all bodies against those.
    fn mirror_obstacle(&mut self, path: &Trajectory) -> bool {
        let (known, start) = (self.mirrors.get(&path.id).map(|mirror| mirror.handle), path.pose(0.0));
        let handle = known.unwrap_or_else(|| {
            let fixed = || rapier::RigidBodyBuilder::fixed().pose(convert::placement(start));
            self.insert(path.id, if start == path.after { fixed() } else { kinematic_body(start) }, None, None)
        });
        if start != path.after {
            self.world.bodies[handle].set_next_kinematic_position(convert::placement(path.after));
        }
        known.is_none()
    }

    fn mirror_joints(&mut self, around: &Surroundings) {
        for (id, joint, place) in around.joints {
            joint.to.and_then(|to| around.resting_path(to)).inspect(|path| _ = self.mirror_obstacle(path));
            let (anchor, end) = (self.anchor(), |id| self.mirrors.get(&id).map(|mirror| mirror.handle));
            let (Some(base), Some(body)) = (joint.to.map_or(Some(anchor), end), end(joint.body)) else { continue };
            let insert = || self.world.insert_impulse_joint(base, body, joints::describe(joint, *place));
            let handle = *self.joints.entry(*id).or_insert_with(insert);
            joints::drive(&mut self.world, handle, joint, *place);
            if joint.to.and_then(|to| around.paths.place_of(to)).is_some_and(|place| around.paths.all[place].moves()) {
                self.world.wake_up(body, true);
            }
        }
    }

    fn mirror_walker(&mut self, walker: &Walker, pull: Vec3) {
        if let Some(floor) = walker.floor.and_then(|floor| self.mirrors.get(&floor)) {
            contacts::weigh(&mut self.world, walker, floor.handle, pull);
        }
        if let Some((blocker, normal)) = walker.blocker
            && let Some(blocker) = self.mirrors.get(&blocker)
        {
            contacts::push(&mut self.world, walker, blocker.handle, normal);
        }
        // The solver cannot move a character, which would therefore hold down the body that it stands on.
        let lift = if walker.floor.is_some() { 0.4 * walker.shape.reach(walker.up) } else { 0.0 };
        let pose = Pose::at(walker.centre + walker.up * lift / 2.0);
        let shape = match walker.shape {
            Shape::Capsule { radius, half_height } => Shape::Capsule { radius, half_height: half_height - lift / 2.0 },
            Shape::Tilted { radius, axis } => Shape::Tilted { radius, axis: axis.move_towards(Vec3::ZERO, lift / 2.0) },
            shape => Shape::Box { half: shape.half() - Vec3::Y * lift / 2.0 },
        };
        let Some(mirror) = self.mirrors.get_mut(&walker.id) else {
            // Without friction, feet do not drag along what they walk on.
            let collider = convert::immovable(convert::hull(shape), 0.0);
            self.insert(walker.id, kinematic_body(pose), Some(collider), Some(shape));
            return;
        };
        let (handle, reshaped) = (mirror.handle, mirror.shape.replace(shape) != Some(shape));
        let collider = self.world.bodies[handle].colliders()[0];

        if reshaped {
            self.world.colliders[collider].set_shape(convert::hull(shape));
            self.world.bodies[handle].set_position(convert::placement(pose), true);
        }
        self.move_kinematic(handle, pose);
    }

    fn move_kinematic(&mut self, handle: rapier::RigidBodyHandle, to: Pose) {
        let from = convert::pose(&self.world.bodies[handle]);
        if from.position.distance(to.position) > TELEPORT_SPEED * self.world.integration_parameters.dt {
            self.world.bodies[handle].set_position(convert::placement(to), true);
        } else if from != to {
            self.world.bodies[handle].set_next_kinematic_position(convert::placement(to));
        }
    }
}

fn kinematic_body(pose: Pose) -> rapier::RigidBodyBuilder {
    rapier::RigidBodyBuilder::kinematic_position_based().pose(convert::placement(pose))
}

fn ball_radius(collider: &Collider) -> Option<f32> {
    let mut pieces = collider.solid_pieces(Layers::BODY);
    match (pieces.next(), pieces.next()) {
        (Some((&Piece::Round { ends: [one, other], radius }, _)), None) if one == other => Some(radius),
        _ => None,
    }
}
