//! Mouse look that does not wait for a tick: a client shows the frame's gaze plus the turns still on their way.

use std::collections::VecDeque;

use super::Snapshot;
use crate::{
    bodies::Character,
    cameras::{Camera, CameraCommand},
    collision::Id,
    math::Gaze,
    simulation::{Command, Follows, Simulation},
    view::{home_camera, turned},
};

/// Ticks after the last turn by which interpolation has caught up with it.
const SETTLING_TICKS: u64 = 4;
/// Turns that may be unanswered before later ones are added together instead of sent.
const MOST_IN_FLIGHT: usize = 256;

/// The command that turns a player, or its camera if that turns alone.
pub(super) fn turn(simulation: &Simulation, player: Id, by: Gaze) -> Option<Command> {
    let mut cameras = simulation.world().query::<(&Id, &Follows, &Camera)>();
    let own = cameras.iter().filter(|(_, follows, _)| follows.0 == player).min_by_key(|(id, ..)| **id);
    Some(match own.filter(|(.., camera)| camera.settings.rig.turns_alone()) {
        Some((&id, _, camera)) => Command::Camera { id, command: CameraCommand::Turn(turned(camera.turn(), by)) },
        None => Command::Look { id: player, gaze: turned(simulation.get::<Character>(player)?.gaze, by) },
    })
}

/// A client's turns that no frame shows yet.
#[derive(Default)]
pub(super) struct Turns {
    unsent: Gaze,
    in_flight: VecDeque<Gaze>,
    sent: u32,
    /// The last tick at which there were any.
    busy_at: Option<u64>,
}

impl Turns {
    pub fn add(&mut self, by: Gaze) {
        let pitch = (self.unsent.pitch + by.pitch).clamp(-180.0, 180.0);
        self.unsent = Gaze { yaw: (self.unsent.yaw + by.yaw) % 360.0, pitch };
    }

    /// The turn to send now, if there is one.
    pub fn take(&mut self) -> Option<Gaze> {
        if self.unsent == Gaze::default() || self.in_flight.len() >= MOST_IN_FLIGHT {
            return None;
        }
        self.sent = self.sent.wrapping_add(1);
        self.in_flight.push_back(self.unsent);
        Some(std::mem::take(&mut self.unsent))
    }

    /// The gaze that the player's camera will have, or `None` if the frames already show it.
    pub fn predict(&mut self, snapshot: &Snapshot) -> Option<Gaze> {
        let (frame, unanswered) = (&snapshot.frame, self.sent.wrapping_sub(snapshot.turns) as usize);
        if !self.in_flight.is_empty() || self.unsent != Gaze::default() {
            self.busy_at = Some(frame.tick);
        }
        self.in_flight.drain(..self.in_flight.len().saturating_sub(unanswered));
        self.busy_at = self.busy_at.filter(|&tick| frame.tick.wrapping_sub(tick) < SETTLING_TICKS);
        self.busy_at?;
        let player = snapshot.own()?;
        let camera = &home_camera(frame, snapshot.player).filter(|camera| camera.target == player.id)?.camera;
        let (from, offset) = match camera.settings.rig.turns_alone() {
            true => (camera.turn(), Gaze::default()),
            false => (player.character.gaze, camera.turn()),
        };
        let sent = self.in_flight.iter().copied().fold(from, turned);
        let gaze = turned(sent, self.unsent);
        // Looking further up than straight up must not have to be undone.
        self.unsent.pitch = if self.unsent.pitch == 0.0 { 0.0 } else { gaze.pitch - sent.pitch };
        Some(turned(gaze, offset))
    }
}
