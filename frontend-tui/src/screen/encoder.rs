//! The bytes that turn what the terminal shows into what it should show.
//!
//! A colour costs up to 19 bytes and a cell one or three, so the savings are in leaving cells alone and in reusing
//! the colours already set. Each cell takes the choice with the least error plus a price for each byte. That price
//! rises until the frame fits its budget, and falls to nothing at rest, where the screen becomes exact.

use super::{
    Colors, Glyphs, Style,
    codes::Codes,
    glyphs::SHADES,
    grid::{Cell, Content, Grid},
    palette::{Color, Rgb, difference, mix},
};

/// The error that one byte is worth at each coarseness, in the units of [`difference`] over a whole cell.
const PRICES: [u32; 22] =
    [0, 2, 4, 8, 14, 22, 32, 45, 62, 85, 115, 155, 210, 285, 385, 520, 720, 1000, 1500, 2400, 4200, 9000];
/// The most cells that one look ahead merges into a run.
const LONGEST_RUN: usize = 12;

#[derive(Clone, Copy, Default, PartialEq)]
struct Pen {
    foreground: Option<Color>,
    background: Option<Color>,
}

/// What the terminal shows, as far as we have told it.
#[derive(Clone, Default)]
struct Shown {
    cells: Vec<Cell>,
    pen: Pen,
    /// The row at which the last frame ran out of budget, where the next one starts.
    first_row: usize,
}

#[derive(Default)]
pub struct Encoder {
    shown: Shown,
    trial: Shown,
    /// The last grid asked for.
    wanted: Option<Grid>,
    coarseness: usize,
    settled: bool,
    bytes: Vec<u8>,
}

impl Encoder {
    /// The next frame clears the screen and starts again.
    pub fn forget(&mut self) {
        self.wanted = None;
        self.unsettle();
    }

    pub fn unsettle(&mut self) {
        self.settled = false;
    }

    /// Whether the screen shows the last grid exactly.
    pub fn is_settled(&self) -> bool {
        self.settled
    }

    /// How coarse frames are now; zero is exact.
    pub fn coarseness(&self) -> usize {
        self.coarseness
    }

    /// The changes towards `grid`, in about `budget` bytes at most. Empty when the screen is exact.
    pub fn encode(&mut self, grid: &Grid, budget: usize) -> &[u8] {
        self.bytes.clear();
        let at_rest = self.wanted.as_ref() == Some(grid);
        if at_rest && self.settled {
            return &[];
        }
        let shape = |grid: &Grid| (grid.columns, grid.rows, grid.style);
        if self.wanted.as_ref().map(shape) != Some(shape(grid)) {
            // Cleared cells have the theme's background, which only counts as black where there is no colour.
            let mut blank = Cell::flat(Grid::black(grid.style));
            if grid.style.colors != Colors::None {
                blank.content = Content::Unknown;
            }
            self.shown = Shown { cells: vec![blank; grid.cells.len()], ..Shown::default() };
            self.bytes.extend_from_slice(b"\x1b[m\x1b[2J");
        }
        let start = self.bytes.len();
        if at_rest {
            // Refining keeps the coarseness that motion needed, for when motion comes back.
            for coarseness in [self.coarseness / 2, 0] {
                let done = Pass::new(grid, &mut self.shown, &mut self.bytes, coarseness).run(budget);
                self.settled = done == 1.0 && coarseness == 0;
                if done < 1.0 || self.settled {
                    break;
                }
            }
            return &self.bytes;
        }
        let mut cells = self.wanted.take().map(|old| old.cells).unwrap_or_default();
        cells.clone_from(&grid.cells);
        self.wanted = Some(Grid { cells, ..*grid });
        for tries_left in (0..5).rev() {
            self.bytes.truncate(start);
            self.trial.cells.clone_from(&self.shown.cells);
            (self.trial.pen, self.trial.first_row) = (self.shown.pen, self.shown.first_row);
            let done = Pass::new(grid, &mut self.trial, &mut self.bytes, self.coarseness).run(budget);
            self.settled = done == 1.0 && self.coarseness == 0;
            if done == 1.0 || tries_left == 0 || self.coarseness == PRICES.len() - 1 {
                break;
            }
            // One step of coarseness saves about a seventh of the bytes.
            self.coarseness = (self.coarseness + 1 + (-5.0 * done.max(0.1).ln()) as usize).min(PRICES.len() - 1);
        }
        std::mem::swap(&mut self.shown, &mut self.trial);
        // The margin keeps most frames to one try.
        let used = self.bytes.len() as f32 / budget as f32;
        self.coarseness = self.coarseness.saturating_sub(usize::from(used < 0.75) + usize::from(used < 0.4));
        &self.bytes
    }
}

