//! What a game does with a camera, alone or in a simulation: drawing between ticks, steering, groups and lock-on.

use std::{ffi::c_char, mem::MaybeUninit};

use gardariki_core::{
    cameras::{Camera, CameraCommand, Group, GroupMember, Lens},
    collision::{Id, Query},
    formats::text::from_ron,
    math::Gaze,
};

use crate::{
    GK_NO_ID, GkCamera, GkIntent, GkShot, GkSimulation, GkSolid, GkStatus, GkVec3, GkWorld,
    boundary::{array, given, utf8},
    entities::component,
    handles::Handle,
    simulation::answer,
    status::{Outcome, bad_value, guarded},
    world::Callbacks,
};

/// Where something looks.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkGaze {
    /// Degrees to the left.
    pub yaw: f32,
    /// Degrees up.
    pub pitch: f32,
}

impl From<GkGaze> for Gaze {
    fn from(GkGaze { yaw, pitch }: GkGaze) -> Self {
        Self { yaw, pitch }
    }
}

/// Something that a camera keeps in its picture, or may lock on to.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkSubject {
    /// Its middle.
    pub at: GkVec3,
    /// In a group: the metres round that which must be seen.
    pub radius: f32,
    /// In a group: how strongly it draws the middle of the picture.
    pub weight: f32,
    /// For a lock-on: its own solid, which does not hide it.
    pub solid: GkSolid,
}

/// The most solids in a GkHiding.
pub const GK_MOST_HIDING: usize = 16;

/// The solids that hide a camera's target, from the target outwards.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkHiding {
    /// How many there are.
    pub count: usize,
    /// The first `count` are set.
    pub solids: [GkSolid; GK_MOST_HIDING],
}

fn hiding_of(camera: &Camera, world: &dyn Query) -> GkHiding {
    let hiding = camera.hiding(world);
    GkHiding { count: hiding.len(), solids: std::array::from_fn(|index| GkSolid::or_none(hiding.get(index).copied())) }
}

fn between(camera: &Camera, world: &dyn Query, fraction: f32, look: Option<&GkGaze>, aspect: f32) -> Outcome<GkShot> {
    let lens = Lens { aspect, ..camera.settings.lens };
    lens.validate().map_err(bad_value)?;
    Ok((&camera.shot_between(world, fraction, look.map(|&look| look.into()), lens)).into())
}

/// `world` must be null or valid.
unsafe fn ask<T>(
    (camera, world): (GkCamera, *const GkWorld),
    (result, name): (Option<&mut MaybeUninit<T>>, &str),
    question: impl FnOnce(&Camera, &dyn Query) -> Outcome<T>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let (world, result) = (unsafe { Callbacks::new(world) }?, given(result, name)?);
        let found = camera.with(|own| question(&own.camera, &world))?;
        world.finish().map(|()| _ = result.write(found))
    })
}

/// Gives the shot a `fraction` of the way from the last update but one to the last, cleared afresh for a picture whose
/// width over its height is `aspect`. `look` is null, or the player's newest gaze, which then need not wait for a tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_shot_between(
    camera: GkCamera,
    world: *const GkWorld,
    fraction: f32,
    look: Option<&GkGaze>,
    aspect: f32,
    shot: Option<&mut MaybeUninit<GkShot>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the world.
    unsafe { ask((camera, world), (shot, "shot"), |camera, world| between(camera, world, fraction, look, aspect)) }
}

/// The same for a camera of a simulation.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_shot_between(
    simulation: GkSimulation,
    id: u32,
    fraction: f32,
    look: Option<&GkGaze>,
    aspect: f32,
    shot: Option<&mut MaybeUninit<GkShot>>,
) -> GkStatus {
    answer(simulation, (shot, "shot"), |own| between(&component(own, id)?, &own.space(), fraction, look, aspect))
}

