//! A* among regions. Tiles and leaps are surveyed when the search first comes to them, and what it does never depends on
//! what was surveyed already.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Vec3, Vec3Swizzles};

use super::{
    Navigator,
    atlas::Later,
    navigator::Spot,
    path::{Opening, Step},
    survey::{Hop, Portal, flat},
};
use crate::collision::Id;

/// Estimates are made this many times as long, so that among ways that are nearly equal the furthest on goes on.
const EAGERNESS: f32 = 1.2;
/// Leaps are looked for only where walking is this many times as far as a leap could make it, and so many metres more.
const LEAP_DETOUR: f32 = 3.0;
const LEAP_METRES: f32 = 30.0;
/// The metres that are added for a gate, and for a place where the mind has been stuck.
const GATE_METRES: f32 = 20.0;
const SHUNNED_METRES: f32 = 200.0;
/// The columns by which a tight place is put off. Most only fringe the open ground, and lead nowhere.
const TIGHT_COLUMNS: f32 = 0.5;
/// Ranks after every task.
const NO_TASK: u64 = u64::MAX;
/// The columns within which a hop's end is looked for.
pub(super) const LANDING_COLUMNS: f32 = 2.5;

/// What a search has made of a region.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    search: u64,
    /// The lowest estimate for a way through it, or zero once it has been left.
    estimate: f32,
    visit: u32,
}

/// How a region was entered.
#[derive(Clone, Copy)]
pub(super) enum Via {
    Start,
    /// By a portal of the last region's tile: of the seam on that side, or with 4 of the tile itself.
    Portal(u8, u32),
    /// By a hop of the search's list.
    Hop(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub spot: Spot,
    /// Metres from the start, and in a straight line to the target.
    cost: f32,
    left: f32,
    pub parent: u32,
    pub via: Via,
}

/// What is to be done from a visit.
#[derive(Clone, Copy)]
enum Task {
    Leave,
    Cross(u8),
    Leap {
        throws: bool,
    },
    /// By a hop of the search's list.
    Land,
}

/// The tasks, by their numbers.
const TASKS: [Task; 8] = [
    Task::Cross(0),
    Task::Cross(1),
    Task::Cross(2),
    Task::Cross(3),
    Task::Leave,
    Task::Leap { throws: false },
    Task::Leap { throws: true },
    Task::Land,
];

/// An estimate in the high half, and in the low a task and the index of its visit, or of its landing.
#[inline]
fn ranked(estimate: f32, index: u32, task: Task) -> u64 {
    let number = match task {
        Task::Cross(side) => u32::from(side),
        Task::Leave => 4,
        Task::Leap { throws } => 5 + u32::from(throws),
        Task::Land => 7,
    };
    u64::from(estimate.to_bits()) << 32 | u64::from(index << 3 | number)
}

/// Lists that are kept so that a search allocates nothing.
#[derive(Default)]
pub(super) struct Search {
    number: u64,
    pub visits: Vec<Visit>,
    pub hops: Vec<Hop>,
    /// Each with its visit, its hop and its cost.
    landings: Vec<(u32, u32, f32)>,
    /// The [`ranked`] tasks. The best that the last task has added is kept out of the heap, since it is usually the next.
    open: BinaryHeap<Reverse<u64>>,
    newest: u64,
    /// The others wait here until the lowest of them is due, which for most is never.
    deferred: Vec<Reverse<u64>>,
    lowest_deferred: u64,
    /// The same for leaps, which are due much later.
    leaps: Vec<Reverse<u64>>,
    lowest_leap: u64,
    tiles: usize,
    /// The last path, the gates on it, and what it was made from.
    pub steps: Vec<Step>,
    pub gates: Vec<Id>,
    pub chain: Vec<u32>,
    pub openings: Vec<Opening>,
}

impl Search {
    #[inline]
    fn push(&mut self, estimate: f32, index: u32, task: Task) {
        let rank = ranked(estimate, index, task);
        let other = rank.max(self.newest);
        self.newest = rank.min(self.newest);
        self.deferred.push(Reverse(other));
        self.lowest_deferred = self.lowest_deferred.min(other);
    }

