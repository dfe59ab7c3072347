//! What sweeps leave out: a body that already touches what it goes through, and obstacles that move.
//!
//! Only positions are corrected. The solver meets the contact in the next tick, and gives the bounce.

use std::cmp::Reverse;

use glam::Vec3;
use rapier3d::prelude as rapier;

use super::{
    RigidBody, Surroundings, convert,
    shape::{depth, middle},
};
use crate::{
    bodies::Trajectory,
    collision::{Collider, Filter, GAP, Layers, Piece, Query, Shape, Sweep},
    math::{Bounds, Pose},
};

/// Radians in a tick.
const FAST_TURN: f32 = 0.5;
/// Surfaces that a body may graze in a tick. It is stopped at the last.
const MOST_GRAZES: usize = 4;
const MOST_ROUNDS: usize = 6;

/// The part of its motion that a piece may go, if its middle would cross a surface, and the normal of that.
fn free_part(
    piece: &Piece,
    mut from: Vec3,
    motion: Vec3,
    (world, blocking): (&dyn Query, Layers),
) -> Option<(f32, Vec3)> {
    let (mut done, mut left, mut filter) = (0.0, motion, Filter::from(blocking));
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
            return Some(((done - (depth - hit.gap).max(0.0) / approach).max(0.0), hit.normal));
        }
        // It only grazes this surface, as a floor that it is pressed into. There may be a wall further on.
        (from, left) = (from + left * hit.fraction, (left * (1.0 - hit.fraction)).reject_from_normalized(hit.normal));
    }
    Some((done, motion.normalize_or_zero()))
}

/// Whether a ball keeps clear of a solid that turns fast. To that, its way is an arc, though the chord may cut it.
fn goes_round(radius: f32, ends: [Vec3; 2], path: &Trajectory, (solid, blocking): (&dyn Query, Layers)) -> bool {
    const PARTS: u8 = 16;
    let seen = |part: u8| {
        let moment = f32::from(part) / f32::from(PARTS);
        path.after.to_world(path.before.blend(&path.after, moment).to_local(ends[0].lerp(ends[1], moment)))
    };
    let ball = Shape::Capsule { radius, half_height: radius };
    let is_clear = |part| solid.sweep(ball, seen(part), seen(part + 1) - seen(part), blocking.into()) == Sweep::Clear;
    path.turn > 0.0 && (0..PARTS).all(is_clear)
}

/// A body on its way through a tick.
struct Passage<'a> {
    collider: &'a Collider,
    blocking: Layers,
    from: Pose,
    to: Pose,
    /// Whether it is put back straight out of a surface, and keeps the rest of its motion. Otherwise it is taken back
    /// along its way, which crosses nothing new.
    slides: bool,
    /// Whether it would otherwise be squeezed. It is then enough that each piece's middle goes round what turns.
    is_pressed: bool,
}

impl Passage<'_> {
    fn swept(&self) -> Bounds {
        self.collider.bounds_at(self.from).union(self.collider.bounds_at(self.to))
    }

    /// Takes it back until no piece's middle has crossed a surface. False if none had. If that world moves, it has
    /// come to the end of a `path`.
    fn hold_back(&mut self, world: &dyn Query, path: Option<&Trajectory>) -> bool {
        let mut crossed = false;
        for (piece, _) in self.collider.solid_pieces(Layers::BODY) {
            let ends = [self.from, self.to].map(|pose| pose.to_world(middle(piece)));
            let from = path.map_or(ends[0], |path| path.after.to_world(path.before.to_local(ends[0])));
            let (motion, radius) = (ends[1] - from, if self.is_pressed { 0.0 } else { depth(piece) });
            if let Some((free, normal)) = free_part(piece, from, motion, (world, self.blocking))
                && !path.is_some_and(|path| goes_round(radius, ends, path, (world, self.blocking)))
            {
                let excess = motion * (1.0 - free);
                self.to.position -= if self.slides { excess.project_onto_normalized(normal) } else { excess };
                crossed = true;
            }
        }
        crossed
    }

    fn hold_by(&mut self, path: &Trajectory) -> bool {
        self.hold_back(&path.solid(1.0), path.moves().then_some(path))
    }

    /// The obstacles near its way: those that may have to let it through, each before those that win over it, and those
    /// that never do. Of two that squeeze it, the one that holds it up wins, or else the slower.
    fn obstacles<'a>(&self, around: &Surroundings<'a>, down: Vec3) -> [Vec<&'a Trajectory>; 2] {
        let mut near = Vec::new();
        around.paths.near(self.swept(), |path| near.push(path));
        near.retain(|path| !path.jumps);
        near.sort_unstable_by_key(|path| path.id);
        let bounds = self.collider.bounds_at(self.from);
        let (at, size) = (bounds.centre(), bounds.size().length());
        let is_floor =
            |path: &Trajectory| matches!(path.solid(0.0).ray(at, down * size, self.blocking.into()), Sweep::Hit(_));
        let rides = near.len() > 1 && near.iter().any(|path| path.moves() && is_floor(path));
        // A mover that waits is no firmer than the floor that lifts the body into it.
        let mut yielding: Vec<_> = near.extract_if(.., |path| path.moves() || (rides && path.rule.is_some())).collect();
        if yielding.len() > 1 {
            yielding.sort_by_cached_key(|path| (is_floor(path), Reverse(path.speed_at(at, size).to_bits())));
        }
        [yielding, near]
    }

    fn hold_by_all(&mut self, paths: &[&Trajectory]) -> bool {
        // Each is asked alone, since one that has closed round the body would hide the rest.
        paths.iter().fold(false, |any, path| self.hold_by(path) | any)
    }

    /// By the level, the solids at rest, and these.
    fn hold_by_firm(&mut self, around: &Surroundings, firm: &[&Trajectory]) -> bool {
        if self.from == self.to {
            return false;
        }
        let resting = around.resting_near(self.swept());
        self.hold_by_all(firm) | self.hold_by_all(&Vec::from_iter(&resting)) | self.hold_back(around.level, None)
    }
}

