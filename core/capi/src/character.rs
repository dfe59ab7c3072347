//! A character on the host's own geometry.

use std::mem::MaybeUninit;

use gardariki_core::{
    bodies::{Character, CharacterSettings, CharacterTuning, Contacts, Drive, Ground, Intent, Moved, drive_character},
    cameras::Target,
    collision::Query,
    math::Gaze,
};

use crate::{
    GkCharacterSettings, GkMoveSettings, GkSimulation, GkSolid, GkStatus, GkTarget, GkVec3, GkWorld,
    boundary::given,
    handles::{Handle, handle},
    settings::character_tuning,
    status::{Outcome, bad_value, guarded},
    world::Callbacks,
};

/// A character that is in no simulation.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkCharacter {
    /// Zero is null.
    pub key: u64,
}

pub(crate) struct StandaloneCharacter {
    pub character: Character,
    pub settings: CharacterSettings,
    /// The keys that a `GkIntent` lacks.
    pub held: Intent,
    /// For its next move.
    pub drive: Drive,
    /// Those of its last move.
    pub contacts: Contacts,
    /// Whether it has teleported since its last move, and whether it had before that move.
    teleported: [bool; 2],
}

handle!(GkCharacter, StandaloneCharacter, "character");

impl StandaloneCharacter {
    /// Works out a move on a copy, so that it can be dropped if a callback's answer was invalid.
    fn draft(&self, intent: GkIntent, world: &dyn Query, dt: f32) -> Outcome<(Character, Moved, Contacts)> {
        let (mut draft, dt) = (self.character, checked_seconds(dt)?);
        GkVec3 { x: intent.forward, y: intent.right, z: 0.0 }.checked("intent")?;
        let intent = intent.keeping(self.held);
        let (met, contacts) = drive_character(&mut draft, &self.settings, &intent, &self.drive, world, dt);
        Ok((draft, met, contacts))
    }

    fn keep(&mut self, (draft, met, contacts): (Character, Moved, Contacts), moved: Option<&mut MaybeUninit<GkMoved>>) {
        (self.character, self.teleported) = (draft, [false, self.teleported[0]]);
        (self.contacts, self.drive) = (contacts, Drive::NONE);
        if let Some(moved) = moved {
            moved.write(GkMoved {
                landed: met.landed.unwrap_or_default(),
                stepped: met.stepped.unwrap_or_default(),
                wall: GkSolid::or_none(met.wall.map(|wall| wall.solid)),
                wall_normal: met.wall.map(|wall| wall.normal.into()).unwrap_or_default(),
                impact: met.impact,
                crushed: GkSolid::or_none(met.crushed),
                jumped: met.jumped,
            });
        }
    }

    pub fn tune(&mut self, tuning: &CharacterTuning) -> Outcome {
        let settings = tuning.settings(&self.settings);
        settings.validate().map_err(bad_value)?;
        let rise = self.character.feet(&self.settings) - self.character.feet(&settings);
        (self.character.centre, self.settings) = (self.character.centre + rise, settings);
        Ok(())
    }
}

/// What a player's keys ask of a character.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkIntent {
    /// From -1 (back) to 1.
    pub forward: f32,
    /// From -1 (left) to 1.
    pub right: f32,
    /// Jumps once a press, and swims upwards while held.
    pub jump: bool,
    /// Crouches while held, and swims downwards.
    pub crouch: bool,
}

impl GkIntent {
    /// With the keys that it lacks as they are in `held`.
    pub(crate) fn keeping(self, mut held: Intent) -> Intent {
        Self { forward: held.forward, right: held.right, jump: held.jump, crouch: held.crouch } = self;
        held
    }
}

/// Nothing holds it up.
pub const GK_GROUND_AIR: u32 = 0;
/// It stands on walkable ground.
pub const GK_GROUND_GROUND: u32 = 1;
/// It slides on ground too steep to stand on.
pub const GK_GROUND_STEEP: u32 = 2;
/// It swims.
pub const GK_GROUND_SWIMMING: u32 = 3;
/// It is on a ladder.
pub const GK_GROUND_LADDER: u32 = 4;

/// How a character is now.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkCharacterState {
    /// Its centre, eye, gaze and velocity, ready for gk_camera_update.
    pub target: GkTarget,
    /// The middle of the underside of its hull.
    pub feet: GkVec3,
    /// Metres from its centre to each side.
    pub half: GkVec3,
    /// A GK_GROUND_ constant.
    pub ground: u32,
    /// What it stands on.
    pub floor: GkSolid,
    /// The GK_LAYER_ bits of the liquids at its feet.
    pub liquid: u32,
    /// Whether it is crouched.
    pub crouched: bool,
}

impl GkCharacterState {
    pub(crate) fn of(character: &Character, settings: &CharacterSettings, teleported: bool) -> Self {
        Self {
            target: GkTarget { teleported, ..Target::of(character, settings).into() },
            feet: character.feet(settings).into(),
            half: character.shape(settings).half().into(),
            ground: match character.ground {
                Ground::Ground => GK_GROUND_GROUND,
                Ground::Steep => GK_GROUND_STEEP,
                Ground::Swimming => GK_GROUND_SWIMMING,
                Ground::Ladder => GK_GROUND_LADDER,
                _ => GK_GROUND_AIR,
            },
            floor: GkSolid::or_none(character.floor.map(|floor| floor.solid)),
            liquid: character.liquid.bits(),
            crouched: character.crouched,
        }
    }
}

