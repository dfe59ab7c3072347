//! The thread and the clock.

use std::{
    ops::Deref,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{Handle, Hub, handle::Order};
#[cfg(feature = "files")]
use crate::save::{ReplayArgs, SaveError};
use crate::simulation::Simulation;

/// After a longer stall, the missed ticks are dropped.
const LONGEST_BACKLOG: Duration = Duration::from_millis(250);
/// Catching up stops after this long to read requests and send a frame.
const LONGEST_BATCH: Duration = Duration::from_millis(20);
/// Shorter ticks are run in batches, since no screen could show a frame for each.
const SHORTEST_PERIOD: Duration = Duration::from_millis(3);

/// A simulation that runs on its own thread, at its own tick rate. Dropping this stops it.
pub struct Link {
    handle: Handle,
    thread: Option<JoinHandle<Ended>>,
}

type Ended = (Simulation, Hub);

impl Link {
    /// Starts the thread. While paused, it sleeps.
    pub fn start(simulation: Simulation) -> Self {
        Self::running(Hub::new(), simulation)
    }

    /// The same, recording to a file or playing one. Clients can only watch a replay, and it pauses at its end. When the
    /// simulation is replaced its recording is kept, and the next goes to `NAME.2.replay`, and so on.
    #[cfg(feature = "files")]
    pub fn start_with(mut simulation: Simulation, files: &ReplayArgs) -> Result<Self, SaveError> {
        let mut hub = Hub::new();
        (hub.playback, hub.recorder.files) = (files.begin(&mut simulation)?, files.clone());
        Ok(Self::running(hub, simulation))
    }

    fn running(hub: Hub, simulation: Simulation) -> Self {
        Self { handle: hub.handle(), thread: Some(thread::spawn(|| run(hub, simulation))) }
    }

    /// Stops the thread, and does what [`ReplayArgs::finish`] does. Dropping the link does too, but cannot tell of errors.
    #[cfg(feature = "files")]
    pub fn finish(mut self) -> Result<(), SaveError> {
        let Some((simulation, hub)) = self.join() else { return Ok(()) };
        let finished = hub.recorder.files.finish(&simulation, hub.playback.as_ref());
        hub.recorder.failure.map_or(finished, Err)
    }

    /// A handle for other threads. It does not keep the simulation running.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Stops the thread and gives the simulation back, unless one of its systems panicked.
    pub fn stop(mut self) -> Option<Simulation> {
        self.join_and_finish()
    }

    fn join_and_finish(&mut self) -> Option<Simulation> {
        let ended = self.join()?;
        #[cfg(feature = "files")]
        let _ = ended.1.recorder.files.finish(&ended.0, None);
        Some(ended.0)
    }

    fn join(&mut self) -> Option<Ended> {
        self.handle.order(Order::Stop);
        self.thread.take()?.join().ok()
    }
}

impl Deref for Link {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.join_and_finish();
    }
}

fn run(mut hub: Hub, mut simulation: Simulation) -> Ended {
    let mut last_tick = Instant::now();
    loop {
        hub.receive(&mut simulation);
        if hub.stopped {
            return (simulation, hub);
        }
        let now = Instant::now();
        let period = Duration::from_secs_f64(f64::from(simulation.tick_seconds()) / f64::from(hub.speed()));
        if hub.is_paused() {
            let stepped = hub.tick(&mut simulation, &[]);
            hub.publish(&simulation);
            if !stepped {
                hub.wait(None);
            }
            // Due at once, should this be the end of the pause.
            last_tick = Instant::now().checked_sub(period).unwrap_or(now);
            continue;
        }
        if now > last_tick + period + LONGEST_BACKLOG {
            last_tick = now - period;
        }
        while last_tick + period <= now && now.elapsed() < LONGEST_BATCH {
            hub.tick(&mut simulation, &[]);
            simulation.range_warning().into_iter().for_each(|warning| hub.handle().notify(warning));
            last_tick += period;
        }
        hub.publish(&simulation);
        hub.wait(Some(last_tick + period.max(SHORTEST_PERIOD)));
    }
}
