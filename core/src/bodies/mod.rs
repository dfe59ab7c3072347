//! Characters, probe rigs, movers, triggers and rigid bodies.
//!
//! All of it is plain data. [`move_character`] is a pure function over [`Query`](crate::collision::Query), so a host
//! can call it on its own geometry.

mod mover;
mod riding;
mod rigid;
mod trajectory;
mod trigger;

#[doc(inline)]
pub use gardariki_motion::bodies::*;
pub use mover::{Motion, Mover, Stop};
pub(crate) use riding::{Carrier, carried_between, follow, still_carries};
pub use rigid::{Body, BodyShape, Contact, Joint, JointKind, Motor, Part, RigidBody};
#[cfg(feature = "rigid")]
pub(crate) use rigid::{BodyComponents, Physics, Surroundings, Touch, Walker, depth, kept_out};
pub(crate) use rigid::{Hold, JointState, middle};
pub(crate) use trajectory::{Trajectories, Trajectory, velocity_between};
pub(crate) use trigger::Firing;
pub use trigger::{Effect, Trigger};
