//! A dry run: a character simulated alone in the survey's world, to see where it gets.

use glam::Vec3;

use super::{
    SurveyWorld,
    routes::{Place, Stance},
    steering::{Leap, LeapProgress, LeapStatus, Wish, steer_leap, swims},
    survey_world::Role,
};
use crate::{
    bodies::{Character, Effect, Ground, Moved, find_room, walk_anywhere},
    collision::{Id, Layers, Query, Shape, SolidId, Space, SurfaceFlags},
    math::Gaze,
};

/// The part of its width by which a mind may stray from a link.
const MARGIN: f32 = 0.4;

/// Why a dry run stopped short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Failure {
    /// It was stopped by a wall, or got nowhere in the time allowed.
    Blocked,
    /// It left the ground, or was thrown, on what should have been a walk.
    Airborne,
    /// It touched lava, slime or a hurt volume.
    Harmed,
    /// It fell below the whole level.
    FellOut,
}

pub(super) struct DryRun<'a> {
    world: &'a SurveyWorld<'a>,
    space: Space<'a>,
    dock: Option<u16>,
    pub character: Character,
    moved: Moved,
    /// Which of several destinations pads and teleporters choose.
    pub choice: usize,
    /// The first pad or teleporter that it met, and the most destinations that one had.
    pub thrower: Option<u32>,
    pub choices: usize,
    pub teleported: bool,
    /// A gate that it passed through.
    pub gate: Option<u32>,
    /// Whether it came so near a volume with an effect that a mind might stray into it.
    pub grazed: bool,
    pub ticks: u64,
    /// Its centre after each tick, if that is wanted.
    pub track: Option<Vec<Vec3>>,
}

impl<'a> DryRun<'a> {
    /// A character at rest at a place, with a carrier at `dock`.
    pub fn new(world: &'a SurveyWorld<'a>, from: &Place, dock: Option<u16>) -> Self {
        let mut character = from.character;
        (character.velocity, character.wall) = (Vec3::ZERO, None);
        let (space, moved) = (world.space(dock), Moved::default());
        Self {
            world,
            space,
            dock,
            character,
            moved,
            choice: 0,
            thrower: None,
            choices: 1,
            teleported: false,
            gate: None,
            grazed: false,
            ticks: 0,
            track: None,
        }
    }

    /// A character that has just been put at a point, and has yet to land.
    pub fn dropped(world: &'a SurveyWorld<'a>, feet: Vec3, dock: Option<u16>) -> Self {
        let mut dry_run =
            Self::new(world, &Place { feet, stance: Stance::Standing, dock, character: Character::default() }, dock);
        dry_run.put(feet);
        dry_run
    }

    /// Puts the character at a point, or the nearest one with room.
    fn put(&mut self, feet: Vec3) {
        self.character.teleport(feet, self.world.body);
        self.character.centre =
            find_room(&self.character, self.world.body, &self.space).unwrap_or(self.character.centre);
    }

    /// Moves the character aside, as far as there is room.
    pub fn nudge(&mut self, offset: Vec3) {
        self.character.centre += offset * self.free_part(self.character.centre, offset, self.character.crouched);
    }

    /// The part of `motion` that a body centred on `from` can make.
    pub fn free_part(&self, from: Vec3, motion: Vec3, crouched: bool) -> f32 {
        let body = self.world.body;
        self.space.sweep(body.shape(crouched), from, motion, body.collides_with.into()).fraction()
    }

    pub fn feet(&self) -> Vec3 {
        self.character.feet(self.world.body)
    }

    pub fn met_ladder(&self) -> bool {
        self.character.ground == Ground::Ladder
            || self.moved.wall.is_some_and(|wall| wall.surface.has(SurfaceFlags::LADDER))
    }

    /// Where the character is now, as a place.
    pub fn place(&self) -> Place {
        let character = self.character;
        let stance = match character.crouched {
            _ if swims(&character) => Stance::Afloat,
            true => Stance::Crouched,
            false => Stance::Standing,
        };
        let dock = character.floor.and_then(|floor| match floor.solid {
            SolidId::Entity(Id(device)) => match self.world.roles[device as usize] {
                Role::Carrier(first) => Some(
                    self.dock.filter(|&dock| self.world.docks[usize::from(dock)].device == device).unwrap_or(first),
                ),
                _ => None,
            },
            _ => None,
        });
        Place { feet: self.feet(), stance, dock, character }
    }

