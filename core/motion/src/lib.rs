//! A character controller, cameras, foot placement, and the collision that they stand on. It has no ECS, files or threads.
//!
//! Units are metres and seconds. Space is right-handed with +Y up. Yaw 0 faces -Z and positive yaw turns left;
//! positive pitch looks up. Angles are degrees.
//!
//! `examples/walk.rs` builds a world, and walks and films a character in it.

pub use glam;

pub mod math;

pub mod axes;

pub mod collision;

pub mod bodies;

pub mod cameras;

pub mod feet;

#[doc(hidden)]
pub mod internal;
