//! The two ends of one client's channels.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Select, Sender, TryRecvError, TrySendError, bounded, unbounded};

use super::{Message, Request, Snapshot, Update};

/// Requests that may wait to be read before [`Client::send`] refuses more.
const MOST_REQUESTS: usize = 4096;
/// Ticks' events and notices that wait for a client before they are only counted: a minute of busy ticks.
const MOST_UNREAD: usize = 4096;

/// Why nothing more passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Closed {
    /// The other end has gone.
    #[error("the simulation has stopped")]
    Gone,
    /// Thousands of requests are waiting, and this one was not sent.
    #[error("the simulation is not reading its requests")]
    Full,
}

type Waker = Arc<Mutex<Option<Box<dyn Fn() + Send + Sync>>>>;

/// A frame, with the number of stages that were sent before it.
type Staged = (u64, Arc<Snapshot>);

/// Nothing here is left half done by a panic, so a poisoned lock is still good.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A client and the port that serves it. Use it to carry a client over a transport of your own.
pub fn pair() -> (Client, Port) {
    let (request_in, request_out) = bounded(MOST_REQUESTS);
    let (frame_in, frame_out) = bounded(1);
    let (update_in, update_out) = unbounded();
    let waker = Waker::default();
    let client = Client {
        requests: request_in,
        frames: frame_out.clone(),
        updates: update_out,
        reading: Mutex::default(),
        waker: waker.clone(),
    };
    let (frames, updates) = ((frame_in, frame_out), Some(update_in));
    (client, Port { requests: request_out, frames, updates, writing: Mutex::default(), waker })
}

/// A front-end's end of the link. Dropping it leaves. One thread may send while another reads.
pub struct Client {
    requests: Sender<Request>,
    frames: Receiver<Staged>,
    updates: Receiver<Update>,
    reading: Mutex<Reading>,
    waker: Waker,
}

#[derive(Default)]
struct Reading {
    stages: u64,
    /// A frame that waits for the updates sent before it to be read.
    held: Option<Staged>,
}

impl Client {
    /// Sends a request. It never blocks.
    pub fn send(&self, request: Request) -> Result<(), Closed> {
        self.requests.try_send(request).map_err(|error| match error {
            TrySendError::Full(_) => Closed::Full,
            TrySendError::Disconnected(_) => Closed::Gone,
        })
    }

    /// The next update, if one is waiting. A frame comes after the stage and the events that led to it.
    pub fn poll(&self) -> Result<Option<Update>, Closed> {
        let mut reading = lock(&self.reading);
        reading.held = self.frames.try_recv().ok().or(reading.held.take());
        let closed = match self.updates.try_recv() {
            Ok(update) => {
                reading.stages += u64::from(matches!(update, Update::Stage(_)));
                return Ok(Some(update));
            }
            Err(error) => error == TryRecvError::Disconnected,
        };
        if closed {
            reading.held = self.frames.try_recv().ok().or(reading.held.take());
        }
        match reading.held.take() {
            Some((stages, snapshot)) if stages == reading.stages => Ok(Some(Update::Message(Message::Frame(snapshot)))),
            _ if closed => Err(Closed::Gone),
            _ => Ok(None),
        }
    }

    /// Sleeps until there is something to [`poll`](Self::poll), or the link closes. False if the time ran out first.
    pub fn wait(&self, timeout: Duration) -> bool {
        if lock(&self.reading).held.is_some() {
            return true;
        }
        let mut select = Select::new();
        select.recv(&self.frames);
        select.recv(&self.updates);
        select.ready_timeout(timeout).is_ok()
    }

    /// Has `wake` called after each update is sent, and when the link closes. It runs on the sender's thread, so it
    /// must not block. What was sent before this call wakes nobody: poll once after it.
    pub fn wake_with(&self, wake: impl Fn() + Send + Sync + 'static) {
        *lock(&self.waker) = Some(Box::new(wake));
    }
}

/// The simulation's end of one client's channels. Dropping it closes the link.
pub struct Port {
    pub(super) requests: Receiver<Request>,
    /// Both ends, so that an unread frame can be taken back.
    frames: (Sender<Staged>, Receiver<Staged>),
    updates: Option<Sender<Update>>,
    writing: Mutex<Writing>,
    waker: Waker,
}

#[derive(Default)]
struct Writing {
    stages: u64,
    missed: u64,
}

impl Port {
    /// Sends an update. It never blocks, however slow the client is.
    pub fn publish(&self, update: Update) {
        let Some(updates) = &self.updates else { return };
        let mut writing = lock(&self.writing);
        let full = updates.len() >= MOST_UNREAD;
        // A client that has gone is found out by `request`, so failures to send need no answer here.
        if !full && writing.missed > 0 {
            _ = updates.send(Update::Message(Message::Missed(std::mem::take(&mut writing.missed))));
        }
        match update {
            Update::Message(Message::Frame(snapshot)) => {
                _ = self.frames.1.try_recv();
                _ = self.frames.0.try_send((writing.stages, snapshot));
            }
            Update::Message(message) if full => {
                writing.missed = writing.missed.saturating_add(match message {
                    Message::Events(events) => events.len() as u64,
                    Message::Missed(count) => count,
                    _ => 1,
                });
            }
            update => {
                writing.stages += u64::from(matches!(update, Update::Stage(_)));
                _ = updates.send(update);
            }
        }
        drop(writing);
        self.wake();
    }

    /// The client's next request, waiting up to `timeout` for one.
    pub fn request(&self, timeout: Duration) -> Result<Option<Request>, Closed> {
        // Even a wait of no time would read the clock.
        if timeout.is_zero() {
            return self.requests.try_recv().map_or_else(
                |error| error.is_empty().then_some(None).ok_or(Closed::Gone),
                |request| Ok(Some(request)),
            );
        }
        match self.requests.recv_timeout(timeout) {
            Ok(request) => Ok(Some(request)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Closed::Gone),
        }
    }

    fn wake(&self) {
        if let Some(wake) = &*lock(&self.waker) {
            wake();
        }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        // Closed first, so that the woken client finds it so.
        self.updates = None;
        self.wake();
    }
}
