//! What any front-end draws.
//!
//! [`Visuals`] holds a level's triangles and textures. Given a camera and a [`DrawList`] of moving things, it makes
//! a [`Plan`] that a renderer draws from first batch to last, with no knowledge of maps or materials.

mod actors;
mod captions;
mod deform;
mod draw_list;
mod figures;
mod inspect;
mod instance;
mod layer;
#[cfg(feature = "threads")]
mod loader;
mod materials;
mod overlays;
#[cfg(feature = "cli")]
mod picture_args;
mod plan;
mod routes;
mod scenery;
mod sketch;
mod sky;
mod strokes;
mod subject;
mod textures;
mod timeline;
mod viewer;
mod visibility;
mod visuals;
#[cfg(all(test, feature = "images"))]
mod visuals_tests;
mod wardrobe;
mod wire;

pub use draw_list::{DrawList, Line, MeshDraw, ModelDraw, Point};
pub use figures::Model;
pub use instance::Instance;
pub use layer::{Haze, Layer, Ripple, Sheen};
#[cfg(feature = "threads")]
pub use loader::Loader;
pub use overlays::Overlay;
#[cfg(feature = "cli")]
pub use picture_args::PictureArgs;
pub use plan::{Batch, Plan};
pub use textures::Texture;
pub use viewer::{ViewInput, Viewer};
pub use visuals::Visuals;
pub(crate) use {
    captions::{player_name, player_number},
    routes::{ROUTES_LEGEND, ROUTES_RADIUS},
    sketch::Sketch,
    subject::home_camera,
    viewer::turned,
};

pub use crate::formats::{
    Mesh, Vertex,
    shader::{AlphaTest, Blend, Cull, Factor, UvSource},
};
