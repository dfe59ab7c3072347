//! Text as people save it, and text made safe to show.

mod ron_file;

pub use ron_file::RonError;
pub(crate) use ron_file::{from_ron, unknown};

/// Why bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: not {encoding} text; save the file as UTF-8")]
pub struct TextError {
    line: usize,
    encoding: &'static str,
}

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and makes every line end a `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let sound = &bytes[..error.utf8_error().valid_up_to()];
            TextError { line: 1 + sound.iter().filter(|&&byte| byte == b'\n').count(), encoding: "UTF-8" }
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, TextError> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    let whole = char::decode_utf16(pairs.iter().copied().map(unit)).all(|letter| letter.map(|c| text.push(c)).is_ok());
    if whole && odd.is_empty() {
        return Ok(text);
    }
    Err(TextError { line: 1 + text.matches('\n').count(), encoding: "UTF-16" })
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

/// Up to five of the `known` names that `wanted` may be a slip for, the likeliest first.
pub(crate) fn near_matches<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = wanted.chars().take(100).collect::<String>().to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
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