    #[inline]
    fn push_leaps(&mut self, estimate: f32, visit: u32) {
        let rank = ranked(estimate, visit, Task::Leap { throws: false });
        self.leaps.push(Reverse(rank));
        self.lowest_leap = self.lowest_leap.min(rank);
    }

    #[inline]
    fn pop(&mut self) -> Option<(u32, Task)> {
        let (newest, first) =
            (std::mem::replace(&mut self.newest, NO_TASK), self.open.peek().map_or(NO_TASK, |it| it.0));
        let rank = if newest < first.min(self.lowest_deferred).min(self.lowest_leap) {
            newest
        } else {
            self.open.extend(self.deferred.drain(..).chain([Reverse(newest)]).filter(|it| it.0 != NO_TASK));
            self.lowest_deferred = NO_TASK;
            if self.open.peek().is_none_or(|first| first.0 > self.lowest_leap) {
                self.open.extend(self.leaps.drain(..));
                self.lowest_leap = NO_TASK;
            }
            self.open.pop()?.0
        };
        Some((rank as u32 >> 3, TASKS[rank as usize % 8]))
    }

    #[inline]
    fn enter(&mut self, mark: &mut Mark, visit: Visit, delay: f32) {
        if mark.search != self.number || visit.cost + visit.left < mark.estimate {
            *mark = Mark { search: self.number, estimate: visit.cost + visit.left, visit: self.visits.len() as u32 };
            self.visits.push(visit);
            self.push(visit.cost + EAGERNESS * visit.left + delay, mark.visit, Task::Leave);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Spot(Spot),
    /// Any good place within some metres of a point.
    Near(Vec3, f32),
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub target: Target,
    /// Places to keep from if there is another way, and gates that are not to be passed.
    pub shunned: &'a [Vec3],
    pub barred: &'a [Id],
    /// The most regions and tiles to visit.
    pub limits: [usize; 2],
}

/// Where a search ended: at the target, or else at the nearest good place that it came to.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub visit: u32,
    pub at: Vec3,
    pub is_there: bool,
    /// Whether it had been everywhere that it could.
    pub is_exhausted: bool,
}

/// The point of a line that the shortest way from one point to another passes through.
#[inline]
fn crossing([start, end]: [Vec3; 2], from: Vec3, to: Vec3) -> Vec3 {
    let (along, line) = (end - start, (end - start).xz());
    let [from, to] = [(from - start).xz(), (to - start).xz()];
    let [before, after] = [line.perp_dot(from).abs(), line.perp_dot(to).abs()];
    // With one division, and no branch that could be guessed wrong.
    let [before, after] = [before, after + 1e-6];
    let part = (from.dot(line) * after + to.dot(line) * before) / ((before + after) * line.length_squared() + 1e-20);
    start + along * part.clamp(0.0, 1.0)
}

impl Navigator<'_, '_> {
    pub(super) fn find(&mut self, from: Spot, request: &Request) -> Result<Ending, Later> {
        let mut visited = 0;
        let ending = self.run(from, request, &mut visited);
        self.budget.iter_mut().for_each(|budget| budget.visits -= visited as i64 + 20);
        ending
    }

