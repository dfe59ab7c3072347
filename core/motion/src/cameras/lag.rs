//! How a camera trails behind where it should be.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// How a camera trails behind where its rig wants it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Lag {
    /// It is always where it should be.
    #[default]
    None,
    /// It closes in at a steady speed, on a leash.
    SpeedLimited(SpeedLimit),
    /// It hangs on a critically damped spring.
    Inertia(Inertia),
}

/// The settings of [`Lag::SpeedLimited`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SpeedLimit {
    /// Metres a second at which the camera closes in; 0.5 by default.
    pub speed: f32,
    /// Metres; 1 by default. A camera further away than this is put at exactly this distance.
    pub max_distance: f32,
}

impl Default for SpeedLimit {
    fn default() -> Self {
        Self { speed: 0.5, max_distance: 1.0 }
    }
}

impl SpeedLimit {
    /// Where a camera at `from` is after `dt` seconds, if it should be at `goal`.
    pub fn step(&self, from: Vec3, goal: Vec3, dt: f32) -> Vec3 {
        let distance = from.distance(goal);
        let left = if distance > self.max_distance { self.max_distance } else { distance - self.speed * dt };
        if left > 0.0 { goal + (from - goal) * (left / distance) } else { goal }
    }
}

/// The settings of [`Lag::Inertia`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Inertia {
    /// Seconds by which the camera trails a steady target; 0.12 by default. More feels heavier.
    pub seconds: f32,
    /// Metres that it may trail at most; no limit by default.
    pub max_distance: Option<f32>,
    /// Metres that the target may stray before the camera stirs; 0 by default.
    pub dead_zone: f32,
    /// Seconds of the target's velocity by which the camera leads; 0 by default.
    pub look_ahead: f32,
}

impl Default for Inertia {
    fn default() -> Self {
        Self { seconds: 0.12, max_distance: None, dead_zone: 0.0, look_ahead: 0.0 }
    }
}

impl Inertia {
    /// Solves the spring exactly for a goal that moves steadily through the step, so the step's length does not matter.
    fn step(&self, state: &mut Lagging, goal: Vec3, velocity: Vec3, dt: f32) {
        let held = goal + (state.held - goal).clamp_length_max(self.dead_zone);
        let lead = velocity * self.look_ahead;
        if self.seconds < SHORTEST_STEP {
            (state.position, state.velocity) = (held + lead, velocity);
        } else if dt >= SHORTEST_STEP {
            let (stiffness, goal_velocity) = (2.0 / self.seconds, (held - state.held) / dt);
            let trail = lead - goal_velocity * self.seconds;
            let error = (state.position - state.held) - trail;
            let rate = state.velocity - goal_velocity + error * stiffness;
            let left = libm::expf(-stiffness * dt);
            let error = (error + rate * dt) * left;
            state.position = held + (trail + error);
            state.velocity = goal_velocity + rate * left - error * stiffness;
        }
        state.held = held;
        if let Some(leash) = self.max_distance
            && state.position.distance(goal) > leash
        {
            let outward = (state.position - goal).normalize_or_zero();
            state.position = goal + outward * leash;
            state.velocity -= outward * (state.velocity - velocity).dot(outward).max(0.0);
        }
    }
}

/// Seconds. Over a shorter step, the goal's velocity would be mostly rounding.
const SHORTEST_STEP: f32 = 1e-4;

/// What [`Lag::follow`] remembers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lagging {
    position: Vec3,
    velocity: Vec3,
    /// The goal, less its wandering within the dead zone.
    held: Vec3,
}

impl Lagging {
    /// At rest at a point.
    pub fn at(position: Vec3) -> Self {
        Self { position, velocity: Vec3::ZERO, held: position }
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        (self.position, self.held) = (self.position + by, self.held + by);
    }
}

impl Lag {
    /// Advances by `dt` seconds and returns the lagging point. `velocity` is the goal's, in metres a second.
    pub fn follow(&self, state: &mut Lagging, goal: Vec3, velocity: Vec3, dt: f32) -> Vec3 {
        match self {
            Self::None => *state = Lagging::at(goal),
            Self::SpeedLimited(limit) => {
                *state = Lagging { held: goal, ..Lagging::at(limit.step(state.position, goal, dt)) }
            }
            Self::Inertia(inertia) => inertia.step(state, goal, velocity, dt),
        }
        state.position
    }
}
