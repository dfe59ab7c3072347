//! Climbing onto a ledge.

use glam::Vec3;

use super::{Move, Plan};

/// Starts a mantle while forward and jump are held at a ledge, or goes on with one. False if there is none.
pub(super) fn steer(plan: &mut Plan) -> bool {
    if plan.was(Move::Mantle) && plan.character.moves.way != Vec3::ZERO {
        plan.keep(Move::Mantle);
        let turned = plan.character.hold_on(plan.request.dt);
        plan.character.moves.way = turned * plan.character.moves.way;
    } else if !start(plan) {
        return false;
    }
    // Straight up, and then across.
    let (character, drive) = (&mut *plan.character, &mut plan.request.drive);
    let way = &mut character.moves.way;
    let leg = if way.y > 0.0 { Vec3::Y * way.y } else { *way };
    let step = leg.clamp_length_max(plan.settings.mantle_speed * plan.request.dt);
    *way -= step;
    (drive.velocity, drive.displacement, drive.weightless) = (Some(Vec3::ZERO), step, true);
    // It keeps the size for which there was room, and does not jump again on top.
    plan.request.intent.crouch = character.crouched;
    (character.jump_spent, character.jump_wanted) = (true, 0.0);
    true
}

fn start(plan: &mut Plan) -> bool {
    if !(plan.request.intent.jump && plan.settings.mantle_height > 0.0 && plan.wish.length() > 0.1) {
        return false;
    }
    let Some(ledge) = plan.sensor().ledge(plan.world, plan.wish, plan.settings.mantle_height) else { return false };
    let Some(way) = ledge.way else { return false };
    plan.character.hang_on(ledge.top.solid, (ledge.top.velocity, ledge.spin), plan.request.dt);
    (plan.character.moves.way, plan.character.moves.rising) = (way, false);
    plan.begin(Move::Mantle);
    true
}
