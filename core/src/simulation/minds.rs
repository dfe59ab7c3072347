//! The system that lets minds press their characters' keys, and the commands that give characters minds.

use std::sync::Arc;

use glam::Vec3;

use super::{Event, Life, Obstacle, Refusal, Simulation, Wander, find, refusal::bad};
use crate::{
    agents::{Activity, Budget, Crowd, Mind, MindSettings, Neighbour, Planner, Sighting, Situation, think},
    bodies::{Character, CharacterSettings, Intent, Mode},
    collision::{Id, Layers, Query, Sweep},
    math::{Pose, Random},
    scene::{BodyKinds, SceneCharacter},
};

/// Limits on the caches, so that tuning a character again and again cannot fill memory.
const MOST_KNOWN: usize = 1024;
const MOST_PLANNERS: usize = 32;

/// Caches. They can be rebuilt, and never change what a mind does.
#[derive(Default)]
pub(super) struct Scratch {
    planners: Vec<Planner>,
    /// The planner for each set of settings that has been met lately.
    known: Vec<(Arc<CharacterSettings>, usize)>,
    crowd: Crowd,
    thinkers: Vec<(Id, hecs::Entity)>,
}

impl Scratch {
    fn planner_for(&mut self, settings: &Arc<CharacterSettings>, stage: &crate::scene::Stage) -> usize {
        if let Some(&(_, index)) =
            self.known.iter().find(|(known, _)| Arc::ptr_eq(known, settings) || known == settings)
        {
            return index;
        }
        if self.known.len() >= MOST_KNOWN || self.planners.len() >= MOST_PLANNERS {
            (self.known, self.planners) = Default::default();
        }
        let routes = stage.routes(settings);
        let index = self.planners.iter().position(|planner| Arc::ptr_eq(planner.routes(), &routes));
        let index = index.unwrap_or_else(|| {
            self.planners.push(Planner::new(routes));
            self.planners.len() - 1
        });
        self.known.push((settings.clone(), index));
        index
    }
}

/// Minds think in order of id, and each sees the others as they were at the start of the tick.
pub(super) fn advance(simulation: &mut Simulation) {
    if crate::LEAN {
        return;
    }
    let Simulation { stage, world, entities, sets, scratch, state, cast, events, .. } = simulation;
    let scratch = &mut scratch.minds;
    scratch.thinkers.clear();
    scratch
        .thinkers
        .extend(world.query_mut::<(&Id, hecs::Entity, &Mind)>().into_iter().map(|(id, entity, _)| (*id, entity)));
    if scratch.thinkers.is_empty() {
        return;
    }
    super::sort_by_id(&mut scratch.thinkers);
    let everyone = world.query_mut::<(&Id, &Character, &Arc<CharacterSettings>)>().into_iter();
    let solid =
        everyone.filter(|(_, character, settings)| settings.layers != Layers::NONE && character.mode != Mode::NoClip);
    scratch.crowd.fill(solid.map(|(&id, character, settings)| Neighbour {
        id,
        feet: character.feet(settings),
        velocity: character.velocity.with_y(0.0),
        width: settings.width,
    }));

    // Views would allocate.
    let (space, world) = (sets.space(stage), &*world);
    let position_of = |device: u32| Some(world.get::<&Pose>(find(entities, cast.fixture(device)?)?).ok()?.position);
    let has_more_ground =
        sets.ground.is_some() || world.query::<&Obstacle>().iter().any(|obstacle| obstacle.chunk.is_some());
    // In every other tick, minds before a random index may not search, so that no mind waits for ever.
    let first = Random::new(state.tick).below(scratch.thinkers.len()) * (state.tick % 2) as usize;
    let mut budget = Budget::default();
    for index in 0..scratch.thinkers.len() {
        let (id, entity) = scratch.thinkers[index];
        let Ok(mut mind) = world.get::<&mut Mind>(entity) else { continue };
        let [followed, watched] = mind.others().map(|other| {
            let mut other = world.query_one::<(&Character, &Arc<CharacterSettings>)>(find(entities, other?)?);
            let (character, settings) = other.get().ok()?;
            Some(Sighting { feet: character.feet(settings), eye: character.eye(settings) })
        });
        let mut own = world.query_one::<(&mut Character, &Arc<CharacterSettings>, &Life, &mut Intent)>(entity);
        let Ok((character, body, life, intent)) = own.get() else { continue };
        let presses_on_mover = character.wall.is_some_and(|wall| {
            let (shape, filter) = (character.shape(body), Layers::PLAYER.into());
            let mut added = [&sets.obstacles, &sets.resting].into_iter();
            added.any(|set| set.sweep(shape, character.centre, -wall * 0.05, filter) != Sweep::Clear)
        });
        let planner = scratch.planner_for(body, stage);
        let (crowd, teleported, dt) = (&scratch.crowd, life.teleported || life.just_placed, state.tick_seconds);
        let now = Situation {
            id,
            body,
            space,
            crowd,
            position_of: &position_of,
            followed,
            watched,
            teleported,
            presses_on_mover,
            keeps_gaze: id == Simulation::PLAYER && state.rules.player,
            has_more_ground,
            dt,
        };
        let (had_arrived, was_alert) = (mind.activity() == Activity::Arrived, mind.is_alert());
        let planner = &mut scratch.planners[planner];
        budget.defers = index < first;
        planner.budget = budget;
        *intent = think(&mut mind, planner, character, &now);
        budget = planner.budget;
        events.extend(mind.others()[1].filter(|_| mind.is_alert() && !was_alert).map(|other| Event::Saw { id, other }));
        events.extend((mind.activity() == Activity::Arrived && !had_arrived).then_some(Event::Arrived { id }));
    }
}

