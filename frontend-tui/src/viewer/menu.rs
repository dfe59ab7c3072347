//! The list of maps, on a terminal.

use gardariki_core::controls::{Choice, Key, Menu};

use crate::{
    screen::{Grid, Ink},
    terminal::input::{Input, MouseAction, Stroke},
};

/// Rows above the names.
const TOP: usize = 2;

pub fn input(menu: &mut Menu, input: Input) -> Option<Choice> {
    match input {
        Input::Key(event) if event.stroke != Stroke::Release => menu.key(event.typed.map_or(event.key, Key::Char)),
        Input::Mouse(event) => match event.action {
            MouseAction::Up(Key::MouseLeft) => {
                menu.click(event.column.into(), usize::from(event.row).checked_sub(TOP)?)
            }
            MouseAction::Wheel(notches) => {
                menu.scroll(-isize::from(notches));
                None
            }
            _ => None,
        },
        _ => None,
    }
}

pub fn draw(menu: &mut Menu, grid: &mut Grid) {
    menu.fit(grid.columns, grid.rows.saturating_sub(TOP + 1));
    grid.fill(grid.area(), Ink::Plain);
    grid.write(2, 0, &format!("Maps and scenes  {}", menu.heading()), Ink::Accent);
    for ((column, row), text, chosen) in menu.lines() {
        grid.write(column, TOP + row, &text, if chosen { Ink::Chosen } else { Ink::Plain });
    }
    grid.write(2, grid.rows - 1, Menu::HINT, Ink::Faint);
}
