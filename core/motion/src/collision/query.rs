//! The questions that characters and cameras ask of a world.

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{
    Layers, Material, SurfaceFlags,
    several::{put_in_order, sweep_past},
};

/// Metres that a sweep stops short of what it hits, so that rounding never leaves a shape inside.
pub const GAP: f32 = 1.0 / 256.0;

/// Names a thing in a simulation. Ids count up from zero and are never used twice, so a stale one names nothing.
///
/// In RON it is `2` or `(2)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Id(pub u32);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Id;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("an id, such as 2")
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Id, E> {
                u32::try_from(number).map(Id).map_err(|_| E::invalid_value(de::Unexpected::Unsigned(number), &self))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<Id, D::Error> {
                u32::deserialize(input).map(Id)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Id, A::Error> {
                items.next_element()?.map(Id).ok_or_else(|| de::Error::invalid_length(0, &self))
            }
        }
        if input.is_human_readable() { input.deserialize_any(Visitor) } else { u32::deserialize(input).map(Self) }
    }
}

/// Names what a query met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SolidId {
    /// A map's brush, or a hand-written solid, by index.
    Brush(u32),
    /// A map's curved face, or a hand-written curve or mesh, by index.
    Curve(u32),
    /// A mover, character, rigid body or other thing that can move.
    Entity(Id),
    /// Something in the host's own geometry, by the host's own number.
    Host(u32),
}

/// What is swept. It never turns, and is placed by its centre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A box along the world's axes.
    Box {
        /// Metres from the centre to each side. Zero makes a point.
        half: Vec3,
    },
    /// An upright capsule.
    Capsule {
        /// Metres.
        radius: f32,
        /// Metres from the centre to the top. Equal to the radius, it makes a sphere.
        half_height: f32,
    },
    /// A capsule at any angle. An upright one is quicker as a [`Shape::Capsule`].
    Tilted {
        /// Metres.
        radius: f32,
        /// Metres from the centre to the middle of either round end.
        axis: Vec3,
    },
}

impl Shape {
    /// The shape whose sweep is a ray.
    pub const POINT: Self = Self::Box { half: Vec3::ZERO };

    /// Metres from the centre to each side of its bounds.
    #[inline]
    pub fn half(self) -> Vec3 {
        match self {
            Self::Box { half } => half,
            Self::Capsule { radius, half_height } => Vec3::new(radius, half_height.max(radius), radius),
            Self::Tilted { radius, axis } => axis.abs() + radius,
        }
    }

    /// Metres that it reaches from its centre along a unit direction.
    #[inline]
    pub fn reach(self, direction: Vec3) -> f32 {
        match self {
            Self::Box { half } => direction.abs().dot(half),
            Self::Capsule { radius, half_height } => radius + direction.y.abs() * (half_height - radius).max(0.0),
            Self::Tilted { radius, axis } => radius + direction.dot(axis).abs(),
        }
    }
}

/// Which solids a query meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter<'a> {
    /// Only solids on one of these.
    pub layers: Layers,
    /// Never this one: usually the asker.
    pub ignore: Option<SolidId>,
    /// Nor these.
    pub ignored: &'a [SolidId],
}

impl Filter<'_> {
    /// The same filter, with this as its [`ignore`](Self::ignore).
    pub fn ignoring(self, solid: SolidId) -> Self {
        Self { ignore: Some(solid), ..self }
    }

    /// The same filter, with these as its [`ignored`](Self::ignored).
    pub fn ignoring_all(self, solids: &[SolidId]) -> Filter<'_> {
        Filter { layers: self.layers, ignore: self.ignore, ignored: solids }
    }

    /// Whether a solid on `layers` counts.
    #[inline]
    pub fn admits(self, solid: SolidId, layers: Layers) -> bool {
        self.layers.meets(layers) && !self.ignores(solid)
    }

    #[inline]
    pub(crate) fn ignores(&self, solid: SolidId) -> bool {
        self.ignore == Some(solid) || !self.ignored.is_empty() && is_among(solid, self.ignored)
    }
}

#[cold]
#[inline(never)]
fn is_among(solid: SolidId, solids: &[SolidId]) -> bool {
    solids.contains(&solid)
}

impl From<Layers> for Filter<'_> {
    #[inline]
    fn from(layers: Layers) -> Self {
        Self { layers, ignore: None, ignored: &[] }
    }
}

/// Where a sweep was stopped, and by what.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The part of the motion that is free, from 0 to 1.
    pub fraction: f32,
    /// The surface's unit normal, which faces the motion.
    pub normal: Vec3,
    /// Metres left between the shape and the surface: [`GAP`], or less if the shape started nearer or grazes a mesh.
    pub gap: f32,
    /// What was hit.
    pub solid: SolidId,
    /// Its layers.
    pub layers: Layers,
    /// The flags of the face.
    pub surface: SurfaceFlags,
    /// Metres a second at which the solid moves there.
    pub velocity: Vec3,
    /// Where the surface is touched. Of a box that lies flat on it, this is one point of many.
    pub point: Vec3,
    /// Which triangle of a [`Mesh`](super::Mesh) it is.
    pub triangle: Option<u32>,
    /// What the surface is made of.
    pub material: Material,
    /// What a character's friction and acceleration on it are multiplied by: 1, or about 0.1 for ice.
    pub grip: f32,
    /// Metres a second at which the surface moves over its solid, as a conveyor's belt does.
    pub belt: Vec3,
    /// Radians a second at which the solid turns, about this direction.
    pub spin: Vec3,
}

