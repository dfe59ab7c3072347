//! One move of a character's node: reading what scripts changed, asking the simulation, and writing back.

use std::sync::Arc;

use gardariki_core::{
    bodies::{Character, CharacterSettings, Contacts, Drive, Gravity, Ground, Hull, Intent},
    collision::{Id, Layers},
    glam::Vec3,
    math::Gaze,
    scene::SceneCharacter,
    simulation::{Command, Event, Simulation},
};
use gardariki_motion::bodies::limits;
use godot::prelude::*;

use super::{GardarikiCharacter, name_of};
use crate::{
    convert::{Outcome, affine, basis_of, component, ours, property, theirs},
    mirror::Mirror,
    world::{Shared, world_of},
};

pub const NO_WORLD: &str = "It cannot move without a GardarikiWorld. Add one beside it, or beside an ancestor.";
pub const NO_UP: &str = "`up_direction` has no length.";

#[derive(Clone, Copy)]
pub enum Steering {
    Velocity,
    Intent(Intent),
}

/// What the simulation has of a character, so that it is told only of changes.
#[derive(Default)]
pub struct Told {
    intent: Intent,
    gaze: Gaze,
    up: Vector3,
}

/// Those of one move go out in this order.
const SIGNALS: [&str; 9] =
    ["jumped", "landed", "stepped", "hit_wall", "crushed", "entered_liquid", "left_liquid", "move_ended", "move_began"];

