//! The game's rules, applied after characters have moved: their events, harm, falling out and respawning.

use std::sync::Arc;

use glam::Vec3;

use super::{
    Event, Life, Refusal, Sets, Simulation, components::Outcome, moves::Overrides, placing::put, query_one,
    refusal::bad, triggers::touch,
};
use crate::{
    bodies::{Character, CharacterSettings, Mode, Moves},
    collision::{Id, Layers},
    math::{Bounds, Random},
    scene::Rules,
};

/// Metres from the origin beyond which no character goes, whatever the rules.
const EDGE: Vec3 = Vec3::splat(1.0e6);

/// Finds the box round all the ground there is, grown by the depth at which things have fallen out.
pub(super) fn update_kill_box(simulation: &mut Simulation) {
    let Simulation { stage, sets, scratch, state, .. } = simulation;
    let solids = scratch.movers.paths.all.iter().map(|path| path.collider.bounds_at(path.after));
    let solids = solids.chain([sets.resting.bounds()]);
    let hosts = sets.ground.iter().map(|&(_, bottom)| Bounds { min: (-EDGE).with_y(bottom), max: EDGE });
    let ground = solids.chain(hosts).fold(stage.level().bounds(), Bounds::union);
    sets.kill_box = Some(ground.grown(Vec3::splat(state.rules.fall_depth.unwrap_or(f32::INFINITY))));
}

/// Whether a point is past all of `bounds` in the direction `down`.
pub(super) fn is_below(point: Vec3, bounds: Bounds, down: Vec3) -> bool {
    let lowest = Vec3::select(down.cmpgt(Vec3::ZERO), bounds.max, bounds.min);
    (point - lowest).dot(down) > 0.0
}

#[inline]
fn is_lost(character: &Character) -> bool {
    !character.centre.abs().cmplt(EDGE).all()
}

#[inline]
fn has_fallen_out(character: &Character, sets: &Sets) -> bool {
    let is_past_all = |kill_box| is_below(character.centre, kill_box, (-character.up()).normalize_or_zero());
    // The cheap test comes first.
    let is_outside = |kill_box: &Bounds| !kill_box.contains(character.centre);
    is_lost(character)
        || (character.floor.is_none()
            && character.mode == Mode::Walk
            && sets.kill_box.filter(is_outside).is_some_and(is_past_all))
}

/// Whether [`apply`] has anything to do for a character. Most ticks it has not.
#[inline]
pub(super) fn is_eventful(character: &Character, life: &Life, outcome: &Outcome, sets: &Sets) -> bool {
    let moved = &outcome.moved;
    moved.jumped
        || (moved.began, moved.ended) != (Moves::NONE, Moves::NONE)
        || moved.landed.is_some()
        || moved.stepped.is_some()
        || moved.crushed.is_some()
        || moved.wall.is_some() != life.at_wall
        || character.liquid != life.liquid
        || character.liquid.meets(Layers::LAVA | Layers::SLIME)
        || !(outcome.volumes.0.is_empty() && life.volumes.0.is_empty())
        || life.health <= 0.0
        || life.ended
        || has_fallen_out(character, sets)
}

pub(super) fn apply(simulation: &mut Simulation) {
    let mut eventful = std::mem::take(&mut simulation.scratch.in_order);
    eventful.clear();
    let all = simulation.world.query_mut::<(hecs::Entity, &Id, &Outcome)>().into_iter();
    eventful.extend(all.filter(|(.., outcome)| outcome.eventful).map(|(entity, id, _)| (*id, entity)));
    super::sort_by_id(&mut eventful);
    eventful.iter().for_each(|&(id, entity)| apply_to(simulation, id, entity));
    simulation.scratch.in_order = eventful;
}

/// For a character whose outcome is eventful.
pub(super) fn apply_to(simulation: &mut Simulation, id: Id, entity: hecs::Entity) {
    let rules = simulation.state.rules;
    let Ok((character, life, outcome)) = simulation.world.query_one_mut::<(&Character, &mut Life, &Outcome)>(entity)
    else {
        return;
    };
    report(id, character, life, outcome, &mut simulation.events);
    let burns = [(Layers::LAVA, rules.lava), (Layers::SLIME, rules.slime)];
    let burns = burns.iter().filter(|(liquid, _)| character.liquid.meets(*liquid));
    let harm = burns.map(|(_, rate)| rate * f32::from(character.immersion)).sum::<f32>()
        + outcome.moved.crushed.map_or(0.0, |_| rules.suffocation);
    if character.mode == Mode::Walk && rules.harm {
        life.health -= harm * simulation.state.tick_seconds;
    }
    let fell = has_fallen_out(character, &simulation.sets);
    let mut ended = life.health <= 0.0 || fell;
    for index in 0..life.volumes.0.len() {
        let Some(trigger) = simulation.components::<&Life>(id).map(|life| life.volumes.0[index]) else { break };
        let told = simulation.events.len();
        touch(simulation, trigger, id);
        let Some(life) = simulation.components::<&Life>(id) else { break };
        ended |= life.health <= 0.0;
        // Its other volumes are those of the place that it has left.
        if simulation.events[told..].contains(&Event::Teleported { id }) {
            break;
        }
    }
    if ended && rules.respawn {
        _ = simulation.respawn(id);
    } else {
        note_end(simulation, id, ended, fell);
    }
}

