//! The terminal viewer and the headless commands.

mod commands;

use std::{io, process::ExitCode};

use clap::Parser;
use gardariki_core::formats::text::printable;

fn main() -> ExitCode {
    let Err(error) = commands::Arguments::parse().run() else { return ExitCode::SUCCESS };
    let reader_left = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(reader_left) {
        return ExitCode::SUCCESS;
    }
    let lines: Vec<String> = format!("{error:#}").lines().map(printable).collect();
    // With standard error closed there is nobody left to tell.
    let _ = io::Write::write_all(&mut io::stderr(), format!("error: {}\n", lines.join("\n")).as_bytes());
    ExitCode::FAILURE
}
