//! Judges one journey by where the body is, not by what its mind says.

use gardariki_core::{
    agents::{Goal, Mind, MindSettings},
    bodies::Character,
    collision::{Layers, Query},
    glam::Vec3,
    level::Spawn,
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

/// Simulated seconds allowed.
const LIMIT: f32 = 120.0;
/// Metres from the goal within which the feet have arrived.
const NEAR: f32 = 0.75;

/// Sends the player from a spawn point to a point, or to the floor under it. Gives the seconds taken, or what went wrong.
pub fn travel(stage: &Stage, from: Spawn, to: Vec3) -> Result<f32, String> {
    travel_in(&mut Simulation::new(stage), from, to)
}

/// The same, in a simulation that has yet to run.
pub fn travel_in(simulation: &mut Simulation, from: Spawn, to: Vec3) -> Result<f32, String> {
    let (id, body) = (Simulation::PLAYER, &simulation.stage().usual_character().clone());
    let (shape, down) = (body.shape(false), Vec3::NEG_Y * 100.0);
    let fall = simulation.space().sweep(shape, to + Vec3::Y * (shape.half().y + 0.01), down, Layers::PLAYER.into());
    let floor = to + down * fall.fraction();
    let mind = Some(Box::new(MindSettings::new(Goal::GoTo(to))));
    simulation.step(&[Command::Teleport { id, to: from }, Command::Mind { id, mind }]);
    let (mut stood, mut activity) = (from.at, None);
    while simulation.tick() as f32 * simulation.tick_seconds() < LIMIT {
        let (character, seconds) = (
            simulation.get::<Character>(id).expect("the player"),
            simulation.tick() as f32 * simulation.tick_seconds(),
        );
        let feet = character.feet(body);
        if feet.distance(to).min(feet.distance(floor)) < NEAR {
            return Ok(seconds);
        }
        stood = if character.floor.is_some() || character.immersion > 1 { feet } else { stood };
        activity = simulation.get::<Mind>(id).map(|mind| mind.activity());
        simulation.step(&[]);
        if simulation.events().contains(&Event::Respawned { id }) {
            return Err(format!("died at {feet:.1} after {seconds:.1} s, having last stood at {stood:.1}"));
        }
    }
    Err(format!("out of time at {stood:.1}, {:?}", activity.unwrap_or_default()))
}