fn report(id: Id, character: &Character, life: &mut Life, outcome: &Outcome, events: &mut Vec<Event>) {
    let moved = &outcome.moved;
    events.extend(moved.ended.iter().map(|kind| Event::MoveEnded { id, kind }));
    events.extend(moved.began.iter().map(|kind| Event::MoveBegan { id, kind }));
    events.extend(moved.jumped.then_some(Event::Jumped { id }));
    events.extend(moved.stepped.map(|height| Event::Stepped { id, height }));
    events.extend(moved.landed.map(|speed| Event::Landed { id, speed }));
    let new_wall = moved.wall.filter(|_| !life.at_wall);
    events.extend(new_wall.map(|wall| Event::HitWall {
        id,
        solid: wall.solid,
        normal: wall.normal,
        speed: moved.impact,
    }));
    events.extend(moved.crushed.map(|by| Event::Crushed { id, by }));

    let some = |liquid: Layers| Some(liquid).filter(|&liquid| liquid != Layers::NONE);
    events.extend(some(life.liquid.without(character.liquid)).map(|liquid| Event::LeftLiquid { id, liquid }));
    events.extend(some(character.liquid.without(life.liquid)).map(|liquid| Event::EnteredLiquid { id, liquid }));
    events.extend(life.volumes.without(&outcome.volumes).map(|trigger| Event::LeftTrigger { id, trigger }));
    events.extend(outcome.volumes.without(&life.volumes).map(|trigger| Event::EnteredTrigger { id, trigger }));
    life.volumes.0.clone_from(&outcome.volumes.0);
    (life.at_wall, life.liquid) = (moved.wall.is_some(), character.liquid);
}

/// Without respawning, the host gets one event for each death or fall, and the character goes on.
fn note_end(simulation: &mut Simulation, id: Id, ended: bool, fell: bool) {
    let Some((character, life)) = simulation.components::<(&mut Character, &mut Life)>(id) else { return };
    if is_lost(character) {
        (character.centre, character.velocity) = (character.centre.max(-EDGE).min(EDGE), Vec3::ZERO);
    }
    life.health = life.health.max(0.0);
    if !std::mem::replace(&mut life.ended, ended) && ended {
        simulation.events.push(Event::Died { id, fell });
    }
}

impl Simulation {
    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.state.rules
    }

    pub(super) fn set_rules(&mut self, rules: Rules) -> Result<(), Refusal> {
        rules.validate().map_err(bad)?;
        if std::mem::replace(&mut self.state.rules, rules).seed != rules.seed {
            self.state.random = Random::new(rules.seed);
        }
        Ok(())
    }

    pub(super) fn set_health(&mut self, id: Id, health: f32) -> Result<(), Refusal> {
        crate::bodies::limits::size("health", health).map_err(bad)?;
        self.require::<&mut Life>(id)?.health = health;
        Ok(())
    }

    pub(super) fn respawn(&mut self, id: Id) -> Result<(), Refusal> {
        let Self { stage, world, entities, state, sets, events, .. } = self;
        type Reborn<'a> = (&'a mut Character, &'a Arc<CharacterSettings>, &'a mut Life, Option<&'a mut Overrides>);
        let (character, settings, life, overrides) =
            query_one::<Reborn>(world, entities, id).ok_or(Refusal::NoSuchEntity(id))?;
        overrides.into_iter().for_each(|own| own.gravity = None);
        (life.health, life.ended, life.spawn) = (state.rules.health, false, state.random.below(stage.spawns().len()));
        let place = state.built_place(stage, state.spawn_point(stage, life.spawn), None);
        put(character, settings, life, place, &sets.space(stage));
        sets.characters_changed = true;
        events.push(Event::Respawned { id });
        Ok(())
    }
}
