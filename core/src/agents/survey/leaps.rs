//! Links that leave the ground. Each is found by a dry run with no target, then confirmed by repeating it from a little
//! to each side.

use glam::Vec3;

use super::{Stop, Survey, heading};
use crate::{
    agents::{
        Routes, SurveyWorld, Way,
        dry_run::{DryRun, Failure},
        routes::{Danger, Stance},
        steering::{AirControl, Leap, LeapProgress},
    },
    collision::{Layers, Query},
};

/// Seconds in a tick of the first try at a leap, and of its confirmation.
const ROUGH_TICK: f32 = 1.0 / 30.0;
const FINE_TICK: f32 = 1.0 / 60.0;
/// The part of the spacing by which a mind may miss the start of a leap.
pub(in crate::agents) const START_ERROR: f32 = 0.12;
/// The most destinations of one pad or teleporter that are tried.
const MOST_CHOICES: usize = 8;
const COAST: AirControl = AirControl::Push(Vec3::ZERO);

fn run(heading: Vec3, pace: f32, jump_at: Option<f32>) -> Leap {
    Leap { heading, pace, jump_at, air: AirControl::Push(heading * pace), thrown: COAST }
}

impl Routes {
    /// Makes each leap again, and tells where the body's centre is in each tick.
    pub(crate) fn replay_leaps(&self, world: &SurveyWorld, mut visit: impl FnMut(Vec3)) {
        for link in &self.links {
            let Some(leap) = link.leap.map(|leap| &self.leaps[leap as usize]) else { continue };
            let mut dry_run = DryRun::dropped(world, self.feet(link.from), self.node(link.from).dock);
            let _ = dry_run.leap(&run(Vec3::X, 0.0, None), dry_run.feet(), None, ROUGH_TICK);
            dry_run.track = Some(Vec::new());
            let _ = dry_run.leap(leap, self.feet(link.from), Some(self.feet(link.to)), ROUGH_TICK);
            dry_run.track.into_iter().flatten().for_each(&mut visit);
        }
    }
}

