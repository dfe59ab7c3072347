//! The systems that move solids, and the characters that those carry or push.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use hecs::Entity;

use super::{Event, Life, Obstacle, Simulation, consequences, find, workers::Batch};
use crate::{
    bodies::{Character, CharacterSettings, Mode, Mover, Trigger},
    collision::{DynamicSet, Id, Layers, SolidId, Velocity},
    internal::{OpenDynamicSet, ride},
    math::{Bounds, Pose},
    scene::Volume,
};

#[derive(Default)]
pub(super) struct Scratch {
    /// The obstacles that have moved in this tick.
    moving: DynamicSet,
    /// Each mover that has, and how it was before.
    advanced: Vec<(Id, Mover)>,
    /// New centres for characters.
    displaced: Vec<(Entity, Vec3)>,
    /// Each obstacle that must go back, and the character that it pins.
    pinned: Vec<(Id, Id)>,
}

/// Moves each mover on by its rule.
pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { world, scratch, state, .. } = simulation;
    scratch.movers.advanced.clear();
    for (id, mover, pose) in world.query_mut::<(&Id, &mut Mover, &mut Pose)>() {
        scratch.movers.advanced.push((*id, mover.clone()));
        mover.advance(state.tick_seconds);
        *pose = mover.pose();
    }
    scratch.movers.advanced.sort_unstable_by_key(|(id, _)| *id);
}

/// Carries riders and pushes whoever is in the way. An obstacle that would pin someone goes back to where it was.
pub(super) fn carry_and_push(simulation: &mut Simulation) {
    for obstacle in simulation.world.query_mut::<&mut Obstacle>() {
        obstacle.before = obstacle.after;
    }
    type Starting<'a> = (&'a Character, &'a Arc<CharacterSettings>, &'a mut Life);
    simulation.workers.for_each::<Starting>(&simulation.world, Batch::Large, |(character, settings, life)| {
        (life.feet_before, life.teleported) = (character.feet(settings), std::mem::take(&mut life.just_placed));
    });
    // Each round stops at least one obstacle, so this ends.
    loop {
        index(simulation);
        plan_displacements(simulation);
        if simulation.scratch.movers.pinned.is_empty() {
            break;
        }
        stop_blocked(simulation);
    }
    for &(entity, centre) in &simulation.scratch.movers.displaced {
        if let Ok(character) = simulation.world.query_one_mut::<&mut Character>(entity) {
            character.centre = centre;
        }
    }
    report_arrivals(simulation);
}

/// Fills the sets of obstacles and volumes from where they are now.
pub(super) fn index(simulation: &mut Simulation) {
    let Simulation { world, entities, sets, scratch, state, .. } = simulation;
    let moving = &mut scratch.movers.moving;
    [&mut sets.obstacles, &mut sets.volumes, &mut *moving].into_iter().for_each(DynamicSet::clear);
    for (id, obstacle, pose, velocity) in world.query_mut::<(&Id, &mut Obstacle, &Pose, &mut Velocity)>() {
        obstacle.after = *pose;
        // A rigid body knows its own velocity.
        if !obstacle.layers.meets(Layers::BODY) {
            *velocity = velocity_between(&obstacle.before, pose, state.tick_seconds);
        }
        sets.obstacles.add(*id, obstacle.layers, obstacle.collider.clone(), *pose, *velocity);
        if obstacle.before != *pose {
            moving.add(*id, obstacle.layers, obstacle.collider.clone(), *pose, *velocity);
        }
    }
    for (id, volume, pose) in &mut world.query::<(&Id, &Volume, &mut Pose)>() {
        let carrier = volume.rides.and_then(|mover| world.get::<&Obstacle>(find(entities, mover)?).ok());
        *pose = carrier.map_or(*pose, |carrier| carrier.after);
        sets.volumes.add(*id, Layers::TRIGGER, volume.collider.clone(), *pose, Velocity::default());
    }
    [&mut sets.obstacles, &mut sets.volumes, moving].into_iter().for_each(DynamicSet::refresh);
}

fn velocity_between(before: &Pose, now: &Pose, dt: f32) -> Velocity {
    let turn = now.rotation * before.rotation.conjugate();
    let angular = if now.rotation == before.rotation { Vec3::ZERO } else { turn.xyz() * 2.0_f32.copysign(turn.w) / dt };
    Velocity { linear: (now.position - before.position) / dt, angular }
}

