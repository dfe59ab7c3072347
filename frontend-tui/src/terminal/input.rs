//! The bytes that a terminal sends, read as keys, mouse reports and replies.

use gardariki_core::controls::Key;

/// Only a terminal with the kitty keyboard protocol tells these apart; any other sends presses alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Press,
    Repeat,
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEvent {
    /// Named by the character that it types without Shift.
    pub key: Key,
    /// The character that it types, with Shift applied.
    pub typed: Option<char>,
    pub stroke: Stroke,
    pub shift: bool,
    pub control: bool,
}

impl KeyEvent {
    pub fn press(key: Key) -> Self {
        Self { key, typed: None, stroke: Stroke::Press, shift: false, control: false }
    }

    pub fn typing(letter: char) -> Self {
        let key = Key::Char(letter.to_ascii_lowercase());
        Self { typed: Some(letter), shift: letter.is_ascii_uppercase(), ..Self::press(key) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MouseAction {
    Down(Key),
    Drag(Key),
    Up(Key),
    /// Notches away from the user.
    Wheel(i8),
}

/// Columns and rows count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MouseEvent {
    pub action: MouseAction,
    pub column: u16,
    pub row: u16,
}

/// An answer to one of our queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The cursor's column, from zero.
    Cursor(u16),
    /// The terminal will report key releases.
    Releases,
    /// The terminal kept a 24-bit colour.
    Truecolor,
    /// The terminal's own background is light.
    LightBackground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    FocusLost,
    Reply(Reply),
}

/// No sequence that we understand is longer; one that is gets dropped.
const LONGEST_SEQUENCE: usize = 256;
const ESC: u8 = 0x1b;

/// Collects bytes, which a network may split anywhere, into whole sequences.
#[derive(Default)]
pub struct Parser {
    pending: Vec<u8>,
}

impl Parser {
    pub fn feed(&mut self, bytes: &[u8], mut emit: impl FnMut(Input)) {
        self.pending.extend_from_slice(bytes);
        let mut rest = &self.pending[..];
        while let Some((length, input)) = sequence(rest) {
            input.map(&mut emit);
            rest = &rest[length..];
        }
        let kept = if rest.len() > LONGEST_SEQUENCE { 0 } else { rest.len() };
        self.pending.drain(..self.pending.len() - kept);
    }

    /// Whether what is pending may be a key by itself (Escape, or Alt with a letter), which only silence can show.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.pending[..], [ESC] | [ESC, _])
    }

    /// Ends the wait for more.
    pub fn give_up(&mut self) -> Option<Input> {
        (std::mem::take(&mut self.pending) == [ESC]).then(|| Input::Key(KeyEvent::press(Key::Escape)))
    }
}

/// The length and meaning of the first sequence, or `None` if it is not whole yet.
fn sequence(bytes: &[u8]) -> Option<(usize, Option<Input>)> {
    let key = |key| Some(Input::Key(KeyEvent::press(key)));
    Some(match *bytes {
        [] | [ESC] | [ESC, b'O'] => return None,
        [ESC, b'[', b'M', button, column, row, ..] => {
            let [button, column, row] = [button, column, row].map(|byte| u32::from(byte.saturating_sub(32)));
            (6, mouse(if button & 0x43 == 3 { 0 } else { button }, column, row, button & 0x63 == 3))
        }
        [ESC, b'[', b'[', letter, ..] => (4, key(Key::F(letter.wrapping_sub(b'@')))),
        [ESC, b'[', b'M' | b'[', ..] => return None,
        [ESC, b'[', ref rest @ ..] => {
            let end = rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            // A control character cuts a sequence short, and still counts: Ctrl-C must always work.
            if rest[end] < 0x20 { (2 + end, None) } else { (3 + end, control_sequence(&rest[..end], rest[end])) }
        }
        [ESC, b'O', last, ..] => (3, lettered_key(last).and_then(key)),
        [ESC, b'P' | b']', ref rest @ ..] => {
            let end = rest.iter().position(|&byte| byte < 0x20)?;
            let terminator = match rest[end..] {
                [ESC] => return None,
                [ESC, b'\\', ..] => 2,
                [0x07, ..] => 1,
                _ => 0,
            };
            (2 + end + terminator, string_reply(&String::from_utf8_lossy(&rest[..end])).map(Input::Reply))
        }
        [ESC, ..] => (1, key(Key::Escape)),
        [b'\r' | b'\n', ..] => (1, key(Key::Enter)),
        [b'\t', ..] => (1, key(Key::Tab)),
        [0x08 | 0x7f, ..] => (1, key(Key::Backspace)),
        [byte @ ..0x20, ..] => {
            let letter = char::from(byte + 0x40).to_ascii_lowercase();
            (1, Some(Input::Key(KeyEvent { control: true, ..KeyEvent::press(Key::Char(letter)) })))
        }
        [first, ..] => {
            let length = first.leading_ones().clamp(1, 4) as usize;
            match str::from_utf8(&bytes[..length.min(bytes.len())]) {
                Ok(text) => (length, text.chars().next().map(|letter| Input::Key(KeyEvent::typing(letter)))),
                Err(error) => (error.error_len()?, None),
            }
        }
    })
}

