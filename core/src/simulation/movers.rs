//! The systems that move solids, and the characters that those carry or push.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use hecs::{Entity, Satisfies, With, Without};

use super::{
    Event, Life, Obstacle, Refusal, Simulation, commands::checked, components::Outcome, find, query_one, triggers,
    workers::Batch,
};
use crate::{
    bodies::{
        Carrier, Character, CharacterSettings, Firing, Mode, Mover, RigidBody, Trajectories, Trajectory, Trigger,
        carried_between, follow, still_carries, velocity_between,
    },
    collision::{DynamicSet, Hit, Id, SolidId, Velocity},
    internal::sort_by,
    math::{Bounds, Pose},
    scene::Volume,
};

type SelfMoving<'a> = hecs::Or<&'a Mover, &'a RigidBody>;

#[derive(Default)]
pub(super) struct Scratch {
    pub paths: Trajectories,
    /// The movers that reach an end or a stop in this tick, unless they are stopped, each with the one that it was at.
    arriving: Vec<(Id, Option<usize>)>,
    /// Those that did, each with the one that it is at.
    arrived: Vec<(Id, usize)>,
    /// New centres for characters.
    pub displaced: Vec<(Id, Entity, Vec3)>,
    /// Each obstacle that must stop, the character that it pins, and the last moment at which it did not.
    pinned: Vec<(Id, Id, f32)>,
    /// Each obstacle that has been stopped in this tick, and by whom. In order.
    stopped: Vec<(Id, Id)>,
}

impl Scratch {
    /// The first obstacle that a character has stopped in this tick.
    pub fn stopped_by(&self, character: Id) -> Option<Id> {
        self.stopped.iter().find(|(_, id)| *id == character).map(|&(by, _)| by)
    }
}

/// What an added solid does on pinning a character. A mover always stops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pinning {
    Stops,
    /// Its host moves it, and cannot be told to stop.
    Crushes,
}

impl Simulation {
    /// Puts an added solid or a rigid body somewhere, as if it had been there all along.
    pub(super) fn place_solid(&mut self, id: Id, to: &Pose) -> Result<(), Refusal> {
        type Placed<'a> = (&'a mut Pose, &'a mut Obstacle, &'a mut Velocity, Option<&'a RigidBody>);
        let (pose, obstacle, velocity, body) = self.require::<hecs::Without<Placed, &Mover>>(id)?;
        *pose = checked(to)?;
        (obstacle.before, obstacle.after) = (*pose, *pose);
        if body.is_none() {
            *velocity = Velocity::default();
        }
        Ok(())
    }
}

/// `obstacle` is as the last tick left it.
fn trajectory_of(id: Id, obstacle: &Obstacle, to: Pose, rule: Option<(Mover, f32)>) -> Trajectory {
    Trajectory::new(id, obstacle.layers, obstacle.collider.clone(), [obstacle.before, obstacle.after, to], rule)
}

/// Advances each mover, and notes each obstacle's trajectory.
pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { world, entities, sets, scratch, state, .. } = simulation;
    let (Scratch { paths, arriving, .. }, dt) = (&mut scratch.movers, state.tick_seconds);
    paths.all.clear();
    arriving.clear();
    for (&id, mover, pose, obstacle) in world.query_mut::<(&Id, &mut Mover, &mut Pose, Option<&Obstacle>)>() {
        let before = mover.clone();
        mover.advance(dt);
        *pose = mover.pose();
        if !crate::LEAN && mover.reached().is_some() && mover.reached() != before.reached() {
            arriving.push((id, before.reached()));
        }
        paths.all.extend(obstacle.map(|obstacle| trajectory_of(id, obstacle, *pose, Some((before, dt)))));
    }
    let mut count = 0;
    for obstacle in world.query_mut::<With<&mut Obstacle, SelfMoving>>() {
        (obstacle.before, count) = (obstacle.after, count + 1);
    }
    for id in
        sets.obstacles.members().iter().map(|member| member.id()).filter(|_| count < sets.obstacles.members().len())
    {
        if let Some((obstacle, pose)) = query_one::<Without<(&mut Obstacle, &Pose), SelfMoving>>(world, entities, id) {
            paths.all.push(trajectory_of(id, obstacle, *pose, None));
            obstacle.before = obstacle.after;
        }
    }
    sort_by(&mut paths.all, |one, other| one.id.cmp(&other.id));
    paths.changed();
    sort_by(arriving, |one, other| one.0.cmp(&other.0));
}

