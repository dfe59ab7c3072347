//! Rigid bodies: what they are made of, and the solver that moves them.
//!
//! The descriptions exist in every build. The solver is rapier, behind the `rigid` feature.

mod body;
#[cfg(feature = "rigid")]
mod buoyancy;
#[cfg(feature = "rigid")]
mod clusters;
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
mod manifolds;
#[cfg(feature = "rigid")]
mod patches;
#[cfg(feature = "rigid")]
mod physics;
#[cfg(feature = "rigid")]
mod piles;
#[cfg(feature = "rigid")]
mod polytope;
#[cfg(feature = "rigid")]
mod seams;
mod shape;
#[cfg(feature = "rigid")]
mod sweeps;
#[cfg(feature = "rigid")]
mod tunnelling;
#[cfg(feature = "rigid")]
mod walkers;

pub(crate) use body::Hold;
pub use body::{Body, Contact, RigidBody};
pub(crate) use joint::JointState;
pub use joint::{Joint, JointKind, Motor};
pub(crate) use shape::middle;
pub use shape::{BodyShape, Part};
#[cfg(feature = "rigid")]
pub(crate) use {
    contacts::Touch,
    physics::{BodyComponents, Physics, Surroundings},
    shape::depth,
    tunnelling::kept_out,
    walkers::Walker,
};
