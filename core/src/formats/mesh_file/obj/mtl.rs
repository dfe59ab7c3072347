//! An OBJ's material library.

use glam::Vec3;

use super::statements;
use crate::formats::mesh_file::{beside, is_absolute};

/// What matters of a material here. What makes no sense in it is passed over, since it only changes looks.
pub(super) struct Entry {
    pub name: String,
    pub colour: Option<Vec3>,
    pub opacity: f32,
    /// Its path from the OBJ's folder.
    pub texture: Option<String>,
    pub clamp: bool,
}

/// `path` is the library's own, from the OBJ's folder.
pub(super) fn read(path: &str, text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (_, line) in statements(text) {
        let (word, rest) = split_word(&line);
        let mut numbers = rest.split_ascii_whitespace().filter_map(|number| number.parse::<f32>().ok());
        let mut share = || numbers.next().filter(|number| number.is_finite()).map(|number| number.clamp(0.0, 1.0));
        match (word.to_ascii_lowercase().as_str(), entries.last_mut()) {
            ("newmtl", _) => {
                entries.push(Entry { name: rest.to_owned(), colour: None, opacity: 1.0, texture: None, clamp: false })
            }
            ("kd", Some(entry)) => {
                entry.colour = share().map(|red| Vec3::new(red, share().unwrap_or(red), share().unwrap_or(red)))
            }
            // Some exporters write 0 for opaque, and nobody means a level to be invisible.
            ("d", Some(entry)) => entry.opacity = share().filter(|&opacity| opacity > 0.0).unwrap_or(1.0),
            ("map_kd", Some(entry)) => {
                entry.clamp = rest.contains("-clamp on");
                entry.texture =
                    Some(without_options(rest)).filter(|name| !name.is_empty()).map(|name| place(path, name));
            }
            _ => {}
        }
    }
    entries
}

pub(super) fn split_word(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).map_or((line, ""), |(word, rest)| (word, rest.trim_ascii()))
}

/// A file's name may hold spaces, so it is all that follows the last option and its values.
fn without_options(mut rest: &str) -> &str {
    let mut in_option = false;
    loop {
        let (word, after) = split_word(rest);
        let is_value = word.parse::<f32>().is_ok() || ["on", "off", "r", "g", "b", "m", "l", "z"].contains(&word);
        if after.is_empty() || !(word.starts_with('-') || in_option && is_value) {
            return rest;
        }
        (in_option, rest) = (true, after);
    }
}

/// The path from the OBJ's folder of what the file at `owner` names. Exporters on Windows write where a file was on the
/// artist's own drive, and it is then handed over beside the rest.
pub(super) fn place(owner: &str, named: &str) -> String {
    match named.trim_matches('"') {
        named if named.get(1..2) == Some(":") => beside(owner, named.rsplit(['/', '\\', ':']).next().unwrap_or(named)),
        named if is_absolute(named) => named.to_owned(),
        named => beside(owner, named),
    }
}
