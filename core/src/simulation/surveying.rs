//! Keeping routes up with the world: noticing what has changed, and dropping what depended on it.

use std::sync::Arc;

use glam::Vec3;
use hecs::With;

use super::{Obstacle, Refusal, Sets, Simulation, find, refusal::bad};
use crate::{
    agents::{Atlases, Budget, Device, Features, Mark, Mind, World},
    bodies::{Character, CharacterSettings, Mover, RigidBody, Trigger},
    collision::{Id, Velocity},
    math::{Bounds, Pose, Random},
    scene::{Stage, Volume},
};

/// The most boxes in a list of changes. More are merged, which only means that more is looked at.
const MOST_BOXES: usize = 24;
/// Metres and radians a second below which a rigid body counts as resting.
const RESTING: f32 = 0.3;
const EVERYWHERE: Bounds = Bounds { min: Vec3::MIN, max: Vec3::MAX };

/// Boxes round what has changed.
#[derive(Default)]
pub(super) struct Changes {
    boxes: Vec<Bounds>,
    /// A box round the changes that the world's stamps may not show.
    unstamped: Option<Bounds>,
}

impl Changes {
    pub fn add(&mut self, bounds: Bounds) {
        match self.boxes.get_mut(MOST_BOXES) {
            Some(last) => *last = last.union(bounds),
            None => self.boxes.push(bounds),
        }
    }

    pub fn add_unstamped(&mut self, bounds: Bounds) {
        self.unstamped = Some(self.unstamped.map_or(bounds, |known| known.union(bounds)));
    }
}

/// Caches. They can be rebuilt, and never change what a mind does.
#[derive(Default)]
pub(super) struct Cache {
    pub atlases: Atlases,
    pub features: Features,
    /// Changes with all that the features were made from.
    signature: Option<u64>,
    /// What has changed since the ledger was last held against the world.
    unchecked: Changes,
    /// In order: each mover, where it is, and whether it has been fired.
    pub movers: Vec<(Id, Vec3, bool)>,
}

impl Sets {
    /// The world as routes know it.
    pub fn world<'a>(&'a self, stage: &'a Stage, features: &'a Features) -> World<'a> {
        let ground = self.ground.as_ref().map(|(ground, bottom)| (&**ground, *bottom));
        World { level: stage.level(), resting: &self.resting, ground, features }
    }
}

fn rests(velocity: &Velocity) -> bool {
    velocity.linear.length_squared().max(velocity.angular.length_squared()) < RESTING * RESTING
}

impl Simulation {
    /// Brings the cache up to the world as it is now. It changes no state.
    pub(super) fn watch_world(&mut self) {
        let signature = Some(self.signature());
        let is_suspect = std::mem::take(&mut self.sets.devices_changed);
        if std::mem::replace(&mut self.scratch.routes.signature, signature) != signature || is_suspect {
            let features = Features::new(&self.devices(), self.stage.level().solids(), self.stage.usual_character());
            let changes = &mut self.sets.changes;
            features.differences(&self.scratch.routes.features, |bounds, is_stamped| {
                if is_stamped { changes.add(bounds) } else { changes.add_unstamped(bounds) }
            });
            self.scratch.routes.features = features;
        }
        let Cache { atlases, features, unchecked, .. } = &mut self.scratch.routes;
        if let Some(bounds) = self.sets.changes.unstamped.take() {
            atlases.forget(&[bounds], None);
        }
        if !self.sets.changes.boxes.is_empty() {
            atlases.forget(&self.sets.changes.boxes, Some(&self.sets.world(&self.stage, features)));
            self.sets.changes.boxes.drain(..).for_each(|bounds| unchecked.add(bounds));
        }
        if atlases.is_overfull() {
            atlases.keep_only(&self.state.routes);
        }
    }

    /// Drops from the ledger what the world no longer agrees with, and gives a box round that.
    pub(super) fn check_ledger(&mut self) -> Option<Bounds> {
        self.watch_world();
        let (Cache { atlases, features, unchecked, .. }, ledger) = (&mut self.scratch.routes, &mut self.state.routes);
        if !unchecked.boxes.is_empty() {
            ledger.drop_changed(&unchecked.boxes, Some(&self.sets.world(&self.stage, features)));
            unchecked.boxes.clear();
        }
        if ledger.trim() {
            atlases.keep_only(ledger);
        }
        ledger.take_changed()
    }

    /// After the state has been replaced.
    pub(super) fn recheck_routes(&mut self) {
        if !crate::LEAN {
            self.scratch.routes.unchecked.add(EVERYWHERE);
            // Ids are given out again, so what has gone must be noticed before its like is added.
            if self.scratch.routes.signature.is_some() {
                self.watch_world();
            }
        }
    }

    /// Has the routes ready that a loaded state counts on, so that no tick waits for them.
    pub(super) fn catch_up_routes(&mut self) {
        if self.state.routes.is_idle() {
            return;
        }
        self.watch_world();
        let (Cache { atlases, features, .. }, mut done) = (&mut self.scratch.routes, Vec::new());
        for (mind, body) in self.world.query_mut::<(&Mind, &Arc<CharacterSettings>)>() {
            let kind = (&**body, mind.chart());
            if !done.contains(&kind) {
                atlases.navigator(self.sets.world(&self.stage, features), kind, None).catch_up(&self.state.routes);
                done.push(kind);
            }
        }
    }

