//! How cost grows with characters, threads and the size of a level. Memory is read from Linux's `/proc`.

use gardariki_core::{
    bodies::{CharacterTuning, Hull},
    collision::{Layers, Query, Shape, StaticSet, StaticSolid},
    formats::GameFiles,
    glam::{Vec3, vec3},
    level::{Form, Level, Solid, Spawn},
    math::{Pose, Random},
    scene::{Scene, SceneCharacter, Stage},
    simulation::{Command, Simulation},
};
use gardariki_tests::{maps, openarena};

use crate::{fastest, peers, tick_each, wanderers};

pub fn crowds() {
    crowds_of_boxes(true);
    crowds_of_boxes(false);
}

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/statm").expect("Linux's /proc");
    4096.0 * status.split(' ').nth(1).and_then(|pages| pages.parse::<f64>().ok()).expect("a number of pages")
}

/// Boxes in a walled yard with 16 square metres each, and a ramp for every ten.
fn crowds_of_boxes(colliding: bool) -> Vec<Simulation> {
    let crowd = |count: usize| {
        let (half, mut random) = (2.0 * (count as f32).sqrt(), Random::new(1));
        let mut spot = || vec3(random.between(-half, half), 0.0, random.between(-half, half));
        let mut scene = Scene::default();
        let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y].map(|side| side * (2.0 * half + 4.0));
        let side = 2.0 * half + 4.0;
        scene.solids.extend(walls.map(|at| Solid::new(Form::Box(side, side, side), at)));
        scene.solids.extend((0..count / 10).map(|_| Solid::new(Form::Ramp(2.0, 1.0, 3.0), spot())));
        scene.spawns.push(Spawn::default());
        let mut simulation =
            Simulation::new(&Stage::from_scene("yard", scene, GameFiles::default()).expect("a sound scene"));
        let before = resident_bytes();
        for seed in 0..count as u64 {
            let mut character = Box::<SceneCharacter>::default();
            (character.at, character.wander, character.settings.hull) =
                (Some(spot() + Vec3::Y), Some(seed), Some(Hull::Box));
            if !colliding {
                (character.settings.layers, character.settings.collides_with) =
                    (Some(Layers::NONE), Some(Layers::PLAYER));
            }
            simulation.apply(&Command::AddCharacter(character)).expect("a sound character");
        }
        let nanoseconds = tick_each(&mut simulation, 40, (400_000 / count).max(64));
        let memory = if colliding && count > 1000 {
            format!(", {:.0} bytes", (resident_bytes() - before) / count as f64)
        } else {
            String::new()
        };
        println!("{count} characters, colliding {colliding}: {nanoseconds:.0} ns{memory} each");
        simulation
    };
    [1000, 10_000, 100_000].map(crowd).into()
}

/// The map with the most brushes, and ten of it side by side. The same sweeps are spread over all the copies.
pub fn large_level() {
    const MAP: &str = "islandctf";
    let bytes = GameFiles::open(openarena()).and_then(|files| files.read_map(MAP)).expect("the map");
    let level = Level::from_map(bytes.clone()).expect("the map loads");
    println!("{MAP} loads in {:.0} ms", 1e3 * fastest(3, || drop(Level::from_map(bytes.clone()))));
    let offset = |copy: usize| level.bounds().size() * vec3((copy % 5) as f32, 0.0, (copy / 5) as f32);
    let (walks, layers) = peers::queries(MAP, "walk");
    let tiled = |copies: usize| {
        let copy = |copy: usize| {
            let moved = move |solid: &StaticSolid| StaticSolid {
                convex: solid.convex.placed(Pose::at(offset(copy))),
                ..*solid
            };
            level.solids().convexes().iter().map(moved)
        };
        let build = || StaticSet::new((0..copies).flat_map(copy).collect());
        let (before, set) = (resident_bytes(), build());
        let (megabytes, seconds) = ((resident_bytes() - before) / 1e6, fastest(5, || drop(build())));
        let spread =
            |(index, &[from, motion, half]): (usize, &peers::Sweep)| [from + offset(index % copies), motion, half];
        let sweeps: Vec<_> = walks.iter().enumerate().map(spread).collect();
        let each = peers::time_each(&sweeps, |[from, motion, half]| {
            set.sweep(Shape::Box { half }, from, motion, layers.into())
        });
        println!(
            "{copies} of it: placed and indexed in {:.0} ms, {megabytes:.0} MB, {each:.0} ns a sweep",
            1e3 * seconds
        );
        set
    };
    let _kept_until_both_are_weighed = [1, 10].map(tiled);
}

pub fn threads() {
    let mut sizes: Vec<_> =
        maps::all().into_iter().map(|map| (maps::stage(&map).level().solids().convexes().len(), map)).collect();
    sizes.sort();
    let stage = maps::stage(&sizes[sizes.len() / 2].1);
    let mut runs = [1, 2].map(|threads| {
        let mut simulation = wanderers(&stage, 10_000, CharacterTuning::default());
        simulation.set_threads(threads);
        tick_each(&mut simulation, 120, 1);
        (simulation, f64::MAX)
    });
    // Two crowds that share nothing show how much a second core can give on this machine.
    let (mut apart, mut side_by_side) =
        ([(); 2].map(|()| wanderers(&stage, 10_000, CharacterTuning::default())), f64::MAX);
    apart.iter_mut().for_each(|simulation| _ = tick_each(simulation, 120, 1));
    // They take turns, so that all meet the same moods of a shared machine.
    for _ in 0..10 {
        let both = || {
            std::thread::scope(|scope| {
                apart.iter_mut().for_each(|crowd| _ = scope.spawn(|| (0..10).for_each(|_| crowd.step(&[]))));
            })
        };
        side_by_side = side_by_side.min(fastest(5, both) * 1e3 / 20.0);
        for (simulation, best) in &mut runs {
            *best = best.min(tick_each(simulation, 0, 10) * 10_001.0 / 1e6);
        }
    }
    let [(one, hash), (two, same)] = runs.map(|(simulation, best)| (best, simulation.hash()));
    assert_eq!(hash, same);
    println!(
        "10,000 on {}, the median map: {one:.2} ms a tick on one thread, {two:.2} on two, {:.2} times",
        stage.name(),
        one / two
    );
    println!("two such crowds, a thread each: {:.2} times", one / side_by_side);
}
