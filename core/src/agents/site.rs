//! The world as routes meet it: all that is still, with doors open and carriers at their docks.

use std::cell::Cell;

use glam::Vec3;

use super::{
    Chart, Features,
    features::{Feature, Role},
    survey::{Class, spacing},
};
use crate::{
    bodies::{CharacterSettings, Gravity},
    collision::{DynamicSet, Filter, Hit, Layers, Overlap, Query, Shape, SolidId, Space, Sweep},
    formats::stored::Fnv,
    internal::with,
    level::Level,
    math::Bounds,
};

/// Metres above its bottom up to which a host's own ground is surveyed.
const HOST_HEIGHT: f32 = 2000.0;

#[derive(Clone, Copy)]
pub(crate) struct World<'a> {
    pub level: &'a Level,
    /// The added solids and chunks that do not move.
    pub resting: &'a DynamicSet,
    /// A host's own geometry, and the height that it reaches down to.
    pub ground: Option<(&'a (dyn Query + Send + Sync + 'static), f32)>,
    pub features: &'a Features,
}

impl<'a> World<'a> {
    pub fn space(&self) -> Space<'a> {
        let space = Space::new(self.level.solids(), &self.features.solids).with_resting(self.resting);
        space.with_ground(self.ground.map(|ground| ground.0))
    }

    /// Visits the hash and the bounds of each thing besides the level that touches a box, in no set order.
    fn each_near(&self, bounds: Bounds, mut visit: impl FnMut(u64, Bounds)) {
        self.features.each_near(bounds, |feature| visit(feature.hash, feature.bounds));
        self.resting.each_near(bounds, Layers::ALL, |member| {
            let Some((layers, collider, pose)) = member.collider() else { return };
            let own = collider.bounds_at(pose);
            if own.touches(bounds) {
                visit(Fnv::of_value(&(member.id(), layers, pose, own.min, own.max)), own);
            }
        });
    }

    /// A number that changes when anything comes into a box, leaves it, or moves in it.
    pub(super) fn stamp(&self, bounds: Bounds) -> u64 {
        let mut sum = 0_u64;
        self.each_near(bounds, |hash, _| sum = sum.wrapping_add(hash));
        sum
    }

    /// A box round the level and all that touches a box.
    pub(super) fn extent(&self, near: Bounds) -> Bounds {
        let mut all = Some(self.level.bounds()).filter(|level| level.size() != Vec3::ZERO).unwrap_or(Bounds::EMPTY);
        self.each_near(near, |_, bounds| all = all.union(bounds));
        match self.ground {
            Some((_, low)) => all.union(Bounds { min: near.min.with_y(low), max: near.max.with_y(low + HOST_HEIGHT) }),
            None => all,
        }
    }

    /// Whether a shape would be hurt or thrown at a point, or is in a closed place.
    pub(super) fn is_hazard(&self, shape: Shape, at: Vec3) -> bool {
        self.features.volumes.overlap(shape, at, Layers::ALL.into()).is_some()
    }
}

/// A space in which one carrier may be at another dock than its first.
#[derive(Clone, Copy)]
pub(super) struct Docked<'a>(Space<'a>, Option<&'a Feature>);

impl Query for Docked<'_> {
    #[inline(never)]
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let Some(deck) = self.1 else { return self.0.sweep(shape, from, motion, filter) };
        let own = deck.member.sweep(shape, from, motion, filter);
        let others = Self(self.0, None).sweep(shape, from, motion, filter.ignoring(SolidId::Entity(deck.name.0)));
        if matches!(own, Sweep::Inside(_)) || own.fraction() < others.fraction() { own } else { others }
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.0.contents(point, among)
    }
}

/// The world as one body meets it, in a chart's coordinates. It counts what it is asked.
pub(super) struct Site<'a> {
    pub world: World<'a>,
    pub body: &'a CharacterSettings,
    pub chart: Chart,
    /// Metres between neighbouring columns.
    pub spacing: f32,
    space: Space<'a>,
    work: Cell<u32>,
}

impl<'a> Site<'a> {
    pub fn new(world: World<'a>, body: &'a CharacterSettings, chart: Chart) -> Self {
        Self { world, body, chart, spacing: spacing(body), space: world.space(), work: Cell::new(0) }
    }

    /// Counts work that takes as long as so many sweeps.
    pub fn charge(&self, sweeps: u32) {
        self.work.set(self.work.get().saturating_add(sweeps));
    }

    /// The sweeps since it was last asked.
    pub fn take_work(&self) -> u32 {
        self.work.take()
    }

    /// In the world's own coordinates.
    pub fn docked(&self, deck: Option<&'a Feature>) -> Docked<'a> {
        Docked(self.space, deck.filter(|deck| deck.name.1 > 0 && matches!(deck.role, Role::Deck { .. })))
    }

    /// The carrier that nodes of a class are on.
    pub fn deck(&self, class: &Class) -> Option<&'a Feature> {
        self.world.features.named(class.deck?)
    }

