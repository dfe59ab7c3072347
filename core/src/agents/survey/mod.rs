//! Surveying one tile. It is a pure function of the body and of what touches the tile, and needs only sweeps.
//!
//! Rays down a lattice of columns find the floors, and a node is put wherever the body fits on one. Edges join the nodes
//! that it can walk or swim between. Nodes are then merged into rectangles, which are all that is kept. Neighbouring
//! tiles share a line of columns, so neither needs to know of the other.

mod columns;
mod edges;
mod leaps;
mod regions;

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
pub(super) use leaps::{LeapSurvey, Leaps};
use smallvec::SmallVec;

use super::{
    Way,
    features::{Feature, Role},
    path::Act,
    site::Site,
};
use crate::{
    bodies::CharacterSettings,
    collision::{Id, Layers, Shape, Sweep},
    math::Bounds,
};

/// Gaps between columns along the side of a tile, and the columns there.
pub(super) const GAPS: usize = 16;
const SIDE: usize = GAPS + 1;
/// The part of the spacing by which columns are shifted. Levels have their walls at round numbers.
pub(super) const OFFSET: f32 = 0.52;
/// The steps between columns. Opposite ones are two apart.
pub(super) const COMPASS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// In place of an index.
const NONE: u32 = u32::MAX;

/// Metres between neighbouring columns: so few that every passage and every hole that the body fits has one.
pub(super) fn spacing(body: &CharacterSettings) -> f32 {
    (body.width * 16.0 / 15.0).max(body.height / 4.0).max(0.05)
}

/// The tile that holds a point.
pub(super) fn tile_at(point: Vec3, spacing: f32) -> IVec2 {
    let along = |part: f32| libm::floorf((part / spacing - OFFSET) / GAPS as f32).clamp(-1.0e7, 1.0e7) as i32;
    IVec2::new(along(point.x), along(point.z))
}

fn column_at(column: IVec2, spacing: f32) -> Vec3 {
    flat((column.as_vec2() + OFFSET) * spacing)
}

pub(super) fn flat(way: Vec2) -> Vec3 {
    Vec3::new(way.x, 0.0, way.y)
}

/// The box of the world in which a change may change a tile.
fn reach_of(site: &Site, tile: IVec2) -> Bounds {
    let [min, max] = [tile, tile + 1].map(|corner| column_at(corner * GAPS as i32, site.spacing));
    site.chart.column_in_world(Bounds { min, max }.grown(Vec3::splat(2.5 * site.spacing)))
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Stance {
    #[default]
    Standing,
    Crouched,
    Submerged,
    /// Swimming, with the head out.
    Afloat,
}

/// What the nodes of a region have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Class {
    pub stance: Stance,
    /// Whether the body overhangs a drop, or is very near harm, a pad or a teleporter.
    pub brink: bool,
    /// Whether it is on a one-way floor, and whether one is within a jump overhead.
    pub on_one_way: bool,
    pub under_one_way: bool,
    /// The feature that it is on, if that is a carrier, and the gate that it is in.
    pub deck: Option<(Id, u16)>,
    pub gate: Option<Id>,
    /// How many times as long as it is the host says that it counts, less one.
    pub extra: f32,
}

impl Class {
    pub fn swims(&self) -> bool {
        matches!(self.stance, Stance::Submerged | Stance::Afloat)
    }

    pub fn way(&self) -> Way {
        match self.stance {
            Stance::Standing => Way::Walk,
            Stance::Crouched => Way::Crouch,
            _ => Way::Swim,
        }
    }

    /// How many times as long as it is it counts. Routes keep off edges, and off lifts that they do not mean to ride.
    fn cost(&self) -> f32 {
        let slow = [1.0, 2.5, 1.8, 1.7][self.stance as usize];
        (1.0 + self.extra) * slow * if self.brink { 2.0 } else { 1.0 } * if self.deck.is_some() { 4.0 } else { 1.0 }
    }
}

/// A rectangle of nodes, in which the body can go straight from anywhere to anywhere.
pub(super) struct Region {
    /// Its lowest and highest corners on the map.
    pub corners: [Vec2; 2],
    /// The same, grown halfway to the next nodes on the sides where the floor goes on.
    pub reach: [Vec2; 2],
    /// The lowest and highest feet.
    pub heights: [f32; 2],
    /// Nodes along X and Z, and where their heights begin among the tile's, unless they are all alike.
    pub size: [u8; 2],
    first_height: u32,
    pub class: Class,
    pub cost: f32,
    /// Whether it is a single node that was pushed off its column, or is on a brink.
    pub is_tight: bool,
    /// A bit for each side of the tile that it lies on.
    pub exits: u8,
    /// Whether any of its stops is beside a pad or a teleporter.
    pub throws: bool,
    pub portals: Range<u32>,
    pub stops: Range<u32>,
    pub hops: Range<u32>,
}

