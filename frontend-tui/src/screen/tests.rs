//! The encoder's bytes, read back by a terminal emulator.

use gardariki_core::math::Random;

use super::{grid::Content, palette::Color, *};
use crate::render::Picture;

const SIZE: (usize, usize) = (40, 12);

fn styles() -> impl Iterator<Item = Style> {
    let glyphs = [Glyphs::Half, Glyphs::Quadrants, Glyphs::Sextants, Glyphs::Ascii];
    let colors = [Colors::Truecolor, Colors::Indexed, Colors::Basic, Colors::None];
    colors
        .into_iter()
        .flat_map(move |colors| glyphs.map(|glyphs| Style { colors, glyphs, light_background: false, console: false }))
}

fn emulator() -> vt100::Parser {
    let side = |cells: usize| (cells as u16).try_into().unwrap();
    vt100::Parser::new(side(SIZE.1), side(SIZE.0), 0)
}

/// Gradients with noise on them, and a line of text, both shifted by `time`.
fn scene(style: Style, time: usize) -> Grid {
    let (mut grid, mut picture, mut random) = (Grid::new(SIZE, style), Picture::default(), Random::new(time as u64));
    picture.clear(style.glyphs.picture_size(grid.area()), 0);
    for (index, color) in picture.colors.iter_mut().enumerate() {
        let (x, y) = (index % picture.width + time * 5, index / picture.width);
        *color = u32::from_le_bytes([x * 3, y * 4, x + y, 0].map(|part| (part % 200 + random.below(56)) as u8));
        picture.edges[index] = x % 16 == 0;
    }
    grid.paint(grid.area(), &picture);
    grid.write(time % 7, 3, "word 語é", Ink::Plain);
    grid.write(8, 3, "x", Ink::Accent);
    grid
}

/// Asserts that every pixel and letter of the grid is on the screen.
fn assert_shows(screen: &vt100::Screen, grid: &Grid) {
    let code = |color: Color| match color.index {
        _ if grid.style.colors == Colors::None => vt100::Color::Default,
        Some(index) => vt100::Color::Idx(index),
        None => vt100::Color::Rgb(color.rgb[0], color.rgb[1], color.rgb[2]),
    };
    let look = |color| match color {
        vt100::Color::Idx(index) => Some(Color::indexed(index).rgb),
        vt100::Color::Rgb(red, green, blue) => Some([red, green, blue]),
        vt100::Color::Default => None,
    };
    for (index, cell) in grid.cells.iter().enumerate() {
        let seen = screen.cell((index / SIZE.0) as u16, (index % SIZE.0) as u16).unwrap();
        let letter = seen.contents().chars().next().unwrap_or(' ');
        let place = format!("cell {index} in {:?}: {cell:?} shows as {seen:?}", grid.style);
        match cell.content {
            Content::Blocks(mask) => {
                let glyphs = grid.style.glyphs;
                let seen_mask = (0..=glyphs.full_mask()).find(|&mask| glyphs.block(mask) == letter).expect(&place);
                assert!(grid.style.colors != Colors::None || seen_mask == mask, "{place}");
                for bit in 0..glyphs.pixels() {
                    let wanted = if mask >> bit & 1 == 1 { cell.foreground } else { cell.background };
                    let shown = if seen_mask >> bit & 1 == 1 { seen.fgcolor() } else { seen.bgcolor() };
                    assert_eq!(look(shown), look(code(wanted)), "{place}");
                }
            }
            Content::Shade(wanted, _) | Content::Text(wanted) => {
                assert_eq!((letter, seen.bgcolor()), (wanted, code(cell.background)), "{place}");
                assert!(wanted == ' ' || seen.fgcolor() == code(cell.foreground), "{place}");
            }
            Content::Tail(_) | Content::Unknown => assert!(seen.is_wide_continuation(), "{place}"),
        }
    }
}

#[test]
fn motion_keeps_to_the_budget_and_rest_makes_the_screen_exact_and_then_silent() {
    for style in styles() {
        for budget in [600, 3000, 1 << 20] {
            let (mut encoder, mut terminal) = (Encoder::default(), emulator());
            for time in 0..100 {
                let bytes = encoder.encode(&scene(style, time.min(10)), budget);
                assert!(bytes.len() <= budget + 60, "{} bytes of {budget} in {style:?}", bytes.len());
                assert!(style.glyphs != Glyphs::Ascii || bytes.is_ascii());
                terminal.process(bytes);
                assert!(terminal.screen().contents().contains("wor") || time % 7 > 5, "text waited for the picture");
                if time > 10 && encoder.is_settled() {
                    break;
                }
            }
            assert!(encoder.is_settled(), "{style:?} at {budget}");
            assert_shows(terminal.screen(), &scene(style, 10));
            assert_eq!(encoder.encode(&scene(style, 10), budget), b"");
        }
    }
}

#[test]
fn one_changed_letter_costs_a_few_bytes() {
    for style in styles() {
        let (mut encoder, mut grid) = (Encoder::default(), scene(style, 0));
        encoder.encode(&grid, 1 << 20);
        grid.write(1, 3, "a", Ink::Plain);
        assert!((1..32).contains(&encoder.encode(&grid, 1 << 20).len()), "{style:?}");
    }
}

#[test]
fn control_characters_in_text_are_shown_and_not_obeyed() {
    let mut grid = Grid::new(SIZE, styles().next().unwrap());
    grid.write(0, 0, "a\x1b]0;title\x07\r\n\u{9b}2J\u{202e}b", Ink::Plain);
    let mut terminal = emulator();
    terminal.process(Encoder::default().encode(&grid, 1 << 20));
    assert!(terminal.screen().contents().starts_with("a?]0;title????2J?b"));
}

#[test]
fn the_linux_console_is_sent_only_what_it_can_show() {
    for glyphs in [Glyphs::Half, Glyphs::Ascii] {
        let grid = scene(Style { colors: Colors::Basic, glyphs, light_background: false, console: true }, 1);
        let (mut encoder, mut terminal) = (Encoder::default(), emulator());
        (0..40).for_each(|_| terminal.process(encoder.encode(&grid, 600)));
        assert!(encoder.is_settled());
        for (index, cell) in grid.cells.iter().enumerate() {
            let shown = terminal.screen().cell((index / SIZE.0) as u16, (index % SIZE.0) as u16).unwrap();
            assert!(matches!(shown.bgcolor(), vt100::Color::Idx(0..8) | vt100::Color::Default), "{cell:?}");
            if let (Content::Blocks(1..) | Content::Shade(..), Some(index)) = (cell.content, cell.foreground.index) {
                assert_eq!((shown.fgcolor(), shown.bold()), (vt100::Color::Idx(index % 8), index >= 8));
            }
        }
    }
}
