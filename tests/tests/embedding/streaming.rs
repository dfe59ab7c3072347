//! Chunks, moving the origin, and a host's own ground.

use std::sync::{Arc, Mutex};

use gardariki_core::{
    bodies::{Character, CharacterSettings, Intent},
    cameras::{Camera, Fixed, Rig},
    collision::{Filter, Id, Layers, Mesh, Query, Shape, SolidId, StaticSet, Sweep},
    formats::GameFiles,
    glam::{DVec3, Vec2, Vec3, vec3},
    level::{Form, Level, Solid, Spawn},
    math::{Gaze, Pose},
    save::{Replay, Save},
    scene::{Look, Stage},
    simulation::{Chunk, Command, Event, Life, Phase, Simulation},
    view::{ViewInput, Viewer},
};

const PLAYER: Id = Simulation::PLAYER;
const SIDE: usize = 16;

fn stage(scene: &str) -> Stage {
    Stage::from_ron("void", scene.as_bytes(), GameFiles::default()).unwrap()
}

/// Rolling ground with a sample for each metre, from the corner `[x, z]`.
fn ground([x, z]: [usize; 2], side: usize) -> Chunk {
    let height = |x: usize, z: usize| 0.6 * (x as f32 * 0.4).sin() + 0.5 * (z as f32 * 0.3).cos() - 2.0;
    let heights = (z..=z + side).flat_map(|z| (x..=x + side).map(move |x| height(x, z))).collect();
    Chunk::from_mesh(&format!("{x} {z} {side}"), Mesh::height_field(side + 1, heights, Vec2::ONE).unwrap()).unwrap()
}

fn by_name(name: &str) -> Option<Chunk> {
    let numbers: Vec<usize> = name.split(' ').map(|word| word.parse().unwrap()).collect();
    Some(ground([numbers[0], numbers[1]], numbers[2]))
}

fn add([x, z]: [usize; 2], side: usize) -> Command {
    let pose = Pose::at([x as f32, 0.0, z as f32]);
    Command::AddChunk { chunk: ground([x, z], side), pose, look: Look::Plain([90, 150, 80]) }
}

fn quarters() -> Vec<Command> {
    [[0, 0], [SIDE, 0], [0, SIDE], [SIDE, SIDE]].map(|corner| add(corner, SIDE)).to_vec()
}

fn set_off(simulation: &mut Simulation, from: Vec3, yaw: f32) {
    simulation.step(&[Command::Teleport { id: PLAYER, to: Spawn::new(from, yaw) }]);
    (0..40).for_each(|_| simulation.step(&[]));
    simulation.step(&[Command::Intent { id: PLAYER, intent: Intent::moving(1.0, 0.0) }]);
}

fn centre(simulation: &Simulation) -> Vec3 {
    simulation.get::<Character>(PLAYER).unwrap().centre
}

#[test]
fn a_walk_over_borders_is_the_walk_over_one_whole_chunk() {
    let walks = [([6.0, 6.0], -135.0), ([16.0, 4.0], 180.0), ([4.0, 15.9], -91.0), ([27.0, 20.0], 70.0)];
    for (hull, ([x, z], yaw)) in ["Capsule", "Box"].into_iter().flat_map(|hull| walks.map(|walk| (hull, walk))) {
        let stage = stage(&format!("(player: (settings: (hull: {hull})))"));
        let [whole, cut] = [vec![add([0, 0], 2 * SIDE)], quarters()].map(|chunks| {
            let mut simulation = Simulation::new(&stage);
            simulation.step(&chunks);
            set_off(&mut simulation, vec3(x, -0.5, z), yaw);
            for _ in 0..240 {
                simulation.step(&[]);
                let bump = |event: &&Event| !matches!(event, Event::Stepped { .. });
                assert_eq!(simulation.events().iter().find(bump), None, "a {hull} from {x}, {z}");
            }
            centre(&simulation)
        });
        assert!(whole.distance(cut) < 0.05 && cut.distance(vec3(x, 0.0, z)) > 15.0, "{hull}: {whole} and {cut}");
    }
}

