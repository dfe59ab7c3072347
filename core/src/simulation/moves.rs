//! What a simulation adds to a character's tick: a host's drive, contacts, surfaces, and which way is up.

use std::sync::Arc;

use glam::Vec3;
use hecs::{Entity, Satisfies, World};
use serde::{Deserialize, Serialize};

use super::{Refusal, Sets, Simulation, State, refusal::bad, workers::Batch};
use crate::{
    agents::Mind,
    bodies::{Character, CharacterSettings, Contacts, Drive, Gravity, Intent, Moved, Refusing, Sensor},
    collision::{Hit, Id, Query, SolidId, SurfaceFlags},
    internal::walk_driven,
    level::Belts,
    math::Pose,
    scene::Stage,
};

/// A host's callback. It returns true for a hit that a character passes through.
pub(super) type ContactFilter = Arc<dyn Fn(Id, &Hit) -> bool + Send + Sync>;

/// What commands have overridden for one character. Most characters lack this component.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Overrides {
    /// For the next tick only.
    pub drive: Drive,
    /// Those of the last tick, if they are kept.
    pub contacts: Option<Contacts>,
    /// In place of the world's.
    pub gravity: Option<Gravity>,
}

impl Overrides {
    /// Metres along each axis that its drive takes it in a tick.
    pub fn reach(&self, dt: f32) -> Vec3 {
        self.drive.displacement.abs() + self.drive.velocity.unwrap_or_default().abs() * dt
    }

    pub fn validate(&self) -> Result<(), crate::bodies::SettingError> {
        self.drive.validate().and(self.gravity.unwrap_or_default().validate())
    }
}

impl Simulation {
    /// Which way things fall, unless they have a gravity of their own.
    pub fn gravity(&self) -> Gravity {
        self.state.gravity
    }

    /// What a character touched in the last tick, once [`Command::KeepContacts`](super::Command) has asked for that.
    pub fn contacts(&self, id: Id) -> Option<Contacts> {
        self.get::<Overrides>(id)?.contacts
    }

    /// For feeling round a character as it is now, in [`Self::space`].
    pub fn sensor(&self, id: Id) -> Option<Sensor> {
        let mut query = self.world.query_one::<(&Character, &Arc<CharacterSettings>)>(self.entity(id)?);
        query.get().ok().map(|(character, settings)| Sensor::of(character, settings).ignoring(SolidId::Entity(id)))
    }

    /// From now on, a character passes through each solid for whose hit `refuses` is true: see [`Refusing`].
    ///
    /// It is no part of the state. For saves and replays to hold, it must depend on its arguments alone.
    pub fn refuse_contacts(&mut self, refuses: impl Fn(Id, &Hit) -> bool + Send + Sync + 'static) {
        self.sets.contact_filter = Some(Arc::new(refuses));
    }

    /// Changes a character's overrides, unless the result is invalid.
    pub(super) fn set_overrides(&mut self, id: Id, change: impl FnOnce(&mut Overrides)) -> Result<(), Refusal> {
        let (entity, _, old) = self.require::<(Entity, &Character, Option<&Overrides>)>(id)?;
        let mut overrides = old.copied().unwrap_or_default();
        change(&mut overrides);
        overrides.validate().map_err(bad)?;
        self.state.tilts |= overrides.gravity.is_some();
        _ = self.world.insert_one(entity, overrides);
        Ok(())
    }

    pub(super) fn set_gravity(&mut self, gravity: Gravity) -> Result<(), Refusal> {
        gravity.validate().map_err(bad)?;
        (self.state.gravity, self.state.tilts) = (gravity, self.state.tilts || gravity != Gravity::DOWN);
        Ok(())
    }
}

impl State {
    /// Which way is up at a point, once gravity has been anything but [`Gravity::DOWN`].
    pub(super) fn up_at(&self, point: Vec3, overrides: Option<&Overrides>) -> Option<Vec3> {
        let gravity = overrides.and_then(|overrides| overrides.gravity).unwrap_or(self.gravity);
        self.tilts.then(|| Vec3::ZERO - gravity.down_at(point))
    }
}

