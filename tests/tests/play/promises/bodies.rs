use std::sync::Arc;

use gardariki_core::{
    bodies::{Intent, RigidBody},
    collision::{Collider, Layers, Mesh, PlacedMesh, Velocity},
    glam::{Affine3A, Vec2, Vec3, vec3},
    math::{Pose, Random},
    save::Save,
    scene::Look,
    simulation::{Chunk, Command, Simulation},
};

use super::{FLOOR, order, player, pose, press, run, sheet, start};

/// Keeps the player out of the way, and the level deep enough to fall in.
const ASIDE: &str = "spawns: [(at: (0, -9, 90))]";
const PERCH: &str = "(at: (0, -10, 90))";

fn places(simulation: &Simulation) -> Vec<Vec3> {
    let bodies = simulation.frame().solids.into_iter().filter(|solid| solid.layers == Layers::BODY);
    bodies.map(|body| body.pose.position).collect()
}

fn velocity(simulation: &Simulation, name: &str) -> Vec3 {
    simulation.get::<Velocity>(simulation.find(name).unwrap()).unwrap().linear
}

#[test]
fn small_bodies_rest_on_thin_floors_of_every_kind() {
    let (slab, mesh) = ("(shape: Box(40, 0.02, 40), at: (0, -0.02, 0))", format!("(shape: {})", sheet([20, 20], 2.0)));
    let rising = "motion: Path(stops: [(at: (0, -1, 0), speed: 2), (at: (0, 0, 0))], repeat_from: None)";
    for floor in [slab, &mesh] {
        for (level, movers) in [
            (floor, String::new()),
            ("", format!("(solids: [{floor}])")),
            ("", format!("(solids: [{floor}], {rising})")),
        ] {
            let mut random = Random::new(1);
            let body = |n: i32| {
                let [size, y, yaw, pitch, roll] = [(0.05, 0.22), (1.0, 10.0), (0.0, 90.0), (0.0, 90.0), (0.0, 90.0)]
                    .map(|(low, high)| random.between(low, high));
                let shape =
                    if n % 4 == 0 { format!("Sphere({})", size / 2.0) } else { format!("Box({size}, {size}, {size})") };
                format!(
                    "(shape: {shape}, at: ({}, {y}, {}), yaw: {yaw}, pitch: {pitch}, roll: {roll}),",
                    n % 8 * 2 - 7,
                    n / 8 * 2 - 7
                )
            };
            let bodies: String = (0..64).map(body).collect();
            let mut simulation =
                start(60.0, &format!("{ASIDE}, solids: [{PERCH}, {level}], movers: [{movers}], bodies: [{bodies}]"));
            run(&mut simulation, 2.0);
            let resting = places(&simulation).iter().filter(|at| (0.01..0.5).contains(&at.y)).count();
            assert_eq!(resting, 64, "{level:.40}{movers:.40}: {:?}", places(&simulation));
        }
    }
}

#[test]
fn a_body_inside_one_solid_is_not_squeezed_out_through_a_wall() {
    let (wall, block) = ("(shape: Box(0.02, 3, 9), at: (1, 0, 0))", "(shape: Box(2, 3, 2), at: (0.2, 0, 0))");
    for solids in [
        format!("solids: [{FLOOR}, {wall}], movers: [(solids: [{block}])]"),
        format!("solids: [{FLOOR}, {wall}, {block}]"),
    ] {
        for shape in ["Sphere(0.1)", "Box(0.2, 0.2, 0.2)"] {
            let body = format!("(name: \"it\", shape: {shape}, at: (0.9, 1, 0), velocity: (9, 0, 0))");
            let mut simulation = start(10.0, &format!("{solids}, player: (at: (-9, 0, 0)), bodies: [{body}]"));
            run(&mut simulation, 2.0);
            assert!(pose(&simulation, "it").position.x < 1.0, "{shape}, {solids}");
        }
    }
}

#[test]
fn a_fast_thin_mover_takes_a_sleeping_body_with_it() {
    let motion = "Path(stops: [(at: (0, 0, 0), wait: 1, speed: 60), (at: (20, 0, 0))], repeat_from: None)";
    let ram = format!("movers: [(at: (-3.4, 0, 0), solids: [(shape: Box(0.02, 3, 9))], motion: {motion})]");
    let crate_ = r#"bodies: [(name: "it", shape: Box(0.3, 0.3, 0.3), at: (0, 0.15, 0))]"#;
    let mut simulation = start(60.0, &format!("spawns: [(at: (0, 0, 20))], solids: [{FLOOR}], {ram}, {crate_}"));
    run(&mut simulation, 1.4);
    assert!(pose(&simulation, "it").position.x > 16.6, "{}", pose(&simulation, "it").position);
}

#[test]
fn a_mover_that_spins_fast_leaves_alone_what_it_does_not_touch() {
    let drum = "(solids: [(shape: Cylinder(radius: 1, height: 2))], motion: Spin(axis: (0, 1, 0), speed: 1000))";
    let ball = r#"(name: "it", shape: Sphere(0.1), at: (1.3, 0.5, 0))"#;
    let mut simulation =
        start(10.0, &format!("spawns: [(at: (0, 0, 20))], solids: [{FLOOR}], movers: [{drum}], bodies: [{ball}]"));
    run(&mut simulation, 2.0);
    let at = pose(&simulation, "it").position;
    assert!(at.distance(vec3(1.3, 0.1, 0.0)) < 0.01, "{at}");
}

