//! Cameras that follow smoothly and never see through a wall.
//!
//! A [`Camera`] goes through four stages each tick, and each is also a plain function: the rig ([`Boom::place`]), lag
//! ([`Lag::follow`]), clearance ([`clear_by_sweep`], [`clear_by_corner_rays`], [`Recovery::allow`]) and [`aim`].
//! Clearance moves the eye along the line to its target, so aiming before or after it gives the same turn.

mod camera;
pub(crate) mod clearance;
pub(crate) mod easing;
mod lag;
mod lens;
mod lock;
mod rail;
mod rig;
mod rig_state;
mod settings;
mod shake;
mod shot;
mod update;

pub use camera::{Camera, CameraCommand, Target};
pub use clearance::{
    Allowance, Clearance, Cleared, Obstacles, Recovery, Status, clear_by_corner_rays, clear_by_sweep, near_volume,
};
pub use lag::{Inertia, Lag, Lagging, SpeedLimit};
pub use lens::{CameraPose, Lens};
pub use rail::Rail;
pub use rig::{Boom, Fixed, Flight, FlightCollision, Overhead, Recentre, Rig, aim};
pub use rig_state::Shot;
pub use settings::CameraSettings;
pub use shake::Shake;
pub use update::update_camera;
