//! What a figure is doing, chosen from how its character moves, and the poses of rigged models.
//!
//! An [`Animation`] is the same for every model, so a simulation needs no model files and gives the same bits with any.
//! An [`Animator`] turns it into a pose of a [`RiggedModel`], for a picture.

mod playing;
mod rigged;

use glam::{Quat, Vec3};
pub(crate) use playing::MOST_PLAYING;
pub use playing::{Play, Playing};
pub(crate) use rigged::Skin;
pub use rigged::{Animator, Casting, Cue, ModelPose, ModelSettings, RiggedModel, Role, find_legs};
use serde::{Deserialize, Serialize};

use crate::{
    bodies::{Character, Ground, Intent, Mode, Move, Moves},
    math::{sin_cos, wrap_degrees},
};

/// Metres a second above which a figure is moving, and running. It stops only below `HYSTERESIS` times these.
const MOVING: f32 = 0.35;
const RUNNING: f32 = 3.0;
const HYSTERESIS: f32 = 0.8;
/// Metres a second of rise or fall at which it counts as in the air, so that a kerb does not make it flinch.
const RISING: f32 = 1.0;
const FALLING: f32 = 3.0;
const LANDING_SECONDS: f32 = 0.16;
pub(crate) const FLIP_SECONDS: f32 = 0.4;
/// Degrees by which the legs turn towards a sideways step, and by which the aim may lead the legs of one who stands.
const SIDESTEP: f32 = 65.0;
const MOST_TWIST: f32 = 45.0;
/// Degrees between the legs and the aim, at the most.
const MOST_DRAWN_TWIST: f32 = 80.0;
/// The rate, a second, at which the legs ease towards their heading.
const TURNING: f32 = 12.0;
/// Seconds. On reaching this, a movement's time goes back by half of it, to keep its precision.
const LONGEST: f32 = 7200.0;
/// Metres at which [`Animation::distance`] starts again from zero.
pub const DISTANCE_WRAP: f32 = 1024.0;

/// A way of moving that looks different from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Movement {
    /// Standing.
    #[default]
    Idle,
    /// Shuffling round on the spot, to catch up with the aim.
    Turn,
    /// Moving at under 3 m/s.
    Walk,
    /// Moving faster.
    Run,
    /// Moving backwards.
    Back,
    /// Crouched and still.
    CrouchIdle,
    /// Crouched and moving.
    CrouchWalk,
    /// Jumping, falling or flying.
    Jump,
    /// The same, begun backwards.
    JumpBack,
    /// Just down from a jump.
    Land,
    /// Just down from a backward one.
    LandBack,
    /// Swimming.
    Swim,
    /// On a ladder.
    Climb,
    /// Sprinting.
    Sprint,
    /// Dashing.
    Dash,
    /// Turning over, after a jump in the air.
    Flip,
    /// Sliding down a wall.
    WallSlide,
    /// Climbing onto a ledge.
    Mantle,
}

/// A figure's state. Its torso follows the character's facing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Animation {
    /// What it is doing.
    pub movement: Movement,
    /// For how long it has.
    pub seconds: f32,
    /// What it did before, to blend from.
    pub previous: Movement,
    /// For how long it did.
    pub previous_seconds: f32,
    /// Degrees: the yaw that its legs face.
    pub legs_yaw: f32,
    /// How far it is through a pair of steps, from 0 to 1. Unlike `seconds`, this keeps pace with the ground.
    pub stride: f32,
    /// Metres a second over its floor, as it faces: +X is to its right, +Y up, and -Z ahead.
    #[serde(default)]
    pub velocity: Vec3,
    /// Metres that it has gone along the ground, up to [`DISTANCE_WRAP`]. Divide by a clip's stride for its phase.
    #[serde(default)]
    pub distance: f32,
    /// How much `legs_yaw` and `stride` grew in the last tick, for showing the time between ticks.
    turned: f32,
    strode: f32,
}

impl Animation {
    /// Standing, with the legs facing a yaw.
    pub fn facing(yaw: f32) -> Self {
        Self { legs_yaw: yaw, ..Self::default() }
    }

    /// Degrees that a yaw is to the left of its legs. After a sudden turn the legs are dragged along.
    pub fn twist(&self, facing: f32) -> f32 {
        wrap_degrees(facing - self.legs_yaw).clamp(-MOST_DRAWN_TWIST, MOST_DRAWN_TWIST)
    }

    /// As it was some part of its last tick ago. A tick is `dt` seconds.
    pub fn rewound(&self, part: f32, dt: f32) -> Self {
        let seconds = (self.seconds - part * dt).max(0.0);
        Self {
            seconds,
            legs_yaw: self.legs_yaw - part * self.turned,
            stride: self.stride - part * self.strode,
            distance: self.distance - part * dt * self.velocity.with_y(0.0).length(),
            ..*self
        }
    }
}

