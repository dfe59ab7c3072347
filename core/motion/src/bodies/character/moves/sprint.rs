//! Running faster while a key is held.

use glam::Vec3;

use super::{Move, Plan};
use crate::bodies::Ground;

/// A sprint starts on the ground, and lasts through a jump.
pub(super) fn steer(plan: &mut Plan) {
    let (character, drive) = (&plan.character, &plan.request.drive);
    let able = character.ground == Ground::Ground || (plan.was(Move::Sprint) && plan.is_falling_free());
    let wanted = plan.request.intent.sprint && plan.wish != Vec3::ZERO && !character.crouched;
    if wanted && able && drive.velocity.is_none() && plan.settings.sprint_speed > 0.0 {
        plan.request.drive.speed = Some(plan.settings.sprint_speed.max(drive.speed.unwrap_or(plan.settings.speed)));
        plan.keep(Move::Sprint);
    }
}
