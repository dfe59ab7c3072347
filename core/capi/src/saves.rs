//! Saves, which are bytes to store, and checkpoints, which stay in memory.

use std::{
    ffi::{CString, c_char, c_void},
    mem::MaybeUninit,
};

use gardariki_core::{
    save::Save,
    simulation::{ChangeKind, Checkpoint},
};

use crate::{
    GK_NO_ID, GkSimulation, GkStatus,
    boundary::{self, array, given},
    handles::{Handle, handle},
    simulation::answer,
    status::{bad_file, bad_value, guarded, system_error},
};

/// A simulation's whole state at one moment, for rollback.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkCheckpoint {
    /// Zero is null.
    pub key: u64,
}

handle!(GkCheckpoint, Checkpoint, "checkpoint");

/// Vouches that your own program wrote the save, so that rigid bodies too go on bit for bit. Their solver's private
/// state is then used, which cannot be vetted: a forged one can crash the process. Without this flag any bytes are safe.
pub const GK_LOAD_TRUSTED: u32 = 1 << 0;

/// The scene has something new.
pub const GK_CHANGE_ADDED: u32 = 1;
/// It no longer has something.
pub const GK_CHANGE_REMOVED: u32 = 2;
/// It describes something otherwise.
pub const GK_CHANGE_CHANGED: u32 = 3;

/// Copies the whole state.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_checkpoint(
    simulation: GkSimulation,
    checkpoint: Option<&mut MaybeUninit<GkCheckpoint>>,
) -> GkStatus {
    answer(simulation, (checkpoint, "checkpoint"), |simulation| Ok(GkCheckpoint::holding(simulation.checkpoint())))
}

/// Goes back to one of its own checkpoints, and from there runs bit for bit as before. Ids that were given out since
/// are given out again.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_restore(simulation: GkSimulation, checkpoint: GkCheckpoint) -> GkStatus {
    checkpoint.call(|checkpoint| {
        simulation.with(|hosted| Ok(hosted.simulation.restore(checkpoint).map(|()| hosted.note_events())?))
    })
}

/// Frees a checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn gk_checkpoint_destroy(checkpoint: GkCheckpoint) -> GkStatus {
    guarded(|| checkpoint.destroy())
}

/// Gives the bytes of a save file. They last until the next gk_simulation_save or gk_simulation_destroy of this
/// simulation.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_save(
    simulation: GkSimulation,
    bytes: Option<&mut MaybeUninit<*const c_void>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    simulation.call(|hosted| {
        let (bytes, length) = (given(bytes, "bytes")?, given(length, "length")?);
        hosted.save = Save::of(&hosted.simulation).and_then(|save| save.to_bytes()).map_err(bad_value)?;
        bytes.write(hosted.save.as_ptr().cast());
        length.write(hosted.save.len());
        Ok(())
    })
}

/// Writes a save file, whole or not at all. It replaces no file of another kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_save_file(simulation: GkSimulation, path: *const c_char) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the text.
        let path = unsafe { boundary::path(path) }?;
        simulation.with(|hosted| Save::of(&hosted.simulation).map_err(bad_value)?.write(path).map_err(system_error))
    })
}

/// Takes on the state in the bytes of a save file, which this release or an earlier one made on the same level. If that
/// has been patched since, both the patch and play's progress hold: see gk_simulation_scene_change.
/// `flags` are GK_LOAD_ bits, or zero. On an error the simulation stays as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_load(
    simulation: GkSimulation,
    bytes: *const c_void,
    length: usize,
    flags: u32,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the array.
        let save = Save::from_bytes(unsafe { array(bytes.cast::<u8>(), length, "bytes") }?).map_err(bad_file)?;
        let save = match flags {
            0 => save,
            GK_LOAD_TRUSTED => save.trusted(),
            other => return Err(bad_value(format_args!("`flags` is {other}"))),
        };
        simulation.with(|hosted| save.load(&mut hosted.simulation).map(|()| hosted.note_events()).map_err(bad_file))
    })
}

/// Gives one of the ways in which the scene differs from the one that the last save or replay to be loaded was made on.
/// `index` counts from zero, and past the last one `kind` is zero and `text` null. `kind` is a GK_CHANGE_ constant, and
/// `id` the entity's or GK_NO_ID. The text lasts until the next such call or gk_simulation_destroy of this simulation.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_scene_change(
    simulation: GkSimulation,
    index: usize,
    kind: Option<&mut MaybeUninit<u32>>,
    id: Option<&mut MaybeUninit<u32>>,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> GkStatus {
    simulation.call(|hosted| {
        let (kind, id, text) = (given(kind, "kind")?, given(id, "id")?, given(text, "text")?);
        let change = hosted.simulation.scene_changes().get(index);
        hosted.scene_change = change.map(|change| CString::new(change.to_string())).transpose().map_err(bad_value)?;
        kind.write(change.map_or(0, |change| match change.kind {
            ChangeKind::Added => GK_CHANGE_ADDED,
            ChangeKind::Removed => GK_CHANGE_REMOVED,
            _ => GK_CHANGE_CHANGED,
        }));
        id.write(change.and_then(|change| change.id).map_or(GK_NO_ID, |id| id.0));
        text.write(hosted.scene_change.as_ref().map_or(std::ptr::null(), |words| words.as_ptr()));
        Ok(())
    })
}
