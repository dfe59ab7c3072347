//! RON as people write it, with errors that show the place.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use ron::{Error, Options, error::SpannedError, extensions::Extensions};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned},
};

use super::{
    decode, near_matches, printable,
    ron_tokens::{self, Step, tokens},
};

pub(crate) const MOST_RON_BYTES: usize = 32 << 20;
/// An empty struct is two bytes in a file and hundreds in memory.
const MOST_STRUCTS: usize = 500_000;
const MOST_NESTING: usize = 64;
/// Letters of the faulty line shown on each side of the fault.
const CONTEXT: usize = 60;

/// Why a RON file was refused: the file, the place, the cause, and then the line itself.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RonError(String);

impl RonError {
    /// A fault of the file as a whole.
    pub(crate) fn new(file: &str, cause: impl fmt::Display) -> Self {
        Self(printable(&format!("{file}: {cause}")))
    }

    /// A fault in a value of a file that parses. It is shown at the word that the cause quotes, if that is there.
    pub(crate) fn in_field(file: &str, bytes: &[u8], path: &[Step], cause: &str) -> Self {
        let text = decode(bytes).unwrap_or_default();
        Self::at(file, &text, ron_tokens::find(&text, path, cause.split('`').nth(1)), cause)
    }

    /// A fault so many bytes into `text`.
    fn at(file: &str, text: &str, offset: usize, cause: &str) -> Self {
        let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let (line, column) = (1 + text[..offset].matches('\n').count(), 1 + text[line_start..offset].chars().count());
        let skipped = column.saturating_sub(CONTEXT);
        let source = text[line_start..].lines().next().unwrap_or_default();
        let shown: String = source.chars().skip(skipped).take(2 * CONTEXT).collect();
        let cause: String = cause.chars().take(1000).collect();
        let heading = printable(&format!("{file}:{line}:{column}: {cause}"));
        Self(format!("{heading}\n    {}\n    {:>width$}", printable(&shown), "^", width = column - skipped))
    }
}

/// Reads RON. `Some(..)` and the inner brackets of `Variant((..))` are left out.
pub fn from_ron<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T, RonError> {
    if bytes.len() > MOST_RON_BYTES {
        return Err(RonError::new(file, format_args!("larger than the limit of {} MiB", MOST_RON_BYTES >> 20)));
    }
    let text = decode(bytes).map_err(|error| RonError::new(file, error))?;
    if first_token(&text).is_none() {
        return Err(RonError::new(file, "it is empty, or holds only comments; its fields go between `(` and `)`"));
    }
    if text.len() > 2 * MOST_STRUCTS
        && let Some(offset) = struct_starts(&text).nth(MOST_STRUCTS)
    {
        return Err(RonError::at(file, &text, offset, &format!("the file has more than {MOST_STRUCTS} structs")));
    }
    ron_options().from_str(&text).map_err(|error| {
        let (offset, cause) = explain(&text, &error, &|text| ron_options().from_str::<T>(text).err());
        RonError::at(file, &text, offset, &cause)
    })
}

pub(crate) fn ron_options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(MOST_NESTING)
}

/// The words, whole numbers and punctuation of text that `ron` wrote, each with where it starts.
pub(crate) fn ron_words(text: &str) -> Vec<(usize, &str)> {
    let (mut words, is_mark) = (Vec::<(usize, &str)>::new(), |word: &str| "()[],:".contains(word));
    for (at, token) in tokens(text, 0..text.len()) {
        match words.last_mut() {
            Some((start, last)) if *start + last.len() == at && !is_mark(last) && !is_mark(token) => {
                *last = &text[*start..at + token.len()];
            }
            _ => words.push((at, token)),
        }
    }
    words
}

type Reread<'a> = &'a dyn Fn(&str) -> Option<SpannedError>;

/// For values where named fields belong. The reader lists those fields when it is given a wrong one.
fn named_form(text: &str, fault: usize, reread: Reread) -> Option<(usize, String)> {
    let (mut name, mut last, mut open) = ("", "", None);
    for (at, token) in tokens(text, 0..text.len()).take_while(|&(at, _)| at < fault) {
        match token {
            "(" => (name, open) = (last, Some(at + 1)),
            ":" | ")" => open = None,
            _ => {}
        }
        last = token;
    }
    let Error::NoSuchStructField { expected, .. } = reread(&format!("{}unheard: 0", &text[..open?]))?.code else {
        return None;
    };
    let name = if name.starts_with(char::is_uppercase) { name } else { "" };
    let fields: Vec<String> = expected.iter().map(|field| format!("{field}: ..")).collect();
    Some((open?, format!("these values need their names: write `{name}({})`", fields.join(", "))))
}

/// Whether a file holds nothing but comments.
pub(crate) fn is_blank_ron(bytes: &[u8]) -> bool {
    decode(bytes).is_ok_and(|text| first_token(&text).is_none())
}

/// Whether a file is text that starts as a struct does.
#[cfg(feature = "files")]
pub(crate) fn looks_like_ron(bytes: &[u8]) -> bool {
    bytes.len() <= MOST_RON_BYTES
        && decode(bytes).is_ok_and(|text| tokens(&text, 0..text.len()).take(2).any(|(_, token)| token == "("))
}

