//! Which key does what, and the file that changes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Action, Key,
    action::{ACTIONS, GROUPS},
    gamepad::PadBindings,
};
use crate::formats::text::{RonError, from_ron, is_blank_ron, unique_keys};

/// Which key does what, and how fast looking is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bindings {
    /// Degrees turned for each pixel that the mouse moves; 0.12 by default.
    pub mouse_sensitivity: f32,
    /// Whether moving the mouse up looks down.
    pub invert_mouse: bool,
    /// Degrees a second that the look keys turn; 140 by default.
    pub turn_speed: f32,
    keys: Vec<(Key, Action)>,
    pub(crate) pad: PadBindings,
}

impl Default for Bindings {
    fn default() -> Self {
        let keys = ACTIONS.iter().flat_map(|&(action, keys, _)| keys.iter().map(move |&key| (key, action))).collect();
        Self { mouse_sensitivity: 0.12, invert_mouse: false, turn_speed: 140.0, keys, pad: PadBindings::default() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Bindings")]
struct File {
    version: Option<u32>,
    mouse_sensitivity: Option<f32>,
    invert_mouse: bool,
    turn_speed: Option<f32>,
    #[serde(deserialize_with = "unique_keys")]
    keys: BTreeMap<Action, Vec<Key>>,
    gamepad: PadBindings,
}

const VERSION: u32 = 1;
const MOST_KEYS_AN_ACTION: usize = 16;

impl Bindings {
    /// The defaults, changed by a RON file: `(invert_mouse: true, keys: {Jump: ["MouseRight"], Quit: []})`.
    ///
    /// An action that is named loses its default keys, and a key that is named loses its default action.
    pub fn from_ron(file_name: &str, bytes: &[u8]) -> Result<Self, RonError> {
        let file: File = if is_blank_ron(bytes) { File::default() } else { from_ron(file_name, bytes)? };
        let refuse = |field, cause: String| Err(RonError::in_field(file_name, bytes, &[(field, None)], &cause));
        if let Some(version) = file.version.filter(|&version| version != VERSION) {
            return refuse("version", format!("it is of version {version}, and this program reads version {VERSION}"));
        }
        if let Err(cause) = file.gamepad.check() {
            return refuse("gamepad", cause);
        }
        let mut bindings = Self { invert_mouse: file.invert_mouse, pad: file.gamepad, ..Self::default() };
        for (name, given, kept, most) in [
            ("mouse_sensitivity", file.mouse_sensitivity, &mut bindings.mouse_sensitivity, 10.0),
            ("turn_speed", file.turn_speed, &mut bindings.turn_speed, 3600.0),
        ] {
            *kept = given.unwrap_or(*kept);
            if !(0.0..=most).contains(kept) {
                return refuse(name, format!("`{name}` is {kept}, but must be from 0 to {most}"));
            }
        }
        bindings.keys.retain(|(_, action)| !file.keys.contains_key(action));
        for (&action, keys) in &file.keys {
            if keys.len() > MOST_KEYS_AN_ACTION {
                return refuse("keys", format!("`{action:?}` has more than {MOST_KEYS_AN_ACTION} keys"));
            }
            for &key in keys {
                match bindings.action(key) {
                    Some(other) if other != action && file.keys.contains_key(&other) => {
                        return refuse("keys", format!("the key {key} is given to both `{other:?}` and `{action:?}`"));
                    }
                    _ => bindings.bind(key, action),
                }
            }
        }
        Ok(bindings)
    }

    /// Reads the file at `path`. With none, it reads `gardariki/keys.ron` in the user's configuration folder if that
    /// exists, and otherwise gives the defaults.
    #[cfg(feature = "files")]
    pub fn load(path: Option<&std::path::Path>) -> Result<Self, RonError> {
        use std::{env::var_os, path::PathBuf};
        const MOST_BYTES: usize = 1 << 20;

        let folder = |variable: &str| var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
        let own =
            folder("XDG_CONFIG_HOME").or_else(|| folder("APPDATA")).or_else(|| Some(folder("HOME")?.join(".config")));
        let own = own.map(|folder| folder.join("gardariki/keys.ron")).filter(|path| path.is_file());
        let Some(path) = path.or(own.as_deref()) else { return Ok(Self::default()) };
        let name = path.display().to_string();
        let bytes = crate::formats::disk::read_file(path, MOST_BYTES).map_err(|error| RonError::new(&name, error))?;
        Self::from_ron(&name, &bytes)
    }

    /// Makes a key do an action, in place of what it did.
    pub fn bind(&mut self, key: Key, action: Action) {
        self.keys.retain(|(bound, _)| *bound != key.plain());
        self.keys.push((key.plain(), action));
    }

    /// What a key does.
    pub fn action(&self, key: Key) -> Option<Action> {
        self.keys.iter().find(|(bound, _)| *bound == key.plain()).map(|&(_, action)| action)
    }

    /// Which key a press counts as. `place` is what a US keyboard has there, and `typed` what the user's own gives.
    ///
    /// Moving goes by place, so that its keys lie together in any layout. Commands, and whatever a file has bound, go
    /// by the character, or by place where that means nothing, as in another alphabet.
    pub fn key_for(&self, place: Key, typed: Option<char>) -> Key {
        let is_usual =
            |key: Key, action| ACTIONS.iter().any(|&(own, keys, _)| own == action && keys.contains(&key.plain()));
        let goes_by_place = |key: Key| self.action(key).is_some_and(|action| action.is_held() && is_usual(key, action));
        match typed.map(|letter| Key::Char(letter).plain()) {
            _ if goes_by_place(place) => place,
            Some(typed) if goes_by_place(typed) => place,
            Some(typed @ Key::Char(letter)) if self.action(typed).is_some() || letter.is_ascii_alphabetic() => typed,
            _ => place,
        }
    }

    /// Text with each `{Action}` in it replaced by that action's main key.
    pub(crate) fn with_keys(&self, text: &str) -> String {
        let named = ACTIONS.iter().filter(|_| text.contains('{'));
        named.fold(text.to_owned(), |text, &(action, ..)| {
            let key = match Vec::from_iter(self.keys(action))[..] {
                [] => "(no key)".to_owned(),
                // Most terminals do not report these.
                [main @ (Key::Shift | Key::Control | Key::Alt), other, ..] => format!("{main} or {other}"),
                [main, ..] => main.to_string(),
            };
            text.replace(&format!("{{{action:?}}}"), &key)
        })
    }

    /// The keys of an action, the main one first.
    pub fn keys(&self, action: Action) -> impl Iterator<Item = Key> {
        self.keys.iter().filter(move |(_, bound)| *bound == action).map(|&(key, _)| key)
    }

    /// The help screen: the keys of each action that has any, and what they do.
    pub fn help(&self) -> Vec<(String, &'static str)> {
        let keys = |action| self.keys(action).map(|key| key.to_string()).collect::<Vec<_>>().join(" ");
        ACTIONS.iter().map(|&(action, _, help)| (keys(action), help)).filter(|(keys, _)| !keys.is_empty()).collect()
    }

    /// The lines of [`Self::help`], under headings.
    pub fn help_groups(&self) -> Vec<(&'static str, Vec<(String, &'static str)>)> {
        let is_in =
            |group: &str, help: &str| ACTIONS.iter().any(|&(action, _, own)| own == help && action.group() == group);
        let lines = |group: &'static str| {
            (group, self.help().into_iter().filter(|(_, help)| is_in(group, help)).collect::<Vec<_>>())
        };
        GROUPS.into_iter().map(lines).filter(|(_, lines)| !lines.is_empty()).collect()
    }

    /// What each of a gamepad's buttons does.
    pub fn gamepad_help(&self) -> Vec<(String, &'static str)> {
        let help = |action| ACTIONS.iter().find(|(own, ..)| *own == action).map_or("", |&(.., help)| help);
        self.pad.all().map(|(button, action)| (format!("{button:?}"), help(action))).collect()
    }

    /// The keys that a newcomer needs, in one line.
    pub fn hint(&self) -> String {
        use Action::*;
        let groups: [(&[Action], &str); 6] = [
            (&[Forward, StrafeLeft, Back, StrafeRight], "walk"),
            (&[LookUp, LookLeft, LookDown, LookRight], "look"),
            (&[Jump], "jump"),
            (&[NextRig], "camera"),
            (&[Help], "help"),
            (&[Quit], "quit"),
        ];
        let hints = groups.into_iter().filter_map(|(actions, what)| {
            let keys: Vec<Key> = actions.iter().filter_map(|&action| self.keys(action).next()).collect();
            let names: Vec<String> = keys.iter().map(Key::to_string).collect();
            match keys[..] {
                [] => None,
                [Key::Up, Key::Left, Key::Down, Key::Right] => Some(format!("arrows {what}")),
                _ if keys.iter().all(|key| matches!(key, Key::Char(_))) => Some(format!("{} {what}", names.concat())),
                _ => Some(format!("{} {what}", names.join("/"))),
            }
        });
        hints.collect::<Vec<_>>().join("  ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Bindings::from_ron("keys.ron", text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn every_default_key_does_its_own_action_and_can_be_named() {
        let bindings = Bindings::default();
        for &(action, keys, _) in ACTIONS {
            for &key in keys {
                assert_eq!(bindings.action(key), Some(action), "{key} is bound twice");
                assert_eq!(key.to_string().parse(), Ok(key));
            }
        }
        assert_eq!(bindings.with_keys("{Sprint}, {Crouch}"), "Shift or R, C");
        assert_eq!(bindings.action(Key::Char('W')), Some(Action::Forward));
        assert_eq!(bindings.hint(), "WASD walk  arrows look  Space jump  V camera  H help  Q quit");
    }

    #[test]
    fn a_file_changes_only_what_it_names_however_it_was_saved() {
        let text = "\u{feff}(\r\n  turn_speed: 90,\r\n\r\n  keys: {Forward: [\"Ц\", \"q\"], Jump: []},\r\n)";
        let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &wide] {
            let bindings = Bindings::from_ron("keys.ron", bytes).unwrap();
            let does = |letter| bindings.action(Key::Char(letter));
            assert_eq!([does('ц'), does('q')], [Some(Action::Forward); 2]);
            assert_eq!([does('w'), does(' '), does('s')], [None, None, Some(Action::Back)]);
            assert_eq!(bindings.turn_speed, 90.0);
            assert_eq!(bindings.help()[0], ("Ц Q".into(), "Walk forward"));
            assert_eq!(bindings.hint(), "ЦASD walk  arrows look  V camera  H help");
        }
    }

    #[test]
    fn a_mistake_is_shown_with_its_place_and_what_was_meant() {
        let shown = error("(\n  keys: {Forwad: []},\n)");
        assert!(
            shown.starts_with("keys.ron:2:10: unknown name `Forwad`; did you mean `Forward`? There are Forward, Back")
        );
        assert!(shown.ends_with("\n      keys: {Forwad: []},\n             ^"));
        assert!(error("(invert_mose: true)").contains("did you mean `invert_mouse`?"));
        assert!(error("(keys: {Jump: [\"spac\"]})").contains("did you mean `Space`?"));
        assert!(error("(turn_speed: NaN)").contains("`turn_speed` is NaN"));
        assert!(error("(version: 2)").contains("version 2"));
        assert!(error("(keys: {Jump: [\"j\"], Quit: [\"J\"]})").contains("J is given to both `Jump` and `Quit`"));
    }
}
