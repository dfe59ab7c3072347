//! Escape codes, spelled out quickly.

use super::palette::Color;

/// The bytes of one cell. A large frame has 60,000 numbers, which `write!` would take milliseconds over.
pub struct Codes {
    bytes: [u8; 64],
    length: usize,
}

impl Codes {
    #[inline(always)]
    pub fn new() -> Self {
        Self { bytes: [0; 64], length: 0 }
    }

    /// The codes so far, and then the cell's character.
    #[inline(always)]
    pub fn finish(&mut self, letter: char) -> &[u8] {
        self.length += letter.encode_utf8(&mut self.bytes[self.length..]).len();
        &self.bytes[..self.length]
    }

    #[inline(always)]
    pub fn add<const N: usize>(&mut self, bytes: &[u8; N]) -> &mut Self {
        self.bytes[self.length..][..N].copy_from_slice(bytes);
        self.length += N;
        self
    }

    /// A number below 1,000, and a semicolon.
    #[inline(always)]
    pub fn number(&mut self, number: usize) -> &mut Self {
        let digits = [number / 100, number / 10 % 10, number % 10].map(|digit| b'0' + digit as u8);
        let zeros = usize::from(number < 100) + usize::from(number < 10);
        self.add(&(u32::from_le_bytes([digits[0], digits[1], digits[2], b';']) >> (8 * zeros)).to_le_bytes());
        self.length -= zeros;
        self
    }

    #[inline(always)]
    pub fn color(&mut self, color: Option<Color>, base: usize) -> &mut Self {
        let Some(Color { rgb: [red, green, blue], index }) = color else { return self };
        match index.map(usize::from) {
            Some(index @ 0..8) => self.number(base + index),
            Some(index @ 8..16) => self.number(base + 52 + index),
            Some(index) => self.number(base + 8).add(b"5;").number(index),
            None => self.number(base + 8).add(b"2;").number(red.into()).number(green.into()).number(blue.into()),
        }
    }

    /// Puts a sequence's last byte in place of the last semicolon.
    pub fn end(&mut self, last: u8) {
        self.bytes[self.length - 1] = last;
    }
}
