//! A level written by hand, and its compiling.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Daylight, Form, Geometry, LevelError, Parts, Spawn, Tally, check_colour, form, overlaps_exceed, partition,
    parts::{Polygon, collider_of},
};
use crate::{
    collision::{Collider, Convex, Layers, SolidId, StaticSolid, SurfaceFlags},
    internal::orientation,
    math::Pose,
};

/// The most times that the bounds of one piece of a level meet another's. A sheet of a million triangles has half as many.
const MOST_OVERLAPS: usize = 1 << 25;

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

    /// The convex pieces of its shape, or what is wrong with it. The tally counts them once for each copy.
    pub(crate) fn pieces(&self, tally: &mut Tally) -> Result<Vec<Convex>, String> {
        self.colour.iter().try_for_each(|&colour| check_colour("colour", colour))?;
        let copies = form::count("copies", self.copies, 1)?;
        form::near(&[self.at, self.at + self.spacing * (copies - 1) as f32])?;
        if !(self.yaw + self.pitch + self.roll).is_finite() {
            return Err("an angle is not a finite number".to_owned());
        }
        let pieces = self.shape.pieces()?;
        pieces.iter().try_for_each(|piece| tally.add(piece, copies as usize))?;
        Ok(pieces)
    }

    /// Each copy of each of its pieces, where it stands.
    fn placed(&self, pieces: &[Convex]) -> impl Iterator<Item = Convex> {
        let rotation = orientation(self.yaw, self.pitch, self.roll);
        let poses = (0..self.copies).map(move |copy| Pose { position: self.at + self.spacing * copy as f32, rotation });
        poses.flat_map(move |pose| pieces.iter().map(move |piece| piece.placed(pose).with_surface(self.surface())))
    }

    /// Solids as one shape that can move. Those on the solid layer take the layers of whatever owns it.
    pub fn collider(solids: &[Self]) -> Result<Collider, LevelError> {
        Self::collider_within(solids, &mut Tally::default())
    }

    /// The same, within what a tally still allows.
    pub(crate) fn collider_within(solids: &[Self], tally: &mut Tally) -> Result<Collider, LevelError> {
        compile(0, solids, tally).map(collider_of)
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

impl Blueprint {
    pub(super) fn parts(&self) -> Result<Parts, LevelError> {
        self.light.check().map_err(LevelError::Light)?;
        let mut tally = Tally::default();
        let solids = compile(0, &self.solids, &mut tally)?;
        let bounds: Vec<_> = solids.iter().map(|solid| solid.convex.bounds()).collect();
        if overlaps_exceed(MOST_OVERLAPS, &bounds, &bounds) {
            return Err(LevelError::TooLarge { what: "overlaps between solids", limit: MOST_OVERLAPS });
        }
        let mut polygons = polygons_of(0, &self.solids, &solids);
        let mut models = vec![Arc::new(Collider::new([]))];
        for (number, (_, written)) in (1..).zip(&self.models) {
            let solids = compile(number, written, &mut tally)?;
            polygons.extend(polygons_of(number, written, &solids));
            models.push(Arc::new(collider_of(solids)));
        }
        let sound = |spawn: &&Spawn| form::near(&[spawn.at]).is_ok() && spawn.yaw.is_finite();
        let spawns = self.spawns.iter().filter(sound).copied().collect();
        let (tree, geometry) = (partition::build(&solids), Geometry::Solids(polygons));
        Ok(Parts { geometry, solids, tree, models, spawns, warnings: Vec::new() })
    }
}

/// All are counted before any is copied, so that too many are refused before they fill the memory.
fn compile(model: usize, written: &[Solid], tally: &mut Tally) -> Result<Vec<StaticSolid>, LevelError> {
    let pieces = |(index, solid): (usize, &Solid)| {
        solid.pieces(tally).map_err(|cause| LevelError::Solid { model, index, cause })
    };
    let shapes: Vec<_> = written.iter().enumerate().map(pieces).collect::<Result<_, _>>()?;
    let mut compiled = Vec::new();
    for ((solid, pieces), index) in written.iter().zip(shapes).zip(0..) {
        let id = if solid.shape.is_thin() { SolidId::Curve(index) } else { SolidId::Brush(index) };
        compiled.extend(solid.placed(&pieces).map(|convex| StaticSolid { id, layers: solid.layers, convex }));
    }
    Ok(compiled)
}

/// The faces to draw of what was `compiled` from some solids.
fn polygons_of(model: usize, written: &[Solid], compiled: &[StaticSolid]) -> Vec<Polygon> {
    let mut polygons = Vec::new();
    for pieces in compiled.chunk_by(|one, next| one.id == next.id) {
        let (SolidId::Brush(index) | SolidId::Curve(index)) = pieces[0].id else { continue };
        let &Solid { ref material, colour, layers, .. } = &written[index as usize];
        let material = Arc::<str>::from(material.as_str());
        let faces = pieces.iter().flat_map(|piece| piece.convex.faces());
        polygons.extend(faces.filter(|(plane, _)| !plane.surface.has(SurfaceFlags::HIDDEN)).map(|(plane, corners)| {
            Polygon { model, material: material.clone(), colour, layers, normal: plane.normal, corners }
        }));
    }
    polygons
}