/// How far a body slides or rolls from 8 m/s in four seconds, and the highest that it hops.
fn slide(simulation: &mut Simulation, shape: &str, rate: f32) -> (f32, f32) {
    let body =
        format!("AddBody(name: \"it\", shape: {shape}, at: (-14, 0.25, 0.1), velocity: (8, 0, 0.1), friction: 0.05)");
    order(simulation, &body);
    let heights = (0..(4.0 * rate) as usize).map(|_| (simulation.step(&[]), pose(simulation, "it").position.y).1);
    let highest = heights.fold(0.0, f32::max);
    (pose(simulation, "it").position.x + 14.0, highest - 0.25)
}

#[test]
fn no_seam_trips_a_sliding_or_rolling_body() {
    let tiles = "(shape: Box(1, 1, 9), at: (-15, -1, 0), copies: 40, spacing: (1, 0, 0))";
    let wedges = "(shape: Hull([(0, 0, -4), (1, 0, -4), (0.4, 0, 4), (1.4, 0, 4), (0.5, -1, 0)]), at: (-16, 0, 0), copies: 40, spacing: (1, 0, 0))";
    let (mesh, fine) = (format!("(shape: {})", sheet([40, 4], 1.0)), format!("(shape: {})", sheet([160, 8], 0.2)));
    let floors = [(tiles, ""), (wedges, ""), (&mesh, ""), (&fine, ""), ("", tiles), ("", &mesh)];
    for (shape, rate) in [("Box(0.5, 0.5, 0.5)", 60.0), ("Sphere(0.25)", 60.0), ("Box(0.5, 0.5, 0.5), yaw: 30", 30.0)] {
        let (whole, _) = slide(&mut start(rate, &format!("spawns: [(at: (0, 0, 9))], solids: [{FLOOR}]")), shape, rate);
        assert!(whole > 22.0);
        // A ball that skids on several triangles at once is braked a little less.
        let furthest = if shape.starts_with("Sphere") { 1.05 } else { 1.02 };
        for (level, mover) in floors {
            let movers = if mover.is_empty() { String::new() } else { format!("(solids: [{mover}])") };
            let mut simulation = start(rate, &format!("{ASIDE}, solids: [{PERCH}, {level}], movers: [{movers}]"));
            let (metres, hop) = slide(&mut simulation, shape, rate);
            assert!(
                (0.98..furthest).contains(&(metres / whole)) && hop < 0.005,
                "{shape} on {level:.50}{mover:.50}: {metres} m of {whole}, hopping {hop}"
            );
        }
    }
}

#[test]
fn a_height_field_is_ground_and_only_what_is_near_is_kept() {
    let field = Mesh::height_field(257, vec![0.0; 257 * 257], Vec2::splat(0.25)).unwrap();
    let placed = PlacedMesh::new(Arc::new(field), Affine3A::from_translation(vec3(-32.0, 0.0, -32.0))).unwrap();
    let chunk = Chunk::new("field", Collider::new([]).with_meshes(vec![(placed, Layers::NONE)])).unwrap();
    let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{PERCH}]"));
    simulation.apply(&Command::AddChunk { chunk, pose: Pose::default(), look: Look::Hidden }).unwrap();
    let (metres, hop) = slide(&mut simulation, "Box(0.5, 0.5, 0.5)", 60.0);
    assert!((metres - 24.0).abs() < 0.5 && hop < 0.005, "{metres} m, hopping {hop}");
    let bytes = Save::of(&simulation).unwrap().to_bytes().unwrap().len();
    assert!(bytes < 250_000, "{bytes}");
}

#[test]
fn a_kerb_and_a_ridge_are_still_felt() {
    let kerb = "(shape: Box(1, 0.03, 9), at: (-10, 0, 0))";
    let mut simulation = start(60.0, &format!("spawns: [(at: (0, 0, 9))], solids: [{FLOOR}, {kerb}]"));
    assert!(slide(&mut simulation, "Box(0.5, 0.5, 0.5)", 60.0).1 > 0.02);
    let roof = "Mesh(vertices: [(-2, 0, -2), (-2, 0, 2), (0, 1, -2), (0, 1, 2), (2, 0, -2), (2, 0, 2)], triangles: [(0, 1, 2), (2, 1, 3), (2, 3, 4), (4, 3, 5)])";
    let plank = r#"bodies: [(name: "it", shape: Box(2, 0.1, 1), at: (0, 1.06, 0))]"#;
    let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{PERCH}, (shape: {roof})], {plank}"));
    run(&mut simulation, 0.5);
    assert!(pose(&simulation, "it").position.distance(Vec3::Y * 1.05) < 0.005, "{:?}", pose(&simulation, "it"));
}

