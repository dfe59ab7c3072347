//! A level written by hand, and its compiling.

mod list;

use std::sync::Arc;

use glam::{Mat3A, Vec3, Vec3A};
use serde::{Deserialize, Serialize};

pub(crate) use self::list::SolidList;
use super::{
    Daylight, Form, Geometry, LevelError, Library, Parts, ShapeBudget, Spawn, TriggerVolume, check_colour,
    compile::Compiled, form, overlaps_exceed, partition, parts::Polygon, scale,
};
use crate::{
    collision::{Collider, Convex, Finish, Layers, SolidId, StaticSolid, SurfaceFlags},
    formats::marks::are_seen,
    math::orientation,
};

/// The most times that the bounds of one piece of a level meet another's.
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
    /// Multiplies its shape along its own X, Y and Z, and mirrors it where negative. A scene may give one number for all.
    #[serde(deserialize_with = "scale::read")]
    pub scale: Vec3,
    /// Whether it only holds characters from above. They jump up through it, and drop through it with crouch and jump.
    pub one_way: bool,
    /// Metres a second at which its top carries characters, along its own axes.
    pub conveyor: Vec3,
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
            scale: Vec3::ONE,
            one_way: false,
            conveyor: Vec3::ZERO,
        }
    }

    /// What is wrong with it, as far as that is known before it is built.
    pub(super) fn check(&self) -> Result<(), String> {
        self.colour.iter().try_for_each(|&colour| check_colour("colour", colour))?;
        let copies = form::count("copies", self.copies, 1)?;
        form::near(&[self.at, self.at + self.spacing * (copies - 1) as f32])?;
        if !(self.yaw + self.pitch + self.roll).is_finite() {
            return Err("an angle is not a finite number".to_owned());
        }
        if let Some(scale) = self.scale.to_array().into_iter().find(|scale| !(1e-6..=1e6).contains(&scale.abs())) {
            return Err(format!("`scale` is {scale}, but its size must be from 0.000001 to 1000000"));
        }
        if !(0.0..=Finish::FASTEST_BELT).contains(&self.conveyor.length()) {
            return Err(format!("`conveyor` is {}, but must be at most {} m/s", self.conveyor, Finish::FASTEST_BELT));
        }
        if self.one_way && !self.layers.meets(Layers::SOLID) {
            return Err("`one_way` needs `layers` to hold \"solid\"".to_owned());
        }
        self.shape.check_mesh()
    }

    /// The convex pieces of its shape, or what is wrong with it. Each copy is charged to `budget`.
    pub(crate) fn pieces(&self, budget: &mut ShapeBudget) -> Result<Vec<Convex>, String> {
        self.check()?;
        let pieces = self.shape.pieces(self.scale)?;
        pieces.iter().try_for_each(|piece| budget.add(piece, self.copies as usize))?;
        Ok(pieces)
    }

    /// Its conveyor's velocity in its owner's space, if it is one.
    pub(super) fn belt(&self) -> Option<Vec3> {
        (self.conveyor != Vec3::ZERO).then(|| orientation(self.yaw, self.pitch, self.roll) * self.conveyor)
    }

    /// Where each copy is.
    pub(crate) fn origins(&self) -> impl Iterator<Item = Vec3> {
        (0..self.copies).map(|copy| self.at + self.spacing * copy as f32)
    }

    /// Turns and scales a mesh. Right angles come out exact, so that level floors stay level.
    pub(crate) fn linear(&self) -> Mat3A {
        let exact = |axis: Vec3A| {
            Vec3A::select((axis - axis.round()).abs().cmplt(Vec3A::splat(1e-6)), axis.round() + 0.0, axis)
        };
        let turn = Mat3A::from_quat(orientation(self.yaw, self.pitch, self.roll));
        let size = self.scale * self.shape.stretch();
        Mat3A::from_cols(exact(turn.x_axis) * size.x, exact(turn.y_axis) * size.y, exact(turn.z_axis) * size.z)
    }

    /// Solids as one shape that can move. Those on the solid layer take the layers of whatever owns it.
    pub fn collider(solids: &[Self]) -> Result<Collider, LevelError> {
        Library::default().collider(solids, &mut ShapeBudget::default())
    }

    /// `given`, but with the one-way layer in place of the solid one if the solid is one-way.
    pub(super) fn layers_for(&self, given: Layers) -> Layers {
        if self.one_way && given.meets(Layers::SOLID) { given.without(Layers::SOLID) | Layers::ONE_WAY } else { given }
    }

    pub(crate) fn surface(&self) -> SurfaceFlags {
        let flags = [
            (self.slick, SurfaceFlags::SLICK),
            (self.ladder, SurfaceFlags::LADDER),
            (!are_seen(self.layers), SurfaceFlags::HIDDEN),
            (self.conveyor != Vec3::ZERO, SurfaceFlags::CONVEYOR),
        ];
        SurfaceFlags(flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag.0).sum())
    }
}

