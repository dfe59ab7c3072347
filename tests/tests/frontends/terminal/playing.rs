//! What the viewer shows, and what its keys do.

use std::{collections::HashSet, fs, thread, time::Duration};

use gardariki_tests::{binary, openarena};

use super::{
    emulator::{Emulator, Kind},
    position,
    ssh::Sshd,
    viewer, walk,
};

const QUIET: Duration = Duration::from_millis(500);

fn contains(bytes: &[u8], part: &str) -> bool {
    bytes.windows(part.len()).any(|window| window == part.as_bytes())
}

/// The different cells above the line of keys.
fn variety(terminal: &Emulator) -> usize {
    let seen = terminal.seen();
    let cells = (0..23).flat_map(|row| (0..80).map(move |column| (row, column)));
    let cells = cells.filter_map(|(row, column)| seen.parser.screen().cell(row, column));
    cells
        .map(|cell| format!("{}{:?}{:?}", cell.contents(), cell.fgcolor(), cell.bgcolor()))
        .collect::<HashSet<_>>()
        .len()
}

fn picture(terminal: &Emulator) -> String {
    terminal.until_silent(QUIET);
    terminal.seen().parser.screen().contents_formatted()
}

#[test]
fn the_player_walks_whether_or_not_the_terminal_answers_queries() {
    for kind in [Kind::Xterm, Kind::Mute] {
        let mut terminal = viewer(&[], kind);
        terminal.until("a picture", |terminal| (variety(terminal) > 30 && terminal.text().contains('▀')).then_some(()));
        terminal.keys("i");
        walk(&terminal);
        terminal.keys("q");
        assert!(terminal.exit().success());
    }
}

#[test]
fn with_the_kitty_protocol_a_key_is_down_until_its_release() {
    let terminal = viewer(&[], Kind::Kitty);
    terminal.keys("\x1b[105u\x1b[105;1:3u");
    let start = position(&terminal);
    // A guessed hold would be over well within five metres.
    terminal.keys("\x1b[119u");
    let far = |now: [f32; 3]| (now[0] - start[0]).hypot(now[2] - start[2]) > 5.0;
    terminal.until("a long walk", |terminal| far(position(terminal)).then_some(()));
    terminal.keys("\x1b[119;1:3u");
    terminal.until("a halt", |terminal| {
        let before = position(terminal);
        thread::sleep(QUIET);
        (position(terminal) == before).then_some(())
    });
}

#[test]
fn a_paused_scene_falls_silent_and_can_still_be_looked_around() {
    let terminal = viewer(&[], Kind::Xterm);
    terminal.keys("p");
    let mut pictures = vec![picture(&terminal)];
    for keys in
        ["\x1b[D", "\x1b[<0;40;12M\x1b[<32;30;10M\x1b[<0;30;10m", "\t", "-", "\x1b[C", "\x1b[5~\x1b[5~\x1b[5~", "i"]
    {
        let frames = terminal.frames();
        terminal.keys(keys);
        terminal.until(&format!("a frame after {keys:?}"), |terminal| (terminal.frames() > frames).then_some(()));
        let now = picture(&terminal);
        assert!(!pictures.contains(&now), "{keys:?} changed nothing");
        pictures.push(now);
    }
    terminal.keys("h");
    terminal.until_text("Walk forward");
}

#[test]
fn the_plan_marks_its_subject_even_when_it_is_moved_away() {
    let terminal = viewer(&[], Kind::Xterm);
    terminal.keys("p\t");
    let column = |terminal: &Emulator| terminal.text().lines().find_map(|line| line.find("[↑]"));
    assert!(terminal.until("the subject", column) > 30);
    terminal.keys(&"\x1b[C".repeat(30));
    terminal.until("the subject at the edge", |terminal| column(terminal).filter(|&column| column == 0));
}

#[test]
fn an_outline_drawn_with_the_mouse_becomes_a_body() {
    let terminal = viewer(&[], Kind::Xterm);
    terminal.keys("i");
    let count = |terminal: &Emulator| terminal.numbers("entities").map(|numbers| numbers[0]);
    let before = terminal.until("the number of entities", count);
    terminal.keys("b");
    terminal.keys("\x1b[<0;10;4M\x1b[<32;18;4M\x1b[<32;18;8M\x1b[<32;10;8M\x1b[<0;10;8m");
    terminal.until("one more", |terminal| count(terminal).filter(|&now| now == before + 1.0));
}

