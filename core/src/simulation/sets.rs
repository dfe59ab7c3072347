//! The collision sets of the entities. They follow from the state, and are kept up one entity at a time, so that adding or
//! removing one costs about the same in any world.

use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::AtomicBool},
};

use glam::Vec3;
use hecs::{Entity, EntityRef, Or, Satisfies, World};

use super::{Name, Obstacle, Simulation, characters, find, moves::ContactFilter, surveying::Changes};
use crate::{
    bodies::{Character, CharacterSettings, Mode, Mover, RigidBody, Trigger},
    collision::{Collider, DynamicSet, Id, Layers, Member, Query, Space, Velocity},
    level::ShapeBudget,
    math::{Bounds, Pose},
    scene::{Stage, Volume},
};

/// Metres that a character may go, outside a whole tick, before its place in the set's index changes.
const SLACK: f32 = 0.5;

#[derive(Default)]
pub(super) struct Sets {
    /// Movers, rigid bodies, and the added solids that move.
    pub obstacles: DynamicSet,
    /// The added solids that do not, which no tick visits. Which set holds a solid depends on the state alone.
    pub resting: DynamicSet,
    pub characters: DynamicSet,
    pub volumes: DynamicSet,
    /// Where those that were carried in this tick came from, in order of id.
    pub volume_starts: Vec<(Id, Pose)>,
    /// The most metres that the bounds of one of those went.
    pub volume_travel: f32,
    /// Any obstacle or volume may have been changed otherwise than the sets say.
    pub obstacles_changed: bool,
    /// Where the resting solids have changed, and whether anything else that routes know may have.
    pub changes: Changes,
    pub devices_changed: bool,
    /// Any character may have been changed otherwise than its set says.
    pub characters_changed: bool,
    /// The host has borrowed the world since the last tick, through which it can set a pose.
    pub lent: AtomicBool,
    /// The host's own geometry, and the height that it reaches down to.
    pub ground: Option<(Arc<dyn Query + Send + Sync>, f32)>,
    /// The box that things can fall out of.
    pub kill_box: Option<Bounds>,
    pub contact_filter: Option<ContactFilter>,
    /// Counted when a command first needs them.
    tallies: Option<Tallies>,
}

/// What commands need to know of all entities together.
#[derive(Default)]
pub(super) struct Tallies {
    /// Of the obstacles that are not chunks.
    pub shapes: ShapeBudget,
    /// The movers and triggers, by their names in lower case.
    pub devices: BTreeSet<(String, Id)>,
}

impl Tallies {
    /// Counts an entity in, or out.
    fn count(&mut self, id: Id, entity: EntityRef, is_added: bool) {
        match entity.get::<&Obstacle>().filter(|obstacle| obstacle.chunk.is_none()) {
            Some(obstacle) if is_added => _ = self.shapes.add_collider(&obstacle.collider),
            Some(obstacle) => self.shapes.remove_collider(&obstacle.collider),
            None => {}
        }
        if let Some(name) = entity.get::<&Name>().filter(|_| entity.has::<Mover>() || entity.has::<Trigger>()) {
            let device = (name.0.to_lowercase(), id);
            _ = if is_added { self.devices.insert(device) } else { self.devices.remove(&device) };
        }
    }
}

/// An obstacle, and whether it moves of itself.
type Solid<'a> = (&'a Obstacle, &'a Pose, &'a Velocity, Satisfies<Or<&'a Mover, &'a RigidBody>>);

impl Sets {
    #[inline]
    pub fn space<'a>(&'a self, stage: &'a Stage) -> Space<'a> {
        self.solid_space(stage).with_characters(&self.characters)
    }

    /// Without the characters.
    #[inline]
    pub fn solid_space<'a>(&'a self, stage: &'a Stage) -> Space<'a> {
        self.ground_with(stage, &self.obstacles)
    }

