//! A solid's `scale`, which people write as one number or as three.

use std::fmt;

use glam::Vec3;
use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess, value::SeqAccessDeserializer},
};

pub(super) fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Vec3, D::Error> {
    if input.is_human_readable() { input.deserialize_any(Visitor) } else { Vec3::deserialize(input) }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Vec3;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, or three in round brackets")
    }

    fn visit_f64<E>(self, scale: f64) -> Result<Vec3, E> {
        Ok(Vec3::splat(scale as f32))
    }

    fn visit_i64<E>(self, scale: i64) -> Result<Vec3, E> {
        Ok(Vec3::splat(scale as f32))
    }

    fn visit_u64<E>(self, scale: u64) -> Result<Vec3, E> {
        Ok(Vec3::splat(scale as f32))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Vec3, A::Error> {
        Vec3::deserialize(SeqAccessDeserializer::new(numbers))
    }
}
