//! A picture as character cells: for each cell, the character and the two colours that come nearest.

use super::{
    Colors, Glyphs,
    grid::{Area, Cell, Content, Grid},
    palette::{Color, Rgb, difference, luminance, mix, nearest_blend},
};
use crate::render::Picture;

/// From no ink to the most. It has none of the strokes that draw edges, so that those stand out.
const RAMP: [char; 8] = [' ', '.', ':', ';', '+', '*', '#', '@'];
/// The third shade, `▓`, is the first with its colours swapped.
pub(super) const SHADES: [Content; 2] = [Content::Shade('░', 64), Content::Shade('▒', 128)];
/// Thresholds in sixteenths. Fixed to the screen, since a pattern that changed would have to be sent again.
const DITHER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// On a screen with more cells, half blocks get one sample a pixel instead of four.
const MOST_CELLS_SUPERSAMPLED: usize = 6_000;

impl Glyphs {
    /// The columns and rows of pixels in a cell.
    fn layout(self) -> (usize, usize) {
        match self {
            Self::Half => (1, 2),
            Self::Quadrants => (2, 2),
            Self::Sextants => (2, 3),
            Self::Ascii => (1, 1),
        }
    }

    #[inline]
    pub(super) fn pixels(self) -> u32 {
        (self.layout().0 * self.layout().1) as u32
    }

    #[inline]
    pub(super) fn full_mask(self) -> u8 {
        (1 << self.pixels()) - 1
    }

    /// The size of the picture to draw for an area.
    pub fn picture_size(self, area: Area) -> (usize, usize) {
        let (across, down) = match self {
            Self::Half if area.columns * area.rows > MOST_CELLS_SUPERSAMPLED => (1, 2),
            Self::Sextants => (2, 3),
            _ => (2, 4),
        };
        (area.columns * across, area.rows * down)
    }

    /// The samples of that picture, across and down, that a line must cover to show.
    pub fn pixel_size(self, area: Area) -> (usize, usize) {
        let (width, height) = self.picture_size(area);
        let (across, down) = if self == Self::Ascii { (2, 4) } else { self.layout() };
        (width / area.columns / across, height / area.rows / down)
    }

    #[inline]
    pub(super) fn block(self, mask: u8) -> char {
        const QUADRANTS: [char; 16] = [' ', '▘', '▝', '▀', '▖', '▌', '▞', '▛', '▗', '▚', '▐', '▜', '▄', '▙', '▟', '█'];
        match (self, mask) {
            (Self::Ascii, _) | (_, 0) => ' ',
            (Self::Half, _) => [' ', '▀', '▄', '█'][usize::from(mask & 3)],
            (Self::Quadrants, _) => QUADRANTS[usize::from(mask & 15)],
            // Unicode's sextants are in the order of their masks, less the three that it already had.
            (Self::Sextants, 21) => '▌',
            (Self::Sextants, 42) => '▐',
            (Self::Sextants, 63..) => '█',
            (Self::Sextants, _) => {
                char::from_u32(0x1faff + u32::from(mask - u8::from(mask > 21) - u8::from(mask > 42))).unwrap_or(' ')
            }
        }
    }
}

impl Grid {
    /// Shows a picture of [`Glyphs::picture_size`] in an area.
    pub fn paint(&mut self, area: Area, picture: &Picture) {
        if area.columns * area.rows == 0 {
            return;
        }
        let (across, down) = self.style.glyphs.layout();
        let samples = (picture.width / area.columns, picture.height / area.rows);
        let (wide, high) = (samples.0 / across, samples.1 / down);
        let mut pixels = [[0; 3]; 6];
        for row in 0..area.rows {
            for column in 0..area.columns {
                let corner = row * samples.1 * picture.width + column * samples.0;
                for (y, line) in pixels.chunks_exact_mut(across).take(down).enumerate() {
                    for (x, pixel) in line.iter_mut().enumerate() {
                        *pixel = picture.mean(corner + y * high * picture.width + x * wide, wide, high);
                    }
                }
                let pixels = &pixels[..across * down];
                self.cells[(area.row + row) * self.columns + area.column + column] = match self.style.colors {
                    _ if self.style.glyphs == Glyphs::Ascii => self.ascii(pixels[0], picture, corner),
                    Colors::None => self.dithered(pixels, column * across, row * down),
                    Colors::Truecolor => two_colors(pixels, Colors::Truecolor),
                    colors if self.style.console => on_dark(blocks_or_shade(pixels, colors), self.style.glyphs),
                    colors => blocks_or_shade(pixels, colors),
                };
            }
        }
    }

