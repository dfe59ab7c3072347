//! The shapes of rigid bodies, and their convex pieces.

use glam::{Vec2, Vec3, vec3};
use serde::{Deserialize, Serialize};

use crate::{
    bodies::limits::{SettingError, number, refusal, vector, within},
    collision::{Convex, Piece},
    math::{Bounds, Pose, orientation},
    outline,
};

/// Metres. Smaller things sink within the solver's allowance for overlap.
const SMALLEST: f32 = 0.005;
const LARGEST: f32 = 1000.0;
pub(super) const MOST_PIECES: usize = 4096;
const MOST_POINTS: usize = 256;

/// The shape of a rigid body, or of a part of one. In metres; those with a size are centred on their origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum BodyShape {
    /// A ball of this radius.
    Sphere(f32),
    /// A box: width (X), height (Y) and depth (Z).
    Box(f32, f32, f32),
    /// An upright capsule.
    Capsule {
        /// Half its width.
        radius: f32,
        /// From tip to tip.
        height: f32,
    },
    /// The convex hull of up to 256 points.
    Hull(Vec<Vec3>),
    /// Any outline in the XY plane, repaired and cut up by [`outline::decompose`].
    Outline {
        /// Fill is non-zero within a ring, and even-odd between rings.
        rings: Vec<Vec<Vec2>>,
        /// Along Z.
        thickness: f32,
    },
    /// An outline that is cut up already.
    Pieces {
        /// Convex polygons in the XY plane.
        pieces: Vec<Vec<Vec2>>,
        /// Along Z.
        thickness: f32,
    },
}

/// A shape at a place in a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Part {
    /// What it is.
    pub shape: BodyShape,
    /// Metres from the body's origin.
    #[serde(default)]
    pub at: Vec3,
    /// Degrees turned left.
    #[serde(default)]
    pub yaw: f32,
    /// Degrees that its -Z side is tipped up.
    #[serde(default)]
    pub pitch: f32,
    /// Degrees that its +X side is tipped up.
    #[serde(default)]
    pub roll: f32,
}

impl Part {
    /// An unturned part.
    pub fn new(shape: BodyShape, at: impl Into<Vec3>) -> Self {
        Self { shape, at: at.into(), yaw: 0.0, pitch: 0.0, roll: 0.0 }
    }

    pub(super) fn pieces(&self) -> Result<Vec<Piece>, SettingError> {
        within("at", self.at.length(), 0.0..=LARGEST)?;
        let pose = posed(self.at, [self.yaw, self.pitch, self.roll])?;
        let place = |piece| match piece {
            Piece::Convex(convex) => Piece::Convex(convex.placed(pose)),
            Piece::Round { ends, radius } => Piece::Round { ends: ends.map(|end| pose.to_world(end)), radius },
            other => other,
        };
        Ok(self.shape.pieces()?.into_iter().map(place).collect())
    }
}

impl BodyShape {
    pub(super) fn pieces(&self) -> Result<Vec<Piece>, SettingError> {
        match self {
            &Self::Sphere(radius) => Ok(vec![Piece::Round { ends: [Vec3::ZERO; 2], radius: size("radius", radius)? }]),
            &Self::Box(x, y, z) => {
                let half = vec3(size("width", x)?, size("height", y)?, size("depth", z)?) / 2.0;
                Ok(vec![Piece::Convex(Convex::cuboid(Bounds::around(Vec3::ZERO, half)))])
            }
            &Self::Capsule { radius, height } => {
                let radius = size("radius", radius)?;
                within("height", height, 2.0 * radius..=LARGEST)?;
                let end = Vec3::Y * (height / 2.0 - radius);
                Ok(vec![Piece::Round { ends: [-end, end], radius }])
            }
            Self::Hull(points) => Ok(vec![hull(points)?]),
            Self::Outline { rings, thickness } => {
                let widen = |ring: &Vec<Vec2>| ring.iter().map(|point| point.as_dvec2().to_array()).collect::<Vec<_>>();
                let rings: Vec<_> = rings.iter().map(widen).collect();
                let cut = outline::decompose(&rings, &Default::default()).map_err(refusal)?;
                extrude(&cut.pieces, cut.position.as_vec2(), *thickness)
            }
            Self::Pieces { pieces, thickness } => extrude(pieces, Vec2::ZERO, *thickness),
        }
    }
}

