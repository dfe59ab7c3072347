//! What a character is like: its size, its speeds and what it collides with.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    bodies::{
        Probes, SettingError,
        limits::{self, MOST},
    },
    collision::{Layers, Shape},
    math::MAP_UNITS_PER_METRE,
};

/// One map unit, in metres.
const UNIT: f32 = 1.0 / MAP_UNITS_PER_METRE;

/// The shape of a character's body. It does not turn with the gaze.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hull {
    /// A box along the world's axes. The cheapest, and what Quake III's maps are made for. Its up is always +Y.
    Box,
    /// A capsule, which rolls off edges and round corners.
    Capsule,
}

/// How input becomes speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Handling {
    /// The velocity goes straight towards what is asked for, and steering never takes it above `speed`.
    Direct,
    /// Friction, then a push along what is asked for. Turning and strafing in the air gain speed.
    Quake,
}

/// A set of settings to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Preset {
    /// [`CharacterSettings::modern`].
    Modern,
    /// [`CharacterSettings::quake`].
    Quake,
    /// [`CharacterSettings::classic_probes`].
    ClassicProbes,
}

/// Declares each setting once, with its modern and its Quake III value.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $name:ident: $kind:ty = $modern:expr, $quake:expr;)*) => {
        /// What a character is like. The default is [`Self::modern`].
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct CharacterSettings {
            $($(#[doc = $doc])* #[doc = concat!("\n\nModern: `", stringify!($modern), "`. Quake III: `", stringify!($quake), "`.")]
            pub $name: $kind,)*
        }

        /// A preset and the settings that differ from it, as a scene writes them.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct CharacterTuning {
            /// Left out, the level's own: Quake III's on a map, else the modern one.
            pub preset: Option<Preset>,
            $($(#[doc = $doc])* pub $name: Option<$kind>,)*
        }

        impl CharacterSettings {
            /// Each setting's name, and what it means.
            pub const HELP: &[(&str, &str)] = &[$((stringify!($name), concat!($($doc),*)),)*];

            /// A capsule of human size that starts and stops briskly.
            pub fn modern() -> Self {
                Self { $($name: $modern,)* }
            }

            /// Quake III's box and movement.
            pub fn quake() -> Self {
                Self { $($name: $quake,)* }
            }
        }

        impl From<&CharacterSettings> for CharacterTuning {
            /// Sets every one.
            fn from(settings: &CharacterSettings) -> Self {
                let settings = settings.clone();
                Self { preset: None, $($name: Some(settings.$name),)* }
            }
        }

        impl CharacterTuning {
            /// The settings that it stands for, where `usual` are the level's own.
            pub fn settings(&self, usual: &CharacterSettings) -> CharacterSettings {
                let base = match self.preset {
                    None => usual.clone(),
                    Some(Preset::Modern) => CharacterSettings::modern(),
                    Some(Preset::Quake) => CharacterSettings::quake(),
                    Some(Preset::ClassicProbes) => CharacterSettings::classic_probes(),
                };
                let tuning = self.clone();
                CharacterSettings { $($name: tuning.$name.unwrap_or(base.$name),)* }
            }
        }
    };
}

