//! The window's events, in the order they came and in the core's terms.

use gardariki_core::{
    controls::{Bindings, Key},
    glam::Vec2,
};
use macroquad::{
    input::{set_cursor_grab, show_mouse, utils},
    miniquad::{EventHandler, KeyCode, KeyMods, MouseButton},
};

#[cfg(target_os = "linux")]
use crate::x11::X11;

/// miniquad listens to every X11 device, and so hears each motion of a captured mouse from the mouse itself, from the
/// pointer that it drives, and again through the grab.
const X11_RAW_REPEATS: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The key that the press counts as under the bindings.
    Down(Key),
    /// A key that is held repeats.
    Repeat(Key),
    Up(Key),
    /// A letter, as the keyboard's layout and modifiers make it. It comes before the press that typed it.
    Typed(char),
    /// The mouse moved by so many pixels, rightwards and downwards.
    Moved(Vec2),
    /// Notches away from the user.
    Wheel(f32),
    /// Another window has the keyboard, so no release will come for the keys that are down.
    FocusLost,
}

/// What miniquad says. Its keys are places on the keyboard, and it may not know them.
enum Event {
    Press(Option<Key>),
    Release(Key),
    Letter(char),
    Other(Input),
}

pub struct Inputs {
    subscriber: usize,
    events: Vec<Event>,
    /// The place of each key that is down, and what it counted as. miniquad's own list goes stale without the focus.
    down: Vec<(Key, Key)>,
    /// In pixels from the top left. While the mouse is captured, only its changes mean anything.
    pointer: Vec2,
    captured: bool,
    #[cfg(target_os = "linux")]
    x11: Option<X11>,
    #[cfg(target_os = "linux")]
    held_pointer: HeldPointer,
}

/// What is known of the captured pointer on X11.
#[cfg(target_os = "linux")]
#[derive(Default)]
struct HeldPointer {
    /// Where it last was.
    last: Option<Vec2>,
    /// A mouse, unlike a tablet, stays wherever it is put.
    is_mouse: bool,
    /// Pixels that it moved after the last frame's events were read, so that their raw motion comes in this one.
    unmatched: Vec2,
}

#[cfg(target_os = "linux")]
impl HeldPointer {
    /// Learns whether it is a mouse from how far it has moved in a frame, and from that frame's raw motion.
    fn compare(&mut self, moved: Vec2, raw: Vec2) {
        let moved = moved + std::mem::replace(&mut self.unmatched, if raw == Vec2::ZERO { moved } else { Vec2::ZERO });
        if moved != Vec2::ZERO && raw != Vec2::ZERO {
            // A tablet's absolute coordinates are never negative or small, and seldom match the motion.
            let is_motion = raw.min_element() < 0.0 || raw.length() < 32.0 || raw.distance(moved) < 0.1 * raw.length();
            self.is_mouse = is_motion || self.is_mouse && raw.dot(moved) > 0.2 * raw.length_squared();
        }
    }
}

impl Inputs {
    pub fn new() -> Self {
        Self {
            subscriber: utils::register_input_subscriber(),
            events: Vec::new(),
            down: Vec::new(),
            pointer: Vec2::ZERO,
            captured: false,
            #[cfg(target_os = "linux")]
            x11: crate::display::is_x11().then(X11::connect).flatten(),
            #[cfg(target_os = "linux")]
            held_pointer: HeldPointer::default(),
        }
    }

    /// What has happened since the last call.
    pub fn take(&mut self, bindings: &Bindings) -> Vec<Input> {
        utils::repeat_all_miniquad_input(self, self.subscriber);
        #[cfg(target_os = "linux")]
        self.ask_x11();
        let (events, mut inputs) = (std::mem::take(&mut self.events), Vec::new());
        for (index, event) in events.iter().enumerate() {
            match *event {
                Event::Press(place) => {
                    // X11 sends a key's letter before it, and the others after it.
                    let beside = if crate::display::is_x11() { index.wrapping_sub(1) } else { index + 1 };
                    let typed = if let Some(&Event::Letter(letter)) = events.get(beside) { Some(letter) } else { None };
                    inputs.extend(typed.map(Input::Typed));
                    inputs.extend(self.press(place, typed, bindings));
                }
                Event::Release(place) => {
                    inputs.extend(self.down.extract_if(.., |down| down.0 == place).map(|(_, key)| Input::Up(key)));
                }
                Event::Letter(_) => {}
                Event::Other(input) => {
                    self.down.retain(|_| input != Input::FocusLost);
                    inputs.push(input);
                }
            }
        }
        inputs
    }

    fn press(&mut self, place: Option<Key>, typed: Option<char>, bindings: &Bindings) -> Vec<Input> {
        let Some(place) = place else {
            // Its release will not be known either.
            return typed.map(Key::Char).into_iter().flat_map(|key| [Input::Down(key), Input::Up(key)]).collect();
        };
        if let Some(&(_, key)) = self.down.iter().find(|down| down.0 == place) {
            return vec![Input::Repeat(key)];
        }
        let key = bindings.key_for(place, typed);
        self.down.push((place, key));
        vec![Input::Down(key)]
    }

