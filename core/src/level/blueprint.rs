//! A level written by hand, and its compiling.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Daylight, Form, Geometry, LevelError, Parts, Spawn, check_colour, form,
    map::{MOST_SOLIDS, at_most},
    partition,
};
use crate::{
    collision::{Collider, Convex, Layers, Piece, SolidId, StaticSolid, SurfaceFlags},
    math::{Pose, orientation},
};

/// A shape in a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Solid {
    /// Default: a box of 1 m.
    pub shape: Form,
    /// Where the shape's origin is, in metres.
    pub at: Vec3,
    /// Degrees turned left about its origin.
    pub yaw: f32,
    /// Degrees that its -Z side is tipped up.
    pub pitch: f32,
    /// Degrees that its +X side is tipped up.
    pub roll: f32,
    /// What it is drawn with. Left out, something that suits its layers.
    pub material: String,
    /// Red, green and blue, from 0 to 1, of a built-in material. Left out, the material's own.
    pub colour: Option<Vec3>,
    /// Default: solid.
    pub layers: Layers,
    /// Whether it gives no grip.
    pub slick: bool,
    /// Whether its sides can be climbed.
    pub ladder: bool,
    /// How many there are in a row. Default 1.
    pub copies: u32,
    /// Metres from each copy to the next.
    pub spacing: Vec3,
}

impl Default for Solid {
    fn default() -> Self {
        Self::new(Form::Box(1.0, 1.0, 1.0), Vec3::ZERO)
    }
}

impl Solid {
    /// An ordinary solid.
    pub fn new(shape: Form, at: impl Into<Vec3>) -> Self {
        Self {
            shape,
            at: at.into(),
            yaw: 0.0,
            pitch: 0.0,
            roll: 0.0,
            material: String::new(),
            colour: None,
            layers: Layers::SOLID,
            slick: false,
            ladder: false,
            copies: 1,
            spacing: Vec3::ZERO,
        }
    }

    /// Its convex pieces where they stand, or what is wrong with it.
    pub(crate) fn pieces(&self) -> Result<Vec<Convex>, String> {
        self.colour.iter().try_for_each(|&colour| check_colour("colour", colour))?;
        let copies = form::count("copies", self.copies, 1)?;
        form::near(&[self.at, self.at + self.spacing * (copies - 1) as f32])?;
        if !(self.yaw + self.pitch + self.roll).is_finite() {
            return Err("an angle is not a finite number".to_owned());
        }
        let rotation = orientation(self.yaw, self.pitch, self.roll);
        let pieces = self.shape.pieces()?;
        at_most(MOST_SOLIDS, "solids", pieces.len() * copies as usize).map_err(|error| error.to_string())?;
        let poses = (0..copies).map(|copy| Pose { position: self.at + self.spacing * copy as f32, rotation });
        let placed = poses.flat_map(|pose| pieces.iter().map(move |piece| piece.placed(pose)));
        Ok(placed.map(|piece| piece.with_surface(self.surface())).collect())
    }

    /// What is wrong with it, if anything.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.pieces().map(drop)
    }

    /// Solids as one shape that can move. Those on the solid layer take the layers of whatever owns it.
    pub fn collider(solids: &[Self]) -> Result<Collider, LevelError> {
        Ok(collider_of(Compiler::default().model(0, solids)?))
    }

    fn surface(&self) -> SurfaceFlags {
        let unseen = self.layers.without(Layers::PLAYER_CLIP | Layers::TRIGGER) == Layers::NONE;
        let flags =
            [(self.slick, SurfaceFlags::SLICK), (self.ladder, SurfaceFlags::LADDER), (unseen, SurfaceFlags::HIDDEN)];
        SurfaceFlags(flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag.0).sum())
    }
}

/// Everything that a hand-written level is built from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blueprint {
    /// The world's solids.
    pub solids: Vec<Solid>,
    /// Brush models 1 and up: where each one's origin is at rest, and its solids about that origin.
    pub models: Vec<(Vec3, Vec<Solid>)>,
    /// Where characters start. With none, any free floor serves.
    pub spawns: Vec<Spawn>,
    /// Its sun, sky and lamps.
    pub light: Daylight,
}

/// A face of a hand-written solid that is drawn.
#[derive(Clone, Debug)]
pub(crate) struct Polygon {
    /// Its brush model; 0 is the world.
    pub model: usize,
    pub material: Arc<str>,
    pub colour: Option<Vec3>,
    pub layers: Layers,
    pub normal: Vec3,
    /// Anticlockwise from the front, about its model's origin.
    pub corners: Vec<Vec3>,
}

impl Blueprint {
    pub(super) fn parts(&self) -> Result<Parts, LevelError> {
        self.light.check().map_err(LevelError::Light)?;
        let mut compiler = Compiler::default();
        let solids = compiler.model(0, &self.solids)?;
        let mut models = vec![Arc::new(Collider::new([]))];
        for (number, (_, solids)) in (1..).zip(&self.models) {
            models.push(Arc::new(collider_of(compiler.model(number, solids)?)));
        }
        let sound = |spawn: &&Spawn| form::near(&[spawn.at]).is_ok() && spawn.yaw.is_finite();
        let spawns = self.spawns.iter().filter(sound).copied().collect();
        let (tree, geometry) = (partition::build(&solids), Geometry::Solids(compiler.polygons));
        Ok(Parts { geometry, solids, tree, models, spawns, warnings: Vec::new() })
    }
}

#[derive(Default)]
struct Compiler {
    polygons: Vec<Polygon>,
    made: usize,
}

impl Compiler {
    fn model(&mut self, model: usize, solids: &[Solid]) -> Result<Vec<StaticSolid>, LevelError> {
        let mut compiled = Vec::new();
        for (index, solid) in solids.iter().enumerate() {
            let pieces = solid.pieces().map_err(|cause| LevelError::Solid { model, index, cause })?;
            self.made += pieces.len();
            at_most(MOST_SOLIDS, "solids", self.made)?;
            let (material, layers) = (Arc::<str>::from(solid.material.as_str()), solid.layers);
            for convex in pieces {
                let drawn = convex.faces().filter(|(plane, _)| !plane.surface.has(SurfaceFlags::HIDDEN));
                self.polygons.extend(drawn.map(|(plane, corners)| Polygon {
                    model,
                    material: material.clone(),
                    colour: solid.colour,
                    layers,
                    normal: plane.normal,
                    corners,
                }));
                let id =
                    if solid.shape.is_thin() { SolidId::Curve(index as u32) } else { SolidId::Brush(index as u32) };
                compiled.push(StaticSolid { id, layers, convex });
            }
        }
        Ok(compiled)
    }
}

/// A brush model's shape. Its plain solid parts take their owner's layers.
pub(super) fn collider_of(solids: Vec<StaticSolid>) -> Collider {
    let piece = |solid: StaticSolid| {
        let layers = match solid.layers {
            Layers::SOLID => Layers::NONE,
            // What stops nothing can still shape a trigger.
            Layers::NONE => Layers::TRIGGER,
            own => own,
        };
        (Piece::Convex(solid.convex), layers)
    };
    solids.into_iter().map(piece).collect::<Vec<_>>().into()
}
