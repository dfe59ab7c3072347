//! Rigged figures: their feet, their vertices and their speed beside three.js, and a crowd in the window.
//!
//!     cargo bench --bench figures -- [PART...] FILE.glb...
//!
//! The parts are `feet`, `vertices`, `speed` and `window`; with none, all. The last two take the first file.
//! `vertices` and `speed` need Node.js and `npm ci` in core/web, and `window` needs Xvfb.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/play/figures/judge.rs"]
mod judge;

use std::{hint::black_box, process::ExitCode, time::Instant};

use gardariki_core::{
    animation::{Animator, Cue, ModelPose, RiggedModel, Role},
    bodies::Intent,
    formats::GameFiles,
    glam::Vec3,
    math::{Bounds, Pose},
    scene::Stage,
    simulation::{Command, Simulation},
};
use gardariki_tests::{Xvfb, binary, repository};
use judge::{FLAT, SLOPES, STAIRS, Trial, course, percentile};

const PARTS: [&str; 4] = ["feet", "vertices", "speed", "window"];
const CROWD: usize = 100;

fn main() -> ExitCode {
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let (parts, files): (Vec<_>, Vec<_>) = words.partition(|word| PARTS.contains(&word.as_str()));
    let files: Vec<_> = files.iter().map(|file| repository().join(file).display().to_string()).collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|word| word == part);
    let mut passed = true;
    if wanted("feet") {
        println!("{:16} planted within 2 cm: stairs, slopes | slide a step, cm: mean, worst | steps", "figure");
        for file in [None].into_iter().chain(files.iter().map(|file| Some(file.as_str()))) {
            passed &= feet(file);
        }
    }
    files.iter().filter(|_| wanted("vertices")).for_each(|file| passed &= vertices(file));
    files.first().filter(|_| wanted("speed")).into_iter().for_each(|file| passed &= speed(file));
    files.first().filter(|_| wanted("window")).into_iter().for_each(|file| passed &= window(file));
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn stage(scene: &str, model: Option<&str>) -> Stage {
    let stage = Stage::from_ron("course", scene.as_bytes(), GameFiles::default()).expect("a sound scene");
    model.into_iter().fold(stage, |stage, model| stage.with_model(model).unwrap_or_else(|error| panic!("{error}")))
}

fn name_of(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

/// At each speed it crosses each course with a stop every 2 m of the way, and then without. On the flat it also goes
/// backwards and sideways.
fn feet(file: Option<&str>) -> bool {
    let (mut slides, still) = (Vec::new(), Intent::default());
    let [_, stairs, slopes] = [FLAT, STAIRS, SLOPES].map(|solids| {
        let (stage, mut gaps) = (stage(&course(solids, 1.0, ""), file), Vec::new());
        for (speed, stops) in (1..=6).flat_map(|speed| [(speed as f32, true), (speed as f32, false)]) {
            let mut trial = Trial::new(&stage);
            trial.tick(&[format!("Tune(id: (0), settings: (speed: {speed}))").parse().expect("a command")]);
            for stretch in 0..11 {
                let ways = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (-0.7, -0.7), (0.7, -0.7)];
                let (forward, right) = if solids == FLAT && stops { ways[stretch % ways.len()] } else { ways[0] };
                trial.hold(Intent::moving(forward, right), 2.05 / speed).hold(still, if stops { 0.4 } else { 0.0 });
            }
            gaps.append(&mut trial.gaps);
            slides.append(&mut trial.slides);
        }
        gaps.iter().filter(|&&gap| gap < 0.02).count() as f32 / gaps.len() as f32
    });
    let name = file.map_or("townsfolk", name_of);
    if slides.is_empty() {
        println!("{name:16} has no legs");
        return true;
    }
    let (mean, worst) = (slides.iter().sum::<f32>() / slides.len() as f32, percentile(&slides, 1.0));
    let [stairs_percent, slopes_percent, mean_cm, worst_cm] = [stairs, slopes, mean, worst].map(|it| 100.0 * it);
    let over = slides.iter().filter(|&&slide| slide >= 0.02).count();
    println!(
        "{name:16} {stairs_percent:26.1}% {slopes_percent:6.1}% | {mean_cm:22.2} {worst_cm:6.2} | {}, {over} over 2 cm",
        slides.len()
    );
    stairs.min(slopes) >= 0.95 && worst < 0.02
}

