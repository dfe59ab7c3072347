//! What a character's figure is doing, and the clips that a host plays on it.

use std::{ffi::c_char, mem::MaybeUninit};

use gardariki_core::{
    animation::{Movement, Play},
    collision::Id,
    simulation::{Command, Figure},
};

use crate::{
    GkSimulation, GkStatus, GkVec3,
    boundary::{fill, name, sized, utf8},
    entities::{apply, component},
    handles::Handle,
    simulation::{Hosted, answer},
    status::{bad_value, guarded},
};

/// Standing.
pub const GK_MOVEMENT_IDLE: u32 = 0;
/// Shuffling round on the spot, to catch up with the aim.
pub const GK_MOVEMENT_TURN: u32 = 1;
/// Moving at under 3 m/s.
pub const GK_MOVEMENT_WALK: u32 = 2;
/// Moving faster.
pub const GK_MOVEMENT_RUN: u32 = 3;
/// Moving backwards.
pub const GK_MOVEMENT_BACK: u32 = 4;
/// Crouched and still.
pub const GK_MOVEMENT_CROUCH_IDLE: u32 = 5;
/// Crouched and moving.
pub const GK_MOVEMENT_CROUCH_WALK: u32 = 6;
/// Jumping, falling or flying.
pub const GK_MOVEMENT_JUMP: u32 = 7;
/// The same, begun backwards.
pub const GK_MOVEMENT_JUMP_BACK: u32 = 8;
/// Just down from a jump.
pub const GK_MOVEMENT_LAND: u32 = 9;
/// Just down from a backward one.
pub const GK_MOVEMENT_LAND_BACK: u32 = 10;
/// Swimming.
pub const GK_MOVEMENT_SWIM: u32 = 11;
/// On a ladder.
pub const GK_MOVEMENT_CLIMB: u32 = 12;
/// Sprinting.
pub const GK_MOVEMENT_SPRINT: u32 = 13;
/// Dashing.
pub const GK_MOVEMENT_DASH: u32 = 14;
/// Turning over, after a jump in the air.
pub const GK_MOVEMENT_FLIP: u32 = 15;
/// Sliding down a wall.
pub const GK_MOVEMENT_WALL_SLIDE: u32 = 16;
/// Climbing onto a ledge.
pub const GK_MOVEMENT_MANTLE: u32 = 17;

// The header needs literals, and they must be in the core's order.
const _: () = assert!(GK_MOVEMENT_JUMP == Movement::Jump as u32 && GK_MOVEMENT_MANTLE == Movement::Mantle as u32);

/// What a figure is doing, to drive your own animation from. It is saved and rolled back.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkAnimation {
    /// Set for you.
    pub size: usize,
    /// A GK_MOVEMENT_ constant.
    pub movement: u32,
    /// For how long it has done that.
    pub seconds: f32,
    /// What it did before, to blend from.
    pub previous: u32,
    /// For how long it did.
    pub previous_seconds: f32,
    /// Degrees: the yaw that its legs face.
    pub legs_yaw: f32,
    /// How far a person would be through a pair of steps, from 0 to 1.
    pub stride: f32,
    /// Metres a second over its floor, as it faces: +X is to its right, +Y up, and -Z ahead.
    pub velocity: GkVec3,
    /// Metres that it has gone along the ground. It starts again at 1,024.
    pub distance: f32,
    /// How many clips it plays.
    pub clips: usize,
}

/// Fills `animation`, which has `size` bytes, with a character's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_animation(
    simulation: GkSimulation,
    id: u32,
    animation: *mut GkAnimation,
    size: usize,
) -> GkStatus {
    guarded(|| {
        let Figure { animation: own, clips, .. } = simulation.with(|hosted| component(&hosted.simulation, id))?;
        let filled = GkAnimation {
            size,
            movement: own.movement as u32,
            seconds: own.seconds,
            previous: own.previous as u32,
            previous_seconds: own.previous_seconds,
            legs_yaw: own.legs_yaw,
            stride: own.stride,
            velocity: own.velocity.into(),
            distance: own.distance,
            clips: clips.len(),
        };
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(animation, size, filled) }
    })
}