settings! {
    /// The body's shape.
    hull: Hull = Hull::Capsule, Hull::Box;
    /// A rig of points to collide by, in place of sweeping the hull.
    probes: Probes = Probes::Off, Probes::Off;
    /// Metres across.
    width: f32 = 0.6, 30.0 * UNIT;
    /// Metres tall, standing.
    height: f32 = 1.8, 56.0 * UNIT;
    /// Metres tall, crouched. A capsule is never shorter than it is wide.
    crouch_height: f32 = 1.1, 40.0 * UNIT;
    /// Metres from the feet to the eye, standing.
    eye_height: f32 = 1.62, 50.0 * UNIT;
    /// Metres from the feet to the eye, crouched.
    crouch_eye_height: f32 = 0.95, 36.0 * UNIT;
    /// The highest rise, in metres, that is climbed without a jump. It also stays on the ground down such a drop.
    step_height: f32 = 0.4, 18.0 * UNIT;
    /// The steepest ground, in degrees, that can be stood on.
    slope_limit: f32 = 45.0, 45.573;
    /// How input becomes speed.
    handling: Handling = Handling::Direct, Handling::Quake;
    /// Metres a second, running.
    speed: f32 = 5.0, 320.0 * UNIT;
    /// Metres a second, crouched.
    crouch_speed: f32 = 2.0, 80.0 * UNIT;
    /// Metres a second, swimming.
    swim_speed: f32 = 3.0, 160.0 * UNIT;
    /// Metres a second, on a ladder.
    ladder_speed: f32 = 2.5, 160.0 * UNIT;
    /// Metres a second, flying.
    fly_speed: f32 = 10.0, 480.0 * UNIT;
    /// On the ground: how many times its speed it gains in a second. Low values feel like ice.
    acceleration: f32 = 10.0, 10.0;
    /// In the air and on slick ground: how many times its speed it gains in a second. Zero gives no control there.
    air_acceleration: f32 = 2.5, 1.0;
    /// Swimming: how many times its speed it gains in a second.
    swim_acceleration: f32 = 4.0, 4.0;
    /// On the ground: how many times its speed it loses in a second.
    friction: f32 = 8.0, 6.0;
    /// Metres a second. Below this, friction brakes as hard as at it, so that the body really stops.
    stop_speed: f32 = 5.0, 100.0 * UNIT;
    /// How many times its speed it loses in a second for each of the three depths of liquid.
    liquid_friction: f32 = 1.0, 1.0;
    /// Metres a second at which an idle swimmer tries to sink. Negative floats.
    sink_speed: f32 = -0.5, 60.0 * UNIT;
    /// Newtons with which it pushes rigid bodies in a simulation. It slides one of up to this many kilograms, divided by
    /// that body's friction and gravity.
    strength: f32 = 1500.0, 1500.0;
    /// Metres a second squared, downwards.
    gravity: f32 = 20.0, 800.0 * UNIT;
    /// Metres a second upwards at the start of a jump.
    jump_speed: f32 = 6.5, 270.0 * UNIT;
    /// Metres a second upwards when climbing out of a liquid.
    climb_out_speed: f32 = 7.5, 350.0 * UNIT;
    /// Seconds after walking off an edge in which a jump still works.
    coyote_time: f32 = 0.1, 0.0;
    /// Seconds before landing in which a tap of jump is remembered. A held key always is.
    jump_buffer: f32 = 0.12, 0.0;
    /// The layers that it is on.
    layers: Layers = Layers::CHARACTER, Layers::CHARACTER;
    /// The layers that stop it.
    collides_with: Layers = CharacterSettings::OBSTACLES, CharacterSettings::OBSTACLES;
    /// Metres a second while sprint is held, if that is more than `speed`. Zero is off.
    sprint_speed: f32 = 0.0, 0.0;
    /// The part of its upward speed, up to 1, that a jump loses when the key is let go. Zero is off.
    jump_cut: f32 = 0.0, 0.0;
    /// How often it can jump again before it lands, up to 255.
    air_jumps: u32 = 0, 0;
    /// Metres a second of a dash, which is level and ignores gravity. Zero is off.
    dash_speed: f32 = 0.0, 0.0;
    /// Seconds that a dash lasts.
    dash_time: f32 = 0.2, 0.2;
    /// Seconds after a dash before the next.
    dash_cooldown: f32 = 0.0, 0.0;
    /// How often it can dash in the air before it lands, up to 255.
    air_dashes: u32 = 1, 1;
    /// Metres a second at which it falls, at most, while it pushes at a wall. Zero is off.
    wall_slide_speed: f32 = 0.0, 0.0;
    /// Metres a second at which a jump takes it away from a wall. Zero is off.
    wall_jump_speed: f32 = 0.0, 0.0;
    /// Metres a second at which it falls, at most. Zero is no limit.
    max_fall_speed: f32 = 0.0, 0.0;
    /// Whether it keeps from walking off a drop of more than `step_height`. It can still jump off.
    stops_at_ledges: bool = false, false;
    /// Metres above the feet of the highest ledge that it climbs while forward and jump are held. Zero is off.
    mantle_height: f32 = 0.0, 0.0;
    /// Metres a second at which it climbs a ledge.
    mantle_speed: f32 = 5.0, 5.0;
    /// Degrees a second at which its facing turns towards its movement. At zero it faces where it looks.
    turn_speed: f32 = 0.0, 0.0;
    /// Whether its gaze and facing turn with the floor that it stands on.
    turns_with_floor: bool = false, false;
    /// The level normal of a plane that it keeps to, such as (0, 0, 1) for a side view. Zero is off.
    plane_normal: Vec3 = Vec3::ZERO, Vec3::ZERO;
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self::modern()
    }
}

impl CharacterSettings {
    /// What stops a character unless it is set otherwise: solids, player clip, characters and rigid bodies.
    pub const OBSTACLES: Layers = Layers::PLAYER.with(Layers::CHARACTER).with(Layers::BODY);

