//! Being carried and pushed, and getting out of solids.

use std::ops::Range;

use glam::Vec3;

use super::{Character, CharacterSettings, Mode, find_room, slide::Body};
use crate::bodies::Probes;
use crate::collision::{Filter, GAP, Layers, Overlap, Query, Shape, SolidId, Sweep, several::sweep_past};
use crate::math::rounding;

/// What yields when it overlaps a character, and so never crushes one.
pub(super) const SOFT: Layers = Layers::CHARACTER.with(Layers::BODY);
/// Metres below a place within which it must have a floor, if a character is to go down through a solid to it.
const DEEPEST_FLOOR: f32 = 100.0;
const MOST_PUSHES: usize = 8;
/// Metres of rounding, met 512 m from the origin, that are enough of the gap to put a hull just inside a solid.
const COARSE: f32 = GAP / 32.0;

/// Ends a tick far from the origin, or in a tilted frame, by making sure that the hull is free. If it is wedged, it goes
/// back to `start`: its centre before the tick, and whether it was crouched.
#[inline]
pub(super) fn undo_rounding(
    character: &mut Character,
    start: (Vec3, bool),
    settings: &CharacterSettings,
    world: &dyn Query,
) {
    // Turning keeps no gap, so the least rounding matters to one that is tilted.
    let is_at_risk = rounding(character.centre) > COARSE || !character.is_upright();
    if is_at_risk && character.mode != Mode::NoClip && matches!(settings.probes, Probes::Off) {
        (character.centre, character.crouched) =
            find_room(character, settings, world).map_or(start, |centre| (centre, character.crouched));
    }
}

