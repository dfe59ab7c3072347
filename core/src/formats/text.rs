//! Text as people save it, and text made safe to show.

mod ron_file;
mod ron_tokens;

use std::borrow::Cow;

use encoding_rs::UTF_8;
#[cfg(feature = "files")]
pub(crate) use ron_file::MOST_RON_BYTES;
#[cfg(feature = "files")]
pub(crate) use ron_file::looks_like_ron;
pub use ron_file::{RonError, from_ron};
pub(crate) use ron_file::{is_blank_ron, ron_options, ron_words, unique_keys, unknown};
pub(crate) use ron_tokens::Step;

/// Why bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TextError {
    line: usize,
    cause: &'static str,
}

impl TextError {
    /// What is wrong, without the line.
    pub fn cause(&self) -> &str {
        self.cause
    }
}

/// Reads UTF-8, or UTF-16 that has a byte order mark, and makes every line end a `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    refuse_zeros(&text)?;
    if is_malformed {
        refuse(&text, char::REPLACEMENT_CHARACTER, "not UTF-8 text; save the file as UTF-8")?;
    }
    refuse(&text, '\u{1a}', "it holds a Ctrl-Z (byte 26); delete that")?;
    Ok(with_line_feeds(text))
}

/// The same for formats that have no encoding of their own, whose names and comments come in any. What is not UTF-8
/// is replaced, and line ends stay.
pub(crate) fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub(crate) fn with_line_feeds(text: Cow<str>) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

pub(crate) fn refuse_zeros(text: &str) -> Result<(), TextError> {
    refuse(text, '\0', "it holds zero bytes, as UTF-32 and UTF-16 without a byte order mark do; save the file as UTF-8")
}

fn refuse(text: &str, letter: char, cause: &'static str) -> Result<(), TextError> {
    text.find(letter).map_or(Ok(()), |at| Err(TextError { line: 1 + text[..at].matches('\n').count(), cause }))
}

/// One line of text with each control character replaced, so that a terminal shows it and does not obey it.
pub fn printable(text: &str) -> String {
    let reorders = |letter: char| matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|letter| match letter {
            '\t' => ' ',
            _ if letter.is_control() || reorders(letter) => '?',
            _ => letter,
        })
        .collect()
}

/// Breaks text into lines of up to `width` letters, at spaces where it can.
#[doc(hidden)]
pub fn wrap(text: &str, width: usize) -> Vec<String> {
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

/// What to say of a name that a model does not have.
pub(crate) fn advice<'a>(wanted: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match near_matches(wanted, known.clone()).first() {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.clone().next().is_none() => "it has none".to_owned(),
        None => format!("it has {}", known.take(20).collect::<Vec<_>>().join(", ")),
    }
}

/// Up to five of the `known` names that `wanted` may be a slip for, the likeliest first.
pub(crate) fn near_matches<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = wanted.chars().take(100).collect::<String>().to_lowercase();
    let likeness = |name: &str| {
        let name = name.chars().take(100).collect::<String>().to_lowercase();
        strsim::normalized_damerau_levenshtein(&wanted, &name).max(if name.contains(&wanted) { 0.6 } else { 0.0 })
    };
    let mut scored: Vec<_> = known.into_iter().map(|name| (likeness(name), name)).filter(|s| s.0 >= 0.5).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(5).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let little: Vec<u8> = "\u{feff}a é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}a é\rb".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little[..], &big, "\u{feff}a é\r\nb".as_bytes()] {
            assert_eq!(decode(bytes).unwrap(), "a é\nb");
        }
    }

    #[test]
    fn another_encoding_is_named_with_its_line() {
        assert_eq!(decode(b"a\nb\xe9").unwrap_err().to_string(), "line 2: not UTF-8 text; save the file as UTF-8");
        assert!(decode(b"a\0b\0").unwrap_err().cause().contains("UTF-16 without a byte order mark"));
        assert_eq!(decode(b"a\n\x1a").unwrap_err().to_string(), "line 2: it holds a Ctrl-Z (byte 26); delete that");
    }

    #[test]
    fn escapes_do_not_survive() {
        assert_eq!(printable("a\x1b[2J\u{9b}\n"), "a?[2J??");
    }
}
