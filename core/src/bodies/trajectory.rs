//! Trajectories: where movers and added solids are at each moment of a tick.

use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};

use super::Mover;
use crate::{
    collision::{Collider, DynamicSet, Filter, GAP, Id, Layers, Member, Query, Shape, Space, Sweep, Velocity},
    math::{Bounds, Pose},
};

/// Metres. A host's solid has teleported if it moves further than this in a tick, and its motion differs from the last
/// tick's by more than this.
const TELEPORT_METRES: f32 = 2.0;
/// The layers in the index of trajectories.
const STILL: Layers = Layers::user(0);
const MOVING: Layers = Layers::user(1);

/// An obstacle's trajectory through a tick. Moments run from 0 to 1.
pub struct Trajectory {
    pub id: Id,
    pub layers: Layers,
    pub collider: Arc<Collider>,
    pub before: Pose,
    pub after: Pose,
    /// A mover as it was, and the seconds by which it goes on.
    pub rule: Option<(Mover, f32)>,
    /// It is at `after` from the start, and passes through nothing on the way.
    pub jumps: bool,
    /// The metres and radians that it would go, at its fastest all through the tick.
    travel: f32,
    pub turn: f32,
}

/// A rotation as its axis times about its angle. A blend turns no faster than that.
fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.conjugate();
    if from == to { Vec3::ZERO } else { turn.xyz() * (4.0 / (1.0 + turn.w.abs())).copysign(turn.w) }
}

/// The velocity that takes one pose to another in `dt` seconds.
pub fn velocity_between(before: &Pose, now: &Pose, dt: f32) -> Velocity {
    let turn = now.rotation * before.rotation.conjugate();
    let angular = if now.rotation == before.rotation { Vec3::ZERO } else { turn.xyz() * 2.0_f32.copysign(turn.w) / dt };
    Velocity { linear: (now.position - before.position) / dt, angular }
}

impl Trajectory {
    /// `poses` are those before the last tick, before this one and after it.
    pub fn new(id: Id, layers: Layers, collider: Arc<Collider>, poses: [Pose; 3], rule: Option<(Mover, f32)>) -> Self {
        let [earlier, before, after] = poses;
        let mut path = Self { id, layers, collider, before, after, rule, jumps: false, travel: 0.0, turn: 0.0 };
        if let Some((mover, seconds)) = &path.rule {
            let (speed, spin) = mover.top_speeds(*seconds);
            // A host may have changed the rule.
            (path.travel, path.turn, path.jumps) = (speed * seconds, spin * seconds, mover.pose() != before);
        } else if before != after {
            let (shift, turn) = (after.position - before.position, turn_between(before.rotation, after.rotation));
            let last_shift = before.position - earlier.position;
            let last_turn = turn_between(earlier.rotation, before.rotation);
            let is_far = |shift: Vec3, turn: Vec3| shift.length() + turn.length() * path.radius() > TELEPORT_METRES;
            path.jumps = is_far(shift, turn) && is_far(shift - last_shift, turn - last_turn);
            (path.travel, path.turn) = (shift.length(), turn.length());
        }
        if path.jumps {
            (path.travel, path.turn) = (0.0, 0.0);
        }
        path
    }

    /// Makes it go only as far as it was at a moment. A solid that has no rule stays where it was.
    pub fn stop_at(&mut self, moment: f32) {
        let moment = if self.rule.is_some() && !self.jumps { moment } else { 0.0 };
        (self.after, self.jumps) = (if moment > 0.0 { self.pose(moment) } else { self.before }, false);
        (self.travel, self.turn) = (self.travel * moment, self.turn * moment);
        self.rule.iter_mut().for_each(|(_, seconds)| *seconds *= moment);
    }

    pub fn moves(&self) -> bool {
        self.before != self.after || self.travel + self.turn > 0.0
    }

    /// Its mover at a moment.
    pub fn mover(&self, moment: f32) -> Option<Mover> {
        let (mut mover, seconds) = self.rule.clone()?;
        if seconds * moment > 0.0 {
            mover.advance(seconds * moment);
        }
        Some(mover)
    }

    pub fn pose(&self, moment: f32) -> Pose {
        if moment >= 1.0 || self.travel + self.turn == 0.0 {
            return self.after;
        }
        if moment == 0.0 {
            return self.before;
        }
        self.mover(moment).map_or_else(|| self.before.blend(&self.after, moment), |mover| mover.pose())
    }

    /// Its solid at a moment.
    pub fn solid(&self, moment: f32) -> Member {
        self.solid_at(self.pose(moment))
    }

    pub fn solid_at(&self, pose: Pose) -> Member {
        Member::new(self.id, self.layers, self.collider.clone(), pose, Velocity::default())
    }

    /// Metres from its origin to its furthest point.
    fn radius(&self) -> f32 {
        let Bounds { min, max } = self.collider.bounds();
        if self.collider.bounds().is_empty() { 0.0 } else { min.abs().max(max.abs()).length() }
    }

