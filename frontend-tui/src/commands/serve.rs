//! `gardariki serve`: a simulation without a display, which viewers join and leave.

use std::{path::PathBuf, time::Duration};

use gardariki_core::{link::Signals, save::ReplayArgs, scene::Source};

use crate::host::Host;

#[derive(clap::Args)]
#[command(after_help = "It runs until Ctrl-C, SIGTERM or SIGHUP. Join it with `gardariki attach PATH`.")]
pub struct Serve {
    #[command(flatten)]
    source: Source,
    /// Where to make the socket, which only you can open
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
    #[command(flatten)]
    replays: ReplayArgs,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        let stage = super::open(&self.source)?;
        // A signal ends the loop, so that the recording is written and the socket removed.
        let signals = Signals::catch()?;
        let host = Host::start(self.source, &stage, &self.replays)?;
        let _server = host.link.serve(&self.socket)?;
        crate::tell(&format!("serving {}; join with: gardariki attach {}", stage.name(), self.socket.display()));
        drop(stage);

        let mut told = None;
        while !signals.caught() {
            std::thread::sleep(Duration::from_millis(100));
            let error = host.reloader.error();
            if let Some(error) = error.as_ref().filter(|_| error != told) {
                crate::tell(&format!("not reloaded: {error}"));
                host.link.notify(error.to_string());
            }
            told = error;
        }
        Ok(host.link.finish()?)
    }
}
