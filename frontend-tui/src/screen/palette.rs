//! The colours that a terminal has, and the nearest of them to any other.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gardariki_core::glam::Vec2;

use super::Colors;

pub type Rgb = [u8; 3];

/// A colour that the terminal can be told to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Color {
    /// How it looks.
    pub rgb: Rgb,
    /// Its place in the terminal's palette; without one it is sent as 24 bits.
    pub index: Option<u8>,
}

/// xterm's. Themes differ, but keep the greys in this order.
#[rustfmt::skip]
const BASIC: [Rgb; 16] = [
    [0, 0, 0], [205, 0, 0], [0, 205, 0], [205, 205, 0], [0, 0, 238], [205, 0, 205], [0, 205, 205], [200, 200, 200],
    [110, 110, 110], [255, 60, 60], [60, 255, 60], [255, 255, 60], [92, 92, 255], [255, 60, 255], [60, 255, 255],
    [255, 255, 255],
];

/// The 16, a cube of six levels, and 24 greys.
const PALETTE: [Rgb; 256] = {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let (mut palette, mut index) = ([[0; 3]; 256], 0);
    while index < 256 {
        palette[index] = match index {
            0..16 => BASIC[index],
            16..232 => [LEVELS[(index - 16) / 36], LEVELS[(index - 16) / 6 % 6], LEVELS[(index - 16) % 6]],
            _ => [8 + 10 * (index as u8 - 232); 3],
        };
        index += 1;
    }
    palette
};

impl Color {
    #[inline]
    pub fn indexed(index: u8) -> Self {
        Self { rgb: PALETTE[usize::from(index)], index: Some(index) }
    }

    /// Without colour, everything is black or white.
    #[inline]
    pub fn nearest(rgb: Rgb, colors: Colors) -> Self {
        static NEAREST: Memo = Memo::new();
        let search = |wanted| {
            let error = |index: &u8| match_error(wanted, Self::indexed(*index).rgb, colors);
            [around(wanted, colors).into_iter().min_by_key(error).unwrap_or(0), 0, 0]
        };
        match colors {
            Colors::Truecolor => Self { rgb, index: None },
            Colors::Indexed | Colors::Basic => Self::indexed(NEAREST.get(rgb, colors, search)[0]),
            Colors::None => Self::indexed(if luminance(rgb) < 128 { 0 } else { 15 }),
        }
    }
}

/// Remembers three bytes for each colour of six bits a channel, in each of the two palettes.
struct Memo([AtomicU32; 2 << 18]);

impl Memo {
    const fn new() -> Self {
        Self([const { AtomicU32::new(0) }; 2 << 18])
    }

    #[inline(always)]
    fn get(&self, rgb: Rgb, colors: Colors, search: impl FnOnce(Rgb) -> [u8; 3]) -> [u8; 3] {
        let key = rgb.iter().fold(usize::from(colors == Colors::Basic), |key, part| key << 6 | usize::from(part >> 2));
        if self.0[key].load(Relaxed) == 0 {
            std::hint::cold_path();
            let [a, b, c] = search(rgb.map(|channel| channel & 0xfc | channel >> 6));
            self.0[key].store(u32::from_le_bytes([a, b, c, 1]), Relaxed);
        }
        let [a, b, c, _] = self.0[key].load(Relaxed).to_le_bytes();
        [a, b, c]
    }
}

/// Two colours of a palette, and the quarters (0 to 2) of the first in a shade character that look most like `rgb`.
#[inline]
pub fn nearest_blend(rgb: Rgb, colors: Colors) -> (Color, Color, u8) {
    static BLENDS: Memo = Memo::new();
    // The search is slow, so it is made for fewer colours.
    let [first, second, quarters] =
        BLENDS.get([rgb[0] & 0xf8 | 4, rgb[1] & 0xf8 | 4, rgb[2] & 0xf8 | 4], colors, |wanted| {
            let parts = around(wanted, colors);
            let error = |&[first, second, quarters]: &[u8; 3]| {
                let (first, second) = (Color::indexed(first).rgb, Color::indexed(second).rgb);
                // The dots of a shade show, the more so the further apart their colours are.
                let grain = if quarters == 0 { 0 } else { 150 + difference(first, second) / 80 };
                // Olive dots on pink do not look brown, whatever their mean.
                let off_hue =
                    |rgb: Rgb| if colors == Colors::Basic { 0 } else { turned(wanted, rgb).powi(2) as u32 * 12 };
                let grain = grain + if quarters == 0 { 0 } else { off_hue(first) + off_hue(second) };
                match_error(wanted, mix(second, first, u32::from(quarters) * 64), colors) + grain
            };
            // Each colour alone, a quarter of each in each other, and each pair half and half.
            let distinct = |code: &usize| [code & 15 == code >> 4 & 15, true, code & 15 < code >> 4 & 15][code >> 8];
            let blends =
                (0..3 << 8).filter(distinct).map(|code| [parts[code & 15], parts[code >> 4 & 15], (code >> 8) as u8]);
            blends.min_by_key(error).unwrap_or_default()
        });
    (Color::indexed(first), Color::indexed(second), quarters)
}