fn lettered_key(letter: u8) -> Option<Key> {
    Some(match letter {
        b'A' => Key::Up,
        b'B' => Key::Down,
        b'C' => Key::Right,
        b'D' => Key::Left,
        b'H' => Key::Home,
        b'F' => Key::End,
        b'Z' => Key::Tab,
        b'P'..=b'S' => Key::F(letter - b'O'),
        _ => return None,
    })
}

fn numbered_key(number: u32) -> Option<Key> {
    Some(match number {
        1 | 7 => Key::Home,
        4 | 8 => Key::End,
        5 => Key::PageUp,
        6 => Key::PageDown,
        11..=15 => Key::F(number as u8 - 10),
        17..=21 => Key::F(number as u8 - 11),
        23 | 24 => Key::F(number as u8 - 12),
        _ => return None,
    })
}

/// The kitty protocol names a key by its character, and keys without one from Unicode's private area.
fn kitty_key(code: u32) -> Option<Key> {
    Some(match code {
        9 => Key::Tab,
        13 | 57414 => Key::Enter,
        27 => Key::Escape,
        127 => Key::Backspace,
        57399..=57408 => Key::Char(char::from_digit(code - 57399, 10)?),
        57412 => Key::Char('-'),
        57413 => Key::Char('+'),
        57417..=57420 => [Key::Left, Key::Right, Key::Up, Key::Down][code as usize - 57417],
        57441 | 57447 => Key::Shift,
        57442 | 57448 => Key::Control,
        57443 | 57449 => Key::Alt,
        0..32 | 57344..=63743 => return None,
        _ => Key::Char(char::from_u32(code)?),
    })
}

fn control_sequence(parameters: &[u8], last: u8) -> Option<Input> {
    let parameters = str::from_utf8(parameters).ok()?;
    let numbers = parameters.trim_start_matches(['<', '?']);
    let part = |index, sub| numbers.split(';').nth(index)?.split(':').nth(sub)?.parse::<u32>().ok();
    let key = match (parameters.chars().next(), last) {
        (Some('<'), b'M' | b'm') => return mouse(part(0, 0)?, part(1, 0)?, part(2, 0)?, last == b'm'),
        (Some('?'), b'u') => return (part(0, 0)? & 2 != 0).then_some(Input::Reply(Reply::Releases)),
        (Some('<' | '?'), _) => return None,
        (_, b'R') => return Some(Input::Reply(Reply::Cursor(part(1, 0)?.saturating_sub(1).try_into().ok()?))),
        (None, b'O') => return Some(Input::FocusLost),
        // On a layout without Latin letters, the key in the same place on a US one serves.
        (_, b'u') => kitty_key(part(0, 2).filter(|_| part(0, 0) > Some(0x7f)).or(part(0, 0))?)?,
        (_, b'~') => numbered_key(part(0, 0)?)?,
        _ => lettered_key(last)?,
    };
    let modifiers = part(1, 0).unwrap_or(1).saturating_sub(1);
    let stroke = match part(1, 1) {
        Some(2) => Stroke::Repeat,
        Some(3) => Stroke::Release,
        _ => Stroke::Press,
    };
    let typed = if let Key::Char(letter) = key { part(0, 1).and_then(char::from_u32).or(Some(letter)) } else { None };
    let shift = modifiers & 1 != 0 || last == b'Z';
    Some(Input::Key(KeyEvent { key, typed, stroke, shift, control: modifiers & 4 != 0 }))
}