    /// Quake III's movement in a body the size of the classic probe rig, and colliding by it.
    pub fn classic_probes() -> Self {
        let (height, eye_height) = (90.0 * UNIT, 70.0 * UNIT);
        let (crouch_height, crouch_eye_height) = (height * 0.7, eye_height * 0.7);
        let (probes, width, step_height) = (Probes::Classic, 60.0 * UNIT, 20.0 * UNIT);
        Self { probes, width, height, eye_height, crouch_height, crouch_eye_height, step_height, ..Self::quake() }
    }

    /// The hull, standing or crouched, in the character's own frame.
    #[inline]
    pub fn shape(&self, crouched: bool) -> Shape {
        let (radius, half_height) = (self.width / 2.0, if crouched { self.crouch_height } else { self.height } / 2.0);
        match self.hull {
            Hull::Box => Shape::Box { half: Vec3::new(radius, half_height, radius) },
            Hull::Capsule => Shape::Capsule { radius, half_height: half_height.max(radius) },
        }
    }

    /// Metres from the feet to the eye.
    #[inline]
    pub fn eye_above_feet(&self, crouched: bool) -> f32 {
        if crouched { self.crouch_eye_height } else { self.eye_height }
    }

    /// The layers that its feet meet: one-way floors hold whoever solids stop.
    #[inline]
    pub fn met(&self) -> Layers {
        self.collides_with | if self.collides_with.meets(Layers::SOLID) { Layers::ONE_WAY } else { Layers::NONE }
    }

    /// Whether it can have another up than +Y.
    #[inline]
    pub(crate) fn can_tilt(&self) -> bool {
        self.hull == Hull::Capsule && matches!(self.probes, Probes::Off)
    }

    /// Whether any move is on. Every tick asks, so it has no branches.
    #[inline]
    pub(super) fn has_moves(&self) -> bool {
        let Self { sprint_speed, jump_cut, dash_speed, wall_slide_speed, wall_jump_speed, max_fall_speed, .. } = *self;
        let speeds = [sprint_speed, jump_cut, dash_speed, wall_slide_speed, wall_jump_speed, max_fall_speed];
        let rest = [self.mantle_height, self.turn_speed, self.plane_normal.x, self.plane_normal.z];
        let switches = self.air_jumps | u32::from(self.stops_at_ledges | self.turns_with_floor);
        speeds.into_iter().chain(rest).fold(switches, |any, value| any | value.to_bits()) != 0
    }

    /// Refuses numbers that are not finite, are negative, or do not fit together.
    pub fn validate(&self) -> Result<(), SettingError> {
        limits::within("width", self.width, 0.02..=1000.0)?;
        limits::within("height", self.height, 0.02..=1000.0)?;
        limits::within("crouch_height", self.crouch_height, 0.02..=self.height)?;
        limits::within("eye_height", self.eye_height, 0.0..=self.height)?;
        limits::within("crouch_eye_height", self.crouch_eye_height, 0.0..=self.crouch_height)?;
        limits::within("step_height", self.step_height, 0.0..=self.height)?;
        limits::within("slope_limit", self.slope_limit, 0.0..=85.0)?;
        limits::within("sink_speed", self.sink_speed, -MOST..=MOST)?;
        macro_rules! sizes {
            ($($name:ident)*) => { $(limits::size(stringify!($name), self.$name)?;)* };
        }
        sizes!(speed crouch_speed swim_speed ladder_speed fly_speed acceleration air_acceleration swim_acceleration);
        sizes!(strength friction stop_speed liquid_friction gravity jump_speed climb_out_speed coyote_time jump_buffer);
        sizes!(sprint_speed dash_speed dash_time dash_cooldown wall_slide_speed wall_jump_speed max_fall_speed turn_speed);
        limits::within("jump_cut", self.jump_cut, 0.0..=1.0)?;
        limits::within("air_jumps", self.air_jumps as f32, 0.0..=255.0)?;
        limits::within("air_dashes", self.air_dashes as f32, 0.0..=255.0)?;
        limits::within("mantle_height", self.mantle_height, 0.0..=1000.0)?;
        limits::within("mantle_speed", self.mantle_speed, 0.1..=1000.0)?;
        if self.dash_speed > 0.0 {
            limits::within("dash_speed", self.dash_speed, 0.0..=1000.0)?;
            limits::within("dash_time", self.dash_time, 0.001..=60.0)?;
        }
        limits::vector("plane_normal", self.plane_normal)?;
        if self.plane_normal.y != 0.0 {
            return Err(limits::refusal("`plane_normal` must be level: its Y must be 0"));
        }
        self.probes.validate()
    }
}