/// A clip to play.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkPlay {
    /// Set by gk_play_default.
    pub size: usize,
    /// Its name.
    pub clip: *const c_char,
    /// The bone from which it moves the figure, or null for the whole body.
    pub from: *const c_char,
    /// What its own rate is multiplied by.
    pub speed: f32,
    /// Whether it repeats.
    pub looped: bool,
    /// How long it lasts. If negative, until it is stopped, or, if it does not repeat and the scene has its model,
    /// until its end.
    pub seconds: f32,
    /// Seconds over which it fades in, and out.
    pub fade: f32,
}

/// Fills `play`, which has `size` bytes, for playing a clip once on the whole body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_play_default(play: *mut GkPlay, size: usize) -> GkStatus {
    let (Play { speed, looped, fade, .. }, none) = (Play::default(), std::ptr::null());
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(play, size, GkPlay { size, clip: none, from: none, speed, looped, seconds: -1.0, fade }) })
}

/// Plays a clip on a character's figure, in place of any that it plays from the same bone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_play_clip(simulation: GkSimulation, id: u32, play: *const GkPlay) -> GkStatus {
    apply(simulation, None, || {
        // SAFETY: the caller vouches for the pointer.
        let GkPlay { clip, from, speed, looped, seconds, fade, .. } = unsafe { sized(play, "play") }?;
        // SAFETY: and for its texts.
        let (mut play, from) = unsafe { (Play::new(utf8(clip, "clip")?), name(from)) };
        (play.from, play.speed, play.looped, play.fade) = (from, speed, looped, fade);
        play.seconds = if seconds < 0.0 { None } else { Some(seconds) };
        Ok(Command::Play { id: Id(id), play: Box::new(play) })
    })
}

/// Fades out the clip of a name that a figure plays, or with null, all of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_stop_playing(
    simulation: GkSimulation,
    id: u32,
    clip: *const c_char,
) -> GkStatus {
    // SAFETY: the caller vouches for the text.
    apply(simulation, None, || Ok(Command::StopPlaying { id: Id(id), clip: unsafe { name(clip) } }))
}

/// A clip that is being played.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkPlaying {
    /// Set for you.
    pub size: usize,
    /// Its name.
    pub clip: [c_char; 257],
    /// Its bone's, or empty for the whole body.
    pub from: [c_char; 257],
    /// Whether it repeats.
    pub looped: bool,
    /// How much it shows, from 0 to 1.
    pub weight: f32,
    /// Seconds into the clip. It goes on growing past the clip's end.
    pub time: f64,
}

/// Fills `playing`, which has `size` bytes, with one of the clips that a figure plays. The oldest is first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_playing(
    simulation: GkSimulation,
    id: u32,
    index: usize,
    playing: *mut GkPlaying,
    size: usize,
) -> GkStatus {
    guarded(|| {
        let Figure { clips, .. } = simulation.with(|Hosted { simulation, .. }| component(simulation, id))?;
        let missing = || bad_value(format_args!("`index` is {index}, and there are {} clips", clips.len()));
        let own = clips.get(index).ok_or_else(missing)?;
        let ended = |text: &str| std::array::from_fn(|at| text.bytes().take(256).nth(at).unwrap_or(0) as c_char);
        let (clip, from) = (ended(&own.play.clip), ended(own.play.from.as_deref().unwrap_or_default()));
        let filled = GkPlaying { size, clip, from, looped: own.play.looped, weight: own.weight(), time: own.time() };
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(playing, size, filled) }
    })
}

/// Gives the metres that the clip on a character's whole body would take it in the next tick, for a drive's
/// displacement. They are zero unless it plays such a clip of one of the scene's glTF models.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_root_motion(
    simulation: GkSimulation,
    id: u32,
    displacement: Option<&mut MaybeUninit<GkVec3>>,
) -> GkStatus {
    answer(simulation, (displacement, "displacement"), |simulation| {
        component::<Figure>(simulation, id).map(|_| simulation.root_motion(Id(id)).unwrap_or_default().into())
    })
}
