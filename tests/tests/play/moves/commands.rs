use gardariki_core::{
    cameras::Camera,
    math::Pose,
    save::{Replay, Save},
};

use super::*;

const FLOOR: &str = "(shape: Box(80, 1, 80), at: (0, -1, 0))";

#[test]
fn a_drive_lasts_one_tick_and_contacts_are_kept_on_request() {
    let wall = r#"(shape: Box(9, 3, 1), at: (0, 0, -3), material: "brick")"#;
    let mut play = Play::new(&format!("(solids: [{FLOOR}, {wall}], spawns: [(at: (0, 0, 0))])"));
    (0..30).for_each(|_| play.step(&[Command::Drive { id: PLAYER, drive: Drive::by([0.0, 0.0, -0.04]) }]));
    play.hold(IDLE, 20);
    play.is_at([0.0, GAP, -1.2], 1e-4);
    assert!(play.simulation.contacts(PLAYER).is_none());
    let wall = play.simulation.sensor(PLAYER).unwrap().wall(&play.simulation.space(), 2.0).unwrap();
    assert!((wall.distance - 1.0).abs() < 0.01);

    play.step(&[Command::KeepContacts { id: PLAYER, keep: true }]);
    play.hold(FORWARD, 30);
    let contacts = play.simulation.contacts(PLAYER).unwrap();
    assert_eq!(contacts.iter().map(|contact| contact.normal).collect::<Vec<_>>(), [Vec3::Z, Vec3::Y]);
    assert_eq!(play.simulation.stage().level().material_name(contacts[0].material), Some("brick"));
    assert!(play.simulation.apply(&Command::Drive { id: PLAYER, drive: Drive::at(Vec3::NAN) }).is_err());
}

#[test]
fn a_refused_solid_neither_stops_nor_pushes() {
    let ram =
        "(at: (0, 0, -9), solids: [(shape: Box(4, 3, 1))], motion: Path(stops: [(at: (0, 0, 0)), (at: (0, 0, 30))]))";
    let wall = "(shape: Box(9, 3, 1), at: (0, 0, -3))";
    let mut play = Play::new(&format!("(solids: [{FLOOR}, {wall}], movers: [{ram}], spawns: [(at: (0, 0, 0))])"));
    play.simulation.refuse_contacts(|id, hit| id == PLAYER && hit.solid != SolidId::Brush(0));
    play.hold(FORWARD, 120);
    play.is_at([0.0, 0.0, -9.8], 0.05);
}

#[test]
fn a_conveyor_carries_wherever_it_is_written_and_a_jump_keeps_its_speed() {
    let belts = "[(shape: Box(2, 0.2, 19), yaw: 90, conveyor: (0, 0, -2)), (shape: Box(19, 0.2, 2), at: (0, 0, 2), conveyor: (7, 0, 0))]";
    for field in [format!("solids: {belts}"), format!("movers: [(solids: {belts})]"), String::new()] {
        let comma = if field.is_empty() { "" } else { "," };
        let mut play = Play::new(&format!("({field}{comma} spawns: [(at: (0, 1.2, 0))])"));
        if field.is_empty() {
            play.step(&[format!("AddSolid(solids: {belts}, pose: (position: (0, 0, 0), rotation: (0, 0, 0, 1)))")
                .parse()
                .unwrap()]);
        }
        play.until(IDLE, Play::stands);
        play.hold(IDLE, 10);
        let start = play.feet().x;
        play.hold(IDLE, 30);
        play.hold(IDLE.with_jump(true), 60);
        play.is_at([start - 3.0, 0.2, 0.0], 0.01);
    }
}

#[test]
fn a_material_has_its_friction() {
    let distances = ["", r#""ice": 0.1"#].map(|frictions| {
        let floor = r#"(shape: Box(80, 1, 80), at: (0, -1, 0), material: "ice")"#;
        let mut play =
            Play::new(&format!("(solids: [{floor}], frictions: {{{frictions}}}, spawns: [(at: (0, 0, 0))])"));
        play.hold(FORWARD, 90);
        let start = play.feet().z;
        play.hold(IDLE, 90);
        start - play.feet().z
    });
    assert!(distances[0] < 0.32 && (distances[1] - 3.1).abs() < 0.1, "{distances:?}");
}

#[test]
fn a_rising_one_way_lift_catches_and_carries() {
    let path = "Path(stops: [(at: (0, 0, 0), speed: 6), (at: (0, 90, 0), speed: 6)])";
    for height in [3.0, 3.03, 3.06, 3.09, 3.12] {
        let lift = format!("(solids: [(shape: Box(4, 0.3, 4), one_way: true)], motion: {path})");
        let mut play = Play::new(&format!("(movers: [{lift}], spawns: [(at: (0, {height}, 0))])"));
        play.hold(IDLE, 50);
        play.hold(IDLE.with_jump(true), 60);
        play.is_at([0.0, 12.3, 0.0], 0.02);
        play.hold(IDLE.with_crouch(true), 1);
        play.hold(IDLE.with_crouch(true).with_jump(true), 30);
        assert!(play.began(Move::Drop) && !play.stands());
    }
}

