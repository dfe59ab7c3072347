//! Routes through a world that changes, and the minds that follow them.
//!
//! A [`Mind`] presses the keys that a player would: it gives an [`Intent`](crate::bodies::Intent) and turns the gaze.
//! Routes are surveyed a tile at a time, as searches come to them. A leap is a link only if the character's own movement
//! has made it. [`Routes`](crate::simulation::Routes) gives paths without a mind.

mod atlas;
mod chart;
mod crowd;
mod dry_run;
mod features;
mod footing;
mod graph;
mod ledger;
mod marks;
mod mind;
mod navigator;
mod path;
mod planning;
mod search;
mod settings;
mod site;
mod steering;
mod survey;
mod travel;

pub(crate) use atlas::Atlases;
pub(crate) use chart::Chart;
pub(crate) use crowd::{Crowd, Neighbour};
pub(crate) use features::{Device, Features};
pub(crate) use graph::{Graph, Place};
pub(crate) use ledger::{Budget, Ledger};
pub use marks::Mark;
pub use mind::{Activity, Mind};
pub(crate) use mind::{Situation, think};
pub(crate) use navigator::Navigator;
pub use path::{Corner, Path, Way};
pub use settings::{Goal, MindSettings, Reaction};
pub(crate) use site::{World, floor_below};
