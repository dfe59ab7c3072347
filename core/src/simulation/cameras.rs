//! The system that moves cameras after their targets.

use std::sync::Arc;

use super::{Follows, Life, Simulation, find};
use crate::{
    bodies::{Character, CharacterSettings},
    cameras::{Camera, Target, update_camera},
    collision::SolidId,
};

pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { stage, world, entities, sets, state, workers, .. } = simulation;
    let (space, targets) = (sets.space(stage), world.view::<(&Character, &Arc<CharacterSettings>, &Life)>());
    workers.for_each::<(&mut Camera, &Follows)>(world, |(camera, &Follows(id))| {
        let Some((character, settings, life)) = find(entities, id).and_then(|entity| targets.get(entity)) else {
            return;
        };
        let target =
            Target { teleported: life.teleported, solid: Some(SolidId::Entity(id)), ..Target::of(character, settings) };
        update_camera(camera, &target, &space, state.tick_seconds);
    });
}
