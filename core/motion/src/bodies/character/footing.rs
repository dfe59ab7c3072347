//! Finding the floor, and stepping up onto it.

use glam::Vec3;

use super::{
    Floor,
    slide::{Body, Path, SOUND_GAP},
};
use crate::{
    bodies::probes::PERCH,
    collision::{GAP, Hit, Overlap, Query, Shape, Sweep},
    math::{copied, rounding},
};

/// What is under a hull.
#[derive(Clone, Copy)]
pub(super) enum Below {
    /// Ground to stand on, and the hull's centre when it does.
    Floor(Vec3, Floor),
    Steep,
    Nothing,
    Inside(Overlap),
}

/// A way over something low.
pub(super) struct Step {
    pub path: Path,
    pub floor: Option<Floor>,
}

impl<Q: Query + ?Sized> Body<'_, Q> {
    /// Looks up to `distance` metres down.
    #[inline(always)]
    pub fn below(&self, from: Vec3, distance: f32) -> Below {
        let hit = match self.sweep(from, Vec3::NEG_Y * distance) {
            Sweep::Hit(hit) => hit,
            Sweep::Clear => return Below::Nothing,
            Sweep::Inside(overlap) => return Below::Inside(overlap),
        };
        let at = from - Vec3::Y * (distance * hit.fraction);
        if self.is_walkable(hit.normal) {
            return Below::Floor(self.with_gap(at, &hit, Vec3::Y), floor(&hit, self.touch_above_feet(hit.normal)));
        }
        self.foot_of_slope(copied(at), &hit)
            .or_else(|| self.lip(copied(at), &hit).map(|floor| Below::Floor(at, floor)))
            .unwrap_or(Below::Steep)
    }

    /// The same, for a hull that was walking. One that has come to lean on something steep keeps its footing while it
    /// would slide no more than a step, as among skirtings and clutter. It would otherwise fall and land in every tick.
    #[inline(always)]
    pub fn below_walker(&self, from: Vec3, distance: f32) -> Below {
        match self.below(from, distance) {
            Below::Steep => self.support(copied(from), distance, true).unwrap_or(Below::Steep),
            below => below,
        }
    }

    /// The same, for a hull that is falling. One that is wedged just above a floor has landed.
    pub fn below_faller(&self, from: Vec3, distance: f32) -> Below {
        match self.below(from, distance) {
            Below::Steep => self.support(from, distance, false).unwrap_or(Below::Steep),
            below => below,
        }
    }

    /// What holds up a hull that leans on something steep.
    #[inline(never)]
    fn support(&self, from: Vec3, distance: f32, walking: bool) -> Option<Below> {
        let Sweep::Hit(steep) = self.sweep(from, Vec3::NEG_Y * distance) else { return None };
        let at = from - Vec3::Y * (distance * steep.fraction);
        let mut path = Path::at(at, None);
        path.meet(steep);
        self.slide_on(&mut path, Vec3::NEG_Y * (2.0 * self.step_height), true, |_| {});
        let within_a_step = |lower: Vec3| at.y - lower.y <= self.step_height + GAP;
        if let Below::Floor(lower, floor) = self.below(path.at, self.step_height) {
            let floor = Floor { above_feet: floor.above_feet - (at.y - lower.y), ..floor };
            let holds = if walking { within_a_step(lower) } else { at.y - lower.y < 0.02 };
            return holds.then_some(Below::Floor(at, floor));
        }
        // The crease between steep things is a floor if it is itself gentle enough.
        let way = path.steer(Vec3::NEG_Y);
        let normal = (Vec3::Y + way).try_normalize().filter(|&normal| self.is_walkable(normal))?;
        let reach = Vec3::NEG_Y * (self.shape.half().y + self.step_height);
        match self.world.ray(at, reach, self.filter) {
            _ if path.walls().len() < 2 || !within_a_step(path.at) => None,
            Sweep::Hit(hit) if self.is_walkable(hit.normal) && (walking || at.y - path.at.y < 0.02) => {
                Some(Below::Floor(at, floor(&hit, self.shape.half().y + reach.y * hit.fraction - GAP)))
            }
            _ => walking.then(|| Below::Floor(at, Floor { normal, ..floor(&steep, 0.0) })),
        }
    }

    /// Metres above the feet at which the hull touches a surface with this normal.
    #[inline]
    fn touch_above_feet(&self, normal: Vec3) -> f32 {
        match self.shape {
            Shape::Capsule { radius, .. } if !self.by_probes => (radius + GAP) * (1.0 - normal.y),
            _ => 0.0,
        }
    }

    /// The floor under a hull that also leans on something steep. The hull comes down to it, unless it is on its way
    /// over a lip. It could otherwise step a little way up any slope, and shake.
    fn foot_of_slope(&self, at: Vec3, steep: &Hit) -> Option<Below> {
        let downhill = (Vec3::NEG_Y + steep.normal * steep.normal.y).try_normalize()? * (3.0 * GAP);
        match self.sweep(at, downhill) {
            Sweep::Hit(hit) if self.is_walkable(hit.normal) => {
                let stays = hit.fraction < 0.01 || self.lip(at, steep).is_some();
                let at = if stays { at } else { at + downhill * hit.fraction };
                Some(Below::Floor(at, floor(&hit, self.touch_above_feet(hit.normal))))
            }
            _ => None,
        }
    }

    /// The floor just beyond the edge, chamfer or rounded nose that a hull rests on.
    fn lip(&self, at: Vec3, steep: &Hit) -> Option<Floor> {
        let inward = -steep.normal.with_y(0.0).try_normalize()?;
        let touch_height = self.touch_above_feet(steep.normal);
        let (feeler, touch, nearest) = match self.shape {
            Shape::Capsule { radius, half_height } if !self.by_probes => {
                (Shape::POINT, at - Vec3::Y * (half_height - radius) - steep.normal * (radius + GAP), 0.01)
            }
            shape => (shape, at, self.step_height / 8.0),
        };
        [nearest, self.step_height / 3.0, self.step_height].into_iter().find_map(|ahead| {
            let raised = (4.0 * ahead).min(self.step_height) + 2.0 * GAP;
            let drop = raised + 3.0 * GAP + nearest;
            match self.world.sweep(feeler, touch + inward * ahead + Vec3::Y * raised, Vec3::NEG_Y * drop, self.filter) {
                Sweep::Hit(hit) if self.is_walkable(hit.normal) => {
                    let rise = raised - drop * hit.fraction - if feeler == Shape::POINT { GAP } else { 0.0 };
                    Some(floor(&hit, touch_height + rise))
                }
                _ => None,
            }
        })
    }

    /// The part of the hull just above a step's height, and how far its centre is above the hull's.
    #[inline(always)]
    fn shin(&self) -> (Shape, Vec3) {
        let half = self.shape.half();
        let shin = match self.shape {
            Shape::Capsule { radius, .. } => Shape::Capsule { radius, half_height: radius },
            _ => Shape::Box { half: half.with_y(half.y.min(0.1)) },
        };
        (shin, Vec3::Y * (self.step_height + shin.half().y - half.y))
    }

    /// The upright wall with this normal, if the hull rests on it and it is too high to step onto. Along a wall, this
    /// one sweep spares two: the one that would meet it, and the one that would feel for its top.
    #[inline(always)]
    pub fn high_wall(&self, at: Vec3, normal: Vec3) -> Option<Hit> {
        let (shin, lift) = self.shin();
        if normal.y != 0.0 || self.by_probes || lift.y + shin.half().y > self.shape.half().y {
            return None;
        }
        match self.world.sweep(shin, at + lift, -normal * GAP, self.filter) {
            Sweep::Hit(hit) if hit.normal == normal && hit.fraction < 0.05 && hit.gap > SOUND_GAP => Some(hit),
            _ => None,
        }
    }

    /// Where the hull is just inside one of these walls that may end within a step's height. Most walls do not.
    pub fn low_wall(&self, walls: &[(Vec3, Vec3)]) -> Option<Vec3> {
        let (shin, lift) = self.shin();
        let is_low = |&&(normal, within): &&(Vec3, Vec3)| {
            let goes_on = |overlap: Overlap| overlap.normal.dot(normal) > 0.999;
            self.by_probes
                || !(normal.y.abs() == 1.0 || self.world.overlap(shin, within + lift, self.filter).is_some_and(goes_on))
        };
        walls.iter().filter(|_| self.step_height > 0.0).find(is_low).map(|&(_, within)| within)
    }

    /// Goes up, across and down. Gives the result if it gets nearer to `from + wanted` than `blocked` did.
    pub fn step(
        &self,
        from: Vec3,
        wanted: Vec3,
        start: Option<&Floor>,
        blocked: &Path,
        low_wall: Vec3,
    ) -> Option<Step> {
        // From rest, at a high tick rate or far out, the way would be lost in rounding, and no step would seem to help.
        let (least, level) = (rounding(from).max(1e-4), wanted.with_y(0.0));
        let wanted = if level.length() < least { (level.normalize_or_zero() * least).with_y(wanted.y) } else { wanted };
        let clearance = self.step_height * self.sweep(from, Vec3::Y * self.step_height).fraction();
        self.step_by(clearance, from, wanted, start, blocked).or_else(|| {
            // A sill may have a lintel over it that is too low for a whole step.
            let half = self.shape.half();
            let (crown, reach) = (Shape::Box { half: half.with_y(GAP) }, self.step_height + half.y);
            let headroom = reach * self.world.sweep(crown, low_wall, Vec3::Y * reach, self.filter).fraction() - half.y;
            let lower = !self.by_probes && headroom > GAP && headroom < clearance - GAP;
            lower.then(|| self.step_by(headroom, from, wanted, start, blocked)).flatten()
        })
    }

    /// A way down along a wall does not keep the gap from it. A step that ends so is made only if a longer one would get
    /// over that wall. Otherwise it would be backed off in the next tick, and shake.
    fn step_by(&self, raise: f32, from: Vec3, wanted: Vec3, start: Option<&Floor>, blocked: &Path) -> Option<Step> {
        let step = self.across_and_down(raise, from, wanted, start, blocked)?;
        let Some(wall) = self.grazed_wall(&step, blocked) else { return Some(step) };
        let further = self.across_and_down(raise, from, wanted - wall * (1.5 * GAP), start, blocked);
        further.is_some_and(|further| self.grazed_wall(&further, blocked).is_none()).then_some(step)
    }

    /// The level normal of a wall that blocked the way, if a step has only come down beside it, nearer than the gap.
    fn grazed_wall(&self, step: &Step, blocked: &Path) -> Option<Vec3> {
        let (at, gain) = (step.path.at, step.path.at - blocked.at);
        if step.floor.is_none() || gain.length() >= 8.0 * GAP || gain.y > gain.with_y(0.0).length() {
            return None;
        }
        blocked.walls().iter().find_map(|&(wall, _)| {
            let level = wall.with_y(0.0).normalize_or_zero();
            let overlap = self.world.overlap(self.shape, at - level * SOUND_GAP, self.filter)?;
            // A rig's way out is along a feeler, whatever the wall.
            (self.by_probes || overlap.normal.dot(wall) > 0.9).then_some(level)
        })
    }

    fn across_and_down(
        &self,
        raise: f32,
        from: Vec3,
        wanted: Vec3,
        start: Option<&Floor>,
        blocked: &Path,
    ) -> Option<Step> {
        let mut path = self.slide(from + Vec3::Y * raise, wanted, start.map(|floor| floor.normal), start.is_some());
        let short_by = |path: &Path| (from + wanted - path.at).with_y(0.0).length();
        let gains = |path: &Path| short_by(path) <= short_by(blocked) - 2e-5;
        if path.inside.is_some() || !gains(&path) {
            return None;
        }
        // What a slope lifted it by on the way is no part of the step.
        let climbed = (path.at.y - from.y - raise).max(0.0);
        match self.below(path.at, raise + climbed + GAP) {
            Below::Floor(at, floor) => {
                let rise = at.y + floor.above_feet - from.y - start.map_or(0.0, |floor| floor.above_feet);
                path.at = at;
                let is_within_a_step = rise <= self.step_height + climbed + GAP;
                (is_within_a_step && gains(&path) && !floor.surface.has(PERCH))
                    .then_some(Step { path, floor: Some(floor) })
            }
            Below::Nothing => {
                path.at.y -= raise;
                Some(Step { path, floor: None })
            }
            Below::Steep | Below::Inside(_) => None,
        }
    }
}

#[inline]
fn floor(hit: &Hit, above_feet: f32) -> Floor {
    let &Hit { normal, solid, surface, velocity, point, triangle, material, grip, spin, .. } = hit;
    // A belt that climbs does so along its surface. On a rim, a level one must not seem to.
    let level = hit.belt.with_y(0.0);
    let belt = if hit.belt.y.abs() < 1e-3 { level } else { level.with_y(-level.dot(normal) / normal.y.max(0.1)) };
    Floor { normal, solid, surface, velocity: velocity + belt, point, triangle, material, above_feet, grip, belt, spin }
}
