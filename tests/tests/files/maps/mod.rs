//! Game data as people have it, and as nobody should: maps, archives, models, shader scripts and images.

#[path = "../../../../core/src/formats/bsp/builder.rs"]
mod builder;
mod characters;
mod exercise;
mod fixture;
mod images;
#[cfg(target_os = "linux")]
mod limits;
#[expect(dead_code, reason = "the tests of figures use the rest")]
#[path = "../../play/figures/fixture.rs"]
mod models;
mod mutated;
mod ordinary;
#[path = "../../play/figures/puppet.rs"]
mod puppet;

use crate::meshes::fixture as gltf;
