//! Moving a hull as far as it can go, along whatever is in its way.

use glam::Vec3;

use super::{Character, CharacterSettings};
use crate::{
    bodies::Probes,
    collision::{Filter, GAP, Hit, Layers, Overlap, Query, Shape, Sweep},
    math::{copied, sin_cos},
};

/// Sweeps in one slide. Three walls stop any motion; the rest are for changes of slope.
const MOST_SWEEPS: usize = 6;
const MOST_WALLS: usize = 4;
/// Metres. A gap that has worn to less is opened again.
pub(super) const SOUND_GAP: f32 = 0.85 * GAP;
/// Metres that are enough in a wedge. A box is stopped a little further than this from a triangle that it grazes.
const WEDGED_GAP: f32 = 0.3 * GAP;

/// A hull in a world.
pub(super) struct Body<'a, Q: ?Sized> {
    pub world: &'a Q,
    pub shape: Shape,
    pub filter: Filter<'static>,
    /// The one-way layer, if that holds it.
    one_way: Layers,
    pub step_height: f32,
    pub by_probes: bool,
    slope_limit: f32,
}

impl<Q: ?Sized> Clone for Body<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: ?Sized> Copy for Body<'_, Q> {}

/// Where a slide led, and what it met.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub at: Vec3,
    /// The normal of the ground that it follows, if it does.
    pub ground: Option<Vec3>,
    pub first_wall: Option<Hit>,
    /// It could not start.
    pub inside: Option<Overlap>,
    /// Each wall's normal, and where the hull would be just in it.
    walls: [(Vec3, Vec3); MOST_WALLS],
    wall_count: usize,
}

impl Path {
    /// A path that has not begun, on ground with this normal if there is any.
    #[inline(always)]
    pub fn at(at: Vec3, ground: Option<Vec3>) -> Self {
        let walls = [(Vec3::ZERO, Vec3::ZERO); MOST_WALLS];
        Self { at: copied(at), ground, first_wall: None, inside: None, walls, wall_count: 0 }
    }

    /// Notes a wall where it is now. False if it has met too many.
    #[inline(always)]
    pub fn meet(&mut self, wall: Hit) -> bool {
        let Some(room) = self.walls.get_mut(self.wall_count) else { return false };
        (*room, self.wall_count) = ((wall.normal, self.at - wall.normal * (2.0 * GAP)), self.wall_count + 1);
        self.first_wall.get_or_insert(wall);
        true
    }

    pub fn walls(&self) -> &[(Vec3, Vec3)] {
        &self.walls[..self.wall_count]
    }

    /// The nearest vector to `wanted` that goes into no wall. On the ground it keeps to the ground's slope, and steep
    /// slopes count as upright, so that they cannot be climbed.
    #[inline(always)]
    pub fn steer(&self, wanted: Vec3) -> Vec3 {
        let Some(ground) = &self.ground else { return self.clear_of_walls(wanted, |wall| wall) };
        if ground.y == 1.0 {
            return self.clear_of_walls(wanted.with_y(0.0), |wall| wall.with_y(0.0)).with_y(0.0);
        }
        copied(self.steer_on_slope(copied(wanted), ground))
    }

    #[inline(never)]
    fn steer_on_slope(&self, wanted: Vec3, ground: &Vec3) -> Vec3 {
        let slope = ground.with_y(0.0) / -ground.y;
        let way = self.clear_of_walls(wanted.with_y(0.0), |wall| wall.with_y(0.0) + slope * wall.y);
        way.with_y(way.dot(slope))
    }

    /// `felt` gives the normal that a wall acts with.
    #[inline(always)]
    fn clear_of_walls(&self, wanted: Vec3, felt: impl Fn(Vec3) -> Vec3) -> Vec3 {
        match self.walls() {
            [] => wanted,
            &[(wall, _)] => {
                let wall = felt(wall);
                wanted - wall * (wall.dot(wanted).min(0.0) / wall.length_squared().max(1e-12))
            }
            walls => {
                let mut normals = [Vec3::ZERO; MOST_WALLS];
                for (normal, &(wall, _)) in normals.iter_mut().zip(walls) {
                    *normal = felt(wall).normalize_or_zero();
                }
                copied(along_walls(copied(wanted), &normals[..walls.len()]))
            }
        }
    }
}

/// Tries each wall alone, then the crease of each pair. Starting from the wanted vector each time, not from the last
/// deflection, is what keeps a body still in a corner.
fn along_walls(wanted: Vec3, walls: &[Vec3]) -> Vec3 {
    let walls = walls.iter().copied();
    let slack = -1e-5 * wanted.abs().max_element();
    let allowed = |way: &Vec3| walls.clone().all(|wall| wall.dot(*way) >= slack);
    if allowed(&wanted) {
        return wanted;
    }
    let opposing = walls.clone().filter(|wall| wall.dot(wanted) < 0.0);
    if let Some(way) = opposing.map(|wall| wanted - wall * wall.dot(wanted)).find(allowed) {
        return way;
    }
    let mut best = Vec3::ZERO;
    for (index, one) in walls.clone().enumerate() {
        // The crease of upright walls leads nowhere for one who walks, and is spared its square root.
        let creases =
            walls.clone().take(index).map(|other| one.cross(other)).filter(|&crease| crease * wanted != Vec3::ZERO);
        for way in creases.filter_map(Vec3::try_normalize).map(|crease| crease * crease.dot(wanted)) {
            if allowed(&way) && way.length_squared() > best.length_squared() {
                best = way;
            }
        }
    }
    best
}

