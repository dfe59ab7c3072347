//! One move of a character's node: reading what scripts changed, asking the world, and writing back.

use std::sync::Arc;

use gardariki_motion::{
    bodies::{CharacterSettings, Drive, Ground, Intent, SettingError},
    collision::{Id, Layers},
    glam::Vec3,
    internal::{Walker, limits},
    math::Gaze,
};
use godot::prelude::*;

use super::{GardarikiCharacter, name_of};
use crate::{
    convert::{affine, basis_of, ours, property, theirs},
    mirror::Mirror,
    world::{Shared, world_of},
};

pub const NO_WORLD: &str = "It cannot move without a GardarikiWorld. Add one beside it, or beside an ancestor.";

pub enum Steering {
    Velocity,
    Intent(Intent),
}

/// A signal's name and arguments.
type Signals = Vec<(&'static str, Vec<Variant>)>;

/// Signals go out last, with nothing borrowed, since their handlers may do anything to the node.
pub fn advance(mut node: Gd<GardarikiCharacter>, steering: Steering) -> bool {
    let (mut signals, dt) = (Signals::new(), node.get_physics_process_delta_time() as f32);
    let mut this = node.bind_mut();
    let Some(joined) = this.join() else { return false };
    let now = this.base().get_global_transform();
    // Time may be stopped.
    let moved = (dt > 1e-6).then(|| this.advance(joined, now, steering, dt, &mut signals));
    let transform = moved.and_then(|moved| moved.map_err(|error| this.complain(error)).ok());
    let has_touched = !this.contacts.is_empty();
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

    /// Shows where a solid has taken it, unless a script has put it elsewhere.
    pub fn carry_to(&mut self, feet: Vec3) {
        if !differ(self.base().get_global_position(), self.written.0.origin) {
            self.written.0.origin = theirs(feet);
            self.base_mut().set_global_position(theirs(feet));
        }
    }

    pub(super) fn leave(&mut self) {
        if let Some((mirror, id)) = self.joined.take() {
            let mut mirror = mirror.borrow_mut();
            _ = (mirror.world.remove(id), mirror.owners.remove(&id));
        }
    }

    #[cold]
    fn find_place(&mut self) -> Result<(Shared, Id), SettingError> {
        let shared = world_of(&self.to_gd().upcast()).and_then(|mut world| world.bind_mut().mirror());
        let shared = shared.ok_or_else(|| limits::refusal(NO_WORLD))?;
        let (mut mirror, transform) = (shared.borrow_mut(), self.base().get_global_transform());
        self.take_settings();
        let id = mirror.current().add_character(ours(transform.origin), self.used.clone())?;
        mirror.owners.insert(id, self.base().instance_id());
        self.state = mirror.world.walker(id)?.character;
        self.face(transform);
        self.written = (transform, Vector3::ZERO);
        drop(mirror);
        Ok((shared, id))
    }

    #[cold]
    fn complain(&mut self, trouble: SettingError) {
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

    /// Gives the node's new transform.
    fn advance(
        &mut self,
        (shared, id): (Shared, Id),
        mut transform: Transform3D,
        steering: Steering,
        dt: f32,
        signals: &mut Signals,
    ) -> Result<Transform3D, SettingError> {
        let mut mirror = shared.borrow_mut();
        let world = mirror.current();
        if self.take_settings() {
            world.tune(id, self.used.clone())?;
        }
        if differ(transform.origin, self.written.0.origin) {
            world.teleport(id, ours(transform.origin))?;
        }
        if (0..3).any(|row| differ(transform.basis.rows[row], self.written.0.basis.rows[row])) {
            self.face(transform);
        }
        if ours(self.up_direction) != self.state.up() {
            world.set_up(id, ours(self.up_direction))?;
        }

        let (character, velocity) = (world.character_mut(id)?, ours(self.velocity));
        limits::vector("velocity", velocity)?;
        character.gaze = self.state.gaze;
        let (from, rise) = (character.centre, velocity.dot(character.up()));
        let (intent, drive) = match steering {
            // The floor takes what a script adds for gravity, as with `floor_stop_on_slope`.
            Steering::Velocity if character.ground == Ground::Ground && rise < 0.0 => {
                (Intent::default(), Drive::at(velocity - character.up() * rise).weightless())
            }
            Steering::Velocity => (Intent::default(), Drive::at(velocity).weightless()),
            Steering::Intent(intent) => {
                limits::number("input", intent.forward + intent.right)?;
                match velocity == ours(self.written.1) {
                    true => {}
                    false if rise > 0.0 => character.launch(velocity),
                    false => character.velocity = velocity,
                }
                (intent, Drive::NONE)
            }
        };
        world.walk(id, &intent, Some(&drive), dt)?;

        let walker = mirror.world.walker(id)?;
        self.list_signals(walker, &mirror, signals);
        (self.state, self.contacts) = (walker.character, walker.contacts);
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
        self.push_bodies(&mirror, dt);
        self.written = (transform, self.velocity);
        if let Some(proxy) = &mut self.proxy {
            proxy.fit(self.used.shape(self.state.crouched), self.collision_layer, self.collision_mask);
        }
        Ok(transform)
    }

    fn list_signals(&self, Walker { character, moved, .. }: &Walker, mirror: &Mirror, signals: &mut Signals) {
        let (was_wet, is_wet) = (self.state.liquid != Layers::NONE, character.liquid != Layers::NONE);
        let wall = moved.wall.filter(|_| self.state.wall.is_none() && moved.impact > 0.0);
        signals.extend(moved.jumped.then(|| ("jumped", vec![])));
        signals.extend(moved.landed.map(|speed| ("landed", vec![speed.to_variant()])));
        signals.extend(moved.stepped.map(|height| ("stepped", vec![height.to_variant()])));
        signals
            .extend(wall.map(|wall| ("hit_wall", vec![theirs(wall.normal).to_variant(), moved.impact.to_variant()])));
        signals.extend(moved.crushed.map(|by| ("crushed", vec![mirror.owner(by).to_variant()])));
        signals.extend((was_wet != is_wet).then(|| (if is_wet { "entered_liquid" } else { "left_liquid" }, vec![])));
        signals.extend(moved.ended.iter().map(|kind| ("move_ended", vec![name_of(kind).to_variant()])));
        signals.extend(moved.began.iter().map(|kind| ("move_began", vec![name_of(kind).to_variant()])));
    }

    /// Leans on the rigid bodies at its sides, but never so that one outruns it.
    fn push_bodies(&self, mirror: &Mirror, dt: f32) {
        let up = self.state.up();
        let floor = self.state.floor.map(|floor| floor.solid);
        for contact in self.contacts.iter().filter(|contact| Some(contact.solid) != floor) {
            let Some(mut body) = mirror.rigid_body(contact.solid) else { continue };
            let along = -contact.normal.reject_from_normalized(up).normalize_or_zero();
            let lacking = self.used.speed - ours(property(&body, "linear_velocity")).dot(along);
            let impulse = (self.used.strength * dt).min(lacking.max(0.0) * property::<f32>(&body, "mass"));
            body.call("apply_central_impulse", &[theirs(along * impulse).to_variant()]);
        }
    }
}
