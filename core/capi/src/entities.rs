//! The characters, cameras and solids in a simulation. Each is named by an id that is not used again.

use std::{ffi::c_char, mem::MaybeUninit, sync::Arc};

use gardariki_core::{
    bodies::{Character, CharacterSettings},
    cameras::{Camera, CameraCommand},
    collision::{Id, SolidId},
    glam::Vec3,
    level::{Form, Solid, Spawn},
    math::{Gaze, Pose},
    scene::SceneCharacter,
    simulation::{Command, Life, Refusal, Simulation},
};

use crate::{
    GkCameraSettings, GkCharacterSettings, GkCharacterState, GkIntent, GkPose, GkShot, GkSimulation, GkStatus, GkVec3,
    boundary::{fill, given, text, utf8},
    handles::Handle,
    settings::{camera_settings, character_tuning},
    simulation::{answer, triangles},
    status::{Outcome, guarded},
};

/// An id that names nothing.
pub const GK_NO_ID: u32 = 0xFFFF_FFFF;

pub(crate) fn apply(
    simulation: GkSimulation,
    id: Option<&mut MaybeUninit<u32>>,
    command: impl FnOnce() -> Outcome<Command>,
) -> GkStatus {
    guarded(|| {
        let added = simulation.with(|hosted| Ok(hosted.simulation.apply(&command()?)?))?;
        id.into_iter().for_each(|id| _ = id.write(added.map_or(GK_NO_ID, |added| added.0)));
        Ok(())
    })
}

pub(crate) fn component<T: Clone + Send + Sync + 'static>(simulation: &Simulation, id: u32) -> Outcome<T> {
    Ok(simulation.get(Id(id)).ok_or(Refusal::NoSuchEntity(Id(id)))?)
}

/// Sets what a character's keys ask for. It holds until it is replaced.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_intent(simulation: GkSimulation, id: u32, intent: GkIntent) -> GkStatus {
    apply(simulation, None, || Ok(Command::Intent { id: Id(id), intent: intent.into() }))
}

/// Sets where a character looks.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_look(simulation: GkSimulation, id: u32, yaw: f32, pitch: f32) -> GkStatus {
    apply(simulation, None, || Ok(Command::Look { id: Id(id), gaze: Gaze { yaw, pitch } }))
}

/// Puts a character at rest with its feet at a point, or at the nearest place with room.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_teleport(simulation: GkSimulation, id: u32, feet: GkVec3, yaw: f32) -> GkStatus {
    apply(simulation, None, || Ok(Command::Teleport { id: Id(id), to: Spawn::new(feet, yaw) }))
}

/// Throws a character at a velocity, and frees it from the ground for a moment.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_launch(simulation: GkSimulation, id: u32, velocity: GkVec3) -> GkStatus {
    apply(simulation, None, || Ok(Command::Launch { id: Id(id), velocity: velocity.into() }))
}

/// Gives a character other settings. Its feet stay where they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_tune(
    simulation: GkSimulation,
    id: u32,
    settings: *const GkCharacterSettings,
) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    apply(simulation, None, || {
        Ok(Command::Tune { id: Id(id), settings: unsafe { character_tuning(settings) }?.into() })
    })
}

/// Fills `settings`, which has `size` bytes, with those that a character has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_settings(
    simulation: GkSimulation,
    id: u32,
    settings: *mut GkCharacterSettings,
    size: usize,
) -> GkStatus {
    guarded(|| {
        let ours: Arc<CharacterSettings> = simulation.with(|hosted| component(&hosted.simulation, id))?;
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(settings, size, GkCharacterSettings::of(&ours)) }
    })
}

/// Gives a camera other settings, blending to them over `seconds`. Zero is a cut.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_switch_camera(
    simulation: GkSimulation,
    id: u32,
    settings: *const GkCameraSettings,
    seconds: f32,
) -> GkStatus {
    apply(simulation, None, || {
        // SAFETY: the caller vouches for the pointer.
        let to = Box::new(unsafe { camera_settings(settings) }?);
        Ok(Command::Camera { id: Id(id), command: CameraCommand::Switch { to, seconds } })
    })
}

/// Adds a character. Here and below, `id` gets the new entity's, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_character(
    simulation: GkSimulation,
    settings: *const GkCharacterSettings,
    feet: GkVec3,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || {
        let mut character = Box::<SceneCharacter>::default();
        // SAFETY: the caller vouches for the pointer.
        (character.settings, character.at) = (unsafe { character_tuning(settings) }?, Some(feet.into()));
        Ok(Command::AddCharacter(character))
    })
}

