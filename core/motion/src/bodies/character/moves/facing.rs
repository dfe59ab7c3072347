//! A facing apart from the gaze, and turning with the floor.

use glam::Vec3;

use super::{Move, Plan};
use crate::{
    bodies::Character,
    collision::{SolidId, Sweep},
    math::{Gaze, wrap_degrees},
};

/// Degrees a second. Slower turning of a floor is only rounding.
const LEAST_SPIN: f32 = 0.2;

impl Character {
    /// The level unit vector that its body faces: the way that it last moved if it has a `turn_speed`, else its gaze's.
    pub fn facing(&self) -> Vec3 {
        self.orientation * Gaze { yaw: self.facing_yaw(), pitch: 0.0 }.forward()
    }

    /// The same in degrees, in its own frame.
    #[inline]
    pub fn facing_yaw(&self) -> f32 {
        self.moves.facing.unwrap_or(self.gaze.yaw)
    }
}

pub(super) fn turn(plan: &mut Plan) {
    let (drive, dt, mut yaw) = (plan.request.drive, plan.request.dt, plan.character.facing_yaw());
    if let Some(spin) = plan.settings.turns_with_floor.then(|| spin_of_floor(plan)).flatten() {
        plan.character.gaze.yaw = wrap_degrees(plan.character.gaze.yaw + spin * dt);
        yaw += spin * dt;
        plan.keep(Move::FloorTurn);
    }
    let most = plan.settings.turn_speed * dt;
    let way = drive.velocity.map_or(plan.wish, |velocity| velocity + drive.displacement / dt).with_y(0.0);
    if most > 0.0 && way.length() > 0.01 {
        let left = wrap_degrees(Gaze::along(way).yaw - yaw);
        yaw += left.clamp(-most, most);
        if left.abs() > most {
            plan.keep(Move::Turn);
        }
    }
    plan.character.moves.facing = (most > 0.0).then(|| wrap_degrees(yaw));
}

/// Degrees a second to the left, from the floor's velocity at two places under the hull.
fn spin_of_floor(plan: &Plan) -> Option<f32> {
    let (character, settings) = (&plan.character, plan.settings);
    let floor = character.floor.filter(|floor| !matches!(floor.solid, SolidId::Brush(_) | SolidId::Curve(_)))?;
    let (from, down) = (character.feet(settings) + Vec3::Y * settings.width, Vec3::NEG_Y * 2.0 * settings.width);
    let mut samples = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::ZERO].into_iter().filter_map(|way| {
        let offset = way * settings.width / 2.0;
        match plan.world.ray(from + offset, down, settings.met().into()) {
            Sweep::Hit(hit) if hit.solid == floor.solid => Some((offset, hit.velocity)),
            _ => None,
        }
    });
    let (one, other) = (samples.next()?, samples.next()?);
    let (apart, faster) = (other.0 - one.0, other.1 - one.1);
    Some((apart.cross(faster).y / apart.length_squared()).to_degrees()).filter(|spin| spin.abs() > LEAST_SPIN)
}
