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

/// The shape of a character's body. It stays upright and never turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hull {
    /// A box along the world's axes. The cheapest, and what Quake III's maps are made for.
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
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $modern:expr, $quake:expr;)*) => {
        /// What a character is like. The default is [`Self::modern`].
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct CharacterSettings {
            $($(#[$doc])* #[doc = concat!("\n\nModern: `", stringify!($modern), "`. Quake III: `", stringify!($quake), "`.")]
            pub $name: $kind,)*
        }

        /// A preset and the settings that differ from it, as a scene writes them.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct CharacterTuning {
            /// Left out, the level's own: Quake III's on a map, else the modern one.
            pub preset: Option<Preset>,
            $($(#[$doc])* pub $name: Option<$kind>,)*
        }

        impl CharacterSettings {
            /// A capsule of human size that starts and stops briskly.
            pub fn modern() -> Self {
                Self { $($name: $modern,)* }
            }

            /// Quake III's box and movement.
            pub fn quake() -> Self {
                Self { $($name: $quake,)* }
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
    /// The same in the air and on slick ground. Zero gives no control there.
    air_acceleration: f32 = 2.5, 1.0;
    /// The same when swimming.
    swim_acceleration: f32 = 4.0, 4.0;
    /// On the ground: how many times its speed it loses in a second.
    friction: f32 = 8.0, 6.0;
    /// Metres a second. Below this, friction brakes as hard as at it, so that the body really stops.
    stop_speed: f32 = 5.0, 100.0 * UNIT;
    /// How many times its speed it loses in a second for each of the three depths of liquid.
    liquid_friction: f32 = 1.0, 1.0;
    /// Metres a second at which an idle swimmer tries to sink. Negative floats.
    sink_speed: f32 = -0.5, 60.0 * UNIT;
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

    /// The hull, standing or crouched.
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
    pub(crate) fn eye_above_feet(&self, crouched: bool) -> f32 {
        if crouched { self.crouch_eye_height } else { self.eye_height }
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
        sizes!(friction stop_speed liquid_friction gravity jump_speed climb_out_speed coyote_time jump_buffer);
        self.probes.validate()
    }
}
