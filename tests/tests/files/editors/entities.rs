//! A map's entities at work, and what the check says of them.

use gardariki_core::{
    audit::{self, Fault},
    bodies::{Character, Ground, Intent},
    formats::GameFiles,
    glam::Quat,
    math::{Pose, from_map},
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

use super::fixture::*;

/// A door off to the side, which rises at once when its name is fired, and soon comes down.
fn shutter(name: &str, x: i32) -> String {
    entity(
        "func_door",
        &format!("targetname|{name}|angle|-1|speed|9000|wait|0.05"),
        &brush([x, 300, 0], [x + 32, 308, 64], "a"),
    )
}

fn fire(simulation: &mut Simulation, name: &str) {
    simulation.step(&[Command::Fire { id: simulation.find(name).unwrap() }]);
}

/// How often each of the level's first movers rises in some ticks.
fn rises<const N: usize>(simulation: &mut Simulation, ticks: usize) -> [u32; N] {
    let mut counts = [0; N];
    for _ in 0..ticks {
        simulation.step(&[]);
        for (count, solid) in counts.iter_mut().zip(simulation.frame().solids) {
            *count += u32::from(solid.pose_before.position.y == 0.0 && solid.pose.position.y > 0.0);
        }
    }
    counts
}

fn walk(simulation: &mut Simulation, ticks: usize) -> Character {
    (0..ticks)
        .for_each(|_| simulation.step(&[Command::Intent { id: Simulation::PLAYER, intent: Intent::moving(1.0, 0.0) }]));
    simulation.get(Simulation::PLAYER).unwrap()
}

#[test]
fn a_random_relay_fires_one_target_at_a_time() {
    let relay = entity("target_relay", "targetname|dice|target|door|spawnflags|4", "");
    let mut simulation = Simulation::new(&open(&yard("", &(shutter("door", 0) + &shutter("door", 99) + &relay))));
    let throws: Vec<[u32; 2]> =
        (0..16).map(|_| (fire(&mut simulation, "dice"), rises(&mut simulation, 12)).1).collect();
    assert!(throws.iter().all(|[one, other]| one + other == 1) && throws.contains(&[1, 0]) && throws.contains(&[0, 1]));
}

#[test]
fn firing_a_timer_starts_or_stops_it() {
    for (flags, wanted) in [(0, [0, 4, 0]), (1, [4, 0, 4])] {
        let timer = entity("func_timer", &format!("targetname|clock|target|door|wait|0.25|spawnflags|{flags}"), "");
        let mut simulation = Simulation::new(&open(&yard("", &(shutter("door", 0) + &timer))));
        let counts = [(); 3].map(|()| (rises::<1>(&mut simulation, 56)[0], fire(&mut simulation, "clock")).0);
        assert_eq!(counts, wanted);
    }
}

#[test]
fn a_corner_fires_what_shares_the_next_ones_name() {
    let corner =
        |name, next, x| entity("path_corner", &format!("targetname|{name}|target|{next}|origin|{x} -300 0"), "");
    let train = entity("func_train", "target|a|speed|200", &brush([0, -300, 0], [32, -268, 8], "a"));
    let mut simulation =
        Simulation::new(&open(&yard("", &(shutter("a", 0) + &train + &corner("a", "b", 0) + &corner("b", "a", 100)))));
    assert_eq!([25, 15, 40, 20].map(|ticks| rises::<1>(&mut simulation, ticks)[0]), [0, 1, 0, 1]);
}

#[test]
fn a_train_that_is_held_short_of_a_corner_fires_nothing() {
    let corner = |name, next, x, wait| {
        entity("path_corner", &format!("targetname|{name}|target|{next}|origin|{x} 200 0|wait|{wait}"), "")
    };
    let train = entity("func_train", "target|a|speed|200", &brush([0, 0, 0], [32, 32, 64], "a"));
    let entities = shutter("b", 0) + &train + &corner("a", "b", 0, 0) + &corner("b", "a", 100, 1);
    let mut simulation = Simulation::new(&open(&yard(&brush([161, 100, 0], [200, 290, 99], "a"), &entities)));
    simulation.step(&[Command::PlaceCharacter { id: Simulation::PLAYER, feet: from_map([145.0, 216.0, 0.0]) }]);
    assert_eq!(rises::<1>(&mut simulation, 40), [0]);
    let events = simulation.events();
    assert!(events.iter().any(|event| matches!(event, Event::Crushed { .. })), "{events:?}");
}

#[test]
fn a_rotating_door_turns_about_its_origin_brush_for_whoever_comes() {
    let leaf = brush([200, -48, 0], [208, 48, 96], "a") + &brush([196, 40, 0], [212, 56, 16], "origin");
    let mut simulation = Simulation::new(&open(&yard("", &entity("func_door_rotating", "speed|400|wait|1", &leaf))));
    let pose = |simulation: &Simulation| -> Pose { simulation.frame().solids[0].pose };
    assert_eq!(pose(&simulation), Pose::at(from_map([204.0, 48.0, 8.0])));
    assert!(walk(&mut simulation, 60).centre.x > 8.0);
    assert!(pose(&simulation).rotation.abs_diff_eq(Quat::from_rotation_y(90_f32.to_radians()), 1e-4));
    walk(&mut simulation, 30);
    (0..120).for_each(|_| simulation.step(&[Command::Intent { id: Simulation::PLAYER, intent: Intent::default() }]));
    assert_eq!(pose(&simulation).rotation, Quat::IDENTITY);
}

#[test]
fn a_ladder_entity_is_climbed() {
    let ladder = entity("func_ladder", "", &brush([60, -32, 0], [64, 32, 400], "aaatrigger"));
    let climber = walk(&mut Simulation::new(&open(&yard(&brush([64, -64, 0], [96, 64, 400], "a"), &ladder))), 60);
    assert!(climber.ground == Ground::Ladder && climber.centre.y > 3.0, "{climber:?}");
}

#[test]
fn quakes_teleporters_arrive_on_the_floor() {
    let gate = entity("trigger_teleport", "target|there", &brush([32, -32, 0], [64, 32, 64], "trigger"));
    let stage =
        open(&yard("", &(gate + &entity("info_teleport_destination", "targetname|there|origin|-300 200 0", ""))));
    let arrived = walk(&mut Simulation::new(&stage), 30);
    assert!((arrived.centre.z + 6.25).abs() < 0.01 && arrived.ground == Ground::Ground, "{arrived:?}");
}

fn findings(stage: &Stage) -> Vec<(Fault, String)> {
    let found =
        audit::check(stage).findings.into_iter().filter(|it| !matches!(it.fault, Fault::Leak | Fault::MissingTexture));
    found.map(|finding| (finding.fault, finding.source.unwrap_or(finding.message))).collect()
}

fn scene(fields: &str) -> Stage {
    Stage::from_ron("a.ron", format!("(spawns: [(at: (0, 0, 3))], {fields})").as_bytes(), GameFiles::default()).unwrap()
}

#[test]
fn the_check_names_a_door_that_nothing_opens_and_what_lies_behind_it() {
    let hall = |starts: &str| {
        scene(&format!(
            r#"solids: [(shape: Box(3, 1, 12), at: (0, -1, 0)), (shape: Box(1, 6, 12), at: (-2, 0, 0), copies: 2, spacing: (4, 0, 0))],
            movers: [(name: "door", solids: [(shape: Box(3, 6, 0.2))], motion: Slide(travel: (0, 6, 0)), starts: {starts})],
            triggers: [(at: (0, 0, -4), size: (2, 2, 2))]"#
        ))
    };
    let wanted =
        [(Fault::NeverFired, r#"mover "door""#.to_owned()), (Fault::UnreachableTrigger, "trigger 1".to_owned())];
    assert_eq!((findings(&hall("WhenFired")), findings(&hall("WhenNear(2)"))), (wanted.to_vec(), vec![]));
}

#[test]
fn the_check_finds_unknown_materials_and_places_that_only_death_ends() {
    let stage = scene(
        r#"solids: [(shape: Box(4, 4, 4), at: (0, -4, 3), material: "stome"), (shape: Box(9, 1, 9), at: (0, -5, 3), material: "stome")]"#,
    );
    let found = findings(&stage);
    assert!(
        matches!(&found[..], [(Fault::Pit, pit), (Fault::UnknownMaterial, _)] if pit.ends_with("but for dying")),
        "{found:?}"
    );
}

#[test]
fn the_check_gives_a_maps_lines_once_for_each_cause() {
    let items = [300, 340].map(|x| entity("item_health", &format!("origin|{x} 0 300"), "")).concat();
    let marker = entity("target_push", "origin|0 0 99|targetname|aim|target|low", "");
    let tower = brush([256, -64, 0], [384, 64, 280], "a");
    let stage =
        open(&yard(&tower, &(items.clone() + &marker + &entity("info_null", "targetname|low|origin|0 0 9", ""))));
    assert_eq!(findings(&stage), [(Fault::UnreachableItem, "line 24 (item_health)".to_owned())]);
    let team = entity("team_CTF_redspawn", "origin|270 0 304", "");
    assert_eq!(findings(&open(&yard(&tower, &(items + &team)))), []);
}
