//! Rigid bodies at their dearest: crates on floors of small triangles, beside Jolt, and piles in one place.

use std::{fmt::Write, process, sync::Arc, time::Instant};

use gardariki_core::{
    bodies::{Body, BodyShape},
    collision::{Collider, Layers, Mesh, PlacedMesh},
    glam::{Affine3A, Vec3, vec3},
    math::{Pose, Random},
    scene::Stage,
    simulation::{Command, Simulation},
};
use gardariki_tests::{maps::output_of, repository};

const RUNS: usize = 3;
/// The options that Jolt's package was built with.
const JOLT_FLAGS: &str = "-std=c++17 -O2 -DNDEBUG -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC \
    -DJPH_OBJECT_STREAM -fno-rtti -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c";

/// The milliseconds of each tick. Each run is the same bit for bit, so the least is without the machine's noise.
fn ticks(count: usize, commands: &[Command]) -> Vec<f64> {
    let mut ticks = vec![f64::MAX; count];
    for _ in 0..RUNS {
        let mut simulation = Simulation::bare(&Stage::empty());
        commands.iter().for_each(|command| _ = simulation.apply(command).expect("a valid command"));
        for least in &mut ticks {
            let start = Instant::now();
            simulation.step(&[]);
            *least = least.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    ticks
}

fn mean_and_slowest(ticks: &[f64]) -> String {
    let slowest = ticks.iter().copied().fold(0.0, f64::max);
    format!("{:.2} | {slowest:.2}", ticks.iter().sum::<f64>() / ticks.len() as f64)
}

/// A square of 6 m, with bumps up to `roughness` metres high.
fn floor(cell: f32, roughness: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (side, mut random) = ((6.0 / cell).round() as u32 + 1, Random::new(1));
    let corner =
        |n: u32| vec3((n % side) as f32 * cell - 3.0, -random.between(0.0, roughness), (n / side) as f32 * cell - 3.0);
    let cells = (0..side * (side - 1)).filter(|n| n % side < side - 1);
    (
        (0..side * side).map(corner).collect(),
        cells.flat_map(|n| [[n, n + side, n + 1], [n + 1, n + side, n + side + 1]]).collect(),
    )
}

/// Nine crates of 1 m are dropped, tilted and moving, and come to rest.
pub fn race() {
    const TICKS: usize = 90;
    let (folder, prefix) =
        (tempfile::tempdir().expect("a folder"), std::env::var("JOLT").unwrap_or("/opt/jolt".into()));
    let (jolt, mut compiler) = (folder.path().join("jolt"), process::Command::new("c++"));
    compiler.args(JOLT_FLAGS.split_whitespace()).arg(repository().join("tests/benches/speed/crates.cpp"));
    compiler.args([format!("-I{prefix}/include"), format!("-L{prefix}/lib"), format!("-Wl,-rpath,{prefix}/lib")]);
    output_of(compiler.args(["-lJolt", "-o"]).arg(&jolt), b"");

    println!("| Triangles | Bumps | Mean ms | Slowest | Jolt's mean | Jolt's slowest |\n|---|---|---|---|---|---|");
    for (cell, roughness) in [(0.1, 0.0), (0.1, 0.02), (0.01, 0.0), (0.01, 0.002)] {
        let (vertices, triangles) = floor(cell, roughness);
        let mesh = Arc::new(Mesh::new(&vertices, &triangles).expect("a sound mesh"));
        let placed = PlacedMesh::new(mesh, Affine3A::IDENTITY).expect("a sound place");
        let collider = Arc::new(Collider::new([]).with_meshes(vec![(placed, Layers::NONE)]));
        let mut commands = vec![Command::AddCollider { collider, layers: Layers::SOLID, pose: Pose::default() }];

        let mut input = format!("{RUNS} {TICKS} {}\n", vertices.len());
        vertices.iter().for_each(|at| _ = writeln!(input, "{} {} {}", at.x, at.y, at.z));
        _ = writeln!(input, "{}", triangles.len());
        triangles.iter().for_each(|[a, b, c]| _ = writeln!(input, "{a} {b} {c}"));
        input += "9\n";
        for n in 0..9 {
            let at = vec3((n % 3) as f32 * 1.6 - 2.0, 1.0, (n / 3) as f32 * 1.6 - 1.6);
            let mut body = Body::new(BodyShape::Box(1.0, 1.0, 1.0), at);
            (body.velocity, body.roll) = (Vec3::X * 2.0, 2.0 * n as f32);
            _ = writeln!(input, "{} {} {} 2 0 0 {}", at.x, at.y, at.z, body.roll);
            commands.push(Command::AddBody(Box::new(body)));
        }
        let theirs = output_of(&mut process::Command::new(&jolt), input.as_bytes());
        let theirs = Vec::from_iter(theirs.lines().map(|line| line.parse().expect("milliseconds")));
        let [ours, theirs] = [ticks(TICKS, &commands), theirs].map(|ticks| mean_and_slowest(&ticks));
        println!("| {} cm | {} mm | {ours} | {theirs} |", cell * 100.0, (roughness * 1e3).round());
    }
}

/// Crates that are all added at one point, or anywhere in a cube that has room for 27.
pub fn piles() {
    println!("| Crates | Spread | Mean ms | Slowest |\n|---|---|---|---|");
    for (count, spread) in [(1000, 0.0), (1000, 1.0), (20_000, 0.0)] {
        let floor =
            "AddSolid(solids: [(shape: Box(200, 1, 200))], pose: (position: (0, -1, 0), rotation: (0, 0, 0, 1)))";
        let mut random = Random::new(1);
        let crate_ = |_| {
            let at = Vec3::from([(); 3].map(|()| random.between(-spread, spread))) + Vec3::Y * 1.5;
            Command::AddBody(Box::new(Body::new(BodyShape::Box(1.0, 1.0, 1.0), at)))
        };
        let commands = Vec::from_iter(floor.parse().into_iter().chain((0..count).map(crate_)));
        println!("| {count} | {spread} m | {} |", mean_and_slowest(&ticks(300, &commands)));
    }
}
