//! A character that walks, slides, steps, jumps, swims and climbs through any [`Query`].

mod contacts;
pub(crate) mod drive;
mod escape;
mod footing;
mod moves;
mod one_way;
mod platform;
mod sensor;
mod settings;
mod slide;
pub(crate) mod steering;
mod tick;
pub(crate) mod up;

pub use contacts::{CharacterContact, Contacts, Refusing};
pub use drive::{Drive, drive_character};
use glam::{Quat, Vec3};
pub use moves::{Move, Moves};
pub(crate) use platform::along_arc;
pub use sensor::{Ledge, Sensor, Wall};
use serde::{Deserialize, Serialize};
pub use settings::{CharacterSettings, CharacterTuning, Handling, Hull, Preset};

use super::{Probes, probes::Rigged};
use crate::{
    collision::{GAP, Hit, Layers, Material, Query, Shape, SolidId, SurfaceFlags, query::Borrowed, space::Surrounding},
    math::{Gaze, wrap_degrees},
};

/// What a player's keys, or a mind, ask of a character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Intent {
    /// From -1 (back) to 1.
    pub forward: f32,
    /// From -1 (left) to 1.
    pub right: f32,
    /// Jumps once a press. Swims and flies upwards while held.
    pub jump: bool,
    /// Crouches while held. Swims and flies downwards. With `jump`, it drops through a one-way floor.
    pub crouch: bool,
    /// Runs at its `sprint_speed` while held.
    #[serde(default)]
    pub sprint: bool,
    /// Dashes once a press, if it has a `dash_speed`.
    #[serde(default)]
    pub dash: bool,
}

impl Intent {
    /// Moving forward and to the right, each from -1 to 1.
    pub const fn moving(forward: f32, right: f32) -> Self {
        Self { forward, right, jump: false, crouch: false, sprint: false, dash: false }
    }

    /// The same, with jump pressed or not.
    pub const fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// The same, with crouch held or not.
    pub const fn with_crouch(self, crouch: bool) -> Self {
        Self { crouch, ..self }
    }

    /// The same, with sprint held or not.
    pub const fn with_sprint(self, sprint: bool) -> Self {
        Self { sprint, ..self }
    }

    /// The same, with dash pressed or not.
    pub const fn with_dash(self, dash: bool) -> Self {
        Self { dash, ..self }
    }
}

/// What holds a character up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ground {
    /// It stands on walkable ground.
    Ground,
    /// It slides on ground too steep to stand on.
    Steep,
    /// Nothing.
    #[default]
    Air,
    /// Liquid.
    Swimming,
    /// A ladder.
    Ladder,
}

/// How a character gets about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mode {
    /// Under gravity.
    #[default]
    Walk,
    /// Along its gaze, stopped by solids.
    Fly,
    /// Along its gaze, through everything.
    NoClip,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Floor {
    /// Its unit normal.
    pub normal: Vec3,
    /// Which solid it is.
    pub solid: SolidId,
    /// Its flags.
    pub surface: SurfaceFlags,
    /// Metres a second at which it moves there, with its belt.
    pub velocity: Vec3,
    /// Where it is touched.
    #[serde(default)]
    pub point: Vec3,
    /// Which triangle of a mesh it is.
    #[serde(default)]
    pub triangle: Option<u32>,
    /// What it is made of.
    #[serde(default)]
    pub material: Material,
    /// Metres that it is above the feet: a capsule hangs below an edge that it rests on.
    above_feet: f32,
    /// What friction and acceleration on it are multiplied by.
    #[serde(default = "full_grip")]
    pub grip: f32,
    /// The part of `velocity` that is a conveyor's belt.
    #[serde(default)]
    pub belt: Vec3,
    /// Radians a second at which it turns, about this direction.
    #[serde(default)]
    pub spin: Vec3,
}

fn full_grip() -> f32 {
    1.0
}

