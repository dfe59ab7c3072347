//! One course, played through every host: each must give the simulation's bits on every tick.
//!
//! A host's player reads the script, and prints `seen`, the bits of the feet and the velocity, and whether it is crushed.

mod course;

use std::{fs, process::Command as Program, sync::Arc};

use course::{Course, Line, MOVERS, STILL, Seen};
use gardariki_core::{
    bodies::{Character, CharacterSettings, Gravity},
    collision::{Collider, Convex, Finish, Id, Layers, Piece},
    formats::GameFiles,
    glam::Vec3,
    math::{Bounds, Gaze, Pose},
    prediction::Prediction,
    scene::{SceneCharacter, Stage},
    simulation::{Command, Event, Simulation},
};
use gardariki_tests::repository;

use crate::hosts::{compile, host, output};

/// What a host can neither know nor control.
#[derive(Clone, Copy, PartialEq)]
enum LeftOut {
    Nothing,
    /// A client does not predict movers.
    Movers,
    /// Godot's bodies do not stop for whom they pin.
    AfterPinning,
}

/// How a host gets the still solids. An added one is asked about its own origin, and so rounds otherwise.
#[derive(Clone, Copy)]
enum Still {
    InScene,
    Added,
}

fn add_box(simulation: &mut Simulation, half: [f32; 3], centre: [f32; 3], finish: Finish) -> Id {
    let hull = Convex::hull(&Bounds::around(Vec3::ZERO, half.into()).corners()).unwrap();
    let collider = Arc::new(Collider::new([Piece::Convex(hull)]).with_finish(finish));
    let pose = Pose::at(Vec3::from(centre));
    simulation.apply(&Command::AddCollider { collider, layers: Layers::SOLID, pose }).unwrap().unwrap()
}

fn start(still: Still) -> Simulation {
    if let Still::InScene = still {
        return Simulation::new(&Stage::from_ron("course", Course::scene().as_bytes(), GameFiles::default()).unwrap());
    }
    let mut simulation = Simulation::bare(&Stage::empty());
    for (half, centre, grip, belt) in STILL {
        add_box(&mut simulation, half, centre, Finish { grip, belt: belt.into(), ..Finish::PLAIN });
    }
    simulation
}

/// What a simulation gives, and a client that hears from it only of teleports and gravity.
fn simulate(course: &Course, still: Still) -> [Vec<Seen>; 2] {
    let (mut server, client, settings) = (start(still), start(still), CharacterSettings::default());
    let movers = MOVERS.map(|(half, centre)| add_box(&mut server, half, centre, Finish::PLAIN));
    let mut character = Box::<SceneCharacter>::default();
    character.at = Some(Vec3::ZERO);
    let id: Id = server.apply(&Command::AddCharacter(character)).unwrap().unwrap();
    let mut prediction = Prediction::new(server.get(id).unwrap(), settings.clone(), server.tick_seconds());
    let seen = |own: Character, crushed| Seen { feet: own.feet(&settings), velocity: own.velocity, crushed };

    let (mut simulated, mut predicted) = (Vec::new(), Vec::new());
    for line in &course.lines {
        match *line {
            Line::Place(feet) => {
                server.apply(&Command::PlaceCharacter { id, feet }).unwrap();
                prediction.correct(server.tick(), server.get(id).unwrap(), &client.space());
            }
            Line::Up(up) => {
                prediction.gravity = Gravity::Along(-up.x, -up.y, -up.z);
                server.apply(&Command::OwnGravity { id, gravity: Some(prediction.gravity) }).unwrap();
            }
            Line::Move(mover, pose, _) => _ = server.apply(&Command::MoveSolid { id: movers[mover], pose }).unwrap(),
            Line::Tick(intent, yaw) => {
                let gaze = Gaze { yaw, pitch: 0.0 };
                server.step(&[Command::Look { id, gaze }, Command::Intent { id, intent }]);
                let crushed = server.events().iter().any(|event| matches!(event, Event::Crushed { .. }));
                simulated.push(seen(server.get(id).unwrap(), crushed));
                let moved = prediction.advance(server.tick(), intent, gaze, &client.space());
                predicted.push(seen(prediction.character, moved.crushed.is_some()));
            }
        }
    }
    [simulated, predicted]
}

