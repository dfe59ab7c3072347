//! How a scene described its entities, and which ids they got.
//!
//! Saves hold this. It is compared only once it has been read, so a field that is added to any type in it counts as
//! unchanged in an old save, as long as its `#[serde(default)]` is what a scene that leaves it out gets.

use std::{collections::BTreeMap, mem::take};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{ChangeKind, SceneChange, fields};
use crate::{
    bodies::{Body, Firing, Gravity, Joint, Mover, Trigger},
    collision::{Collider, Id},
    formats::stored::Fnv,
    math::Pose,
    scene::{Fixture, Rules, SceneCamera, SceneCharacter, Stage, Volume},
    simulation::{chunks::fingerprint, components::FIRST_FIXTURE},
};

/// Which entity stands for each that the scene describes.
#[derive(Clone, Debug, Default)]
pub(in crate::simulation) struct Cast {
    /// The rules that the simulation began with.
    pub started: Rules,
    /// In the order of [`Description::entities`]. An id stays when play removes its entity; one that the rules left out
    /// has none. A bare simulation has no cast at all.
    pub ids: Vec<Option<Id>>,
    /// The scene that it is the cast of, if that is not the stage's own: a replay of an earlier one is being played.
    pub earlier: Option<Description>,
}

impl Cast {
    /// The entity of the scene's player, if the simulation began with it.
    pub fn player(&self) -> Option<Id> {
        *self.ids.first()?
    }

