//! The system that moves cameras after their targets.

use std::sync::Arc;

use hecs::{Entity, EntityRef, Or};
use serde::{Deserialize, Serialize};

use super::{Follows, Life, Obstacle, Refusal, Simulation, find, refusal::bad, workers::Batch};
use crate::{
    bodies::{Character, CharacterSettings, RigidBody, SettingError, tilted_to},
    cameras::{Camera, Group, GroupMember, Target, update_camera},
    collision::{Id, SolidId, Velocity},
    internal::with,
    math::{Gaze, Pose},
    scene::SceneCamera,
};

/// How a camera looks at what has no gaze of its own.
const FROM_ABOVE: Gaze = Gaze { yaw: 0.0, pitch: -20.0 };

/// The components of anything that a camera can follow.
pub(super) type Placed<'a> = Or<&'a Character, &'a Pose>;

/// The second entity that a camera keeps in its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LockedOn(pub Id);

/// The others that a camera keeps in its picture, with their weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Filmed(pub Arc<[(Id, f32)]>);

impl Filmed {
    pub fn validate(&self) -> Result<(), SettingError> {
        SceneCamera::check_weights(self.0.iter().map(|member| member.1))
    }
}

impl Simulation {
    /// What the player of a camera would lock on to now: one that is near and in sight, `among` some entities, or else
    /// among the characters and rigid bodies.
    pub fn choose_lock(&self, camera: Id, among: Option<&[Id]>) -> Option<Id> {
        let camera = self.world.get::<&Camera>(self.entity(camera)?).ok()?;
        let mut usual = self.world.query::<hecs::With<&Id, Or<&Character, &RigidBody>>>();
        let usual = among.is_none().then(|| usual.iter()).into_iter().flatten();
        let middles = among.unwrap_or_default().iter().chain(usual).filter_map(|&id| {
            let entity = self.world.entity(self.entity(id)?).ok()?;
            let middle =
                entity.get::<&Character>().map(|it| it.centre).or_else(|| Some(target_at_middle(entity)?.centre));
            Some((SolidId::Entity(id), middle?))
        });
        if let SolidId::Entity(id) = camera.choose_lock(&self.space(), middles)? { Some(id) } else { None }
    }

    pub(super) fn set_group(&mut self, id: Id, members: &[(Id, f32)]) -> Result<(), Refusal> {
        let filmed = Filmed(members.into());
        filmed.validate().map_err(bad)?;
        members.iter().try_for_each(|member| self.require::<Placed>(member.0).map(drop))?;
        let (camera, _) = self.require::<(Entity, &Camera)>(id)?;
        if members.is_empty() {
            _ = self.world.remove_one::<Filmed>(camera)
        } else {
            super::insert(&mut self.world, camera, filmed)
        }
        Ok(())
    }

    pub(super) fn lock_on(&mut self, id: Id, other: Option<Id>) -> Result<(), Refusal> {
        other.map_or(Ok(()), |other| self.require::<Placed>(other).map(drop))?;
        let (camera, _, &Follows(target)) = self.require::<(Entity, &Camera, &Follows)>(id)?;
        match other {
            Some(other) if other == target => return Err(bad("a camera cannot lock on to what it follows")),
            Some(other) => super::insert(&mut self.world, camera, LockedOn(other)),
            None => _ = self.world.remove_one::<LockedOn>(camera),
        }
        Ok(())
    }
}

/// Moves every camera on by a tick, or else `only` one.
pub(super) fn update(simulation: &mut Simulation, only: Option<Entity>) {
    let Simulation { stage, world, entities, sets, scratch, state, workers, .. } = simulation;
    // Targets are gathered first, by each camera's slot, since a view of them for all threads would allocate.
    let (space, targets) = (sets.space(stage), &mut scratch.camera_targets);
    type Filming<'a> = (Entity, &'a Camera, &'a Follows, Option<&'a LockedOn>, Option<&'a Filmed>);
    let mut unlocked = Vec::new();
    for (entity, camera, &Follows(id), lock, filmed) in &mut world.query::<Filming>() {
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
        let (target, other) = (target_of(id), lock.and_then(|lock| target_of(lock.0)));
        // One who is put far away, as by a respawn, has gone as much as one who is removed.
        let is_far =
            |one: &Target| target.is_some_and(|it| it.centre.distance(one.centre) > camera.settings.lock.reach);
        let other = other.filter(|other| !(other.teleported && is_far(other))).map(|other| other.centre);
        unlocked.extend(lock.filter(|_| other.is_none()).map(|_| entity));
        let group = filmed.and_then(|Filmed(members)| {
            let own = members.iter().all(|member| member.0 != id).then_some((id, 1.0));
            Group::of(members.iter().copied().chain(own).filter_map(|(id, weight)| {
                let radius = radius_of(world.entity(find(entities, id)?).ok()?);
                Some(GroupMember { at: target_of(id)?.centre, radius, weight })
            }))
        });
        targets[slot] = target.map(|target| with!(target, other = other, group = group));
    }
    unlocked.into_iter().for_each(|camera| _ = world.remove_one::<LockedOn>(camera));
    workers.for_each::<hecs::With<(Entity, &mut Camera), &Follows>>(world, Batch::Small, |(entity, camera)| {
        let Some(target) = targets[entity.id() as usize].filter(|_| only.is_none_or(|only| only == entity)) else {
            return;
        };
        update_camera(camera, &target, &space, state.tick_seconds);
    });
}

/// Metres from the middle of a character or a solid to its furthest point.
fn radius_of(entity: EntityRef) -> f32 {
    let hull = entity.get::<&Arc<CharacterSettings>>().map(|settings| settings.shape(false).half());
    let solid = || entity.get::<&Obstacle>().map(|solid| solid.collider.bounds().size().max(glam::Vec3::ZERO) / 2.0);
    hull.or_else(solid).map_or(0.0, glam::Vec3::length)
}

/// The middle of anything with a pose. Its own turning is left out, or the view would tumble with a ball.
fn target_at_middle(entity: EntityRef) -> Option<Target> {
    let own_middle = entity.get::<&Obstacle>().map(|solid| solid.collider.bounds().centre()).unwrap_or_default();
    let middle = entity.get::<&Pose>()?.to_world(own_middle);
    let velocity = entity.get::<&Velocity>().map(|velocity| velocity.linear).unwrap_or_default();
    Some(with!(Target::new(middle, middle, FROM_ABOVE), velocity = velocity))
}
