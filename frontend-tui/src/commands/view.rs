//! `gardariki [SOURCE]` and `gardariki attach`: the terminal viewer.

use std::path::PathBuf;

use gardariki_core::{
    formats::Output,
    link::{self, Role},
    save::ReplayArgs,
    scene::{Source, StageError},
};

use crate::{
    host::Host,
    viewer::{self, Options, Origin},
};

#[derive(clap::Args)]
pub struct View {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    replays: ReplayArgs,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Attach {
    /// The socket of `gardariki serve` or `gardariki-demo --socket`
    path: PathBuf,
    /// Only watch, and take no character
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    options: Options,
}

impl View {
    pub fn run(self) -> anyhow::Result<()> {
        // A mistake in the source is told first, with or without a terminal.
        let origin = match self.source.open(gardariki_scenes::ALL) {
            Err(StageError::NeedsMap { maps, .. }) => Origin::Choice(self.source, self.replays, maps),
            // Nothing is recorded, and so no old file replaced, unless there turns out to be a terminal.
            opened if self.replays.record.is_some() => {
                let stage = opened?;
                self.replays.record.iter().try_for_each(|path| Output::REPLAY.check(path))?;
                Origin::Stage(self.source, self.replays, stage)
            }
            opened => Origin::Host(Host::start(self.source, &opened?, &self.replays)?),
        };
        viewer::run(&self.options, origin)
    }
}

impl Attach {
    pub fn run(self) -> anyhow::Result<()> {
        let client = link::attach(&self.path)?;
        viewer::run(&self.options, Origin::Socket(client, if self.watch { Role::Watch } else { Role::Play }))
    }
}
