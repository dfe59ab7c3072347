//! Shader scripts: how a map's surfaces are layered, blended and animated. Lengths here are in metres, with Y up.

mod blend;
mod directives;
mod library;
#[cfg(test)]
mod tests;
mod wave;

use glam::{Affine2, Vec2, Vec3};

pub use blend::{AlphaTest, Blend, Factor};
pub(crate) use library::Library;
pub(crate) use wave::{Wave, cycle};

/// Where a material comes in the order of drawing. Scripts may give any number.
pub(crate) mod sort {
    pub const PORTAL: f32 = 1.0;
    pub const OPAQUE: f32 = 3.0;
    /// Behind the opaque surfaces, but drawn after them, so that only the pixels they leave are paid for.
    pub const SKY: f32 = 3.5;
    pub const DECAL: f32 = 4.0;
    pub const SEE_THROUGH: f32 = 5.0;
    pub const FOG: f32 = 7.0;
    pub const BLENDED: f32 = 9.0;
}

/// Which side of a triangle is left out. The front is the side from which its corners go anticlockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cull {
    /// Only the front is drawn.
    #[default]
    Back,
    /// Only the back is drawn.
    Front,
    /// Both are drawn.
    None,
}

/// One material's script.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Script {
    pub stages: Vec<Stage>,
    pub deforms: Vec<Deform>,
    pub cull: Cull,
    pub sort: Option<f32>,
    pub decal: bool,
    pub no_mipmaps: bool,
    pub no_draw: bool,
    pub sky: Option<Sky>,
    /// The colour, and the metres of it that hide everything.
    pub fog: Option<(Vec3, f32)>,
    pub compiler: CompilerHints,
}

/// What a script tells the map compiler. Light is in that compiler's units.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CompilerHints {
    /// The words of its `surfaceparm` lines.
    pub parms: Vec<String>,
    /// The image that an editor shows, whose size texture coordinates are counted in.
    pub editor_image: Option<String>,
    /// The image whose colour its light has.
    pub light_image: Option<String>,
    pub surface_light: f32,
    pub sky_light: f32,
    /// Each one's red, green, blue, brightness, bearing and elevation.
    pub suns: Vec<[f32; 6]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sky {
    /// What the names of six images start with.
    pub backdrop: Option<String>,
    /// Metres.
    pub cloud_height: f32,
}

/// The ending of each sky box image's name, and the directions of its middle, its right and its top.
pub(crate) const SKY_SIDES: [(&str, [Vec3; 3]); 6] = [
    ("rt", [Vec3::X, Vec3::Z, Vec3::Y]),
    ("lf", [Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y]),
    ("bk", [Vec3::NEG_Z, Vec3::X, Vec3::Y]),
    ("ft", [Vec3::Z, Vec3::NEG_X, Vec3::Y]),
    ("up", [Vec3::Y, Vec3::Z, Vec3::NEG_X]),
    ("dn", [Vec3::NEG_Y, Vec3::Z, Vec3::X]),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stage {
    pub map: Map,
    pub clamp: bool,
    pub blend: Option<Blend>,
    pub alpha_test: Option<AlphaTest>,
    pub depth_write: bool,
    pub depth_equal: bool,
    pub uv_source: UvSource,
    pub uv_changes: Vec<UvChange>,
    pub colour: ColourSource,
    pub alpha: AlphaSource,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Map {
    #[default]
    White,
    Lightmap,
    /// One image, or the frames of an animation.
    Images {
        names: Vec<String>,
        per_second: f32,
    },
}

/// Where a layer's texture coordinates come from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum UvSource {
    /// The vertex's `uv`.
    #[default]
    Texture,
    /// The vertex's `lightmap_uv`.
    Lightmap,
    /// With `r` the reflection of the way to the eye about the normal: `0.5 - (r.z, r.y) / 2`.
    Environment,
    /// The position's dot product with each of two vectors.
    Planes([Vec3; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum UvChange {
    Transform(Affine2),
    /// Repeats a second.
    Scroll(Vec2),
    /// Degrees a second.
    Rotate(f32),
    Stretch(Wave),
    Turbulence(Wave),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum ColourSource {
    #[default]
    White,
    Constant(Vec3),
    Wave(Wave),
    Vertex,
    OneMinusVertex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum AlphaSource {
    #[default]
    Opaque,
    Constant(f32),
    Wave(Wave),
    Vertex,
    OneMinusVertex,
    Specular,
    /// Opaque from this many metres.
    Distance(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Deform {
    /// Along the normal, with the phase raised by a point's dot product with `spread`.
    Wave {
        spread: Vec3,
        metres: Wave,
    },
    /// Along the normal, by `metres * sin(u * width + time * speed)`.
    Bulge {
        width: f32,
        metres: f32,
        speed: f32,
    },
    Move {
        direction: Vec3,
        wave: Wave,
    },
    /// Each quad faces the camera.
    Sprite,
    /// Each quad turns about its long axis to face the camera.
    AxialSprite,
}

impl Script {
    /// Whether it says how its surfaces look. One that only speaks to the map compiler leaves that to an image.
    pub fn is_complete(&self) -> bool {
        !self.stages.is_empty() || self.sky.is_some() || self.fog.is_some() || self.no_draw
    }

    /// The images that its stages name.
    pub fn images(&self) -> impl Iterator<Item = &String> {
        self.stages.iter().flat_map(|stage| if let Map::Images { names, .. } = &stage.map { &names[..] } else { &[] })
    }

    /// The script's own place in the order of drawing, or the one that its first stage implies.
    pub fn sort(&self) -> f32 {
        self.sort.unwrap_or(match self.stages.first() {
            _ if self.decal => sort::DECAL,
            None => sort::FOG,
            Some(Stage { blend: None, .. }) => sort::OPAQUE,
            Some(Stage { depth_write: true, .. }) => sort::SEE_THROUGH,
            Some(_) => sort::BLENDED,
        })
    }
}
