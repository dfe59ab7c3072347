//! Finding one's way in RON text without parsing it.

use std::ops::Range;

/// The name of a field, and an index in the list that it holds.
pub(crate) type Step = (&'static str, Option<usize>);

/// The words, strings and punctuation of a part of the text, each with where it starts.
pub(super) fn tokens(text: &str, within: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let Range { mut start, end } = within;
    std::iter::from_fn(move || {
        loop {
            let rest = text[start..end].trim_start();
            let token = &rest[..token_length(rest)?];
            start = end - rest.len() + token.len();
            if !token.starts_with("//") && !token.starts_with("/*") {
                return Some((end - rest.len(), token));
            }
        }
    })
}

fn token_length(rest: &str) -> Option<usize> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (first, bytes) = (rest.chars().next()?, rest.as_bytes());
    let hashes = bytes[1..].iter().take_while(|&&byte| first == 'r' && byte == b'#').count();
    let length = match bytes {
        [b'/', b'/', ..] => rest.find('\n'),
        [b'/', b'*', ..] => comment_length(bytes),
        [b'r', ..] if bytes.get(1 + hashes) == Some(&b'"') => {
            let close = format!("\"{}", &rest[1..1 + hashes]);
            rest[2 + hashes..].find(&close).map(|at| 2 + hashes + at + close.len())
        }
        [b'"', ..] => {
            let mut escaped = true;
            let closes = |&byte: &u8| {
                let was_escaped = escaped;
                escaped = !was_escaped && byte == b'\\';
                !was_escaped && byte == b'"'
            };
            bytes.iter().position(closes).map(|at| at + 1)
        }
        _ if is_word(first) => rest.find(|letter| !is_word(letter)),
        _ => Some(first.len_utf8()),
    };
    Some(length.unwrap_or(rest.len()))
}

/// Block comments nest.
fn comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut open) = (2, 1_usize);
    while open > 0 {
        (at, open) = match bytes.get(at..at + 2)? {
            b"/*" => (at + 2, open + 1),
            b"*/" => (at + 2, open - 1),
            _ => (at + 1, open),
        };
    }
    Some(at)
}

/// The tokens that are in no brackets, and the brackets round the rest.
fn outermost(text: &str, within: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let mut depth = 0_usize;
    tokens(text, within).filter(move |&(_, token)| {
        depth = depth.saturating_sub(usize::from(matches!(token, ")" | "]" | "}")));
        let is_outside = depth == 0;
        depth += usize::from(matches!(token, "(" | "[" | "{"));
        is_outside
    })
}

/// What the last outermost brackets hold.
fn inside(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    let (open, _) = outermost(text, within.clone()).filter(|(_, token)| matches!(*token, "(" | "[" | "{")).last()?;
    Some(open + 1..outermost(text, open..within.end).nth(1)?.0)
}

/// The parts between commas.
fn entries(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (mut start, end) = (within.start, within.end);
    let commas = outermost(text, within).filter(|(_, token)| *token == ",").map(|(at, _)| at);
    commas.chain([end]).map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

/// Where the entry that `path` leads to starts, or the word `quoted` if that is in it. The text is known to parse.
pub(super) fn find(text: &str, path: &[Step], quoted: Option<&str>) -> usize {
    let first = |within: &Range<usize>| tokens(text, within.clone()).next();
    let mut within = inside(text, 0..text.len()).unwrap_or(0..text.len());
    for &(name, index) in path {
        let is_named = |entry: &Range<usize>| first(entry).is_some_and(|(_, token)| token == name);
        let Some(field) = entries(text, within.clone()).find(is_named) else { break };
        within = field;
        let Some(entry) = inside(text, within.clone()).and_then(|list| entries(text, list).nth(index?)) else { break };
        within = inside(text, entry.clone()).filter(|fields| first(fields).is_some()).unwrap_or(entry);
    }
    let word = |name: &str| tokens(text, within.clone()).find(|(_, token)| token.trim_matches('"') == name);
    // A nested setting, such as `framing.screen`, is shown at its outer field.
    let named = quoted.and_then(|quoted| word(quoted).or_else(|| word(quoted.split_once('.')?.0)));
    named.or(first(&within)).map_or(within.start, |(at, _)| at)
}
