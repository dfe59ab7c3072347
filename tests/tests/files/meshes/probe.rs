//! Opening files from memory, and asking what is where.

use gardariki_core::{
    bodies::Intent,
    collision::{Hit, Layers, Query, Sweep},
    formats::GameFiles,
    glam::{Vec3, vec3},
    level::Level,
    scene::{Stage, StageError},
    simulation::{Command, Event, Simulation},
};

pub fn level(bytes: impl Into<Vec<u8>>) -> Level {
    Level::from_file("a", bytes, &GameFiles::default()).unwrap()
}

#[track_caller]
pub fn refused(bytes: impl Into<Vec<u8>>, cause: &str) {
    let error = Level::from_file("in/a", bytes, &GameFiles::default()).map(drop).expect_err(cause).to_string();
    assert!(error.starts_with("in/a: ") && error.contains(cause), "not `{cause}`: {error}");
}

pub fn stage(scene: &str, files: &[(&str, Vec<u8>)]) -> Result<Stage, StageError> {
    Stage::from_ron("a.ron", scene.as_bytes(), GameFiles::in_memory(files.iter().cloned()))
}

pub fn hit(world: &impl Query, x: f32, z: f32) -> Option<Hit> {
    match world.ray(vec3(x, 60.0, z), Vec3::NEG_Y * 120.0, Layers::SOLID.into()) {
        Sweep::Hit(hit) => Some(hit),
        _ => None,
    }
}

/// Of the top surface at a spot, to the centimetre.
pub fn height(level: &Level, x: f32, z: f32) -> Option<f32> {
    hit(level.solids(), x, z).map(|hit| (hit.point.y * 100.0).round() / 100.0)
}

pub fn material(level: &Level, x: f32, z: f32) -> Option<&str> {
    level.material_name(hit(level.solids(), x, z).unwrap().material)
}

/// The area of the triangles that face up, less that of those which face down.
pub fn upward_area(level: &Level) -> f32 {
    let mut area = 0.0;
    for mesh in level.solids().meshes() {
        mesh.placed.triangles_near(level.bounds(), |_, [a, b, c]| area += (b - a).cross(c - a).y / 2.0);
    }
    (area * 100.0).round() / 100.0
}

/// By the player, in two seconds of walking forward.
pub fn triggers_entered(stage: &Stage) -> usize {
    let mut simulation = Simulation::new(stage);
    let forward = [Command::Intent { id: Simulation::PLAYER, intent: Intent::moving(1.0, 0.0) }];
    let tick = |_| {
        simulation.step(&forward);
        simulation.events().iter().filter(|event| matches!(event, Event::EnteredTrigger { .. })).count()
    };
    (0..120).map(tick).sum()
}
