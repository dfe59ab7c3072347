//! The host's way to a hub from other threads.

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::{Client, Port, pair};
use crate::{save::Replay, simulation::Simulation};

pub(super) enum Order {
    Join(Port),
    /// The flag says whether players keep their places.
    Replace(Box<Simulation>, bool),
    Notify(String),
    #[cfg(feature = "threads")]
    Stop,
}

/// Reaches a `Link` or a [`Hub`](super::Hub) from any thread.
#[derive(Clone)]
pub struct Handle {
    orders: Sender<Order>,
    recordings: Receiver<Replay>,
}

impl Handle {
    /// A handle, and where its orders arrive.
    pub(super) fn open(recordings: Receiver<Replay>) -> (Self, Receiver<Order>) {
        let (orders, arriving) = unbounded();
        (Self { orders, recordings }, arriving)
    }

    /// Joins, to watch. The client is first sent the stage and a frame. If the simulation has stopped, it is closed.
    pub fn client(&self) -> Client {
        let (client, port) = pair();
        self.order(Order::Join(port));
        client
    }

    /// Runs another simulation in place of this one. The clients stay, and those who played get a character in it.
    pub fn replace(&self, simulation: Simulation) {
        self.order(Order::Replace(Box::new(simulation), false));
    }

    /// The same, but if its stage has the name of the one that runs, each player keeps its place, gaze and camera.
    pub fn reload(&self, simulation: Simulation) {
        self.order(Order::Replace(Box::new(simulation), true));
    }

    /// Takes the recordings of the simulations that have been replaced, oldest first, but for those written to files.
    pub fn take_recordings(&self) -> Vec<Replay> {
        self.recordings.try_iter().collect()
    }

    /// Shows every client a message.
    pub fn notify(&self, text: impl Into<String>) {
        self.order(Order::Notify(text.into()));
    }

    pub(super) fn order(&self, order: Order) {
        // Once the hub has gone the order is dropped, which closes a joining client's port.
        _ = self.orders.send(order);
    }
}
