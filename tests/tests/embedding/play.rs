//! The stages and the input that these tests share.

use gardariki_core::{
    bodies::{Body, BodyShape, Intent},
    cameras::CameraCommand,
    collision::Id,
    formats::GameFiles,
    level::{Form, Solid, Spawn},
    math::{Gaze, Pose, Random},
    scene::{Source, Stage},
    simulation::{Command, Simulation},
};

pub const YARD: &str = include_str!("kept/yard.ron");

pub fn yard() -> Stage {
    Stage::from_ron("yard", YARD.as_bytes(), GameFiles::default()).unwrap()
}

pub fn town() -> Stage {
    Source::default().open(gardariki_scenes::ALL).unwrap()
}

pub fn map(name: &str) -> Stage {
    Source::new(gardariki_tests::openarena(), Some(name)).open(&[]).unwrap()
}

/// A restless player, and a host that keeps adding, moving and removing things. It depends only on the state.
pub fn commands(simulation: &Simulation) -> Vec<Command> {
    let (id, tick) = (Simulation::PLAYER, simulation.tick());
    let (mut random, spawns) = (Random::new(tick), simulation.stage().spawns());
    let spawn = spawns[random.below(spawns.len())];
    let newest = Id(simulation.next_id().0 - 1);
    let mut commands = match tick % 400 {
        20 => vec![Command::AddSolid {
            solids: vec![Solid::new(Form::Box(1.0, 0.3, 1.0), [0.0; 3])],
            pose: Pose::at(spawn.at),
        }],
        21 => vec![Command::Teleport { id, to: Spawn::new(spawn.at, 90.0) }],
        22..80 => vec![Command::MoveSolid { id: newest, pose: Pose::at(spawns[0].at + (tick % 400) as f32 * 0.01) }],
        80 | 390 => vec![Command::Remove { id: newest }],
        100 => vec![Command::AddBody(Box::new(Body::new(
            BodyShape::Box(0.5, 0.4, 0.3),
            spawn.at.with_y(spawn.at.y + 2.2),
        )))],
        150 => vec![Command::Strike { id: newest, impulse: [20.0, 40.0, 0.0].into(), at: None }],
        200 => vec![Command::Camera { id: Simulation::PLAYER_CAMERA, command: CameraCommand::Shake(0.7) }],
        _ => Vec::new(),
    };
    if tick % 23 == 0 {
        let (right, jump, crouch) = (random.between(-1.0, 1.0), random.below(4) == 0, random.below(8) == 0);
        let gaze = Gaze { yaw: random.between(-180.0, 180.0), pitch: random.between(-60.0, 60.0) };
        commands.extend([
            Command::Intent { id, intent: Intent::moving(1.0, right).with_jump(jump).with_crouch(crouch) },
            Command::Look { id, gaze },
        ]);
    }
    if simulation.stage().name() == "market" {
        commands.extend(errands(simulation));
    }
    commands
}

/// The commands that the third release added, for its kept scene.
pub fn errands(simulation: &Simulation) -> Vec<Command> {
    let [porter, stray, duel] = ["porter", "stray", "duel"].map(|name| simulation.find(name).unwrap().0);
    let texts = match simulation.tick() {
        5 => vec![
            format!("PickUp(id: {porter})"),
            format!("Play(id: {stray}, play: (clip: \"Flap\", looped: true))"),
            format!("Group(id: {duel}, members: [({porter}, 3)])"),
            "AddMark(Closed(min: (-1, 0, 8), max: (1, 2, 9)))".into(),
            "AddMark(Costly(min: (3, 0, 6), max: (5, 2, 10), times: 4))".into(),
            "AddMark(Link(from: (10, 0, -2), to: (10, 0, 2), cost: 9))".into(),
            "GroundChanged(min: (0, 0, 0), max: (1, 1, 1))".into(),
            "Survey".into(),
        ],
        160 => vec![format!("Throw(id: {porter}, speed: 6)"), format!("StopPlaying(id: {stray})")],
        170 => vec![format!("PlaceCharacter(id: {porter}, feet: (-6, 0, -2))")],
        _ => Vec::new(),
    };
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

pub fn play(simulation: &mut Simulation, ticks: u64) {
    (0..ticks).for_each(|_| simulation.step(&commands(simulation)));
}

pub fn played(stage: &Stage, ticks: u64) -> Simulation {
    let mut simulation = Simulation::new(stage);
    play(&mut simulation, ticks);
    simulation
}
