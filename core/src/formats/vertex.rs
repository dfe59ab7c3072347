//! A corner of what is drawn.

use glam::{Vec2, Vec3, Vec4};

/// A corner of a drawn triangle. Its 44 bytes are laid out in this order, for a GPU to take as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vertex {
    /// Metres.
    pub position: Vec3,
    /// Texture coordinates. (0, 0) is the top left of the image.
    pub uv: Vec2,
    /// The same for the lightmap.
    pub lightmap_uv: Vec2,
    /// A unit vector, or zero.
    pub normal: Vec3,
    /// Red, green, blue and alpha.
    pub colour: [u8; 4],
}

impl Vertex {
    /// White, and with no lightmap coordinates.
    #[inline]
    pub(crate) fn white(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, lightmap_uv: Vec2::ZERO, colour: [255; 4] }
    }
}

/// Bytes from 0 to 255 for channels from 0 to 1.
pub(crate) fn colour_bytes(colour: Vec4) -> [u8; 4] {
    (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}
