//! Keys, by names that a window and a terminal share.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, de};

use crate::formats::text::unknown;

/// A key or a mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the keys' own")]
pub enum Key {
    /// A letter, digit or sign. Case does not matter.
    Char(char),
    /// A function key, from 1.
    F(u8),
    Up,
    Down,
    Left,
    Right,
    Space,
    Enter,
    Tab,
    Escape,
    Backspace,
    Shift,
    Control,
    Alt,
    PageUp,
    PageDown,
    Home,
    End,
    MouseLeft,
    MouseRight,
    MouseMiddle,
}

const NAMED: [(Key, &str); 19] = [
    (Key::Up, "Up"),
    (Key::Down, "Down"),
    (Key::Left, "Left"),
    (Key::Right, "Right"),
    (Key::Space, "Space"),
    (Key::Enter, "Enter"),
    (Key::Tab, "Tab"),
    (Key::Escape, "Escape"),
    (Key::Backspace, "Backspace"),
    (Key::Shift, "Shift"),
    (Key::Control, "Control"),
    (Key::Alt, "Alt"),
    (Key::PageUp, "PageUp"),
    (Key::PageDown, "PageDown"),
    (Key::Home, "Home"),
    (Key::End, "End"),
    (Key::MouseLeft, "MouseLeft"),
    (Key::MouseRight, "MouseRight"),
    (Key::MouseMiddle, "MouseMiddle"),
];

impl Key {
    /// The one spelling that bindings hold.
    pub(crate) fn plain(self) -> Self {
        match self {
            Self::Char(' ') => Self::Space,
            Self::Char(letter) => Self::Char(letter.to_lowercase().next().unwrap_or(letter)),
            other => other,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(letter) => write!(out, "{}", letter.to_uppercase()),
            Self::F(number) => write!(out, "F{number}"),
            _ => out.write_str(NAMED.iter().find(|(key, _)| key == self).map_or("?", |(_, name)| name)),
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut letters = name.chars();
        match (letters.next(), letters.as_str()) {
            (Some(letter), "") if !letter.is_control() => return Ok(Self::Char(letter).plain()),
            (Some('f' | 'F'), digits) => {
                if let Ok(number @ 1..=24) = digits.parse() {
                    return Ok(Self::F(number));
                }
            }
            _ => {}
        }
        let named = NAMED.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        named.map(|(key, _)| *key).ok_or_else(|| unknown("key", name, &NAMED.map(|(_, name)| name)))
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(de::Error::custom)
    }
}