    fn ink(&self, rgb: Rgb) -> u8 {
        if self.style.light_background { 255 - luminance(rgb) } else { luminance(rgb) }
    }

    fn ascii(&self, rgb: Rgb, picture: &Picture, corner: usize) -> Cell {
        let marked = |bit: usize| u8::from(picture.edges[corner + bit / 2 * picture.width + bit % 2]) << bit;
        let stroke = stroke((0..8).map(marked).sum());
        let (white, black) = (Color::indexed(15), Color::indexed(0));
        if matches!(self.style.colors, Colors::Truecolor | Colors::Indexed) {
            let background = Color::nearest(rgb, self.style.colors);
            let foreground = Color::indexed(if luminance(rgb) < 70 { 247 } else { 16 });
            let drawn = |letter| Cell { content: Content::Shade(letter, 100), foreground, background };
            return stroke.map_or(Cell::flat(background), drawn);
        }
        // Ink is spared in the middle tones, or the strokes would drown. Floors get more than any wall but a lit one.
        let step = (usize::from(self.ink(rgb)).pow(2) * RAMP.len()) >> 16;
        let is_floor = picture.facings[corner + 2 * picture.width].normal().y > 0.7;
        let step = if is_floor {
            step.clamp(2, 4)
        } else if step < 5 {
            step.min(1)
        } else {
            step
        };
        let letter = stroke.unwrap_or(RAMP[step]);
        // Each stroke is given a cover of its own, so that the encoder never takes one for another.
        let cover = if stroke.is_some() { 130 + letter as u8 } else { (step * 22) as u8 };
        let brightest = u32::from(rgb.into_iter().max().unwrap_or(0)).max(1);
        let foreground = match self.style.colors {
            Colors::None => white,
            colors => Color::nearest(rgb.map(|channel| (u32::from(channel) * 220 / brightest) as u8), colors),
        };
        if letter == ' ' {
            return Cell::flat(black);
        }
        Cell { content: Content::Shade(letter, cover), foreground, background: black }
    }

    fn dithered(&self, pixels: &[Rgb], x: usize, y: usize) -> Cell {
        let across = self.style.glyphs.layout().0;
        let lit = |(i, &rgb): (usize, &Rgb)| {
            u8::from(self.ink(rgb) > DITHER[(y + i / across) % 4][(x + i % across) % 4] * 12 + 40) << i
        };
        match pixels.iter().enumerate().map(lit).sum() {
            0 => Cell::flat(Color::indexed(0)),
            mask => {
                Cell { content: Content::Blocks(mask), foreground: Color::indexed(15), background: Color::indexed(0) }
            }
        }
    }
}

