#![no_main]

mod support;

use gardariki_core::{save::Save, simulation::Simulation};

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let mut simulation = Simulation::new(&support::YARD);
    let saves = support::commands().flat_map(move |command| {
        simulation.step(&[command]);
        let save = Save::of(&simulation).unwrap();
        [save.clone().without_solver(), save]
    });
    saves.map(|save| save.to_bytes().unwrap().split_off(support::HEADER))
}

libfuzzer_sys::fuzz_target!(
    init: {
        support::write_seeds(seeds());
        // A load catches the panics of a damaged solver. libFuzzer's own hook would end the run at each.
        std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
    },
    |bytes: &[u8]| {
        _ = Save::from_bytes(bytes);
        if let Ok(save) = Save::from_bytes(&support::sealed(b"gardariki save\r\n", bytes)) {
            let mut simulation = Simulation::new(&support::YARD);
            if save.load(&mut simulation).is_ok() {
                support::play(&mut simulation);
            }
        }
    }
);