/// The colours worth trying for `rgb`. Of 256, the first 16 vary with the theme, so these are the corners of the
/// cube's cell that holds it, and eight greys about as light.
fn around(rgb: Rgb, colors: Colors) -> [u8; 16] {
    if colors == Colors::Basic {
        return std::array::from_fn(|index| index as u8);
    }
    let [red, green, blue] = rgb.map(|channel| (channel.saturating_sub(55) / 40).min(4));
    let darkest_grey = (luminance(rgb) / 10).saturating_sub(4).min(16);
    std::array::from_fn(|index| match index as u8 {
        corner @ 0..8 => 16 + 36 * (red + (corner & 1)) + 6 * (green + (corner >> 1 & 1)) + blue + (corner >> 2),
        grey => 232 + darkest_grey + (grey - 8),
    })
}

/// How badly `offered` stands in for `wanted`. Palettes have few dull colours, and a wall looks far better in grey
/// than in patches of olive and purple, so losing colour costs less than gaining it or changing its hue.
fn match_error(wanted: Rgb, offered: Rgb, colors: Colors) -> u32 {
    let ((light, hue), (offered_light, offered_hue)) = (split(wanted), split(offered));
    let (gained, turned) = ((offered_hue - hue).dot(hue.normalize_or(Vec2::X)), turned(wanted, offered));
    let gained_weight = if gained > 0.0 { 8.0 } else { 4.0 };
    // Among 256 there is always a grey of the right lightness to fall back on.
    let turned_weight = if colors == Colors::Basic { 10.0 } else { 60.0 };
    (16.0 * (light - offered_light).powi(2) + gained_weight * gained * gained + turned_weight * turned * turned) as u32
}

/// A colour's lightness, and its hue as far from grey as it is strong.
fn split(rgb: Rgb) -> (f32, Vec2) {
    let light = f32::from(luminance(rgb));
    (light, Vec2::new(f32::from(rgb[0]) - light, (f32::from(rgb[2]) - light) * 0.8))
}

/// How much of `offered` is of another hue than `wanted`.
fn turned(wanted: Rgb, offered: Rgb) -> f32 {
    split(offered).1.perp_dot(split(wanted).1.normalize_or(Vec2::X))
}

#[inline]
pub fn luminance([red, green, blue]: Rgb) -> u8 {
    ((u32::from(red) * 77 + u32::from(green) * 150 + u32::from(blue) * 29) >> 8) as u8
}

/// The squared distance, weighted as the eye sees it: ten for one step of grey.
#[inline]
pub fn difference(a: Rgb, b: Rgb) -> u32 {
    let square = |channel: usize| u32::from(a[channel].abs_diff(b[channel])).pow(2);
    3 * square(0) + 5 * square(1) + 2 * square(2)
}

/// `share` is in 256ths.
#[inline]
pub fn mix(from: Rgb, to: Rgb, share: u32) -> Rgb {
    let channel = |i: usize| ((u32::from(from[i]) * (256 - share) + u32::from(to[i]) * share) >> 8) as u8;
    [channel(0), channel(1), channel(2)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_256_colours_only_the_fixed_240_are_used_and_each_finds_itself() {
        for index in 0..=255 {
            let rgb = Color::indexed(index).rgb;
            let found = Color::nearest(rgb, Colors::Indexed);
            assert!(found.index >= Some(16), "{index}");
            assert!(index < 16 || difference(found.rgb, rgb) <= 160, "{index} became {found:?}");
        }
    }

    #[test]
    fn browns_turn_neither_olive_nor_pink_in_256_colours() {
        for (red, share) in (60..200).step_by(7).flat_map(|red| [55, 65, 75].map(|share| (red, share))) {
            let brown = [red, red * (100 + share) / 200, red * share / 100].map(|channel: u32| channel as u8);
            let (first, second, quarters) = nearest_blend(brown, Colors::Indexed);
            let shown = [Color::nearest(brown, Colors::Indexed), second, if quarters == 0 { second } else { first }];
            for [red, green, blue] in shown.map(|color| color.rgb) {
                assert!(red == blue || red > green && green > blue, "{brown:?} became {:?}", [red, green, blue]);
            }
        }
    }

    #[test]
    fn greys_stay_grey_in_sixteen_colours() {
        for grey in 0..=255 {
            let (first, second, quarters) = nearest_blend([grey; 3], Colors::Basic);
            let seen = mix(second.rgb, first.rgb, u32::from(quarters) * 64);
            assert!(seen.iter().all(|&channel| channel == seen[0] && channel.abs_diff(grey) < 22), "{grey}: {seen:?}");
        }
    }
}
