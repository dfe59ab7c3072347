//! A simulation on its own thread: requests in and frames out, over channels, for any number of front-ends.
//!
//! A `Link` runs the simulation, and gives each front-end a [`Client`]. A [`Seat`] adds the controls and the viewer
//! to a client, which leaves a front-end with only reading input and drawing.
//!
//! Without the `threads` feature there is no `Link` and no socket. A [`Hub`] and its seats then need neither threads nor
//! a clock, as long as nothing waits.

mod carry;
mod client;
mod guest;
mod handle;
mod hub;
mod look;
mod message;
mod pen;
mod queue;
mod recorder;
#[cfg(feature = "threads")]
mod runner;
mod seat;
mod seat_actions;
mod seat_tuning;
#[cfg(feature = "cli")]
mod signals;
#[cfg(feature = "threads")]
mod socket;

pub use client::{Client, Closed, Port, pair};
pub use handle::Handle;
pub use hub::Hub;
pub use message::{Message, Request, Snapshot, Update};
#[cfg(feature = "threads")]
pub use runner::Link;
pub use seat::{Changes, Role, Seat};
#[cfg(feature = "cli")]
pub use signals::Signals;
#[cfg(fuzzing)]
pub use socket::fuzzing;
#[cfg(feature = "threads")]
pub use socket::{Server, attach};
