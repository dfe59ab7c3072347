//! What a body meets on its way, and what it does to a character.

use gardariki_core::{
    bodies::Intent,
    collision::Velocity,
    glam::{Vec3, vec3},
    simulation::{Command, Refusal},
};

use super::{FLOOR, PLAYER, order, player, pose, press, run, sheet, start};

const ASIDE: &str = "spawns: [(at: (30, 0, 30))]";

#[test]
fn a_light_body_at_any_speed_hardly_moves_a_character() {
    for rate in [30.0, 60.0, 144.0] {
        for shape in ["Sphere(0.05)", "Sphere(0.5)", "Box(0.3, 0.02, 0.3), spin: (0, 900, 0)"] {
            for (speed, hull) in [(8.0, "Box"), (20.0, "Capsule"), (47.0, "Box"), (100.0, "Capsule")] {
                let body =
                    format!("(name: \"it\", shape: {shape}, at: (0, 1.3, 1.2), mass: 0.1, velocity: (0, 0, -{speed}))");
                let scene =
                    format!("solids: [{FLOOR}], player: (at: (0, 0, 0), settings: (hull: {hull})), bodies: [{body}]");
                let mut simulation = start(rate, &scene);
                run(&mut simulation, 0.4);
                let (moved, body) = (player(&simulation).with_y(0.0).length(), pose(&simulation, "it").position);
                let is_through = body.z < 0.0 && body.x.abs() < 0.2;
                assert!(
                    moved < 0.03 && !is_through,
                    "{shape} at {speed} m/s, {rate} Hz: {moved} m, and it is at {body}"
                );
            }
        }
    }
}

#[test]
fn a_blow_shares_momentum_by_mass() {
    let mut furthest = 0.0;
    for mass in [8.0, 80.0, 800.0] {
        let body = format!(
            "(name: \"it\", shape: Box(1, 1, 1), at: (0, 0.5, 2), mass: {mass}, velocity: (0, 0, -6), friction: 0, bounce: 0)"
        );
        let mut simulation = start(
            60.0,
            &format!("solids: [{FLOOR}], player: (at: (0, 0, 0), settings: (hull: Box)), bodies: [{body}]"),
        );
        let id = simulation.find("it").unwrap();
        let mut speeds = (0..20).map(|_| (simulation.step(&[]), -simulation.get::<Velocity>(id).unwrap().linear.z).1);
        let (after, shared) = (speeds.find(|&speed| speed < 5.9).unwrap(), 6.0 * mass / (mass + 80.0));
        assert!((after - shared).abs() < 0.1, "{mass} kg goes on at {after}, not {shared}");
        run(&mut simulation, 3.0);
        let moved = -player(&simulation).z;
        assert!(moved > 2.0 * furthest && pose(&simulation, "it").position.z > -moved + 0.75, "{mass} kg: {moved} m");
        furthest = moved;
    }
}

#[test]
fn a_boulder_does_not_press_a_character_into_a_wall() {
    let body = "(name: \"it\", shape: Sphere(1), at: (0, 1, 4), mass: 9000, velocity: (0, 0, -30))";
    let wall = "(shape: Box(9, 4, 0.05), at: (0, 0, -1))";
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}, {wall}], player: (at: (0, 0, 0)), bodies: [{body}]"));
    for _ in 0..60 {
        simulation.step(&[]);
        let (player, boulder) = (player(&simulation), pose(&simulation, "it").position);
        assert!(player.z > -0.7 && boulder.z - player.z > 1.2, "{player}, {boulder}");
    }
}

#[test]
fn a_body_hits_another_however_fast_and_thin() {
    let door = "(name: \"door\", shape: Box(1.2, 2, 0.06), at: (0, 1.05, -2), mass: 25)";
    let hinge = "joints: [(kind: Hinge, body: \"door\", at: (-0.6, 1, -2), limits: (-100, 100))]";
    let shapes =
        ["Sphere(0.1)", "Box(0.1, 0.1, 0.1), yaw: 20", "Sphere(0.03), parts: [(shape: Sphere(0.03), at: (0.1, 0, 0))]"];
    for (shape, rate) in shapes.into_iter().zip([60.0, 30.0, 144.0]) {
        for (speed, offset) in
            [20.0, 90.0, 390.0].into_iter().flat_map(|speed| (0..5).map(move |n| (speed, n as f32 * 0.17)))
        {
            let ball = format!(
                "(name: \"it\", shape: {shape}, at: (0, 1.5, {offset}), velocity: (0, 0, -{speed}), mass: 0.3)"
            );
            let mut simulation = start(rate, &format!("{ASIDE}, solids: [{FLOOR}], bodies: [{door}, {ball}], {hinge}"));
            for _ in 0..(0.2 * rate) as usize {
                simulation.step(&[]);
                let at = pose(&simulation, "door").to_local(pose(&simulation, "it").position);
                assert!(at.z > 0.0 || at.x.abs() > 0.6, "{shape} at {speed} m/s from {offset}: {at}");
            }
            assert!(pose(&simulation, "door").position.z < -2.005, "{shape} at {speed} m/s from {offset}");
        }
    }
}

