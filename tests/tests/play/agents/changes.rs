//! Routes follow the world: doors, bodies, hazards, added ground, and what a host says.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use gardariki_core::{
    agents::{Activity, Way},
    bodies::CharacterSettings,
    collision::{Filter, Query, Shape, Sweep},
    glam::{Vec3, vec3},
    save::Save,
    simulation::{Command, Event, Simulation},
};

use super::{Play, yard_text};

/// Across the yard at X = 0, with doorways 2 m wide at Z = 0 and at Z = 12.
const WALL: &str = "(shape: Box(1, 4, 14), at: (0, 0, -8)), (shape: Box(1, 4, 10), at: (0, 0, 6)),
                    (shape: Box(1, 4, 2), at: (0, 0, 14)),";
const GOER: &str = r#"characters: [(name: "it", at: (10, 0, 0), mind: (goal: GoTo(-7, 0, 0)))],"#;
const PLUG: &str = "solids: [(shape: Box(0.5, 4, 2))]";

/// Runs until it arrives, and gives the Z at which it went through the wall.
#[track_caller]
fn crossing(play: &mut Play) -> f32 {
    let mut crossed = f32::NAN;
    play.until_arrived(20, |feet| crossed = if feet[0].x > 0.0 { feet[0].z } else { crossed });
    crossed
}

#[test]
fn it_takes_the_other_doorway_when_one_is_shut_in_any_way() {
    let door = format!(
        r#"movers: [(name: "door", at: (0, 4, 0), {PLUG}, motion: Slide(travel: (0, -4, 0), speed: 9, wait: -1))]"#
    );
    assert!(crossing(&mut Play::new(&yard_text(WALL, &format!("{GOER} {door}")))).abs() < 1.0);
    for order in [
        "Fire(id: (2))",
        "AddBody(shape: Box(1.9, 1.9, 1.9), at: (0, 1.2, 0), mass: 500)",
        &format!("AddSolid({PLUG}, pose: (position: (0, 0, 0), rotation: (0, 0, 0, 1)))"),
        "AddMark(Closed(min: (-1, 0, -1), max: (1, 2, 1)))",
        "AddMark(Costly(min: (-1, 0, -1), max: (1, 2, 1), times: 50))",
        "AddTrigger(size: (1, 2, 2), effect: Hurt(100))",
    ] {
        let mut play = Play::new(&yard_text(WALL, &format!("{GOER} {door}")));
        play.run(30);
        play.order(order);
        play.run(50);
        assert!(play.mind(0).path().any(|corner| corner.at.z > 10.0), "{order}: it has not noticed");
        assert!(crossing(&mut play) > 11.0, "{order}");
    }
}