#[test]
fn each_colour_mode_uses_only_its_own_codes() {
    for (arguments, variable, wanted, unwanted) in [
        ("--colors truecolor", ("NO_COLOR", "1"), "8;2;", &[][..]),
        ("--colors 256", ("COLORTERM", "truecolor"), "8;5;", &["8;2;"][..]),
        ("--colors 16", ("A", "a"), "▀", &["8;2;", "8;5;"]),
        ("--colors 256 --glyphs quadrants", ("A", "a"), "▌", &[]),
        ("--colors 256", ("LANG", "C"), "8;5;", &["▀", "▄", "░", "▒"]),
        ("--fps 30", ("NO_COLOR", "1"), "::", &["8;2;", "8;5;", "0m", "7m", "▀"]),
    ] {
        let command = Emulator::command(binary("gardariki")).args(arguments.split(' ')).env(variable.0, variable.1);
        let terminal = Emulator::start(command, (80, 24), Kind::Xterm);
        terminal.until_text("Q quit");
        terminal.until(wanted, |terminal| {
            (contains(&terminal.seen().bytes, wanted) && variety(terminal) > 4).then_some(())
        });
        let seen = terminal.seen();
        assert!(unwanted.iter().all(|code| !contains(&seen.bytes, code)), "{arguments} {variable:?}");
    }
}

#[test]
fn every_view_survives_every_size() {
    let mut terminal = viewer(&["--glyphs", "sextants"], Kind::Xterm);
    for keys in ["", "i", "\t", "i", "h"] {
        terminal.keys(keys);
        for size in [(1, 1), (2, 5), (41, 1), (1, 30), (200, 50), (43, 4)] {
            let frames = terminal.frames();
            terminal.resize(size);
            terminal.until(&format!("a frame at {size:?}"), |terminal| (terminal.frames() > frames).then_some(()));
        }
    }
    terminal.resize((80, 24));
    terminal.until_text("Walk forward");
    terminal.keys("q");
    assert!(terminal.exit().success());
}

#[test]
fn a_saved_scene_is_reloaded_and_its_text_never_commands_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard\x1b]0;owned\x07.ron");
    let scene =
        |x: i32, y: i32| format!("(solids: [(shape: Box(99, 1, 99), at: (0, {y}, 0))], spawns: [(at: ({x}, 1, 0))])");
    fs::write(&path, scene(7, -1)).unwrap();
    let mut terminal = viewer(&[path.to_str().unwrap()], Kind::Xterm);
    terminal.keys("i");
    assert_eq!(position(&terminal)[0], 7.0);
    fs::write(&path, scene(-12, -5)).unwrap();
    terminal.until("a fall to the new floor", |terminal| (position(terminal)[1] < -3.0).then_some(()));
    assert_eq!(position(&terminal)[0], 7.0);
    terminal.keys("i");
    fs::write(&path, "(solids: [(shap\x1b]0;owned\x07").unwrap();
    terminal.until_text("shap");
    terminal.keys("q");
    assert!(terminal.exit().success());
    assert!(!contains(&terminal.seen().bytes, "\x1b]0;"));
}

#[test]
#[ignore = "needs the OpenArena packages"]
fn a_game_folder_opens_a_list_of_its_maps() {
    let terminal = Emulator::start(Emulator::command(binary("gardariki")).arg(openarena()), (80, 24), Kind::Xterm);
    terminal.until_text("aggressor");
    terminal.keys("oa_dm1\r");
    terminal.until_text("Q quit");
    terminal.keys("i");
    walk(&terminal);
    let before = position(&terminal);
    terminal.keys("moa_dm4\r");
    terminal.until("the other map", |terminal| ((position(terminal)[1] - before[1]).abs() > 1.0).then_some(()));
}

#[test]
#[ignore = "needs openssh-server and openssh-client"]
fn the_player_walks_through_a_real_sshd() {
    let (sshd, command) = (Sshd::start(None), format!("'{}'", binary("gardariki").display()));
    let mut terminal = Emulator::start(sshd.ssh("-t", &command), (80, 24), Kind::Xterm);
    terminal.until_text("Q quit");
    terminal.keys("i");
    walk(&terminal);
    terminal.resize((120, 40));
    terminal.until("the new size", |terminal| terminal.text().lines().nth(39)?.contains("Q quit").then_some(()));
    terminal.keys("q");
    assert!(terminal.exit().success() && terminal.is_as_found());

    let sshd = Sshd::start(None);
    let mut terminal = Emulator::start(sshd.ssh("-T", &command), (200, 24), Kind::Xterm);
    assert_eq!(terminal.exit().code(), Some(1));
    assert!(terminal.text().contains("ssh -t"), "{}", terminal.text());
}
