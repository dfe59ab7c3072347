//! Cameras that follow smoothly and never see through a wall.
//!
//! A [`Camera`] goes through four stages each tick, and each is also a plain function: the rig ([`Boom::place`]), lag
//! ([`Lag::follow`]), clearance ([`clear_by_sweep`], [`clear_by_corner_rays`], [`Recovery::allow`]) and [`aim`].
//! Before clearance, [`Framing`] says where the target is in the picture, and [`Comfort`] plans a smooth way for the eye.

mod camera;
pub(crate) mod clearance;
mod comfort;
pub(crate) mod easing;
mod framing;
mod hiding;
mod lag;
mod lens;
mod lock;
mod rail;
mod rig;
mod rig_state;
mod settings;
mod shake;
mod shot;
mod steering;
mod update;
mod zones;

pub use camera::{Camera, CameraCommand, Target};
pub use clearance::{
    Allowance, Clearance, Cleared, Obstacles, Recovery, Status, clear_by_corner_rays, clear_by_sweep, near_volume,
};
pub use comfort::Comfort;
pub use framing::{Framing, Group, GroupMember, Key, Response};
pub use hiding::Hiding;
pub use lag::{Inertia, Lag, Lagging, SpeedLimit};
pub use lens::{CameraPose, Lens};
pub use lock::LockOn;
pub use rail::Rail;
pub use rig::{Boom, Fixed, Flight, FlightCollision, Overhead, Recentre, Rig, aim};
pub use rig_state::Shot;
pub use settings::CameraSettings;
pub use shake::Shake;
pub use steering::Steering;
pub use update::update_camera;
pub use zones::{Region, Zone};
