//! A character's moves, and moves of the host's own.

use gardariki_core::{
    bodies::{CharacterSettings, CharacterTuning, Drive, Intent, Move},
    collision::Id,
    simulation::Command,
};

use crate::{
    GkCharacter, GkSimulation, GkStatus, GkVec3,
    boundary::{fill, sized},
    entities::{apply, apply_with, component},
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

/// A character's moves. A speed, a height or a normal of zero turns its move off.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkMoveSettings {
    /// Set by gk_move_settings_default.
    pub size: usize,
    /// Metres a second while sprint is held.
    pub sprint_speed: f32,
    /// The part of its upward speed, up to 1, that a jump loses when the key is let go.
    pub jump_cut: f32,
    /// How often it can jump again before it lands.
    pub air_jumps: u32,
    /// Metres a second of a dash, which is level and ignores gravity.
    pub dash_speed: f32,
    /// Seconds that a dash lasts.
    pub dash_time: f32,
    /// Seconds after a dash before the next.
    pub dash_cooldown: f32,
    /// How often it can dash in the air before it lands.
    pub air_dashes: u32,
    /// Metres a second at which it falls, at most, while it pushes at a wall.
    pub wall_slide_speed: f32,
    /// Metres a second at which a jump takes it away from a wall.
    pub wall_jump_speed: f32,
    /// Metres a second at which it falls, at most.
    pub max_fall_speed: f32,
    /// Metres above the feet of the highest ledge that it climbs while forward and jump are held.
    pub mantle_height: f32,
    /// Metres a second at which it does so.
    pub mantle_speed: f32,
    /// Degrees a second at which its facing turns towards its movement.
    pub turn_speed: f32,
    /// Newtons with which it pushes a rigid body.
    pub strength: f32,
    /// The level normal of a plane that it keeps to, such as {0, 0, 1} for a side view.
    pub plane_normal: GkVec3,
    /// Whether it keeps from walking off a drop of more than a step.
    pub stops_at_ledges: bool,
    /// Whether it turns with the floor that it stands on.
    pub turns_with_floor: bool,
}

/// Runs `$copy!(field)` for each field that has the same name and type on both sides.
macro_rules! for_each_field {
    ($copy:ident) => {
        $copy!(sprint_speed jump_cut air_jumps dash_speed dash_time dash_cooldown air_dashes wall_slide_speed);
        $copy!(wall_jump_speed max_fall_speed mantle_height mantle_speed turn_speed strength stops_at_ledges turns_with_floor);
    };
}

impl GkMoveSettings {
    pub(crate) fn of(ours: &CharacterSettings) -> Self {
        let mut theirs = Self { size: size_of::<Self>(), plane_normal: ours.plane_normal.into(), ..Self::default() };
        macro_rules! copy {
            ($($field:ident)*) => { $(theirs.$field = ours.$field;)* };
        }
        for_each_field!(copy);
        theirs
    }

    /// The numbers are not checked here.
    pub(crate) fn added_to(self, mut tuning: CharacterTuning) -> CharacterTuning {
        macro_rules! copy {
            ($($field:ident)*) => { $(tuning.$field = Some(self.$field);)* };
        }
        for_each_field!(copy);
        tuning.plane_normal = Some(self.plane_normal.into());
        tuning
    }
}

/// Fills `settings`, which has `size` bytes, with every move off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_move_settings_default(settings: *mut GkMoveSettings, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, GkMoveSettings::of(&CharacterSettings::default())) })
}

/// Sets a character's moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_set_moves(character: GkCharacter, settings: *const GkMoveSettings) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer.
        let tuning = unsafe { sized(settings, "settings") }?.added_to(CharacterTuning::default());
        character.with(|walker| walker.tune(&tuning))
    })
}

/// The same in a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_set_moves(
    simulation: GkSimulation,
    id: u32,
    settings: *const GkMoveSettings,
) -> GkStatus {
    apply(simulation, None, || {
        // SAFETY: the caller vouches for the pointer.
        let tuning = unsafe { sized(settings, "settings") }?.added_to(CharacterTuning::default());
        Ok(Command::Tune { id: Id(id), settings: tuning.into() })
    })
}

/// Sets the two keys that a GkIntent lacks, until they are set again. A dash is made once for each press.
#[unsafe(no_mangle)]
pub extern "C" fn gk_character_hold(character: GkCharacter, sprint: bool, dash: bool) -> GkStatus {
    guarded(|| {
        character.with(|walker| {
            walker.held = walker.held.with_sprint(sprint).with_dash(dash);
            Ok(())
        })
    })
}

/// The same in a simulation.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_hold(simulation: GkSimulation, id: u32, sprint: bool, dash: bool) -> GkStatus {
    apply_with(simulation, |simulation| {
        let intent = component::<Intent>(simulation, id)?.with_sprint(sprint).with_dash(dash);
        Ok(Command::Intent { id: Id(id), intent })
    })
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
    guarded(|| character.with(|walker| unsafe { checked_drive(drive) }.map(|drive| walker.drive = drive)))
}

/// Drives a character in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_drive(simulation: GkSimulation, id: u32, drive: *const GkDrive) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    apply(simulation, None, || Ok(Command::Drive { id: Id(id), drive: unsafe { checked_drive(drive) }? }))
}
