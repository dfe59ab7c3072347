//! Putting a character in a place.

use glam::{DVec3, Vec3};

use super::{Life, State, moves::Overrides};
use crate::{
    bodies::{Character, CharacterSettings, find_room},
    collision::{DynamicSet, GAP, Layers, Query, Space, Sweep},
    level::Spawn,
    math::{Bounds, Gaze},
    scene::{Stage, check_place},
};

/// The cosine of about 8 degrees. Ups that are nearer agree on the side of a floor.
const SAME_UP: f32 = 0.99;

/// Where a character is to be put.
#[derive(Clone, Copy)]
pub(super) struct Place {
    to: Spawn,
    /// By the gravity that it will have there, unless all is upright.
    up: Option<Vec3>,
    /// The sides of the point that it may go to, the better first. Gravity may have turned since the level was built,
    /// and then a point on the floor has its open space below the feet.
    sides: [Vec3; 2],
    level: Bounds,
}

impl State {
    /// One of a stage's spawn points, from today's origin. One that has been left out of range stays with the origin.
    pub(super) fn spawn_point(&self, stage: &Stage, index: usize) -> Spawn {
        let spawn = stage.spawns()[index];
        let at = (spawn.at.as_dvec3() - DVec3::from(self.origin)).as_vec3();
        if check_place(at, 0.0).is_ok() { Spawn { at, ..spawn } } else { spawn }
    }

    /// A place that was chosen with the level, for the gravity that it starts with.
    pub(super) fn built_place(&self, stage: &Stage, to: Spawn, overrides: Option<&Overrides>) -> Place {
        let from_start = (to.at.as_dvec3() + DVec3::from(self.origin)).as_vec3();
        let (built, up) = (-stage.scene().gravity.down_at(from_start), self.up_at(to.at, overrides));
        Place { to, up, sides: [built, up.unwrap_or(built)], level: stage.level().bounds() }
    }

    /// A place that the host names now.
    pub(super) fn named_place(&self, stage: &Stage, to: Spawn, overrides: Option<&Overrides>) -> Place {
        let mut place = self.built_place(stage, to, overrides);
        place.sides.reverse();
        place
    }
}

/// Puts a character at rest at a place, or at the nearest one with room. It keeps its pitch, and without an up, its up.
pub(super) fn put(
    character: &mut Character,
    settings: &CharacterSettings,
    life: &mut Life,
    place: Place,
    space: &Space,
) {
    face(character, settings, place, space);
    settle(character, settings, life, space);
}

pub(super) fn face(character: &mut Character, settings: &CharacterSettings, place: Place, space: &Space) {
    let Place { to, up, sides, level } = place;
    character.place(to.at, up.unwrap_or(character.up()), settings);
    character.look(Gaze { yaw: to.yaw, ..character.gaze });
    if sides[0].dot(sides[1]) < SAME_UP && !sides.contains(&Vec3::ZERO) {
        let (shape, nobody) = (character.shape(settings), DynamicSet::default());
        let is_free = |centre: &Vec3| {
            space.with_characters(&nobody).overlap(shape, *centre, settings.collides_with.into()).is_none()
        };
        let centres = sides.map(|side| to.at + side * (shape.reach(side) + GAP));
        let is_in_sight = |centre: &Vec3| {
            let filter = settings.collides_with.without(Layers::CHARACTER | Layers::BODY).into();
            (space as &dyn Query).ray(*centre, (to.at - *centre) * 0.98, filter) == Sweep::Clear
        };
        let tests: [&dyn Fn(&Vec3) -> bool; 3] = [&is_free, &is_in_sight, &|centre| level.contains(*centre)];
        character.centre = tests.into_iter().find_map(|test| centres.into_iter().find(test)).unwrap_or(centres[0]);
    }
}

/// Finds room for a character that has just been put somewhere, and notes the teleport.
pub(super) fn settle(character: &mut Character, settings: &CharacterSettings, life: &mut Life, space: &Space) {
    // The set of characters may be stale, so it is ignored: the next tick separates any that overlap.
    let nobody = DynamicSet::default();
    character.centre = find_room(character, settings, &space.with_characters(&nobody)).unwrap_or(character.centre);
    (life.teleported, life.teleports, life.feet_before) =
        (true, life.teleports.wrapping_add(1), character.feet(settings));
}
