//! The thread and the clock.

use std::{
    ops::Deref,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{Handle, Hub, hub::Order};
use crate::simulation::Simulation;

/// After a longer stall, time is given up and not caught up with.
const LONGEST_ARREARS: Duration = Duration::from_millis(250);
/// Catching up stops after this long to read requests and send a frame.
const LONGEST_BATCH: Duration = Duration::from_millis(20);
/// Shorter ticks are run in batches, since no screen could show a frame for each.
const SHORTEST_PERIOD: Duration = Duration::from_millis(3);

/// A simulation that runs on its own thread, at its own tick rate. Dropping this stops it.
pub struct Link {
    handle: Handle,
    thread: Option<JoinHandle<Simulation>>,
}

impl Link {
    /// Starts the thread. While paused, it sleeps.
    pub fn start(simulation: Simulation) -> Self {
        let hub = Hub::new();
        Self { handle: hub.handle(), thread: Some(thread::spawn(|| run(hub, simulation))) }
    }

    /// A handle for other threads. It does not keep the simulation running.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Stops the thread and gives the simulation back, unless one of its systems panicked.
    pub fn stop(mut self) -> Option<Simulation> {
        self.join()
    }

    fn join(&mut self) -> Option<Simulation> {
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
        self.join();
    }
}

fn run(mut hub: Hub, mut simulation: Simulation) -> Simulation {
    let mut last_tick = Instant::now();
    loop {
        hub.receive(&mut simulation);
        if hub.stopped {
            return simulation;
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
        if now > last_tick + period + LONGEST_ARREARS {
            last_tick = now - period;
        }
        while last_tick + period <= now && now.elapsed() < LONGEST_BATCH {
            hub.tick(&mut simulation, &[]);
            last_tick += period;
        }
        hub.publish(&simulation);
        hub.wait(Some(last_tick + period.max(SHORTEST_PERIOD)));
    }
}
