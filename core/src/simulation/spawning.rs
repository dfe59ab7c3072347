//! Adding entities.

use std::sync::Arc;

use hecs::{DynamicBundle, EntityBuilder};

use super::{
    Figure, Follows, Life, Name, Obstacle, Simulation, Wander, cameras,
    components::{FIRST_FIXTURE, Outcome},
    movers,
    patch::Cast,
    placing::put,
    triggers,
};
use crate::{
    animation::Animation,
    bodies::{Character, CharacterSettings, Intent},
    collision::{Id, Layers, Velocity},
    level::Spawn,
    math::Random,
    scene::{Fixture, SceneCamera, SceneCharacter},
};

impl Simulation {
    pub(super) fn spawn_stage(&mut self) {
        let stage = self.stage.clone();
        let scene = stage.scene();
        let add = |simulation: &mut Self, character: &SceneCharacter| {
            simulation.spawn_character(character, Arc::new(character.settings.settings(stage.usual_character())))
        };
        // Movers are spawned first, so that characters can make room for them, but the player and its camera keep ids 0 and 1.
        self.state.next_id = FIRST_FIXTURE;
        stage.fixtures().iter().for_each(|fixture| self.spawn_fixture(fixture, FIRST_FIXTURE));
        movers::index(self);
        let after_fixtures = std::mem::replace(&mut self.state.next_id, 0);
        let rules = self.state.rules;
        if rules.player {
            add(self, &scene.player);
        }
        self.state.next_id = Self::PLAYER_CAMERA.0;
        let first_camera = scene.cameras.first().cloned().unwrap_or_default();
        let mut cameras = Vec::from_iter(self.spawn_camera(&first_camera).zip(Some(&first_camera)));
        super::sort_by_id(&mut self.entities);
        self.state.next_id = after_fixtures;

        let mut ids = Vec::from_iter((0..after_fixtures).map(|id| self.entity(Id(id)).and(Some(Id(id)))));
        ids.extend(scene.characters.iter().map(|character| Some(add(self, character))));
        ids.extend((self.state.next_id..).take(stage.own_bots() as usize).map(|id| Some(Id(id))));
        self.spawn_minds(Id(after_fixtures));
        for camera in scene.cameras.iter().skip(1) {
            let id = self.spawn_camera(camera);
            ids.push(id);
            cameras.extend(id.zip(Some(camera)));
        }
        // The stage has checked them.
        ids.extend(scene.bodies.iter().map(|body| self.spawn_body(body).ok()));
        let first_joint = self.state.next_id;
        self.spawn_scene_joints(&scene.joints);
        ids.extend((first_joint..self.state.next_id).map(|id| Some(Id(id))));
        self.cast = Arc::new(Cast { started: rules, ids, earlier: None });
        movers::index(self);
        super::characters::index(self);
        for (id, camera) in cameras {
            let [target, other] =
                [&camera.target, &camera.lock_on].map(|name| name.as_ref().map(|name| self.camera_target_named(name)));
            self.components::<&mut Follows>(id).into_iter().for_each(|follows| follows.0 = target.unwrap_or(follows.0));
            _ = self.lock_on(id, other);
            let members = camera.group.iter().map(|(name, &weight)| (self.camera_target_named(name), weight));
            _ = self.set_group(id, &members.collect::<Vec<_>>());
        }
        cameras::update(self, None);
    }

    /// Gives the components the next id.
    pub(super) fn spawn(&mut self, name: &str, components: impl DynamicBundle) -> Id {
        let id = self.next_id();
        let mut builder = EntityBuilder::new();
        builder.add(id).add_bundle(components);
        if !name.is_empty() {
            builder.add(Name(name.to_owned()));
        }
        let entity = self.world.spawn(builder.build());
        self.entities.push((id, entity));
        self.index_new(id, entity);
        self.state.next_id += 1;
        id
    }

    pub(super) fn spawn_obstacle(&mut self, name: &str, obstacle: Obstacle) -> Id {
        self.spawn(name, (obstacle.after, Velocity::default(), obstacle))
    }

