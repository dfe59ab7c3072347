//! The command line: one file for each command.

mod check;
mod polygon;
mod query;
mod run;
mod serve;
mod shot;
mod view;

use clap::{CommandFactory, Parser, Subcommand};
use gardariki_core::scene::{Source, Stage};

/// Walk a level in the terminal, or query, run and check one without a display.
#[derive(Parser)]
#[command(name = "gardariki", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::View,
}

#[derive(Subcommand)]
enum Command {
    /// Write one picture as a PNG, without a display
    Shot(shot::Shot),
    /// Run a simulation without a display, for viewers to join
    Serve(serve::Serve),
    /// Join a running simulation in the terminal
    Attach(view::Attach),
    /// Audit a level, or every map of a pk3 or game folder
    Check(check::Arguments),
    /// Sweep boxes and rays through a level, a line in and a line out
    Query(query::Arguments),
    /// Run ticks without a display, and print a summary or a trace
    Run(run::Arguments),
    Polygon(polygon::Polygon),
    /// Print the completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let Some(command) = self.command else { return self.view.run() };
        match command {
            Command::Shot(shot) => shot.run(),
            Command::Serve(serve) => serve.run(),
            Command::Attach(attach) => attach.run(),
            Command::Check(check) => check.run(),
            Command::Query(query) => query.run(),
            Command::Run(run) => run.run(),
            Command::Polygon(polygon) => polygon.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "gardariki", &mut script);
                Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
            }
        }
    }
}

/// Opens a source, and tells what was untidy about it.
fn open(source: &Source) -> anyhow::Result<Stage> {
    let stage = source.open(gardariki_scenes::ALL)?;
    crate::warn(stage.warnings().map(|warning| format!("{}: {warning}", stage.name())));
    Ok(stage)
}
