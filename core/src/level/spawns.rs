//! Where characters start.

use glam::{Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::Level;
use crate::{
    collision::{GAP, Layers, Query, Shape, StaticSolid},
    formats::MapEntity,
    math::{Gaze, MAP_UNITS_PER_METRE, wrap_degrees},
};

/// Metres from a map's spawn point down to the feet: the player is lifted 9 units, and its origin is 24 above them.
const FEET_BELOW_SPAWN: f32 = (24.0 - 9.0) / MAP_UNITS_PER_METRE;

/// A place to start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Spawn {
    /// Where the feet are, in metres.
    pub at: Vec3,
    /// Degrees. Zero faces -Z, and positive turns left.
    pub yaw: f32,
}

impl Spawn {
    /// With the feet at a point, facing a yaw.
    pub fn new(at: impl Into<Vec3>, yaw: f32) -> Self {
        Self { at: at.into(), yaw }
    }
}

/// Whether an entity takes part in a free-for-all game, which is the mode that maps are played in.
pub(crate) fn is_present(entity: &MapEntity) -> bool {
    let set = |key| entity.number(key).is_some_and(|value| value.abs() >= 1.0);
    entity.is_in_world()
        && !set("notfree")
        && !set("notq3a")
        && entity.get("gametype").is_none_or(|modes| modes.contains("ffa"))
}

/// Where an entity faces. A map's yaw starts at +X, and its pitch is positive downwards.
pub(crate) fn gaze_of(entity: &MapEntity) -> Gaze {
    let [pitch, yaw, _] = entity.angles();
    Gaze { yaw: wrap_degrees(yaw % 360.0 - 90.0), pitch: wrap_degrees(-pitch % 360.0).clamp(-90.0, 90.0) }
}

/// How good a kind of spawn point an entity is, if it is one. The lowest is the best.
fn rank(entity: &MapEntity) -> Option<u8> {
    let class = entity.class().to_ascii_lowercase();
    let team = class.starts_with("team_") && (class.ends_with("spawn") || class.ends_with("player"));
    match class.as_str() {
        _ if entity.get("origin").is_none() || !entity.is_in_world() => None,
        "info_player_deathmatch" | "info_player_start" => Some(u8::from(!is_present(entity))),
        // It marks a view of the level, often in mid-air.
        "info_player_intermission" => Some(3),
        _ => (team || class.starts_with("info_player_")).then_some(2),
    }
}

/// The map's spawn points of every kind.
pub(crate) fn spawn_points(entities: &[MapEntity]) -> impl Iterator<Item = (&MapEntity, Spawn)> {
    let spawn =
        |entity: &MapEntity| Spawn { at: entity.origin() - Vec3::Y * FEET_BELOW_SPAWN, yaw: gaze_of(entity).yaw };
    entities.iter().filter(|entity| rank(entity).is_some()).map(move |entity| (entity, spawn(entity)))
}

/// The map's spawn points of the best kind that it has.
pub(super) fn of_map(entities: &[MapEntity]) -> Vec<Spawn> {
    let best = entities.iter().filter_map(rank).min();
    spawn_points(entities).filter(|(entity, _)| rank(entity) == best).map(|(_, spawn)| spawn).collect()
}

/// A spot with room to stand on one of the widest floors, or above the level if there is none.
pub(super) fn on_any_floor(level: &Level) -> Spawn {
    const TRIED_FLOORS: usize = 2000;
    let half = vec3(0.5, 0.95, 0.5);
    let width = |solid: &StaticSolid| solid.convex.bounds().size().x * solid.convex.bounds().size().z;
    let mut floors: Vec<_> = level.solids().all().iter().filter(|solid| solid.layers.meets(Layers::SOLID)).collect();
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
    let has_inside = level.leaves().iter().any(|leaf| leaf.cluster.is_some());
    let free = |feet: &&Vec3| {
        let centre = **feet + Vec3::Y * half.y;
        let blocking = Layers::PLAYER | Layers::LAVA | Layers::SLIME;
        (!has_inside || level.leaves()[level.leaf_at(centre)].cluster.is_some())
            && level.solids().overlap(Shape::Box { half }, centre, blocking.into()).is_none()
    };
    // A room's roof is as wide as its floor, but is the top of the level.
    let top = level.bounds().max.y;
    let chosen = spots.iter().filter(|feet| feet.y < top).find(free).or_else(|| spots.iter().find(free));
    Spawn { at: chosen.copied().unwrap_or(level.bounds().centre().with_y(top + 1.0)), yaw: 0.0 }
}
