//! Rigid bodies: what they are made of, and the solver that moves them.
//!
//! The descriptions exist in every build. The solver is rapier, behind the `rigid` feature.

mod body;
#[cfg(feature = "rigid")]
mod contacts;
#[cfg(feature = "rigid")]
mod convert;
#[cfg(feature = "rigid")]
mod physics;
mod shape;

pub use body::{Body, Contact, RigidBody};
#[cfg(feature = "rigid")]
pub(crate) use contacts::Touch;
#[cfg(feature = "rigid")]
pub(crate) use physics::{Free, Guided, Physics, Surroundings, Walker};
pub use shape::{BodyShape, Part};
