//! The C library. `include/gardariki.h` is generated from this crate, and opens with the rules that every call keeps.
//!
//! A pointer to one value arrives as an `Option` of a reference, which has the same layout, so only arrays, texts and
//! settings need `unsafe`. That pointers are valid is the caller's side of the contract.

#![expect(unsafe_code, reason = "C hands over raw pointers, and finds functions by their unmangled names")]
#![expect(clippy::missing_safety_doc, reason = "the header states the one contract that all functions share")]

mod boundary;
mod camera;
mod character;
mod entities;
mod events;
mod geometry;
mod handles;
mod outline;
mod saves;
mod settings;
mod simulation;
mod status;
mod world;

pub use camera::*;
pub use character::*;
pub use entities::*;
pub use events::*;
pub use geometry::*;
pub use outline::*;
pub use saves::*;
pub use settings::*;
pub use simulation::*;
pub use status::*;
pub use world::*;
