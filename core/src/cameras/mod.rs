//! Cameras that follow smoothly and never see through a wall.
//!
//! A [`Camera`] goes through four stages each tick, and each is also a plain function: the rig ([`Boom::place`]), lag
//! ([`Lag::follow`]), clearance ([`clear_by_sweep`], [`clear_by_corner_rays`], [`Recovery::allow`]) and [`aim`].
//! Clearance moves the eye along the line to its target, so aiming before or after it gives the same turn.

mod camera;
mod clearance;
mod lag;
mod lens;
mod rail;
mod rig;
mod settings;
mod shake;
mod shot;
mod update;

pub use camera::{Camera, CameraCommand, Target};
pub(crate) use clearance::near_volume;
pub use clearance::{Allowance, Clearance, Cleared, Obstacles, Recovery, Status, clear_by_corner_rays, clear_by_sweep};
pub use lag::{Inertia, Lag, Lagging, SpeedLimit};
pub use lens::{CameraPose, Lens};
pub use rail::Rail;
pub use rig::{Boom, Fixed, Flight, FlightCollision, Overhead, Recentre, Rig, aim};
pub use settings::CameraSettings;
pub use shake::Shake;
pub use shot::Shot;
pub use update::update_camera;

/// The part of a difference that is left after `dt` seconds, when it falls to 1/e in `seconds`.
fn decay(seconds: f32, dt: f32) -> f32 {
    if seconds > 0.0 { libm::expf(-dt / seconds) } else { 0.0 }
}

/// Eases `from` towards `to`, and arrives: the last stretch is covered at `least_speed` a second.
fn approach(from: f32, to: f32, seconds: f32, least_speed: f32, dt: f32) -> f32 {
    if from == to {
        return to;
    }
    let gap = (from - to).abs();
    let left = (gap * decay(seconds, dt)).min(gap - least_speed * dt).max(0.0);
    to + left.copysign(from - to)
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
pub(crate) fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    if value >= high {
        return 1.0;
    }
    let part = (value - low).max(0.0) / (high - low).max(f32::MIN_POSITIVE);
    part * part * (3.0 - 2.0 * part)
}
