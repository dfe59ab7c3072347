//! A gamepad's buttons and sticks, and what they do.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::Deserialize;

use super::Action;
use crate::formats::text::unique_keys;

/// A gamepad's button. The four on the right are named by their places, since their letters differ between makers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the buttons' own")]
pub enum Button {
    South,
    East,
    West,
    North,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    Select,
    Start,
    LeftStick,
    RightStick,
    Up,
    Down,
    Left,
    Right,
}

/// A gamepad at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gamepad {
    /// The left stick and the right, rightwards and upwards, from -1 to 1, before any dead zone.
    pub sticks: [Vec2; 2],
    /// The buttons that are down.
    pub down: Vec<Button>,
}

const USUAL: [(Button, Action); 16] = [
    (Button::South, Action::Jump),
    (Button::East, Action::Crouch),
    (Button::West, Action::Dash),
    (Button::North, Action::NextRig),
    (Button::LeftBumper, Action::Slow),
    (Button::RightBumper, Action::Fly),
    (Button::LeftTrigger, Action::Crouch),
    (Button::RightTrigger, Action::Sprint),
    (Button::Select, Action::Help),
    (Button::Start, Action::Pause),
    (Button::LeftStick, Action::Sprint),
    (Button::RightStick, Action::NextLag),
    (Button::Up, Action::ZoomIn),
    (Button::Down, Action::ZoomOut),
    (Button::Left, Action::NextEntity),
    (Button::Right, Action::NextSpawn),
];
/// A worn stick never quite reaches its rim, so this much of the way counts as all of it.
const RIM: f32 = 0.95;

/// The `gamepad` part of a bindings file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PadBindings {
    dead_zone: f32,
    pub turn_speed: f32,
    invert: bool,
    swap_sticks: bool,
    #[serde(deserialize_with = "unique_keys")]
    buttons: BTreeMap<Action, Vec<Button>>,
}

impl Default for PadBindings {
    fn default() -> Self {
        Self { dead_zone: 0.18, turn_speed: 220.0, invert: false, swap_sticks: false, buttons: BTreeMap::new() }
    }
}

impl PadBindings {
    pub fn check(&self) -> Result<(), String> {
        for (name, value, most) in [("dead_zone", self.dead_zone, 0.9), ("turn_speed", self.turn_speed, 3600.0)] {
            if !(0.0..=most).contains(&value) {
                return Err(format!("`{name}` is {value}, but must be from 0 to {most}"));
            }
        }
        let twice = self.named().find_map(|(button, action)| {
            let first = self.action(button).filter(|&first| first != action)?;
            Some(format!("the button `{button:?}` is given to both `{first:?}` and `{action:?}`"))
        });
        twice.map_or(Ok(()), Err)
    }

    fn named(&self) -> impl Iterator<Item = (Button, Action)> {
        self.buttons.iter().flat_map(|(&action, buttons)| buttons.iter().map(move |&button| (button, action)))
    }

    pub fn action(&self, button: Button) -> Option<Action> {
        let usual = USUAL.into_iter().filter(|(_, action)| !self.buttons.contains_key(action));
        self.named().chain(usual).find(|&(bound, _)| bound == button).map(|(_, action)| action)
    }

    /// Each button that does something.
    pub fn all(&self) -> impl Iterator<Item = (Button, Action)> {
        USUAL.into_iter().filter_map(|(button, _)| Some((button, self.action(button)?)))
    }

    /// How far to walk and to look, rightwards and forwards or upwards, each up to 1 long.
    pub fn read(&self, pad: &Gamepad) -> [Vec2; 2] {
        // The dead zone is round, so that a heading near an axis does not snap to it.
        let live = |stick: Vec2| {
            let share = ((stick.length() - self.dead_zone) / (RIM - self.dead_zone)).clamp(0.0, 1.0);
            if stick.is_finite() { stick.normalize_or_zero() * share } else { Vec2::ZERO }
        };
        let [walk, look] = [self.swap_sticks, !self.swap_sticks].map(|right| live(pad.sticks[usize::from(right)]));
        // Squared, for fine aim near the middle.
        [walk, look * look.length() * Vec2::new(1.0, if self.invert { -1.0 } else { 1.0 })]
    }
}
