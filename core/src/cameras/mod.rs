//! Cameras that follow smoothly and never see through a wall.

mod lens;

pub use lens::{CameraPose, Lens};
