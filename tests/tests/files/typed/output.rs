//! A closed pipe is a quiet exit, a full disk is an error, and no file is left half written.

use std::{
    fs,
    process::{Command, Stdio},
};

use gardariki_core::save::Replay;
use gardariki_tests::binary;

use super::shell::{FLOOR, Folder};

/// Everything that prints results without a display or a terminal.
const PRINTING: [&str; 13] = [
    "gardariki --help",
    "gardariki --version",
    "gardariki run --help",
    "gardariki completions bash",
    "gardariki run a.ron --ticks 2",
    "gardariki run a.ron --ticks 1000000000 --trace",
    "gardariki query a.ron",
    "gardariki query a.ron --time",
    "gardariki polygon outline",
    "gardariki check a.ron --json",
    "gardariki-demo --help",
    "gardariki-demo --version",
    "gardariki-demo --completions zsh",
];

fn folder() -> Folder {
    let folder = Folder::new();
    let pit =
        "(shape: Box(1, 1, 1), at: (0, -1, 0)), (shape: Box(1, 9, 3), at: (-1, 0, 0), copies: 2, spacing: (2, 0, 0)),
        (shape: Box(3, 9, 1), at: (0, 0, -1), copies: 2, spacing: (0, 0, 2))";
    folder.write("a.ron", format!("(solids: [{pit}], spawns: [()])")).write("b.ron", format!("(solids: [{FLOOR}])"));
    folder.write("outline", "0 0\n1 0\n0 1").write("queries", "0 1 0 0 -1 0 0 0 0 solid\n");
    folder
}

/// Runs a command whose reader has left, and gives its exit code and messages.
fn unread(folder: &Folder, line: &str) -> (Option<i32>, String) {
    let ((reader, writer), mut words) = (std::io::pipe().unwrap(), line.split(' '));
    drop(reader);
    let mut command = Command::new(binary(words.next().unwrap()));
    command.args(words).current_dir(folder.path("")).stdin(fs::File::open(folder.path("queries")).unwrap());
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let folder = folder();
    for line in PRINTING.into_iter().chain(["gardariki shot a.ron --size 8x8 -o /dev/stdout"]) {
        assert_eq!(unread(&folder, line), (Some(0), String::new()), "{line}");
    }
}

#[test]
fn a_run_is_recorded_though_its_trace_is_not_read() {
    let folder = folder();
    assert_eq!(unread(&folder, "gardariki run a.ron --ticks 1000000000 --trace --record r").0, Some(0));
    assert!(Replay::read(folder.path("r")).unwrap().ticks() > 0);
}

#[test]
fn a_full_disk_is_an_error() {
    let folder = folder();
    for line in PRINTING {
        folder.capped(&format!("{line} < queries > /dev/full")).refused("cannot write standard output: No space left");
    }
    for line in ["gardariki shot a.ron --size 8x8 -o", "gardariki run a.ron --record"] {
        folder.capped(&format!("{line} /dev/full")).refused("cannot write /dev/full: No space left");
    }
    assert_eq!(folder.capped("gardariki run absent.ron 2> /dev/full").code, Some(1));
}

#[test]
fn a_file_that_does_not_fit_leaves_the_old_one() {
    let folder = folder();
    let names = || fs::read_dir(folder.path("")).unwrap().count();
    for line in ["gardariki shot b.ron --size 99x99 -o", "gardariki run b.ron --record", "gardariki run b.ron --save"] {
        folder.capped(&format!("rm -f old; {line} old")).results();
        let before = (fs::read(folder.path("old")).unwrap(), names());
        for name in ["old", "new"] {
            folder
                .capped(&format!("ulimit -f 1; {line} {name}"))
                .refused(&format!("cannot write {name}: File too large"));
            assert!((fs::read(folder.path("old")).unwrap(), names()) == before, "{line} {name}");
        }
    }
    folder.capped("ulimit -f 1; gardariki serve b.ron --socket s --record new").refused("cannot write new");
    folder.capped("ulimit -f 1; gardariki-demo --completions bash > script").refused("File too large");
}