/// Carries riders and pushes whoever is in the way. An obstacle that would pin someone stops short of that.
pub(super) fn carry_and_push(simulation: &mut Simulation, pinning: Pinning) {
    type Starting<'a> = (&'a Character, &'a Arc<CharacterSettings>, &'a mut Life);
    simulation.workers.for_each::<Starting>(&simulation.world, Batch::Large, |(character, settings, life)| {
        (life.feet_before, life.teleported) = (character.feet(settings), std::mem::take(&mut life.just_placed));
    });
    simulation.scratch.movers.stopped.clear();
    // Each round stops an obstacle, and one that is stopped twice no longer moves, so this ends.
    loop {
        plan_displacements(simulation);
        if pinning == Pinning::Crushes {
            crush(simulation);
        }
        if simulation.scratch.movers.pinned.is_empty() {
            break;
        }
        stop_blocked(simulation);
        #[cfg(feature = "rigid")]
        super::rigid::system::keep_out(simulation);
    }
    index(simulation);
    for &(_, entity, centre) in &simulation.scratch.movers.displaced {
        if let Ok((character, outcome)) = simulation.world.query_one_mut::<(&mut Character, &mut Outcome)>(entity) {
            outcome.carried += centre - character.centre;
            character.carry_to(centre);
        }
    }
    fire_on_arrival(simulation);
}

/// Ends the tick of each obstacle that is not resting, and of each volume that moves with something.
pub(super) fn index(simulation: &mut Simulation) {
    let Simulation { world, entities, sets, scratch, state, .. } = simulation;
    type Solid<'a> = (&'a Id, &'a mut Obstacle, &'a Pose, &'a mut Velocity, Satisfies<&'a RigidBody>);
    let mut finish = |(&id, obstacle, pose, velocity, is_body): <Solid as hecs::Query>::Item<'_>,
                      moves_itself: bool| {
        obstacle.after = *pose;
        // A rigid body knows its own velocity.
        if !is_body {
            *velocity = velocity_between(&obstacle.before, pose, state.tick_seconds);
        }
        sets.put_obstacle(id, (obstacle, pose, velocity, moves_itself));
    };
    world.query_mut::<With<Solid, SelfMoving>>().into_iter().for_each(|solid| finish(solid, true));
    for path in scratch.movers.paths.all.iter().filter(|path| path.rule.is_none()) {
        query_one::<Solid>(world, entities, path.id).into_iter().for_each(|solid| finish(solid, false));
    }
    sets.volume_starts.clear();
    sets.volume_travel = 0.0;
    type Moved<'a> = Satisfies<hecs::Or<&'a Mover, &'a Obstacle>>;
    for (&id, volume, pose, is_moved) in &mut world.query::<(&Id, &Volume, &mut Pose, Moved)>() {
        let carrier = volume.rides.and_then(|mover| world.get::<&Obstacle>(find(entities, mover)?).ok());
        if is_moved || carrier.is_some() {
            *pose = carrier.map_or(*pose, |carrier| carrier.after);
            sets.put_volume(id, volume, pose);
        }
        let (carrier, paths) = (volume.rides.unwrap_or(id), &scratch.movers.paths);
        if let Some(path) =
            paths.place_of(carrier).map(|place| &paths.all[place]).filter(|path| path.moves() && !path.jumps)
        {
            let (carried, reach) = (&mut sets.volume_starts, &mut sets.volume_travel);
            let [was, is] = [path.before, path.after].map(|pose| volume.collider.bounds_at(pose));
            carried.insert(carried.partition_point(|entry| entry.0 < id), (id, path.before));
            *reach = reach.max((was.min - is.min).abs().max((was.max - is.max).abs()).max_element());
        }
    }
}

