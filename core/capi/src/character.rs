//! A character on the host's own geometry.

use std::mem::MaybeUninit;

use gardariki_core::{
    bodies::{Character, CharacterSettings, Contacts, Drive, Gravity, Ground, Intent, drive_character},
    cameras::Target,
    collision::Query,
    math::Gaze,
};

use crate::{
    GK_NO_TRIANGLE, GkCharacterSettings, GkQuat, GkSimulation, GkSolid, GkStatus, GkTarget, GkVec3, GkWorld,
    boundary::{fill, given},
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

#[derive(Default)]
pub(crate) struct StandaloneCharacter {
    pub character: Character,
    pub settings: CharacterSettings,
    /// In place of a simulation's.
    pub gravity: Option<Gravity>,
    /// For its next move.
    pub drive: Drive,
    /// Those of its last move.
    pub contacts: Contacts,
    /// Whether it has teleported since its last move, and whether it had before that move.
    teleported: [bool; 2],
}

handle!(GkCharacter, StandaloneCharacter, "character");

impl StandaloneCharacter {
    /// The move is made on a copy, which is dropped unless the world's answers were `sound`.
    fn advance(
        &mut self,
        intent: GkIntent,
        (world, gravity): (&dyn Query, Option<Gravity>),
        dt: f32,
        sound: impl FnOnce() -> Outcome,
    ) -> Outcome<GkMoved> {
        let (mut draft, dt) = (self.character, checked_seconds(dt)?);
        GkVec3 { x: intent.forward, y: intent.right, z: 0.0 }.checked("intent")?;
        if let Some(gravity) = self.gravity.or(gravity) {
            gravity.align(&mut draft, &self.settings, world);
        }
        let (moved, contacts) = drive_character(&mut draft, &self.settings, &intent.into(), &self.drive, world, dt);
        sound()?;
        (self.character, self.teleported) = (draft, [false, self.teleported[0]]);
        (self.contacts, self.drive) = (contacts, Drive::NONE);
        Ok(GkMoved {
            landed: moved.landed.unwrap_or_default(),
            stepped: moved.stepped.unwrap_or_default(),
            wall: GkSolid::or_none(moved.wall.map(|wall| wall.solid)),
            wall_normal: moved.wall.map(|wall| wall.normal.into()).unwrap_or_default(),
            impact: moved.impact,
            crushed: GkSolid::or_none(moved.crushed),
            jumped: moved.jumped,
        })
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
    /// Runs at its `sprint_speed` while held.
    pub sprint: bool,
    /// Dashes once a press, if it has a `dash_speed`.
    pub dash: bool,
}

impl From<GkIntent> for Intent {
    fn from(GkIntent { forward, right, jump, crouch, sprint, dash }: GkIntent) -> Self {
        Self::moving(forward, right).with_jump(jump).with_crouch(crouch).with_sprint(sprint).with_dash(dash)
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

/// How a character is now. Off the ground, the fields of its floor are zero, and its triangle is GK_NO_TRIANGLE.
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
    /// Takes its own frame to the world. Its gaze is in that frame.
    pub orientation: GkQuat,
    /// The unit vector from its feet to its head.
    pub up: GkVec3,
    /// The unit vector that its body faces.
    pub facing: GkVec3,
    /// The GK_MOVE_ bits of the moves that it made in its last tick.
    pub moves: u32,
    /// How many surfaces it touched in its last tick. In a simulation they are counted only on request.
    pub contacts: u32,
    /// Where its floor is touched.
    pub floor_point: GkVec3,
    /// Its floor's unit normal.
    pub floor_normal: GkVec3,
    /// Metres a second at which its floor moves there.
    pub floor_velocity: GkVec3,
    /// Which triangle of a mesh it stands on, as in a GkHit.
    pub floor_triangle: u32,
    /// Its floor's material, as in a GkHit. Footsteps go by it.
    pub floor_material: u32,
    /// Its floor's GK_SURFACE_ bits.
    pub floor_surface: u32,
    /// Its floor's grip, as in a GkHit.
    pub floor_grip: f32,
}

// Programs in other languages read it there.
const _: () = assert!(std::mem::offset_of!(GkCharacterState, feet) == 64);

impl GkCharacterState {
    pub(crate) fn of(character: &Character, settings: &CharacterSettings, contacts: usize, teleported: bool) -> Self {
        let floor = character.floor;
        let [floor_point, floor_normal, floor_velocity] =
            floor.map(|floor| [floor.point, floor.normal, floor.velocity].map(GkVec3::from)).unwrap_or_default();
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
            floor: GkSolid::or_none(floor.map(|floor| floor.solid)),
            liquid: character.liquid.bits(),
            crouched: character.crouched,
            orientation: character.orientation().into(),
            up: character.up().into(),
            facing: character.facing().into(),
            moves: character.moves().bits(),
            contacts: contacts as u32,
            floor_point,
            floor_normal,
            floor_velocity,
            floor_triangle: floor.and_then(|floor| floor.triangle).unwrap_or(GK_NO_TRIANGLE),
            floor_material: floor.map_or(0, |floor| floor.material.0),
            floor_surface: floor.map_or(0, |floor| floor.surface.0),
            floor_grip: floor.map_or(0.0, |floor| floor.grip),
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
        made.write(GkCharacter::holding(StandaloneCharacter { character: standing, settings, ..Default::default() }));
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
        character.change(|walker| walker.character.look(Gaze { yaw, pitch }))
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
        let met = character.with(|walker| walker.advance(intent, (&world, None), dt, || world.finish()))?;
        moved.into_iter().for_each(|moved| _ = moved.write(met));
        Ok(())
    })
}

/// The same, through a simulation as of its last tick, which does not know of it: for a client's predicted character.
/// Among still solids it moves as one of the simulation's own would, bit for bit.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_move_in(
    character: GkCharacter,
    intent: GkIntent,
    simulation: GkSimulation,
    dt: f32,
    moved: Option<&mut MaybeUninit<GkMoved>>,
) -> GkStatus {
    guarded(|| {
        let met = simulation.with(|hosted| {
            let world = (&hosted.simulation.space() as &dyn Query, Some(hosted.simulation.gravity()));
            character.with(|walker| walker.advance(intent, world, dt, || hosted.check_ground()))
        })?;
        moved.into_iter().for_each(|moved| _ = moved.write(met));
        Ok(())
    })
}

/// Puts it at rest with its feet at a point. If that is in a solid, its next move takes it out.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_teleport(character: GkCharacter, feet: GkVec3) -> GkStatus {
    character.call(|walker| {
        walker.character.teleport(feet.checked("feet")?, &walker.settings);
        walker.teleported = [true; 2];
        Ok(())
    })
}

