//! Keeping the eye from jumping: it sees obstacles coming, eases in, and slides round what it did not foresee.
//!
//! All this only plans where the eye should be. The sweep of [`clearance`](super::clearance) comes last and always wins,
//! so the promise depends on none of it.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Camera, CameraPose, Obstacles, Status, Target,
    clearance::sweep_out,
    easing::{approach, decay},
    rig_state::RigState,
};
use crate::{
    collision::{Query, Shape, SolidId, Sweep},
    math::{Gaze, sin_cos, smoothstep, wrap_degrees},
};

/// How a camera avoids jumping when something comes between it and its target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Comfort {
    /// Metres a second at which the eye gives way at most; 13.5 by default. A boom of over 6 m goes faster in proportion.
    pub speed: f32,
    /// Seconds that it looks ahead; 0.36 by default. More pulls it in earlier, and more often for nothing.
    pub foresight: f32,
    /// Degrees by which it may be held back from its line while it shortens; 45 by default. Beyond that it jumps.
    pub swing: f32,
    /// Degrees that it rises with its back to a wall; 25 by default, which keeps the head in a picture of 60°.
    pub rise: f32,
}

impl Default for Comfort {
    fn default() -> Self {
        Self { speed: 13.5, foresight: 0.36, swing: 45.0, rise: 25.0 }
    }
}

/// Metres. A longer boom gives way faster, or it could never shorten in time.
const LONG_BOOM: f32 = 6.0;
/// The part of its speed at which it plans to shorten. The rest is kept for surprises.
const PLANNED: f32 = 0.6;
/// Seconds in which it gets up to its speed, unless it must hurry.
const RUN_UP: f32 = 0.08;
/// Seconds in which two thirds of the way back to its line is made.
const RETURN_SECONDS: f32 = 0.12;
/// Plans are made with a near plane so much larger, so that no pose between two ticks catches on an edge.
const MARGIN: f32 = 1.2;
/// Metres of boom at which it has risen all the way, and at which it begins to.
const RISEN_AT: f32 = 1.2;
const RISES_AT: f32 = 2.0;
/// Degrees. A turn is not expected to go on for more.
const LONGEST_TURN: f32 = 60.0;
/// Seconds over which the rate of turning is averaged, since a mouse reports unevenly.
const TURN_SECONDS: f32 = 0.03;
/// Metres a second squared. More is no gravity.
const STRONGEST_PULL: f32 = 100.0;
/// Metres from the anchor at which a boom's start counts as a shoulder, and of boom for which it is drawn in.
const LEAST_SHOULDER: f32 = 0.2;
const WORTH_TUCKING: f32 = 0.2;
/// Halvings of the angle between a line that is blocked and one that is clear.
const HALVINGS: usize = 3;

/// What comfort remembers between ticks. Vectors run from the anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Leeway {
    /// To where the rig wanted the eye.
    wanted: Vec3,
    /// Degrees.
    rise: f32,
    /// Metres a second at which the boom grows.
    pace: f32,
    /// Degrees a second.
    turning: Gaze,
    /// The target's metres a second upwards.
    climb: f32,
    /// Seconds until the worst obstacle that has been foreseen.
    threat: Option<f32>,
    pub blocker: Option<SolidId>,
}

/// Tries lines from an anchor.
pub(super) struct Sight<'a> {
    pub world: &'a dyn Query,
    pub obstacles: Obstacles,
    pub anchor: Vec3,
    /// Its rotation and its lens count.
    pub pose: CameraPose,
}

/// A unit direction, and the metres that are free along it.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub way: Vec3,
    pub free: f32,
    blocker: Option<SolidId>,
}

