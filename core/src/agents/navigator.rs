//! Finding tiles, leaps and places for one body. What is not in the atlas is surveyed as it is asked for.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    Budget, Ledger,
    atlas::{Atlas, Later, Reach, Slot},
    ledger::{Entry, Key},
    search::{Mark, Search},
    site::Site,
    survey::{COMPASS, LeapSurvey, Leaps, Region, Survey, TileSurvey, tile_at},
};
use crate::collision::{Shape, Sweep};

/// Gives what a survey finds, unless that `is_cached`. Until the ledger says that it is over, it is run and charged for
/// as if nothing were cached.
fn run<S: Survey>(
    (key, is_cached): (Key, bool),
    (site, work): (&Site, &mut u64),
    budget: Option<&mut Budget>,
    under_way: &mut HashMap<Key, (S, u32, Reach)>,
    begin: impl FnOnce() -> S,
) -> Result<Option<(Reach, S::Found)>, Later> {
    // What a survey costs besides its sweeps.
    const OVERHEAD: i64 = 40;
    let owed = budget.and_then(|budget| match budget.ledger.find(key) {
        Ok(place) => {
            let entry = &mut budget.ledger.entries[place];
            entry.used = budget.tick;
            entry.steps.map(|steps| (budget, Ok(place), steps))
        }
        Err(place) => Some((budget, Err(place), 0)),
    });
    let Some((budget, place, mut steps)) = owed else {
        if is_cached {
            return Ok(None);
        }
        let mut survey = begin();
        let found = std::iter::repeat_with(|| survey.step(site)).flatten().next();
        *work += u64::from(site.take_work()) * u64::from(survey.reach().1);
        return Ok(found.map(|found| ((survey.reach().0, site.world.stamp(survey.reach().0)), found)));
    };
    if budget.sweeps <= 0 {
        return Err(Later);
    }
    let (mut survey, mut found) = match under_way.remove(&key).filter(|survey| survey.1 == steps) {
        Some((survey, ..)) => (survey, None),
        None => {
            let mut survey = begin();
            let found = (0..steps).find_map(|_| survey.step(site));
            (survey, found)
        }
    };
    site.take_work();
    budget.sweeps -= OVERHEAD;
    while found.is_none() {
        (found, steps) = (survey.step(site), steps.saturating_add(1));
        let sweeps = u64::from(site.take_work()) * u64::from(survey.reach().1);
        (budget.sweeps, *work) = (budget.sweeps - sweeps as i64, *work + sweeps);
        if budget.sweeps <= 0 {
            break;
        }
    }
    let bounds = survey.reach().0;
    let (corners, stamp) = ([bounds.min, bounds.max], site.world.stamp(bounds));
    let entry = Entry { key, corners, stamp, used: budget.tick, steps: found.is_none().then_some(steps) };
    match place {
        Ok(place) => budget.ledger.entries[place] = entry,
        Err(place) => budget.ledger.entries.insert(place, entry),
    }
    let Some(found) = found else {
        under_way.insert(key, (survey, steps, (bounds, stamp)));
        return Err(Later);
    };
    Ok((!is_cached).then_some(((bounds, stamp), found)))
}

/// A point of a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub slot: u32,
    pub region: u32,
    pub at: Vec3,
}

/// Finds places and ways for one body, in a chart's coordinates.
pub(crate) struct Navigator<'a, 'b> {
    pub(super) site: Site<'a>,
    pub(super) leap_site: Site<'a>,
    /// The hashes of what walks and leaps depend on.
    pub(super) keys: [u64; 2],
    pub(super) atlas: &'a mut Atlas,
    pub(super) search: &'a mut Search,
    pub(super) session: u64,
    pub(super) budget: Option<&'a mut Budget<'b>>,
    /// The sweeps that its surveys have taken, and those after which it spreads no further.
    pub(super) work: u64,
    pub(super) most_work: u64,
}

impl Navigator<'_, '_> {
    #[inline]
    pub(super) fn region(&self, slot: u32, region: u32) -> &Region {
        &self.atlas.slots[slot as usize].tile.regions[region as usize]
    }

    /// A tile's slot.
    pub(super) fn tile(&mut self, at: IVec2) -> Result<u32, Later> {
        let (atlas, site) = (&mut *self.atlas, &self.site);
        let mut place = atlas.places.get(&at).copied();
        if let Some(place) =
            place.filter(|&it| self.budget.is_none() || atlas.slots[it as usize].session == self.session)
        {
            return Ok(place);
        }
        let (key, budget) = (Key(self.keys[0], at.into(), 0, 0), self.budget.as_deref_mut());
        let begin = || TileSurvey::new(site, at);
        if let Some((reach, tile)) =
            run((key, place.is_some()), (site, &mut self.work), budget, &mut atlas.tile_surveys, begin)?
        {
            let index = atlas.free.pop().unwrap_or(atlas.slots.len() as u32);
            atlas.slots.resize_with(atlas.slots.len().max(index as usize + 1), Slot::default);
            let marks = vec![Mark::default(); tile.regions.len()];
            atlas.slots[index as usize] = Slot { at, reach: Some(reach), tile, marks, ..Slot::default() };
            atlas.places.insert(at, index);
            place = Some(index);
        }
        let place = place.ok_or(Later)?;
        atlas.slots[place as usize].session = self.session;
        Ok(place)
    }