    /// All that is still, and only these obstacles.
    #[inline]
    pub fn ground_with<'a>(&'a self, stage: &'a Stage, obstacles: &'a DynamicSet) -> Space<'a> {
        let space = Space::new(stage.level().solids(), obstacles).with_resting(&self.resting);
        space.with_ground(self.ground.as_ref().map(|(own, _)| &**own))
    }

    /// Shows an obstacle as the last tick left it.
    pub fn put_obstacle(
        &mut self,
        id: Id,
        (obstacle, pose, velocity, moves_itself): (&Obstacle, &Pose, &Velocity, bool),
    ) {
        let Obstacle { collider, layers, before, after, .. } = obstacle;
        let rests = !moves_itself && before == after && after == pose && *velocity == Velocity::default();
        self.note_resting(id, rests.then_some((*layers, collider, *after)));
        let (own, other) =
            if rests { (&mut self.resting, &mut self.obstacles) } else { (&mut self.obstacles, &mut self.resting) };
        let count = own.members().len();
        own.put(id, *layers, collider, *after, *velocity);
        if own.members().len() > count {
            other.remove(id);
        }
    }

    /// Tells routes of a solid that is about to rest so, or no longer to.
    #[inline]
    fn note_resting(&mut self, id: Id, now: Option<(Layers, &Arc<Collider>, Pose)>) {
        if crate::LEAN {
            return;
        }
        match (self.resting.get(id).and_then(Member::collider), now) {
            (Some(was), Some(now))
                if (was.0, was.2) == (now.0, now.2) && (Arc::ptr_eq(was.1, now.1) || was.1 == now.1) => {}
            (was, now) => {
                for (_, collider, pose) in was.into_iter().chain(now) {
                    self.changes.add(collider.bounds_at(pose));
                }
                if let Some((was, _)) = was.zip(now).filter(|(was, now)| !Arc::ptr_eq(was.1, now.1) && was.1 != now.1) {
                    self.changes.add_unstamped(was.1.bounds_at(was.2));
                }
            }
        }
    }

    pub fn put_volume(&mut self, id: Id, volume: &Volume, pose: &Pose) {
        self.volumes.put(id, Layers::TRIGGER, &volume.collider, *pose, Velocity::default());
    }

    /// Visits each volume that a tick's way within `bounds` may have met, in no set order.
    #[inline]
    pub fn each_volume_near(&self, bounds: Bounds, visit: impl FnMut(&Member)) {
        self.volumes.each_near(bounds.grown(Vec3::splat(self.volume_travel)), Layers::ALL, visit);
    }

    /// Where a point would be, had it gone with a volume through this tick. A way from there is as the volume saw it.
    pub fn carried_by(&self, volume: &Member, point: Vec3) -> Vec3 {
        match (self.volume_starts.binary_search_by_key(&volume.id(), |entry| entry.0), volume.collider()) {
            (Ok(place), Some((.., now))) => now.to_world(self.volume_starts[place].1.to_local(point)),
            _ => point,
        }
    }

    pub fn put_character(&mut self, id: Id, character: &Character, settings: &CharacterSettings) {
        if settings.layers == Layers::NONE {
            return self.characters.remove(id);
        }
        let (layers, shape) = (shown_layers(character, settings), character.shape(settings));
        self.characters.put_upright(id, layers, shape, character.centre, Vec3::splat(SLACK));
    }

    /// Takes an entity, and whatever follows it, out of every set and out of the world.
    pub fn despawn(&mut self, world: &mut World, entities: &mut Vec<(Id, Entity)>, id: Id) {
        let followers = world.query_mut::<(&Id, &super::Follows)>().into_iter().filter(|(_, follows)| follows.0 == id);
        let gone: Vec<Id> = followers.map(|(follower, _)| *follower).chain([id]).collect();
        gone.into_iter().for_each(|id| self.despawn_alone(world, entities, id));
    }

    fn despawn_alone(&mut self, world: &mut World, entities: &mut Vec<(Id, Entity)>, id: Id) {
        let Ok(place) = entities.binary_search_by_key(&id, |entry| entry.0) else { return };
        let (_, entity) = entities.remove(place);
        if let Some((tallies, entity)) = self.tallies.as_mut().zip(world.entity(entity).ok()) {
            tallies.count(id, entity, false);
        }
        if world.satisfies::<&Character>(entity) {
            self.characters.remove(id);
        }
        self.note_resting(id, None);
        [&mut self.obstacles, &mut self.resting, &mut self.volumes].into_iter().for_each(|set| set.remove(id));
        _ = world.despawn(entity);
    }
}

/// The layers on which others meet a character.
#[inline]
pub(super) fn shown_layers(character: &Character, settings: &CharacterSettings) -> Layers {
    if character.mode == Mode::NoClip { Layers::NONE } else { settings.layers }
}

