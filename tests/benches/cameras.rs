//! What a camera costs on the OpenArena maps, and how often each kind of clearance leaves it clipped.

#[path = "../tests/play/cameras/judge.rs"]
mod judge;

use std::{hint::black_box, time::Instant};

use gardariki_core::{
    cameras::*,
    collision::{Layers, Query, Shape, StaticSet, Sweep},
    formats::GameFiles,
    glam::Vec3,
    level::{Level, Spawn},
    math::{Gaze, Random},
};

const TICK: f32 = 1.0 / 60.0;
const WALKERS: usize = 10;
const TICKS: usize = 1200;
const REPEATS: usize = 5;
/// Of so many poses in a row, one is judged.
const JUDGE_EVERY: usize = 10;

/// A box that runs about and looks around. It does not use our character, so the figures move only with the camera.
fn stroll(level: &StaticSet, spawn: &Spawn, random: &mut Random) -> Vec<Target> {
    let (shape, start) = (Shape::Box { half: Vec3::new(0.47, 0.875, 0.47) }, spawn.at + Vec3::Y * 0.9);
    let (mut centre, mut gaze) = (start, Gaze::default());
    let step = |_| {
        let mut go = |motion: Vec3| {
            let sweep = level.sweep(shape, centre, motion, Layers::PLAYER.into());
            centre += motion * sweep.fraction();
            sweep
        };
        go(Vec3::Y * 0.55);
        let stopped = go(Gaze { pitch: 0.0, ..gaze }.forward() * 10.0 * TICK) != Sweep::Clear;
        let lost = go(Vec3::NEG_Y * 20.0) == Sweep::Clear;
        if stopped || random.below(60) == 0 {
            gaze = Gaze { yaw: random.between(-180.0, 180.0), pitch: random.between(-60.0, 60.0) };
        }
        centre = if lost { start } else { centre };
        let mut target = Target::new(centre, centre + Vec3::Y * 0.6875, gaze);
        target.teleported = lost;
        target
    };
    (0..TICKS).map(step).collect()
}

/// Nanoseconds for each target. Each stroll counts at the fastest of a few runs, so a busy machine matters little.
fn time(strolls: &[Vec<Target>], mut work: impl FnMut(&Target)) -> f64 {
    let mut fastest = [f64::MAX; WALKERS];
    for _ in 0..REPEATS {
        for (stroll, fastest) in strolls.iter().zip(&mut fastest) {
            let start = Instant::now();
            stroll.iter().for_each(&mut work);
            *fastest = fastest.min(start.elapsed().as_nanos() as f64 / TICKS as f64);
        }
    }
    mean(&fastest)
}

type Method = fn(&StaticSet, Vec3, CameraPose) -> CameraPose;

const METHODS: [(&str, Method); 3] = [
    ("one ray", |level, anchor, pose| {
        let free = level.ray(anchor, pose.eye - anchor, Layers::SOLID.into()).fraction();
        CameraPose { eye: anchor.lerp(pose.eye, free), ..pose }
    }),
    ("four corner rays", |level, anchor, pose| clear_by_corner_rays(level, anchor, pose, Layers::SOLID.into()).pose),
    ("sweep", |level, anchor, pose| clear_by_sweep(level, anchor, pose, Layers::SOLID.into()).pose),
];

fn cameras() -> [(&'static str, CameraSettings); 5] {
    let (mut lagging, mut plain, mut boom) = (CameraSettings::default(), CameraSettings::default(), Boom::default());
    plain.comfort = None;
    lagging.lag = Lag::Inertia(Inertia::default());
    boom.shoulder = 0.6;
    [
        ("first person", Rig::FirstPerson.into()),
        ("plain spring arm", plain),
        ("follow", CameraSettings::default()),
        ("follow with inertia", lagging),
        ("over the shoulder", Rig::Follow(boom).into()),
    ]
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn main() {
    let files = GameFiles::open(gardariki_tests::openarena()).expect("the game folder opens");
    let mut updates: [Vec<f64>; 5] = Default::default();
    // Nanoseconds for each map; then for each judged pose, whether it is clipped, and its boom.
    let mut methods: [[Vec<f64>; 3]; 3] = Default::default();
    for map in files.maps() {
        let level = Level::from_map(files.read_map(&map).expect("the map reads")).expect("the map loads");
        let (solids, mut random) = (level.solids(), Random::new(1));
        let strolls: Vec<_> =
            level.spawns().iter().cycle().take(WALKERS).map(|at| stroll(solids, at, &mut random)).collect();
        for ((_, settings), times) in cameras().into_iter().zip(&mut updates) {
            let mut camera = Camera::new(settings);
            times.push(time(&strolls, |target| update_camera(black_box(&mut camera), target, solids, TICK)));
        }
        for ((_, method), [times, clipped, booms]) in METHODS.into_iter().zip(&mut methods) {
            let clear = |at: &Target| method(solids, at.eye, Boom::default().place(at.eye, at.gaze, Lens::default()));
            times.push(time(&strolls, |target| _ = black_box(clear(target))));
            let free = |at: &&Target| solids.contents(at.eye, Layers::SOLID) == Layers::NONE;
            for target in strolls.iter().flatten().step_by(JUDGE_EVERY).filter(free) {
                let pose = clear(target);
                clipped.push(judge::clipped_by(solids, target.eye, &pose).map_or(0.0, |_| 100.0));
                booms.push(pose.eye.distance(target.eye).into());
            }
        }
    }
    println!("One update, over {} maps (ns)   mean   slowest map", updates[0].len());
    for ((name, _), times) in cameras().iter().zip(&updates) {
        println!("{name:<30} {:>6.0} {:>13.0}", mean(times), times.iter().copied().fold(0.0, f64::max));
    }
    println!("\nClearing {} poses     ns   clipped   mean boom", methods[0][1].len());
    for ((name, _), [times, clipped, booms]) in METHODS.iter().zip(&methods) {
        println!("{name:<20} {:>6.0} {:>8.2}% {:>9.2} m", mean(times), mean(clipped), mean(booms));
    }
    assert_eq!(mean(&methods[2][1]), 0.0, "the sweep left a pose clipped");
    assert!(mean(&updates[2]) <= 3000.0, "the default camera should take at most 3 µs");
}
