//! Links that leave the ground. Each is found by a dry run with no target, then confirmed by repeating it from a little
//! to each side.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Class, Hop, Region, Stance, Stop, Survey, Tile, flat, highest_rise, reach_of};
use crate::{
    agents::{
        Way,
        dry_run::{DryRun, Failure},
        path::Act,
        site::Site,
        steering::{AirControl, COAST, Leap, LeapProgress, START_ERROR},
    },
    collision::{Id, SurfaceFlags, Sweep},
    math::{Bounds, turn},
};

/// Seconds in a tick of the first try at a leap, and of its confirmation.
const ROUGH_TICK: f32 = 1.0 / 30.0;
const FINE_TICK: f32 = 1.0 / 60.0;
/// The most destinations of one pad or teleporter that are tried.
const MOST_CHOICES: usize = 8;
pub(super) const MOST_AIR_JUMPS: u8 = 4;
/// Leaps that land near one another get this many tries, or one success.
const TRIES: u8 = 3;

/// What can be leapt to from a region.
#[derive(Default)]
pub(in crate::agents) struct Leaps {
    pub hops: Vec<Hop>,
    /// The places from which a step leads out of the world.
    pub leaks: Vec<Vec3>,
    /// Whether a leap from it leads to harm.
    pub is_perilous: bool,
}

/// A leap to try, from the stop that it was thought of at.
#[derive(Clone, Copy)]
struct Trial {
    from: Vec3,
    leap: Leap,
    choice: usize,
}

/// A survey of the leaps from one region, under way. It goes a trial at a time.
pub(in crate::agents) struct LeapSurvey {
    /// All that its trials have come near, in the world.
    bounds: Bounds,
    weight: u32,
    bottom: f32,
    class: Class,
    corners: [Vec2; 2],
    heights: [f32; 2],
    /// What is yet to be looked at, from the last to the first.
    stops: Vec<Stop>,
    trials: Vec<Trial>,
    tried: Vec<Stop>,
    throwers: Vec<(Id, Vec3)>,
    /// Where leaps have come down, and how often one to there has been tried.
    landings: Vec<(Vec3, Way, u8)>,
    found: Leaps,
}

impl Survey for LeapSurvey {
    type Found = Leaps;

    fn step(&mut self, site: &Site) -> Option<Leaps> {
        site.charge(2);
        if let Some(trial) = self.trials.pop() {
            _ = self.attempt(site, trial);
        } else if let Some(stop) = self.stops.pop() {
            self.look(site, stop);
        }
        (self.trials.is_empty() && self.stops.is_empty()).then(|| std::mem::take(&mut self.found))
    }

    fn reach(&self) -> (Bounds, u32) {
        (self.bounds, self.weight)
    }
}

impl LeapSurvey {
    /// For the stops that face a pad or a teleporter if it `throws`, and else for the others.
    pub fn new(site: &Site, (at, tile): (IVec2, &Tile), region: &Region, throws: bool) -> Self {
        let bounds = reach_of(site, at).grown(Vec3::splat(4.0 * site.spacing));
        let stops = tile.stops[region.stops.start as usize..region.stops.end as usize].iter();
        let mut survey = Self {
            bounds,
            weight: tile.weight,
            bottom: site.chart.bounds_of(site.world.extent(bounds)).min.y,
            class: region.class,
            corners: region.corners,
            heights: region.heights,
            stops: stops.rev().filter(|stop| stop.throws == throws).copied().collect(),
            trials: Vec::new(),
            tried: Vec::new(),
            throwers: Vec::new(),
            landings: Vec::new(),
            found: Leaps::default(),
        };
        let from = tile.nearest_in(region, region.corners, flat(region.middle()));
        let upright = Leap { air: COAST, ..Leap::run(from, Vec3::X, 0.0, Some(-1.0)) };
        if region.class.under_one_way && !throws {
            (0..=air_jumps(site)).for_each(|air_jumps| survey.add(from, Leap { air_jumps, ..upright }));
        }
        if region.class.on_one_way && !throws {
            survey.add(from, Leap { sinks: true, ..upright });
        }
        survey
    }

    fn add(&mut self, from: Vec3, leap: Leap) {
        self.trials.insert(0, Trial { from, leap, choice: 0 });
    }

    fn dry_run<'a>(&self, site: &'a Site<'a>, feet: Vec3) -> DryRun<'a> {
        let deck = site.deck(&self.class);
        let mut dry_run = DryRun::new(site, feet, self.class.stance == Stance::Crouched, deck);
        dry_run.bottom = self.bottom;
        dry_run
    }

