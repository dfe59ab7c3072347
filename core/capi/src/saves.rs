//! Saves, which are bytes to store, and checkpoints, which stay in memory.

use std::{
    ffi::{c_char, c_void},
    mem::MaybeUninit,
};

use gardariki_core::{save::Save, simulation::Checkpoint};

use crate::{
    GkSimulation, GkStatus,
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
    guarded(|| checkpoint.with(|checkpoint| simulation.with(|hosted| Ok(hosted.simulation.restore(checkpoint)?))))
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
    guarded(|| {
        let (bytes, length) = (given(bytes, "bytes")?, given(length, "length")?);
        simulation.with(|hosted| {
            hosted.save = Save::of(&hosted.simulation).and_then(|save| save.to_bytes()).map_err(bad_value)?;
            bytes.write(hosted.save.as_ptr().cast());
            length.write(hosted.save.len());
            Ok(())
        })
    })
}

/// Writes a save file, whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_save_file(simulation: GkSimulation, path: *const c_char) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the text.
        let path = unsafe { boundary::path(path) }?;
        simulation.with(|hosted| Save::of(&hosted.simulation).map_err(bad_value)?.write(path).map_err(system_error))
    })
}

/// Takes on the state in the bytes of a save file, which was made on the same level by this release or an earlier one.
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
        simulation.with(|hosted| save.load(&mut hosted.simulation).map_err(bad_file))
    })
}
