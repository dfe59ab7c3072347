//! What users hand us: maps, outlines, and the files that they type.

mod maps;
mod shapes;
mod typed;
