//! The peak resident size of our programs: for each box of a scene, and with thousands of copies of a mesh in sight.

#[path = "../../tests/files/meshes/fixture.rs"]
mod fixture;

use std::{fs, path::Path, process::Command, time::Instant};

use fixture::{Gltf, boulder};
use gardariki_core::{glam::Quat, math::Random};
use gardariki_tests::{Xvfb, binary};
use serde_json::{Value, json};

const TIME: &str = "/usr/bin/time";
const VIEW: [&str; 3] = ["--size=1280x720", "--eye=0,4,10", "--pitch=-14"];

pub fn peaks() {
    let folder = tempfile::tempdir().expect("a folder");
    boxes(folder.path());
    copies(folder.path());
}

/// The peak bytes of one of our programs on a scene, and what it printed. `time` is GNU time.
fn peak(mut time: Command, program: &str, arguments: &[&str], folder: &Path, scene: &str) -> (f64, Vec<u8>) {
    fs::write(folder.join("a.ron"), scene).expect("room on the disk");
    time.current_dir(folder).args(["-f", "%M"]).arg(binary(program)).args(arguments).arg("a.ron");
    let output = time.output().expect("GNU time runs");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    (said.lines().last().and_then(|line| line.parse::<f64>().ok()).expect("a peak") * 1024.0, output.stdout)
}

/// Boxes of 1 m, 3 m apart on a floor, in rows of so many `copies`, each row turned by some angles.
fn field(count: usize, copies: usize, angles: &[&str]) -> String {
    let (across, mut random) = (count.isqrt().next_multiple_of(100), Random::new(1));
    let solid = |first: usize| {
        let turn: String = angles.iter().map(|name| format!(", {name}: {:.1}", random.between(0.0, 360.0))).collect();
        let row = if copies > 1 { format!(", copies: {copies}, spacing: (3, 0, 0)") } else { String::new() };
        format!("(shape: Box(1, 1, 1), at: ({}, 0, {}){turn}{row}),\n", first % across * 3, first / across * 3)
    };
    let (solids, half) = ((0..count).step_by(copies).map(solid).collect::<String>(), across * 3 / 2);
    let floor = format!("(shape: Box({0}, 1, {0}), at: ({half}, -1, {half}))", 2 * half + 20);
    format!("(spawns: [(at: (-3, 0, -3))], solids: [{floor}, {solids}])")
}

fn boxes(folder: &Path) {
    println!("Bytes for each box at the peak of `run --ticks 1`. The target is 1,500.");
    println!("| Boxes | From 100 to 10,000 | From 10,000 to 100,000 |\n|---|---|---|");
    for (written, copies) in [("Written out", 1), ("By `copies`", 100)] {
        for (turned, angles) in [("plain", &[][..]), ("with a yaw", &["yaw"]), ("tumbled", &["yaw", "pitch", "roll"])] {
            let [few, some, many] = [100, 10_000, 100_000].map(|count| {
                peak(Command::new(TIME), "gardariki", &["run", "--ticks=1"], folder, &field(count, copies, angles)).0
            });
            println!("| {written}, {turned} | {:.0} | {:.0} |", (some - few) / 9900.0, (many - some) / 90_000.0);
        }
    }
}

fn copies(folder: &Path) {
    let (shape, mut nodes, mut random) = (boulder(23), Gltf::new(), Random::new(1));
    let (mesh, mut solids) = (nodes.mesh(&shape, None), String::new());
    for copy in 0..3000 {
        let ([x, z], yaw, scale) =
            ([copy % 60 * 3 - 90, copy / 60 * -3], random.between(0.0, 360.0), random.between(0.6, 1.2));
        let rotation = Quat::from_rotation_y(yaw.to_radians()).to_array();
        nodes.node(
            json!({"mesh": mesh, "translation": [x, 0, z], "rotation": rotation, "scale": [scale, scale, scale]}),
        );
        solids += &format!("(shape: File(\"one.glb\"), at: ({x}, 0, {z}), yaw: {yaw}, scale: {scale}),");
    }
    fs::write(folder.join("one.glb"), Gltf::of(&shape).glb()).expect("room on the disk");
    fs::write(folder.join("nodes.glb"), nodes.glb()).expect("room on the disk");
    let row =
        |row: i32| format!("(shape: File(\"one.glb\"), at: (-90, 0, {}), copies: 60, spacing: (3, 0, 0)),", -3 * row);

    println!("\n3,000 copies of a mesh of {} triangles, at 1280x720. The target is 150 MB.", shape.1.len() / 3);
    println!(
        "| Copies | `shot`, MB | Its seconds | The window under Xvfb, MB | Its frame, ms |\n|---|---|---|---|---|"
    );
    let display = Xvfb::start(1280, 720);
    for (what, solids) in [
        ("None", String::new()),
        ("Nodes of a glTF", "(shape: File(\"nodes.glb\"))".to_owned()),
        ("By `copies`", (0..50).map(row).collect()),
        ("Solids that name one file", solids),
    ] {
        let scene =
            format!("(spawns: [(at: (0, 0, 8))], solids: [(shape: Box(200, 1, 180), at: (0, -1, -70)), {solids}])");
        let start = Instant::now();
        let (shot, _) =
            peak(Command::new(TIME), "gardariki", &[&["shot", "--out=a.png"], &VIEW[..]].concat(), folder, &scene);
        let seconds = start.elapsed().as_secs_f64();
        let (window, report) =
            peak(display.command(TIME), "gardariki-demo", &[&["--frames=20"], &VIEW[..]].concat(), folder, &scene);
        let frame = serde_json::from_slice::<Value>(&report).expect("a report")["median_frame_seconds"]
            .as_f64()
            .expect("seconds");
        println!("| {what} | {:.0} | {seconds:.2} | {:.0} | {:.0} |", shot / 1e6, window / 1e6, frame * 1e3);
    }
}
