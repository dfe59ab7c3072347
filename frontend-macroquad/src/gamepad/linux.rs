//! Gamepads through the kernel's joystick devices. The usual crates need libudev's headers to build.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    thread,
    time::Duration,
};

use gardariki_core::{
    controls::{Button, Gamepad},
    glam::Vec2,
};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const MOST_DEVICES: usize = 16;
/// The kernel's codes.
const FIRST_JOYSTICK_BUTTON: usize = 0x120;
const SOUTH: usize = 0x130;
const LEFT_STICK: [usize; 2] = [0, 1];
const RX_AND_RY: [usize; 2] = [3, 4];
const Z_AND_RZ: [usize; 2] = [2, 5];
const BRAKE_AND_GAS: [usize; 2] = [10, 9];
const HAT: [usize; 2] = [0x10, 0x11];
/// Makers' numbers. The drivers of these two give the four buttons on the right their codes by place. Others go by an
/// Xbox pad's letters, so that the left one has the code of the upper.
const SONY_AND_NINTENDO: [u32; 2] = [0x054c, 0x057e];
const MICROSOFT: u32 = 0x045e;
/// Pads without a driver of their own only count their buttons up. The first Xbox pads for Bluetooth have ten, in this
/// order, and those made for a PlayStation have theirs in the next.
const COUNTED_XBOX: &[Button] = {
    use Button::*;
    &[South, East, West, North, LeftBumper, RightBumper, Select, Start, LeftStick, RightStick]
};
const COUNTED_PLAYSTATION: &[Button] = {
    use Button::*;
    &[
        West,
        South,
        East,
        North,
        LeftBumper,
        RightBumper,
        LeftTrigger,
        RightTrigger,
        Select,
        Start,
        LeftStick,
        RightStick,
    ]
};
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
    maker: u32,
}

/// What a device has said so far.
#[derive(Default)]
struct Reading {
    /// By their codes.
    axes: BTreeMap<usize, f32>,
    /// The numbers of the buttons that are down.
    down: BTreeSet<usize>,
    /// Whether the right stick is on Z and RZ, once the triggers have shown that.
    stick_on_z: Option<bool>,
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
    let (mut reading, mut event) = (Reading::default(), [0; 8]);
    while file.read_exact(&mut event).is_ok() {
        reading.take(event, layout);
        *shared.upgrade()?.lock().ok()? = Some(reading.pad(layout));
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
        let about = Path::new("/sys/class/input").join(device.canonicalize().ok()?.file_name()?).join("device");
        let read = |name: &str| fs::read_to_string(about.join(name)).ok();
        let maker = read("id/vendor").and_then(|digits| u32::from_str_radix(digits.trim(), 16).ok());
        Some(Self::new(maker.unwrap_or(0), &read("capabilities/abs")?, &read("capabilities/key")?))
    }

    fn new(maker: u32, axes: &str, keys: &str) -> Self {
        let buttons = bits_in(keys).into_iter().filter(|&code| code >= FIRST_JOYSTICK_BUTTON).collect();
        Self { axes: bits_in(axes), buttons, maker }
    }

    fn xbox() -> Self {
        let buttons = vec![SOUTH, 0x131, 0x133, 0x134, 0x136, 0x137, 0x13a, 0x13b, 0x13c, 0x13d, 0x13e];
        Self { axes: vec![0, 1, 2, 3, 4, 5, 0x10, 0x11], buttons, maker: MICROSOFT }
    }

    fn has(&self, axes: [usize; 2]) -> bool {
        axes.iter().all(|code| self.axes.contains(code))
    }

    fn button(&self, number: usize, stick_on_z: bool) -> Option<Button> {
        // No driver of a gamepad uses the third code.
        let (code, only_counts) = (*self.buttons.get(number)?, self.buttons.contains(&(SOUTH + 2)));
        if only_counts && self.maker == MICROSOFT && !self.buttons.contains(&0x13b) {
            return COUNTED_XBOX.get(number).copied();
        }
        if only_counts && stick_on_z && self.has(RX_AND_RY) && !self.has(BRAKE_AND_GAS) {
            return COUNTED_PLAYSTATION.get(number).copied();
        }
        let is_swapped = matches!(code, 0x133 | 0x134) && !SONY_AND_NINTENDO.contains(&self.maker);
        BUTTONS.iter().find(|(own, _)| *own == if is_swapped { code ^ 7 } else { code }).map(|&(_, button)| button)
    }
}

impl Reading {
    /// An event is a time, a value, a kind and a number.
    fn take(&mut self, [.., low, high, kind, number]: [u8; 8], layout: &Layout) {
        let (value, number) = (f32::from(i16::from_ne_bytes([low, high])) / 32767.0, usize::from(number));
        // The top bit marks the events that report the initial state.
        match kind & 0x7f {
            1 if value > 0.0 => _ = self.down.insert(number),
            1 => _ = self.down.remove(&number),
            _ => self.axes.extend(layout.axes.get(number).map(|&code| (code, value))),
        }
        // Where a pad has both pairs, either may be its triggers. Those rest at the end of their travel.
        let [on_z, on_rx] = [Z_AND_RZ, RX_AND_RY].map(|pair| self.is_at_end(pair));
        if self.axes.len() == layout.axes.len() && layout.has(Z_AND_RZ) && layout.has(RX_AND_RY) && on_z != on_rx {
            self.stick_on_z.get_or_insert(on_rx);
        }
    }

