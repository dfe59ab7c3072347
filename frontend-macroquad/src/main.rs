//! The simulation in a window.

fn main() {}
