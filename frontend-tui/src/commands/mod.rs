//! The command line: one file for each command.

mod check;
mod polygon;
mod query;
mod route;
mod run;
mod serve;
mod shot;
mod view;

use clap::{CommandFactory, Parser, Subcommand};
use gardariki_core::scene::{Source, Stage};

const EXAMPLES: &str = "\
Examples:
  gardariki                             Walk the built-in town
  gardariki yard.ron                    A scene, which is reloaded whenever it is saved
  gardariki baseoa                      Choose from a game folder's maps
  gardariki shot tumble -o tumble.png   One picture
  gardariki check baseoa --map oa_dm1   Audit a map

In the viewer: W A S D to walk, arrows to look, H for every key, Q to quit.
With a display, `gardariki-demo` shows the same in a window.";

/// Walk a level in the terminal, or query, run and check one without a display.
#[derive(Parser)]
#[command(name = "gardariki", version, propagate_version = true, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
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
    /// Find paths through a level, a line in and a line out
    Route(route::Arguments),
    /// Run ticks without a display, and print a summary or a trace
    Run(run::Arguments),
    /// Cut an outline into convex pieces that Box2D accepts
    Polygon(polygon::Polygon),
    /// Print the completion script for a shell
    #[command(
        after_help = "Example:\n  gardariki completions bash > ~/.local/share/bash-completion/completions/gardariki"
    )]
    Completions {
        /// The shell that will read it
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
            Command::Route(route) => route.run(),
            Command::Run(run) => run.run(),
            Command::Polygon(polygon) => polygon.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "gardariki", &mut script);
                Ok(crate::output::print(script)?)
            }
        }
    }
}

/// Leaves out of a command's help the flags of a source that make no difference to it.
fn hidden_if(flag: clap::Arg, idle: &[&str]) -> clap::Arg {
    let is_idle = idle.contains(&flag.get_id().as_str());
    flag.hide(is_idle)
}

/// Opens a source, and tells what was untidy about it.
fn open(source: &Source) -> anyhow::Result<Stage> {
    let stage = source.open(gardariki_scenes::ALL)?;
    crate::warn(stage.warnings().map(|warning| format!("{}: {warning}", stage.name())));
    Ok(stage)
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