    pub(super) fn spawn_fixture(&mut self, fixture: &Fixture, first_id: u32) {
        let Fixture { name, pose, solid, mover, trigger, volume, at_start, .. } = fixture.clone();
        let mut builder = EntityBuilder::new();
        builder.add(pose);
        if let Some((collider, look)) = solid {
            builder.add(Obstacle::new(collider, Layers::SOLID, look, pose)).add(Velocity::default());
        }
        if let Some(mover) = mover {
            builder.add(mover);
        }
        if let Some(mut trigger) = trigger {
            trigger.targets.iter_mut().for_each(|target| target.0 += first_id);
            builder.add(trigger);
        }
        if let Some(mut volume) = volume {
            volume.rides.iter_mut().for_each(|mover| mover.0 += first_id);
            builder.add(volume);
        }
        let id = self.spawn(&name, builder.build());
        if at_start {
            triggers::signal(&mut self.state, 0.0, id, None);
        }
    }

    pub(super) fn spawn_character(&mut self, written: &SceneCharacter, settings: Arc<CharacterSettings>) -> Id {
        let index = self.state.next_spawn % self.stage.spawn_count();
        let spawn = match written.at {
            Some(at) => Spawn { at, yaw: 0.0 },
            None => {
                self.state.next_spawn = index + 1;
                self.state.spawn_point(&self.stage, index)
            }
        };
        let (mut character, mut life) = (Character::default(), Life::new(spawn.at, index, self.state.rules.health));
        let to = Spawn { yaw: written.yaw.unwrap_or(spawn.yaw), ..spawn };
        let place = match written.at {
            Some(_) => self.state.named_place(&self.stage, to, None),
            None => self.state.built_place(&self.stage, to, None),
        };
        put(&mut character, &settings, &mut life, place, &self.space());
        (life.teleported, life.teleports) = (false, 0);
        let mut builder = EntityBuilder::new();
        builder.add_bundle((character, settings, Intent::default(), life, Outcome::default()));
        if !crate::LEAN {
            let model = written.model.as_deref().map(Arc::from);
            builder.add(Figure { model, animation: Animation::facing(character.gaze.yaw), clips: Vec::new() });
        }
        if let Some(seed) = written.wander {
            builder.add(Wander::new(seed));
        }
        self.spawn(&written.name, builder.build())
    }

    pub(super) fn spawn_wanderers(&mut self, count: u32, seed: u64) -> Option<Id> {
        let mut settings = self.stage.scene().player.settings.settings(self.stage.usual_character());
        (settings.layers, settings.collides_with) = (Layers::NONE, settings.collides_with.without(Layers::CHARACTER));
        let (settings, mut seeds, first) = (Arc::new(settings), Random::new(seed), self.next_id());
        for _ in 0..count {
            self.spawn_character(
                &SceneCharacter { wander: Some(seeds.bits()), ..SceneCharacter::default() },
                settings.clone(),
            );
        }
        (count > 0).then_some(first)
    }

    /// The entity that a scene's camera means by a name. Characters come before bodies and movers.
    fn camera_target_named(&self, name: &str) -> Id {
        let mut named = self.world.query::<(&Id, &Name, hecs::Or<&Character, &Obstacle>)>();
        let named = named.iter().filter(|(_, own, kind)| own.0 == name && (name != "player" || kind.left().is_some()));
        named.map(|(id, _, kind)| (kind.left().is_none(), *id)).min().map_or(Self::PLAYER, |(_, id)| id)
    }

    /// It follows the player until all have been spawned.
    fn spawn_camera(&mut self, camera: &SceneCamera) -> Option<Id> {
        let (scene, rules) = (self.stage.scene(), self.state.rules);
        let follows_another = camera.target.as_ref().is_some_and(|name| name != "player" && *name != scene.player.name);
        (rules.cameras && (rules.player || follows_another))
            .then(|| self.spawn(&camera.name, (camera.camera(), Follows(Self::PLAYER))))
    }
}
