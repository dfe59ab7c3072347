//! Idling and the gaits, blended by speed and direction. All share one phase, which keeps pace with the ground.

use glam::{FloatExt, Vec3};
use smallvec::SmallVec;

use super::{Cue, FADE_SECONDS, Layer, Layers};
use crate::{
    animation::{
        DISTANCE_WRAP,
        rigged::{
            RiggedModel, Role,
            measuring::{Gait, PHASE_WRAP},
        },
    },
    math::{Gaze, wrap_degrees},
};

/// The rate, a second, at which the velocity that chooses the gaits eases.
const EASING: f32 = 16.0;
/// Metres a second below which it has no direction.
const STILL: f32 = 0.1;
/// Degrees from ahead beyond which it goes backwards, and within which it goes forwards again.
const BACKWARDS: (f32, f32) = (110.0, 98.0);
/// The most pairs of steps in a second. Faster legs are a blur, and feet take longer steps instead.
const MOST_CADENCE: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Locomotion {
    /// In pairs of steps.
    phase: f32,
    /// [`Animation::distance`](crate::animation::Animation::distance), as it last was.
    distance: f32,
    /// Metres a second, eased, and its degrees to the left of ahead.
    velocity: Vec3,
    heading: f32,
    is_backwards: bool,
    /// How much of it goes backwards, from 0 to 1.
    backwards: f32,
    /// Degrees that the legs are turned to the left, so that the steps go where the body does.
    yaw: f32,
}

/// A gait with its weight, and 1, or -1 if it plays backwards.
type Step = (Gait, f32, f32);
type Steps = SmallVec<[Step; 12]>;

impl Locomotion {
    /// Adds the layers of standing and of crouching, which have these weights. Gives the degrees that the legs turn.
    /// With no `dt`, it has no past.
    pub fn add(
        &mut self,
        model: &RiggedModel,
        cue: &Cue,
        (weights, clock): ([f32; 2], f64),
        dt: Option<f32>,
        layers: &mut Layers,
    ) -> f32 {
        let share = dt.map_or(1.0, |dt| 1.0 - libm::expf(-EASING * dt));
        self.velocity = self.velocity.lerp(cue.animation.velocity.with_y(0.0), share);
        if self.velocity.length() > STILL {
            self.heading = Gaze::along(self.velocity).yaw;
            self.is_backwards = self.heading.abs() > if self.is_backwards { BACKWARDS.1 } else { BACKWARDS.0 };
        }
        let most = dt.map_or(1.0, |dt| dt / FADE_SECONDS);
        self.backwards += (f32::from(self.is_backwards) - self.backwards).clamp(-most, most);

        let (mut steps, mut way, mut going) = (Steps::new(), Vec3::ZERO, 0.0);
        for (crouched, weight) in [false, true].into_iter().zip(weights).filter(|it| it.1 > 0.0) {
            let first = steps.len();
            for (backwards, part) in [(false, 1.0 - self.backwards), (true, self.backwards)] {
                let own = if part > 0.0 { self.steps(model, cue.height, crouched, backwards) } else { Steps::new() };
                if backwards == self.is_backwards {
                    way +=
                        own.iter().map(|(gait, share, sense)| gait.stride() * (share * sense * weight)).sum::<Vec3>();
                }
                steps.extend(own.into_iter().map(|(gait, share, sense)| (gait, share * part * weight, sense)));
            }
            let moving: f32 = steps[first..].iter().map(|step| step.1).sum();
            let clip = model.nearest(if crouched { Role::Crouch } else { Role::Idle }).map(|(_, clip)| clip);
            let seconds = clip.map_or(0.0, |clip| model.time_in(clip, true, clock));
            layers.push(Layer { clip, seconds, weight: weight - moving, shift: Vec3::ZERO });
            going += moving;
        }

        let total = (weights[0] + weights[1]).max(1e-3);
        let stride = (way.length() / total * cue.height).max(1e-3);
        let gone = (cue.animation.distance - std::mem::replace(&mut self.distance, cue.animation.distance))
            .rem_euclid(DISTANCE_WRAP);
        let cycles = match dt {
            // It may seem to go back by a rounding.
            Some(dt) if gone < DISTANCE_WRAP / 2.0 => (gone / stride).min(MOST_CADENCE * dt),
            Some(_) => 0.0,
            None => self.distance / stride,
        };
        self.phase = (self.phase + cycles).rem_euclid(PHASE_WRAP);
        layers.extend(steps.iter().map(|&(gait, weight, sense)| {
            let (seconds, shift) = gait.at(self.phase * sense);
            Layer { clip: Some(gait.clip), seconds, weight, shift }
        }));

        if going > 0.0 && way != Vec3::ZERO {
            self.yaw = self.yaw.lerp(wrap_degrees(self.heading - Gaze::along(way).yaw), share);
        }
        (-cue.twist).lerp(self.yaw, (self.velocity.length() / (5.0 * STILL)).min(1.0))
    }

    /// The gaits for going forwards or backwards, and to the side. Going back and left is going forwards and right,
    /// in reverse. What their weights lack of 1 is the idle's.
    fn steps(&self, model: &RiggedModel, height: f32, crouched: bool, backwards: bool) -> Steps {
        let (speed, sense) = (self.velocity.length() / height, if backwards { -1.0 } else { 1.0 });
        let gait = |role: Role| model.gaits[role as usize];
        let crouching = gait(Role::CrouchWalk).filter(|_| crouched);
        let mut rungs = Steps::new();
        match (crouching, gait(Role::Back).filter(|_| backwards)) {
            (Some(gait), _) => rungs.push((gait, 0.0, sense)),
            (None, Some(back)) => rungs.push((back, 0.0, 1.0)),
            (None, None) => {}
        }
        for gait in [Role::Walk, Role::Run, Role::Sprint].into_iter().filter_map(gait).filter(|_| crouching.is_none()) {
            let is_faster = |last: &Step| {
                gait.velocity.length() > last.0.velocity.length() * if last.2 == sense { 1.1 } else { 2.0 }
            };
            if rungs.last().is_none_or(is_faster) {
                rungs.push((gait, 0.0, sense));
            }
        }
        weigh(&mut rungs, speed);

        let heading = if backwards { wrap_degrees(self.heading + 180.0) } else { self.heading };
        if let Some(side) = gait(if heading > 0.0 { Role::Left } else { Role::Right }).filter(|_| crouching.is_none()) {
            let (part, mut own) = ((heading / Gaze::along(side.velocity).yaw).clamp(0.0, 1.0), [(side, 0.0, sense)]);
            weigh(&mut own, speed);
            rungs.iter_mut().for_each(|rung| rung.1 *= 1.0 - part);
            rungs.push((side, own[0].1 * part, sense));
        }
        rungs.retain(|rung| rung.1 > 0.0);
        rungs
    }
}

/// Weighs gaits that are in order of speed. Below the slowest, steps shorten twice as fast as they slow.
fn weigh(rungs: &mut [Step], speed: f32) {
    let own = |rung: &Step| rung.0.velocity.length();
    match rungs.iter().position(|rung| own(rung) > speed) {
        Some(0) => rungs[0].1 = libm::cbrtf(speed / own(&rungs[0])).powi(2),
        Some(above) => {
            let part = f32::inverse_lerp(own(&rungs[above - 1]), own(&rungs[above]), speed);
            (rungs[above - 1].1, rungs[above].1) = (1.0 - part, part);
        }
        None => rungs.last_mut().into_iter().for_each(|rung| rung.1 = 1.0),
    }
}
