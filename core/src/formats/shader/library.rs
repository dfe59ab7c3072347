//! Finding a material's script among all that a game has. Only those asked for are parsed.

use std::collections::BTreeMap;

use super::{Script, directives};
use crate::formats::{
    GameFiles,
    game_files::canonical,
    image::without_extension,
    tokens::{Tokens, text_of},
};

/// OpenArena has under 1 MiB.
const MAX_TEXT_BYTES: usize = 32 << 20;
const MAX_SCRIPTS: usize = 1 << 18;
/// Limits on the text and the images of the scripts in use. A script counts each time that it is asked for.
const MAX_USED_BYTES: usize = 8 << 20;
const MAX_USED_IMAGES: usize = 1 << 15;

#[derive(Default)]
pub(crate) struct Library {
    /// Each file's path and text.
    files: Vec<(String, String)>,
    /// For each name: its file, and the byte and line just after its opening brace.
    places: BTreeMap<String, (usize, usize, usize)>,
    used_bytes: usize,
    used_images: usize,
}

impl Library {
    /// Adds every `scripts/*.shader`. As in the game, a name's last definition in the listing wins.
    pub fn add_files(&mut self, files: &GameFiles, warnings: &mut Vec<String>) {
        let mut total = 0;
        for path in files.list("scripts", "shader").into_iter().rev() {
            let Ok(bytes) = files.read(&path).inspect_err(|error| warnings.push(error.to_string())) else { continue };
            total += bytes.len();
            if total > MAX_TEXT_BYTES {
                warnings.push(format!(
                    "{path} and later scripts skipped: beyond the limit of {} MiB",
                    MAX_TEXT_BYTES >> 20
                ));
                break;
            }
            self.add(path, text_of(&bytes), warnings);
        }
    }

    /// Adds the definitions of a file, where their names are still free.
    pub fn add(&mut self, path: String, text: String, warnings: &mut Vec<String>) {
        let mut tokens = Tokens::new(&text);
        let (mut depth, mut name) = (0_usize, None);
        while let Some(token) = tokens.next() {
            if token.is("{") {
                depth += 1;
                if let Some(name) = name.take().and_then(key).filter(|_| self.places.len() < MAX_SCRIPTS) {
                    self.places.entry(name).or_insert((
                        self.files.len(),
                        text.len() - tokens.bytes_left(),
                        tokens.line(),
                    ));
                }
            } else if token.is("}") {
                depth = depth.saturating_sub(1);
            } else if depth == 0 {
                name = Some(token.text);
            }
        }
        if depth > 0 {
            warnings.push(format!("{path}: a closing brace is missing, and the scripts after it are lost"));
        }
        self.files.push((path, text));
    }

    /// The script of a material. What is not understood in it is left out, and the first such thing is reported.
    pub fn script(&mut self, name: &str, warnings: &mut Vec<String>) -> Option<Script> {
        let &(file, start, line) = self.places.get(&key(name)?)?;
        if self.used_bytes > MAX_USED_BYTES || self.used_images > MAX_USED_IMAGES {
            let limits = format!("{} MiB and {MAX_USED_IMAGES} images", MAX_USED_BYTES >> 20);
            warnings.push(format!("some shader scripts are left out, beyond the limits of {limits} in use"));
            return None;
        }
        let (path, text) = &self.files[file];
        let mut tokens = Tokens::new(&text[start..]);
        let (script, fault) = directives::parse(&mut tokens);
        self.used_bytes += text.len() - start - tokens.bytes_left();
        self.used_images += script.images().count();
        warnings.extend(fault.map(|(lines, cause)| format!("{path}, line {}: {name}: {cause}", line + lines - 1)));
        Some(script)
    }
}

fn key(name: &str) -> Option<String> {
    canonical(without_extension(name))
}