impl<'a, Q: Query + ?Sized> Body<'a, Q> {
    #[inline(always)]
    pub fn new(character: &Character, settings: &CharacterSettings, world: &'a Q) -> Self {
        Self {
            world,
            shape: character.shape(settings),
            filter: settings.collides_with.into(),
            one_way: settings.met() & Layers::ONE_WAY,
            step_height: settings.step_height,
            by_probes: !matches!(settings.probes, Probes::Off),
            slope_limit: settings.slope_limit,
        }
    }

    #[inline(always)]
    pub fn sweep(&self, from: Vec3, motion: Vec3) -> Sweep {
        let filter = Filter { layers: self.filter.layers | self.one_way, ..self.filter };
        // Returned in place: copying a hit that has only just been written stalls the processor.
        let mut sweep = self.world.sweep(self.shape, from, motion, filter);
        if let Sweep::Hit(Hit { layers, .. }) | Sweep::Inside(Overlap { layers, .. }) = sweep
            && layers.meets(self.one_way)
        {
            sweep = self.sweep_among_one_ways(copied(from), copied(motion));
        }
        sweep
    }

    #[inline]
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        // A slope built at exactly the limit must not flicker with rounding.
        normal.y == 1.0 || (normal.y > 0.0 && normal.y >= sin_cos(self.slope_limit).1 - 1e-4)
    }

    /// Moves by `wanted`, following `ground` if there is any, and any walkable ground it meets if it `may_land`.
    pub fn slide(&self, from: Vec3, wanted: Vec3, ground: Option<Vec3>, may_land: bool) -> Path {
        let mut path = Path::at(from, ground);
        self.slide_on(&mut path, wanted, may_land, |_| {});
        path
    }

    /// The same, for a path that may know of a wall already. `touch` is told of each hit.
    #[inline(always)]
    pub fn slide_on(&self, path: &mut Path, wanted: Vec3, may_land: bool, mut touch: impl FnMut(&Hit)) {
        let (mut left, mut nudge, mut last_ground) = (1.0, Vec3::ZERO, None);
        for _ in 0..MOST_SWEEPS {
            let motion = path.steer(wanted * left);
            if motion.length_squared() < 1e-12 {
                break;
            }
            let motion = motion + nudge;
            let hit = match self.sweep(path.at, motion) {
                Sweep::Hit(hit) => hit,
                Sweep::Clear => {
                    path.at += motion;
                    break;
                }
                Sweep::Inside(overlap) => {
                    path.inside = Some(overlap);
                    break;
                }
            };
            touch(&hit);
            path.at = self.with_gap(path.at + motion * hit.fraction, &hit, hit.normal);
            (left, nudge) = (left * (1.0 - hit.fraction), Vec3::ZERO);
            // Stopped by what it was already sliding along: the world's normals are not exact, so steer a little away.
            if hit.normal.dot(motion) > -0.002 * motion.abs().max_element() {
                nudge = hit.normal * (0.004 * motion.abs().max_element());
            }
            if may_land && self.is_walkable(hit.normal) {
                // A leaning wall can send it back and forth between two grounds. It must keep no speed in that corner.
                if path.wall_count > 0 && hit.fraction < 0.01 && last_ground == Some((hit.normal, path.wall_count)) {
                    path.meet(Hit { normal: -copied(motion).with_y(0.0).normalize_or_zero(), ..hit });
                    break;
                }
                last_ground = path.ground.replace(hit.normal).map(|ground| (ground, path.wall_count));
            } else if !path.meet(hit) {
                break;
            }
        }
    }

    /// Backs away along `way` from a surface that has come too near, so that rounding never closes the gap.
    #[inline(always)]
    pub fn with_gap(&self, at: Vec3, hit: &Hit, way: Vec3) -> Vec3 {
        if hit.gap > SOUND_GAP {
            return at;
        }
        let may_rest = hit.gap > WEDGED_GAP;
        copied(self.back_away(copied(at), way * ((GAP - hit.gap) / way.dot(hit.normal).max(0.5)), may_rest))
    }

    /// Goes up a slope or along a second wall if that is in the way, since the gap would otherwise go on wearing.
    #[inline(never)]
    fn back_away(&self, at: Vec3, motion: Vec3, may_rest: bool) -> Vec3 {
        match self.sweep(at, motion) {
            // Along the other wall of a wedge it would creep out, only to lunge back in.
            Sweep::Hit(other) if may_rest && other.normal.dot(motion.normalize_or_zero()) < -0.5 => {
                at + motion * other.fraction
            }
            Sweep::Hit(other) => {
                let rest = (motion * (1.0 - other.fraction)).reject_from_normalized(other.normal);
                let at = at + motion * other.fraction;
                at + rest * self.sweep(at, rest).fraction()
            }
            sweep => at + motion * sweep.fraction(),
        }
    }
}
