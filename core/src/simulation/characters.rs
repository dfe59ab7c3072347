//! The system that moves characters by their own intent.

use std::sync::Arc;

use glam::Vec3;

use super::{
    Life, Simulation, Wander,
    components::{MOST_VOLUMES, NO_VOLUME, Outcome},
    consequences, wander,
};
use crate::{
    bodies::{Character, CharacterSettings, Intent, Mode, Probes, walk},
    collision::{DynamicSet, Filter, Id, Layers, Query, Shape, Space, Sweep},
    level::{ByLeaves, Level},
    math::Bounds,
    scene::Stage,
};

type Walker<'a> =
    (&'a mut Character, &'a Arc<CharacterSettings>, &'a mut Intent, &'a Life, &'a mut Outcome, Option<&'a mut Wander>);

/// Metres that a character may move in a tick beyond what its speed says: by a step, a crouch or a push.
const SLACK: f32 = 0.3;

/// Those that others can bump into go one at a time, in order of id, so that no two ever take the same place. The rest
/// affect nobody, and go on all threads.
pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { stage, world, sets, scratch, state, workers, .. } = simulation;
    let (dt, solid_ones) = (state.tick_seconds, &mut scratch.in_order);
    solid_ones.clear();
    for (entity, id, settings) in world.query_mut::<(hecs::Entity, &Id, &Arc<CharacterSettings>)>() {
        if settings.layers != Layers::NONE {
            solid_ones.push((*id, entity));
        }
    }
    solid_ones.sort_unstable_by_key(|&(id, _)| id);

    sets.characters.clear();
    solid_ones.retain(|&(id, entity)| {
        let Ok((character, settings, ..)) = world.query_one_mut::<Walker>(entity) else { return false };
        let slack = SLACK + character.velocity.length() * dt;
        sets.characters.add_roaming(id, settings.layers, character.shape(settings), character.centre, slack);
        true
    });
    sets.characters.refresh();
    sets.characters.find_lonely(&mut scratch.lonely);
    for (index, &(_, entity)) in solid_ones.iter().enumerate() {
        let Ok((character, settings, intent, life, outcome, wander)) = world.query_one_mut::<Walker>(entity) else {
            continue;
        };
        sets.characters.shift(index, Layers::NONE, Shape::POINT, character.centre);
        let alone = Space::new(stage.level().solids(), &sets.obstacles);
        let space = if scratch.lonely[index] { alone } else { sets.space(stage) };
        advance_one((character, settings, intent, life, outcome, wander), stage, space, &sets.volumes, dt);
        let layers = if character.mode == Mode::NoClip { Layers::NONE } else { settings.layers };
        sets.characters.shift(index, layers, character.shape(settings), character.centre);
    }
    workers.for_each::<Walker>(world, |walker| {
        if walker.1.layers == Layers::NONE {
            advance_one(walker, stage, sets.space(stage), &sets.volumes, dt);
        }
    });
}

fn advance_one(
    (character, settings, intent, life, outcome, wander): Walker,
    stage: &Stage,
    space: Space,
    triggers: &DynamicSet,
    dt: f32,
) {
    if let Some(wander) = wander {
        wander::steer(wander, character, intent, dt);
    }
    outcome.moved = match settings.probes {
        Probes::Off => {
            let stride = character.velocity.abs() * dt + Vec3::new(0.1, 0.3 + settings.step_height, 0.1);
            let region = Bounds::around(character.centre, character.shape(settings).half() + stride);
            walk(character, settings, intent, &space.around(region, settings.collides_with), dt)
        }
        _ => walk(character, settings, intent, &ProbeSpace::new(stage.level(), space), dt),
    };
    let volumes = &mut outcome.volumes;
    *volumes = [NO_VOLUME; MOST_VOLUMES];
    if character.mode != Mode::NoClip {
        triggers.each_overlap(character.shape(settings), character.centre, Layers::ALL.into(), |id| {
            volumes[MOST_VOLUMES - 1] = id.min(volumes[MOST_VOLUMES - 1]);
            volumes.sort_unstable();
        });
    }
    outcome.eventful = consequences::is_eventful(character, life, outcome, stage.level());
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