/// A character's whole state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("CharacterController", "CharacterVirtual", "CharacterBody3D", "KinematicCharacterController"))]
pub struct Character {
    /// The middle of its hull, in metres.
    pub centre: Vec3,
    /// Metres a second. On the ground it is level, and relative to the floor.
    pub velocity: Vec3,
    /// Where it looks in its [own frame](Self::orientation), and so which way is forward.
    pub gaze: Gaze,
    /// How it gets about.
    pub mode: Mode,
    /// What holds it up.
    pub ground: Ground,
    /// What it stands on, if it does.
    pub floor: Option<Floor>,
    /// The normal of a wall or ladder that it pressed on in the last tick.
    pub wall: Option<Vec3>,
    /// Whether it is crouched.
    pub crouched: bool,
    /// The liquids at its feet.
    pub liquid: Layers,
    /// How deep it is in them: 0 dry, 1 feet, 2 waist, 3 eyes. It swims from 2.
    pub immersion: u8,
    /// Metres to add to the eye's height so that stairs look like a ramp.
    pub step_offset: f32,
    /// Whether the present press of jump has been used.
    jump_spent: bool,
    /// Seconds for which a tap of jump is still remembered.
    jump_wanted: f32,
    /// Seconds for which a jump is still allowed in the air.
    jump_allowed: f32,
    /// Seconds for which it is still free of friction, and of ladders.
    coasting: f32,
    #[serde(default)]
    orientation: Quat,
    #[serde(default)]
    platform: Option<platform::Platform>,
    #[serde(default)]
    moves: moves::State,
}

/// What happened to a character in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// It landed, falling at this many metres a second.
    pub landed: Option<f32>,
    /// It stepped up this many metres, or down if negative.
    pub stepped: Option<f32>,
    /// It jumped.
    pub jumped: bool,
    /// It pressed on this wall.
    pub wall: Option<Hit>,
    /// Metres a second at which it went into that wall.
    pub impact: f32,
    /// It is squeezed by this solid, and there is no way out.
    pub crushed: Option<SolidId>,
    /// It began these moves.
    pub began: Moves,
    /// These are over. A momentary one only begins.
    pub ended: Moves,
}

impl Character {
    /// A character at rest with its feet at a point.
    pub fn standing(feet: impl Into<Vec3>, settings: &CharacterSettings) -> Self {
        Self { centre: feet.into() + Vec3::Y * (settings.shape(false).half().y + GAP), ..Self::default() }
    }

    /// Its hull in the world, as it stands or crouches now.
    #[inline]
    pub fn shape(&self, settings: &CharacterSettings) -> Shape {
        let shape = settings.shape(self.crouched);
        if self.is_upright() { shape } else { up::tilted(shape, self.orientation) }
    }

    /// The middle of the underside of its hull.
    #[inline]
    pub fn feet(&self, settings: &CharacterSettings) -> Vec3 {
        self.centre - self.up() * settings.shape(self.crouched).half().y
    }

    /// Its eye, without smoothing.
    #[inline]
    pub fn eye(&self, settings: &CharacterSettings) -> Vec3 {
        self.feet(settings) + self.up() * settings.eye_above_feet(self.crouched)
    }

    /// The moves that it made in the last tick.
    #[inline]
    pub fn moves(&self) -> Moves {
        self.moves.active
    }

    /// Sets the gaze, with the pitch kept between straight down and straight up. One that is not finite is ignored.
    pub fn look(&mut self, gaze: Gaze) {
        if (gaze.yaw + gaze.pitch).is_finite() {
            self.gaze = Gaze { yaw: wrap_degrees(gaze.yaw % 360.0), pitch: gaze.pitch.clamp(-90.0, 90.0) };
        }
    }

    /// Puts it at rest with its feet at a point. If that is in a solid, the next tick moves it out.
    pub fn teleport(&mut self, feet: impl Into<Vec3>, settings: &CharacterSettings) {
        let centre = feet.into() + self.up() * (settings.shape(self.crouched).half().y + GAP);
        let Self { gaze, mode, crouched, jump_spent, liquid, immersion, orientation, .. } = *self;
        let moves = self.moves.after_teleport();
        *self =
            Self { centre, gaze, mode, crouched, jump_spent, liquid, immersion, orientation, moves, ..Self::default() };
    }

    /// Keeps its feet where they are when its settings change from `old` to `new`.
    pub fn resize(&mut self, old: &CharacterSettings, new: &CharacterSettings) {
        self.centre += self.feet(old) - self.feet(new);
    }

    /// Moves it and all that it remembers by some metres, for when the whole world moves so.
    pub fn shift(&mut self, by: Vec3) {
        let floor = self.floor.iter_mut().map(|floor| &mut floor.point);
        floor.chain(&mut self.moves.plane).chain([&mut self.centre]).for_each(|point| *point += by);
    }

