//! Conveyors: solids whose surface moves while they stay.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Level, LevelSource, ShapeBudget, Solid};
use crate::{
    collision::SolidId,
    internal::orientation,
    math::{Bounds, Pose},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Belt {
    pose: Pose,
    /// In the space of that pose, as is the velocity.
    bounds: Bounds,
    velocity: Vec3,
}

/// The conveyors among the solids of one thing that can move. A hit does not say which of those it was, so they are told
/// apart by their places.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Belts(Arc<[Belt]>);

impl Belts {
    /// The velocity of the conveyor nearest to a point. Both are in the owner's space.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        let distance = |belt: &Belt| {
            let point = belt.pose.to_local(point);
            (belt.bounds.min - point).max(point - belt.bounds.max).max(Vec3::ZERO).length_squared()
        };
        let nearest = self.0.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)));
        let velocity = nearest.map_or(Vec3::ZERO, |belt| belt.pose.rotation * belt.velocity);
        // A save may hold any value, so the limit is checked again.
        if velocity.length() <= 2.0 * Solid::FASTEST_BELT { velocity } else { Vec3::ZERO }
    }
}

impl Solid {
    /// Metres a second.
    pub(super) const FASTEST_BELT: f32 = 1000.0;

    fn pose(&self) -> Pose {
        Pose { position: self.at, rotation: orientation(self.yaw, self.pitch, self.roll) }
    }
}

impl Level {
    /// Metres a second at which the surface of one of its own solids moves.
    pub(crate) fn belt_velocity(&self, solid: SolidId) -> Vec3 {
        let (LevelSource::Solids(blueprint), SolidId::Brush(index) | SolidId::Curve(index)) = (self.source(), solid)
        else {
            return Vec3::ZERO;
        };
        blueprint.solids.get(index as usize).map_or(Vec3::ZERO, |solid| solid.pose().rotation * solid.conveyor)
    }

    /// The conveyors among some solids that have been built, if there are any.
    pub(crate) fn belts_among(&self, solids: &[Solid]) -> Option<Belts> {
        let belt = |solid: &Solid| {
            let (pose, velocity) = (solid.pose(), solid.conveyor);
            let spacing = pose.rotation.conjugate() * solid.spacing;
            let unplaced = Solid { at: Vec3::ZERO, yaw: 0.0, pitch: 0.0, roll: 0.0, spacing, ..solid.clone() };
            Some(Belt {
                pose,
                velocity,
                bounds: self.library().collider(&[unplaced], &mut ShapeBudget::default()).ok()?.bounds(),
            })
        };
        let belts: Arc<[Belt]> = solids.iter().filter(|solid| solid.conveyor != Vec3::ZERO).filter_map(belt).collect();
        (!belts.is_empty()).then_some(Belts(belts))
    }
}
