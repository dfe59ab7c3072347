//! What characters and cameras are like.

use std::ffi::c_char;

use gardariki_core::{
    bodies::{CharacterSettings, CharacterTuning, Handling, Hull},
    cameras::{Boom, CameraSettings, Inertia, Lag, Lens, Recovery, Rig},
    collision::Layers,
    formats::text::from_ron,
};

use crate::{
    GK_SHAPE_BOX, GK_SHAPE_CAPSULE, GkStatus, GkVec3,
    boundary::{fill, sized, utf8},
    status::{Outcome, bad_value, guarded},
};

/// A capsule of human size that starts and stops briskly.
pub const GK_PRESET_MODERN: u32 = 0;
/// Quake III's box and movement.
pub const GK_PRESET_QUAKE: u32 = 1;

/// What a character is like. From `sprint_speed` on, a speed, a height or a normal of zero turns its move off.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkCharacterSettings {
    /// Set by gk_character_settings_default.
    pub size: usize,
    /// The GK_PRESET_ whose handling it has: how input becomes speed.
    pub preset: u32,
    /// A GK_SHAPE_ constant.
    pub hull: u32,
    /// The GK_LAYER_ bits that it is on.
    pub layers: u32,
    /// The layers that stop it.
    pub collides_with: u32,
    /// Metres across.
    pub width: f32,
    /// Metres tall, standing.
    pub height: f32,
    /// Metres tall, crouched.
    pub crouch_height: f32,
    /// Metres from the feet to the eye, standing.
    pub eye_height: f32,
    /// The same, crouched.
    pub crouch_eye_height: f32,
    /// The highest rise, in metres, that is climbed without a jump.
    pub step_height: f32,
    /// The steepest ground, in degrees, that can be stood on.
    pub slope_limit: f32,
    /// Metres a second, running.
    pub speed: f32,
    /// Metres a second, crouched.
    pub crouch_speed: f32,
    /// Metres a second, swimming.
    pub swim_speed: f32,
    /// Metres a second, on a ladder.
    pub ladder_speed: f32,
    /// On the ground: how many times its speed it gains in a second. Low values feel like ice.
    pub acceleration: f32,
    /// The same in the air. Zero gives no control there.
    pub air_acceleration: f32,
    /// On the ground: how many times its speed it loses in a second.
    pub friction: f32,
    /// Metres a second squared, downwards.
    pub gravity: f32,
    /// Metres a second upwards at the start of a jump.
    pub jump_speed: f32,
    /// Seconds after walking off an edge in which a jump still works.
    pub coyote_time: f32,
    /// Seconds before landing in which a tap of jump is remembered.
    pub jump_buffer: f32,
    /// Metres a second, flying.
    pub fly_speed: f32,
    /// How many times its speed it gains in a second when swimming.
    pub swim_acceleration: f32,
    /// Metres a second. Below this, friction brakes as hard as at it.
    pub stop_speed: f32,
    /// How many times its speed it loses in a second for each of the three depths of liquid.
    pub liquid_friction: f32,
    /// Metres a second at which an idle swimmer tries to sink. Negative floats.
    pub sink_speed: f32,
    /// Metres a second upwards when climbing out of a liquid.
    pub climb_out_speed: f32,
    /// Metres a second while sprint is held.
    pub sprint_speed: f32,
    /// The part of its upward speed, up to 1, that a jump loses when the key is let go.
    pub jump_cut: f32,
    /// How often it can jump again before it lands.
    pub air_jumps: u32,
    /// Metres a second of a dash, which is level and ignores gravity.
    pub dash_speed: f32,
    /// Seconds that a dash lasts.
    pub dash_time: f32,
    /// Seconds after a dash before the next.
    pub dash_cooldown: f32,
    /// How often it can dash in the air before it lands.
    pub air_dashes: u32,
    /// Metres a second at which it falls, at most, while it pushes at a wall.
    pub wall_slide_speed: f32,
    /// Metres a second at which a jump takes it away from a wall.
    pub wall_jump_speed: f32,
    /// Metres a second at which it falls, at most.
    pub max_fall_speed: f32,
    /// Metres above the feet of the highest ledge that it climbs while forward and jump are held.
    pub mantle_height: f32,
    /// Metres a second at which it does so.
    pub mantle_speed: f32,
    /// Degrees a second at which its facing turns towards its movement.
    pub turn_speed: f32,
    /// Newtons with which it pushes a rigid body.
    pub strength: f32,
    /// The level normal of a plane that it keeps to, such as {0, 0, 1} for a side view.
    pub plane_normal: GkVec3,
    /// Whether it keeps from walking off a drop of more than a step.
    pub stops_at_ledges: bool,
    /// Whether it turns with the floor that it stands on.
    pub turns_with_floor: bool,
}

