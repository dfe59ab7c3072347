//! Cameras, judged by geometry that shares nothing with their sweep; and the link and the seat that show them.

mod judge;
mod lag;
mod rigs;
mod scenarios;
mod world;