/// Turns each character to suit its gravity. One with a mind stays upright, as its routes are.
pub(super) fn align_to_gravity(simulation: &mut Simulation) {
    let Simulation { stage, world, sets, state, workers, .. } = simulation;
    if !state.tilts {
        return;
    }
    let space = sets.solid_space(stage);
    type Turner<'a> = (&'a mut Character, &'a Arc<CharacterSettings>, Option<&'a Overrides>, Satisfies<&'a Mind>);
    workers.for_each::<Turner>(world, Batch::Small, |(character, settings, overrides, has_mind)| {
        match state.up_at(character.centre, overrides) {
            Some(up) if !has_mind => _ = character.set_up(up, settings, &space as &dyn Query),
            _ if character.orientation() == glam::Quat::IDENTITY => {}
            _ => {
                // It stands up only where there is room. That leaves a twist about its up, which placing it removes.
                if character.set_up(Vec3::Y, settings, &space as &dyn Query) {
                    let centre = character.centre;
                    character.place(centre, Vec3::Y, settings);
                    character.centre = centre;
                }
            }
        }
    });
    sets.characters_changed = true;
}

/// The conveyors that move, as they are in this tick, in order of id.
pub(super) fn list_belts(world: &mut World, list: &mut Vec<(Id, Pose, Belts)>) {
    list.clear();
    for (&id, &pose, belts) in world.query_mut::<(&Id, &Pose, &Belts)>() {
        list.insert(list.partition_point(|other| other.0 < id), (id, pose, belts.clone()));
    }
}

/// Whether a character's tick needs [`walk_with_drive`].
#[inline]
pub(super) fn needs_drive(character: &Character, stage: &Stage, sets: &Sets) -> bool {
    is_on_belt(character) | !stage.scene().frictions.is_empty() | sets.contact_filter.is_some()
}

#[inline]
pub(super) fn is_on_belt(character: &Character) -> bool {
    character.floor.as_ref().is_some_and(|floor| floor.surface.has(SurfaceFlags::CONVEYOR))
}

/// The velocity of the conveyor under a character, at right angles to its up.
fn belt_under(character: &Character, stage: &Stage, sets: &Sets) -> Vec3 {
    let Some(floor) = character.floor.filter(|_| is_on_belt(character)) else { return Vec3::ZERO };
    let velocity = match floor.solid {
        SolidId::Entity(id) => sets.belts.binary_search_by_key(&id, |belt| belt.0).map_or(Vec3::ZERO, |index| {
            let (_, pose, belts) = &sets.belts[index];
            pose.rotation * belts.velocity_at(pose.to_local(floor.point))
        }),
        solid => stage.level().belt_velocity(solid),
    };
    velocity.reject_from_normalized(character.up())
}

/// The floor of one who stands on a conveyor moves with the belt, so that a jump keeps its speed.
#[cold]
pub(super) fn board_belt(character: &mut Character, moved: &Moved, stage: &Stage, sets: &Sets) {
    if moved.crushed.is_some() {
        return;
    }
    let belt = belt_under(character, stage, sets);
    character.floor.iter_mut().for_each(|floor| floor.velocity += belt);
    if moved.landed.is_some() {
        character.velocity -= belt;
    }
}

#[inline(never)]
pub(super) fn walk_with_drive(
    (id, character, settings, intent): (Id, &mut Character, &CharacterSettings, &Intent),
    overrides: Option<&mut Overrides>,
    (stage, sets): (&Stage, &Sets),
    world: &dyn Query,
    dt: f32,
) -> Moved {
    let (drive, contacts) =
        overrides.map_or((Drive::NONE, None), |own| (std::mem::take(&mut own.drive), own.contacts.as_mut()));
    let belt = belt_under(character, stage, sets);
    let mut drive = if belt == Vec3::ZERO { drive } else { drive.plus(belt * dt) };
    let material = character.floor.and_then(|floor| stage.level().material_name(floor.material));
    drive.grip *= material.and_then(|name| stage.scene().frictions.get(name)).unwrap_or(&1.0);
    match &sets.contact_filter {
        Some(contact_filter) => {
            let world = Refusing::new(world, |hit| contact_filter(id, hit));
            walk_driven(character, settings, intent, &drive, &world, dt, contacts)
        }
        None => walk_driven(character, settings, intent, &drive, world, dt, contacts),
    }
}
