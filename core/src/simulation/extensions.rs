//! A host's own components, systems and commands.

use std::{
    any::TypeId,
    collections::BTreeMap,
    mem::discriminant,
    sync::{Arc, Mutex, PoisonError},
};

use hecs::{Component, DynamicBundle};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Command, Event, Refusal, Simulation,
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
    /// The types of the components that are no part of the state.
    local: Vec<TypeId>,
    pub late_events: LateEvents,
}

/// Events from between ticks, which the next tick ends with. So no system sees them, and they change no run.
#[derive(Default)]
pub(super) struct LateEvents(Mutex<Vec<Event>>);

impl LateEvents {
    /// It takes the place of any other of its kind.
    pub fn raise(&self, event: Event) {
        let mut waiting = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.retain(|other| discriminant(other) != discriminant(&event));
        waiting.push(event);
    }

    pub fn deliver(&mut self, events: &mut Vec<Event>) {
        events.append(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
    }
}

impl Default for Extensions {
    fn default() -> Self {
        let (systems, handlers, supplier, late_events) = Default::default();
        let local = vec![TypeId::of::<Id>(), TypeId::of::<Outcome>()];
        Self { kinds: kinds::built_in(), systems, handlers, supplier, local, late_events }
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

    /// Declares that a component of yours, such as a renderer's handle, is no part of the state. Saves and checkpoints
    /// then leave it out without complaint, and an entity keeps it through a restore or a load.
    pub fn register_local<T: Component>(&mut self) {
        self.extensions.local.push(TypeId::of::<T>());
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

    /// Gives an entity a component, in place of any of that type. [`Self::get`] reads it.
    ///
    /// Like [`Self::add_entity`], this is no command.
    pub fn set<T: Component>(&mut self, id: Id, component: T) -> Result<(), Refusal> {
        let (entity, own) = (self.entity(id).ok_or(Refusal::NoSuchEntity(id))?, TypeId::of::<T>());
        if own == TypeId::of::<Id>() {
            return Err(bad("an entity keeps its id"));
        }
        // Only ours bear on the collision sets, which `world_mut` has the next tick check.
        let is_ours =
            self.extensions.kinds.iter().any(|kind| kind.component() == own && !kind.name().starts_with(kinds::HOSTS));
        let world = if is_ours { self.world_mut() } else { &mut self.world };
        world.insert_one(entity, component).map_err(|_| Refusal::NoSuchEntity(id))
    }

    /// The first entity with a component that is neither registered nor local, and that would therefore be lost.
    pub fn first_unsaved(&self) -> Option<Id> {
        let Extensions { kinds, local, .. } = &self.extensions;
        let is_known = |own: TypeId| local.contains(&own) || kinds.iter().any(|kind| kind.component() == own);
        let lossy = self.world.archetypes().filter(|group| !group.is_empty() && !group.component_types().all(is_known));
        lossy.filter_map(|group| group.get::<&Id>()?.iter().min().copied()).min()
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
