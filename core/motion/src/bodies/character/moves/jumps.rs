//! Jumps in the air, short jumps, and a limit on falling.

use glam::Vec3;

use super::{Move, Plan};

/// Whether jump has just gone down, too late for an ordinary jump.
pub(super) fn is_pressed(plan: &Plan) -> bool {
    plan.request.intent.jump && !plan.character.moves.jump_held && plan.character.jump_allowed <= plan.request.dt
}

/// Uses the press for a jump at a level velocity. It never slows a rise.
pub(super) fn leap(plan: &mut Plan, level: Vec3, kind: Move) {
    let character = &mut *plan.character;
    character.velocity =
        level.with_y(character.velocity.y.max(character.inherited_velocity().y + plan.settings.jump_speed));
    (character.jump_spent, character.jump_wanted) = (true, 0.0);
    plan.begin(kind);
}

/// A press while it rises faster than a jump would add nothing, so that spends none.
pub(super) fn in_air(plan: &mut Plan) {
    let rise = plan.character.velocity.y - plan.character.inherited_velocity().y;
    if rise < plan.settings.jump_speed && u32::from(plan.character.moves.air_jumps) < plan.settings.air_jumps {
        plan.character.moves.air_jumps += 1;
        leap(plan, plan.character.velocity, Move::AirJump);
    }
}

/// Letting go of jump on the way up takes part of the speed that is left.
pub(super) fn cut_short(plan: &mut Plan) {
    let character = &mut *plan.character;
    if !plan.request.intent.jump && std::mem::take(&mut character.moves.rising) {
        let loss = (character.velocity.y - character.inherited_velocity().y) * plan.settings.jump_cut;
        if loss > 0.0 {
            character.velocity.y -= loss;
            plan.begin(Move::ShortJump);
        }
    }
}

/// Holds its metres a second upwards to `least` or more.
pub(super) fn limit_fall(plan: &mut Plan, least: Option<f32>, kind: Move) {
    let (dt, pull) = (plan.request.dt, plan.settings.gravity * plan.request.dt);
    if let Some(least) = least.filter(|&least| plan.character.velocity.y - pull < least) {
        // The tick will subtract gravity and move it at the mean of the two speeds, so both are offset here.
        plan.character.velocity.y = least + pull;
        plan.request.drive.displacement.y -= pull / 2.0 * dt;
        plan.keep(kind);
    }
}
