//! All that can be reached from some points: for the level check, a loading screen, overlays, and places for bots.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec3Swizzles};

use super::{
    Navigator, Way,
    atlas::Later,
    dry_run::DryRun,
    ledger::{MOST_TILES, SWEEPS_PER_TICK},
    navigator::Spot,
    search::LANDING_COLUMNS,
    steering::Leap,
    survey::{Hop, OFFSET, Region, flat},
};
use crate::math::{Bounds, Random};

/// The level check gives up at so many tiles, or after so many sweeps.
const MOST_CHECKED: usize = 60_000;
pub(super) const MOST_SWEEPS: u64 = 200_000_000;

/// A rectangle of floor or of water.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    spot: Spot,
    /// Round the feet, anywhere in it.
    pub bounds: Bounds,
    /// A point of it, near its middle.
    pub feet: Vec3,
    /// Square metres.
    pub area: f32,
    /// Whether it is dry, and away from any edge.
    pub is_roomy: bool,
}

/// Places, and the ways between them, in the world's coordinates.
#[derive(Default)]
pub(crate) struct Graph {
    pub places: Vec<Place>,
    /// The places at the ends of each link, in order.
    pub ends: Vec<[u32; 2]>,
    /// The place at which a body comes to rest from each starting point, if it survives.
    pub starts: Vec<Option<u32>>,
    /// The places from which a step leads out of the world, and those from which one leads to harm.
    pub leaks: Vec<(u32, Vec3)>,
    pub perils: Vec<u32>,
    /// Whether the survey ended before it reached its limits.
    pub complete: bool,
    /// Metres by which the body can get beyond a place, towards a wall.
    pub fringe: f32,
    /// The square metres of its roomy places.
    room: f32,
    hops: Vec<Hop>,
    /// Only ever looked up, so its order does not matter.
    numbers: HashMap<(u32, u32), u32>,
}

impl Graph {
    /// For each place, whether one of `starts` leads to it.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = u32>) -> Vec<bool> {
        self.spread(&self.ends, starts)
    }

    /// For each place, whether it leads to one of `goals`.
    pub fn leading_to(&self, goals: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut ends: Vec<[u32; 2]> = self.ends.iter().map(|&[from, to]| [to, from]).collect();
        ends.sort_unstable();
        self.spread(&ends, goals)
    }

    fn spread(&self, ends: &[[u32; 2]], starts: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.places.len()], Vec::from_iter(starts));
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut reached[place as usize], true) {
                let leaving = &ends[ends.partition_point(|link| link[0] < place)..];
                open.extend(leaving.iter().take_while(|link| link[0] == place).map(|link| link[1]));
            }
        }
        reached
    }
}

impl Navigator<'_, '_> {
    /// Where a body that is put at a point of the world comes to rest.
    fn drop_in(&mut self, point: Vec3) -> Option<Spot> {
        let (site, start) = (&self.leap_site, self.site.chart.to_chart(point));
        let mut dry_run = DryRun::new(site, start, false, None);
        dry_run.bottom = site
            .chart
            .bounds_of(site.world.extent(site.chart.column_in_world(Bounds::around(start, Vec3::ZERO))))
            .min
            .y;
        let wait = Leap::run(start, Vec3::X, 0.0, None);
        if !dry_run.walker().is_held() || dry_run.thrower.is_some() {
            dry_run.leap(&wait, None, 1.0 / 60.0).1.ok()?;
        }
        let feet = dry_run.walker().feet;
        self.locate(feet, 4.0).ok()?
    }

    fn number(&self, graph: &mut Graph, slot: u32, index: u32) -> u32 {
        *graph.numbers.entry((slot, index)).or_insert_with(|| {
            let (tile, chart, spacing) = (&self.atlas.slots[slot as usize].tile, self.site.chart, self.site.spacing);
            let region = &tile.regions[index as usize];
            let at = tile.nearest_in(region, region.corners, flat(region.middle()));
            let [min, max] = [0, 1].map(|end| flat(region.corners[end]).with_y(region.heights[end]));
            graph.places.push(Place {
                spot: Spot { slot, region: index, at },
                bounds: Bounds::of(Bounds { min, max }.corners().map(|corner| chart.to_world(corner))),
                feet: chart.to_world(at),
                area: f32::from(region.size[0]) * f32::from(region.size[1]) * spacing * spacing,
                is_roomy: region.is_roomy(),
            });
            graph.room += graph.places.last().filter(|place| place.is_roomy).map_or(0.0, |place| place.area);
            graph.places.len() as u32 - 1
        })
    }