fn mouse(code: u32, column: u32, row: u32, released: bool) -> Option<Input> {
    let button = [Key::MouseLeft, Key::MouseMiddle, Key::MouseRight].get(code as usize & 3).copied();
    let action = match code & !0x1c {
        64 => MouseAction::Wheel(1),
        65 => MouseAction::Wheel(-1),
        66.. => return None,
        _ if released => MouseAction::Up(button?),
        32.. => MouseAction::Drag(button?),
        _ => MouseAction::Down(button?),
    };
    let from_zero = |number: u32| u16::try_from(number.saturating_sub(1)).ok();
    Some(Input::Mouse(MouseEvent { action, column: from_zero(column)?, row: from_zero(row)? }))
}

fn string_reply(text: &str) -> Option<Reply> {
    if let Some(channels) = text.strip_prefix("11;rgb:") {
        let green = u8::from_str_radix(channels.split('/').nth(1)?.get(..1)?, 16).ok()?;
        return (green >= 8).then_some(Reply::LightBackground);
    }
    (text.starts_with("1$r") && text.replace(':', ";").contains(";1;2;3")).then_some(Reply::Truecolor)
}

#[cfg(test)]
mod tests {
    use gardariki_core::math::Random;

    use super::*;

    fn parse(bytes: &[u8], piece: usize) -> Vec<Input> {
        let (mut parser, mut inputs) = (Parser::default(), Vec::new());
        bytes.chunks(piece).for_each(|piece| parser.feed(piece, |input| inputs.push(input)));
        inputs.extend(parser.give_up());
        inputs
    }

    #[test]
    fn keys_mouse_and_replies_share_a_stream_however_it_is_split() {
        let bytes =
            "W\x1b[12;40R\x1bOD\x1b[<32;5;6Mé\x1b[?15u\x1bP1$r0;48:2::1:2:3m\x1b\\\x1b]11;rgb:ff/ff/dd\x07\x1b[15~\x1b";
        let expected = [
            Input::Key(KeyEvent::typing('W')),
            Input::Reply(Reply::Cursor(39)),
            Input::Key(KeyEvent::press(Key::Left)),
            Input::Mouse(MouseEvent { action: MouseAction::Drag(Key::MouseLeft), column: 4, row: 5 }),
            Input::Key(KeyEvent::typing('é')),
            Input::Reply(Reply::Releases),
            Input::Reply(Reply::Truecolor),
            Input::Reply(Reply::LightBackground),
            Input::Key(KeyEvent::press(Key::F(5))),
            Input::Key(KeyEvent::press(Key::Escape)),
        ];
        for piece in 1..bytes.len() {
            assert_eq!(parse(bytes.as_bytes(), piece), expected, "in pieces of {piece}");
        }
    }

    #[test]
    fn the_kitty_protocol_gives_releases_shifted_characters_and_the_us_layout() {
        let expected = [
            KeyEvent { stroke: Stroke::Release, ..KeyEvent::typing('w') },
            KeyEvent { typed: Some('?'), shift: true, ..KeyEvent::press(Key::Char('/')) },
            KeyEvent { stroke: Stroke::Repeat, ..KeyEvent::press(Key::Up) },
            KeyEvent::typing('w'),
        ];
        assert_eq!(parse(b"\x1b[119;1:3u\x1b[47:63;2u\x1b[1;1:2A\x1b[1094::119u", 99), expected.map(Input::Key));
    }

    #[test]
    fn ctrl_c_gets_through_after_any_noise() {
        let interrupt = Input::Key(KeyEvent { control: true, ..KeyEvent::press(Key::Char('c')) });
        let mut random = Random::new(1);
        let alphabet = b"\x1b\x1b[[O]P<?;:019Mmu~R \xc3\xf0\x80";
        for _ in 0..2000 {
            let mut bytes: Vec<u8> = (0..random.below(40)).map(|_| alphabet[random.below(alphabet.len())]).collect();
            bytes.extend([3; 4]);
            assert_eq!(parse(&bytes, 7).last(), Some(&interrupt), "{bytes:?}");
        }
    }
}
