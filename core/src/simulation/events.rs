//! What a simulation tells its host.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::{
    bodies::{Contact, Move},
    collision::{Id, Layers, SolidId},
};

/// Something that happened in a tick. `id` is the character that it happened to, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Event {
    /// The tick's command at this index made the entity `id`, or the first of several.
    Added { command: usize, id: Id },
    /// The tick's command at this index was not carried out.
    Refused { command: usize, reason: Refusal },
    /// It came down on the ground at `speed` metres a second.
    Landed { id: Id, speed: f32 },
    /// It stepped up `height` metres, or down if negative.
    Stepped { id: Id, height: f32 },
    /// It jumped.
    Jumped { id: Id },
    /// It ran into a wall with this normal, at `speed` metres a second.
    HitWall { id: Id, solid: SolidId, normal: Vec3, speed: f32 },
    /// Its feet entered these liquids.
    EnteredLiquid { id: Id, liquid: Layers },
    /// Its feet left these liquids.
    LeftLiquid { id: Id, liquid: Layers },
    /// It entered a trigger's volume.
    EnteredTrigger { id: Id, trigger: Id },
    /// It left a trigger's volume.
    LeftTrigger { id: Id, trigger: Id },
    /// It is pinned by this solid.
    Crushed { id: Id, by: SolidId },
    /// A teleporter or a command moved it. A teleporter that lists their layer also moves rigid bodies.
    Teleported { id: Id },
    /// It died or fell out of the level, and starts again at a spawn point.
    Respawned { id: Id },
    /// Its mind has brought it where it was going.
    Arrived { id: Id },
    /// Its mind has caught sight of `other`, whom it chases or flees.
    Saw { id: Id, other: Id },
    /// A rigid body that reports contacts began to touch something.
    ContactBegan(Contact),
    /// It no longer touches `other`.
    ContactEnded { body: Id, other: SolidId },
    /// A rigid body fell out of the level, and was removed.
    FellOut { body: Id },
    /// Its health ran out or it `fell` out of the level, under rules without respawning.
    Died { id: Id, fell: bool },
    /// An entity lacked a component that its others need, and has been given a plain one. A rigid body that lacked its
    /// `obstacle` is no longer a body.
    Lacked { id: Id, component: String },
    /// The point `to` has become the origin.
    OriginMoved { to: Vec3 },
    /// It is beyond the `range` in metres within which characters work at this tick rate, and may stick: move the level
    /// nearer to the origin, or lower the rate. It is told once a second, of the lowest such id.
    OutOfRange { id: Id, range: f32 },
    /// It began a move.
    MoveBegan { id: Id, kind: Move },
    /// It ended one that is not momentary.
    MoveEnded { id: Id, kind: Move },
    /// A load, a restore to a tick outside it or its size has ended the recording, which keeps its `ticks`. It is among
    /// the events at once, and among those of the next tick.
    RecordingEnded { ticks: u64 },
    /// A checkpoint since the last tick left out a component of this entity, which is neither registered nor local.
    Unsaved { id: Id },
    /// A rigid body entered a trigger's volume, whatever layers that lists.
    BodyEnteredTrigger { body: Id, trigger: Id },
    /// It left one.
    BodyLeftTrigger { body: Id, trigger: Id },
    /// It picked up a rigid body.
    PickedUp { id: Id, body: Id },
    /// It dropped or threw one, or lost hold of it.
    Released { id: Id, body: Id },
    /// Its mind has found no way to where it is going.
    NoRoute { id: Id },
    /// Its mind has come to the start of the host's [`link`](crate::agents::Mark::Link), and waits to be taken to the end.
    AtLink { id: Id, link: Id },
    /// A mover has come to a stop of its path, counted from 0. One that slides or turns has two: 0 where it rests, and 1
    /// at its far end.
    MoverArrived { mover: Id, stop: usize },
}
