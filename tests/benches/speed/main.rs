//! Collision and characters beside ioquake3, rapier and Bullet, on the same work in the same run.
//!
//! Name parts to run only those. On meshes, beside Jolt: `triangles`, `loading`, `hills`, `crates`; beside
//! Embree and Box3D: `casts`. On brushes:
//! `piles`, `level`, `crowds`, `threads`, `peers`, `ticks`, `sweeps`. `MAPS` narrows the last, and `LEVELS` names a folder of meshes.
//! `memory` weighs boxes, and copies of a mesh as they are drawn; it needs GNU time and Xvfb.

#[cfg(feature = "boxddd-sys")]
mod box3d;
mod casts;
mod crates;
mod memory;
mod peers;
mod scaling;
mod triangles;

use std::time::Instant;

use gardariki_core::{
    bodies::{CharacterTuning, Hull, Probes},
    scene::Stage,
    simulation::{Command, Simulation},
};
use gardariki_tests::maps::{self, json_lines, referee};

const KINDS: [&str; 3] = ["walk", "ray", "camera"];
const PEER_MAP: &str = "oa_dm1";

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 13] = [
        ("triangles", triangles::race),
        ("casts", casts::race),
        ("loading", triangles::loading),
        ("hills", triangles::crowds),
        ("crates", crates::race),
        ("piles", crates::piles),
        ("memory", memory::peaks),
        ("level", scaling::large_level),
        ("crowds", scaling::crowds),
        ("threads", scaling::threads),
        ("peers", peers::sweeps),
        ("ticks", ticks),
        ("sweeps", sweeps),
    ];
    let chosen = parts.into_iter().filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name));
    for (name, part) in chosen {
        if named.len() == 1 {
            println!("\n== {name}");
            return part();
        }
        // Each part gets its own process, since memory that another had freed would be used again unweighed.
        let alone = std::process::Command::new(std::env::current_exe().expect("its own path")).arg(name).status();
        assert!(alone.is_ok_and(|status| status.success()), "`{name}` failed");
    }
}

/// Seconds that the fastest of some runs takes, since other work on the machine can only add time.
fn fastest(runs: usize, mut work: impl FnMut()) -> f64 {
    let run = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(run).fold(f64::MAX, f64::min)
}

/// Nanoseconds for each character in a tick, once they have spread out.
fn tick_each(simulation: &mut Simulation, warm_up: usize, ticks: usize) -> f64 {
    (0..warm_up).for_each(|_| simulation.step(&[]));
    let seconds = fastest(5, || (0..ticks).for_each(|_| simulation.step(&[])));
    seconds * 1e9 / (ticks * simulation.frame().characters.len()) as f64
}

fn wanderers(stage: &Stage, count: u32, tuning: CharacterTuning) -> Simulation {
    let mut scene = stage.scene().clone();
    scene.player.settings = tuning;
    let stage =
        Stage::with_level(stage.name(), stage.level().clone(), scene, stage.files().clone()).expect("a sound tuning");
    let mut simulation = Simulation::new(&stage);
    simulation.step(&[Command::AddWanderers { count, seed: 1 }]);
    simulation
}

/// The referee's race, and a box character's tick counted in the engine's walk sweeps, on each map.
fn sweeps() {
    let all = maps::all();
    let chosen = maps::chosen(&all.iter().map(String::as_str).collect::<Vec<_>>());
    let mut rows = Vec::new();
    for map in &chosen {
        let race = json_lines(&referee("race", map, &[], b""));
        let figure = |kind: usize, key: &str| race[kind][key].as_f64().expect("a number");
        let tick = tick_each(&mut wanderers(&maps::stage(map), 2000, CharacterTuning::default()), 120, 30);
        let row = [figure(0, "ratio"), figure(1, "ratio"), figure(2, "ratio"), tick / figure(0, "engine_ns")];
        println!("{map:18} {row:6.2?}  ours {:4?} ns, tick {tick:.0} ns", [0, 1, 2].map(|kind| figure(kind, "ns")));
        rows.push((row, map));
    }
    for (column, name) in KINDS
        .iter()
        .map(|kind| format!("{kind}, times ioquake3"))
        .chain(["tick, in its walk sweeps".into()])
        .enumerate()
    {
        rows.sort_by(|a, b| a.0[column].total_cmp(&b.0[column]));
        let mean = (rows.iter().map(|(row, _)| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
        let [low, high] = [&rows[0], &rows[rows.len() - 1]].map(|(row, map)| format!("{:.2} ({map})", row[column]));
        println!("{name}: geometric mean {mean:.2}, from {low} to {high}");
    }
}

fn ticks() {
    let stage = maps::stage(PEER_MAP);
    for (hull, probes) in [(Hull::Box, Probes::Off), (Hull::Capsule, Probes::Off), (Hull::Box, Probes::Fitted)] {
        let mut tuning = CharacterTuning::default();
        (tuning.hull, tuning.probes) = (Some(hull), Some(probes.clone()));
        let ours = tick_each(&mut wanderers(&stage, 2000, tuning), 120, 20);
        let theirs = peers::rapier_tick(&stage, hull);
        println!(
            "{hull:?}, probes {probes:?}: {ours:.0} ns; rapier's controller {theirs:.0} ns, {:.1} times",
            theirs / ours
        );
    }
}
