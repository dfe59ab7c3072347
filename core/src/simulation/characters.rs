//! The system that moves characters by their own intent.

use std::sync::Arc;

use glam::Vec3;
use hecs::World;

use super::{
    Life, Sets, Simulation, Wander,
    components::Outcome,
    crowding,
    moves::{self, Overrides},
    resting::walk_or_rest,
    rules,
    sets::shown_layers,
    turns::Turns,
    wander,
    workers::{Batch, Workers},
};
use crate::{
    bodies::{Character, CharacterSettings, Intent, Mode, Moved},
    collision::{DynamicSet, Id, Layers, SolidId},
    math::Bounds,
    scene::Stage,
};

type Walker<'a> = (
    &'a mut Character,
    &'a Arc<CharacterSettings>,
    &'a mut Intent,
    &'a Life,
    &'a mut Outcome,
    Option<&'a mut Wander>,
    Option<&'a mut Overrides>,
    &'a Id,
);

/// Seconds of a character's way for which the triangles near it are gathered.
const CACHED_SECONDS: f32 = 0.15;

/// Metres that a character may move in a tick: by its speed, by what it gains, and by a push, a step or a crouch.
#[inline(always)]
fn stride(character: &Character, settings: &CharacterSettings, dt: f32) -> Vec3 {
    let gain = settings.speed * (settings.acceleration * dt).min(1.0) + settings.dash_speed;
    (character.velocity.abs() + gain) * dt + 0.1 + character.up().abs() * (0.2 + settings.step_height)
}

/// Fills the set of characters with those that others can bump into, each with room for its next move.
pub(super) fn index(simulation: &mut Simulation) {
    let Simulation { world, sets, scratch, state, .. } = simulation;
    let (dt, set) = (state.tick_seconds, &mut sets.characters);
    set.clear();
    scratch.turns.entities.clear();
    scratch.crowding.stuck.clear();
    type Shown<'a> = (&'a Character, &'a Arc<CharacterSettings>, &'a mut Outcome, Option<&'a Overrides>);
    for (entity, &id, (character, settings, outcome, overrides)) in world.query_mut::<(hecs::Entity, &Id, Shown)>() {
        let member = (settings.layers != Layers::NONE).then_some(scratch.turns.entities.len() as u32);
        // Writing would take it out of the cache of the core that moves it.
        if outcome.member != member {
            outcome.member = member;
        }
        if member.is_none() {
            continue;
        }
        scratch.turns.entities.push(entity);
        if crowding::is_held_up(character, settings) {
            scratch.crowding.stuck.push((id, entity));
        }
        let slack = stride(character, settings, dt) + overrides.map_or(Vec3::ZERO, |own| own.reach(dt));
        set.add_roaming(id, shown_layers(character, settings), character.shape(settings), character.centre, slack);
    }
    super::sort_by_id(&mut scratch.crowding.stuck);
    set.refresh();
    sets.characters_changed = false;
}

/// Gives whether anyone has been moved.
#[inline]
pub(super) fn index_and_give_way(simulation: &mut Simulation) -> bool {
    index(simulation);
    let has_moved = crowding::give_way(simulation);
    if has_moved {
        index(simulation);
    }
    has_moved
}

/// Characters move in [turns](super::turns), each of which is shared between the threads.
pub(super) fn advance(simulation: &mut Simulation) {
    index_and_give_way(simulation);
    let Simulation { stage, world, sets, scratch, state, workers, .. } = simulation;
    let (dt, turns, everyone) = (state.tick_seconds, &mut scratch.turns, world.len() as usize);
    turns.plan(&sets.characters, workers);
    let show = |set: &mut DynamicSet, (character, settings, outcome): Placed| {
        if let Some(member) = outcome.member {
            set.shift(member as usize, shown_layers(character, settings), character.shape(settings), character.centre);
        }
    };
    for (turn, members) in turns.each() {
        // Looking one up takes about as long as passing over this many.
        if members.len() * 32 < everyone {
            for entity in members.iter().map(|&member| turns.entities[member as usize]) {
                let Ok(walker) = world.query_one_mut::<Walker>(entity) else { continue };
                let neighbours = turns.neighbours(walker.4.member);
                advance_one(walker, stage, sets, neighbours, dt);
            }
            for entity in members.iter().map(|&member| turns.entities[member as usize]) {
                world.query_one_mut::<Placed>(entity).into_iter().for_each(|one| show(&mut sets.characters, one));
            }
        } else {
            take_turn(Some(turn), turns, (stage, world, sets, workers), dt);
            let placed = world.query_mut::<Placed>().into_iter().filter(|one| turns.of(one.2.member) == Some(turn));
            placed.for_each(|one| show(&mut sets.characters, one));
        }
    }
    // Those whom nobody can bump into affect nobody.
    if world.query_mut::<&Outcome>().into_iter().len() > turns.entities.len() {
        take_turn(None, turns, (stage, world, sets, workers), dt);
    }
}

