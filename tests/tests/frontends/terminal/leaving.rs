//! However the viewer ends, the terminal is left as it was found.

use std::{os::unix::process::ExitStatusExt, process::Command};

use gardariki_tests::binary;
use rustix::process::Signal;

use super::{
    emulator::{Emulator, Kind},
    viewer,
};

/// A shell with job control, which has started the viewer.
fn under_a_shell() -> Emulator {
    let terminal = Emulator::start(Emulator::command("sh").arg("-i").env("PS1", "ready> "), (80, 24), Kind::Xterm);
    terminal.until_text("ready>");
    terminal.keys(&format!("'{}'\n", binary("gardariki").display()));
    terminal.until_text("Q quit");
    terminal
}

#[test]
fn quitting_and_ctrl_c_restore_the_terminal() {
    for (kind, keys) in [(Kind::Xterm, "q"), (Kind::Mute, "Q"), (Kind::Xterm, "\x03"), (Kind::Kitty, "\x1b[99;5u")] {
        let mut terminal = viewer(&[], kind);
        assert!(!terminal.is_as_found());
        terminal.keys(keys);
        assert!(terminal.exit().success() && terminal.is_as_found(), "{keys:?}");
        assert_eq!(terminal.text().trim(), "", "a reply was echoed after {keys:?}");
    }
}

#[test]
fn a_signal_restores_the_terminal_and_is_the_cause_of_death() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut terminal = viewer(&[], Kind::Xterm);
        terminal.signal(signal);
        assert_eq!(terminal.exit().signal(), Some(signal.as_raw()));
        assert!(terminal.is_as_found());
    }
}

#[test]
fn ctrl_z_goes_back_to_the_shell_and_fg_repaints() {
    let terminal = under_a_shell();
    terminal.keys("\x1a");
    terminal.until_text("Stopped");
    assert!(!terminal.seen().parser.screen().alternate_screen());
    terminal.keys("echo $((6 * 7)); fg\n");
    terminal.until_text("Q quit");
    terminal.keys("q");
    terminal.until_text("42");
    let text = terminal.text();
    let echoed = text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'R');
    assert!(!echoed, "a reply reached the shell:\n{text}");
}

#[test]
fn ctrl_z_without_a_shell_waits_for_enter() {
    let terminal = viewer(&[], Kind::Xterm);
    terminal.keys("\x1a");
    terminal.until_text("Press Enter");
    assert!(terminal.is_as_found());
    terminal.keys("\r");
    terminal.until_text("Q quit");
}

#[test]
fn a_dropped_connection_ends_it_even_when_hangups_are_ignored() {
    for trap in ["", "trap '' HUP;"] {
        let line = format!("{trap} exec '{}'", binary("gardariki").display());
        let mut terminal = Emulator::start(Emulator::command("sh").args(["-c", &line]), (80, 24), Kind::Xterm);
        terminal.until_text("Q quit");
        terminal.keys("p");
        terminal.unplug();
        assert_ne!(terminal.exit().code(), Some(101), "it panicked");
    }
}

#[test]
fn without_a_terminal_it_mentions_ssh_t() {
    let output = Command::new(binary("gardariki")).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("ssh -t"));
}
