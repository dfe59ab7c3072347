//! The terminal viewer and the headless commands.

mod commands;
mod host;
mod render;
mod screen;
mod terminal;
mod viewer;

use std::{io, process::ExitCode};

use clap::Parser;
use gardariki_core::formats::text::printable;

fn main() -> ExitCode {
    let Err(error) = commands::Arguments::parse().run() else { return ExitCode::SUCCESS };
    let reader_left = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(reader_left) {
        return ExitCode::SUCCESS;
    }
    tell(&format!("error: {error:#}"));
    ExitCode::FAILURE
}

/// Writes to standard error, with control characters made harmless.
fn tell(text: &str) {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    // With standard error closed there is nobody left to tell.
    let _ = io::Write::write_all(&mut io::stderr(), lines.as_bytes());
}

fn warn(warnings: impl IntoIterator<Item = String>) {
    warnings.into_iter().for_each(|warning| tell(&format!("warning: {warning}")));
}
