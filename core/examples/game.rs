//! The tutorial's last step, a small game: outrun the guards, fell one with a crate, and find the exit.
//!
//! `game [HERO.glb]` plays itself and tells what happens. With `--serve SOCKET` you play it, through
//! `gardariki attach SOCKET`.

use std::{error::Error, thread, time::Duration};

use gardariki_core::{
    agents::{Goal, MindSettings},
    animation::{Animator, ModelPose},
    bodies::Mover,
    cameras::Camera,
    collision::{Id, SolidId},
    formats::GameFiles,
    glam::{Vec3, vec3},
    link::Hub,
    math::Gaze,
    save::Save,
    scene::Stage,
    simulation::{Command, Event, Phase, Simulation},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const HERO: Id = Simulation::PLAYER;
/// Newton seconds. A crate that is only walked into gives less.
const FELLING_BLOW: f32 = 30.0;

/// A yard, and a keep whose door comes down a moment after anyone has passed under it.
const SCENE: &str = r#"(
    solids: [
        (shape: Box(20, 1, 50), at: (0, -1, 0), material: "cobbles"),
        (shape: Box(1, 4, 50), at: (-10, 0, 0), copies: 2, spacing: (20, 0, 0), material: "stone"),
        (shape: Box(20, 4, 1), at: (0, 0, -25), copies: 2, spacing: (0, 0, 50), material: "stone"),
        (shape: Box(8, 4, 1), at: (-5.5, 0, 0), copies: 2, spacing: (11, 0, 0), material: "brick"),
    ],
    spawns: [(at: (0, 0, 6))],
    player: (settings: (speed: 6)),
    characters: [
        (name: "scout", at: (-2, 0, 12), settings: (speed: 3.5), mind: (goal: Stay, on_sight: Chase("player"))),
        (name: "brute", at: (3, 0, 20), settings: (speed: 3), mind: (goal: Stay, on_sight: Chase("player"))),
    ],
    movers: [(
        name: "door", at: (0, 4, 0), solids: [(shape: Box(3, 4, 0.4), material: "wood")],
        motion: Slide(travel: (0, -4, 0), speed: 8, wait: -1),
    )],
    triggers: [
        (name: "threshold", at: (0, 0, -2), size: (19, 2, 1), targets: ["door"], delay: 2.5, wait: -1),
        (name: "exit", at: (-7, 0, -22), size: (3, 2, 3)),
    ],
    bodies: [(name: "crate", shape: Box(0.5, 0.5, 0.5), at: (0, 0.25, -13), mass: 10, report_contacts: true)],
    cameras: [(zones: [(region: (at: (0, 0, -13), size: (20, 4, 24)), settings: (rig: Overhead(pitch: -55)))])],
)"#;

/// The game's own state. It is on the hero and registered, so saves hold it.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Progress {
    felled: u32,
    has_won: bool,
}

fn start(scene: &str, model: Option<&str>) -> Result<Simulation> {
    let mut stage = Stage::from_ron("keep", scene.as_bytes(), GameFiles::default())?;
    if let Some(model) = model {
        stage = stage.with_model(model)?;
    }
    let mut simulation = Simulation::new(&stage);
    simulation.register::<Progress>("progress")?;
    simulation.add_system(Phase::End, rules);
    Ok(simulation)
}

fn progress(simulation: &Simulation) -> Progress {
    simulation.get(HERO).unwrap_or_default()
}

/// A hard blow from a crate fells a guard, and the exit wins the game.
fn rules(simulation: &mut Simulation) {
    let mut now = progress(simulation);
    for event in simulation.events().to_vec() {
        match event {
            Event::ContactBegan(blow) if blow.impulse > FELLING_BLOW => {
                if let SolidId::Entity(id) = blow.other
                    && ["scout", "brute"].iter().any(|name| simulation.find(name) == Some(id))
                {
                    now.felled += u32::from(simulation.apply(&Command::Remove { id }).is_ok());
                }
            }
            Event::EnteredTrigger { id: HERO, trigger } => now.has_won |= simulation.find("exit") == Some(trigger),
            _ => {}
        }
    }
    _ = simulation.set(HERO, now);
}

/// Poses a rigged hero, with its feet on the ground. A renderer then draws `model.nodes(pose)`.
fn pose_hero(simulation: &Simulation, animator: &mut Animator, pose: &mut ModelPose) {
    if let Some((model, hero)) = simulation.stage().rigged_model(None).zip(simulation.frame().character(HERO)) {
        animator.update(model, &hero.cue(), Some(&simulation.space()), simulation.tick_seconds(), pose);
    }
}