    fn note(&mut self, site: &Site, dry_run: &DryRun) {
        self.bounds = self.bounds.union(dry_run.bounds.grown(Vec3::splat(site.body.height + site.body.width)));
    }

    /// Whether no leap has been thought of this way from just beside a stop. From now on one has.
    fn is_new(&mut self, site: &Site, stop: Stop) -> bool {
        let apart = (1.5 * site.body.width).max(0.45 * site.body.height);
        let is_new = !self.tried.iter().any(|it| it.heading == stop.heading && it.feet.distance(stop.feet) < apart);
        self.tried.extend(is_new.then_some(stop));
        is_new
    }

    /// Thinks of the leaps that may lead on from a stop.
    fn look(&mut self, site: &Site, stop: Stop) {
        let (body, Stop { feet, heading, throws }) = (site.body, stop);
        if self.class.swims() {
            if self.is_new(site, stop) {
                self.add(feet, Leap { thrown: AirControl::Push(heading), ..Leap::run(feet, heading, 1.0, None) });
            }
            return;
        }
        let deck = site.deck(&self.class);
        let ((stub, centre), ahead) =
            (site.stub(self.class.stance == Stance::Crouched, body.step_height), 2.2 * site.spacing);
        match site.sweep(deck, stub, feet + centre, heading * ahead, body.collides_with) {
            Sweep::Hit(wall) if wall.surface.has(SurfaceFlags::LADDER) => {
                self.add(feet, Leap::run(feet, -wall.normal.with_y(0.0).normalize_or(-heading), 0.6, None));
            }
            Sweep::Hit(_) if throws => self.add(feet, Leap::run(feet, heading, 0.35, None)),
            Sweep::Hit(wall) => {
                let (reach, jump) =
                    (ahead * wall.fraction, highest_rise(body) - body.step_height.max(body.mantle_height));
                let jump = jump / f32::from(1 + air_jumps(site));
                let is_shaft = reach > 0.9 * body.width
                    && site
                        .floor(feet + heading * reach, body.step_height + reach, 2.0 * body.step_height + reach)
                        .is_none();
                if is_shaft && self.is_new(site, Stop { heading: heading / 2.0, ..stop }) {
                    self.add(feet, Leap::run(feet, heading, 0.35, None));
                }
                // Whether there is room beyond the wall, so far up.
                let has_ledge = |rise: f32| {
                    let up = Vec3::Y * rise;
                    let top =
                        feet + centre + up * site.sweep(deck, stub, feet + centre, up, body.collides_with).fraction();
                    site.sweep(deck, stub, top, heading * (reach + body.width / 2.0), body.collides_with)
                        == Sweep::Clear
                };
                let plain = Leap::run(feet, heading, 0.6, Some(reach - body.width / 3.0));
                let mantle = (body.mantle_height > 0.0).then_some((body.mantle_height - body.step_height, true));
                let mut ways = (0..=air_jumps(site))
                    .flat_map(|jumps| [(0.0, false)].into_iter().chain(mantle).map(move |it| (jumps, it)));
                let reaches = |&(jumps, (more, _)): &(u8, (f32, bool))| {
                    [1.0, 0.55].into_iter().any(|part| has_ledge(jump * (f32::from(jumps) + part) + more))
                };
                if let Some((air_jumps, (_, mantles))) = ways.find(reaches).filter(|_| self.is_new(site, stop)) {
                    self.add(feet, Leap { air_jumps, mantles, ..plain });
                    // A ledge at the very top of a jump may need the next means too.
                    ways.next()
                        .into_iter()
                        .for_each(|(air_jumps, (_, mantles))| self.add(feet, Leap { air_jumps, mantles, ..plain }));
                }
            }
            Sweep::Clear if throws || self.is_new(site, stop) => self.look_over_edge(site, stop),
            _ => {}
        }
    }

