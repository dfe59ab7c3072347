//! Putting a character in a place.

use glam::Vec3;

use super::Life;
use crate::{
    bodies::{Character, CharacterSettings, find_room},
    collision::{DynamicSet, Space},
    level::Spawn,
    math::Gaze,
};

/// Puts a character at rest at a spawn point, or at the nearest place with room. It keeps its pitch, and without an up, its up.
pub(super) fn put(
    character: &mut Character,
    settings: &CharacterSettings,
    life: &mut Life,
    to: (Spawn, Option<Vec3>),
    space: &Space,
) {
    face(character, settings, to);
    settle(character, settings, life, space);
}

pub(super) fn face(character: &mut Character, settings: &CharacterSettings, (to, up): (Spawn, Option<Vec3>)) {
    character.place(to.at, up.unwrap_or(character.up()), settings);
    character.look(Gaze { yaw: to.yaw, ..character.gaze });
}

/// Finds room for a character that has just been put somewhere, and notes the teleport.
pub(super) fn settle(character: &mut Character, settings: &CharacterSettings, life: &mut Life, space: &Space) {
    // The set of characters may be stale, so it is ignored: the next tick separates any that overlap.
    let nobody = DynamicSet::default();
    character.centre = find_room(character, settings, &space.with_characters(&nobody)).unwrap_or(character.centre);
    (life.teleported, life.teleports, life.feet_before) =
        (true, life.teleports.wrapping_add(1), character.feet(settings));
}