fn first_token(text: &str) -> Option<&str> {
    tokens(text, 0..text.len()).next().map(|(_, token)| token)
}

/// Round brackets that hold no number first. Those that do are points and sizes, which take little memory.
fn struct_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut opened = None;
    tokens(text, 0..text.len()).filter_map(move |(at, token)| {
        let is_number = token.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
        std::mem::replace(&mut opened, (token == "(").then_some(at)).filter(|_| !is_number)
    })
}

/// The offset and the cause of a failure to parse.
fn explain(text: &str, SpannedError { code, span }: &SpannedError, reread: Reread) -> (usize, String) {
    let [start, end] = [span.start, span.end].map(|place| {
        let line: usize = text.split_inclusive('\n').take(place.line - 1).map(str::len).sum();
        text[line..].char_indices().nth(place.col - 1).map_or(text.len(), |(at, _)| line + at)
    });
    let wants_name = matches!(code, Error::SuggestRawIdentifier(_) | Error::ExpectedIdentifier);
    if let Some(form) = wants_name.then(|| named_form(text, end, reread)).flatten() {
        return form;
    }
    match code {
        Error::NoSuchStructField { expected, found, .. } => (start, unknown("field", found, expected)),
        Error::NoSuchEnumVariant { expected, found, .. } => (start, unknown("name", found, expected)),
        Error::MissingStructField { field, .. } => (end, format!("the field `{field}` is missing")),
        Error::DuplicateStructField { field, .. } => (start, format!("the field `{field}` is given twice")),
        Error::Message(message) => (start, message.clone()),
        Error::ExpectedAttribute => (end, "a comment starts with `//`, and an attribute with `#![enable(`".to_owned()),
        Error::InvalidEscape(_) => (end, r"a backslash starts an escape; in a path write `/` or `\\`".to_owned()),
        Error::ExpectedDifferentStructName { .. } if text[end..].trim_start().starts_with(':') => {
            (start, "fields go between `(` and `)`".to_owned())
        }
        _ if end == text.len() => {
            (text.trim_end().len(), "the text ends too soon: a bracket or a quote is not closed".to_owned())
        }
        Error::ExpectedMap => (end, "expected opening `{`; write `{key: value, ..}`".to_owned()),
        other => {
            let cause = if wants_name {
                "expected a name".to_owned()
            } else {
                other.to_string().replacen("Expected", "expected", 1)
            };
            (end, advice(&text[..end], &text[end..]).map_or(cause.clone(), |advice| format!("{cause}; {advice}")))
        }
    }
}

/// For the habits of other formats and of word processors, told by the text on each side of a fault.
fn advice(before: &str, after: &str) -> Option<&'static str> {
    let after_digit = before.ends_with(|last: char| last.is_ascii_digit());
    Some(match after.chars().next()? {
        '“' | '”' | '„' | '‘' | '’' | '\'' => "text goes between straight double quotes",
        '−' | '–' | '—' => "write a minus as `-`",
        '#' => "a comment starts with `//`",
        '=' => "write `:` after a field's name",
        ';' => "write `,` between fields",
        '{' => "this is RON, not JSON: fields go between `(` and `)`, and their names have no quotes",
        '[' => "fields, and the numbers of a point, go between `(` and `)`",
        '.' if after_digit => "this must be a whole number",
        '0'..='9' if before.trim_end().ends_with(',') => {
            "there is a number too many; decimals are written with a point"
        }
        '\u{a0}' | '\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => "an unusual space is here, so type it again",
        _ => return None,
    })
}

/// Says that `found` is not among the `known`, and what may have been meant.
pub(crate) fn unknown(kind: &str, found: &str, known: &[&str]) -> String {
    match near_matches(found, known.iter().copied()).first() {
        Some(meant) => format!("unknown {kind} `{found}`; did you mean `{meant}`? There are {}", known.join(", ")),
        None => format!("unknown {kind} `{found}`; there are {}", known.join(", ")),
    }
}

/// Reads a map. Left to itself, serde would keep the last of two equal keys and say nothing.
pub(crate) fn unique_keys<'de, D, K, V>(input: D) -> Result<BTreeMap<K, V>, D::Error>
where
    D: Deserializer<'de>,
    K: Deserialize<'de> + Ord + fmt::Debug,
    V: Deserialize<'de>,
{
    struct Visitor<K, V>(PhantomData<(K, V)>);

    impl<'de, K: Deserialize<'de> + Ord + fmt::Debug, V: Deserialize<'de>> de::Visitor<'de> for Visitor<K, V> {
        type Value = BTreeMap<K, V>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a map")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut map = BTreeMap::new();
            while let Some(key) = entries.next_key()? {
                if map.contains_key(&key) {
                    return Err(de::Error::custom(format_args!("{key:?} is given twice")));
                }
                map.insert(key, entries.next_value()?);
            }
            Ok(map)
        }
    }
    input.deserialize_map(Visitor(PhantomData))
}