/// Throws it: sets its velocity, and frees it from the ground for a moment.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_launch(character: GkCharacter, velocity: GkVec3) -> GkStatus {
    character.call(|walker| velocity.checked("velocity").map(|velocity| walker.character.launch(velocity)))
}

/// Moves it and all that it remembers by some metres, for when you move your whole world so.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_shift(character: GkCharacter, by: GkVec3) -> GkStatus {
    character.call(|walker| {
        let by = by.checked("by")?;
        walker.character.shift(by);
        walker.gravity = walker.gravity.map(|gravity| gravity.shifted(by));
        Ok(())
    })
}

/// Gives it other settings. Its feet stay where they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_tune(character: GkCharacter, settings: *const GkCharacterSettings) -> GkStatus {
    character.call(|walker| {
        // SAFETY: the caller vouches for the pointer.
        let tuning = unsafe { character_tuning(settings) }?;
        let new = tuning.settings(&walker.settings);
        new.validate().map_err(bad_value)?;
        walker.character.resize(&walker.settings, &new);
        walker.settings = new;
        Ok(())
    })
}

/// Fills `settings`, which has `size` bytes, with those that it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_settings(
    character: GkCharacter,
    settings: *mut GkCharacterSettings,
    size: usize,
) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    character.call(|walker| unsafe { fill(settings, size, GkCharacterSettings::of(&walker.settings)) })
}

/// Tells how it is now.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_state(
    character: GkCharacter,
    state: Option<&mut MaybeUninit<GkCharacterState>>,
) -> GkStatus {
    character.call(|StandaloneCharacter { character, settings, contacts, teleported, .. }| {
        given(state, "state")?.write(GkCharacterState::of(character, settings, contacts.len(), teleported[1]));
        Ok(())
    })
}
