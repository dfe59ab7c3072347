//! Queries about a character's surroundings: walls, ledges, ground and edges.

use glam::{Vec3, vec3};

use super::{Character, CharacterContact, CharacterSettings, slide::Body, up::LocalWorld};
use crate::{
    collision::{GAP, Hit, Layers, Query, Shape, SolidId, Sweep, query::Borrowed},
    math::{Gaze, Pose},
};

/// The sine of 30 degrees. A surface that leans more is a slope or a ceiling, and no wall.
pub(super) const MOST_LEAN: f32 = 0.5;
/// Metres in front of the hull within which a ledge is found.
const ARMS_LENGTH: f32 = 0.35;
/// Metres past an edge at which a ledge's top is sampled.
const EDGE_INSET: f32 = 0.03;

/// Feels round a character as it was when this was made. Its answers are in the world's axes, for any up.
#[derive(Clone, Debug)]
pub struct Sensor {
    frame: Pose,
    /// In that frame.
    character: Character,
    settings: CharacterSettings,
    ignore: Option<SolidId>,
}

/// A wall beside a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// Metres from the hull.
    pub distance: f32,
    /// Where the hull would touch it.
    pub contact: CharacterContact,
}

/// The top of something in front of a character that is too high to step onto.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ledge {
    /// A place on top, just past its edge.
    pub top: CharacterContact,
    /// Metres that this is above the feet.
    pub height: f32,
    /// Metres of headroom there, up to twice the character's height.
    pub room: f32,
    /// The displacement that puts the hull there, if it can go straight up and then across.
    pub way: Option<Vec3>,
    /// Radians a second at which it turns, about this direction.
    pub spin: Vec3,
}

type Hull<'a> = Body<'a, LocalWorld<'a>>;

impl Sensor {
    /// For a character as it is now.
    pub fn of(character: &Character, settings: &CharacterSettings) -> Self {
        let (frame, character) = character.in_own_frame();
        Self { frame, character, settings: settings.clone(), ignore: None }
    }

    /// The same, blind to a solid: the character's own, in a world that holds it.
    pub fn ignoring(self, solid: SolidId) -> Self {
        Self { ignore: Some(solid), ..self }
    }

    /// The nearest wall within `reach` metres of the hull, on any side. Steps and other characters are not walls.
    pub fn wall(&self, world: &(impl Query + ?Sized), reach: f32) -> Option<Wall> {
        self.with_hull(world, |hull| {
            let half = hull.shape.half();
            let lift = (hull.step_height / 2.0).min(half.y - half.x).max(0.0);
            let upper = match hull.shape {
                Shape::Capsule { radius, .. } => Shape::Capsule { radius, half_height: half.y - lift },
                _ => Shape::Box { half: half - Vec3::Y * lift },
            };
            let walls = compass().filter_map(|way| {
                // Long enough for a wall that lies half way between two of the ways.
                let motion = way * (1.09 * reach + GAP);
                let Sweep::Hit(hit) = hull.world.sweep(upper, Vec3::Y * lift, motion, hull.filter) else { return None };
                let distance = -motion.dot(hit.normal) * hit.fraction;
                (hit.normal.y.abs() < MOST_LEAN && distance <= reach).then_some((distance, hit))
            });
            let (distance, hit) = walls.min_by(|one, other| one.0.total_cmp(&other.0))?;
            Some(Wall { distance, contact: self.contact(&hit) })
        })
    }

