//! Uses every public item of each release: its path, its signature, its fields and its traits. Nothing here runs.
#![allow(warnings, clippy::all)]

use gardariki_core as g;

include!("first/bare.rs");
#[cfg(feature = "default")]
include!("first/default.rs");
#[cfg(feature = "default")]
include!("first/cli.rs");

include!("second/bare.rs");
#[cfg(feature = "default")]
include!("second/default.rs");
#[cfg(feature = "default")]
include!("second/cli.rs");

// The motion crate's items are at the same paths in both crates.
include!("second/motion.rs");
mod motion {
    use gardariki_motion as g;

    include!("second/motion.rs");
}

const _: &[(&str, &str)] = gardariki_scenes::ALL;

/// The core turns on all of glam's types, and their conversions.
fn glam_is_whole(vector: g::glam::U8Vec2, world: g::hecs::World) -> (impl serde::Serialize, hecs::World) {
    (glam::U8Vec2::from(vector), world)
}
