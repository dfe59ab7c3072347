//! Text and panels, placed on a grid of characters that covers the window.

use gardariki_core::glam::Vec2;
use macroquad::prelude::{
    Color, TextParams, draw_rectangle, draw_text_ex, measure_text, screen_dpi_scale, screen_height, screen_width,
};

pub const PLAIN: Color = Color::new(0.94, 0.94, 0.92, 1.0);
pub const FAINT: Color = Color::new(0.72, 0.74, 0.76, 1.0);
pub const ACCENT: Color = Color::new(1.0, 0.8, 0.36, 1.0);
pub const HEADING: Color = Color::new(0.5, 0.8, 1.0, 1.0);
pub const SOLID: Color = Color::new(0.04, 0.05, 0.07, 1.0);
pub const SHADE: Color = Color::new(0.04, 0.05, 0.07, 0.7);
pub const PANEL: Color = Color::new(0.04, 0.05, 0.07, 0.88);
pub const ALARM: Color = Color::new(0.36, 0.05, 0.04, 0.92);

/// The size at which macroquad's own font is sharp.
const FONT_PIXELS: f32 = 16.0;

pub struct Screen {
    pub columns: usize,
    pub rows: usize,
    /// In macroquad's units, which on a dense display are several pixels.
    cell: Vec2,
    font_size: u16,
}

impl Screen {
    /// The window's width and height in pixels.
    pub fn pixels() -> Vec2 {
        (Vec2::new(screen_width(), screen_height()) * screen_dpi_scale()).round().max(Vec2::ONE)
    }

    /// The grid for the window as it is now. Letters grow in whole steps, to stay sharp.
    pub fn measure() -> Self {
        let zoom = screen_dpi_scale().round().max((Self::pixels().y / 700.0).floor()).max(1.0);
        let font_size = (FONT_PIXELS * zoom / screen_dpi_scale()) as u16;
        let cell = Vec2::new(measure_text("M", None, font_size, 1.0).width, f32::from(font_size));
        Self { columns: (screen_width() / cell.x) as usize, rows: (screen_height() / cell.y) as usize, cell, font_size }
    }

    /// The column and row at a pixel.
    pub fn place_of(&self, pixel: Vec2) -> (usize, usize) {
        let place = pixel / screen_dpi_scale() / self.cell;
        (place.x as usize, place.y as usize)
    }

    /// Fills cells, and a little around them.
    pub fn fill(&self, (column, row): (usize, usize), (columns, rows): (usize, usize), colour: Color) {
        let margin = Vec2::new(self.cell.x * 0.75, self.cell.y * 0.25).floor();
        let corner = Vec2::new(column as f32, row as f32) * self.cell - margin;
        let size = Vec2::new(columns as f32, rows as f32) * self.cell + 2.0 * margin;
        draw_rectangle(corner.x, corner.y, size.x, size.y, colour);
    }

    /// Writes a line, cut off at the window's edge.
    pub fn write(&self, (column, row): (usize, usize), text: &str, colour: Color) {
        let text: String = text.chars().take(self.columns.saturating_sub(column)).map(drawable).collect();
        let baseline = Vec2::new(column as f32, row as f32 + 0.75) * self.cell;
        draw_text_ex(
            text,
            baseline.x,
            baseline.y,
            TextParams { font_size: self.font_size, color: colour, ..TextParams::default() },
        );
    }

    /// Writes lines on a panel that fits them.
    pub fn panel(&self, (column, row): (usize, usize), lines: &[impl AsRef<str>], ink: Color, paper: Color) {
        let Some(width) = lines.iter().map(|line| line.as_ref().chars().count()).max() else { return };
        self.fill((column, row), (width, lines.len()), paper);
        for (line, row) in lines.iter().zip(row..self.rows) {
            self.write((column, row), line.as_ref(), ink);
        }
    }
}

/// The font has little beyond Latin letters.
fn drawable(letter: char) -> char {
    match letter {
        '←' => '<',
        '→' => '>',
        '↑' => '^',
        '↓' => 'v',
        ' '..='~' | '\u{a1}'..='\u{ff}' => letter,
        _ => '?',
    }
}
