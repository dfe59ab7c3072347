//! Collision and characters from outside: the command line, real maps, and ioquake3 as the referee.

mod commands;
mod playing;
mod refereed;