/// The pose at a place, with a yaw, pitch and roll in degrees.
pub(super) fn posed(at: Vec3, [yaw, pitch, roll]: [f32; 3]) -> Result<Pose, SettingError> {
    vector("at", at)?;
    [("yaw", yaw), ("pitch", pitch), ("roll", roll)].into_iter().try_for_each(|(name, angle)| number(name, angle))?;
    Ok(Pose { position: at, rotation: orientation(yaw, pitch, roll) })
}

fn size(name: &'static str, metres: f32) -> Result<f32, SettingError> {
    within(name, metres, SMALLEST..=LARGEST)?;
    Ok(metres)
}

pub(super) fn at_most(what: &str, count: usize, most: usize) -> Result<(), SettingError> {
    if count <= most { Ok(()) } else { Err(refusal(format!("{count} {what}, but the limit is {most}"))) }
}

fn hull(points: &[Vec3]) -> Result<Piece, SettingError> {
    at_most("points in a hull", points.len(), MOST_POINTS)?;
    points.iter().try_for_each(|point| within("point", point.length(), 0.0..=LARGEST))?;
    let thick = |hull: &Convex| {
        let depth = |plane: crate::collision::Plane| points.iter().map(|&at| -plane.height_of(at)).fold(0.0, f32::max);
        hull.planes().all(|plane| depth(plane) >= SMALLEST * 0.99)
    };
    let hull = Convex::hull(points).filter(thick).map(Piece::Convex);
    hull.ok_or_else(|| refusal(format!("a hull or piece is flat: it must be {SMALLEST} m thick every way")))
}

fn extrude(pieces: &[Vec<Vec2>], offset: Vec2, thickness: f32) -> Result<Vec<Piece>, SettingError> {
    at_most("pieces", pieces.len(), MOST_PIECES)?;
    let half = size("thickness", thickness)? / 2.0;
    let corners = |piece: &[Vec2]| {
        piece.iter().flat_map(|&at| [-half, half].map(|z| (at + offset).extend(z))).collect::<Vec<_>>()
    };
    pieces.iter().map(|piece| hull(&corners(piece))).collect()
}

pub(crate) fn middle(piece: &Piece) -> Vec3 {
    match piece {
        Piece::Convex(convex) => convex.vertices().iter().sum::<Vec3>() / convex.vertices().len().max(1) as f32,
        round => round.bounds().centre(),
    }
}

/// Metres from a piece's middle to its nearest side.
#[cfg(feature = "rigid")]
pub(crate) fn depth(piece: &Piece) -> f32 {
    match *piece {
        Piece::Convex(ref convex) => {
            let middle = middle(piece);
            convex.planes().map(|plane| -plane.height_of(middle)).fold(f32::MAX, f32::min)
        }
        Piece::Round { radius, .. } => radius,
        _ => 0.0,
    }
}

/// Cubic metres.
pub(super) fn volume(piece: &Piece) -> f32 {
    match *piece {
        Piece::Convex(ref convex) => {
            let apex = convex.bounds().centre();
            let pyramid = |(_, ring): (_, Vec<Vec3>)| {
                let fan = ring.windows(2).skip(1).map(|pair| (pair[0] - ring[0]).cross(pair[1] - ring[0]));
                fan.map(|area| area.dot(ring[0] - apex) / 6.0).sum::<f32>()
            };
            convex.faces().map(pyramid).sum()
        }
        Piece::Round { ends: [one, other], radius } => {
            std::f32::consts::PI * radius * radius * (radius / 0.75 + one.distance(other))
        }
        _ => 0.0,
    }
}
