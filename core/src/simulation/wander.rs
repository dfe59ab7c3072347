//! Seeded random input.

use serde::{Deserialize, Serialize};

use crate::{
    bodies::{Character, Intent},
    math::{Gaze, Random},
};

/// Runs a character about: a new heading about every second, a jump about every two, and a crouch, a sprint or a dash
/// now and then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wander {
    random: Random,
    /// Seconds until each next change.
    turn: f32,
    jump: f32,
    crouch: f32,
}

impl Wander {
    /// The input of a seed.
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (jump, crouch) = (random.between(0.0, 3.0), random.between(0.0, 14.0));
        Self { random, turn: 0.0, jump, crouch }
    }
}

#[inline]
pub(super) fn steer(wander: &mut Wander, character: &mut Character, intent: &mut Intent, dt: f32) {
    let Wander { random, turn, jump, crouch } = wander;
    (*turn, *jump, *crouch) = (*turn - dt, *jump - dt, *crouch - dt);
    if *turn <= 0.0 {
        *turn = random.between(0.5, 1.5);
        character.gaze = Gaze { yaw: random.between(-180.0, 180.0), pitch: random.between(-80.0, 80.0) };
    }
    (intent.forward, intent.jump) = (1.0, *jump <= 0.0);
    // These draw no random numbers, so they do not alter the path of a character that cannot sprint or dash.
    (intent.sprint, intent.dash) = (character.gaze.pitch > 0.0, *turn > 1.2);
    if intent.jump {
        *jump = random.between(1.0, 3.0);
    }
    if *crouch <= 0.0 {
        intent.crouch = !intent.crouch;
        *crouch = if intent.crouch { random.between(0.3, 1.0) } else { random.between(6.0, 14.0) };
    }
}
