//! Jumps in the air, short jumps, and a limit on falling.

use glam::Vec3;

use super::{Move, Plan};

/// Whether jump has just gone down, too late for an ordinary jump.
pub(super) fn is_pressed(plan: &Plan) -> bool {
    plan.request.intent.jump && !plan.character.moves.jump_held && plan.character.jump_allowed <= plan.request.dt
}

/// Uses the press for a jump at a level velocity.
pub(super) fn leap(plan: &mut Plan, level: Vec3, kind: Move) {
    let character = &mut *plan.character;
    character.velocity = level.with_y(character.inherited_velocity().y + plan.settings.jump_speed);
    (character.jump_spent, character.jump_wanted) = (true, 0.0);
    plan.begin(kind);
}

pub(super) fn in_air(plan: &mut Plan) {
    if u32::from(plan.character.moves.air_jumps) < plan.settings.air_jumps {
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

/// Holds a fall to `most` metres a second, unless that is zero.
pub(super) fn limit_fall(plan: &mut Plan, most: f32, kind: Move) {
    let (dt, least) = (plan.request.dt, plan.character.inherited_velocity().y - most);
    let pull = plan.settings.gravity * dt;
    if most > 0.0 && plan.character.velocity.y - pull < least {
        // The tick will subtract gravity and move it at the mean of the two speeds, so both are offset here.
        plan.character.velocity.y = least + pull;
        plan.request.drive.displacement.y -= pull / 2.0 * dt;
        plan.keep(kind);
    }
}
