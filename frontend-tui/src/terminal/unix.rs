//! Raw mode, reading and signals on Unix.
//!
//! The tty is read directly, so that a dropped connection ends the reader and replies keep their order among keys.

use std::{
    io,
    sync::mpsc::SyncSender,
    thread,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::Errno,
    process::{Signal, getpgrp, getsid, kill_current_process_group},
    stdio::{stdin, stdout},
    termios::{self, OptionalActions, Termios},
};
use signal_hook::{
    consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH},
    iterator::Signals,
    low_level::emulate_default_handler,
};

use super::{Event, Message};

/// How long a signal waits for the viewer to leave by itself, which it cannot while a write is stuck.
const GRACE: Duration = Duration::from_millis(1500);

/// The settings that the terminal was found with.
pub struct Found(Termios);

pub fn make_raw() -> io::Result<Found> {
    let found = termios::tcgetattr(stdin())?;
    let mut raw = found.clone();
    raw.make_raw();
    termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
    Ok(Found(found))
}

pub fn put_back(found: &Found) {
    // These fail only when the terminal has gone.
    let _ = termios::tcflush(stdin(), termios::QueueSelector::IFlush);
    let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &found.0);
}

/// Columns and rows.
pub fn size() -> Option<(u16, u16)> {
    termios::tcgetwinsize(stdout()).ok().map(|size| (size.ws_col, size.ws_row))
}

/// Writes past the standard library's line buffer, which would cut a frame at each line end.
pub fn write(mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(stdout(), bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&stdout(), PollFlags::OUT)], None)),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Starts the threads that report input and signals.
pub fn listen(messages: SyncSender<Message>) -> io::Result<()> {
    let mut signals = Signals::new([SIGWINCH, SIGTSTP, SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGQUIT])?;
    let events = messages.clone();
    thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in &mut signals {
            let event = match signal {
                SIGWINCH => Event::Repaint,
                SIGTSTP if super::is_taken() => Event::Suspend,
                SIGTSTP => {
                    let _ = emulate_default_handler(SIGTSTP);
                    continue;
                }
                SIGCONT => Event::Continued,
                _ => Event::Terminate(signal),
            };
            let _ = events.try_send(Message::Event(event));
            if let Event::Terminate(_) = event {
                thread::sleep(GRACE);
                super::restore_in_haste();
                die_of(signal);
            }
        }
    })?;
    thread::Builder::new().name("input".into()).spawn(move || {
        let mut buffer = [0; 1024];
        loop {
            // Waiting in `poll` and not in `read` leaves keys to the shell while the terminal is handed back.
            let _ = poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], None);
            if !super::is_taken() {
                thread::sleep(Duration::from_millis(20));
                continue;
            }
            match rustix::io::read(stdin(), &mut buffer) {
                Ok(length @ 1..) => drop(messages.send(Message::Bytes(buffer[..length].to_vec(), Instant::now()))),
                Err(Errno::INTR | Errno::AGAIN) => {}
                Ok(0) | Err(_) => break drop(messages.send(Message::Event(Event::Closed))),
            }
        }
    })?;
    Ok(())
}

/// Stops our job, as Ctrl-Z would have. Gives false where no shell could continue it, as under `ssh -t HOST COMMAND`.
pub fn stop() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp()) && kill_current_process_group(Signal::TSTP).is_ok()
}

/// Whether a line has been typed, or the terminal has gone.
pub fn has_input() -> bool {
    poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
}

/// Ends the process as the signal would have, so that the parent sees the cause.
pub fn die_of(signal: i32) {
    let _ = emulate_default_handler(signal);
}

/// The processor time that this thread has used.
pub fn thread_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
