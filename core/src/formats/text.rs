//! Text as people save it, and text made safe to show.

mod ron_file;
mod ron_tokens;

#[cfg(feature = "files")]
pub(crate) use ron_file::MOST_RON_BYTES;
pub use ron_file::RonError;
#[cfg(feature = "files")]
pub(crate) use ron_file::looks_like_ron;
pub(crate) use ron_file::{from_ron, is_blank_ron, ron_options, ron_words, unique_keys, unknown};
pub(crate) use ron_tokens::Step;

/// Why bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: not {encoding} text; save the file as UTF-8")]
pub struct TextError {
    line: usize,
    encoding: &'static str,
}

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and makes every line end a `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let mut text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map_err(|error| not_text(&bytes[..error.valid_up_to()], "UTF-8"))?.to_owned(),
    };
    // Old Windows tools end a file with Ctrl-Z, and C strings end with a zero.
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    for line_end in ["\r\n", "\r"] {
        if text.contains('\r') {
            text = text.replace(line_end, "\n");
        }
    }
    match text.find('\0') {
        Some(zero) => Err(not_text(&text.as_bytes()[..zero], "UTF-8 or UTF-16")),
        None => Ok(text),
    }
}

/// `sound` is the valid text before the error.
fn not_text(sound: &[u8], encoding: &'static str) -> TextError {
    TextError { line: 1 + sound.iter().filter(|&&byte| byte == b'\n').count(), encoding }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, TextError> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    let whole = char::decode_utf16(pairs.iter().copied().map(unit)).all(|letter| letter.map(|c| text.push(c)).is_ok());
    if whole && odd.is_empty() {
        return Ok(text);
    }
    Err(not_text(text.as_bytes(), "UTF-16"))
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
        let little: Vec<u8> = "a é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}a é\rb".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little[..], &big, "\u{feff}a é\r\nb".as_bytes()] {
            assert_eq!(decode(bytes).unwrap(), "a é\nb");
        }
    }

    #[test]
    fn another_encoding_is_named_with_its_line() {
        assert_eq!(decode(b"a\nb\xe9").unwrap_err().to_string(), "line 2: not UTF-8 text; save the file as UTF-8");
    }

    #[test]
    fn escapes_do_not_survive() {
        assert_eq!(printable("a\x1b[2J\u{9b}\n"), "a?[2J??");
    }
}