    /// Surveys all that minds, and the level's usual character at a spawn point, can reach.
    pub(super) fn survey(&mut self) {
        let changed = self.check_ledger();
        let spawns = (0..self.stage.spawns().len()).map(|index| self.state.spawn_point(&self.stage, index).at);
        let usual = Arc::new(self.stage.usual_character().clone());
        let mut starts: Vec<_> = spawns.map(|feet| (Id(u32::MAX), usual.clone(), feet)).collect();
        let minds = self.world.query_mut::<With<(&Id, &Character, &Arc<CharacterSettings>), &Mind>>();
        starts.extend(minds.into_iter().map(|(&id, character, body)| (id, body.clone(), character.feet(body))));
        starts.sort_by_key(|start| start.0);
        let Cache { atlases, features, .. } = &mut self.scratch.routes;
        let (gravity, mut budget) = (self.state.gravity, Budget::unlimited(&mut self.state.routes, self.state.tick));
        while let Some((_, body, feet)) = starts.first().cloned() {
            let chart = crate::agents::Chart::of(gravity, &body, feet);
            let alike =
                starts.extract_if(.., |it| it.1 == body && crate::agents::Chart::of(gravity, &body, it.2) == chart);
            let world = self.sets.world(&self.stage, features);
            atlases.navigator(world, (&body, chart), Some(&mut budget)).graph(alike.map(|start| start.2));
        }
        changed.into_iter().for_each(|bounds| self.state.routes.note_change(bounds));
    }

    /// Drops all that depends on a box of the host's own ground.
    pub(super) fn ground_changed(&mut self, min: Vec3, max: Vec3) -> Result<(), Refusal> {
        Mark::Closed { min, max }.validate().map_err(bad)?;
        self.sets.changes.add_unstamped(Bounds { min, max });
        self.state.routes.drop_changed(&[Bounds { min, max }], None);
        Ok(())
    }

    pub(super) fn forget_ground(&mut self) {
        if !crate::LEAN {
            self.sets.changes.add_unstamped(EVERYWHERE);
        }
    }

    pub(super) fn add_mark(&mut self, mark: Mark) -> Result<Id, Refusal> {
        self.room_for(1)?;
        mark.validate().map_err(bad)?;
        Ok(self.spawn("", (mark,)))
    }

    /// A number that changes when the features would, short of a change that a host makes to a component. It also lists
    /// the movers.
    fn signature(&mut self) -> u64 {
        let (world, movers, mut sum) = (&mut self.world, &mut self.scratch.routes.movers, 0_u64);
        let mut add = |id: Id, word: u64| sum = sum.wrapping_add(Random::new(u64::from(id.0) << 32 ^ word).bits());
        let of_pose = |pose: &Pose| {
            let parts = pose.position.to_array().into_iter().chain(pose.rotation.to_array());
            parts.fold(0, |word: u64, part| (word ^ u64::from(part.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15))
        };
        movers.clear();
        for (&id, mover, pose) in world.query_mut::<(&Id, &Mover, &Pose)>() {
            movers.push((id, pose.position, mover.is_fired()));
            add(id, 1 + u64::from(mover.is_fired()));
        }
        movers.sort_unstable_by_key(|mover| mover.0);
        world
            .query_mut::<(&Id, &Trigger)>()
            .into_iter()
            .for_each(|(&id, trigger)| add(id, 3 + u64::from(trigger.is_idle())));
        for (&id, volume, pose) in world.query_mut::<hecs::Without<(&Id, &Volume, &Pose), &Mover>>() {
            add(id, if volume.rides.is_some() { 5 } else { of_pose(pose) });
        }
        for (&id, pose, velocity) in world.query_mut::<With<(&Id, &Pose, &Velocity), &RigidBody>>() {
            add(id, if rests(velocity) { of_pose(&Device::rounded(pose)) } else { 6 });
        }
        world.query_mut::<With<&Id, &Mark>>().into_iter().for_each(|&id| add(id, 7));
        sum
    }

    /// All that may bear on routes besides still solids, in order of id.
    fn devices(&self) -> Vec<Device> {
        type Bears<'a> = hecs::Or<hecs::Or<&'a Mover, &'a Trigger>, hecs::Or<&'a RigidBody, &'a Mark>>;
        let (mut all, mut devices) = (self.world.query::<With<(&Id, hecs::Entity), Bears>>(), Vec::new());
        for (&id, entity) in all.iter().filter_map(|(id, entity)| Some((id, self.world.entity(entity).ok()?))) {
            let (volume, obstacle) = (entity.get::<&Volume>(), entity.get::<&Obstacle>());
            let (mover, body) = (entity.get::<&Mover>().as_deref().cloned(), entity.get::<&RigidBody>());
            let carrier =
                volume.as_ref().and_then(|it| self.world.get::<&Mover>(find(&self.entities, it.rides?)?).ok());
            let own = entity.get::<&Pose>().map_or_else(Pose::default, |pose| *pose);
            let pose = match mover.as_ref().or(carrier.as_deref()) {
                Some(mover) => mover.rest,
                None if body.is_some() => Device::rounded(&own),
                None => own,
            };
            let is_resting = entity.get::<&Velocity>().is_some_and(|velocity| rests(&velocity));
            let is_tracked =
                body.is_none() && (carrier.is_some() || volume.as_ref().is_some_and(|it| it.rides.is_none()));
            devices.push(Device {
                id,
                pose,
                kilograms: body.zip(obstacle.as_ref()).filter(|_| is_resting).map(|(body, it)| body.mass(&it.collider)),
                solid: obstacle.map(|obstacle| (obstacle.collider.clone(), obstacle.layers)),
                mover,
                trigger: entity.get::<&Trigger>().as_deref().cloned(),
                volume: volume.filter(|_| is_tracked).map(|volume| volume.collider.clone()),
                mark: entity.get::<&Mark>().as_deref().copied(),
            });
        }
        devices.sort_unstable_by_key(|device| device.id);
        devices
    }
}
