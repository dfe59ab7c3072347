//! The Gardariki demo: the simulation in a window.

mod arguments;
mod display;
mod gamepad;
mod gpu;
mod input;
mod pace;
mod panels;
mod play;
mod screen;
mod screenshot;
#[cfg(target_os = "linux")]
mod x11;

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Instant,
};

use anyhow::{Context, Result};
use arguments::Arguments;
use clap::{CommandFactory, Parser, error::ErrorKind};
use gardariki_core::{
    controls::Bindings,
    formats::{Output, text::printable},
    scene::StageError,
    view::Visuals,
};

fn main() -> ExitCode {
    let launch = Instant::now();
    let Err(error) = run(launch) else { return ExitCode::SUCCESS };
    if error.downcast_ref().is_some_and(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    tell("error", &format!("{error:#}"));
    ExitCode::FAILURE
}

/// Writes to standard error. If that is closed there is nobody left to tell.
fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", message.lines().map(printable).collect::<Vec<_>>().join("\n"));
}

/// Tells what the visuals have found missing since the last call.
fn report_warnings(visuals: &mut Visuals) {
    visuals.take_warnings().iter().for_each(|warning| tell("warning", warning));
}

/// Names standard output in an error from writing to it.
fn printed(outcome: io::Result<()>) -> Result<()> {
    outcome.context("cannot write standard output")
}

fn run(launch: Instant) -> Result<()> {
    // Unless it is handled, SIGXFSZ (a file over its size limit) ends the process halfway through a write.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => return printed(help.print()),
    };
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "gardariki-demo", &mut script);
        return printed(io::stdout().write_all(&script));
    }
    let plays = arguments.screenshot.is_none() && arguments.frames.is_none();
    if plays && arguments.picture.chooses_view() {
        let advice = "--eye, --yaw, --pitch, --fov and --seconds are for --screenshot and --frames";
        Arguments::command().error(ErrorKind::MissingRequiredArgument, advice).exit();
    }
    Output::protect_inputs();
    let mut bindings = Bindings::load(arguments.keys.as_deref())?;
    bindings.mouse_sensitivity *= arguments.sensitivity.unwrap_or(1.0);
    bindings.invert_mouse |= arguments.invert_mouse;

    // Bad input is reported before the lack of a display, since the advice for that repeats the arguments.
    let start = match arguments.source.open(gardariki_scenes::ALL) {
        Err(StageError::NeedsMap { maps, .. }) if plays => play::Start::Choose(maps),
        opened => play::Start::Stage(opened?),
    };
    arguments.screenshot.iter().try_for_each(|path| Output::PNG.check(path))?;
    arguments.replays.record.iter().try_for_each(|path| Output::REPLAY.check(path))?;
    display::check()?;
    match (start, arguments.screenshot.clone()) {
        (play::Start::Stage(stage), Some(path)) => screenshot::take_one(stage, arguments.picture, path),
        (start, _) => {
            let window = display::Window {
                size: arguments.picture.size(),
                full_screen: arguments.full_screen,
                antialias: arguments.antialias,
                vsync: arguments.frames.is_none(),
            };
            display::run(window, play::run(start, arguments, bindings, launch))
        }
    }
}
