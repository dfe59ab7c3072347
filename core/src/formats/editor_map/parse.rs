//! The text of a `.map`. An error inside a brush skips that brush; one outside fails the file.

use std::collections::HashMap;

use glam::{DVec2, DVec3, DVec4};

use super::{Brush, Entity, Face, Family, MapFile, Mapping, Patch};
use crate::formats::entities::{MAX_ENTITIES, MAX_KEYS, MAX_PAIRS, MAX_WORD_BYTES};

const MOST_FACES: usize = 1024;
const MOST_TEXTURES: usize = 1 << 12;
const LONGEST_NAME: usize = 255;
const LONGEST_PATCH_SIDE: usize = 255;
/// The most brushes and patches, counting those that are skipped.
const MOST_SHAPES: usize = 1 << 17;
/// Map units. It keeps every product of them finite.
const LARGEST_NUMBER: f64 = 1e12;

/// A line, and what is wrong there.
type Fault = (usize, String);

impl MapFile {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut reader =
            Reader { rest: text, line: 1, map: Self::default(), numbers: HashMap::new(), seen: Seen::default() };
        while reader.peek().is_some() {
            let entity = reader.entity()?;
            reader.map.entities.push(entity);
            reader.at_most(MAX_ENTITIES, "entities", reader.map.entities.len())?;
        }
        if reader.map.entities.is_empty() {
            return Err((reader.line, "there is no entity, not even a worldspawn".to_owned()));
        }
        // TrenchBroom names the game and the format in its first lines.
        let header =
            text.lines().take_while(|line| line.starts_with("//")).take(2).collect::<String>().replace(' ', "");
        reader.map.family = match reader.seen {
            _ if header.contains("Quake2") => Some(Family::Quake2),
            Seen { quake3: true, .. } => Some(Family::Quake3),
            _ if header.contains("Quake3") => Some(Family::Quake3),
            Seen { flags: true, .. } => None,
            _ => Some(Family::Quake),
        };
        Ok(reader.map)
    }
}

#[derive(Clone, Copy, Default)]
struct Seen {
    flags: bool,
    /// Patches or brush primitives.
    quake3: bool,
    shapes: usize,
    pairs: usize,
}

struct Reader<'a> {
    rest: &'a str,
    line: usize,
    map: MapFile,
    /// Each texture's place in the map's list.
    numbers: HashMap<&'a str, usize>,
    seen: Seen,
}

