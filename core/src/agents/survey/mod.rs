//! Finding routes, by sending a character out from each starting point in every direction.
//!
//! Walking spreads over a lattice first. Where it is stopped, leaps are tried, and walking spreads from their landings.

mod leaps;
mod movers;
mod walks;

use std::collections::{HashMap, VecDeque};

use glam::Vec3;

use super::{
    Routes, SurveyWorld, Way,
    dry_run::{DryRun, Failure},
    precomputed::Precomputed,
    routes::{Danger, Link, Node, Place, Stance},
    search,
};
use crate::math::Random;
pub(super) use leaps::START_ERROR;

/// The survey stops at this many nodes, or this many ticks of dry runs.
const MOST_NODES: usize = 500_000;
const MOST_TICKS: u64 = 60_000_000;
/// How many places roaming minds choose from.
const ROAM_TARGETS: usize = 48;
/// The steps between columns. Opposite ones are four apart.
const COMPASS: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

fn heading(direction: usize) -> Vec3 {
    Vec3::new(COMPASS[direction][0] as f32, 0.0, COMPASS[direction][1] as f32).normalize()
}

/// What is known of a node only while surveying.
struct Notes {
    place: Place,
    /// The node that a walk in each direction of the compass leads to.
    beside: [Option<u32>; 8],
    /// Its parent in a union-find forest, whose sets are the nodes that can be walked between both ways.
    region: u32,
}

/// A walk that was stopped, where a leap may get further.
#[derive(Clone, Copy)]
struct Stop {
    node: u32,
    direction: usize,
    failure: Failure,
    /// Metres that the walk got.
    run: f32,
}

struct Survey<'a> {
    world: &'a SurveyWorld<'a>,
    routes: Routes,
    notes: Vec<Notes>,
    /// How many nodes have been walked from.
    walked: usize,
    stops: VecDeque<Stop>,
    /// Links that need a mover to be fired, and that mover.
    gated: Vec<(usize, u32)>,
    /// How often each kind of leap has been tried, by a coarse key. It is never iterated, so its order does not matter.
    done: HashMap<[i32; 8], u8>,
    ticks: u64,
}

impl Routes {
    /// Surveys all that can be reached from the points `starts`.
    pub(crate) fn survey(world: &SurveyWorld, starts: impl IntoIterator<Item = Vec3>) -> Self {
        let routes = Self {
            body: world.body.clone(),
            spacing: world.spacing(),
            nodes: Vec::new(),
            columns: HashMap::new(),
            links: Vec::new(),
            arriving: Vec::new(),
            leaps: Vec::new(),
            docks: world.docks.clone(),
            errands: Vec::new(),
            roam_targets: Vec::new(),
            precomputed: Precomputed::NextLinks(Vec::new()),
            starts: Vec::new(),
            leaks: Vec::new(),
            perils: Vec::new(),
            complete: true,
        };
        let (notes, stops, gated, done) = Default::default();
        let mut survey = Survey { world, routes, notes, walked: 0, stops, gated, done, ticks: 0 };
        for start in starts {
            let node = if survey.may_go_on() { survey.drop_in(start) } else { None };
            survey.routes.starts.push(node);
            survey.spread();
        }
        while let Some(stop) = survey.stops.pop_front().filter(|_| survey.may_go_on()) {
            survey.leap_from(stop);
            survey.spread();
        }
        survey.finish()
    }
}

impl<'a> Survey<'a> {
    fn may_go_on(&mut self) -> bool {
        self.routes.complete &=
            self.notes.len() < MOST_NODES && self.ticks < MOST_TICKS && !self.world.is_too_crowded();
        self.routes.complete
    }

    fn spread(&mut self) {
        while self.walked < self.notes.len() && self.may_go_on() {
            self.walk_from(self.walked as u32);
            self.ride_from(self.walked as u32);
            self.walked += 1;
        }
    }

