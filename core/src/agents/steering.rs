//! Steering: the input that takes a character along one link. The survey and minds share it, so a link that the survey
//! has tested works for a mind.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    bodies::{Character, CharacterSettings, Ground, Intent},
    internal::with,
    math::sin_cos,
};

/// Metres a second of approach for each metre that is left. Friction alone can brake this hard.
pub(super) const BRAKING: f32 = 5.0;
/// How hard an error of velocity is steered against.
const GAIN: f32 = 1.5;
/// Seconds that a leap may stay on the ground, before it takes off or after it lands.
const MOST_GROUNDED_SECONDS: f32 = 1.5;
/// Seconds that the longest leap may take.
const MOST_LEAP_SECONDS: f32 = 12.0;

/// An intent in the world's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wish {
    /// Level, and no longer than 1.
    pub way: Vec3,
    pub jump: bool,
    pub crouch: bool,
}

impl Wish {
    pub fn along(way: Vec3) -> Self {
        Self { way, ..Self::default() }
    }

    /// The keys that give it, for a character that looks along `yaw`.
    pub fn intent(self, yaw: f32) -> Intent {
        let ((sin, cos), Vec3 { x, z, .. }) = (sin_cos(yaw), self.way);
        with!(
            Intent::default(),
            forward = -sin * x - cos * z,
            right = cos * x - sin * z,
            jump = self.jump,
            crouch = self.crouch
        )
    }
}

pub(super) fn swims(character: &Character) -> bool {
    character.immersion >= 2
}

/// Heads along `offset` at `speed` metres a second, on foot or swimming, and steers against any drift.
pub(super) fn seek(character: &Character, body: &CharacterSettings, offset: Vec3, speed: f32) -> Wish {
    let top = if swims(character) { body.swim_speed } else { body.speed }.max(0.01);
    let wanted = offset.with_y(0.0).normalize_or_zero() * speed.min(top);
    let way = ((wanted + (wanted - character.velocity.with_y(0.0)) * GAIN) / top).clamp_length_max(1.0);
    let rise = if swims(character) { offset.y - 0.15 * character.velocity.y } else { 0.0 };
    let band = body.height / 8.0;
    Wish { way, jump: rise > band, crouch: rise < -band }
}

/// Comes to rest `offset` away.
pub(super) fn arrive(character: &Character, body: &CharacterSettings, offset: Vec3) -> Wish {
    seek(character, body, offset, BRAKING * offset.with_y(0.0).length())
}

/// How a leap steers in the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum AirControl {
    /// Whatever brings it down on the landing place.
    Aim,
    /// This direction.
    Push(Vec3),
    /// This direction, once it has nearly stopped rising.
    PushLate(Vec3),
}

/// A run from rest that leaves the ground: over an edge, by a jump, up a ladder, or into a pad or a teleporter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leap {
    /// Level, and of unit length.
    pub heading: Vec3,
    /// The part of its top speed.
    pub pace: f32,
    /// Metres along the heading at which it jumps.
    pub jump_at: Option<f32>,
    /// Its steering before a pad or a teleporter has thrown it, and after.
    pub air: AirControl,
    pub thrown: AirControl,
}

/// How far a leap has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LeapProgress {
    pub seconds: f32,
    /// Seconds since it was last in the air.
    grounded: f32,
    /// Whether it set off swimming.
    swam: bool,
    /// Whether it has left the ground, and whether a pad, a teleporter or a bank has thrown it.
    pub left: bool,
    pub thrown: bool,
    /// Metres along the heading at which it last stood before leaving.
    pub run: f32,
}

pub(super) enum LeapStatus {
    On(Wish),
    Landed,
    Failed,
}

/// One tick of a leap from `start`. With no `landing` it brakes wherever it comes down.
pub(super) fn steer_leap(
    (leap, flight): (&Leap, &mut LeapProgress),
    (start, landing): (Vec3, Option<Vec3>),
    character: &Character,
    body: &CharacterSettings,
    dt: f32,
) -> LeapStatus {
    let (feet, thrown_now) = (character.feet(body), character.is_thrown());
    let held = !thrown_now && (character.floor.is_some() || swims(character));
    flight.thrown |= thrown_now;
    // A swimmer bobs out of the water and back without having left it.
    flight.swam |= !flight.left && swims(character);
    flight.left |= thrown_now || !(held || flight.swam);
    (flight.seconds, flight.grounded) = (flight.seconds + dt, if held { flight.grounded + dt } else { 0.0 });
    if flight.grounded > MOST_GROUNDED_SECONDS || flight.seconds > MOST_LEAP_SECONDS {
        return LeapStatus::Failed;
    }
    let speed = character.velocity.with_y(0.0).length();
    if !flight.left {
        flight.run = (feet - start).dot(leap.heading);
        let ahead = start + leap.heading * (flight.run + 1.5 * body.width);
        let mut wish = seek(character, body, (ahead - feet).with_y(0.0), leap.pace * body.speed);
        wish.jump = character.immersion == 3 || leap.jump_at.is_some_and(|at| flight.run + speed * dt >= at);
        return if flight.seconds > 2.0 * MOST_GROUNDED_SECONDS { LeapStatus::Failed } else { LeapStatus::On(wish) };
    }
    if held {
        let offset = landing.map_or(Vec3::ZERO, |landing| landing - feet);
        let (near, high) = if swims(character) { (1.5, body.height) } else { (0.5, 1.5 * body.step_height) };
        let there = offset.with_y(0.0).length() < near * body.width && offset.y.abs() <= high + 0.01;
        return if there && speed < 0.4 * body.speed {
            LeapStatus::Landed
        } else {
            LeapStatus::On(arrive(character, body, offset))
        };
    }
    LeapStatus::On(Wish::along(match if flight.thrown { leap.thrown } else { leap.air } {
        _ if character.ground == Ground::Ladder => leap.heading,
        AirControl::Aim => landing.map_or(Vec3::ZERO, |landing| aim(character, body, landing - feet)),
        AirControl::PushLate(_) if character.velocity.y > 0.25 * body.gravity => Vec3::ZERO,
        AirControl::Push(way) | AirControl::PushLate(way) => way,
    }))
}

/// The way to push so as to come down `offset` away.
fn aim(character: &Character, body: &CharacterSettings, offset: Vec3) -> Vec3 {
    let (rise, gravity) = (character.velocity.y, body.gravity.max(0.01));
    let seconds = (rise + libm::sqrtf((rise * rise - 2.0 * gravity * offset.y).max(0.0))) / gravity;
    let lacking = (offset / seconds.max(0.1) - character.velocity).with_y(0.0);
    // Quake III's air control does nothing for a gentle push along the motion, so it is all or nothing.
    if lacking.length() > 0.03 * body.speed { lacking.normalize() } else { Vec3::ZERO }
}
