//! However a program is ended, its recording is kept.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use gardariki_core::save::Replay;
use gardariki_tests::{Running, Xvfb, binary};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{emulator::Kind, viewer};

const ASKING: [Signal; 3] = [Signal::HUP, Signal::INT, Signal::TERM];

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ron"), "(solids: [(shape: Box(9, 1, 9))], characters: [(wander: 1)])").unwrap();
    folder
}

fn wait_for_ticks(folder: &Path, more_than: u64) -> u64 {
    let start = Instant::now();
    loop {
        match Replay::read(folder.join("r")).map(|replay| replay.ticks()) {
            Ok(ticks) if ticks > more_than => return ticks,
            other => assert!(start.elapsed() < Duration::from_secs(60), "the file has {other:?}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn start(mut command: Command, folder: &Path, arguments: &str) -> Running {
    // Under `nohup` the child would inherit an ignored SIGHUP. One that is caught here is reset for it.
    signal_hook::flag::register(Signal::HUP.as_raw(), Default::default()).unwrap();
    command.args(arguments.split(' ')).args(["--record", "r"]).current_dir(folder).stderr(Stdio::null());
    Running(command.stdout(Stdio::null()).spawn().unwrap())
}

fn end(running: &mut Running, signal: Signal) -> ExitStatus {
    kill_process(Pid::from_child(&running.0), signal).unwrap();
    let start = Instant::now();
    loop {
        if let Some(status) = running.0.try_wait().unwrap() {
            return status;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it outlived {signal:?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The exit code of its replay, and what that says.
fn replay(folder: &Path) -> (Option<i32>, String) {
    let output = Command::new(binary("gardariki")).args(["run", "a.ron", "--replay", "r"]).current_dir(folder).output();
    output.map(|output| (output.status.code(), String::from_utf8(output.stderr).unwrap())).unwrap()
}

#[test]
fn run_and_serve_finish_their_recording_on_a_signal() {
    for (arguments, dies_of_it) in [("run a.ron --ticks 1000000000", true), ("serve a.ron --socket s", false)] {
        for signal in ASKING {
            let folder = folder();
            let mut running = start(Command::new(binary("gardariki")), folder.path(), arguments);
            wait_for_ticks(folder.path(), 0);
            assert_eq!(end(&mut running, signal).signal(), dies_of_it.then_some(signal.as_raw()));
            assert_eq!(replay(folder.path()), (Some(0), String::new()), "{arguments}, {signal:?}");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "a socket or a draft is left");
        }
    }
}

#[test]
fn saving_the_level_keeps_the_recording_and_goes_on_in_another_file() {
    let folder = folder();
    let mut running = start(Command::new(binary("gardariki")), folder.path(), "serve a.ron --socket s");
    let (ticks, begun) = (wait_for_ticks(folder.path(), 10), Instant::now());
    fs::write(folder.path().join("a.ron"), "(solids: [(shape: Box(9, 1, 9))], characters: [(wander: 22)])").unwrap();
    while Replay::read(folder.path().join("r.2")).is_err() {
        assert!(begun.elapsed() < Duration::from_secs(60), "there is no second file");
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(end(&mut running, Signal::TERM).success());
    assert!(Replay::read(folder.path().join("r")).unwrap().ticks() >= ticks);
    assert!(Replay::read(folder.path().join("r.2")).unwrap().ticks() > 0);
}

#[test]
fn the_viewer_finishes_its_recording_when_its_link_drops() {
    for signal in ASKING.map(Some).into_iter().chain([None]) {
        let folder = folder();
        let [scene, file] = ["a.ron", "r"].map(|name| folder.path().join(name).display().to_string());
        let mut terminal = viewer(&[&scene, "--record", &file], Kind::Xterm);
        wait_for_ticks(folder.path(), 0);
        match signal {
            Some(signal) => terminal.signal(signal),
            None => terminal.unplug(),
        }
        terminal.exit();
        assert_eq!(replay(folder.path()), (Some(0), String::new()), "{signal:?}");
    }
}

#[test]
#[ignore = "needs xvfb and Mesa"]
fn the_window_finishes_its_recording_and_removes_its_socket() {
    let display = Xvfb::start(160, 120);
    for signal in ASKING {
        let (folder, demo) = (folder(), display.command(binary("gardariki-demo")));
        let mut running = start(demo, folder.path(), "a.ron --size 160x120 --socket s");
        wait_for_ticks(folder.path(), 0);
        assert_eq!(end(&mut running, signal).signal(), Some(signal.as_raw()));
        assert_eq!(replay(folder.path()), (Some(0), String::new()), "{signal:?}");
        assert!(!folder.path().join("s").exists());
    }
}

#[test]
fn under_nohup_it_goes_on_and_when_killed_it_leaves_what_it_had_written() {
    let (folder, mut nohup) = (folder(), Command::new("nohup"));
    nohup.arg(binary("gardariki"));
    let mut running = start(nohup, folder.path(), "serve a.ron --socket s");
    let first = wait_for_ticks(folder.path(), 0);
    kill_process(Pid::from_child(&running.0), Signal::HUP).unwrap();
    let written = wait_for_ticks(folder.path(), first + 40);
    assert_eq!(end(&mut running, Signal::KILL).signal(), Some(Signal::KILL.as_raw()));
    let (code, warning) = replay(folder.path());
    assert!(code == Some(0) && warning.contains("r: the recording was never finished"), "{warning}");

    // A power cut may tear the last block, or leave zeros.
    let file = fs::read(folder.path().join("r")).unwrap();
    let ticks = |bytes: &[u8]| Replay::from_bytes(bytes).map(|replay| replay.ticks());
    let whole = ticks(&file).unwrap();
    assert!(whole >= written && ticks(&[&file[..], &[0; 4096]].concat()) == Ok(whole));
    assert!((first..whole).contains(&ticks(&file[..file.len() - 1]).unwrap()));
    let head = 36 + u64::from_le_bytes(file[20..28].try_into().unwrap()) as usize;
    assert!(ticks(&file[..head]).unwrap_err().to_string().contains("before the first tick"));
}
