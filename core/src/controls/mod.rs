//! Keys, what they do, and how held keys become commands. Nothing here knows a window or a terminal.

mod action;
mod bindings;
mod gamepad;
mod held;
mod help;
mod key;
mod menu;
mod tuner;
mod tuner_labels;

pub use action::Action;
pub use bindings::Bindings;
pub use gamepad::{Button, Gamepad};
pub(crate) use held::Held;
pub use help::help_columns;
pub use key::Key;
pub use menu::{Choice, Menu};
pub(crate) use tuner::{KeyOutcome, Line, Row, Tuned, Tuner};
