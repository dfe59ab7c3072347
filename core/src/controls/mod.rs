//! Keys, what they do, and how held keys become commands. Nothing here knows a window or a terminal.

mod action;
mod bindings;
mod held;
mod key;
mod menu;

pub use action::Action;
pub use bindings::Bindings;
pub(crate) use held::Held;
pub use key::Key;
pub use menu::{Choice, Menu};