    /// The ledge within arm's length in a direction, if its top is at most `highest` metres above the feet.
    pub fn ledge(&self, world: &(impl Query + ?Sized), direction: impl Into<Vec3>, highest: f32) -> Option<Ledge> {
        let ahead = (self.frame.rotation.conjugate() * direction.into()).with_y(0.0).try_normalize()?;
        self.with_hull(world, |hull| {
            let half = hull.shape.half();
            // Without a wall in front, only a slab above its head is a ledge.
            let (stop, inward, lowest) =
                match hull.world.sweep(hull.shape, Vec3::ZERO, ahead * ARMS_LENGTH, hull.filter) {
                    Sweep::Hit(wall) if !hull.is_walkable(wall.normal) && wall.normal.dot(ahead) < -0.3 => {
                        (ahead * ARMS_LENGTH * wall.fraction, -wall.normal.with_y(0.0).normalize(), hull.step_height)
                    }
                    Sweep::Clear => (ahead * ARMS_LENGTH, ahead, 2.0 * half.y),
                    _ => return None,
                };
            let tops = [EDGE_INSET, half.x, 2.0 * half.x].into_iter().flat_map(|past| {
                let over = stop + inward * (hull.shape.reach(inward) + past);
                // Starting lower finds a sill under its lintel.
                [1.0, 0.6, 0.3].into_iter().filter_map(move |part| {
                    let drop = (highest - lowest) * part + 2.0 * GAP;
                    let from = over.with_y(lowest + drop - half.y);
                    let Sweep::Hit(hit) = hull.world.ray(from, Vec3::NEG_Y * drop, hull.filter) else { return None };
                    let point = from - Vec3::Y * (drop * hit.fraction + hit.gap / hit.normal.y.max(0.1));
                    (highest > lowest && hull.is_walkable(hit.normal)).then_some(Hit { point, ..hit })
                })
            });
            let mut ledges = tops.map(|top| self.ledge_at(hull, &top, inward));
            let first = ledges.next()?;
            Some(if first.way.is_some() { first } else { ledges.find(|ledge| ledge.way.is_some()).unwrap_or(first) })
        })
    }

    fn ledge_at(&self, hull: &Hull, top: &Hit, inward: Vec3) -> Ledge {
        let (half, most_room) = (hull.shape.half(), 2.0 * self.settings.height);
        let room = most_room * hull.world.ray(top.point + Vec3::Y * GAP, Vec3::Y * most_room, hull.filter).fraction();
        // It goes on until it stands well on the top, which may slope.
        let (least, further) = (top.point.with_y(0.0), inward * half.x / 2.0);
        let slope = (-further.dot(top.normal)).max(0.0) + hull.shape.reach(top.normal) + 2.0 * GAP;
        let (rise, across) = (Vec3::Y * (top.point.y + slope / top.normal.y), least + further);
        let free = |from: Vec3, motion: Vec3| hull.world.sweep(hull.shape, from, motion, hull.filter).fraction();
        let across = (free(Vec3::ZERO, rise) == 1.0).then(|| across * free(rise, across));
        let way = across.filter(|across| across.length() >= least.length());
        let way = way.map(|across| self.frame.rotation * (rise + across));
        Ledge { top: self.contact(top), height: top.point.y + half.y, room, way, spin: self.frame.rotation * top.spin }
    }

    /// Metres that the hull would fall before it met something, if that is within `reach`.
    pub fn ground(&self, world: &(impl Query + ?Sized), reach: f32) -> Option<f32> {
        let reach = reach + GAP;
        self.with_hull(world, |hull| match hull.sweep(Vec3::ZERO, Vec3::NEG_Y * reach) {
            Sweep::Clear => None,
            stopped => Some(reach * stopped.fraction()),
        })
    }

    /// If it stands with part of its hull over a drop of more than a step: the level unit direction of that drop.
    pub fn edge(&self, world: &(impl Query + ?Sized)) -> Option<Vec3> {
        let (floor, radius) = (self.character.floor?, self.settings.width / 2.0);
        self.with_hull(world, |hull| {
            let mut drops = compass().filter(|&way| !self.has_ground_at(hull, way * radius));
            let first = drops.next()?;
            let roughly = drops.fold(first, |sum, way| sum + way);
            let roughly = if roughly.length() > 0.1 { roughly.normalize() } else { first };
            // The side of the floor, just under its top, has the exact direction.
            let from = (roughly * radius).with_y(floor.above_feet - hull.shape.half().y - 4.0 * GAP);
            let out = match hull.world.ray(from, roughly * (-2.0 * radius), hull.filter) {
                Sweep::Hit(side) if side.normal.dot(roughly) > 0.7 => side.normal.with_y(0.0).normalize(),
                _ => roughly,
            };
            Some(self.frame.rotation * out)
        })
    }