#[test]
fn two_bullets_meet() {
    for apart in 0..20 {
        let bullet = |name, x: f32| {
            let speed = -100.0 * x.signum();
            format!("(name: \"{name}\", shape: Sphere(0.05), at: ({x}, 9, 0), velocity: ({speed}, 0, 0))")
        };
        let bodies = [bullet("left", -4.0), bullet("right", 4.0 + apart as f32 / 6.0)].join(", ");
        let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{PERCH}], bodies: [{bodies}]"));
        run(&mut simulation, 0.15);
        assert!(pose(&simulation, "left").position.x < pose(&simulation, "right").position.x, "{apart}");
    }
}

#[test]
fn a_small_ball_rolls_as_fast_as_a_large_one() {
    for radius in [0.01, 0.03, 0.5] {
        let ball = format!(
            "(name: \"it\", shape: Sphere({radius}), at: (0, {radius}, 5), velocity: (10, 0, 0), rolling_resistance: 0)"
        );
        let mut simulation = start(60.0, &format!("spawns: [(at: (0, 0, 0))], solids: [{FLOOR}], bodies: [{ball}]"));
        run(&mut simulation, 3.0);
        let (speed, height) = (velocity(&simulation, "it").x, pose(&simulation, "it").position.y);
        assert!(
            (speed - 7.14).abs() < 0.2 && (height / radius - 1.0).abs() < 0.02,
            "{radius} m: {speed} m/s, {height} m up"
        );
    }
}

#[test]
fn a_push_is_steady_and_as_strong_as_the_setting() {
    let pushing = |mass: f32, settings: &str, rate: f32| {
        let body = format!("bodies: [(name: \"it\", shape: Box(1, 1, 1), at: (0, 0.5, -1.5), mass: {mass})]");
        let mut simulation =
            start(rate, &format!("solids: [{FLOOR}], player: (at: (0, 0, 0), settings: ({settings})), {body}"));
        press(&mut simulation, Intent::moving(1.0, 0.0));
        run(&mut simulation, 1.5);
        let speeds = (0..rate as usize / 2).map(|_| {
            let from = player(&simulation);
            simulation.step(&[]);
            (from - player(&simulation)).z * rate
        });
        let (least, most) =
            speeds.fold((f32::MAX, f32::MIN), |(least, most), speed| (least.min(speed), most.max(speed)));
        assert!(most - least < 0.2 || mass > 100.0, "{mass} kg, {settings}, {rate} Hz: from {least} to {most} m/s");
        least
    };
    for (mass, settings, rate) in [(30.0, "", 60.0), (30.0, "hull: Box", 30.0), (3.0, "", 60.0), (70.0, "", 144.0)] {
        assert!(pushing(mass, settings, rate) > 3.0, "{mass} kg");
    }
    assert!(pushing(110.0, "", 60.0) > 0.5 && pushing(140.0, "", 60.0) < 0.01);
    assert!(pushing(400.0, "strength: 6000", 60.0) > 0.5 && pushing(30.0, "strength: 300", 60.0) < 0.01);
}

#[test]
fn a_placed_solid_wakes_what_it_held_and_flings_nothing() {
    let crate_ = r#"bodies: [(name: "it", shape: Box(0.5, 0.5, 0.5), at: (5, 1.25, 0))]"#;
    let mut simulation = start(60.0, &format!("spawns: [(at: (0, 0, 0))], solids: [{FLOOR}], {crate_}"));
    let id =
        order(&mut simulation, "AddSolid(solids: [()], pose: (position: (5, 0, 0), rotation: (0, 0, 0, 1)))").unwrap();
    run(&mut simulation, 1.0);
    assert!(simulation.get::<RigidBody>(simulation.find("it").unwrap()).unwrap().is_asleep());
    simulation.step(&[Command::PlaceSolid { id, pose: Pose::at(Vec3::X * 6.0) }]);
    run(&mut simulation, 1.0);
    assert!(pose(&simulation, "it").position.distance(vec3(5.0, 0.25, 0.0)) < 0.01, "{:?}", pose(&simulation, "it"));
}

#[test]
fn bodies_follow_gravity_any_way_and_wake_when_it_changes() {
    let bodies = r#"bodies: [(name: "one", shape: Box(1, 1, 1), at: (5, 2, 0)), (name: "other", shape: Box(1, 1, 1), at: (0, -3, 0))]"#;
    let scene =
        format!("gravity: Towards(0, 2, 0), spawns: [(at: (0, 4, 0))], solids: [(shape: Box(4, 4, 4))], {bodies}");
    let mut simulation = start(60.0, &scene);
    run(&mut simulation, 1.5);
    let wanted = [vec3(2.5, 2.0, 0.0), vec3(0.0, -0.5, 0.0)];
    assert!(
        places(&simulation).iter().zip(wanted).all(|(at, wanted)| at.distance(wanted) < 0.02),
        "{:?}",
        places(&simulation)
    );
    let one = simulation.find("one").unwrap();
    assert!(simulation.get::<RigidBody>(one).unwrap().is_asleep());
    order(&mut simulation, "Gravity(Along(1, 0, 0))");
    assert!(run(&mut simulation, 2.0).contains(&gardariki_core::simulation::Event::FellOut { body: one }));
}
