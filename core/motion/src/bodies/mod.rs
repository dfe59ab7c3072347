//! The character and its probe rigs.
//!
//! All of it is plain data. [`move_character`] is a pure function over [`Query`](crate::collision::Query), so a host
//! can call it on its own geometry.

pub(crate) mod character;
pub(crate) mod limits;
mod probes;

pub use character::{
    Character, CharacterSettings, CharacterTuning, Floor, Ground, Handling, Hull, Intent, Mode, Moved, Preset,
    move_character,
};
pub use limits::SettingError;
pub use probes::{Probe, ProbeReading, ProbeRig, Probes, Senses};
