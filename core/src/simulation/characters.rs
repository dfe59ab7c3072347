//! The system that moves characters by their own intent.

use std::sync::Arc;

use glam::Vec3;

use super::{
    Life, Sets, Simulation, Wander,
    components::Outcome,
    crowding,
    moves::{self, Overrides},
    resting::walk_or_rest,
    rules,
    sets::shown_layers,
    wander,
    workers::Batch,
};
use crate::{
    bodies::{Character, CharacterSettings, Intent, Mode, Moved, Probes},
    collision::{Filter, Id, Layers, Query, Shape, SolidId, Space, Sweep},
    level::{ByLeaves, Level},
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

/// Metres that a character may move in a tick: by its speed, by what it gains, and by a push, a step or a crouch.
#[inline(always)]
fn stride(character: &Character, settings: &CharacterSettings, dt: f32) -> Vec3 {
    let gain = settings.speed * (settings.acceleration * dt).min(1.0) + settings.dash_speed;
    (character.velocity.abs() + gain) * dt + 0.1 + character.up().abs() * (0.2 + settings.step_height)
}

/// Fills the set of characters with those that others can bump into, each with room for its next move, and lists them.
pub(super) fn index(simulation: &mut Simulation) {
    let Simulation { world, sets, scratch, state, .. } = simulation;
    let (dt, solid_ones) = (state.tick_seconds, &mut scratch.in_order);
    solid_ones.clear();
    for (entity, id, settings) in world.query_mut::<(hecs::Entity, &Id, &Arc<CharacterSettings>)>() {
        if settings.layers != Layers::NONE {
            solid_ones.push((*id, entity));
        }
    }
    super::sort_by_id(solid_ones);

    sets.characters.clear();
    scratch.crowding.stuck.clear();
    solid_ones.retain(|&(id, entity)| {
        let Ok((character, settings, .., overrides, _)) = world.query_one_mut::<Walker>(entity) else { return false };
        if crowding::is_held_up(character, settings) {
            scratch.crowding.stuck.push(id);
        }
        let slack = stride(character, settings, dt) + overrides.map_or(Vec3::ZERO, |own| own.reach(dt));
        sets.characters.add_roaming(
            id,
            shown_layers(character, settings),
            character.shape(settings),
            character.centre,
            slack,
        );
        true
    });
    sets.characters.refresh();
    sets.characters_changed = false;
}

/// Those that others can bump into go one at a time, in order of id, so that no two ever take the same place. The rest
/// affect nobody, and go on all threads.
pub(super) fn advance(simulation: &mut Simulation) {
    index(simulation);
    if crowding::give_way(simulation) {
        index(simulation);
    }
    let Simulation { stage, world, sets, scratch, state, workers, .. } = simulation;
    let (dt, solid_ones) = (state.tick_seconds, &scratch.in_order);
    sets.characters.find_neighbours(&mut scratch.neighbours);
    for (index, &(_, entity)) in solid_ones.iter().enumerate() {
        let Ok((character, settings, intent, life, outcome, wander, overrides, id)) =
            world.query_one_mut::<Walker>(entity)
        else {
            continue;
        };
        sets.characters.shift(index, Layers::NONE, Shape::POINT, character.centre);
        let neighbours = scratch.neighbours[index].all();
        let (start, room) = (character.centre, character.shape(settings).half() + stride(character, settings, dt));
        advance_one((character, settings, intent, life, outcome, wander, overrides, id), stage, sets, neighbours, dt);
        sets.characters_changed |=
            ((character.centre - start).abs() + character.shape(settings).half()).cmpgt(room).any();
        sets.characters.shift(index, shown_layers(character, settings), character.shape(settings), character.centre);
    }
    workers.for_each::<Walker>(world, Batch::Small, |walker| {
        if walker.1.layers == Layers::NONE {
            advance_one(walker, stage, sets, None, dt);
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
    let is_solid = settings.layers != Layers::NONE;
    if is_solid {
        sets.put_hull(*id, Layers::NONE, character, settings);
    }
    let walker = (&mut *character, settings, intent, life, &mut *outcome, wander, overrides, id);
    advance_one(walker, stage, sets, None, state.tick_seconds);
    if is_solid {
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
    let (space, start) = (sets.space(stage), character.centre);
    if let Some(wander) = wander.filter(|_| !crate::LEAN) {
        wander::steer(wander, character, intent, dt);
    }
    // The second copy of the tick, made for the usual case, would add 7% to the browser's download.
    let needs_drive = crate::LEAN | overrides.is_some() | sets.contact_filter.is_some();
    outcome.moved = match settings.probes {
        Probes::Off => {
            let reach = character.shape(settings).half() + stride(character, settings, dt);
            let region = Bounds::around(character.centre, reach);
            let around = space.around(region, settings.met(), neighbours);
            match needs_drive {
                false => walk_or_rest(&mut outcome.rest, character, (settings, intent), &around, dt),
                true => moves::walk_with_drive((*id, character, settings, intent), overrides, sets, &around, dt),
            }
        }
        _ => {
            let probed = ProbeSpace::new(stage.level(), space);
            moves::walk_with_drive((*id, character, settings, intent), overrides, sets, &probed, dt)
        }
    };
    let (volumes, carried) = (&mut outcome.volumes.0, std::mem::take(&mut outcome.carried));
    volumes.clear();
    if character.mode != Mode::NoClip && !sets.volumes.is_empty() {
        // A carry that a teleport has followed leads nowhere near here.
        let from = if life.just_placed { start } else { start - carried };
        sets.each_volume_passed(character.shape(settings), [from, character.centre], |id| volumes.push(id));
        volumes.sort_unstable();
    }
    outcome.eventful = rules::is_eventful(character, life, outcome, sets);
}

/// What probes meet: the level through its BSP tree, and everything that moves.
pub(super) struct ProbeSpace<'a> {
    level: ByLeaves<'a>,
    space: Space<'a>,
}

impl<'a> ProbeSpace<'a> {
    pub fn new(level: &'a Level, space: Space<'a>) -> Self {
        Self { level: level.by_leaves(), space }
    }
}

impl Query for ProbeSpace<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let (still, moving) =
            (self.level.sweep(shape, from, motion, filter), self.space.sweep_moving(shape, from, motion, filter));
        let moving_first =
            moving.fraction() < still.fraction() || still == Sweep::Clear || matches!(moving, Sweep::Inside(_));
        if moving_first { moving } else { still }
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.space.contents(point, among)
    }
}
