//! Levels of triangles: glTF, OBJ and height maps.

#[cfg(target_os = "linux")]
mod commands;
mod copies;
pub mod fixture;
mod gltf;
mod marks;
mod obj;
mod physics;
pub mod pictures;
mod placing;
mod posing;
mod probe;
mod samples;
mod start;
