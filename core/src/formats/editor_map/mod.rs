//! The `.map` files that TrenchBroom and Radiant save, as plain data in map units with Z up.

mod parse;

use glam::{DVec2, DVec3, DVec4};

use super::MapEntity;

/// Which games' conventions a map follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Quake,
    Quake2,
    Quake3,
}

#[derive(Debug, Default)]
pub(crate) struct MapFile {
    pub entities: Vec<Entity>,
    /// Each texture's name once, in lower case.
    pub textures: Vec<String>,
    /// `None` for faces with flags and nothing else to tell Quake 2 from Quake III by.
    pub family: Option<Family>,
    /// The line and the cause of each brush or patch that could not be read.
    pub skipped: Vec<(usize, String)>,
}

#[derive(Debug, Default)]
pub(crate) struct Entity {
    pub line: usize,
    pub keys: MapEntity,
    pub brushes: Vec<Brush>,
    pub patches: Vec<Patch>,
}

#[derive(Debug)]
pub(crate) struct Brush {
    pub line: usize,
    pub faces: Vec<Face>,
}

#[derive(Debug)]
pub(crate) struct Face {
    pub line: usize,
    /// On its plane, clockwise from outside.
    pub points: [DVec3; 3],
    pub texture: usize,
    pub mapping: Mapping,
    pub contents: u32,
    pub surface: u32,
    /// How brightly it shines, in Quake 2.
    pub value: f32,
    /// Whether those three are written. If not, Quake 2 takes its texture's.
    pub has_flags: bool,
}

/// How a texture lies on a face.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mapping {
    /// Projected along the nearest axis, in texels.
    Standard { offset: DVec2, degrees: f64, scale: DVec2 },
    /// Valve 220: each coordinate's axis and offset, in texels.
    Axes([DVec4; 2]),
    /// Brush primitives: a matrix over the face's own plane, in repeats of the image.
    Matrix([DVec3; 2]),
}

#[derive(Debug)]
pub(crate) struct Patch {
    pub texture: usize,
    pub width: usize,
    pub height: usize,
    /// Positions and texture coordinates, row after row.
    pub points: Vec<(DVec3, DVec2)>,
}

impl Face {
    /// Outwards. `None` if its points are in a line.
    pub fn normal(&self) -> Option<DVec3> {
        let [a, b, c] = self.points;
        Some((c - a).cross(b - a)).filter(|across| across.length_squared() > 1e-12).map(DVec3::normalize)
    }
}

impl Mapping {
    /// Two rows whose dot products with a point and 1 are its texture coordinates.
    pub fn rows(self, normal: DVec3) -> [DVec4; 2] {
        match self {
            Self::Axes(rows) => rows,
            Self::Standard { offset, degrees, scale } => {
                // At 45°, floors win over walls, and X over Y.
                let lean = normal.abs() + DVec3::new(1e-6, 0.0, 2e-6);
                let [right, up] =
                    [[DVec3::Y, DVec3::Z], [DVec3::X, DVec3::Z], [DVec3::X, DVec3::Y]][lean.max_position()];
                let (sin, cos) = libm::sincos(degrees.to_radians());
                [
                    ((right * cos + up * sin) / scale.x).extend(offset.x),
                    ((right * sin - up * cos) / scale.y).extend(offset.y),
                ]
            }
            Self::Matrix(matrix) => {
                let across = DVec3::Z.cross(normal);
                let across = if across.length_squared() < 1e-12 { DVec3::Y } else { across.normalize() };
                matrix.map(|row| (across * row.x + across.cross(normal) * row.y).extend(row.z))
            }
        }
    }
}