/// One walk over the screen at one price.
struct Pass<'a> {
    grid: &'a Grid,
    style: Style,
    shown: &'a mut Shown,
    bytes: &'a mut Vec<u8>,
    price: u32,
    /// Column and row, where known.
    cursor: Option<(usize, usize)>,
}

impl<'a> Pass<'a> {
    fn new(grid: &'a Grid, shown: &'a mut Shown, bytes: &'a mut Vec<u8>, coarseness: usize) -> Self {
        // The console's cells are exact, since a cheaper one might need a bright background.
        let price = if grid.style.console { 0 } else { PRICES[coarseness] * grid.style.glyphs.pixels() };
        Self { grid, style: grid.style, shown, bytes, price, cursor: None }
    }

    /// Gives the share of the rows that fitted. Text goes first, so that it never waits for the picture.
    fn run(&mut self, budget: usize) -> f32 {
        let Grid { columns, rows, ref cells, .. } = *self.grid;
        let start = self.bytes.len();
        for (index, cell) in cells.iter().enumerate() {
            if matches!(cell.content, Content::Text(_) | Content::Tail(_)) && *cell != self.shown.cells[index] {
                self.put(index % columns, index / columns, *cell);
            }
        }
        let budget = budget.max(self.bytes.len() - start + budget / 4);
        for step in 0..rows {
            let row = (self.shown.first_row + step) % rows;
            for column in 0..columns {
                let index = row * columns + column;
                if cells[index] == self.shown.cells[index] {
                    continue;
                }
                let ahead = &cells[index..(row + 1) * columns];
                let Some(cell) = (if self.price == 0 { Some(ahead[0]) } else { self.choose(ahead, column, row) })
                else {
                    continue;
                };
                if self.bytes.len() > budget {
                    self.shown.first_row = row;
                    return step as f32 / rows as f32;
                }
                self.put(column, row, cell);
            }
        }
        self.shown.first_row = 0;
        1.0
    }