impl Survey<'_> {
    /// The node at which a character that is put at a point comes to rest.
    pub(super) fn drop_in(&mut self, feet: Vec3) -> Option<u32> {
        let mut dry_run = DryRun::dropped(self.world, feet, None);
        let (_, result) = dry_run.leap(&run(Vec3::X, 0.0, None), feet, None, FINE_TICK);
        self.ticks += dry_run.ticks;
        let place = result.ok().map(|()| dry_run.place())?;
        Some(self.node_for(&place).unwrap_or_else(|| self.add_node(place)))
    }

    pub(super) fn leap_from(&mut self, Stop { node, direction, failure, run: reach }: Stop) {
        let (body, heading, stance) = (self.world.body, heading(direction), self.routes.node(node).stance);
        if stance == Stance::Afloat {
            if failure == Failure::Airborne || self.is_near_surface(node) {
                self.explore(node, direction, Leap { thrown: AirControl::Push(heading), ..run(heading, 1.0, None) });
            }
            return;
        }
        if failure == Failure::Blocked {
            if self.has_ledge(node, heading, reach) {
                self.explore(node, direction, run(heading, 0.6, Some(reach - body.width / 3.0)));
            }
            return;
        }
        let edge = self.explore(node, direction, run(heading, 0.35, None));
        if edge.thrown && self.is_thrown_from_ground(node, heading) {
            return;
        }
        // A run-up starts from as far back as there is floor, up to two nodes.
        let behind = |node: u32| self.notes[node as usize].beside[(direction + 4) % 8].unwrap_or(node);
        let start = behind(behind(node));
        let edge = edge.run.min(reach) + (self.routes.feet(node) - self.routes.feet(start)).dot(heading);
        let jump_at = Some(edge - START_ERROR * self.routes.spacing);
        for leap in [run(heading, 1.0, jump_at), run(heading, 0.6, jump_at), run(heading, 0.9, None)] {
            self.explore(start, direction, leap);
        }
    }

    fn is_thrown_from_ground(&self, node: u32, heading: Vec3) -> bool {
        let mut dry_run = self.dry_run(node);
        let _ = dry_run.go_to(self.routes.feet(node) + heading * 1.5 * self.routes.spacing, false);
        dry_run.thrower.is_some()
    }

    fn is_near_surface(&self, node: u32) -> bool {
        let above = self.routes.feet(node) + Vec3::Y * (self.world.body.eye_height + 1.2 * self.routes.spacing);
        self.world.space(None).contents(above, Layers::LIQUID) == Layers::NONE
    }

    /// Whether there is room beyond a wall, at the top of a jump.
    fn has_ledge(&self, node: u32, heading: Vec3, reach: f32) -> bool {
        let (dry_run, body) = (self.dry_run(node), self.world.body);
        let rise = body.jump_speed * body.jump_speed / (2.0 * body.gravity).max(1.0) + body.step_height;
        [1.0, 0.6].into_iter().any(|part| {
            let (centre, up) = (dry_run.character.centre, Vec3::Y * rise * part);
            let top = centre + up * dry_run.free_part(centre, up, false);
            dry_run.free_part(top, heading * (reach + body.width / 2.0).max(self.routes.spacing), false) == 1.0
        })
    }

    /// Tries a leap with no target. One that a pad or a teleporter throws is tried with each destination, and steering
    /// in each direction.
    fn explore(&mut self, from: u32, direction: usize, leap: Leap) -> LeapProgress {
        let (flight, thrower, choices) = self.try_leap(from, leap, 0);
        let Some(thrower) = thrower else { return flight };
        let region = self.region(from) as i32;
        if self.count([0, thrower as i32, direction as i32, region, 0, 0, 0, 0], 1) {
            for choice in 1..choices.min(MOST_CHOICES) {
                self.try_leap(from, leap, choice);
            }
            for thrown in (0..8)
                .map(heading)
                .flat_map(|way| [AirControl::Push(way), AirControl::PushLate(way), AirControl::Push(way * 0.4)])
            {
                self.try_leap(from, Leap { thrown, ..leap }, 0);
            }
        }
        flight
    }

    /// Also gives the pad or teleporter that it met, and how many destinations that has.
    fn try_leap(&mut self, from: u32, leap: Leap, choice: usize) -> (LeapProgress, Option<u32>, usize) {
        let mut dry_run = self.dry_run(from);
        dry_run.choice = choice;
        let (flight, result) = dry_run.leap(&leap, self.routes.feet(from), None, ROUGH_TICK);
        self.ticks += dry_run.ticks;
        match result {
            Ok(()) => self.consider(from, leap, &dry_run, &flight),
            Err(Failure::FellOut) if leap.jump_at.is_none() && leap.pace < 0.5 => self.routes.leaks.push(from),
            Err(Failure::FellOut | Failure::Harmed) => self.routes.perils.push(from),
            Err(_) => {}
        }
        (flight, dry_run.thrower, dry_run.choices)
    }

    /// Adds a link for a leap that landed, if it is of use and can be repeated.
    fn consider(&mut self, from: u32, leap: Leap, landed: &DryRun, flight: &LeapProgress) {
        let (place, start, spacing) = (landed.place(), self.routes.feet(from), self.routes.spacing);
        let way = match landed.thrower {
            Some(_) if landed.teleported => Way::Teleport,
            Some(_) => Way::Pad,
            None if leap.jump_at.is_some() => Way::Jump,
            None if flight.thrown || place.feet.y > start.y + self.world.body.step_height => Way::Climb,
            None => Way::Drop,
        };
        let known = self.node_for(&place);
        let region = self.region(from);
        // Where walking would do, only a pad, a teleporter or a gentle drop is worth its risk.
        let is_needless = known.is_some_and(|to| self.region(to) == region);
        let is_gentle = leap.pace < 0.5 && place.feet.y < start.y - spacing;
        let is_short_cut = if landed.thrower.is_some() { leap.thrown == COAST } else { way == Way::Drop && is_gentle };
        if known == Some(from) || (is_needless && !is_short_cut) {
            return;
        }
        let block = |point: Vec3| (point / (spacing * Vec3::new(4.0, 1.0, 4.0))).floor().as_ivec3();
        let ends = [block(start), block(place.feet)];
        let to_region = known.map_or(-1, |to| self.region(to) as i32);
        let rough = [
            1 + way as i32 + 16 * region as i32,
            to_region,
            ends[0].x,
            ends[0].y,
            ends[0].z,
            ends[1].x,
            ends[1].y,
            ends[1].z,
        ];
        // Similar leaps share a key, and get this many tries or one success.
        const TRIES: u8 = 4;
        if !self.count(rough, TRIES) {
            return;
        }
        let landing = known.map_or(place.feet, |to| self.routes.feet(to));
        let aimed = if flight.thrown {
            Leap { thrown: AirControl::Aim, ..leap }
        } else {
            Leap { air: AirControl::Aim, ..leap }
        };
        let Some(leap) = [aimed, leap].into_iter().find(|leap| self.prove(from, leap, landing, landed.choice)) else {
            return;
        };
        self.done.insert(rough, TRIES);
        let to = known.unwrap_or_else(|| self.add_node(place));
        let risk = match way {
            Way::Jump => 2.0,
            Way::Drop if is_gentle => 0.4,
            Way::Pad | Way::Teleport if is_short_cut => 0.4,
            _ => 1.2,
        } + if self.routes.node(to).danger >= Danger::NearHazard { 2.0 } else { 0.0 }
            + if self.routes.node(from).danger == Danger::OverEdge { 1.0 } else { 0.0 }
            + if leap == aimed { 0.0 } else { 1.5 }
            + 3.0 * (landed.choices - 1) as f32;
        let index = self.routes.leaps.len() as u32;
        self.routes.leaps.push(leap);
        self.add_link([from, to], way, flight.seconds + risk, landed.gate).leap = Some(index);
    }

    fn prove(&mut self, from: u32, leap: &Leap, landing: Vec3, choice: usize) -> bool {
        let (along, error) = (leap.heading, START_ERROR * self.routes.spacing);
        let across = Vec3::new(along.z, 0.0, -along.x);
        [across + along * 0.5, -across - along * 0.5].into_iter().all(|offset| {
            let mut dry_run = self.dry_run(from);
            dry_run.choice = choice;
            dry_run.nudge(offset * error);
            let (_, result) = dry_run.leap(leap, self.routes.feet(from), Some(landing), FINE_TICK);
            self.ticks += dry_run.ticks;
            result.is_ok()
        })
    }
}
