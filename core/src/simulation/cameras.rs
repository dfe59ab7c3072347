//! The system that moves cameras after their targets.

use std::sync::Arc;

use hecs::{Entity, EntityRef, Or};
use serde::{Deserialize, Serialize};

use super::{Follows, Life, Obstacle, Refusal, Simulation, find, refusal::bad, workers::Batch};
use crate::{
    bodies::{Character, CharacterSettings, tilted_to},
    cameras::{Camera, Target, update_camera},
    collision::{Id, SolidId, Velocity},
    internal::with,
    math::{Gaze, Pose},
};

/// How a camera looks at what has no gaze of its own.
const FROM_ABOVE: Gaze = Gaze { yaw: 0.0, pitch: -20.0 };

/// The components of anything that a camera can follow.
pub(super) type Placed<'a> = Or<&'a Character, &'a Pose>;

/// The second entity that a camera keeps in its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LockedOn(pub Id);

impl Simulation {
    pub(super) fn lock_on(&mut self, id: Id, other: Option<Id>) -> Result<(), Refusal> {
        other.map_or(Ok(()), |other| self.require::<Placed>(other).map(drop))?;
        let (camera, _, &Follows(target)) = self.require::<(Entity, &Camera, &Follows)>(id)?;
        match other {
            Some(other) if other == target => return Err(bad("a camera cannot lock on to what it follows")),
            Some(other) => _ = self.world.insert_one(camera, LockedOn(other)),
            None => _ = self.world.remove_one::<LockedOn>(camera),
        }
        Ok(())
    }
}

pub(super) fn advance(simulation: &mut Simulation) {
    update(simulation, None);
}

/// Moves every camera on by a tick, or else `only` one.
pub(super) fn update(simulation: &mut Simulation, only: Option<Entity>) {
    let Simulation { stage, world, entities, sets, scratch, state, workers, .. } = simulation;
    // Targets are gathered first, by each camera's slot, since a view of them for all threads would allocate.
    let (space, targets) = (sets.space(stage), &mut scratch.camera_targets);
    for (entity, camera, &Follows(id), lock) in &mut world.query::<(Entity, &Camera, &Follows, Option<&LockedOn>)>() {
        let target_of = |id: Id| {
            let entity = find(entities, id)?;
            let target = match world.query_one::<(&Character, &Arc<CharacterSettings>, &Life)>(entity).get() {
                Ok((character, settings, life)) => with!(Target::of(character, settings), teleported = life.teleported),
                Err(_) => {
                    let target = target_at_middle(world.entity(entity).ok()?)?;
                    let up = state.up_at(target.centre, None).and_then(glam::Vec3::try_normalize);
                    let last = camera.orientation();
                    with!(target, orientation = up.map_or(last, |up| tilted_to(last, up, camera.gaze().yaw)))
                }
            };
            Some(with!(target, solid = Some(SolidId::Entity(id))))
        };
        let slot = entity.id() as usize;
        targets.resize(targets.len().max(slot + 1), None);
        let other = lock.and_then(|lock| target_of(lock.0)).map(|other| other.centre);
        targets[slot] = target_of(id).map(|target| with!(target, other = other));
    }
    workers.for_each::<hecs::With<(Entity, &mut Camera), &Follows>>(world, Batch::Small, |(entity, camera)| {
        let Some(target) = targets[entity.id() as usize].filter(|_| only.is_none_or(|only| only == entity)) else {
            return;
        };
        update_camera(camera, &target, &space, state.tick_seconds);
    });
}

/// The middle of anything with a pose. Its own turning is left out, or the view would tumble with a ball.
fn target_at_middle(entity: EntityRef) -> Option<Target> {
    let own_middle = entity.get::<&Obstacle>().map(|solid| solid.collider.bounds().centre()).unwrap_or_default();
    let middle = entity.get::<&Pose>()?.to_world(own_middle);
    let velocity = entity.get::<&Velocity>().map(|velocity| velocity.linear).unwrap_or_default();
    Some(with!(Target::new(middle, middle, FROM_ABOVE), velocity = velocity))
}
