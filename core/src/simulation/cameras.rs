//! The system that moves cameras after their targets.

use std::sync::Arc;

use hecs::Entity;

use super::{Follows, Life, Simulation, find, workers::Batch};
use crate::{
    bodies::{Character, CharacterSettings},
    cameras::{Camera, Target, update_camera},
    collision::SolidId,
    internal::with,
};

pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { stage, world, entities, sets, scratch, state, workers, .. } = simulation;
    // Targets are gathered first, by each camera's slot, since a view of them for all threads would allocate.
    let (space, targets) = (sets.space(stage), &mut scratch.camera_targets);
    for (camera, &Follows(id)) in &mut world.query::<(Entity, &Follows)>() {
        let slot = camera.id() as usize;
        targets.resize(targets.len().max(slot + 1), None);
        targets[slot] = find(entities, id).and_then(|entity| {
            let mut query = world.query_one::<(&Character, &Arc<CharacterSettings>, &Life)>(entity);
            let (character, settings, life) = query.get().ok()?;
            Some(with!(
                Target::of(character, settings),
                teleported = life.teleported,
                solid = Some(SolidId::Entity(id))
            ))
        });
    }
    workers.for_each::<hecs::With<(Entity, &mut Camera), &Follows>>(world, Batch::Small, |(entity, camera)| {
        let Some(target) = targets[entity.id() as usize] else { return };
        update_camera(camera, &target, &space, state.tick_seconds);
    });
}
