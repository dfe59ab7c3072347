//! The camera component, what it follows, and what it can be told.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Allowance, CameraSettings, Lagging, Rig, Shot,
    rig_state::{BlendSource, RigState},
    shake::Shaking,
};
use crate::{
    bodies::limits::{SettingError, number, sizes, within},
    bodies::{Character, CharacterSettings},
    collision::SolidId,
    math::{Gaze, wrap_degrees},
};

/// What a camera follows, at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// The point that the camera must see, in metres.
    pub eye: Vec3,
    /// The middle of the body. It stands in for the eye while something presses into that.
    pub centre: Vec3,
    /// Where it looks, in its own frame.
    pub gaze: Gaze,
    /// Metres a second.
    pub velocity: Vec3,
    /// Metres from the feet up to the eye. Changes in it, as in crouching, are shown smoothly.
    pub eye_height: f32,
    /// Metres to add to the eye's height so that stairs look like a ramp.
    pub step_offset: f32,
    /// It jumped here this tick, so the camera cuts.
    pub teleported: bool,
    /// Its own solid, which never blocks the camera.
    pub solid: Option<SolidId>,
    /// Takes its own frame, whose +Y is its up, to the world. Every rig works in that frame.
    pub orientation: Quat,
    /// A second point to keep in the picture: a lock-on.
    pub other: Option<Vec3>,
}

impl Target {
    /// A target at rest.
    pub fn new(centre: impl Into<Vec3>, eye: impl Into<Vec3>, gaze: Gaze) -> Self {
        Self {
            eye: eye.into(),
            centre: centre.into(),
            gaze,
            velocity: Vec3::ZERO,
            eye_height: 0.0,
            step_offset: 0.0,
            teleported: false,
            solid: None,
            orientation: Quat::IDENTITY,
            other: None,
        }
    }

    /// A character as it is now.
    pub fn of(character: &Character, settings: &CharacterSettings) -> Self {
        Self {
            velocity: character.velocity,
            eye_height: settings.eye_above_feet(character.crouched),
            step_offset: character.step_offset,
            orientation: character.orientation(),
            ..Self::new(character.centre, character.eye(settings), character.gaze)
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        let heights = self.eye_height + self.step_offset;
        let points = self.eye + self.centre + self.velocity + self.other.unwrap_or_default();
        (points + (self.gaze.yaw + self.gaze.pitch + heights)).is_finite()
            && self.orientation.length_squared() > 0.5
            && self.orientation.is_finite()
    }
}

/// A camera: settings, and what it remembers between ticks. Cloning it allocates nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// May be changed at any time. [`CameraCommand::Switch`] also checks them, and can blend.
    pub settings: CameraSettings,
    pub(super) state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    /// Whether there has been an update, so that `shot` means something.
    pub started: bool,
    /// Whether the next update carries on from the last. If not, it starts afresh.
    pub continuous: bool,
    pub before: RigState,
    pub now: RigState,
    pub shot: Shot,
    pub ignore: Option<SolidId>,
    pub lagging: Lagging,
    /// Of the shoulder and of the boom.
    pub allowances: [Allowance; 2],
    pub eye_height: f32,
    /// The gaze of a rig that turns alone; for a follow rig, what is added to the target's.
    pub turn: Gaze,
    /// Seconds since the last turn.
    pub idle: f32,
    /// Metres along a rail.
    pub along: f32,
    /// The input of free flight, and its velocity.
    pub flight: Vec3,
    pub velocity: Vec3,
    pub shaking: Shaking,
    pub departure: Option<BlendSource>,
    /// Whether a lock-on has its gaze, or is still giving it back.
    #[serde(default)]
    pub locked: bool,
    /// Metres from the target to where a rig that cannot turn round it looks.
    #[serde(default)]
    pub between: Vec3,
}

/// What a camera can be told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CameraCommand {
    /// Takes other settings.
    Switch {
        /// The new settings.
        to: Box<CameraSettings>,
        /// How long the blend takes; 0 is a cut. Every pose of the blend is cleared.
        seconds: f32,
    },
    /// Multiplies the boom's length, within its zoom limits.
    Zoom(f32),
    /// Sets the gaze of an orbit or free rig, or how far a follow rig is turned from its target's gaze.
    Turn(Gaze),
    /// Adds to the shake's strength, which runs from 0 to 1.
    Shake(f32),
    /// Sets how a free rig flies until told otherwise: rightwards, upwards and forwards, each from -1 to 1.
    Fly(Vec3),
}