/// Runs ticks until `is_done`, for 20 seconds at most.
fn play(simulation: &mut Simulation, what: &str, is_done: impl Fn(&Simulation) -> bool) -> Result<()> {
    let (mut animator, mut pose) = (Animator::default(), ModelPose::default());
    for _ in 0..1200 {
        simulation.step(&[]);
        pose_hero(simulation, &mut animator, &mut pose);
        if is_done(simulation) {
            println!("{:4.1} s: {what}", simulation.tick() as f32 * simulation.tick_seconds());
            return Ok(());
        }
    }
    Err(format!("this never happened: {what}").into())
}

/// A mind stands in for the player's hands.
fn go_to(simulation: &mut Simulation, place: Vec3) -> Result<()> {
    simulation.apply(&Command::Mind { id: HERO, mind: Some(Box::new(MindSettings::new(Goal::GoTo(place)))) })?;
    Ok(())
}

fn play_alone(mut game: Simulation, model: Option<&str>) -> Result<()> {
    let feet = |game: &Simulation, name: &str| game.find(name).and_then(|id| game.feet(id));
    let is_inside = |game: &Simulation, name: &str| feet(game, name).is_some_and(|feet| feet.z < -0.5);
    let door = game.find("door").ok_or("no door")?;

    go_to(&mut game, vec3(0.0, 0.0, -12.0))?;
    play(&mut game, "a guard gives chase", |game| game.events().iter().any(|it| matches!(it, Event::Saw { .. })))?;
    play(&mut game, "the camera enters its zone", |game| {
        game.get::<Camera>(Simulation::PLAYER_CAMERA).is_some_and(|camera| camera.zone().is_some())
    })?;
    play(&mut game, "the hero reaches the crate", |game| game.events().contains(&Event::Arrived { id: HERO }))?;
    game.apply(&Command::Mind { id: HERO, mind: None })?;
    game.apply(&Command::PickUp { id: HERO, body: game.find("crate") })?;
    play(&mut game, "the scout comes through the door", |game| is_inside(game, "scout"))?;

    game.apply(&Command::Look { id: HERO, gaze: Gaze { yaw: 180.0, pitch: 0.0 } })?;
    play(&mut game, "the door shuts the brute out", |game| {
        game.events().contains(&Event::MoverArrived { mover: door, stop: 1 }) && !is_inside(game, "brute")
    })?;
    play(&mut game, "the scout is in range", |game| feet(game, "scout").is_some_and(|feet| feet.z < -9.0))?;
    let (hero, scout) = game.feet(HERO).zip(feet(&game, "scout")).ok_or("one of them has gone")?;
    game.apply(&Command::Look { id: HERO, gaze: Gaze::along(scout - hero) })?;
    game.apply(&Command::Throw { id: HERO, speed: None })?;
    play(&mut game, "the crate fells the scout", |game| progress(game).felled == 1)?;

    // The next release of the game has its exit in the other corner, and a faster hero.
    let bytes = Save::of(&game)?.to_bytes()?;
    let mut game = start(&SCENE.replace("(-7, 0, -22)", "(7, 0, -22)").replace("speed: 6", "speed: 7"), model)?;
    Save::from_bytes(&bytes)?.load(&mut game)?;
    game.scene_changes().iter().for_each(|change| println!("        the patch {change}"));
    play(&mut game, "the save has kept the shut door and the felled scout", |game| {
        let is_shut = game.get::<Mover>(door).is_some_and(|door| door.is_out());
        is_shut && game.find("scout").is_none() && progress(game).felled == 1
    })?;
    go_to(&mut game, vec3(7.0, 0.0, -22.0))?;
    play(&mut game, "the hero leaves by the new exit", |game| progress(game).has_won && !is_inside(game, "brute"))
}

/// The first viewer to attach gets the hero.
fn serve(mut game: Simulation, socket: &str) -> Result<()> {
    let mut hub = Hub::new();
    let _server = hub.handle().serve(socket)?;
    println!("play with `gardariki attach {socket}`: U picks the crate up, and J throws it");
    while !progress(&game).has_won {
        hub.step(&mut game, &[]);
        thread::sleep(Duration::from_secs_f32(game.tick_seconds()));
    }
    hub.close(&mut game);
    println!("you won, and felled {} of the guards", progress(&game).felled);
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (model, socket) = match arguments.as_slice() {
        [model @ .., flag, socket] if flag == "--serve" => (model.first(), Some(socket)),
        model => (model.first(), None),
    };
    let game = start(SCENE, model.map(String::as_str))?;
    for (name, model) in game.stage().rigged_models() {
        println!("{name} has {} clips and {} legs", model.clips().count(), model.leg_bones().count());
    }
    match socket {
        Some(socket) => serve(game, socket),
        None => play_alone(game, model.map(String::as_str)),
    }
}
