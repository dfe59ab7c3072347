//! The text around the picture: the status lines, the inspector and the help screen.

use gardariki_core::controls::Bindings;

use crate::screen::{Area, Grid, Ink};

/// The inspector's width where there is room for the picture beside it.
const INSPECTOR_COLUMNS: usize = 40;
/// A screen with fewer rows is all picture.
const FEWEST_ROWS_FOR_TEXT: usize = 4;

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
    let mut entries: Vec<_> = bindings.help().into_iter().filter(|entry| !entry.1.ends_with("(window)")).collect();
    entries.push(("Drag".into(), "Look, or move the plan"));
    entries.push(("PageUp/Down".into(), "Scroll, or move the cut"));
    if !releases {
        entries.push(("Shift+walk".into(), "Keep walking"));
    }
    let indent = entries.iter().map(|entry| entry.0.chars().count()).max().unwrap_or(0) + 1;
    let width = indent + entries.iter().map(|entry| entry.1.len()).max().unwrap_or(0) + 1;
    let lines = entries.len().div_ceil((grid.columns / width).clamp(1, 3));
    grid.fill(grid.area(), Ink::Plain);
    scrolled(grid, grid.area(), lines, scroll, |grid, line, row| {
        for (column, (keys, what)) in entries.iter().skip(line).step_by(lines).enumerate() {
            grid.write(1 + column * width, row, keys, Ink::Accent);
            grid.write(1 + column * width + indent, row, what.trim_end_matches(" (terminal)"), Ink::Plain);
        }
    })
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

/// Breaks at spaces where it can.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut parts = Vec::new();
    for mut rest in text.lines() {
        while let Some((end, letter)) = rest.char_indices().nth(width.max(1)) {
            let cut = rest[..end + letter.len_utf8()].rfind(' ').filter(|&cut| cut > 0).unwrap_or(end);
            parts.push(rest[..cut].to_owned());
            rest = rest[cut..].trim_start();
        }
        parts.push(rest.to_owned());
    }
    parts
}
