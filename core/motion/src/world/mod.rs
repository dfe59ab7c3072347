//! Solids and characters for a host that has its own scene. The JavaScript and Godot bindings are built on it.

mod solids;
mod walkers;

use std::sync::Arc;

pub use walkers::Walker;

use crate::{
    bodies::{SettingError, limits},
    collision::{DynamicSet, Id, Space, StaticSet},
    math::Pose,
};

/// Each tick, move its solids and call [`Self::carry_and_push`], then [`Self::walk`] each character.
///
/// Solids and characters share one run of ids, and a hit names either as a `SolidId::Entity`.
#[derive(Default)]
pub struct World {
    next_id: u32,
    solids: solids::Solids,
    /// In order of id.
    walkers: Vec<Walker>,
    /// Their hulls, in the same order.
    hulls: DynamicSet,
    hulls_changed: bool,
}

impl World {
    /// A world that starts with a level's solids. They keep their own ids, and cannot be removed.
    pub fn with_level(level: Arc<dyn AsRef<StaticSet>>) -> Self {
        Self { solids: solids::Solids::with_level(level), ..Self::default() }
    }

    /// All that is in it, to ask about collision.
    #[inline]
    pub fn space(&mut self) -> Space<'_> {
        self.solids.index();
        self.index_hulls();
        self.solids.space().with_characters(&self.hulls)
    }

    /// Removes a solid or a character.
    pub fn remove(&mut self, id: Id) -> Result<(), SettingError> {
        match self.place_of(id) {
            Ok(place) => {
                self.walkers.remove(place);
                self.hulls_changed = true;
                Ok(())
            }
            Err(_) => self.solids.remove(id),
        }
    }

    fn new_id(&mut self) -> Id {
        self.next_id += 1;
        Id(self.next_id - 1)
    }
}

/// Refuses a tick that is longer than a second, or of no length.
#[inline]
fn check_seconds(dt: f32) -> Result<(), SettingError> {
    limits::within("seconds", dt, 1e-6..=1.0)
}

fn checked(Pose { position, rotation }: Pose) -> Result<Pose, SettingError> {
    limits::vector("position", position)?;
    let is_unit = (rotation.length() - 1.0).abs() < 0.01;
    let rotation = is_unit.then(|| rotation.normalize());
    Ok(Pose { position, rotation: rotation.ok_or_else(|| limits::refusal("the rotation is not a unit quaternion"))? })
}
