//! The system that moves rigid bodies.

use std::sync::Arc;

use hecs::{Entity, World};

use crate::{
    bodies::{
        BodyComponents, Character, CharacterSettings, Intent, JointState, Mode, RigidBody, Surroundings, Touch, Walker,
        kept_out, level_wish,
    },
    collision::{DynamicSet, Id, Layers, Query, SolidId, Sweep, Velocity},
    math::{Bounds, Pose},
    simulation::{Event, Life, Obstacle, Sets, Simulation, find, rules::is_below},
};

/// Metres ahead at which a character pushes. Touching a body stops it dead, so with no reach it would stutter.
const ARMS_LENGTH: f32 = 0.12;
/// Metres from a body, beyond its travel in a tick, within which the solver knows of a character.
const NEAR: f32 = 1.0;
/// The most characters that it knows of. Its work grows with the square of those in one place.
const MOST_WALKERS: usize = 1024;

/// Runs after movers have moved and before characters do, so that bodies carry and push characters as movers do.
pub(crate) fn advance(simulation: &mut Simulation) {
    super::carrying::advance(simulation);
    let gravity = (simulation.state.gravity, simulation.body_gravity());
    let Simulation { stage, world, entities, state, events, sets, scratch, physics, .. } = simulation;
    scratch.body_starts.clear();
    let joints = whole_joints(world, entities, sets);
    if world.query_mut::<&RigidBody>().into_iter().next().is_none() {
        *physics = None;
        return;
    }
    let walkers = walkers(world, entities, &sets.obstacles, state.tick_seconds);
    let paths = &mut scratch.movers.paths;
    paths.index();
    let (mut fallen, mut knocks) = (Vec::new(), Vec::new());
    {
        let mut own = world.query::<(&Id, &mut RigidBody, &Obstacle, &mut Pose, &mut Velocity)>();
        let mut bodies: Vec<BodyComponents> = (own.iter())
            .map(|(&id, body, Obstacle { collider, layers, .. }, pose, velocity)| BodyComponents {
                id,
                body,
                collider,
                layers: *layers,
                pose,
                velocity,
            })
            .collect();
        bodies.sort_unstable_by_key(|body| body.id);

        scratch.body_starts.extend(bodies.iter().map(|body| (body.id, *body.pose)));
        let (level, seconds) = (stage.level(), state.tick_seconds);
        let around = Surroundings {
            level: level.solids(),
            resting: &sets.resting,
            paths,
            walkers: &walkers,
            joints: &joints,
            gravity,
            seconds,
        };
        physics.get_or_insert_default().step(&mut bodies, &around, |touch| match touch {
            Touch::Began(contact) => events.push(Event::ContactBegan(contact)),
            Touch::Ended { body, other } => events.push(Event::ContactEnded { body, other }),
            Touch::Knock { id, gain } => knocks.push((id, gain)),
        });
        // Those that wait for room are in no trigger's way.
        scratch.body_starts.retain(|start| bodies.binary_search_by_key(&start.0, |body| body.id).is_ok());
        let is_lost = |BodyComponents { pose, velocity, .. }: &&BodyComponents| {
            let down = state.gravity.down_at(pose.position);
            sets.kill_box.is_some_and(|kill_box| is_below(pose.position, kill_box, down))
                && velocity.linear.dot(down) > 0.0
        };
        fallen.extend(bodies.iter().filter(is_lost).map(|body| body.id));
    }
    fallen.iter().for_each(|&id| sets.despawn(world, entities, id));
    events.extend(fallen.into_iter().map(|body| Event::FellOut { body }));
    for (id, gain) in knocks {
        simulation.components::<&mut Character>(id).into_iter().for_each(|character| character.velocity += gain);
    }
}

/// For when an obstacle has been stopped short of where the bodies took it to go.
pub(crate) fn keep_out(simulation: &mut Simulation) {
    if simulation.scratch.body_starts.is_empty() {
        return;
    }
    let gravity = (simulation.state.gravity, simulation.body_gravity());
    let Simulation { stage, world, entities, state, sets, scratch, .. } = simulation;
    scratch.movers.paths.index();
    let (level, paths, seconds) = (stage.level().solids(), &scratch.movers.paths, state.tick_seconds);
    let around = Surroundings { level, resting: &sets.resting, paths, walkers: &[], joints: &[], gravity, seconds };
    for &(id, from) in &scratch.body_starts {
        let found = find(entities, id).map(|entity| world.query_one_mut::<(&RigidBody, &Obstacle, &mut Pose)>(entity));
        if let Some(Ok((body, solid, pose))) = found {
            *pose = kept_out((body, &solid.collider), from, *pose, &around).unwrap_or(*pose);
        }
    }
}

