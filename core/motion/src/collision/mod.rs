//! Questions about solid space, and fast answers to them.
//!
//! [`Query`] is all that characters and cameras know of a world. [`StaticSet`] answers it for what never moves,
//! [`DynamicSet`] for what does, and [`Space`] for both at once.

mod cast;
mod collider;
mod convex;
mod distance;
pub(crate) mod dynamic_set;
mod finish;
mod grid;
#[cfg(feature = "parry")]
mod hull;
mod lanes;
mod layers;
mod mesh;
mod packed;
mod partition;
mod planes;
mod polytope;
pub(crate) mod query;
pub(crate) mod several;
pub(crate) mod space;
pub(crate) mod static_set;
#[cfg(all(test, feature = "parry"))]
mod tests;
mod tree;
mod triangles;
mod wrapping;

pub use collider::{Collider, Piece};
pub use convex::Convex;
pub use dynamic_set::{DynamicSet, Member, Neighbours, Velocity};
pub use finish::Finish;
pub use layers::{Layers, Material, SurfaceFlags};
pub use mesh::{Mesh, MeshError, PlacedMesh, TriangleCache};
pub use planes::Plane;
pub use query::{Filter, GAP, Hit, Id, Overlap, Query, Shape, SolidId, Sweep};
pub use space::{Space, Surrounding};
pub use static_set::{StaticMesh, StaticSet, StaticSolid};