    /// Spreads from some spots, breadth first, until it has found `enough` square metres of roomy places.
    fn flood(
        &mut self,
        starts: &[Option<Spot>],
        (leaps, most_tiles): (bool, usize),
        enough: f32,
        goes_on: impl Fn(&Region) -> bool,
    ) -> Graph {
        let (mut graph, mut tiles) = (Graph { fringe: self.site.spacing, ..Graph::default() }, HashSet::new());
        for start in starts {
            let number = start.map(|start| self.number(&mut graph, start.slot, start.region));
            graph.starts.push(number);
        }
        let mut done = 0;
        graph.complete = loop {
            let Some(spot) = graph.places.get(done).map(|place| place.spot) else { break true };
            tiles.insert(spot.slot);
            let goes_on = goes_on(self.region(spot.slot, spot.region));
            let is_over = tiles.len() > most_tiles || self.work > self.most_work || graph.room > enough;
            if is_over || goes_on && self.spread(&mut graph, done as u32, leaps).is_err() {
                break false;
            }
            done += 1;
        };
        graph.ends.sort_unstable();
        graph.ends.dedup();
        graph
    }

    fn spread(&mut self, graph: &mut Graph, from: u32, leaps: bool) -> Result<(), Later> {
        let Spot { slot, region: index, .. } = graph.places[from as usize].spot;
        let (tile, region) = (&self.atlas.slots[slot as usize].tile, self.region(slot, index));
        let mut next: Vec<(u32, u32)> =
            region.portals.clone().map(|portal| (slot, tile.portals[portal as usize].to)).collect();
        let (exits, first_hop) = (region.exits, graph.hops.len());
        let kinds = [
            (true, region.throws),
            (false, !region.stops.is_empty() || region.class.on_one_way || region.class.under_one_way),
        ];
        graph.hops.extend(region.hops.clone().filter(|_| leaps).map(|hop| tile.hops[hop as usize]));
        for side in (0..4).filter(|side| exits >> side & 1 != 0) {
            let other = self.beside(slot, side)?;
            let portals = self.atlas.slots[slot as usize].seams[side].iter().flat_map(|seam| &seam.1);
            next.extend(portals.filter(|portal| portal.from == index).map(|portal| (other, portal.to)));
        }
        let chart = self.site.chart;
        for (throws, _) in kinds.into_iter().filter(|kind| leaps && kind.1) {
            let found = self.leaps(slot, index, throws)?;
            graph.hops.extend(&found.hops);
            graph.leaks.extend(found.leaks.iter().map(|&at| (from, chart.to_world(at))));
            graph.perils.extend(found.is_perilous.then_some(from));
        }
        for hop in first_hop..graph.hops.len() {
            next.extend(self.locate(graph.hops[hop].to, LANDING_COLUMNS)?.map(|spot| (spot.slot, spot.region)));
        }
        for (slot, region) in next {
            let to = self.number(graph, slot, region);
            graph.ends.push([from, to]);
        }
        Ok(())
    }

    /// All that can be reached from some points of the world.
    pub fn graph(&mut self, starts: impl IntoIterator<Item = Vec3>) -> Graph {
        let starts: Vec<_> = starts.into_iter().map(|point| self.drop_in(point)).collect();
        // With a ledger, there is no use in surveying more than is kept.
        let most = if self.budget.is_some() { MOST_TILES * 3 / 4 } else { MOST_CHECKED };
        self.flood(&starts, (true, most), f32::MAX, |_| true)
    }

    /// Makes each leap of a graph again, and tells where the body's centre is in each tick.
    pub fn replay_leaps(&self, graph: &Graph, visit: impl FnMut(Vec3)) {
        graph.hops.iter().flat_map(|hop| hop.track(&self.leap_site)).for_each(visit);
    }

