//! Firing movers and triggers, and what a trigger does when it goes off.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Event, Life, Obstacle, Simulation, State, moves::Overrides, placing::put, query_one};
use crate::{
    bodies::{Character, CharacterSettings, Effect, Firing, Mover, Trigger},
    collision::{Id, Layers},
    math::{Gaze, Pose},
    scene::Volume,
};

/// The most signals under way. Triggers that fire each other in a loop could otherwise fill all memory.
const MOST_SIGNALS: usize = 1 << 18;

/// A mover or a trigger that is to be fired at a later tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Signal {
    due: u64,
    target: Id,
    /// The character or the body that started it.
    by: Option<Id>,
}

/// Fires `target` after `delay` seconds, and never before the next tick, so that a loop cannot hang one.
pub(super) fn signal(state: &mut State, delay: f32, target: Id, by: Option<Id>) {
    let ticks = (libm::roundf(delay / state.tick_seconds) as u64).max(1);
    if state.signals.len() < MOST_SIGNALS {
        state.signals.push(Signal { due: state.tick.saturating_add(ticks), target, by });
    }
}

pub(super) fn fire_targets(state: &mut State, trigger: &Trigger, by: Option<Id>) {
    let room = MOST_SIGNALS.saturating_sub(state.signals.len());
    let targets = match trigger.firing {
        Firing::One if trigger.targets.len() > 1 => &trigger.targets[state.random.below(trigger.targets.len())..][..1],
        _ => &trigger.targets,
    };
    targets.iter().take(room).for_each(|&target| signal(state, trigger.delay, target, by));
}

pub(super) fn deliver_signals(simulation: &mut Simulation) {
    let (mut due, tick) = (std::mem::take(&mut simulation.scratch.due), simulation.state.tick);
    due.extend(simulation.state.signals.extract_if(.., |signal| signal.due <= tick));
    crate::internal::sort_by(&mut due, Ord::cmp);
    due.dedup();
    for Signal { target, by, .. } in due.drain(..) {
        match simulation.components::<(Option<&mut Mover>, Option<&mut Trigger>)>(target) {
            Some((Some(mover), _)) => {
                mover.fire();
                mover.started_by = by;
            }
            // A timer repeats by signalling itself. Any other signal starts or stops it.
            Some((None, Some(timer))) if timer.firing == Firing::Timer => {
                timer.off ^= by != Some(target);
                let (timer, state) = (timer.clone(), &mut simulation.state);
                state.signals.retain(|signal| (signal.target, signal.by) != (target, Some(target)));
                if !timer.off {
                    fire_targets(state, &timer, None);
                    signal(state, timer.wait, target, Some(target));
                }
            }
            Some((None, Some(trigger))) if trigger.toggles => trigger.off = !trigger.off,
            _ => set_off(simulation, target, by),
        }
    }
    simulation.scratch.due = due;
}

/// Sets off a trigger that a character or a rigid body is in, if it lists a layer of that one.
pub(super) fn touch(simulation: &mut Simulation, id: Id, by: Id) {
    let layers = match simulation.components::<&Obstacle>(by) {
        Some(body) => body.layers,
        None => simulation
            .components::<&Arc<CharacterSettings>>(by)
            .map_or(Layers::NONE, |own| own.layers | Layers::CHARACTER),
    };
    if simulation.components::<&Trigger>(id).is_some_and(|trigger| trigger.layers.meets(layers)) {
        set_off(simulation, id, Some(by));
    }
}

/// Makes a trigger go off, if it is ready.
fn set_off(simulation: &mut Simulation, id: Id, by: Option<Id>) {
    let Simulation { stage, world, entities, state, sets, events, .. } = simulation;
    let found = query_one::<(&mut Trigger, Option<&Pose>, Option<&Volume>)>(world, entities, id);
    let Some((trigger, pose, volume)) = found else { return };
    if !trigger.goes_off(state.tick, state.tick_seconds) {
        return;
    }
    fire_targets(state, trigger, by);
    let (effect, pose) = (trigger.effect.clone(), pose.copied().unwrap_or_default());
    let middle = volume.map_or(pose.position, |volume| volume.collider.bounds_at(pose).centre());

    #[cfg(feature = "rigid")]
    if let (Some(by), layers, false) = (by, trigger.layers, matches!(effect, Effect::Gravity(_)))
        && query_one::<&crate::bodies::RigidBody>(world, entities, by).is_some()
    {
        return super::rigid::volumes::affect(simulation, by, &effect, layers);
    }
    // These cannot fail, since the trigger has been validated.
    match (&effect, by) {
        (&Effect::Gravity(gravity), _) => return drop(simulation.set_gravity(gravity)),
        (&Effect::OwnGravity(gravity), Some(id)) => {
            return drop(simulation.set_own_gravity(id, Some(gravity)));
        }
        _ => {}
    }
    type Affected<'a> = (&'a Id, &'a mut Character, &'a Arc<CharacterSettings>, &'a mut Life, Option<&'a Overrides>);
    let found = by.and_then(|id| query_one::<Affected>(world, entities, id));
    let Some((&id, character, settings, life, overrides)) = found else { return };
    match effect {
        Effect::None | Effect::Gravity(_) | Effect::OwnGravity(_) => {}
        Effect::Push(x, y, z) => character.launch([x, y, z]),
        Effect::Throw { to, from } => {
            if let Some(&to) = to.get(state.random.below(to.len())) {
                Effect::throw(character, settings, from.unwrap_or(middle), to);
            }
        }
        Effect::Teleport { to, speed } => {
            if let Some(&to) = to.get(state.random.below(to.len())) {
                put(character, settings, life, state.built_place(stage, to, overrides), &sets.space(stage));
                sets.characters_changed = true;
                character.launch(character.orientation() * Gaze { pitch: 0.0, ..character.gaze }.forward() * speed);
                events.push(Event::Teleported { id });
            }
        }
        Effect::Hurt(damage) if state.rules.harm => life.health -= damage,
        Effect::Hurt(_) => {}
    }
}