impl<Q: Query + ?Sized> Body<'_, Q> {
    /// The same hull, ignoring some layers.
    #[inline(always)]
    pub fn without(mut self, layers: Layers) -> Self {
        self.filter.layers = self.filter.layers.without(layers);
        self
    }

    fn filtered(&self, filter: Filter<'static>) -> Self {
        let mut body = *self;
        body.filter = filter;
        body
    }

    pub fn ride(&self, character: &Character, carried: Vec3) -> Result<Vec3, SolidId> {
        let (hard, mut at) = (self.without(SOFT), character.centre);
        if let Some(floor) = character.carrier().filter(|_| carried != Vec3::ZERO) {
            // The floor has moved already, so it may be in the way of the very motion that follows it.
            let past_floor = hard.filtered(hard.filter.ignoring(floor));
            at = past_floor.slide(past_floor.push_out(at)?, carried, None, false).at;
        }
        hard.push_out(at)
    }

    /// The nearest free place that can be reached without crossing anything, or the solid that there is no leaving.
    pub fn push_out(&self, mut at: Vec3) -> Result<Vec3, SolidId> {
        let mut first = None;
        for _ in 0..MOST_PUSHES {
            let Some(overlap) = self.world.overlap(self.shape, at, self.filter) else { return Ok(at) };
            let pusher = *first.get_or_insert(overlap.solid);
            at = self.shove(at, &overlap, overlap.depth + GAP).ok_or(pusher)?;
        }
        self.world.overlap(self.shape, at, self.filter).map_or(Ok(at), |overlap| Err(first.unwrap_or(overlap.solid)))
    }

    /// Gains `distance` metres along an overlap's normal, sliding on what else is there. `None` if that pins it.
    pub fn shove(&self, mut at: Vec3, overlap: &Overlap, mut distance: f32) -> Option<Vec3> {
        let others = self.filtered(self.filter.ignoring(overlap.solid));
        let (mut way, mut last_wall) = (overlap.normal, None::<Vec3>);
        for _ in 0..3 {
            let motion = way * (distance / way.dot(overlap.normal));
            let sweep = others.sweep(at, motion);
            // The hull cannot be swept against a solid that it is in, which may be a whole mesh, so there only its centre
            // is kept from crossing anything.
            let free = if let Sweep::Hit(hit) = sweep { motion * hit.fraction } else { motion };
            if self.crosses(at, free) {
                return None;
            }
            let Sweep::Hit(hit) = sweep else { return Some(at + motion) };
            (at, distance) = (at + motion * hit.fraction, distance * (1.0 - hit.fraction));
            if distance < 0.9 * GAP {
                return Some(at);
            }
            way = match last_wall.replace(hit.normal) {
                None => overlap.normal.reject_from_normalized(hit.normal),
                Some(wall) => overlap.normal.project_onto_normalized(wall.cross(hit.normal).normalize_or_zero()),
            };
            // Squeezed at under 15 degrees, it would be shot out sideways.
            if way.dot(overlap.normal) < 0.07 {
                break;
            }
        }
        None
    }

    /// Moves `distance` metres out of a character or a rigid body. If a wall blocks the way out of a character, it
    /// moves along the wall, since the other may be in the same place and blocked too.
    #[cold]
    pub fn part(&self, at: Vec3, overlap: &Overlap, distance: f32) -> Vec3 {
        let go = |way: Vec3| at + way * distance * self.sweep(at, way * distance).fraction();
        let wall = match self.sweep(at, overlap.normal * distance) {
            Sweep::Hit(hit) if hit.fraction < 0.5 && overlap.layers.meets(Layers::CHARACTER) => hit.normal,
            _ => return go(overlap.normal),
        };
        let along = wall.cross(Vec3::Y).normalize_or_zero();
        let along = if along.dot(overlap.normal) < 0.0 { -along } else { along };
        let (ahead, aside) = (go(overlap.normal), go(along));
        let aside =
            if aside.distance(at) < distance / 2.0 && along.dot(overlap.normal) < 0.2 { go(-along) } else { aside };
        if aside.distance(at) > ahead.distance(at) { aside } else { ahead }
    }

    /// Any free place nearby.
    pub fn escape(&self, at: Vec3) -> Option<Vec3> {
        // Deep in a level, the way out may lead through more of its solids.
        let is_buried = || {
            let around = self.world.overlap(Shape::POINT, at, self.filter);
            around.is_some_and(|overlap| !matches!(overlap.solid, SolidId::Entity(_)))
        };
        let near = self.push_out(at).ok().or_else(|| self.room_near(at, 0..6, None)).or_else(|| self.wriggle(at));
        // Under a floor there is room too, so it looks further, then upwards, and last of all downwards.
        let searches = [(6..8, None), (0..8, Some(0.9)), (0..7, Some(0.0)), (0..6, Some(-1.0))];
        near.or_else(|| {
            is_buried().then(|| {
                searches.into_iter().find_map(|(distances, crossing)| self.room_near(at, distances, crossing))
            })?
        })
    }

    /// Whether its centre would go into anything but what it is in already.
    fn crosses(&self, at: Vec3, motion: Vec3) -> bool {
        let is_inside = &mut |sweep: &Sweep, _: Filter| matches!(sweep, Sweep::Inside(_));
        matches!(sweep_past(self.world, (Shape::POINT, at, motion), self.filter, is_inside), Sweep::Hit(_))
    }

    /// Works its way out of a sharp corner by small moves from side to side. Its centre crosses nothing.
    fn wriggle(&self, start: Vec3) -> Option<Vec3> {
        const MOST_MOVES: usize = 256;
        let (mut at, furthest) = (start, 4.0 * self.shape.half().max_element());
        for _ in 0..MOST_MOVES {
            let Some(overlap) = self.world.overlap(self.shape, at, self.filter) else { return Some(at) };
            let motion = overlap.normal * (overlap.depth + 2.0 * GAP);
            at += match self.world.ray(at, motion, self.filter) {
                Sweep::Clear => motion,
                Sweep::Hit(hit) => motion * (0.9 * hit.fraction),
                Sweep::Inside(_) => return None,
            };
            if at.distance(start) > furthest {
                break;
            }
        }
        None
    }

    /// Searches outwards for room at some of eight distances, when pushing has failed. With a `crossing`, it may go
    /// through solids in the directions that rise by at least that sine, but never down to where there is no floor.
    fn room_near(&self, at: Vec3, distances: Range<usize>, crossing: Option<f32>) -> Option<Vec3> {
        let size = match self.shape {
            Shape::Tilted { radius, axis } => radius + axis.length(),
            shape => shape.half().max_element(),
        };
        let ways = || (1..27).map(|n| Vec3::from_array([n % 3, n / 9, n / 3 % 3].map(|i| [0.0, 1.0, -1.0][i])));
        let ways = || ways().filter(|&way| crossing.is_none_or(|least| way.y >= least * way.length()));
        let parts = &[0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 3.0, 4.5][distances];
        let free = |offset: &Vec3| {
            self.world.overlap(self.shape, at + *offset, self.filter).is_none()
                && match crossing {
                    Some(_) => offset.y >= 0.0 || self.crosses(at + *offset, Vec3::NEG_Y * DEEPEST_FLOOR),
                    None => !self.crosses(at, *offset),
                }
        };
        parts.iter().flat_map(|&part| ways().map(move |way| way * part * size)).find(free).map(|offset| at + offset)
    }
}