/// Adds a camera that follows `target`: a character, or anything with a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_camera(
    simulation: GkSimulation,
    settings: *const GkCameraSettings,
    target: u32,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || {
        // SAFETY: the caller vouches for the pointer.
        Ok(Command::AddCamera { target: Id(target), settings: Box::new(unsafe { camera_settings(settings) }?) })
    })
}

/// Adds a solid that can be moved, about the origin of `pose`: triangles of three indices each, or with no indices the
/// convex hull of the vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_solid(
    simulation: GkSimulation,
    vertices: *const GkVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    pose: GkPose,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || {
        // SAFETY: the caller vouches for the arrays.
        let solids = vec![unsafe { solid(vertices, vertex_count, indices, index_count) }?];
        Ok(Command::AddSolid { solids, pose: pose.into() })
    })
}

/// The arrays must be as [`triangles`] wants them.
pub(crate) unsafe fn solid(
    vertices: *const GkVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
) -> Outcome<Solid> {
    // SAFETY: the caller vouches for both.
    let (vertices, triangles) = unsafe { triangles(vertices, vertex_count, indices, index_count) }?;
    Ok(Solid::new(if index_count == 0 { Form::Hull(vertices) } else { Form::Mesh { vertices, triangles } }, Vec3::ZERO))
}

/// Moves an added solid over the next tick. It carries and pushes characters, and stays put if it would crush one.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_move_solid(simulation: GkSimulation, id: u32, pose: GkPose) -> GkStatus {
    apply(simulation, None, || Ok(Command::MoveSolid { id: Id(id), pose: pose.into() }))
}

/// Puts an added solid or a rigid body somewhere at once, without carrying or pushing anyone.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_place_solid(simulation: GkSimulation, id: u32, pose: GkPose) -> GkStatus {
    apply(simulation, None, || Ok(Command::PlaceSolid { id: Id(id), pose: pose.into() }))
}

/// Makes a camera keep a second entity in its picture, or with GK_NO_ID lets go of that.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_lock_on(simulation: GkSimulation, id: u32, other: u32) -> GkStatus {
    apply(simulation, None, || Ok(Command::LockOn { id: Id(id), other: (other != GK_NO_ID).then_some(Id(other)) }))
}

/// Removes an entity, and the cameras that follow it.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_remove(simulation: GkSimulation, id: u32) -> GkStatus {
    apply(simulation, None, || Ok(Command::Remove { id: Id(id) }))
}

/// Carries out any command of the Rust API, written in RON as a scene is: `TickRate(120)`, `AddBots(count: 8, seed: 1)`,
/// `AddBody(shape: Sphere(0.5), at: (0, 4, 0))`, `Fire(id: 7)`. `id` gets GK_NO_ID if nothing was added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_command(
    simulation: GkSimulation,
    command: *const c_char,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the text.
    apply(simulation, id, || Ok(unsafe { utf8(command, "command") }?.parse()?))
}

/// Gives the id of the first entity with this name, or GK_NO_ID.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_find(
    simulation: GkSimulation,
    name: *const c_char,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    answer(simulation, (id, "id"), |simulation| {
        // SAFETY: the caller vouches for the text.
        let name = String::from_utf8_lossy(given(unsafe { text(name) }, "name")?);
        Ok(simulation.find(&name).map_or(GK_NO_ID, |id| id.0))
    })
}

/// Tells how a character is now.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_character(
    simulation: GkSimulation,
    id: u32,
    state: Option<&mut MaybeUninit<GkCharacterState>>,
) -> GkStatus {
    answer(simulation, (state, "state"), |simulation| {
        let (character, life): (Character, Life) = (component(simulation, id)?, component(simulation, id)?);
        let settings: Arc<CharacterSettings> = component(simulation, id)?;
        let contacts = simulation.contacts(Id(id)).map_or(0, |contacts| contacts.len());
        let mut state = GkCharacterState::of(&character, &settings, contacts, life.teleported);
        state.target.solid = SolidId::Entity(Id(id)).into();
        Ok(state)
    })
}

/// Gives a camera's view as of the last tick.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_shot(
    simulation: GkSimulation,
    id: u32,
    shot: Option<&mut MaybeUninit<GkShot>>,
) -> GkStatus {
    answer(simulation, (shot, "shot"), |simulation| Ok(component::<Camera>(simulation, id)?.shot().into()))
}

/// Gives the pose of a mover, a rigid body, an added solid or a trigger.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_pose(
    simulation: GkSimulation,
    id: u32,
    pose: Option<&mut MaybeUninit<GkPose>>,
) -> GkStatus {
    answer(simulation, (pose, "pose"), |simulation| Ok(component::<Pose>(simulation, id)?.into()))
}