#[test]
fn a_save_names_its_chunks() {
    let (stage, id) = (stage("()"), Id(2));
    let mut simulation = Simulation::new(&stage);
    simulation.step(&[add([0, 0], 256)]);
    set_off(&mut simulation, vec3(20.0, 0.0, 20.0), -120.0);
    let bytes = Save::of(&simulation).unwrap().to_bytes().unwrap();
    assert!(bytes.len() < 8000, "{}", bytes.len());

    let (save, mut other) = (Save::from_bytes(&bytes).unwrap(), Simulation::new(&stage));
    assert!(save.load(&mut other).unwrap_err().to_string().contains("the chunk `0 0 256` is needed"));
    let flat = || Chunk::from_mesh("0 0 256", Mesh::height_field(2, vec![-50.0; 4], Vec2::splat(64.0)).ok()?).ok();
    let mut patched = Simulation::new(&stage);
    patched.supply_chunks(move |_| flat());
    save.load(&mut patched).unwrap();
    assert_eq!(patched.scene_changes()[0].to_string(), "changed chunk `0 0 256` (shape)");
    assert_eq!(patched.get::<gardariki_core::simulation::Obstacle>(id).unwrap().chunk(), flat().as_ref());
    other.supply_chunks(|_| Some(ground([1, 0], 4)));
    assert!(save.load(&mut other).unwrap_err().to_string().contains("`0 0 256` has another shape"));
    assert_eq!(other.tick(), 0);
    other.supply_chunks(by_name);
    save.load(&mut other).unwrap();
    save.load(&mut simulation).expect("a chunk that is there needs no supplier");

    let checkpoint = simulation.checkpoint();
    simulation.step(&[Command::Remove { id }]);
    simulation.restore(&checkpoint).unwrap();
    (0..60).for_each(|_| [&mut simulation, &mut other].into_iter().for_each(|own| own.step(&[])));
    assert_eq!(other.hash(), simulation.hash());
    assert_eq!(other.get::<Character>(PLAYER).unwrap().floor.unwrap().solid, SolidId::Entity(id));
}

/// One of everything that knows a place, on four chunks.
fn busy(stage: &Stage) -> Simulation {
    let mut simulation = Simulation::new(stage);
    simulation.step(&quarters());
    for command in [
        "AddBody(shape: Box(1, 1, 1), at: (25, 0, 5))",
        "AddBody(shape: Sphere(0.5), at: (25, 0, 25), planar: true)",
        "AddBody(shape: Box(1, 1, 1), at: (20, 4, 5))",
        "AddJoint(kind: Hinge, body: (8), at: (21, 4, 5), axis: (0, 0, 1))",
        "Gravity(Towards(16, -9000, 16))",
        "AddMover(at: (5, 2, 25), solids: [()], motion: Bob(travel: (0, 1, 0), period: 3))",
        "AddTrigger(at: (12, -4, 12), size: (2, 6, 2), effect: Teleport(to: [(at: (8, 0, 20), yaw: -90)]))",
        "AddCamera(target: (0), settings: (rig: Fixed(at: (3, 4, 3))))",
        "AddCamera(target: (0), settings: (rig: Rail(points: [(0, 5, 0), (30, 5, 30)]), lag: Inertia(seconds: 1)))",
        "AddCamera(target: (0), settings: (lag: Inertia(seconds: 0.5)))",
    ] {
        simulation.apply(&command.parse().unwrap()).unwrap();
    }
    set_off(&mut simulation, vec3(6.0, -0.5, 6.0), -135.0);
    simulation
}

fn places(simulation: &Simulation) -> Vec<DVec3> {
    let frame = simulation.frame();
    let characters = frame.characters.iter().flat_map(|seen| [seen.feet, seen.feet_before]);
    let solids = frame.solids.iter().flat_map(|solid| [solid.pose.position, solid.pose_before.position]);
    let cameras = frame.cameras.iter().map(|seen| seen.camera.shot().pose.eye);
    characters.chain(solids).chain(cameras).map(|place| place.as_dvec3() + simulation.origin()).collect()
}

