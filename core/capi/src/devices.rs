//! Movers and triggers.

use std::{ffi::c_char, mem::MaybeUninit, ptr::null};

use gardariki_core::{
    bodies::{Effect, Motion, Stop},
    collision::Id,
    glam::Vec3,
    level::Spawn,
    scene::{SceneMover, SceneTrigger, Starts},
    simulation::Command,
};

use crate::{
    GkSimulation, GkStatus, GkVec3,
    boundary::{array, fill, name, sized},
    entities::{apply, solid},
    gravity::gravity,
    status::{Outcome, bad_value, guarded},
};

/// When fired it goes `travel` metres at `speed`, waits for `wait` and comes back: a door or a lift.
pub const GK_MOTION_SLIDE: u32 = 0;
/// It runs round its `stops` at `speed`, and waits at each for `wait`.
pub const GK_MOTION_PATH: u32 = 1;
/// It goes `travel` metres to each side, once in a `period`.
pub const GK_MOTION_BOB: u32 = 2;
/// It turns about `axis` at `speed` degrees a second.
pub const GK_MOTION_SPIN: u32 = 3;
/// It swings about `axis` by `angle` degrees to each side, once in a `period`.
pub const GK_MOTION_SWING: u32 = 4;
/// When fired it turns about `axis` by `angle` degrees at `speed`, waits for `wait` and turns back: a hinged door.
pub const GK_MOTION_TURN: u32 = 5;
/// It stays where it is: a conveyor, or a one-way floor.
pub const GK_MOTION_STILL: u32 = 6;

/// Only being fired starts it.
pub const GK_STARTS_WHEN_FIRED: u32 = 0;
/// So does a character within `reach` metres.
pub const GK_STARTS_WHEN_NEAR: u32 = 1;
/// So does one that touches it.
pub const GK_STARTS_WHEN_TOUCHED: u32 = 2;
/// So does one that stands on it.
pub const GK_STARTS_WHEN_RIDDEN: u32 = 3;

/// A solid that moves by a rule.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkMoverSettings {
    /// Set by gk_mover_settings_default.
    pub size: usize,
    /// What triggers call it. May be null.
    pub name: *const c_char,
    /// The name that a sliding one fires at its far end. May be null.
    pub target: *const c_char,
    /// The corners of a path, in metres from `at`.
    pub stops: *const GkVec3,
    /// How many there are.
    pub stop_count: usize,
    /// Where its origin rests.
    pub at: GkVec3,
    /// A GK_MOTION_ constant, which says what the next seven fields mean.
    pub motion: u32,
    /// Metres.
    pub travel: GkVec3,
    /// A direction.
    pub axis: GkVec3,
    /// Metres or degrees a second.
    pub speed: f32,
    /// Seconds. Negative, a sliding one stays at its far end.
    pub wait: f32,
    /// Seconds.
    pub period: f32,
    /// The part of a period by which it lags.
    pub phase: f32,
    /// Degrees.
    pub angle: f32,
    /// A GK_STARTS_ constant, for a sliding one.
    pub starts: u32,
    /// Metres.
    pub reach: f32,
    /// Health that a pinned character loses in a second.
    pub damage: f32,
    /// Metres a second at which its surface carries whoever stands on it.
    pub conveyor: GkVec3,
    /// Whether it holds a character only from above.
    pub one_way: bool,
    /// Whether a sliding one keeps pressing on a pinned character instead of turning back.
    pub crushes: bool,
}

/// Fills `settings`, which has `size` bytes, for a door that rises 3 m when it is fired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_mover_settings_default(settings: *mut GkMoverSettings, size: usize) -> GkStatus {
    let defaults = GkMoverSettings {
        size,
        name: null(),
        target: null(),
        stops: null(),
        stop_count: 0,
        at: GkVec3::default(),
        motion: GK_MOTION_SLIDE,
        travel: (Vec3::Y * 3.0).into(),
        axis: Vec3::Y.into(),
        speed: 3.0,
        wait: 3.0,
        period: 4.0,
        phase: 0.0,
        angle: 30.0,
        starts: GK_STARTS_WHEN_FIRED,
        reach: 2.0,
        damage: 20.0,
        conveyor: GkVec3::default(),
        one_way: false,
        crushes: false,
    };
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, defaults) })
}

impl GkMoverSettings {
    /// Its `stops` must be as [`array`] wants them.
    unsafe fn motion(&self) -> Outcome<Motion> {
        let (Self { speed, wait, period, phase, angle, .. }, travel, axis) =
            (*self, self.travel.into(), self.axis.into());
        let stop = |&at: &GkVec3| {
            let mut stop = Stop::new(at, speed);
            stop.wait = wait;
            stop
        };
        Ok(match self.motion {
            GK_MOTION_SLIDE => Motion::Slide { travel, speed, wait },
            GK_MOTION_PATH => {
                // SAFETY: the caller vouches for the array.
                let stops = unsafe { array(self.stops, self.stop_count, "stops") }?;
                Motion::Path { stops: stops.iter().map(stop).collect(), repeat_from: Some(0) }
            }
            GK_MOTION_TURN => Motion::Turn { axis, angle, speed, wait },
            GK_MOTION_STILL => Motion::Still,
            GK_MOTION_BOB => Motion::Bob { travel, period, phase },
            GK_MOTION_SPIN => Motion::Spin { axis, speed },
            GK_MOTION_SWING => Motion::Swing { axis, angle, period, phase },
            other => return Err(bad_value(format_args!("`motion` is {other}"))),
        })
    }
}

