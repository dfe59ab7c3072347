//! Gamepads through gilrs.

use std::path::PathBuf;

use gardariki_core::{
    controls::{Button, Gamepad},
    glam::Vec2,
};
use gilrs::{Axis, GamepadId, GilrsBuilder};

const BUTTONS: [(gilrs::Button, Button); 16] = [
    (gilrs::Button::South, Button::South),
    (gilrs::Button::East, Button::East),
    (gilrs::Button::West, Button::West),
    (gilrs::Button::North, Button::North),
    (gilrs::Button::LeftTrigger, Button::LeftBumper),
    (gilrs::Button::RightTrigger, Button::RightBumper),
    (gilrs::Button::LeftTrigger2, Button::LeftTrigger),
    (gilrs::Button::RightTrigger2, Button::RightTrigger),
    (gilrs::Button::Select, Button::Select),
    (gilrs::Button::Start, Button::Start),
    (gilrs::Button::LeftThumb, Button::LeftStick),
    (gilrs::Button::RightThumb, Button::RightStick),
    (gilrs::Button::DPadUp, Button::Up),
    (gilrs::Button::DPadDown, Button::Down),
    (gilrs::Button::DPadLeft, Button::Left),
    (gilrs::Button::DPadRight, Button::Right),
];

pub struct Gamepads {
    all: Option<gilrs::Gilrs>,
    last_used: Option<GamepadId>,
}

impl Gamepads {
    /// Only Linux names a device.
    pub fn new(_: Option<PathBuf>) -> Self {
        Self { all: GilrsBuilder::new().build().ok(), last_used: None }
    }

    /// The pad that was last touched, while it is connected.
    pub fn read(&mut self) -> Option<Gamepad> {
        let all = self.all.as_mut()?;
        while let Some(event) = all.next_event() {
            self.last_used = Some(event.id);
        }
        let (theirs, mut pad) = (all.connected_gamepad(self.last_used?)?, Gamepad::default());
        let sticks = [[Axis::LeftStickX, Axis::LeftStickY], [Axis::RightStickX, Axis::RightStickY]];
        pad.sticks = sticks.map(|axes| Vec2::from(axes.map(|axis| theirs.value(axis))));
        pad.down = BUTTONS.iter().filter(|(button, _)| theirs.is_pressed(*button)).map(|&(_, ours)| ours).collect();
        Some(pad)
    }
}