impl<'a> Reader<'a> {
    fn at_most(&self, limit: usize, what: &str, count: usize) -> Result<(), Fault> {
        if count > limit { Err((self.line, format!("more than the limit of {limit} {what}"))) } else { Ok(()) }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(ends).unwrap_or(self.rest.len()))
    }

    /// The next byte that is no blank or comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.rest.as_bytes() {
                [b'\n', ..] | [b'\r', ..=b'\t' | 0x0b.., ..] => self.line += 1,
                [..=b' ', ..] => {}
                [b'/', b'/', ..] | [b';', ..] => {
                    self.take_until(|byte| matches!(byte, b'\n' | b'\r'));
                    continue;
                }
                bytes => return bytes.first().copied(),
            }
            self.take(1);
        }
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Result<T, Fault> {
        let found = match self.peek() {
            None => "the end of the file".to_owned(),
            Some(_) => format!("`{:.24}`", self.rest.split_ascii_whitespace().next().unwrap_or_default()),
        };
        Err((self.line, format!("expected {wanted}, found {found}")))
    }

    fn accept(&mut self, mark: u8) -> bool {
        self.peek() == Some(mark) && !self.take(1).is_empty()
    }

    fn expect(&mut self, mark: u8) -> Result<(), Fault> {
        if self.accept(mark) { Ok(()) } else { self.unexpected(&format!("`{}`", char::from(mark))) }
    }

    fn number(&mut self) -> Result<f64, Fault> {
        self.peek();
        let before = self.rest;
        match self.take_until(|byte| byte <= b' ' || b"()[]{}".contains(&byte)).parse::<f64>() {
            Ok(number) if number.abs() <= LARGEST_NUMBER => Ok(number),
            _ => {
                self.rest = before;
                self.unexpected("a number")
            }
        }
    }

    fn numbers<const N: usize>(&mut self) -> Result<[f64; N], Fault> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    fn bracketed<const N: usize>(&mut self, [open, close]: &[u8; 2]) -> Result<[f64; N], Fault> {
        self.expect(*open)?;
        let numbers = self.numbers()?;
        self.expect(*close).map(|()| numbers)
    }

    /// A quote after a backslash is part of the text, unless the line ends there: a folder may end in one.
    fn quoted(&mut self) -> Result<&'a str, Fault> {
        self.expect(b'"')?;
        let bytes = self.rest.as_bytes();
        let closes = |at: usize| {
            at == 0 || bytes[at - 1] != b'\\' || matches!(bytes.get(at + 1), None | Some(b'\r' | b'\n' | b'}'))
        };
        let end = (0..bytes.len()).find(|&at| bytes[at] == b'"' && closes(at));
        let text = self.take(end.ok_or((self.line, "this quote is never closed".to_owned()))?);
        self.take(1);
        self.at_most(MAX_WORD_BYTES, "bytes in a key or value", text.len())?;
        self.line += text.matches('\n').count();
        Ok(text)
    }

    /// Names may start with `{`, `*` or `+`, so only a blank ends one.
    fn texture(&mut self) -> Result<usize, Fault> {
        let name = if self.peek() == Some(b'"') { self.quoted()? } else { self.take_until(|byte| byte <= b' ') };
        self.at_most(LONGEST_NAME, "bytes in a texture's name", name.len())?;
        let textures = &mut self.map.textures;
        Ok(*self.numbers.entry(name).or_insert_with(|| {
            let name = name.to_lowercase().replace('\\', "/").replace('"', "");
            textures.iter().position(|known| *known == name).unwrap_or_else(|| {
                textures.push(name);
                textures.len() - 1
            })
        }))
    }

    fn entity(&mut self) -> Result<Entity, Fault> {
        if self.rest.starts_with("Version ") {
            return Err((self.line, "this is a map of Doom 3 or Quake 4, which cannot be read".to_owned()));
        }
        if !self.accept(b'{') {
            return self.unexpected("the `{` of an entity");
        }
        let mut entity = Entity { line: self.line, ..Entity::default() };
        while !self.accept(b'}') {
            match self.peek() {
                Some(b'"') => {
                    let (key, line) = (self.quoted()?, self.line);
                    if self.peek() != Some(b'"') || self.line != line {
                        return Err((line, format!("the key `{key:.40}` has no value")));
                    }
                    entity.keys.pairs.push((key.to_owned(), self.quoted()?.replace("\\\"", "'")));
                    self.seen.pairs += 1;
                    self.at_most(MAX_KEYS, "keys in an entity", entity.keys.pairs.len())?;
                    self.at_most(MAX_PAIRS, "keys", self.seen.pairs)?;
                }
                Some(b'{') => self.shape_or_skip(&mut entity)?,
                _ => {
                    return self
                        .unexpected(&format!("a key, a brush or the `}}` of the entity of line {}", entity.line));
                }
            }
        }
        Ok(entity)
    }

    fn shape_or_skip(&mut self, entity: &mut Entity) -> Result<(), Fault> {
        let start = (self.rest, self.line);
        if let Err(fault) = self.shape(entity) {
            (self.rest, self.line) = start;
            let mut depth = 0;
            loop {
                self.peek().ok_or_else(|| fault.clone())?;
                match self.take_until(|byte| byte <= b' ') {
                    "{" => depth += 1,
                    "}" if depth <= 1 => break,
                    "}" => depth -= 1,
                    _ => {}
                }
            }
            self.map.skipped.push(fault);
        }
        self.seen.shapes += 1;
        self.at_most(MOST_TEXTURES, "textures", self.numbers.len())?;
        self.at_most(MOST_SHAPES, "brushes and patches", self.seen.shapes)
    }

    fn shape(&mut self, entity: &mut Entity) -> Result<(), Fault> {
        self.expect(b'{')?;
        let line = self.line;
        if !self.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) {
            entity.brushes.push(Brush { line, faces: self.faces(false)? });
            return Ok(());
        }
        let kind = self.take_until(|byte| byte <= b' ' || byte == b'{');
        self.seen.quake3 |= matches!(kind, "brushDef" | "patchDef2" | "patchDef3");
        match kind {
            "brushDef" => {
                let faces = self.expect(b'{').and_then(|()| self.faces(true))?;
                self.expect(b'}').map(|()| entity.brushes.push(Brush { line, faces }))
            }
            "patchDef2" | "patchDef3" => {
                let patch = self.patch()?;
                self.expect(b'}').map(|()| entity.patches.push(patch))
            }
            _ => Err((self.line, format!("expected a face, brushDef or patchDef2, found `{kind:.24}`"))),
        }
    }

    /// Up to and with the closing brace.
    fn faces(&mut self, primitives: bool) -> Result<Vec<Face>, Fault> {
        let mut faces = Vec::new();
        while !self.accept(b'}') {
            faces.push(self.face(primitives)?);
            self.at_most(MOST_FACES, "faces in a brush", faces.len())?;
        }
        Ok(faces)
    }

    fn face(&mut self, primitives: bool) -> Result<Face, Fault> {
        let line = self.line;
        let points = [self.bracketed(b"()")?, self.bracketed(b"()")?, self.bracketed(b"()")?].map(DVec3::from);
        let (texture, mapping);
        if primitives {
            self.expect(b'(')?;
            mapping = Mapping::Matrix([self.bracketed(b"()")?, self.bracketed(b"()")?].map(DVec3::from));
            texture = self.expect(b')').and_then(|()| self.texture())?;
        } else {
            texture = self.texture()?;
            mapping = self.mapping()?;
        }
        // Three flags, and in some games a colour after them.
        let mut flags = Vec::new();
        while self.peek().is_some_and(|byte| byte.is_ascii_digit() || byte == b'-') && flags.len() < 6 {
            flags.push(self.number()?);
        }
        self.seen.flags |= flags.len() >= 3;
        let [contents, surface, value] = flags.first_chunk().copied().unwrap_or_default();
        let [contents, surface] = [contents, surface].map(|bits| bits as i64 as u32);
        Ok(Face { line, points, texture, mapping, contents, surface, value: value as f32, has_flags: flags.len() >= 3 })
    }

    fn mapping(&mut self) -> Result<Mapping, Fault> {
        let usable = |scale: f64| if scale.abs() < 1e-6 { 1.0 } else { scale };
        if self.peek() != Some(b'[') {
            let [x, y, degrees, wide, high] = self.numbers()?;
            return Ok(Mapping::Standard {
                offset: DVec2::new(x, y),
                degrees,
                scale: DVec2::new(wide, high).map(usable),
            });
        }
        let (u, v, [_degrees, wide, high]) = (self.bracketed(b"[]")?, self.bracketed(b"[]")?, self.numbers()?);
        let row = |row: DVec4, scale: f64| (row.truncate() / usable(scale)).extend(row.w);
        Ok(Mapping::Axes([row(u.into(), wide), row(v.into(), high)]))
    }

    fn patch(&mut self) -> Result<Patch, Fault> {
        self.expect(b'{')?;
        let texture = self.texture()?;
        self.expect(b'(')?;
        let [width, height] = self.numbers()?.map(|side| side as usize);
        if [width, height].iter().any(|side| side % 2 != 1 || !(3..=LONGEST_PATCH_SIDE).contains(side)) {
            let rule = format!("each must be odd, from 3 to {LONGEST_PATCH_SIDE}");
            return Err((self.line, format!("a patch of {width} by {height} points; {rule}")));
        }
        while !self.accept(b')') {
            self.number()?;
        }
        let mut columns = Vec::new();
        self.expect(b'(')?;
        for _ in 0..width {
            self.expect(b'(')?;
            for _ in 0..height {
                let [x, y, z, u, v] = self.bracketed(b"()")?;
                columns.push((DVec3::new(x, y, z), DVec2::new(u, v)));
            }
            self.expect(b')')?;
        }
        self.expect(b')').and_then(|()| self.expect(b'}'))?;
        let points = (0..width * height).map(|at| columns[at % width * height + at / width]).collect();
        Ok(Patch { texture, width, height, points })
    }
}