/// What happened to a character in one move.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkMoved {
    /// Metres a second at which it came down, or zero if it did not.
    pub landed: f32,
    /// Metres that it stepped up, or down if negative.
    pub stepped: f32,
    /// The wall that it pressed on.
    pub wall: GkSolid,
    /// That wall's normal.
    pub wall_normal: GkVec3,
    /// Metres a second at which it went into that wall.
    pub impact: f32,
    /// The solid that squeezes it with no way out.
    pub crushed: GkSolid,
    /// Whether it jumped.
    pub jumped: bool,
}

pub(crate) fn checked_seconds(dt: f32) -> Outcome<f32> {
    (0.0..=1.0).contains(&dt).then_some(dt).ok_or_else(|| bad_value(format_args!("`dt` is {dt}, not from 0 to 1")))
}

/// Makes a character at rest with its feet at a point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_create(
    settings: *const GkCharacterSettings,
    feet: GkVec3,
    character: Option<&mut MaybeUninit<GkCharacter>>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer.
        let settings = unsafe { character_tuning(settings) }?.settings(&CharacterSettings::default());
        settings.validate().map_err(bad_value)?;
        let (made, standing) = (given(character, "character")?, Character::standing(feet.checked("feet")?, &settings));
        let (held, drive, contacts, teleported) = Default::default();
        made.write(GkCharacter::holding(StandaloneCharacter {
            character: standing,
            settings,
            held,
            drive,
            contacts,
            teleported,
        }));
        Ok(())
    })
}

/// Frees a character.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_destroy(character: GkCharacter) -> GkStatus {
    guarded(|| character.destroy())
}

/// Sets where it looks, and so which way is forward.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_look(character: GkCharacter, yaw: f32, pitch: f32) -> GkStatus {
    guarded(|| {
        GkVec3 { x: yaw, y: pitch, z: 0.0 }.checked("the gaze")?;
        character.with(|walker| {
            walker.character.look(Gaze { yaw, pitch });
            Ok(())
        })
    })
}

/// Moves it through one tick of `dt` seconds, from 0 to 1. Move your platforms first. `moved` may be null.
///
/// The world must not answer with the character's own body. If an answer makes no sense, the character stays as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_move(
    character: GkCharacter,
    intent: GkIntent,
    world: *const GkWorld,
    dt: f32,
    moved: Option<&mut MaybeUninit<GkMoved>>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let world = unsafe { Callbacks::new(world) }?;
        character.with(|walker| {
            let draft = walker.draft(intent, &world, dt)?;
            world.finish().map(|()| walker.keep(draft, moved))
        })
    })
}

/// The same, through a simulation as of its last tick, which does not know of it: for a client's predicted character.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_move_in(
    character: GkCharacter,
    intent: GkIntent,
    simulation: GkSimulation,
    dt: f32,
    moved: Option<&mut MaybeUninit<GkMoved>>,
) -> GkStatus {
    guarded(|| {
        character.with(|walker| {
            let draft = simulation.with(|hosted| walker.draft(intent, &hosted.simulation.space(), dt))?;
            walker.keep(draft, moved);
            Ok(())
        })
    })
}

/// Puts it at rest with its feet at a point. If that is in a solid, its next move takes it out.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_teleport(character: GkCharacter, feet: GkVec3) -> GkStatus {
    guarded(|| {
        character.with(|walker| {
            walker.character.teleport(feet.checked("feet")?, &walker.settings);
            walker.teleported = [true; 2];
            Ok(())
        })
    })
}

/// Throws it: sets its velocity, and frees it from the ground for a moment.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_launch(character: GkCharacter, velocity: GkVec3) -> GkStatus {
    guarded(|| character.with(|walker| velocity.checked("velocity").map(|velocity| walker.character.launch(velocity))))
}

/// Moves it and all that it remembers by some metres, for when you move your whole world so.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_shift(character: GkCharacter, by: GkVec3) -> GkStatus {
    guarded(|| character.with(|walker| by.checked("by").map(|by| walker.character.shift(by))))
}

/// Gives it other settings. Its feet stay where they are, and it keeps its moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_tune(character: GkCharacter, settings: *const GkCharacterSettings) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer.
        let tuning = unsafe { character_tuning(settings) }?;
        character.with(|walker| walker.tune(&GkMoveSettings::of(&walker.settings).added_to(tuning)))
    })
}

/// Tells how it is now.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_state(
    character: GkCharacter,
    state: Option<&mut MaybeUninit<GkCharacterState>>,
) -> GkStatus {
    guarded(|| {
        character.with(|StandaloneCharacter { character, settings, teleported, .. }| {
            given(state, "state")?.write(GkCharacterState::of(character, settings, teleported[1]));
            Ok(())
        })
    })
}
