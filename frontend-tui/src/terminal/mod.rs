//! The terminal: taking it over, hearing from it, sending it frames, and leaving it as it was found.

mod abilities;
pub mod input;
mod pacing;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

use std::{
    collections::VecDeque,
    io::{self, IsTerminal},
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use gardariki_core::controls::Key;

use self::input::{Input, KeyEvent, Parser, Reply, Stroke};
pub use self::{abilities::Abilities, pacing::Pacer, system::thread_time};
use crate::screen::{Encoder, Grid};

/// The alternate screen, no cursor, no wrapping, mouse drags, focus reports, and the kitty keyboard protocol.
const ENTER: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1002h\x1b[?1006h\x1b[?1004h\x1b[>15u";
/// The same undone, after ending a frame that may have been cut short.
const LEAVE: &str = "\x1b[?2026l\x1b[m\x1b[<u\x1b[?1004l\x1b[?1006l\x1b[?1002l\x1b[?7h\x1b[?25h\x1b[?1049l";
const BEGIN_FRAME: &str = "\x1b[?2026h";
const END_FRAME: &str = "\x1b[?2026l";
const WHERE_IS_THE_CURSOR: &str = "\x1b[6n";
/// Silence after an escape byte that shows it to be the Escape key.
const ESCAPE_DELAY: Duration = Duration::from_millis(40);
/// Columns and rows beyond these are left empty.
const LARGEST: (u16, u16) = (999, 400);

/// Set while the terminal is ours. Whoever takes it out does the restoring, so that happens once.
static FOUND: Mutex<Option<system::Found>> = Mutex::new(None);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has signals"))]
pub enum Event {
    Input(Input),
    /// The size or the abilities have changed, or the screen is not as we left it.
    Repaint,
    Suspend,
    Continued,
    /// Ctrl-C.
    Interrupt,
    Terminate(i32),
    /// The connection has dropped.
    Closed,
}

enum Message {
    #[cfg_attr(not(unix), expect(dead_code, reason = "crossterm parses the input"))]
    Bytes(Vec<u8>, Instant),
    Event(Event),
}

/// What a wait brought.
pub enum Wake {
    Input(Input),
    /// The picture is needed again, and keys that were down may have come up unseen.
    Repaint,
    /// The time is up, or an answer has changed when the next frame may leave.
    Time,
    Quit,
}

pub struct Terminal {
    pub abilities: Abilities,
    pub pacer: Pacer,
    pub encoder: Encoder,
    messages: Receiver<Message>,
    parser: Parser,
    last_bytes: Instant,
    events: VecDeque<Event>,
    frame: Vec<u8>,
    fatal_signal: Option<i32>,
    closed: bool,
}

impl Terminal {
    /// Fails, with advice, if there is no terminal to draw on.
    pub fn open(abilities: Abilities, pacer: Pacer) -> anyhow::Result<Self> {
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "the viewer needs a terminal, and this is not one. Over SSH, ask for one: `ssh -t HOST gardariki`.\n\
             For a picture without a terminal, use `gardariki shot --out picture.png`."
        );
        let (sender, messages) = mpsc::sync_channel(4096);
        system::listen(sender).context("cannot listen to the terminal")?;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore_in_haste();
            report(panic);
        }));
        let mut terminal = Self {
            abilities,
            pacer,
            encoder: Encoder::default(),
            messages,
            parser: Parser::default(),
            last_bytes: Instant::now(),
            events: VecDeque::new(),
            frame: Vec::new(),
            fatal_signal: None,
            closed: false,
        };
        terminal.enter().context("cannot set up the terminal")?;
        Ok(terminal)
    }

    /// Columns and rows. A terminal that gives none, as on a serial line, is taken to be 80 by 24.
    pub fn size(&self) -> (usize, usize) {
        let (columns, rows) = system::size().filter(|size| size.0 > 0 && size.1 > 0).unwrap_or((80, 24));
        (columns.min(LARGEST.0).into(), rows.min(LARGEST.1).into())
    }

    /// Makes the next frame: as much of the change to `grid` as the link has room for. Gives its size in bytes.
    pub fn encode(&mut self, grid: &Grid) -> usize {
        self.frame.clear();
        if self.pacer.wants_probe(Instant::now()) {
            self.encoder.unsettle();
            return 0;
        }
        let changes = self.encoder.encode(grid, self.pacer.budget());
        if !changes.is_empty() {
            [BEGIN_FRAME.as_bytes(), changes, END_FRAME.as_bytes()].iter().for_each(|part| self.frame.extend(*part));
        }
        self.frame.len()
    }

    /// Sends what [`Self::encode`] made, in one write.
    pub fn send(&mut self) {
        let (now, bytes) = (Instant::now(), self.frame.len());
        if bytes > 0 || (self.pacer.wants_probe(now) && !self.encoder.is_settled()) {
            self.frame.extend_from_slice(WHERE_IS_THE_CURSOR.as_bytes());
            self.pacer.sent(bytes, now);
            self.closed |= !is_taken() || system::write(&self.frame).is_err();
        }
        self.frame.clear();
    }

    /// Waits for something to happen, until `deadline` at the latest.
    pub fn wait(&mut self, deadline: Instant) -> Wake {
        if self.events.is_empty() && !self.closed {
            self.receive(deadline);
        }
        // A panic on another thread hands the terminal back too.
        if self.closed || !is_taken() {
            return Wake::Quit;
        }
        match self.events.pop_front() {
            None => return Wake::Time,
            Some(Event::Input(input)) => return Wake::Input(input),
            Some(Event::Interrupt | Event::Closed) => return Wake::Quit,
            Some(Event::Terminate(signal)) => {
                self.fatal_signal = Some(signal);
                return Wake::Quit;
            }
            Some(Event::Suspend) => self.suspend(),
            // After SIGSTOP, which cannot be caught, the shell has had the terminal and left its own settings.
            Some(Event::Continued) => drop(system::make_raw()),
            Some(Event::Repaint) => {}
        }
        self.encoder.forget();
        Wake::Repaint
    }

    fn suspend(&mut self) {
        self.leave();
        let stopping = system::stop();
        if !stopping {
            self.closed |= system::write(b"Suspended, with no shell to go back to. Press Enter to go on.\n").is_err();
        }
        while stopping || !system::has_input() {
            match self.messages.recv_timeout(Duration::from_millis(50)) {
                Ok(Message::Event(Event::Continued)) => break,
                Ok(Message::Event(Event::Terminate(signal))) => return self.fatal_signal = Some(signal),
                _ => {}
            }
        }
        self.closed |= self.enter().is_err();
    }

    fn learn(&mut self, reply: Reply) {
        let before = self.abilities.style;
        self.abilities.learn(reply);
        if self.abilities.style != before {
            self.events.push_back(Event::Repaint);
        }
    }

    fn receive(&mut self, deadline: Instant) {
        let give_up_at = self.parser.is_ambiguous().then(|| self.last_bytes + ESCAPE_DELAY);
        let patience = give_up_at.map_or(deadline, |at| at.min(deadline)).saturating_duration_since(Instant::now());
        let mut inputs = Vec::new();
        match self.messages.recv_timeout(patience) {
            Ok(Message::Event(event)) => {
                self.closed |= event == Event::Closed;
                match event {
                    Event::Input(input) => inputs.push(input),
                    _ => self.events.push_back(event),
                }
            }
            Ok(Message::Bytes(bytes, at)) => {
                self.last_bytes = at;
                self.parser.feed(&bytes, |input| inputs.push(input));
            }
            Err(_) if give_up_at.is_some_and(|at| at <= Instant::now()) => inputs.extend(self.parser.give_up()),
            Err(_) => {}
        }
        for input in inputs {
            let event = match input {
                Input::Reply(reply) => {
                    if let Reply::Cursor(_) = reply {
                        self.pacer.answered(self.last_bytes);
                    }
                    self.learn(reply);
                    continue;
                }
                Input::Key(KeyEvent { key: Key::Char(letter), control: true, stroke: Stroke::Press, .. }) => {
                    match letter {
                        'c' | '\\' => Event::Interrupt,
                        'z' => Event::Suspend,
                        'l' => Event::Repaint,
                        _ => Event::Input(input),
                    }
                }
                _ => Event::Input(input),
            };
            self.events.push_back(event);
        }
    }

    fn enter(&mut self) -> io::Result<()> {
        *found() = Some(system::make_raw()?);
        let queries = if cfg!(unix) { self.abilities.queries() + WHERE_IS_THE_CURSOR } else { String::new() };
        self.pacer.sent(0, Instant::now());
        system::write(format!("{ENTER}{queries}").as_bytes())
    }

    /// Hands the terminal back, once all that it had to say has arrived: a late reply would land in the shell.
    fn leave(&mut self) {
        let round_trip = self.pacer.round_trip();
        if is_taken() && !self.closed {
            let query = if round_trip.is_some() { WHERE_IS_THE_CURSOR } else { "" };
            self.closed = system::write(format!("{LEAVE}{query}").as_bytes()).is_err();
            if round_trip.is_some() {
                self.pacer.sent(0, Instant::now());
            }
        }
        let patience = round_trip.map_or(Duration::from_millis(100), |time| time + Duration::from_secs(1));
        let deadline = Instant::now() + patience;
        while is_taken() && !self.closed && self.pacer.unanswered() > 0 && Instant::now() < deadline {
            self.receive(deadline);
        }
        found().take().inspect(system::put_back);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.leave();
        if let Some(signal) = self.fatal_signal {
            system::die_of(signal);
        }
    }
}

fn found() -> MutexGuard<'static, Option<system::Found>> {
    FOUND.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_taken() -> bool {
    found().is_some()
}

/// Restores the terminal from any thread, without the viewer's help and without hanging on a stuck link.
fn restore_in_haste() {
    let Some(found) = found().take() else { return };
    if std::thread::Builder::new().spawn(|| system::write(LEAVE.as_bytes())).is_ok() {
        // Time for that write, and for replies on their way, which are then thrown away.
        std::thread::sleep(Duration::from_millis(300));
    }
    system::put_back(&found);
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
