//! The shapes that can be written by hand, and their convex pieces.

use glam::{Vec2, Vec3, vec3};
use i_triangle::float::triangulatable::Triangulatable;
use serde::{Deserialize, Serialize};

use super::facets::facets;
use crate::{
    collision::Convex,
    formats::{
        Vertex,
        patch::{CURVE_TOLERANCE, Patch},
        stored::Fnv,
    },
    math::{Bounds, MAX_DISTANCE, sin_cos},
};

const MOST_SEGMENTS: u32 = 256;
const MOST_POINTS: usize = 4096;
const MOST_CELLS: u32 = 1024;

/// The shape of a solid, in metres. Those with a size stand on their origin, which is the middle of their base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Form {
    /// A box: width (X), height (Y) and depth (Z).
    Box(f32, f32, f32),
    /// A wedge that rises towards -Z: width, height and depth.
    Ramp(f32, f32, f32),
    /// Steps that rise towards -Z.
    Stairs {
        /// Width, height and depth of the whole flight.
        size: Vec3,
        /// How many. Left out, enough to keep each at most 0.2 m high.
        #[serde(default)]
        steps: Option<u32>,
    },
    /// An upright cylinder, or a cone.
    Cylinder {
        /// At the base.
        radius: f32,
        /// From base to top.
        height: f32,
        /// The radius at the top. Left out, the same; zero makes a point.
        #[serde(default)]
        top_radius: Option<f32>,
        /// How many flat sides stand for the round one. Default 16.
        #[serde(default = "sixteen")]
        sides: u32,
    },
    /// A wall with a round-topped opening through it along Z.
    Arch {
        /// Width, height and depth of the wall.
        size: Vec3,
        /// Width and height of the opening. Left out, three quarters of the wall's.
        #[serde(default)]
        opening: Option<Vec2>,
        /// How many flat pieces stand for the curve. Default 16.
        #[serde(default = "sixteen")]
        segments: u32,
    },
    /// A floor plan, convex or not, raised to a height.
    Prism {
        /// The corners' X and Z, in order round it either way.
        outline: Vec<Vec2>,
        /// From base to top.
        height: f32,
    },
    /// The convex hull of some points.
    Hull(Vec<Vec3>),
    /// A thin curved sheet: rows of control points of biquadratic Bézier pieces, an odd number each way.
    Curve(Vec<Vec<Vec3>>),
    /// Thin triangles that block from both sides.
    Mesh {
        /// The corners.
        vertices: Vec<Vec3>,
        /// Three indices into them for each triangle.
        triangles: Vec<[u32; 3]>,
    },
    /// The meshes of a glTF or an OBJ, where the file has them. The path starts at the scene file.
    File(String),
    /// Terrain from the grey levels of a PNG, whose first row lies at -Z. A transparent pixel makes a hole.
    Heightmap {
        /// Its path from the scene file.
        image: String,
        /// Width, the height that white stands for, and depth.
        size: Vec3,
    },
    /// Terrain of rolling hills.
    Hills {
        /// Width, the most height, and depth.
        size: Vec3,
        /// How many squares of two triangles it has each way, up to 1,024. Default 256.
        #[serde(default = "usual_cells")]
        cells: u32,
        /// Each gives other hills.
        #[serde(default)]
        seed: u64,
        /// The radius of a flat place about the origin. Default 0.
        #[serde(default)]
        clearing: f32,
    },
}

fn usual_cells() -> u32 {
    256
}

fn sixteen() -> u32 {
    16
}

impl Form {
    /// Whether it is made of packed triangles, and not of convex pieces.
    pub(crate) fn is_mesh(&self) -> bool {
        matches!(self, Self::Mesh { .. } | Self::File(_) | Self::Heightmap { .. } | Self::Hills { .. })
    }

    /// The path that it names.
    pub(crate) fn file(&self) -> Option<&str> {
        match self {
            Self::File(path) | Self::Heightmap { image: path, .. } => Some(path),
            _ => None,
        }
    }

    /// Equal forms share their triangles by this.
    pub(crate) fn hash(&self) -> u64 {
        let mut hash = Fnv::START;
        hash.mix(self);
        hash.0
    }

    /// Terrain is made in a box of 1 m, and stretched by this.
    pub(crate) fn stretch(&self) -> Vec3 {
        match self {
            Self::Heightmap { size, .. } | Self::Hills { size, .. } => *size,
            _ => Vec3::ONE,
        }
    }

