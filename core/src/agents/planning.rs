//! From points to paths: finding the floor, long ways in stages, the switches of gates, and places to roam to.

use glam::{Vec3, Vec3Swizzles};

use super::{
    Chart, Corner, Navigator, Path, Way,
    atlas::Later,
    navigator::Spot,
    path::{Act, Step},
    search::{Ending, Request, Target},
    site::Site,
    survey::{Region, floors_at},
};
use crate::{
    collision::{Id, Shape, Sweep},
    math::{Bounds, Random},
};

/// The columns within which a point's place on the routes is looked for, and within which a lost mind's is.
const NEAR_COLUMNS: f32 = 3.0;
const LOST_COLUMNS: f32 = 8.0;
/// The most regions and tiles that a search visits: a mind's, a roaming one's, and a host's.
const LIMITS: [usize; 2] = [20_000, 768];
const ROAMING_LIMITS: [usize; 2] = [1200, 48];
const HOST_LIMITS: [usize; 2] = [1 << 21, 1 << 14];
/// A way of more columns than this is planned a stage at a time, each bringing the mind so many nearer.
const FAR_COLUMNS: f32 = 250.0;
const STAGE_COLUMNS: f32 = 64.0;
/// The shut gates that a mind tries before it has no route.
const MOST_GATES: usize = 12;

/// What a mind asks for.
pub(super) struct Errand<'a> {
    pub feet: Vec3,
    pub point: Vec3,
    /// Whether the nearest place that it can get to will do.
    pub is_loose: bool,
    /// The metres from the point at which the stage that it is on ends.
    pub stage: Option<f32>,
    pub shunned: &'a [Vec3],
    pub barred: &'a [Id],
    pub is_shut: &'a dyn Fn(Id) -> bool,
}

/// What it gets. The steps are the search's.
pub(super) struct Plan {
    /// The floor that it is bound for, and whether the steps go all the way.
    pub floor: Vec3,
    pub is_whole: bool,
    pub stage: Option<f32>,
}

impl Navigator<'_, '_> {
    /// The floor that a point stands for, and its place on the routes.
    fn place_of(&mut self, point: Vec3) -> Result<(Option<Vec3>, Option<Spot>), Later> {
        let (body, spacing) = (self.site.body, self.site.spacing);
        let on_it = |_: &Site, region: &Region, at: Vec3, _| {
            let (across, rise) = ((at - point).xz().length(), (at.y - point.y).abs());
            (rise < 0.5 * body.step_height && !region.class.swims()).then_some(across + rise)
        };
        // Most points are on the routes already.
        if let Some((spot, _)) = self.best_spot(point, 0.0, on_it)? {
            return Ok((Some(spot.at), Some(spot)));
        }
        let floor = self.site.floor_below(point);
        if floor.is_none_or(|floor| point.y - floor.y > 0.5 * body.height) {
            // A point just beside a ledge, or just under its top, means that ledge.
            let beside = |_: &Site, _: &Region, at: Vec3, _| {
                (-body.step_height..0.5 * body.height).contains(&(at.y - point.y)).then(|| at.distance(point))
            };
            if let Some((spot, _)) = self.best_spot(point, 1.6 * spacing, beside)? {
                return Ok((Some(spot.at), Some(spot)));
            }
        }
        Ok((floor, self.locate(floor.unwrap_or(point), NEAR_COLUMNS)?))
    }

    /// Plans a mind's way, unless there is none.
    pub(super) fn plan(&mut self, errand: &Errand) -> Result<Option<Plan>, Later> {
        let from = match self.locate(errand.feet, NEAR_COLUMNS)? {
            None => {
                // One that a hazard has closed round makes for its edge.
                let shape = self.site.body.shape(false);
                let centre = self.site.chart.to_world(errand.feet + Vec3::Y * shape.half().y);
                match self.locate(errand.feet, LOST_COLUMNS)? {
                    None if self.site.world.is_hazard(shape, centre) => self.locate(errand.feet, STAGE_COLUMNS)?,
                    found => found,
                }
            }
            found => found,
        };
        let Some(from) = from else { return Ok(None) };
        let mut barred = smallvec::SmallVec::<[Id; 12]>::from_slice(errand.barred);
        // A gate whose switch is out of reach may not be the only way.
        for _ in 0..MOST_GATES {
            let Some(plan) = self.plan_past_gates(from, errand, &barred)? else { return Ok(None) };
            let Some(&gate) = self.search.gates.iter().find(|&&gate| (errand.is_shut)(gate)) else {
                return Ok(Some(plan));
            };
            barred.push(gate);
            if !errand.is_loose && self.plan_to_switch(from, gate, errand, &mut barred.clone())? {
                return Ok(Some(Plan { is_whole: false, ..plan }));
            }
        }
        Ok(None)
    }

