//! The entities, and the systems that move them on by one tick. It owns no thread and no clock.

mod animation;
mod batches;
mod cameras;
mod characters;
mod checkpoint;
mod chunks;
mod commands;
mod components;
mod crowding;
mod devices;
mod difference;
mod events;
mod extensions;
mod frame;
mod hash;
mod history;
mod input;
mod journal;
mod kinds;
mod local;
mod migration;
mod minds;
mod movers;
mod moves;
mod origin;
mod patch;
mod placing;
mod range;
mod refusal;
mod required;
mod resting;
mod rigid;
mod routes;
mod rules;
mod sets;
mod spawning;
mod stage_meshes;
mod stepping;
mod storing;
mod surveying;
#[cfg(test)]
mod tests;
mod triggers;
mod turns;
mod validation;
mod wander;
mod workers;

use std::sync::Arc;

pub use animation::Figure;
pub use batches::SweepRequest;
pub use checkpoint::Checkpoint;
pub use chunks::Chunk;
pub use commands::Command;
pub use components::{Follows, Life, Name, Obstacle};
pub use difference::Difference;
pub use events::Event;
pub use extensions::Phase;
pub use frame::{CameraFrame, CharacterFrame, Frame, SolidFrame, TriggerFrame};
use hecs::{Entity, World};
pub use history::Past;
pub use input::Input;
pub use patch::{ChangeKind, SceneChange};
pub(crate) use patch::{Likeness, patch_camera, patched};
pub use refusal::Refusal;
pub use routes::Routes;
use serde::{Deserialize, Serialize};
use sets::Sets;
pub(crate) use storing::{Loading, StoredState};
pub(crate) use validation::check_character;
#[cfg(all(feature = "threads", unix))]
pub(crate) use validation::{check_collider, check_frame};
use wander::Wander;

use crate::{
    agents::Ledger,
    bodies::{Character, CharacterSettings, Gravity},
    collision::{Id, Space},
    math::Random,
    scene::{Rules, Stage},
};

/// A stage in motion.
///
/// Every entity has an [`Id`]. The same stage and commands always give the same bits.
pub struct Simulation {
    stage: Stage,
    world: World,
    /// By id, in order.
    entities: Vec<(Id, Entity)>,
    state: State,
    /// Part of the state, but not of the hash: it changes only when a save is loaded.
    cast: Arc<patch::Cast>,
    scene_changes: Vec<SceneChange>,
    events: Vec<Event>,
    /// Those that commands have raised since the last tick. The next begins with them, as it does in a replay.
    early_events: Vec<Event>,
    sets: Sets,
    scratch: Scratch,
    workers: workers::Workers,
    extensions: extensions::Extensions,
    local: local::Local,
    history: history::History,
    /// Only while it is recorded.
    journal: Option<Box<journal::Journal>>,
    /// Only while there are rigid bodies.
    #[cfg(feature = "rigid")]
    physics: Option<Box<crate::bodies::Physics>>,
}

/// All that is remembered between ticks, outside the entities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct State {
    tick: u64,
    tick_seconds: f32,
    next_id: u32,
    /// The spawn point of the next character that names no place.
    next_spawn: usize,
    random: Random,
    signals: Vec<triggers::Signal>,
    #[serde(default)]
    rules: Rules,
    #[serde(default)]
    origin: [f64; 3],
    #[serde(default)]
    gravity: Gravity,
    /// Whether gravity has ever pointed anywhere but down. Until then no character needs turning.
    #[serde(default)]
    tilts: bool,
    #[serde(default, skip_serializing_if = "Ledger::is_idle")]
    routes: Ledger,
}

/// Lists that are kept only so that a tick allocates nothing.
#[derive(Default)]
struct Scratch {
    movers: movers::Scratch,
    minds: minds::Scratch,
    routes: surveying::Cache,
    in_order: Vec<(Id, Entity)>,
    turns: turns::Turns,
    crowding: crowding::Scratch,
    /// The settings of the character added last. A crowd that shares one copy keeps it in the CPU cache.
    settings: Option<Arc<CharacterSettings>>,
    due: Vec<triggers::Signal>,
    camera_targets: Vec<Option<crate::cameras::Target>>,
    /// Where each rigid body in the solver began the tick, in order of id.
    #[cfg(feature = "rigid")]
    body_starts: Vec<(Id, crate::math::Pose)>,
}

