//! The command line: one file for each command.

mod polygon;

use clap::{CommandFactory, Parser, Subcommand};

/// Walk a level in the terminal, or query, run and check one without a display.
#[derive(Parser)]
#[command(name = "gardariki", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Polygon(polygon::Polygon),
    /// Print the completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Polygon(polygon) => polygon.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "gardariki", &mut script);
                Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
            }
        }
    }
}
