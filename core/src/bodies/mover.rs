//! Solids that move by a rule: doors, lifts, buttons, trains, and things that bob, spin and swing.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::SettingError;
use crate::{
    bodies::limits,
    collision::Id,
    math::{Pose, sin_cos, turn},
};

/// The most legs of a path in one tick. A path of no length would otherwise be run for ever.
const MOST_LEGS: usize = 8;

/// How a mover moves, about the place where it rests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Motion {
    /// It does not.
    #[default]
    Still,
    /// When fired it goes out, waits and comes back: a door, a lift or a button.
    Slide {
        /// Metres from rest to the far end.
        travel: Vec3,
        /// Metres a second. Default 3.
        #[serde(default = "three")]
        speed: f32,
        /// Seconds at the far end after it was last fired. Default 3; negative, it stays.
        #[serde(default = "three")]
        wait: f32,
    },
    /// It runs from stop to stop: a train.
    Path {
        /// Up to 4,096 stops. It starts at the first.
        stops: Arc<[Stop]>,
        /// The index of the stop that follows the last. Default 0; with `None` it ends there.
        #[serde(default = "first")]
        repeat_from: Option<usize>,
    },
    /// It goes to and fro smoothly.
    Bob {
        /// Metres from rest to one end.
        travel: Vec3,
        /// Seconds for a whole cycle.
        period: f32,
        /// The part of a cycle by which it lags.
        #[serde(default)]
        phase: f32,
    },
    /// It turns steadily.
    Spin {
        /// What it turns about, anticlockwise seen from the tip. Default: up.
        #[serde(default = "up")]
        axis: Vec3,
        /// Degrees a second.
        speed: f32,
    },
    /// It swings like a pendulum.
    Swing {
        /// What it turns about.
        axis: Vec3,
        /// Degrees to each side.
        angle: f32,
        /// Seconds for a whole cycle.
        period: f32,
        /// The part of a cycle by which it lags.
        #[serde(default)]
        phase: f32,
    },
    /// When fired it turns, waits and turns back: a door on a hinge. All that is said of a sliding mover holds for it.
    Turn {
        /// What it turns about, anticlockwise seen from the tip. Default: up.
        #[serde(default = "up")]
        axis: Vec3,
        /// Degrees from rest to the far end.
        angle: f32,
        /// Degrees a second.
        speed: f32,
        /// Seconds at the far end after it was last fired. Default 3; negative, it stays.
        #[serde(default = "three")]
        wait: f32,
    },
}

fn three() -> f32 {
    3.0
}

fn first() -> Option<usize> {
    Some(0)
}

fn up() -> Vec3 {
    Vec3::Y
}

/// A corner of a train's path.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Stop {
    /// Metres from where the mover rests.
    pub at: Vec3,
    /// Seconds that it pauses here.
    #[serde(default)]
    pub wait: f32,
    /// Metres a second on the leg that leaves here. Default 3.
    #[serde(default = "three")]
    pub speed: f32,
}

impl Stop {
    /// A corner that is passed without waiting, and left at `speed` metres a second.
    pub fn new(at: impl Into<Vec3>, speed: f32) -> Self {
        Self { at: at.into(), wait: 0.0, speed }
    }
}

impl Motion {
    /// For one that goes out when fired: how far, in metres or degrees, how fast, and how long it waits there.
    pub(crate) fn stroke(&self) -> Option<(f32, f32, f32)> {
        match *self {
            Self::Slide { travel, speed, wait } => Some((travel.length(), speed, wait)),
            Self::Turn { angle, speed, wait, .. } => Some((angle.abs(), speed, wait)),
            _ => None,
        }
    }

    /// Refuses numbers that are not finite, and speeds and periods that are not above zero.
    pub fn validate(&self) -> Result<(), SettingError> {
        let positive = |field, value| limits::within(field, value, 1e-3..=limits::MOST);
        match *self {
            Self::Still => Ok(()),
            Self::Slide { travel, speed, wait } => {
                limits::vector("travel", travel).and(positive("speed", speed)).and(limits::number("wait", wait))
            }
            Self::Path { ref stops, repeat_from } => {
                limits::within("the number of stops", stops.len() as f32, 1.0..=4096.0)?;
                limits::within("repeat_from", repeat_from.unwrap_or(0) as f32, 0.0..=stops.len() as f32 - 1.0)?;
                stops.iter().try_for_each(|stop| {
                    limits::vector("at", stop.at)
                        .and(limits::size("wait", stop.wait))
                        .and(positive("speed", stop.speed))
                })
            }
            Self::Bob { travel, period, phase } => {
                limits::vector("travel", travel).and(positive("period", period)).and(limits::number("phase", phase))
            }
            Self::Spin { axis, speed } => {
                positive("the axis's length", axis.length()).and(limits::number("speed", speed))
            }
            Self::Turn { axis, angle, speed, wait } => positive("the axis's length", axis.length())
                .and(limits::number("angle", angle))
                .and(positive("speed", speed))
                .and(limits::number("wait", wait)),
            Self::Swing { axis, angle, period, phase } => positive("the axis's length", axis.length())
                .and(limits::number("angle", angle))
                .and(positive("period", period))
                .and(limits::number("phase", phase)),
        }
    }
}

