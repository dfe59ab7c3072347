//! Steering: the input that takes a character along one link. The survey and minds share it, so a leap that the survey
//! has made works for a mind.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Chart;
use crate::{
    bodies::{Character, CharacterSettings, Ground, Intent, Move},
    internal::with,
    math::sin_cos,
};

/// Metres a second of approach for each metre that is left. Friction alone can brake this hard.
pub(super) const BRAKING: f32 = 5.0;
/// The part of its width by which a mind may miss the start of a leap.
pub(super) const START_ERROR: f32 = 0.13;
/// How hard an error of velocity is steered against.
const GAIN: f32 = 1.5;
/// Seconds that a leap may stay on the ground, before it takes off or after it lands.
const MOST_GROUNDED_SECONDS: f32 = 1.5;
/// Seconds that the longest leap may take.
const MOST_LEAP_SECONDS: f32 = 12.0;

/// A character as a chart sees it.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub character: &'a Character,
    pub body: &'a CharacterSettings,
    pub feet: Vec3,
    pub velocity: Vec3,
    /// Takes the chart's directions to the world's, unless they are the same.
    frame: Option<Quat>,
}

impl<'a> Walker<'a> {
    #[inline]
    pub fn new(character: &'a Character, body: &'a CharacterSettings, chart: &Chart) -> Self {
        let feet = chart.to_chart(character.feet(body));
        let frame = (!matches!(chart, Chart::Level)).then(|| chart.frame(feet));
        let walker = Self { character, body, feet, velocity: character.velocity, frame };
        Self { velocity: walker.to_chart(character.velocity), ..walker }
    }

    /// A direction of the world's, in the chart.
    #[inline]
    pub fn to_chart(self, way: Vec3) -> Vec3 {
        self.frame.map_or(way, |frame| frame.conjugate() * way)
    }

    #[inline]
    pub fn to_world(self, way: Vec3) -> Vec3 {
        self.frame.map_or(way, |frame| frame * way)
    }

    /// A direction of the chart's, in the frame of its gaze.
    #[inline]
    pub fn to_own(self, way: Vec3) -> Vec3 {
        let (way, own) = (self.to_world(way), self.character.orientation());
        if own == Quat::IDENTITY { way } else { own.conjugate() * way }
    }

    pub fn swims(&self) -> bool {
        self.character.immersion >= 2
    }

    /// Whether it stands or swims.
    pub fn is_held(&self) -> bool {
        self.character.floor.is_some() || self.swims()
    }

    /// Metres a second on the level.
    pub fn speed(&self) -> f32 {
        self.velocity.with_y(0.0).length()
    }

    /// Makes for a level velocity, and steers against any drift. Swimming, it makes for a point `rise` metres up too.
    pub fn seek(&self, velocity: Vec3, rise: f32) -> Wish {
        let top = if self.swims() { self.body.swim_speed } else { self.body.speed }.max(0.01);
        let wanted = velocity.clamp_length_max(top);
        let way = ((wanted + (wanted - self.velocity.with_y(0.0)) * GAIN) / top).clamp_length_max(1.0);
        let (rise, band) = (if self.swims() { rise - 0.15 * self.velocity.y } else { 0.0 }, self.body.height / 8.0);
        Wish { way, jump: rise > band, crouch: rise < -band, dash: false }
    }

    /// Comes to rest `offset` away.
    pub fn arrive(&self, offset: Vec3) -> Wish {
        self.seek(offset.with_y(0.0) * BRAKING, offset.y)
    }

    /// The keys that give a wish, when it looks along `yaw`.
    pub fn intent(&self, wish: Wish, yaw: f32) -> Intent {
        let ((sin, cos), Vec3 { x, z, .. }) = (sin_cos(yaw), self.to_own(wish.way));
        let intent = Intent::moving(-sin * x - cos * z, cos * x - sin * z);
        with!(intent, jump = wish.jump, crouch = wish.crouch, dash = wish.dash)
    }
}

/// An intent in a chart's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wish {
    /// Level, and no longer than 1.
    pub way: Vec3,
    pub jump: bool,
    pub crouch: bool,
    pub dash: bool,
}

impl Wish {
    pub fn along(way: Vec3) -> Self {
        Self { way, ..Self::default() }
    }
}

/// How a leap steers in the air.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum AirControl {
    /// Whatever brings it down on the landing place.
    Aim,
    /// This direction.
    Push(Vec3),
    /// This direction, once it has nearly stopped rising.
    PushLate(Vec3),
}

pub(super) const COAST: AirControl = AirControl::Push(Vec3::ZERO);

/// A run from rest that leaves the ground: over an edge, by a jump, up a ladder, or into a pad or a teleporter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Leap {
    pub start: Vec3,
    /// Level, and of unit length.
    pub heading: Vec3,
    /// The part of its top speed.
    pub pace: f32,
    /// Metres along the heading at which it jumps.
    pub jump_at: Option<f32>,
    /// Its steering before a pad or a teleporter has thrown it, and after.
    pub air: AirControl,
    pub thrown: AirControl,
    /// How often it jumps again at the top of a rise, and whether it then dashes.
    pub air_jumps: u8,
    pub dashes: bool,
    /// Whether it holds jump for a ledge to pull itself onto.
    pub mantles: bool,
    /// Whether its jump is down through a one-way floor.
    pub sinks: bool,
}

