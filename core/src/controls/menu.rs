//! A list to pick a name from, narrowed by typing, and laid out on a grid of characters.

use super::Key;
use crate::formats::text::printable;

const MOST_LETTERS: usize = 32;

/// How a [`Menu`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// This name was picked.
    Picked(String),
    /// None was.
    Cancelled,
}

/// Names in columns, a page at a time. Places are a column and a row of characters, from the list's top left.
#[derive(Clone, Debug)]
pub struct Menu {
    names: Vec<String>,
    typed: String,
    /// Counts among the names that match.
    chosen: usize,
    /// The characters of one column of names.
    width: usize,
    rows: usize,
    page: usize,
}

impl Menu {
    /// Its keys, in one line.
    pub const HINT: &str = "type to search  arrows choose  Enter open  Esc leave";

    /// A menu with the first name chosen.
    pub fn new(names: Vec<String>) -> Self {
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(MOST_LETTERS) + 3;
        Self { names, typed: String::new(), chosen: 0, width, rows: 1, page: 1 }
    }

    /// Says how much room the list has.
    pub fn fit(&mut self, columns: usize, rows: usize) {
        self.rows = rows.max(1);
        self.page = self.rows * (columns / self.width).max(1);
    }

    /// Takes a key's press. A [`Key::Char`] is a typed letter.
    pub fn key(&mut self, key: Key) -> Option<Choice> {
        let step = match key {
            Key::Enter => return self.pick(self.chosen),
            Key::Escape => return Some(Choice::Cancelled),
            // Q quits everywhere else, and is a letter only where some name could match it.
            Key::Char('q') if self.typed.is_empty() && !self.names.iter().any(|name| name.starts_with('q')) => {
                return Some(Choice::Cancelled);
            }
            Key::Char(letter) if self.typed.len() < 2 * MOST_LETTERS => {
                self.typed.extend(letter.to_lowercase());
                isize::MIN
            }
            Key::Backspace => self.typed.pop().map_or(0, |_| isize::MIN),
            Key::Up => -1,
            Key::Down | Key::Tab => 1,
            Key::Left => -(self.rows as isize),
            Key::Right => self.rows as isize,
            Key::PageUp => -(self.page as isize),
            Key::PageDown => self.page as isize,
            Key::Home => isize::MIN,
            Key::End => isize::MAX,
            _ => 0,
        };
        self.scroll(step);
        None
    }

    /// Chooses a name further down the list, or up it.
    pub fn scroll(&mut self, names: isize) {
        self.chosen = self.chosen.saturating_add_signed(names).min(self.matches().count().saturating_sub(1));
    }

    /// Picks the name at a place, if there is one.
    pub fn click(&self, column: usize, row: usize) -> Option<Choice> {
        let place = (column / self.width).checked_mul(self.rows)?.checked_add(row)?;
        (row < self.rows && place < self.page).then(|| self.pick(self.chosen / self.page * self.page + place))?
    }

    /// How many names match, and what was typed.
    pub fn heading(&self) -> String {
        format!("{} of {}  {}", self.matches().count(), self.names.len(), printable(&self.typed))
    }

    /// The page to show: each line's place, its text, and whether it is the chosen one.
    pub fn lines(&self) -> impl Iterator<Item = ((usize, usize), String, bool)> {
        self.matches().enumerate().skip(self.chosen / self.page * self.page).take(self.page).map(|(index, name)| {
            let chosen = index == self.chosen;
            let text = format!("{} {:2$.2$}", if chosen { '>' } else { ' ' }, printable(name), self.width - 3);
            ((index % self.page / self.rows * self.width, index % self.rows), text, chosen)
        })
    }

    fn matches(&self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| name.to_lowercase().contains(&self.typed))
    }

    fn pick(&self, index: usize) -> Option<Choice> {
        self.matches().nth(index).cloned().map(Choice::Picked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn menu() -> Menu {
        let mut menu = Menu::new(["dock", "gate", "keep", "moat", "wall"].map(String::from).to_vec());
        menu.fit(15, 2);
        menu
    }

    #[test]
    fn typing_narrows_the_list() {
        let mut menu = menu();
        let ends = [Key::Char('A'), Key::Char('t'), Key::Down, Key::Down, Key::Enter].map(|key| menu.key(key));
        assert_eq!((menu.heading().as_str(), ends[4].clone()), ("2 of 5  at", Some(Choice::Picked("moat".into()))));
    }

    #[test]
    fn a_click_picks_the_name_drawn_there() {
        let mut menu = menu();
        assert_eq!(menu.lines().nth(3), Some(((7, 1), "  moat".to_owned(), false)));
        assert_eq!((menu.click(9, 1), menu.click(14, 0)), (Some(Choice::Picked("moat".into())), None));
        menu.key(Key::End);
        assert_eq!(menu.lines().collect::<Vec<_>>(), [((0, 0), "> wall".to_owned(), true)]);
    }
}