/// Runs `$copy!(field)` for each field that has the same name and type on both sides.
macro_rules! for_each_field {
    ($copy:ident) => {
        $copy!(width height crouch_height eye_height crouch_eye_height step_height slope_limit speed crouch_speed);
        $copy!(swim_speed ladder_speed acceleration air_acceleration friction gravity jump_speed coyote_time jump_buffer);
        $copy!(fly_speed swim_acceleration stop_speed liquid_friction sink_speed climb_out_speed);
        $copy!(sprint_speed jump_cut air_jumps dash_speed dash_time dash_cooldown air_dashes wall_slide_speed);
        $copy!(wall_jump_speed max_fall_speed mantle_height mantle_speed turn_speed strength stops_at_ledges turns_with_floor);
    };
}

fn preset_settings(preset: u32) -> Outcome<CharacterSettings> {
    match preset {
        GK_PRESET_MODERN => Ok(CharacterSettings::modern()),
        GK_PRESET_QUAKE => Ok(CharacterSettings::quake()),
        other => Err(bad_value(format_args!("`preset` is {other}"))),
    }
}

impl GkCharacterSettings {
    pub(crate) fn of(ours: &CharacterSettings) -> Self {
        let mut theirs = Self {
            size: size_of::<Self>(),
            preset: if ours.handling == Handling::Quake { GK_PRESET_QUAKE } else { GK_PRESET_MODERN },
            hull: if ours.hull == Hull::Box { GK_SHAPE_BOX } else { GK_SHAPE_CAPSULE },
            layers: ours.layers.bits(),
            collides_with: ours.collides_with.bits(),
            plane_normal: ours.plane_normal.into(),
            ..Self::default()
        };
        macro_rules! copy {
            ($($field:ident)*) => { $(theirs.$field = ours.$field;)* };
        }
        for_each_field!(copy);
        theirs
    }
}

/// Fills `settings`, which has `size` bytes, from a GK_PRESET_.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_settings_default(
    settings: *mut GkCharacterSettings,
    size: usize,
    preset: u32,
) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, GkCharacterSettings::of(&preset_settings(preset)?)) })
}

/// `settings` must be null or valid. The numbers are not checked here.
pub(crate) unsafe fn character_tuning(settings: *const GkCharacterSettings) -> Outcome<CharacterTuning> {
    // SAFETY: the caller vouches for it.
    let (theirs, mut ours) = (unsafe { sized(settings, "settings") }?, CharacterTuning::default());
    ours.handling = Some(preset_settings(theirs.preset)?.handling);
    ours.hull = Some(match theirs.hull {
        GK_SHAPE_BOX => Hull::Box,
        GK_SHAPE_CAPSULE => Hull::Capsule,
        other => return Err(bad_value(format_args!("`hull` is {other}"))),
    });
    ours.layers = Some(Layers::from_bits(theirs.layers));
    ours.collides_with = Some(Layers::from_bits(theirs.collides_with));
    ours.plane_normal = Some(theirs.plane_normal.into());
    macro_rules! copy {
        ($($field:ident)*) => { $(ours.$field = Some(theirs.$field);)* };
    }
    for_each_field!(copy);
    Ok(ours)
}

/// On a boom that turns with the target's gaze.
pub const GK_RIG_FOLLOW: u32 = 0;
/// In the target's eye.
pub const GK_RIG_FIRST_PERSON: u32 = 1;

/// A perspective projection.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkLens {
    /// The vertical field of view, in degrees.
    pub fov: f32,
    /// Width over height.
    pub aspect: f32,
    /// Metres to the near plane. A larger one keeps the camera further from walls.
    pub near_plane: f32,
    /// Metres to the far plane.
    pub far_plane: f32,
}