    fn look_over_edge(&mut self, site: &Site, Stop { feet, heading: ahead, throws }: Stop) {
        let (body, mut rest) = (site.body, self.dry_run(site, feet));
        // From a perch on something steep, it slides to where it can stand.
        let has_slid =
            !rest.walker().is_held() && rest.leap(&Leap::run(feet, ahead, 0.0, None), None, ROUGH_TICK).1.is_ok();
        let feet = Some(rest.walker().feet).filter(|at| has_slid && at.distance(feet) < site.spacing).unwrap_or(feet);
        self.note(site, &rest);
        let slants: &[f32] = if site.chart.is_row() { &[0.0] } else { &[0.0, 45.0, -45.0] };
        for heading in slants.iter().map(|&degrees| if degrees == 0.0 { ahead } else { turn(Vec3::Y, degrees) * ahead })
        {
            if !self.is_new(site, Stop { feet, heading: (heading * 2.0).round(), throws }) && !throws {
                continue;
            }
            let (edge, result) =
                self.attempt(site, Trial { from: feet, leap: Leap::run(feet, heading, 0.35, None), choice: 0 });
            let is_edge = (edge.left || result == Err(Failure::Harmed)) && edge.run < 4.0 * site.spacing;
            if !edge.left && result == Err(Failure::Blocked) && edge.run > 2.0 * site.spacing && heading == ahead {
                self.bridge(site, feet, heading);
            }
            if !is_edge || edge.thrown && throws {
                continue;
            }
            // A run-up starts from as far back as there is floor.
            let mut back = self.dry_run(site, feet);
            let run_up = (0.2 * body.speed - edge.run).max(0.0) + 0.5 * site.spacing;
            let start = match back.walk_to(feet - heading * run_up, false) {
                Ok(aside) if aside < START_ERROR * body.width => back.walker().feet,
                _ => feet,
            };
            self.note(site, &back);
            let is_inside =
                start.xz().cmpge(self.corners[0] - 0.05).all() && start.xz().cmple(self.corners[1] + 0.05).all();
            let from = if is_inside { start } else { feet };
            // Harm is met with the front of the body, and a jump takes a moment to clear it.
            let early = if result == Err(Failure::Harmed) && !edge.left { 0.35 } else { START_ERROR };
            let jump_at = Some(edge.run + (feet - start).dot(heading) - early * body.width);
            let fast = Leap::run(start, heading, 1.0, jump_at);
            [fast, Leap::run(start, heading, 0.6, jump_at), Leap::run(start, heading, 0.9, None)]
                .into_iter()
                .for_each(|leap| self.add(from, leap));
            let (most, dashes, mantles) =
                (air_jumps(site), body.dash_speed > 0.0 && body.air_dashes > 0, body.mantle_height > 0.0);
            (1..=most).for_each(|air_jumps| self.add(from, Leap { air_jumps, ..fast }));
            let with_dash = [0, most].into_iter().take(usize::from(dashes) << u8::from(most > 0));
            with_dash.for_each(|air_jumps| self.add(from, Leap { air_jumps, dashes, ..fast }));
            if mantles {
                self.add(from, Leap { air_jumps: most, dashes, mantles, ..fast });
            }
        }
    }

    /// Adds a walk over what no column found a floor on: a crack, a grating or a narrow beam.
    fn bridge(&mut self, site: &Site, from: Vec3, heading: Vec3) {
        const MOST_COLUMNS: usize = 12;
        let (mut dry_run, step) = (self.dry_run(site, from), site.body.step_height);
        let (mut to, mut on_floor, mut has_crossed) = (from, 0, false);
        for columns in 1..=MOST_COLUMNS {
            let walked = dry_run.walk_to(from + heading * site.spacing * columns as f32, false);
            if on_floor == 2 && has_crossed || !walked.is_ok_and(|aside| aside < 0.1 * site.spacing) {
                break;
            }
            to = dry_run.walker().feet;
            let has_floor = site.floor(to, step, step).is_some();
            (on_floor, has_crossed) = (if has_floor { on_floor + 1 } else { 0 }, has_crossed || !has_floor);
        }
        self.note(site, &dry_run);
        if on_floor > 0 {
            let cost = 2.0 * from.distance(to);
            self.found.hops.push(Hop { from, to, way: Way::Walk, act: Act::Go, cost, gate: None });
        }
    }

    /// Tries a leap with no target. One that a pad or a teleporter throws is tried with each destination, and steering
    /// in each direction.
    fn attempt(&mut self, site: &Site, trial: Trial) -> (LeapProgress, Result<(), Failure>) {
        let (Trial { from, leap, choice }, mut dry_run) = (trial, self.dry_run(site, trial.leap.start));
        dry_run.choice = choice;
        let (flight, result) = dry_run.leap(&leap, None, ROUGH_TICK);
        self.note(site, &dry_run);
        match result {
            Ok(()) => self.consider(site, trial, &dry_run, &flight),
            Err(Failure::FellOut) if leap.jump_at.is_none() && leap.pace < 0.5 => self.found.leaks.push(from),
            Err(Failure::FellOut | Failure::Harmed) => self.found.is_perilous = true,
            Err(_) => {}
        }
        let is_known = |id: Id| self.throwers.iter().any(|&(other, way)| other == id && way.dot(leap.heading) > 0.9);
        if let Some(id) = dry_run.thrower.filter(|&id| !is_known(id)) {
            self.throwers.push((id, leap.heading));
            self.trials.extend((1..dry_run.choices.min(MOST_CHOICES)).map(|choice| Trial { choice, ..trial }));
            for way in (0..8).map(|eighths| turn(Vec3::Y, 45.0 * eighths as f32) * Vec3::X) {
                let ways = [AirControl::Push(way), AirControl::PushLate(way), AirControl::Push(way * 0.4)];
                let steers = if dry_run.teleported && flight.seconds < 1.5 { 0 } else { ways.len() };
                ways.into_iter().take(steers).for_each(|thrown| self.add(from, Leap { thrown, ..leap }));
            }
        }
        (flight, result)
    }