    /// Whether it stands with ground under its middle. It casts three rays, so that one crack cannot hide the ground.
    pub(super) fn is_supported(&self, world: &dyn Query) -> bool {
        let feelers = [vec3(1.0, 0.0, 0.2), vec3(-0.7, 0.0, 0.8), vec3(-0.3, 0.0, -1.0)];
        let near = self.settings.width / 8.0;
        let rig = self.settings.probes.rig(&self.settings);
        self.with_hull(world, |hull| {
            // A rig's feet are nearer together than the rays, and would slip down a cliff beside them.
            let feet = rig.iter().flat_map(|rig| rig.probes()).filter(|probe| probe.is_foot());
            let has_footing =
                feet.map(|foot| self.has_ground_at(hull, foot.at.with_y(0.0))).reduce(|one, other| one | other);
            has_footing != Some(false) && feelers.into_iter().any(|way| self.has_ground_at(hull, way * near))
        })
    }

    /// Whether there is ground within a step of its floor, at a level offset from its middle.
    fn has_ground_at(&self, hull: &Hull, offset: Vec3) -> bool {
        let Some(floor) = self.character.floor else { return false };
        let half = hull.shape.half();
        let mut filter = hull.filter;
        filter.layers = self.settings.met();
        // A capsule that rolls over an edge has a slanted floor, though the ground there may be level.
        let level = floor.normal.with_y(0.0);
        let beyond = (level * -(half.x + 0.01)).with_y(floor.above_feet - half.y + 0.05);
        let normal = match (hull.shape, hull.world.ray(beyond, Vec3::NEG_Y * 0.1, filter)) {
            (Shape::Capsule { .. }, Sweep::Hit(ground)) if ground.normal.y > floor.normal.y => ground.normal,
            _ => floor.normal,
        };
        let tilt = normal.with_y(0.0).length();
        let beside = offset.length() + half.x * if matches!(hull.shape, Shape::Box { .. }) { 1.5 } else { tilt };
        let depth = half.y - floor.above_feet + hull.step_height + 3.0 * GAP + beside * tilt / normal.y;
        match hull.world.ray(offset, Vec3::NEG_Y * depth, filter) {
            // The face of a cliff is no ground, but a bevel that ends within reach is.
            Sweep::Hit(hit) if !hull.is_walkable(hit.normal) => {
                let (down, way) = (depth * hit.fraction, Vec3::NEG_Y + hit.normal * hit.normal.y);
                hull.world.ray(offset - Vec3::Y * down, way * ((down - depth) / way.y.min(-1e-3)), filter)
                    != Sweep::Clear
            }
            sweep => sweep != Sweep::Clear,
        }
    }

    fn with_hull<T>(&self, world: &(impl Query + ?Sized), work: impl FnOnce(&Hull) -> T) -> T {
        let world = LocalWorld { world: &Borrowed(world), frame: self.frame };
        let mut hull = Body::new(&self.character, &self.settings, &world).without(Layers::CHARACTER);
        (hull.filter.ignore, hull.by_probes) = (self.ignore, false);
        work(&hull)
    }

    fn contact(&self, hit: &Hit) -> CharacterContact {
        CharacterContact::from(hit).in_world(&self.frame)
    }
}

/// Eight level directions.
fn compass() -> impl Iterator<Item = Vec3> {
    (0..8).map(|eighth| Gaze { yaw: 45.0 * eighth as f32, pitch: 0.0 }.forward())
}