impl From<Lens> for GkLens {
    fn from(Lens { fov, aspect, near, far }: Lens) -> Self {
        // Windows's headers define `near` and `far` away.
        Self { fov, aspect, near_plane: near, far_plane: far }
    }
}

/// What a camera is like.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkCameraSettings {
    /// Set by gk_camera_settings_default.
    pub size: usize,
    /// A GK_RIG_ constant.
    pub rig: u32,
    /// The GK_LAYER_ bits that pull it in.
    pub layers: u32,
    /// The layers that it looks past but never enters.
    pub see_through: u32,
    /// Metres behind the target.
    pub distance: f32,
    /// Metres to the right of the target's eye at which the boom starts.
    pub shoulder: f32,
    /// Metres above the target's eye at which the boom starts.
    pub height: f32,
    /// Seconds by which it trails a steady target, on a spring. Zero is no lag.
    pub lag_seconds: f32,
    /// Seconds that it waits before it moves out again. With too little, a row of posts pumps it.
    pub recovery_hold: f32,
    /// Seconds in which it then covers two thirds of the way.
    pub recovery_seconds: f32,
    /// The projection that is kept clear of walls.
    pub lens: GkLens,
    /// Whether it eases round obstacles. If not, it is a plain spring arm.
    pub comfort: bool,
    /// Null, or every setting in RON as a scene has them, in place of the fields above:
    /// `(rig: Orbit(distance: 6), framing: (screen: (-0.2, 0)))`.
    pub ron: *const c_char,
}

/// Fills `settings`, which has `size` bytes, for a camera that follows on a 4 m boom.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_settings_default(settings: *mut GkCameraSettings, size: usize) -> GkStatus {
    guarded(|| {
        let CameraSettings { layers, see_through, recovery, lens, .. } = CameraSettings::default();
        let Boom { distance, shoulder, height, .. } = Boom::default();
        let defaults = GkCameraSettings {
            size,
            rig: GK_RIG_FOLLOW,
            layers: layers.bits(),
            see_through: see_through.bits(),
            distance,
            shoulder,
            height,
            lag_seconds: 0.0,
            recovery_hold: recovery.hold,
            recovery_seconds: recovery.seconds,
            lens: lens.into(),
            comfort: true,
            ron: std::ptr::null(),
        };
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(settings, size, defaults) }
    })
}

/// `settings` must be null or valid.
pub(crate) unsafe fn camera_settings(settings: *const GkCameraSettings) -> Outcome<CameraSettings> {
    // SAFETY: the caller vouches for it.
    let theirs = unsafe { sized(settings, "settings") }?;
    if !theirs.ron.is_null() {
        // SAFETY: the caller vouches for the text.
        let ours: CameraSettings =
            from_ron("settings.ron", unsafe { utf8(theirs.ron, "ron") }?.as_bytes()).map_err(bad_value)?;
        return ours.validate().map(|()| ours).map_err(bad_value);
    }
    let (mut boom, mut inertia, mut recovery) = (Boom::default(), Inertia::default(), Recovery::default());
    (boom.distance, boom.shoulder, boom.height) = (theirs.distance, theirs.shoulder, theirs.height);
    (inertia.seconds, recovery.hold, recovery.seconds) =
        (theirs.lag_seconds, theirs.recovery_hold, theirs.recovery_seconds);
    let mut ours = CameraSettings::from(match theirs.rig {
        GK_RIG_FOLLOW => Rig::Follow(boom),
        GK_RIG_FIRST_PERSON => Rig::FirstPerson,
        other => return Err(bad_value(format_args!("`rig` is {other}"))),
    });
    let GkLens { fov, aspect, near_plane: near, far_plane: far } = theirs.lens;
    (ours.lens, ours.recovery) = (Lens { fov, aspect, near, far }, recovery);
    ours.comfort = ours.comfort.filter(|_| theirs.comfort);
    ours.lag = if inertia.seconds == 0.0 { Lag::None } else { Lag::Inertia(inertia) };
    (ours.layers, ours.see_through) = (Layers::from_bits(theirs.layers), Layers::from_bits(theirs.see_through));
    ours.validate().map_err(bad_value)?;
    Ok(ours)
}