/// Removes the members that are no longer a `Q`, and gives them.
fn remove_stale<Q: hecs::Query>(set: &mut DynamicSet, world: &World, entities: &[(Id, Entity)]) -> Vec<Member> {
    let is_stale = |member: &&Member| !find(entities, member.id()).is_some_and(|entity| world.satisfies::<Q>(entity));
    let stale: Vec<Member> = set.members().iter().filter(is_stale).cloned().collect();
    stale.iter().for_each(|member| set.remove(member.id()));
    stale
}

impl Simulation {
    /// Shows an entity that has just been spawned.
    pub(super) fn index_new(&mut self, id: Id, entity: Entity) {
        if let Some((tallies, entity)) = self.sets.tallies.as_mut().zip(self.world.entity(entity).ok()) {
            tallies.count(id, entity, true);
        }
        self.index_entity(id, entity);
    }

    /// Makes the sets show an entity as it is now.
    pub(super) fn index_entity(&mut self, id: Id, entity: Entity) {
        type Shown<'a> =
            (Option<Solid<'a>>, Option<(&'a Volume, &'a Pose)>, Option<(&'a Character, &'a Arc<CharacterSettings>)>);
        let Ok((solid, volume, character)) = self.world.query_one_mut::<Shown>(entity) else { return };
        solid.into_iter().for_each(|solid| self.sets.put_obstacle(id, solid));
        volume.into_iter().for_each(|(volume, pose)| self.sets.put_volume(id, volume, pose));
        character.into_iter().for_each(|(character, settings)| self.sets.put_character(id, character, settings));
    }

    /// The same for every obstacle and volume, after changes that are not known one by one.
    pub(super) fn index_obstacles(&mut self) {
        let Self { world, entities, sets, .. } = self;
        let solids = world.query_mut::<(&Id, Solid)>().into_iter().map(|(&id, solid)| sets.put_obstacle(id, solid));
        if solids.fold(0, |count, ()| count + 1) < sets.obstacles.members().len() + sets.resting.members().len() {
            remove_stale::<(&Id, Solid)>(&mut sets.obstacles, world, entities);
            for gone in remove_stale::<(&Id, Solid)>(&mut sets.resting, world, entities).iter().filter(|_| !crate::LEAN)
            {
                gone.collider().into_iter().for_each(|(_, collider, pose)| sets.changes.add(collider.bounds_at(pose)));
            }
        }
        let volumes = world.query_mut::<(&Id, &Volume, &Pose)>().into_iter();
        let volumes = volumes.map(|(&id, volume, pose)| sets.put_volume(id, volume, pose));
        if volumes.fold(0, |count, ()| count + 1) < sets.volumes.members().len() {
            remove_stale::<(&Id, &Volume, &Pose)>(&mut sets.volumes, world, entities);
        }
        sets.volume_starts.clear();
        (sets.obstacles_changed, sets.devices_changed, sets.tallies) = (false, true, None);
    }

    /// Finds the poses that a host has set through [`Self::world`].
    pub(super) fn notice_poses(&mut self) {
        let Self { world, sets, .. } = self;
        if !std::mem::take(sets.lent.get_mut()) {
            return;
        }
        let moved = world.query_mut::<(&Id, Solid)>().into_iter().filter(|(_, solid)| solid.0.after != *solid.1);
        moved.for_each(|(&id, solid)| sets.put_obstacle(id, solid));
        let volumes = world.query_mut::<(&Id, &Volume, &Pose)>().into_iter();
        volumes.for_each(|(&id, volume, pose)| sets.put_volume(id, volume, pose));
    }

    /// A restored simulation fills its sets afresh, so the original must not go on with stale ones.
    pub(super) fn notice_changes(&mut self) {
        if self.sets.obstacles_changed {
            self.index_obstacles();
        }
        if self.sets.characters_changed {
            characters::index(self);
        }
    }

    pub(super) fn tallies(&mut self) -> &Tallies {
        self.sets.tallies.get_or_insert_with(|| {
            let mut tallies = Tallies::default();
            for &(id, entity) in &self.entities {
                self.world.entity(entity).into_iter().for_each(|entity| tallies.count(id, entity, true));
            }
            tallies
        })
    }
}
