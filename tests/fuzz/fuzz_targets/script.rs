//! The scripts of `gardariki run`, and the lines of `gardariki query`.

#![no_main]
#![allow(dead_code, reason = "the commands use the rest")]

#[path = "../../../frontend-tui/src/commands/query/lines.rs"]
mod lines;
#[path = "../../../frontend-tui/src/commands/query/question.rs"]
mod question;
#[path = "../../../frontend-tui/src/commands/run/script.rs"]
mod script;
mod support;

use gardariki_core::simulation::{Event, Simulation};

const SEEDS: [&str; 2] =
    ["1 forward=1 right=-0.5 crouch # a\n30 yaw=90 pitch=-5 jump\n", "0 5 0  1 -5 0  0.3 0.9 0.3 player\n"];

libfuzzer_sys::fuzz_target!(init: support::write_seeds(SEEDS.into_iter().map(Vec::from)), |bytes: &[u8]| {
    if let Ok(script) = script::Script::parse("a", bytes) {
        let (mut simulation, mut commands) = (Simulation::new(&support::YARD), Vec::new());
        for tick in 0..script.ticks().min(2) {
            commands.clear();
            script.commands(tick, &simulation, &mut commands);
            simulation.step(&commands);
            assert!(!simulation.events().iter().any(|event| matches!(event, Event::Refused { .. })));
        }
    }
    let mut lines = lines::Lines::new(bytes);
    while let Ok(Some(line)) = lines.next() {
        if let Ok(question) = question::Question::parse(&line) {
            assert!((0.0..=1.0).contains(&question.ask(support::YARD.level().solids()).fraction()));
        }
    }
});
