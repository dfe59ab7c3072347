//! The two programs, as a person uses them.

mod terminal;
mod window;
