//! The text in which a map lists its spawn points, doors, triggers and the like.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::tokens::{Tokens, leading_number};
use crate::math::{MAX_DISTANCE, from_map, turn};

pub(super) const MAX_ENTITIES: usize = 1 << 16;
/// The most keys in one entity, and in all entities together.
pub(super) const MAX_KEYS: usize = 1 << 10;
pub(super) const MAX_PAIRS: usize = 1 << 20;
/// The most bytes in a key or a value.
pub(super) const MAX_WORD_BYTES: usize = 1 << 16;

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

    /// The number that a key's value starts with, or zero if it starts with none. Always finite. It may have a
    /// decimal comma.
    pub fn number(&self, key: &str) -> Option<f32> {
        self.get(key).map(decimal)
    }

    /// The three numbers of a key's value, unconverted. Those left out are zero. Commas part them, unless spaces do.
    pub fn vector(&self, key: &str) -> Option<[f32; 3]> {
        let value = self.get(key)?;
        let words = |at_commas: bool| {
            let parts = move |letter: char| letter <= ' ' || "()".contains(letter) || at_commas && letter == ',';
            value.split(parts).filter(|word| !matches!(*word, "" | ","))
        };
        let mut words = words(words(false).count() < 3).map(|word| word.trim_matches(','));
        Some(std::array::from_fn(|_| words.next().map_or(0.0, decimal)))
    }

    /// The `origin` in the world, in metres. Zero if there is none.
    pub fn origin(&self) -> Vec3 {
        from_map(self.vector("origin").unwrap_or_default())
    }

    /// Whether its `origin` is near enough for anything to be put there.
    pub(crate) fn is_in_world(&self) -> bool {
        self.origin().abs().max_element() < MAX_DISTANCE
    }

    /// Its pitch, yaw and roll in the map's own terms, from `angles` or else `angle`.
    pub(crate) fn angles(&self) -> [f32; 3] {
        self.vector("angles").unwrap_or([0.0, self.number("angle").unwrap_or(0.0), 0.0])
    }

    /// Those angles as a turn in the world.
    pub(crate) fn rotation(&self) -> Quat {
        let [pitch, yaw, roll] = self.angles();
        turn(Vec3::Y, yaw % 360.0) * turn(Vec3::NEG_Z, pitch % 360.0) * turn(Vec3::X, roll % 360.0)
    }

    /// The number of the brush model that its `model` key names, as in `*3`. It may be one that the map lacks.
    pub(crate) fn brush_model(&self) -> Option<usize> {
        self.get("model")?.trim().strip_prefix('*')?.parse().ok()
    }
}

/// Editors and people write decimals as their own language does.
fn decimal(word: &str) -> f32 {
    if word.matches(',').count() == 1 { leading_number(&word.replace(',', ".")) } else { leading_number(word) }
}

/// Reads blocks of `{ "key" "value" }` up to the first NUL. Fails only beyond the limits of count.
pub(super) fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Vec<MapEntity>, String> {
    let text = String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
    let mut tokens = Tokens::new(&text);
    let (mut entities, mut untidy) = (Vec::<MapEntity>::new(), None);
    let (mut open, mut key, mut pairs) = (false, None, 0);
    while let Some(token) = tokens.next() {
        if token.text.len() > MAX_WORD_BYTES {
            return Err(format!(
                "line {}: a key or value is beyond the limit of {MAX_WORD_BYTES} bytes",
                tokens.line()
            ));
        }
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
                    return Err(format!(
                        "line {}: an entity has more than the limit of {MAX_KEYS} keys",
                        tokens.line()
                    ));
                }
                Some(key) => {
                    entity.pairs.push((key.to_owned(), token.text.to_owned()));
                    pairs += 1;
                }
            },
            _ => note("text stands outside any entity"),
        }
        if entities.len() > MAX_ENTITIES || pairs > MAX_PAIRS {
            return Err(format!("more than the limit of {MAX_ENTITIES} entities, or of {MAX_PAIRS} keys in all"));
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
    fn a_comma_is_a_decimal_point_where_it_parts_nothing() {
        let with = |value: &str| MapEntity { pairs: vec![("a".to_owned(), value.to_owned())] };
        for value in ["-1,5 2 3,25", "-1.5,2,3.25", "(-1.5, 2, 3.25)", "-1,5, 2, 3,25", "-1.5 , 2 ,3.25"] {
            assert_eq!(with(value).vector("a"), Some([-1.5, 2.0, 3.25]), "{value}");
        }
        assert_eq!(["0,5", "1,2,3", "4, 5"].map(|value| with(value).number("a").unwrap()), [0.5, 1.0, 4.0]);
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
