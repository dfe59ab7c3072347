//! Running the binaries in a folder of their own, as a user would.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::Command,
};

use gardariki_core::{
    formats::GameFiles,
    scene::{Stage, StageError},
};
use gardariki_tests::binary;
use tempfile::TempDir;

pub const FLOOR: &str = "(shape: Box(20, 1, 20), at: (0, -1, 0))";

pub fn open(text: impl AsRef<[u8]>) -> Result<Stage, StageError> {
    Stage::from_ron("a.ron", text.as_ref(), GameFiles::default())
}

pub struct Folder(TempDir);

#[derive(Debug, PartialEq)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    /// Runs `gardariki` with this standard input.
    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let input = File::open(self.write("input", input).path("input")).unwrap();
        self.finish(Command::new(binary("gardariki")).args(arguments).stdin(input))
    }

    /// Runs a line of shell with both binaries on its path, and with 1 GiB of memory and 30 s of CPU time for each.
    #[cfg(target_os = "linux")]
    pub fn capped(&self, line: &str) -> Ran {
        let path = format!("{}:{}", binary("gardariki").parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -v 1048576; ulimit -t 30; {line}")]).env("PATH", path);
        // Each thread reserves address space, so their number must not depend on the machine.
        self.finish(shell.env("RAYON_NUM_THREADS", "2").env("MALLOC_ARENA_MAX", "1"))
    }

    fn finish(&self, command: &mut Command) -> Ran {
        let output = command.current_dir(self.0.path()).env("XDG_CONFIG_HOME", self.0.path()).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { code: output.status.code(), out, err }
    }
}

impl Ran {
    /// What it printed, having succeeded.
    #[track_caller]
    pub fn results(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out
    }

    #[track_caller]
    pub fn refused(self, cause: &str) {
        let is_short = self.err.len() < 2000 && !self.err.contains('\x1b');
        assert!(
            self.code == Some(1) && self.err.contains(cause) && is_short,
            "{:?}, not `{cause}`: {:.2000}",
            self.code,
            self.err
        );
    }
}
