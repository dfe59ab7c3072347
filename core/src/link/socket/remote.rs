//! The viewer's end: a client whose port is served from the socket.

use std::{
    io::{self, ErrorKind},
    net::Shutdown,
    os::unix::net::UnixStream,
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::{
    assets::{Answer, Question, Remote},
    packets::{FromViewer, Shapes, ToViewer},
    wire::{self, MOST_FROM_VIEWER, MOST_TO_VIEWER, nonsense},
};
use crate::{
    formats::GameFiles,
    link::{Client, Message, Port, Update, client::lock, pair},
};

/// How often the thread that sends requests looks whether the server has gone.
const POLL: Duration = Duration::from_millis(100);

struct Connection {
    /// Locked for a whole message.
    outbound: Mutex<UnixStream>,
    /// Locked from a question until its answer.
    answers: Mutex<Receiver<Answer>>,
}

impl Connection {
    fn send(&self, packet: &FromViewer) -> io::Result<()> {
        wire::write(&mut *lock(&self.outbound), packet, MOST_FROM_VIEWER)
    }

    /// A server that has gone has no files.
    fn ask(&self, question: Question) -> Answer {
        let answers = lock(&self.answers);
        self.send(&FromViewer::Question(question)).ok().and_then(|()| answers.recv().ok()).unwrap_or(Answer::No)
    }
}

pub(super) fn connect(path: &Path) -> io::Result<Client> {
    let stream = UnixStream::connect(path).and_then(|stream| wire::greet(&stream).map(|()| stream)).map_err(explain)?;
    let ((client, port), (answered, answers)) = (pair(), bounded(1));
    let connection = Arc::new(Connection { outbound: Mutex::new(stream.try_clone()?), answers: Mutex::new(answers) });
    thread::Builder::new().name("socket".into()).spawn(move || {
        thread::scope(|scope| {
            let listening = scope.spawn(|| {
                if let Err(error) = listen(&stream, &port, &connection, answered)
                    && error.kind() == ErrorKind::InvalidData
                {
                    port.publish(notice(format!("left, since the server sent {error}")));
                }
            });
            while let (Ok(request), false) = (port.request(POLL), listening.is_finished()) {
                match request.map_or(Ok(()), |request| connection.send(&FromViewer::Request(request))) {
                    Err(error) if error.kind() == ErrorKind::InvalidInput => {
                        port.publish(notice(format!("not sent: {error}")))
                    }
                    Err(_) => break,
                    Ok(()) => {}
                }
            }
            _ = stream.shutdown(Shutdown::Both);
        });
    })?;
    Ok(client)
}

fn notice(text: String) -> Update {
    Update::Message(Message::Notice(text))
}

fn explain(error: io::Error) -> io::Error {
    // A broken pipe is what a program's own closed output gives, and that is no failure.
    let kind = if error.kind() == ErrorKind::BrokenPipe { ErrorKind::ConnectionReset } else { error.kind() };
    let cause = match kind {
        ErrorKind::NotFound | ErrorKind::ConnectionRefused => "nothing is serving there",
        ErrorKind::PermissionDenied => "only the user who serves it may open it",
        ErrorKind::WouldBlock | ErrorKind::TimedOut => "it does not answer",
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => "it hung up; it may be full",
        _ => return error,
    };
    io::Error::new(kind, cause)
}

fn listen(
    mut stream: &UnixStream,
    port: &Port,
    connection: &Arc<Connection>,
    answered: Sender<Answer>,
) -> io::Result<()> {
    let mut shapes = Shapes::default();
    loop {
        match wire::read(&mut stream, MOST_TO_VIEWER)? {
            ToViewer::Answer(answer) => answered.try_send(answer).map_err(|_| nonsense("an answer to no question"))?,
            packet => {
                let connection = connection.clone();
                let files = || GameFiles::from_store(Remote(move |question| connection.ask(question)));
                port.publish(shapes.unpack(packet, files)?);
            }
        }
    }
}
