//! Cameras, judged by geometry that shares nothing with their sweep; and the link and the seat that show them.

mod allocation;
mod comfort;
mod framing;
mod in_motion;
mod judge;
mod lag;
mod link;
mod rigs;
mod scenarios;
mod seat;
mod world;
