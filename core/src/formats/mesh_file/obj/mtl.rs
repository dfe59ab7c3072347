//! An OBJ's material library.

use glam::{Affine2, Vec2, Vec3};

use super::statements;
use crate::formats::mesh_file::{beside, is_absolute};

/// What matters of a material here.
#[derive(Default)]
pub(super) struct Entry {
    pub name: String,
    pub colour: Option<Vec3>,
    pub opacity: f32,
    /// Its path from the OBJ's folder.
    pub texture: Option<String>,
    /// Scales and then offsets the texture's coordinates.
    pub tiling: Affine2,
    pub clamp: bool,
}

/// `path` is the library's own, from the OBJ's folder. What makes no sense is only a warning, since it only changes looks.
pub(super) fn read(path: &str, text: &str, warnings: &mut Vec<String>) -> Vec<Entry> {
    let (mut entries, mut first_fault) = (Vec::<Entry>::new(), None);
    for (line_number, line) in statements(text) {
        let (word, rest) = split_word(&line);
        let mut shares = || {
            let words = rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
            let share = |word| Some(number(word).filter(|number| number.is_finite())?.clamp(0.0, 1.0));
            let shares: Option<Vec<f32>> = words.filter(|word| !["-halo", "xyz"].contains(word)).map(share).collect();
            if shares.is_none() {
                first_fault.get_or_insert_with(|| format!("{path}: line {line_number}: `{line:.60}` needs numbers"));
            }
            shares.unwrap_or_default()
        };
        match (word.to_ascii_lowercase().as_str(), entries.last_mut()) {
            ("newmtl", _) => entries.push(Entry { name: rest.to_owned(), opacity: 1.0, ..Entry::default() }),
            ("kd", Some(entry)) => {
                let shares = shares();
                entry.colour =
                    shares.first_chunk().map(|&all| all.into()).or(shares.first().map(|&it| Vec3::splat(it)));
            }
            // Some exporters write 0 for opaque, and nobody means a level to be invisible.
            ("d", Some(entry)) => entry.opacity = shares().pop().filter(|&opacity| opacity > 0.0).unwrap_or(1.0),
            ("map_kd", Some(entry)) => {
                let name = without_options(rest);
                let options = &rest[..rest.len() - name.len()];
                entry.clamp = options.contains("-clamp on");
                entry.tiling =
                    Affine2::from_translation(pair(options, "-o", 0.0)) * Affine2::from_scale(pair(options, "-s", 1.0));
                entry.texture = (!name.is_empty()).then(|| place(path, name));
            }
            _ => {}
        }
    }
    warnings.extend(first_fault);
    entries
}

/// Some exporters write decimals as their user's language does.
pub(super) fn number(word: &str) -> Option<f32> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok()
}

/// The first two values of an option. Those left out are `usual`.
fn pair(options: &str, name: &str, usual: f32) -> Vec2 {
    let values = options.split_ascii_whitespace().skip_while(|&word| word != name).skip(1).map_while(number);
    let mut values = values.fuse().map(|value| if value.is_finite() { value } else { usual });
    Vec2::new(values.next().unwrap_or(usual), values.next().unwrap_or(usual))
}

pub(super) fn split_word(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).map_or((line, ""), |(word, rest)| (word, rest.trim_ascii()))
}

/// A file's name may hold spaces, so it is all that follows the last option and its values.
fn without_options(mut rest: &str) -> &str {
    let mut in_option = false;
    loop {
        let (word, after) = split_word(rest);
        let is_value = number(word).is_some() || ["on", "off", "r", "g", "b", "m", "l", "z"].contains(&word);
        if after.is_empty() || !(word.starts_with('-') || in_option && is_value) {
            return rest;
        }
        (in_option, rest) = (true, after);
    }
}

/// The path from the OBJ's folder of what the file at `owner` names.
pub(super) fn place(owner: &str, named: &str) -> String {
    let named = named.trim_matches('"');
    if is_absolute(named) { named.to_owned() } else { beside(owner, named) }
}
