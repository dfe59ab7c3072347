//! A dry run: a character simulated alone in the survey's world, to see where it gets.

use glam::Vec3;

use super::{
    features::{Feature, Role},
    site::{Docked, Site},
    steering::{Leap, LeapProgress, LeapStatus, Walker, Wish, steer_leap},
};
use crate::{
    bodies::{Character, Effect, Ground, find_room, walk_anywhere},
    collision::{Id, Layers, Query},
    math::{Bounds, Gaze},
};

/// The sweeps that a tick counts as.
const TICK_WORK: u32 = 4;

/// Why a dry run stopped short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Failure {
    /// It was stopped by a wall, or got nowhere in the time allowed.
    Blocked,
    /// It left the ground, or was thrown, on what should have been a walk.
    Airborne,
    /// It touched lava, slime, a hurt volume or a closed place.
    Harmed,
    /// It fell below everything.
    FellOut,
}

pub(super) struct DryRun<'a> {
    site: &'a Site<'a>,
    space: Docked<'a>,
    character: Character,
    /// The height in the chart below which there is nothing.
    pub bottom: f32,
    /// Which of several destinations pads and teleporters choose.
    pub choice: usize,
    /// The first pad or teleporter that it met, and the most destinations that one had.
    pub thrower: Option<Id>,
    pub choices: usize,
    pub teleported: bool,
    /// Where a walk was turned furthest aside.
    pub bend: Vec3,
    /// A box of the world round all the centres that it has had.
    pub bounds: Bounds,
    /// Its centre in the world after each tick, if that is wanted.
    pub track: Option<Vec<Vec3>>,
}

impl<'a> DryRun<'a> {
    /// A character at rest with its feet at a point, on whatever is there, with a carrier at the dock `deck`.
    pub fn new(site: &'a Site<'a>, feet: Vec3, crouched: bool, deck: Option<&'a Feature>) -> Self {
        let mut character = Character::default();
        character.crouched = crouched;
        let mut dry_run = Self {
            site,
            space: site.docked(deck),
            character,
            bottom: f32::MIN,
            choice: 0,
            thrower: None,
            choices: 1,
            teleported: false,
            bend: feet,
            bounds: Bounds::EMPTY,
            track: None,
        };
        let up = if site.gravity().is_some() { site.chart.frame(feet) * Vec3::Y } else { Vec3::Y };
        dry_run.character.place(site.chart.to_world(feet), up, site.body);
        let _ = dry_run.tick(Wish { crouch: crouched, ..Wish::default() }, 0.08);
        dry_run.character.velocity = Vec3::ZERO;
        dry_run
    }

    /// Moves the character aside, as far as there is room.
    pub fn nudge(&mut self, offset: Vec3) {
        let (body, centre, offset) = (self.site.body, self.character.centre, self.walker().to_world(offset));
        let sweep = self.space.sweep(self.character.shape(body), centre, offset, body.collides_with.into());
        self.character.centre += offset * sweep.fraction();
    }

    pub fn walker(&self) -> Walker<'_> {
        Walker::new(&self.character, self.site.body, &self.site.chart)
    }

    fn tick(&mut self, wish: Wish, dt: f32) -> Result<(), Failure> {
        let (site, body) = (self.site, self.site.body);
        site.charge(TICK_WORK);
        site.gravity().into_iter().for_each(|gravity| gravity.align(&mut self.character, body, &self.space));
        let (intent, start) = (self.walker().intent(wish, 0.0), self.character.centre);
        let moved = walk_anywhere(&mut self.character, body, &intent, &self.space, dt);
        let (shape, centre) = (self.character.shape(body), self.character.centre);
        self.bounds = self.bounds.union(Bounds::of([start, centre]));
        self.track.iter_mut().for_each(|track| track.push(centre));
        if moved.crushed.is_some() {
            return Err(Failure::Blocked);
        }
        let (features, mut touched) = (site.world.features, None);
        let mut harmed = self.character.liquid.meets(Layers::LAVA | Layers::SLIME);
        features.volumes.each_near(
            Bounds::of([start, centre]).grown(shape.half()),
            Layers::ALL,
            |volume| match features.get(volume.id()).role {
                _ if !volume.is_passed(shape, [start, centre]) => {}
                Role::Harm => harmed = true,
                _ => touched = touched.max(Some(volume.id())),
            },
        );
        if harmed {
            return Err(Failure::Harmed);
        }
        touched.into_iter().for_each(|index| self.apply_effect(features.get(index)));
        if site.chart.to_chart(centre).y < self.bottom - body.height { Err(Failure::FellOut) } else { Ok(()) }
    }

    fn apply_effect(&mut self, feature: &Feature) {
        let (Role::Thrower(effect, middle), body) = (&feature.role, self.site.body) else { return };
        self.thrower.get_or_insert(feature.name.0);
        match effect {
            &Effect::Push(x, y, z) => self.character.launch([x, y, z]),
            Effect::Throw { to, from } if !to.is_empty() => {
                self.choices = self.choices.max(to.len());
                Effect::throw(&mut self.character, body, from.unwrap_or(*middle), to[self.choice % to.len()]);
            }
            Effect::Teleport { to, speed } if !to.is_empty() => {
                (self.choices, self.teleported) = (self.choices.max(to.len()), true);
                let to = to[self.choice % to.len()];
                self.character.teleport(to.at, body);
                self.character.centre = find_room(&self.character, body, &self.space).unwrap_or(self.character.centre);
                let ahead = self.character.orientation() * Gaze { yaw: to.yaw, pitch: 0.0 }.forward();
                self.character.launch(ahead * *speed);
            }
            _ => {}
        }
    }

    /// Walks straight at a point on the map, already at speed. Gives the most metres that it was turned aside.
    pub fn walk_to(&mut self, target: Vec3, crouch: bool) -> Result<f32, Failure> {
        let (body, start, mut aside) = (self.site.body, self.walker().feet, 0.0_f32);
        // A long stride rolls a capsule over an edge that is a little too high for it at an ordinary pace.
        let (stride, ticks) = if target.y - start.y > body.step_height { (0.22, 25) } else { (0.55, 10) };
        let (speed, stride) =
            (if crouch { body.crouch_speed } else { body.speed }.max(0.01), stride * self.site.spacing);
        let line = (target - start).with_y(0.0).normalize_or_zero();
        for _ in 0..ticks {
            let before = self.walker().feet;
            let (way, distance) = (target - before).with_y(0.0).normalize_and_length();
            if (before - start).cross(line).y.abs() > aside {
                (aside, self.bend) = ((before - start).cross(line).y.abs(), before);
            }
            if distance < 0.2 * stride {
                return Ok(aside);
            }
            let step = distance.min(stride) / self.site.chart.scale(before);
            self.character.velocity = self.walker().to_world(way * speed);
            self.tick(Wish { crouch, ..Wish::along(way) }, (step / speed).min(0.2))?;
            if !self.walker().is_held() || self.character.is_thrown() || self.character.ground == Ground::Ladder {
                return Err(Failure::Airborne);
            }
            if (self.walker().feet - before).dot(way) < 0.08 * step {
                break;
            }
        }
        Err(Failure::Blocked)
    }

    /// Makes a leap, and says how far it got.
    pub fn leap(&mut self, leap: &Leap, landing: Option<Vec3>, dt: f32) -> (LeapProgress, Result<(), Failure>) {
        let mut flight = LeapProgress::default();
        loop {
            let result = match steer_leap(leap, &mut flight, landing, &self.walker(), dt) {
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