    /// Whether it was launched a moment ago.
    pub fn is_thrown(&self) -> bool {
        self.coasting > 0.0
    }

    /// Throws it: sets its velocity, frees it from the ground and from friction for a moment, and gives back its jumps
    /// and dashes in the air.
    pub fn launch(&mut self, velocity: impl Into<Vec3>) {
        const FREE_SECONDS: f32 = 0.16;
        (self.velocity, self.coasting) = (velocity.into(), FREE_SECONDS);
        (self.floor, self.ground, self.jump_allowed) = (None, Ground::Air, 0.0);
        self.platform = None;
        self.moves.interrupt();
        self.moves.refill();
    }

    /// Whether its private fields are within range. It may have come from a file.
    pub fn is_sound(&self) -> bool {
        let lengths = self.platform.iter().flat_map(|platform| [platform.velocity, platform.carried, platform.spin]);
        let lengths = lengths.chain(self.floor.iter().flat_map(|floor| [floor.belt, floor.spin]));
        (self.orientation.length() - 1.0).abs() < 1e-3
            && self.floor.is_none_or(|floor| (0.0..1e12).contains(&floor.grip))
            && self.moves.facing.is_none_or(|yaw| yaw.abs() <= 360.0)
            && lengths.chain(self.moves.plane).chain([self.moves.way]).all(|vector| vector.length() < 1e12)
    }

    /// The velocity of the belt that it stands on.
    #[inline]
    fn belt(&self) -> Option<Vec3> {
        self.floor.as_ref().map(|floor| floor.belt).filter(|&belt| belt != Vec3::ZERO)
    }

    #[inline]
    fn can_walk(&self, dt: f32) -> bool {
        dt > 0.0 && (self.centre + self.velocity * dt).is_finite()
    }
}

/// Moves a character through one tick of `dt` seconds. It allocates nothing, and never ends inside a solid that it
/// did not start in.
///
/// Move platforms first: the character is carried by its floor's velocity, and pushed out of what has moved into it.
/// The world must not answer with the character's own body. A `dt` that is not above zero does nothing.
#[doc(alias("move_and_slide", "ExtendedUpdate", "move_shape"))]
pub fn move_character(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    world: &(impl Query + ?Sized),
    dt: f32,
) -> Moved {
    match platform::carry(character, settings, world, dt) {
        Ok(()) => walk(character, settings, intent, world, dt),
        Err(solid) => Moved { crushed: Some(solid), ..Moved::default() },
    }
}

/// Where a character is after its floor has carried it and movers have pushed it, or the solid that crushes it.
pub fn ride(
    character: &Character,
    settings: &CharacterSettings,
    carried: Vec3,
    world: &dyn Query,
) -> Result<Vec3, SolidId> {
    let rigged = Rigged::of(settings, world);
    let world = rigged.as_ref().map_or(world, |rigged| rigged as &dyn Query);
    slide::Body::new(character, settings, world).ride(character, carried)
}

/// The nearest centre at which a character that has just been placed is free.
pub fn find_room(character: &Character, settings: &CharacterSettings, world: &dyn Query) -> Option<Vec3> {
    slide::Body::new(character, settings, world).without(escape::SOFT).escape(character.centre)
}

/// The character's own part of a tick, in a simulation's usual world. Not being generic, it is compiled once, here.
pub fn walk_around(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    world: &Surrounding,
    dt: f32,
) -> Moved {
    walk(character, settings, intent, world, dt)
}

/// The character's own part of a tick, in any other world, likewise compiled once.
pub fn walk_anywhere(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    world: &dyn Query,
    dt: f32,
) -> Moved {
    drive::walk_driven(character, settings, intent, &Drive::NONE, world, dt, None)
}

/// The part of a tick that the character makes by itself.
fn walk(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    world: &(impl Query + ?Sized),
    dt: f32,
) -> Moved {
    let is_plain = !settings.has_moves() & !character.moves.in_use & character.is_upright();
    if is_plain && character.belt().is_none() && matches!(settings.probes, Probes::Off) && character.can_walk(dt) {
        let start = (character.centre, character.crouched);
        let moved = tick::advance(character, settings, intent, &Drive::NONE, world, dt, None);
        escape::undo_rounding(character, start, settings, &Borrowed(world));
        return moved;
    }
    walk_anywhere(character, settings, intent, &Borrowed(world), dt)
}
