//! Questions about solid space, and fast answers to them.

mod layers;
mod query;

pub use layers::{Layers, SurfaceFlags};
pub use query::{Filter, GAP, Hit, Id, Overlap, Query, Shape, SolidId, Sweep};
