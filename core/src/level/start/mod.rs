//! Where to start in a level that names no place.

mod regions;

use glam::{Vec3, vec3};

use self::regions::Regions;
use super::{Spawn, tree::Tree};
use crate::{
    collision::{GAP, Layers, Query, Shape, StaticSet, StaticSolid, Sweep},
    math::{Bounds, Gaze},
};

/// Of a box that holds either usual character.
const HALF: Vec3 = vec3(0.5, 0.95, 0.5);
const TRIED_FLOORS: usize = 2000;

/// A spot with room to stand in the largest region that can be walked, or above the level if there is none.
pub(super) fn search(solids: &StaticSet, tree: &Tree, bounds: Bounds) -> Spawn {
    // A map that was compiled in part may mark no leaf as inside.
    let has_inside = tree.leaves.iter().any(|leaf| leaf.cluster.is_some());
    let is_inside = |centre: Vec3| !has_inside || tree.leaves[tree.leaf_at(centre)].cluster.is_some();
    let blocking = (Layers::PLAYER | Layers::LAVA | Layers::SLIME).into();
    let is_free = |feet: &Vec3| {
        let centre = *feet + Vec3::Y * HALF.y;
        is_inside(centre) && solids.overlap(Shape::Box { half: HALF }, centre, blocking).is_none()
    };
    let regions = Regions::of(solids, bounds, is_inside);

    // The middle of a wide slab is where its author expects to start. A room's roof is the top of the level.
    let mut spots = spots_on(widest_faces(solids));
    spots.sort_by_key(|feet| feet.y >= bounds.max.y);
    if let Some(&at) =
        spots.iter().find(|feet| regions.is_in_best(**feet) && is_free(feet)).filter(|_| solids.meshes().is_empty())
    {
        return Spawn { at, yaw: 0.0 };
    }
    let landing = |floor: &Vec3| {
        let above = *floor + Vec3::Y * 0.5;
        match solids.sweep(Shape::Box { half: HALF }, above + Vec3::Y * HALF.y, Vec3::NEG_Y, blocking) {
            Sweep::Hit(hit) => Some(above + Vec3::Y * (GAP - hit.fraction)).filter(is_free),
            _ => None,
        }
    };
    let floors = regions.best_spots();
    // Where the grid was too coarse to meet any floor, the faces themselves are tried.
    let on_a_face = || spots.iter().copied().chain(spots_on(first_triangles(solids))).find(is_free);
    match floors
        .iter()
        .take(TRIED_FLOORS)
        .find_map(landing)
        .or(floors.first().map(|&at| at + Vec3::Y * 0.1))
        .or_else(on_a_face)
    {
        Some(at) => Spawn { at, yaw: longest_view(solids, at) },
        None => Spawn { at: bounds.centre().with_y(bounds.max.y + 1.0), yaw: 0.0 },
    }
}

/// A face's normal and corners.
type Face = (Vec3, Vec<Vec3>);

fn widest_faces(solids: &StaticSet) -> Vec<Face> {
    let width = |solid: &StaticSolid| solid.convex.bounds().size().x * solid.convex.bounds().size().z;
    let mut floors: Vec<_> = solids.convexes().iter().filter(|solid| solid.layers.meets(Layers::SOLID)).collect();
    floors.sort_by(|a, b| width(b).total_cmp(&width(a)));
    let faces = floors.iter().flat_map(|floor| floor.convex.faces()).filter(|(plane, _)| plane.normal.y > 0.7);
    faces.take(TRIED_FLOORS).map(|(plane, corners)| (plane.normal, corners)).collect()
}

fn first_triangles(solids: &StaticSet) -> Vec<Face> {
    let mut faces = Vec::new();
    for mesh in solids.meshes().iter().filter(|mesh| mesh.layers.meets(Layers::SOLID)).take(16) {
        let mut own = Vec::new();
        mesh.placed.triangles_near(mesh.placed.bounds(), |number, [a, b, c]| {
            let normal = (b - a).cross(c - a).normalize_or_zero();
            if normal.y.abs() > 0.7 && (number as usize) < 16 * TRIED_FLOORS {
                own.push((number, (normal * normal.y.signum(), vec![a, b, c])));
            }
        });
        own.sort_by_key(|(number, _)| *number);
        faces.extend(own.into_iter().take(TRIED_FLOORS).map(|(_, face)| face));
    }
    faces
}

fn spots_on(faces: Vec<Face>) -> Vec<Vec3> {
    let mut spots = Vec::new();
    for (normal, corners) in faces {
        let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let lift = Vec3::Y * (2.0 * GAP + normal.with_y(0.0).abs().dot(HALF) / normal.y);
        let around = corners.iter().take(8).flat_map(|&corner| [0.4, 0.8].map(|part| middle.lerp(corner, part)));
        spots.extend([middle].into_iter().chain(around).map(|spot| spot + lift));
    }
    spots
}

/// The yaw with most room ahead. It is zero in the open.
fn longest_view(solids: &StaticSet, feet: Vec3) -> f32 {
    let room = |yaw: f32| {
        let ahead = Gaze { yaw, pitch: 0.0 }.forward() * 20.0;
        solids
            .sweep(Shape::Box { half: Vec3::splat(0.3) }, feet + Vec3::Y * 1.4, ahead, Layers::SOLID.into())
            .fraction()
    };
    let yaws = [135.0, -135.0, 45.0, -45.0, 180.0, 90.0, -90.0, 0.0];
    yaws.map(|yaw| (room(yaw), yaw)).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, yaw)| yaw)
}
