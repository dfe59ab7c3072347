//! A host's own components and systems.

use std::{any::TypeId, sync::Arc};

use hecs::{Component, DynamicBundle};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Refusal, Simulation,
    components::Outcome,
    kinds::{self, Kind},
    refusal::bad,
};
use crate::collision::Id;

/// When in a tick a host's system runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// After the commands, and before anything moves: for setting intents and the poses of solids.
    Start,
    /// After the cameras: for acting on the tick's events.
    End,
}

type System = Box<dyn Fn(&mut Simulation) + Send + Sync>;

pub(super) struct Extensions {
    /// Ours, then the host's in order of name.
    pub kinds: Vec<Arc<dyn Kind>>,
    systems: Vec<(Phase, System)>,
}

impl Default for Extensions {
    fn default() -> Self {
        Self { kinds: kinds::built_in(), systems: Vec::new() }
    }
}

impl Simulation {
    /// Makes a component of yours part of the state: of checkpoints, saves, replays and the hash. Stored files know it by
    /// `name`, and know its fields by theirs. A name or a type that is registered already is refused.
    ///
    /// It must serialise alike whenever it is equal, which a `HashMap` does not.
    pub fn register<T>(&mut self, name: &str) -> Result<(), Refusal>
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        let (new, kinds) = (kinds::hosts::<T>(name), &mut self.extensions.kinds);
        if new.component() == TypeId::of::<Id>()
            || kinds.iter().any(|kind| kind.name() == new.name() || kind.component() == new.component())
        {
            return Err(bad(format_args!("the name `{name}`, or its type, is registered already")));
        }
        let place = kinds.partition_point(|kind| !kind.name().starts_with(kinds::HOSTS) || kind.name() < new.name());
        kinds.insert(place, new);
        Ok(())
    }

    /// Runs `system` in every tick, after those already added to its phase.
    ///
    /// For saves and replays to hold, it must keep its state in registered components, and must not depend on the order
    /// of a query, which changes with a restore. It may [`apply`](Self::apply) commands.
    pub fn add_system(&mut self, phase: Phase, system: impl Fn(&mut Self) + Send + Sync + 'static) {
        self.extensions.systems.push((phase, Box::new(system)));
    }

    /// Adds an entity with components of yours, and gives it an id. [`Command::Remove`](super::Command) removes it.
    ///
    /// This is no command, so a replay repeats it only if a system does it.
    pub fn add_entity(&mut self, components: impl DynamicBundle) -> Result<Id, Refusal> {
        self.room_for(1)?;
        Ok(self.spawn("", components))
    }

    /// The first entity with a component that is not registered, and that a save would therefore leave out.
    pub fn first_unsaved(&self) -> Option<Id> {
        let is_known = |component: TypeId| {
            [TypeId::of::<Id>(), TypeId::of::<Outcome>()].contains(&component)
                || self.extensions.kinds.iter().any(|kind| kind.component() == component)
        };
        let is_saved = |entity| self.world.entity(entity).is_ok_and(|entity| entity.component_types().all(is_known));
        self.entities.iter().find(|(_, entity)| !is_saved(*entity)).map(|(id, _)| *id)
    }

    pub(super) fn run_systems(&mut self, phase: Phase) {
        // A replay runs the systems again, so what they apply is not recorded.
        let (mut systems, journal) = (std::mem::take(&mut self.extensions.systems), self.journal.take());
        systems.iter().filter(|(own, _)| *own == phase).for_each(|(_, system)| system(self));
        systems.append(&mut self.extensions.systems);
        (self.extensions.systems, self.journal) = (systems, journal);
    }
}
