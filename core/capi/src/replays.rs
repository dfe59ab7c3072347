//! Recording a run, and playing it again.

use std::{ffi::c_void, mem::MaybeUninit};

use gardariki_core::save::Replay;

use crate::{
    GkSimulation, GkStatus,
    boundary::{array, given},
    handles::Handle,
    status::{bad_file, bad_value},
};

/// Starts to record from this state, in place of any earlier recording. A restore to a tick inside it cuts
/// it back, and it goes on. Any other restore, or a load, ends it with GK_EVENT_RECORDING_ENDED.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_record(simulation: GkSimulation) -> GkStatus {
    simulation.call(|hosted| hosted.outside_callback().map(|hosted| hosted.simulation.start_recording()))
}

/// Gives the bytes of a replay file, with every tick so far. They last until the next gk_simulation_recording or
/// gk_simulation_destroy of this simulation.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_recording(
    simulation: GkSimulation,
    bytes: Option<&mut MaybeUninit<*const c_void>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    simulation.call(|hosted| {
        let (bytes, length) = (given(bytes, "bytes")?, given(length, "length")?);
        hosted.recording = Replay::of(&hosted.simulation).and_then(|replay| replay.to_bytes()).map_err(bad_value)?;
        bytes.write(hosted.recording.as_ptr().cast());
        length.write(hosted.recording.len());
        Ok(())
    })
}

/// Takes on the state that a replay began in, and gives its length. Add your systems and handlers first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_replay(
    simulation: GkSimulation,
    bytes: *const c_void,
    length: usize,
    ticks: Option<&mut MaybeUninit<u64>>,
) -> GkStatus {
    simulation.call(|hosted| {
        // SAFETY: the caller vouches for the array.
        let replay = Replay::from_bytes(unsafe { array(bytes.cast::<u8>(), length, "bytes") }?).map_err(bad_file)?;
        let (ticks, count) = (given(ticks, "ticks")?, replay.ticks());
        hosted.playback = Some(replay.play(&mut hosted.outside_callback()?.simulation).map_err(bad_file)?);
        hosted.note_events();
        ticks.write(count);
        Ok(())
    })
}

/// Runs the replay's next tick, in place of gk_simulation_step. `diverged` gets the first tick so far that did not come
/// out as it was recorded, or zero.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_replay_step(
    simulation: GkSimulation,
    diverged: Option<&mut MaybeUninit<u64>>,
) -> GkStatus {
    simulation.call(|hosted| {
        let diverged = given(diverged, "diverged")?;
        let playback = hosted.playback.as_mut().filter(|playback| playback.ticks_left() > 0);
        let playback = playback.ok_or_else(|| bad_value("no replay has any ticks left"))?;
        playback.step(&mut hosted.simulation);
        let tick = playback.divergence().map_or(0, |divergence| divergence.tick);
        hosted.note_events();
        hosted.check_ground()?;
        diverged.write(tick);
        Ok(())
    })
}
