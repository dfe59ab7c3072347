//! A data-oriented simulation core: bodies, cameras, a BSP world and fast collision. It knows no renderer.
//!
//! Units are metres and seconds. Space is right-handed with +Y up. Yaw 0 faces -Z and positive yaw turns left;
//! positive pitch looks up. Angles are degrees.
//!
//! Each module uses only those declared above it.

pub use glam;
pub use hecs;

#[doc(inline)]
pub use gardariki_motion::{axes, cameras, collision, math};

use gardariki_motion::internal;

pub mod formats;

pub mod outline;

pub mod level;

pub mod bodies;

pub mod agents;

pub mod animation;

pub mod scene;

pub mod simulation;

pub mod save;

pub mod prediction;

pub mod audit;

pub mod view;

pub mod controls;

pub mod link;
