//! What a simulation adds to a character's tick: a host's drive, contacts, and which way is up.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::{Refusal, Sets, Simulation, State, components::Outcome, refusal::bad, workers::Batch};
use crate::{
    bodies::{Character, CharacterSettings, Contacts, Drive, Gravity, Intent, Moved, Refusing, Sensor, walk_driven},
    collision::{Hit, Id, Query, SolidId, Space},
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
        self.world.get::<&Overrides>(self.entity(id)?).ok()?.contacts
    }

    /// What befell a character in its last move, or since: a solid that stopped for it counts as crushing it.
    pub fn moved(&self, id: Id) -> Option<Moved> {
        let mut moved = self.world.get::<&Outcome>(self.entity(id)?).ok()?.moved;
        moved.crushed = moved.crushed.or(self.scratch.movers.stopped_by(id).map(SolidId::Entity));
        Some(moved)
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

    /// Changes a character's overrides. They are large, and a drive comes in every tick, so they are not copied.
    pub(super) fn set_overrides(&mut self, id: Id, change: impl FnOnce(&mut Overrides)) -> Result<(), Refusal> {
        match self.require::<(Entity, &Character, Option<&mut Overrides>)>(id)? {
            (.., Some(overrides)) => change(overrides),
            (entity, ..) => {
                let mut overrides = Overrides::default();
                change(&mut overrides);
                super::insert(&mut self.world, entity, overrides);
            }
        }
        Ok(())
    }

    pub(super) fn set_own_gravity(&mut self, id: Id, gravity: Option<Gravity>) -> Result<(), Refusal> {
        gravity.unwrap_or_default().validate().map_err(bad)?;
        self.set_overrides(id, |own| own.gravity = gravity)?;
        self.state.tilts |= gravity.is_some();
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
        self.tilts.then(|| Vec3::ZERO - self.gravity_for(overrides).down_at(point))
    }

    pub(super) fn gravity_for(&self, overrides: Option<&Overrides>) -> Gravity {
        overrides.and_then(|overrides| overrides.gravity).unwrap_or(self.gravity)
    }
}

pub(super) type Turner<'a> = (&'a mut Character, &'a Arc<CharacterSettings>, Option<&'a Overrides>);

/// Turns each character to suit its gravity.
pub(super) fn align_to_gravity(simulation: &mut Simulation) {
    let Simulation { stage, world, sets, state, workers, .. } = simulation;
    if state.tilts {
        let space = sets.solid_space(stage);
        workers.for_each::<Turner>(world, Batch::Small, |turner| align(turner, state, &space));
        sets.characters_changed = true;
    }
}

pub(super) fn align((character, settings, overrides): <Turner as hecs::Query>::Item<'_>, state: &State, space: &Space) {
    state.gravity_for(overrides).align(character, settings, space as &dyn Query);
}

#[inline(never)]
pub(super) fn walk_with_drive(
    (id, character, settings, intent): (Id, &mut Character, &CharacterSettings, &Intent),
    overrides: Option<&mut Overrides>,
    sets: &Sets,
    world: &dyn Query,
    dt: f32,
) -> Moved {
    let (drive, contacts) =
        overrides.map_or((Drive::NONE, None), |own| (std::mem::take(&mut own.drive), own.contacts.as_mut()));
    match &sets.contact_filter {
        Some(contact_filter) => {
            let world = Refusing::new(world, |hit| contact_filter(id, hit));
            walk_driven(character, settings, intent, &drive, &world, dt, contacts)
        }
        None => walk_driven(character, settings, intent, &drive, world, dt, contacts),
    }
}