#[test]
fn moving_the_origin_moves_nothing_in_the_world() {
    let stage = stage("()");
    let (mut still, mut moved, mut teleports) = (busy(&stage), busy(&stage), 0);
    moved.start_recording();
    still.apply(&Command::RebuildSolver).unwrap();
    let mut viewer = Viewer::new(stage.clone(), moved.frame());
    viewer.turn(Gaze { yaw: 10.0, pitch: 0.0 });
    for tick in 0..200 {
        let to = if tick % 40 == 10 { vec3(64.0, 32.0, -128.0) } else { vec3(-64.0, -32.0, 96.0) };
        still.step(&[Command::RebuildSolver][..usize::from(tick % 20 == 10)]);
        moved.step(&[Command::MoveOrigin { to }][..usize::from(tick % 20 == 10)]);
        assert_eq!(moved.events().first() == Some(&Event::OriginMoved { to }), tick % 20 == 10);
        teleports += moved.events().iter().filter(|event| matches!(event, Event::Teleported { .. })).count();
        for (index, (one, other)) in places(&still).into_iter().zip(places(&moved)).enumerate() {
            assert!(one.distance(other) < 0.03, "place {index} at tick {tick}: {one} and {other}");
        }
        viewer.push(moved.frame());
        viewer.update(1.0 / 60.0, &ViewInput::new(1.5));
        assert!(viewer.pose().eye.distance(centre(&moved)) < 6.0);
    }
    assert_eq!((teleports, moved.origin()), (1, DVec3::new(0.0, 0.0, -160.0)));
    let drawn = viewer.draw_list().meshes.iter().filter(|draw| draw.mesh.indices().len() >= 6 * SIDE * SIDE);
    assert!(drawn.filter(|draw| draw.colour == [90, 150, 80, 255]).count() == 4);

    let mut other = Simulation::new(&stage);
    other.supply_chunks(by_name);
    let replay = Replay::from_bytes(&Replay::of(&moved).unwrap().to_bytes().unwrap()).unwrap();
    let mut playback = replay.play(&mut other).unwrap();
    while playback.step(&mut other) {}
    assert_eq!((playback.divergence(), other.origin()), (None, moved.origin()));
}

#[test]
fn systems_hear_once_of_what_is_applied_between_ticks_as_in_a_replay() {
    let stage = stage("()");
    let [mut simulation, mut other] = [(); 2].map(|()| {
        let mut simulation = Simulation::new(&stage);
        simulation.add_system(Phase::Start, |simulation| {
            let moves = simulation.events().iter().filter(|event| matches!(event, Event::OriginMoved { .. })).count();
            let health = simulation.get::<Life>(PLAYER).unwrap().health - moves as f32;
            simulation.apply(&Command::Health { id: PLAYER, health }).unwrap();
        });
        simulation
    });
    simulation.apply(&Command::MoveOrigin { to: Vec3::X * 64.0 }).unwrap();
    simulation.start_recording();
    simulation.apply(&Command::MoveOrigin { to: Vec3::X * 64.0 }).unwrap();
    let checkpoint = simulation.checkpoint();
    for _ in 0..2 {
        simulation.restore(&checkpoint).unwrap();
        (0..3).for_each(|_| simulation.step(&[]));
        assert_eq!(simulation.get::<Life>(PLAYER).unwrap().health, 98.0);
    }
    let mut playback = Replay::of(&simulation).unwrap().play(&mut other).unwrap();
    while playback.step(&mut other) {}
    assert_eq!((playback.divergence(), other.hash()), (None, simulation.hash()));
}

#[test]
fn a_local_camera_keeps_its_place_through_a_rollback_of_the_origin() {
    let mut simulation = busy(&stage("()"));
    let id = simulation.add_local_camera(PLAYER, Rig::Fixed(Fixed::at(vec3(5.0, 9.0, 5.0))).into()).unwrap();
    let checkpoint = simulation.checkpoint();
    for _ in 0..3 {
        simulation.restore(&checkpoint).unwrap();
        simulation.step(&[Command::MoveOrigin { to: Vec3::X * 64.0 }]);
    }
    simulation.step(&[]);
    let eye = simulation.get::<Camera>(id).unwrap().shot().pose.eye;
    assert!(eye.distance(vec3(-59.0, 9.0, 5.0)) < 0.01, "{eye}");
}

