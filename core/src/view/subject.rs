//! Who or what a viewer looks at.

use glam::Vec3;

use super::timeline::Instant;
use crate::{
    cameras::Target,
    collision::{Id, SolidId},
    internal::with,
    level::Spawn,
    math::{Bounds, Gaze},
    simulation::{CameraFrame, CharacterFrame, Frame, Simulation},
};

/// Metres above a spawn point from which it is looked at.
const SPAWN_EYE_HEIGHT: f32 = 1.5;

/// The camera that a player is shown, or a watcher if there is no player.
pub(crate) fn home_camera(frame: &Frame, player: Option<Id>) -> Option<&CameraFrame> {
    // The scene's first camera is the one to show at the start, whoever it follows.
    match player.filter(|&player| player != Simulation::PLAYER) {
        Some(player) => frame.cameras.iter().find(|camera| camera.target == player),
        None => frame.cameras.first(),
    }
}

pub(super) fn character(frame: &Frame, id: Option<Id>) -> Option<&CharacterFrame> {
    let index = frame.characters.binary_search_by_key(&id?, |character| character.id).ok()?;
    frame.characters.get(index)
}

/// A character, a solid or a place, at an instant.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub id: Option<Id>,
    pub target: Target,
    pub bounds: Bounds,
    pub teleports: u32,
}

impl Subject {
    pub fn at(spawn: &Spawn) -> Self {
        let eye = spawn.at + Vec3::Y * SPAWN_EYE_HEIGHT;
        let target = Target::new(eye, eye, Gaze { yaw: spawn.yaw, pitch: 0.0 });
        Self { id: None, target, bounds: Bounds::of([spawn.at, eye]), teleports: 0 }
    }

    pub fn find(now: &Instant, id: Id) -> Option<Self> {
        let solid = Some(SolidId::Entity(id));
        if let Some(found) = character(&now.frame, Some(id)) {
            let stance = now.stance(found);
            let target = with!(
                Target::new(stance.centre, stance.feet + stance.orientation * Vec3::Y * found.eye_height, stance.gaze),
                orientation = stance.orientation,
                velocity = found.character.velocity,
                eye_height = found.eye_height,
                step_offset = stance.step_offset,
                solid = solid
            );
            let bounds = Bounds::around(stance.centre, found.shape.half());
            return Some(Self { id: Some(id), target, bounds, teleports: found.teleports });
        }
        let found = now.frame.solids.iter().find(|found| found.id == id)?;
        let (pose, own_centre) = (now.pose(found), found.collider.bounds().centre());
        let velocity =
            (found.pose.to_world(own_centre) - found.pose_before.to_world(own_centre)) / now.frame.tick_seconds;
        let centre = pose.to_world(own_centre);
        let target =
            with!(Target::new(centre, centre, Gaze { yaw: 0.0, pitch: -20.0 }), velocity = velocity, solid = solid);
        Some(Self { id: Some(id), target, bounds: found.collider.bounds_at(pose), teleports: 0 })
    }
}
