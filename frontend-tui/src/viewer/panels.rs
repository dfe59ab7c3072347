//! The text around the picture: the status lines, signs, the tuning panel, the inspector and the help screen.

use gardariki_core::{
    controls::{Bindings, help_columns},
    formats::text::wrap,
    glam::Vec2,
};

use crate::screen::{Area, Grid, Ink};

/// The inspector's width where there is room for the picture beside it.
const INSPECTOR_COLUMNS: usize = 40;
/// A screen with fewer rows is all picture.
const FEWEST_ROWS_FOR_TEXT: usize = 4;

/// Rows above the tuning panel, which are left to the status lines.
pub const TUNING_TOP: usize = 3;

pub struct Layout {
    pub picture: Area,
    pub inspector: Area,
}

impl Layout {
    pub fn new((columns, rows): (usize, usize), inspecting: bool) -> Self {
        let rows = if rows < FEWEST_ROWS_FOR_TEXT { rows } else { rows - 1 };
        let taken = if inspecting { INSPECTOR_COLUMNS.max(columns / 3).min(columns) } else { 0 };
        Self {
            picture: Area { column: 0, row: 0, columns: columns - taken, rows },
            inspector: Area { column: columns - taken, row: 0, columns: taken, rows },
        }
    }
}

/// Lines over the top of the picture, and the keys below it.
pub fn status(grid: &mut Grid, columns: usize, lines: &[String], hint: &str) {
    if grid.rows < FEWEST_ROWS_FOR_TEXT {
        return;
    }
    let width = columns.saturating_sub(2);
    for (row, line) in lines.iter().flat_map(|line| wrap(line, width)).take(grid.rows / 2).enumerate() {
        grid.write(0, row, &format!(" {line} "), Ink::Plain);
    }
    let last = Area { row: grid.rows - 1, rows: 1, ..grid.area() };
    grid.fill(last, Ink::Faint);
    // On a narrow screen the first keys go, so that those for help and quitting stay.
    let mut shown = hint;
    while let Some((_, rest)) = shown.split_once("  ").filter(|_| shown.chars().count() >= grid.columns) {
        shown = rest;
    }
    let mut column = 1;
    for (keys, what) in shown.split("  ").filter_map(|part| part.split_once(' ')) {
        column = grid.write(column, last.row, keys, Ink::Accent);
        column = grid.write(column + 1, last.row, what, Ink::Faint) + 2;
    }
}

/// Gives how far it could be scrolled, of the lines asked for.
pub fn inspector(grid: &mut Grid, area: Area, facts: &[(String, String)], entities: &[String], scroll: usize) -> usize {
    let indent = facts.iter().map(|fact| fact.0.chars().count()).max().unwrap_or(0) + 2;
    let mut lines = Vec::new();
    for (name, value) in facts {
        let names = [name.as_str()].into_iter().chain(std::iter::repeat(""));
        lines.extend(
            names.zip(wrap(value, area.columns.saturating_sub(indent + 1))).map(|(name, part)| (name, indent, part)),
        );
    }
    lines.push(("entities", indent, entities.len().to_string()));
    for entity in entities {
        let indents = [0].into_iter().chain(std::iter::repeat(2));
        lines
            .extend(indents.zip(wrap(entity, area.columns.saturating_sub(3))).map(|(indent, part)| ("", indent, part)));
    }
    grid.fill(area, Ink::Plain);
    scrolled(grid, area, lines.len(), scroll, |grid, line, row| {
        let (name, indent, value) = &lines[line];
        grid.write(area.column + 1, row, name, Ink::Faint);
        grid.write(area.column + 1 + indent, row, value, Ink::Plain);
    })
}

/// Gives how far it could be scrolled, of the lines asked for.
pub fn help(grid: &mut Grid, bindings: &Bindings, releases: bool, scroll: usize) -> usize {
    let mut own = vec![("Drag".into(), "Look, or move the plan"), ("PgUp PgDn".into(), "Scroll, or move the cut")];
    own.extend((!releases).then(|| ("Shift+walk".into(), "Keep walking")));
    let groups = bindings.help_groups().into_iter().chain([("Terminal", own)]).collect();
    let (columns, width) = help_columns(groups, "window", grid.columns + 1);
    grid.fill(grid.area(), Ink::Plain);
    scrolled(grid, grid.area(), columns.iter().map(Vec::len).max().unwrap_or(0), scroll, |grid, line, row| {
        for (column, entries) in (1..).step_by(width).zip(&columns) {
            let Some((keys, what)) = entries.get(line) else { continue };
            let column = grid.write(column, row, keys, Ink::Accent);
            grid.write(column, row, what, if keys.is_empty() { Ink::Chosen } else { Ink::Plain });
        }
    })
}

/// A scene's sign, at the foot of the picture, unless it would cover much of that.
pub fn sign(grid: &mut Grid, area: Area, text: &str) {
    let lines = wrap(text, area.columns.saturating_sub(2).min(100));
    for (line, row) in
        lines.iter().zip(area.rows.saturating_sub(lines.len())..).filter(|_| 4 * lines.len() <= area.rows)
    {
        grid.write(area.columns.saturating_sub(line.chars().count() + 2) / 2, row, &format!(" {line} "), Ink::Accent);
    }
}

pub fn name_tags(grid: &mut Grid, area: Area, tags: &[(Vec2, String)]) {
    for (place, name) in tags {
        let cell = (Vec2::new(place.x, -place.y) + 1.0) / 2.0 * Vec2::new(area.columns as f32, area.rows as f32);
        grid.write((cell.x as usize).saturating_sub(name.len() / 2), cell.y as usize, name, Ink::Plain);
    }
}

pub fn tuning(grid: &mut Grid, lines: &[String], chosen: usize) {
    for (index, line) in lines.iter().enumerate() {
        let usual = if line.starts_with(' ') { Ink::Plain } else { Ink::Accent };
        grid.write(0, TUNING_TOP + index, line, if index == chosen { Ink::Chosen } else { usual });
    }
}

fn scrolled(
    grid: &mut Grid,
    area: Area,
    lines: usize,
    scroll: usize,
    mut draw: impl FnMut(&mut Grid, usize, usize),
) -> usize {
    let rows = if lines > area.rows { area.rows.saturating_sub(1).max(1) } else { lines };
    let scroll = scroll.min(lines.saturating_sub(rows));
    (0..rows.min(lines)).for_each(|row| draw(grid, scroll + row, area.row + row));
    if lines > area.rows && rows < area.rows {
        let place = format!("{} to {} of {lines}: PageUp, PageDown", scroll + 1, scroll + rows);
        grid.write(area.column + 1, area.row + rows, &place, Ink::Accent);
    }
    scroll
}

/// A line in the middle of an empty screen.
pub fn message(grid: &mut Grid, text: &str) {
    grid.fill(grid.area(), Ink::Plain);
    grid.write(grid.columns.saturating_sub(text.chars().count()) / 2, grid.rows / 2, text, Ink::Plain);
}