impl Region {
    /// Whether it is a good place to stand about in.
    pub fn is_roomy(&self) -> bool {
        !self.is_tight && Class { on_one_way: false, under_one_way: false, ..self.class } == Class::default()
    }
}

/// A way on foot or through water from one region to the next.
#[derive(Clone, Copy)]
pub(super) struct Portal {
    pub from: u32,
    pub to: u32,
    /// The left and right ends of the side that it leaves by, and of the one that it enters by.
    pub near: [Vec3; 2],
    pub far: [Vec3; 2],
    /// Whether the body may have to slide round something between the two.
    pub slides: bool,
}

/// A node from which a step in some direction is no walk. A leap may get further.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub feet: Vec3,
    pub heading: Vec3,
    /// Whether a pad or a teleporter lies that way.
    pub throws: bool,
}

/// A link to a point, which may be in any tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hop {
    pub from: Vec3,
    pub to: Vec3,
    pub way: Way,
    pub act: Act,
    /// The metres of walking that it is worth.
    pub cost: f32,
    /// A mover that must be fired first.
    pub gate: Option<Id>,
}

/// A node on the line of columns that two tiles share.
#[derive(Clone, Copy)]
struct Border {
    along: u8,
    feet: Vec3,
    region: u32,
}

#[derive(Default)]
pub(super) struct Tile {
    pub regions: Vec<Region>,
    /// The `reach` of each, close together for looking a point up.
    pub reaches: Vec<[Vec2; 2]>,
    pub portals: Vec<Portal>,
    pub stops: Vec<Stop>,
    /// Rides, and the host's own links.
    pub hops: Vec<Hop>,
    borders: [Vec<Border>; 4],
    heights: Vec<f32>,
    /// How many times as long as usual a sweep takes here.
    pub weight: u32,
}

impl Tile {
    /// The point of a region that is nearest on the map to another, within some corners of it.
    #[inline]
    pub fn nearest_in(&self, region: &Region, [min, max]: [Vec2; 2], point: Vec3) -> Vec3 {
        let at = point.xz().max(min).min(max);
        if region.first_height == NONE {
            return flat(at).with_y(region.heights[0]);
        }
        let last = Vec2::new(f32::from(region.size[0]), f32::from(region.size[1])) - 1.0;
        let part = (at - region.corners[0]) / (region.corners[1] - region.corners[0]).max(Vec2::splat(1e-6));
        let node = (part * last + 0.5).min(last).as_uvec2();
        flat(at).with_y(self.heights[(region.first_height + node.y * u32::from(region.size[0]) + node.x) as usize])
    }

    /// The portals to the tile on one side, in order of the region that they leave.
    pub fn seam(&self, side: usize, other: &Self, body: &CharacterSettings) -> Vec<Portal> {
        let theirs = &other.borders[(side + 2) % 4];
        let twin = |own: &Border| {
            let column = theirs[theirs.partition_point(|it| it.along < own.along)..].iter();
            let swims = self.regions[own.region as usize].class.swims();
            column.take_while(|it| it.along == own.along).find(|it| {
                (it.feet - own.feet).abs().max_element() < 0.2 * body.crouch_height
                    && other.regions[it.region as usize].class.swims() == swims
            })
        };
        let mut pairs: Vec<_> = self.borders[side].iter().filter_map(|own| Some((*own, *twin(own)?))).collect();
        pairs.sort_unstable_by_key(|(own, twin)| (own.region, twin.region, own.along));
        let runs =
            pairs.chunk_by(|a, b| (a.0.region, a.1.region, a.0.along + 1) == (b.0.region, b.1.region, b.0.along));
        runs.map(|run| {
            let ends = left_first(side, [run[0].0.feet, run[run.len() - 1].0.feet]);
            Portal { from: run[0].0.region, to: run[0].1.region, near: ends, far: ends, slides: false }
        })
        .collect()
    }
}

/// Puts the low and the high end of a side in a portal's order, for one who leaves by it.
fn left_first(side: usize, [low, high]: [Vec3; 2]) -> [Vec3; 2] {
    if side == 0 || side == 3 { [high, low] } else { [low, high] }
}

/// A place where the body fits.
#[derive(Clone, Copy)]
struct Node {
    feet: Vec3,
    /// Its index among the tile's columns, row by row.
    column: u16,
    /// The floor's rise in a metre along X and Z, if it is on one.
    slope: Option<Vec2>,
    class: Class,
    /// Whether nothing is in the body's way within half the spacing.
    is_clear: bool,
    is_pushed: bool,
    is_pruned: bool,
    /// The node that a step in each direction of the compass leads to.
    next: [u32; 4],
    /// A bit for each of those that can be taken both ways and in a straight line.
    plain: u8,
    region: u32,
}

