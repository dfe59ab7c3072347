//! The C library. `include/gardariki.h` is generated from this crate, and opens with the rules that every call keeps.
//!
//! A pointer to one value arrives as an `Option` of a reference, which has the same layout, so only arrays, texts and
//! settings need `unsafe`. That pointers are valid is the caller's side of the contract.

#![expect(unsafe_code, reason = "C hands over raw pointers, and finds functions by their unmangled names")]
#![expect(clippy::missing_safety_doc, reason = "the header states the one contract that all functions share")]

mod bodies;
mod boundary;
mod camera;
mod character;
mod devices;
mod entities;
mod events;
mod feet;
mod figures;
mod filming;
mod game;
mod geometry;
mod gravity;
mod handles;
mod joints;
mod meshes;
mod moves;
mod netcode;
mod outline;
mod replays;
mod routes;
mod rules;
mod saves;
mod senses;
mod settings;
mod simulation;
mod status;
mod streaming;
mod sweeps;
mod world;

pub use bodies::*;
pub use camera::*;
pub use character::*;
pub use devices::*;
pub use entities::*;
pub use events::*;
pub use feet::*;
pub use figures::*;
pub use filming::*;
pub use game::*;
pub use geometry::*;
pub use gravity::*;
pub use joints::*;
pub use meshes::*;
pub use moves::*;
pub use netcode::*;
pub use outline::*;
pub use replays::*;
pub use routes::*;
pub use rules::*;
pub use saves::*;
pub use senses::*;
pub use settings::*;
pub use simulation::*;
pub use status::*;
pub use streaming::*;
pub use sweeps::*;
pub use world::*;
