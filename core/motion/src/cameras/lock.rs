//! A lock-on: keeping a second point in the picture with the target.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Camera, CameraSettings, Rig, Target,
    camera::State,
    easing::{approach, decay},
};
use crate::{
    collision::{Query, SolidId, Sweep},
    math::{Gaze, wrap_degrees},
};

/// How a camera locks on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LockOn {
    /// Degrees a second at which a lock turns it at most; 360 by default.
    pub turn_speed: f32,
    /// Metres from its target within which something can be chosen; 25 by default.
    pub reach: f32,
}

impl Default for LockOn {
    fn default() -> Self {
        Self { turn_speed: 360.0, reach: 25.0 }
    }
}

impl Camera {
    /// What a player would lock on to, among some solids with their middles: one within reach and in sight of the
    /// target, that is near to it, and near to the way that the camera looks.
    pub fn choose_lock(
        &self,
        world: &(impl Query + ?Sized),
        among: impl IntoIterator<Item = (SolidId, Vec3)>,
    ) -> Option<SolidId> {
        let (from, ahead, obstacles) = (self.state.now.eye, self.state.shot.pose.forward(), self.obstacles());
        let (filter, mut best) = (obstacles.filter(obstacles.layers), (f32::INFINITY, None));
        for (solid, middle) in among.into_iter().filter(|&(solid, _)| Some(solid) != obstacles.ignore) {
            let way = middle - from;
            let rank = (1.2 * way.length() - way.dot(ahead), Some(solid));
            let is_seen = || world.ray(from, way, filter.ignoring_all(&[solid])) == Sweep::Clear;
            if way.length() <= self.settings.lock.reach && rank < best && is_seen() {
                best = rank;
            }
        }
        best.1
    }
}

/// Seconds in which two thirds of a turn is made, and degrees a second that are followed without lag.
const SECONDS: f32 = 0.12;
const SLOWEST: f32 = 120.0;
/// The part of the field of view by which a boom looks down on the line between the two. Seen from behind the target,
/// the other is never further than this from the middle of the picture, however long the boom is.
const OVERLOOK: f32 = 0.3;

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
    let away = Vec2::new(wrap_degrees(last.yaw - goal.yaw), last.pitch - goal.pitch);
    let eased = away.map(|degrees| approach(degrees, 0.0, SECONDS, SLOWEST, dt));
    let left = if state.continuous { away.move_towards(eased, settings.lock.turn_speed * dt) } else { Vec2::ZERO };
    state.locked = target.other.is_some() || left != Vec2::ZERO;
    Gaze { yaw: goal.yaw + left.x, pitch: goal.pitch + left.y }
}

/// Metres from the target to where a rig looks: the middle of its group, or half way to the other if it cannot turn
/// round them.
pub(super) fn between(rig: &Rig, state: &mut State, target: &Target, dt: f32) -> Vec3 {
    let other = target.other.filter(|_| !rig.is_turned()).map(|other| (other - target.eye) / 2.0);
    let group = target.group.filter(|_| !matches!(rig, Rig::FirstPerson | Rig::Free(_)));
    let goal = group.map(|group| group.centre - target.eye).or(other).unwrap_or_default();
    let near = !state.continuous || state.between.abs_diff_eq(goal, 1e-3);
    state.between = if near { goal } else { goal + (state.between - goal) * decay(SECONDS, dt) };
    state.between
}
