//! What the targets for game data share with the seeded tests of `tests/tests/files/maps`.

#[path = "../../../core/src/formats/bsp/builder.rs"]
mod builder;
#[path = "../../tests/files/maps/exercise.rs"]
pub mod exercise;

// The builder is the core's own, and finds these at the root of its crate.
use gardariki_core::{glam, math};