/// A solid that moves by a rule. It pushes characters, and stops rather than enter one that is pinned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("AnimatableBody3D", "kinematic"))]
pub struct Mover {
    /// The rule.
    pub motion: Motion,
    /// Where it rests, and what it turns about.
    pub rest: Pose,
    /// Health that a pinned character loses in a second, of 100.
    pub damage: f32,
    /// Whether a sliding one keeps pressing on a pinned character instead of turning back.
    pub crushes: bool,
    /// The character that last fired it, on whose behalf it fires its own targets.
    pub(crate) started_by: Option<Id>,
    pub(crate) progress: Progress,
}

/// How far through its motion a mover is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// Metres along a slide or a leg, or the part of a cycle.
    along: f64,
    /// Seconds spent at the far end, or at a stop.
    waited: f32,
    /// Whether a slide is heading for the far end or waiting there.
    outward: bool,
    stop: usize,
}

impl Mover {
    /// A mover at the start of its motion, which does 20 damage a second and turns back.
    pub fn new(motion: Motion, rest: Pose) -> Self {
        Self { motion, rest, damage: 20.0, crushes: false, started_by: None, progress: Progress::default() }
    }

    /// Where it is now.
    pub fn pose(&self) -> Pose {
        let Progress { along, stop, .. } = self.progress;
        let wave = |phase: f32| sin_cos(360.0 * (along as f32 - phase)).0;
        let shifted = |offset: Vec3| Pose { position: self.rest.position + offset, ..self.rest };
        let turned = |axis: Vec3, degrees: f32| Pose {
            rotation: turn(axis.normalize_or(Vec3::Y), degrees) * self.rest.rotation,
            ..self.rest
        };
        match self.motion {
            Motion::Still => self.rest,
            Motion::Slide { travel, .. } => shifted(Vec3::ZERO.move_towards(travel, along as f32)),
            Motion::Path { .. } => {
                shifted(self.leg(stop).map_or(Vec3::ZERO, |(from, to)| from.at.move_towards(to.1, along as f32)))
            }
            Motion::Bob { travel, phase, .. } => shifted(travel * wave(phase)),
            Motion::Spin { axis, .. } => turned(axis, 360.0 * along as f32),
            Motion::Swing { axis, angle, phase, .. } => turned(axis, angle * wave(phase)),
            Motion::Turn { axis, angle, .. } => turned(axis, (along as f32).copysign(angle)),
        }
    }

    /// Sends a sliding mover to its far end, or keeps it there.
    pub fn fire(&mut self) {
        if self.motion.stroke().is_some() {
            (self.progress.outward, self.progress.waited) = (true, 0.0);
        }
    }

    /// Whether a sliding mover is at its far end.
    pub fn is_out(&self) -> bool {
        self.motion.stroke().is_some_and(|(length, ..)| self.progress.along >= f64::from(length))
            && self.progress.outward
    }

    /// Whether a sliding mover is heading for its far end, or waiting there.
    pub(crate) fn is_fired(&self) -> bool {
        self.progress.outward
    }

    /// The pose that a sliding mover is heading for, or waiting at.
    pub(crate) fn end_pose(&self) -> Pose {
        let along = self.motion.stroke().filter(|_| self.is_fired()).map_or(0.0, |(length, ..)| length.into());
        Self { progress: Progress { along, ..self.progress }, ..self.clone() }.pose()
    }

    /// The stop that a train is at, or has last left. A sliding mover is at 0 while it rests, at 1 while it is out, and
    /// otherwise at none.
    pub(crate) fn reached(&self) -> Option<usize> {
        match self.motion.stroke() {
            None => Some(self.progress.stop),
            Some(_) if self.is_out() => Some(1),
            Some(_) => (!self.is_fired() && self.progress.along <= 0.0).then_some(0),
        }
    }