/// The joints, in order of id. Those that have lost an end are removed.
fn whole_joints(world: &mut World, entities: &mut Vec<(Id, Entity)>, sets: &mut Sets) -> Vec<(Id, JointState, Pose)> {
    let all = world.query_mut::<(&Id, &JointState, &Pose)>().into_iter();
    let mut joints: Vec<_> = all.map(|(id, joint, place)| (*id, *joint, *place)).collect();
    joints.sort_unstable_by_key(|joint| joint.0);
    let is_broken = |(_, joint, _): &mut (Id, JointState, Pose)| {
        !find(entities, joint.body).is_some_and(|body| world.satisfies::<&RigidBody>(body))
            || joint.to.is_some_and(|to| !find(entities, to).is_some_and(|to| world.satisfies::<&Obstacle>(to)))
    };
    let broken: Vec<Id> = joints.extract_if(.., is_broken).map(|joint| joint.0).collect();
    broken.into_iter().for_each(|id| sets.despawn(world, entities, id));
    joints
}

fn walkers(world: &World, entities: &[(Id, Entity)], obstacles: &DynamicSet, dt: f32) -> Vec<Walker> {
    let mut characters = world.query::<(&Id, &Character, &Arc<CharacterSettings>, &Intent, &Life)>();
    let (mut fastest, mut layers) = (0.0_f32, Layers::NONE);
    for (body, solid, velocity) in &mut world.query::<(&RigidBody, &Obstacle, &Velocity)>() {
        fastest = fastest.max(velocity.linear.length() + body.coming_speed(&solid.collider));
        layers = layers | solid.layers;
    }
    // Any body may be struck by the fastest, and fly off at twice its speed.
    let reach = NEAR + 2.0 * fastest * dt;
    let meets_bodies = |(_, character, settings, ..): &(_, &Character, &Arc<CharacterSettings>, _, _)| {
        let near = Bounds::around(character.centre, character.shape(settings).half() + reach);
        let met = settings.collides_with & layers;
        character.mode != Mode::NoClip && met != Layers::NONE && obstacles.any_near(near, met)
    };
    let body = |solid| match solid {
        SolidId::Entity(id) if world.satisfies::<&RigidBody>(find(entities, id)?) => Some(id),
        _ => None,
    };
    let walker =
        |(&id, character, settings, intent, life): (&Id, &Character, &Arc<CharacterSettings>, &Intent, &Life)| {
            let (shape, up) = (character.shape(settings), character.up());
            let wish = character.orientation() * level_wish(character, intent);
            let met = settings.collides_with & layers;
            let blocker = match obstacles.sweep(shape, character.centre, wish * ARMS_LENGTH, met.into()) {
                Sweep::Hit(hit) if hit.normal.dot(up) < 0.7 => body(hit.solid).map(|id| (id, hit.normal)),
                _ => None,
            };
            // Its floor has yet to carry it in this tick.
            let centre = character.centre + character.floor.map_or_else(Default::default, |floor| floor.velocity * dt);
            let is_carried =
                |body| find(entities, body).and_then(|body| world.get::<&RigidBody>(body).ok()?.carrier()) == Some(id);
            let blocker = blocker.filter(|&(body, _)| !is_carried(body));
            let floor = character.floor.and_then(|floor| body(floor.solid));
            Walker {
                id,
                shape,
                centre,
                up,
                is_placed: life.teleported || life.just_placed,
                layers: settings.layers | Layers::CHARACTER,
                collides_with: settings.collides_with,
                strength: settings.strength,
                wish: wish * settings.speed,
                footing: character.floor.map(|floor| floor.velocity),
                floor,
                blocker,
            }
        };
    let mut walkers: Vec<Walker> = characters.iter().filter(meets_bodies).map(walker).collect();
    walkers.sort_unstable_by_key(|walker| walker.id);
    walkers.truncate(MOST_WALKERS);
    walkers
}