impl Camera {
    /// A camera that takes its place at its first update.
    pub fn new(settings: impl Into<CameraSettings>) -> Self {
        Self { settings: settings.into(), state: State::default() }
    }

    /// What the last update gave.
    pub fn shot(&self) -> &Shot {
        &self.state.shot
    }

    /// The gaze of its rig at the last update, before lag, aim and shake.
    pub fn gaze(&self) -> Gaze {
        self.state.now.gaze
    }

    /// The frame that this gaze is in. It is the target's, but eases through a sudden change of up.
    pub fn orientation(&self) -> Quat {
        self.state.now.orientation
    }

    /// Whether a lock-on turns it, so that a player's looking does not.
    pub fn is_locked(&self) -> bool {
        self.state.locked
    }

    /// What [`CameraCommand::Turn`] last set, less any recentring since.
    pub fn turn(&self) -> Gaze {
        self.state.turn
    }

    /// Moves it, its rig and all that it remembers by some metres, for when the whole world moves so.
    pub fn shift(&mut self, by: Vec3) {
        let State { before, now, shot, lagging, departure, .. } = &mut self.state;
        let rig_points = [before, now].into_iter().flat_map(|at| [&mut at.eye, &mut at.centre, &mut at.station]);
        let shot = [&mut shot.pose.eye, &mut shot.anchor, &mut shot.pivot, &mut shot.wanted];
        rig_points.chain(shot).for_each(|point| *point += by);
        lagging.shift(by);
        departure.iter_mut().for_each(|departure| departure.shift(by));
        match &mut self.settings.rig {
            Rig::Fixed(fixed) => fixed.at += by,
            Rig::Free(flight) => flight.from = flight.from.map(|from| from + by),
            Rig::Rail(rail) => rail.points = rail.points.iter().map(|&point| point + by).collect(),
            _ => {}
        }
    }

    /// Whether the boom is held shorter than there is room for, and so will grow even if nothing else moves.
    pub fn is_recovering(&self) -> bool {
        self.state.allowances.iter().any(Allowance::is_short)
    }

    /// Carries out a command, from the next update on. A refused one changes nothing.
    pub fn apply(&mut self, command: &CameraCommand) -> Result<(), SettingError> {
        let state = &mut self.state;
        match *command {
            CameraCommand::Switch { ref to, seconds } => {
                to.validate()?;
                sizes([("the blend's seconds", seconds)])?;
                state.departure = (state.started && seconds > 0.0)
                    .then(|| BlendSource::new(&self.settings, &state.shot, &state.now, seconds));
                state.continuous &= to.rig == self.settings.rig;
                (state.before.blended, state.now.blended) = (0.0, 0.0);
                self.settings.clone_from(to);
            }
            CameraCommand::Zoom(factor) => {
                sizes([("the zoom", factor)])?;
                let (distance, (least, most)) = match &mut self.settings.rig {
                    Rig::Follow(boom) | Rig::Orbit(boom) => (&mut boom.distance, boom.zoom),
                    Rig::Overhead(overhead) => (&mut overhead.distance, overhead.zoom),
                    _ => return Ok(()),
                };
                // A boom of no length must still be able to grow, and one set outside the limits must not jump.
                let grown = if factor > 1.0 { distance.max(0.1) } else { *distance } * factor;
                *distance = grown.max(least.min(*distance)).min(most.max(*distance));
            }
            CameraCommand::Turn(gaze) => {
                number("yaw", gaze.yaw)?;
                within("the pitch", gaze.pitch, -180.0..=180.0)?;
                (state.turn, state.idle) = (Gaze { yaw: wrap_degrees(gaze.yaw), ..gaze }, 0.0);
            }
            CameraCommand::Fly(input) => {
                input.to_array().into_iter().try_for_each(|part| within("the flight", part, -1.0..=1.0))?;
                state.flight = input;
            }
            CameraCommand::Shake(strength) => {
                sizes([("the shake", strength)])?;
                state.shaking.strength = (state.shaking.strength + strength).min(1.0);
            }
        }
        Ok(())
    }
}