#[test]
fn it_goes_round_a_gate_that_a_switch_has_shut() {
    let gate =
        format!(r#"movers: [(name: "gate", at: (0, 4, 0), {PLUG}, motion: Slide(travel: (0, -4, 0), wait: 30))]"#);
    let plate = r#"triggers: [(at: (7, 0, 0), size: (1, 1, 4), targets: ["gate"])]"#;
    assert!(crossing(&mut Play::new(&yard_text(WALL, &format!("{GOER} {gate}, {plate}")))) > 11.0);
}

#[test]
fn the_towns_gardener_goes_round_a_shut_gate_or_a_dropped_crate() {
    let stage = gardariki_core::scene::Source::new("town", None).open(gardariki_scenes::ALL).unwrap();
    let orders = [
        None,
        Some("PlaceCharacter(id: (0), feet: (25.2, 0.15, -14.5))"),
        Some("AddBody(shape: Box(1.9, 1.9, 1.9), at: (23.5, 1.3, -17.2), mass: 500)"),
    ];
    let furthest = orders.map(|order| {
        let mut play = Play::of(&stage);
        play.ids = vec![play.simulation.find("gardener").unwrap()];
        if let Some(order) = order {
            play.order(order);
        }
        let mut furthest = 0.0_f32;
        play.until_arrived(20, |feet| furthest = furthest.max((feet[0].x - 23.5).abs()));
        furthest
    });
    assert!(furthest[0] < 1.0 && furthest[1] > 2.5 && furthest[2] > 2.5, "{furthest:?}");
}

#[test]
fn it_says_once_that_it_has_no_route_and_goes_when_one_opens() {
    let door = format!(r#"movers: [(name: "door", {PLUG}, motion: Slide(travel: (0, 4, 0), wait: -1))]"#);
    let mut play =
        Play::new(&yard_text(&format!("{WALL} (shape: Box(1, 4, 2), at: (0, 0, 12)),"), &format!("{GOER} {door}")));
    let told = play.run(12 * 60).into_iter().filter(|event| *event == Event::NoRoute { id: play.ids[0] }).count();
    assert_eq!((told, play.mind(0).activity()), (1, Activity::NoRoute));
    play.order("Fire(id: (2))");
    play.run(30);
    assert_eq!(play.mind(0).activity(), Activity::Travelling);
    assert!(crossing(&mut play).abs() < 1.0);
}

#[test]
fn it_walks_round_a_hazard_that_is_switched_on_and_round_added_lava() {
    let hazard = r#"triggers: [(name: "h", off: true, toggles: true, size: (4, 2, 8), effect: Hurt(100))]"#;
    let lava = r#"AddSolid(solids: [(shape: Box(4, 1, 8), layers: ["lava"])], pose: (position: (0, 0, 0), rotation: (0, 0, 0, 1)))"#;
    for order in ["Fire(id: (2))", lava] {
        let mut play = Play::new(&yard_text("", &format!("{GOER} {hazard}")));
        play.run(40);
        play.order(order);
        assert!(crossing(&mut play).abs() > 4.0, "{order}");
    }
}

#[test]
fn it_walks_round_a_trap_door_that_has_opened() {
    let mut play = Play::new(&format!(
        "(spawns: [(at: (12, 0, 9))], {GOER}
          solids: [(shape: Box(12, 1, 20), at: (-9, -1, 0), copies: 2, spacing: (18, 0, 0)), (shape: Box(6, 1, 4), at: (0, -1, 8))],
          movers: [(at: (0, -1, -2), solids: [(shape: Box(6, 1, 16))], motion: Slide(travel: (0, 0, -40), speed: 40, wait: -1))])"
    ));
    play.run(30);
    play.order("Fire(id: (2))");
    assert!(crossing(&mut play) > 6.0);
}

#[test]
fn it_crosses_added_ground_and_keeps_on_when_the_origin_moves() {
    let mut play = Play::new(&format!("({GOER} rules: (player: false))"));
    let add = |size: &str, at: &str| {
        format!("AddSolid(solids: [(shape: Box({size}))], pose: (position: ({at}), rotation: (0, 0, 0, 1)))")
    };
    play.order(&add("40, 1, 40", "0, -1, 0"));
    play.order(&add("1, 4, 16", "0, 0, 0"));
    play.run(60);
    play.order("MoveOrigin(to: (103.3, 20, -57))");
    play.until_arrived(15, |_| {});
    assert!(play.feet()[0].distance(vec3(-110.3, -20.0, 57.0)) < 0.3);
}

/// The yard's floor, and its wall once that is raised.
struct Ground([Simulation; 2], AtomicBool);

impl Query for Ground {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.0[usize::from(self.1.load(Ordering::Relaxed))].stage().level().solids().sweep(shape, from, motion, filter)
    }
}

