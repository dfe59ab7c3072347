//! Levels of triangles, beside Jolt: sweeps and ticks, loading, memory, and crowds.

use std::{path::Path, process::Command, sync::Arc};

use gardariki_core::{
    collision::{Layers, Mesh, PlacedMesh, Query, Shape, SolidId, StaticMesh, StaticSet},
    glam::{Affine3A, Vec2, Vec3, vec3},
    math::Random,
    scene::{SceneCharacter, Source},
    simulation::{self, Simulation},
};
use gardariki_tests::{
    binary,
    maps::json_lines,
    meshes::{self, hill_height, referee},
};

use crate::{fastest, tick_each};

/// The levels of `$LEVELS`, or else three of OpenArena's, and a terrain of half a million triangles.
pub fn levels(folder: &Path) -> Vec<meshes::MeshLevel> {
    let mut levels = meshes::chosen();
    if levels.is_empty() {
        levels.extend(["oa_dm1", "oa_dm4", "am_thornish"].map(|map| meshes::drawn(folder, map)));
    }
    levels.push(meshes::terrain(folder, 512));
    levels
}

pub fn race() {
    let folder = tempfile::tempdir().expect("a folder");
    let levels = levels(folder.path());
    println!("{:20} times Jolt (our ns): stride, ray, camera, tick; bytes a triangle", "");
    let mut logs = [0.0; 4];
    for level in &levels {
        let rows = json_lines(&(referee("race", level, &[], b"") + &referee("crowd", level, &[], b"")));
        print!("{:20}", level.0.file_name().unwrap_or_default().display());
        for (sum, row) in logs.iter_mut().zip(&rows) {
            let ratio = row["ratio"].as_f64().expect("a number");
            print!(" {ratio:5.1} ({:4})", row["ns"].to_string());
            *sum += ratio.ln();
        }
        let stage = Source::new(&level.0, None).open(&[]).expect("the level opens");
        let placed = stage.level().solids().meshes().iter().map(|mesh| mesh.placed.mesh());
        let (bytes, count) = placed.fold((0, 0), |sum, mesh| (sum.0 + mesh.bytes(), sum.1 + mesh.triangle_count()));
        println!(" {:3}", bytes / count.max(1));
    }
    println!("{:20} {:5.1?}", "geometric mean", logs.map(|sum| (sum / levels.len() as f64).exp()));
}

/// The CPU seconds and the peak bytes of one tick on a source.
fn cost_of_opening(source: &Path) -> (f64, f64) {
    let once = |_| {
        let mut time = Command::new("/usr/bin/time");
        time.args(["-f", "%U %S %M"]).arg(binary("gardariki")).arg("run").arg(source);
        let output = time.args(["--ticks=1", "--threads=1", "--at=0,20,0"]).output().expect("GNU time runs");
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{said}");
        let figures: Vec<f64> =
            said.lines().last().into_iter().flat_map(str::split_whitespace).flat_map(str::parse).collect();
        (figures[0] + figures[1], figures[2] * 1024.0)
    };
    (0..3).map(once).fold((f64::MAX, 0.0), |best, run| (best.0.min(run.0), run.1))
}

