//! Where characters were in recent ticks, for lag compensation.

use std::{collections::VecDeque, sync::Arc};

use glam::{DVec3, Vec3};

use super::{Life, Refusal, Simulation, refusal::bad, sets::shown_layers};
use crate::{
    bodies::{Character, CharacterSettings},
    collision::{Filter, GAP, Id, Layers, Member, Query, Shape, Space, Sweep},
    math::Bounds,
};

/// The most ticks that can be kept.
const MOST_TICKS: u32 = 1000;

#[derive(Clone, Copy, Debug)]
struct Hull {
    id: Id,
    layers: Layers,
    shape: Shape,
    centre: Vec3,
    teleports: u32,
}

/// The characters after one tick, in order of id.
#[derive(Clone, Debug, Default)]
struct Moment {
    origin: DVec3,
    hulls: Vec<Hull>,
}

/// Checkpoints share its moments. No tick reads it, so it is in no save and no hash.
#[derive(Clone, Default)]
pub(super) struct History {
    /// How many ticks back it reaches, once those have run.
    ticks: u32,
    /// The newest first.
    moments: VecDeque<Arc<Moment>>,
}

/// A simulation's space with the characters as they were. All else is as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    space: Space<'a>,
    origin: DVec3,
    /// The ticks after and before, and the part of the way from the one back to the other.
    between: Option<(&'a Moment, &'a Moment, f32)>,
}

impl Simulation {
    /// From now on keeps the characters' hulls for up to 1,000 ticks, for [`Self::space_ago`]. Zero keeps none.
    pub fn keep_history(&mut self, ticks: u32) -> Result<(), Refusal> {
        if ticks > MOST_TICKS {
            return Err(bad(format_args!("a history holds at most {MOST_TICKS} ticks, not {ticks}")));
        }
        self.history.ticks = ticks;
        self.take_history(&self.history.clone());
        Ok(())
    }

    /// [`Self::space`] with the characters as they were some ticks ago, or between two ticks, as a client saw them.
    ///
    /// It is refused for more ticks than [are kept](Self::keep_history). Just after that call, or after a load, the oldest
    /// that there is stands for those before it.
    #[doc(alias("rewind", "lag_compensation"))]
    pub fn space_ago(&self, ticks: f32) -> Result<Past<'_>, Refusal> {
        let History { ticks: kept, ref moments } = self.history;
        if !(0.0..=kept as f32).contains(&ticks) {
            return Err(bad(format_args!("the history reaches back from 0 to {kept} ticks, not {ticks}")));
        }
        let moment = |ago: usize| moments.get(ago).or(moments.back()).filter(|_| ticks > 0.0);
        let between = moment(ticks as usize).zip(moment(ticks as usize + 1));
        Ok(Past {
            space: if between.is_some() { self.sets.solid_space(&self.stage) } else { self.space() },
            origin: self.origin(),
            between: between.map(|(after, before)| (&**after, &**before, ticks - ticks as usize as f32)),
        })
    }

    /// Takes as much of another history as this one keeps.
    pub(super) fn take_history(&mut self, other: &History) {
        let ticks = self.history.ticks as usize;
        self.history.moments.clone_from(&other.moments);
        self.history.moments.truncate(ticks + usize::from(ticks > 0));
        if self.history.moments.is_empty() {
            self.remember_characters();
        }
    }

    pub(super) fn remember_characters(&mut self) {
        let Self { world, history, scratch, state, .. } = self;
        if history.ticks == 0 {
            return;
        }
        let oldest = (history.moments.len() > history.ticks as usize).then(|| history.moments.pop_back()).flatten();
        let mut newest = oldest.filter(|moment| Arc::strong_count(moment) == 1).unwrap_or_default();
        let Some(Moment { origin, hulls }) = Arc::get_mut(&mut newest) else { return };
        let in_order = &mut scratch.in_order;
        in_order.clear();
        in_order.extend(world.query_mut::<(&Id, hecs::Entity, &Character)>().into_iter().map(|(&id, it, _)| (id, it)));
        super::sort_by_id(in_order);
        *origin = state.origin.into();
        hulls.clear();
        for &(id, entity) in &*in_order {
            if let Ok((character, settings, life)) =
                world.query_one_mut::<(&Character, &Arc<CharacterSettings>, &Life)>(entity)
            {
                let (layers, shape) = (shown_layers(character, settings), character.shape(settings));
                hulls.push(Hull { id, layers, shape, centre: character.centre, teleports: life.teleports });
            }
        }
        history.moments.push_front(newest);
    }
}

impl Past<'_> {
    fn each_character(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, visit: &mut dyn FnMut(Sweep)) {
        let Some((after, before, part)) = self.between else { return };
        let way = Bounds::of([from, from + motion]).grown(shape.half() + 2.0 * GAP);
        let [after_shift, before_shift] = [after, before].map(|moment| (moment.origin - self.origin).as_vec3());
        let mut earlier = before.hulls.iter().peekable();
        for hull in after.hulls.iter().filter(|hull| hull.layers.meets(filter.layers)) {
            while earlier.next_if(|was| was.id < hull.id).is_some() {}
            let (mut nearer, mut centre) = (hull, hull.centre + after_shift);
            // Nobody was ever seen half way through a teleport.
            if let Some(&was) = earlier.peek().filter(|was| (was.id, was.teleports) == (hull.id, hull.teleports)) {
                (nearer, centre) = (if part > 0.5 { was } else { hull }, centre.lerp(was.centre + before_shift, part));
            }
            if Bounds::around(centre, nearer.shape.half()).touches(way) {
                match Member::upright(hull.id, hull.layers, nearer.shape, centre).sweep(shape, from, motion, filter) {
                    Sweep::Clear => {}
                    met => visit(met),
                }
            }
        }
    }
}

impl Query for Past<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut first = self.space.sweep(shape, from, motion, filter);
        self.each_character(shape, from, motion, filter, &mut |met| {
            if met.order(&first).is_lt() {
                first = met;
            }
        });
        first
    }

    fn each_met(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, visit: &mut dyn FnMut(Sweep)) {
        self.space.each_met(shape, from, motion, filter, visit);
        self.each_character(shape, from, motion, filter, visit);
    }
}
