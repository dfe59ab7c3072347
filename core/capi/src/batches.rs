//! Many rays or sweeps in one call.

use std::mem::MaybeUninit;

use crate::{
    GkHit, GkSimulation, GkStatus, GkSweep,
    boundary::{array, given},
    handles::Handle,
    status::{Outcome, guarded},
};

/// As gk_simulation_sweep, for `count` sweeps, whose answers go to as many `hits`. `threads` share the work for this
/// call, and 0 means one for each core. With your own ground, or in a system or a handler, it uses no threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_sweep_many(
    simulation: GkSimulation,
    sweeps: *const GkSweep,
    count: usize,
    hits: *mut GkHit,
    threads: u32,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer.
        let requests =
            unsafe { array(sweeps, count, "sweeps") }?.iter().map(GkSweep::request).collect::<Outcome<Vec<_>>>()?;
        given((count == 0 || !hits.is_null()).then_some(()), "hits")?;
        let mut answers = Vec::new();
        simulation.with(|hosted| {
            // The ground's callbacks must stay on this thread, and a callback's handle does not know if there are any.
            hosted.simulation.set_threads(if hosted.ground.is_some() || hosted.is_lent { 1 } else { threads as usize });
            hosted.simulation.sweep_many(&requests, &mut answers);
            hosted.simulation.set_threads(1);
            Ok(())
        })?;
        for (index, answer) in answers.into_iter().enumerate() {
            // SAFETY: it is not null, and the caller vouches that there is room for `count`.
            unsafe { &mut *hits.add(index).cast::<MaybeUninit<GkHit>>() }.write(answer.into());
        }
        Ok(())
    })
}
