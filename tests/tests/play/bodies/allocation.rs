//! A steady tick allocates nothing.

use gardariki_core::{
    formats::GameFiles,
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

use crate::counting::ALLOCATIONS;

const SCENE: &str = r#"(
    spawns: [(at: (0, 0, 0)), (at: (4, 0, 4))],
    characters: [(wander: 1), (wander: 2, settings: (hull: Box)), (wander: 3, settings: (probes: Fitted)), (wander: 4)],
    solids: [
        (shape: Box(24, 1, 24), at: (0, -1, 0)),
        (shape: Stairs(size: (4, 1, 2)), at: (-4, 0, 0), yaw: 20),
        (shape: Box(4, 2, 4), at: (6, 0, -6), layers: ["water"]),
    ],
    movers: [
        (at: (0, 0, -4), solids: [(shape: Box(5, 1, 0.5))], motion: Spin(speed: 40)),
        (name: "door", at: (4, 0, 0), solids: [()], motion: Slide(travel: (0, 2, 0), wait: 0.2), starts: WhenNear(0.5)),
    ],
    triggers: [(at: (-4, 0, 6), size: (2, 1, 2), effect: Throw(to: [(0, 5, 0)]), targets: ["door"], delay: 0.2)],
)"#;

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut simulation = Simulation::new(&Stage::from_ron("yard", SCENE.as_bytes(), GameFiles::default()).unwrap());
    simulation.step(&[Command::AddWanderers { count: 100, seed: 1 }]);
    // Lists grow to the size of the busiest tick so far, and are then kept.
    (0..1500).for_each(|_| simulation.step(&[]));
    let (before, mut respawns) = (ALLOCATIONS.get(), 0);
    for _ in 0..1000 {
        simulation.step(&[]);
        respawns += simulation.events().iter().filter(|event| matches!(event, Event::Respawned { .. })).count();
    }
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert!(before > 0 && respawns > 10, "the allocator is not counting, or nothing happened");
}

#[test]
fn nor_does_one_with_roaming_bots() {
    let scene = "(bots: 40, solids: [(shape: Box(30, 1, 30), at: (0, -1, 0)), (shape: Box(1, 4, 16))], spawns: [(at: (9, 0, 0))])";
    let mut simulation = Simulation::new(&Stage::from_ron("yard", scene.as_bytes(), GameFiles::default()).unwrap());
    (0..3000).for_each(|_| simulation.step(&[]));
    let before = ALLOCATIONS.get();
    (0..600).for_each(|_| simulation.step(&[]));
    assert_eq!(ALLOCATIONS.get() - before, 0);
}