    /// Up to `count` places round some points of the world for bodies to stand at, of which no two overlap.
    pub fn standing_room(&mut self, starts: &[Vec3], count: usize, random: &mut Random) -> Vec<Vec3> {
        // Every other column of every other row is used first. A little more is found than that takes.
        let starts: Vec<_> = starts.iter().take(count.div_ceil(8)).map(|&point| self.drop_in(point)).collect();
        let (spacing, chart) = (self.site.spacing, self.site.chart);
        let enough = 5.0 * count as f32 * spacing * spacing;
        let graph = self.flood(&starts, (count > 500, MOST_TILES), enough, |region| region.class.gate.is_none());
        let (mut places, mut seen) = ([Vec::new(), Vec::new()], HashSet::new());
        for place in graph.places.iter().filter(|place| place.is_roomy) {
            let (tile, region) =
                (&self.atlas.slots[place.spot.slot as usize].tile, self.region(place.spot.slot, place.spot.region));
            for [x, z] in (0..region.size[0]).flat_map(|x| (0..region.size[1]).map(move |z| [x, z])) {
                let point = region.corners[0] + glam::Vec2::new(x.into(), z.into()) * spacing;
                let (at, column) = (
                    tile.nearest_in(region, region.corners, flat(point)),
                    (point / spacing - OFFSET).round().as_ivec2(),
                );
                // Two tiles share the columns between them.
                if seen.insert((column, (at.y / spacing) as i32)) {
                    places[usize::from(column.x & column.y & 1 == 0)].push(chart.to_world(at));
                }
            }
        }
        let mut pick = || {
            let left = places.iter_mut().find(|left| !left.is_empty())?;
            Some(left.swap_remove(random.below(left.len())))
        };
        (0..count).map_while(|_| pick()).collect()
    }

    /// What can be reached from a point of the world without going further than `radius` from it.
    fn near(&mut self, point: Vec3, radius: f32, leaps: bool) -> Graph {
        let (start, middle) = (self.spot_of(point), self.site.chart.to_chart(point).xz());
        let is_near = |region: &Region| middle.distance(middle.clamp(region.reach[0], region.reach[1])) <= radius;
        self.flood(&[start], (leaps, MOST_TILES), f32::MAX, is_near)
    }

    /// A place that can be walked to from a point of the world, within some metres of it on the map. All are about as likely.
    pub fn random_near(&mut self, point: Vec3, radius: f32, random: &mut Random) -> Option<Vec3> {
        let (graph, chart) = (self.near(point, radius, false), self.site.chart);
        let (middle, mut total, mut chosen) = (chart.to_chart(point), 0.0, None);
        for place in graph.places.iter().filter(|place| place.is_roomy) {
            let (tile, region) =
                (&self.atlas.slots[place.spot.slot as usize].tile, self.region(place.spot.slot, place.spot.region));
            let [min, max] = [region.reach[0].max(middle.xz() - radius), region.reach[1].min(middle.xz() + radius)];
            for _ in (0..4).filter(|_| min.cmple(max).all()) {
                let at = Vec3::new(random.between(min.x, max.x), 0.0, random.between(min.y, max.y));
                if at.xz().distance(middle.xz()) <= radius {
                    let area = (max - min + 0.01).element_product();
                    total += area;
                    chosen = if random.between(0.0, total) <= area {
                        Some(tile.nearest_in(region, region.reach, at))
                    } else {
                        chosen
                    };
                }
            }
        }
        chosen.map(|at| chart.to_world(at))
    }

    /// Makes it stop spreading after about a tick's surveying. The same question then gets further each time.
    pub fn rationed(self) -> Self {
        Self { most_work: SWEEPS_PER_TICK as u64, ..self }
    }

    /// The outlines of the regions round a point of the world, and the hops from them.
    pub fn lines_near(&mut self, point: Vec3, radius: f32) -> Vec<(Vec3, Vec3, Way)> {
        let (graph, mut lines) = (self.near(point, radius, true), Vec::new());
        for place in &graph.places {
            let (tile, region) =
                (&self.atlas.slots[place.spot.slot as usize].tile, self.region(place.spot.slot, place.spot.region));
            let ([min, max], way) = (region.reach, region.class.way());
            let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
            let pieces =
                if region.heights[1] - region.heights[0] < 0.1 { 1 } else { region.size[0].max(region.size[1]) };
            for (side, piece) in corners.windows(2).flat_map(|side| (0..pieces).map(move |piece| (side, piece))) {
                let at = |piece: u8| {
                    tile.nearest_in(
                        region,
                        region.reach,
                        flat(side[0].lerp(side[1], f32::from(piece) / f32::from(pieces))),
                    )
                };
                lines.extend((side[0] != side[1]).then(|| (at(piece), at(piece + 1), way)));
            }
            let portals = region.portals.clone().map(|portal| tile.portals[portal as usize]);
            lines.extend(portals.filter(|_| region.is_tight).map(|portal| (portal.near[0], portal.far[0], way)));
        }
        lines.extend(graph.hops.iter().map(|hop| (hop.from, hop.to, hop.way)));
        lines
            .iter()
            .map(|&(from, to, way)| (self.site.chart.to_world(from), self.site.chart.to_world(to), way))
            .collect()
    }
}