    /// Goes on from as far through its motion as `old` was through another, or else from the start.
    pub(crate) fn resume(&mut self, old: &Self) {
        let (then, strokes) = (old.progress, old.motion.stroke().zip(self.motion.stroke()));
        let scaled =
            |was: f32, now: f32| if was > 0.0 { (then.along / f64::from(was)).min(1.0) * f64::from(now) } else { 0.0 };
        self.progress = match (&old.motion, &self.motion, strokes) {
            (.., Some(((was, ..), (now, ..)))) => Progress { along: scaled(was, now), ..then },
            (Motion::Path { .. }, Motion::Path { stops, .. }, _) => {
                // Stops may have been put in before its own.
                let left = old.leg(then.stop).map(|(from, _)| from.at);
                let same = (0..stops.len())
                    .filter(|&stop| Some(stops[stop].at) == left)
                    .min_by_key(|stop| stop.abs_diff(then.stop));
                let stop = same.unwrap_or(then.stop.min(stops.len().saturating_sub(1)));
                let length = |own: &Self, stop| own.leg(stop).map_or(0.0, |(from, to)| from.at.distance(to.1));
                Progress { along: scaled(length(old, then.stop), length(self, stop)), stop, ..then }
            }
            (was, now, _) if std::mem::discriminant(was) == std::mem::discriminant(now) => then,
            _ => Progress::default(),
        };
    }

    /// Makes a sliding mover go the other way, unless it crushes.
    pub(crate) fn turn_back(&mut self) {
        if !self.crushes && self.motion.stroke().is_some() {
            self.progress.outward = !self.progress.outward;
        }
    }

    /// Moves on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        let cycle = |progress: &mut Progress, rate: f64| progress.along = (progress.along + f64::from(dt) * rate) % 1.0;
        match self.motion {
            Motion::Still => {}
            Motion::Slide { wait, .. } | Motion::Turn { wait, .. } if self.is_out() => {
                self.progress.waited = (self.progress.waited + dt).min(wait.max(0.0));
                self.progress.outward = wait < 0.0 || self.progress.waited < wait;
            }
            Motion::Slide { .. } | Motion::Turn { .. } => {
                let (length, speed, _) = self.motion.stroke().unwrap_or_default();
                let step = f64::from(if self.progress.outward { speed * dt } else { -speed * dt });
                self.progress.along = (self.progress.along + step).min(f64::from(length)).max(0.0);
            }
            Motion::Path { .. } => self.run(dt),
            Motion::Bob { period, .. } | Motion::Swing { period, .. } => {
                cycle(&mut self.progress, 1.0 / f64::from(period))
            }
            Motion::Spin { speed, .. } => cycle(&mut self.progress, f64::from(speed) / 360.0),
        }
    }

    /// The most metres and radians a second at which it moves in the next `dt` seconds.
    pub(crate) fn top_speeds(&self, dt: f32) -> (f32, f32) {
        use std::f32::consts::TAU;
        match self.motion {
            Motion::Still => (0.0, 0.0),
            Motion::Slide { .. } | Motion::Turn { .. }
                if self.is_out() || !(self.progress.outward || self.progress.along > 0.0) =>
            {
                (0.0, 0.0)
            }
            Motion::Slide { speed, .. } => (speed, 0.0),
            Motion::Turn { speed, .. } => (0.0, speed.to_radians()),
            Motion::Path { .. } => {
                let (mut stop, mut left, mut fastest) = (self.progress.stop, dt + self.progress.waited, 0.0_f32);
                let mut along = self.progress.along as f32;
                for _ in 0..MOST_LEGS {
                    let Some((from, (next, to))) = self.leg(stop).filter(|(from, _)| from.wait <= left) else { break };
                    if from.at != to {
                        fastest = fastest.max(from.speed);
                    }
                    (stop, left, along) = (next, left - from.wait - (from.at.distance(to) - along) / from.speed, 0.0);
                }
                (fastest, 0.0)
            }
            Motion::Bob { travel, period, .. } => (travel.length() * TAU / period, 0.0),
            Motion::Spin { speed, .. } => (0.0, speed.abs().to_radians()),
            Motion::Swing { angle, period, .. } => (0.0, angle.abs().to_radians() * TAU / period),
        }
    }

    /// A stop, and the index and place of the next. The last stop of a path that ends leads to itself.
    fn leg(&self, stop: usize) -> Option<(Stop, (usize, Vec3))> {
        let Motion::Path { stops, repeat_from } = &self.motion else { return None };
        let next = if stop.saturating_add(1) < stops.len() { stop + 1 } else { repeat_from.unwrap_or(stop) };
        Some((*stops.get(stop)?, (next, stops.get(next)?.at)))
    }

    fn run(&mut self, mut dt: f32) {
        for _ in 0..MOST_LEGS {
            let Some((from, (next, to))) = self.leg(self.progress.stop) else { return };
            let pause = (from.wait - self.progress.waited).min(dt).max(0.0);
            self.progress.waited += pause;
            self.progress.along += f64::from(from.speed * (dt - pause));
            let beyond = self.progress.along - f64::from(from.at.distance(to));
            if beyond <= 0.0 {
                return;
            }
            dt = beyond as f32 / from.speed;
            self.progress = Progress { stop: next, ..Progress::default() };
        }
    }
}
