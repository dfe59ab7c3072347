//! Finding where two states part.

use std::{collections::BTreeSet, fmt};

use serde_json::Value;

use super::{Simulation, find, kinds::Kind};
use crate::{collision::Id, formats::text::printable};

/// Letters of a value that are shown.
const LONGEST_VALUE: usize = 200;

/// The first place in which two states differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, unless it is in what the simulation itself remembers, such as its tick.
    pub id: Option<Id>,
    /// The way to the value, such as `character.centre[1]`. It is `id` for an entity that only one of them has.
    pub field: String,
    /// The value in the one that was asked and in the other, for people to read.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, field, values: [ours, theirs] } = self;
        id.iter().try_for_each(|id| write!(out, "entity {}: ", id.0))?;
        out.write_str(&printable(&format!("`{field}` is {ours} here, and {theirs} there")))
    }
}

impl Difference {
    /// Goes down to the first field that differs. They are compared as text, since minus zero equals zero.
    fn between(id: Option<Id>, mut field: String, mut values: [Option<&Value>; 2]) -> Self {
        let text = |value: Option<&Value>| value.map_or_else(|| "missing".to_owned(), Value::to_string);
        let differ = |(_, pair): &(String, [Option<&Value>; 2])| text(pair[0]) != text(pair[1]);
        loop {
            let inner = match values {
                [Some(Value::Object(one)), Some(Value::Object(other))] if one.keys().eq(other.keys()) => {
                    one.keys().map(|key| (format!(".{key}"), [one.get(key), other.get(key)])).find(differ)
                }
                [Some(Value::Array(one)), Some(Value::Array(other))] => {
                    let indices = 0..one.len().max(other.len());
                    indices.map(|index| (format!("[{index}]"), [one.get(index), other.get(index)])).find(differ)
                }
                _ => None,
            };
            let Some((step, pair)) = inner else {
                let values = values.map(|value| text(value).chars().take(LONGEST_VALUE).collect());
                return Self { id, field: field.trim_start_matches('.').to_owned(), values };
            };
            (field, values) = (field + &step, pair);
        }
    }
}

impl Simulation {
    /// The first entity and field in which another simulation differs, of all that [`Self::hash`] covers.
    ///
    /// To find the cause of a desync, load a peer's [`Save`](crate::save::Save) of the first bad tick into `other`.
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        let both = [self, other];
        let ids: BTreeSet<Id> = both.iter().flat_map(|own| &own.entities).map(|(id, _)| *id).collect();
        let kinds = both.iter().flat_map(|own| &own.extensions.kinds);
        let mut names = BTreeSet::new();
        let kinds: Vec<&dyn Kind> = kinds.map(|kind| &**kind).filter(|kind| names.insert(kind.name())).collect();
        let in_entity = |id: Id| {
            let [Some(ours), Some(theirs)] = both.map(|own| find(&own.entities, id)) else {
                let values = both.map(|own| find(&own.entities, id).map(|_| Value::from(id.0)));
                return Some(Difference::between(Some(id), "id".to_owned(), values.each_ref().map(Option::as_ref)));
            };
            let sides = [(&self.world, ours), (&other.world, theirs)];
            let kind = kinds.iter().find(|kind| {
                let [ours, theirs] = sides.map(|(world, entity)| kind.hash_one(world, entity));
                ours != theirs
            })?;
            let values = sides.map(|(world, entity)| kind.describe(world, entity));
            Some(Difference::between(Some(id), kind.name().to_owned(), values.each_ref().map(Option::as_ref)))
        };
        let in_state = || {
            let [ours, theirs] = both.map(|own| postcard::to_stdvec(&own.state));
            let values = both.map(|own| serde_json::to_value(&own.state).ok());
            (ours != theirs).then(|| Difference::between(None, String::new(), values.each_ref().map(Option::as_ref)))
        };
        if self.tick() != other.tick() {
            let ticks = both.map(|own| own.tick().to_string());
            return Some(Difference { id: None, field: "tick".to_owned(), values: ticks });
        }
        ids.into_iter().find_map(in_entity).or_else(in_state)
    }
}