impl Sight<'_> {
    /// Looks up to `length` metres. From inside a solid it can tell nothing, and finds all of it free.
    pub fn along(&self, way: Vec3, length: f32) -> Line {
        let pose = CameraPose { eye: self.anchor + way * length, ..self.pose };
        let end = sweep_out(self.world, self.anchor, pose, self.obstacles).end;
        let blocker = end.blocker.filter(|_| end.status != Status::Buried);
        Line { way, free: blocker.map_or(length, |_| end.pose.eye.distance(self.anchor).min(length)), blocker }
    }

    /// The line nearest to a `blocked` direction that has `length` free, as a `clear` one has.
    pub fn nearest(&self, mut clear: Line, mut blocked: Vec3, length: f32) -> Line {
        for _ in 0..HALVINGS {
            let line = self.along((clear.way + blocked).normalize_or(clear.way), clear.free);
            if line.free >= length { clear = line } else { blocked = line.way }
        }
        clear
    }
}

/// A unit direction, raised in the picture by some degrees.
fn risen(way: Vec3, pose: &CameraPose, degrees: f32) -> Vec3 {
    let (sin, cos) = sin_cos(degrees);
    if degrees == 0.0 { way } else { (way * cos + pose.up().reject_from_normalized(way) * sin).normalize_or(way) }
}

/// One tick's planning.
struct Planner<'a> {
    camera: &'a Camera,
    comfort: Comfort,
    /// Without shake, which comes afterwards.
    now: RigState,
    sight: Sight<'a>,
    /// Metres a second.
    speed: f32,
    dt: f32,
    leeway: Leeway,
}

/// Sets the `detour` and the `boom` of this tick's rig state.
pub(super) fn plan(
    camera: &mut Camera,
    comfort: Comfort,
    now: &mut RigState,
    target: &Target,
    world: &dyn Query,
    dt: f32,
) {
    let (steady, anchor) = (RigState { shake: Default::default(), ..*now }, now.anchor());
    let (pose, inner) = camera.roomy(&steady);
    let (wanted, before) = (pose.eye - anchor, camera.state.now);
    let (way, length) = wanted.normalize_and_length();
    if length < 0.01 {
        (camera.state.leeway, now.detour, now.boom) = (Leeway::default(), Vec3::ZERO, wanted);
        return;
    }
    let sight = Sight { world, obstacles: camera.obstacles(), anchor, pose };
    // A blend moves the eye too.
    let speed =
        comfort.speed * (length / LONG_BOOM).max(1.0) * if camera.state.departure.is_some() { 0.7 } else { 1.0 };
    let mut planner = Planner { camera, comfort, now: steady, sight, speed, dt, leeway: camera.state.leeway };
    let is_fresh = !camera.state.continuous || planner.leeway.wanted == Vec3::ZERO;

    let goal = planner.goal(way, inner, length, is_fresh);
    let room = if is_fresh { goal.free } else { goal.free.min(planner.foresee(target, &before, length)) };
    let mut allowance = camera.state.allowances[1];
    let allowed = camera.settings.recovery.allow(&mut allowance, room, room < length, dt);
    let is_unhindered = before.detour == Vec3::ZERO && goal.way == way && allowed == length;
    let (line, reached) = match is_fresh || is_unhindered {
        true => (goal, allowed),
        false => planner.give_way(goal, (way, length), allowed, &before),
    };
    let pace = if is_fresh || is_unhindered || dt == 0.0 { 0.0 } else { (reached - before.boom.length()) / dt };
    let leeway = Leeway { wanted, pace, blocker: goal.blocker.or(line.blocker), ..planner.leeway };
    allowance.limit = (reached < length).then_some(reached);
    (camera.state.leeway, camera.state.allowances[1]) = (leeway, allowance);
    now.boom = if line.way == way && reached == length { wanted } else { line.way * reached };
    now.detour = pose.rotation.conjugate() * (now.boom - wanted);
}

impl Camera {
    /// Where its rig wants it, with the larger near plane that plans are made with; and the boom's direction, if that
    /// starts at a shoulder.
    fn roomy(&self, rig_state: &RigState) -> (CameraPose, Option<Vec3>) {
        let (pivot, mut pose) = self.wanted(rig_state, self.settings.lens);
        pose.lens.near *= MARGIN;
        let has_shoulder = self.state.between == Vec3::ZERO && pivot.distance(rig_state.anchor()) > LEAST_SHOULDER;
        (pose, (pose.eye - pivot).try_normalize().filter(|_| has_shoulder && self.settings.rig.boom().is_some()))
    }
}