impl Simulation {
    /// The player's id. Its camera, the scene's first, has the next.
    pub const PLAYER: Id = Id(0);
    /// The id of the camera that is shown at the start.
    pub const PLAYER_CAMERA: Id = Id(1);

    /// Spawns all that a stage describes, at 60 ticks a second and on one thread.
    pub fn new(stage: &Stage) -> Self {
        let mut simulation = Self::empty(stage);
        simulation.spawn_stage();
        simulation
    }

    /// The same, with these rules in place of the scene's.
    pub fn with_rules(stage: &Stage, rules: Rules) -> Result<Self, Refusal> {
        let mut simulation = Self::empty(stage);
        simulation.set_rules(rules)?;
        simulation.spawn_stage();
        Ok(simulation)
    }

    /// Only a stage's level, under [`Rules::none`], for a host that adds everything else itself.
    pub fn bare(stage: &Stage) -> Self {
        let mut simulation = Self::empty(stage);
        simulation.state.rules = Rules { seed: simulation.state.rules.seed, ..Rules::none() };
        simulation
    }

    fn empty(stage: &Stage) -> Self {
        let rules = stage.scene().rules;
        let random = Random::new(rules.seed);
        Self {
            stage: stage.clone(),
            world: World::new(),
            entities: Vec::new(),
            state: State {
                tick: 0,
                tick_seconds: 1.0 / 60.0,
                next_id: 0,
                next_spawn: 0,
                random,
                signals: Vec::new(),
                rules,
                origin: [0.0; 3],
                gravity: stage.scene().gravity,
                tilts: stage.scene().gravity != Gravity::DOWN,
                routes: Ledger::default(),
            },
            cast: Default::default(),
            scene_changes: Vec::new(),
            events: Vec::new(),
            early_events: Vec::new(),
            sets: Sets::default(),
            scratch: Scratch::default(),
            workers: workers::Workers::default(),
            extensions: extensions::Extensions::default(),
            local: local::Local::default(),
            history: history::History::default(),
            journal: None,
            #[cfg(feature = "rigid")]
            physics: None,
        }
    }

    /// Carries out the commands, then runs one tick. A command that cannot be carried out becomes [`Event::Refused`].
    pub fn step(&mut self, commands: &[Command]) {
        self.events.clear();
        self.events.append(&mut self.early_events);
        for (index, command) in commands.iter().enumerate() {
            match self.apply(command) {
                Ok(added) => self.events.extend(added.map(|id| Event::Added { command: index, id })),
                Err(reason) => self.events.push(Event::Refused { command: index, reason }),
            }
        }
        self.state.tick += 1;
        required::add_missing(self);
        self.run_systems(Phase::Start);
        self.move_solids(movers::Pinning::Stops);
        moves::align_to_gravity(self);
        minds::advance(self);
        self.run_systems(Phase::BeforeCharacters);
        characters::advance(self);
        self.run_systems(Phase::AfterCharacters);
        rules::apply(self);
        movers::report_arrivals(self);
        range::report(self);
        if !crate::LEAN {
            animation::advance(self);
        }
        local::advance_cameras(self);
        self.run_systems(Phase::End);
        input::end_tick(self);
        self.notice_changes();
        self.remember_characters();
        self.early_events.clear();
        self.extensions.late_events.deliver(&mut self.events);
        self.record_tick();
    }

    fn move_solids(&mut self, pinning: movers::Pinning) {
        self.notice_changes();
        self.notice_poses();
        triggers::deliver_signals(self);
        movers::advance(self);
        rules::update_kill_box(self);
        #[cfg(feature = "rigid")]
        rigid::system::advance(self);
        movers::carry_and_push(self, pinning);
        #[cfg(feature = "rigid")]
        rigid::volumes::advance(self);
    }

    /// What happened in the last tick, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The length of a tick.
    pub fn tick_seconds(&self) -> f32 {
        self.state.tick_seconds
    }

