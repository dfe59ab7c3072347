//! A host's own components, systems and commands.

use std::{any::TypeId, collections::BTreeMap, sync::Arc};

use hecs::{Component, DynamicBundle};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Command, Refusal, Simulation,
    chunks::Supplier,
    components::Outcome,
    kinds::{self, Kind},
    refusal::bad,
    required,
};
use crate::{
    collision::Id,
    formats::stored::{self, Floats},
};

/// When in a tick a host's system runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// After the commands, and before anything moves: for setting intents and the poses of solids.
    Start,
    /// After the cameras: for acting on the tick's events.
    End,
    /// After movers, rigid bodies and minds, and before characters move: for having the last word on an intent.
    BeforeCharacters,
    /// After characters have moved, and before their events, triggers and harm: for correcting where they are.
    AfterCharacters,
}

type System = Box<dyn Fn(&mut Simulation) + Send + Sync>;
type Handler = Arc<dyn Fn(&mut Simulation, &[u8]) -> Result<Option<Id>, Refusal> + Send + Sync>;

pub(super) struct Extensions {
    /// Ours, then the host's in order of name.
    pub kinds: Vec<Arc<dyn Kind>>,
    systems: Vec<(Phase, System)>,
    handlers: BTreeMap<String, Handler>,
    pub supplier: Option<Supplier>,
}

impl Default for Extensions {
    fn default() -> Self {
        Self { kinds: kinds::built_in(), systems: Vec::new(), handlers: BTreeMap::new(), supplier: None }
    }
}

impl Command {
    /// A command of yours, for the handler that [`Simulation::add_command`] has under `name`.
    pub fn host(name: &str, value: &(impl Serialize + ?Sized)) -> Result<Self, Refusal> {
        let mut data = Vec::new();
        stored::write(&mut data, value).map_err(|cause| bad(format_args!("the command `{name}`: {cause}")))?;
        Ok(Self::Host { name: name.to_owned(), data })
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
        let (new, kinds) = (kinds::of_host::<T>(name), &mut self.extensions.kinds);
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

    /// Has `handler` carry out each [`Command::host`] of this name, in its turn among the tick's commands. It gives the id
    /// of what it added, or refuses before it has changed anything. A name that is taken is refused.
    ///
    /// What holds for a system holds for it. Its value may come from a replay or a viewer, so check it; every number in
    /// it is finite.
    pub fn add_command<T: DeserializeOwned>(
        &mut self,
        name: &str,
        handler: impl Fn(&mut Self, T) -> Result<Option<Id>, Refusal> + Send + Sync + 'static,
    ) -> Result<(), Refusal> {
        if self.extensions.handlers.contains_key(name) {
            return Err(bad(format_args!("the command `{name}` has a handler already")));
        }
        let own = name.to_owned();
        let reading = move |simulation: &mut Self, mut data: &[u8]| match stored::read(&mut data, Floats::Finite) {
            Ok(value) => handler(simulation, value),
            Err(cause) => Err(bad(format_args!("the command `{own}` cannot be read: {cause}"))),
        };
        self.extensions.handlers.insert(name.to_owned(), Arc::new(reading));
        Ok(())
    }

    pub(super) fn run_handler(&mut self, name: &str, data: &[u8]) -> Result<Option<Id>, Refusal> {
        let handler = self.extensions.handlers.get(name).cloned();
        let handler = handler.ok_or_else(|| bad(format_args!("the host has no command `{}`", name.escape_debug())))?;
        // A replay runs the handler again, so what it applies is not recorded.
        let journal = self.journal.take();
        let added = handler(self, data);
        self.journal = journal;
        added
    }

    /// Adds an entity with components of yours, and gives it an id. [`Command::Remove`](super::Command) removes it.
    ///
    /// This is no command, so a replay repeats it only if a system or a handler does it.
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
        if !self.extensions.systems.iter().any(|(own, _)| *own == phase) {
            return;
        }
        // A replay runs the systems again, so what they apply is not recorded.
        let (mut systems, journal) = (std::mem::take(&mut self.extensions.systems), self.journal.take());
        systems.iter().filter(|(own, _)| *own == phase).for_each(|(_, system)| {
            self.notice_changes();
            system(self);
        });
        systems.append(&mut self.extensions.systems);
        (self.extensions.systems, self.journal) = (systems, journal);
        required::add_missing(self);
        self.notice_changes();
    }
}
