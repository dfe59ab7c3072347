//! The character and its probe rigs.
//!
//! All of it is plain data. [`move_character`] is a pure function over [`Query`](crate::collision::Query), so a host
//! can call it on its own geometry.

pub(crate) mod character;
mod gravity;
pub mod limits;
mod probes;

pub use character::{
    Character, CharacterContact, CharacterSettings, CharacterTuning, Contacts, Drive, Floor, Ground, Handling, Hull,
    Intent, Ledge, Mode, Move, Moved, Moves, Preset, Refusing, Sensor, Wall, drive_character, move_character,
};
pub use character::{
    drive::walk_driven, find_room, ride, steering::level_wish, up::tilted_to, walk_anywhere, walk_around,
};
pub use gravity::Gravity;
pub use limits::SettingError;
pub use probes::{Probe, ProbeReading, ProbeRig, Probes, Senses};