    /// How many threads share a tick; 0 means one for each core. The results do not depend on it.
    #[cfg(feature = "threads")]
    pub fn set_threads(&mut self, threads: usize) {
        self.workers = workers::Workers::new(threads);
    }

    /// What it was started from.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The level, movers, bodies and characters, to ask about collision. What is added, placed or removed is there at
    /// once, and the rest is as the last tick left it.
    pub fn space(&self) -> Space<'_> {
        self.sets.space(&self.stage)
    }

    /// The entities and their components.
    pub fn world(&self) -> &World {
        self.sets.lent.store(true, std::sync::atomic::Ordering::Relaxed);
        &self.world
    }

    /// For adding components and running systems of your own between ticks. Add and remove entities by [`Command`].
    pub fn world_mut(&mut self) -> &mut World {
        (self.sets.obstacles_changed, self.sets.characters_changed) = (true, true);
        &mut self.world
    }

    /// The entity that has an id, unless it has been removed.
    pub fn entity(&self, id: Id) -> Option<Entity> {
        find(&self.entities, id).or_else(|| find(&self.local.cameras, id))
    }

    /// A copy of one component of an entity.
    pub fn get<T: hecs::Component + Clone>(&self, id: Id) -> Option<T> {
        self.world.get::<&T>(self.entity(id)?).ok().map(|component| T::clone(&component))
    }

    /// Where a character's feet are.
    pub fn feet(&self, id: Id) -> Option<glam::Vec3> {
        let mut query = self.world.query_one::<(&Character, &Arc<CharacterSettings>)>(self.entity(id)?);
        query.get().ok().map(|(character, settings)| character.feet(settings))
    }

    /// Some components of one entity, to read. Unlike [`Self::world`], it leaves the next tick nothing to check.
    #[inline]
    pub fn read<Q: hecs::Query + hecs::QueryShared>(&mut self, id: Id) -> Option<Q::Item<'_>> {
        self.components::<Q>(id)
    }

    /// The id of every entity, in order.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.entities.iter().chain(&self.local.cameras).map(|&(id, _)| id)
    }

    /// The first entity with this name. The scene's player also answers to `player`.
    pub fn find(&self, name: &str) -> Option<Id> {
        let named = self.world.query::<(&Id, &Name)>().iter().filter(|(_, own)| own.0 == name).map(|(id, _)| *id).min();
        named.or_else(|| self.cast.player().filter(|&id| name == "player" && self.entity(id).is_some()))
    }

    /// The id that the next entity will get.
    pub fn next_id(&self) -> Id {
        Id(self.state.next_id)
    }

    /// Some components of one entity.
    fn components<Q: hecs::Query>(&mut self, id: Id) -> Option<Q::Item<'_>> {
        let entity = self.entity(id)?;
        self.world.query_one_mut::<Q>(entity).ok()
    }
}

/// For where speed matters little. `World::insert_one` adds 3 KB of code for each type.
fn insert(world: &mut hecs::World, entity: Entity, component: impl hecs::Component) {
    #[inline(never)]
    fn insert_built(world: &mut hecs::World, entity: Entity, builder: &mut hecs::EntityBuilder) {
        _ = world.insert(entity, builder.build());
    }
    insert_built(world, entity, hecs::EntityBuilder::new().add(component));
}

/// Compiled once, for every list of entities.
#[inline(never)]
fn sort_by_id(entities: &mut [(Id, Entity)]) {
    crate::internal::sort_by(entities, |one, other| one.0.cmp(&other.0));
}

/// Some components of one entity, for a system that has borrowed other parts of the simulation.
#[inline]
fn query_one<'a, Q: hecs::Query>(world: &'a mut World, entities: &[(Id, Entity)], id: Id) -> Option<Q::Item<'a>> {
    world.query_one_mut::<Q>(find(entities, id)?).ok()
}

#[inline]
fn find(entities: &[(Id, Entity)], id: Id) -> Option<Entity> {
    // Until something is removed, an id is its own index.
    match entities.get(id.0 as usize) {
        Some(&(found, entity)) if found == id => Some(entity),
        _ => entities.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| entities[index].1),
    }
}
