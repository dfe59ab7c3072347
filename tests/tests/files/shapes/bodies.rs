//! Rigid bodies in a simulation.

use gardariki_core::{
    bodies::{Body, BodyShape, Character, Intent, RigidBody},
    collision::{Id, Layers, Piece, Query, SolidId, Sweep, Velocity},
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::Pose,
    save::Save,
    scene::{Source, Stage},
    simulation::{Command, Event, Obstacle, Refusal, Simulation},
};

use super::{command::polygon, rain};

const PLAYER: Id = Simulation::PLAYER;
const FLOOR: &str = "(shape: Box(60, 1, 60), at: (0, -1, 0))";

fn start(scene: &str) -> Simulation {
    Simulation::new(&Stage::from_ron("scene", scene.as_bytes(), GameFiles::default()).unwrap())
}

/// A floor with the player at the origin, facing -Z, and a body named "it".
fn yard(solids: &str, rest: &str, body: &str) -> (Simulation, Id) {
    let scene =
        format!(r#"(solids: [{FLOOR}, {solids}], spawns: [(at: (0, 0, 0))], {rest} bodies: [(name: "it", {body})])"#);
    let simulation = start(&scene);
    let id = simulation.find("it").unwrap();
    (simulation, id)
}

fn tumble() -> Simulation {
    start(gardariki_scenes::ALL.iter().find(|(name, _)| *name == "tumble").unwrap().1)
}

fn run(simulation: &mut Simulation, ticks: usize) -> Vec<Event> {
    let mut tick = |_| {
        simulation.step(&[]);
        simulation.events().to_vec()
    };
    (0..ticks).flat_map(&mut tick).collect()
}

fn at(simulation: &Simulation, id: Id) -> Vec3 {
    simulation.get::<Pose>(id).unwrap().position
}

fn asleep(simulation: &Simulation, id: Id) -> bool {
    simulation.get::<RigidBody>(id).unwrap().is_asleep()
}

fn player(simulation: &Simulation) -> Character {
    simulation.get(PLAYER).unwrap()
}

fn walk(simulation: &mut Simulation, forward: f32) {
    simulation.apply(&Command::Intent { id: PLAYER, intent: Intent::moving(forward, 0.0) }).unwrap();
}

#[test]
fn every_shape_lands_at_its_own_height_and_sleeps() {
    let shapes = [
        ("Sphere(0.4)", 0.4),
        ("Box(1, 0.6, 1)", 0.3),
        ("Capsule(radius: 0.2, height: 1), roll: 80", 0.2),
        ("Hull([(-1, 0, -1), (1, 0, -1), (0, 0, 1), (0, 1, 0)])", 0.0),
        ("Outline(rings: [[(0, 1), (2, 1), (2, 2), (1, 2), (1, 3), (0, 3)]], thickness: 1)", -1.0),
        ("Box(1, 0.2, 1), parts: [(shape: Box(2, 1, 0.2), at: (0, -0.5, 0), pitch: 90)]", 0.6),
    ];
    for (shape, height) in shapes {
        let (mut simulation, id) = yard("", "", &format!("at: (5, 2, 0), shape: {shape}"));
        run(&mut simulation, 300);
        assert!((at(&simulation, id).y - height).abs() < 0.01, "{shape}: {}", at(&simulation, id));
        assert!(asleep(&simulation, id), "{shape}");
    }
}

#[test]
fn friction_holds_on_a_slope_and_bounce_returns_speed() {
    for (friction, slides) in [(0.3, true), (0.45, false)] {
        let slope = "(shape: Box(4, 0.2, 20), at: (9, 5, 0), pitch: 20)";
        let (mut simulation, id) =
            yard(slope, "", &format!("at: (9, 5.5, 0), pitch: 20, shape: Box(1, 0.5, 1), friction: {friction}"));
        run(&mut simulation, 120);
        assert_eq!(at(&simulation, id).z > 0.5, slides, "friction {friction}: {}", at(&simulation, id));
    }
    let (mut simulation, id) = yard("", "", "at: (5, 2.5, 0), shape: Sphere(0.5), bounce: 0.8");
    run(&mut simulation, 30);
    let heights = (0..40).map(|_| (run(&mut simulation, 1), at(&simulation, id).y - 0.5).1);
    let highest = heights.fold(0.0, f32::max);
    assert!((highest - 2.0 * 0.8 * 0.8).abs() < 0.15, "{highest}");
}

#[test]
fn a_strike_wakes_a_body_and_gives_it_impulse_over_mass() {
    let (mut simulation, id) = yard("", "", "at: (5, 0.5, 0), shape: Box(1, 1, 1), mass: 10");
    run(&mut simulation, 90);
    assert!(asleep(&simulation, id));
    simulation.step(&[Command::Strike { id, impulse: vec3(30.0, 100.0, 0.0), at: None }]);
    assert!((simulation.get::<Velocity>(id).unwrap().linear.x - 3.0).abs() < 0.01);
    simulation.step(&[Command::Strike { id, impulse: Vec3::X, at: Some(at(&simulation, id) + Vec3::Z) }]);
    assert!(simulation.get::<Velocity>(id).unwrap().angular.y > 0.5);
}

#[test]
fn a_planar_body_keeps_to_its_plane_at_any_heading() {
    let (mut simulation, id) = yard("", "", "at: (5, 3, 0), yaw: 30, roll: 20, shape: Box(1, 1, 0.1), planar: true");
    let start: Pose = simulation.get(id).unwrap();
    let impulse = start.rotation * vec3(60.0, 0.0, 60.0);
    simulation.step(&[Command::Strike { id, impulse, at: Some(start.position + Vec3::Y * 0.4) }]);
    run(&mut simulation, 240);
    let end: Pose = simulation.get(id).unwrap();
    let moved = start.to_local(end.position);
    assert!(moved.z.abs() < 0.002 && moved.length() > 2.6, "{moved}");
    assert!((end.rotation * Vec3::Z).distance(start.rotation * Vec3::Z) < 0.002 && asleep(&simulation, id));
}

#[test]
fn a_bullet_is_stopped_by_a_thin_wall_a_curve_and_a_thin_body() {
    let curve =
        "(shape: Curve([[(9,0,-2),(10,0,0),(9,0,2)], [(9,2,-2),(10,2,0),(9,2,2)], [(9,4,-2),(10,4,0),(9,4,2)]]))";
    let bullet = "at: (2, 1, 0), shape: Sphere(0.05), velocity: (200, 0, 0)";
    let plate = format!("{bullet}), (at: (9, 1, 0), shape: Box(0.02, 2, 2), mass: 1e6");
    for (solids, body) in [("(shape: Box(0.02, 4, 4), at: (9, 0, 0))", bullet), (curve, bullet), ("", &plate)] {
        let (mut simulation, id) = yard(solids, "", body);
        run(&mut simulation, 10);
        assert!(at(&simulation, id).x < 9.5, "{solids}: {}", at(&simulation, id));
    }
}

#[test]
fn a_lift_carries_a_sleeping_crate_and_whoever_stands_on_it() {
    let lift = r#"movers: [(name: "lift", solids: [(shape: Box(4, 0.2, 4))], motion: Slide(travel: (2, 3, 0), speed: 2, wait: -1))],
        player: (at: (0, 1.3, 0)),"#;
    let (mut simulation, id) = yard("", lift, "at: (0, 0.7, 0), shape: Box(1.5, 1, 1.5), mass: 40, friction: 1");
    run(&mut simulation, 90);
    assert!(asleep(&simulation, id));
    let offset = player(&simulation).centre - at(&simulation, id);
    simulation.step(&[Command::Fire { id: simulation.find("lift").unwrap() }]);
    run(&mut simulation, 200);
    assert!(at(&simulation, id).distance(vec3(2.0, 3.7, 0.0)) < 0.15, "{}", at(&simulation, id));
    assert!((player(&simulation).centre - at(&simulation, id)).distance(offset) < 0.05);
    assert_eq!(player(&simulation).floor.unwrap().solid, SolidId::Entity(id));
}

#[test]
fn a_character_pushes_a_crate_but_not_a_boulder() {
    for hull in ["Box", "Capsule"] {
        for (mass, least, most) in [(2.0, 3.0, 16.0), (40.0, 3.0, 16.0), (2000.0, 0.0, 0.01)] {
            let body = format!("at: (0, 0.5, -2), shape: Box(2, 1, 2), mass: {mass}");
            let (mut simulation, id) = yard("", &format!("player: (settings: (hull: {hull})),"), &body);
            run(&mut simulation, 60);
            walk(&mut simulation, 1.0);
            run(&mut simulation, 180);
            let pushed = (at(&simulation, id).z + 2.0).abs();
            assert!((least..most).contains(&pushed), "{hull} pushed {mass} kg by {pushed} m");
        }
    }
}

#[test]
fn a_character_tips_a_plank_by_its_weight() {
    let (pivot, above) = ("(shape: Box(0.2, 0.5, 2), at: (5, 0, 0))", "player: (at: (6.5, 0.7, 0)),");
    let (mut simulation, id) = yard(pivot, above, "at: (5, 0.55, 0), shape: Box(4, 0.1, 1), mass: 40, friction: 1");
    run(&mut simulation, 180);
    assert!(simulation.get::<Pose>(id).unwrap().to_world(Vec3::X * 2.0).y < 0.1);
    assert_eq!(player(&simulation).floor.unwrap().solid, SolidId::Entity(id));
}

#[test]
fn a_body_bounces_off_a_character() {
    for flight in ["velocity: (-6, 0, 0)", "velocity: (-12, 0, 0)"] {
        let (mut simulation, id) =
            yard("", "", &format!("at: (2, 1.5, 0), shape: Sphere(0.2), mass: 1, bounce: 0.5, {flight}"));
        run(&mut simulation, 40);
        let (ball, player) = (at(&simulation, id), player(&simulation).centre);
        assert!(ball.x > 1.0 && player.x.abs() < 0.05, "{flight}: {ball}, {player}");
    }
}

#[test]
fn queries_and_cameras_see_bodies_by_layer() {
    let (mut simulation, id) = yard("", "", "at: (0, 2, 2.5), shape: Box(4, 4, 1)");
    let ray = |layers: Layers| simulation.space().ray(vec3(1.0, 1.0, 0.0), Vec3::Z * 9.0, layers.into());
    assert!(matches!(ray(Layers::BODY), Sweep::Hit(hit) if hit.solid == SolidId::Entity(id)));
    assert_eq!(ray(Layers::SOLID), Sweep::Clear);
    run(&mut simulation, 30);
    assert!(simulation.frame().cameras[0].camera.shot().pose.eye.z < 2.0);
}

#[test]
fn contacts_are_told_once_with_their_place_and_strength() {
    let (mut simulation, id) =
        yard("", "", "at: (5, 2.1, 0), shape: Sphere(0.5), mass: 3, bounce: 0, report_contacts: true");
    let about_bodies = |event: &Event| matches!(event, Event::ContactBegan(_) | Event::ContactEnded { .. });
    let events: Vec<Event> = run(&mut simulation, 120).into_iter().filter(about_bodies).collect();
    let [Event::ContactBegan(contact)] = events[..] else { panic!("{events:?}") };
    assert_eq!((contact.body, contact.other), (id, SolidId::Brush(0)));
    assert!(contact.point.distance(vec3(5.0, 0.0, 0.0)) < 0.1 && contact.normal.y > 0.99, "{contact:?}");
    // It lands at 8 m/s.
    assert!((contact.impulse / 24.0 - 1.0).abs() < 0.2, "{contact:?}");
    simulation.apply(&Command::Strike { id, impulse: Vec3::Y * 30.0, at: None }).unwrap();
    assert!(run(&mut simulation, 5).contains(&Event::ContactEnded { body: id, other: SolidId::Brush(0) }));
}

fn has_solver(simulation: &Simulation) -> bool {
    let save = Save::of(simulation).unwrap();
    save.to_bytes().unwrap().len() > save.without_solver().to_bytes().unwrap().len()
}

#[test]
fn what_rested_on_a_removed_body_falls_and_the_last_takes_the_solver_with_it() {
    let stack = r#"at: (5, 0.5, 0), shape: Box(1, 1, 1)), (name: "top", at: (5, 1.5, 0), shape: Box(1, 1, 1)"#;
    let (mut simulation, id) = yard("", "", stack);
    let top = simulation.find("top").unwrap();
    run(&mut simulation, 90);
    simulation.step(&[Command::Remove { id }]);
    run(&mut simulation, 90);
    assert!((at(&simulation, top).y - 0.5).abs() < 0.01 && has_solver(&simulation));
    simulation.step(&[Command::MoveSolid { id: top, pose: Pose::at([99.0, 0.0, 0.0]) }]);
    let camera = simulation.apply(&Command::AddCamera { target: top, settings: Box::default() }).unwrap().unwrap();
    assert!(run(&mut simulation, 120).contains(&Event::FellOut { body: top }));
    assert_eq!(simulation.entity(camera), None);
    assert_eq!((simulation.entity(top), has_solver(&simulation)), (None, false));
}

#[test]
fn nonsense_is_refused_with_its_cause() {
    let (mut simulation, id) = yard("", "", "shape: Sphere(1), at: (5, 1, 0)");
    let flat = BodyShape::Hull(vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y]);
    let add = |body| Command::AddBody(Box::new(body));
    let commands = [
        (add(Body::default()), "needs a `shape`"),
        (add(Body::new(BodyShape::Sphere(-1.0), Vec3::ZERO)), "`radius` is -1"),
        (add(Body::new(BodyShape::Sphere(1.0), Vec3::NAN)), "`at` is NaN"),
        (add(Body::new(flat, Vec3::ZERO)), "flat"),
        (add(Body::new(BodyShape::Outline { rings: Vec::new(), thickness: 1.0 }, Vec3::ZERO)), "too few points"),
        (Command::Strike { id, impulse: Vec3::INFINITY, at: None }, "`impulse` is inf"),
    ];
    for (command, cause) in commands {
        let refusal = simulation.apply(&command).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let strike = Command::Strike { id: PLAYER, impulse: Vec3::X, at: None };
    assert_eq!(simulation.apply(&strike), Err(Refusal::NoSuchEntity(PLAYER)));
    simulation.step(&[Command::Strike { id, impulse: Vec3::X * 1e12, at: Some(Vec3::splat(1e5)) }]);
    run(&mut simulation, 3);
    assert!(at(&simulation, id).is_finite());
}

#[test]
fn a_run_continues_bit_for_bit_from_the_solvers_snapshot() {
    let (mut plain, mut restored) = (tumble(), tumble());
    [&mut plain, &mut restored].into_iter().for_each(|simulation| walk(simulation, 0.4));
    for tick in 0..400 {
        if tick % 7 == 1 {
            Save::of(&restored).unwrap().load(&mut restored).unwrap();
        }
        plain.step(&[]);
        restored.step(&[]);
        assert_eq!(plain.hash(), restored.hash(), "diverged at tick {tick}");
    }
}

#[test]
fn without_the_snapshot_bodies_go_on_from_their_components() {
    let (mut plain, mut rebuilt) = (tumble(), tumble());
    for (ticks, then) in [(10, 2), (900, 90)] {
        run(&mut plain, ticks);
        run(&mut rebuilt, ticks);
        let before = rebuilt.frame();
        Save::of(&rebuilt).unwrap().without_solver().load(&mut rebuilt).unwrap();
        run(&mut plain, then);
        run(&mut rebuilt, then);
        // In flight they keep their course; at rest they stay.
        let wanted = if ticks == 10 { plain.frame() } else { before };
        for (one, other) in wanted.solids.iter().zip(&rebuilt.frame().solids) {
            let strayed = one.pose.position.distance(other.pose.position);
            assert!(strayed < 0.01, "{:?} strayed {strayed} m after {ticks} ticks", one.id);
            assert_eq!(asleep(&rebuilt, one.id), ticks == 900, "{:?} after {ticks} ticks", one.id);
        }
    }
}

#[test]
fn the_built_in_outlines_tumble_down_the_stairs() {
    let mut simulation = tumble();
    run(&mut simulation, 900);
    for name in ["star", "cog", "heart", "moon", "bow tie"] {
        let place = at(&simulation, simulation.find(name).unwrap());
        assert!((0.0..1.5).contains(&place.y), "{name}: {place}");
    }
}

#[test]
fn the_polygon_command_writes_a_scene_that_runs() {
    let scene =
        String::from_utf8(polygon("0 0\n2 0\n2 1\n1 1\n1 2\n0 2\n", &["--format", "ron", "--thickness", "1"]).stdout);
    let mut simulation = start(&scene.unwrap());
    run(&mut simulation, 120);
    assert!((simulation.frame().solids[0].pose.position.y - 5.0 / 6.0).abs() < 0.01);
}

#[test]
#[ignore = "needs openarena-data"]
fn five_hundred_bodies_come_to_rest_in_a_map() {
    let stage = Source::new(gardariki_tests::openarena(), Some("oa_dm1")).open(&[]).unwrap();
    let mut simulation = Simulation::new(&stage);
    let add = |body| simulation.apply(&Command::AddBody(Box::new(body))).unwrap().unwrap();
    let ids: Vec<Id> = rain::bodies(stage.level(), 500).into_iter().map(add).collect();
    let middle = |simulation: &Simulation, id| {
        let local = match simulation.get::<Obstacle>(id).unwrap().collider.solid_pieces(Layers::BODY).next().unwrap().0
        {
            Piece::Convex(convex) => convex.vertices().iter().sum::<Vec3>() / convex.vertices().len() as f32,
            round => round.bounds().centre(),
        };
        simulation.get::<Pose>(id).unwrap().to_world(local)
    };
    // A point inside each body is followed through free space only, so one that went through a floor is left behind.
    let mut followed: Vec<Vec3> = ids.iter().map(|&id| middle(&simulation, id)).collect();
    while !ids.iter().all(|&id| asleep(&simulation, id)) {
        simulation.step(&[]);
        assert!(simulation.tick() < 1200, "{} are awake", ids.iter().filter(|&&id| !asleep(&simulation, id)).count());
        for (&id, from) in ids.iter().zip(&mut followed) {
            let to = middle(&simulation, id);
            if stage.level().solids().ray(*from, to - *from, Layers::SOLID.into()) == Sweep::Clear {
                *from = to;
            }
        }
    }
    for (id, followed) in ids.into_iter().zip(followed) {
        assert_eq!(followed, middle(&simulation, id), "{id:?} went through the level");
    }
    println!("all asleep after {} ticks", simulation.tick());
}
