//! What must hold when things move: movers, crowds, rigid bodies and joints, near the origin and far from it.

mod blows;
mod bodies;
mod carrying;
mod crowds;
mod doorways;
mod footing;
mod joints;
mod movers;
mod piles;
mod queries;
mod range;
mod surroundings;

use gardariki_core::{
    bodies::{Character, Intent},
    collision::Id,
    formats::GameFiles,
    glam::Vec3,
    math::Pose,
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

const PLAYER: Id = Simulation::PLAYER;
const FLOOR: &str = "(shape: Box(400, 1, 400), at: (0, -1, 0))";

fn start(rate: f32, scene: &str) -> Simulation {
    let stage = Stage::from_ron("scene", format!("({scene})").as_bytes(), GameFiles::default());
    let mut simulation = Simulation::new(&stage.unwrap_or_else(|error| panic!("{error}")));
    simulation.apply(&Command::TickRate(rate)).unwrap();
    simulation
}

fn run(simulation: &mut Simulation, seconds: f32) -> Vec<Event> {
    let ticks = (seconds / simulation.tick_seconds()).round() as usize;
    let tick = |_| {
        simulation.step(&[]);
        simulation.events().to_vec()
    };
    (0..ticks).flat_map(tick).collect()
}

fn order(simulation: &mut Simulation, text: &str) -> Option<Id> {
    simulation.apply(&text.parse().unwrap()).unwrap()
}

fn press(simulation: &mut Simulation, intent: Intent) {
    simulation.apply(&Command::Intent { id: PLAYER, intent }).unwrap();
}

fn player(simulation: &Simulation) -> Vec3 {
    simulation.get::<Character>(PLAYER).unwrap().centre
}

fn pose(simulation: &Simulation, name: &str) -> Pose {
    simulation.get(simulation.find(name).unwrap()).unwrap()
}

/// A level sheet of squares, `[x, z]` of them about the origin, each of two triangles.
fn sheet([columns, rows]: [i32; 2], cell: f32) -> String {
    let corners = (0..=rows).flat_map(|z| (0..=columns).map(move |x| (x - columns / 2, z - rows / 2)));
    let corners: String = corners.map(|(x, z)| format!("({}, 0, {}),", x as f32 * cell, z as f32 * cell)).collect();
    let cells = (0..rows).flat_map(|z| (0..columns).map(move |x| (z * (columns + 1) + x, (z + 1) * (columns + 1) + x)));
    let triangles: String = cells.map(|(a, b)| format!("({a}, {b}, {0}), ({0}, {b}, {1}),", a + 1, b + 1)).collect();
    format!("Mesh(vertices: [{corners}], triangles: [{triangles}])")
}
