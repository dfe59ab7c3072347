//! The text in which a map lists its spawn points, doors, triggers and the like.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::tokens::{Tokens, leading_number};
use crate::math::from_map;

const MAX_ENTITIES: usize = 1 << 16;
const MAX_KEYS: usize = 1 << 10;

/// One entity of a map, as written: values are in map units, with Z up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapEntity {
    /// Keys and their values, in the map's order.
    pub pairs: Vec<(String, String)>,
}

impl MapEntity {
    /// The value of a key, whatever its case. Of repeated keys the last counts.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().rev().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    /// The `classname`, or nothing.
    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    /// The number that a key's value starts with, or zero if it starts with none. Always finite.
    pub fn number(&self, key: &str) -> Option<f32> {
        self.get(key).map(leading_number)
    }

    /// The three numbers of a key's value, unconverted. Those left out are zero.
    pub fn vector(&self, key: &str) -> Option<[f32; 3]> {
        let mut words = self.get(key)?.split([' ', '\t', ',', '(', ')']).filter(|word| !word.is_empty());
        Some(std::array::from_fn(|_| words.next().map_or(0.0, leading_number)))
    }

    /// The `origin` in the world, in metres. Zero if there is none.
    pub fn origin(&self) -> Vec3 {
        from_map(self.vector("origin").unwrap_or_default())
    }

    /// The number of the brush model that its `model` key names, as in `*3`. It may be one that the map lacks.
    pub(crate) fn brush_model(&self) -> Option<usize> {
        self.get("model")?.trim().strip_prefix('*')?.parse().ok()
    }
}

/// Reads blocks of `{ "key" "value" }` up to the first NUL. Fails only beyond the limits of count.
pub(super) fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Vec<MapEntity>, String> {
    let text = String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
    let mut tokens = Tokens::new(&text);
    let (mut entities, mut untidy) = (Vec::<MapEntity>::new(), None);
    let (mut open, mut key) = (false, None);
    while let Some(token) = tokens.next() {
        let brace = token.is("{") || token.is("}");
        let mut note = |fault| _ = untidy.get_or_insert((tokens.line(), fault));
        if brace && key.take().is_some() {
            note("a key has no value");
        }
        match entities.last_mut() {
            _ if token.is("{") => {
                if std::mem::replace(&mut open, true) {
                    note("a closing brace is missing");
                }
                entities.push(MapEntity::default());
            }
            Some(_) if open && brace => open = false,
            Some(entity) if open => match key.take() {
                None => key = Some(token.text),
                Some(_) if entity.pairs.len() == MAX_KEYS => {
                    return Err(format!("line {}: an entity has more than {MAX_KEYS} keys", tokens.line()));
                }
                Some(key) => entity.pairs.push((key.to_owned(), token.text.to_owned())),
            },
            _ => note("text stands outside any entity"),
        }
        if entities.len() > MAX_ENTITIES {
            return Err(format!("more than {MAX_ENTITIES} entities"));
        }
    }
    if let Some((line, fault)) = untidy.or(open.then_some((tokens.line(), "the last entity is not closed"))) {
        warnings.push(format!("entities lump: line {line}: {fault}"));
    }
    Ok(entities)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_ignore_case_and_numbers_may_be_loose() {
        let text = b"{\r\n\"ClassName\" \"func_door\" \"origin\" \"32, 64.\" \"speed\" \"40u\" \"model\" \"*2\" \"m\" \"}\"}\0{";
        let mut warnings = Vec::new();
        let [door] = &parse(text, &mut warnings).unwrap()[..] else { panic!("not one entity") };
        assert_eq!((door.class(), door.number("SPEED"), door.number("lip")), ("func_door", Some(40.0), None));
        assert_eq!((door.origin(), door.brush_model(), door.get("m")), (Vec3::new(1.0, 0.0, -2.0), Some(2), Some("}")));
        assert!(warnings.is_empty());
    }

    #[test]
    fn broken_text_keeps_what_can_be_read_and_warns() {
        let mut warnings = Vec::new();
        let entities = parse(b"{ \"a\" \"1\"\n\"b\" }\njunk { \"c\" \"\xff\"", &mut warnings).unwrap();
        assert_eq!(entities.iter().map(|entity| entity.pairs.len()).collect::<Vec<_>>(), [1, 1]);
        assert_eq!(warnings, ["entities lump: line 2: a key has no value"]);
    }

    #[test]
    fn endless_entities_are_refused() {
        assert!(parse("{}".repeat(MAX_ENTITIES + 1).as_bytes(), &mut Vec::new()).is_err());
    }
}
