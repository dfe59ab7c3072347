//! Where characters start.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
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
