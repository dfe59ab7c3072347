//! Skipping the tick of idle characters.
//!
//! A tick is a function of the character, its settings, its intent, its length and the world. One that changed nothing,
//! with only the level near, will change nothing again while all of those stay the same. So this is no part of the state.

use std::sync::Arc;

use crate::{
    bodies::{Character, CharacterSettings, Ground, Intent, Moved, walk_around},
    collision::Surrounding,
    formats::stored::Fnv,
    glam::Vec3,
};

/// What went into a tick that changed nothing.
#[derive(Clone, Debug)]
pub(super) struct Rest {
    character: Character,
    settings: Arc<CharacterSettings>,
    intent: Intent,
    dt: f32,
}

/// The bits of the numbers that a host can set. `==` takes minus zero for zero, but the hash does not.
#[inline]
fn bits(character: &Character, intent: &Intent) -> [[u32; 3]; 3] {
    let Character { centre, velocity, gaze, .. } = character;
    let asked = Vec3::new(gaze.yaw, intent.forward, intent.right);
    [centre, velocity, &asked].map(|vector| vector.to_array().map(f32::to_bits))
}

/// The same result as [`walk_around`], which is skipped if it changed nothing last time and its inputs are the same.
#[inline]
pub(super) fn walk_or_rest(
    rest: &mut Option<Box<Rest>>,
    character: &mut Character,
    (settings, intent): (&Arc<CharacterSettings>, &Intent),
    around: &Surrounding,
    dt: f32,
) -> Moved {
    let is_idle = intent.forward == 0.0 && intent.right == 0.0 && character.velocity == Vec3::ZERO;
    if !(is_idle && character.ground == Ground::Ground && around.is_still()) {
        return walk_around(character, settings, intent, around, dt);
    }
    if let Some(rest) = rest
        && (Arc::ptr_eq(&rest.settings, settings) && rest.dt == dt && rest.intent == *intent)
        && (rest.character == *character && bits(&rest.character, &rest.intent) == bits(character, intent))
    {
        return Moved::default();
    }
    let before = *character;
    let moved = walk_around(character, settings, intent, around, dt);
    let hash = Fnv::of_value::<Character>;
    if before == *character && moved == Moved::default() && around.is_still() && hash(&before) == hash(character) {
        let new = Rest { character: before, settings: settings.clone(), intent: *intent, dt };
        match rest {
            Some(old) => **old = new,
            None => *rest = Some(Box::new(new)),
        }
    }
    moved
}