pub fn loading() {
    let folder = tempfile::tempdir().expect("a folder");
    for side in [317, 1001] {
        let level = meshes::terrain(folder.path(), side);
        let (size, (seconds, peak)) =
            (json_lines(&referee("size", &level, &[], b"")).remove(0), cost_of_opening(&level.0));
        let [count, jolt] = ["triangles", "jolt_build_ms"].map(|key| size[key].as_f64().expect("a number"));
        let stage = Source::new(&level.0, None).open(&[]).expect("the level opens");
        let stride = stride(stage.level().solids(), side as f32 / 2.0 - 1.0, 0.0);
        println!(
            "{count} triangles: {seconds:.2} CPU s, {:.2} times Jolt's build; a peak of {:.0} MB, {:.0} bytes each; {stride:.0} ns a stride",
            seconds * 1e3 / jolt,
            peak / 1e6,
            peak / count
        );
    }

    const SIDE: u32 = 4097;
    let heights: Vec<f32> = (0..SIDE * SIDE).map(|at| hill_height((at % SIDE) as f32, (at / SIDE) as f32)).collect();
    let greys = heights.iter().map(|height| ((height + 10.0) / 20.0 * 65535.0) as u16).collect();
    let picture =
        image::ImageBuffer::<image::Luma<u16>, Vec<u16>>::from_raw(SIDE, SIDE, greys).expect("a whole picture");
    picture.save(folder.path().join("hills.png")).expect("it is written");
    let scene = folder.path().join("hills.ron");
    std::fs::write(&scene, r#"(solids: [(shape: Heightmap(image: "hills.png", size: (4096, 20, 4096)))])"#)
        .expect("it is written");
    let field = Arc::new(Mesh::height_field(SIDE as usize, heights, Vec2::ONE).expect("a sound field"));
    let (each, (seconds, peak)) = (field.bytes() as f64 / f64::from(SIDE * SIDE), cost_of_opening(&scene));
    let placed = PlacedMesh::new(field, Affine3A::IDENTITY).expect("a sound place");
    let set = StaticSet::with_meshes(Vec::new(), vec![StaticMesh::new(SolidId::Curve(0), Layers::SOLID, placed)]);
    println!(
        "a height map of {SIDE} squared: {seconds:.2} CPU s, a peak of {:.0} MB, {each:.1} bytes a cell; {:.0} ns a stride",
        peak / 1e6,
        stride(&set, 2000.0, 2048.0)
    );
}

/// Nanoseconds for a capsule's sweep on the hills, by each of 2,000 walkers spread over a square.
fn stride(hills: &StaticSet, half: f32, middle: f32) -> f64 {
    let (mut random, shape) = (Random::new(1), Shape::Capsule { radius: 0.3, half_height: 0.9 });
    let mut way = |_| {
        let [x, z] = [(); 2].map(|()| middle + random.between(-half, half));
        (vec3(x, hill_height(x, z) + 1.1, z), Vec3::from_array([(); 3].map(|()| random.between(-0.4, 0.4))))
    };
    let ways: Vec<_> = (0..2000).map(&mut way).collect();
    let all = || {
        ways.iter().for_each(|&(from, by)| _ = std::hint::black_box(hills.sweep(shape, from, by, Layers::SOLID.into())))
    };
    fastest(30, all) * 1e9 / ways.len() as f64
}

/// 10,000 capsules on the terrain, with 16 square metres each.
pub fn crowds() {
    let folder = tempfile::tempdir().expect("a folder");
    let stage = Source::new(meshes::terrain(folder.path(), 512).0, None).open(&[]).expect("the level opens");
    for (colliding, walking) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut simulation = Simulation::new(&stage);
        for seed in 0..10_000_u64 {
            let ([x, z], mut character) =
                ([seed % 100, seed / 100].map(|step| 4.0 * step as f32 - 200.0), Box::<SceneCharacter>::default());
            (character.at, character.wander) = (Some(vec3(x, hill_height(x, z) + 0.3, z)), walking.then_some(seed));
            if !colliding {
                (character.settings.layers, character.settings.collides_with) =
                    (Some(Layers::NONE), Some(Layers::PLAYER));
            }
            simulation.apply(&simulation::Command::AddCharacter(character)).expect("a sound character");
        }
        let one = tick_each(&mut simulation, 120, 10);
        simulation.set_threads(2);
        let two = tick_each(&mut simulation, 0, 10);
        println!(
            "colliding {colliding}, walking {walking}: {one:.0} ns each; {:.1} ms a tick on two threads, {:.2} times one",
            two / 100.0,
            one / two
        );
    }
}