#[test]
fn a_plank_that_falls_flat_is_stopped_by_a_thin_rail_of_triangles() {
    let rail =
        "Mesh(vertices: [(0, 0, -3), (0, 0, 3), (0.02, 0, 3), (0.02, 0, -3)], triangles: [(0, 1, 2), (0, 2, 3)])";
    let rails = format!("(shape: {rail}, at: (-0.6, 5, 0), copies: 2, spacing: (1.2, 0, 0))");
    for speed in [0, 15, 60] {
        let plank =
            format!("(name: \"it\", shape: Box(2, 0.04, 0.4), at: (0, 7, 0), velocity: (0, -{speed}, 0), bounce: 0)");
        let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{FLOOR}, {rails}], bodies: [{plank}]"));
        run(&mut simulation, 1.5);
        assert!((pose(&simulation, "it").position.y - 5.02).abs() < 0.005, "{speed}: {:?}", pose(&simulation, "it"));
    }
}

#[test]
fn a_body_that_is_squeezed_stays_on_what_holds_it_up() {
    let press = "(at: (0, 7, 0), solids: [(shape: Box(4, 0.3, 4))], motion: Path(stops: [(at: (0, 0, 0), speed: 2), (at: (0, -2, 0), speed: 2, wait: 0.5)]))";
    for floor in ["(shape: Box(6, 0.1, 6), at: (0, -0.1, 0))".to_owned(), format!("(shape: {})", sheet([6, 6], 1.0))] {
        let raft =
            format!("(name: \"raft\", at: (0, 5, 0), solids: [{floor}], motion: Bob(travel: (0, 0.05, 0), period: 4))");
        for (movers, shape) in [
            ([&raft, press], "Box(0.4, 0.4, 0.4)"),
            ([press, &raft], "Box(0.4, 0.4, 0.4)"),
            ([&raft, press], "Box(1, 0.1, 1)"),
        ] {
            let body = format!("(name: \"it\", shape: {shape}, at: (0, 5.3, 0))");
            let scene = format!("{ASIDE}, solids: [{FLOOR}], movers: [{}], bodies: [{body}]", movers.join(", "));
            let mut simulation = start(60.0, &scene);
            for _ in 0..240 {
                simulation.step(&[]);
                let at = pose(&simulation, "it").position - pose(&simulation, "raft").position;
                assert!(at.y > 0.0, "{shape} in {movers:?}: {at} at tick {}", simulation.tick());
            }
        }
    }
}

#[test]
fn a_lift_that_a_character_stops_keeps_its_load() {
    let motion = "Path(stops: [(at: (0, 0, 0), speed: 30), (at: (0, -9, 0))], repeat_from: None)";
    let lift =
        format!("(name: \"lift\", at: (0, 4, 0), solids: [(shape: Box(4, 0.02, 4))], damage: 0, motion: {motion})");
    let body = "(name: \"it\", shape: Box(0.2, 0.2, 0.2), at: (1.5, 4.12, 0), velocity: (0, -30, 0))";
    let mut simulation =
        start(60.0, &format!("solids: [{FLOOR}], player: (at: (0, 0, 0)), movers: [{lift}], bodies: [{body}]"));
    run(&mut simulation, 1.0);
    let [lift, body] = ["lift", "it"].map(|name| pose(&simulation, name).position.y);
    assert!(lift > 1.7 && body > lift, "{lift}, {body}");
}

#[test]
fn layers_say_what_a_body_meets() {
    let net = "(shape: Box(4, 0.1, 4), at: (0, 3, 0), layers: [\"user1\"])";
    let table = "(shape: Box(2, 1, 2), at: (0, 0.5, 0), layers: [\"body\", \"user2\"])";
    for (own, height) in [
        ("", 1.1),
        ("collides_with: [\"solid\", \"user1\"]", 3.2),
        ("collides_with: [\"solid\"]", 0.1),
        ("collides_with: [\"solid\", \"user2\"]", 1.1),
        ("layers: [\"user3\"]", 0.1),
    ] {
        let ball =
            format!("(name: \"it\", shape: Sphere(0.1), at: (0, 9, 0), velocity: (0, -50, 0), bounce: 0, {own})");
        let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{FLOOR}, {net}], bodies: [{table}, {ball}]"));
        run(&mut simulation, 2.0);
        assert!((pose(&simulation, "it").position.y - height).abs() < 0.01, "{own}: {:?}", pose(&simulation, "it"));
    }
    let debris = "(name: \"it\", shape: Box(1, 1, 1), at: (0, 0.5, -2), layers: [\"user0\"])";
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}], player: (at: (0, 0, 0)), bodies: [{debris}]"));
    press(&mut simulation, Intent::moving(1.0, 0.0));
    run(&mut simulation, 1.0);
    assert!(player(&simulation).z < -3.0 && pose(&simulation, "it").position.distance(vec3(0.0, 0.5, -2.0)) < 0.005);
    let refusal = simulation.apply(&"AddBody(shape: Sphere(1), layers: [\"water\"])".parse().unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("`layers` is [water]"), "{refusal}");
}

#[test]
fn a_joint_to_a_character_is_refused_with_the_reason() {
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}]"));
    let ball = order(&mut simulation, "AddBody(shape: Sphere(1), at: (5, 1, 0))").unwrap();
    for (body, to) in [(ball, PLAYER), (PLAYER, ball)] {
        let mut joint = gardariki_core::bodies::Joint::new(Default::default(), body, Vec3::ZERO);
        joint.to = Some(to);
        let refusal = simulation.apply(&Command::AddJoint(Box::new(joint)));
        assert!(
            matches!(&refusal, Err(Refusal::BadValue(text)) if text.contains("entity 0 is a character")),
            "{refusal:?}"
        );
    }
}
