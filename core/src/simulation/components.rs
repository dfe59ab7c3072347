//! Components that exist only inside a simulation.
//!
//! A character is a [`Character`](crate::bodies::Character), an `Arc` of its settings, an `Intent` and a [`Life`].
//! A moving solid is a [`Pose`], a `Velocity` and an [`Obstacle`]. A camera is a `Camera` and a [`Follows`].

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeStruct};
use smallvec::SmallVec;

use super::Chunk;
use crate::{
    bodies::Moved,
    collision::{Collider, Id, Layers},
    math::Pose,
    scene::Look,
};

/// The most entities in a simulation.
pub(super) const MOST_ENTITIES: usize = 1 << 19;
/// The id of a stage's first fixture. The player and its camera come before it.
pub(super) const FIRST_FIXTURE: u32 = 2;
/// Ids from here up are those of local cameras.
pub(super) const FIRST_LOCAL: u32 = 0xff00_0000;

/// The ids of the volumes that something is in, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub(super) struct Volumes(pub SmallVec<[Id; 8]>);

impl<'de> Deserialize<'de> for Volumes {
    /// Saves of versions 1 and 2 fill a list of eight with the highest id.
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut ids = SmallVec::<[Id; 8]>::deserialize(from)?;
        ids.retain(|id| id.0 != u32::MAX);
        ids.sort_unstable();
        Ok(Self(ids))
    }
}

impl Volumes {
    pub fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Id> + 'a {
        self.0.iter().copied().filter(|id| other.0.binary_search(id).is_err())
    }
}

/// What a scene or a map calls an entity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(pub String);

/// What a camera follows, or the mover that an added volume starts. An entity is removed with the one that it follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follows(pub Id);

/// Makes an entity solid at its [`Pose`]. Set the pose between ticks, and it carries and pushes characters.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its shape.
    pub collider: Arc<Collider>,
    /// Its layers.
    pub layers: Layers,
    /// What it is drawn as.
    pub look: Look,
    /// Its pose before the last tick, and after it.
    pub(crate) before: Pose,
    pub(crate) after: Pose,
    /// What its collider came from, if a chunk.
    #[serde(default)]
    pub(crate) chunk: Option<Chunk>,
}

impl Serialize for Obstacle {
    /// A chunk's name stands for its collider.
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (Self { collider, layers, look, before, after, chunk }, empty) = (self, Collider::new([]));
        let mut fields = out.serialize_struct("Obstacle", 6)?;
        fields.serialize_field("collider", if chunk.is_some() { &empty } else { &**collider })?;
        fields.serialize_field("layers", layers)?;
        fields.serialize_field("look", look)?;
        fields.serialize_field("before", before)?;
        fields.serialize_field("after", after)?;
        fields.serialize_field("chunk", chunk)?;
        fields.end()
    }
}

impl Obstacle {
    /// An obstacle that has been resting at `pose`.
    pub fn new(collider: Arc<Collider>, layers: Layers, look: Look, pose: Pose) -> Self {
        Self { collider, layers, look, before: pose, after: pose, chunk: None }
    }

    /// Where it was before the last tick, and after it. Draw it between the two.
    pub fn poses(&self) -> [Pose; 2] {
        [self.before, self.after]
    }

    /// The chunk that it was added as, if it is one.
    pub fn chunk(&self) -> Option<&Chunk> {
        self.chunk.as_ref()
    }
}

/// A character's health, and what the simulation remembers of its doings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Life {
    /// Starts as the [`Rules`](crate::scene::Rules) say: by default at 100. At zero the character dies.
    pub health: f32,
    /// Whether it teleported in the last tick: by a teleporter, a respawn or a command.
    pub teleported: bool,
    /// How often it has done so.
    pub teleports: u32,
    /// Where its feet were before the last tick.
    pub(crate) feet_before: Vec3,
    /// The spawn point that it last started from.
    pub(super) spawn: usize,
    /// A command has moved it since the last tick.
    pub(super) just_placed: bool,
    /// As of the last events: the liquids it is in, whether it presses on a wall, and the volumes it is in, in order.
    pub(super) liquid: Layers,
    pub(super) at_wall: bool,
    pub(super) volumes: Volumes,
    /// It has died or fallen out, and the host has been told.
    #[serde(default)]
    pub(super) ended: bool,
}

impl Life {
    /// Where its feet were before the last tick. After a teleport, that is where they are.
    pub fn feet_before(&self) -> Vec3 {
        self.feet_before
    }

    pub(super) fn new(feet: Vec3, spawn: usize, health: f32) -> Self {
        Self {
            health,
            ended: false,
            teleported: false,
            teleports: 0,
            feet_before: feet,
            spawn,
            just_placed: false,
            liquid: Layers::NONE,
            at_wall: false,
            volumes: Volumes::default(),
        }
    }
}

/// What a character met in this tick. It is written before it is read, so it is no part of the state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub moved: Moved,
    pub(super) volumes: Volumes,
    /// Metres that solids have carried or pushed it since its last move.
    pub(super) carried: Vec3,
    /// Its index in the set of characters, as that was last filled.
    pub(super) member: Option<u32>,
    /// Whether anything follows from it.
    pub(super) eventful: bool,
    pub(super) triangles: crate::collision::TriangleCache,
    pub(super) rest: Option<Box<super::resting::Rest>>,
    /// An added solid that has pinned it since its last move, and has not stopped.
    pub(super) pinned_by: Option<Id>,
}
