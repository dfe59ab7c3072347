//! What solids that come and go, rollback, saves and streaming cost.
//!
//! `cargo bench --bench embedding`

use std::{hint::black_box, sync::Arc, time::Instant};

use gardariki_core::{
    bodies::{Body, BodyShape, Character, Intent},
    collision::{Id, Layers, Mesh, Query, Shape},
    formats::GameFiles,
    glam::{Vec2, Vec3, vec3},
    level::{Form, Level, Solid},
    math::{Gaze, Pose, Random},
    save::Save,
    scene::{Look, SceneCharacter, SceneMover, SceneTrigger, Source, Stage},
    simulation::{Chunk, Command, Simulation},
};

/// Microseconds in the fastest of some runs of `work`, each after a tick that is not timed.
fn fastest(simulation: &mut Simulation, runs: usize, mut work: impl FnMut(&mut Simulation)) -> f64 {
    let run = |_| {
        simulation.step(&[]);
        let start = Instant::now();
        work(simulation);
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..runs).map(run).fold(f64::MAX, f64::min)
}

fn stage(scene: &str) -> Stage {
    Stage::from_ron("bench", scene.as_bytes(), GameFiles::default()).expect("a scene")
}

/// The median and the 99th in a hundred.
fn spread(mut micros: Vec<f64>) -> String {
    micros.sort_by(f64::total_cmp);
    format!(
        "{:.0} µs at the median, and {:.0} µs at the 99th percentile",
        micros[micros.len() / 2],
        micros[micros.len() * 99 / 100]
    )
}

fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

/// As a netcode library does it: a restore, then a step, a checkpoint and a hash for each tick. Characters run about among
/// the crates throughout.
fn rollback() {
    let yard = "(rules: (player: false), solids: [(shape: Box(30, 1, 30), at: (0, -1, 0)),
        (shape: Box(1, 4, 30), at: (-14, 0, 0), copies: 2, spacing: (28, 0, 0)),
        (shape: Box(30, 4, 1), at: (0, 0, -14), copies: 2, spacing: (0, 0, 28))])";
    let (mut simulation, mut players) = (Simulation::new(&stage(yard)), Vec::new());
    for number in 0..16 {
        let mut character = Box::<SceneCharacter>::default();
        character.at = Some(vec3(1.5 * number as f32 - 12.0, 0.0, 12.0));
        players.extend(simulation.apply(&Command::AddCharacter(character)).expect("room"));
    }
    for number in 0..100 {
        let at = vec3(2.0 * (number % 10) as f32 - 9.0, 0.4, 2.0 * (number / 10) as f32 - 9.0);
        simulation.apply(&Command::AddBody(Body::new(BodyShape::Box(0.6, 0.6, 0.6), at).into())).expect("a crate");
    }
    let step = |simulation: &mut Simulation| {
        let mut random = Random::new(simulation.tick() / 40);
        let keys = players.iter().flat_map(|&id| {
            let gaze = Gaze { yaw: random.between(-180.0, 180.0), pitch: 0.0 };
            [Command::Look { id, gaze }, Command::Intent { id, intent: Intent::moving(1.0, 0.0) }]
        });
        simulation.step(&keys.collect::<Vec<_>>());
    };
    let [mut bare, mut whole] = [Vec::new(), Vec::new()];
    for _ in 0..300 {
        let start = simulation.checkpoint();
        (0..8).for_each(|_| step(&mut simulation));
        for (times, keeps_each) in [(&mut bare, false), (&mut whole, true)] {
            times.push(timed(|| {
                simulation.restore(&start).expect("its own");
                for _ in 0..8 {
                    step(&mut simulation);
                    black_box(keeps_each.then(|| (simulation.checkpoint(), simulation.hash())));
                }
            }));
        }
    }
    println!("A rollback of 8 ticks with 16 characters and 100 bodies: {}", spread(bare));
    println!("The same, with a checkpoint and a hash after each tick: {}", spread(whole));
}

/// A chunk of 131,072 triangles comes and goes under a character and a crate, and is raced against the same as a level.
fn streaming() {
    const SIDE: u32 = 257;
    let place = |at: u32| {
        let (x, z) = ((at % SIDE) as f32, (at / SIDE) as f32);
        vec3(x, (x * 0.2).sin() + (z * 0.13).cos() - 3.0, z) - vec3(128.0, 0.0, 128.0)
    };
    let vertices: Vec<Vec3> = (0..SIDE * SIDE).map(place).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]]).collect();
    let chunk = Chunk::from_mesh("hills", Mesh::new(&vertices, &triangles).expect("a mesh")).expect("a chunk");
    let add = Command::AddChunk { chunk, pose: Pose::default(), look: Look::Hidden };
    let mut simulation = Simulation::new(&stage("(bodies: [(shape: Box(1, 1, 1), at: (3, 0, 0), can_sleep: false)])"));
    let mut id: Option<Id> = simulation.apply(&add).expect("room");
    (0..60).for_each(|_| simulation.step(&[]));
    let swap = |_| {
        timed(|| {
            simulation.apply(&Command::Remove { id: id.expect("an id") }).expect("it is there");
            id = simulation.apply(&add).expect("room");
            simulation.step(&[]);
        })
    };
    println!("Removing a chunk, adding one, and the tick after: {}", spread((0..300).map(swap).collect()));
    assert!(simulation.get::<Character>(Simulation::PLAYER).is_some_and(|player| player.floor.is_some()));

    let level = Level::from_solids([Solid::new(Form::Mesh { vertices, triangles }, Vec3::ZERO)]).expect("a level");
    let fixed = Simulation::new(&Stage::from_level("hills", level, GameFiles::default()).expect("a stage"));
    let sweeps = |simulation: &Simulation| {
        let (mut random, capsule) = (Random::new(1), Shape::Capsule { radius: 0.3, half_height: 0.9 });
        for _ in 0..20_000 {
            let (from, way) =
                (place(random.below((SIDE * SIDE) as usize) as u32), Vec2::from_angle(random.between(0.0, 6.3)));
            let motion = vec3(way.x, -1.0, way.y) * 0.2;
            black_box(simulation.space().sweep(capsule, from + Vec3::Y, motion, Layers::SOLID.into()));
        }
    };
    let [chunk, level] =
        [&simulation, &fixed].map(|own| (0..9).map(|_| timed(|| sweeps(own))).fold(f64::MAX, f64::min));
    println!("A capsule's stride over the chunk takes {:.2} times as long as over the level\n", chunk / level);
}

