//! The window as its users meet it, and the drawing of real maps.

mod command_line;
mod maps;
mod playing;
