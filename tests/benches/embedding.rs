//! What rollback and saves cost, on the town with 100 characters and on rigid bodies.
//!
//! `cargo bench --bench embedding`

use std::{hint::black_box, time::Instant};

use gardariki_core::{
    save::Save,
    scene::Source,
    simulation::{Command, Simulation},
};

/// Microseconds in the fastest of some runs of `work`, each after a tick that is not timed.
fn fastest(simulation: &mut Simulation, runs: usize, mut work: impl FnMut(&mut Simulation)) -> f64 {
    let run = |_| {
        simulation.step(&[]);
        let start = Instant::now();
        work(simulation);
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..runs).map(run).fold(f64::MAX, f64::min)
}

fn main() {
    println!("| Stage | Entities | Tick | Checkpoint | Restore | Hash | Save | Load | File |\n{}|", "|---".repeat(9));
    for (name, bots, wanderers) in [("town", 0, true), ("town", 100, false), ("tumble", 0, false)] {
        let stage = Source::new(name, None).open(gardariki_scenes::ALL).expect("a built-in scene");
        let simulation = &mut Simulation::new(&stage);
        let present = simulation.frame().characters.len() as u32;
        simulation.step(&[
            Command::AddBots { count: u32::saturating_sub(bots, present), seed: 1 },
            Command::AddWanderers { count: if wanderers { 100 - present } else { 0 }, seed: 1 },
        ]);
        (0..60).for_each(|_| simulation.step(&[]));
        let (checkpoint, frame) = (simulation.checkpoint(), simulation.frame());
        let bytes = Save::of(simulation).and_then(|save| save.to_bytes()).expect("a save");

        let restore = fastest(simulation, 500, |simulation| simulation.restore(&checkpoint).expect("its own"));
        let load = fastest(simulation, 30, |simulation| {
            Save::from_bytes(&bytes).and_then(|save| save.trusted().load(simulation)).expect("its own")
        });
        let copy = fastest(simulation, 60, |simulation| drop(black_box(simulation.checkpoint())));
        let hash = fastest(simulation, 60, |simulation| _ = black_box(simulation.hash()));
        let save =
            fastest(simulation, 30, |simulation| drop(black_box(Save::of(simulation).map(|save| save.to_bytes()))));
        let tick = fastest(simulation, 60, |simulation| simulation.step(&[]));
        println!(
            "| {name}: characters {}{}; moving solids {} | {} | {tick:.0} µs | {copy:.0} µs | {restore:.0} µs \
             | {hash:.0} µs | {save:.0} µs | {load:.0} µs | {} kB |",
            frame.characters.len(),
            if bots > 0 { ", all with minds" } else { "" },
            frame.solids.len(),
            simulation.world().len(),
            bytes.len() / 1000
        );
    }
}
