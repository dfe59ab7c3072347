//! What a simulation tells its host.

use gardariki_core::{
    collision::{Id, SolidId},
    simulation::Event,
};

use crate::{GK_NO_ID, GkSolid, GkVec3, moves::bit_of};

/// It came down at `amount` metres a second.
pub const GK_EVENT_LANDED: u32 = 1;
/// It stepped up `amount` metres, or down if negative.
pub const GK_EVENT_STEPPED: u32 = 2;
/// It jumped.
pub const GK_EVENT_JUMPED: u32 = 3;
/// It ran into the wall `other`, which has `normal`, at `amount` metres a second.
pub const GK_EVENT_HIT_WALL: u32 = 4;
/// Its feet entered the liquids `layers`.
pub const GK_EVENT_ENTERED_LIQUID: u32 = 5;
/// Its feet left the liquids `layers`.
pub const GK_EVENT_LEFT_LIQUID: u32 = 6;
/// It entered the trigger `other`.
pub const GK_EVENT_ENTERED_TRIGGER: u32 = 7;
/// It left the trigger `other`.
pub const GK_EVENT_LEFT_TRIGGER: u32 = 8;
/// It is pinned by `other`.
pub const GK_EVENT_CRUSHED: u32 = 9;
/// A teleporter moved it.
pub const GK_EVENT_TELEPORTED: u32 = 10;
/// It died or fell out of the level, and starts again.
pub const GK_EVENT_RESPAWNED: u32 = 11;
/// Its mind has brought it where it was going.
pub const GK_EVENT_ARRIVED: u32 = 12;
/// Its mind has caught sight of `other`.
pub const GK_EVENT_SAW: u32 = 13;
/// Its mind has found no way to where it is going.
pub const GK_EVENT_NO_ROUTE: u32 = 28;
/// Its mind has come to your link `other`, and waits to be taken to the end of that.
pub const GK_EVENT_AT_LINK: u32 = 29;
/// A rigid body met `other` at `point`, and was pushed along `normal` by `amount` newton seconds.
pub const GK_EVENT_CONTACT_BEGAN: u32 = 14;
/// A rigid body no longer touches `other`.
pub const GK_EVENT_CONTACT_ENDED: u32 = 15;
/// A rigid body fell out of the level, and was removed.
pub const GK_EVENT_FELL_OUT: u32 = 16;
/// Its health ran out, under rules without respawning.
pub const GK_EVENT_DIED: u32 = 17;
/// It fell out of the level, under rules without respawning.
pub const GK_EVENT_FELL: u32 = 18;
/// A system, a viewer or a replay has made `point` the origin. `id` is GK_NO_ID.
pub const GK_EVENT_ORIGIN_MOVED: u32 = 19;
/// It began the move whose GK_MOVE_ bit is in `layers`.
pub const GK_EVENT_MOVE_BEGAN: u32 = 20;
/// It ended one that is not momentary.
pub const GK_EVENT_MOVE_ENDED: u32 = 21;
/// It is further from the origin than the `amount` of metres within which this tick rate works.
pub const GK_EVENT_OUT_OF_RANGE: u32 = 22;
/// A load, a restore to a tick outside it or its size has ended the recording. gk_simulation_recording still gives it.
/// `id` is GK_NO_ID. It is among the events at once, and among those of the next tick.
pub const GK_EVENT_RECORDING_ENDED: u32 = 23;
/// A rigid body entered the trigger `other`, whatever layers that lists.
pub const GK_EVENT_BODY_ENTERED_TRIGGER: u32 = 24;
/// A rigid body left the trigger `other`.
pub const GK_EVENT_BODY_LEFT_TRIGGER: u32 = 25;
/// It picked up the rigid body `other`.
pub const GK_EVENT_PICKED_UP: u32 = 26;
/// It dropped or threw the rigid body `other`, or lost hold of it.
pub const GK_EVENT_RELEASED: u32 = 27;
/// The mover `id` has come to the stop `amount` of its path. One that slides or turns rests at 0, and is out at 1.
pub const GK_EVENT_MOVER_ARRIVED: u32 = 30;

/// Something that happened in a tick. Fields that its kind does not mention are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkEvent {
    /// A GK_EVENT_ constant.
    pub kind: u32,
    /// The character, rigid body or mover that it happened to.
    pub id: u32,
    /// What else took part.
    pub other: GkSolid,
    /// GK_LAYER_ bits, or a GK_MOVE_ bit.
    pub layers: u32,
    /// How much.
    pub amount: f32,
    /// Where.
    pub point: GkVec3,
    /// A unit vector.
    pub normal: GkVec3,
}

