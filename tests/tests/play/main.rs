//! Characters, cameras, bots and figures in play.

mod agents;
mod bodies;
mod cameras;
mod counting;
mod figures;
mod moves;
mod promises;
mod worlds;