    /// What is wrong with a mesh, as far as that is known before it is built.
    pub(super) fn check_mesh(&self) -> Result<(), String> {
        standing(self.stretch())?;
        match *self {
            Self::Mesh { ref vertices, ref triangles } => {
                let count = near(vertices)?.len();
                let stray = triangles.as_flattened().iter().find(|&&index| index as usize >= count);
                stray.map_or(Ok(()), |index| Err(format!("a triangle names vertex {index}, but there are {count}")))
            }
            Self::Hills { cells, .. } if !(1..=MOST_CELLS).contains(&cells) => {
                Err(format!("`cells` is {cells}, but must be from 1 to {MOST_CELLS}"))
            }
            Self::Hills { clearing, .. } if clearing != 0.0 => positive("`clearing`", clearing).map(drop),
            _ => Ok(()),
        }
    }

    /// Its convex pieces at a scale, or what is wrong with it. A mesh has none.
    pub(super) fn pieces(&self, scale: Vec3) -> Result<Vec<Convex>, String> {
        let scaled = |points: &[Vec3]| points.iter().map(|&point| point * scale).collect::<Vec<_>>();
        match self {
            _ if scale == Vec3::ONE => self.unscaled_pieces(),
            Self::Curve(rows) => curve(&rows.iter().map(|row| scaled(row)).collect::<Vec<_>>()),
            _ => {
                let pieces = self.unscaled_pieces()?.into_iter();
                let pieces = pieces.map(|piece| Ok(Convex::hull(near(&scaled(piece.vertices()))?)));
                let pieces: Vec<Convex> = pieces.filter_map(Result::transpose).collect::<Result<_, String>>()?;
                let is_lost = pieces.is_empty() && !self.is_mesh();
                if is_lost { Err("at this `scale` it has no volume".to_owned()) } else { Ok(pieces) }
            }
        }
    }

    fn unscaled_pieces(&self) -> Result<Vec<Convex>, String> {
        match self {
            &Self::Box(x, y, z) => Ok(vec![Convex::cuboid(standing(vec3(x, y, z))?)]),
            &Self::Ramp(x, y, z) => {
                let corners = standing(vec3(x, y, z))?.corners();
                Ok(vec![hull(&corners[..6])?])
            }
            &Self::Stairs { size, steps } => stairs(standing(size)?, steps),
            &Self::Cylinder { radius, height, top_radius, sides } => cylinder(
                [positive("radius", radius)?, top_radius.unwrap_or(radius)],
                positive("height", height)?,
                sides,
            ),
            &Self::Arch { size, opening, segments } => {
                arch(standing(size)?, opening.unwrap_or(size.truncate() * 0.75), count("segments", segments, 2)?)
            }
            Self::Prism { outline, height } => prism(outline, positive("height", *height)?),
            Self::Hull(points) => Ok(vec![hull(few(points)?)?]),
            Self::Curve(rows) => curve(rows),
            Self::Mesh { .. } | Self::File(_) | Self::Heightmap { .. } | Self::Hills { .. } => Ok(Vec::new()),
        }
    }
}

pub(super) fn positive(name: &str, value: f32) -> Result<f32, String> {
    if value > 0.0 && value <= MAX_DISTANCE {
        return Ok(value);
    }
    Err(format!("the {name} is {value}, but must be above 0 and at most {MAX_DISTANCE} m"))
}

pub(super) fn count(name: &str, value: u32, least: u32) -> Result<u32, String> {
    if (least..=MOST_SEGMENTS).contains(&value) {
        return Ok(value);
    }
    Err(format!("`{name}` is {value}, but must be from {least} to {MOST_SEGMENTS}"))
}

pub(super) fn near(points: &[Vec3]) -> Result<&[Vec3], String> {
    match points.iter().find(|point| !point.abs().cmple(Vec3::splat(MAX_DISTANCE)).all()) {
        Some(point) => Err(format!("the point {point} is not within {MAX_DISTANCE} m of the origin")),
        None => Ok(points),
    }
}

fn few(points: &[Vec3]) -> Result<&[Vec3], String> {
    if points.len() > MOST_POINTS { Err(format!("it has more than {MOST_POINTS} points")) } else { near(points) }
}

fn standing(size: Vec3) -> Result<Bounds, String> {
    let half = vec3(positive("width", size.x)?, positive("height", size.y)?, positive("depth", size.z)?) / 2.0;
    Ok(Bounds { min: vec3(-half.x, 0.0, -half.z), max: vec3(half.x, size.y, half.z) })
}

fn hull(points: &[Vec3]) -> Result<Convex, String> {
    Convex::hull(points).ok_or_else(|| "its points enclose no volume, or need over 1,024 sides".to_owned())
}

