//! The window as its users meet it, and the drawing of real maps.

mod maps;
