//! Keeps the near plane in open space, and in sight of its target.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{CameraPose, easing::approach};
use crate::{
    collision::{Filter, GAP, Layers, Query, Shape, SolidId, Sweep},
    math::Bounds,
};

/// How a camera keeps out of walls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Clearance {
    /// [`clear_by_sweep`]: always clear.
    #[default]
    Sweep,
    /// [`clear_by_corner_rays`]: the classic method, which leaves some poses clipped.
    CornerRays,
    /// It passes through everything.
    Off,
}

/// Whether a pose keeps the promise: its near plane touches no solid and sees the anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It does.
    Clear,
    /// It does, but the lens did not fit: the pose's own lens has a closer near plane.
    Cramped,
    /// No clear pose exists, since the anchor is in a solid or touches one. The eye is at the anchor.
    Buried,
    /// The clearance in use cannot tell.
    #[default]
    Unchecked,
}

/// What a camera keeps out of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacles {
    /// What pulls it in.
    pub layers: Layers,
    /// What it may look past but never enter. This wins for a solid that is also on one of `layers`.
    pub see_through: Layers,
    /// The target's own solid.
    pub ignore: Option<SolidId>,
    /// Metres. It may look past what is no thicker.
    pub thin: f32,
}

impl From<Layers> for Obstacles {
    fn from(layers: Layers) -> Self {
        Self { layers, see_through: Layers::NONE, ignore: None, thin: 0.0 }
    }
}

impl Obstacles {
    pub(super) fn filter(&self, layers: Layers) -> Filter<'static> {
        self.ignore.map_or(layers.into(), |solid| Filter::from(layers).ignoring(solid))
    }

    /// The free part of a motion, and what ends it.
    fn sweep(&self, world: &(impl Query + ?Sized), shape: Shape, from: Vec3, motion: Vec3) -> Sweep {
        let (mut done, mut filter) = (0.0, self.filter(self.layers));
        for passed in 0.. {
            match world.sweep(shape, from + motion * done, motion * (1.0 - done), filter) {
                Sweep::Hit(mut hit) => {
                    hit.fraction = done + (1.0 - done) * hit.fraction;
                    (done, filter) = match passed {
                        MOST_PASSED => return Sweep::Hit(hit),
                        _ if hit.layers.meets(self.see_through) => (hit.fraction, filter.ignoring(hit.solid)),
                        _ => match self.past_thin(
                            world,
                            shape,
                            from + motion * hit.fraction,
                            motion * (1.0 - hit.fraction),
                        ) {
                            Some(part) => (hit.fraction + (1.0 - hit.fraction) * part, filter),
                            None => return Sweep::Hit(hit),
                        },
                    };
                }
                // Two see-through solids lie too close to pass one at a time, so the first counts.
                Sweep::Inside(_) if passed > 0 => break,
                other => return other,
            }
        }
        world.sweep(shape, from, motion, self.filter(self.layers))
    }

    /// The part of `motion` at which a shape is past what stops it at `at`, if it can go round that on two opposite sides.
    /// A wall has no such ways round, whatever solid or mesh it belongs to.
    fn past_thin(&self, world: &(impl Query + ?Sized), shape: Shape, at: Vec3, motion: Vec3) -> Option<f32> {
        let ahead = motion.try_normalize().filter(|_| self.thin > 0.0)?;
        let width = |way: Vec3| way * (self.thin + 2.0 * (shape.reach(way) + 2.0 * GAP));
        let (over, level) = (width(ahead), ahead.cross(Vec3::Y).normalize_or(Vec3::X));
        let is_free = |from: Vec3, by: Vec3| world.sweep(shape, from, by, self.filter(self.layers)) == Sweep::Clear;
        // It backs off first, or a round post would catch it on the way aside.
        let back = ahead * -self.thin;
        let goes_round = |side: Vec3| {
            is_free(at, back + side) && is_free(at + back + side, over - back) && is_free(at + side + over, -side)
        };
        let is_thin = |across: Vec3| goes_round(width(across)) && goes_round(-width(across));
        let part = over.length() / motion.length();
        (part < 1.0 && (is_thin(level) || is_thin(ahead.cross(level)))).then_some(part)
    }
}

/// See-through solids that one sweep passes before the next one counts.
const MOST_PASSED: usize = 16;
/// How often the near distance is halved to fit a cramped space.
const MOST_HALVINGS: usize = 7;
/// Tries at moving the volume off the walls round an anchor, or a near plane out of see-through solids.
const MOST_NUDGES: usize = 4;
const MOST_RETREATS: usize = 48;

/// A pose after clearance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cleared {
    /// Where to draw from, and with which lens.
    pub pose: CameraPose,
    /// Whether it is clear.
    pub status: Status,
    /// What is in the way, if anything.
    pub blocker: Option<SolidId>,
}

