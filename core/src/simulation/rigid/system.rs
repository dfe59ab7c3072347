//! The system that moves rigid bodies.

use std::sync::Arc;

use hecs::{Entity, With, World};

use crate::{
    bodies::{
        BodyComponents, Character, CharacterSettings, Intent, JointState, Mode, RigidBody, Surroundings, Touch, Walker,
        level_wish,
    },
    collision::{DynamicSet, Id, Layers, Query, SolidId, Sweep, Velocity},
    math::{Bounds, Pose},
    simulation::{Event, Obstacle, Sets, Simulation, find, rules::is_below},
};

/// Metres ahead at which a character pushes. Touching a body stops it dead, so with no reach it would stutter.
const ARMS_LENGTH: f32 = 0.12;
/// Metres from a body, beyond its travel in a tick, within which the solver knows of a character.
const NEAR: f32 = 1.0;
/// The most characters that it knows of. Its work grows with the square of those in one place.
const MOST_WALKERS: usize = 1024;

/// Runs after movers have moved and before characters do, so that bodies carry and push characters as movers do.
pub(crate) fn advance(simulation: &mut Simulation) {
    let Simulation { stage, world, entities, state, events, sets, scratch, physics, .. } = simulation;
    let joints = whole_joints(world, entities, sets);
    if world.query_mut::<&RigidBody>().into_iter().next().is_none() {
        *physics = None;
        return;
    }
    let walkers = walkers(world, entities, &sets.obstacles, state.tick_seconds);
    let paths = &mut scratch.movers.paths;
    paths.index();
    let mut fallen = Vec::new();
    {
        let mut own = world.query::<(&Id, &mut RigidBody, &Obstacle, &mut Pose, &mut Velocity)>();
        let mut bodies: Vec<BodyComponents> = (own.iter())
            .map(|(&id, body, Obstacle { collider, .. }, pose, velocity)| BodyComponents {
                id,
                body,
                collider,
                pose,
                velocity,
            })
            .collect();
        bodies.sort_unstable_by_key(|body| body.id);

        let gravity = (state.gravity, state.rules.body_gravity.unwrap_or(stage.usual_character().gravity));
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
        physics.get_or_insert_default().step(&mut bodies, &around, |touch| {
            events.push(match touch {
                Touch::Began(contact) => Event::ContactBegan(contact),
                Touch::Ended { body, other } => Event::ContactEnded { body, other },
            })
        });
        let is_lost = |BodyComponents { pose, velocity, .. }: &&BodyComponents| {
            let down = state.gravity.down_at(pose.position);
            sets.kill_box.is_some_and(|kill_box| is_below(pose.position, kill_box, down))
                && velocity.linear.dot(down) > 0.0
        };
        fallen.extend(bodies.iter().filter(is_lost).map(|body| body.id));
    }
    fallen.iter().for_each(|&id| sets.despawn(world, entities, id));
    events.extend(fallen.into_iter().map(|body| Event::FellOut { body }));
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
    let mut characters = world.query::<(&Id, &Character, &Arc<CharacterSettings>, &Intent)>();
    let mut velocities = world.query::<With<&Velocity, &RigidBody>>();
    let fastest = velocities.iter().map(|velocity| velocity.linear.length()).fold(0.0, f32::max);
    // Any body may be struck by the fastest, and fly off at twice its speed.
    let reach = NEAR + 2.0 * fastest * dt;
    let meets_bodies = |(_, character, settings, _): &(_, &Character, &Arc<CharacterSettings>, _)| {
        let near = Bounds::around(character.centre, character.shape(settings).half() + reach);
        character.mode != Mode::NoClip
            && settings.collides_with.meets(Layers::BODY)
            && obstacles.any_near(near, Layers::BODY)
    };
    let body = |solid| match solid {
        SolidId::Entity(id) if world.satisfies::<&RigidBody>(find(entities, id)?) => Some(id),
        _ => None,
    };
    let walker = |(&id, character, settings, intent): (&Id, &Character, &Arc<CharacterSettings>, &Intent)| {
        let (shape, up) = (character.shape(settings), character.up());
        let wish = character.orientation() * level_wish(character, intent);
        let blocker = match obstacles.sweep(shape, character.centre, wish * ARMS_LENGTH, Layers::BODY.into()) {
            Sweep::Hit(hit) if hit.normal.dot(up) < 0.7 => body(hit.solid).map(|id| (id, hit.normal)),
            _ => None,
        };
        // Its floor has yet to carry it in this tick.
        let centre = character.centre + character.floor.map_or_else(Default::default, |floor| floor.velocity * dt);
        let floor = character.floor.and_then(|floor| body(floor.solid));
        Walker { id, shape, centre, up, strength: settings.strength, wish: wish * settings.speed, floor, blocker }
    };
    let mut walkers: Vec<Walker> = characters.iter().filter(meets_bodies).map(walker).collect();
    walkers.sort_unstable_by_key(|walker| walker.id);
    walkers.truncate(MOST_WALKERS);
    walkers
}