/// The character that follows the marked samples of a cell two wide and four high, if they make a line.
fn stroke(marks: u8) -> Option<char> {
    let points = || (0..8).filter(|bit| marks >> bit & 1 == 1).map(|bit| ((bit % 2) as f32, (bit / 2) as f32));
    let count = marks.count_ones() as f32;
    let mean = points().fold((0.0, 0.0), |sum, (x, y)| (sum.0 + x / count, sum.1 + y / count));
    let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
    for (x, y) in points().map(|(x, y)| (x - mean.0, y - mean.1)) {
        (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
    }
    Some(match marks.count_ones() {
        0 | 1 => return None,
        2 if xx == 0.0 => return None,
        _ if yy <= xx * 1.1 && mean.1 > 2.2 => '_',
        _ if yy <= xx * 1.1 => '-',
        _ if xy > 0.7 => '\\',
        _ if xy < -0.7 => '/',
        _ if [3, 12, 48, 192].iter().filter(|&&row| marks & row == row).count() > 1 => '=',
        _ => '|',
    })
}

/// Splits the pixels at the middle of the channel in which they differ most.
#[inline]
fn two_colors(pixels: &[Rgb], colors: Colors) -> Cell {
    let (mask, first, second) = if let &[top, bottom] = pixels {
        (1, top, bottom)
    } else {
        let range = |channel: usize| {
            let (low, high) =
                pixels.iter().fold((255, 0), |(low, high), p| (p[channel].min(low), p[channel].max(high)));
            (high - low, channel, low.midpoint(high))
        };
        let (_, channel, middle) = range(0).max(range(1)).max(range(2));
        let mask = pixels.iter().enumerate().map(|(i, pixel)| u8::from(pixel[channel] > middle) << i).sum();
        (mask, mean(pixels, if mask == 0 { !0 } else { mask }), mean(pixels, !mask))
    };
    let (foreground, background) = (Color::nearest(first, colors), Color::nearest(second, colors));
    if foreground == background {
        return Cell::flat(background);
    }
    Cell { content: Content::Blocks(mask), foreground, background }
}

#[inline(always)]
fn mean(pixels: &[Rgb], mask: u8) -> Rgb {
    /// 65,536 over each count, rounded up.
    const SHARES: [u32; 7] = [0, 65_536, 32_768, 21_846, 16_384, 13_108, 10_923];
    let (mut sum, mut count) = ([0; 3], 0);
    for (i, pixel) in pixels.iter().enumerate() {
        let chosen = mask >> i & 1;
        (0..3).for_each(|channel| sum[channel] += u32::from(pixel[channel] * chosen));
        count += usize::from(chosen);
    }
    let channel = |i: usize| ((sum[i] * SHARES[count]) >> 16) as u8;
    [channel(0), channel(1), channel(2)]
}

/// Sixteen colours have only four greys, and 256 have no browns, so a cell without an edge may trade its pixels for
/// a shade that mixes two colours.
#[inline]
fn blocks_or_shade(pixels: &[Rgb], colors: Colors) -> Cell {
    let blocks = two_colors(pixels, colors);
    let (foreground, background, quarters) = nearest_blend(mean(pixels, !0), colors);
    let blend = mix(background.rgb, foreground.rgb, u32::from(quarters) * 64);
    let Content::Blocks(mask) = blocks.content else { return blocks };
    let block = |i: usize| if mask >> i & 1 == 1 { blocks.foreground.rgb } else { blocks.background.rgb };
    let gain = |(i, &pixel): (usize, &Rgb)| difference(pixel, blend) as i32 - difference(pixel, block(i)) as i32;
    match quarters {
        _ if mask != 0 && pixels.iter().enumerate().map(gain).sum::<i32>() > 0 => blocks,
        0 => Cell::flat(background),
        _ => Cell { content: SHADES[usize::from(quarters - 1)], foreground, background },
    }
}

/// The same cell of sixteen colours, or the nearest, with one of the eight dark ones behind it.
fn on_dark(cell: Cell, glyphs: Glyphs) -> Cell {
    let is_bright = |color: Color| color.index >= Some(8);
    let Cell { content, foreground, background } = cell;
    let swapped = match content {
        _ if !is_bright(background) => return cell,
        _ if is_bright(foreground) => Content::Blocks(glyphs.full_mask()),
        Content::Blocks(mask) => Content::Blocks(glyphs.full_mask() ^ mask),
        Content::Shade(_, ..128) => Content::Shade('▓', 192),
        other => other,
    };
    let behind = if is_bright(foreground) { Color::indexed(0) } else { foreground };
    Cell { content: swapped, foreground: background, background: behind }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sextants_have_the_code_points_that_unicode_gives_them() {
        let blocks = [1, 20, 22, 41, 43, 62].map(|mask| Glyphs::Sextants.block(mask) as u32);
        assert_eq!(blocks, [0x1fb00, 0x1fb13, 0x1fb14, 0x1fb27, 0x1fb28, 0x1fb3b]);
    }

    #[test]
    fn strokes_follow_their_marks() {
        let strokes = [0b0101_0101, 0b1100_0000, 0b0000_1100, 0b1010_0101, 0b0101_1010, 0b1].map(stroke);
        assert_eq!(strokes, [Some('|'), Some('_'), Some('-'), Some('\\'), Some('/'), None]);
    }
}
