//! The memory and time that large levels take to load, each in a process of its own. Linux only.

#[path = "../tests/files/meshes/fixture.rs"]
mod fixture;

use std::{fs, path::Path, process::Command, time::Instant};

use fixture::{FLOAT, Gltf, floats, grid, png};
use gardariki_core::{level::Spawn, scene::Source, simulation::Simulation};
use serde_json::json;

/// The targets: bytes for each triangle of a glTF, and bytes for a height map of 4,097 samples a side.
const MOST_FOR_A_TRIANGLE: f64 = 200.0;
const MOST_FOR_A_HEIGHT_MAP: f64 = 300e6;
const TRIANGLES: f64 = 2e6;

fn hills(x: f32, z: f32) -> f32 {
    9.0 * (x / 31.0).sin() * (z / 23.0).cos() + (x * z).sin() / 9.0
}

/// Two million triangles in so many nodes, with normals and texture coordinates as an exporter gives. Unwelded
/// ones have only normals.
fn terrain(nodes_a_side: u32, welded: bool) -> Vec<u8> {
    let (mut file, cells) = (Gltf::new(), 1000 / nodes_a_side);
    for node in 0..nodes_a_side * nodes_a_side {
        let [x, z] = [node % nodes_a_side, node / nodes_a_side].map(|line| (line * cells) as f32);
        let (mut positions, mut indices) = grid(cells as f32, cells, |across, deep| hills(x + across, z + deep));
        if !welded {
            positions = indices.iter().map(|&index| positions[index as usize]).collect();
            indices = (0..positions.len() as u32).collect();
        }
        let count = positions.len();
        let mesh = file.mesh(&(positions, indices), Some("grass"));
        for (name, kind, value) in [("NORMAL", "VEC3", &[0.0, 1.0, 0.0][..]), ("TEXCOORD_0", "VEC2", &[0.0, 0.0])] {
            if !welded && name != "NORMAL" {
                continue;
            }
            let accessor = file.accessor(&floats(value).repeat(count), FLOAT, kind, count);
            file.json["meshes"][mesh]["primitives"][0]["attributes"][name] = accessor.into();
        }
        file.node(json!({"mesh": mesh, "translation": [x, 0.0, z]}));
    }
    file.glb()
}

/// What `gardariki run --ticks 1 --threads 1 --at=0,50,0` does. It prints its peak in KiB.
fn load(path: &str) {
    let mut source = Source::new(path, None);
    source.at = Some(Spawn::new([0.0, 50.0, 0.0], 0.0));
    let mut simulation = Simulation::new(&source.open(&[]).expect("the level loads"));
    simulation.set_threads(1);
    simulation.step(&[]);
    let status = fs::read_to_string("/proc/self/status").expect("Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    print!("{}", peak.expect("a peak"));
}

/// Whether it kept within `most` bytes.
fn measure(what: &str, path: &Path, most: f64) -> bool {
    let start = Instant::now();
    let output = Command::new(std::env::current_exe().expect("its own path")).arg("load").arg(path).output();
    let peak = 1024.0 * String::from_utf8_lossy(&output.expect("it runs").stdout).parse::<f64>().expect("a peak");
    println!("| {what} | {:.0} | {:.0} | {:.2} |", peak / 1e6, most / 1e6, start.elapsed().as_secs_f64());
    peak <= most
}

fn main() {
    if let [_, verb, path] = &std::env::args().collect::<Vec<_>>()[..]
        && verb == "load"
    {
        return load(path);
    }
    let (folder, mut met) = (tempfile::tempdir().expect("a folder"), true);
    let write = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).expect("room on the disk");
        folder.path().join(name)
    };
    println!("| Level | Peak, MB | Target | Seconds |\n|---|---|---|---|");
    for (what, nodes_a_side, welded) in [("one node", 1, true), ("2,500 nodes", 50, true), ("unwelded", 1, false)] {
        let path = write("a.glb", &terrain(nodes_a_side, welded));
        met &= measure(&format!("2 million triangles, {what}"), &path, MOST_FOR_A_TRIANGLE * TRIANGLES);
    }
    let level = |at: u32| (32768.0 + 3000.0 * hills((at % 4097) as f32, (at / 4097) as f32)) as u16;
    let samples: Vec<u8> = (0..4097 * 4097).flat_map(|at| level(at).to_ne_bytes()).collect();
    write("a.png", &png(4097, &samples, image::ExtendedColorType::L16));
    let path = write("a.ron", b"(solids: [(shape: Heightmap(image: \"a.png\", size: (4096, 40, 4096)))])");
    met &= measure("A height map of 4,097 samples a side", &path, MOST_FOR_A_HEIGHT_MAP);
    assert!(met, "a target is missed");
}
