//! Components of earlier releases, made into today's.

use std::sync::Arc;

use glam::Vec3;
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::{
    collision::{Collider, Finish, Layers, Piece, SurfaceFlags},
    math::{Bounds, Pose},
};

/// The conveyors among an obstacle's solids, as simulation version 2 stored them: by their places.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Belts(Vec<Belt>);

#[derive(Clone, Serialize, Deserialize)]
struct Belt {
    pose: Pose,
    /// In the space of that pose, as is the velocity.
    bounds: Bounds,
    velocity: Vec3,
}

impl Belts {
    /// The velocity of the conveyor nearest to a point. Both are in the owner's space.
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        let distance = |belt: &Belt| {
            let point = belt.pose.to_local(point);
            (belt.bounds.min - point).max(point - belt.bounds.max).max(Vec3::ZERO).length_squared()
        };
        let nearest = self.0.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)));
        nearest.map_or(Vec3::ZERO, |belt| belt.pose.rotation * belt.velocity)
    }

    fn given_to(&self, collider: &Collider) -> Collider {
        let is_belt = |surface: SurfaceFlags| surface.has(SurfaceFlags::CONVEYOR);
        let pieces = collider.solid_pieces(Layers::NONE).map(|(piece, _)| {
            (piece.bounds(), matches!(piece, Piece::Convex(it) if it.planes().any(|plane| is_belt(plane.surface))))
        });
        let meshes = collider.meshes().iter().map(|(placed, _)| (placed.bounds(), is_belt(placed.surface())));
        let finish = |(bounds, is_belt): (Bounds, bool)| Finish {
            belt: if is_belt { self.velocity_at(bounds.centre()) } else { Vec3::ZERO },
            ..Finish::PLAIN
        };
        collider.clone().with_finishes(pieces.chain(meshes).map(finish).collect())
    }
}

/// For a world that has just been read, whose obstacles have their meshes.
pub(super) fn migrate(world: &mut World) {
    let holders: Vec<Entity> = world.query_mut::<hecs::With<Entity, &Belts>>().into_iter().collect();
    for entity in holders {
        if let (Ok(belts), Ok(obstacle)) =
            (world.remove_one::<Belts>(entity), world.query_one_mut::<&mut Obstacle>(entity))
        {
            obstacle.collider = Arc::new(belts.given_to(&obstacle.collider));
        }
    }
}
