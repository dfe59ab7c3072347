use std::{fs::File, io::Read, process::Command};

use rustix::{
    pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt},
    termios::tcgetattr,
};

use super::*;

/// The test runs itself again in a pseudo-terminal, and panics there.
#[test]
fn a_panic_on_any_thread_restores_the_terminal_before_its_message() {
    if std::env::var_os("GARDARIKI_TEST_PANIC").is_some() {
        let abilities = Abilities::detect(None, None, |_| None);
        let mut terminal = Terminal::open(abilities, Pacer::new(60, None, Instant::now())).unwrap();
        std::thread::spawn(|| panic!("on purpose")).join().unwrap_err();
        return assert!(matches!(terminal.wait(Instant::now()), Wake::Quit));
    }
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = openpt(flags).unwrap();
    unlockpt(&ours).unwrap();
    let theirs = || ioctl_tiocgptpeer(&ours, flags).unwrap();
    let before = format!("{:?}", tcgetattr(&ours));
    let status = Command::new(std::env::current_exe().unwrap())
        .args(["a_panic_on_any_thread", "--nocapture"])
        .envs([("GARDARIKI_TEST_PANIC", "1"), ("RUST_BACKTRACE", "0")])
        .stdin(theirs())
        .stdout(theirs())
        .stderr(theirs())
        .status();
    assert_eq!(format!("{:?}", tcgetattr(&ours)), before);
    let mut output = Vec::new();
    // The end of a pseudo-terminal's output is an error.
    File::from(ours).read_to_end(&mut output).unwrap_err();
    let output = String::from_utf8_lossy(&output);
    let places = [ENTER, LEAVE, "on purpose"].map(|part| output.find(part).expect(part));
    assert!(status.unwrap().success() && places.is_sorted() && output.matches(LEAVE).count() == 1, "{output:?}");
}
