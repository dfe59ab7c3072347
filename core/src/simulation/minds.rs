//! The system that lets minds press their characters' keys, and the commands that give characters minds.

use std::sync::Arc;

use glam::Vec3;

use super::{Event, Life, Refusal, Simulation, Wander, moves::Overrides, refusal::bad, surveying::Cache};
use crate::{
    agents::{Activity, Budget, Crowd, Mind, MindSettings, Neighbour, Situation, think},
    bodies::{Character, CharacterSettings, Intent},
    collision::{Id, Query},
    math::Random,
    scene::SceneCharacter,
};

/// Lists that are kept only so that a tick allocates nothing.
#[derive(Default)]
pub(super) struct Scratch {
    crowd: Crowd,
    /// Those who wait for a plan.
    planners: Vec<(Id, hecs::Entity)>,
    /// Each with whose it is, and a number that orders one mind's.
    events: Vec<(Id, usize, Event)>,
}

/// What events are told of a mind.
type Told = (Activity, Option<Id>, Option<Id>);

fn told(mind: &Mind) -> Told {
    (mind.activity(), mind.noticed(), mind.link())
}

#[inline]
fn tell(id: Id, was: Told, mind: &Mind, events: &mut Vec<(Id, usize, Event)>) {
    let (activity, noticed, link) = told(mind);
    if (activity, noticed, link) != was {
        let became = |wanted: Activity| activity == wanted && was.0 != wanted;
        let news = [
            noticed.filter(|_| noticed != was.1).map(|other| Event::Saw { id, other }),
            link.filter(|_| link != was.2).map(|link| Event::AtLink { id, link }),
            became(Activity::Arrived).then_some(Event::Arrived { id }),
            became(Activity::NoRoute).then_some(Event::NoRoute { id }),
        ];
        news.into_iter().flatten().for_each(|event| events.push((id, events.len(), event)));
    }
}

/// Each mind sees the others as they were at the start of the tick, so the order in which they think does not matter.
pub(super) fn advance(simulation: &mut Simulation) {
    if crate::LEAN || simulation.world.query_mut::<&Mind>().into_iter().len() == 0 {
        return;
    }
    let changed = simulation.check_ledger();
    let Simulation { stage, world, sets, scratch, state, .. } = simulation;
    let (Scratch { crowd, planners, events }, Cache { features, movers, .. }) = (&mut scratch.minds, &scratch.routes);
    let everyone = world.query_mut::<(&Id, &Character, &Arc<CharacterSettings>, Option<&Mind>)>().into_iter();
    crowd.fill(everyone.map(|(&id, character, body, mind)| Neighbour::new(id, character, body, mind)));
    let mover = |id: Id| mover(movers, id);
    let mut now = Situation {
        id: Simulation::PLAYER,
        body: stage.usual_character(),
        gravity: state.gravity,
        space: sets.solid_space(stage),
        world: sets.world(stage, features),
        crowd,
        mover: &mover,
        changed,
        teleported: false,
        keeps_gaze: false,
        dt: state.tick_seconds,
    };
    type Thinker<'a> = (&'a mut Mind, &'a mut Character, &'a Arc<CharacterSettings>, &'a mut Intent, &'a Life);
    for (entity, &id, own, (mind, character, body, intent, life)) in
        world.query_mut::<(hecs::Entity, &Id, Option<&Overrides>, Thinker)>()
    {
        (now.id, now.body, now.gravity) = (id, body, state.gravity_for(own));
        (now.teleported, now.keeps_gaze) =
            (life.teleported || life.just_placed, id == Simulation::PLAYER && state.rules.player);
        let was = told(mind);
        *intent = think(mind, character, &now);
        tell(id, was, mind, events);
        planners.extend(mind.wants_plan().then_some((id, entity)));
    }
    plan(simulation);
    let events = &mut simulation.scratch.minds.events;
    events.sort_unstable_by_key(|event| (event.0, event.1));
    simulation.events.extend(events.drain(..).map(|event| event.2));
}

/// Where a mover is, and whether it has been fired.
fn mover(movers: &[(Id, Vec3, bool)], id: Id) -> Option<(Vec3, bool)> {
    movers.binary_search_by_key(&id, |mover| mover.0).ok().map(|index| (movers[index].1, movers[index].2))
}

