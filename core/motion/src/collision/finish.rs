//! What a surface does to whoever stands on it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Hit, Material, SolidId, SurfaceFlags};

/// What the surface of a [`Collider`](super::Collider) is like. Its hits report this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finish {
    /// Its flags.
    pub surface: SurfaceFlags,
    /// What it is made of.
    pub material: Material,
    /// What a character's friction and acceleration on it are multiplied by; about 0.1 for ice.
    pub grip: f32,
    /// Metres a second at which it moves like a conveyor's belt, in the collider's own space.
    pub belt: Vec3,
}

impl Finish {
    /// An ordinary surface.
    pub const PLAIN: Self = Self { surface: SurfaceFlags::NONE, material: Material::NONE, grip: 1.0, belt: Vec3::ZERO };
    /// Metres a second.
    pub const FASTEST_BELT: f32 = 1000.0;
}

impl Default for Finish {
    fn default() -> Self {
        Self::PLAIN
    }
}

/// The belts and grips of a level. Few levels have any, so they are looked up for the one hit that wins, and take no
/// room beside the solids.
#[derive(Clone, Debug, Default)]
pub(super) struct Traction {
    /// Both are in order.
    pub belts: Vec<(SolidId, Vec3)>,
    pub grips: Vec<(Material, f32)>,
}

impl Traction {
    #[inline(always)]
    pub fn apply(&self, hit: &mut Hit) {
        if !self.grips.is_empty() | hit.surface.has(SurfaceFlags::CONVEYOR) {
            self.look_up(hit);
        }
    }

    #[inline(never)]
    fn look_up(&self, hit: &mut Hit) {
        if let Ok(index) = self.grips.binary_search_by_key(&hit.material, |grip| grip.0) {
            hit.grip *= self.grips[index].1;
        }
        if let Ok(index) = self.belts.binary_search_by_key(&hit.solid, |belt| belt.0) {
            hit.belt = self.belts[index].1;
        }
    }
}
