//! Sliding down a wall, and jumping off it.

use super::{super::sensor::MOST_LEAN, Move, Plan, jumps};
use crate::collision::Sweep;

/// Metres from a wall within which it can be jumped off.
const REACH: f32 = 0.15;

/// Pushing at a wall slows a fall along it. One that leans is touched only now and then, so it is felt for.
pub(super) fn slide(plan: &mut Plan) {
    let (character, settings) = (&*plan.character, plan.settings);
    if settings.wall_slide_speed == 0.0 || character.wall.is_none() && !plan.was(Move::WallSlide) {
        return;
    }
    let reach = character.wall.map_or(plan.wish, |wall| -wall).with_y(0.0).normalize_or_zero() * (3.0 * REACH);
    if let Sweep::Hit(wall) =
        plan.world.sweep(character.shape(settings), character.centre, reach, settings.collides_with.into())
        && (wall.normal.y.abs() < MOST_LEAN
            && wall.normal.dot(plan.wish) < -0.1
            && -wall.normal.dot(reach) * wall.fraction < REACH)
    {
        jumps::limit_fall(plan, Some(wall.velocity.y - settings.wall_slide_speed), Move::WallSlide);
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