impl Cleared {
    pub(super) fn unchecked(pose: CameraPose) -> Self {
        Self { pose, status: Status::Unchecked, blocker: None }
    }
}

/// The smallest box that holds the eye and the near plane, relative to the eye. This is what is swept.
pub fn near_volume(pose: &CameraPose) -> Bounds {
    let [ahead, right, up] = pose.near_axes();
    Bounds::around(ahead, right.abs() + up.abs()).union(Bounds { min: Vec3::ZERO, max: Vec3::ZERO })
}

/// The pose nearest to `wanted`, on the line from `anchor`, whose near plane touches no solid and sees the anchor.
///
/// It sweeps a box round the near plane from a place where that holds the anchor. All that a box sweeps is convex, so every
/// line from the anchor to the near plane lies in the space just found free.
pub fn clear_by_sweep(
    world: &(impl Query + ?Sized),
    anchor: Vec3,
    wanted: CameraPose,
    obstacles: Obstacles,
) -> Cleared {
    let swept = sweep_out(world, anchor, wanted, obstacles);
    swept.stop_at(world, swept.length(), obstacles)
}

/// A straight path that is clear of all but see-through solids, from `start` to the pose of `end`.
#[derive(Clone, Copy)]
pub(super) struct ClearPath {
    pub anchor: Vec3,
    /// The anchor, unless the volume had to be nudged off a wall there.
    pub start: Vec3,
    pub end: Cleared,
    /// The [`near_volume`] of its end, if that is clear.
    volume: Bounds,
}

/// Finds room for the volume at the anchor, and sweeps it from there.
pub(super) fn sweep_out(
    world: &(impl Query + ?Sized),
    anchor: Vec3,
    wanted: CameraPose,
    obstacles: Obstacles,
) -> ClearPath {
    sweep_volume(world, anchor, (wanted, near_volume(&wanted)), obstacles)
}

/// The same, for a pose whose [`near_volume`] is known.
pub(super) fn sweep_volume(
    world: &(impl Query + ?Sized),
    anchor: Vec3,
    (wanted, mut volume): (CameraPose, Bounds),
    obstacles: Obstacles,
) -> ClearPath {
    let mut end = Cleared { pose: wanted, status: Status::Clear, blocker: None };
    for halvings in 0..=MOST_HALVINGS {
        if halvings > 0 {
            (end.status, end.pose.lens.near) = (Status::Cramped, end.pose.lens.near * 0.5);
            volume = near_volume(&end.pose);
        }
        let (centre, shape) = (volume.centre(), Shape::Box { half: volume.size() * 0.5 });
        let mut start = anchor;
        for _ in 0..MOST_NUDGES {
            match obstacles.sweep(world, shape, start + centre, wanted.eye - start) {
                Sweep::Clear => return ClearPath { anchor, start, volume, end: Cleared { blocker: None, ..end } },
                Sweep::Hit(hit) => {
                    end.pose.eye = start + (wanted.eye - start) * hit.fraction;
                    return ClearPath { anchor, start, volume, end: Cleared { blocker: Some(hit.solid), ..end } };
                }
                Sweep::Inside(overlap) => {
                    end.blocker = Some(overlap.solid);
                    let out = start + overlap.normal * (overlap.depth + GAP / 4.0);
                    let holding_anchor = out.max(anchor - volume.max).min(anchor - volume.min);
                    if holding_anchor == start {
                        break;
                    }
                    start = holding_anchor;
                }
            }
        }
    }
    (end.status, end.pose.eye) = (Status::Buried, anchor);
    ClearPath::from(anchor, end)
}

impl ClearPath {
    pub fn from(anchor: Vec3, end: Cleared) -> Self {
        Self { anchor, start: anchor, end, volume: Bounds::EMPTY }
    }

    pub fn length(&self) -> f32 {
        self.start.distance(self.end.pose.eye)
    }

    /// The point that is `length` metres along it, or its end.
    pub fn point(&self, length: f32) -> Vec3 {
        let whole = self.length();
        if length >= whole {
            self.end.pose.eye
        } else {
            self.start + (self.end.pose.eye - self.start) * (length / whole)
        }
    }

