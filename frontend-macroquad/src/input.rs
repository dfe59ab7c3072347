//! The window's events, in the order they came and in the core's terms.

use gardariki_core::{controls::Key, glam::Vec2};
use macroquad::{
    input::{set_cursor_grab, show_mouse, utils},
    miniquad::{EventHandler, KeyCode, KeyMods, MouseButton},
};

/// miniquad listens to every X11 device, and so hears each motion of a captured mouse from the mouse itself, from the
/// pointer that it drives, and again through the grab.
const X11_RAW_REPEATS: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Down(Key),
    /// A key that is held repeats.
    Repeat(Key),
    Up(Key),
    /// A letter, as the keyboard's layout and modifiers make it.
    Typed(char),
    /// The mouse moved by so many pixels, rightwards and downwards.
    Moved(Vec2),
    /// Notches away from the user.
    Wheel(f32),
    /// Another window has the keyboard, so no release will come for the keys that are down.
    FocusLost,
}

pub struct Inputs {
    subscriber: usize,
    queue: Vec<Input>,
    /// In pixels from the top left. While the mouse is captured, only its changes mean anything.
    pointer: Vec2,
    captured: bool,
}

impl Inputs {
    pub fn new() -> Self {
        Self { subscriber: utils::register_input_subscriber(), queue: Vec::new(), pointer: Vec2::ZERO, captured: false }
    }

    /// What has happened since the last call.
    pub fn take(&mut self) -> Vec<Input> {
        utils::repeat_all_miniquad_input(self, self.subscriber);
        std::mem::take(&mut self.queue)
    }

    pub fn pointer(&self) -> Vec2 {
        self.pointer
    }

    pub fn is_captured(&self) -> bool {
        self.captured
    }

    /// Hides the pointer and keeps it in the window, or gives it back.
    pub fn capture(&mut self, captured: bool) {
        if std::mem::replace(&mut self.captured, captured) != captured {
            set_cursor_grab(captured);
            show_mouse(!captured);
        }
    }

    fn button(&mut self, button: MouseButton, place: Vec2, input: fn(Key) -> Input) {
        if !self.captured {
            self.pointer = place;
        }
        self.queue.extend(match button {
            MouseButton::Left => Some(input(Key::MouseLeft)),
            MouseButton::Right => Some(input(Key::MouseRight)),
            MouseButton::Middle => Some(input(Key::MouseMiddle)),
            MouseButton::Unknown => None,
        });
    }
}

impl EventHandler for Inputs {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, repeat: bool) {
        self.queue.extend(key(code).map(if repeat { Input::Repeat } else { Input::Down }));
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        self.queue.extend(key(code).map(Input::Up));
    }

    fn char_event(&mut self, letter: char, _: KeyMods, _: bool) {
        // Some platforms report the arrows and function keys as letters of the private-use range.
        if !letter.is_control() && letter < '\u{e000}' {
            self.queue.push(Input::Typed(letter));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        let before = std::mem::replace(&mut self.pointer, Vec2::new(x, y));
        let repeats = if self.captured && crate::display::is_x11() { X11_RAW_REPEATS } else { 1.0 };
        self.queue.push(Input::Moved((self.pointer - before) / repeats));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, Vec2::new(x, y), Input::Down);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, Vec2::new(x, y), Input::Up);
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        // A notch is 1 on some platforms and 120 on others.
        self.queue.push(Input::Wheel(y.clamp(-1.0, 1.0)));
    }

    fn window_minimized_event(&mut self) {
        self.queue.push(Input::FocusLost);
    }
}

fn key(code: KeyCode) -> Option<Key> {
    use KeyCode::*;
    // The codes are X11's: ASCII for what is printed on a key, and the function keys in a row.
    let number = code as u16;
    Some(match code {
        Up => Key::Up,
        Down => Key::Down,
        Left => Key::Left,
        Right => Key::Right,
        Space => Key::Space,
        Enter | KpEnter => Key::Enter,
        Tab => Key::Tab,
        Escape => Key::Escape,
        Backspace => Key::Backspace,
        LeftShift | RightShift => Key::Shift,
        LeftControl | RightControl => Key::Control,
        LeftAlt | RightAlt => Key::Alt,
        PageUp => Key::PageUp,
        PageDown => Key::PageDown,
        Home => Key::Home,
        End => Key::End,
        KpAdd => Key::Char('+'),
        KpSubtract => Key::Char('-'),
        _ if (F1 as u16..=F25 as u16).contains(&number) => Key::F((number - F1 as u16 + 1) as u8),
        _ => Key::Char(char::from(u8::try_from(number).ok().filter(u8::is_ascii_graphic)?).to_ascii_lowercase()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn key_codes_become_the_cores_keys() {
        let codes = [KeyCode::W, KeyCode::Key7, KeyCode::LeftBracket, KeyCode::Equal, KeyCode::F12, KeyCode::CapsLock];
        let [w, seven, bracket, equal] = ['w', '7', '[', '='].map(|letter| Some(Key::Char(letter)));
        assert_eq!(codes.map(key), [w, seven, bracket, equal, Some(Key::F(12)), None]);
    }
}
