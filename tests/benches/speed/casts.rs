//! The quickest peers on triangles: Embree for rays, and with `--features boxddd-sys` Box3D for shape casts.

use std::{path::Path, process::Command};

use gardariki_core::{
    collision::{Layers, Query, Shape, StaticSet, Sweep},
    formats::GameFiles,
    glam::Vec3,
    level::{Form, Level, Solid},
    scene::{Source, Stage},
    simulation::{Simulation, SweepRequest},
};
use gardariki_tests::{
    maps::output_of,
    meshes::{MeshLevel, referee},
    repository,
};

use crate::{fastest, peers, triangles::levels};

/// Three corners for each triangle, in metres.
fn corners_of((path, scale): &MeshLevel) -> Vec<Vec3> {
    let (stage, mut corners) = (Source::new(path, None).open(&[]).expect("the level opens"), Vec::new());
    for mesh in stage.level().solids().meshes() {
        mesh.placed.triangles_near(mesh.placed.bounds(), |_, own| corners.extend(own.map(|corner| corner * *scale)));
    }
    corners
}

/// Our nanoseconds for each of some ways, and how many hit.
fn ours(solids: &StaticSet, shape: Shape, ways: &[peers::Sweep]) -> (f64, usize) {
    let sweep = |[from, motion, _]: peers::Sweep| solids.sweep(shape, from, motion, Layers::SOLID.into());
    (peers::time_each(ways, sweep), ways.iter().filter(|&&way| sweep(way) != Sweep::Clear).count())
}

fn embree(program: &Path, corners: &[Vec3], rays: &[peers::Sweep]) -> (f64, usize) {
    let vectors = corners.iter().chain(rays.iter().flat_map(|ray| &ray[..2]));
    let floats = [corners.len() as f32 / 3.0, rays.len() as f32].into_iter().chain(vectors.flat_map(Vec3::to_array));
    let said = output_of(&mut Command::new(program), &Vec::from_iter(floats.flat_map(f32::to_ne_bytes)));
    let (nanoseconds, hits) = said.trim().split_once(' ').expect("two numbers");
    (nanoseconds.parse().expect("a time"), hits.parse().expect("a count"))
}

/// `$EMBREE` names where conda-forge's `embree` is installed.
pub fn race() {
    let (folder, prefix) =
        (tempfile::tempdir().expect("a folder"), std::env::var("EMBREE").unwrap_or("/opt/embree".into()));
    let (program, mut compiler) = (folder.path().join("embree"), Command::new("c++"));
    compiler.args(["-O2", "-o"]).args([&program, &repository().join("tests/benches/speed/embree.cpp")]);
    let paths = [format!("-I{prefix}/include"), format!("-L{prefix}/lib"), format!("-Wl,-rpath,{prefix}/lib")];
    output_of(compiler.args(paths).arg("-lembree4"), b"");

    println!(
        "times the peer (our ns; our hits, and its): a ray and one of a batch, by Embree; a stride and a boom, by Box3D"
    );
    let (levels, mut logs) = (levels(folder.path()), [0.0; 4]);
    for level in &levels {
        let corners = corners_of(level);
        let triangles = (0..corners.len() as u32 / 3).map(|first| [0, 1, 2].map(|corner| 3 * first + corner)).collect();
        let solid = Solid::new(Form::Mesh { vertices: corners.clone(), triangles }, Vec3::ZERO);
        let stage = Stage::from_level("casts", Level::from_solids([solid]).expect("a level"), GameFiles::default());
        let (stage, ways) =
            (stage.expect("a stage"), |kind| peers::parse(&referee("queries", level, &["--kind", kind], b"")));
        let (solids, simulation, rays) = (stage.level().solids(), Simulation::bare(&stage), ways("ray"));

        let requests =
            Vec::from_iter(rays.iter().map(|ray| SweepRequest::new(Shape::POINT, ray[0], ray[1], Layers::SOLID)));
        let (theirs, alone, mut answers) =
            (embree(&program, &corners, &rays), ours(solids, Shape::POINT, &rays), Vec::new());
        let batch = fastest(3, || simulation.sweep_many(&requests, &mut answers)) * 1e9 / rays.len() as f64;
        let rows = [(alone, theirs), ((batch, alone.1), theirs)].into_iter();
        #[cfg(feature = "boxddd-sys")]
        let rows = {
            let mesh = crate::box3d::Mesh::new(&corners);
            let body = Shape::Capsule { radius: 0.3, half_height: 0.9 };
            rows.chain([("walk", body), ("camera", Shape::Box { half: Vec3::splat(0.12) })].map(|(kind, shape)| {
                let (ways, is_hit) = (ways(kind), |[from, motion, _]: peers::Sweep| mesh.is_hit(shape, from, motion));
                (
                    ours(solids, shape, &ways),
                    (peers::time_each(&ways, is_hit), ways.iter().filter(|&&way| is_hit(way)).count()),
                )
            }))
        };
        print!("{:20}", level.0.file_name().unwrap_or_default().display());
        for (sum, (ours, theirs)) in logs.iter_mut().zip(rows) {
            print!(" {:5.2} ({:4.0}; {:5}, {:5})", theirs.0 / ours.0, ours.0, ours.1, theirs.1);
            *sum += (theirs.0 / ours.0).ln();
        }
        println!();
    }
    let means = logs.iter().filter(|&&sum| sum != 0.0).map(|sum| (sum / levels.len() as f64).exp());
    println!("{:20} {:5.2?}", "geometric mean", Vec::from_iter(means));
}
