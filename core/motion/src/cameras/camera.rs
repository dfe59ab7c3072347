//! The camera component, what it follows, and what it can be told.

use std::{mem::discriminant, sync::Arc};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Allowance, CameraSettings, Group, Lagging, Rig, Shot, Zone,
    comfort::Leeway,
    rig_state::{BlendSource, RigState},
    shake::Shaking,
    zones::Zones,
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
    /// Several things, itself among them, that must all stay in the picture.
    pub group: Option<Group>,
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
            group: None,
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
    /// Those in force, which may be a zone's. They may be changed at any time. [`CameraCommand::Switch`] also checks
    /// them, and can blend.
    pub settings: CameraSettings,
    pub(super) state: State,
    #[serde(default)]
    pub(super) zones: Zones,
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
    #[serde(default)]
    pub leeway: Leeway,
    /// How often it has taken other settings.
    #[serde(default)]
    pub switches: u32,
    /// Metres from the target to where framing looks.
    #[serde(default)]
    pub behind: Vec3,
    /// The target's velocity along the ground, smoothed.
    #[serde(default)]
    pub pace: Vec3,
    /// Metres from the target's eye up to its drawn feet, at the last update.
    #[serde(default)]
    pub feet: f32,
    /// Metres by which the boom trails the target's head on stairs.
    #[serde(default)]
    pub stairs: f32,
    /// Whether it has taken another kind of rig, which has no place until the next update.
    #[serde(default)]
    pub unplaced: bool,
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
    /// Gives it these zones, in place of any that it had.
    Zones(Vec<Zone>),
}

impl Camera {
    /// Degrees. A player who is seen from behind should start with this pitch, or the figure hides the next landing.
    pub const FIRST_PITCH: f32 = -12.0;

    /// A camera that takes its place at its first update.
    pub fn new(settings: impl Into<CameraSettings>) -> Self {
        Self { settings: settings.into(), ..Self::default() }
    }

    /// A camera with the same settings and zones, that takes its place at its first update.
    pub fn restarted(&self) -> Self {
        let settings = self.zones.entered.as_ref().map_or(&self.settings, |(_, outside)| outside).clone();
        Self { settings, state: State::default(), zones: Zones { all: self.zones.all.clone(), entered: None } }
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

    /// The point that it is locked on to, a `fraction` of the way through the last tick. Mark it in the picture.
    pub fn locked_between(&self, fraction: f32) -> Option<Vec3> {
        let now = self.state.now.other?;
        Some(self.state.before.other.map_or(now, |before| before.lerp(now, fraction)))
    }

    /// The settings that it has outside its zones.
    pub fn own_settings_mut(&mut self) -> &mut CameraSettings {
        self.zones.entered.as_mut().map_or(&mut self.settings, |(_, outside)| outside)
    }

    /// Its zones.
    pub fn zones(&self) -> &[Zone] {
        &self.zones.all
    }

    /// The index of the zone whose settings are in force.
    pub fn zone(&self) -> Option<usize> {
        self.zones.entered.as_ref().map(|entered| entered.0)
    }

    /// Refuses settings or zones that make no sense, as those from a file may.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.settings.validate()?;
        self.zones.entered.iter().try_for_each(|(_, outside)| outside.validate())?;
        Zone::validate_all(&self.zones.all)
    }

    /// What [`CameraCommand::Turn`] last set, less any recentring since.
    pub fn turn(&self) -> Gaze {
        self.state.turn
    }

    /// Moves it, its rig and all that it remembers by some metres, for when the whole world moves so.
    pub fn shift(&mut self, by: Vec3) {
        let State { before, now, shot, lagging, departure, .. } = &mut self.state;
        before.other.iter_mut().chain(&mut now.other).for_each(|point| *point += by);
        let rig_points = [before, now].into_iter().flat_map(|at| [&mut at.eye, &mut at.centre, &mut at.station]);
        let shot = [&mut shot.pose.eye, &mut shot.anchor, &mut shot.pivot, &mut shot.wanted];
        rig_points.chain(shot).for_each(|point| *point += by);
        lagging.shift(by);
        departure.iter_mut().for_each(|departure| departure.shift(by));
        self.settings.shift(by);
        self.zones.entered.iter_mut().for_each(|(_, outside)| outside.shift(by));
        for zone in Arc::make_mut(&mut self.zones.all) {
            zone.region.at += by;
            zone.settings.shift(by);
        }
    }

    /// Whether the boom is held shorter than there is room for, and so will grow even if nothing else moves.
    pub fn is_recovering(&self) -> bool {
        self.state.allowances.iter().any(Allowance::is_short) || self.state.before.detour != self.state.now.detour
    }

    /// Takes settings that are sound.
    pub(super) fn switch(&mut self, to: &CameraSettings, seconds: f32) {
        let state = &mut self.state;
        state.departure = (state.started && seconds > 0.0)
            .then(|| BlendSource::new(&self.settings, &state.shot, &state.now, seconds));
        if state.departure.is_some() {
            // The blend starts from where the eye is, so it has no detour to make yet.
            (state.now.detour, state.leeway, state.allowances) = Default::default();
        }
        state.continuous &= to.rig == self.settings.rig;
        state.unplaced |= state.started && discriminant(&to.rig) != discriminant(&self.settings.rig);
        (state.before.blended, state.now.blended, state.switches) = (0.0, 0.0, state.switches.wrapping_add(1));
        self.settings.clone_from(to);
    }

    /// Carries out a command, from the next update on. A refused one changes nothing.
    pub fn apply(&mut self, command: &CameraCommand) -> Result<(), SettingError> {
        let state = &mut self.state;
        match *command {
            CameraCommand::Switch { ref to, seconds } => {
                to.validate()?;
                sizes([("the blend's seconds", seconds)])?;
                self.switch(to, seconds);
                self.zones.entered.iter_mut().for_each(|(_, outside)| outside.clone_from(to));
            }
            CameraCommand::Zones(ref zones) => {
                Zone::validate_all(zones)?;
                if let Some((_, outside)) = self.zones.entered.take() {
                    self.switch(&outside, 0.0);
                }
                self.zones.all = zones.as_slice().into();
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