    /// Plans as if every gate that is not barred were open.
    fn plan_past_gates(&mut self, from: Spot, errand: &Errand, barred: &[Id]) -> Result<Option<Plan>, Later> {
        let (point, spacing, world) = (errand.point, self.site.spacing, self.site.world);
        let distance = from.at.distance(point);
        let (far, stride) = match self.site.chart {
            Chart::Round { radius, .. } if !self.site.chart.covers(point * 1.1) => (0.0, 0.8 * radius),
            _ if errand.is_loose => (1.5 * STAGE_COLUMNS * spacing, STAGE_COLUMNS * spacing),
            _ => (FAR_COLUMNS * spacing, STAGE_COLUMNS * spacing),
        };
        // A stage is kept to until it is nearly over, since the way out of a trap leads away from the point.
        let kept = errand
            .stage
            .filter(|&within| within == 0.0 && far > 0.0 || within > 0.0 && distance > within + 0.3 * stride);
        let mut within = kept.unwrap_or(if distance > far { distance - stride } else { 0.0 });
        let (mut floor, limits) = (point, if errand.is_loose { ROAMING_LIMITS } else { LIMITS });
        let target = match within {
            0.0 if errand.is_loose => Target::Near(point, 2.0 * spacing),
            0.0 => match self.place_of(point)? {
                (found, Some(spot)) => {
                    floor = found.unwrap_or(spot.at);
                    Target::Spot(spot)
                }
                // Its ground may yet be streamed in.
                (None, None) if distance > stride && (world.ground.is_some() || !world.resting.is_empty()) => {
                    within = distance - 0.5 * stride;
                    Target::Near(point, within)
                }
                _ => return Ok(None),
            },
            _ => Target::Near(point, within),
        };
        let request = Request { target, shunned: errand.shunned, barred, limits };
        let ending = self.find(from, &request)?;
        let gains = ending.at.distance(point) < distance - 8.0 * spacing;
        let is_hopeless = ending.is_exhausted && matches!(target, Target::Spot(_));
        if !(ending.is_there || errand.is_loose || gains && !is_hopeless) {
            return Ok(None);
        }
        self.trace(&ending);
        let is_whole = ending.is_there && within == 0.0;
        if errand.is_loose {
            let is_cut = self.keep_way_back(from, &ending, &request)?;
            let end = self.search.steps.last().map_or(from.at, |step| step.to);
            let goes_on = ending.is_there && !is_whole && !is_cut;
            return Ok(Some(Plan {
                floor: if goes_on { point } else { end },
                is_whole: !goes_on,
                stage: Some(within),
            }));
        }
        if is_whole && floor.xz().distance(ending.at.xz()) > 0.05 * spacing {
            let way =
                self.search.steps.last().map(|last| last.way).filter(|&way| way == Way::Crouch || way == Way::Swim);
            self.search.steps.push(Step::new(floor, way.unwrap_or(Way::Walk), true));
        }
        Ok(Some(Plan { floor, is_whole, stage: Some(within) }))
    }

    /// Cuts a path short of its first hop, unless there is a way back from its end. So roaming never ends in a pit.
    fn keep_way_back(&mut self, from: Spot, ending: &Ending, request: &Request) -> Result<bool, Later> {
        let Some(first) = self.search.steps.iter().position(|step| !matches!(step.act, Act::Go)) else {
            return Ok(false);
        };
        let end = Spot { at: ending.at, ..self.search.visits[ending.visit as usize].spot };
        let back = self.find(
            end,
            &Request { target: Target::Spot(from), limits: [LIMITS[0] / 4, request.limits[1]], ..*request },
        )?;
        // Only a search that has been everywhere shows a pit.
        if back.is_exhausted {
            self.search.steps.truncate(first);
        }
        Ok(back.is_exhausted)
    }