    fn run(&mut self, from: Spot, request: &Request, visited: &mut usize) -> Result<Ending, Later> {
        let (goal, within) = match request.target {
            Target::Spot(spot) => (spot.at, 0.0),
            Target::Near(point, within) => (point, within),
        };
        let search = &mut *self.search;
        (search.number, search.tiles) = (search.number + 1, 0);
        [search.newest, search.lowest_deferred, search.lowest_leap] = [NO_TASK; 3];
        search.leaps.clear();
        search.deferred.clear();
        search.visits.clear();
        search.hops.clear();
        search.landings.clear();
        search.open.clear();
        let first = Visit { spot: from, cost: 0.0, left: from.at.distance(goal), parent: 0, via: Via::Start };
        search.enter(&mut self.atlas.slots[from.slot as usize].marks[from.region as usize], first, 0.0);
        let mut nearest = (first.left, Ending { visit: 0, at: from.at, is_there: false, is_exhausted: true });
        while let Some((index, task)) = self.search.pop() {
            let landing = matches!(task, Task::Land).then(|| self.search.landings[index as usize]);
            let (index, hop, cost) = landing.unwrap_or((index, 0, 0.0));
            let visit = self.search.visits[index as usize];
            let Spot { slot, region, at } = visit.spot;
            match task {
                Task::Leave => {
                    let own = &mut self.atlas.slots[slot as usize];
                    if own.marks[region as usize].visit != index {
                        continue;
                    }
                    own.marks[region as usize].estimate = 0.0;
                    self.search.tiles +=
                        usize::from(std::mem::replace(&mut own.search, self.search.number) != self.search.number);
                    let (tile, here) = (&own.tile, &own.tile.regions[region as usize]);
                    let there = |at: Vec3| Ok(Ending { visit: index, at, is_there: true, is_exhausted: false });
                    match request.target {
                        Target::Spot(spot) if (spot.slot, spot.region) == (slot, region) => return there(spot.at),
                        Target::Spot(_) if visit.left < nearest.0 && here.is_roomy() => {
                            nearest = (visit.left, Ending { visit: index, at, ..nearest.1 });
                        }
                        Target::Near(..) if here.is_roomy() || here.class.swims() && within > 10.0 => {
                            let at = tile.nearest_in(here, here.corners, goal);
                            if at.distance(goal) <= within {
                                return there(at);
                            } else if at.distance(goal) < nearest.0 {
                                nearest = (at.distance(goal), Ending { visit: index, at, ..nearest.1 });
                            }
                        }
                        _ => {}
                    }
                    *visited += 1;
                    if *visited > request.limits[0] || self.search.tiles > request.limits[1] {
                        return Ok(Ending { is_exhausted: false, ..nearest.1 });
                    }
                    self.leave(index, goal, within, request);
                }
                Task::Cross(side) => {
                    self.beside(slot, usize::from(side))?;
                    self.pass(index, side, goal, request);
                }
                Task::Leap { throws } => {
                    let mut hops = std::mem::take(&mut self.search.hops);
                    let first = hops.len();
                    let found = self.leaps(slot, region, throws).map(|leaps| hops.extend(&leaps.hops));
                    self.search.hops = hops;
                    found?;
                    self.offer_hops(index, first, goal, request);
                }
                Task::Land => {
                    *visited += 1;
                    if let Some(spot) = self.locate(self.search.hops[hop as usize].to, LANDING_COLUMNS)? {
                        let visit =
                            Visit { spot, cost, left: spot.at.distance(goal), parent: index, via: Via::Hop(hop) };
                        self.search.enter(
                            &mut self.atlas.slots[spot.slot as usize].marks[spot.region as usize],
                            visit,
                            0.0,
                        );
                    }
                }
            }
        }
        Ok(nearest.1)
    }

    /// Notes every way on from a visit.
    #[inline]
    fn leave(&mut self, index: u32, goal: Vec3, within: f32, request: &Request) {
        self.pass(index, 4, goal, request);
        let Visit { spot, cost, left, .. } = self.search.visits[index as usize];
        let (search, tile) = (&mut *self.search, &self.atlas.slots[spot.slot as usize].tile);
        let region = &tile.regions[spot.region as usize];
        let ([min, max], mut exits) = (region.corners, region.exits);
        let corners = [min.with_x(max.x), max, min.with_y(max.y), min];
        while exits != 0 {
            let side = exits.trailing_zeros() as u8 % 4;
            exits &= exits - 1;
            let ends = [side, (side + 1) % 4].map(|corner| flat(corners[usize::from(corner)]));
            let over = crossing(ends, spot.at, goal);
            let over = over.with_y(goal.y.clamp(region.heights[0], region.heights[1]));
            let estimate = cost + spot.at.xz().distance(over.xz()) * region.cost + EAGERNESS * over.distance(goal);
            search.push(estimate, index, Task::Cross(side));
        }
        if region.throws {
            search.push(cost + left, index, Task::Leap { throws: true });
        }
        if !region.stops.is_empty() || region.class.on_one_way || region.class.under_one_way {
            let detour = (LEAP_DETOUR - 1.0) * (cost + (left - within).max(0.0)) + LEAP_METRES;
            search.push_leaps(cost + EAGERNESS * left + detour, index);
        }
        if !region.hops.is_empty() {
            let first = search.hops.len();
            search.hops.extend(&tile.hops[region.hops.start as usize..region.hops.end as usize]);
            self.offer_hops(index, first, goal, request);
        }
    }