/// Where a body ends, if on its way from one pose to another it has gone into or through anything. With the middle of
/// each piece on the right side, the solver's shortest way out is the right one.
pub(crate) fn kept_out(
    (body, collider): (&RigidBody, &Collider),
    from: Pose,
    to: Pose,
    around: &Surroundings,
) -> Option<Pose> {
    if from == to && !around.paths.any_moving_near(|| collider.bounds_at(to)) {
        return None;
    }
    let down = around.gravity_of(body).down_at(from.position);
    let mut passage = Passage { collider, blocking: body.collides_with, from, to, slides: false, is_pressed: false };
    // Correcting it for one solid, or for one piece, can take it through another.
    for round in 0..MOST_ROUNDS {
        let [yielding, firm] = passage.obstacles(around, down);
        // Taken back along its way by the floor, it would be left behind a wall that is pushing it.
        passage.slides = !yielding.is_empty() && round < MOST_ROUNDS / 2;
        if !(passage.hold_by_all(&yielding) | passage.hold_by_firm(around, &firm)) {
            return (round > 0).then_some(passage.to);
        }
    }
    // Shifting cannot undo a turn that has taken one piece through a solid and held another back. Going nowhere can, or
    // going along with what moves.
    let [yielding, _] = passage.obstacles(around, down);
    let carried = yielding.iter().rev().filter(|path| path.moves()).map(|Trajectory { id, before, after, .. }| {
        let rotation = (after.rotation * before.rotation.conjugate() * from.rotation).normalize();
        (Pose { position: after.to_world(before.to_local(from.position)), rotation }, Some(*id))
    });
    for (to, carrier) in carried.chain([(from, None)]) {
        let mut trial = Passage { to, slides: true, is_pressed: true, ..passage };
        let [mut yielding, firm] = trial.obstacles(around, down);
        // Unless it slides along a wall, only rounding takes it any nearer to what carries it.
        if !trial.hold_by_firm(around, &firm) {
            yielding.retain(|path| Some(path.id) != carrier);
        }
        if !(trial.hold_by_all(&yielding) || trial.hold_by_firm(around, &firm)) {
            return Some(trial.to);
        }
    }
    // It is squeezed.
    for _ in 0..MOST_ROUNDS / 2 {
        let [_, firm] = passage.obstacles(around, down);
        if !passage.hold_by_firm(around, &firm) {
            return Some(passage.to);
        }
    }
    Some(from)
}

/// Lifts a ball that turns fast out of what it rolls on. The solver follows the point that touched at the start of the
/// tick, which soon turns away, so the ball would sink until it rolled on a smaller radius.
pub(super) fn lift_ball(
    ball: &mut rapier::RigidBody,
    middle: Vec3,
    radius: f32,
    (world, blocking): (&dyn Query, Layers),
    dt: f32,
) {
    let (pose, shape) = (convert::pose(ball), Shape::Capsule { radius, half_height: radius });
    if ball.angvel().length() * dt > FAST_TURN
        && let Some(overlap) = world.overlap(shape, pose.to_world(middle), blocking.into())
        && world.ray(pose.to_world(middle), overlap.normal * overlap.depth, blocking.into()) == Sweep::Clear
    {
        ball.set_translation(pose.position + overlap.normal * overlap.depth, false);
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
        assert_eq!(free_part(&ball, from, vec3(2.0, -0.4 * GAP, 0.0), (&world, Layers::SOLID)), None);
        let free = free_part(&ball, from, vec3(4.0, -0.4 * GAP, 0.0), (&world, Layers::SOLID)).unwrap().0;
        assert!((4.0 * free - 2.9).abs() < 1e-3, "{free}");
    }
}