#[test]
fn on_a_steady_platform_jumps_land_in_place_and_a_cabin_holds() {
    let sides = "(shape: Box(8, 0.2, 8), at: (0, -0.2, 0), copies: 2, spacing: (0, 3.5, 0)),
        (shape: Box(0.2, 3.3, 8), at: (-3.1, 0, 0), copies: 2, spacing: (6.2, 0, 0)),
        (shape: Box(8, 3.3, 0.2), at: (0, 0, -3.1), copies: 2, spacing: (0, 0, 6.2))";
    for (speed, to, start) in
        [(5, "900, 0, 0", 0.0), (5, "900, 0, 0", 2.68), (100, "-900, 0, 0", 2.68), (100, "0, -900, 0", 0.0)]
    {
        for hull in ["Box", "Capsule"] {
            let path =
                format!("Path(stops: [(at: (0, 0, 0), wait: 0.25, speed: {speed}), (at: ({to}), speed: {speed})])");
            let mut play = Play::new(&format!(
                "(movers: [(name: \"cabin\", solids: [{sides}], motion: {path})], spawns: [(at: ({start}, 0, 0), yaw: -90)],
                player: (settings: (hull: {hull})))"
            ));
            let cabin = play.simulation.find("cabin").unwrap();
            let aboard = |play: &Play| play.simulation.get::<Pose>(cabin).unwrap().to_local(play.feet());
            play.hold(IDLE, 50);
            play.hold(IDLE.with_jump(true), 20);
            assert!(aboard(&play).abs_diff_eq(vec3(start, 1.06, 0.0), 0.02), "{hull} to {to}: {}", aboard(&play));
            play.hold(IDLE, 30);
            assert!(aboard(&play).abs_diff_eq(vec3(start, 0.0, 0.0), 0.01), "{hull} to {to}: {}", aboard(&play));
            play.hold(Intent::moving(1.0, 1.0).with_jump(true), 120);
            assert!(aboard(&play).abs_diff_eq(vec3(2.7, 0.0, 2.7), 0.02), "{hull} to {to}: {}", aboard(&play));
        }
    }
}

/// A room with gravity along +X, a lift in that floor, and a trigger that turns gravity to -Z when it is fired.
const SIDEWAYS: &str = r#"(
    gravity: Along(1, 0, 0),
    solids: [(shape: Box(1, 30, 30), at: (0.5, -15, 0)), (shape: Box(30, 30, 1), at: (0, -15, -10.5)), (shape: Box(0.3, 30, 4), at: (-0.15, -15, -4))],
    movers: [(name: "lift", at: (-0.2, -1, -8), solids: [(shape: Box(0.4, 2, 3))], motion: Slide(travel: (-3, 0, 0), speed: 3, wait: 9))],
    triggers: [(name: "turn", effect: Gravity(Along(0, 0, -1)))],
    spawns: [(at: (0, 0, 0))],
    player: (settings: (air_jumps: 1, dash_speed: 18, mantle_height: 2, turn_speed: 500)),
    characters: [(name: "other", at: (0, 5, 0))],
    bodies: [(name: "ball", shape: Sphere(0.5), at: (-4, -5, 5))],
    cameras: [(lock_on: "ball"), (name: "chase", target: "ball")],
)"#;

#[test]
fn steps_lifts_and_bodies_follow_gravity_and_a_trigger_changes_it() {
    let mut play = Play::new(SIDEWAYS);
    assert!(play.stands() && play.player().up().abs_diff_eq(Vec3::NEG_X, 1e-6));
    play.until(FORWARD, |play| play.feet().z < -7.7);
    assert!(
        play.events.iter().any(|event| matches!(event, Event::Stepped { height, .. } if (height - 0.3).abs() < 0.01))
    );
    play.step(&[Command::Fire { id: play.simulation.find("lift").unwrap() }]);
    play.hold(IDLE, 80);
    play.is_at([-3.4, 0.0, -8.1], 0.1);
    let ball = |play: &Play| play.simulation.get::<Pose>(play.simulation.find("ball").unwrap()).unwrap().position;
    assert!(ball(&play).abs_diff_eq(vec3(-0.5, -5.0, 5.0), 0.1), "{}", ball(&play));

    play.step(&[Command::Fire { id: play.simulation.find("turn").unwrap() }]);
    play.hold(IDLE, 200);
    assert!(play.stands() && play.player().up().abs_diff_eq(Vec3::Z, 1e-6) && (play.feet().z + 10.0).abs() < 0.01);
    assert!(ball(&play).z < -1.0);

    // With its own gravity it falls out of the level sideways, and starts again with the world's.
    play.step(&[Command::OwnGravity { id: PLAYER, gravity: Some(Gravity::Along(0.0, 1.0, 0.0)) }]);
    play.until(IDLE, |play| play.events.contains(&Event::Respawned { id: PLAYER }));
    assert!(play.player().up().abs_diff_eq(Vec3::Z, 1e-6));
}

