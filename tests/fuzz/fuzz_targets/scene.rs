#![no_main]

mod support;

use gardariki_core::{formats::GameFiles, scene::Stage, simulation::Simulation};

const SEEDS: [&str; 6] = [
    include_str!("../../../scenes/cameras.ron"),
    include_str!("../../../scenes/movers.ron"),
    include_str!("../../../scenes/probes.ron"),
    include_str!("../../../scenes/tumble.ron"),
    include_str!("../../tests/embedding/kept/yard.ron"),
    include_str!("../../tests/embedding/kept/market.ron"),
];

libfuzzer_sys::fuzz_target!(init: support::write_seeds(SEEDS.into_iter().map(Vec::from)), |bytes: &[u8]| {
    let files = GameFiles::in_memory([("flag.gltf", &include_bytes!("../../tests/embedding/kept/flag.gltf")[..])]);
    match Stage::from_ron("a.ron", bytes, files) {
        Ok(stage) => support::play(&mut Simulation::new(&stage)),
        Err(error) => assert!(error.to_string().chars().all(|letter| letter == '\n' || !letter.is_control())),
    }
});
