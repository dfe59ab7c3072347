//! Rigid bodies: what they are made of, and the solver that moves them.
//!
//! The descriptions exist in every build. The solver is rapier, behind the `rigid` feature.

mod body;
#[cfg(feature = "rigid")]
mod contacts;
#[cfg(feature = "rigid")]
mod convert;
#[cfg(feature = "rigid")]
mod ground;
mod joint;
#[cfg(feature = "rigid")]
mod joints;
#[cfg(feature = "rigid")]
mod physics;
#[cfg(feature = "rigid")]
mod seams;
mod shape;
#[cfg(feature = "rigid")]
mod tunnelling;

pub use body::{Body, Contact, RigidBody};
#[cfg(feature = "rigid")]
pub(crate) use contacts::Touch;
pub(crate) use joint::JointState;
pub use joint::{Joint, JointKind, Motor};
#[cfg(feature = "rigid")]
pub(crate) use physics::{BodyComponents, Physics, Surroundings, Walker};
pub use shape::{BodyShape, Part};