/// A signal's name and arguments.
type Signals = Vec<(&'static str, Vec<Variant>)>;

/// Signals go out last, with nothing borrowed, since their handlers may do anything to the node.
pub fn advance(mut node: Gd<GardarikiCharacter>, steering: Steering) -> bool {
    let (mut signals, mut this) = (Signals::new(), node.bind_mut());
    let Some(joined) = this.join() else { return false };
    let (now, dt) = {
        // Each way through a `Gd` asks the engine whether its object lives.
        let base: &Node3D = &this.base();
        (base.get_global_transform(), base.get_physics_process_delta_time() as f32)
    };
    // Time may be stopped.
    let moved = (dt > 1e-6).then(|| this.advance(joined, now, steering, dt, &mut signals));
    let transform = moved.and_then(|moved| moved.map_err(|error| this.complain(error)).ok());
    let has_touched = this.state.floor.is_some() || !this.contacts().is_empty();
    drop(this);
    transform.into_iter().for_each(|transform| node.set_global_transform(transform));
    for (name, arguments) in signals {
        if node.is_instance_valid() {
            node.emit_signal(name, &arguments);
        }
    }
    has_touched
}

/// Under a parent that is moved or turned, the engine gives back a transform rounded.
#[inline]
fn differ(now: Vector3, written: Vector3) -> bool {
    !ours(now).abs_diff_eq(ours(written), 2e-5 + 2e-6 * ours(written).abs().max_element())
}

fn signal_of(event: &Event, mirror: &Mirror) -> Option<(&'static str, Vec<Variant>)> {
    Some(match *event {
        Event::Jumped { .. } => ("jumped", vec![]),
        Event::Landed { speed, .. } => ("landed", vec![speed.to_variant()]),
        Event::Stepped { height, .. } => ("stepped", vec![height.to_variant()]),
        Event::HitWall { normal, speed, .. } if speed > 0.0 => {
            ("hit_wall", vec![theirs(normal).to_variant(), speed.to_variant()])
        }
        Event::Crushed { by, .. } => ("crushed", vec![mirror.owner(by).to_variant()]),
        Event::EnteredLiquid { .. } => ("entered_liquid", vec![]),
        Event::LeftLiquid { .. } => ("left_liquid", vec![]),
        Event::MoveEnded { kind, .. } => ("move_ended", vec![name_of(kind).to_variant()]),
        Event::MoveBegan { kind, .. } => ("move_began", vec![name_of(kind).to_variant()]),
        _ => return None,
    })
}

impl GardarikiCharacter {
    /// Its world and its id there. It joins at the first use, when the whole scene is in the tree.
    #[inline]
    pub fn join(&mut self) -> Option<(Shared, Id)> {
        if self.joined.as_ref().is_none_or(|(mirror, _)| mirror.borrow().is_closed) {
            self.joined = self.find_place().map_err(|error| self.complain(error)).ok();
        }
        self.joined.clone()
    }

    /// Where it looks now, which may be newer than its last move.
    pub fn gaze(&self) -> Gaze {
        self.state.gaze
    }

    /// Those of its last move.
    pub(super) fn contacts(&self) -> Contacts {
        self.joined.as_ref().and_then(|(mirror, id)| mirror.borrow().simulation.contacts(*id)).unwrap_or_default()
    }

    /// The middle of its hull, once it is in a world.
    pub fn centre(&self) -> Option<Vec3> {
        self.joined.as_ref().map(|_| self.state.centre)
    }

    /// Shows where a solid has taken it, unless a script has put it elsewhere.
    pub fn carry_to(&mut self, centre: Vec3) {
        self.state.centre = centre;
        let feet = self.state.feet(&self.used);
        if !differ(self.base().get_global_position(), self.written.0.origin) {
            self.written.0.origin = theirs(feet);
            self.base_mut().set_global_position(theirs(feet));
        }
    }

    pub(super) fn leave(&mut self) {
        if let Some((mirror, id)) = self.joined.take() {
            let mut mirror = mirror.borrow_mut();
            _ = (mirror.simulation.apply(&Command::Remove { id }), mirror.owners.remove(&id));
        }
    }

    #[cold]
    fn find_place(&mut self) -> Outcome<(Shared, Id)> {
        let shared = world_of(&self.to_gd().upcast()).and_then(|mut world| world.bind_mut().mirror());
        let shared = shared.ok_or(NO_WORLD)?;
        let (mut mirror, transform) = (shared.borrow_mut(), self.base().get_global_transform());
        self.take_settings();
        let (simulation, mut character) = (mirror.current(), Box::<SceneCharacter>::default());
        (character.at, character.settings) = (Some(ours(transform.origin)), (&*self.used).into());
        let id = simulation.next_id();
        simulation.apply(&Command::AddCharacter(character))?;
        simulation.apply(&Command::KeepContacts { id, keep: true })?;
        self.state = component(simulation, id)?;
        self.told = Told { intent: Intent::default(), gaze: self.state.gaze, up: Vector3::UP };
        mirror.owners.insert(id, self.base().instance_id());
        self.face(transform);
        self.written = (transform, Vector3::ZERO);
        drop(mirror);
        Ok((shared, id))
    }

    #[cold]
    fn complain(&mut self, trouble: impl ToString) {
        let node = self.to_gd().upcast::<Node>();
        self.complaint.make(&node, trouble);
    }

    /// Says whether it has others now. Those that make no sense are passed over.
    #[inline]
    fn take_settings(&mut self) -> bool {
        let is_solid = self.used.layers != Layers::NONE;
        if Arc::ptr_eq(&self.latest.borrow(), &self.offered) && is_solid == self.collides_with_characters {
            return false;
        }
        self.offered = self.latest.borrow().clone();
        let is_sound = self.offered.validate().map_err(|error| self.complain(error)).is_ok();
        let mut new = CharacterSettings::clone(if is_sound { &self.offered } else { &self.used });
        let characters = if self.collides_with_characters { Layers::CHARACTER } else { Layers::NONE };
        (new.layers, new.collides_with) = (characters, new.collides_with.without(Layers::CHARACTER) | characters);
        self.used = Arc::new(new);
        true
    }

    /// Looks where the node's -Z points.
    fn face(&mut self, transform: Transform3D) {
        let forward = self.state.orientation().conjugate() * affine(transform).transform_vector3(Vec3::NEG_Z);
        self.state.look(Gaze { yaw: Gaze::along(forward).yaw, ..self.state.gaze });
    }

    /// Tells the simulation what scripts have done to the node since its last move.
    fn tell_changes(&mut self, simulation: &mut Simulation, id: Id, transform: Transform3D) -> Outcome {
        if (0..3).any(|row| differ(transform.basis.rows[row], self.written.0.basis.rows[row])) {
            self.face(transform);
        }
        if self.state.gaze != self.told.gaze {
            simulation.apply(&Command::Look { id, gaze: self.state.gaze })?;
        }
        if self.take_settings() {
            simulation.apply(&Command::Tune { id, settings: Box::new((&*self.used).into()) })?;
            self.state = component(simulation, id)?;
        }
        if differ(transform.origin, self.written.0.origin) {
            simulation.apply(&Command::PlaceCharacter { id, feet: ours(transform.origin) })?;
            self.state = component(simulation, id)?;
        }
        self.told.gaze = self.state.gaze;
        if self.up_direction != self.told.up {
            let down = Vec3::ZERO - ours(self.up_direction);
            down.try_normalize().ok_or(NO_UP)?;
            simulation.apply(&Command::OwnGravity { id, gravity: Some(Gravity::Along(down.x, down.y, down.z)) })?;
            self.told.up = self.up_direction;
        }
        Ok(())
    }

    /// Tells the simulation how it is to move.
    fn steer(&mut self, simulation: &mut Simulation, id: Id, steering: Steering) -> Outcome {
        let (character, velocity) = (&self.state, ours(self.velocity));
        limits::vector("velocity", velocity)?;
        // A capsule is about to turn to it.
        let up = if self.used.hull == Hull::Capsule { ours(self.up_direction).normalize() } else { character.up() };
        let rise = velocity.dot(up);
        let intent = match steering {
            Steering::Velocity => {
                // The floor takes what a script adds for gravity, as with `floor_stop_on_slope`.
                let stands = character.ground == Ground::Ground
                    && character.floor.is_some_and(|floor| floor.normal.dot(up) > 0.0);
                let velocity = if stands && rise < 0.0 { velocity - up * rise } else { velocity };
                simulation.apply(&Command::Drive { id, drive: Drive::at(velocity).weightless() })?;
                Intent::default()
            }
            Steering::Intent(intent) => {
                limits::number("input", intent.forward + intent.right)?;
                match self.velocity == self.written.1 {
                    true => {}
                    false if rise > 0.0 => _ = simulation.apply(&Command::Launch { id, velocity })?,
                    false => {
                        let mut character = Box::new(component::<Character>(simulation, id)?);
                        character.velocity = velocity;
                        simulation.apply(&Command::SetCharacter { id, character })?;
                    }
                }
                intent
            }
        };
        if intent != self.told.intent {
            simulation.apply(&Command::Intent { id, intent })?;
            self.told.intent = intent;
        }
        Ok(())
    }

    /// Gives the node's new transform.
    fn advance(
        &mut self,
        (shared, id): (Shared, Id),
        mut transform: Transform3D,
        steering: Steering,
        dt: f32,
        signals: &mut Signals,
    ) -> Outcome<Transform3D> {
        let mut mirror = shared.borrow_mut();
        let simulation = mirror.current();
        self.tell_changes(simulation, id, transform)?;
        self.steer(simulation, id, steering)?;
        simulation.step_character(id, dt)?;

        let from = self.state.centre;
        self.state = component(simulation, id)?;
        self.told.gaze = self.state.gaze;
        signals.extend(mirror.simulation.events().iter().filter_map(|event| signal_of(event, &mirror)));
        signals.sort_by_key(|(name, _)| SIGNALS.iter().position(|known| known == name));
        self.real_velocity = (self.state.centre - from) / dt;
        transform.origin = theirs(self.state.feet(&self.used));
        self.velocity = theirs(self.state.velocity);
        match steering {
            Steering::Velocity => self.velocity = theirs(self.state.velocity - self.state.inherited_velocity()),
            Steering::Intent(_) => {
                let facing = Gaze { yaw: self.state.facing_yaw(), pitch: 0.0 };
                transform.basis = basis_of(self.state.orientation() * facing.rotation());
            }
        }
        if mirror.has_rigid_bodies() {
            self.push_bodies(&mirror, id, dt);
        }
        self.written = (transform, self.velocity);
        if let Some(proxy) = &mut self.proxy {
            proxy.fit(self.used.shape(self.state.crouched), self.collision_layer, self.collision_mask);
        }
        Ok(transform)
    }

    /// Leans on the rigid bodies at its sides, but never so that one outruns it.
    fn push_bodies(&self, mirror: &Mirror, id: Id, dt: f32) {
        let up = self.state.up();
        let floor = self.state.floor.map(|floor| floor.solid);
        let contacts = mirror.simulation.contacts(id).unwrap_or_default();
        for contact in contacts.iter().filter(|contact| Some(contact.solid) != floor) {
            let Some(mut body) = mirror.rigid_body(contact.solid) else { continue };
            let along = -contact.normal.reject_from_normalized(up).normalize_or_zero();
            let lacking = self.used.speed - ours(property(&body, "linear_velocity")).dot(along);
            let impulse = (self.used.strength * dt).min(lacking.max(0.0) * property::<f32>(&body, "mass"));
            body.call("apply_central_impulse", &[theirs(along * impulse).to_variant()]);
        }
    }
}
