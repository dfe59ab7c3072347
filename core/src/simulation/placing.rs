//! Putting a character in a place.

use glam::{DVec3, Vec3};

use super::{Life, State, moves::Overrides};
use crate::{
    bodies::{Character, CharacterSettings, find_room},
    collision::{DynamicSet, GAP, Layers, Query, Space},
    internal::with,
    level::Spawn,
    math::Gaze,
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
    /// Up when the level was built. Gravity may have turned since, and then a point on the floor has its open space
    /// below the feet.
    built: Vec3,
    /// Whether the host has named it now, and may mean either side.
    is_named: bool,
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
        Place { to, up, built, is_named: false }
    }

    /// A place that the host names now.
    pub(super) fn named_place(&self, stage: &Stage, to: Spawn, overrides: Option<&Overrides>) -> Place {
        Place { is_named: true, ..self.built_place(stage, to, overrides) }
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
    let Place { to, up, built, is_named } = place;
    character.place(to.at, up.unwrap_or(character.up()), settings);
    character.look(Gaze { yaw: to.yaw, ..character.gaze });
    let Some(up) = up.filter(|&up| up.dot(built) < SAME_UP && up != Vec3::ZERO && built != Vec3::ZERO) else {
        // Something thin may part the centre from the point, and wedge it in a gap. Room is then sought from the ankles.
        let room_from = |centre: Vec3| find_room(&with!(*character, centre = centre), settings, space);
        if room_from(character.centre).is_none() {
            character.centre = room_from(to.at.lerp(character.centre, 0.125)).unwrap_or(character.centre);
        }
        return;
    };
    let (shape, filter) = (character.shape(settings), settings.collides_with.without(Layers::CHARACTER).into());
    let (space, reach) = (space as &dyn Query, |side: Vec3| side * (shape.reach(side) + GAP));
    // How much room a side has: none in a solid, 1 if nothing parts the centre from the point, and 2 if the hull fits.
    let room = |side: Vec3| match space.ray(to.at + side * GAP, reach(side), filter).fraction() {
        1.0 if space.overlap(shape, to.at + reach(side), filter).is_none() => 2.0,
        part => part,
    };
    let [above, below] = [up, built].map(|side| if is_named { room(side) } else { 0.0 });
    let (side, room) = if above >= below && above > 0.0 { (up, above) } else { (built, below) };
    // Room is found from the centre, so that must be on the point's own side of everything.
    character.centre = to.at + reach(side) * if room > 0.0 && room < 1.0 { room / 2.0 } else { 1.0 };
}

/// Finds room for a character that has just been put somewhere, and notes the teleport.
pub(super) fn settle(character: &mut Character, settings: &CharacterSettings, life: &mut Life, space: &Space) {
    // The set of characters may be stale, so it is ignored: the next tick separates any that overlap.
    let nobody = DynamicSet::default();
    character.centre = find_room(character, settings, &space.with_characters(&nobody)).unwrap_or(character.centre);
    (life.teleported, life.teleports, life.feet_before) =
        (true, life.teleports.wrapping_add(1), character.feet(settings));
}
