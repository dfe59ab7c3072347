#![no_main]

mod support;

use gardariki_core::{formats::GameFiles, scene::Stage, simulation::Simulation};

const SEEDS: [&str; 5] = [
    include_str!("../../../scenes/cameras.ron"),
    include_str!("../../../scenes/movers.ron"),
    include_str!("../../../scenes/probes.ron"),
    include_str!("../../../scenes/tumble.ron"),
    include_str!("../../tests/embedding/kept/yard.ron"),
];

libfuzzer_sys::fuzz_target!(init: support::write_seeds(SEEDS.into_iter().map(Vec::from)), |bytes: &[u8]| {
    match Stage::from_ron("a.ron", bytes, GameFiles::default()) {
        Ok(stage) => support::play(&mut Simulation::new(&stage)),
        Err(error) => assert!(error.to_string().chars().all(|letter| letter == '\n' || !letter.is_control())),
    }
});
