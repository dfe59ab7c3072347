//! How far from the origin characters work.

use super::{Event, Simulation};
use crate::{
    bodies::{Character, Mode},
    collision::Id,
};

/// Metres within which the gap that sweeps keep is at least four steps of a 32-bit position.
const FURTHEST: f32 = 16_384.0;
/// Metres of range for each second of a tick. At the edge, a tick's walk is some forty steps of a position.
const PER_SECOND: f32 = 1_048_576.0;

impl Simulation {
    /// Metres from the origin, along any axis, within which characters work at this tick rate. Further out they may
    /// stick, and [`Event::OutOfRange`] says so.
    pub fn range(&self) -> f32 {
        (PER_SECOND * self.state.tick_seconds).min(FURTHEST)
    }

    /// If a character was reported out of range in the last tick, the cause and the cure.
    pub fn range_warning(&self) -> Option<String> {
        let (id, range) = self.events.iter().find_map(|event| match *event {
            Event::OutOfRange { id, range } => Some((id.0, range)),
            _ => None,
        })?;
        let (rate, other_cure) =
            (1.0 / self.state.tick_seconds, if range < FURTHEST { ", or lower the tick rate" } else { "" });
        Some(format!(
            "character {id} is over {range:.0} m from the origin, where positions are too coarse for {rate:.0} ticks a \
            second, so it may stick; move the level nearer to the origin{other_cure}"
        ))
    }
}

/// Looks in the first tick, and then once a second.
pub(super) fn report(simulation: &mut Simulation) {
    let (range, ticks) = (simulation.range(), (1.0 / simulation.state.tick_seconds) as u64);
    // The tick is zero if a system has just restored the start.
    if simulation.state.tick.wrapping_sub(1).is_multiple_of(ticks.max(1)) {
        let all = simulation.world.query_mut::<(&Id, &Character)>().into_iter();
        let beyond = all.filter(|(_, it)| it.mode != Mode::NoClip && it.centre.abs().max_element() > range);
        simulation.events.extend(beyond.map(|(&id, _)| id).min().map(|id| Event::OutOfRange { id, range }));
    }
}