    /// What to write in place of the first of `ahead`, if anything.
    fn choose(&self, ahead: &[Cell], column: usize, row: usize) -> Option<Cell> {
        let wanted = ahead[0];
        let shown = &self.shown.cells[row * self.grid.columns + column];
        let pen = self.shown.pen;
        let stale = match shown.content {
            Content::Blocks(_) | Content::Shade(..) => self.error(shown, &wanted),
            _ => u32::MAX,
        };
        let jump = if self.cursor == Some((column, row)) { 0 } else { 3 };
        if stale <= self.price * (jump + 1) {
            return None;
        }
        let mut best = (stale, None);
        if let Some(flat) = pen.background.map(Cell::flat).filter(|_| self.style.glyphs != Glyphs::Ascii) {
            // One space is the cheapest thing to write. If it is near enough, nothing can beat it.
            let error = self.error(&flat, &wanted);
            if error <= self.price * 2 && error + self.price * (jump + 1) < stale {
                return Some(flat);
            }
        }
        let mut offer = |cell: Cell, error: u32| {
            if error < best.0 {
                let cost = error + self.price * (self.length(&cell) + jump);
                best = if cost < best.0 { (cost, Some(cell)) } else { best };
            }
        };
        offer(wanted, 0);
        let (all, blocks) = (self.style.glyphs.full_mask(), self.style.glyphs != Glyphs::Ascii);
        let (first, second) = (wanted.foreground, wanted.background);
        match wanted.content {
            Content::Blocks(0) if !blocks || pen.foreground != Some(second) => {}
            Content::Blocks(mask) => {
                offer(Cell { content: Content::Blocks(all ^ mask), foreground: second, background: first }, 0);
            }
            _ => {}
        }
        // Without colour no pen is ever set.
        let Some(background) = pen.background else { return best.1 };
        let foreground = pen.foreground.unwrap_or(first);
        if let Content::Blocks(mask) = wanted.content {
            // Each part of the cell takes whichever of two colours is nearer.
            let mut offer_pair = |foreground: Color, background: Color| {
                let (mut error, mut chosen) = (0, 0);
                for (color, bits) in [(first, mask), (second, all ^ mask)] {
                    let (fore, back) = (difference(color.rgb, foreground.rgb), difference(color.rgb, background.rgb));
                    error += count(bits) * fore.min(back);
                    chosen |= if fore < back { bits } else { 0 };
                }
                offer(Cell { content: Content::Blocks(chosen), foreground, background }, error);
            };
            offer_pair(background, background);
            if blocks {
                [foreground, first, second].into_iter().for_each(|new| offer_pair(new, background));
                [first, second].into_iter().for_each(|new| offer_pair(foreground, new));
            }
        } else {
            let mut offer_near = |cell: Cell| offer(cell, self.error(&cell, &wanted));
            offer_near(Cell { foreground, ..wanted });
            offer_near(Cell { background, ..wanted });
            offer_near(Cell { foreground, background, ..wanted });
            if !blocks {
                return best.1;
            }
            offer_near(Cell::flat(background));
            SHADES.into_iter().for_each(|content| offer_near(Cell { content, foreground, background }));
        }
        if best.0 > self.price * 4 {
            // A new background serves the whole run of cells like this one, so its bytes are shared between them.
            let (color, length) = self.run_color(ahead);
            let cell = Cell::flat(color);
            let error = self.error(&cell, &wanted);
            let cost = error + self.price * (1 + jump + self.length(&cell) / length.min(4));
            if cost < best.0 && error < stale {
                return Some(cell);
            }
        }
        best.1
    }

    /// The mean colour and the length of the run of near colours that starts here.
    fn run_color(&self, ahead: &[Cell]) -> (Color, u32) {
        let start = self.mean(&ahead[0]);
        let (mut sum, mut length) = ([0; 3], 0);
        for cell in ahead
            .iter()
            .take(LONGEST_RUN)
            .take_while(|cell| matches!(cell.content, Content::Blocks(_) | Content::Shade(..)))
        {
            let mean = self.mean(cell);
            if difference(mean, start) * self.style.glyphs.pixels() > self.price * 8 {
                break;
            }
            sum = std::array::from_fn(|i| sum[i] + u32::from(mean[i]));
            length += 1;
        }
        let mean = sum.map(|channel| (channel / length) as u8);
        let color = Color::nearest(mean, self.style.colors);
        if color.index.is_none() {
            let short = Color::nearest(mean, Colors::Indexed);
            if difference(short.rgb, mean) * self.style.glyphs.pixels() * length < self.price * 6 {
                return (short, length);
            }
        }
        (color, length)
    }

    #[inline(always)]
    fn mean(&self, cell: &Cell) -> Rgb {
        let (mask, foreground, background) = appearance(cell);
        if mask == 0 {
            return background;
        }
        mix(background, foreground, count(mask) * (256 / self.style.glyphs.pixels()))
    }

    /// The sum of the differences between two cells' pixels.
    #[inline(always)]
    fn error(&self, a: &Cell, b: &Cell) -> u32 {
        let ((a_mask, a_fore, a_back), (b_mask, b_fore, b_back)) = (appearance(a), appearance(b));
        if a_mask | b_mask == 0 {
            return self.style.glyphs.pixels() * difference(a_back, b_back);
        }
        let neither = self.style.glyphs.full_mask() & !(a_mask | b_mask);
        count(a_mask & b_mask) * difference(a_fore, b_fore)
            + count(a_mask & !b_mask) * difference(a_fore, b_back)
            + count(b_mask & !a_mask) * difference(a_back, b_fore)
            + count(neither) * difference(a_back, b_back)
    }

