//! The WebAssembly side of the npm package. `../src/module.ts` lists what it exports, and is its only caller.
//!
//! Whole numbers cross as arguments. All others cross in the mailbox, so that JavaScript never has to box one.

mod boundary;
mod cameras;
mod characters;
#[cfg(feature = "simulation")]
mod figures;
mod marks;
mod queries;
#[cfg(feature = "simulation")]
mod routes;
#[cfg(feature = "simulation")]
mod simulations;
mod solids;
#[cfg(feature = "simulation")]
mod stages;
mod worlds;
