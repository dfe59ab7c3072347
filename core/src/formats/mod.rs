//! Bytes to plain data: maps, shader scripts, images, and the archives and folders that games keep them in.

#[cfg(feature = "files")]
pub(crate) mod appender;
pub(crate) mod bsp;
#[cfg(feature = "files")]
pub(crate) mod disk;
pub(crate) mod editor_map;
mod entities;
pub(crate) mod fields;
pub(crate) mod game_files;
pub(crate) mod image;
pub(crate) mod md3;
pub(crate) mod mesh;
pub(crate) mod mesh_file;
#[cfg(feature = "files")]
mod output;
pub(crate) mod patch;
pub(crate) mod shader;
pub(crate) mod stored;
pub mod text;
pub(crate) mod tokens;
mod vertex;
pub(crate) mod wad;
#[cfg(feature = "files")]
pub(crate) mod watch;

pub(crate) use bsp::Bsp;
pub use bsp::BspError;
#[cfg(feature = "cli")]
pub use disk::read_argument;
#[cfg(feature = "files")]
pub use disk::write_atomically;
pub use entities::MapEntity;
pub use game_files::{FileError, GameFiles};
pub use image::Image;
pub use md3::ModelError;
pub use mesh::Mesh;
#[doc(hidden)]
pub use mesh_file::marks;
#[cfg(feature = "files")]
pub use output::Output;
pub use vertex::Vertex;
pub(crate) use vertex::colour_bytes;