#[test]
fn it_follows_a_hosts_own_ground() {
    let levels = ["", "(shape: Box(1, 4, 16)),"].map(|solids| Simulation::bare(&super::yard(solids, "")));
    let (ground, mut play) =
        (Arc::new(Ground(levels, AtomicBool::new(false))), Play::new(&format!("({GOER} rules: (player: false))")));
    play.simulation.set_ground(Some(ground.clone()), -1.0);
    play.run(30);
    ground.1.store(true, Ordering::Relaxed);
    play.order("GroundChanged(min: (-1, 0, -8), max: (1, 4, 8))");
    play.run(30);
    assert!(play.mind(0).path().any(|corner| corner.at.z.abs() > 8.0));
    assert!(crossing(&mut play).abs() > 8.0);
}

#[test]
fn it_waits_at_a_hosts_link_to_be_taken_across() {
    let mut play = Play::new(&yard_text("(shape: Box(1, 6, 30)),", GOER));
    let link = play.order("AddMark(Link(from: (3, 0, 8), to: (-3, 0, 8), cost: 5))").unwrap();
    let path = play.simulation.routes(&CharacterSettings::modern()).path([10.0, 0.0, 0.0], [-7.0, 0.0, 0.0]).unwrap();
    assert!(path.corners.iter().any(|corner| corner.way == Way::Link), "{path:?}");
    let id = play.ids[0];
    assert!(play.run(240).contains(&Event::AtLink { id, link }));
    assert!(play.feet()[0].distance(vec3(3.0, 0.0, 8.0)) < 0.6);
    play.simulation.apply(&Command::PlaceCharacter { id, feet: vec3(-3.0, 0.0, 8.0) }).unwrap();
    play.until_arrived(5, |_| {});
}

#[test]
fn a_point_on_a_ledge_means_the_ledge() {
    let tower = "(shape: Box(4, 9, 4), at: (0, 0, 0)),";
    for point in ["1.99, 9, 0", "2.1, 9, 0", "1.9, 8.9, 1.9"] {
        let mut play =
            Play::new(&yard_text(tower, &format!("characters: [(at: (10, 0, 0), mind: (goal: GoTo({point})))]")));
        let events = play.run(360);
        assert!(events.contains(&Event::NoRoute { id: play.ids[0] }), "{point}");
        assert!(!events.contains(&Event::Arrived { id: play.ids[0] }), "{point}");
    }
}

/// Loads, rollbacks and a host's questions leave other caches than the original's.
#[test]
fn what_is_cached_never_changes_a_run() {
    let text = yard_text(
        &format!("{WALL} (shape: Box(4, 0.9, 4), at: (8, 0, -8)),"),
        "bots: 6,
        characters: [(at: (-9, 0, 9), mind: (goal: Patrol([(8, 0.9, -8), (-9, 0, 9)])))]",
    );
    let orders = |tick: u64| -> Vec<Command> {
        let order = match tick % 70 {
            10 => format!("AddBody(shape: Box(1.5, 1.5, 1.5), at: ({}, 2, 0), mass: 300)", tick / 35),
            25 => format!("Tune(id: (2), settings: (speed: {}))", 4 + tick / 70),
            40 => format!("AddMark(Closed(min: (-9, 0, {0}), max: (-8, 1, {0})))", tick / 30),
            _ => return Vec::new(),
        };
        vec![order.parse().unwrap()]
    };
    let [mut plain, mut other] = [0, 1].map(|_| Play::new(&text).simulation);
    for tick in 0..280 {
        match tick % 23 {
            2 => {
                let save = Save::of(&other).unwrap();
                other = Simulation::new(&other.stage().clone());
                Save::from_bytes(&save.to_bytes().unwrap()).unwrap().trusted().load(&mut other).unwrap();
            }
            9 => {
                let before = other.checkpoint();
                (0..12).for_each(|ahead| other.step(&orders(tick + 3 * ahead)));
                other.restore(&before).unwrap();
            }
            15 => drop(other.routes(&CharacterSettings::modern()).path([-9.0, 0.0, -9.0], [8.0, 0.9, -8.0])),
            _ => {}
        }
        [&mut plain, &mut other].into_iter().for_each(|own| own.step(&orders(tick)));
        assert_eq!(plain.hash(), other.hash(), "tick {tick}: {:?}", other.first_difference(&plain));
    }
}

