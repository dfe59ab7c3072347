//! Gamepads through the kernel's joystick devices. The usual crates need libudev's headers to build.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    thread,
    time::Duration,
};

use gardariki_core::controls::{Button, Gamepad};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const MOST_DEVICES: usize = 16;
/// The kernel's codes.
const FIRST_JOYSTICK_BUTTON: usize = 0x120;
const SOUTH: usize = 0x130;
const BUTTONS: [(usize, Button); 16] = [
    (SOUTH, Button::South),
    (0x131, Button::East),
    (0x133, Button::North),
    (0x134, Button::West),
    (0x136, Button::LeftBumper),
    (0x137, Button::RightBumper),
    (0x138, Button::LeftTrigger),
    (0x139, Button::RightTrigger),
    (0x13a, Button::Select),
    (0x13b, Button::Start),
    (0x13d, Button::LeftStick),
    (0x13e, Button::RightStick),
    (0x220, Button::Up),
    (0x221, Button::Down),
    (0x222, Button::Left),
    (0x223, Button::Right),
];

pub struct Gamepads(Arc<Mutex<Option<Gamepad>>>);

/// The code of each of a device's axes and buttons, which it numbers in the order of those codes.
struct Layout {
    axes: Vec<usize>,
    buttons: Vec<usize>,
}

impl Gamepads {
    /// Reads this device, or else the first gamepad, whenever it is plugged in.
    pub fn new(device: Option<PathBuf>) -> Self {
        let pad = Arc::new(Mutex::new(None));
        let shared = Arc::downgrade(&pad);
        thread::spawn(move || {
            while shared.strong_count() > 0 {
                let named = device.iter().map(|path| (path.clone(), Layout::of(path).unwrap_or_else(Layout::xbox)));
                let all = (0..MOST_DEVICES)
                    .filter(|_| device.is_none())
                    .map(|number| PathBuf::from(format!("/dev/input/js{number}")));
                // Accelerometers and some mice pose as joysticks.
                let pads = all
                    .filter_map(|path| Layout::of(&path).filter(|it| it.buttons.contains(&SOUTH)).map(|it| (path, it)));
                if let Some((file, layout)) =
                    named.chain(pads).find_map(|(path, layout)| Some((File::open(path).ok()?, layout)))
                {
                    follow(file, &layout, &shared);
                }
                thread::sleep(LOOK_EVERY);
            }
        });
        Self(pad)
    }

    /// The pad, while it is connected.
    pub fn read(&mut self) -> Option<Gamepad> {
        self.0.lock().ok()?.clone()
    }
}

/// Reads events until the device is unplugged.
fn follow(mut file: File, layout: &Layout, shared: &Weak<Mutex<Option<Gamepad>>>) -> Option<()> {
    let (mut pad, mut event) = (Gamepad::default(), [0; 8]);
    while file.read_exact(&mut event).is_ok() {
        layout.apply(event, &mut pad);
        *shared.upgrade()?.lock().ok()? = Some(pad.clone());
    }
    shared.upgrade()?.lock().ok()?.take().map(drop)
}

/// The bits that are set in words of hexadecimal digits, of which the lowest comes last.
fn bits_in(words: &str) -> Vec<usize> {
    let words = words.split_whitespace().rev().map(|word| usize::from_str_radix(word, 16).unwrap_or(0));
    let bits = words.flat_map(|word| (0..usize::BITS).map(move |bit| word >> bit & 1 == 1));
    bits.enumerate().filter(|&(_, is_set)| is_set).map(|(code, _)| code).collect()
}

impl Layout {
    fn of(device: &Path) -> Option<Self> {
        let about =
            Path::new("/sys/class/input").join(device.canonicalize().ok()?.file_name()?).join("device/capabilities");
        let [axes, keys] =
            ["abs", "key"].map(|kind| fs::read_to_string(about.join(kind)).ok().map(|words| bits_in(&words)));
        Some(Self { axes: axes?, buttons: keys?.into_iter().filter(|&code| code >= FIRST_JOYSTICK_BUTTON).collect() })
    }

    fn xbox() -> Self {
        let buttons = vec![SOUTH, 0x131, 0x133, 0x134, 0x136, 0x137, 0x13a, 0x13b, 0x13c, 0x13d, 0x13e];
        Self { axes: vec![0, 1, 2, 3, 4, 5, 0x10, 0x11], buttons }
    }

    /// An event is a time, a value, a kind and a number.
    fn apply(&self, [.., low, high, kind, number]: [u8; 8], pad: &mut Gamepad) {
        let (value, number) = (f32::from(i16::from_ne_bytes([low, high])) / 32767.0, usize::from(number));
        let mut set = |button: Button, is_down: bool| {
            pad.down.retain(|&down| down != button);
            pad.down.extend(is_down.then_some(button));
        };
        // The top bit marks the events that report the initial state.
        if kind & 0x7f == 1 {
            // Xbox pads, whose triggers are no buttons, give their left button the code of the upper one.
            let is_xbox = !self.buttons.contains(&0x138);
            let code = self
                .buttons
                .get(number)
                .map(|&code| if is_xbox && matches!(code, 0x133 | 0x134) { code ^ 7 } else { code });
            return BUTTONS
                .iter()
                .filter(|(own, _)| Some(*own) == code)
                .for_each(|&(_, button)| set(button, value > 0.0));
        }
        // Over Bluetooth, some put the right stick where others have the triggers.
        let has_right_stick = self.axes.contains(&3);
        match (self.axes.get(number), has_right_stick) {
            (Some(0), _) => pad.sticks[0].x = value,
            (Some(1), _) => pad.sticks[0].y = -value,
            (Some(3), true) | (Some(2), false) => pad.sticks[1].x = value,
            (Some(4), true) | (Some(5), false) => pad.sticks[1].y = -value,
            (Some(2 | 10), _) => set(Button::LeftTrigger, value > 0.0),
            (Some(5 | 9), _) => set(Button::RightTrigger, value > 0.0),
            (Some(0x10), _) => {
                [(Button::Left, -value), (Button::Right, value)].into_iter().for_each(|(way, far)| set(way, far > 0.5))
            }
            (Some(0x11), _) => {
                [(Button::Up, -value), (Button::Down, value)].into_iter().for_each(|(way, far)| set(way, far > 0.5))
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use gardariki_core::glam::Vec2;

    use super::*;

    fn after(layout: &Layout, events: &[(u8, u8, i16)]) -> Gamepad {
        let mut pad = Gamepad::default();
        for &(kind, number, value) in events {
            layout.apply([0, 0, 0, 0, value.to_ne_bytes()[0], value.to_ne_bytes()[1], kind, number], &mut pad);
        }
        pad
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn the_same_places_are_found_on_pads_of_different_makers() {
        let dual_shock = Layout { axes: bits_in("3003f\n"), buttons: bits_in("7fdb000000000000 0 0 0 0\n") };
        assert_eq!(bits_in("7cdb000000000000 0 0 0 0"), Layout::xbox().buttons);
        for (layout, west) in [(Layout::xbox(), 2), (dual_shock, 3)] {
            let pad = after(
                &layout,
                &[(0x82, 2, -32767), (2, 1, -32767), (2, 3, 32767), (1, west, 1), (2, 7, 32767), (1, 99, 1)],
            );
            assert_eq!((pad.sticks, pad.down), ([Vec2::Y, Vec2::X], vec![Button::West, Button::Down]));
        }
    }
}
