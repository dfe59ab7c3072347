//! Cameras that only one peer has, and steering by them.

use hecs::Entity;

use super::{CameraFrame, Command, Follows, Refusal, Simulation, cameras, components::FIRST_LOCAL, refusal::bad};
use crate::{
    bodies::{Character, Intent},
    cameras::{Camera, CameraSettings, Steering},
    collision::Id,
};

const MOST_CAMERAS: usize = 1024;
/// Seconds. Going back further counts as a new start, not as a rollback.
const LONGEST_ROLLBACK: f32 = 1.0;

/// The local cameras. Their entities have no `Id` component, so checkpoints, saves and the hash skip them.
#[derive(Default)]
pub(super) struct Local {
    /// By id, in order.
    pub cameras: Vec<(Id, Entity)>,
    added: u32,
    /// The latest tick that they have been updated for.
    shown: u64,
    waiting: Vec<(Entity, Camera)>,
    /// For each camera that a stick is being pushed under.
    steerings: Vec<(Id, Steering)>,
}

impl Simulation {
    /// Adds a camera that is no part of the state. It changes neither the hash nor the ids of other entities, and stays
    /// through restores and loads. While a rollback runs ticks again it waits, so that it moves once for each.
    ///
    /// Read it, command it and remove it by its id, as any other. It outlasts its target, which a rollback may bring back,
    /// until there is no room for another.
    pub fn add_local_camera(&mut self, target: Id, settings: CameraSettings) -> Result<Id, Refusal> {
        settings.validate().map_err(bad)?;
        self.require::<&Id>(target)?;
        if self.local.cameras.len() == MOST_CAMERAS {
            let is_left = |&id: &Id| self.get::<Follows>(id).is_none_or(|follows| self.entity(follows.0).is_none());
            let oldest = self.local.cameras.iter().map(|&(id, _)| id).find(is_left);
            oldest.into_iter().for_each(|id| self.remove_local_camera(id));
        }
        let id = FIRST_LOCAL.checked_add(self.local.added).filter(|&id| id < u32::MAX);
        let Some(id) = id.map(Id).filter(|_| self.local.cameras.len() < MOST_CAMERAS) else {
            return Err(bad(format_args!("a simulation holds at most {MOST_CAMERAS} local cameras")));
        };
        self.local.added += 1;
        let entity = self.world.spawn((Camera::new(settings), Follows(target)));
        self.local.cameras.push((id, entity));
        cameras::update(self, Some(entity));
        Ok(id)
    }

    /// Gives the character that a camera follows the `Look` and the `Intent` that take it where `stick` points in that
    /// camera's picture: see [`Steering`]. Call it before each tick.
    pub fn steer(&mut self, camera: Id, stick: Intent) -> Result<(), Refusal> {
        let id = self.require::<&Follows>(camera)?.0;
        let gaze = self.require::<&Character>(id)?.gaze;
        let mut steering = self.local.steerings.iter().find(|own| own.0 == camera).map(|own| own.1).unwrap_or_default();
        let (intent, look) = steering.steer(self.require::<&Camera>(camera)?, gaze, stick);
        self.apply(&Command::Intent { id, intent })?;
        self.local.steerings.retain(|own| own.0 != camera);
        self.local.steerings.extend((steering != Steering::default()).then_some((camera, steering)));
        look.map_or(Ok(()), |gaze| self.apply(&Command::Look { id, gaze }).map(drop))
    }

    pub(super) fn remove_local_camera(&mut self, id: Id) {
        self.local.cameras.retain(|&(own, entity)| own != id || self.world.despawn(entity).is_err());
    }

    pub(super) fn local_camera_frames(&self) -> impl Iterator<Item = CameraFrame> {
        let frame = |id| Some(CameraFrame { id, target: self.get::<Follows>(id)?.0, camera: self.get(id)? });
        self.local.cameras.iter().filter_map(move |&(id, _)| frame(id))
    }
}

/// Moves every camera, and puts the local ones back if they have seen this tick before.
pub(super) fn advance_cameras(simulation: &mut Simulation) {
    let Simulation { world, local, state, .. } = simulation;
    match local.shown.checked_sub(state.tick) {
        Some(ticks) if ticks as f32 * state.tick_seconds < LONGEST_ROLLBACK => {
            let copy =
                |&(_, entity): &(Id, Entity)| Some((entity, Camera::clone(&*world.get::<&Camera>(entity).ok()?)));
            local.waiting.extend(local.cameras.iter().filter_map(copy));
        }
        _ => local.shown = state.tick,
    }
    cameras::update(simulation, None);
    let Simulation { world, local, .. } = simulation;
    local.waiting.drain(..).for_each(|(entity, camera)| super::insert(world, entity, camera));
}