fn plan_displacements(simulation: &mut Simulation) {
    let Simulation { stage, world, entities, sets, scratch, workers, .. } = simulation;
    let Scratch { paths, displaced, pinned, .. } = &mut scratch.movers;
    displaced.clear();
    pinned.clear();
    let has_moved = |(obstacle, pose): (&Obstacle, &Pose)| obstacle.before != *pose;
    let mut bodies = world.query_mut::<With<(&Obstacle, &Pose), &RigidBody>>().into_iter();
    if !paths.all.iter().any(Trajectory::moves) && !bodies.any(has_moved) {
        return;
    }
    paths.index();
    let (paths, none) = (&*paths, DynamicSet::default());
    let ground = sets.ground_with(stage, &none);
    let carrier = |solid: SolidId, character: &Character, feet: Vec3| {
        let SolidId::Entity(id) = solid else { return None };
        if character.floor.is_none() {
            let left = world.get::<&Obstacle>(find(entities, id)?).ok()?;
            still_carries(&left.collider, left.before, feet).then_some(())?;
        }
        let (before, after) = match paths.place_of(id).map(|place| &paths.all[place]) {
            Some(path) if !path.jumps => return path.moves().then_some(Carrier::Trajectory(path)),
            Some(_) if character.floor.is_none() => return None,
            Some(path) => (path.before, path.after),
            None => {
                let mut body = world.query_one::<(&Obstacle, &Pose)>(find(entities, id)?);
                body.get().ok().map(|(obstacle, pose)| (obstacle.before, *pose))?
            }
        };
        (before != after).then(|| Carrier::AtOnce(carried_between(before, after, feet)))
    };
    let found = Mutex::new((displaced, &mut *pinned));
    let found = || found.lock().unwrap_or_else(PoisonError::into_inner);
    type Rider<'a> = (Entity, &'a Id, &'a Character, &'a Arc<CharacterSettings>);
    workers.for_each::<Rider>(world, Batch::Large, |(entity, &id, character, settings)| {
        let carrier = character.carrier().and_then(|solid| carrier(solid, character, character.feet(settings)));
        let is_near = carrier.is_some()
            || paths.any_moving_near(|| Bounds::around(character.centre, character.shape(settings).half()));
        if is_near && character.mode != Mode::NoClip {
            let on_pinned = |by, moment| found().1.push((by, id, moment));
            let refuses = sets.contact_filter.as_ref().map(|contact_filter| move |hit: &Hit| contact_filter(id, hit));
            let centre =
                follow(*character, settings, carrier, (paths, ground), refuses.as_ref().map(|it| it as _), on_pinned);
            found().0.push((id, entity, centre));
        }
    });
    sort_by(pinned, |one, other| (one.0, one.1).cmp(&(other.0, other.1)));
}

/// Lets added solids go on, and tells those whom they pin.
fn crush(simulation: &mut Simulation) {
    let Simulation { world, entities, scratch, .. } = simulation;
    let Scratch { paths, pinned, .. } = &mut scratch.movers;
    let is_added = |pin: &mut (Id, Id, f32)| paths.place_of(pin.0).is_some_and(|place| paths.all[place].rule.is_none());
    for (by, id, _) in pinned.extract_if(.., is_added) {
        if let Some(outcome) = query_one::<&mut Outcome>(world, entities, id) {
            outcome.pinned_by.get_or_insert(by);
        }
    }
}

fn stop_blocked(simulation: &mut Simulation) {
    let Simulation { world, entities, scratch, state, events, .. } = simulation;
    let Scratch { paths, pinned, stopped, .. } = &mut scratch.movers;
    for victims in pinned.chunk_by(|a, b| a.0 == b.0) {
        let by = victims[0].0;
        let (Some(place), Some(entity)) = (paths.place_of(by), find(entities, by)) else { continue };
        let is_again = stopped.binary_search_by_key(&by, |&(by, _)| by).is_ok();
        let path = &mut paths.all[place];
        path.stop_at(if is_again { 0.0 } else { victims.iter().map(|victim| victim.2).fold(1.0, f32::min) });
        if let Ok((pose, mover)) = world.query_one_mut::<(&mut Pose, Option<&mut Mover>)>(entity) {
            *pose = path.after;
            if let (Some(mover), Some(then)) = (mover, path.mover(1.0)) {
                *mover = then;
                mover.turn_back();
            }
        }
        let damage =
            path.rule.as_ref().filter(|_| state.rules.harm).map_or(0.0, |(mover, _)| mover.damage * state.tick_seconds);
        for &(_, id, _) in victims {
            let Err(place) = stopped.binary_search(&(by, id)) else { continue };
            stopped.insert(place, (by, id));
            events.push(Event::Crushed { id, by: SolidId::Entity(by) });
            if let Some(life) = query_one::<&mut Life>(world, entities, id) {
                life.health -= damage;
            }
        }
    }
    paths.changed();
}

/// A sliding mover with a trigger fires its targets when it reaches its far end.
fn fire_on_arrival(simulation: &mut Simulation) {
    let Simulation { world, entities, scratch, state, .. } = simulation;
    for &(id, left) in &scratch.movers.arriving {
        let Some((mover, trigger)) = query_one::<(&Mover, Option<&Trigger>)>(world, entities, id) else { continue };
        let Some(stop) = mover.reached().filter(|&stop| Some(stop) != left) else { continue };
        let is_returning = stop == 0 && mover.motion.stroke().is_some();
        if let Some(trigger) = trigger.filter(|_| !is_returning) {
            match trigger.targets.get(stop).filter(|_| trigger.firing == Firing::ByStop) {
                Some(&corner) => triggers::signal(state, 0.0, corner, None),
                None if mover.is_out() => triggers::fire_targets(state, trigger, mover.started_by),
                None => {}
            }
        }
        scratch.movers.arrived.push((id, stop));
    }
}

pub(super) fn report_arrivals(Simulation { scratch, events, .. }: &mut Simulation) {
    events.extend(scratch.movers.arrived.drain(..).map(|(mover, stop)| Event::MoverArrived { mover, stop }));
}
