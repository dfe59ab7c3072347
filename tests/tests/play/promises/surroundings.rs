//! Bodies on conveyors, in liquids and in triggers.

use gardariki_core::{
    bodies::RigidBody,
    collision::Velocity,
    glam::{Vec3, vec3},
    simulation::{Event, Simulation},
};

use super::{FLOOR, order, pose, run, sheet, start};

const ASIDE: &str = "spawns: [(at: (30, 0, 30))]";

fn velocity(simulation: &Simulation) -> Vec3 {
    simulation.get::<Velocity>(simulation.find("it").unwrap()).unwrap().linear
}

#[test]
fn every_kind_of_conveyor_carries_a_body() {
    for (shape, top) in [("Box(20, 1, 20)".to_owned(), 2.0), (sheet([20, 20], 1.0), 1.0)] {
        for (speed, rate) in [(2.0, 60.0), (0.03, 30.0), (-5.0, 144.0)] {
            let belt = format!("(shape: {shape}, at: (0, 1, 0), conveyor: ({speed}, 0, 0))");
            let crate_ = format!("bodies: [(name: \"it\", shape: Box(1, 1, 1), at: (0, {}, 0))]", top + 0.5);
            for ground in
                [format!("solids: [{FLOOR}, {belt}]"), format!("solids: [{FLOOR}], movers: [(solids: [{belt}])]")]
            {
                let mut simulation = start(rate, &format!("{ASIDE}, {ground}, {crate_}"));
                run(&mut simulation, 1.5);
                let velocity = velocity(&simulation);
                assert!(velocity.distance(Vec3::X * speed) < 0.01, "{ground:.120}: {velocity}, not {speed}");
            }
        }
    }
}

#[test]
fn a_body_floats_as_deep_as_its_density_says_or_sinks() {
    let pool = |liquid| format!("{ASIDE}, solids: [{FLOOR}, (shape: Box(20, 5, 20), layers: [\"{liquid}\"])]");
    for (liquid, body, height) in [
        ("water", "Box(1, 1, 1)", 5.3),
        ("water", "Box(2, 0.4, 2), density: 750, roll: 25", 4.9),
        ("water", "Box(2, 0.4, 2), mass: 400", 5.1),
        ("water", "Sphere(0.5), density: 500", 5.0),
        ("water", "Sphere(0.5), density: 2", 5.474),
        ("water", "Capsule(radius: 0.2, height: 2), density: 500, roll: 70", 5.0),
        ("water", "Box(0.5, 0.2, 2), density: 500, parts: [(shape: Box(0.5, 0.2, 2), at: (2, 0, 0))]", 5.0),
        ("water", "Box(1, 1, 1), density: 1500", 0.5),
        ("lava", "Box(2, 0.4, 2), density: 1300", 5.0),
    ] {
        for rate in [30.0, 60.0] {
            let mut simulation =
                start(rate, &format!("{}, bodies: [(name: \"it\", at: (0, 6, 0), shape: {body})]", pool(liquid)));
            run(&mut simulation, 9.0);
            let (at, id) = (pose(&simulation, "it").position, simulation.find("it").unwrap());
            assert!((at.y - height).abs() < 0.02, "{body} in {liquid} at {rate} Hz: {at}");
            assert!(simulation.get::<RigidBody>(id).unwrap().is_asleep(), "{body} at {rate} Hz");
        }
    }
}

#[test]
fn rising_water_lifts_a_sleeping_crate_and_a_raft_bears_a_character() {
    let flood = "movers: [(name: \"flood\", at: (0, -9, 0), solids: [(shape: Box(20, 8, 20), layers: [\"water\"])], motion: Slide(travel: (0, 4, 0), speed: 1, wait: -1))]";
    let raft = "bodies: [(name: \"it\", shape: Box(2, 0.5, 2), at: (0, 0.25, 0))]";
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}], player: (at: (0, 0.51, 0)), {flood}, {raft}"));
    run(&mut simulation, 1.5);
    let flood = simulation.find("flood").unwrap();
    order(&mut simulation, &format!("Fire(id: ({}))", flood.0));
    run(&mut simulation, 7.0);
    // 400 kg of its own and 80 of the character's, on 4 m².
    let (raft, player) = (pose(&simulation, "it").position, super::player(&simulation));
    assert!((raft.y - 3.13).abs() < 0.01 && player.y > 4.2, "{raft}, {player}");
}

fn crossings(events: &[Event]) -> [usize; 2] {
    let count = |is: fn(&Event) -> bool| events.iter().filter(|event| is(event)).count();
    [
        count(|it| matches!(it, Event::BodyEnteredTrigger { .. })),
        count(|it| matches!(it, Event::BodyLeftTrigger { .. })),
    ]
}