    /// Enters the regions that a visit's portals lead to: those of the seam on a side, or with 4 those within its tile.
    #[inline]
    fn pass(&mut self, index: u32, side: u8, goal: Vec3, request: &Request) {
        let (Visit { spot, cost, .. }, slots) = (self.search.visits[index as usize], &mut self.atlas.slots);
        let slot = match slots[spot.slot as usize].seams.get(usize::from(side)) {
            Some(Some((other, _))) => *other,
            Some(None) => return,
            None => spot.slot,
        };
        let mut marks = std::mem::take(&mut slots[slot as usize].marks);
        let (own, regions, spacing) =
            (&slots[spot.slot as usize], &slots[slot as usize].tile.regions, self.site.spacing);
        let here = &own.tile.regions[spot.region as usize];
        let (first, portals) = match own.seams.get(usize::from(side)) {
            Some(Some((_, portals))) => (portals.partition_point(|portal| portal.from < spot.region), portals),
            _ => (here.portals.start as usize, &own.tile.portals),
        };
        let between = if side == 4 { 0.5 * spacing } else { 0.0 };
        for (number, portal) in (first as u32..).zip(&portals[first..]).take_while(|it| it.1.from == spot.region) {
            let (mark, next) = (&mut marks[portal.to as usize], &regions[portal.to as usize]);
            if (mark.search == self.search.number) & (mark.estimate == 0.0) {
                continue;
            }
            let at = crossing(portal.far, spot.at, goal);
            let mut cost = cost + spot.at.distance(at) * here.cost + (next.cost - here.cost) * between;
            match next.class.gate.filter(|&other| Some(other) != here.class.gate) {
                Some(gate) if request.barred.contains(&gate) => continue,
                Some(_) => cost += GATE_METRES,
                None => {}
            }
            if request.shunned.iter().any(|place| place.distance(at) < 1.2 * spacing) {
                cost += SHUNNED_METRES;
            }
            let (spot, via) = (Spot { slot, region: portal.to, at }, Via::Portal(side, number));
            let visit = Visit { spot, cost: cost.max(1e-3), left: at.distance(goal), parent: index, via };
            self.search.enter(mark, visit, f32::from(u8::from(next.is_tight)) * TIGHT_COLUMNS * spacing);
        }
        slots[slot as usize].marks = marks;
    }

    /// Notes the hops from `first` on in the search's list, which start in a visit's region.
    fn offer_hops(&mut self, index: u32, first: usize, goal: Vec3, request: &Request) {
        let Visit { spot, cost, .. } = self.search.visits[index as usize];
        let times = self.region(spot.slot, spot.region).cost;
        for number in first..self.search.hops.len() {
            let hop = self.search.hops[number];
            // What has made one leap fail makes those beside it fail too.
            let is_shunned = request.shunned.iter().any(|place| place.distance(hop.to) < 6.0 * self.site.spacing);
            let more = if is_shunned { SHUNNED_METRES } else { 0.0 } + hop.gate.map_or(0.0, |_| GATE_METRES);
            let cost = cost + spot.at.distance(hop.from) * times + hop.cost + more;
            if hop.gate.is_none_or(|gate| !request.barred.contains(&gate)) {
                self.search.push(
                    cost + EAGERNESS * hop.to.distance(goal),
                    self.search.landings.len() as u32,
                    Task::Land,
                );
                self.search.landings.push((index, number as u32, cost));
            }
        }
    }
}

impl super::atlas::Slot {
    /// A portal of the seam on a side, or with 4 of the tile itself.
    #[inline]
    pub(super) fn portal(&self, side: u8, number: u32) -> &Portal {
        match self.seams.get(usize::from(side)) {
            Some(Some((_, portals))) => &portals[number as usize],
            _ => &self.tile.portals[number as usize],
        }
    }
}
