//! Putting a character in a place.

use super::Life;
use crate::{
    bodies::{Character, CharacterSettings},
    collision::Space,
    internal::find_room,
    level::Spawn,
    math::Gaze,
};

/// Puts a character at rest at a spawn point, or at the nearest place with room.
pub(super) fn put(character: &mut Character, settings: &CharacterSettings, life: &mut Life, to: Spawn, space: &Space) {
    character.teleport(to.at, settings);
    character.look(Gaze { yaw: to.yaw, pitch: 0.0 });
    character.centre = find_room(character, settings, space).unwrap_or(character.centre);
    (life.teleported, life.teleports, life.feet_before) =
        (true, life.teleports.wrapping_add(1), character.feet(settings));
}
