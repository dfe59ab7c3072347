//! Resting and batches change no result.

use gardariki_core::{
    bodies::{Character, Intent},
    collision::{Id, Layers, Query, Shape, Sweep},
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::{Gaze, Random},
    scene::Stage,
    simulation::{Command, Simulation, SweepRequest},
};

fn yard() -> Stage {
    let scene = b"(
        solids: [(shape: Box(40, 1, 40), at: (0, -1, 0)), (shape: Ramp(4, 1, 4), at: (9, 0, 9))],
        characters: [(at: (-6, 0, 0)), (at: (9, 1, 9)), (at: (0, 0, -8)), (at: (4, 0, 0), wander: 1), (at: (0, 0, 8))],
        movers: [
            (at: (-6, 0, 9), solids: [(shape: Box(3, 2, 1))], motion: Bob(travel: (0, 0, 10), period: 9)),
            (at: (9, 0, 8), solids: [(shape: Box(2, 3, 2), layers: [\"water\"])], motion: Bob(travel: (-10, 0, 0), period: 20)),
        ],
    )";
    Stage::from_ron("yard", scene, GameFiles::default()).unwrap()
}

#[test]
fn an_idle_character_goes_on_as_one_whose_every_tick_is_worked_out() {
    let stage = yard();
    let (mut resting, mut random, mut stood) = (Simulation::new(&stage), Random::new(1), 0);
    for tick in 0..900 {
        let id = Id(resting.frame().characters[random.below(6)].id.0);
        let commands = match (tick % 25, random.below(5)) {
            (0, 0) => vec![Command::Look { id, gaze: Gaze { yaw: -0.0, pitch: 9.0 } }],
            (0, 1) => vec![Command::Intent { id, intent: Intent::default().with_crouch(tick % 50 == 0) }],
            (0, 2) => vec![Command::Launch { id, velocity: Vec3::Y }],
            (0, 3) => vec![Command::TickRate(random.between(50.0, 70.0))],
            _ => Vec::new(),
        };
        // A new simulation remembers no rest.
        let (mut fresh, before) = (Simulation::new(&stage), resting.get::<Character>(id));
        fresh.restore(&resting.checkpoint()).unwrap();
        fresh.step(&commands);
        resting.step(&commands);
        assert_eq!((resting.hash(), resting.events()), (fresh.hash(), fresh.events()), "tick {tick}");
        stood += usize::from(before == resting.get::<Character>(id));
    }
    assert!((300..850).contains(&stood), "{stood} ticks changed nothing");
}

#[test]
fn a_batch_answers_as_single_sweeps_do_on_any_number_of_threads() {
    let (mut simulation, mut random) = (Simulation::new(&yard()), Random::new(2));
    simulation.step(&[]);
    let request = |index: usize| {
        let [from, motion] =
            [(); 2].map(|()| vec3(random.between(-12.0, 12.0), random.between(-2.0, 3.0), random.between(-12.0, 12.0)));
        SweepRequest::new(
            [Shape::POINT, Shape::Capsule { radius: 0.3, half_height: 0.9 }][index % 2],
            from,
            motion,
            Layers::ALL,
        )
    };
    let requests: Vec<_> = (0..3001).map(request).collect();
    let one_by_one: Vec<_> =
        requests.iter().map(|one| simulation.space().sweep(one.shape, one.from, one.motion, one.filter)).collect();
    assert!(one_by_one.iter().filter(|sweep| matches!(sweep, Sweep::Hit(_))).count() > 300);
    for threads in [1, 3] {
        let mut answers = vec![Sweep::Clear; 5000];
        simulation.set_threads(threads);
        simulation.sweep_many(&requests, &mut answers);
        assert_eq!(answers, one_by_one);
    }
}
