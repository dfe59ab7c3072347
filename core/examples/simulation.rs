//! Depth 2: a simulation in your own loop, on your mesh, with your component and system, and a rollback.

use gardariki_core::{
    bodies::{Character, Intent},
    formats::GameFiles,
    level::{Form, Level, Solid},
    scene::Stage,
    simulation::{Command, Event, Phase, Simulation},
};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Odometer(f32);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let vertices = [[-50.0, 0.0, -50.0], [50.0, 0.0, -50.0], [0.0, 0.0, 50.0]].map(Into::into).to_vec();
    let level = Level::from_solids([Solid::new(Form::Mesh { vertices, triangles: vec![[0, 1, 2]] }, [0.0; 3])])?;
    let (mut simulation, id) =
        (Simulation::new(&Stage::from_level("plain", level, GameFiles::default())?), Simulation::PLAYER);

    simulation.register::<Odometer>("odometer")?;
    simulation.set(id, Odometer(0.0))?;
    simulation.add_system(Phase::End, |simulation| {
        let dt = simulation.tick_seconds();
        for (character, odometer) in simulation.world_mut().query_mut::<(&Character, &mut Odometer)>() {
            odometer.0 += character.velocity.with_y(0.0).length() * dt;
        }
    });

    let start = simulation.checkpoint();
    for attempt in ["first", "second"] {
        simulation.restore(&start)?;
        simulation.step(&[Command::Intent { id, intent: Intent::moving(1.0, 0.0).with_jump(true) }]);
        while simulation.tick() < 10 || !simulation.events().iter().any(|event| matches!(event, Event::Landed { .. })) {
            simulation.step(&[]);
        }
        println!("the {attempt} jump covered {} m", simulation.get::<Odometer>(id).ok_or("no odometer")?.0);
    }
    Ok(())
}
