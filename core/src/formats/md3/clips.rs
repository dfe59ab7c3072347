//! `animation.cfg`: which frames of a player make each of its animations.

use crate::formats::tokens::{Tokens, leading_number};

/// The rows of the file, in order. The optional team gestures after them are not read.
pub(crate) const CLIP_NAMES: [&str; 25] = [
    "death 1",
    "dead 1",
    "death 2",
    "dead 2",
    "death 3",
    "dead 3",
    "gesture",
    "attack",
    "attack 2",
    "drop",
    "raise",
    "stand",
    "stand 2",
    "crouch walk",
    "walk",
    "run",
    "back",
    "swim",
    "jump",
    "land",
    "jump back",
    "land back",
    "idle",
    "crouch idle",
    "turn",
];

/// A run of frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Clip {
    first: usize,
    /// At least one.
    count: usize,
    /// How many at the end repeat. With none, the last is held.
    looping: usize,
    per_second: f32,
    backwards: bool,
}

impl Clip {
    /// Rows before this are for both parts; then come the torso's, and from `FIRST_OF_LEGS` the legs'.
    pub const FIRST_OF_TORSO: usize = 6;
    pub const FIRST_OF_LEGS: usize = 13;

    /// All the frames of a model that has no `animation.cfg`, round and round.
    pub fn whole(frames: usize) -> Self {
        Self { first: 0, count: frames, looping: frames, per_second: 15.0, backwards: false }
    }

    /// The two frames to show after so many seconds, each with its weight.
    pub fn at(&self, seconds: f32) -> [(usize, f32); 2] {
        let steps = (seconds * self.per_second).clamp(0.0, 1e9);
        let frame = |step: usize| {
            let step = match step.checked_sub(self.count) {
                None => step,
                Some(_) if self.looping == 0 => self.count - 1,
                Some(beyond) => self.count - self.looping + beyond % self.looping,
            };
            self.first + if self.backwards { self.count - 1 - step } else { step }
        };
        [(frame(steps as usize), 1.0 - steps.fract()), (frame(steps as usize + 1), steps.fract())]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clips {
    /// The legs' rows count frames of `lower.md3`.
    pub rows: [Clip; CLIP_NAMES.len()],
    /// Whether the legs turn only with the torso, and whether the torso never pitches.
    pub fixed_legs: bool,
    pub fixed_torso: bool,
}

impl Clips {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut clips = Self { rows: [Clip::whole(1); CLIP_NAMES.len()], fixed_legs: false, fixed_torso: false };
        let mut tokens = Tokens::new(text);
        while let Some(token) =
            tokens.clone().next().filter(|token| !token.text.starts_with(|it: char| it.is_ascii_digit()))
        {
            tokens.next();
            match token.text.to_ascii_lowercase().as_str() {
                "fixedlegs" => clips.fixed_legs = true,
                "fixedtorso" => clips.fixed_torso = true,
                "headoffset" => _ = tokens.nth(2),
                "sex" | "footsteps" => _ = tokens.next(),
                _ => {}
            }
        }
        for (row, name) in clips.rows.iter_mut().zip(CLIP_NAMES) {
            let mut number = || match tokens.next().map(|token| token.text) {
                Some(word) if word.starts_with(|it: char| it.is_ascii_digit() || "+-.".contains(it)) => {
                    Ok(leading_number(word).clamp(-1e6, 1e6))
                }
                Some(word) => Err(format!("line {}: expected a number for `{name}`, not `{word:.40}`", tokens.line())),
                None => Err(format!("it ends before the row for `{name}`; there must be {} rows", CLIP_NAMES.len())),
            };
            let (first, signed_count, looping, rate) = (number()?, number()?, number()?, number()?);
            let count = (signed_count.abs() as usize).max(1);
            let (looping, per_second) = ((looping as usize).min(count), if rate > 0.0 { rate } else { 1.0 });
            *row = Clip { first: first as usize, count, looping, per_second, backwards: signed_count < 0.0 };
        }
        // The file numbers the legs' frames as if the torso's came before them.
        let (torso, legs) = (clips.rows[Clip::FIRST_OF_TORSO].first, clips.rows[Clip::FIRST_OF_LEGS].first);
        clips.rows[Clip::FIRST_OF_LEGS..]
            .iter_mut()
            .for_each(|row| row.first = (row.first + torso).saturating_sub(legs));
        Ok(clips)
    }
}