    /// miniquad's raw motion also holds the wheel's, and a tablet's absolute position. So the view follows the pointer
    /// itself, and the raw motion only tells whether that can be put back in the middle.
    #[cfg(target_os = "linux")]
    fn ask_x11(&mut self) {
        let asks = |_: &&X11| self.captured || !self.down.is_empty();
        let Some((x11, (at, up))) = self.x11.as_ref().filter(asks).and_then(|x11| Some((x11, x11.pointer()?))) else {
            return;
        };
        if self.captured {
            let motions = self.events.extract_if(.., |event| matches!(event, Event::Other(Input::Moved(_))));
            let raw: Vec2 =
                motions.map(|event| if let Event::Other(Input::Moved(by)) = event { by } else { Vec2::ZERO }).sum();
            let held = &mut self.held_pointer;
            let (moved, middle) = (at - held.last.unwrap_or(at), (crate::screen::Screen::pixels() / 2.0).round());
            held.compare(moved, raw);
            let is_put_back = held.is_mouse && at != middle && x11.shift_pointer(middle - at).is_some();
            held.last = Some(if is_put_back { middle } else { at });
            self.events.push(Event::Other(Input::Moved(moved)));
        }
        // A release outside the window never arrives.
        self.events.extend(up.into_iter().map(Event::Release));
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
            #[cfg(target_os = "linux")]
            {
                self.held_pointer = HeldPointer { last: Some(self.pointer), ..HeldPointer::default() };
            }
        }
    }

    /// miniquad names an X11 key by what it types without Shift.
    fn place(&self, code: KeyCode, _down: bool) -> Option<Key> {
        #[cfg(target_os = "linux")]
        if let Some(place) = self.x11.as_ref().and_then(|x11| x11.next_place(_down)) {
            // A key that has been made into Escape, or the like, stays that.
            return key(code).filter(|key| !matches!(key, Key::Char(_))).or(Some(place));
        }
        key(code)
    }

    fn button(&mut self, button: MouseButton, place: Vec2) -> Option<Key> {
        if !self.captured {
            self.pointer = place;
        }
        match button {
            MouseButton::Left => Some(Key::MouseLeft),
            MouseButton::Right => Some(Key::MouseRight),
            MouseButton::Middle => Some(Key::MouseMiddle),
            MouseButton::Unknown => None,
        }
    }
}

impl EventHandler for Inputs {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, _: bool) {
        self.events.push(Event::Press(self.place(code, true)));
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        self.events.extend(self.place(code, false).map(Event::Release));
    }

    fn char_event(&mut self, letter: char, _: KeyMods, _: bool) {
        // Some platforms report the arrows and function keys as letters of the private-use range.
        if !letter.is_control() && letter < '\u{e000}' {
            self.events.push(Event::Letter(letter));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        let before = std::mem::replace(&mut self.pointer, Vec2::new(x, y));
        let repeats = if self.captured && crate::display::is_x11() { X11_RAW_REPEATS } else { 1.0 };
        self.events.push(Event::Other(Input::Moved((self.pointer - before) / repeats)));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if let Some(key) = self.button(button, Vec2::new(x, y)) {
            // A button never repeats, so if it seems to be down, its release was lost.
            self.events.extend([Event::Release(key), Event::Press(Some(key))]);
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        let key = self.button(button, Vec2::new(x, y));
        self.events.extend(key.map(Event::Release));
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        // A notch is 1 on some platforms and 120 on others.
        self.events.push(Event::Other(Input::Wheel(y.clamp(-1.0, 1.0))));
    }

    fn window_minimized_event(&mut self) {
        self.events.push(Event::Other(Input::FocusLost));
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
    #[cfg(target_os = "linux")]
    fn a_mouse_is_told_from_a_tablet_though_its_raw_motion_comes_a_frame_late() {
        let moved = Vec2::new(200.0, 50.0);
        for (raw, is_mouse) in [(moved, true), (Vec2::new(520.0, 250.0), false)] {
            let mut pointer = HeldPointer::default();
            pointer.compare(moved, Vec2::ZERO);
            pointer.compare(Vec2::ZERO, raw);
            assert_eq!(pointer.is_mouse, is_mouse);
        }
    }

    #[test]
    fn key_codes_become_the_cores_keys() {
        let codes = [KeyCode::W, KeyCode::Key7, KeyCode::LeftBracket, KeyCode::Equal, KeyCode::F12, KeyCode::CapsLock];
        let [w, seven, bracket, equal] = ['w', '7', '[', '='].map(|letter| Some(Key::Char(letter)));
        assert_eq!(codes.map(key), [w, seven, bracket, equal, Some(Key::F(12)), None]);
    }
}
