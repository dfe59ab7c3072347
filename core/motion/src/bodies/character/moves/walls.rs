//! Sliding down a wall, and jumping off it.

use super::{super::sensor::MOST_LEAN, Move, Plan, jumps};

/// Metres from a wall within which it can be jumped off.
const REACH: f32 = 0.15;

/// Pushing at a wall slows a fall.
pub(super) fn slide(plan: &mut Plan) {
    if plan.character.wall.is_some_and(|wall| wall.y.abs() < MOST_LEAN && wall.dot(plan.wish) < -0.1) {
        jumps::limit_fall(plan, plan.settings.wall_slide_speed, Move::WallSlide);
    }
}

/// It keeps its speed along the wall. False if there is none in reach.
pub(super) fn jump(plan: &mut Plan) -> bool {
    let speed = plan.settings.wall_jump_speed;
    let Some(wall) = (speed > 0.0).then(|| plan.sensor().wall(plan.world, REACH)).flatten() else { return false };
    let (away, velocity) = (wall.contact.normal.with_y(0.0).normalize(), plan.character.velocity);
    jumps::leap(plan, velocity + away * (speed + (wall.contact.velocity - velocity).dot(away)), Move::WallJump);
    true
}