#[test]
fn tilted_characters_bump_into_one_another() {
    let mut play = Play::new(SIDEWAYS);
    let towards = play.player().orientation().conjugate() * Vec3::Y;
    play.look(Gaze::along(towards).yaw);
    play.hold(FORWARD, 62);
    play.is_at([0.0, 4.4, 0.0], 0.02);
}

#[test]
fn cameras_follow_a_ball_and_lock_on_to_it() {
    let mut play = Play::new(SIDEWAYS);
    play.hold(FORWARD, 90);
    let find = |name| play.simulation.find(name).unwrap();
    let ball = play.simulation.get::<Pose>(find("ball")).unwrap().position;
    let [own, chase] =
        [Simulation::PLAYER_CAMERA, find("chase")].map(|id| *play.simulation.get::<Camera>(id).unwrap().shot());
    assert!(chase.anchor.abs_diff_eq(ball, 1e-4) && chase.pose.up().x < -0.9);
    for point in [ball, play.player().centre] {
        assert!(own.pose.view_projection_gl().project_point3(point).abs().max_element() < 1.0);
    }
    play.step(&[Command::LockOn { id: Simulation::PLAYER_CAMERA, other: None }]);
    play.hold(IDLE, 60);
    assert!(!play.simulation.get::<Camera>(Simulation::PLAYER_CAMERA).unwrap().is_locked());
}

#[test]
fn all_of_it_is_saved_and_replayed() {
    for (name, text) in gardariki_scenes::ALL.iter().filter(|(name, _)| ["parkour", "planet"].contains(name)) {
        let (stage, mut random) = (stage(text), gardariki_core::math::Random::new(1));
        let (mut simulation, mut twin) = (Simulation::new(&stage), Simulation::new(&stage));
        simulation.start_recording();
        simulation.apply(&Command::KeepContacts { id: PLAYER, keep: true }).unwrap();
        for tick in 0..400 {
            if tick % 7 == 0 {
                simulation.apply(&Command::Drive { id: PLAYER, drive: Drive::NONE.plus([0.01, 0.0, 0.0]) }).unwrap();
                let bytes = Save::of(&simulation).unwrap().to_bytes().unwrap();
                Save::from_bytes(&bytes).unwrap().trusted().load(&mut twin).unwrap();
            }
            let commands = if tick % 5 == 0 { random::input(&mut random, PLAYER).to_vec() } else { Vec::new() };
            [&mut simulation, &mut twin].into_iter().for_each(|run| run.step(&commands));
            assert_eq!(simulation.hash(), twin.hash(), "{name}, tick {tick}");
        }
        let (bytes, mut again) = (Replay::of(&simulation).unwrap().to_bytes().unwrap(), Simulation::new(&stage));
        let mut playback = Replay::from_bytes(&bytes).unwrap().play(&mut again).unwrap();
        while playback.step(&mut again) {}
        assert_eq!(again.hash(), simulation.hash(), "{name}");
    }
}

#[test]
fn a_scene_that_makes_no_sense_is_refused_by_name() {
    for (text, cause) in [
        ("(gravity: Along(0, 0, 0))", "`gravity` is along no direction"),
        ("(triggers: [(effect: OwnGravity(Towards(0, NaN, 0)))])", "`gravity` is NaN"),
        (r#"(frictions: {"ise": 0.1})"#, r#"did you mean "ice"?"#),
        (r#"(frictions: {"ice": -1})"#, "`ice` is -1"),
        ("(solids: [(conveyor: (0, inf, 0))])", "`conveyor`"),
        (r#"(solids: [(one_way: true, layers: ["water"])])"#, "`one_way`"),
        (r#"(cameras: [(lock_on: "player")])"#, "`lock_on`"),
        ("(player: (settings: (dash_speed: 9, dash_time: 0)))", "`dash_time`"),
    ] {
        let error = Stage::from_ron("test.ron", text.as_bytes(), GameFiles::default()).unwrap_err().to_string();
        assert!(error.starts_with("test.ron:1:") && error.contains(cause), "{error}");
    }
}
