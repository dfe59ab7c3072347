//! Uses every public item of each release: its path, its signature, its fields and its traits. Nothing here runs.
#![allow(warnings, clippy::all)]

use gardariki_core as g;

include!("first/bare.rs");
#[cfg(feature = "default")]
include!("first/default.rs");
#[cfg(feature = "default")]
include!("first/cli.rs");

const _: &[(&str, &str)] = gardariki_scenes::ALL;

/// The core turns on all of glam's types, and their conversions.
fn glam_is_whole(vector: g::glam::U8Vec2, world: g::hecs::World) -> (impl serde::Serialize, hecs::World) {
    (glam::U8Vec2::from(vector), world)
}
