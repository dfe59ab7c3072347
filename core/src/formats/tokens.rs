//! The words of entity text, shader scripts and their kin.

use super::text::{decode_lossy, with_line_feeds};

/// Splits text at white space, keeping quoted strings whole and skipping `//` and `/* */` comments.
#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

/// A word, without its quotes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub quoted: bool,
}

impl Token<'_> {
    /// Whether it is this piece of punctuation, and not a string that spells it.
    pub fn is(self, mark: &str) -> bool {
        !self.quoted && self.text == mark
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_start_matches('\u{feff}'), line: 1 }
    }

    /// The line reached, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    /// The next word if it is on this line and is no brace. Otherwise nothing is consumed.
    pub fn argument(&mut self) -> Option<&'a str> {
        let mut ahead = self.clone();
        ahead.skip_blanks();
        let token = (ahead.line == self.line).then(|| ahead.next())??;
        (!token.is("{") && !token.is("}")).then(|| {
            *self = ahead;
            token.text
        })
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn skip_blanks(&mut self) {
        loop {
            self.advance(self.rest.find(|letter| letter > ' ').unwrap_or(self.rest.len()));
            let comment_end = match self.rest.as_bytes() {
                [b'/', b'/', ..] => self.rest.find('\n'),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|end| end + 4),
                _ => return,
            };
            self.advance(comment_end.unwrap_or(self.rest.len()));
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let length = match self.rest.as_bytes().first()? {
            b'"' => {
                self.advance(1);
                let text = self.advance(self.rest.find('"').unwrap_or(self.rest.len()));
                self.advance(self.rest.len().min(1));
                return Some(Token { text, quoted: true });
            }
            b'{' | b'}' | b'(' | b')' => 1,
            _ => self.rest.find(|letter| letter <= ' ' || letter == '{' || letter == '}').unwrap_or(self.rest.len()),
        };
        Some(Token { text: self.advance(length), quoted: false })
    }
}

/// The text of a game's file. Old ones have comments in all sorts of encodings, so none is refused.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    let text = decode_lossy(bytes);
    // Stored files know a map by this text, and hold the line ends of one that is not UTF-8 as they are.
    if text.contains(char::REPLACEMENT_CHARACTER) { text.into_owned() } else { with_line_feeds(text) }
}

/// The number that text starts with, as C's `atof` reads it. Zero if there is none, or it is not finite.
pub(crate) fn leading_number(text: &str) -> f32 {
    let text = text.trim_start();
    let length = text.bytes().take(48).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    let number = (1..=length).rev().find_map(|end| text[..end].parse::<f32>().ok());
    number.filter(|number| number.is_finite()).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_start_only_where_a_word_could() {
        let words: Vec<_> = Tokens::new("a//b // c\n/* d\n */ \"e // f\"{g} \"open").map(|token| token.text).collect();
        assert_eq!(words, ["a//b", "e // f", "{", "g", "}", "open"]);
    }

    #[test]
    fn arguments_end_with_their_line_or_block() {
        let mut tokens = Tokens::new("a }\nb");
        assert_eq!((tokens.argument(), tokens.argument()), (Some("a"), None));
        assert_eq!((tokens.next().unwrap().text, tokens.argument()), ("}", None));
        assert_eq!((tokens.next().unwrap().text, tokens.line()), ("b", 2));
    }

    #[test]
    fn numbers_may_be_loosely_spelled() {
        let read = ["12abc", " -.5", "+3.", "1e2x", "1e", "1.2.3", "x", "nan", "1e99", ""].map(leading_number);
        assert_eq!(read, [12.0, -0.5, 3.0, 100.0, 1.0, 1.2, 0.0, 0.0, 0.0, 0.0]);
    }
}