fn stairs(flight: Bounds, steps: Option<u32>) -> Result<Vec<Convex>, String> {
    let steps = count("steps", steps.unwrap_or(libm::ceilf(flight.max.y / 0.2 - 1e-3).max(1.0) as u32), 1)?;
    let part = |step: u32| step as f32 / steps as f32;
    let edge = |step: u32| flight.max.z - flight.size().z * part(step);
    let step = |step: u32| Bounds {
        min: flight.min.with_z(edge(step + 1)),
        max: vec3(flight.max.x, flight.max.y * part(step + 1), edge(step)),
    };
    Ok((0..steps).map(step).map(Convex::cuboid).collect())
}

fn cylinder([base, top]: [f32; 2], height: f32, sides: u32) -> Result<Vec<Convex>, String> {
    if top != 0.0 {
        positive("top radius", top)?;
    }
    let corners = (0..count("sides", sides, 3)?).flat_map(|side| {
        let (sin, cos) = sin_cos((side as f32 + 0.5) * 360.0 / sides as f32);
        [vec3(base * sin, 0.0, base * cos), vec3(top * sin, height, top * cos)]
    });
    Ok(vec![hull(&corners.collect::<Vec<_>>())?])
}

fn arch(wall: Bounds, opening: Vec2, segments: u32) -> Result<Vec<Convex>, String> {
    let (radius, height) = (positive("opening's width", opening.x)? / 2.0, positive("opening's height", opening.y)?);
    if radius > wall.max.x || height >= wall.max.y {
        return Err("the opening is larger than the wall".to_owned());
    }
    let rise = radius.min(height);
    let on_curve = |step: u32| {
        let (sin, cos) = sin_cos(step as f32 * 180.0 / segments as f32);
        Vec2::new(radius * cos, height - rise + rise * sin)
    };
    let mut pieces = Vec::new();
    if radius < wall.max.x {
        pieces.push(Convex::cuboid(Bounds { max: wall.max.with_x(-radius), ..wall }));
        pieces.push(Convex::cuboid(Bounds { min: wall.min.with_x(radius), ..wall }));
    }
    for step in 0..segments {
        let profile = [on_curve(step), on_curve(step + 1)].into_iter().flat_map(|low| [low, low.with_y(wall.max.y)]);
        let corners: Vec<Vec3> = profile.flat_map(|at| [at.extend(wall.min.z), at.extend(wall.max.z)]).collect();
        // The pieces at the ends of a fine arch can be too thin to have a volume.
        pieces.extend(Convex::hull(&corners));
    }
    Ok(pieces)
}

fn prism(outline: &[Vec2], height: f32) -> Result<Vec<Convex>, String> {
    few(&outline.iter().map(|corner| vec3(corner.x, 0.0, corner.y)).collect::<Vec<_>>())?;
    let mut pieces = Vec::new();
    if outline.len() >= 3 {
        let ring: Vec<[f64; 2]> = outline.iter().map(|corner| corner.as_dvec2().to_array()).collect();
        if crate::outline::crossings_of(&ring).is_none_or(|crossings| crossings > MOST_POINTS) {
            return Err(format!("its outline crosses itself more than {MOST_POINTS} times"));
        }
        for plan in ring.triangulate().into_delaunay().to_convex_polygons() {
            // A hull has only so many sides, so a fine curve is cut into a fan.
            for start in (1..plan.len().saturating_sub(1)).step_by(MOST_SEGMENTS as usize) {
                let slice = plan.iter().take(1).chain(plan[start..].iter().take(MOST_SEGMENTS as usize + 1));
                let corners = slice.flat_map(|&[x, z]| [0.0, height].map(|y| vec3(x as f32, y, z as f32)));
                pieces.extend(Convex::hull(&corners.collect::<Vec<_>>()));
            }
        }
    }
    if pieces.is_empty() { Err("its outline has no area".to_owned()) } else { Ok(pieces) }
}

fn curve(rows: &[Vec<Vec3>]) -> Result<Vec<Convex>, String> {
    let (width, height) = (rows.first().map_or(0, Vec::len), rows.len());
    if width.min(height) < 3 || width % 2 == 0 || height % 2 == 0 || rows.iter().any(|row| row.len() != width) {
        return Err("a curve needs 3, 5, 7... rows, all of the same 3, 5, 7... points".to_owned());
    }
    let points: Vec<Vertex> =
        few(&rows.concat())?.iter().map(|&position| Vertex { position, ..Vertex::default() }).collect();
    // Hand-written curves are few and often small, so they are cut more finely than a map's.
    Ok(facets(&Patch { points: &points, width, height }.tessellate(CURVE_TOLERANCE / 4.0)))
}
