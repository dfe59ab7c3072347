//! Lists of points in JSON, bare or wrapped as GeoJSON and drawing tools wrap them.

use serde_json::Value;

use super::{ReadError, Rings, check_count, excerpt};

/// Keys under which an object may hold its points.
const WRAPPERS: [&str; 11] = [
    "points",
    "vertices",
    "outline",
    "polygon",
    "rings",
    "holes",
    "coordinates",
    "geometry",
    "geometries",
    "features",
    "strokes",
];

pub(super) fn rings(text: &str) -> Result<Rings, ReadError> {
    // A parsed value is many times the size of its text, so count before parsing. A point takes a few marks at most.
    let marks = text.bytes().filter(|byte| b",[{".contains(byte)).count();
    let objects = text.bytes().filter(|&byte| byte == b'{').count();
    check_count(objects.max(marks / 5))?;
    let value: Value =
        serde_json::from_str(text).map_err(|error| ReadError::new(format!("not valid JSON: {error}")))?;
    let mut rings = Vec::new();
    gather(&value, &mut rings)?;
    check_count(rings.iter().map(Vec::len).sum())?;
    Ok(rings)
}

fn gather(value: &Value, rings: &mut Rings) -> Result<(), ReadError> {
    match value {
        Value::Array(items) if items.first().is_some_and(|first| coordinates(first).is_some()) => {
            let ring = items.iter().zip(1..).map(|(item, number)| {
                point(item).ok_or_else(|| {
                    let (ring, found) = (rings.len() + 1, excerpt(&item.to_string()));
                    ReadError::new(format!("point {number} of ring {ring} is not a pair of finite numbers: {found}"))
                })
            });
            let ring = ring.collect::<Result<_, _>>()?;
            rings.push(ring);
            Ok(())
        }
        Value::Array(items) => items.iter().try_for_each(|item| gather(item, rings)),
        Value::Object(_) if WRAPPERS.iter().any(|key| field(value, key).is_some()) => {
            WRAPPERS.iter().filter_map(|key| field(value, key)).try_for_each(|inner| gather(inner, rings))
        }
        _ => Err(ReadError::new(format!(
            "expected a list of [x, y] points, or an object with \"points\" or \"rings\", found {}",
            excerpt(&value.to_string())
        ))),
    }
}

fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// The X and Y of something shaped like a point. A third coordinate is GeoJSON's height.
fn coordinates(value: &Value) -> Option<[&Value; 2]> {
    match value.as_array().map(Vec::as_slice) {
        Some([x, y] | [x, y, _]) if !x.is_array() && !x.is_object() => Some([x, y]),
        _ => Some([field(value, "x")?, field(value, "y")?]),
    }
}

fn point(value: &Value) -> Option<[f64; 2]> {
    let number =
        |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|n| n.is_finite());
    let [x, y] = coordinates(value)?;
    Some([number(x)?, number(y)?])
}