/// Minds plan in order of id, until the tick's budget is spent. In every other tick the one whose turn it is goes first,
/// so that the longest search ends. Between those any may, so that it keeps nobody waiting.
fn plan(simulation: &mut Simulation) {
    let Simulation { stage, world, sets, scratch, state, .. } = simulation;
    let (Scratch { planners, events, .. }, Cache { atlases, features, movers, .. }) =
        (&mut scratch.minds, &mut scratch.routes);
    super::sort_by_id(planners);
    let (is_in_turn, mut ledger) = (state.tick % 2 == 0, std::mem::take(&mut state.routes));
    let first = match ledger.turn.filter(|_| is_in_turn) {
        Some(turn) => planners.partition_point(|planner| planner.0 < turn),
        None => Random::new(state.tick).below(planners.len()),
    };
    planners.rotate_left(first);
    let spawns = stage.spawns().len();
    let spawn = |random: &mut Random| (spawns > 1).then(|| state.spawn_point(stage, random.below(spawns)).at);
    let is_shut = |gate: Id| mover(movers, gate).is_some_and(|(_, is_fired)| !is_fired);
    let (mut budget, mut waiting) = (Budget::for_a_tick(&mut ledger, state.tick), None);
    for (id, entity) in planners.drain(..) {
        type Planner<'a> = (&'a mut Mind, &'a Character, &'a Arc<CharacterSettings>, Option<&'a Overrides>);
        let Ok((mind, character, body, own)) = world.query_one_mut::<Planner>(entity) else { continue };
        let (was, me) = (told(mind), (character, &**body, state.gravity_for(own)));
        if !(budget.has_visits()
            && mind.plan(me, (atlases, sets.world(stage, features), &mut budget), &spawn, &is_shut))
        {
            waiting.get_or_insert(id);
        }
        tell(id, was, mind, events);
    }
    ledger.turn = if is_in_turn { waiting } else { ledger.turn };
    state.routes = ledger;
}

impl Simulation {
    /// Gives a character a mind, or takes its mind away and lets go of its keys.
    pub(super) fn set_mind(&mut self, id: Id, settings: Option<&MindSettings>) -> Result<(), Refusal> {
        let (entity, _) = self.require::<(hecs::Entity, &Character)>(id)?;
        let Some(settings) = settings else {
            if self.world.remove_one::<Mind>(entity).is_ok() {
                *self.require::<&mut Intent>(id)? = Intent::default();
            }
            return Ok(());
        };
        settings.validate().map_err(bad)?;
        let settings = settings.resolved(|&other| self.require::<&Character>(other).map(|_| other))?;
        self.give_mind(id, settings);
        Ok(())
    }

    /// Gives a character a mind, in place of any `Wander`.
    pub(super) fn give_mind(&mut self, id: Id, settings: MindSettings) {
        if let Some(entity) = self.entity(id) {
            let _ = (self.world.remove_one::<Wander>(entity), self.world.insert_one(entity, Mind::new(id, settings)));
        }
    }

    /// Another body may have other routes.
    pub(super) fn retune_mind(&mut self, id: Id) {
        if !crate::LEAN {
            self.components::<&mut Mind>(id).into_iter().for_each(Mind::retune);
        }
    }

    /// The mind of a character that is about to be added, with the names in it looked up.
    pub(super) fn mind_for(&mut self, written: &SceneCharacter) -> Result<Option<MindSettings>, Refusal> {
        written.mind.as_ref().filter(|_| !crate::LEAN).map(|mind| self.with_ids(mind)).transpose()
    }

    pub(super) fn of_mind<T>(&self, id: Id, read: impl FnOnce(&Mind) -> T) -> Option<T> {
        self.world.get::<&Mind>(self.entity(id)?).ok().map(|mind| read(&mind))
    }

    fn with_ids(&self, mind: &MindSettings<String>) -> Result<MindSettings, Refusal> {
        mind.resolved(|name| {
            let mut named = self.world.query::<hecs::With<(&Id, &super::Name), &Character>>();
            let found = named.iter().filter(|(_, own)| own.0 == *name).map(|(id, _)| *id).min();
            let found = found.or((name == "player").then_some(Self::PLAYER));
            found.ok_or_else(|| bad(format_args!("no character is named `{name}`")))
        })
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
    }

    /// Adds roaming characters of the level's usual kind. Those that find the spawn points taken start round them.
    pub(super) fn spawn_bots(&mut self, count: u32, seed: u64) -> Option<Id> {
        let (first, mut random) = ((count > 0).then(|| self.next_id())?, Random::new(seed));
        let (settings, count) = (Arc::new(self.stage.usual_character().clone()), count as usize);
        let characters = self.world.query_mut::<&Character>().into_iter().count();
        let mut spawns =
            Vec::from_iter((0..self.stage.spawns().len()).map(|index| self.state.spawn_point(&self.stage, index).at));
        let free_spawns = spawns.len().saturating_sub(characters);
        let turn = random.below(spawns.len());
        spawns.rotate_left(turn);
        // Some may be taken.
        let wanted = if count > free_spawns { count - free_spawns + characters.min(count) + free_spawns } else { 0 };
        let mut floors = self.routes(&settings).standing_room(&spawns, wanted, &mut random).into_iter();
        for index in 0..count {
            let (shape, space) = (settings.shape(false), self.space());
            let is_free = |&feet: &Vec3| {
                space
                    .overlap(shape, feet + Vec3::Y * shape.half().y, crate::collision::Layers::CHARACTER.into())
                    .is_none()
            };
            let at = if index < free_spawns { None } else { floors.find(is_free) };
            let written = SceneCharacter { name: format!("bot {}", self.next_id().0), at, ..SceneCharacter::default() };
            let id = self.spawn_character(&written, settings.clone());
            self.give_mind(id, MindSettings { seed, ..MindSettings::default() });
        }
        Some(first)
    }
}
