#![no_main]

mod support;

use gardariki_core::{save::Replay, simulation::Simulation};

/// A short replay for each command.
fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let mut simulation = Simulation::new(&support::YARD);
    support::commands().map(move |command| {
        simulation.start_recording();
        simulation.step(&[command]);
        Replay::of(&simulation).unwrap().to_bytes().unwrap().split_off(support::HEADER)
    })
}

libfuzzer_sys::fuzz_target!(init: support::write_seeds(seeds()), |bytes: &[u8]| {
    if let Ok(replay) = Replay::from_bytes(&support::sealed(b"gardariki play\r\n", bytes)) {
        let mut simulation = Simulation::new(&support::YARD);
        if let Ok(mut playback) = replay.play(&mut simulation) {
            while playback.step(&mut simulation) {}
            support::play(&mut simulation);
        }
    }
});
