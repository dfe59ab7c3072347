//! One sweep, as a line of text.

use anyhow::{Context, bail, ensure};
use gardariki_core::{
    collision::{Layers, Query, Shape, StaticSet, Sweep},
    glam::Vec3,
};

/// Metres. Beyond this, single precision cannot tell a wall from its far side.
const LARGEST_NUMBER: f32 = 1.0e7;

pub struct Question {
    from: Vec3,
    motion: Vec3,
    shape: Shape,
    layers: Layers,
}

pub fn words(line: &str) -> anyhow::Result<Vec<&str>> {
    ensure!(!line.contains(','), "it has a comma; write decimals with a point, and put spaces between numbers");
    Ok(line.split_whitespace().collect())
}

pub fn number(word: &&str) -> anyhow::Result<f32> {
    let value = word.parse::<f32>().or_else(|_| word.replace('−', "-").parse());
    let value = value.ok().filter(|value| value.abs() <= LARGEST_NUMBER);
    value.with_context(|| format!("`{word}` is not a number from -{LARGEST_NUMBER} to {LARGEST_NUMBER}"))
}

impl Question {
    pub fn parse(line: &str) -> anyhow::Result<Self> {
        let mut words = words(line)?;
        let is_capsule = words.len() > 1 && words.pop_if(|last| last.eq_ignore_ascii_case("capsule")).is_some();
        if let (false, Some(word)) = (is_capsule, words.get(10).filter(|_| words.len() == 11)) {
            bail!("expected nine numbers and a mask, but found 11 words; only `capsule` may follow, not `{word}`");
        }
        let [numbers @ .., mask] = &words[..] else { bail!("the line is empty") };
        ensure!(words.len() > 1, "expected nine numbers and a mask, but found only `{mask}`");
        ensure!(words.len() == 10, "expected nine numbers and a mask, but found {} words", words.len());
        let numbers = numbers.iter().map(number).collect::<anyhow::Result<Vec<f32>>>()?;
        let [from, to, half] = [0, 3, 6].map(|start| Vec3::from_slice(&numbers[start..]));
        ensure!(half.min_element() >= 0.0, "a half-extent is negative");
        let layers = match mask.to_lowercase().as_str() {
            "solid" => Layers::SOLID,
            "player" => Layers::PLAYER,
            _ => bail!("the mask is `{mask}`, but must be `solid` or `player`"),
        };
        let capsule = Shape::Capsule { radius: half.x, half_height: half.y.max(half.x) };
        Ok(Self { from, motion: to - from, shape: if is_capsule { capsule } else { Shape::Box { half } }, layers })
    }

    #[inline]
    pub fn ask(&self, solids: &StaticSet) -> Sweep {
        solids.sweep(self.shape, self.from, self.motion, self.layers.into())
    }
}
