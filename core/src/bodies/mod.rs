//! Characters, probe rigs, movers, triggers and rigid bodies.
//!
//! All of it is plain data. [`move_character`] is a pure function over [`Query`](crate::collision::Query), so a host
//! can call it on its own geometry.

mod character;
pub(crate) mod limits;
mod mover;
mod probes;
mod rigid;
mod trigger;

pub use character::{
    Character, CharacterSettings, CharacterTuning, Floor, Ground, Handling, Hull, Intent, Mode, Moved, Preset,
    move_character,
};
pub(crate) use character::{find_room, ride, walk};
pub use limits::SettingError;
pub use mover::{Motion, Mover, Stop};
pub use probes::{Probe, ProbeReading, ProbeRig, Probes, Senses};
pub use rigid::{Body, BodyShape, Contact, Part, RigidBody};
pub use trigger::{Effect, Trigger};
#[cfg(feature = "rigid")]
pub(crate) use {
    character::level_wish,
    rigid::{Free, Guided, Physics, Surroundings, Touch, Walker},
};
