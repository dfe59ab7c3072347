//! What a scene file holds. Every field has a default.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Prefab, Prop, Rules};
use crate::{
    agents::MindSettings,
    animation::ModelSettings,
    bodies::{Body, CharacterTuning, Effect, Gravity, Joint, Motion, SettingError, limits},
    cameras::{Camera, CameraCommand, CameraSettings, Zone},
    formats::text::unique_keys,
    level::{Daylight, Solid, Spawn},
};

/// A level, and who and what is in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scene {
    /// The format's version. Left out, 1.
    #[serde(deserialize_with = "known_version")]
    pub version: u32,
    /// A map's name in the game folders, or the path of a `.bsp` or a `.map` from the scene file.
    pub map: Option<String>,
    /// Game folders and pk3s, as paths from the scene file. Later ones win.
    pub assets: Vec<String>,
    /// The level's solids, or additions to a map.
    pub solids: Vec<Solid>,
    /// Groups of solids that `props` place.
    pub prefabs: Vec<Prefab>,
    /// Prefabs in places, which join `solids`.
    pub props: Vec<Prop>,
    /// Sun, sky and lamps. A map has its own light, and ignores this.
    pub light: Daylight,
    /// Where characters start. Left out, the map's, or any free floor.
    pub spawns: Vec<Spawn>,
    /// The model of each character that names none. Left out, they are generated townsfolk.
    pub model: Option<String>,
    /// By the path of a glTF model: what its names do not say. One that only a later command names must be here too.
    #[serde(deserialize_with = "unique_keys")]
    pub models: BTreeMap<String, ModelSettings>,
    /// Health, harm, falling out and respawning.
    pub rules: Rules,
    /// Which way things fall. Left out, along -Y.
    pub gravity: Gravity,
    /// By the name of a material: what a character's friction and acceleration on it are multiplied by.
    #[serde(deserialize_with = "unique_keys")]
    pub frictions: BTreeMap<String, f32>,
    /// The player.
    pub player: SceneCharacter,
    /// Everyone else.
    pub characters: Vec<SceneCharacter>,
    /// How many more characters roam the level, up to 100,000.
    pub bots: u32,
    /// The first is the one shown at the start. Left out, one that follows the player.
    pub cameras: Vec<SceneCamera>,
    /// Doors, lifts and other moving solids.
    pub movers: Vec<SceneMover>,
    /// Jump pads, teleporters, hurt volumes and relays.
    pub triggers: Vec<SceneTrigger>,
    /// Rigid bodies.
    pub bodies: Vec<Body>,
    /// Words for whoever comes near a place.
    pub signs: Vec<Sign>,
    /// What holds rigid bodies to one another, to movers or to the world.
    pub joints: Vec<Joint<String>>,
}

impl Scene {
    /// The newest version of the format that this library reads.
    pub const VERSION: u32 = 1;
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: 1,
            map: None,
            assets: Vec::new(),
            solids: Vec::new(),
            prefabs: Vec::new(),
            props: Vec::new(),
            light: Daylight::default(),
            spawns: Vec::new(),
            model: None,
            models: BTreeMap::new(),
            rules: Rules::default(),
            gravity: Gravity::DOWN,
            frictions: BTreeMap::new(),
            player: SceneCharacter::default(),
            characters: Vec::new(),
            bots: 0,
            cameras: Vec::new(),
            movers: Vec::new(),
            triggers: Vec::new(),
            bodies: Vec::new(),
            signs: Vec::new(),
            joints: Vec::new(),
        }
    }
}

/// Checked while parsing, so that a newer file is named as such before its new fields are called unknown.
fn known_version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        version @ 1..=Scene::VERSION => Ok(version),
        version => Err(de::Error::custom(format!(
            "the scene is of version {version}, but this program reads up to version {}",
            Scene::VERSION
        ))),
    }
}

