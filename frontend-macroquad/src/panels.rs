//! What is written over the picture: the HUD, help, the inspector, the list of maps, errors and progress.

use gardariki_core::{
    controls::{Bindings, Choice, Key, Menu},
    glam::Vec2,
};

use crate::{
    input::Input,
    screen::{ACCENT, ALARM, FAINT, PANEL, PLAIN, SHADE, Screen},
};

/// Where the names of a menu start.
const LIST_CORNER: (usize, usize) = (2, 3);

/// A few lines at the top, and the keys at the bottom.
pub fn hud(screen: &Screen, lines: &[String], hint: &str) {
    screen.panel((2, 1), lines, PLAIN, SHADE);
    screen.panel((2, screen.rows.saturating_sub(2)), &[hint], PLAIN, SHADE);
}

/// Every key, in as many columns as the window's height calls for. What still does not fit is scrolled by some lines.
pub fn help(screen: &Screen, bindings: &Bindings, scroll: &mut usize) {
    let mut entries = bindings.help();
    let mouse = [("Click", "Look with the mouse"), ("Right drag", "Look around"), ("Wheel", "Zoom")];
    entries.extend(mouse.map(|(keys, what)| (keys.to_owned(), what)));
    let key_width = entries.iter().map(|(keys, _)| keys.chars().count()).max().unwrap_or(0) + 2;
    let width = key_width + entries.iter().map(|(_, what)| what.len()).max().unwrap_or(0) + 3;
    let columns = entries.len().div_ceil(screen.rows.saturating_sub(8).clamp(1, 24)).min(screen.columns / width).max(1);
    let lines = entries.len().div_ceil(columns);
    let shown = if lines <= screen.rows { lines } else { screen.rows.saturating_sub(1).max(1) };
    *scroll = (*scroll).min(lines - shown);
    let size = (columns * width - 3, shown + usize::from(shown < lines));
    let (left, top) = centred(screen, size);
    screen.fill((left.saturating_sub(1), top.saturating_sub(1)), (size.0 + 2, size.1 + 2), PANEL);
    for (column, entries) in entries.chunks(lines).enumerate() {
        for (row, (keys, what)) in entries.iter().skip(*scroll).take(shown).enumerate() {
            screen.write((left + column * width, top + row), keys, ACCENT);
            screen.write((left + column * width + key_width, top + row), what, PLAIN);
        }
    }
    if shown < lines {
        let place = format!("{} to {} of {lines}: wheel, PageUp, PageDown", *scroll + 1, *scroll + shown);
        screen.write((left, top + shown), &place, FAINT);
    }
}

/// How far down an input scrolls the help, if it does.
pub fn lines_scrolled(screen: &Screen, input: Input) -> Option<isize> {
    let page = screen.rows.saturating_sub(2).max(1) as isize;
    match input {
        Input::Wheel(notches) => Some((-3.0 * notches).round() as isize),
        Input::Down(Key::PageDown) | Input::Repeat(Key::PageDown) => Some(page),
        Input::Down(Key::PageUp) | Input::Repeat(Key::PageUp) => Some(-page),
        _ => None,
    }
}

/// Facts and entities, down the right side.
pub fn inspector(screen: &Screen, facts: &[(String, String)], entities: &[String]) {
    let label_width = facts.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let facts = facts.iter().map(|(label, value)| format!("{label:label_width$}  {value}"));
    let lines = facts.chain([String::new()]).chain(entities.iter().cloned()).take(screen.rows.saturating_sub(4));
    // A fixed width, so that the panel does not twitch as its numbers change.
    let width = (screen.columns / 2).min(56);
    let lines: Vec<_> = lines.map(|line| format!("{line:width$.width$}")).collect();
    screen.panel((screen.columns.saturating_sub(width + 2), 1), &lines, PLAIN, PANEL);
}

/// Long lines are folded, and keep their columns, since a scene's error points at one.
pub fn error(screen: &Screen, message: &str) {
    let width = screen.columns.saturating_sub(4).max(1);
    let fold = |line: &str| line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>();
    let lines: Vec<_> = message.lines().flat_map(fold).take(screen.rows / 2).collect();
    screen.panel((2, screen.rows.saturating_sub(lines.len() + 4)), &lines, PLAIN, ALARM);
}

pub fn progress(screen: &Screen, name: &str, share_done: f32) {
    const WIDTH: usize = 40;
    let (left, top) = centred(screen, (WIDTH, 3));
    screen.write((left, top), &format!("Loading {name}"), PLAIN);
    screen.fill((left + 1, top + 2), (WIDTH, 0), FAINT);
    screen.fill((left + 1, top + 2), ((share_done * WIDTH as f32) as usize, 0), ACCENT);
}

pub fn maps(screen: &Screen, menu: &mut Menu) {
    menu.fit(screen.columns.saturating_sub(2 * LIST_CORNER.0), screen.rows.saturating_sub(LIST_CORNER.1 + 3));
    screen.fill((0, 0), (screen.columns + 1, screen.rows + 1), PANEL);
    screen.write((LIST_CORNER.0 + 2, 1), &format!("Maps: {}", menu.heading()), ACCENT);
    for ((column, row), text, chosen) in menu.lines() {
        screen.write((LIST_CORNER.0 + column, LIST_CORNER.1 + row), &text, if chosen { ACCENT } else { PLAIN });
    }
    screen.write((LIST_CORNER.0 + 2, screen.rows.saturating_sub(2)), Menu::HINT, FAINT);
}

/// Gives an input to the list that [`maps`] draws.
pub fn steer_maps(screen: &Screen, menu: &mut Menu, input: Input, pointer: Vec2) -> Option<Choice> {
    match input {
        Input::Down(Key::MouseLeft) => {
            let (column, row) = screen.place_of(pointer);
            menu.click(column.checked_sub(LIST_CORNER.0)?, row.checked_sub(LIST_CORNER.1)?)
        }
        Input::Typed(letter) => menu.key(Key::Char(letter)),
        Input::Down(key) | Input::Repeat(key) if !matches!(key, Key::Char(_)) => menu.key(key),
        Input::Wheel(notches) => {
            menu.scroll(-notches as isize);
            None
        }
        _ => None,
    }
}

fn centred(screen: &Screen, (columns, rows): (usize, usize)) -> (usize, usize) {
    (screen.columns.saturating_sub(columns) / 2, screen.rows.saturating_sub(rows) / 2)
}
