//! `serve` and `attach`.

use std::{os::unix::fs::PermissionsExt, path::Path, process::Command};

use gardariki_tests::{binary, openarena};
use rustix::process::Signal;

use super::{
    emulator::{Emulator, Kind},
    position, viewer, walk,
};

fn serve(socket: &Path, arguments: &[&str]) -> Emulator {
    let command = Emulator::command(binary("gardariki")).arg("serve").args(arguments).arg("--socket").arg(socket);
    let server = Emulator::start(command, (200, 24), Kind::Mute);
    server.until_text("gardariki attach");
    server
}

#[test]
fn several_terminals_show_one_simulation_which_outlives_them() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("game");
    let mut server = serve(&socket, &[]);
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let path = socket.to_str().unwrap();
    let (mut player, mut watcher) =
        (viewer(&["attach", path], Kind::Xterm), viewer(&["attach", path, "--watch"], Kind::Xterm));
    player.keys("i");
    watcher.keys("i");
    let start = position(&watcher);
    walk(&player);
    watcher.until("the player's place", |watcher| {
        Some(position(watcher)).filter(|&seen| seen != start && seen == position(&player))
    });

    player.signal(Signal::KILL);
    player.exit();
    let tick = |terminal: &Emulator| terminal.numbers("tick").map(|numbers| numbers[0]);
    let before = watcher.until("a tick", tick);
    watcher.until("more ticks", |watcher| tick(watcher).filter(|&now| now > before + 30.0));

    server.signal(Signal::TERM);
    assert!(server.exit().success() && !socket.exists());
    assert_eq!(watcher.exit().code(), Some(1));
    assert!(watcher.is_as_found() && watcher.text().contains("stopped"), "{}", watcher.text());
}

#[test]
fn a_path_that_is_no_server_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let notes = folder.path().join("notes.txt");
    std::fs::write(&notes, "mine").unwrap();
    let served = Command::new(binary("gardariki")).args(["serve", "--socket"]).arg(&notes).output().unwrap();
    assert!(served.status.code() == Some(1) && String::from_utf8_lossy(&served.stderr).contains("notes.txt"));
    assert_eq!(std::fs::read(&notes).unwrap(), b"mine");

    let mut terminal =
        Emulator::start(Emulator::command(binary("gardariki")).arg("attach").arg(&notes), (200, 24), Kind::Xterm);
    assert!(terminal.exit().code() == Some(1) && terminal.text().contains("notes.txt"));
}

#[test]
#[ignore = "needs the OpenArena packages"]
fn a_viewer_without_the_game_is_sent_its_textures() {
    let (folder, game) = (tempfile::tempdir().unwrap(), openarena());
    let (socket, source) = (folder.path().join("game"), [game.to_str().unwrap(), "--map", "oa_dm1"]);
    let _server = serve(&socket, &source);
    let colours = |arguments: &[&str], name: &str| {
        let folder = folder.path().join(name);
        std::fs::create_dir(&folder).unwrap();
        let command = Emulator::command(binary("gardariki")).args(arguments).current_dir(&folder);
        let terminal = Emulator::start(command, (80, 24), Kind::Xterm);
        terminal.until_text("Q quit");
        std::thread::sleep(std::time::Duration::from_secs(2));
        terminal.keys("o");
        terminal.until_text("saved");
        let picture = image::open(folder.join("gardariki-001.png")).unwrap().into_rgb8();
        image::imageops::thumbnail(&picture, 32, 18).into_raw()
    };
    let (attached, local) = (colours(&["attach", socket.to_str().unwrap()], "attached"), colours(&source, "local"));
    let difference: usize = attached.iter().zip(&local).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(difference < local.len(), "the pictures differ by {difference} in all");
}
