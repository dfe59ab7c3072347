//! Collision and characters from outside: the command line, real maps, and ioquake3 as the referee.

mod allocation;
mod character;
mod commands;
mod playing;
mod refereed;
mod shortcuts;
mod triangles;
