#![no_main]

mod support;

use gardariki_core::{formats::GameFiles, scene::Stage, simulation::Simulation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Stage::from_ron("a.ron", bytes, GameFiles::default()) {
        Ok(stage) => support::play(&mut Simulation::new(&stage)),
        Err(error) => assert!(error.to_string().chars().all(|letter| letter == '\n' || !letter.is_control())),
    }
});