/// Lists what hides its target, for you to fade.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_hiding(
    camera: GkCamera,
    world: *const GkWorld,
    hiding: Option<&mut MaybeUninit<GkHiding>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the world.
    unsafe { ask((camera, world), (hiding, "hiding"), |camera, world| Ok(hiding_of(camera, world))) }
}

/// The same for a camera of a simulation.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_hiding(
    simulation: GkSimulation,
    id: u32,
    hiding: Option<&mut MaybeUninit<GkHiding>>,
) -> GkStatus {
    answer(simulation, (hiding, "hiding"), |own| Ok(hiding_of(&component(own, id)?, &own.space())))
}

/// Gives the solid of the subject that a player would lock on to: one that is near and in sight. It may be none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_choose_lock(
    camera: GkCamera,
    world: *const GkWorld,
    among: *const GkSubject,
    count: usize,
    chosen: Option<&mut MaybeUninit<GkSolid>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the world and the array.
    unsafe {
        ask((camera, world), (chosen, "chosen"), |camera, world| {
            let among = array(among, count, "among")?.iter().filter_map(|one| Some((one.solid.id()?, one.at.into())));
            Ok(GkSolid::or_none(camera.choose_lock(world, among)))
        })
    }
}

/// The same among a simulation's characters and rigid bodies, for gk_simulation_lock_on. It may be GK_NO_ID.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_choose_lock(
    simulation: GkSimulation,
    id: u32,
    chosen: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    answer(simulation, (chosen, "chosen"), |own| {
        component::<Camera>(own, id).map(|_| own.choose_lock(Id(id), None).map_or(GK_NO_ID, |other| other.0))
    })
}

/// Keeps these in its picture, from its next update on. List its own target too. With none, it films that alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_group(camera: GkCamera, members: *const GkSubject, count: usize) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the array.
        let members = unsafe { array(members, count, "members") }?.iter();
        let group = Group::of(members.map(|&GkSubject { at, radius, weight, .. }| GroupMember {
            at: at.into(),
            radius,
            weight,
        }));
        if group.is_none() && count > 0 {
            return Err(bad_value("`members` have no weight, or a number that is not finite"));
        }
        camera.change(|own| own.group = group)
    })
}

/// Tells it something in RON: `Zoom(0.8)`, `Turn(yaw: 30, pitch: -10)`, `Shake(0.5)`, `Fly((0, 0, 1))` or `Zones([...])`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_command(camera: GkCamera, ron: *const c_char) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the text.
        let command: CameraCommand = from_ron("command", unsafe { utf8(ron, "ron") }?.as_bytes()).map_err(bad_value)?;
        camera.with(|own| own.camera.apply(&command).map_err(bad_value))
    })
}

/// Changes a player's `intent`, and their character's `gaze`, so that it goes where the stick points in the picture.
/// Call it before each move.
#[unsafe(no_mangle)]
pub extern "C" fn gk_camera_steer(
    camera: GkCamera,
    intent: Option<&mut GkIntent>,
    gaze: Option<&mut GkGaze>,
) -> GkStatus {
    guarded(|| {
        let (intent, gaze) = (given(intent, "intent")?, given(gaze, "gaze")?);
        GkVec3 { x: intent.forward, y: intent.right, z: gaze.yaw % 360.0 }.checked("the intent or the gaze")?;
        let (steered, look) =
            camera.with(|own| Ok(own.steering.steer(&own.camera, (*gaze).into(), (*intent).into())))?;
        (intent.forward, intent.right) = (steered.forward, steered.right);
        *gaze = look.map_or(*gaze, |Gaze { yaw, pitch }| GkGaze { yaw, pitch });
        Ok(())
    })
}

/// In place of gk_simulation_intent: steers the character that a camera follows to where `stick` points in its picture.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_steer(simulation: GkSimulation, camera: u32, stick: GkIntent) -> GkStatus {
    simulation.call(|hosted| Ok(hosted.simulation.steer(Id(camera), stick.into())?))
}