#[test]
fn routes_on_a_hosts_ground_follow_the_origin() {
    struct Ground(StaticSet, Mutex<Vec3>);
    impl Query for Ground {
        fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
            let origin = *self.1.lock().unwrap();
            let mut sweep = self.0.sweep(shape, from + origin, motion, filter);
            if let Sweep::Hit(hit) = &mut sweep {
                hit.point -= origin;
            }
            sweep
        }
    }
    let solids =
        [Solid::new(Form::Box(200.0, 1.0, 40.0), [0.0, -1.0, 0.0]), Solid::new(Form::Box(12.0, 4.0, 1.0), [0.0; 3])];
    let ground = Arc::new(Ground(Level::from_solids(solids).unwrap().solids().clone(), Mutex::default()));
    let mut simulation = Simulation::bare(&stage("()"));
    simulation.set_ground(Some(ground.clone()), -1.0);
    let metres = |simulation: &mut Simulation, y: f32| {
        simulation.routes(&CharacterSettings::modern()).path(vec3(0.0, y, 3.0), vec3(0.0, y, -3.0)).unwrap().length
    };
    let checkpoint = simulation.checkpoint();
    assert!(metres(&mut simulation, 0.0) > 13.0);
    for (to, y) in [(vec3(64.0, 0.0, 0.0), 0.0), (vec3(0.0, 32.0, 0.0), -32.0)] {
        simulation.apply(&Command::MoveOrigin { to }).unwrap();
        *ground.1.lock().unwrap() += to;
        assert!(metres(&mut simulation, y) < 6.1);
    }
    simulation.restore(&checkpoint).unwrap();
    *ground.1.lock().unwrap() = Vec3::ZERO;
    assert!(metres(&mut simulation, 0.0) > 13.0);
}

#[test]
fn a_replay_adds_chunks_by_name() {
    let stage = stage("()");
    let (mut simulation, mut other) = (Simulation::new(&stage), Simulation::new(&stage));
    simulation.start_recording();
    simulation.step(&[add([0, 0], 128)]);
    set_off(&mut simulation, vec3(6.0, 0.0, 6.0), -135.0);
    let bytes = Replay::of(&simulation).unwrap().to_bytes().unwrap();
    assert!(bytes.len() < 8000, "{}", bytes.len());
    Replay::from_bytes(&bytes).unwrap().play(&mut other).unwrap().step(&mut other);
    assert!(matches!(&other.events()[0], Event::Refused { reason, .. } if reason.to_string().contains("`0 0 128`")));
    other.supply_chunks(by_name);
    let mut playback = Replay::from_bytes(&bytes).unwrap().play(&mut other).unwrap();
    while playback.step(&mut other) {}
    assert_eq!((playback.divergence(), other.hash()), (None, simulation.hash()));
}

#[test]
fn an_origin_that_cannot_move_is_refused_and_nothing_changes() {
    let go = Command::MoveOrigin { to: Vec3::X * 60_000.0 };
    let refusal = Simulation::new(&stage("(solids: [()])")).apply(&go).unwrap_err().to_string();
    assert!(refusal.contains("a level cannot move"), "{refusal}");
    let mut simulation = busy(&stage("()"));
    simulation.apply(&go).unwrap();
    let hash = simulation.hash();
    assert!(simulation.apply(&go).unwrap_err().to_string().contains("entity 0 would be left"));
    assert!(simulation.apply(&Command::MoveOrigin { to: Vec3::NAN }).is_err());
    assert_eq!(simulation.hash(), hash);
}

#[test]
fn a_hosts_own_query_is_ground_for_characters_and_cameras() {
    let solids = [
        Solid::new(Form::Box(90.0, 1.0, 90.0), [0.0, -61.0, 0.0]),
        Solid::new(Form::Box(9.0, 9.0, 1.0), [0.0, -60.0, 2.5]),
    ];
    let own = Level::from_solids(solids).unwrap().solids().clone();
    let mut simulation = Simulation::new(&stage("()"));
    simulation.set_ground(Some(Arc::new(own)), -61.0);
    (0..240).for_each(|_| simulation.step(&[]));
    assert!((centre(&simulation).y + 59.1).abs() < 0.05, "{}", centre(&simulation));
    let eye = simulation.get::<Camera>(Simulation::PLAYER_CAMERA).unwrap().shot().pose.eye;
    assert!((1.5..2.0).contains(&eye.z), "the wall holds the camera in: {eye}");
    assert_eq!(simulation.space().contents(vec3(0.0, -60.5, 0.0), Layers::ALL), Layers::SOLID);

    // A mover cannot push it through that wall.
    let ram =
        "AddMover(at: (0, -60, -2), solids: [(shape: Box(8, 3, 1))], motion: Slide(travel: (0, 0, 9)), damage: 0)";
    let id = simulation.apply(&ram.parse().unwrap()).unwrap().unwrap();
    simulation.step(&[Command::Fire { id }]);
    let furthest = (0..180).fold(0.0_f32, |furthest, _| {
        simulation.step(&[]);
        furthest.max(centre(&simulation).z)
    });
    assert!((1.5..1.75).contains(&furthest), "{furthest}");
}