/// One of many is removed and another added, with a ray between them.
fn swapping() {
    println!("| Swapping one of | 1,000 | 10,000 | 100,000 |\n|---|---|---|---|");
    let crate_shape = Arc::new(Solid::collider(&[Solid::default()]).expect("a box"));
    for kind in ["still solids", "movers", "triggers"] {
        let micros = [1000_usize, 10_000, 100_000].map(|count| {
            let (mut simulation, mut random) = (Simulation::bare(&Stage::empty()), Random::new(1));
            let side = 3.0 * (count as f32).sqrt();
            let mut add = |simulation: &mut Simulation| {
                let at = vec3(random.between(0.0, side), 0.0, random.between(0.0, side));
                let (mut mover, mut trigger) = (Box::<SceneMover>::default(), Box::<SceneTrigger>::default());
                let command = match kind {
                    "movers" => {
                        (mover.at, mover.solids) = (at, vec![Solid::default()]);
                        Command::AddMover(mover)
                    }
                    "triggers" => {
                        (trigger.at, trigger.size) = (at, Some(Vec3::ONE));
                        Command::AddTrigger(trigger)
                    }
                    _ => Command::AddCollider {
                        collider: crate_shape.clone(),
                        layers: Layers::SOLID,
                        pose: Pose::at(at),
                    },
                };
                black_box(simulation.space().ray(at + Vec3::Y * 5.0, Vec3::NEG_Y * 9.0, Layers::SOLID.into()));
                simulation.apply(&command).expect("room").expect("an id")
            };
            let mut ids: Vec<Id> = (0..count).map(|_| add(&mut simulation)).collect();
            simulation.step(&[]);
            let swap = |round: usize| {
                let id = &mut ids[round * 7919 % count];
                simulation.apply(&Command::Remove { id: *id }).expect("it is there");
                *id = add(&mut simulation);
            };
            format!("{:.1} µs", timed(|| (0..2000).for_each(swap)) / 2000.0)
        });
        println!("| {kind} | {} |", micros.join(" | "));
    }
    println!();
}

fn main() {
    swapping();
    rollback();
    streaming();
    println!("| Stage | Entities | Tick | Checkpoint | Restore | Hash | Save | Load | File |\n{}|", "|---".repeat(9));
    for (name, bots, wanderers) in [("town", 0, true), ("town", 100, false), ("tumble", 0, false)] {
        let stage = Source::new(name, None).open(gardariki_scenes::ALL).expect("a built-in scene");
        let simulation = &mut Simulation::new(&stage);
        let present = simulation.frame().characters.len() as u32;
        simulation.step(&[
            Command::AddBots { count: u32::saturating_sub(bots, present), seed: 1 },
            Command::AddWanderers { count: if wanderers { 100 - present } else { 0 }, seed: 1 },
        ]);
        (0..60).for_each(|_| simulation.step(&[]));
        let (checkpoint, frame) = (simulation.checkpoint(), simulation.frame());
        let bytes = Save::of(simulation).and_then(|save| save.to_bytes()).expect("a save");

        let restore = fastest(simulation, 500, |simulation| simulation.restore(&checkpoint).expect("its own"));
        let load = fastest(simulation, 30, |simulation| {
            Save::from_bytes(&bytes).and_then(|save| save.trusted().load(simulation)).expect("its own")
        });
        let copy = fastest(simulation, 60, |simulation| drop(black_box(simulation.checkpoint())));
        let hash = fastest(simulation, 60, |simulation| _ = black_box(simulation.hash()));
        let save =
            fastest(simulation, 30, |simulation| drop(black_box(Save::of(simulation).map(|save| save.to_bytes()))));
        let tick = fastest(simulation, 60, |simulation| simulation.step(&[]));
        println!(
            "| {name}: characters {}{}; moving solids {} | {} | {tick:.0} µs | {copy:.0} µs | {restore:.0} µs \
             | {hash:.0} µs | {save:.0} µs | {load:.0} µs | {} kB |",
            frame.characters.len(),
            if bots > 0 { ", all with minds" } else { "" },
            frame.solids.len(),
            simulation.world().len(),
            bytes.len() / 1000
        );
    }
}
