//! What rapier's own sweeps leave out: a body that already touches what it goes through, obstacles that move, and two
//! `continuous` bodies.
//!
//! Only positions are corrected. The solver meets the contact in the next tick, and gives the bounce.

use glam::Vec3;
use rapier3d::{
    parry::query::{ShapeCastOptions, cast_shapes},
    prelude::{self as rapier, PhysicsWorld},
};

use super::{Surroundings, convert, ground::BLOCKING};
use crate::{
    collision::{Collider, Filter, GAP, Layers, Piece, Query, Shape, Sweep},
    math::{Bounds, Pose},
};

/// Radians in a tick.
const FAST_TURN: f32 = 0.5;
/// Surfaces that a body may graze in a tick. It is stopped at the last.
const MOST_GRAZES: usize = 4;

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

/// The part of its motion that a piece may go, if its middle would cross a surface.
fn free_part(piece: &Piece, mut from: Vec3, motion: Vec3, world: &dyn Query) -> Option<f32> {
    let (mut done, mut left, mut filter) = (0.0, motion, Filter::from(BLOCKING));
    for _ in 0..MOST_GRAZES {
        let hit = match world.ray(from, left, filter) {
            Sweep::Hit(hit) => hit,
            Sweep::Inside(overlap) if filter.ignore.is_none() => {
                filter = filter.ignoring(overlap.solid);
                continue;
            }
            _ => return None,
        };
        let (depth, approach) = (depth(piece), -motion.dot(hit.normal));
        done += (1.0 - done) * hit.fraction;
        // A squeezed body would otherwise creep up to the surface, and be rounded over it.
        let margin = (depth / 4.0).min(GAP / 2.0);
        if approach > 0.0 && approach * (1.0 - done) > hit.gap - margin {
            return Some((done - (depth - hit.gap).max(0.0) / approach).max(0.0));
        }
        // It only grazes this surface, as a floor that it is pressed into. There may be a wall further on.
        (from, left) = (from + left * hit.fraction, (left * (1.0 - hit.fraction)).reject_from_normalized(hit.normal));
    }
    Some(done)
}

/// Takes `to` back until no piece's middle has crossed a surface. False if none had.
fn hold_back(collider: &Collider, start: impl Fn(Vec3) -> Vec3, to: &mut Pose, world: &dyn Query) -> bool {
    let mut crossed = false;
    for (piece, _) in collider.solid_pieces(Layers::BODY) {
        let middle = middle(piece);
        let from = start(middle);
        let motion = to.to_world(middle) - from;
        if let Some(free) = free_part(piece, from, motion, world) {
            (to.position, crossed) = (to.position - motion * (1.0 - free), true);
        }
    }
    crossed
}

/// Where a body ends, if on its way from one pose to another it has gone into or through anything. With the middle of
/// each piece on the right side, the solver's shortest way out is the right one.
pub(super) fn kept_out(collider: &Collider, from: Pose, mut to: Pose, around: &Surroundings) -> Option<Pose> {
    let swept = |to: Pose| collider.bounds_at(from).union(collider.bounds_at(to));
    let near = |to: Pose| {
        let mut near = Vec::new();
        around.paths.near(swept(to), |path| near.push(path));
        near.sort_unstable_by_key(|path| path.id);
        near.into_iter()
    };
    let mut crossed = false;
    for path in near(to).filter(|path| path.moves() && !path.jumps) {
        let start = |middle| path.after.to_world(path.before.to_local(from.to_world(middle)));
        crossed |= hold_back(collider, start, &mut to, &path.solid(1.0));
    }
    // Still solids come last, so that they win. Correcting one piece can take another through a surface.
    for _ in 0..3 {
        if from == to {
            return crossed.then_some(to);
        }
        let resting = around.resting_near(swept(to));
        let still = near(to).filter(|path| !path.moves()).chain(&resting);
        let mut hold = |world: &dyn Query| hold_back(collider, |middle| from.to_world(middle), &mut to, world);
        // Each is asked alone, since one that has closed round the body would hide the rest.
        let by_obstacles = still.fold(false, |any, path| hold(&path.solid(1.0)) | any);
        if !(hold(around.level) | by_obstacles) {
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

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::collision::{Convex, SolidId, StaticSet, StaticSolid};

    #[test]
    fn a_floor_that_is_grazed_does_not_hide_the_wall_beyond() {
        let slab = |index, min, max| StaticSolid {
            id: SolidId::Brush(index),
            layers: Layers::SOLID,
            convex: Convex::cuboid(Bounds { min, max }),
        };
        let floor = slab(0, vec3(-9.0, -1.0, -9.0), vec3(9.0, 0.0, 9.0));
        let world = StaticSet::new(vec![floor, slab(1, vec3(3.0, 0.0, -9.0), vec3(3.1, 3.0, 9.0))]);
        let (ball, from) = (Piece::Round { ends: [Vec3::ZERO; 2], radius: 0.1 }, Vec3::Y * (1.05 * GAP));
        assert_eq!(free_part(&ball, from, vec3(2.0, -0.4 * GAP, 0.0), &world), None);
        let free = free_part(&ball, from, vec3(4.0, -0.4 * GAP, 0.0), &world).unwrap();
        assert!((4.0 * free - 2.9).abs() < 1e-3, "{free}");
    }
}
