//! Rigid bodies in triggers.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::{
    bodies::{Effect, RigidBody, depth, middle},
    collision::{Collider, Filter, Id, Layers, Member, Piece, Query, Shape, Sweep, Velocity},
    math::{Gaze, Pose},
    simulation::{Event, Obstacle, Sets, Simulation, find, triggers},
};

/// Whether an edge or a round piece of a collider meets a solid.
fn reaches_into(collider: &Collider, pose: Pose, solid: &Member) -> bool {
    let any = Filter::from(Layers::ALL);
    collider.solid_pieces(Layers::NONE).any(|(piece, _)| match *piece {
        Piece::Convex(ref convex) => (convex.edges().map(|ends| ends.map(|end| pose.to_world(end))))
            .any(|[from, to]| solid.ray(from, to - from, any) != Sweep::Clear),
        Piece::Round { ends, radius } => {
            let [from, to] = ends.map(|end| pose.to_world(end));
            solid.overlap(Shape::Tilted { radius, axis: (to - from) / 2.0 }, from.midpoint(to), any).is_some()
        }
        _ => false,
    })
}

/// Whether a body is in a volume at the end of its way, or has gone right through on it.
fn has_met(collider: &Arc<Collider>, [from, to]: [Pose; 2], volume: &Member, sets: &Sets) -> bool {
    let has_passed = |(piece, _): (&Piece, Layers)| {
        let (radius, [from, to]) = (depth(piece), [from, to].map(|pose| pose.to_world(middle(piece))));
        volume.is_passed(Shape::Capsule { radius, half_height: radius }, [sets.carried_by(volume, from), to])
    };
    let body = || Member::new(Id(0), Layers::BODY, collider.clone(), to, Velocity::default());
    collider.solid_pieces(Layers::NONE).any(has_passed)
        || reaches_into(collider, to, volume)
        || volume.collider().is_some_and(|(_, own, pose)| reaches_into(own, pose, &body()))
}

/// Tells which triggers each body has entered and left, and sets off those that list its layer.
pub(in crate::simulation) fn advance(simulation: &mut Simulation) {
    let mut bodies = simulation.world.query_mut::<&RigidBody>().into_iter();
    if simulation.sets.volumes.is_empty() && bodies.all(|body| body.volumes.is_empty()) {
        return;
    }
    let mut now = Vec::new();
    for index in 0..simulation.scratch.body_starts.len() {
        let Simulation { world, entities, sets, scratch, events, .. } = simulation;
        let (id, from) = scratch.body_starts[index];
        let found = find(entities, id).map(|entity| world.query_one_mut::<(&mut RigidBody, &Obstacle, &Pose)>(entity));
        let Some(Ok((body, Obstacle { collider, .. }, &to))) = found else { continue };
        now.clear();
        if !sets.volumes.is_empty() {
            sets.each_volume_near(collider.bounds_at(from).union(collider.bounds_at(to)), |volume| {
                now.extend(has_met(collider, [from, to], volume, sets).then_some(volume.id()));
            });
            now.sort_unstable();
        }
        let left = body.volumes.iter().filter(|old| now.binary_search(old).is_err());
        events.extend(left.map(|&trigger| Event::BodyLeftTrigger { body: id, trigger }));
        let entered = now.iter().filter(|new| body.volumes.binary_search(new).is_err());
        events.extend(entered.map(|&trigger| Event::BodyEnteredTrigger { body: id, trigger }));
        body.volumes.clone_from(&now);
        for &trigger in &now {
            triggers::touch(simulation, trigger, id);
            // Its other volumes are those of the place that it has left.
            if simulation.events.last() == Some(&Event::Teleported { id }) {
                break;
            }
        }
    }
}

/// Gives a body the effect of a trigger that lists these layers.
pub(in crate::simulation) fn affect(simulation: &mut Simulation, id: Id, effect: &Effect, layers: Layers) {
    let gravity = simulation.body_gravity();
    let Simulation { world, entities, state, events, sets, .. } = simulation;
    type Affected<'a> = (&'a mut RigidBody, &'a mut Obstacle, &'a mut Pose, &'a mut Velocity);
    let Some(Ok((body, solid, pose, velocity))) = find(entities, id).map(|it| world.query_one_mut::<Affected>(it))
    else {
        return;
    };
    if !solid.layers.meets(layers) {
        return;
    }
    let falls = body.gravity.unwrap_or(state.gravity);
    let frame_at = |point| Quat::from_rotation_arc(Vec3::Y, (-falls.down_at(point)).normalize_or(Vec3::Y));
    match *effect {
        Effect::None | Effect::Hurt(_) | Effect::Gravity(_) => return,
        Effect::Push(x, y, z) => velocity.linear = Vec3::new(x, y, z),
        // From where it is, it peaks at the target however long it stays in the volume.
        Effect::Throw { ref to, .. } => {
            let frame = frame_at(pose.position);
            let to = to.get(state.random.below(to.len())).map(|&to| frame.conjugate() * (to - pose.position));
            let Some(thrown) = to.and_then(|to| Effect::throw_velocity(Vec3::ZERO, to, gravity)) else { return };
            velocity.linear = frame * thrown;
        }
        Effect::Teleport { ref to, speed } => {
            let Some(to) = to.get(state.random.below(to.len())) else { return };
            let frame = frame_at(to.at);
            let (bounds, up) = (solid.collider.bounds_at(*pose), frame * Vec3::Y);
            pose.position += to.at + up * up.abs().dot(bounds.size() / 2.0) - bounds.centre();
            velocity.linear = frame * Gaze { yaw: to.yaw, pitch: 0.0 }.forward() * speed;
            (solid.before, solid.after) = (*pose, *pose);
            sets.put_obstacle(id, (solid, pose, velocity, true));
            events.push(Event::Teleported { id });
        }
        Effect::OwnGravity(own) if body.gravity == Some(own) => return,
        Effect::OwnGravity(own) => body.gravity = Some(own),
    }
    body.wake();
}
