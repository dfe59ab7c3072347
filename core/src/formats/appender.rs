//! A replay file that grows while its run goes on, so that a crash loses only the last moments.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender};

use super::{stored, write_atomically};

/// The time between two writes, each of which waits for the disk.
const PAUSE: Duration = Duration::from_secs(1);

/// Writes on a thread of its own, so that no tick waits for the disk.
pub(crate) struct Appender {
    /// An empty record ends the thread.
    records: Sender<Vec<u8>>,
    thread: Mutex<Option<JoinHandle<io::Result<()>>>>,
}

impl Appender {
    /// Whatever is at `path` stays until the first record replaces it, behind `head`.
    pub fn start(path: PathBuf, head: Vec<u8>) -> io::Result<Self> {
        let (records, arriving) = crossbeam_channel::unbounded();
        let thread = thread::Builder::new().name("recording".into()).spawn(move || write(&path, &head, &arriving))?;
        Ok(Self { records, thread: Mutex::new(Some(thread)) })
    }

    /// After a failure to write it does nothing: the whole file is written at the end, and that reports errors.
    pub fn append(&self, record: &[u8]) {
        _ = self.records.send(record.to_vec());
    }

    /// Writes what is left, and no more after that.
    pub fn close(&self) {
        if let Some(thread) = self.thread.lock().unwrap_or_else(PoisonError::into_inner).take() {
            self.append(&[]);
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}

impl Drop for Appender {
    fn drop(&mut self) {
        self.close();
    }
}

fn write(path: &Path, head: &[u8], arriving: &Receiver<Vec<u8>>) -> io::Result<()> {
    let mut file = None::<File>;
    while let Ok(first) = arriving.recv() {
        let records: Vec<_> = [first].into_iter().chain(arriving.try_iter().take(arriving.len())).collect();
        let (body, is_last) = (records.concat(), records.iter().any(Vec::is_empty));
        match &mut file {
            _ if body.is_empty() => {}
            Some(file) => file.write_all(&stored::block(&body)).and_then(|()| file.sync_data())?,
            None => {
                write_atomically(path, [head, &stored::block(&body)].concat())?;
                file = Some(File::options().append(true).open(path)?);
            }
        }
        if is_last {
            break;
        }
        thread::park_timeout(PAUSE);
    }
    Ok(())
}