#[test]
fn a_trigger_tells_of_any_body_and_goes_off_for_those_that_it_lists() {
    let door = "movers: [(name: \"door\", at: (9, 0, 0), solids: [()], motion: Slide(travel: (0, 3, 0), speed: 9, wait: 0.2))]";
    for (layers, opens) in
        [("", false), ("layers: [\"body\"]", true), ("layers: [\"user1\"]", true), ("layers: [\"user2\"]", false)]
    {
        // The plate is smaller than the crate, and off its middle.
        let plate = format!("triggers: [(at: (0.3, 0, 0.3), size: (0.2, 0.05, 0.2), targets: [\"door\"], {layers})]");
        let crate_ =
            "bodies: [(name: \"it\", shape: Box(1, 1, 1), at: (0, 1, 0), layers: [\"body\", \"user1\"], bounce: 0)]";
        let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{FLOOR}], {door}, {plate}, {crate_}"));
        assert_eq!(crossings(&run(&mut simulation, 3.0)), [1, 0], "{layers}");
        assert_eq!(pose(&simulation, "door").position.y, if opens { 3.0 } else { 0.0 }, "{layers}");
        let id = simulation.find("it").unwrap().0;
        order(
            &mut simulation,
            &format!("PlaceSolid(id: ({id}), pose: (position: (4, 0.5, 0), rotation: (0, 0, 0, 1)))"),
        );
        assert_eq!(crossings(&run(&mut simulation, 1.5)), [0, 1]);
        assert_eq!(pose(&simulation, "door").position.y, 0.0);
    }
    let only_bodies = "triggers: [(size: (2, 2, 2), effect: Push(0, 9, 0), layers: [\"body\"])]";
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}], player: (at: (0, 0, 0)), {only_bodies}"));
    assert!(run(&mut simulation, 0.3).iter().any(|event| matches!(event, Event::EnteredTrigger { .. })));
    assert!(super::player(&simulation).y < 1.0);
}

#[test]
fn no_speed_takes_a_body_past_a_thin_trigger() {
    for speed in [10, 40, 390] {
        let ball = format!("bodies: [(shape: Sphere(0.02), at: (0, 9, 0), velocity: ({speed}, 0, 0))]");
        let sheet = "triggers: [(at: (2.1, 0, 0), size: (0.01, 20, 9))]";
        let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{FLOOR}], {sheet}, {ball}"));
        assert_eq!(crossings(&run(&mut simulation, 0.3)), [1, 1], "{speed}");
    }
}

#[test]
fn a_body_gets_each_effect() {
    let after = |effect: &str, layers: &str| {
        let trigger = format!("triggers: [(size: (2, 1, 2), effect: {effect}, {layers})]");
        let crate_ = "bodies: [(name: \"it\", shape: Box(1, 1, 1), at: (0, 0.5, 0))]";
        let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{FLOOR}], {trigger}, {crate_}"));
        let places = (0..60).map(|_| (simulation.step(&[]), pose(&simulation, "it").position).1);
        places.max_by(|one, other| one.y.total_cmp(&other.y)).unwrap()
    };
    for (effect, highest) in [
        ("Push(0, 10, 0)", vec3(0.0, 4.1, 0.0)),
        ("Throw(to: [(4, 6, 0)])", vec3(4.0, 6.0, 0.0)),
        ("Teleport(to: [(at: (9, 3, 9))])", vec3(9.0, 3.5, 9.0)),
        ("OwnGravity(Along(0, 1, 0))", vec3(0.0, 10.2, 0.0)),
        ("Hurt(500)", Vec3::Y * 0.5),
    ] {
        let at = after(effect, "layers: [\"body\"]");
        assert!(at.distance(highest) < 0.2, "{effect}: {at}");
        assert!(after(effect, "").distance(Vec3::Y * 0.5) < 0.01, "{effect}");
    }
}

#[test]
fn a_trigger_that_flies_past_a_body_at_rest_tells_of_it() {
    let mover = "movers: [(name: \"m\", at: (-9, 0, 0), solids: [(layers: [\"user0\"])], starts: WhenTouched,
        motion: Slide(travel: (18, 0, 0), speed: 200, wait: -1))]";
    let ball = "bodies: [(shape: Sphere(0.05), at: (0, 0.05, 0))]";
    let mut simulation = start(60.0, &format!("{ASIDE}, solids: [{FLOOR}], {mover}, {ball}"));
    let id = simulation.find("m").unwrap().0;
    order(&mut simulation, &format!("Fire(id: ({id}))"));
    assert_eq!(crossings(&run(&mut simulation, 0.5)), [1, 1]);
}
