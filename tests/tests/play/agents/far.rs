//! Long ways, over chunks and wide levels.

use gardariki_core::{
    agents::{Activity, Goal, Mind, MindSettings},
    bodies::Character,
    collision::{Id, Mesh},
    formats::GameFiles,
    glam::{Vec2, Vec3, vec3},
    level::{Form, Solid, Spawn},
    math::{Pose, Random},
    save::Save,
    scene::{Look, Stage},
    simulation::{Chunk, Command, Event, Simulation},
};

use super::journey::travel;

const PLAYER: Id = Simulation::PLAYER;

fn stage(scene: &str) -> Stage {
    Stage::from_ron("far", scene.as_bytes(), GameFiles::default()).unwrap()
}

fn add(simulation: &mut Simulation, chunk: Chunk, at: Vec3) {
    simulation.apply(&Command::AddChunk { chunk, pose: Pose::at(at), look: Look::Hidden }).unwrap();
}

fn send(simulation: &mut Simulation, from: Vec3, goal: Goal) {
    let mind = Some(Box::new(MindSettings::new(goal)));
    simulation.step(&[Command::Teleport { id: PLAYER, to: Spawn::new(from, 0.0) }, Command::Mind { id: PLAYER, mind }]);
}

/// Where the player's centre is when it says that it has arrived, which must be within so many seconds.
#[track_caller]
fn arrival(simulation: &mut Simulation, seconds: u32) -> Vec3 {
    let centre = |simulation: &Simulation| simulation.get::<Character>(PLAYER).unwrap().centre;
    for _ in 0..seconds * 60 {
        let before = centre(simulation);
        simulation.step(&[]);
        assert!(!simulation.events().contains(&Event::Respawned { id: PLAYER }), "it died at {before}");
        if simulation.events().contains(&Event::Arrived { id: PLAYER }) {
            return centre(simulation);
        }
    }
    panic!("it is {:?} at {}", simulation.get::<Mind>(PLAYER).unwrap().activity(), centre(simulation))
}

/// A floor of 200 m as a chunk, with walls and pools on it, each a size and a place.
fn field(walls: &[([f32; 2], [f32; 2])], lava: &[([f32; 2], [f32; 2])]) -> Simulation {
    let block =
        |&([width, depth], [x, z]): &([f32; 2], [f32; 2])| Solid::new(Form::Box(width, 3.0, depth), [x, 0.0, z]);
    let mut solids: Vec<Solid> = walls.iter().chain(lava).map(block).collect();
    solids[walls.len()..].iter_mut().for_each(|pool| pool.layers = gardariki_core::collision::Layers::LAVA);
    solids.push(Solid::new(Form::Box(200.0, 1.0, 200.0), [0.0, -1.0, 0.0]));
    let mut simulation = Simulation::new(&stage("()"));
    add(&mut simulation, Chunk::new("field", Solid::collider(&solids).unwrap()).unwrap(), Vec3::ZERO);
    simulation
}

#[test]
fn on_a_chunk_it_gets_round_walls_out_of_traps_and_past_lava() {
    let wall = [([1.0, 30.0], [10.0, 3.0])];
    let trap = [([1.0, 20.0], [12.0, 0.0]), ([16.0, 1.0], [4.0, 10.0]), ([16.0, 1.0], [4.0, -10.0])];
    let posts: Vec<_> =
        (0..40).map(|n| ([0.4, 0.4], [4.0 + (n % 8) as f32 * 2.9, (n / 8) as f32 * 3.1 - 6.0])).collect();
    // One way round leads to the edge of the world.
    let long = [([1.0, 120.0], [10.0, -40.0])];
    for (walls, lava, seconds) in
        [(&wall[..], &[][..], 20), (&trap, &[], 25), (&posts, &[], 15), (&[], &wall, 20), (&long, &[], 90)]
    {
        for z in [-2.0, 0.3, 4.0] {
            let (mut simulation, goal) = (field(walls, lava), vec3(30.0, 0.0, 0.0));
            send(&mut simulation, vec3(0.0, 0.0, z), Goal::GoTo(goal));
            assert!(arrival(&mut simulation, seconds).with_y(0.0).distance(goal) < 1.0);
        }
    }
}