impl GkEvent {
    /// `None` for events that C has no use for: its commands return their results directly.
    pub(crate) fn of(event: &Event) -> Option<Self> {
        let plain = |kind, id: Id| Self { kind, id: id.0, ..Self::default() };
        let between = |kind, id, other: SolidId| Self { other: other.into(), ..plain(kind, id) };
        Some(match *event {
            Event::Landed { id, speed } => Self { amount: speed, ..plain(GK_EVENT_LANDED, id) },
            Event::Stepped { id, height } => Self { amount: height, ..plain(GK_EVENT_STEPPED, id) },
            Event::Jumped { id } => plain(GK_EVENT_JUMPED, id),
            Event::HitWall { id, solid, normal, speed } => {
                Self { amount: speed, normal: normal.into(), ..between(GK_EVENT_HIT_WALL, id, solid) }
            }
            Event::EnteredLiquid { id, liquid } => Self { layers: liquid.bits(), ..plain(GK_EVENT_ENTERED_LIQUID, id) },
            Event::LeftLiquid { id, liquid } => Self { layers: liquid.bits(), ..plain(GK_EVENT_LEFT_LIQUID, id) },
            Event::EnteredTrigger { id, trigger } => between(GK_EVENT_ENTERED_TRIGGER, id, SolidId::Entity(trigger)),
            Event::LeftTrigger { id, trigger } => between(GK_EVENT_LEFT_TRIGGER, id, SolidId::Entity(trigger)),
            Event::Crushed { id, by } => between(GK_EVENT_CRUSHED, id, by),
            Event::Teleported { id } => plain(GK_EVENT_TELEPORTED, id),
            Event::Respawned { id } => plain(GK_EVENT_RESPAWNED, id),
            Event::Arrived { id } => plain(GK_EVENT_ARRIVED, id),
            Event::Saw { id, other } => between(GK_EVENT_SAW, id, SolidId::Entity(other)),
            Event::NoRoute { id } => plain(GK_EVENT_NO_ROUTE, id),
            Event::AtLink { id, link } => between(GK_EVENT_AT_LINK, id, SolidId::Entity(link)),
            Event::ContactBegan(contact) => Self {
                amount: contact.impulse,
                point: contact.point.into(),
                normal: contact.normal.into(),
                ..between(GK_EVENT_CONTACT_BEGAN, contact.body, contact.other)
            },
            Event::ContactEnded { body, other } => between(GK_EVENT_CONTACT_ENDED, body, other),
            Event::FellOut { body } => plain(GK_EVENT_FELL_OUT, body),
            Event::Died { id, fell } => plain(if fell { GK_EVENT_FELL } else { GK_EVENT_DIED }, id),
            Event::OriginMoved { to } => Self { point: to.into(), ..plain(GK_EVENT_ORIGIN_MOVED, Id(GK_NO_ID)) },
            Event::MoveBegan { id, kind } => Self { layers: bit_of(kind), ..plain(GK_EVENT_MOVE_BEGAN, id) },
            Event::MoveEnded { id, kind } => Self { layers: bit_of(kind), ..plain(GK_EVENT_MOVE_ENDED, id) },
            Event::OutOfRange { id, range } => Self { amount: range, ..plain(GK_EVENT_OUT_OF_RANGE, id) },
            Event::RecordingEnded { .. } => plain(GK_EVENT_RECORDING_ENDED, Id(GK_NO_ID)),
            Event::BodyEnteredTrigger { body, trigger } => {
                between(GK_EVENT_BODY_ENTERED_TRIGGER, body, SolidId::Entity(trigger))
            }
            Event::BodyLeftTrigger { body, trigger } => {
                between(GK_EVENT_BODY_LEFT_TRIGGER, body, SolidId::Entity(trigger))
            }
            Event::PickedUp { id, body } => between(GK_EVENT_PICKED_UP, id, SolidId::Entity(body)),
            Event::Released { id, body } => between(GK_EVENT_RELEASED, id, SolidId::Entity(body)),
            Event::MoverArrived { mover, stop } => Self { amount: stop as f32, ..plain(GK_EVENT_MOVER_ARRIVED, mover) },
            _ => return None,
        })
    }
}
