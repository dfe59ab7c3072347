//! The simulation's end: two threads for each viewer, so that none can hold up another or a tick.

use std::{
    io,
    net::Shutdown,
    os::unix::net::{UnixListener, UnixStream},
    path::Path,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::{
    assets,
    listener::{self, SocketFile},
    packets::{FromViewer, Shapes, ToViewer},
    wire::{self, MOST_FROM_VIEWER, MOST_TO_VIEWER},
};
use crate::{
    formats::GameFiles,
    link::{Client, Handle, Update, client::lock},
};

const MOST_VIEWERS: usize = 64;
/// How often the threads that cannot be woken look for a newcomer, or for the end.
const POLL: Duration = Duration::from_millis(50);
/// A viewer that reads nothing for this long is dropped. It is long, since one may only be suspended.
const LONGEST_STALL: Duration = Duration::from_secs(600);

pub(super) struct Open {
    /// Dropped to stop the thread.
    running: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
    _file: SocketFile,
}

impl Open {
    pub fn new(path: &Path, link: Handle) -> io::Result<Self> {
        let ((listener, file), (running, stopped)) = (listener::bind(path)?, bounded(0));
        listener.set_nonblocking(true)?;
        let thread = thread::Builder::new().name("socket".into()).spawn(move || admit(&listener, &link, &stopped))?;
        Ok(Self { running: Some(running), thread: Some(thread), _file: file })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.running = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn admit(listener: &UnixListener, link: &Handle, stopped: &Receiver<()>) {
    let mut viewers: Vec<(Arc<UnixStream>, JoinHandle<()>)> = Vec::new();
    while stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
        viewers.retain(|(_, thread)| !thread.is_finished());
        for stream in listener.incoming().map_while(Result::ok).take(MOST_VIEWERS).map(Arc::new) {
            if viewers.len() < MOST_VIEWERS {
                let (own, link) = (stream.clone(), link.clone());
                let thread = thread::Builder::new().name("viewer".into()).spawn(move || {
                    // Whatever went wrong is that viewer's own trouble.
                    _ = serve(&own, &link);
                    _ = own.shutdown(Shutdown::Both);
                });
                viewers.extend(thread.map(|thread| (stream, thread)));
            }
        }
    }
    for (stream, thread) in viewers {
        _ = stream.shutdown(Shutdown::Both);
        _ = thread.join();
    }
}

struct Viewer<'a> {
    client: Client,
    /// Locked for a whole message.
    outbound: Mutex<&'a UnixStream>,
    /// Those of the last stage sent.
    files: Mutex<GameFiles>,
}

fn serve(stream: &UnixStream, link: &Handle) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_write_timeout(Some(LONGEST_STALL))?;
    wire::greet(stream)?;
    let viewer = Viewer { client: link.client(), outbound: Mutex::new(stream), files: Mutex::default() };
    thread::scope(|scope| {
        let listening = thread::Builder::new().spawn_scoped(scope, || {
            _ = viewer.listen(stream);
            _ = stream.shutdown(Shutdown::Both);
        })?;
        let told = viewer.tell(|| listening.is_finished());
        _ = stream.shutdown(Shutdown::Both);
        told
    })
}

impl Viewer<'_> {
    fn send(&self, packet: &ToViewer) -> io::Result<()> {
        wire::write(&mut *lock(&self.outbound), packet, MOST_TO_VIEWER)
    }

    /// While a write waits, the client's channel keeps only the newest frame.
    fn tell(&self, has_left: impl Fn() -> bool) -> io::Result<()> {
        let mut shapes = Shapes::default();
        while !has_left() {
            let Some(update) = self.client.poll().map_err(io::Error::other)? else {
                self.client.wait(POLL);
                continue;
            };
            if let Update::Stage(stage) = &update {
                *lock(&self.files) = stage.files().clone();
            }
            self.send(&shapes.pack(update))?;
        }
        Ok(())
    }

    fn listen(&self, mut stream: &UnixStream) -> io::Result<()> {
        loop {
            match wire::read(&mut stream, MOST_FROM_VIEWER)? {
                FromViewer::Request(request) => self.client.send(request).map_err(io::Error::other)?,
                FromViewer::Question(question) => {
                    let files = lock(&self.files).clone();
                    self.send(&ToViewer::Answer(assets::answer(&files, &question)))?;
                }
            }
        }
    }
}