    /// The pose `length` metres along it, or sooner if the near plane would be in a see-through solid there.
    pub fn stop_at(&self, world: &(impl Query + ?Sized), length: f32, obstacles: Obstacles) -> Cleared {
        let mut end = self.end;
        end.pose.eye = self.point(length);
        let is_short = end.pose.eye != self.end.pose.eye && end.pose.eye.is_finite();
        if obstacles.thin > 0.0 && is_short && end.status != Status::Unchecked {
            // The path may pass over something thin just there.
            let shorter = sweep_out(world, self.anchor, end.pose, obstacles);
            return shorter.stop_at(world, shorter.length(), obstacles);
        }
        if obstacles.see_through == Layers::NONE || !matches!(end.status, Status::Clear | Status::Cramped) {
            return end;
        }
        let volume = self.volume;
        let (centre, shape) = (volume.centre(), Shape::Box { half: volume.size() * 0.5 });
        let filter = obstacles.filter(obstacles.see_through);
        let Some(entered) = world.overlap(shape, end.pose.eye + centre, filter) else { return end };
        let stride = volume.size().max_element().max(length / MOST_RETREATS as f32);
        for strides in 1..=MOST_RETREATS {
            let from = self.point((length - stride * strides as f32).max(0.0));
            let sweep = world.sweep(shape, from + centre, end.pose.eye - from, filter);
            if !matches!(sweep, Sweep::Inside(_)) {
                end.pose.eye = from + (end.pose.eye - from) * sweep.fraction();
                return Cleared { blocker: Some(entered.solid), ..end };
            }
            if from == self.start {
                break;
            }
        }
        // It runs beside the solid all the way, so only a closer near plane can fit.
        let layers = obstacles.layers | obstacles.see_through;
        let all = Obstacles { layers, see_through: Layers::NONE, thin: 0.0, ..obstacles };
        sweep_out(world, self.anchor, end.pose, all).end
    }
}

/// Casts a ray from `anchor` to each corner of the near plane, projects each hit onto the line from the anchor to the
/// eye, and puts the eye at the smallest projection. The near plane may still cut a wall there.
pub fn clear_by_corner_rays(
    world: &(impl Query + ?Sized),
    anchor: Vec3,
    wanted: CameraPose,
    obstacles: Obstacles,
) -> Cleared {
    let (direction, mut length) = (wanted.eye - anchor).normalize_and_length();
    let mut cleared = Cleared::unchecked(wanted);
    for corner in wanted.near_corners() {
        let ray = corner - anchor;
        match obstacles.sweep(world, Shape::POINT, anchor, ray) {
            Sweep::Clear => {}
            Sweep::Hit(hit) => {
                let touch = hit.fraction + hit.gap / (-ray.dot(hit.normal)).max(f32::MIN_POSITIVE);
                let projection = (ray.dot(direction) * touch.min(1.0)).max(0.0);
                if projection < length {
                    (length, cleared.blocker) = (projection, Some(hit.solid));
                    cleared.pose.eye = anchor + direction * length;
                }
            }
            Sweep::Inside(overlap) => {
                let pose = CameraPose { eye: anchor, ..wanted };
                return Cleared { pose, status: Status::Buried, blocker: Some(overlap.solid) };
            }
        }
    }
    cleared
}

/// How a boom grows again once its obstacle has gone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Recovery {
    /// Seconds that it waits first; 0.3 by default. With too little, a row of posts pumps it.
    pub hold: f32,
    /// Seconds in which it then covers two thirds of the way; 0.2 by default.
    pub seconds: f32,
}

impl Default for Recovery {
    fn default() -> Self {
        Self { hold: 0.3, seconds: 0.2 }
    }
}

/// What [`Recovery::allow`] remembers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    /// Metres, while the boom is held short.
    pub(super) limit: Option<f32>,
    hold: f32,
    was_free: f32,
}

impl Allowance {
    pub(super) fn is_short(&self) -> bool {
        self.limit.is_some_and(|limit| limit < self.was_free)
    }
}

/// Metres a second.
const SLOWEST_RECOVERY: f32 = 0.3;
/// Metres beyond the boom's end within which a new obstacle starts the hold again.
const HOLD_MARGIN: f32 = 0.5;
/// Metres of change that are only rounding.
const ROUNDING: f32 = 2e-4;

impl Recovery {
    /// Advances by `dt` seconds and returns the boom's length, given how many metres are `free`. `blocked` says that
    /// an obstacle is why: a boom that is short only by zoom is not slowed.
    pub fn allow(&self, state: &mut Allowance, free: f32, blocked: bool, dt: f32) -> f32 {
        let limit = state.limit.unwrap_or(f32::MAX);
        let closing = free < state.was_free - ROUNDING && free < limit + HOLD_MARGIN;
        let length = if blocked && (free <= limit + ROUNDING || closing) {
            state.hold = self.hold;
            if free <= limit + ROUNDING { free } else { limit }
        } else {
            let easing = dt - state.hold;
            state.hold = (-easing).max(0.0);
            let length = limit.min(free);
            if easing >= 0.0 { approach(length, free, self.seconds, SLOWEST_RECOVERY, easing) } else { length }
        };
        state.was_free = free;
        state.limit = (blocked || length < free).then_some(length);
        length
    }
}
