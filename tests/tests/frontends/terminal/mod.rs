//! The terminal viewer, driven through a pseudo-terminal and read with a terminal emulator.
#![cfg(unix)]

mod emulator;
mod joining;
mod leaving;
mod playing;
mod recording;
mod shot;
mod ssh;

use emulator::{Emulator, Kind};
use gardariki_tests::binary;

/// The viewer at 80 by 24, once it shows a level.
fn viewer(arguments: &[&str], kind: Kind) -> Emulator {
    let terminal = Emulator::start(Emulator::command(binary("gardariki")).args(arguments), (80, 24), kind);
    terminal.until_text("Q quit");
    terminal
}

/// Where the inspector, which must be open, says that the subject is.
fn position(terminal: &Emulator) -> [f32; 3] {
    terminal.until("a position", |terminal| terminal.numbers("metres")?.first_chunk().copied())
}

/// Holds W, as a terminal without key releases would, until the subject has gone two metres.
fn walk(terminal: &Emulator) {
    let start = position(terminal);
    terminal.until("the player move", |terminal| {
        terminal.keys("w");
        std::thread::sleep(std::time::Duration::from_millis(30));
        let now = position(terminal);
        ((now[0] - start[0]).hypot(now[2] - start[2]) > 2.0).then_some(())
    });
}