    pub fn gravity(&self) -> Option<Gravity> {
        match self.chart {
            Chart::Turned { pose, is_row: false } => {
                let [x, y, z] = (pose.rotation * Vec3::NEG_Y).to_array();
                Some(Gravity::Along(x, y, z))
            }
            Chart::Round { pose, .. } => Some(Gravity::Towards(pose.position.x, pose.position.y, pose.position.z)),
            _ => None,
        }
    }

    /// An upright shape at a point of the chart, as it is in the world.
    pub fn placed(&self, shape: Shape, at: Vec3) -> (Shape, Vec3) {
        let shape = match shape {
            Shape::Capsule { radius, half_height } if half_height > radius && self.gravity().is_some() => {
                Shape::Tilted { radius, axis: self.chart.frame(at) * Vec3::Y * (half_height - radius) }
            }
            _ => shape,
        };
        (shape, self.chart.to_world(at))
    }

    #[inline]
    pub fn sweep(&self, deck: Option<&'a Feature>, shape: Shape, from: Vec3, motion: Vec3, layers: Layers) -> Sweep {
        self.sweep_in(&self.docked(deck), shape, from, motion, layers)
    }

    #[inline]
    pub fn sweep_in(&self, solids: &impl Query, shape: Shape, from: Vec3, motion: Vec3, layers: Layers) -> Sweep {
        self.charge(1);
        if matches!(self.chart, Chart::Level) {
            return solids.sweep(shape, from, motion, layers.into());
        }
        let ((shape, start), back) = (self.placed(shape, from), self.chart.frame(from).conjugate());
        match solids.sweep(shape, start, self.chart.to_world(from + motion) - start, layers.into()) {
            Sweep::Clear => Sweep::Clear,
            Sweep::Hit(hit) => {
                Sweep::Hit(with!(hit, normal = back * hit.normal, point = self.chart.to_chart(hit.point)))
            }
            Sweep::Inside(overlap) => Sweep::Inside(Overlap::new(
                overlap.depth * self.chart.scale(from),
                back * overlap.normal,
                overlap.solid,
            )),
        }
    }

    /// The liquids at a point.
    pub fn liquid(&self, at: Vec3) -> Layers {
        self.charge(1);
        self.space.contents(self.chart.to_world(at), Layers::LIQUID)
    }

    /// What a ray meets from `above` a point to `below` it.
    pub fn floor(&self, at: Vec3, above: f32, below: f32) -> Option<Hit> {
        match self.sweep(None, Shape::POINT, at + Vec3::Y * above, Vec3::NEG_Y * (above + below), self.body.met()) {
            Sweep::Hit(hit) => Some(hit),
            _ => None,
        }
    }

    /// The hull without its lowest `lift` metres, and how far its centre is then above the feet.
    pub fn stub(&self, crouched: bool, lift: f32) -> (Shape, Vec3) {
        let whole = self.body.shape(crouched);
        let half = whole.half();
        let shape = match whole {
            Shape::Capsule { radius, .. } => Shape::Capsule { radius, half_height: (half.y - lift / 2.0).max(radius) },
            _ => Shape::Box { half: half.with_y((half.y - lift / 2.0).max(0.25 * half.y)) },
        };
        (shape, Vec3::Y * (lift + shape.half().y))
    }

    /// Where the feet come down from a point. In water, or over nothing, they stay.
    pub fn floor_below(&self, point: Vec3) -> Option<Vec3> {
        const FURTHEST: f32 = 100.0;
        let (body, half) = (self.body, self.body.width * 0.45);
        if self.liquid(point + Vec3::Y * body.eye_height / 2.0).meets(Layers::WATER) {
            return Some(point);
        }
        let depth = if let Chart::Round { radius, .. } = self.chart { point.y + 0.9 * radius } else { FURTHEST };
        let from = point + Vec3::Y * body.step_height.max(0.01);
        let fall = |shape| match self.sweep(None, shape, from, Vec3::NEG_Y * depth, body.met()) {
            Sweep::Hit(hit) => Some(from - Vec3::Y * (depth * hit.fraction)),
            _ => None,
        };
        // A ray is quicker, and only a point at the very rim of its floor needs the sole.
        let ray = fall(Shape::POINT);
        let is_near = ray.is_some_and(|floor| point.y - floor.y < body.step_height);
        if is_near || self.gravity().is_some() {
            ray
        } else {
            fall(Shape::Box { half: Vec3::new(half, 0.0, half) }).or(ray)
        }
    }
}

/// Where a body's feet come down from a point of a level alone. In water, or over nothing, they stay.
pub(crate) fn floor_below(level: &Level, body: &CharacterSettings, point: Vec3) -> Vec3 {
    let (resting, features) = Default::default();
    let world = World { level, resting: &resting, ground: None, features: &features };
    Site::new(world, body, Chart::Level).floor_below(point).unwrap_or(point)
}
