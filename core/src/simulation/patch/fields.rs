//! Comparing and merging any two values field by field, so that a field that is added later needs no code here.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

/// Their fields, if all are structs, or all are the same variant.
fn fields_of<const N: usize>(values: [&Value; N]) -> Option<[&Map<String, Value>; N]> {
    let first = values[0].as_object()?;
    let is_alike = |value: &&Value| value.as_object().is_some_and(|other| other.keys().eq(first.keys()));
    values.iter().all(is_alike).then(|| values.map(|value| value.as_object().unwrap_or(first)))
}

fn merged([kept, old, new, fresh]: [&Value; 4]) -> Value {
    match fields_of([kept, old, new, fresh]) {
        _ if old == new => kept.clone(),
        Some(all) => all[0].keys().map(|key| (key.clone(), merged(all.map(|fields| &fields[key])))).collect(),
        None => fresh.clone(),
    }
}

/// `kept`, but with the value of `fresh` in each field in which `old` and `new` differ.
pub(crate) fn patched<T: Serialize + DeserializeOwned + Clone + PartialEq>(
    kept: &T,
    [old, new]: [&T; 2],
    fresh: &T,
) -> T {
    if old == new {
        return kept.clone();
    }
    let values = [kept, old, new, fresh].map(|value| serde_json::to_value(value).unwrap_or_default());
    T::deserialize(merged(values.each_ref())).unwrap_or_else(|_| fresh.clone())
}

/// The names of the innermost fields that differ, each once.
pub(super) fn differing<T: Serialize>(old: &T, new: &T) -> Vec<String> {
    fn visit(name: &str, values: [&Value; 2], names: &mut Vec<String>) {
        match fields_of(values) {
            _ if values[0] == values[1] => {}
            // A variant goes by the name of its field.
            Some(both) => both[0].keys().for_each(|key| {
                let inner = if key.starts_with(char::is_uppercase) { name } else { key };
                visit(inner, both.map(|fields| &fields[key]), names);
            }),
            None if names.iter().any(|known| known == name) => {}
            None => names.push(name.to_owned()),
        }
    }
    let (values, mut names) = ([old, new].map(|value| serde_json::to_value(value).unwrap_or_default()), Vec::new());
    visit("", values.each_ref(), &mut names);
    names
}
