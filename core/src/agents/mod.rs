//! Routes through a level, and the minds that follow them.
//!
//! A [`Mind`] presses the keys that a player would: it gives an [`Intent`](crate::bodies::Intent) and turns the gaze.
//! [`Routes`] are found by running the character's own movement, so each link has been travelled before it is used.

mod course;
mod crowd;
mod mind;
mod overland;
mod pilot;
mod planner;
mod routes;
mod search;
mod settings;
mod signposts;
mod survey;
mod travel;
mod trial;

pub(crate) use course::{Course, Device};
pub(crate) use crowd::{Crowd, Neighbour};
pub use mind::{Activity, Mind};
pub(crate) use mind::{Sighting, Situation, think};
pub(crate) use planner::{Budget, Planner};
pub use routes::{Routes, Way};
pub use settings::{Goal, MindSettings, Reaction};
