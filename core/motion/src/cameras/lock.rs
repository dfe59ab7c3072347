//! A lock-on: keeping a second point in the picture with the target.

use glam::Vec3;

use super::{
    CameraSettings, Rig, Target,
    camera::State,
    easing::{approach, decay},
};
use crate::math::{Gaze, sin_cos, wrap_degrees};

/// Seconds in which two thirds of a turn is made, and degrees a second that are followed without lag.
const SECONDS: f32 = 0.12;
const SLOWEST: f32 = 120.0;
/// The part of the field of view by which a boom looks down on the line between the two. Seen from behind the target,
/// the other is never further than this from the middle of the picture, however long the boom is.
const OVERLOOK: f32 = 0.3;
/// The part of the picture that the two may span from above.
const SPAN: f32 = 0.8;

/// The gaze of a rig that turns round the target, where `own` is what it would be without a lock.
pub(super) fn gaze(settings: &CameraSettings, state: &mut State, target: &Target, own: Gaze, dt: f32) -> Gaze {
    if target.other.is_none() && !state.locked {
        return own;
    }
    let last = if state.continuous { state.now.gaze } else { own };
    let goal = target.other.map_or(own, |other| {
        let way = state.now.orientation.conjugate() * (other - target.eye);
        // Straight above or below, any heading frames it.
        let yaw = if way.with_y(0.0).length() < 0.05 * way.y.abs() + 0.01 { last.yaw } else { Gaze::along(way).yaw };
        let pitch = Gaze::along(way).pitch;
        settings
            .rig
            .boom()
            .map_or(Gaze { yaw, pitch }, |boom| boom.limit(Gaze { yaw, pitch: pitch - OVERLOOK * settings.lens.fov }))
    });
    let left = |degrees: f32| if state.continuous { approach(degrees, 0.0, SECONDS, SLOWEST, dt) } else { 0.0 };
    let (yaw, pitch) = (left(wrap_degrees(last.yaw - goal.yaw)), left(last.pitch - goal.pitch));
    state.locked = target.other.is_some() || (yaw, pitch) != (0.0, 0.0);
    Gaze { yaw: goal.yaw + yaw, pitch: goal.pitch + pitch }
}

/// Metres from the target to where a fixed, rail or overhead rig looks: half way to the other.
pub(super) fn between(rig: &Rig, state: &mut State, target: &Target, dt: f32) -> Vec3 {
    let other = target.other.filter(|_| matches!(rig, Rig::Fixed(_) | Rig::Rail(_) | Rig::Overhead(_)));
    let goal = other.map_or(Vec3::ZERO, |other| (other - target.eye) / 2.0);
    let near = !state.continuous || state.between.abs_diff_eq(goal, 1e-3);
    state.between = if near { goal } else { goal + (state.between - goal) * decay(SECONDS, dt) };
    state.between
}

/// The shortest boom from which both ends of `between` are in the picture.
pub(super) fn least_distance(settings: &CameraSettings, between: Vec3) -> f32 {
    if between == Vec3::ZERO {
        return 0.0;
    }
    between.length() / (sin_cos(SPAN * settings.lens.fov / 2.0).0 * settings.lens.aspect.min(1.0))
}
