//! The terminal viewer and the headless commands.

mod commands;
mod host;
mod output;
mod render;
mod screen;
mod terminal;
mod viewer;

use std::{io, process::ExitCode};

use clap::Parser;
use output::{tell, warn};

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let reader_left = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(reader_left) {
        return ExitCode::SUCCESS;
    }
    tell(&format!("error: {error:#}"));
    ExitCode::FAILURE
}

fn run() -> anyhow::Result<()> {
    // Unless it is handled, SIGXFSZ (a file over its size limit) ends the process halfway through a write.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
    gardariki_core::formats::Output::protect_inputs();
    match commands::Arguments::try_parse() {
        Ok(arguments) => arguments.run(),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => Ok(help.print().map_err(output::failure)?),
    }
}
