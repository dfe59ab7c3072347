//! One move of a character's node: asking the simulation, and writing back.

use gardariki_core::{
    bodies::{Character, Contacts, Drive, Ground, Hull, Intent, Mode},
    collision::{GAP, Id, Layers},
    glam::Vec3,
    math::Gaze,
    simulation::{Command, Event, Simulation},
};
use gardariki_motion::{
    bodies::limits,
    math::{sin_cos, turn},
};
use godot::{
    classes::{
        CharacterBody3D, PhysicsServer3D,
        physics_server_3d::{BodyParameter, BodyState},
    },
    prelude::*,
};

use super::{GardarikiCharacter, PROBE, Walker, collision::GardarikiCollision, name_of};
use crate::{
    convert::{LEAST_SECONDS, Outcome, basis_of, component, ours, seconds_for, theirs},
    mirror::{Mirror, Shared},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Steering {
    Velocity,
    Intent(Intent),
    /// Straight down onto a floor that is near, or nowhere.
    Snap,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Touches {
    pub floor: bool,
    pub wall: bool,
    pub ceiling: bool,
}

impl Touches {
    fn of_engine(body: &CharacterBody3D) -> Self {
        Self { floor: body.is_on_floor(), wall: body.is_on_wall(), ceiling: body.is_on_ceiling() }
    }
}

/// Those of one move go out in this order.
const SIGNALS: [&str; 9] =
    ["jumped", "landed", "stepped", "hit_wall", "crushed", "entered_liquid", "left_liquid", "move_ended", "move_began"];

/// A signal's name and arguments.
type Signals = Vec<(&'static str, Vec<Variant>)>;

/// Signals go out last, with nothing borrowed, since their handlers may do anything to the node.
pub fn advance(mut node: Gd<GardarikiCharacter>, steering: Steering) -> bool {
    let mut signals = Signals::new();
    let outcome = Walker::of(&node, |own| {
        let (joined, seconds, touched) = (own.join()?, seconds_for(&own.node), own.touches);
        let moved = (seconds > LEAST_SECONDS).then(|| own.advance(joined, steering, seconds.min(1.0), &mut signals));
        let written = moved.and_then(|moved| moved.map_err(|error| own.complain(error)).ok()).map(|()| own.written);
        let changed = (own.touches != touched).then(|| own.contacts());
        Some((written, changed, seconds, own.state.floor.is_some() || !own.contacts().is_empty()))
    });
    let Some((written, changed, seconds, has_touched)) = outcome else { return false };
    if let Some((transform, velocity)) = written {
        // Each way through a `Gd` asks the engine whether its object lives.
        let body: &mut CharacterBody3D = &mut node;
        body.set_global_transform(transform);
        if let Some(contacts) = changed {
            tell_engine(body, &contacts, seconds);
            body.set_global_transform(transform);
        }
        body.set_velocity(velocity);
    }
    for (name, arguments) in signals {
        if node.is_instance_valid() {
            node.emit_signal(name, &arguments);
        }
    }
    has_touched
}

/// Lets the engine's own `move_and_slide` feel what we touch. A variable whose type is `CharacterBody3D` calls the engine's
/// `is_on_floor`, which must agree with ours.
#[cold]
fn tell_engine(body: &mut CharacterBody3D, contacts: &Contacts, seconds: f32) {
    let away: Vec3 = contacts.iter().map(|contact| contact.normal).sum();
    // A rise keeps it from snapping to a floor.
    let motion = if contacts.is_empty() { body.get_up_direction() * 1e-3 } else { theirs(away * -PROBE) };
    body.set_velocity(motion / seconds);
    body.move_and_slide();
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

impl Walker {
    /// Those of its last move.
    pub(super) fn contacts(&self) -> Contacts {
        self.joined.as_ref().and_then(|(mirror, id)| mirror.borrow().simulation.contacts(*id)).unwrap_or_default()
    }

    pub(super) fn collision(&self, index: usize) -> Option<Gd<GardarikiCollision>> {
        let contact = *self.contacts().get(index)?;
        Some(GardarikiCollision::of(&contact, &self.joined.as_ref()?.0.borrow(), self.node.clone()))
    }

    /// The engine's own, if that has been left to move it.
    pub(super) fn touches(&self) -> Touches {
        if self.last_move.is_some() { self.touches } else { Touches::of_engine(&self.node) }
    }

    pub(super) fn wall(&self) -> Option<Vec3> {
        self.state.wall.into_iter().chain(self.contacts().iter().map(|it| it.normal)).find(|&it| self.is_wall(it))
    }

    /// Whether a surface is too steep for a floor, and for a ceiling.
    fn is_wall(&self, normal: Vec3) -> bool {
        self.state.mode == Mode::Fly || normal.dot(self.state.up()).abs() < sin_cos(self.used.slope_limit).1 - 1e-3
    }

    /// The middle and the spin of its floor, if that is a still body whose surface turns.
    pub(super) fn turntable(&self) -> Option<(Vec3, Vec3)> {
        self.joined.as_ref()?.0.borrow().turntable(self.state.floor?.solid)
    }

    /// Tells the simulation how it is to move. `drive` is what is added to its steering.
    fn steer(
        &mut self,
        simulation: &mut Simulation,
        id: Id,
        (steering, velocity): (Steering, Vec3),
        drive: Drive,
    ) -> Outcome {
        let character = &self.state;
        // A capsule is about to turn to it.
        let up = if self.used.hull == Hull::Capsule { ours(self.told.up) } else { character.up() };
        let (rise, mut intent) = (velocity.dot(up), Intent::default());
        let drive = match steering {
            Steering::Velocity => {
                // The floor takes what a script adds for gravity, as with `floor_stop_on_slope`.
                let stands = character.ground == Ground::Ground
                    && character.floor.is_some_and(|floor| floor.normal.dot(up) > 0.0);
                let velocity = if stands && rise < 0.0 { velocity - up * rise } else { velocity };
                Drive::at(velocity).plus(drive.displacement).weightless()
            }
            Steering::Snap => Drive::by(up * -(self.node.get_floor_snap_length() + GAP)).weightless(),
            Steering::Intent(asked) => {
                limits::number("input", asked.forward + asked.right)?;
                match theirs(velocity) == self.written.1 {
                    true => {}
                    false if rise > 0.0 => _ = simulation.apply(&Command::Launch { id, velocity })?,
                    false => {
                        let mut character = Box::new(component::<Character>(simulation, id)?);
                        character.velocity = velocity;
                        simulation.apply(&Command::SetCharacter { id, character })?;
                    }
                }
                intent = asked;
                drive
            }
        };
        simulation.apply(&Command::Drive { id, drive })?;
        simulation.apply(&Command::Intent { id, intent })?;
        Ok(())
    }

    /// The node's, without what is along its locked axes.
    fn velocity(&self) -> Vec3 {
        Vec3::select(self.locks().into(), Vec3::ZERO, ours(self.node.get_velocity()))
    }

    fn locks(&self) -> [bool; 3] {
        self.offered.as_ref().map_or([false; 3], |offer| offer.body.locks)
    }

    /// Leaves the node's new transform and velocity in `written`.
    fn advance(&mut self, (shared, id): (Shared, Id), steering: Steering, dt: f32, signals: &mut Signals) -> Outcome {
        let (velocity, mut drive) = (self.velocity(), Drive::NONE);
        limits::vector("velocity", velocity)?;
        if let Some((middle, spin)) = self.turntable() {
            let ((axis, speed), arm) = (spin.normalize_and_length(), self.state.centre - middle);
            drive = drive.plus((turn(axis, (speed * dt).to_degrees()) * arm - arm).reject_from(self.state.up()));
        }
        let mirror = &mut *shared.borrow_mut();
        let (locks, was_placed) = (self.locks(), self.tell_changes(mirror, id, steering, velocity * dt)?);
        let steered = (steering, if locks == self.locks() { velocity } else { self.velocity() });
        let simulation = &mut mirror.simulation;
        self.steer(simulation, id, steered, drive)?;
        let mut before = component::<Character>(simulation, id)?;
        let inherited = before.floor.map_or(before.inherited_velocity(), |floor| floor.velocity);
        let (from, moved) = (before.centre, simulation.step_character(id, dt)?);
        self.state = component(simulation, id)?;

        let up = self.state.up();
        match steering {
            // As in Godot, one whom nothing pulls down follows the ground no further than its snap's length.
            Steering::Velocity if before.floor.is_some() && (was_placed || velocity.dot(up) >= 0.0) => {
                let drop = if was_placed { (from - self.state.centre).dot(up) } else { -moved.stepped.unwrap_or(0.0) };
                if drop > 0.0 && drop > self.node.get_floor_snap_length() + 2.0 * GAP {
                    (before.ground, self.state.ground) = (Ground::Air, Ground::Air);
                    simulation.apply(&Command::SetCharacter { id, character: Box::new(before) })?;
                    self.steer(simulation, id, steered, drive)?;
                    simulation.step_character(id, dt)?;
                    self.state = component(simulation, id)?;
                }
            }
            Steering::Snap if self.state.floor.is_none() => {
                simulation.apply(&Command::SetCharacter { id, character: Box::new(before) })?;
                self.state = component(simulation, id)?;
            }
            _ => {}
        }
        if steering == Steering::Velocity && self.used.layers != Layers::NONE {
            // A move uses up its drive, and a crowd gives way by where each means to go.
            simulation.apply(&Command::Drive { id, drive: Drive::at(steered.1) })?;
        }
        (self.told.gaze, self.told.is_steered, self.told.presses) = (self.state.gaze, true, true);
        let contacts = simulation.contacts(id).unwrap_or_default();
        signals.extend(mirror.simulation.events().iter().filter_map(|event| signal_of(event, mirror)));
        signals.sort_by_key(|(name, _)| SIGNALS.iter().position(|known| known == name));
        self.push_bodies(mirror, &contacts, dt);

        let normals = || self.state.wall.into_iter().chain(contacts.iter().map(|contact| contact.normal));
        self.touches = Touches {
            floor: self.state.ground == Ground::Ground,
            wall: normals().any(|normal| self.is_wall(normal)),
            ceiling: normals().any(|normal| normal.dot(up) < 0.0 && !self.is_wall(normal)),
        };
        self.written.1 = match steering {
            // As in Godot, a floor that moves adds its speed to that with which a script lands on it.
            Steering::Velocity if let Some(floor) = self.state.floor.filter(|_| moved.landed.is_some()) => {
                theirs(self.state.velocity + (floor.velocity - inherited).reject_from_normalized(up))
            }
            Steering::Velocity => theirs(self.state.velocity - self.state.inherited_velocity()),
            Steering::Snap => theirs(velocity),
            Steering::Intent(_) => {
                let facing = Gaze { yaw: self.state.facing_yaw(), pitch: 0.0 };
                let scale = Basis::from_scale(theirs(self.offered.as_ref().map_or(Vec3::ONE, |it| it.body.scale)));
                (self.written.0.basis, self.node_turn) =
                    (basis_of(self.state.orientation() * facing.rotation()) * scale, 0.0);
                theirs(self.state.velocity)
            }
        };
        self.written.0.origin = self.origin();
        if steering != Steering::Snap {
            self.travel = (self.state.centre - from + std::mem::take(&mut self.carried), dt);
        }
        self.last_move = Some(steering);
        self.fit_stand_in();
        self.watch(mirror, self.state.velocity * dt);
        mirror.note_move(id);
        Ok(())
    }

    /// Leans on the rigid bodies at its sides, but never so that one outruns it.
    fn push_bodies(&self, mirror: &Mirror, contacts: &Contacts, dt: f32) {
        let (up, floor) = (self.state.up(), self.state.floor.map(|floor| floor.solid));
        for contact in contacts.iter().filter(|contact| Some(contact.solid) != floor) {
            let Some(body) = mirror.rigid_body(contact.solid) else { continue };
            let (mut server, along) =
                (PhysicsServer3D::singleton(), -contact.normal.reject_from_normalized(up).normalize_or_zero());
            let velocity = ours(server.body_get_state(body, BodyState::LINEAR_VELOCITY).try_to().unwrap_or_default());
            let mass: f32 = server.body_get_param(body, BodyParameter::MASS).try_to().unwrap_or_default();
            let impulse = (self.used.strength * dt).min((self.used.speed - velocity.dot(along)).max(0.0) * mass);
            server.body_apply_central_impulse(body, theirs(along * impulse));
        }
    }
}
