//! The moves that settings turn on. Each reads a [`Sensor`] and changes the velocity or the [`Drive`], as yours can.

mod dash;
mod facing;
mod jumps;
mod ledges;
mod mantle;
pub(super) mod plane;
mod sprint;
mod walls;

use std::fmt;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Character, CharacterSettings, Contacts, Drive, Ground, Intent, Mode, Moved, Sensor, steering, tick};
use crate::{bodies::probes::Rigged, collision::Query};

/// Something that a character does beyond walking and jumping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Move {
    /// It runs at `sprint_speed`.
    Sprint,
    /// Jump was let go while it rose. Momentary.
    ShortJump,
    /// It jumps off nothing. Momentary.
    AirJump,
    /// It dashes.
    Dash,
    /// A wall slows its fall.
    WallSlide,
    /// It jumps off a wall. Momentary.
    WallJump,
    /// It falls at `max_fall_speed`.
    FallLimit,
    /// It is held back from a drop.
    LedgeStop,
    /// It climbs onto a ledge.
    Mantle,
    /// Its facing turns towards its movement.
    Turn,
    /// It turns with its floor.
    FloorTurn,
    /// It drops through a one-way floor. Momentary.
    Drop,
}

impl Move {
    /// Every move, in the order of their [bits](Moves::bits).
    pub const ALL: &[Self] = {
        use Move::*;
        &[Sprint, ShortJump, AirJump, Dash, WallSlide, WallJump, FallLimit, LedgeStop, Mantle, Turn, FloorTurn, Drop]
    };
}

/// A set of moves.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves(u16);

impl Moves {
    /// No move.
    pub const NONE: Self = Self(0);
    /// Those that begin, but do not end.
    const MOMENTARY: Self = Self::NONE.with(Move::ShortJump).with(Move::AirJump).with(Move::WallJump);

    /// Whether it holds a move.
    #[inline]
    pub const fn has(self, one: Move) -> bool {
        self.0 & 1 << one as u16 != 0
    }

    /// Its moves.
    pub fn iter(self) -> impl Iterator<Item = Move> {
        Move::ALL.iter().copied().filter(move |&one| self.has(one))
    }

    /// One bit for each of [`Move::ALL`].
    pub const fn bits(self) -> u32 {
        self.0 as u32
    }

    pub(super) const fn with(self, one: Move) -> Self {
        Self(self.0 | 1 << one as u16)
    }
}

impl fmt::Debug for Moves {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.iter()).finish()
    }
}

/// What the moves remember between ticks. Directions are in the character's own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// Whether any other field may differ from its default.
    pub in_use: bool,
    /// Those of the last tick.
    pub active: Moves,
    jump_held: bool,
    dash_held: bool,
    /// It still rises from a jump of its own.
    rising: bool,
    /// Since it was last on the ground, on a ladder or swimming.
    air_jumps: u8,
    air_dashes: u8,
    /// Metres that a dash or a mantle has yet to go.
    pub way: Vec3,
    /// Seconds until the next dash.
    cooldown: f32,
    /// Degrees, if that is not the gaze's.
    pub facing: Option<f32>,
    /// The nearest point of the plane that it keeps to, in the world.
    pub plane: Option<Vec3>,
}

impl State {
    /// Breaks off a dash, a mantle or a jump.
    pub fn interrupt(&mut self) {
        (self.way, self.rising) = (Vec3::ZERO, false);
    }

    /// Gives back its jumps and dashes in the air.
    pub fn refill(&mut self) {
        (self.air_jumps, self.air_dashes) = (0, 0);
    }

    /// What outlasts a teleport.
    pub fn after_teleport(&self) -> Self {
        let Self { in_use, active, jump_held, dash_held, .. } = *self;
        Self { in_use, active, jump_held, dash_held, ..Self::default() }
    }
}

/// What is asked of an upright character in one tick.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub settings: &'a CharacterSettings,
    pub intent: Intent,
    pub drive: Drive,
    /// The normal of the plane that it keeps to.
    pub across: Option<Vec3>,
    pub dt: f32,
}