    /// The slot on one side of another. The seam between them is then there.
    #[inline]
    pub(super) fn beside(&mut self, slot: u32, side: usize) -> Result<u32, Later> {
        let own = &self.atlas.slots[slot as usize];
        if let Some((other, _)) = own.seams[side]
            && (self.budget.is_none() || self.atlas.slots[other as usize].session == self.session)
        {
            return Ok(other);
        }
        let other = self.tile(own.at + COMPASS[side])?;
        let slots = &mut self.atlas.slots;
        if slots[slot as usize].seams[side].is_none() {
            let portals = slots[slot as usize].tile.seam(side, &slots[other as usize].tile, self.site.body);
            slots[slot as usize].seams[side] = Some((other, portals));
        }
        Ok(other)
    }

    /// The leaps from a region: those into pads and teleporters if it `throws`, and else the others.
    pub(super) fn leaps(&mut self, slot: u32, region: u32, throws: bool) -> Result<&Leaps, Later> {
        let (own, site, part) = (&mut self.atlas.slots[slot as usize], &self.leap_site, 2 * region + u32::from(throws));
        let (key, name) = (Key(self.keys[0], own.at.into(), self.keys[1], part), (self.keys[1], part));
        let begin = || LeapSurvey::new(site, (own.at, &own.tile), &own.tile.regions[region as usize], throws);
        let (is_cached, budget) = (own.leaps.contains_key(&name), self.budget.as_deref_mut());
        if let Some(found) = run((key, is_cached), (site, &mut self.work), budget, &mut self.atlas.leap_surveys, begin)?
        {
            own.leaps.insert(name, found);
        }
        own.leaps.get(&name).map(|found| &found.1).ok_or(Later)
    }

    /// Surveys all that a ledger lists for this body, so that no tick has to.
    pub fn catch_up(&mut self, ledger: &Ledger) {
        let [walks, own] = self.keys;
        for &Entry { key: Key(_, tile, leaps, part), .. } in ledger.entries.iter().filter(|it| it.key.0 == walks) {
            let Ok(slot) = self.tile(tile.into()) else { continue };
            if leaps == own && ((part / 2) as usize) < self.atlas.slots[slot as usize].tile.regions.len() {
                let _ = self.leaps(slot, part / 2, part % 2 == 1);
            }
        }
    }

    /// The spot within `wide` metres of a point on the map that has the lowest score. A score is no less than the
    /// metres on the map. It is given the score to beat.
    pub(super) fn best_spot(
        &mut self,
        point: Vec3,
        wide: f32,
        score: impl Fn(&Site, &Region, Vec3, f32) -> Option<f32>,
    ) -> Result<Option<(Spot, f32)>, Later> {
        let (spacing, mut best) = (self.site.spacing, None::<(Spot, f32)>);
        let (home, [low, high]) = (tile_at(point, spacing), [-wide, wide].map(|by| tile_at(point + by, spacing)));
        let others = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)));
        for at in [home].into_iter().chain(others.filter(|&at| at != home)) {
            let reach = best.map_or(wide, |best| best.1.min(wide));
            if at.cmplt(tile_at(point - reach, spacing)).any() || at.cmpgt(tile_at(point + reach, spacing)).any() {
                continue;
            }
            let slot = self.tile(at)?;
            let tile = &self.atlas.slots[slot as usize].tile;
            for (index, &[min, max]) in (0..).zip(&tile.reaches) {
                let (outside, least) = ((min - point.xz()).max(point.xz() - max), best.map_or(f32::MAX, |it| it.1));
                if outside.cmpgt(Vec2::splat(wide.min(least))).any() {
                    continue;
                }
                let region = &tile.regions[index as usize];
                let at = tile.nearest_in(region, region.reach, point);
                let own = score(&self.site, region, at, least)
                    .filter(|&own| own < least && at.xz().distance(point.xz()) <= wide);
                best = own.map(|own| (Spot { slot, region: index, at }, own)).or(best);
            }
        }
        Ok(best)
    }

    /// The nearest spot that a body with its feet at a point could go straight to, within so many columns.
    pub(super) fn locate(&mut self, feet: Vec3, columns: f32) -> Result<Option<Spot>, Later> {
        let (body, spacing) = (self.site.body, self.site.spacing);
        let score = |region: &Region, at: Vec3| {
            let (across, rise) = ((at - feet).xz().length(), (at.y - feet.y).abs());
            let (most, weight) = match region.class.swims() {
                true => (2.0 * spacing + body.step_height, 1.0),
                false => (1.25 * body.step_height + 0.6 * spacing + across, 2.0),
            };
            // A carrier is seldom at its other docks. As a test, this would compile to a jump on the unset part of a
            // `None`, which is harmless, but which valgrind reports in a host's program.
            let doubt = 0.1 * spacing * region.class.deck.map_or(0.0, |deck| f32::from(deck.1)).min(1.0);
            (rise <= most).then_some(across + weight * rise + doubt)
        };
        let nearest = self.best_spot(feet, columns * spacing, |_, region, at, _| score(region, at))?;
        // No wall fits between two bodies that are nearer than this.
        if nearest.is_none_or(|(_, score)| score < 0.8 * body.width) {
            return Ok(nearest.map(|found| found.0));
        }
        let waist = Vec3::Y * 0.7 * body.crouch_height;
        let in_sight = |site: &Site, at: Vec3| {
            !matches!(site.sweep(None, Shape::POINT, at + waist, feet - at, body.collides_with), Sweep::Hit(_))
        };
        let seen = |site: &Site, region: &Region, at: Vec3, least: f32| {
            score(region, at).filter(|&own| own < least && in_sight(site, at))
        };
        Ok(self.best_spot(feet, columns * spacing, seen)?.map(|found| found.0))
    }
}
