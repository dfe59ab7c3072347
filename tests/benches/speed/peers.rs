//! rapier and Bullet, given a convex hull for each of the map's solids.

use std::{fmt::Write, hint::black_box, process::Command};

use gardariki_core::{
    bodies::Hull,
    collision::{Layers, Query, Shape, StaticSolid},
    glam::Vec3,
    math::{Gaze, Random},
    scene::Stage,
};
use gardariki_tests::{maps, repository};
use parry3d::query::ShapeCastOptions;
use rapier3d::{
    control::{CharacterAutostep, CharacterLength, KinematicCharacterController},
    prelude::{ColliderBuilder, Cuboid, PhysicsWorld, Pose, Ray, SharedShape},
};

use crate::{KINDS, PEER_MAP, fastest};

/// From, motion and half-size.
pub type Sweep = [Vec3; 3];

/// The referee's queries of one kind, and the layers that they meet.
pub fn queries(map: &str, kind: &str) -> (Vec<Sweep>, Layers) {
    let text = maps::referee("queries", map, &["--kind", kind], b"");
    (parse(&text), if text.contains("player") { Layers::PLAYER } else { Layers::SOLID })
}

/// Lines as `gardariki query` takes them.
pub fn parse(text: &str) -> Vec<Sweep> {
    let sweep = |line: &str| {
        let numbers: Vec<f32> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        let [from, to, half] = [0, 3, 6].map(|start| Vec3::from_slice(&numbers[start..]));
        [from, to - from, half]
    };
    text.lines().map(sweep).collect()
}

/// Nanoseconds for each sweep.
pub fn time_each<T>(sweeps: &[Sweep], ask: impl Fn(Sweep) -> T) -> f64 {
    fastest(3, || sweeps.iter().for_each(|&sweep| _ = black_box(ask(sweep)))) * 1e9 / sweeps.len() as f64
}

fn solids_on(stage: &Stage, layers: Layers) -> impl Iterator<Item = &StaticSolid> {
    stage.level().solids().convexes().iter().filter(move |solid| solid.layers.meets(layers))
}

fn rapier_world(stage: &Stage, layers: Layers) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    for collider in solids_on(stage, layers).filter_map(|solid| ColliderBuilder::convex_hull(solid.convex.vertices())) {
        world.insert_collider(collider, None);
    }
    world.step();
    world
}

pub fn sweeps() {
    let (stage, folder) = (maps::stage(PEER_MAP), tempfile::tempdir().expect("a scratch folder"));
    let (source, bullet) = (repository().join("tests/benches/speed/bullet.cpp"), folder.path().join("bullet"));
    let mut compiler = Command::new("c++");
    compiler
        .args(["-O2", "-I/usr/include/bullet", "-o"])
        .args([&bullet, &source])
        .args(["-lBulletCollision", "-lLinearMath"]);
    maps::output_of(&mut compiler, b"");

    for kind in KINDS {
        let (sweeps, layers) = queries(PEER_MAP, kind);
        let ours = time_each(&sweeps, |[from, motion, half]| {
            stage.level().solids().sweep(Shape::Box { half }, from, motion, layers.into())
        });
        let world = rapier_world(&stage, layers);
        let pipeline = world.query_pipeline();
        let rapier = time_each(&sweeps, |[from, motion, half]| match half {
            Vec3::ZERO => pipeline.cast_ray_and_get_normal(&Ray::new(from, motion), 1.0, true).is_some(),
            _ => {
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                pipeline.cast_shape(&Pose::from_translation(from), motion, &Cuboid::new(half), options).is_some()
            }
        });

        let mut input = format!("{}\n", solids_on(&stage, layers).count());
        let hulls = solids_on(&stage, layers).map(|solid| solid.convex.vertices());
        for points in hulls.chain(sweeps.iter().map(|sweep| &sweep[..])) {
            let _ = writeln!(input, "{}", points.len());
            points.iter().for_each(|point| _ = writeln!(input, "{} {} {}", point.x, point.y, point.z));
        }
        let bullet: f64 =
            maps::output_of(&mut Command::new(&bullet), input.as_bytes()).trim().parse().expect("nanoseconds");
        println!(
            "{kind}: {ours:.0} ns; rapier {rapier:.0} ns, {:.1} times; Bullet {bullet:.0} ns, {:.1} times",
            rapier / ours,
            bullet / ours
        );
    }
}

/// Nanoseconds for each character in a tick of rapier's controller, on input like that of our wanderers.
pub fn rapier_tick(stage: &Stage, hull: Hull) -> f64 {
    const COUNT: usize = 200;
    const TICKS: usize = 30;
    let (world, settings, dt) = (rapier_world(stage, Layers::PLAYER), stage.usual_character(), 1.0 / 60.0);
    let (half, step) = (settings.shape(false).half(), CharacterLength::Absolute(settings.step_height));
    let shape = match hull {
        Hull::Box => SharedShape::cuboid(half.x, half.y, half.z),
        _ => SharedShape::capsule_y(half.y - half.x, half.x),
    };
    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep {
            max_height: step,
            min_width: CharacterLength::Absolute(0.1),
            include_dynamic_bodies: false,
        }),
        snap_to_ground: Some(step),
        ..KinematicCharacterController::default()
    };
    let (pipeline, mut random) = (world.query_pipeline(), Random::new(1));
    let start =
        |index: usize| (stage.spawns()[index % stage.spawns().len()].at + Vec3::Y * (half.y + 0.05), Vec3::ZERO);
    let mut bodies: Vec<(Vec3, Vec3)> = (0..COUNT).map(start).collect();
    let mut tick = || {
        for (centre, velocity) in &mut bodies {
            if *velocity == Vec3::ZERO || random.below(60) == 0 {
                *velocity = (Gaze { yaw: random.between(0.0, 360.0), pitch: 0.0 }.forward() * settings.speed)
                    .with_y(velocity.y);
            }
            velocity.y -= settings.gravity * dt;
            let moved =
                controller.move_shape(dt, &pipeline, &*shape, &Pose::from_translation(*centre), *velocity * dt, |_| {});
            *centre += moved.translation;
            if moved.grounded {
                velocity.y = if random.below(120) == 0 { settings.jump_speed } else { 0.0 };
            }
        }
    };
    (0..120).for_each(|_| tick());
    fastest(5, || (0..TICKS).for_each(|_| tick())) * 1e9 / (COUNT * TICKS) as f64
}