    /// The colours that must be set before a cell is written.
    #[inline(always)]
    fn changes(&self, cell: &Cell) -> Pen {
        let pen = self.shown.pen;
        let colored = self.style.colors != Colors::None;
        let foreground = colored && !matches!(cell.content, Content::Blocks(0) | Content::Text(' '));
        let background = colored && cell.content != Content::Blocks(self.style.glyphs.full_mask());
        Pen {
            foreground: Some(cell.foreground).filter(|&color| foreground && pen.foreground != Some(color)),
            background: Some(cell.background).filter(|&color| background && pen.background != Some(color)),
        }
    }

    /// About how many bytes a cell takes.
    #[inline(always)]
    fn length(&self, cell: &Cell) -> u32 {
        let color = |color: Option<Color>| match color.map(|color| color.index) {
            None => 0,
            Some(Some(0..16)) => 4,
            Some(Some(_)) => 10,
            Some(None) => 17,
        };
        let Pen { foreground, background } = self.changes(cell);
        color(foreground) + color(background) + if cell.content == Content::Blocks(0) { 1 } else { 3 }
    }

    fn put(&mut self, column: usize, row: usize, cell: Cell) {
        self.shown.cells[row * self.grid.columns + column] = cell;
        let letter = match cell.content {
            Content::Blocks(mask) => self.style.glyphs.block(mask),
            Content::Shade(letter, _) | Content::Text(letter) => letter,
            Content::Tail(_) | Content::Unknown => return,
        };
        let mut text = Codes::new();
        match self.cursor {
            Some(cursor) if cursor == (column, row) => {}
            Some((from, same)) if same == row && from + 1 == column => _ = text.add(b"\x1b[C"),
            Some((from, same)) if same == row && from < column => text.add(b"\x1b[").number(column - from).end(b'C'),
            Some((_, above)) if above + 1 == row && column == 0 => _ = text.add(b"\r\n"),
            _ => text.add(b"\x1b[").number(row + 1).number(column + 1).end(b'H'),
        }
        let Pen { foreground, background } = self.changes(&cell);
        if foreground.or(background).is_some() {
            text.add(b"\x1b[");
            match foreground.and_then(|color| color.index).filter(|_| self.style.console) {
                Some(index) => text.number(if index < 8 { 22 } else { 1 }).number(30 + usize::from(index % 8)),
                None => text.color(foreground, 30),
            };
            text.color(background, 40).end(b'm');
        }
        let pen = &mut self.shown.pen;
        *pen = Pen { foreground: foreground.or(pen.foreground), background: background.or(pen.background) };
        self.bytes.extend_from_slice(text.finish(letter));
        // Terminals disagree about the width of other scripts, so the cursor is placed afresh after them.
        let unsure = matches!(cell.content, Content::Text(_)) && !letter.is_ascii();
        self.cursor = (!unsure).then_some((column + 1, row));
    }
}

/// A picture cell as a mask between two colours.
#[inline(always)]
fn appearance(cell: &Cell) -> (u8, Rgb, Rgb) {
    let (foreground, background) = (cell.foreground.rgb, cell.background.rgb);
    match cell.content {
        Content::Blocks(mask) => (mask, foreground, background),
        Content::Shade(_, cover) => (0, foreground, mix(background, foreground, cover.into())),
        _ => (0, foreground, background),
    }
}

/// The bits set in a mask. The instruction for this is not in every processor that we build for.
#[inline(always)]
fn count(mask: u8) -> u32 {
    const NIBBLES: u64 = 0x4332_3221_3221_2110;
    ((NIBBLES >> (4 * (mask & 15)) & 15) + (NIBBLES >> (4 * (mask >> 4)) & 15)) as u32
}