    /// Plans to the nearest switch of a gate that can be got to, or to that of another gate on the way there.
    fn plan_to_switch(
        &mut self,
        from: Spot,
        gate: Id,
        errand: &Errand,
        barred: &mut smallvec::SmallVec<[Id; 12]>,
    ) -> Result<bool, Later> {
        let (body, chart) = (self.site.body, self.site.chart);
        let mut switches = self.site.world.features.switches(gate).to_vec();
        let distance = |switch: &Bounds| chart.to_chart(switch.centre()).distance(from.at);
        switches.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        for switch in switches.into_iter().take(4) {
            let (middle, half) = (chart.to_chart(switch.centre()), switch.size() / 2.0);
            let score = |site: &Site, region: &Region, at: Vec3, least: f32| {
                let (own, eye) =
                    (at.xz().distance(middle.xz()) + 0.3 * (at.y - middle.y).abs(), at + Vec3::Y * 0.5 * body.height);
                let in_reach = (-half.y - body.height..half.y + body.step_height).contains(&(at.y - middle.y));
                let in_sight = || match site.sweep(None, Shape::POINT, eye, middle - eye, body.collides_with) {
                    Sweep::Hit(hit) => switch.grown(Vec3::splat(0.1)).contains(chart.to_world(hit.point)),
                    _ => true,
                };
                (own < least && in_reach && region.class.gate != Some(gate) && in_sight()).then_some(own)
            };
            let wide = half.xz().max_element().min(8.0) + NEAR_COLUMNS * self.site.spacing;
            let Some((spot, _)) = self.best_spot(middle, wide, score)? else { continue };
            let ending = self
                .find(from, &Request { target: Target::Spot(spot), shunned: errand.shunned, barred, limits: LIMITS })?;
            if !ending.is_there {
                continue;
            }
            self.trace(&ending);
            let Some(&inner) = self.search.gates.iter().find(|&&gate| (errand.is_shut)(gate)) else {
                self.search
                    .steps
                    .push(Step { act: Act::Press(gate), ..Step::new(middle.with_y(spot.at.y), Way::Walk, true) });
                return Ok(true);
            };
            barred.push(inner);
            if barred.len() < barred.inline_size() && self.plan_to_switch(from, inner, errand, barred)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A floor anywhere in the world, to roam towards.
    pub(super) fn any_floor(&mut self, feet: Vec3, random: &mut Random) -> Vec3 {
        let (world, chart) = (self.site.world, self.site.chart);
        let level = Some(world.level.bounds()).filter(|level| level.size() != Vec3::ZERO).unwrap_or(Bounds::EMPTY);
        let mut all =
            chart.bounds_of(level.union(if world.resting.is_empty() { Bounds::EMPTY } else { world.resting.bounds() }));
        if all.is_empty() || world.ground.is_some() {
            all = all.union(Bounds::around(feet, Vec3::splat(FAR_COLUMNS * self.site.spacing)));
        }
        let mut point = feet;
        for _ in 0..6 {
            point = Vec3::new(random.between(all.min.x, all.max.x), feet.y, random.between(all.min.z, all.max.z));
            point.z = if chart.is_row() { feet.z } else { point.z };
            let floors = floors_at(&self.site, point);
            self.budget.iter_mut().for_each(|budget| budget.visits -= 10);
            if let Some(&floor) = floors.get(random.below(floors.len())) {
                return floor;
            }
        }
        point
    }

    /// The nearest place on the routes, within some metres of a point of the world.
    pub fn nearest(&mut self, point: Vec3, within: f32) -> Option<Vec3> {
        let (chart, point) = (self.site.chart, self.site.chart.to_chart(point));
        let wide = within.min(FAR_COLUMNS * self.site.spacing);
        let found = self.best_spot(point, wide, |_, _, at, _| Some(at.distance(point)).filter(|&own| own <= within));
        Some(chart.to_world(found.ok()??.0.at))
    }

    /// The place on the routes that a point of the world stands for.
    pub(super) fn spot_of(&mut self, point: Vec3) -> Option<Spot> {
        self.place_of(self.site.chart.to_chart(point)).ok()?.1
    }

    /// Adds the way between two points of the world to a path, and gives where that ends. On a planet it may be short of
    /// the second, if that is beyond the chart. Gates count as open.
    pub fn extend(&mut self, path: &mut Path, from: Vec3, to: Vec3) -> Option<(Vec3, bool)> {
        let (chart, start, point) = (self.site.chart, self.spot_of(from)?, self.site.chart.to_chart(to));
        let target = match chart {
            Chart::Round { radius, .. } if !chart.covers(point * 1.1) => {
                Target::Near(point, start.at.distance(point) - radius)
            }
            _ => Target::Spot(self.spot_of(to)?),
        };
        let request = Request { target, shunned: &[], barred: &[], limits: HOST_LIMITS };
        let ending = self.find(start, &request).ok().filter(|ending| ending.is_there)?;
        self.trace(&ending);
        let (steps, known) = (&self.search.steps, usize::from(!path.corners.is_empty()));
        let length =
            |ends: &[Step]| (ends[1].to - ends[0].to).xz().length() / chart.scale(ends[0].to.midpoint(ends[1].to));
        path.length += steps.windows(2).map(length).sum::<f32>();
        path.corners.extend(steps[known..].iter().map(|step| Corner { at: chart.to_world(step.to), way: step.way }));
        Some((chart.to_world(ending.at), matches!(target, Target::Spot(_))))
    }
}
