//! Opening a source again when its file is saved, and opening other maps, without holding up a front-end.

use std::{
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, SystemTime},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::{Source, Stage, StageError, source::open_map};
use crate::formats::GameFiles;

/// A file must look the same twice in a row, this far apart, before it is read: an editor may be halfway through it.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// A thread that makes new stages. It ends when this is dropped.
#[derive(Debug)]
pub struct Reloader {
    maps: Sender<(String, GameFiles)>,
    error: Arc<Mutex<Option<StageError>>>,
}

impl Reloader {
    /// Watches the scene, map or pk3 file that `source` names, and gives `deliver` a new stage each time it is saved.
    /// `built_in` is as for [`Source::open`].
    pub fn start(
        source: Source,
        built_in: &'static [(&str, &str)],
        mut deliver: impl FnMut(Stage) + Send + 'static,
    ) -> Self {
        let (maps, orders) = crossbeam_channel::unbounded();
        let error = Arc::new(Mutex::new(None));
        let (shared, loaded) = (Arc::clone(&error), source.path.as_deref().and_then(stamp));
        let report = move |opened: Result<Stage, StageError>| {
            if let Ok(mut error) = shared.lock() {
                *error = opened.as_ref().err().cloned();
            }
            opened.into_iter().for_each(&mut deliver);
        };
        thread::spawn(move || watch(source, built_in, loaded, &orders, report));
        Self { maps, error }
    }

    /// Opens a map from these files in place of the source, which is then watched no longer.
    pub fn open_map(&self, name: &str, files: &GameFiles) {
        // The thread outlives the sender, unless `deliver` has panicked and said so.
        let _ = self.maps.send((name.to_owned(), files.clone()));
    }

    /// Why the last attempt gave no stage, until one does. Show it, and keep the old stage running.
    pub fn error(&self) -> Option<StageError> {
        self.error.lock().ok()?.clone()
    }
}

type Stamp = (SystemTime, u64);

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some((file.modified().ok()?, file.len()))
}

fn watch(
    mut source: Source,
    built_in: &[(&str, &str)],
    mut loaded: Option<Stamp>,
    orders: &Receiver<(String, GameFiles)>,
    mut report: impl FnMut(Result<Stage, StageError>),
) {
    let mut last_seen = loaded;
    loop {
        match orders.recv_timeout(LOOK_EVERY) {
            Ok((name, files)) => report(
                open_map(&name, files).and_then(|stage| stage.with_bots(source.bots)).inspect(|_| source.path = None),
            ),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let now = source.path.as_deref().and_then(stamp);
                // Many editors save by taking the file away for a moment.
                if std::mem::replace(&mut last_seen, now) == now && now.is_some() && now != loaded {
                    loaded = now;
                    report(source.open(built_in));
                }
            }
        }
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
