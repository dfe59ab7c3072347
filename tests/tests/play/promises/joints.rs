use gardariki_core::{
    bodies::{Intent, Motor, RigidBody},
    formats::GameFiles,
    glam::{Vec3, vec3},
    scene::Stage,
    simulation::{Command, Simulation},
};

use super::{FLOOR, order, player, pose, press, run, start};

/// A bar 2 m long with one end at (5, 3, 0), and a joint named "joint" there.
fn bar(joint: &str, more: &str) -> Simulation {
    let bar = r#"(name: "bar", shape: Box(2, 0.2, 0.2), at: (6, 3, 0), mass: 10)"#;
    let joint = format!(r#"(name: "joint", body: "bar", at: (5, 3, 0), {joint})"#);
    start(60.0, &format!("spawns: [(at: (0, 0, 9))], solids: [{FLOOR}], bodies: [{bar}], joints: [{joint}], {more}"))
}

fn position(simulation: &Simulation) -> f32 {
    simulation.joint_position(simulation.find("joint").unwrap()).unwrap()
}

#[test]
fn each_kind_holds_its_body_within_its_limits() {
    let cases = [
        ("kind: Fixed", vec3(6.0, 3.0, 0.0)),
        ("kind: Hinge", vec3(6.0, 3.0, 0.0)),
        ("kind: Hinge, axis: (0, 0, 1), limits: (-30, 10)", vec3(5.866, 2.5, 0.0)),
        ("kind: Hinge, axis: (0, 0, -1), limits: (-10, 30)", vec3(5.866, 2.5, 0.0)),
        ("kind: Ball, limits: (-30, 30)", vec3(5.866, 2.5, 0.0)),
        ("kind: Slider, axis: (3, -4, 0), limits: (0, 1)", vec3(6.6, 2.2, 0.0)),
    ];
    for (joint, wanted) in cases {
        let mut simulation = bar(joint, "");
        run(&mut simulation, 2.0);
        assert!(pose(&simulation, "bar").position.distance(wanted) < 0.02, "{joint}: {:?}", pose(&simulation, "bar"));
    }
}

#[test]
fn a_motor_runs_goes_to_its_target_and_is_no_stronger_than_its_force() {
    let mut simulation = bar("kind: Hinge, motor: (speed: 45)", "");
    run(&mut simulation, 2.0);
    assert!((position(&simulation) - 90.0).abs() < 1.0 && pose(&simulation, "bar").position.z < -0.99);
    let id = simulation.find("joint").unwrap();
    simulation.step(&[Command::Motor { id, motor: Some(Motor::new(120.0, 1000.0).towards(-30.0)) }]);
    run(&mut simulation, 2.5);
    let bar_id = simulation.find("bar").unwrap();
    assert!((position(&simulation) + 30.0).abs() < 0.1 && simulation.get::<RigidBody>(bar_id).unwrap().is_asleep());

    // It weighs 200 N.
    for (force, height) in [(250, 1.0), (150, -1.0)] {
        let mut simulation =
            bar(&format!("kind: Slider, limits: (-1, 2), motor: (speed: 1, target: 1, force: {force})"), "");
        run(&mut simulation, 2.0);
        assert!((position(&simulation) - height).abs() < 0.01, "{force} N: {}", position(&simulation));
        let id = simulation.find("joint").unwrap();
        simulation.step(&[Command::Motor { id, motor: None }]);
        run(&mut simulation, 1.0);
        assert!((position(&simulation) + 1.0).abs() < 0.01);
    }
}

#[test]
fn a_character_pushes_a_hinged_door_open() {
    for hull in ["Capsule", "Box"] {
        let walls = "(shape: Box(4, 3, 0.2), at: (-2.7, 0, -2), copies: 2, spacing: (5.4, 0, 0))";
        let door = r#"bodies: [(name: "door", shape: Box(1.2, 2, 0.06), at: (0, 1.05, -2), mass: 25)],
            joints: [(name: "joint", kind: Hinge, body: "door", at: (-0.6, 1, -2), limits: (-100, 100))]"#;
        let scene = format!("solids: [{FLOOR}, {walls}], player: (at: (0.1, 0, 0), settings: (hull: {hull})), {door}");
        let mut simulation = start(60.0, &scene);
        run(&mut simulation, 1.0);
        press(&mut simulation, Intent::moving(1.0, 0.0));
        run(&mut simulation, 1.5);
        assert!(player(&simulation).z < -4.0 && position(&simulation) > 60.0, "{hull}: {}", player(&simulation));
        assert!(pose(&simulation, "door").to_world(Vec3::X * -0.6).distance(vec3(-0.6, 1.05, -2.0)) < 0.01);
    }
}

#[test]
fn a_mover_takes_along_what_is_joined_to_it() {
    let crane = r#"movers: [(name: "crane", at: (5, 3, 0), solids: [()], motion: Slide(travel: (0, 2, 4), wait: -1))]"#;
    let mut simulation = bar(r#"to: "crane""#, crane);
    run(&mut simulation, 1.0);
    simulation.step(&[Command::Fire { id: simulation.find("crane").unwrap() }]);
    run(&mut simulation, 2.5);
    assert!(pose(&simulation, "bar").position.distance(vec3(6.0, 5.0, 4.0)) < 0.02, "{:?}", pose(&simulation, "bar"));
}

#[test]
fn a_joint_goes_when_it_is_removed_or_loses_an_end() {
    let mut simulation = bar("", "");
    let (first, id) = (simulation.find("joint").unwrap(), simulation.find("bar").unwrap());
    let ball = order(&mut simulation, "AddBody(name: \"ball\", shape: Sphere(0.2), at: (7, 2, 0))").unwrap();
    let second =
        order(&mut simulation, &format!("AddJoint(kind: Ball, body: ({}), to: ({}), at: (7, 3, 0))", ball.0, id.0));
    run(&mut simulation, 1.0);
    assert!((pose(&simulation, "ball").position.y - 2.0).abs() < 0.02);
    simulation.step(&[Command::Remove { id: first }]);
    run(&mut simulation, 2.0);
    assert!(pose(&simulation, "bar").position.y < 1.5 && simulation.entity(second.unwrap()).is_some());
    simulation.step(&[Command::Remove { id }]);
    assert_eq!(simulation.entity(second.unwrap()), None);
}

#[test]
fn a_senseless_joint_is_refused_with_its_place_and_cause() {
    let cases = [
        (r#"body: "doors""#, "no body is named `doors`; did you mean \"door\"?"),
        (r#"body: "door", to: "door""#, "joined to itself"),
        (r#"body: "door", limits: (0, 1)"#, "a fixed joint has no `limits`"),
        (r#"body: "door", kind: Hinge, limits: (10, 5)"#, "`limits` is 5"),
        (r#"body: "door", kind: Hinge, axis: (0, 0, 0)"#, "axis"),
        (r#"body: "door", kind: Ball, motor: (speed: 1)"#, "only a hinge or a slider"),
        (r#"body: "door", kind: Hinge, motor: (target: 9)"#, "needs a `speed`"),
    ];
    for (joint, cause) in cases {
        let scene = format!("(bodies: [(name: \"door\", shape: Sphere(1))],\njoints: [({joint})])");
        let error = Stage::from_ron("a.ron", scene.as_bytes(), GameFiles::default()).unwrap_err().to_string();
        assert!(error.contains("a.ron:2:") && error.contains(cause), "{error}");
    }
}
