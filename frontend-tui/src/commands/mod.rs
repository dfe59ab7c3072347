//! The command line: one file for each command.

mod polygon;
mod query;
mod run;

use clap::{CommandFactory, Parser, Subcommand};
use gardariki_core::{
    formats::text::printable,
    scene::{Source, Stage},
};

/// Walk a level in the terminal, or query, run and check one without a display.
#[derive(Parser)]
#[command(name = "gardariki", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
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
        match self.command {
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
    for warning in stage.warnings() {
        let line = printable(&format!("warning: {}: {warning}", stage.name()));
        // A warning that cannot be shown is no reason to stop.
        let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes());
    }
    Ok(stage)
}
