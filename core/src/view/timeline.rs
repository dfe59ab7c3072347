//! Which instant a picture shows, and where things are at it.

use std::{collections::VecDeque, sync::Arc};

use glam::{FloatExt, Quat, Vec3};

use super::subject::character;
use crate::{
    math::{Gaze, Pose},
    simulation::{CharacterFrame, Frame, SolidFrame},
};

const FRAMES_KEPT: usize = 4;
/// Ticks by which the clock trails the newest frame on average. Half a tick is the least possible; the rest lets a
/// frame be a little late.
const TRAIL: f64 = 0.7;
const MOST_TRAIL: f64 = 2.0;
/// The part of its error that the clock makes up in a tick. More would pass on the frames' own unevenness.
const STEERING: f64 = 0.03;

/// The last few frames, and a smooth clock that runs just behind them.
pub(super) struct Timeline {
    older: VecDeque<Arc<Frame>>,
    newest: Arc<Frame>,
    /// In ticks.
    clock: f64,
}

/// An instant within the tick that led to a frame.
pub(super) struct Instant {
    pub frame: Arc<Frame>,
    /// The frame of the tick before, if it was received.
    previous: Option<Arc<Frame>>,
    pub fraction: f32,
}

impl Timeline {
    pub fn new(frame: Arc<Frame>) -> Self {
        Self { older: VecDeque::new(), clock: frame.tick as f64, newest: frame }
    }

    pub fn newest(&self) -> &Frame {
        &self.newest
    }

    pub fn push(&mut self, frame: Arc<Frame>) {
        self.older.push_back(std::mem::replace(&mut self.newest, frame));
        // Time runs backwards when a save is restored.
        self.older.retain(|old| old.tick < self.newest.tick);
        self.older.drain(..self.older.len().saturating_sub(FRAMES_KEPT));
    }

    /// Moves on by `dt` real seconds. At a `speed` of zero it shows the newest frame as it is.
    pub fn advance(&mut self, dt: f32, speed: f32) -> Instant {
        let (newest, ticks) = (self.newest.tick as f64, f64::from(dt * speed / self.newest.tick_seconds));
        self.clock = if speed > 0.0 && ticks.is_finite() {
            let clock = self.clock + ticks;
            (clock + (newest - TRAIL - clock) * (STEERING * ticks).min(1.0)).max(newest - MOST_TRAIL).min(newest)
        } else {
            newest
        };
        let frame = self.older.iter().find(|old| old.tick as f64 >= self.clock).unwrap_or(&self.newest).clone();
        let previous = self.older.iter().find(|old| old.tick + 1 == frame.tick).cloned();
        Instant { fraction: (1.0 - (frame.tick as f64 - self.clock)).max(0.0) as f32, frame, previous }
    }
}

/// A character at an instant.
pub(super) struct Stance {
    pub feet: Vec3,
    pub centre: Vec3,
    /// Its own frame, which the gaze and the yaw that it faces are in.
    pub orientation: Quat,
    pub gaze: Gaze,
    pub facing: f32,
    /// Metres to add to its height so that stairs look like a ramp.
    pub step_offset: f32,
}

impl Instant {
    /// Simulated seconds since the start.
    pub fn seconds(&self) -> f64 {
        (self.frame.tick as f64 - 1.0 + f64::from(self.fraction)).max(0.0) * f64::from(self.frame.tick_seconds)
    }

    pub fn pose(&self, solid: &SolidFrame) -> Pose {
        solid.pose_before.blend(&solid.pose, self.fraction)
    }

    pub fn stance(&self, now: &CharacterFrame) -> Stance {
        let previous = self.previous.as_ref().filter(|_| !now.teleported);
        let before = previous.and_then(|previous| Some(&character(previous, Some(now.id))?.character));
        let feet = now.feet_before + (now.feet - now.feet_before) * self.fraction;
        // Without the frame before, the earlier step offset is estimated by undoing this tick's rise or fall.
        let guess = || {
            now.character.step_offset
                + (now.feet - now.feet_before).dot(now.character.up()) * f32::from(now.character.step_offset != 0.0)
        };
        let ends = [before.unwrap_or(&now.character), &now.character];
        let [from, to] = ends.map(|end| Pose { position: Vec3::ZERO, rotation: end.orientation() });
        let orientation = from.blend(&to, self.fraction).rotation;
        let [from, to] = ends.map(|end| Gaze { yaw: end.facing_yaw(), pitch: 0.0 });
        Stance {
            feet,
            centre: feet + orientation * Vec3::Y * now.half().y,
            orientation,
            facing: from.blend(to, self.fraction).yaw,
            gaze: before.unwrap_or(&now.character).gaze.blend(now.character.gaze, self.fraction),
            step_offset: before
                .map_or_else(guess, |before| before.step_offset)
                .lerp(now.character.step_offset, self.fraction),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn the_clock_runs_evenly_over_frames_that_come_unevenly() {
        let frame = |tick| Arc::new(Frame { tick, tick_seconds: 1.0 / 60.0, ..Frame::default() });
        for display in [75.0, 144.0] {
            let (mut timeline, mut random, mut shown) = (Timeline::new(frame(0)), Random::new(3), Vec::new());
            let (mut next, mut arrival) = (1, 1.0 / 60.0);
            for picture in 1..1000 {
                while arrival <= picture as f32 / display {
                    timeline.push(frame(next));
                    next += 1;
                    arrival = next as f32 / 60.0 + random.between(0.0, 0.002);
                }
                shown.push(timeline.advance(1.0 / display, 1.0).seconds());
                assert!(f64::from(picture as f32 / display) - shown[picture - 1] < 2.5 / 60.0, "it trails too far");
            }
            let steps = shown[200..].windows(2).map(|pair| (pair[1] - pair[0]) * f64::from(display));
            let worst = steps.fold(0.0, |worst: f64, step| worst.max((step - 1.0).abs()));
            assert!(worst < 0.05, "{worst} at {display} Hz");
        }
    }
}
