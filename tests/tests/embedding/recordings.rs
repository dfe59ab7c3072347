//! No rollback, load or reload costs what was recorded.

use std::{
    fs,
    time::{Duration, Instant},
};

use gardariki_core::{
    bodies::Intent,
    link::{Hub, Link},
    math::Random,
    save::{Replay, ReplayArgs, Save},
    simulation::{Command, Event, Simulation},
};

use crate::play::{play, played, yard};

fn walk(right: f32) -> Command {
    Command::Intent { id: Simulation::PLAYER, intent: Intent::moving(1.0, right) }
}

/// Its length, and the hash at its end.
fn replayed(replay: Replay) -> (u64, u64) {
    let (ticks, mut simulation) = (replay.ticks(), Simulation::new(&yard()));
    let mut playback = replay.play(&mut simulation).unwrap();
    while playback.step(&mut simulation) {}
    assert_eq!(playback.divergence(), None);
    (ticks, simulation.hash())
}

fn wait_until(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_game_that_rolls_back_records_its_match() {
    let (mut simulation, mut random) = (played(&yard(), 40), Random::new(1));
    let before = simulation.checkpoint();
    simulation.start_recording();
    play(&mut simulation, 9);
    simulation.restore(&before).unwrap();
    for _ in 0..40 {
        // A command before the checkpoint belongs to the run, and one after it does not.
        simulation.apply(&walk(random.between(-1.0, 1.0))).unwrap();
        let checkpoint = simulation.checkpoint();
        (0..random.below(6)).for_each(|_| simulation.step(&[walk(random.between(-1.0, 1.0))]));
        simulation.apply(&walk(0.5)).unwrap();
        simulation.restore(&checkpoint).unwrap();
        assert!(simulation.events().is_empty() && simulation.is_recording());
        play(&mut simulation, 4);
    }
    assert_eq!(replayed(Replay::of(&simulation).unwrap()), (160, simulation.hash()));

    let last = simulation.checkpoint();
    simulation.restore(&before).unwrap();
    assert_eq!(Replay::of(&simulation).unwrap().ticks(), 0);
    simulation.restore(&last).unwrap();
    play(&mut simulation, 1);
    assert_eq!(replayed(Replay::of(&simulation).unwrap()), (161, simulation.hash()));
}

#[test]
fn any_other_restore_or_load_keeps_the_recording_and_raises_an_event() {
    for case in ["earlier", "another branch", "load"] {
        let mut simulation = Simulation::new(&yard());
        let earlier = simulation.checkpoint();
        play(&mut simulation, 5);
        simulation.start_recording();
        let (start, save) = (simulation.checkpoint(), Save::of(&simulation).unwrap());
        (0..10).for_each(|_| simulation.step(&[walk(1.0)]));
        let branch = simulation.checkpoint();
        simulation.restore(&start).unwrap();
        play(&mut simulation, 20);
        let hash = simulation.hash();
        match case {
            "earlier" => simulation.restore(&earlier).unwrap(),
            "another branch" => simulation.restore(&branch).unwrap(),
            _ => save.load(&mut simulation).unwrap(),
        }
        for count in [1, 1, 0] {
            let told = simulation.events().iter().filter(|event| **event == Event::RecordingEnded { ticks: 20 });
            assert_eq!(told.count(), count, "{case}");
            simulation.step(&[]);
        }
        simulation.restore(&start).unwrap();
        assert_eq!((replayed(Replay::of(&simulation).unwrap()), simulation.is_recording()), ((20, hash), false));
    }
}

#[test]
fn a_growing_file_follows_rollbacks_and_a_load_goes_on_in_the_next() {
    let (folder, mut files, mut simulation) =
        (tempfile::tempdir().unwrap(), ReplayArgs::default(), Simulation::new(&yard()));
    let read = |name: &str| Replay::read(folder.path().join(name));
    files.record = Some(folder.path().join("a.replay"));
    files.begin(&mut simulation).unwrap();
    play(&mut simulation, 10);
    let (checkpoint, save) = (simulation.checkpoint(), Save::of(&simulation).unwrap());
    for ticks in [30, 15] {
        simulation.restore(&checkpoint).unwrap();
        (10..ticks).for_each(|_| simulation.step(&[walk(ticks as f32 / 30.0)]));
        wait_until(|| read("a.replay").is_ok_and(|replay| replay.ticks() == ticks));
        assert_eq!(replayed(read("a.replay").unwrap()), (ticks, simulation.hash()));
    }
    save.load(&mut simulation).unwrap();
    assert_eq!(files.keep_recording(&mut simulation), Ok(Some(folder.path().join("a.2.replay"))));
    play(&mut simulation, 3);
    files.finish(&simulation, None).unwrap();
    assert_eq!(read("a.replay").unwrap().ticks(), 15);
    assert_eq!(replayed(read("a.2.replay").unwrap()), (3, simulation.hash()));
}

#[test]
fn a_reload_keeps_the_file_and_goes_on_in_the_next_free_one() {
    let (folder, mut files) = (tempfile::tempdir().unwrap(), ReplayArgs::default());
    let path = |name: &str| folder.path().join(name);
    fs::write(path("a.3.replay"), "of another day").unwrap();
    files.record = Some(path("a.replay"));
    let link = Link::start_with(Simulation::new(&yard()), &files).unwrap();
    let names = ["a.replay", "a.2.replay", "a.4.replay"];
    for name in names {
        if name != names[0] {
            link.reload(Simulation::new(&yard()));
        }
        wait_until(|| Replay::read(path(name)).is_ok_and(|replay| replay.ticks() > 0));
    }
    link.finish().unwrap();
    assert!(names.iter().all(|name| replayed(Replay::read(path(name)).unwrap()).0 > 0));
    assert_eq!(fs::read(path("a.3.replay")).unwrap(), b"of another day");
}

#[test]
fn a_hub_hands_over_the_recording_of_a_simulation_that_it_replaces() {
    let (mut hub, mut simulation) = (Hub::new(), Simulation::new(&yard()));
    simulation.start_recording();
    (0..8).for_each(|_| _ = hub.step(&mut simulation, &[walk(0.0)]));
    let hash = simulation.hash();
    hub.handle().replace(Simulation::new(&yard()));
    hub.step(&mut simulation, &[]);
    assert_eq!(Vec::from_iter(hub.handle().take_recordings().into_iter().map(replayed)), [(8, hash)]);
    assert_eq!(replayed(Replay::of(&simulation).unwrap()), (1, simulation.hash()));
}
