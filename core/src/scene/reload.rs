//! Opening a source again when one of its files is saved, and opening other levels, without holding up a front-end.

use std::{
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::{Source, Stage, StageError, source::open_map};
use crate::{
    formats::{
        GameFiles,
        watch::{Stamps, reads_of, stamp},
    },
    level::editor::Frame,
};

/// Files must look the same twice in a row, this far apart, before they are read: an editor may be halfway through.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// A thread that makes new stages. It ends when this is dropped.
#[derive(Debug)]
pub struct Reloader {
    orders: Sender<Order>,
    error: Arc<Mutex<Option<StageError>>>,
    /// The source's own name if it is a file, and the built-in scenes'.
    names: Vec<String>,
}

enum Order {
    Open(String, GameFiles),
    Watch(Stage),
}

struct Watcher {
    source: Source,
    built_in: &'static [(&'static str, &'static str)],
    /// Whether the source is what is shown.
    is_shown: bool,
    /// The files that the last attempt read by their paths, and the game files of the last stage.
    read: Stamps,
    files: GameFiles,
}

impl Reloader {
    /// Watches the file that `source` names, and gives `deliver` a new stage each time it is saved. From then on it
    /// also watches every other file of that stage. `built_in` is as for [`Source::open`].
    pub fn start(
        source: Source,
        built_in: &'static [(&str, &str)],
        mut deliver: impl FnMut(Stage) + Send + 'static,
    ) -> Self {
        let ((orders, arriving), error) = (crossbeam_channel::unbounded(), Arc::new(Mutex::new(None)));
        let (shared, own) = (Arc::clone(&error), source.path.iter().filter(|path| path.is_file()));
        let read = own.clone().map(|path| (path.clone(), stamp(path))).collect();
        let own = own.filter(|_| source.map.is_none()).map(|path| path.display().to_string());
        let names = own.chain(built_in.iter().map(|(name, _)| name.to_string())).collect();
        let report = move |opened: Result<Stage, StageError>| {
            if let Ok(mut error) = shared.lock() {
                *error = opened.as_ref().err().cloned();
            }
            opened.into_iter().for_each(&mut deliver);
        };
        let watcher = Watcher { source, built_in, is_shown: true, read, files: GameFiles::default() };
        thread::spawn(move || watcher.run(&arriving, report));
        Self { orders, error, names }
    }

    /// Watches every file of the stage that the source first opened as: its map, models, WADs, scripts and textures.
    pub fn watching(self, stage: &Stage) -> Self {
        self.order(Order::Watch(stage.clone()));
        self
    }

    /// What [`Self::open_map`] can open: the source's own file, the built-in scenes, and the maps among `files`.
    pub fn choices(&self, files: &GameFiles) -> Vec<String> {
        let maps = files.maps();
        self.names.iter().filter(|name| !maps.contains(name)).cloned().chain(maps.clone()).collect()
    }

    /// Opens one of the [`Self::choices`] in place of the source, which is watched again only if it is that.
    pub fn open_map(&self, name: &str, files: &GameFiles) {
        self.order(Order::Open(name.to_owned(), files.clone()));
    }

    fn order(&self, order: Order) {
        // The thread outlives the sender, unless `deliver` has panicked and said so.
        let _ = self.orders.send(order);
    }

    /// Why the last attempt gave no stage, until one does. Show it, and keep the old stage running.
    pub fn error(&self) -> Option<StageError> {
        self.error.lock().ok()?.clone()
    }
}

impl Watcher {
    fn run(mut self, orders: &Receiver<Order>, mut report: impl FnMut(Result<Stage, StageError>)) {
        let mut last_seen = Stamps::new();
        loop {
            match orders.recv_timeout(LOOK_EVERY) {
                Ok(Order::Watch(stage)) => self.adopt(&stage),
                Ok(Order::Open(name, files)) => report(self.open(&name, files)),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if self.is_shown => {
                    let known = self.files.stamps().into_iter().chain(self.read.clone()).collect::<Stamps>();
                    let changed =
                        known.into_iter().map(|(path, then)| (stamp(&path), then, path)).filter(|it| it.0 != it.1);
                    let changed: Stamps = changed.map(|(now, _, path)| (path, now)).collect();
                    // Many editors save by taking the file away for a moment.
                    let is_away = self.source.path.as_ref().is_some_and(|path| changed.get(path) == Some(&None));
                    if std::mem::replace(&mut last_seen, changed) == last_seen && !last_seen.is_empty() && !is_away {
                        self.read.append(&mut last_seen);
                        report(self.reload());
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn adopt(&mut self, stage: &Stage) {
        (self.read, self.files) = (Stamps::clone(&stage.read), stage.files().clone());
    }

    /// After a failure both the old and the new files are watched, since the fix may be in either.
    fn reload(&mut self) -> Result<Stage, StageError> {
        let (opened, read) = reads_of(|| self.source.open(self.built_in));
        self.read.extend(read);
        opened.inspect(|stage| self.adopt(stage))
    }

    fn open(&mut self, name: &str, files: GameFiles) -> Result<Stage, StageError> {
        let stage = match self.built_in.iter().find(|(known, _)| *known == name) {
            _ if files.maps().iter().any(|map| map == name) => open_map(name, Frame::USUAL, files),
            Some((name, text)) => Stage::from_ron(name, text.as_bytes(), files),
            None if self.source.path.as_ref().is_some_and(|path| path.display().to_string() == name) => {
                return self.reload().inspect(|_| self.is_shown = true);
            }
            None => open_map(name, Frame::USUAL, files),
        };
        // A glTF model is a file of its own, so it goes along to any level.
        let stage =
            if self.source.model.as_deref().is_some_and(super::is_gltf) { self.source.dress(stage?) } else { stage };
        stage?.with_bots(self.source.bots).inspect(|_| self.is_shown = false)
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, time::Instant};

    use super::*;
    use crate::formats::bsp::builder::MapBuilder;

    const PATIENCE: Duration = Duration::from_secs(20);

    fn error_of(reloader: &Reloader) -> String {
        let start = Instant::now();
        while reloader.error().is_none() && start.elapsed() < PATIENCE {
            thread::sleep(LOOK_EVERY / 4);
        }
        reloader.error().expect("an error").to_string()
    }

    #[test]
    fn a_broken_save_is_an_error_until_a_sound_one_delivers_a_stage() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("yard.ron");
        fs::write(&path, "()").unwrap();
        let (deliver, stages) = crossbeam_channel::unbounded();
        let reloader = Reloader::start(Source::new(&path, None), &[], move |stage| drop(deliver.send(stage)));

        fs::write(&path, "(solds: [])").unwrap();
        assert!(error_of(&reloader).contains("yard.ron:1:") && stages.is_empty());
        fs::write(&path, "(solids: [(), ()])").unwrap();
        assert_eq!((stages.recv_timeout(PATIENCE).unwrap().scene().solids.len(), reloader.error()), (2, None));
        drop(reloader);
        assert_eq!(stages.recv_timeout(PATIENCE).unwrap_err(), RecvTimeoutError::Disconnected);
    }

    #[test]
    fn another_map_can_be_opened() {
        let files = GameFiles::in_memory([("maps/keep.bsp", MapBuilder::new().build()), ("maps/ruin.bsp", Vec::new())]);
        let (deliver, stages) = crossbeam_channel::unbounded();
        let reloader = Reloader::start(Source::default(), &[], move |stage| drop(deliver.send(stage)));
        reloader.open_map("ruin", &files);
        assert!(error_of(&reloader).contains("ruin.bsp"));
        reloader.open_map("keep", &files);
        assert_eq!(stages.recv_timeout(PATIENCE).unwrap().name(), "keep");
    }
}