impl Leap {
    /// One that keeps on along its heading, and uses no moves.
    pub fn run(start: Vec3, heading: Vec3, pace: f32, jump_at: Option<f32>) -> Self {
        let (air, thrown) = (AirControl::Push(heading * pace), COAST);
        Self { start, heading, pace, jump_at, air, thrown, air_jumps: 0, dashes: false, mantles: false, sinks: false }
    }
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
    air_jumps: u8,
    dashed: bool,
    holds_jump: bool,
}

pub(super) enum LeapStatus {
    On(Wish),
    Landed,
    Failed,
}

/// One tick of a leap. With no `landing` it brakes wherever it comes down.
pub(super) fn steer_leap(
    leap: &Leap,
    flight: &mut LeapProgress,
    landing: Option<Vec3>,
    me: &Walker,
    dt: f32,
) -> LeapStatus {
    let (body, feet, thrown_now) = (me.body, me.feet, me.character.is_thrown());
    let held = !thrown_now && me.is_held();
    flight.thrown |= thrown_now;
    // A swimmer bobs out of the water and back without having left it.
    flight.swam |= !flight.left && me.swims();
    flight.left |= thrown_now || !(held || flight.swam);
    (flight.seconds, flight.grounded) = (flight.seconds + dt, if held { flight.grounded + dt } else { 0.0 });
    // A slow body takes longer over its run-up.
    let patience = MOST_GROUNDED_SECONDS * (8.0 * body.width / body.speed.max(0.01)).clamp(1.0, 4.0);
    if flight.grounded > patience || flight.seconds > MOST_LEAP_SECONDS {
        return LeapStatus::Failed;
    }
    let offset = landing.map(|landing| landing - feet);
    if !flight.left {
        flight.run = (feet - leap.start).dot(leap.heading);
        let ahead = (leap.start + leap.heading * (flight.run + 1.5 * body.width) - feet).with_y(0.0);
        let mut wish = me.seek(ahead.normalize_or_zero() * leap.pace * body.speed, 0.0);
        flight.holds_jump = leap.jump_at.is_some_and(|at| flight.run + me.speed() * dt >= at);
        (wish.jump, wish.crouch) = (me.swims() || flight.holds_jump, leap.sinks);
        return if flight.seconds > 2.0 * patience { LeapStatus::Failed } else { LeapStatus::On(wish) };
    }
    if held {
        let offset = offset.unwrap_or_default();
        let (near, high) = if me.swims() { (1.5, body.height) } else { (0.5, 1.5 * body.step_height) };
        let there = offset.with_y(0.0).length() < near * body.width && offset.y.abs() <= high + 0.01;
        return if there && me.speed() < 0.4 * body.speed {
            LeapStatus::Landed
        } else {
            LeapStatus::On(me.arrive(offset))
        };
    }
    if me.character.ground == Ground::Ladder {
        return LeapStatus::On(Wish::along(leap.heading));
    }
    // Jump is held on the way up, since letting go may cut it short, and must be let go before the next press.
    let (rises, has_jumps) = (me.velocity.y > 0.0, flight.air_jumps < leap.air_jumps);
    let jumps_again = has_jumps && !rises && !flight.holds_jump;
    flight.air_jumps += u8::from(jumps_again);
    flight.holds_jump = jumps_again || flight.holds_jump && (rises || leap.mantles && !has_jumps);
    let dash = leap.dashes && !has_jumps && !rises && !std::mem::replace(&mut flight.dashed, true);
    let has_more = has_jumps || leap.mantles || leap.dashes && (!flight.dashed || me.character.moves().has(Move::Dash));
    let way = match if flight.thrown { leap.thrown } else { leap.air } {
        _ if dash => leap.heading,
        AirControl::Aim if has_more => leap.heading * leap.pace,
        AirControl::Aim => offset.map_or(Vec3::ZERO, |offset| aim(me, offset)),
        AirControl::PushLate(_) if me.velocity.y > 0.25 * body.gravity => Vec3::ZERO,
        AirControl::Push(way) | AirControl::PushLate(way) => way,
    };
    LeapStatus::On(Wish { way, jump: flight.holds_jump, crouch: false, dash })
}

/// The way to push so as to come down `offset` away.
fn aim(me: &Walker, offset: Vec3) -> Vec3 {
    let (rise, gravity) = (me.velocity.y, me.body.gravity.max(0.01));
    let seconds = (rise + libm::sqrtf((rise * rise - 2.0 * gravity * offset.y).max(0.0))) / gravity;
    let lacking = (offset / seconds.max(0.1) - me.velocity).with_y(0.0);
    // Quake III's air control does nothing for a gentle push along the motion, so it is all or nothing.
    if lacking.length() > 0.03 * me.body.speed { lacking.normalize() } else { Vec3::ZERO }
}
