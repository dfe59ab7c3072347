use gardariki_core::{
    bodies::Intent,
    glam::{Vec3, vec3},
    math::Pose,
    simulation::{Command, Event},
};

use super::{FLOOR, PLAYER, order, player, pose, press, run, start};

const HULLS: [&str; 4] = ["hull: Capsule", "hull: Box", "width: 0.1", "probes: Fitted"];
const SHEET: &str = "Mesh(vertices: [(0, 0, -2), (0, 0, 2), (0, 3, 2), (0, 3, -2)], triangles: [(0, 1, 2), (0, 2, 3)])";

fn ram(shape: &str, speed: f32, yaw: f32) -> (String, Vec3) {
    let way = vec3(yaw.to_radians().cos(), 0.0, -yaw.to_radians().sin());
    let [from, by] = [-3.0, 13.0].map(|metres| (way.x * metres, 0.0, way.z * metres));
    let motion = format!("Path(stops: [(at: (0, 0, 0), wait: 0.25, speed: {speed}), (at: {by:?})], repeat_from: None)");
    (format!(r#"movers: [(name: "ram", at: {from:?}, solids: [(shape: {shape}, yaw: {yaw})], motion: {motion})]"#), way)
}

#[test]
fn a_wall_of_any_speed_and_thickness_pushes_a_character_ahead_of_it() {
    for hull in HULLS {
        for (rate, speed, yaw) in [(60.0, 25.0, 0.0), (10.0, 6.0, 30.0), (1.0, 100.0, 200.0), (240.0, 5000.0, 90.0)] {
            // A rig is pushed along its feelers, so it would slide off a slanted wall.
            let yaw = if hull.starts_with("probes") { yaw - yaw % 90.0 } else { yaw };
            for shape in ["Box(0.01, 3, 4)", "Box(0.3, 3, 4)", SHEET] {
                let (ram, way) = ram(shape, speed, yaw);
                let scene = format!("solids: [{FLOOR}], player: (at: (0, 0, 0), settings: ({hull})), {ram}");
                let mut simulation = start(rate, &scene);
                let events = run(&mut simulation, (0.4 + 13.0 / speed).max(1.0 / rate));
                let ahead = player(&simulation).dot(way) - 10.0;
                let crushed = events.iter().any(|event| matches!(event, Event::Crushed { .. }));
                assert!((0.0..0.7).contains(&ahead) && !crushed, "{hull}, {shape}, {speed} m/s, {rate} Hz: {ahead}");
            }
        }
    }
}

#[test]
fn a_fast_wall_stops_at_the_one_that_it_pins() {
    for (hull, rate) in HULLS.into_iter().zip([60.0, 10.0, 2.0, 30.0]) {
        let (ram, _) = ram("Box(0.02, 3, 4)", 300.0, 0.0);
        let solids = format!("solids: [{FLOOR}, (shape: Box(0.02, 3, 9), at: (5, 0, 0))]");
        let mut simulation = start(rate, &format!("{solids}, player: (at: (0, 0, 0), settings: ({hull})), {ram}"));
        assert!(run(&mut simulation, 1.0).iter().any(|event| matches!(event, Event::Crushed { id: PLAYER, .. })));
        let (wall, at) = (pose(&simulation, "ram").position.x, player(&simulation).x);
        assert!(4.3 < wall && wall < at && at < 5.0, "{hull}: the wall is at {wall}, and the character at {at}");
    }
}

#[test]
fn a_turning_arm_never_gets_past_a_character() {
    for hull in HULLS {
        for (rate, speed) in [(60.0, 240.0), (10.0, 240.0), (1.0, 300.0), (60.0, -3000.0)] {
            let arm = format!("(name: \"arm\", solids: [(shape: Box(0.05, 3, 380))], motion: Spin(speed: {speed}))");
            let scene = format!("solids: [{FLOOR}], player: (at: (8, 0, 0), settings: ({hull})), movers: [{arm}]");
            let mut simulation = start(rate, &scene);
            for _ in 0..(rate * 300.0 / f32::abs(speed)) as usize {
                simulation.step(&[]);
                let seen = pose(&simulation, "arm").to_local(player(&simulation));
                assert!(seen.x > 0.0, "{hull}, {speed} degrees a second, {rate} Hz, tick {}", simulation.tick());
            }
            assert!(player(&simulation).distance(vec3(8.0, 0.9, 0.0)) > 5.0, "{hull}, {speed}, {rate} Hz");
        }
    }
}

#[test]
fn one_who_leaps_off_a_small_fast_turntable_is_not_swung_through_a_wall() {
    let table = "(solids: [(shape: Box(0.8, 0.1, 0.8))], motion: Spin(speed: 2000))";
    let sheet = "Mesh(vertices: [(0, -1, -30), (0, -1, 30), (0, 30, 0)], triangles: [(0, 1, 2)])";
    let motion = "Bob(travel: (0.1, 0, 0), period: 2)";
    let wall = format!("(name: \"wall\", at: (0.7, 0, 0), solids: [(shape: {sheet})], motion: {motion})");
    for (rate, yaw) in [10.0, 20.0].into_iter().flat_map(|rate| (0..8).map(move |eighth| (rate, 45 * eighth))) {
        let leaper = format!("(at: (0.02, 0.1, 0), yaw: {yaw}, settings: (width: 0.1))");
        let scene = format!("solids: [{FLOOR}], player: {leaper}, movers: [{table}, {wall}]");
        let mut simulation = start(rate, &scene);
        run(&mut simulation, 0.3);
        press(&mut simulation, Intent::moving(1.0, 0.0).with_jump(true));
        for _ in 0..rate as usize {
            simulation.step(&[]);
            let seen = pose(&simulation, "wall").to_local(player(&simulation));
            assert!(seen.x < 0.0, "{rate} Hz, facing {yaw}, tick {}: {seen}", simulation.tick());
        }
    }
}

#[test]
fn a_path_is_followed_round_its_corner_within_one_tick() {
    let stops = "[(at: (0, 0, 0), speed: 40), (at: (10, 0, 0), speed: 40), (at: (10, 0, 10))]";
    let mover = format!("(solids: [(shape: Box(1, 3, 1))], motion: Path(stops: {stops}, repeat_from: None))");
    for (at, is_met) in [((5, 0, 0), true), ((5, 0, 5), false)] {
        let mut simulation = start(1.0, &format!("solids: [{FLOOR}], player: (at: {at:?}), movers: [{mover}]"));
        simulation.step(&[]);
        assert_eq!(player(&simulation).x > 10.0, is_met, "{}", player(&simulation));
    }
}

#[test]
fn nobody_leaves_a_cabin_at_a_hundred_metres_a_second_nor_is_moved_in_it() {
    let deck = "(shape: Box(4, 0.05, 4), at: (0, -0.05, 0), copies: 2, spacing: (0, 4, 0))";
    let walls = "(shape: Box(0.05, 4, 4), at: (-2, 0, 0), copies: 2, spacing: (4, 0, 0)),
        (shape: Box(4, 4, 0.05), at: (0, 0, -2), copies: 2, spacing: (0, 0, 4))";
    let motion =
        "motion: Path(stops: [(at: (0, 0, 0), wait: 0.3, speed: 100), (at: (600, 0, 800))], repeat_from: None)";
    let whole = format!("(name: \"cabin\", solids: [{deck}, {walls}], {motion})");
    let in_two = format!("(name: \"cabin\", solids: [{deck}], {motion}), (solids: [{walls}], {motion})");
    for (movers, rate) in [(&whole, 60.0), (&in_two, 60.0), (&whole, 10.0), (&in_two, 10.0), (&whole, 240.0)] {
        let mut simulation =
            start(rate, &format!("solids: [(at: (0, -9, 0))], player: (at: (0, 0, 0)), movers: [{movers}]"));
        let seen = |simulation: &_| pose(simulation, "cabin").to_local(player(simulation));
        run(&mut simulation, 0.6);
        press(&mut simulation, Intent::default().with_jump(true));
        let events = run(&mut simulation, 1.0);
        assert!(events.contains(&Event::Jumped { id: PLAYER }));
        assert!(seen(&simulation).distance(Vec3::Y * 0.9) < 0.02, "{rate} Hz, {movers}: {}", seen(&simulation));
        for (forward, right) in [(1.0, 1.0), (-1.0, -1.0)] {
            press(&mut simulation, Intent::moving(forward, right));
            run(&mut simulation, 1.5);
            let corner = vec3(1.67 * right, 0.9, -1.67 * forward);
            assert!(seen(&simulation).distance(corner) < 0.02, "{rate} Hz, {movers}: {}", seen(&simulation));
        }
    }
}

#[test]
fn a_hosts_solid_pushes_unless_it_jumps_or_is_placed() {
    let cases: [(&[f32], bool, bool); 5] = [
        (&[-2.0, -0.5, 1.0], false, true),
        (&[-1.5, 1.5, 6.0], false, true),
        (&[3.0], false, false),
        (&[3.0, -3.0], false, false),
        (&[-2.0, -0.5, 1.0], true, false),
    ];
    for (places, is_placed, pushes) in cases {
        let mut simulation = start(60.0, &format!("solids: [{FLOOR}], player: (at: (0, 0, 0))"));
        let add = "AddSolid(solids: [(shape: Box(0.1, 3, 4))], pose: (position: (-3, 0, 0), rotation: (0, 0, 0, 1)))";
        let id = order(&mut simulation, add).unwrap();
        run(&mut simulation, 0.1);
        for pose in places.iter().map(|&x| Pose::at(Vec3::X * x)) {
            simulation.step(&[if is_placed {
                Command::PlaceSolid { id, pose }
            } else {
                Command::MoveSolid { id, pose }
            }]);
        }
        let wanted = if pushes { places[places.len() - 1] + 0.354 } else { 0.0 };
        assert!((player(&simulation).x - wanted).abs() < 0.01, "{places:?}: {}", player(&simulation));
    }
}

#[test]
fn a_placed_solid_leaves_its_rider_behind() {
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}], player: (at: (0, 1, 0))"));
    let id =
        order(&mut simulation, "AddSolid(solids: [()], pose: (position: (0, 0, 0), rotation: (0, 0, 0, 1)))").unwrap();
    run(&mut simulation, 0.1);
    simulation.step(&[Command::PlaceSolid { id, pose: Pose::at(Vec3::X * 1.5) }]);
    run(&mut simulation, 1.0);
    assert!(player(&simulation).distance(Vec3::Y * 0.9) < 0.01, "{}", player(&simulation));
}