    fn pair(&self, codes: [usize; 2]) -> Vec2 {
        codes.map(|code| self.axes.get(&code).copied().unwrap_or(0.0)).into()
    }

    fn is_at_end(&self, codes: [usize; 2]) -> bool {
        self.pair(codes).max_element() < -0.9
    }

    fn pad(&self, layout: &Layout) -> Gamepad {
        let has_pedals = layout.has(BRAKE_AND_GAS) && layout.has(Z_AND_RZ);
        let stick_on_z = has_pedals || self.stick_on_z.unwrap_or(!layout.has(RX_AND_RY));
        let (stick, triggers) = if stick_on_z { (Z_AND_RZ, RX_AND_RY) } else { (RX_AND_RY, Z_AND_RZ) };
        let triggers = if has_pedals { BRAKE_AND_GAS } else { triggers };
        let is_unsure = self.stick_on_z.is_none() && self.is_at_end(Z_AND_RZ) && self.is_at_end(RX_AND_RY);
        let (pulled, hat) = (if layout.has(triggers) { self.pair(triggers) } else { Vec2::ZERO }, self.pair(HAT));
        let on_axes = [
            (Button::LeftTrigger, pulled.x > 0.0),
            (Button::RightTrigger, pulled.y > 0.0),
            (Button::Left, hat.x < -0.5),
            (Button::Right, hat.x > 0.5),
            (Button::Up, hat.y < -0.5),
            (Button::Down, hat.y > 0.5),
        ];
        let mut pad = Gamepad::default();
        let look = if is_unsure { Vec2::ZERO } else { self.pair(stick) };
        pad.sticks = [self.pair(LEFT_STICK), look].map(|stick| Vec2::new(stick.x, -stick.y));
        pad.down.extend(self.down.iter().filter_map(|&number| layout.button(number, stick_on_z)));
        pad.down.extend(on_axes.into_iter().filter_map(|(button, is_down)| is_down.then_some(button)));
        pad
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn the_same_places_are_found_on_pads_of_different_makers() {
        // The numbers of the right stick's X, of the two triggers, and of the west, south and start buttons.
        for (name, maker, axes, keys, stick, triggers, buttons) in [
            ("Xbox", MICROSOFT, "3003f", "7cdb", 3, [2, 5], [2, 0, 7]),
            ("Xbox on Bluetooth", MICROSOFT, "30627", "7fff", 2, [5, 4], [3, 0, 11]),
            ("the first of those", MICROSOFT, "3003f", "3ff", 3, [2, 5], [2, 0, 7]),
            ("DualShock", 0x054c, "3003f", "7fdb", 3, [2, 5], [3, 0, 9]),
            ("one like it, with no driver", 0x146b, "3003f", "3fff", 2, [3, 4], [0, 1, 9]),
        ] {
            let layout = Layout::new(maker, &format!("{axes}\n"), &format!("{keys}000000000000 0 0 0 0\n"));
            // Until a pad's first report, the kernel may say that all its axes are at their ends.
            for is_silent in [false, true] {
                let mut reading = Reading::default();
                let mut after = |events: &[(u8, u8, i16)]| {
                    for &(kind, number, value) in events {
                        let [low, high] = value.to_ne_bytes();
                        reading.take([0, 0, 0, 0, low, high, kind, number], &layout);
                    }
                    let pad = reading.pad(&layout);
                    (pad.sticks, pad.down)
                };
                let rest = |kind, all: bool| {
                    let is_at_end = move |axis| triggers.contains(&axis) || all && axis < 6;
                    Vec::from_iter((0..8).map(|axis| (kind, axis, if is_at_end(axis) { -32767 } else { 0 })))
                };
                after(&rest(0x82, is_silent));
                assert_eq!(after(&rest(2, false)), ([Vec2::ZERO; 2], vec![]), "{name}");
                let moved = after(&[(2, 1, -32767), (2, stick, 32767), (2, triggers[1], 9), (2, 7, 32767), (1, 99, 1)]);
                assert_eq!(moved, ([Vec2::Y, Vec2::X], vec![Button::RightTrigger, Button::Down]), "{name}");
                for (number, button) in buttons.into_iter().zip([Button::West, Button::South, Button::Start]) {
                    assert_eq!(after(&[(1, number, 1)]).1[0], button, "{name}");
                    after(&[(1, number, 0)]);
                }
            }
        }
        assert_eq!(Layout::new(0, "0", "7cdb000000000000 0 0 0 0").buttons, Layout::xbox().buttons);
    }
}