    /// The entity of one of the stage's fixtures.
    pub fn fixture(&self, index: u32) -> Option<Id> {
        *self.ids.get(FIRST_FIXTURE as usize + index as usize)?
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::simulation) struct Description {
    pub(super) rules: Rules,
    /// The rules that the simulation began with, which its host may have chosen.
    pub(super) started: Rules,
    pub(super) gravity: Gravity,
    /// That of the usual character, which a map may set.
    pub(super) character_gravity: f32,
    /// Hashes.
    pub(super) spawns: u64,
    pub(super) frictions: u64,
    /// The player, the first camera, the fixtures, and then characters, bots, other cameras, bodies and joints.
    pub(super) entities: Vec<Described>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Described {
    pub id: Option<Id>,
    pub name: String,
    /// Without the name.
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Part {
    /// Without its place, which counts only at the start.
    Player(Box<SceneCharacter>),
    Character(Box<SceneCharacter>),
    Bot,
    FirstCamera(Box<SceneCamera>),
    Camera(Box<SceneCamera>),
    Device(Box<Device>),
    Body(Box<Body>),
    Joint(Box<Joint<String>>),
}

/// A mover or a trigger as it starts, whether a scene or a map described it. The ids in it are the simulation's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Device {
    pub pose: Pose,
    /// Of its solid or its volume, in the world.
    pub middle: Vec3,
    /// Hashes of its solid and of its volume.
    pub shape: Option<u64>,
    pub size: Option<u64>,
    pub rides: Option<Id>,
    pub mover: Option<Mover>,
    pub trigger: Option<Trigger>,
    pub at_start: bool,
}

impl Device {
    pub fn shaped(pose: Pose, solid: Option<&Collider>, volume: Option<&Volume>) -> Self {
        let (rides, volume) = (volume.and_then(|volume| volume.rides), volume.map(|volume| &*volume.collider));
        let bounds = solid.or(volume).map(Collider::bounds).filter(|bounds| !bounds.is_empty());
        Self {
            pose,
            middle: pose.to_world(bounds.map_or(Vec3::ZERO, |bounds| bounds.centre())),
            shape: solid.map(fingerprint),
            size: volume.map(fingerprint),
            rides,
            ..Self::default()
        }
    }

    /// The order of targets is that of the scene's lists, and means nothing but on a train.
    pub fn with_trigger(self, mut trigger: Option<Trigger>) -> Self {
        trigger.iter_mut().filter(|own| own.firing != Firing::ByStop).for_each(|own| own.targets.sort_unstable());
        Self { trigger, ..self }
    }

    fn of(fixture: &Fixture, cast: &Cast) -> Self {
        let (solid, mut trigger) = (fixture.solid.as_ref().map(|solid| &*solid.0), fixture.trigger.clone());
        // One with no id has been added since the replay that is being played.
        let id = |index: Id| cast.fixture(index.0).unwrap_or(Id(u32::MAX));
        trigger.iter_mut().flat_map(|trigger| &mut trigger.targets).for_each(|target| *target = id(*target));
        let shaped = Self::shaped(fixture.pose, solid, fixture.volume.as_ref());
        Self { rides: shaped.rides.map(id), mover: fixture.mover.clone(), at_start: fixture.at_start, ..shaped }
            .with_trigger(trigger)
    }
}

impl Description {
    /// What a simulation with this cast is of.
    pub fn of(stage: &Stage, cast: &Cast) -> Self {
        if let Some(earlier) = &cast.earlier {
            return earlier.clone();
        }
        fn named<T: Clone>(written: &T, name: fn(&mut T) -> &mut String, part: fn(Box<T>) -> Part) -> (String, Part) {
            let mut own = Box::new(written.clone());
            (take(name(&mut own)), part(own))
        }
        let scene = stage.scene();
        let player = SceneCharacter { at: None, yaw: None, ..scene.player.clone() };
        let first_camera = scene.cameras.first().cloned().unwrap_or_default();
        let device = |own: &Fixture| (own.name.clone(), Part::Device(Box::new(Device::of(own, cast))));
        let parts = [
            named(&player, |it| &mut it.name, Part::Player),
            named(&first_camera, |it| &mut it.name, Part::FirstCamera),
        ]
        .into_iter()
        .chain(stage.fixtures().iter().map(device))
        .chain(scene.characters.iter().map(|own| named(own, |it| &mut it.name, Part::Character)))
        .chain((0..stage.own_bots()).map(|_| (String::new(), Part::Bot)))
        .chain(scene.cameras.iter().skip(1).map(|own| named(own, |it| &mut it.name, Part::Camera)))
        .chain(scene.bodies.iter().map(|own| named(own, |it| &mut it.name, Part::Body)))
        .chain(scene.joints.iter().map(|own| named(own, |it| &mut it.name, Part::Joint)));
        let ids = cast.ids.iter().copied().chain(std::iter::repeat(None)).take_while(|_| !cast.ids.is_empty());
        let spawns = if scene.spawns.is_empty() { stage.level().named_spawns() } else { &scene.spawns };
        Self {
            rules: scene.rules,
            started: cast.started,
            gravity: scene.gravity,
            character_gravity: stage.usual_character().gravity,
            spawns: Fnv::of_value(&Vec::from_iter(spawns.iter().map(|spawn| (spawn.at, spawn.yaw)))),
            frictions: Fnv::of_value(&scene.frictions),
            entities: parts.zip(ids).map(|((name, part), id)| Described { id, name, part }).collect(),
        }
    }

    pub(super) fn cast(&self) -> Cast {
        Cast { started: self.started, ids: self.entities.iter().map(|entity| entity.id).collect(), earlier: None }
    }

    pub(super) fn is_of(&self, stage: &Stage) -> bool {
        *self == Self::of(stage, &self.cast())
    }

    /// The stage's rules, but for those in which the host had overruled the scene.
    pub(super) fn starting_rules(&self, stage: &Stage) -> Rules {
        fields::patched(&stage.scene().rules, [&self.rules, &self.started], &self.started)
    }

    /// Its entities by their ids.
    pub(super) fn by_id(&self) -> BTreeMap<Id, &Described> {
        self.entities.iter().filter_map(|entity| Some((entity.id?, entity))).collect()
    }

    /// Refuses ids that the state has not given out, or has given to two.
    pub fn check(&self, next_id: u32) -> Result<(), String> {
        let ids = self.entities.iter().filter_map(|entity| entity.id);
        let is_sound = self.by_id().len() == ids.clone().count() && ids.into_iter().all(|id| id.0 < next_id);
        if is_sound { Ok(()) } else { Err("the ids of the scene's entities are out of order".to_owned()) }
    }

    /// What the scene's minds, or its cameras, mean by a name.
    pub(super) fn named(&self, name: &str) -> Option<Id> {
        let find =
            |is_wanted: fn(&Part) -> bool| self.entities.iter().find(|own| own.name == name && is_wanted(&own.part));
        let character = find(|part| matches!(part, Part::Player(_) | Part::Character(_)));
        let solid = || find(|part| matches!(part.what(), "mover" | "body"));
        character.or(self.entities.first().filter(|_| name == "player")).or_else(solid)?.id
    }
}

impl Part {
    pub fn what(&self) -> &'static str {
        match self {
            Self::Player(_) => "player",
            Self::Character(_) => "character",
            Self::Bot => "bot",
            Self::FirstCamera(_) | Self::Camera(_) => "camera",
            Self::Device(device) if device.mover.is_some() || device.shape.is_some() => "mover",
            Self::Device(_) => "trigger",
            Self::Body(_) => "body",
            Self::Joint(_) => "joint",
        }
    }
}

impl Described {
    pub fn change(&self, kind: ChangeKind, fields: Vec<String>) -> SceneChange {
        SceneChange { kind, what: self.part.what(), name: self.name.clone(), id: self.id, fields }
    }

    /// As a scene would call them.
    pub fn differing_fields(&self, other: &Self) -> Vec<String> {
        let fields = fields::differing(self, other).into_iter().filter(|field| field != "middle" && field != "id");
        fields.map(|field| if field == "position" { "at".to_owned() } else { field }).collect()
    }
}
