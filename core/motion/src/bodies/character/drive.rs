//! Driving a character: a tick in which the caller sets its velocity or adds a displacement.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Character, CharacterSettings, Contacts, Intent, Moved,
    escape::undo_rounding,
    find_room, moves, platform,
    up::{LocalWorld, hit_in_world},
};
use crate::{
    bodies::{SettingError, limits},
    collision::{Query, query::Borrowed},
};

/// The slope below which a vector counts as level, to absorb the rounding of a tilted frame.
const LEVEL: f32 = 1e-4;

/// How a caller moves a character for one tick. It still slides, steps, keeps to the ground and stays out of solids.
///
/// Vectors are in the world's axes, and relative to the floor that it stands on or has just left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Drive {
    /// Metres a second, in place of its steering. While this and `displacement` are level, it falls and jumps as usual;
    /// if either goes up or down, gravity is left to the caller.
    pub velocity: Option<Vec3>,
    /// Metres to go as well. It leaves no speed behind, and a slope does not shorten its level part.
    pub displacement: Vec3,
    /// Whether it neither falls nor jumps.
    pub weightless: bool,
    /// Metres a second that its own steering runs at, in place of the setting.
    pub speed: Option<f32>,
    /// What its friction and acceleration on the ground are multiplied by; 1 by default, and about 0.1 for ice.
    pub grip: f32,
}

impl Default for Drive {
    fn default() -> Self {
        Self::NONE
    }
}

impl Drive {
    /// Leaves everything to the character.
    pub const NONE: Self = Self { velocity: None, displacement: Vec3::ZERO, weightless: false, speed: None, grip: 1.0 };

    /// At a velocity, in place of its steering. It has that speed afterwards, less what walls took.
    pub fn at(velocity: impl Into<Vec3>) -> Self {
        Self { velocity: Some(velocity.into()), ..Self::NONE }
    }

    /// By a displacement, in place of its steering: root motion.
    pub fn by(displacement: impl Into<Vec3>) -> Self {
        Self::at(Vec3::ZERO).plus(displacement)
    }

    /// The same, and by a displacement too. On [`Self::NONE`], that is on top of its steering: wind, or a current.
    pub fn plus(self, displacement: impl Into<Vec3>) -> Self {
        Self { displacement: self.displacement + displacement.into(), ..self }
    }

    /// The same, without gravity.
    pub fn weightless(self) -> Self {
        Self { weightless: true, ..self }
    }

    /// Refuses numbers that are not finite, or are huge.
    pub fn validate(&self) -> Result<(), SettingError> {
        limits::vector("velocity", self.velocity.unwrap_or_default())?;
        limits::vector("displacement", self.displacement)?;
        limits::sizes([("speed", self.speed.unwrap_or_default()), ("grip", self.grip)])
    }

    /// Whether it holds an upright character at its height.
    #[inline]
    pub(super) fn is_level(&self) -> bool {
        self.weightless && self.displacement.y == 0.0 && self.velocity.is_some_and(|velocity| velocity.y == 0.0)
    }

    /// As an upright character sees it, with `weightless` set if it takes the place of gravity.
    fn in_frame(&self, orientation: Quat) -> Self {
        let own = |vector: Vec3| {
            let own = orientation.conjugate() * vector;
            if own.y.abs() <= LEVEL * (own.x.abs() + own.z.abs()) { own.with_y(0.0) } else { own }
        };
        let (velocity, displacement) = (self.velocity.map(own), own(self.displacement));
        let weightless = self.weightless || velocity.is_some_and(|velocity| velocity.y != 0.0 || displacement.y != 0.0);
        Self { velocity, displacement, weightless, ..*self }
    }
}

/// [`move_character`](super::move_character) under a [`Drive`], with all that the character touched. A drive that
/// [makes no sense](Drive::validate) is ignored.
pub fn drive_character(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    drive: &Drive,
    world: &(impl Query + ?Sized),
    dt: f32,
) -> (Moved, Contacts) {
    let (drive, mut contacts) = (drive.validate().map_or(&Drive::NONE, |()| drive), Contacts::default());
    let moved = match platform::carry(character, settings, world, dt) {
        Ok(()) => walk_driven(character, settings, intent, drive, &Borrowed(world), dt, Some(&mut contacts)),
        Err(solid) => Moved { crushed: Some(solid), ..Moved::default() },
    };
    (moved, contacts)
}

/// `walk` with drives, moves, probes and any up. It is compiled once, for every kind of world.
#[inline(never)]
pub fn walk_driven(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    drive: &Drive,
    world: &dyn Query,
    dt: f32,
    mut contacts: Option<&mut Contacts>,
) -> Moved {
    if !character.can_walk(dt) {
        return Moved::default();
    }
    if !settings.can_tilt() && !character.is_upright() {
        character.orientation = Quat::IDENTITY;
        // A probe would not notice that this has put it beyond a mesh.
        character.centre = find_room(character, settings, world).unwrap_or(character.centre);
    }
    let start = (character.centre, character.crouched);
    let drive = character
        .belt()
        .map_or(*drive, |belt| drive.plus(belt.reject_from_normalized(character.up()) * dt))
        .in_frame(character.orientation);
    let flat = moves::plane::enter(character, settings, world);
    let world = flat.as_ref().map_or(world, |flat| flat as &dyn Query);
    let across = flat.as_ref().map(|flat| character.orientation.conjugate() * flat.normal);
    let request = moves::Request { settings, intent: *intent, drive, across, dt };
    let moved = if character.is_upright() {
        moves::advance(character, request, world, contacts)
    } else {
        let (frame, mut own) = character.in_own_frame();
        let moved = moves::advance(&mut own, request, &LocalWorld { world, frame }, contacts.as_deref_mut());
        *character = own.in_world(&frame);
        contacts.into_iter().for_each(|contacts| contacts.move_to_world(&frame));
        Moved { wall: moved.wall.map(|wall| hit_in_world(wall, &frame)), ..moved }
    };
    undo_rounding(character, start, settings, world);
    moved
}
