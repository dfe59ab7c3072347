//! The signals that ask a program to end.

use std::{
    io,
    sync::{Arc, OnceLock},
};

/// Puts off the end that SIGHUP, SIGINT or SIGTERM asks for, so that a program can write its recording and remove its
/// socket. One that has not ended five seconds later is ended by the signal. Only Unix has signals.
pub struct Signals(Arc<OnceLock<i32>>);

impl Signals {
    /// Starts to listen, for the rest of the process. Under `nohup`, SIGHUP stays ignored.
    pub fn catch() -> io::Result<Self> {
        let caught = Arc::default();
        #[cfg(unix)]
        unix::listen(Arc::clone(&caught))?;
        Ok(Self(caught))
    }

    /// Whether a signal has arrived.
    pub fn caught(&self) -> bool {
        self.0.get().is_some()
    }

    /// If a signal has arrived, ends the process by that signal, so that the parent sees the cause.
    pub fn pass_on(self) {
        #[cfg(unix)]
        if let Some(&signal) = self.0.get() {
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::{io, ptr, sync::Arc, sync::OnceLock, thread, time::Duration};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    /// A program that is stuck, as on a pipe that nobody reads, must still be able to be ended.
    const GRACE: Duration = Duration::from_secs(5);

    pub fn listen(caught: Arc<OnceLock<i32>>) -> io::Result<()> {
        let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
        thread::Builder::new().name("signals".into()).spawn(move || {
            if let Some(signal) = signals.forever().next() {
                _ = caught.set(signal);
                thread::sleep(GRACE);
                super::Signals(caught).pass_on();
            }
        })?;
        Ok(())
    }

    #[expect(unsafe_code, reason = "only the C library tells how a signal is handled")]
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }
}
