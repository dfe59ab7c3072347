//! The built-in scenes, their light, and the figures that walk in them.

mod animation;
mod feet;
mod fixture;
#[path = "../../files/meshes/fixture.rs"]
mod gltf;
mod judge;
mod light;
mod models;
mod puppet;
mod rigged;
mod scenes;
mod town;
mod walker;
