//! The built-in scenes, their light, and the figures that walk in them.

mod animation;
mod fixture;
mod light;
mod models;
mod scenes;
mod town;
mod walker;