#[test]
fn any_number_of_bodies_are_steered_and_a_tuned_one_keeps_going() {
    let one = |n: u32| {
        format!(
            "(at: ({}, 0, 12), settings: (speed: {}), mind: (goal: GoTo({0}, 0, -12))),",
            n as f32 * 1.2 - 12.0,
            4.0 + n as f32 / 9.0
        )
    };
    let mut play = Play::new(&yard_text(
        "",
        &format!("player: (at: (14, 0, 0)), characters: [{}]", (0..20).map(one).collect::<String>()),
    ));
    play.run(60);
    for speed in 0..60 {
        let before = play.feet()[0];
        play.order(&format!(
            "Tune(id: (2), settings: (speed: {}, strength: {speed}, turn_speed: 300))",
            4.0 + speed as f32 / 50.0
        ));
        play.run(1);
        assert!(play.feet()[0].z < before.z - 0.05);
    }
    play.until_arrived(8, |_| {});
}

#[test]
fn it_gives_up_on_a_gate_that_shuts_before_it_gets_there() {
    let gate = format!(r#"movers: [(name: "gate", {PLUG}, motion: Slide(travel: (0, 4, 0), speed: 20, wait: 0.1))]"#);
    let plate = r#"triggers: [(at: (13, 0, -3), size: (1, 1, 1), targets: ["gate"])]"#;
    let mut play = Play::new(&yard_text(WALL, &format!("{GOER} {gate}, {plate}")));
    play.order("AddMark(Costly(min: (-2, 0, 10), max: (2, 3, 15), times: 20))");
    assert!(crossing(&mut play) > 11.0);
}

#[test]
fn it_leaves_a_wide_place_that_is_closed_round_it() {
    let mut play =
        Play::new(&yard_text("", r#"characters: [(at: (5, 0, 0), mind: (goal: GoTo(-12, 0, 4), pace: 0.5))]"#));
    play.run(10);
    play.order("AddMark(Closed(min: (-4, 0, -9), max: (13, 2, 9)))");
    play.until_arrived(30, |_| ());
}

#[test]
fn it_tries_many_locked_gates_and_then_goes_round() {
    let gates = (0..6)
        .map(|n| format!(r#"(name: "gate", at: (0, 0, {}), {PLUG}, motion: Slide(travel: (0, 4, 0))),"#, 3 * n - 14));
    let rest = format!(
        r#"movers: [{}], triggers: [(at: (0, 40, 0), targets: ["gate"])],
        characters: [(at: (3, 0, -8), mind: (goal: GoTo(-3, 0, -8)))]"#,
        String::from_iter(gates)
    );
    let wall = "(shape: Box(1, 4, 1), at: (0, 0, -12.5), copies: 6, spacing: (0, 0, 3)), (shape: Box(1, 4, 10), at: (0, 0, 8))";
    assert!(crossing(&mut Play::new(&yard_text(wall, &rest))) > 13.0);
}

#[test]
fn a_roamer_lands_its_leap_whenever_it_forgets_the_chase() {
    for memory in [1.2, 1.5, 1.8] {
        let mut play = Play::new(&format!(
            r#"(solids: [(shape: Box(6, 1, 6), at: (0, -1, 3)), (shape: Box(6, 1, 10), at: (0, -1, -8.5))],
            spawns: [(at: (0, 0, -12))], characters: [(at: (0, 0, 4), mind: (on_sight: Chase("player"), memory: {memory}))])"#
        ));
        play.order("Survey");
        play.run(10);
        play.order("Remove(id: (0))");
        let lowest = (0..170).map(|_| (play.run(1), play.feet()[0].y).1).fold(0.0, f32::min);
        assert!(lowest > -0.5, "{memory}: {lowest}");
    }
}
