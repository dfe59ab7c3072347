//! The screen as character cells, and text written on it.

use gardariki_core::formats::text::printable;
use unicode_width::UnicodeWidthChar;

use super::{
    Colors, Glyphs, Style,
    palette::{Color, Rgb},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A block character. Each bit, from the top left in reading order, is a pixel in the foreground colour.
    Blocks(u8),
    /// A character that stands for a tone, and the 256ths of the cell that it seems to cover.
    Shade(char, u8),
    /// A character that is read, and so never approximated.
    Text(char),
    /// The right half of a wide character.
    Tail(char),
    /// Whatever the terminal happens to show.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub content: Content,
    pub foreground: Color,
    pub background: Color,
}

impl Cell {
    pub fn flat(color: Color) -> Self {
        Self { content: Content::Blocks(0), foreground: color, background: color }
    }
}

/// The colours of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Faint,
    Accent,
    Chosen,
    /// Stands out on any colour of a plan.
    Marker,
}

impl Ink {
    /// Foreground and background, from the palette because that is the shortest to send.
    fn colors(self, colors: Colors) -> (Color, Color) {
        let (rich, basic) = match self {
            Self::Plain => ((253, 234), (15, 0)),
            Self::Faint => ((246, 234), (7, 0)),
            Self::Accent => ((222, 234), (11, 0)),
            Self::Chosen => ((16, 222), (0, 3)),
            Self::Marker => ((231, 161), (15, 1)),
        };
        let (foreground, background) = match colors {
            Colors::Truecolor | Colors::Indexed => rich,
            Colors::Basic => basic,
            Colors::None => (15, 0),
        };
        (Color::indexed(foreground), Color::indexed(background))
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
    pub style: Style,
    pub(super) cells: Vec<Cell>,
}

impl Grid {
    /// A black screen.
    pub fn new((columns, rows): (usize, usize), style: Style) -> Self {
        Self { columns, rows, style, cells: vec![Cell::flat(Self::black(style)); columns * rows] }
    }

    pub(super) fn black(style: Style) -> Color {
        const BLACK: Rgb = [0; 3];
        Color::nearest(BLACK, style.colors)
    }

    pub fn area(&self) -> Area {
        Area { column: 0, row: 0, columns: self.columns, rows: self.rows }
    }

    /// Blanks an area, to be written on.
    pub fn fill(&mut self, area: Area, ink: Ink) {
        let blank = " ".repeat(area.columns);
        for row in area.row..area.row + area.rows {
            self.write(area.column, row, &blank, ink);
        }
    }

    /// Writes as much of one line as fits, and gives the column after it. This is the only way for text to reach
    /// the terminal, and no control character gets through.
    pub fn write(&mut self, mut column: usize, row: usize, text: &str, ink: Ink) -> usize {
        let (foreground, background) = ink.colors(self.style.colors);
        let Some(line) = self.cells.chunks_exact_mut(self.columns.max(1)).nth(row) else { return column };
        for letter in printable(text).chars() {
            let letter = if self.style.glyphs == Glyphs::Ascii && !letter.is_ascii() { '?' } else { letter };
            let width = letter.width().unwrap_or(0).min(2);
            if column + width > line.len() {
                break;
            }
            for content in [Content::Text(letter), Content::Tail(letter)].into_iter().take(width) {
                // A terminal blanks the other half of a wide character that is written over.
                for (tail, other) in [(column, column.wrapping_sub(1)), (column + 1, column + 1)] {
                    if matches!(line.get(tail), Some(Cell { content: Content::Tail(_), .. })) {
                        line[other].content = Content::Text(' ');
                    }
                }
                line[column] = Cell { content, foreground, background };
                column += 1;
            }
        }
        column
    }
}