impl Planner<'_> {
    /// The line that the eye should be on: the rig's own, one nearer to `inner` where a wall is at the shoulder, and one
    /// above that where it is cramped.
    fn goal(&mut self, way: Vec3, inner: Option<Vec3>, length: f32, is_fresh: bool) -> Line {
        let mut straight = self.sight.along(way, length);
        let inner = inner.filter(|_| straight.blocker.is_some()).map(|inner| self.sight.along(inner, length));
        if let Some(inner) = inner.filter(|inner| inner.free > straight.free + WORTH_TUCKING) {
            straight = Line { blocker: straight.blocker, ..self.sight.nearest(inner, way, inner.free - WORTH_TUCKING) };
        }
        let (way, most) = (straight.way, self.comfort.rise);
        let mut rise = most * (1.0 - smoothstep(RISEN_AT, RISES_AT, straight.free)) * f32::from(straight.free < length);
        if rise > 0.0 && self.sight.along(risen(way, &self.sight.pose, most), length).free <= straight.free {
            rise = 0.0;
        }
        self.leeway.rise =
            if is_fresh { rise } else { approach(self.leeway.rise, rise, RETURN_SECONDS, 10.0, self.dt) };
        if self.leeway.rise == 0.0 {
            straight
        } else {
            self.sight.along(risen(way, &self.sight.pose, self.leeway.rise), length)
        }
    }

    /// The longest boom from which each obstacle that is on its way can still be passed.
    ///
    /// A line at a fixed time ahead passes over all the ground as the ticks go by, so it misses no thin post. What it
    /// finds is then watched as it comes nearer.
    fn foresee(&mut self, target: &Target, before: &RigState, length: f32) -> f32 {
        let (now, dt, horizon) = (&self.now, self.dt, self.comfort.foresight);
        if dt == 0.0 || horizon == 0.0 {
            return length;
        }
        let ease = |old: f32, degrees: f32| degrees / dt + (old - degrees / dt) * decay(TURN_SECONDS, dt);
        let turning = &mut self.leeway.turning;
        turning.yaw = ease(turning.yaw, wrap_degrees(now.gaze.yaw - before.gaze.yaw));
        turning.pitch = ease(turning.pitch, now.gaze.pitch - before.gaze.pitch);
        let (turning, velocity, up) = (*turning, (now.anchor() - before.anchor()) / dt, now.orientation * Vec3::Y);
        // One who falls goes on gathering speed. A sudden change is a landing or a jump.
        let climb = target.velocity.dot(up);
        let pull = (climb - std::mem::replace(&mut self.leeway.climb, climb)) / dt;
        let fall = if (-STRONGEST_PULL..0.0).contains(&pull) { up * (pull / 2.0) } else { Vec3::ZERO };
        let travel = |seconds: f32| (velocity + fall * seconds) * seconds;
        let is_still = travel(horizon).length() < 0.01 && turning.yaw.abs() + turning.pitch.abs() < 1.0;
        let watched = self.leeway.threat.take().map(|seconds| seconds - dt).filter(|&seconds| seconds > 0.0);
        if is_still && self.camera.state.departure.is_none() {
            return length;
        }

        let furthest = travel(horizon) * self.free_part(target, travel(horizon));
        let mut least = length;
        for seconds in [Some(horizon), Some(horizon / 2.0), watched].into_iter().flatten() {
            let lead = self.speed * PLANNED * seconds;
            let (shift, mut then) = (travel(seconds).clamp_length_max(furthest.length()), *now);
            (then.eye, then.centre, then.blended) = (now.eye + shift, now.centre + shift, now.blended + seconds);
            then.gaze.yaw += (turning.yaw * seconds).clamp(-LONGEST_TURN, LONGEST_TURN);
            then.gaze.pitch =
                (then.gaze.pitch + (turning.pitch * seconds).clamp(-LONGEST_TURN, LONGEST_TURN)).clamp(-90.0, 90.0);
            let (pose, inner) = self.camera.roomy(&then);
            let sight = Sight { anchor: then.anchor(), pose, ..self.sight };
            let (way, whole) = (sight.pose.eye - sight.anchor).normalize_and_length();
            let look = |way: Vec3| sight.along(risen(way, &sight.pose, self.leeway.rise), whole);
            let line = look(way);
            let inner = inner.filter(|_| line.blocker.is_some()).map(look);
            let line = inner.filter(|inner| inner.free > line.free).unwrap_or(line);
            if line.blocker.is_some() && line.free + lead < least {
                (least, self.leeway.threat) = (line.free + lead, Some(seconds));
            }
        }
        least
    }

    /// The part of `travel` that the target can make before it meets a wall, or lands.
    fn free_part(&self, target: &Target, travel: Vec3) -> f32 {
        let Sight { world, obstacles, anchor, .. } = self.sight;
        // From above the knee, so that a step is no wall.
        let (down, tall) = (self.now.orientation * Vec3::NEG_Y, (target.eye_height * 0.3).max(0.05));
        let body = Shape::Box { half: down.abs() * tall + 0.15 };
        match world.sweep(body, anchor + down * (tall + 0.1), travel, obstacles.filter(obstacles.layers)) {
            Sweep::Inside(_) => world.ray(anchor, travel, obstacles.filter(obstacles.layers)).fraction() * 0.7,
            sweep => sweep.fraction(),
        }
    }

    /// The line that the eye takes in this tick, and how far along it, on its way to `allowed` metres along `goal`.
    fn give_way(&self, goal: Line, (way, length): (Vec3, f32), allowed: f32, before: &RigState) -> (Line, f32) {
        let (stride, dt) = (self.speed * self.dt, self.dt);
        let (was, old) = (before.boom.normalize_or(way), before.boom.length());
        let carried = match before.detour == Vec3::ZERO {
            true => way,
            false => (Quat::from_rotation_arc(self.leeway.wanted.normalize(), way) * was).normalize(),
        };
        let run_up = |sign: f32| ((sign * self.leeway.pace).max(0.0) * dt + stride * dt / RUN_UP).min(0.95 * stride);
        let reached = (old + (allowed - old).max(-run_up(-1.0)).min(run_up(1.0))).min(length);

        let aside = (stride * stride - (reached - old).powi(2)).max(0.0).sqrt() / old.max(0.1);
        let left = carried.distance(goal.way);
        let step = (left - approach(left, 0.0, RETURN_SECONDS, 0.3, dt)).min(aside);
        let line = match step < left {
            true => self.sight.along(carried.move_towards(goal.way, step).normalize_or(way), length),
            false => goal,
        };
        let shortest = (old - 0.9 * stride).min(reached);
        if line.free >= shortest {
            return (line, reached.min(line.free));
        }

        // An edge has come between. The last line was clear: keep its direction, or pivot about where it passed the edge.
        let edge = self.sight.anchor + line.way * line.free - before.anchor();
        let pivoted = (before.anchor() + was * edge.dot(was).max(0.05) - self.sight.anchor).normalize_or(was);
        let jump = |line: &Line| {
            let eye = line.way * line.free.min(shortest);
            eye.distance(was * old).min(eye.distance(carried * old))
        };
        let (mut best, widest) = (line, sin_cos(self.comfort.swing).1);
        for held in [was, pivoted, (2.0 * pivoted - was).normalize_or(was)] {
            let held = Some(held).filter(|held| held.dot(way) >= widest).map(|held| self.sight.along(held, shortest));
            let Some(held) = held else { continue };
            if held.free >= shortest {
                let nearest = self.sight.nearest(held, line.way, shortest);
                let found = if jump(&nearest) <= jump(&held).max(stride) { nearest } else { held };
                best = if jump(&found) <= jump(&best) { found } else { best };
                break;
            }
            best = if jump(&held) < jump(&best) { held } else { best };
        }
        (Line { blocker: line.blocker, ..best }, best.free.min(shortest))
    }
}