impl Simulation {
    /// Gives a character a mind, or takes its mind away and lets go of its keys.
    pub(super) fn set_mind(&mut self, id: Id, settings: Option<&MindSettings>) -> Result<(), Refusal> {
        let body = self.require::<hecs::With<&Arc<CharacterSettings>, &Character>>(id)?.clone();
        let entity = self.entity(id).ok_or(Refusal::NoSuchEntity(id))?;
        let Some(settings) = settings else {
            if self.world.remove_one::<Mind>(entity).is_ok() {
                *self.require::<&mut Intent>(id)? = Intent::default();
            }
            return Ok(());
        };
        settings.validate().map_err(bad)?;
        let settings = settings.resolved(|&other| self.require::<&Character>(other).map(|_| other))?;
        self.room_for_body(&body)?;
        self.give_mind(id, settings);
        Ok(())
    }

    /// Gives a character a mind, in place of any `Wander`.
    pub(super) fn give_mind(&mut self, id: Id, settings: MindSettings) {
        if let Some(entity) = self.entity(id) {
            let _ = (self.world.remove_one::<Wander>(entity), self.world.insert_one(entity, Mind::new(id, settings)));
        }
    }

    /// Another body has other routes, so its mind starts afresh.
    pub(super) fn retune_mind(&mut self, id: Id, body: &CharacterSettings) -> Result<(), Refusal> {
        if !crate::LEAN
            && let Some(mind) = self.get::<Mind>(id)
        {
            self.room_for_body(body)?;
            self.give_mind(id, mind.settings().clone());
        }
        Ok(())
    }

    /// The mind of a character that is about to be added, with the names in it looked up.
    pub(super) fn mind_for(
        &mut self,
        written: &SceneCharacter,
        body: &CharacterSettings,
    ) -> Result<Option<MindSettings>, Refusal> {
        let Some(mind) = written.mind.as_ref().filter(|_| !crate::LEAN) else { return Ok(None) };
        self.room_for_body(body)?;
        self.with_ids(mind).map(Some)
    }

    fn with_ids(&self, mind: &MindSettings<String>) -> Result<MindSettings, Refusal> {
        mind.resolved(|name| {
            let mut named = self.world.query::<hecs::With<(&Id, &super::Name), &Character>>();
            let found = named.iter().filter(|(_, own)| own.0 == *name).map(|(id, _)| *id).min();
            let found = found.or((name == "player").then_some(Self::PLAYER));
            found.ok_or_else(|| bad(format_args!("no character is named `{name}`")))
        })
    }

    fn room_for_body(&mut self, body: &CharacterSettings) -> Result<(), Refusal> {
        let mut bodies = BodyKinds::default();
        let steered = self.world.query_mut::<hecs::With<&Arc<CharacterSettings>, &Mind>>().into_iter();
        steered.map(|settings| &**settings).chain([body]).try_for_each(|settings| bodies.admit(settings)).map_err(bad)
    }

    /// Gives the scene's characters their minds, once all of them have names, and adds its bots.
    pub(super) fn spawn_minds(&mut self, first_character: Id) {
        let stage = self.stage.clone();
        let (scene, others) = (stage.scene(), (first_character.0..).map(Id));
        for (id, written) in [(Self::PLAYER, &scene.player)].into_iter().chain(others.zip(&scene.characters)) {
            if let Some(Ok(mind)) = written.mind.as_ref().map(|mind| self.with_ids(mind)) {
                self.give_mind(id, mind);
            }
        }
        self.spawn_bots(scene.bots, self.state.rules.seed);
        self.survey_for_minds();
    }

    /// Has the routes ready, so that no tick waits for them.
    pub(super) fn survey_for_minds(&mut self) {
        for settings in self.world.query_mut::<hecs::With<&Arc<CharacterSettings>, &Mind>>() {
            self.scratch.minds.planner_for(settings, &self.stage);
        }
    }

    /// Adds roaming characters of the level's usual kind. Those that find the spawn points taken start on the routes.
    pub(super) fn spawn_bots(&mut self, count: u32, seed: u64) -> Option<Id> {
        let (first, mut random) = (self.next_id(), Random::new(seed));
        let settings = Arc::new(self.stage.usual_character().clone());
        let routes = (count > 0).then(|| self.stage.routes(&settings))?;
        let characters = self.world.query_mut::<&Character>().into_iter().count();
        let (free_spawns, mut floors) = (self.stage.spawns().len().saturating_sub(characters), routes.roomy_places());
        for index in 0..count as usize {
            let at: Option<Vec3> =
                (index >= free_spawns && !floors.is_empty()).then(|| floors.swap_remove(random.below(floors.len())));
            let written = SceneCharacter { name: format!("bot {}", self.next_id().0), at, ..SceneCharacter::default() };
            let id = self.spawn_character(&written, settings.clone());
            self.give_mind(id, MindSettings { seed, ..MindSettings::default() });
        }
        Some(first)
    }

    /// The next few points of a character's way, if a mind steers it.
    pub(super) fn way_ahead(&self, id: Id, settings: &CharacterSettings) -> Vec<Vec3> {
        let mind = self.entity(id).and_then(|entity| self.world.get::<&Mind>(entity).ok());
        let planner = || self.scratch.minds.known.iter().find(|(known, _)| **known == *settings);
        let routes = |&(_, index): &(_, usize)| self.scratch.minds.planners[index].routes();
        mind.and_then(|mind| Some(mind.ahead(routes(planner()?)).collect())).unwrap_or_default()
    }
}