/// A tile's survey, under way. It goes a row at a time, so that no step of it takes long.
pub(super) struct TileSurvey {
    /// Its first column.
    corner: IVec2,
    bounds: Bounds,
    /// The heights between which there may be floors.
    span: [f32; 2],
    /// Whether it may hold liquid, and liquid that hurts.
    is_wet: bool,
    may_burn: bool,
    weight: u32,
    /// In order of column, and where each column's begin.
    nodes: Vec<Node>,
    starts: Vec<u32>,
    /// The edges that are not along the compass.
    others: Vec<[u32; 2]>,
}

/// A survey that goes a step at a time.
pub(super) trait Survey {
    type Found;

    /// Does a little more, and gives what it has found if that was the last.
    fn step(&mut self, site: &Site) -> Option<Self::Found>;

    /// The box that it depends on so far, and how many times as long as usual its sweeps take.
    fn reach(&self) -> (Bounds, u32);
}

impl Survey for TileSurvey {
    type Found = Tile;

    fn step(&mut self, site: &Site) -> Option<Tile> {
        let mut features: Vec<&Feature> = Vec::new();
        let is_surveyed = |it: &Feature| it.role == Role::Wall;
        site.world.features.each_near(self.bounds, |it| features.extend((!is_surveyed(it)).then_some(it)));
        features.sort_unstable_by_key(|feature| feature.name);
        site.charge(8 + features.len() as u32);
        let row = self.starts.len() / SIDE;
        if row == SIDE {
            return Some(self.finish(site, &features));
        }
        self.scan_row(site, row, &features);
        self.join_row(site, row);
        None
    }

    fn reach(&self) -> (Bounds, u32) {
        (self.bounds, self.weight)
    }
}

impl TileSurvey {
    pub fn new(site: &Site, tile: IVec2) -> Self {
        let (bounds, corner) = (reach_of(site, tile), tile * GAPS as i32);
        let extent = site.chart.bounds_of(site.world.extent(bounds));
        let span = [extent.min.y - 0.1, extent.max.y + 0.1];
        let middle = column_at(corner + GAPS as i32 / 2, site.spacing).with_y(span[0].midpoint(span[1]));
        let all = Shape::Box { half: Vec3::splat(0.7 * GAPS as f32 * site.spacing).with_y((span[1] - span[0]) / 2.0) };
        let may_hold = |liquid: Layers| {
            site.gravity().is_some()
                || !extent.is_empty() && site.sweep(None, all, middle, Vec3::ZERO, liquid) != Sweep::Clear
        };
        let is_wet = may_hold(Layers::LIQUID);
        let may_burn = is_wet && may_hold(Layers::LAVA | Layers::SLIME);
        let (nodes, starts) = (Vec::with_capacity(2 * SIDE * SIDE), Vec::with_capacity(SIDE * SIDE + 1));
        let mut survey = Self { corner, bounds, span, is_wet, may_burn, weight: 1, nodes, starts, others: Vec::new() };
        survey.starts.push(0);
        // Solids that lie side by side do not slow a sweep, but those in a heap do.
        let mut heaped = 0_u32;
        if site.gravity().is_none() {
            let line = site.chart.column_in_world(Bounds::around(middle, Vec3::splat(site.spacing)));
            site.world.level.solids().convexes_near(line, Layers::ALL, |_| heaped += 1);
        }
        Self { weight: 1 + heaped.saturating_sub(64) / 4, ..survey }
    }

    fn column(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// The column a step from another, unless that is outside the tile.
    fn beside(column: u16, step: IVec2) -> Option<usize> {
        let at = IVec2::new(i32::from(column) % SIDE as i32, i32::from(column) / SIDE as i32) + step;
        (at.min_element() >= 0 && at.max_element() < SIDE as i32).then(|| at.y as usize * SIDE + at.x as usize)
    }
}

/// Metres above its floor that a body can get its feet, with all its jumps and its mantle.
pub(super) fn highest_rise(body: &CharacterSettings) -> f32 {
    let jump = body.jump_speed * body.jump_speed / (2.0 * body.gravity).max(1.0);
    jump * (1 + body.air_jumps.min(leaps::MOST_AIR_JUMPS.into())) as f32 + body.step_height.max(body.mantle_height)
}

/// The floors in the column through a point, from the top down.
pub(super) fn floors_at(site: &Site, point: Vec3) -> SmallVec<[Vec3; 16]> {
    let extent = site.world.extent(site.chart.column_in_world(Bounds::around(point, Vec3::ZERO)));
    let (extent, mut floors) = (site.chart.bounds_of(extent), SmallVec::new());
    columns::scan(site, point, [extent.min.y - 0.1, extent.max.y + 0.1], |floor| floors.push(floor.at));
    floors
}