impl Hit {
    /// The hit on a still, solid surface that a shape first touches after `touch` of its `motion`.
    ///
    /// It backs the shape off by [`GAP`], as [`Query::sweep`] must. Set `point` and `material` if you know them.
    pub fn touching(touch: f32, motion: Vec3, normal: Vec3, solid: SolidId) -> Self {
        let approach = (-motion.dot(normal)).max(f32::MIN_POSITIVE);
        let distance = touch * approach;
        Self {
            fraction: ((distance - GAP) / approach).clamp(0.0, 1.0),
            normal,
            gap: distance.min(GAP),
            solid,
            layers: Layers::SOLID,
            surface: SurfaceFlags::NONE,
            velocity: Vec3::ZERO,
            point: Vec3::ZERO,
            triangle: None,
            material: Material::NONE,
            grip: 1.0,
            belt: Vec3::ZERO,
            spin: Vec3::ZERO,
        }
    }
}

/// How a shape is inside a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// Metres to move along `normal` to be only touching.
    pub depth: f32,
    /// The unit direction of the shortest way out.
    pub normal: Vec3,
    /// What the shape is in.
    pub solid: SolidId,
    /// Its layers.
    pub layers: Layers,
}

impl Overlap {
    /// An overlap with something on the solid layer.
    pub fn new(depth: f32, normal: Vec3, solid: SolidId) -> Self {
        Self { depth, normal, solid, layers: Layers::SOLID }
    }
}

/// What happened to a shape on its way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    /// It arrived.
    Clear,
    /// It was stopped.
    Hit(Hit),
    /// It started inside a solid, and went nowhere.
    Inside(Overlap),
}

impl Sweep {
    /// The part of the motion that is free: 1 if clear, 0 if inside.
    #[inline]
    pub fn fraction(&self) -> f32 {
        match self {
            Self::Clear => 1.0,
            Self::Hit(hit) => hit.fraction,
            Self::Inside(_) => 0.0,
        }
    }

    /// What it hit, or started inside.
    pub fn solid(&self) -> Option<SolidId> {
        match *self {
            Self::Clear => None,
            Self::Hit(Hit { solid, .. }) | Self::Inside(Overlap { solid, .. }) => Some(solid),
        }
    }

    /// The way out of that.
    pub fn normal(&self) -> Option<Vec3> {
        match *self {
            Self::Clear => None,
            Self::Hit(Hit { normal, .. }) | Self::Inside(Overlap { normal, .. }) => Some(normal),
        }
    }
}

/// A world that can be asked about solid space. Implement it to use characters and cameras on your own geometry.
pub trait Query {
    /// Moves `shape` from `from` by `motion`, and stops it [`GAP`] short of the first solid.
    ///
    /// A shape that moves along or away from a surface is not stopped by it, however near it is.
    #[doc(alias("shape_cast", "cast_shape", "cast_motion", "CapsuleCast", "BoxCast"))]
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep;

    /// The solid that `shape` is deepest in when centred on `at`. Touching is an overlap of no depth.
    #[inline]
    fn overlap(&self, shape: Shape, at: Vec3, filter: Filter) -> Option<Overlap> {
        match self.sweep(shape, at, Vec3::ZERO, filter) {
            Sweep::Inside(overlap) => Some(overlap),
            _ => None,
        }
    }

    /// Which of the layers `among` fill a point.
    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        let mut unseen = among;
        while let Some(overlap) = self.overlap(Shape::POINT, point, unseen.into())
            && overlap.layers.meets(unseen)
        {
            unseen = unseen.without(overlap.layers);
        }
        among.without(unseen)
    }

    /// Sweeps a point.
    #[doc(alias("raycast", "cast_ray", "intersect_ray"))]
    #[inline]
    fn ray(&self, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.sweep(Shape::POINT, from, motion, filter)
    }

    /// Fills `met` with what a sweep would say of each solid on its way if that were alone: first those that it starts
    /// in, and then the hits in order. It allocates only if `met` must grow.
    #[doc(alias("RaycastAll", "SphereCastAll", "pierce"))]
    fn sweep_all(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, met: &mut Vec<Sweep>)
    where
        Self: Sized,
    {
        met.clear();
        self.each_met(shape, from, motion, filter, &mut |sweep| met.push(sweep));
        put_in_order(met, |sweep| *sweep);
    }

    /// Fills `found` with each solid that `shape` is in when centred on `at`, the deepest first. It allocates only if
    /// `found` must grow.
    #[doc(alias("OverlapSphere", "intersect_shape", "CollideShape"))]
    fn overlap_all(&self, shape: Shape, at: Vec3, filter: Filter, found: &mut Vec<Overlap>)
    where
        Self: Sized,
    {
        found.clear();
        self.each_met(shape, at, Vec3::ZERO, filter, &mut |sweep| {
            if let Sweep::Inside(overlap) = sweep {
                found.push(overlap);
            }
        });
        put_in_order(found, |overlap| Sweep::Inside(*overlap));
    }

    /// Visits the answers of [`Self::sweep_all`] in no set order, and perhaps later ones for the same solids.
    ///
    /// By default it sweeps once more for each, which a world with an index can improve on.
    fn each_met(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, visit: &mut dyn FnMut(Sweep))
    where
        Self: Sized,
    {
        sweep_past(self, (shape, from, motion), filter, &mut |sweep, _| {
            visit(*sweep);
            true
        });
    }
}

/// Gives any world a size, so that it can become a `dyn Query`.
pub(crate) struct Borrowed<'a, Q: ?Sized>(pub &'a Q);

impl<Q: Query + ?Sized> Query for Borrowed<'_, Q> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.0.sweep(shape, from, motion, filter)
    }

    fn overlap(&self, shape: Shape, at: Vec3, filter: Filter) -> Option<Overlap> {
        self.0.overlap(shape, at, filter)
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.0.contents(point, among)
    }

    fn ray(&self, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.0.ray(from, motion, filter)
    }
}
