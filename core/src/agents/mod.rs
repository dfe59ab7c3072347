//! Routes through a level, and the minds that follow them.
//!
//! A [`Mind`] presses the keys that a player would: it gives an [`Intent`](crate::bodies::Intent) and turns the gaze.
//! [`Routes`] are found by running the character's own movement, so each link has been travelled before it is used.

mod crowd;
mod dry_run;
mod mind;
mod overland;
mod planner;
mod precomputed;
mod routes;
mod search;
mod settings;
mod steering;
mod survey;
mod survey_world;
mod travel;

pub(crate) use crowd::{Crowd, Neighbour};
pub use mind::{Activity, Mind};
pub(crate) use mind::{Sighting, Situation, think};
pub(crate) use planner::{Budget, Planner};
pub use routes::{Routes, Way};
pub use settings::{Goal, MindSettings, Reaction};
pub(crate) use survey_world::{Device, SurveyWorld};
