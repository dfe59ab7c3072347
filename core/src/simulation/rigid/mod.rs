//! Adding rigid bodies.

mod carrying;
mod joints;
#[cfg(feature = "rigid")]
pub(super) mod system;
#[cfg(feature = "rigid")]
pub(super) mod volumes;

use std::sync::Arc;

use glam::Vec3;

use super::{Obstacle, Refusal, Simulation, refusal::bad};
use crate::{bodies::Body, collision::Id, scene::Look};

/// Taken in turn by bodies that name no colour.
const COLOURS: [[u8; 3]; 6] =
    [[232, 150, 70], [90, 160, 220], [120, 190, 110], [220, 100, 110], [165, 130, 215], [230, 200, 90]];

impl Simulation {
    pub(super) fn spawn_body(&mut self, written: &Body) -> Result<Id, Refusal> {
        self.room_for(1)?;
        let (body, collider, pose, velocity) = written.build().map_err(bad)?;
        let bytes = |colour: Vec3| (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8);
        let colour = written.colour.map_or(COLOURS[self.next_id().0 as usize % COLOURS.len()], bytes);
        let obstacle = Obstacle::new(Arc::new(collider), written.layers, Look::Plain(colour), pose);
        Ok(self.spawn(&written.name, (body, obstacle, pose, velocity)))
    }
}
