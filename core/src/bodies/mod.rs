//! Characters, probe rigs, movers, triggers and rigid bodies.
//!
//! All of it is plain data. [`move_character`] is a pure function over [`Query`](crate::collision::Query), so a host
//! can call it on its own geometry.

mod mover;
mod rigid;
mod trigger;

#[doc(inline)]
pub use gardariki_motion::bodies::*;
pub use mover::{Motion, Mover, Stop};
pub(crate) use rigid::JointState;
pub use rigid::{Body, BodyShape, Contact, Joint, JointKind, Motor, Part, RigidBody};
#[cfg(feature = "rigid")]
pub(crate) use rigid::{BodyComponents, Physics, Surroundings, Touch, Walker};
pub(crate) use trigger::Firing;
pub use trigger::{Effect, Trigger};

pub(crate) type Trajectory = crate::internal::Trajectory<Mover>;
pub(crate) type Trajectories = crate::internal::Trajectories<Mover>;
