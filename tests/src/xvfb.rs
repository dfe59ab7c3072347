//! A private X display in memory, for running real windows.

use std::{
    ffi::OsStr,
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use gardariki_core::formats::Image;
use tempfile::TempDir;

/// A child process that is ended when this is dropped, even by a failing test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An Xvfb server, which lasts as long as this does.
pub struct Xvfb {
    _server: Running,
    display: String,
    folder: TempDir,
}

impl Xvfb {
    /// Starts one on a free display number. Panics if Xvfb is not installed.
    pub fn start(width: usize, height: usize) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &format!("{width}x{height}x24"),
        ]);
        server.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().expect("a pipe")).read_line(&mut number).expect("Xvfb's answer");
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    /// A command that will open its windows here, and will find no key bindings of the user's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("XDG_CONFIG_HOME", self.folder.path());
        command
    }

    /// What the screen shows now.
    pub fn picture(&self) -> Image {
        // An X window dump: a header of big-endian words, a palette, and rows of blue, green, red and a spare byte.
        let dump = fs::read(self.folder.path().join("Xvfb_screen0")).expect("Xvfb's screen");
        let word = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let (pixels, row_bytes) = (&dump[word(0) + 12 * word(19)..], word(12));
        Image::from_fn(word(4), word(5), |x, y| {
            let pixel = &pixels[y * row_bytes + 4 * x..];
            [pixel[2], pixel[1], pixel[0], 255]
        })
    }
}