/// Everything that a hand-written level is built from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blueprint {
    /// The world's solids.
    pub solids: SolidList,
    /// Brush models 1 and up: where each one's origin is at rest, and its solids about that origin.
    pub models: Vec<(Vec3, Vec<Solid>)>,
    /// Where characters start. With none, any free floor serves.
    pub spawns: Vec<Spawn>,
    /// Its sun, sky and lamps.
    pub light: Daylight,
}

impl Blueprint {
    /// The solids of each model, the world's first.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &[Solid]> {
        [&self.solids[..]].into_iter().chain(self.models.iter().map(|(_, solids)| &solids[..]))
    }

    /// The faces to draw of the world, which was `compiled` from it.
    pub(crate) fn polygons(&self, compiled: &[StaticSolid]) -> Vec<Polygon> {
        polygons_of(0, &self.solids, compiled)
    }

    pub(super) fn parts(&self, library: &Library) -> Result<Parts, LevelError> {
        self.light.check().map_err(LevelError::Light)?;
        let mut budget = ShapeBudget::default();
        let Compiled { solids, meshes, spawns: mut marked, mut volumes } =
            library.compile(0, &self.solids, &mut budget)?;
        let bounds = solids.iter().map(|solid| solid.convex.bounds()).chain(meshes.iter().map(|it| it.placed.bounds()));
        let bounds: Vec<_> = bounds.collect();
        if overlaps_exceed(MOST_OVERLAPS, &bounds, &bounds) {
            return Err(LevelError::TooLarge { what: "overlaps between solids", limit: MOST_OVERLAPS });
        }
        drop(bounds);
        let (mut polygons, mut models) = (Vec::new(), vec![Arc::new(Collider::new([]))]);
        for (number, (rest, written)) in (1..).zip(&self.models) {
            let mut compiled = library.compile(number, written, &mut budget)?;
            marked.extend(compiled.spawns.iter().map(|spawn| Spawn { at: spawn.at + *rest, ..*spawn }));
            volumes.extend(compiled.volumes.drain(..).map(|it| TriggerVolume { mover: Some(number - 1), ..it }));
            polygons.extend(polygons_of(number, written, &compiled.solids));
            models.push(Arc::new(compiled.into_collider(written)));
        }
        let sound = |spawn: &&Spawn| form::near(&[spawn.at]).is_ok() && spawn.yaw.is_finite();
        let spawns = if self.spawns.is_empty() { marked } else { self.spawns.iter().filter(sound).copied().collect() };
        let (tree, geometry) = (partition::build(&solids, &meshes), Geometry::Solids(polygons));
        Ok(Parts { geometry, solids, meshes, tree, models, spawns, volumes, warnings: Vec::new() })
    }
}

/// The faces to draw of what was `compiled` from some solids.
fn polygons_of(model: usize, written: &[Solid], compiled: &[StaticSolid]) -> Vec<Polygon> {
    let mut polygons = Vec::new();
    for pieces in compiled.chunk_by(|one, next| one.id == next.id) {
        let (SolidId::Brush(index) | SolidId::Curve(index)) = pieces[0].id else { continue };
        let &Solid { ref shape, ref material, colour, layers, .. } = &written[index as usize];
        if shape.is_mesh() {
            continue;
        }
        let material = Arc::<str>::from(material.as_str());
        let faces = pieces.iter().flat_map(|piece| piece.convex.faces());
        polygons.extend(faces.filter(|(plane, _)| !plane.surface.has(SurfaceFlags::HIDDEN)).map(|(plane, corners)| {
            Polygon { model, material: material.clone(), colour, layers, normal: plane.normal, corners }
        }));
    }
    polygons
}