    fn tick(&mut self, wish: Wish, dt: f32) -> Result<(), Failure> {
        let (world, body) = (self.world, self.world.body);
        self.ticks += 1;
        world.count_tick(self.character.centre);
        self.moved = walk_anywhere(&mut self.character, body, &wish.intent(0.0), &self.space, dt);
        let (shape, centre) = (self.character.shape(body), self.character.centre);
        self.track.iter_mut().for_each(|track| track.push(centre));
        if self.moved.crushed.is_some() {
            return Err(Failure::Blocked);
        }
        if self.character.liquid.meets(Layers::LAVA | Layers::SLIME) {
            return Err(Failure::Harmed);
        }
        world.gates.each_overlap(shape, centre, Layers::ALL.into(), |gate| self.gate = Some(gate.0));
        let (mut touched, mut harmed) = (None, false);
        let margin = Shape::Box { half: shape.half() + Vec3::new(MARGIN, 0.0, MARGIN) * body.width };
        if world.volumes.overlap(margin, centre, Layers::ALL.into()).is_some() {
            self.grazed = true;
            world.volumes.each_overlap(shape, centre, Layers::ALL.into(), |Id(device)| {
                match world.effects[device as usize] {
                    Some((Effect::Hurt(_), _)) => harmed = true,
                    _ => touched = touched.max(Some(device)),
                }
            });
        }
        if harmed {
            return Err(Failure::Harmed);
        }
        if let Some(device) = touched {
            self.apply_effect(device);
        }
        if centre.y < world.bottom - body.height {
            return Err(Failure::FellOut);
        }
        Ok(())
    }

    fn apply_effect(&mut self, device: u32) {
        let Some((effect, middle)) = self.world.effects[device as usize] else { return };
        self.thrower.get_or_insert(device);
        match effect {
            &Effect::Push(x, y, z) => self.character.launch([x, y, z]),
            Effect::Throw { to, from } => {
                self.choices = self.choices.max(to.len());
                Effect::throw(&mut self.character, self.world.body, from.unwrap_or(middle), to[self.choice % to.len()]);
            }
            Effect::Teleport { to, speed } => {
                (self.choices, self.teleported) = (self.choices.max(to.len()), true);
                let to = to[self.choice % to.len()];
                self.put(to.at);
                self.character.launch(Gaze { yaw: to.yaw, pitch: 0.0 }.forward() * *speed);
            }
            _ => {}
        }
    }

    /// Walks or swims straight at a point, already at speed. It ends early on passing between land and water.
    pub fn go_to(&mut self, target: Vec3, crouch: bool) -> Result<(), Failure> {
        const MOST_TICKS: usize = 12;
        let (body, afloat) = (self.world.body, swims(&self.character));
        let speed = if afloat {
            body.swim_speed
        } else if crouch {
            body.crouch_speed
        } else {
            body.speed
        }
        .max(0.01);
        let stride = self.world.spacing() * if afloat { 0.7 } else { 0.36 };
        for _ in 0..MOST_TICKS {
            let (before, offset) = (self.character, target - self.feet());
            let offset = if afloat { offset } else { offset.with_y(0.0) };
            let distance = offset.length();
            if distance < if afloat { 0.5 } else { 0.15 } * stride {
                return Ok(());
            }
            let (way, step) = (offset / distance, distance.min(stride));
            self.character.velocity = way * speed;
            let wish = Wish { way: way.with_y(0.0), jump: way.y > 0.5, crouch: crouch || way.y < -0.5 };
            self.tick(wish, (step / speed).min(0.2))?;
            if self.character.is_thrown() || self.met_ladder() {
                return Err(Failure::Airborne);
            }
            if afloat && !swims(&self.character) {
                // It has come up either on a shore or at the surface.
                self.character.velocity = Vec3::NEG_Y * (body.step_height / 0.05);
                self.tick(Wish::default(), 0.05)?;
                if self.character.floor.is_some() && !swims(&self.character) {
                    return Ok(());
                }
                if !swims(&self.character) {
                    self.character = before;
                }
                return Err(Failure::Blocked);
            }
            if !afloat && swims(&self.character) {
                return Ok(());
            }
            if !afloat && self.character.floor.is_none() {
                return Err(Failure::Airborne);
            }
            if (self.character.centre - before.centre).dot(way) < 0.08 * step {
                break;
            }
        }
        Err(Failure::Blocked)
    }

    /// Makes a leap from `start`, and says how far it got.
    pub fn leap(
        &mut self,
        leap: &Leap,
        start: Vec3,
        landing: Option<Vec3>,
        dt: f32,
    ) -> (LeapProgress, Result<(), Failure>) {
        let mut flight = LeapProgress::default();
        loop {
            let result = match steer_leap((leap, &mut flight), (start, landing), &self.character, self.world.body, dt) {
                LeapStatus::On(wish) => self.tick(wish, dt),
                LeapStatus::Landed => return (flight, Ok(())),
                LeapStatus::Failed => Err(Failure::Blocked),
            };
            if result.is_err() {
                return (flight, result);
            }
        }
    }
}