fn plan_displacements(simulation: &mut Simulation) {
    let Simulation { stage, world, entities, sets, scratch, workers, .. } = simulation;
    let Scratch { moving, displaced, pinned, .. } = &mut scratch.movers;
    displaced.clear();
    pinned.clear();
    if moving.is_empty() {
        return;
    }
    let space = sets.solid_space(stage);
    let obstacle = |solid: SolidId| match solid {
        SolidId::Entity(id) => Some((id, world.get::<&Obstacle>(find(entities, id)?).ok()?)),
        _ => None,
    };
    let found = Mutex::new((displaced, &mut *pinned));
    let found = || found.lock().unwrap_or_else(PoisonError::into_inner);
    type Rider<'a> = (Entity, &'a Id, &'a Character, &'a Arc<CharacterSettings>);
    workers.for_each::<Rider>(world, Batch::Large, |(entity, id, character, settings)| {
        let (shape, feet) = (character.shape(settings), character.feet(settings));
        let floor =
            character.floor.and_then(|floor| obstacle(floor.solid)).filter(|(_, floor)| floor.before != floor.after);
        let near = |centre: Vec3| Bounds::around(centre, shape.half());
        if character.mode == Mode::NoClip || (floor.is_none() && !moving.any_near(near(character.centre), Layers::ALL))
        {
            return;
        }
        let carried = floor.as_ref().map_or(Vec3::ZERO, |(_, floor)| carried_by(floor, feet));
        match ride(character, settings, carried, &space) {
            Ok(centre) => found().0.push((entity, centre)),
            Err(_) => {
                let hard = settings.collides_with.without(Layers::BODY);
                for at in [character.centre, character.centre + carried] {
                    moving.each_overlap(shape, at, hard.into(), |blocked| found().1.push((blocked, *id)));
                }
            }
        }
    });
    pinned.sort_unstable();
    pinned.dedup();
}

/// How far a point that rests on an obstacle goes with it. A velocity would make it spiral off a turntable.
fn carried_by(obstacle: &Obstacle, point: Vec3) -> Vec3 {
    let Obstacle { before, after, .. } = obstacle;
    if before.rotation == after.rotation {
        return after.position - before.position;
    }
    let arm = point - before.position;
    (after.rotation * before.rotation.conjugate()).normalize() * arm - arm + (after.position - before.position)
}

fn stop_blocked(simulation: &mut Simulation) {
    let (pinned, dt) = (std::mem::take(&mut simulation.scratch.movers.pinned), simulation.state.tick_seconds);
    for victims in pinned.chunk_by(|a, b| a.0 == b.0) {
        let (blocked, advanced) = (victims[0].0, &simulation.scratch.movers.advanced);
        let before = advanced.binary_search_by_key(&blocked, |(id, _)| *id).ok().map(|index| advanced[index].1.clone());
        let damage = before.as_ref().filter(|_| simulation.state.rules.harm).map_or(0.0, |mover| mover.damage * dt);
        if let Some((obstacle, pose, mover)) =
            simulation.components::<(&Obstacle, &mut Pose, Option<&mut Mover>)>(blocked)
        {
            *pose = obstacle.before;
            if let (Some(mover), Some(before)) = (mover, before) {
                *mover = before;
                mover.turn_back();
            }
        }
        for &(_, id) in victims {
            simulation.events.push(Event::Crushed { id, by: SolidId::Entity(blocked) });
            if let Some(life) = simulation.components::<&mut Life>(id) {
                life.health -= damage;
            }
        }
    }
    simulation.scratch.movers.pinned = pinned;
}

/// A sliding mover with a trigger fires its targets when it reaches its far end.
fn report_arrivals(simulation: &mut Simulation) {
    let Simulation { world, entities, scratch, state, .. } = simulation;
    for (id, _) in scratch.movers.advanced.iter().filter(|(_, before)| !before.is_out()) {
        if let Some(Ok((mover, trigger))) =
            find(entities, *id).map(|entity| world.query_one_mut::<(&Mover, &Trigger)>(entity))
            && mover.is_out()
        {
            consequences::fire_targets(state, trigger, mover.started_by);
        }
    }
}
