//! What netcode needs: local cameras, joining late, finding a desync, and a character's state as bytes.

use std::{
    ffi::{CString, c_char, c_void},
    mem::MaybeUninit,
};

use gardariki_core::{
    bodies::Character,
    collision::Id,
    prediction::{pack, unpack},
    simulation::Command,
};

use crate::{
    GK_NO_ID, GkCameraSettings, GkCharacter, GkSimulation, GkStatus,
    boundary::{array, copy_out, given},
    entities::{apply, component},
    handles::Handle,
    settings::camera_settings,
    simulation::answer,
    status::{Outcome, bad_value, guarded},
};

/// Room that is enough for any packed character, in this release and in every later one.
pub const GK_PACKED_CHARACTER_BYTES: usize = 1024;

/// Adds a camera that is no part of the state: it changes neither the hash nor other entities' ids, and stays through
/// restores and loads. Read it, switch it and remove it by its id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_local_camera(
    simulation: GkSimulation,
    settings: *const GkCameraSettings,
    target: u32,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    answer(simulation, (id, "id"), |simulation| {
        // SAFETY: the caller vouches for the pointer.
        Ok(simulation.add_local_camera(Id(target), unsafe { camera_settings(settings) }?)?.0)
    })
}

/// Drops all that the rigid bodies' solver remembers. When every peer does so at one tick, a newcomer that has loaded a
/// save of that tick, without GK_LOAD_TRUSTED, goes on with the same bits.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_rebuild_solver(simulation: GkSimulation) -> GkStatus {
    apply(simulation, None, || Ok(Command::RebuildSolver))
}

/// Finds the first entity and field in which two simulations differ. `text` names both and the two values, or is null
/// if there is none; it lasts until the next such call on `simulation`. `id` is GK_NO_ID unless it is in an entity.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_difference(
    simulation: GkSimulation,
    other: GkSimulation,
    id: Option<&mut MaybeUninit<u32>>,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> GkStatus {
    simulation.call(|hosted| {
        let (id, text) = (given(id, "id")?, given(text, "text")?);
        let difference = other.with(|other| Ok(hosted.simulation.first_difference(&other.simulation)))?;
        let words = difference.as_ref().map(|difference| CString::new(difference.to_string()));
        hosted.difference = words.transpose().map_err(bad_value)?;
        id.write(difference.and_then(|difference| difference.id).map_or(GK_NO_ID, |id| id.0));
        text.write(hosted.difference.as_ref().map_or(std::ptr::null(), |words| words.as_ptr()));
        Ok(())
    })
}

/// `bytes` must be null, or have `room`.
unsafe fn write(
    (bytes, room): (*mut c_void, usize),
    length: Option<&mut MaybeUninit<usize>>,
    character: impl FnOnce() -> Outcome<Character>,
) -> GkStatus {
    guarded(|| {
        let (length, packed) = (given(length, "length")?, pack(&character()?));
        // SAFETY: the caller vouches for the room.
        unsafe { copy_out(&packed, bytes, room) }?;
        length.write(packed.len());
        Ok(())
    })
}

/// `bytes` must be as [`array`] wants them.
unsafe fn read(bytes: *const c_void, length: usize) -> Outcome<Character> {
    // SAFETY: the caller vouches for the array.
    Ok(unpack(unsafe { array(bytes.cast::<u8>(), length, "bytes") }?)?)
}

/// Copies a character's whole state, without its settings, in a small form that every later release reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_pack(
    character: GkCharacter,
    bytes: *mut c_void,
    room: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the room.
    unsafe { write((bytes, room), length, || character.with(|walker| Ok(walker.character))) }
}

/// Takes on a packed state, and from there moves bit for bit as its original. Any bytes are safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_unpack(character: GkCharacter, bytes: *const c_void, length: usize) -> GkStatus {
    // SAFETY: the caller vouches for the array.
    character.call(|walker| unsafe { read(bytes, length) }.map(|state| walker.character = state))
}

/// gk_character_pack, for a character in a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_pack_character(
    simulation: GkSimulation,
    id: u32,
    bytes: *mut c_void,
    room: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    // SAFETY: the caller vouches for the room.
    unsafe { write((bytes, room), length, || simulation.with(|hosted| component(&hosted.simulation, id))) }
}

/// gk_character_unpack, for a character in a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_unpack_character(
    simulation: GkSimulation,
    id: u32,
    bytes: *const c_void,
    length: usize,
) -> GkStatus {
    // SAFETY: the caller vouches for the array.
    apply(simulation, None, || {
        Ok(Command::SetCharacter { id: Id(id), character: unsafe { read(bytes, length) }?.into() })
    })
}
