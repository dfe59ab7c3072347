//! A short, level burst of speed.

use glam::Vec3;

use super::{Move, Plan};
use crate::bodies::Ground;

/// Starts a dash on a new press, or goes on with one. False if there is none.
pub(super) fn steer(plan: &mut Plan) -> bool {
    let (settings, dt) = (plan.settings, plan.request.dt);
    if plan.was(Move::Dash) && plan.character.moves.way != Vec3::ZERO {
        plan.keep(Move::Dash);
    } else if !start(plan) {
        return false;
    }
    let way = &mut plan.character.moves.way;
    // A little more than a tick's travel is taken whole, so that rounding never adds a tick.
    let most = settings.dash_speed * dt;
    let step = if way.length() <= 1.001 * most || most == 0.0 { *way } else { way.clamp_length_max(most) };
    *way -= step;
    (plan.request.drive.velocity, plan.request.drive.weightless) = (Some(step / dt), true);
    true
}

fn start(plan: &mut Plan) -> bool {
    let (character, settings) = (&mut *plan.character, plan.settings);
    let ahead = if plan.wish == Vec3::ZERO { character.facing() } else { plan.wish };
    let ahead = plan.request.across.map_or(ahead, |across| ahead.reject_from_normalized(across)).with_y(0.0);
    let (state, aloft) = (&mut character.moves, matches!(character.ground, Ground::Air | Ground::Steep));
    let able = character.ground == Ground::Ground || (aloft && u32::from(state.air_dashes) < settings.air_dashes);
    let pressed = plan.request.intent.dash && !state.dash_held && settings.dash_speed > 0.0;
    if !(pressed && able && state.cooldown == 0.0 && ahead.length() > 1e-3) {
        return false;
    }
    state.way = ahead.normalize() * settings.dash_speed * settings.dash_time;
    (state.cooldown, state.rising) = (settings.dash_time + settings.dash_cooldown - plan.request.dt / 2.0, false);
    state.air_dashes += u8::from(aloft);
    plan.begin(Move::Dash);
    true
}

/// A dash leaves no more speed than the keys ask for.
pub(super) fn finish(plan: &mut Plan) {
    if plan.active.has(Move::Dash) && plan.character.moves.way == Vec3::ZERO {
        let inherited = plan.character.inherited_velocity();
        let own = (plan.character.velocity - inherited).clamp_length_max(plan.wish.length() * plan.settings.speed);
        plan.character.velocity = inherited + own;
    }
}
