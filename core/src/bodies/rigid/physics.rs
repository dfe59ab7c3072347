//! rapier's world, kept as a mirror of our plain data.
//!
//! Each step first makes the mirror agree with what it is given, so a body that is new, gone or moved by hand needs no
//! other call, and an empty mirror rebuilds itself.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec3;
use rapier3d::prelude::{self as rapier, PhysicsWorld};
use serde::{Deserialize, Serialize};

use super::{
    JointState, RigidBody, Touch, Walker,
    body::FASTEST,
    buoyancy::Immersion,
    contacts, convert,
    ground::{Ground, Hooks, Reach},
    joints,
    patches::Patches,
    piles,
    shape::depth,
    sweeps::{self, Flight},
    tunnelling, walkers,
};
use crate::{
    bodies::{Gravity, Trajectories, Trajectory},
    collision::{Collider, DynamicSet, GAP, Id, Layers, Piece, Query, Shape, SolidId, Space, StaticSet, Velocity},
    math::{Bounds, Pose},
};

/// Follows rapier's version in a snapshot. It goes up whenever the types that are stored here change.
const LAYOUT: u32 = 2;
/// Metres round a body's path within which the ground is mirrored.
const REACH: f32 = 0.1;
/// Metres a second beyond which a character has teleported, and flings nothing.
const TELEPORT_SPEED: f32 = 150.0;