/// Adds a mover, whose shape is given as to gk_simulation_add_solid. Its target must be there already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_mover(
    simulation: GkSimulation,
    settings: *const GkMoverSettings,
    vertices: *const GkVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the settings, all that they point at, and the arrays.
    apply(simulation, id, || unsafe {
        let (theirs, mut ours) = (sized(settings, "settings")?, Box::<SceneMover>::default());
        (ours.name, ours.targets) = (name(theirs.name).unwrap_or_default(), Vec::from_iter(name(theirs.target)));
        (ours.solids, ours.motion) = (vec![solid(vertices, vertex_count, indices, index_count)?], theirs.motion()?);
        (ours.solids[0].conveyor, ours.solids[0].one_way) = (theirs.conveyor.into(), theirs.one_way);
        (ours.at, ours.damage, ours.crushes) = (theirs.at.into(), Some(theirs.damage), theirs.crushes);
        ours.starts = match theirs.starts {
            GK_STARTS_WHEN_FIRED => Starts::WhenFired,
            GK_STARTS_WHEN_NEAR => Starts::WhenNear(theirs.reach),
            GK_STARTS_WHEN_TOUCHED => Starts::WhenTouched,
            GK_STARTS_WHEN_RIDDEN => Starts::WhenRidden,
            other => return Err(bad_value(format_args!("`starts` is {other}"))),
        };
        Ok(Command::AddMover(ours))
    })
}

/// It only fires its target, and makes events.
pub const GK_EFFECT_NONE: u32 = 0;
/// It sets the character's velocity to `vector`.
pub const GK_EFFECT_PUSH: u32 = 1;
/// It throws the character in an arc whose top is at `vector`.
pub const GK_EFFECT_THROW: u32 = 2;
/// It puts the character's feet at `vector`, with a yaw of `amount` degrees.
pub const GK_EFFECT_TELEPORT: u32 = 3;
/// It takes `amount` of health.
pub const GK_EFFECT_HURT: u32 = 4;
/// It changes which way everything falls, to `gravity` and `vector`.
pub const GK_EFFECT_GRAVITY: u32 = 5;
/// It changes that for the character alone.
pub const GK_EFFECT_OWN_GRAVITY: u32 = 6;

/// A volume that notices characters, or a relay.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkTriggerSettings {
    /// Set by gk_trigger_settings_default.
    pub size: usize,
    /// What others call it. May be null.
    pub name: *const c_char,
    /// The name that it fires. May be null.
    pub target: *const c_char,
    /// The middle of its volume's base.
    pub at: GkVec3,
    /// Its volume's width, height and depth. With all zero it has none, and goes off only when fired.
    pub extent: GkVec3,
    /// A GK_EFFECT_ constant, which says what the next three fields mean.
    pub effect: u32,
    /// A velocity or a place.
    pub vector: GkVec3,
    /// Degrees or health.
    pub amount: f32,
    /// A GK_GRAVITY_ constant.
    pub gravity: u32,
    /// Seconds before its target is fired.
    pub delay: f32,
    /// Seconds before it can go off again. Negative, it goes off only once.
    pub wait: f32,
    /// Whether it starts switched off.
    pub off: bool,
    /// Whether firing it switches it on or off.
    pub toggles: bool,
}

/// Fills `settings`, which has `size` bytes, for a relay that does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_trigger_settings_default(settings: *mut GkTriggerSettings, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, GkTriggerSettings { size, ..GkTriggerSettings::default() }) })
}

/// Adds a trigger. Its target must be there already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_trigger(
    simulation: GkSimulation,
    settings: *const GkTriggerSettings,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || {
        // SAFETY: the caller vouches for the settings.
        let (theirs, mut ours) = (unsafe { sized(settings, "settings") }?, Box::<SceneTrigger>::default());
        // SAFETY: and for their texts.
        (ours.name, ours.targets) =
            unsafe { (name(theirs.name).unwrap_or_default(), Vec::from_iter(name(theirs.target))) };
        (ours.at, ours.size) = (theirs.at.into(), Some(theirs.extent.into()).filter(|&size| size != Vec3::ZERO));
        (ours.delay, ours.wait, ours.off, ours.toggles) = (theirs.delay, theirs.wait, theirs.off, theirs.toggles);
        let vector = Vec3::from(theirs.vector);
        ours.effect = match theirs.effect {
            GK_EFFECT_NONE => Effect::None,
            GK_EFFECT_PUSH => Effect::Push(vector.x, vector.y, vector.z),
            GK_EFFECT_THROW => Effect::Throw { to: [vector].into(), from: None },
            GK_EFFECT_TELEPORT => Effect::Teleport { to: [Spawn::new(vector, theirs.amount)].into(), speed: 0.0 },
            GK_EFFECT_GRAVITY => Effect::Gravity(gravity(theirs.gravity, theirs.vector)?),
            GK_EFFECT_OWN_GRAVITY => Effect::OwnGravity(gravity(theirs.gravity, theirs.vector)?),
            GK_EFFECT_HURT => Effect::Hurt(theirs.amount),
            other => return Err(bad_value(format_args!("`effect` is {other}"))),
        };
        Ok(Command::AddTrigger(ours))
    })
}

/// Fires a mover or a trigger.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_fire(simulation: GkSimulation, id: u32) -> GkStatus {
    apply(simulation, None, || Ok(Command::Fire { id: Id(id) }))
}