#[test]
fn it_roams_over_chunks() {
    let mut simulation = field(&[], &[]);
    send(&mut simulation, Vec3::ZERO, Goal::Roam);
    assert!(arrival(&mut simulation, 20).length() > 20.0);
}

/// Hills with cliffs among them, from x = 0 for `metres`.
fn cross_terrain(metres: usize, seed: u64) {
    let (columns, mut random) = (metres / 2 + 21, Random::new(seed));
    let crags: Vec<(Vec2, f32)> = (0..metres / 12)
        .map(|_| {
            (
                Vec2::new(random.between(45.0, metres as f32 - 5.0), random.between(60.0, 180.0)),
                random.between(3.0, 14.0),
            )
        })
        .collect();
    let height = |index: usize| {
        let at = Vec2::new((index % columns) as f32, (index / columns) as f32) * 2.0;
        let crag = crags.iter().map(|(middle, radius)| (radius - middle.distance(at)) * 3.0).fold(0.0, f32::max);
        6.0 * (at.x * 0.05).sin() * (at.y * 0.04).cos() + (at.x * 0.21 + at.y * 0.17).sin() + crag
    };
    let mesh = Mesh::height_field(columns, (0..columns * 121).map(height).collect(), Vec2::splat(2.0)).unwrap();
    let (mut simulation, goal) = (Simulation::new(&stage("()")), vec3(metres as f32 + 20.0, 20.0, 120.0));
    add(&mut simulation, Chunk::from_mesh("hills", mesh).unwrap(), Vec3::ZERO);
    send(&mut simulation, vec3(20.0, 8.0, 120.0), Goal::GoTo(goal));
    assert!((arrival(&mut simulation, metres as u32 / 2) - goal).with_y(0.0).length() < 1.0);
}

#[test]
fn it_crosses_two_kilometres_of_terrain() {
    cross_terrain(2000, 1);
}

/// Three walls with a gap at one end each make a long way round.
#[test]
fn on_large_routes_it_arrives_and_a_crowd_goes_on_alike_after_a_load() {
    let stage = stage(
        "(spawns: [(at: (-50, 0, -50))], solids: [(shape: Box(110, 1, 110), at: (0, -1, 0)),
          (shape: Box(1, 4, 95), at: (-25, 0, -7.5), copies: 2, spacing: (50, 0, 0)),
          (shape: Box(1, 4, 95), at: (0, 0, 7.5)), (shape: Box(6, 4, 6), at: (45, 0, 45))])",
    );
    // The shortest way is 380 m, which takes 76 s.
    let seconds = travel(&stage, stage.spawns()[0], vec3(50.0, 0.0, -50.0)).unwrap();
    assert!(seconds < 95.0, "{seconds}");

    let (mut simulation, mut other) = (Simulation::new(&stage), Simulation::new(&stage));
    send(&mut simulation, Vec3::X * 10.0, Goal::GoTo(vec3(45.0, 4.0, 45.0)));
    simulation.step(&[Command::AddBots { count: 30, seed: 1 }]);
    (0..2).for_each(|_| simulation.step(&[]));
    let is_moving = |seen: &&gardariki_core::simulation::CharacterFrame| !seen.way_ahead.is_empty();
    assert!(simulation.frame().characters.iter().filter(is_moving).count() < 15, "they take turns to plan");
    Save::of(&simulation).unwrap().load(&mut other).unwrap();
    (0..240).for_each(|_| [&mut simulation, &mut other].into_iter().for_each(|own| own.step(&[])));
    assert_eq!(other.first_difference(&simulation), None);
    assert!(simulation.frame().characters.iter().filter(is_moving).count() >= 26);
    assert_eq!(simulation.get::<Mind>(PLAYER).unwrap().activity(), Activity::NoRoute);
}
