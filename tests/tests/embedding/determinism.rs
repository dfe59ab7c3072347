//! Twin, rolled-back and reloaded runs give the same bits.

use gardariki_core::{
    bodies::{Character, RigidBody},
    save::Save,
    scene::{Source, Stage},
    simulation::{Command, Simulation},
};

use crate::play::{commands, map, play, played, town, yard};

fn reloaded(simulation: &Simulation) -> Simulation {
    let (bytes, mut fresh) = (Save::of(simulation).unwrap().to_bytes().unwrap(), Simulation::new(simulation.stage()));
    Save::from_bytes(&bytes).unwrap().trusted().load(&mut fresh).unwrap();
    fresh
}

/// The twin has two threads, and keeps running ahead and rolling back. The third run keeps going through a file.
fn assert_runs_agree(stage: &Stage, crowd: &[Command], ticks: u64) {
    let mut runs = [(); 3].map(|()| Simulation::new(stage));
    runs.iter_mut().for_each(|run| run.step(crowd));
    let [original, twin, stored] = &mut runs;
    twin.set_threads(2);
    for tick in 1..=ticks {
        if tick % 97 == 0 {
            let checkpoint = twin.checkpoint();
            twin.step(&[Command::Remove { id: Simulation::PLAYER }, Command::AddWanderers { count: 2, seed: tick }]);
            play(twin, 3);
            twin.restore(&checkpoint).unwrap();
        }
        if tick % 421 == 21 {
            *stored = reloaded(stored);
            assert_eq!(original.first_unsaved(), None, "a component is missing from the list in simulation/kinds.rs");
        }
        let commands = commands(original);
        [&mut *original, twin, stored].into_iter().for_each(|run| run.step(&commands));
        let expected = (original.hash(), original.events());
        assert_eq!((twin.hash(), twin.events()), expected, "{}: the twin differs at tick {tick}", stage.name());
        assert_eq!(
            (stored.hash(), stored.events()),
            expected,
            "{}: the saved run differs at tick {tick}",
            stage.name()
        );
    }
    assert!(original.frame() == stored.frame() && original.frame() == twin.frame());
}

const FEW: [Command; 2] = [Command::AddWanderers { count: 6, seed: 3 }, Command::AddBots { count: 3, seed: 4 }];

#[test]
fn runs_agree_for_ten_thousand_ticks_on_the_town() {
    assert_runs_agree(&town(), &FEW, 10_000);
}

#[test]
#[ignore = "needs openarena-data"]
fn runs_agree_for_ten_thousand_ticks_on_three_maps() {
    ["oa_dm1", "oa_dm5", "oa_shine"].into_iter().for_each(|name| assert_runs_agree(&map(name), &FEW, 10_000));
}

#[test]
fn runs_agree_with_a_crowd_large_enough_to_share_between_threads() {
    assert_runs_agree(&yard(), &[Command::AddWanderers { count: 2100, seed: 1 }], 200);
}

#[test]
fn runs_agree_on_every_built_in_scene() {
    for (name, _) in &gardariki_scenes::ALL[1..] {
        assert_runs_agree(&Source::new(name, None).open(gardariki_scenes::ALL).unwrap(), &[], 500);
    }
}

#[test]
#[ignore = "needs openarena-data"]
fn a_save_of_every_map_loads() {
    let files = gardariki_core::formats::GameFiles::open(gardariki_tests::openarena()).unwrap();
    for name in files.maps() {
        let level = gardariki_core::level::Level::from_map(files.read_map(&name).unwrap()).unwrap();
        let simulation = played(&Stage::from_level(&name, level, files.clone()).unwrap(), 30);
        assert_eq!(reloaded(&simulation).hash(), simulation.hash(), "{name}");
    }
}

#[test]
fn a_save_made_between_commands_goes_on_alike() {
    let mut original = played(&yard(), 20);
    commands(&original).iter().for_each(|add_solid| _ = original.apply(add_solid).unwrap());
    let mut stored = reloaded(&original);
    for spawn in original.stage().clone().spawns() {
        let onto_it = [Command::Teleport { id: Simulation::PLAYER, to: *spawn }];
        [&mut original, &mut stored].into_iter().for_each(|run| _ = run.apply(&onto_it[0]));
        assert_eq!(stored.hash(), original.hash());
    }
}

#[test]
fn the_hash_sees_one_bit() {
    let mut simulation = played(&yard(), 5);
    let (before, player) = (simulation.hash(), simulation.entity(Simulation::PLAYER).unwrap());
    let centre = &mut simulation.world_mut().query_one_mut::<&mut Character>(player).unwrap().centre;
    centre.x = centre.x.next_up();
    assert_ne!(simulation.hash(), before);
}

#[test]
fn bodies_come_to_rest_alike_without_the_solvers_state() {
    let mut original = played(&yard(), 10);
    let mut rebuilt = Simulation::new(original.stage());
    Save::of(&original).unwrap().without_solver().load(&mut rebuilt).unwrap();
    let id = original.find("crate").unwrap();
    let [one, other] = [&mut original, &mut rebuilt].map(|run| {
        (0..30).for_each(|_| run.step(&[]));
        assert!(run.get::<RigidBody>(id).is_some());
        run.get::<gardariki_core::math::Pose>(id).unwrap().position
    });
    assert!(one.distance(other) < 0.05 && one.y < 0.5, "{one} and {other}");
}

#[test]
fn a_checkpoint_of_another_stage_is_refused() {
    let (mut simulation, other) = (played(&yard(), 3), played(&yard(), 1));
    assert!(simulation.restore(&other.checkpoint()).is_err());
    assert_eq!(simulation.tick(), 3);
}
