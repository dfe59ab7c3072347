//! A character's moves, and moves of the host's own.

use gardariki_core::{
    bodies::{Drive, Move},
    collision::Id,
    simulation::Command,
};

use crate::{
    GkCharacter, GkSimulation, GkStatus, GkVec3,
    boundary::{fill, sized},
    entities::apply,
    handles::Handle,
    rules::unless_negative,
    status::{Outcome, bad_value, guarded},
};

/// It runs at `sprint_speed`.
pub const GK_MOVE_SPRINT: u32 = 1 << 0;
/// Jump was let go while it rose. Momentary.
pub const GK_MOVE_SHORT_JUMP: u32 = 1 << 1;
/// It jumps off nothing. Momentary.
pub const GK_MOVE_AIR_JUMP: u32 = 1 << 2;
/// It dashes.
pub const GK_MOVE_DASH: u32 = 1 << 3;
/// A wall slows its fall.
pub const GK_MOVE_WALL_SLIDE: u32 = 1 << 4;
/// It jumps off a wall. Momentary.
pub const GK_MOVE_WALL_JUMP: u32 = 1 << 5;
/// It falls at `max_fall_speed`.
pub const GK_MOVE_FALL_LIMIT: u32 = 1 << 6;
/// It is held back from a drop.
pub const GK_MOVE_LEDGE_STOP: u32 = 1 << 7;
/// It climbs onto a ledge.
pub const GK_MOVE_MANTLE: u32 = 1 << 8;
/// Its facing turns towards its movement.
pub const GK_MOVE_TURN: u32 = 1 << 9;
/// It turns with its floor.
pub const GK_MOVE_FLOOR_TURN: u32 = 1 << 10;
/// It drops through a one-way floor. Momentary.
pub const GK_MOVE_DROP: u32 = 1 << 11;

const _: () = assert!(matches!(Move::ALL, [Move::Sprint, _, _, Move::Dash, .., Move::Drop]) && Move::ALL.len() == 12);

pub(crate) fn bit_of(kind: Move) -> u32 {
    Move::ALL.iter().position(|&known| known == kind).map_or(0, |index| 1 << index)
}

/// How you move a character for one tick. It still slides, steps, keeps to the ground and stays out of solids.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkDrive {
    /// Set by gk_drive_default.
    pub size: usize,
    /// Metres a second, if it `has_velocity`. While this and `displacement` are level, it falls and jumps as usual.
    pub velocity: GkVec3,
    /// Metres to go as well. With a velocity of zero, that is root motion.
    pub displacement: GkVec3,
    /// Metres a second that its own steering runs at. Negative, its setting.
    pub speed: f32,
    /// What its friction and acceleration on the ground are multiplied by: about 0.1 for ice.
    pub grip: f32,
    /// Whether `velocity` takes the place of its steering.
    pub has_velocity: bool,
    /// Whether it neither falls nor jumps.
    pub weightless: bool,
}

/// Fills `drive`, which has `size` bytes, so that it leaves everything to the character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_drive_default(drive: *mut GkDrive, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(drive, size, GkDrive { size, speed: -1.0, grip: 1.0, ..GkDrive::default() }) })
}

/// `drive` must be null or valid.
unsafe fn checked_drive(drive: *const GkDrive) -> Outcome<Drive> {
    // SAFETY: the caller vouches for it.
    let theirs = unsafe { sized(drive, "drive") }?;
    let mut ours = Drive::NONE.plus(theirs.displacement);
    (ours.velocity, ours.speed) = (theirs.has_velocity.then(|| theirs.velocity.into()), unless_negative(theirs.speed));
    (ours.grip, ours.weightless) = (theirs.grip, theirs.weightless);
    ours.validate().map(|()| ours).map_err(bad_value)
}

/// Drives a character in its next move.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_drive(character: GkCharacter, drive: *const GkDrive) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    character.call(|walker| unsafe { checked_drive(drive) }.map(|drive| walker.drive = drive))
}

/// Drives a character in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_drive(simulation: GkSimulation, id: u32, drive: *const GkDrive) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    apply(simulation, None, || Ok(Command::Drive { id: Id(id), drive: unsafe { checked_drive(drive) }? }))
}