/// A rigid body's components.
pub(crate) struct BodyComponents<'a> {
    pub id: Id,
    pub body: &'a mut RigidBody,
    pub collider: &'a Arc<Collider>,
    pub layers: Layers,
    pub pose: &'a mut Pose,
    pub velocity: &'a mut Velocity,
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

    pub(super) fn gravity_of(&self, body: &RigidBody) -> Gravity {
        body.gravity.unwrap_or(self.gravity.0)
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
    patches: Patches,
    /// The fixed body that joints to the world attach to.
    anchor: Option<rapier::RigidBodyHandle>,
    /// As of the last step.
    gravity: (Gravity, f32),
    steps: u32,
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
        let (mirrors, joints) = (self.mirrors.clone(), self.joints.clone());
        Self { world, mirrors, joints, ground: self.ground.clone(), patches: self.patches.clone(), ..*self }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mirror {
    handle: rapier::RigidBodyHandle,
    /// A character's hull, which changes when it crouches or steps on a body.
    shape: Option<Shape>,
    /// Of a body: metres from the middle of its thinnest piece to the nearest side.
    thickness: f32,
    /// Of a body: the kilograms of liquid that it displaced when it was last awake.
    displaced: f32,
}

fn version() -> String {
    format!("{}+{LAYOUT}", rapier3d::VERSION)
}

impl Physics {
    /// The solver's private state: its caches of contacts decide the last bits of what follows.
    pub fn snapshot(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(&(version(), self)).ok()
    }

    /// `None` if the bytes are a snapshot by another version of the solver, and an error if they are none.
    pub fn from_snapshot(bytes: &[u8]) -> Result<Option<Self>, postcard::Error> {
        let (stored, rest) = postcard::take_from_bytes::<&str>(bytes)?;
        if stored != version() {
            return Ok(None);
        }
        postcard::from_bytes(rest).map(Some)
    }

    /// Moves the bodies, which are in order of id, by one tick. It takes those that wait for room out of the list.
    pub fn step(&mut self, bodies: &mut Vec<BodyComponents>, around: &Surroundings, mut tell: impl FnMut(Touch)) {
        self.world.integration_parameters.dt = around.seconds;
        // With its contacts clustered, a compound that lies on a sphere and a box rocks for ever.
        self.world.integration_parameters.contact_clustering = false;
        self.steps = self.steps.wrapping_add(1);
        piles::admit(bodies, around.joints, self.steps as usize, |entry| {
            self.mirrors.get(&entry.id).is_some_and(|own| convert::pose(&self.world.bodies[own.handle]) == *entry.pose)
        });
        bodies.retain(|entry| !entry.body.waiting);
        let none = DynamicSet::default();
        let level = Space::new(around.level, &none).with_resting(around.resting);
        let start = around.paths.at(0.0, level);

        self.remove_missing(bodies, around);
        let handles: Vec<_> = bodies.iter_mut().map(|entry| self.mirror_body(entry)).collect();
        let any_new = around.paths.all.iter().fold(false, |any, path| self.mirror_obstacle(path) | any);
        let walks: Vec<_> = around.walkers.iter().map(|walker| self.mirror_walker(walker, around)).collect();
        self.mirror_joints(around);
        self.apply_forces(bodies, around, &start);
        let reaches = self.mirror_ground(bodies, &handles, around, any_new);
        for ((entry, &handle), reach) in bodies.iter().zip(&handles).zip(&reaches) {
            self.patches.update(&self.world, (entry.id, &self.world.bodies[handle]), &reach.meshes, &start);
        }
        self.patches.hand_over(&mut self.world, |id| self.mirrors.get(&id).map(|mirror| mirror.handle));

        self.world.step_with_events(&Hooks { ground: &self.ground, world: &start }, &());

        for (walker, walk) in around.walkers.iter().zip(&walks) {
            let before = |id| {
                let entry = &bodies[bodies.binary_search_by_key(&id, |entry| entry.id).ok()?];
                (entry.body.carrier() != Some(walker.id) && walker.floor != Some(id)).then_some(entry.velocity.linear)
            };
            let own = self.world.bodies[walk.handle].colliders()[0];
            let gain = walkers::knock(&mut self.world, (walker, own), before);
            if gain != Vec3::ZERO {
                tell(Touch::Knock { id: walker.id, gain });
            }
        }
        let flight = |entry: &BodyComponents| {
            let Mirror { handle, thickness, .. } = self.mirrors[&entry.id];
            Flight { handle, from: convert::placement(*entry.pose), thickness }
        };
        let flights: Vec<_> = bodies.iter().map(flight).chain(walks).collect();
        for (flight, reach) in flights.iter().zip(&reaches) {
            sweeps::against_meshes(&mut self.world, flight, &reach.meshes);
        }
        sweeps::against_one_another(&mut self.world, &flights);
        let end = around.paths.at(1.0, level);
        bodies.iter_mut().zip(handles).for_each(|(entry, handle)| self.finish(entry, handle, around, &end, &mut tell));
    }

    /// Keeps a body out of the ground, which is as `end` has it, and brings its components up to date.
    fn finish(
        &mut self,
        entry: &mut BodyComponents,
        handle: rapier::RigidBodyHandle,
        around: &Surroundings,
        end: &dyn Query,
        tell: &mut impl FnMut(Touch),
    ) {
        let mirror = &mut self.world.bodies[handle];
        if let Some(radius) = ball_radius(entry.collider) {
            let ground = (end, entry.body.collides_with);
            tunnelling::lift_ball(mirror, entry.collider.bounds().centre(), radius, ground, around.seconds);
        }
        if let Some(to) = tunnelling::kept_out((entry.body, entry.collider), *entry.pose, convert::pose(mirror), around)
        {
            mirror.set_position(convert::placement(to), true);
        }
        let (was_asleep, own) =
            (std::mem::replace(&mut entry.body.asleep, mirror.is_sleeping()), mirror.colliders()[0]);
        mirror.reset_forces(false);
        mirror.reset_torques(false);
        if !entry.body.asleep {
            let resistance = entry.body.rolling_resistance * around.gravity.1;
            contacts::resist_rolling(&mut self.world, handle, resistance, entry.collider);
            // A slow belt would let it fall asleep.
            if self.ground.conveys(&self.world, own) {
                self.world.wake_up(handle, true);
            }
        }
        let mirror = &self.world.bodies[handle];
        (*entry.pose, *entry.velocity) = (convert::pose(mirror), convert::velocity(mirror));
        if !(was_asleep && entry.body.asleep) {
            contacts::report(&self.world, (entry.id, entry.body, own), tell);
        }
    }

    /// Buoyancy, and gravity: rapier knows only one that is the same everywhere.
    fn apply_forces(&mut self, bodies: &[BodyComponents], around: &Surroundings, liquids: &dyn Query) {
        let has_changed = std::mem::replace(&mut self.gravity, around.gravity) != around.gravity;
        let is_even = matches!(around.gravity.0, Gravity::Along(..));
        self.world.gravity = if is_even { around.pull_at(Vec3::ZERO) } else { Vec3::ZERO };
        for entry in bodies {
            let Some(mirror) = self.mirrors.get_mut(&entry.id) else { continue };
            let body = &self.world.bodies[mirror.handle];
            let down = around.gravity_of(entry.body).down_at(body.center_of_mass());
            let (collider, bounds) =
                (&self.world.colliders[body.colliders()[0]], entry.collider.bounds_at(*entry.pose));
            let immersion = Immersion::of((body, collider), bounds, -down, liquids);
            let displaced = immersion.as_ref().map_or(0.0, |immersion| immersion.displaced);
            let is_disturbed =
                has_changed || !entry.body.asleep || (displaced - mirror.displaced).abs() > 0.01 * body.mass();
            if !body.is_sleeping() {
                mirror.displaced = displaced;
            } else if is_disturbed {
                self.world.wake_up(mirror.handle, true);
            }
            let rest = down * around.gravity.1 - self.world.gravity;
            if rest != Vec3::ZERO || immersion.is_some() {
                let body = &mut self.world.bodies[mirror.handle];
                body.add_force(rest * body.mass(), false);
                immersion.inspect(|immersion| immersion.act_on(body, -down, around.gravity.1, around.seconds));
            }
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
                self.patches.forget(id);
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
        self.mirrors.insert(id, Mirror { handle, shape, thickness: 0.0, displaced: 0.0 });
        handle
    }

    fn set_layers(&mut self, body: rapier::RigidBodyHandle, layers: Layers, collides_with: Layers) {
        let (collider, groups) = (self.world.bodies[body].colliders()[0], convert::groups(layers, collides_with));
        if self.world.colliders[collider].collision_groups() != groups {
            self.world.colliders[collider].set_collision_groups(groups);
        }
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
        let thickness =
            entry.collider.solid_pieces(Layers::BODY).map(|(piece, _)| depth(piece)).fold(f32::MAX, f32::min);
        self.mirrors.entry(entry.id).and_modify(|mirror| mirror.thickness = thickness);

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
        self.set_layers(handle, entry.layers, entry.body.collides_with);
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
    ) -> Vec<Reach> {
        let reach = |(entry, &handle): (&BodyComponents, &rapier::RigidBodyHandle)| {
            let (body, bounds, dt) =
                (&self.world.bodies[handle], entry.collider.bounds_at(*entry.pose), around.seconds);
            let swing = (body.angvel().length() * dt).min(1.0) * bounds.size().length() / 2.0;
            let travel = (body.linvel() + around.pull_at(entry.pose.position) * dt).clamp_length_max(FASTEST) * dt;
            let bounds = bounds.union(bounds.shifted(travel)).grown(Vec3::splat(REACH + swing));
            let reach = Reach { bounds, layers: entry.body.collides_with, meshes: Vec::new() };
            (reach, body.is_sleeping(), around.resting_near(bounds))
        };
        let mut reaches: Vec<_> = bodies.iter().zip(handles).map(reach).collect();
        // A resting solid is mirrored once a body is near it.
        reaches.iter().flat_map(|(.., resting)| resting).for_each(|path| any_new |= self.mirror_obstacle(path));
        let Self { world, ground, mirrors, .. } = self;
        let tidies = ground.begin_tidying();
        for (reach, is_sleeping, resting) in &mut reaches {
            let (bounds, mut obstacles) = (reach.bounds, Vec::new());
            if tidies || any_new || !*is_sleeping {
                ground.mirror_level(world, around.level, reach);
                around.paths.near(bounds, |path| obstacles.push(path));
                obstacles.extend(&*resting);
            } else {
                around.paths.moving_near(bounds, |path| obstacles.push(path));
            }
            obstacles.sort_unstable_by_key(|path| path.id);
            obstacles.iter().for_each(|path| ground.mirror_obstacle(world, path, mirrors[&path.id].handle, reach));
        }
        if tidies {
            ground.tidy(world);
        }
        reaches.into_iter().map(|(reach, ..)| reach).collect()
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

    fn mirror_walker(&mut self, walker: &Walker, around: &Surroundings) -> Flight {
        if let Some(floor) = walker.floor.and_then(|floor| self.mirrors.get(&floor)) {
            walkers::weigh(&mut self.world, walker, floor.handle, around.pull_at(walker.centre));
        }
        if let Some((blocker, normal)) = walker.blocker
            && let Some(blocker) = self.mirrors.get(&blocker)
        {
            walkers::push(&mut self.world, walker, blocker.handle, normal);
        }
        let (shape, pose) = walker.hull();
        let (handle, old_shape) = match self.mirrors.get_mut(&walker.id) {
            Some(mirror) => (mirror.handle, mirror.shape.replace(shape)),
            None => {
                // Without friction, feet do not drag along what they walk on.
                let collider = convert::immovable(convert::hull(shape), 0.0);
                (self.insert(walker.id, kinematic_body(pose), Some(collider), Some(shape)), Some(shape))
            }
        };
        self.set_layers(handle, walker.layers, walker.collides_with);
        let (body, is_reshaped) = (&self.world.bodies[handle], old_shape != Some(shape));
        let from = convert::pose(body);
        if is_reshaped {
            self.world.colliders[body.colliders()[0]].set_shape(convert::hull(shape));
        }
        if is_reshaped || walker.is_placed || from.position.distance(pose.position) > TELEPORT_SPEED * around.seconds {
            self.world.bodies[handle].set_position(convert::placement(pose), true);
        } else if from != pose {
            self.world.bodies[handle].set_next_kinematic_position(convert::placement(pose));
        }
        Flight { handle, from: *self.world.bodies[handle].position(), thickness: 0.0 }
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
