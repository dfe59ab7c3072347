//! A program in a pseudo-terminal, whose screen is read by a terminal emulator that answers queries as xterm does.

use std::{
    ffi::OsStr,
    io::{Read, Write},
    os::fd::AsFd,
    process::{Child, ExitStatus},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use pty_process::{
    Size,
    blocking::{Command, Pty},
};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(40);

/// Which queries get an answer.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Xterm,
    Kitty,
    Mute,
}

#[derive(Default)]
pub struct Listener {
    kind: Kind,
    replies: Vec<u8>,
    pub kitty_depth: i32,
    /// When each frame was complete.
    pub frames: Vec<Instant>,
}

impl vt100::Callbacks for Listener {
    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        mark: Option<u8>,
        _: Option<u8>,
        numbers: &[&[u16]],
        last: char,
    ) {
        let (row, column) = screen.cursor_position();
        match (mark, numbers, last) {
            (None, [[6]], 'n') if self.kind != Kind::Mute => {
                self.replies.extend(format!("\x1b[{};{}R", row + 1, column + 1).bytes());
            }
            (Some(b'?'), _, 'u') if self.kind == Kind::Kitty => self.replies.extend(b"\x1b[?15u"),
            (Some(b'>'), _, 'u') => self.kitty_depth += 1,
            (Some(b'<'), _, 'u') => self.kitty_depth -= 1,
            (Some(b'?'), [[2026]], 'l') => self.frames.push(Instant::now()),
            _ => {}
        }
    }
}

pub struct Seen {
    pub parser: vt100::Parser<Listener>,
    pub bytes: Vec<u8>,
}

pub struct Emulator {
    pub child: Child,
    pty: Option<Arc<Pty>>,
    seen: Arc<Mutex<Seen>>,
    unplugged: Arc<AtomicBool>,
    reader: Option<JoinHandle<()>>,
    settings_at_start: String,
}

impl Emulator {
    /// A command with the environment of a plain 256-colour terminal.
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let command = Command::new(program).env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("TERM", "xterm-256color").env("LANG", "C.UTF-8")
    }

    pub fn start(command: Command, (columns, rows): (u16, u16), kind: Kind) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        let settings_at_start = settings(&pty);
        let child = command.spawn(pts).unwrap();
        let parser =
            vt100::Parser::new_with_callbacks(side(rows), side(columns), 0, Listener { kind, ..Listener::default() });
        let (pty, seen) = (Arc::new(pty), Arc::new(Mutex::new(Seen { parser, bytes: Vec::new() })));
        let unplugged = Arc::new(AtomicBool::new(false));
        let shared = (pty.clone(), seen.clone(), unplugged.clone());
        let reader = thread::spawn(move || {
            let ((pty, seen, unplugged), mut buffer) = (shared, vec![0; 1 << 16]);
            let moment = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
            while !unplugged.load(Ordering::Relaxed) {
                if poll(&mut [PollFd::new(&pty.as_fd(), PollFlags::IN)], Some(&moment)).unwrap_or(0) == 0 {
                    continue;
                }
                let Ok(length @ 1..) = (&*pty).read(&mut buffer) else { break };
                let mut seen = seen.lock().unwrap();
                seen.bytes.extend(&buffer[..length]);
                seen.parser.process(&buffer[..length]);
                let _ = (&*pty).write_all(&std::mem::take(&mut seen.parser.callbacks_mut().replies));
            }
        });
        Self { child, pty: Some(pty), seen, unplugged, reader: Some(reader), settings_at_start }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }

    pub fn text(&self) -> String {
        self.seen().parser.screen().contents()
    }

    pub fn frames(&self) -> usize {
        self.seen().parser.callbacks().frames.len()
    }

    pub fn keys(&self, keys: &str) {
        (&**self.pty.as_ref().unwrap()).write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, (columns, rows): (u16, u16)) {
        self.seen().parser.set_size(side(rows), side(columns));
        self.pty.as_ref().unwrap().resize(Size::new(rows, columns)).unwrap();
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    /// Closes our end, as sshd does when the connection drops.
    pub fn unplug(&mut self) {
        self.unplugged.store(true, Ordering::Relaxed);
        self.reader.take().map(JoinHandle::join);
        self.pty = None;
    }

    /// Waits until `look` finds something.
    #[track_caller]
    pub fn until<T>(&self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "never saw {what}:\n{}", self.text());
            thread::sleep(Duration::from_millis(2));
        }
    }

    #[track_caller]
    pub fn until_text(&self, text: &str) {
        self.until(text, |terminal| terminal.text().contains(text).then_some(()));
    }

    /// Waits until nothing has been sent for `time`.
    #[track_caller]
    pub fn until_silent(&self, time: Duration) {
        self.until("silence", |terminal| {
            let before = terminal.seen().bytes.len();
            thread::sleep(time);
            (terminal.seen().bytes.len() == before).then_some(())
        });
    }

    /// Waits for the program to end, and for all that it wrote.
    #[track_caller]
    pub fn exit(&mut self) -> ExitStatus {
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "still running:\n{}", self.text());
            thread::sleep(Duration::from_millis(1));
        }
        self.reader.take().map(JoinHandle::join);
        self.child.wait().unwrap()
    }

    pub fn is_as_found(&self) -> bool {
        let seen = self.seen();
        let screen = seen.parser.screen();
        settings(self.pty.as_ref().unwrap()) == self.settings_at_start
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
            && (screen.fgcolor(), screen.bgcolor()) == (vt100::Color::Default, vt100::Color::Default)
            && seen.parser.callbacks().kitty_depth == 0
    }

    /// The numbers after a label of the inspector.
    pub fn numbers(&self, label: &str) -> Option<Vec<f32>> {
        let text = self.text();
        let after = text.lines().find_map(|line| Some(line.split_once(&format!(" {label}  "))?.1))?;
        let numbers: Vec<f32> = after.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
        (!numbers.is_empty()).then_some(numbers)
    }
}

fn side(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}

fn settings(pty: &Pty) -> String {
    format!("{:?}", rustix::termios::tcgetattr(pty).unwrap())
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        self.unplug();
    }
}