type Placed<'a> = (&'a Character, &'a Arc<CharacterSettings>, &'a Outcome);

#[inline(never)]
fn take_turn(
    turn: Option<u32>,
    turns: &Turns,
    (stage, world, sets, workers): (&Stage, &World, &Sets, &Workers),
    dt: f32,
) {
    workers.for_each::<Walker>(world, Batch::Small, |walker| {
        if turns.of(walker.4.member) == turn {
            let neighbours = turns.neighbours(walker.4.member);
            advance_one(walker, stage, sets, neighbours, dt);
        }
    });
}

/// Turns and moves one character, outside a whole tick. Gives what befell it, and whether the rules have work to do.
pub(super) fn advance_alone(simulation: &mut Simulation, entity: hecs::Entity) -> Option<(Moved, bool)> {
    let Simulation { stage, world, sets, state, .. } = simulation;
    if state.tilts {
        moves::align(world.query_one_mut::<moves::Turner>(entity).ok()?, state, &sets.solid_space(stage));
    }
    let (character, settings, intent, life, outcome, wander, overrides, id) =
        world.query_one_mut::<Walker>(entity).ok()?;
    let walker = (&mut *character, settings, intent, life, &mut *outcome, wander, overrides, id);
    advance_one(walker, stage, sets, None, state.tick_seconds);
    if settings.layers != Layers::NONE {
        sets.put_character(*id, character, settings);
    }
    if let Some(by) = outcome.pinned_by.take() {
        (outcome.moved.crushed, outcome.eventful) = (Some(SolidId::Entity(by)), true);
    }
    Some((outcome.moved, outcome.eventful))
}

fn advance_one(
    (character, settings, intent, life, outcome, wander, overrides, id): Walker,
    stage: &Stage,
    sets: &Sets,
    neighbours: Option<&[u32]>,
    dt: f32,
) {
    let (space, start) = (sets.space(stage).seen_by(*id), character.centre);
    if let Some(wander) = wander.filter(|_| !crate::LEAN) {
        wander::steer(wander, character, intent, dt);
    }
    // The second copy of the tick, made for the usual case, would add 7% to the browser's download.
    let needs_drive = crate::LEAN | overrides.is_some() | sets.contact_filter.is_some();
    let reach = character.shape(settings).half() + stride(character, settings, dt);
    let around = space.around(Bounds::around(character.centre, reach), settings.met(), neighbours);
    let around = around.with_cache(&mut outcome.triangles, character.velocity * CACHED_SECONDS);
    outcome.moved = match needs_drive {
        false => walk_or_rest(&mut outcome.rest, character, (settings, intent), &around, dt),
        true => moves::walk_with_drive((*id, character, settings, intent), overrides, sets, &around, dt),
    };
    let (volumes, carried) = (&mut outcome.volumes.0, std::mem::take(&mut outcome.carried));
    volumes.clear();
    if character.mode != Mode::NoClip && !sets.volumes.is_empty() {
        // A carry that a teleport has followed leads nowhere near here.
        let from = if life.just_placed { start } else { start - carried };
        let (shape, to) = (character.shape(settings), character.centre);
        sets.each_volume_near(Bounds::of([from, to]).grown(shape.half()), |volume| {
            volumes.extend(volume.is_passed(shape, [sets.carried_by(volume, from), to]).then_some(volume.id()));
        });
        crate::internal::sort_by(volumes, Ord::cmp);
    }
    outcome.eventful = rules::is_eventful(character, life, outcome, sets);
}
