//! A simulation in this process, which is reloaded whenever one of its files is saved.

use gardariki_core::{
    link::Link,
    save::ReplayArgs,
    scene::{Reloader, Source, Stage},
    simulation::Simulation,
};

pub struct Host {
    pub link: Link,
    pub reloader: Reloader,
}

impl Host {
    /// `stage` is what `source` opened as.
    pub fn start(source: Source, stage: &Stage, replays: &ReplayArgs) -> anyhow::Result<Self> {
        let link = Link::start_with(Simulation::new(stage), replays)?;
        let handle = link.handle();
        let deliver = move |stage| handle.reload(Simulation::new(&stage));
        Ok(Self { link, reloader: Reloader::start(source, gardariki_scenes::ALL, deliver).watching(stage) })
    }
}
