//! How input changes a character's velocity. Nothing here asks the world anything.

use glam::Vec3;

use super::{Character, CharacterSettings, Drive, Handling, Intent};
use crate::{collision::SurfaceFlags, math::sin_cos};

/// Degrees below level that a climber must look for forward to mean down.
const LOOKING_DOWN: f32 = 50.0;

/// The intent's forward and right, each within its range.
#[inline]
fn axes(intent: &Intent) -> [f32; 2] {
    let within_range = |axis: f32| if axis.is_nan() { 0.0 } else { axis.clamp(-1.0, 1.0) };
    [within_range(intent.forward), within_range(intent.right)]
}

/// The level direction asked for, in the character's own frame, no longer than 1.
#[inline]
pub fn level_wish(character: &Character, intent: &Intent) -> Vec3 {
    let ([forward, right], (sin, cos)) = (axes(intent), sin_cos(character.gaze.yaw));
    let wish = Vec3::new(cos * right - sin * forward, 0.0, -sin * right - cos * forward);
    // Half of all unit vectors are a rounding too long, and a branch on that would be guessed wrong in a crowd.
    if wish.length_squared() > 1.0 + f32::EPSILON { wish / wish.length() } else { wish }
}

/// The direction asked for along the gaze, no longer than 1.
fn free_wish(character: &Character, intent: &Intent) -> Vec3 {
    let ([forward, right], up) = (axes(intent), f32::from(intent.jump) - f32::from(intent.crouch));
    let ((sin, cos), (rise, run)) = (sin_cos(character.gaze.yaw), sin_cos(character.gaze.pitch));
    let ahead = forward * run;
    Vec3::new(cos * right - sin * ahead, forward * rise + up, -sin * right - cos * ahead).clamp_length_max(1.0)
}

/// Adds speed along `wish`, up to its own.
#[inline(always)]
fn pushed(velocity: Vec3, wish: Vec3, acceleration: f32, dt: f32) -> Vec3 {
    let square = wish.length_squared();
    if square == 0.0 {
        return velocity;
    }
    velocity + wish * (1.0 - velocity.dot(wish) / square).min(acceleration * dt).max(0.0)
}

#[inline(always)]
fn slowed(velocity: Vec3, loss: impl FnOnce(f32) -> f32) -> Vec3 {
    let speed = velocity.length();
    if speed == 0.0 { velocity } else { velocity * ((speed - loss(speed)).max(0.0) / speed) }
}

/// The level velocity after a tick on foot or in the air.
#[inline(always)]
pub(super) fn on_foot(character: &Character, settings: &CharacterSettings, drive: &Drive, wish: Vec3, dt: f32) -> Vec3 {
    let (depth, speed) = (f32::from(character.immersion), drive.speed.unwrap_or(settings.speed));
    let grip = drive.grip * character.floor.as_ref().map_or(1.0, |floor| floor.grip);
    let (friction, acceleration) = (settings.friction * grip, settings.acceleration * grip);
    let top_speed = match character.floor {
        Some(_) if character.crouched => settings.crouch_speed,
        Some(_) => speed * (1.0 - depth / 6.0),
        None => speed,
    };
    let (velocity, wish) = (character.velocity.with_y(0.0), wish * top_speed);
    let grips =
        character.coasting == 0.0 && character.floor.is_some_and(|floor| !floor.surface.has(SurfaceFlags::SLICK));
    let loss =
        |least: f32| move |speed: f32| (friction * speed.max(least) + settings.liquid_friction * depth * speed) * dt;
    match (settings.handling, grips) {
        (_, true) if wish == Vec3::ZERO => slowed(velocity, loss(settings.stop_speed)),
        // A half-pressed stick must not lose to the braking that brings an idle body to rest.
        (Handling::Quake, true) => {
            pushed(slowed(velocity, loss(settings.stop_speed.min(1.25 * wish.length()))), wish, acceleration, dt)
        }
        (Handling::Direct, true) => velocity.move_towards(wish, acceleration * speed * dt),
        (Handling::Quake, false) => pushed(velocity, wish, settings.air_acceleration, dt),
        (Handling::Direct, false) => {
            pushed(velocity, wish, settings.air_acceleration, dt).clamp_length_max(velocity.length().max(wish.length()))
        }
    }
}

pub(super) fn swimming(character: &Character, settings: &CharacterSettings, intent: &Intent, dt: f32) -> Vec3 {
    let wish = free_wish(character, intent) * settings.swim_speed;
    // One who floats comes to rest with the eyes just above the surface.
    let afloat = settings.sink_speed < 0.0 && character.immersion < 3;
    let wish = if wish == Vec3::ZERO && !afloat { Vec3::NEG_Y * settings.sink_speed } else { wish };
    let drag = settings.liquid_friction * f32::from(character.immersion) * dt;
    pushed(slowed(character.velocity, |speed| speed * drag), wish, settings.swim_acceleration, dt)
}

pub(super) fn flying(character: &Character, settings: &CharacterSettings, intent: &Intent, dt: f32) -> Vec3 {
    let most = settings.acceleration * settings.fly_speed.max(character.velocity.length()) * dt;
    character.velocity.move_towards(free_wish(character, intent) * settings.fly_speed, most)
}

/// Pushing at a ladder climbs it, pulling back descends, and the rest moves along it. It may lean either way.
pub(super) fn climbing(character: &Character, settings: &CharacterSettings, wish: Vec3, ladder: Vec3) -> Vec3 {
    let out = ladder.with_y(0.0).normalize_or_zero();
    let (towards, upwards) = (-wish.dot(out), Vec3::Y * ladder.dot(out) - out * ladder.y);
    let up = if character.gaze.pitch < -LOOKING_DOWN { -towards.abs() } else { towards };
    (wish + out * towards + upwards * up - ladder * towards.max(0.0)) * settings.ladder_speed
}