    fn dry_run(&self, node: u32) -> DryRun<'a> {
        let place = &self.notes[node as usize].place;
        DryRun::new(self.world, place, place.dock)
    }

    /// Swimmers need fewer nodes, and have a third dimension to fill, so they use every other column.
    fn column_for(&self, place: &Place) -> [i32; 2] {
        match place.stance {
            Stance::Afloat => self.routes.column_of(place.feet / 2.0).map(|part| part * 2),
            _ => self.routes.column_of(place.feet),
        }
    }

    /// The nearest node in a column that is of a place's kind, and within `rise` metres of its height.
    fn matching_node(&self, place: &Place, column: [i32; 2], rise: f32) -> Option<u32> {
        let matches_place = |&node: &u32| {
            let node = self.routes.node(node);
            (node.stance == Stance::Afloat) == (place.stance == Stance::Afloat)
                && (node.dock == place.dock || node.dock.is_none() || place.dock.is_none())
                && (node.feet.y - place.feet.y).abs() <= rise
        };
        let distance = |node: u32| self.routes.feet(node).distance_squared(place.feet);
        self.routes.in_column(column).filter(matches_place).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// The node that stands for a place, if there is one.
    fn node_for(&self, place: &Place) -> Option<u32> {
        let rise = if place.stance == Stance::Afloat { 1.1 } else { 0.6 } * self.routes.spacing;
        self.matching_node(place, self.column_for(place), rise)
    }

    fn add_node(&mut self, place: Place) -> u32 {
        let index = self.notes.len() as u32;
        let under = self.routes.columns.insert(self.column_for(&place), index);
        let Place { feet, stance, dock, .. } = place;
        self.routes.nodes.push(Node { feet, stance, dock, danger: Danger::Open, under });
        self.notes.push(Notes { place, beside: [None; 8], region: index });
        index
    }

    fn add_link(&mut self, [from, to]: [u32; 2], way: Way, seconds: f32, gate: Option<u32>) -> &mut Link {
        let links = &mut self.routes.links;
        self.gated.extend(gate.map(|gate| (links.len(), gate)));
        let cost = (seconds * 1000.0).clamp(1.0, 1.0e6) as u32;
        links.push_mut(Link { from, to, cost, way, leap: None, errand: None })
    }

    fn region(&mut self, mut node: u32) -> u32 {
        while self.notes[node as usize].region != node {
            let above = self.notes[self.notes[node as usize].region as usize].region;
            (self.notes[node as usize].region, node) = (above, above);
        }
        node
    }

    /// Adds one to a key's count and returns true, unless the count is `most` already.
    fn count(&mut self, thing: [i32; 8], most: u8) -> bool {
        let count = self.done.entry(thing).or_default();
        *count < most && {
            *count += 1;
            true
        }
    }

    fn finish(mut self) -> Routes {
        self.find_errands();
        let mut routes = self.routes;
        for link in &mut routes.links {
            let to = &routes.nodes[link.to as usize];
            // Routes keep clear of walls and edges where they can, and off lifts that they do not mean to ride.
            let times = match to.danger {
                _ if link.leap.is_some() || link.way == Way::Ride => 10,
                Danger::OverEdge => 100,
                _ if to.dock.is_some() => 60,
                Danger::NearHazard => 25,
                Danger::NearWall => 13,
                Danger::Open => 10,
            };
            link.cost = link.cost * times / 10;
        }
        routes.arriving = search::index(&mut routes.links, routes.nodes.len());
        routes.leaks.dedup();
        routes.perils.dedup();
        routes.roam_targets = roam_targets(&routes);
        routes.precomputed = Precomputed::of(&routes);
        routes
    }
}

/// Seeded picks among the roomy nodes.
fn roam_targets(routes: &Routes) -> Vec<u32> {
    let (mut nodes, mut random) = (routes.roomy_nodes(), Random::new(0));
    (0..ROAM_TARGETS.min(nodes.len())).map(|_| nodes.swap_remove(random.below(nodes.len()))).collect()
}
