//! A replay file that grows while its run goes on, so that a crash loses only the last moments.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender};

use super::{Output, stored};

/// The time between two writes, each of which waits for the disk.
const PAUSE: Duration = Duration::from_secs(1);

/// Bytes of records, and how many bytes of records come before them.
type Records = (usize, Vec<u8>);

/// Writes on a thread of its own, so that no tick waits for the disk.
pub(crate) struct Appender {
    /// `None` ends the thread.
    records: Sender<Option<Records>>,
    thread: Mutex<Option<JoinHandle<io::Result<()>>>>,
}

impl Appender {
    /// Whatever is at `path` stays until the first record replaces it, behind `head`.
    pub fn start(path: PathBuf, head: Vec<u8>) -> io::Result<Self> {
        let (records, arriving) = crossbeam_channel::unbounded();
        let thread = thread::Builder::new().name("recording".into()).spawn(move || write(&path, &head, &arriving))?;
        Ok(Self { records, thread: Mutex::new(Some(thread)) })
    }

    /// Puts a record after the first `kept` bytes of records, in place of any later ones, which a rollback has undone.
    ///
    /// After a failure to write it does nothing: the whole file is written at the end, and that reports errors.
    pub fn put(&self, kept: usize, record: &[u8]) {
        _ = self.records.send(Some((kept, record.to_vec())));
    }

    /// Writes what is left, and no more after that.
    pub fn close(&self) {
        if let Some(thread) = self.thread.lock().unwrap_or_else(PoisonError::into_inner).take() {
            _ = self.records.send(None);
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

struct Growing {
    file: File,
    /// For each block, the bytes of records before it, and its place in the file.
    blocks: Vec<(usize, u64)>,
    /// Bytes of records in all.
    length: usize,
}

impl Growing {
    fn put(&mut self, (mut kept, mut body): Records) -> io::Result<()> {
        if kept < self.length {
            // The block that is cut through is written again.
            let index = self.blocks.partition_point(|block| block.0 <= kept) - 1;
            let (before, place) = self.blocks[index];
            let mut part = vec![0; kept - before];
            self.file.seek(SeekFrom::Start(place + stored::BLOCK_HEADER_BYTES as u64))?;
            self.file.read_exact(&mut part)?;
            self.file.set_len(place)?;
            self.blocks.truncate(index);
            (kept, body) = (before, [part, body].concat());
        }
        self.blocks.push((kept, self.file.seek(SeekFrom::End(0))?));
        self.length = kept + body.len();
        self.file.write_all(&stored::block(&body)).and_then(|()| self.file.sync_data())
    }
}

fn joined((kept, mut body): Records, next: Records) -> Records {
    let Some(length) = next.0.checked_sub(kept) else { return next };
    body.truncate(length);
    body.extend(next.1);
    (kept, body)
}

fn write(path: &Path, head: &[u8], arriving: &Receiver<Option<Records>>) -> io::Result<()> {
    let mut growing = None::<Growing>;
    while let Ok(first) = arriving.recv() {
        let orders: Vec<_> = [first].into_iter().chain(arriving.try_iter().take(arriving.len())).collect();
        let is_last = orders.iter().any(Option::is_none);
        match (orders.into_iter().flatten().reduce(joined), &mut growing) {
            (None, _) => {}
            (Some(records), Some(growing)) => growing.put(records)?,
            (Some((_, body)), None) => {
                Output::REPLAY.write(path, [head, &stored::block(&body)].concat())?;
                let file = File::options().read(true).write(true).open(path)?;
                growing = Some(Growing { file, blocks: vec![(0, head.len() as u64)], length: body.len() });
            }
        }
        if is_last {
            break;
        }
        thread::park_timeout(PAUSE);
    }
    Ok(())
}