impl Request<'_> {
    /// The tick itself.
    fn carry_out(&self, character: &mut Character, world: &dyn Query, contacts: Option<&mut Contacts>) -> Moved {
        let Self { settings, intent, drive, dt, .. } = self;
        match Rigged::of(settings, world) {
            Some(rigged) => tick::advance(character, settings, intent, drive, &rigged as &dyn Query, *dt, contacts),
            None => tick::advance(character, settings, intent, drive, world, *dt, contacts),
        }
    }
}

/// A tick that the moves are preparing.
struct Plan<'a> {
    character: &'a mut Character,
    settings: &'a CharacterSettings,
    request: Request<'a>,
    world: &'a dyn Query,
    /// The level direction asked for, no longer than 1.
    wish: Vec3,
    active: Moves,
    began: Moves,
}

impl Plan<'_> {
    fn sensor(&self) -> Sensor {
        Sensor::of(self.character, self.settings)
    }

    fn was(&self, one: Move) -> bool {
        self.character.moves.active.has(one)
    }

    fn begin(&mut self, one: Move) {
        (self.active, self.began) = (self.active.with(one), self.began.with(one));
    }

    /// Goes on with a move, or begins it.
    fn keep(&mut self, one: Move) {
        if self.was(one) { self.active = self.active.with(one) } else { self.begin(one) }
    }

    /// Whether nothing holds it, and gravity acts.
    fn is_falling_free(&self) -> bool {
        matches!(self.character.ground, Ground::Air | Ground::Steep) && !self.request.drive.weightless
    }
}

pub(super) fn advance(
    character: &mut Character,
    mut request: Request,
    world: &dyn Query,
    mut contacts: Option<&mut Contacts>,
) -> Moved {
    let (settings, was) = (request.settings, character.moves.active);
    let (mut moved, active) = if settings.has_moves() {
        plane::steer(character, &mut request);
        let wish = steering::level_wish(character, &request.intent);
        let mut plan = Plan { character, settings, request, world, wish, active: Moves::NONE, began: Moves::NONE };
        prepare(&mut plan);
        plane::confine(plan.character, &mut plan.request);
        let mut moved = ledges::carry_out(&mut plan, contacts.as_deref_mut());
        dash::finish(&mut plan);
        facing::turn(&mut plan);
        moved.began.0 |= plan.began.0;
        moved.jumped |= plan.began.has(Move::AirJump) || plan.began.has(Move::WallJump);
        let state = &mut plan.character.moves;
        (state.jump_held, state.dash_held) = (request.intent.jump, request.intent.dash);
        (state.in_use, state.rising) = (true, state.rising || moved.jumped);
        (moved, plan.active)
    } else {
        character.moves = State::default();
        (request.carry_out(character, world, contacts.as_deref_mut()), Moves::NONE)
    };
    character.moves.active = active;
    moved.ended = Moves(was.0 & (!active.0 | moved.began.0) & !Moves::MOMENTARY.0);
    if let (Some(contacts), Some(floor)) = (contacts, &character.floor) {
        contacts.add(floor.into());
    }
    moved
}

fn prepare(plan: &mut Plan) {
    let (character, dt) = (&mut *plan.character, plan.request.dt);
    let state = &mut character.moves;
    state.cooldown = (state.cooldown - dt).max(0.0);
    if !matches!(character.ground, Ground::Air | Ground::Steep) {
        (state.air_jumps, state.air_dashes, state.rising) = (0, 0, false);
    }
    if character.mode != Mode::Walk {
        return state.interrupt();
    }
    // The caller's own drive comes before a dash or a mantle, and those before all else.
    if plan.request.drive.velocity.is_some() {
        state.way = Vec3::ZERO;
    } else if mantle::steer(plan) || dash::steer(plan) {
        return;
    }
    sprint::steer(plan);
    if plan.is_falling_free() {
        if jumps::is_pressed(plan) && !walls::jump(plan) {
            jumps::in_air(plan);
        }
        jumps::cut_short(plan);
        walls::slide(plan);
        let least = plan.character.inherited_velocity().y - plan.settings.max_fall_speed;
        jumps::limit_fall(plan, (plan.settings.max_fall_speed > 0.0).then_some(least), Move::FallLimit);
    }
}
