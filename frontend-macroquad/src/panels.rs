//! What is written over the picture: the HUD, help, the inspector, the tuning panel, the list of maps, errors and progress.

use gardariki_core::{
    controls::{Bindings, Choice, Key, Menu, help_columns},
    formats::text::wrap,
    glam::Vec2,
};

use crate::{
    input::Input,
    screen::{ACCENT, ALARM, FAINT, HEADING, PANEL, PLAIN, SHADE, SOLID, Screen},
};

/// Where the names of a menu start.
const LIST_CORNER: (usize, usize) = (2, 3);
const TUNING_CORNER: (usize, usize) = (2, 5);

/// A few lines at the top, and the keys at the bottom.
pub fn hud(screen: &Screen, lines: &[String], hint: &str) {
    let lines: Vec<String> = lines.iter().flat_map(|line| wrap(line, screen.columns.saturating_sub(4))).collect();
    screen.panel((2, 1), &lines, PLAIN, SHADE);
    screen.panel((2, screen.rows.saturating_sub(2)), &[hint], PLAIN, SHADE);
}

/// A scene's sign, in the middle above the keys.
pub fn sign(screen: &Screen, text: &str) {
    let lines = wrap(text, screen.columns.saturating_sub(4).min(72));
    let (left, _) = centred(screen, (lines.iter().map(|line| line.chars().count()).max().unwrap_or(0), 0));
    screen.panel((left, screen.rows.saturating_sub(lines.len() + 4)), &lines, ACCENT, PANEL);
}

pub fn name_tags(screen: &Screen, tags: &[(Vec2, String)]) {
    for (place, name) in tags {
        let (column, row) = screen.place_of((Vec2::new(place.x, -place.y) + 1.0) / 2.0 * Screen::pixels());
        screen.panel((column.saturating_sub(name.len() / 2), row), &[name], PLAIN, SHADE);
    }
}

pub fn tuning_rows(screen: &Screen) -> usize {
    screen.rows.saturating_sub(TUNING_CORNER.1 + 3)
}

pub fn tuning(screen: &Screen, lines: &[String], chosen: usize) {
    screen.fill(TUNING_CORNER, (lines[chosen].len(), lines.len()), PANEL);
    for (index, line) in lines.iter().enumerate() {
        let usual = if line.starts_with(' ') { PLAIN } else { HEADING };
        screen.write((TUNING_CORNER.0, TUNING_CORNER.1 + index), line, if index == chosen { ACCENT } else { usual });
    }
}

/// Which of the lines that [`tuning`] draws is under the pointer.
pub fn tuning_line_at(screen: &Screen, lines: &[String], pointer: Vec2) -> Option<usize> {
    let (column, row) = screen.place_of(pointer);
    row.checked_sub(TUNING_CORNER.1)
        .filter(|&line| lines.get(line).is_some_and(|text| column < TUNING_CORNER.0 + text.len()))
}

/// Every key under its heading, in as many columns as fit. What still does not is scrolled by some lines.
pub fn help(screen: &Screen, bindings: &Bindings, has_gamepad: bool, scroll: &mut usize) {
    let mut groups = bindings.help_groups();
    let mouse = [("Click", "Look with the mouse"), ("Right drag", "Look around"), ("Wheel", "Zoom")];
    groups.push(("Mouse", mouse.map(|(keys, what)| (keys.to_owned(), what)).to_vec()));
    groups.extend(has_gamepad.then(|| ("Gamepad", bindings.gamepad_help())));
    let (columns, width) = help_columns(groups, "terminal", screen.columns.saturating_sub(2));
    let lines = columns.iter().map(Vec::len).max().unwrap_or(0);
    let shown = if lines <= screen.rows { lines } else { screen.rows.saturating_sub(1).max(1) };
    *scroll = (*scroll).min(lines - shown);
    let size = (columns.len() * width - 2, shown + usize::from(shown < lines));
    let (left, top) = centred(screen, size);
    screen.fill((left.saturating_sub(1), top.saturating_sub(1)), (size.0 + 2, size.1 + 2), SOLID);
    for (column, entries) in (left..).step_by(width).zip(&columns) {
        for (row, (keys, what)) in (top..).zip(entries.iter().skip(*scroll).take(shown)) {
            screen.write((column, row), keys, ACCENT);
            screen.write((column + keys.chars().count(), row), what, if keys.is_empty() { HEADING } else { PLAIN });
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
    screen.write((LIST_CORNER.0 + 2, 1), &format!("Maps and scenes: {}", menu.heading()), ACCENT);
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
