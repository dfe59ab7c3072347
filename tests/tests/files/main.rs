//! What users hand us: maps, outlines, and the files that they type.

mod editors;
mod maps;
mod meshes;
mod shapes;
mod typed;

// The map builder is the core's own, and names these from the root.
use gardariki_core::{glam, math};
