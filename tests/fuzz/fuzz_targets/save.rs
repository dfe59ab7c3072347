#![no_main]

mod support;

use gardariki_core::{save::Save, simulation::Simulation};

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let mut simulation = Simulation::new(&support::YARD);
    support::commands().map(move |command| {
        simulation.step(&[command]);
        Save::of(&simulation).unwrap().without_solver().to_bytes().unwrap().split_off(support::HEADER)
    })
}

libfuzzer_sys::fuzz_target!(init: support::write_seeds(seeds()), |bytes: &[u8]| {
    _ = Save::from_bytes(bytes);
    if let Ok(save) = Save::from_bytes(&support::sealed(b"gardariki save\r\n", bytes)) {
        let mut simulation = Simulation::new(&support::YARD);
        if save.load(&mut simulation).is_ok() {
            support::play(&mut simulation);
        }
    }
});