fn three(arguments: &[String]) -> Vec<u8> {
    let mut node = std::process::Command::new("node");
    node.current_dir(repository().join("core/web")).arg(repository().join("tests/benches/figures/three.mjs"));
    let output = node.args(arguments).output().expect("Node.js runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn model_of(stage: &Stage) -> &RiggedModel {
    stage.rigged_model(None).expect("a glTF model")
}

/// Three times in every clip. Distances are for a figure that is 1.8 m tall.
fn vertices(file: &str) -> bool {
    let stage = stage("()", Some(file));
    let (model, mut pose, mut ours) = (model_of(&stage), ModelPose::default(), Vec::new());
    let clips = model.clips().filter(|clip| clip.1 > 0.0);
    let poses: Vec<_> =
        clips.flat_map(|(clip, seconds)| [0.13, 0.52, 0.91].map(|part| (clip, part * seconds))).collect();
    let asked = poses.iter().flat_map(|(clip, seconds)| [clip.to_string(), seconds.to_string()]);
    let bytes = three(&[file.to_owned(), "vertices".to_owned()].into_iter().chain(asked).collect::<Vec<_>>());
    let floats: Vec<f32> = bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect();
    let (mut theirs, mut worst, mut height) = (floats.chunks(3).map(Vec3::from_slice), 0.0_f32, 0.0);
    let idle = model.cast().find_map(|it| it.clip).unwrap_or(poses[0].0);
    for &(clip, seconds) in &poses {
        model.pose_at(clip, seconds, &mut pose).expect("its own clip");
        model.skin(&pose, &mut ours);
        let distances = ours.iter().map(|vertex| vertex.position.distance(theirs.next().expect("as many vertices")));
        worst = distances.fold(worst, f32::max);
        height = if clip == idle { Bounds::of(ours.iter().map(|vertex| vertex.position)).size().y } else { height };
    }
    assert_eq!(theirs.count(), 0, "as many vertices");
    let millimetres = 1800.0 * worst / height;
    println!(
        "{:16} {} vertices in {} poses: at most {millimetres:.4} mm from three.js's",
        name_of(file),
        ours.len(),
        poses.len()
    );
    millimetres < 1.0
}

/// Ours blends a walk and a run, places the feet, and skins normals too. three.js plays one clip, and skins positions.
fn speed(file: &str) -> bool {
    let stage = stage(&course(FLAT, 2.0, ""), Some(file));
    let (model, mut simulation, id) = (model_of(&stage), Simulation::new(&stage), Simulation::PLAYER);
    let (mut crowd, mut pose, mut vertices) = (vec![Animator::default(); CROWD], ModelPose::default(), Vec::new());
    let mut ours = f64::MAX;
    for _ in 0..90 {
        simulation.step(&[Command::Intent { id, intent: Intent::moving(1.0, 0.0) }]);
        let (player, start) = (simulation.frame().characters.swap_remove(0), Instant::now());
        for (animator, place) in crowd.iter_mut().zip(0..) {
            let root = Pose::at(player.feet + Vec3::X * place as f32);
            let cue = Cue::new(player.figure.animation, &[], root, player.height, true);
            animator.update(model, &cue, Some(&simulation.space()), 1.0 / 60.0, &mut pose);
            model.skin(&pose, &mut vertices);
            black_box(&vertices);
        }
        ours = if simulation.tick() > 30 { ours.min(start.elapsed().as_secs_f64()) } else { ours };
    }
    let run = model.cast().find(|it| it.role == Role::Run).and_then(|it| it.clip).expect("a clip that moves");
    let theirs = three(&[file, "speed", run, &CROWD.to_string()].map(String::from));
    let theirs: f64 = String::from_utf8_lossy(&theirs).trim().parse().expect("seconds");
    let (name, ratio) = (name_of(file), theirs / ours);
    println!(
        "{CROWD} of {name}, posed and skinned: {:.2} ms, three.js {:.1} ms, {ratio:.1} times",
        1e3 * ours,
        1e3 * theirs
    );
    ratio >= 5.0
}

/// The crowd stands 2 m apart in ten rows, from 3 m before the player, and is all in its camera's sight but for a few.
fn window(file: &str) -> bool {
    let (display, folder) = (Xvfb::start(1280, 720), tempfile::tempdir().expect("a temporary folder"));
    let place = |n: usize| format!("(at: ({}, 0, -{}), yaw: 180),", 2 * (n % 10) as i32 - 9, 3 + 2 * (n / 10));
    let (crowd, path) = ((1..CROWD).map(place).collect::<String>(), folder.path().join("crowd.ron"));
    std::fs::write(&path, course(FLAT, 5.0, &format!("characters: [{crowd}]"))).expect("the scene is written");
    let rate = |model: &[&str]| {
        let output = display.command(binary("gardariki-demo")).arg(&path).args(model).arg("--frames=60").output();
        let output = output.expect("the demo runs");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));
        1.0 / report["median_frame_seconds"].as_f64().expect("a number")
    };
    // Other work on the machine only ever slows a round.
    let (folk, ours) =
        (0..3).fold((0.0, 0.0), |(folk, ours), _| (rate(&[]).max(folk), rate(&["--model", file]).max(ours)));
    println!(
        "{CROWD} of {} in the window: {ours:.1} fps, townsfolk {folk:.1} fps, {:.2} times",
        name_of(file),
        ours / folk
    );
    ours >= folk / 2.0
}