/// Moves an animation on by a tick of `dt` seconds, after its character has moved.
#[inline]
pub fn animate(animation: &mut Animation, character: &Character, intent: &Intent, dt: f32) {
    let (orientation, velocity) = (character.orientation(), character.velocity - character.inherited_velocity());
    let velocity = if orientation == Quat::IDENTITY { velocity } else { orientation.conjugate() * velocity };
    // One that faces its movement never steps sideways or back.
    let intent = if character.facing_yaw() == character.gaze.yaw { intent } else { &Intent::default() };
    let speed = (velocity.x * velocity.x + velocity.z * velocity.z).sqrt();
    let twist = within_half_turn(character.facing_yaw() - animation.legs_yaw);
    let movement = choose(animation, character, intent, [speed, velocity.y], twist);
    if movement != animation.movement {
        (animation.previous, animation.previous_seconds) = (animation.movement, animation.seconds);
        (animation.movement, animation.seconds) = (movement, 0.0);
    }
    animation.seconds += if animation.seconds < LONGEST { dt } else { -LONGEST / 2.0 };

    // The intent tells which way it moves from its gaze, with no trigonometry.
    let sideways = intent.right / (intent.forward.abs() + intent.right.abs()).max(0.1);
    let backwards = if intent.forward < 0.0 { -1.0 } else { 1.0 };
    let to_turn = if movement == Movement::Idle { 0.0 } else { twist - SIDESTEP * sideways * backwards };
    // Its legs go round with its floor, whether or not its aim does.
    let spin = character.floor.map_or(0.0, |floor| floor.spin.dot(character.up()).to_degrees());
    animation.turned = to_turn * (TURNING * dt).min(1.0) + (spin * dt).clamp(-90.0, 90.0);
    animation.legs_yaw = within_half_turn(animation.legs_yaw + animation.turned);

    let (sin, cos) = sin_cos(character.facing_yaw());
    animation.velocity =
        Vec3::new(velocity.x * cos - velocity.z * sin, velocity.y, velocity.x * sin + velocity.z * cos);
    let distance = animation.distance + (speed * dt).min(DISTANCE_WRAP);
    animation.distance = distance - DISTANCE_WRAP * f32::from(distance >= DISTANCE_WRAP);

    // Steps lengthen with speed.
    let pace = if movement == Movement::Climb { velocity.y.abs() } else { speed };
    animation.strode = backwards * (pace * dt / (1.0 + 0.42 * pace)).min(1.0);
    let stride = animation.stride + animation.strode;
    animation.stride = stride + f32::from(stride < 0.0) - f32::from(stride >= 1.0);
}

#[inline]
fn choose(now: &Animation, character: &Character, intent: &Intent, [speed, rise]: [f32; 2], twist: f32) -> Movement {
    use Movement::*;

    let (was, back) = (now.movement, intent.forward < 0.0);
    let moving = speed > if matches!(was, Walk | Run | Back | CrouchWalk) { MOVING * HYSTERESIS } else { MOVING };
    let aloft = matches!(character.ground, Ground::Air | Ground::Steep);
    let plunging = character.mode != Mode::Walk || !(-FALLING..RISING).contains(&rise);
    if character.moves() != Moves::NONE {
        let shown = [(Move::Mantle, Mantle), (Move::Dash, Dash), (Move::AirJump, Flip), (Move::WallSlide, WallSlide)];
        if let Some((_, movement)) = shown.into_iter().find(|&(one, _)| character.moves().has(one)) {
            return movement;
        }
    }
    match (character.ground, was) {
        (Ground::Swimming, _) => Swim,
        (Ground::Ladder, _) => Climb,
        _ if character.crouched && moving => CrouchWalk,
        _ if character.crouched => CrouchIdle,
        (_, Jump | JumpBack) if aloft => was,
        (_, Flip) if aloft && now.seconds < FLIP_SECONDS => Flip,
        (_, Flip | Dash | WallSlide | Mantle) if aloft => Jump,
        _ if aloft && plunging && back => JumpBack,
        _ if aloft && plunging => Jump,
        (_, Jump) => Land,
        (_, JumpBack) => LandBack,
        (_, Land | LandBack) if now.seconds < LANDING_SECONDS => was,
        _ if moving && back => Back,
        _ if speed > RUNNING && character.moves().has(Move::Sprint) => Sprint,
        _ if speed > if was == Run { RUNNING * HYSTERESIS } else { RUNNING } => Run,
        _ if moving => Walk,
        _ if twist.abs() > if was == Turn { 3.0 } else { MOST_TWIST } => Turn,
        _ => Idle,
    }
}

/// For angles within one and a half turns.
#[inline]
fn within_half_turn(degrees: f32) -> f32 {
    degrees + 360.0 * (f32::from(degrees < -180.0) - f32::from(degrees > 180.0))
}
