//! Steps a simulation in Bevy's fixed schedule, and copies its poses to transforms.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;
use gardariki_core::{
    bodies::Character,
    cameras::Camera,
    collision::Id,
    math::Pose,
    scene::Stage,
    simulation::{self, Simulation},
};

/// Runs this stage.
pub struct GardarikiPlugin(pub Stage);

/// The simulation, and the commands for its next tick.
#[derive(Resource)]
pub struct Gardariki {
    pub simulation: Simulation,
    pub commands: Vec<simulation::Command>,
}

/// Makes an entity's transform follow a character, camera or solid.
#[derive(Component)]
#[require(Transform)]
pub struct Mirrors(pub Id);

/// Something that happened in a tick.
#[derive(Message)]
pub struct Happened(pub simulation::Event);

impl Plugin for GardarikiPlugin {
    fn build(&self, app: &mut App) {
        let simulation = Simulation::new(&self.0);
        app.insert_resource(Time::<Fixed>::from_seconds(simulation.tick_seconds().into()))
            .insert_resource(Gardariki { simulation, commands: Vec::new() })
            .add_message::<Happened>()
            .add_systems(FixedUpdate, (step, copy_poses).chain());
    }
}

fn step(mut gardariki: ResMut<Gardariki>, mut happened: MessageWriter<Happened>) {
    let Gardariki { simulation, commands } = &mut *gardariki;
    simulation.step(commands);
    commands.clear();
    happened.write_batch(simulation.events().iter().cloned().map(Happened));
}

/// Both engines have +Y up and look along -Z. Their versions of glam differ, so the numbers cross as arrays.
fn copy_poses(gardariki: Res<Gardariki>, mut mirrors: Query<(&Mirrors, &mut Transform)>) {
    for (&Mirrors(id), mut transform) in &mut mirrors {
        let Some(Pose { position, rotation }) = pose_of(&gardariki.simulation, id) else { continue };
        transform.translation = position.to_array().into();
        let turn = &mut transform.rotation;
        [turn.x, turn.y, turn.z, turn.w] = rotation.to_array();
    }
}

fn pose_of(simulation: &Simulation, id: Id) -> Option<Pose> {
    if let Some(Character { centre, mut gaze, .. }) = simulation.get(id) {
        gaze.pitch = 0.0;
        return Some(Pose { position: centre, rotation: gaze.rotation() });
    }
    match simulation.get::<Camera>(id) {
        Some(camera) => Some(Pose { position: camera.shot().pose.eye, rotation: camera.shot().pose.rotation }),
        None => simulation.get(id),
    }
}
