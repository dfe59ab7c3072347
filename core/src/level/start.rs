//! Where to start in a level that names no place.

use glam::{Vec3, vec3};

use super::{Spawn, tree::Tree};
use crate::{
    collision::{GAP, Layers, Query, Shape, StaticSet, StaticSolid},
    math::Bounds,
};

/// A spot with room to stand on one of the widest floors, or above the level if there is none.
pub(super) fn on_any_floor(solids: &StaticSet, tree: &Tree, bounds: Bounds) -> Spawn {
    const TRIED_FLOORS: usize = 2000;
    let half = vec3(0.5, 0.95, 0.5);
    let width = |solid: &StaticSolid| solid.convex.bounds().size().x * solid.convex.bounds().size().z;
    let mut floors: Vec<_> = solids.all().iter().filter(|solid| solid.layers.meets(Layers::SOLID)).collect();
    floors.sort_by(|a, b| width(b).total_cmp(&width(a)));

    let mut spots = Vec::new();
    let faces = floors.iter().flat_map(|floor| floor.convex.faces()).filter(|(plane, _)| plane.normal.y > 0.7);
    for (plane, corners) in faces.take(TRIED_FLOORS) {
        let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let lift = Vec3::Y * (2.0 * GAP + plane.normal.with_y(0.0).abs().dot(half) / plane.normal.y);
        let around = corners.iter().take(8).flat_map(|&corner| [0.4, 0.8].map(|part| middle.lerp(corner, part)));
        spots.extend([middle].into_iter().chain(around).map(|spot| spot + lift));
    }
    // A map that was compiled in part may mark no leaf as inside.
    let has_inside = tree.leaves.iter().any(|leaf| leaf.cluster.is_some());
    let free = |feet: &&Vec3| {
        let centre = **feet + Vec3::Y * half.y;
        let blocking = Layers::PLAYER | Layers::LAVA | Layers::SLIME;
        (!has_inside || tree.leaves[tree.leaf_at(centre)].cluster.is_some())
            && solids.overlap(Shape::Box { half }, centre, blocking.into()).is_none()
    };
    // A room's roof is as wide as its floor, but is the top of the level.
    let top = bounds.max.y;
    let chosen = spots.iter().filter(|feet| feet.y < top).find(free).or_else(|| spots.iter().find(free));
    Spawn { at: chosen.copied().unwrap_or(bounds.centre().with_y(top + 1.0)), yaw: 0.0 }
}
