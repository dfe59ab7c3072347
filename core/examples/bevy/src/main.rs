//! A headless Bevy app in which the player runs at a wall. It fails unless the transforms show that.

mod plugin;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use gardariki_core::{
    bodies::Intent,
    formats::GameFiles,
    scene::Stage,
    simulation::{self, Simulation},
};
use plugin::{Gardariki, GardarikiPlugin, Happened, Mirrors};

const YARD: &str = "(
    spawns: [(at: (0, 0, 0))],
    solids: [(shape: Box(40, 1, 40), at: (0, -1, 0)), (shape: Box(40, 4, 1), at: (0, 0, -5.5))],
)";

#[derive(Resource, Default)]
struct Bumps(usize);

fn run_forward(mut gardariki: ResMut<Gardariki>) {
    let intent = Intent::moving(1.0, 0.0);
    gardariki.commands.push(simulation::Command::Intent { id: Simulation::PLAYER, intent });
}

fn count_bumps(mut happened: MessageReader<Happened>, mut bumps: ResMut<Bumps>) {
    bumps.0 += happened.read().filter(|event| matches!(event.0, simulation::Event::HitWall { .. })).count();
}

fn main() -> Result {
    let stage = Stage::from_ron("yard", YARD.as_bytes(), GameFiles::default())?;
    let mut app = App::new();
    app.add_plugins((TimePlugin, GardarikiPlugin(stage)))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(25)))
        .init_resource::<Bumps>()
        .add_systems(Startup, run_forward)
        .add_systems(Update, count_bumps);
    let mirrors = [Simulation::PLAYER, Simulation::PLAYER_CAMERA].map(|id| app.world_mut().spawn(Mirrors(id)).id());
    (0..120).for_each(|_| app.update());

    let [player, camera] = mirrors.map(|entity| *app.world().get::<Transform>(entity).expect("a mirror has one"));
    let ticks = app.world().resource::<Gardariki>().simulation.tick();
    println!("after {ticks} ticks the player is at {} and the camera at {}", player.translation, camera.translation);
    assert!((177..=180).contains(&ticks), "three seconds of frames at 40 Hz make three seconds of ticks at 60 Hz");
    assert!((player.translation.z + 4.7).abs() < 0.01, "the wall stops the player");
    assert!((camera.translation.z - player.translation.z - 4.0).abs() < 0.01, "the camera is 4 m behind");
    assert!(camera.forward().z < -0.99, "it looks at the wall");
    assert_eq!(app.world().resource::<Bumps>().0, 1, "the player hits the wall once");
    Ok(())
}