/// A character to add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SceneCharacter {
    /// What cameras and others call it. The player also answers to `player`.
    pub name: String,
    /// Where its feet are, in metres. Left out, the next spawn point.
    pub at: Option<Vec3>,
    /// Degrees. Left out, the spawn point's.
    pub yaw: Option<f32>,
    /// The path of a `.glb` or `.gltf`; or, in the game folders, a player's name with an optional `/SKIN`, or an `.md3`.
    pub model: Option<String>,
    /// How it differs from the level's usual character.
    pub settings: CharacterTuning,
    /// A seed, to make it run about on random input.
    pub wander: Option<u64>,
    /// What steers it. It names other characters as cameras do.
    pub mind: Option<MindSettings<String>>,
}

/// Words that a front-end shows near a place. They take no part in the simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sign {
    /// The place, in metres.
    pub at: Vec3,
    /// Metres from it within which the words show; 5 by default.
    pub reach: f32,
    /// Up to 400 letters. An action's name in braces, such as `{Jump}`, becomes its key.
    pub text: String,
}

impl Default for Sign {
    fn default() -> Self {
        Self { at: Vec3::ZERO, reach: 5.0, text: String::new() }
    }
}

/// A camera to add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SceneCamera {
    /// What it is listed as.
    pub name: String,
    /// The name of the character, body or mover that it follows. Left out, the player.
    pub target: Option<String>,
    /// The name of another, which it keeps in the picture too.
    pub lock_on: Option<String>,
    /// Its rig, lag, clearance and lens.
    pub settings: CameraSettings,
    /// The names of others that all stay in its picture, each with its weight. Its own target weighs 1 unless listed.
    #[serde(deserialize_with = "unique_keys")]
    pub group: BTreeMap<String, f32>,
    /// Places in which it takes other settings.
    pub zones: Vec<Zone>,
}

impl SceneCamera {
    /// A camera with its settings and its zones, which must be sound.
    pub fn camera(&self) -> Camera {
        let mut camera = Camera::new(self.settings.clone());
        _ = camera.apply(&CameraCommand::Zones(self.zones.clone()));
        camera
    }

    pub(crate) fn check_weights(mut weights: impl ExactSizeIterator<Item = f32>) -> Result<(), SettingError> {
        limits::within("the size of the group", weights.len() as f32, 0.0..=256.0)?;
        weights.try_for_each(|weight| limits::size("a weight in the group", weight))
    }
}

/// What sends a sliding mover on its way, besides being fired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Starts {
    /// Nothing else.
    #[default]
    WhenFired,
    /// A character within this many metres of where it rests: a door.
    WhenNear(f32),
    /// A character that touches it: a button.
    WhenTouched,
    /// A character that stands on it: a lift.
    WhenRidden,
}

/// A moving solid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SceneMover {
    /// What triggers call it. Several may share a name.
    pub name: String,
    /// Where its origin rests, in metres. It turns about this.
    pub at: Vec3,
    /// Its shape, about its origin.
    pub solids: Vec<Solid>,
    /// How it moves.
    pub motion: Motion,
    /// What starts a sliding one, and all others of its name.
    pub starts: Starts,
    /// The names that a sliding one fires on reaching its far end.
    pub targets: Vec<String>,
    /// Health that a pinned character loses in a second, of 100. Left out, 20.
    pub damage: Option<f32>,
    /// Whether a sliding one keeps pressing on a pinned character instead of turning back.
    pub crushes: bool,
}

/// A volume that notices characters and rigid bodies, or a relay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SceneTrigger {
    /// What others call it. Several may share a name.
    pub name: String,
    /// The middle of its volume's base, in metres.
    pub at: Vec3,
    /// Its volume's width, height and depth. Left out, it has none, and goes off only when fired.
    pub size: Option<Vec3>,
    /// What it does to the one that set it off.
    pub effect: Effect,
    /// The names that it fires.
    pub targets: Vec<String>,
    /// Seconds before they are fired.
    pub delay: f32,
    /// Seconds before it can go off again. Negative, it goes off only once.
    pub wait: f32,
    /// Whether it starts switched off.
    pub off: bool,
    /// Whether firing it switches it on or off.
    pub toggles: bool,
    /// Whether it is fired when the simulation starts.
    pub at_start: bool,
    /// Who sets it off. Left out, only characters: `["character"]`.
    pub layers: Option<crate::collision::Layers>,
}
