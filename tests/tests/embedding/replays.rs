//! `--record` and `--replay`, in `run` and over the link.

use std::{
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use gardariki_core::{
    controls::{Bindings, Key},
    link::{Link, Request, Role, Seat},
    save::{Replay, ReplayArgs},
    simulation::Simulation,
};
use gardariki_tests::{Xvfb, binary};

use crate::{
    damage::{sealed, value_of},
    play::{YARD, yard},
};

/// The exit code, the summary's hash, and standard error.
fn run(folder: &Path, arguments: &str) -> (i32, Option<String>, String) {
    let mut command = Command::new(binary("gardariki"));
    let output = command.current_dir(folder).arg("run").args(arguments.split(' ')).output().unwrap();
    let summary = serde_json::from_slice::<serde_json::Value>(&output.stdout).ok();
    let hash = summary.map(|summary| format!("{} after {}", summary["hash"], summary["ticks"]));
    (output.status.code().unwrap(), hash, String::from_utf8(output.stderr).unwrap())
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("yard.ron"), YARD).unwrap();
    folder
}

#[test]
fn run_records_and_replays() {
    let folder = folder();
    let (folder, read) = (folder.path(), || fs::read(folder.path().join("a.replay")).unwrap());
    fs::write(folder.join("walk"), "70 forward=1 yaw=30\n50 right=1 jump\n").unwrap();
    let recorded = run(folder, "yard.ron --script walk --wander 3 --chase --rate 90 --record a.replay");
    assert!(recorded.0 == 0 && recorded.1.as_ref().unwrap().ends_with("after 120"), "{recorded:?}");
    assert_eq!(run(folder, "yard.ron --replay a.replay --threads 1"), recorded);

    let fails = |arguments, code, reason: &str| {
        let (found, hash, error) = run(folder, arguments);
        assert!(found == code && hash.is_none() && error.contains(reason), "{arguments}: {found}, {error}");
    };
    fails("tumble --replay a.replay", 1, "a.replay: it was made on a different level: `yard.ron`");
    fails("yard.ron --replay walk", 1, "walk: it is not a Gardariki replay");
    fails("yard.ron --record absent/b.replay", 1, "cannot write absent/b.replay");
    fails("yard.ron --replay a.replay --script walk", 2, "cannot be used with");

    // The script's second line, which begins in tick 71, no longer jumps.
    let mut changed = read();
    let jump = changed.windows(6).rposition(|window| window == b"\xa4jump\xc3").unwrap();
    changed[jump + 5] = 0xc2;
    fs::write(folder.join("b.replay"), sealed(changed.clone())).unwrap();
    fails("yard.ron --replay b.replay", 1, "b.replay: the replay first differs at tick 71");

    let version = value_of(&changed, "simulation_version");
    changed[version] = 0;
    fs::write(folder.join("c.replay"), sealed(changed)).unwrap();
    let (code, hash, warning) = run(folder, "yard.ron --replay c.replay");
    assert!(
        code == 0 && hash.unwrap().ends_with("after 120") && warning.contains("tick 71, since a build"),
        "{warning}"
    );
}

#[test]
fn after_a_load_a_script_starts_at_its_top_and_the_saved_camera_stays() {
    let folder = folder();
    let folder = folder.path();
    let scene = r#"(solids: [(shape: Box(60, 1, 60))], cameras: [(), (name: "b", settings: (rig: FirstPerson))])"#;
    let scripts = [("first", "20 right=1\n"), ("second", "30 forward=1\n"), ("whole", "20 right=1\n30 forward=1\n")];
    scripts.into_iter().chain([("a.ron", scene)]).for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let hash = |arguments: &str| run(folder, arguments).1.unwrap().split(' ').next().unwrap().to_owned();
    hash("a.ron --camera b --script first --save a.save");
    assert_eq!(hash("a.ron --load a.save --script second --save b.save"), hash("a.ron --camera b --script whole"));
    hash("a.ron --load b.save --camera b --ticks 1");
    let (code, _, warning) = run(folder, "a.ron --load a.save --trusted --record a.replay --ticks 1");
    assert!(code == 0 && warning.contains("--trusted is ignored"), "{warning}");
}

