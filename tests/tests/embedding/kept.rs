//! Pinned hashes, and a save and a replay of every released version. docs/testing.md says when to renew them.

use std::{fs, path::PathBuf};

use gardariki_core::{
    bodies::Character,
    collision::{Id, Layers, Query, SolidId, Sweep},
    formats::GameFiles,
    glam::{Vec3, vec3},
    save::{Replay, Save},
    scene::Stage,
    simulation::{Command, Simulation},
};

use crate::play::{errands, map, play, played, yard};

const RENEW: &str = "If that is meant, raise Simulation::VERSION unless it is unreleased, and run: \
    GARDARIKI_RENEW=1 cargo test --workspace --test embedding kept -- --include-ignored";

fn folder() -> PathBuf {
    gardariki_tests::repository().join("tests/tests/embedding/kept")
}

fn renewing() -> bool {
    std::env::var_os("GARDARIKI_RENEW").is_some()
}

/// The scene of each release, and how the names of its saves and replays begin.
fn stages() -> [(Stage, &'static str); 3] {
    let mound = "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv 0 0.6 0\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";
    let files =
        GameFiles::in_memory([("mound.obj", mound.as_bytes()), ("flag.gltf", include_bytes!("kept/flag.gltf"))]);
    let open = |name, text: &[u8]| (Stage::from_ron(name, text, files.clone()).unwrap(), name);
    [
        (yard(), "simulation"),
        open("works", include_bytes!("kept/works.ron")),
        open("market", include_bytes!("kept/market.ron")),
    ]
}

#[test]
fn the_markets_errands_are_all_done() {
    let [.., (stage, _)] = stages();
    let mut simulation = Simulation::new(&stage);
    for _ in 0..200 {
        errands(&simulation).iter().for_each(|errand| _ = simulation.apply(errand).unwrap());
        simulation.step(&[]);
        let load = simulation.carried_by(simulation.find("porter").unwrap());
        assert_eq!(load.is_some(), (6..=160).contains(&simulation.tick()), "tick {}", simulation.tick());
    }
}

/// The file of this simulation version. Those of earlier versions stay for good.
fn current(stem: &str, extension: &str) -> PathBuf {
    folder().join(format!("{stem}-{}.{extension}", Simulation::VERSION))
}

fn all(stem: &str, extension: &str) -> Vec<PathBuf> {
    assert!(current(stem, extension).exists(), "no .{extension} is kept for this version. {RENEW}");
    let paths = (1..=Simulation::VERSION).map(|version| folder().join(format!("{stem}-{version}.{extension}")));
    paths.filter(|path| path.exists()).collect()
}

fn assert_pinned(stage: &Stage) {
    let mut simulation = Simulation::new(stage);
    simulation.step(&[Command::AddWanderers { count: 4, seed: 1 }, Command::AddBots { count: 2, seed: 2 }]);
    play(&mut simulation, 2000);
    let found = format!("version {}: {:016x}", Simulation::VERSION, simulation.hash());
    let path = folder().join(format!("{}.hash", stage.name()));
    if renewing() {
        fs::write(&path, format!("{found}\n")).unwrap();
    }
    assert_eq!(found, fs::read_to_string(path).unwrap().trim(), "the bits have changed. {RENEW}");
}

#[test]
fn the_yards_hash_is_the_pinned_one() {
    assert_pinned(&yard());
}

#[test]
#[ignore = "needs openarena-data"]
fn a_maps_hash_is_the_pinned_one() {
    assert_pinned(&map("oa_dm1"));
}

#[test]
fn every_kept_save_loads_and_runs_on() {
    for ((stage, stem), characters) in stages().into_iter().zip([3, 2, 4]) {
        saves_load(stage, stem, characters);
    }
}

fn saves_load(stage: Stage, stem: &str, characters: usize) {
    const SAVED_AT: u64 = 130;
    if renewing() {
        Save::of(&played(&stage, SAVED_AT)).unwrap().write(current(stem, "save")).unwrap();
    }
    for path in all(stem, "save") {
        let (save, mut simulation) = (Save::read(&path).unwrap().trusted(), Simulation::new(&stage));
        save.load(&mut simulation).unwrap();
        assert_eq!(
            (save.tick(), save.stage_name(), simulation.frame().characters.len()),
            (SAVED_AT, stage.name(), characters)
        );
        let stray = simulation.find("stray").unwrap();
        let start = simulation.get::<Character>(stray).unwrap().centre;
        play(&mut simulation, 200);
        assert_ne!(simulation.get::<Character>(stray).unwrap().centre, start, "{}", path.display());
        if path == current(stem, "save") {
            assert_eq!(simulation.hash(), played(&stage, SAVED_AT + 200).hash(), "the bits have changed. {RENEW}");
        }
    }
}

#[test]
fn every_kept_replay_plays_to_its_end() {
    stages().into_iter().for_each(|(stage, stem)| replays_play(stage, stem));
}

fn replays_play(stage: Stage, stem: &str) {
    const TICKS: u64 = 400;
    if renewing() {
        let mut simulation = Simulation::new(&stage);
        simulation.start_recording();
        play(&mut simulation, TICKS);
        Replay::of(&simulation).unwrap().write(current(stem, "replay")).unwrap();
    }
    for path in all(stem, "replay") {
        let mut simulation = Simulation::new(&stage);
        let mut playback = Replay::read(&path).unwrap().play(&mut simulation).unwrap();
        while playback.step(&mut simulation) {}
        assert_eq!(simulation.tick(), TICKS);
        if let Some(divergence) = playback.divergence() {
            assert!(divergence.expected, "{}: {divergence}. {RENEW}", path.display());
        }
    }
}

/// The first release stored an added mesh as one convex piece for each triangle.
#[test]
fn a_mesh_in_a_save_of_the_first_release_is_still_stood_on() {
    let mut simulation = Simulation::new(&yard());
    let save = Save::read(folder().join("added-mesh.save")).unwrap();
    save.load(&mut simulation).unwrap();
    (0..60).for_each(|_| simulation.step(&[]));
    let mesh = SolidId::Entity(Id(simulation.next_id().0 - 1));
    let player = simulation.get::<Character>(Simulation::PLAYER).unwrap();
    assert_eq!(player.floor.map(|floor| floor.solid), Some(mesh));
    let Sweep::Hit(hit) = simulation.space().ray(vec3(3.0, 30.0, 0.0), Vec3::NEG_Y * 20.0, Layers::SOLID.into()) else {
        panic!("the ray missed the mesh");
    };
    assert!(hit.solid == mesh && (hit.fraction - 0.4875).abs() < 1e-3, "{hit:?}");
}

/// The second release stored a mover's conveyors beside its collider, by their places.
#[test]
fn a_movers_belts_from_the_second_release_still_carry() {
    let stage = Stage::from_ron("belts.ron", include_bytes!("kept/belts.ron"), GameFiles::default()).unwrap();
    let mut simulation = Simulation::new(&stage);
    let mut playback = Replay::read(folder().join("belts-2.replay")).unwrap().play(&mut simulation).unwrap();
    while playback.step(&mut simulation) {}
    let player = simulation.get::<Character>(Simulation::PLAYER).unwrap();
    assert!(player.floor.unwrap().belt.abs_diff_eq(vec3(-2.0, 0.0, 0.0), 1e-5) && player.centre.x < -1.5, "{player:?}");
    let beside = simulation.space().ray(vec3(0.0, 1.0, 2.0), Vec3::NEG_Y, Layers::SOLID.into());
    assert!(matches!(beside, Sweep::Hit(hit) if hit.belt == vec3(7.0, 0.0, 0.0)), "{beside:?}");
}
