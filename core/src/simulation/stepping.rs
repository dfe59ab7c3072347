//! A tick in parts, for a host whose own loop says when each character moves.

use std::sync::Arc;

use super::{
    Refusal, Simulation, animation, characters, crowding,
    movers::{self, Pinning},
    refusal::bad,
    required, rules,
};
use crate::{
    bodies::{Character, CharacterSettings, Moved, limits},
    collision::{Id, Layers},
};

impl Simulation {
    /// Runs the part of a tick of `seconds` that comes before the characters' own moves: solids move, and carry and push
    /// them. An added solid does not stop for one whom it pins, whose next move says that it is crushed.
    ///
    /// With [`Self::step_character`] it takes the place of [`Self::step`]. Neither is recorded, or runs your systems,
    /// minds or cameras. A [history](Self::keep_history) counts from the start of this call.
    pub fn step_solids(&mut self, seconds: f32) -> Result<(), Refusal> {
        self.lasting(seconds, |simulation| {
            simulation.remember_characters();
            simulation.state.tick += 1;
            required::add_missing(simulation);
            simulation.move_solids(Pinning::Crushes);
            movers::report_arrivals(simulation);
            for index in 0..simulation.scratch.movers.displaced.len() {
                let (id, entity, _) = simulation.scratch.movers.displaced[index];
                simulation.index_entity(id, entity);
            }
            Ok(())
        })
    }

    /// Lets every mind set its character's intent and gaze for the next `seconds`, as it does in a whole tick. Call it
    /// once after [`Self::step_solids`]. [`Self::events`] then has only the minds'.
    pub fn step_minds(&mut self, seconds: f32) -> Result<(), Refusal> {
        self.lasting(seconds, |simulation| {
            simulation.notice_changes();
            super::minds::advance(simulation);
            Ok(())
        })
    }

    /// Lets the characters who press the same way yield a little, by the intents and drives that they have now, as they do
    /// in a whole tick before their own moves. Gives whether any may have been moved.
    pub fn step_crowds(&mut self, seconds: f32) -> Result<bool, Refusal> {
        self.lasting(seconds, |simulation| {
            let mut all = simulation.world.query_mut::<(&Character, &Arc<CharacterSettings>)>().into_iter();
            if !all.any(|(own, settings)| settings.layers != Layers::NONE && crowding::is_held_up(own, settings)) {
                return Ok(false);
            }
            simulation.notice_changes();
            Ok(characters::index_and_give_way(simulation))
        })
    }

    /// The characters that solids may have carried or pushed in the last tick, in no fixed order.
    pub fn carried(&self) -> impl Iterator<Item = Id> {
        self.scratch.movers.displaced.iter().map(|&(id, ..)| id)
    }

    /// Moves one character now, for `seconds`, to the same bits as a whole tick would. [`Self::events`] then has only
    /// what befell it.
    pub fn step_character(&mut self, id: Id, seconds: f32) -> Result<Moved, Refusal> {
        self.lasting(seconds, |simulation| {
            simulation.notice_changes();
            let entity = simulation.entity(id).ok_or(Refusal::NoSuchEntity(id))?;
            let (moved, is_eventful) =
                characters::advance_alone(simulation, entity).ok_or(Refusal::NoSuchEntity(id))?;
            if is_eventful {
                rules::apply_to(simulation, id, entity);
            }
            if !crate::LEAN {
                animation::advance_alone(simulation, id);
            }
            Ok(moved)
        })
    }

    fn lasting<T>(&mut self, seconds: f32, part: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        limits::within("seconds", seconds, 1e-6..=1.0).map_err(bad)?;
        self.events.clear();
        self.early_events.clear();
        let usual = std::mem::replace(&mut self.state.tick_seconds, seconds);
        let result = part(self);
        self.state.tick_seconds = usual;
        result
    }
}
