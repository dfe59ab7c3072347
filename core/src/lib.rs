//! A data-oriented simulation core: bodies, cameras, a BSP world and fast collision. It knows no renderer.
//!
//! Units are metres and seconds. Space is right-handed with +Y up. Yaw 0 faces -Z and positive yaw turns left;
//! positive pitch looks up. Angles are degrees.
//!
//! Each module uses only those declared above it.

// Files are read whole, though only front-ends use what they say of looks.
#![cfg_attr(not(feature = "frontend"), allow(dead_code, unused_imports))]

pub use glam;
pub use hecs;

#[doc(inline)]
pub use gardariki_motion::{axes, cameras, collision, feet, math};

use gardariki_motion::internal;

/// This is the npm package's small module, which has no files, scenes, bots or rigid bodies. Its simulation asks this
/// on the ways into those, so that the linker can drop them.
const LEAN: bool = cfg!(all(feature = "_lean", target_family = "wasm"));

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

#[cfg(feature = "frontend")]
pub mod view;

#[cfg(feature = "frontend")]
pub mod controls;

#[cfg(feature = "frontend")]
pub mod link;
