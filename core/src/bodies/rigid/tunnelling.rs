//! What rapier's own sweeps leave out: a body that already touches what it goes through, obstacles that move, and two
//! `continuous` bodies.
//!
//! Only positions are corrected. The solver meets the contact in the next tick, and gives the bounce.

use glam::Vec3;
use rapier3d::{
    parry::query::{ShapeCastOptions, cast_shapes},
    prelude::{self as rapier, PhysicsWorld},
};

use super::{convert, ground::BLOCKING};
use crate::{
    bodies::Trajectories,
    collision::{Collider, GAP, Layers, Piece, Query, Shape, Space, Sweep},
    math::{Bounds, Pose},
};

/// Radians in a tick.
const FAST_TURN: f32 = 0.5;

fn middle(piece: &Piece) -> Vec3 {
    match piece {
        Piece::Convex(convex) => convex.vertices().iter().sum::<Vec3>() / convex.vertices().len().max(1) as f32,
        round => round.bounds().centre(),
    }
}

/// Metres from a piece's middle to its nearest side.
fn depth(piece: &Piece) -> f32 {
    match *piece {
        Piece::Convex(ref convex) => {
            let middle = middle(piece);
            convex.planes().map(|plane| -plane.height_of(middle)).fold(f32::MAX, f32::min)
        }
        Piece::Round { radius, .. } => radius,
        _ => 0.0,
    }
}

/// Takes `to` back until no piece's middle has crossed a surface. False if none had.
fn hold_back(collider: &Collider, start: impl Fn(Vec3) -> Vec3, to: &mut Pose, world: &dyn Query) -> bool {
    let mut crossed = false;
    for (piece, _) in collider.solid_pieces(Layers::BODY) {
        let middle = middle(piece);
        let from = start(middle);
        let motion = to.to_world(middle) - from;
        let Sweep::Hit(hit) = world.ray(from, motion, BLOCKING.into()) else { continue };
        let approach = -motion.dot(hit.normal);
        // A squeezed body would otherwise creep up to the surface, and be rounded over it.
        let margin = (depth(piece) / 4.0).min(GAP / 2.0);
        if approach > 0.0 && approach * (1.0 - hit.fraction) > hit.gap - margin {
            let free = hit.fraction - (depth(piece) - hit.gap).max(0.0) / approach;
            (to.position, crossed) = (to.position - motion * (1.0 - free.max(0.0)), true);
        }
    }
    crossed
}

/// Where a body ends, if on its way from one pose to another it has gone into or through anything. With the middle of
/// each piece on the right side, the solver's shortest way out is the right one.
pub(super) fn kept_out(
    collider: &Collider,
    from: Pose,
    mut to: Pose,
    paths: &Trajectories,
    level: Space,
) -> Option<Pose> {
    let (mut moving, mut crossed) = (Vec::new(), false);
    paths.moving_near(collider.bounds_at(from).union(collider.bounds_at(to)), |path| moving.push(path));
    moving.sort_unstable_by_key(|path| path.id);
    for path in moving.into_iter().filter(|path| !path.jumps) {
        let start = |middle| path.after.to_world(path.before.to_local(from.to_world(middle)));
        crossed |= hold_back(collider, start, &mut to, &path.solid(1.0));
    }
    // Still solids come last, so that they win. Correcting one piece can take another through a surface.
    for _ in 0..3 {
        if from == to || !hold_back(collider, |middle| from.to_world(middle), &mut to, &paths.still(level)) {
            return crossed.then_some(to);
        }
        crossed = true;
    }
    Some(from)
}

/// Lifts a ball that turns fast out of what it rolls on. The solver follows the point that touched at the start of the
/// tick, which soon turns away, so the ball would sink until it rolled on a smaller radius.
pub(super) fn lift_ball(ball: &mut rapier::RigidBody, middle: Vec3, radius: f32, world: &dyn Query, dt: f32) {
    let (pose, shape) = (convert::pose(ball), Shape::Capsule { radius, half_height: radius });
    if ball.angvel().length() * dt > FAST_TURN
        && let Some(overlap) = world.overlap(shape, pose.to_world(middle), BLOCKING.into())
        && world.ray(pose.to_world(middle), overlap.normal * overlap.depth, BLOCKING.into()) == Sweep::Clear
    {
        ball.set_translation(pose.position + overlap.normal * overlap.depth, false);
    }
}

/// Stops `continuous` bodies where they first touch one another. Each comes with its pose before the step.
pub(super) fn collide_bullets(world: &mut PhysicsWorld, bullets: &[(rapier::RigidBodyHandle, Pose, &Collider)]) {
    let flight = |&(handle, from, collider): &(_, Pose, &Collider)| {
        let to = convert::pose(&world.bodies[handle]);
        (collider.bounds_at(from).union(collider.bounds_at(to)), handle, from, to.position - from.position)
    };
    let mut flights: Vec<(Bounds, rapier::RigidBodyHandle, Pose, Vec3)> = bullets.iter().map(flight).collect();
    flights.sort_by(|one, other| one.0.min.x.total_cmp(&other.0.min.x));
    let shape = |handle: rapier::RigidBodyHandle, at: Pose| {
        let collider = &world.colliders[world.bodies[handle].colliders()[0]];
        (convert::placement(at) * collider.position_wrt_parent().copied().unwrap_or_default(), collider.shape())
    };
    let mut parts = vec![1.0_f32; flights.len()];
    for (first, &(bounds, handle, from, motion)) in flights.iter().enumerate() {
        let later = flights.iter().enumerate().skip(first + 1).take_while(|(_, other)| other.0.min.x <= bounds.max.x);
        for (second, other) in later.filter(|(_, other)| other.0.touches(bounds)) {
            let ((place, own), (other_place, others)) = (shape(handle, from), shape(other.1, other.2));
            if (motion - other.3).length() > own.ccd_thickness().min(others.ccd_thickness()) / 2.0
                && let options = ShapeCastOptions::with_max_time_of_impact(1.0)
                && let Ok(Some(hit)) = cast_shapes(&place, motion, own, &other_place, other.3, others, options)
                && hit.time_of_impact > 0.0
            {
                [first, second].into_iter().for_each(|index| parts[index] = parts[index].min(hit.time_of_impact));
            }
        }
    }
    for ((_, handle, from, motion), part) in flights.into_iter().zip(parts).filter(|&(_, part)| part < 1.0) {
        let stop = Pose { position: from.position + motion * part, ..from };
        world.bodies[handle].set_position(convert::placement(stop), true);
    }
}