    /// Adds a hop for a leap that landed, if it is of use and can be repeated.
    fn consider(&mut self, site: &Site, Trial { from, leap, choice }: Trial, landed: &DryRun, flight: &LeapProgress) {
        let (body, to, spacing) = (site.body, landed.walker().feet, site.spacing);
        let way = match landed.thrower {
            Some(_) if landed.teleported => Way::Teleport,
            Some(_) => Way::Pad,
            None if leap.mantles => Way::Climb,
            None if leap.jump_at.is_some() && !leap.sinks => Way::Jump,
            None if flight.thrown || to.y > from.y + body.step_height => Way::Climb,
            None => Way::Drop,
        };
        let is_home = to.xz().distance(to.xz().clamp(self.corners[0], self.corners[1])) < 0.8 * spacing
            && (self.heights[0] - body.step_height..self.heights[1] + body.step_height).contains(&to.y);
        let is_alike = |it: &(Vec3, Way, u8)| {
            (it.0 - to).xz().length() < 2.5 * spacing
                && (it.0.y - to.y).abs() < body.step_height
                && (it.1 == way || it.1 == Way::Drop)
        };
        let known = self.landings.iter().position(is_alike).unwrap_or_else(|| {
            self.landings.push((to, way, 0));
            self.landings.len() - 1
        });
        if is_home || self.landings[known].2 >= TRIES {
            return;
        }
        self.landings[known].2 += 1;
        let aimed = match flight.thrown {
            true => Leap { thrown: AirControl::Aim, ..leap },
            false => Leap { air: AirControl::Aim, ..leap },
        };
        let Some(leap) = [aimed, leap].into_iter().find(|leap| self.prove(site, leap, to, choice)) else { return };
        let is_over_edge =
            |way: Vec3| site.floor(to + way * 0.7 * body.width, body.step_height, 2.5 * body.step_height).is_none();
        let is_risky =
            !landed.walker().swims() && [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter().any(is_over_edge);
        // A safer one may yet be found.
        self.landings[known].2 = if is_risky { self.landings[known].2 } else { TRIES };
        let risk = match way {
            Way::Jump => 2.0,
            Way::Drop if leap.pace < 0.5 => 0.4,
            Way::Pad | Way::Teleport if leap.thrown == COAST || leap == aimed => 0.4,
            _ => 1.2,
        } + if is_risky { 2.0 } else { 0.0 }
            + if leap == aimed { 0.0 } else { 1.5 }
            + 3.0 * (landed.choices - 1) as f32;
        let cost = (flight.seconds + risk) * body.speed + from.distance(leap.start);
        self.found.hops.push(Hop { from, to, way, act: Act::Leap(leap), cost, gate: None });
    }

    fn prove(&mut self, site: &Site, leap: &Leap, landing: Vec3, choice: usize) -> bool {
        let (along, error) = (leap.heading, START_ERROR * site.body.width);
        let across = Vec3::new(along.z, 0.0, -along.x);
        [across + along * 0.5, -across - along * 0.5].into_iter().all(|offset| {
            let mut dry_run = self.dry_run(site, leap.start);
            dry_run.choice = choice;
            dry_run.nudge(offset * error);
            let (_, result) = dry_run.leap(leap, Some(landing), FINE_TICK);
            self.note(site, &dry_run);
            result.is_ok()
        })
    }
}

fn air_jumps(site: &Site) -> u8 {
    site.body.air_jumps.min(MOST_AIR_JUMPS.into()) as u8
}

impl Hop {
    /// Makes it again if it is a leap, and gives where the body's centre is in the world in each tick.
    pub fn track(&self, site: &Site) -> Vec<Vec3> {
        let Act::Leap(leap) = self.act else { return Vec::new() };
        let mut dry_run = DryRun::new(site, leap.start, false, None);
        dry_run.track = Some(Vec::new());
        let _ = dry_run.leap(&leap, Some(self.to), ROUGH_TICK);
        dry_run.track.unwrap_or_default()
    }
}