    /// The most metres a tick at which any of its points within `size` metres of `place` moves.
    pub fn speed_at(&self, place: Vec3, size: f32) -> f32 {
        self.carrying_speed_at(place, size).min(self.travel + self.turn * self.radius())
    }

    /// The same for what it carries, which may be far beyond its rim.
    pub fn carrying_speed_at(&self, place: Vec3, size: f32) -> f32 {
        self.travel + self.turn * (place.distance(self.before.position) + size + self.travel)
    }

    /// A box round all that it passes through. No point is further from both ends of its path than half its length.
    fn bounds(&self) -> Bounds {
        let end = self.collider.bounds_at(self.after);
        if self.travel + self.turn == 0.0 {
            return end;
        }
        let stray = (self.travel + self.turn.min(4.0) * self.radius()) / 2.0;
        end.union(self.collider.bounds_at(self.before)).grown(Vec3::splat(stray))
    }
}

/// The trajectories of all obstacles but rigid bodies.
#[derive(Default)]
pub struct Trajectories {
    /// In order of id.
    pub all: Vec<Trajectory>,
    /// The bounds of each, under its place in that list.
    index: DynamicSet,
    indexed: bool,
}

impl Trajectories {
    /// To be called after any change to the list.
    pub fn changed(&mut self) {
        self.indexed = false;
    }

    /// To be called before anything is looked up by its place in the world.
    pub fn index(&mut self) {
        if std::mem::replace(&mut self.indexed, true) {
            return;
        }
        self.index.clear();
        for (place, path) in (0..).zip(&self.all) {
            let (bounds, layers) = (path.bounds(), if path.moves() { MOVING } else { STILL });
            self.index.add_upright(Id(place), layers, Shape::Box { half: bounds.size() / 2.0 }, bounds.centre());
        }
        self.index.refresh();
    }

    pub fn place_of(&self, id: Id) -> Option<usize> {
        self.all.binary_search_by_key(&id, |path| path.id).ok()
    }

    /// Visits those that move within some bounds, in no set order.
    #[inline]
    pub fn moving_near<'a>(&'a self, bounds: Bounds, visit: impl FnMut(&'a Trajectory)) {
        self.each(bounds, MOVING, visit);
    }

    /// Whether any does. The bounds are asked for only if there are paths at all.
    pub fn any_moving_near(&self, bounds: impl FnOnce() -> Bounds) -> bool {
        let mut is_near = false;
        if !self.all.is_empty() {
            self.moving_near(bounds(), |_| is_near = true);
        }
        is_near
    }

    /// The same as [`Self::moving_near`], of all.
    pub fn near<'a>(&'a self, bounds: Bounds, visit: impl FnMut(&'a Trajectory)) {
        self.each(bounds, STILL | MOVING, visit);
    }

    #[inline]
    fn each<'a>(&'a self, bounds: Bounds, kinds: Layers, mut visit: impl FnMut(&'a Trajectory)) {
        let bounds = bounds.grown(Vec3::splat(2.0 * GAP));
        self.index.each_touching(bounds, kinds, |Id(place)| visit(&self.all[place as usize]));
    }

    /// The ground and all of them at a moment.
    pub fn at<'a>(&'a self, moment: f32, ground: Space<'a>) -> WorldAt<'a> {
        WorldAt { ground, paths: self, moment, kinds: STILL | MOVING, solids: Default::default() }
    }

    /// The ground and those of them that do not move.
    pub fn still<'a>(&'a self, ground: Space<'a>) -> WorldAt<'a> {
        WorldAt { ground, paths: self, moment: 1.0, kinds: STILL, solids: Default::default() }
    }
}

/// The world at one moment of a tick.
pub struct WorldAt<'a> {
    ground: Space<'a>,
    paths: &'a Trajectories,
    moment: f32,
    kinds: Layers,
    /// The first solids to be met, by id, since a mover's pose is dear to find.
    solids: [OnceLock<(Id, Member)>; 4],
}

impl Query for WorldAt<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let rank = |sweep: &Sweep| match sweep {
            Sweep::Inside(overlap) => (-1.0 - overlap.depth, Some(overlap.solid)),
            Sweep::Hit(hit) => (hit.fraction, Some(hit.solid)),
            Sweep::Clear => (f32::MAX, None),
        };
        let mut first = self.ground.sweep(shape, from, motion, filter);
        self.paths.each(Bounds::of([from, from + motion]).grown(shape.half()), self.kinds, |path| {
            let sweep = match self.solids[path.id.0 as usize % 4].get_or_init(|| (path.id, path.solid(self.moment))) {
                (id, solid) if *id == path.id => solid.sweep(shape, from, motion, filter),
                _ => path.solid(self.moment).sweep(shape, from, motion, filter),
            };
            if rank(&sweep) < rank(&first) {
                first = sweep;
            }
        });
        first
    }
}