#[test]
fn run_saves_and_loads_even_after_a_patch() {
    let folder = folder();
    let folder = folder.path();
    let hash = |arguments: &str| {
        let (code, summary, warnings) = run(folder, arguments);
        assert_eq!((code, warnings.as_str()), (0, ""), "{arguments}");
        summary.unwrap().split(' ').next().unwrap().to_owned()
    };
    let saved = hash("yard.ron --wander 2 --bots 1 --chase --rate 90 --ticks 70 --save a.save --record a.replay");
    assert_eq!(hash("yard.ron --load a.save --ticks 0"), saved);
    let whole = hash("yard.ron --wander 2 --bots 1 --chase --rate 90 --ticks 120 --record b.replay");
    assert_eq!(hash("yard.ron --load a.save --trusted --chase --ticks 50"), whole);
    assert_eq!(hash("yard.ron --load a.save --ticks 9 --record c.replay"), hash("yard.ron --replay c.replay"));
    assert!(run(folder, "tumble --load a.save").2.contains("a.save: it was made on a different level"));

    let patch =
        YARD.replace("at: (2, 0, 2)", "at: (2.01, 0, 2)").replace("triggers: [", "triggers: [(name: \"bell\"),");
    fs::write(folder.join("yard.ron"), patch).unwrap();
    let (code, _, warnings) = run(folder, "yard.ron --load a.save --ticks 5 --save b.save");
    assert!(
        code == 0 && warnings.contains("changed solids") && warnings.contains("added trigger `bell`"),
        "{warnings}"
    );
    hash("yard.ron --load b.save --ticks 5");
    let (code, summary, warnings) = run(folder, "yard.ron --replay a.replay");
    assert!(
        code == 0 && summary.unwrap().ends_with("after 70") && warnings.contains("the scene has changed"),
        "{warnings}"
    );
}

fn wait_for(seat: &mut Seat, mut done: impl FnMut(&mut Seat) -> bool) {
    let start = Instant::now();
    while !done(seat) {
        assert!(start.elapsed() < Duration::from_secs(30), "the seat shows {:?}", seat.hud());
        seat.client().wait(Duration::from_millis(20));
        seat.update(0.01, 1.5).unwrap();
    }
}

fn tick(seat: &Seat) -> u64 {
    seat.viewer().map_or(0, |viewer| viewer.frame().tick)
}

#[test]
fn two_players_over_the_link_are_recorded_and_watched_again() {
    let (folder, stage) = (folder(), yard());
    let (path, mut recording, mut replaying) =
        (folder.path().join("a.replay"), ReplayArgs::default(), ReplayArgs::default());
    (recording.record, replaying.replay) = (Some(path.clone()), Some(path.clone()));

    let link = Link::start_with(Simulation::new(&stage), &recording).unwrap();
    let mut seats = [(); 2].map(|()| Seat::new(link.client(), Bindings::default(), Role::Play));
    for (seat, until) in seats.iter_mut().zip([20, 40]) {
        seat.key(Key::Char('w'), true);
        wait_for(seat, |seat| {
            seat.look(2.0, 0.0);
            tick(seat) >= until
        });
    }
    let original = link.stop().unwrap();
    assert_eq!((original.frame().characters.len(), Replay::read(&path).unwrap().ticks()), (4, original.tick()));

    let link = Link::start_with(Simulation::new(&stage), &replaying).unwrap();
    let mut seat = Seat::new(link.client(), Bindings::default(), Role::Play);
    seat.client().send(Request::Speed(4.0)).unwrap();
    seat.key(Key::Char('s'), true);
    wait_for(&mut seat, |seat| seat.hud().iter().any(|line| line.contains("the replay has ended")));
    wait_for(&mut seat, |seat| tick(seat) == original.tick());
    assert_eq!(link.finish(), Ok(()));
}

#[test]
#[ignore = "needs xvfb and Mesa"]
fn the_window_records_and_replays() {
    let (folder, display) = (folder(), Xvfb::start(320, 240));
    for flag in ["--record", "--replay"] {
        let mut demo = display.command(binary("gardariki-demo"));
        demo.current_dir(folder.path()).args(["yard.ron", "--size", "320x240", "--frames", "20", flag, "a.replay"]);
        let output = demo.output().unwrap();
        assert!(output.status.success(), "{flag}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(Replay::read(folder.path().join("a.replay")).unwrap().ticks() > 0);
    assert_eq!(run(folder.path(), "yard.ron --replay a.replay").0, 0);
}