fn assert_alike(played: &[Seen], still: Still, left_out: LeftOut) {
    let course = Course::new();
    let [simulated, _] = simulate(&course, still);
    assert_eq!(played.len(), simulated.len(), "the count of ticks");
    let bits = |seen: Seen| ([seen.feet, seen.velocity].map(|it| it.to_array().map(f32::to_bits)), seen.crushed);
    for leg in course.legs.iter().filter(|leg| !(leg.has_mover && left_out == LeftOut::Movers)) {
        for (count, tick) in leg.ticks.clone().enumerate() {
            let (ours, theirs) = (simulated[tick], played[tick]);
            if ours.crushed && left_out == LeftOut::AfterPinning {
                assert!(theirs.crushed, "{}, tick {count}: the host says nothing of the crush", leg.name);
                break;
            }
            assert!(bits(ours) == bits(theirs), "{}, tick {count}:\n{ours:?}, but the host has\n{theirs:?}", leg.name);
        }
    }
}

/// Runs a host's player, whose last arguments are the script and the scene.
fn play(player: &mut Program) -> Vec<Seen> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("course.txt", Course::new().script()), ("course.ron", Course::scene())] {
        fs::write(folder.path().join(name), text).unwrap();
        player.arg(folder.path().join(name));
    }
    let read = |line: &str| {
        let words: Vec<_> = line.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        let vector = |first: usize| Vec3::from_array([0, 1, 2].map(|axis| f32::from_bits(words[first + axis])));
        Seen { feet: vector(0), velocity: vector(3), crushed: words[6] != 0 }
    };
    output(player).lines().filter_map(|line| line.strip_prefix("seen ")).map(read).collect()
}

#[test]
fn the_course_slides_carries_pushes_turns_and_crushes() {
    let course = Course::new();
    for [simulated, _] in [Still::InScene, Still::Added].map(|still| simulate(&course, still)) {
        let failed = course.legs.iter().filter(|leg| !(leg.happens)(&simulated[leg.ticks.clone()])).map(|leg| {
            let some = simulated[leg.ticks.clone()].iter().enumerate().step_by(5);
            String::from_iter(some.map(|(tick, seen)| format!("{}, tick {tick}: {seen:?}\n", leg.name)))
        });
        let failed = String::from_iter(failed);
        assert!(failed.is_empty(), "{failed}");
    }
}

#[test]
fn prediction_has_the_simulations_bits() {
    for still in [Still::InScene, Still::Added] {
        assert_alike(&simulate(&Course::new(), still)[1], still, LeftOut::Movers);
    }
}

#[test]
fn c_has_the_simulations_bits() {
    let folder = compile("tests/tests/embedding/alike/player.c", "libgardariki_capi.so");
    assert_alike(&play(host(&folder).arg("simulation")), Still::InScene, LeftOut::Nothing);
    assert_alike(&play(host(&folder).arg("client")), Still::InScene, LeftOut::Movers);
}

#[test]
#[ignore = "needs Node.js, and the package from core/web/build"]
fn both_javascript_imports_have_the_simulations_bits() {
    for (start, still) in [("world", Still::Added), ("simulation", Still::Added), ("stage", Still::InScene)] {
        let mut node = Program::new("node");
        node.arg(repository().join("tests/tests/embedding/alike/player.mjs")).arg(start);
        assert_alike(&play(&mut node), still, LeftOut::Nothing);
    }
}

#[test]
#[ignore = "needs Godot 4 as `godot` or $GODOT, and the add-on from core/godot/build"]
fn godot_has_the_simulations_bits() {
    let mut godot = Program::new(std::env::var_os("GODOT").unwrap_or("godot".into()));
    // After an error in a script the engine would run for ever.
    godot.args(["--headless", "--fixed-fps", "60", "--quit-after", "9000", "--script", "tests/alike.gd", "--path"]);
    assert_alike(&play(godot.arg(repository().join("core/godot/demo")).arg("--")), Still::Added, LeftOut::AfterPinning);
}
