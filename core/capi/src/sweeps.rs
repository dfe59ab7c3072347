//! Rays and sweeps through a simulation: one, many, or one that goes through all that it meets.

use std::{cell::RefCell, mem::MaybeUninit};

use gardariki_core::{
    collision::{Query, Sweep},
    simulation::SweepRequest,
};

use crate::{
    GkHit, GkSimulation, GkStatus, GkSweep,
    boundary::{array, given, write_some},
    handles::Handle,
    simulation::answer,
    status::{Outcome, bad_value, guarded},
};

thread_local! {
    /// Kept so that a call allocates nothing.
    static MET: RefCell<Vec<Sweep>> = const { RefCell::new(Vec::new()) };
}

/// Sweeps a shape through the level, solids and characters as of the last tick. It stops 4 mm short of what it hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_sweep(
    simulation: GkSimulation,
    sweep: Option<&GkSweep>,
    hit: Option<&mut MaybeUninit<GkHit>>,
) -> GkStatus {
    answer(simulation, (hit, "hit"), |simulation| {
        let sweep = given(sweep, "sweep")?;
        // SAFETY: the caller vouches for the sweep's pointer.
        let ignored = unsafe { sweep.ignored() }?;
        let SweepRequest { shape, from, motion, filter, .. } = sweep.request(&ignored)?;
        Ok(simulation.space_ago(sweep.ticks_ago)?.sweep(shape, from, motion, filter).into())
    })
}

/// Every solid on a sweep's way, once: those that it starts in, the deepest first, and then its hits in order. With no
/// motion, that is all that is in the shape. `count` gets their number, and the first `room` of them go to `hits`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_sweep_all(
    simulation: GkSimulation,
    sweep: Option<&GkSweep>,
    hits: *mut GkHit,
    room: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    answer(simulation, (count, "count"), |simulation| {
        let sweep = given(sweep, "sweep")?;
        // SAFETY: the caller vouches for the sweep's pointer.
        let ignored = unsafe { sweep.ignored() }?;
        let SweepRequest { shape, from, motion, filter, .. } = sweep.request(&ignored)?;
        // Taken, since the ground's callback may ask another simulation.
        let (space, mut met) = (simulation.space_ago(sweep.ticks_ago)?, MET.take());
        space.sweep_all(shape, from, motion, filter, &mut met);
        // SAFETY: the caller vouches for the room.
        let count = unsafe { write_some(met.drain(..).map(GkHit::from), hits, room, "hits") };
        MET.set(met);
        count
    })
}

/// From now on keeps where characters were for up to 1,000 ticks, so that a sweep can have a `ticks_ago`.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_keep_history(simulation: GkSimulation, ticks: u32) -> GkStatus {
    simulation.call(|hosted| Ok(hosted.simulation.keep_history(ticks)?))
}

/// As gk_simulation_sweep, for `count` sweeps, whose answers go to as many `hits`. `threads` share the work for this
/// call, and 0 means one for each core. With your own ground, or in a system or a handler, it uses no threads.
/// None may have a `ticks_ago`.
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
        let sweeps = unsafe { array(sweeps, count, "sweeps") }?;
        if let Some(index) = sweeps.iter().position(|sweep| sweep.ticks_ago != 0.0) {
            return Err(bad_value(format_args!("sweep {index} has a `ticks_ago`")));
        }
        // SAFETY: and for each sweep's.
        let ignored = sweeps.iter().map(|sweep| unsafe { sweep.ignored() }).collect::<Outcome<Vec<_>>>()?;
        let requests = sweeps.iter().zip(&ignored).map(|(sweep, ignored)| sweep.request(ignored));
        let requests = requests.collect::<Outcome<Vec<_>>>()?;
        let mut answers = Vec::new();
        simulation.change(|hosted| {
            // The ground's callbacks must stay on this thread, and a callback's handle does not know if there are any.
            hosted.simulation.set_threads(if hosted.ground.is_some() || hosted.is_lent { 1 } else { threads as usize });
            hosted.simulation.sweep_many(&requests, &mut answers);
            hosted.simulation.set_threads(1);
        })?;
        // SAFETY: the caller vouches that there is room for `count`.
        unsafe { write_some(answers.into_iter().map(GkHit::from), hits, count, "hits") }.map(drop)
    })
}
