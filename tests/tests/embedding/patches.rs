//! Saves outlive a patch: it holds, and so does what play has done.

use std::sync::Arc;

use gardariki_core::{
    agents::{Goal, Mind},
    bodies::{Character, CharacterSettings, Mover, Trigger},
    cameras::Camera,
    collision::{Id, Layers, Query, Sweep},
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::{Pose, Random},
    save::{Replay, Save},
    scene::{Scene, Stage},
    simulation::{ChangeKind, Event, Follows, Life, Simulation},
};

use crate::play::{YARD, play, played};

const PLAYER: Id = Simulation::PLAYER;

const KEEP: &str = r#"(
    spawns: [(at: (0, 0, 10))],
    solids: [(shape: Box(60, 1, 60), at: (0, -1, 0)), (shape: Box(2, 2, 2), at: (9, 0, 9)), /*solid*/],
    player: (settings: (speed: 5)),
    characters: [/*character*/
        (name: "guard", at: (-9, 0, -9), mind: (goal: Follow("smith"))),
        (name: "smith", at: (-9, 0, 0)),
    ],
    cameras: [(), (name: "watch", target: "smith")],
    movers: [/*mover*/
        (name: "door", at: (0, 0, -5), solids: [(shape: Box(2, 2, 0.2))], motion: Slide(travel: (0, 2, 0), wait: -1)),
        (name: "gate", at: (6, 0, -5), solids: [(shape: Box(3, 2, 0.2))], motion: Slide(travel: (3, 0, 0), wait: -1)),
    ],
    triggers: [/*trigger*/
        (name: "lever", targets: ["door"], wait: -1),
        (at: (20, 0, 0), size: (1, 1, 1), effect: Hurt(5), wait: -1),
        (at: (20, 0, 5), size: (1, 1, 1), effect: Hurt(5), wait: -1),
    ],
    bodies: [/*body*/
        (name: "crate", shape: Box(1, 1, 1), at: (4, 0.5, 4)),
        (name: "barrel", shape: Box(1, 1, 1), at: (-4, 0.5, 4)),
        (name: "flap", shape: Box(1, 2, 0.1), at: (14, 1.1, -9), mass: 20),
    ],
    joints: [(name: "hinge", kind: Hinge, body: "flap", at: (13.5, 1, -9), motor: (speed: 0, force: 50))],
)"#;

fn edited(scene: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(scene.to_owned(), |scene, (from, to)| {
        assert!(scene.contains(from), "{from}");
        scene.replacen(from, to, 1)
    })
}

fn stage(name: &str, scene: &str) -> Stage {
    Stage::from_ron(name, scene.as_bytes(), GameFiles::default()).unwrap()
}

fn start(scene: &str) -> Simulation {
    Simulation::new(&stage("keep", scene))
}

/// Carries out commands in which `$NAME$` is an entity, and then runs some ticks.
fn order(simulation: &mut Simulation, commands: &[&str], ticks: u32) {
    for text in commands {
        let id = |name: &str| format!("({})", simulation.find(name).expect(name).0);
        let text: String = text
            .split('$')
            .enumerate()
            .map(|(index, part)| if index % 2 == 1 { id(part) } else { part.to_owned() })
            .collect();
        simulation.apply(&text.parse().unwrap()).expect(&text);
    }
    (0..ticks).for_each(|_| simulation.step(&[]));
}

fn stored(simulation: &Simulation) -> Save {
    Save::from_bytes(&Save::of(simulation).unwrap().to_bytes().unwrap()).unwrap().trusted()
}

/// Loads it on a scene, and makes sure that the result is itself saved and loaded bit for bit.
fn carried_to(simulation: &Simulation, stage: &Stage) -> Simulation {
    let (mut loaded, mut twin, mut again) = (Simulation::new(stage), Simulation::new(stage), Simulation::new(stage));
    for own in [&mut loaded, &mut twin] {
        stored(simulation).load(own).unwrap();
    }
    stored(&loaded).load(&mut again).unwrap();
    assert_eq!((again.scene_changes(), again.hash(), twin.hash()), (&[][..], loaded.hash(), loaded.hash()));
    [&mut twin, &mut again].into_iter().for_each(|own| order(own, &[], 20));
    assert_eq!(twin.first_difference(&again), None);
    loaded
}

fn patched(simulation: &Simulation, scene: &str, edits: &[(&str, &str)]) -> Simulation {
    carried_to(simulation, &stage("keep", &edited(scene, edits)))
}

fn changes(simulation: &Simulation) -> Vec<String> {
    simulation.scene_changes().iter().map(ToString::to_string).collect()
}

fn get<T: gardariki_core::hecs::Component + Clone>(simulation: &Simulation, name: &str) -> T {
    simulation.get(simulation.find(name).expect(name)).unwrap()
}

fn feet(simulation: &Simulation, id: Id) -> Vec3 {
    simulation.get::<Character>(id).unwrap().feet(&simulation.get::<Arc<CharacterSettings>>(id).unwrap())
}

#[track_caller]
fn assert_at(simulation: &Simulation, name: &str, wanted: [f32; 3]) {
    let id = simulation.find(name).expect(name);
    let at = simulation.get::<Pose>(id).map_or_else(|| feet(simulation, id), |pose| pose.position);
    assert!(at.distance(wanted.into()) < 0.05, "{name} is at {at}");
}

#[test]
fn a_rock_that_has_moved_a_centimetre_changes_only_the_solids() {
    let mut before = start(KEEP);
    order(&mut before, &["Teleport(id: (0), to: (at: (3, 0, 15)))", "Fire(id: $lever$)"], 90);
    let after = patched(&before, KEEP, &[("(9, 0, 9)", "(9.01, 0, 9)")]);
    assert_eq!(changes(&after), ["changed solids"]);
    assert_eq!((after.tick(), after.next_id(), feet(&after, PLAYER)), (90, before.next_id(), feet(&before, PLAYER)));
    assert_at(&after, "door", [0.0, 2.0, -5.0]);

    let same = patched(&before, KEEP, &[("(9, 0, 9)", "(9, 0, 9), material: \"brick\"")]);
    assert_eq!((same.hash(), same.scene_changes()), (before.hash(), &[][..]));
}

#[test]
fn the_patch_holds_and_so_does_play() {
    let mut before = start(KEEP);
    let play = [
        "Fire(id: $lever$)",
        "Tune(id: (0), settings: (air_jumps: 2, speed: 6))",
        "Health(id: (0), health: 40)",
        "Remove(id: $barrel$)",
        "AddBody(name: \"loot\", shape: Box(1, 1, 1), at: (0, 0.5, 20))",
        "AddTrigger(name: \"bell\", targets: [\"gate\"])",
    ];
    order(&mut before, &play, 90);
    let mut after = patched(
        &before,
        KEEP,
        &[
            ("/*trigger*/", "(name: \"pad\", at: (0, 0, 10), size: (2, 2, 2), effect: Hurt(7), wait: -1),"),
            ("/*character*/", "(name: \"cat\", at: (2, 0, 2)),"),
            ("at: (0, 0, -5)", "at: (-2, 0, -5)"),
            ("speed: 5", "speed: 8"),
            ("(-4, 0.5, 4)", "(-5, 0.5, 4)"),
        ],
    );
    let listed = [
        "changed player (speed)",
        "changed mover `door` (at)",
        "added trigger `pad`",
        "added character `cat`",
        "changed body `barrel` (at)",
    ];
    assert_eq!(changes(&after), listed);
    let settings = after.get::<Arc<CharacterSettings>>(PLAYER).unwrap();
    assert_eq!((settings.speed, settings.air_jumps, after.find("barrel")), (8.0, 2, None));
    for name in ["door", "gate", "lever", "guard", "smith", "watch", "crate", "hinge", "loot", "bell"] {
        assert_eq!(after.find(name), before.find(name), "{name}");
    }
    assert!(["pad", "cat"].iter().all(|name| after.find(name).unwrap() >= before.next_id()));
    order(&mut after, &["Fire(id: $bell$)"], 90);
    assert_at(&after, "door", [-2.0, 2.0, -5.0]);
    assert_at(&after, "gate", [9.0, 0.0, -5.0]);
    assert_at(&after, "cat", [2.0, 0.0, 2.0]);
    assert_eq!(after.get::<Life>(PLAYER).unwrap().health, 33.0);

    // Back on the first scene, the patch is undone in turn.
    let back = patched(&after, KEEP, &[]);
    assert_eq!((back.find("cat"), back.find("pad"), back.find("barrel")), (None, None, None));
    assert_at(&back, "door", [0.0, 2.0, -5.0]);
    assert_at(&back, "loot", [0.0, 0.5, 20.0]);
}

#[test]
fn references_follow_what_is_added_renamed_and_removed() {
    let mut before = start(KEEP);
    order(&mut before, &["AddCamera(target: $crate$, settings: ())", "Follow(id: (1), target: $crate$)"], 5);
    let mut after = patched(
        &before,
        KEEP,
        &[
            (
                "/*mover*/",
                "(name: \"hatch\", at: (9, 0, -15), solids: [()], motion: Slide(travel: (0, 1, 0), wait: -1)),",
            ),
            ("/*trigger*/", "(targets: [\"gate\"], at_start: true),"),
            ("targets: [\"door\"]", "targets: [\"door\", \"hatch\"]"),
            ("name: \"smith\"", "name: \"farrier\""),
            ("Follow(\"smith\")", "Follow(\"farrier\")"),
            ("target: \"smith\"", "target: \"hatch\""),
            ("(name: \"crate\", shape: Box(1, 1, 1), at: (4, 0.5, 4)),", ""),
        ],
    );
    let farrier = after.find("farrier").unwrap();
    assert_eq!(
        (Some(farrier), &get::<Mind>(&after, "guard").settings().goal),
        (before.find("smith"), &Goal::Follow(farrier))
    );
    assert_eq!(Some(get::<Follows>(&after, "watch").0), after.find("hatch"));
    assert_eq!((after.get(Simulation::PLAYER_CAMERA), after.frame().cameras.len()), (Some(Follows(PLAYER)), 2));
    let removed = after.scene_changes().iter().filter(|change| change.kind == ChangeKind::Removed);
    assert_eq!(Vec::from_iter(removed.map(|change| change.id)), [before.find("crate")]);
    order(&mut after, &["Fire(id: $lever$)"], 90);
    assert_at(&after, "hatch", [9.0, 1.0, -15.0]);
    assert_at(&after, "door", [0.0, 2.0, -5.0]);
    assert_at(&after, "gate", [9.0, 0.0, -5.0]);
}

#[test]
fn a_trigger_without_a_name_stays_spent_when_it_is_moved_or_retuned() {
    let mut before = start(KEEP);
    order(&mut before, &["Teleport(id: (0), to: (at: (20, 0, 5)))"], 3);
    order(&mut before, &["Teleport(id: (0), to: (at: (0, 0, 9)))"], 3);
    let second = "(at: (20, 0, 5), size: (1, 1, 1), effect: Hurt(5), wait: -1),";
    for (now, z) in [(second.replace("0, 5)", "0, 6)"), 6), (second.replace("Hurt(5)", "Hurt(9)"), 5)] {
        let mut after = patched(&before, KEEP, &[(second, ""), ("/*trigger*/", &now)]);
        for (z, health) in [(z, 95.0), (0, 90.0)] {
            order(&mut after, &[&format!("Teleport(id: (0), to: (at: (20, 0, {z})))")], 3);
            assert_eq!(after.get::<Life>(PLAYER).unwrap().health, health, "{now}");
        }
    }
}

#[test]
fn what_play_has_left_alone_goes_where_the_patch_puts_it() {
    let mut before = start(KEEP);
    let play = [
        "PlaceSolid(id: $crate$, pose: (position: (4, 0.5, 15), rotation: (0, 0, 0, 1)))",
        "Motor(id: $hinge$, motor: (speed: 30, force: 50))",
    ];
    order(&mut before, &play, 120);
    let mut after = patched(
        &before,
        KEEP,
        &[
            ("at: (4, 0.5, 4)", "at: (5, 0.5, 4), mass: 3"),
            ("(-4, 0.5, 4)", "(-6, 0.5, 4)"),
            ("(-9, 0, 0)", "(-9, 0, 3)"),
            ("(-9, 0, -9)", "(-20, 0, -9)"),
            ("(14, 1.1, -9)", "(14, 1.1, -12)"),
            ("(13.5, 1, -9), motor: (speed: 0, force: 50)", "(13.5, 1, -12), motor: (speed: 0, force: 80)"),
        ],
    );
    assert_at(&after, "crate", [4.0, 0.5, 15.0]);
    assert_at(&after, "barrel", [-6.0, 0.5, 4.0]);
    assert_at(&after, "smith", [-9.0, 0.0, 3.0]);
    assert_at(&after, "guard", feet(&before, before.find("guard").unwrap()).into());
    assert_at(&after, "flap", [14.0, 1.1, -12.0]);
    order(&mut after, &["Strike(id: $crate$, impulse: (0, 15, 0))"], 10);
    assert!(get::<Pose>(&after, "crate").position.y > 1.0, "it has its new mass");
    order(&mut after, &[], 50);
    assert!((after.joint_position(after.find("hinge").unwrap()).unwrap() - 30.0).abs() < 3.0);

    // A joint that the patch leaves alone keeps its angle.
    let hinge = before.find("hinge").unwrap();
    let other = patched(&before, KEEP, &[("/*body*/", "(shape: Sphere(1), at: (0, 1, 25)),")]);
    assert_eq!(other.joint_position(hinge), before.joint_position(hinge));
}

#[test]
fn a_mover_keeps_its_progress_through_another_motion() {
    let mut before = start(KEEP);
    order(&mut before, &["Fire(id: $door$)"], 90);
    let slide = "Slide(travel: (0, 2, 0), wait: -1)";
    assert_at(&patched(&before, KEEP, &[(slide, "Slide(travel: (0, 5, 0), wait: -1)")]), "door", [0.0, 5.0, -5.0]);
    assert!(get::<Mover>(&patched(&before, KEEP, &[(slide, "Turn(angle: 90, speed: 9, wait: -1)")]), "door").is_out());
    assert_at(&patched(&before, KEEP, &[(slide, "Bob(travel: (0, 1, 0), period: 2)")]), "door", [0.0, 0.0, -5.0]);
    let wider = patched(&before, KEEP, &[("Box(2, 2, 0.2)", "Box(8, 2, 0.2)")]);
    assert!(matches!(wider.space().ray(vec3(-3.5, 3.0, 0.0), Vec3::NEG_Z * 9.0, Layers::SOLID.into()), Sweep::Hit(_)));

    let train = edited(KEEP, &[(slide, "Path(stops: [(at: (0, 0, 0)), (at: (0, 3, 0), wait: 99), (at: (0, 6, 0))])")]);
    let mut before = start(&train);
    order(&mut before, &[], 90);
    assert_at(
        &patched(&before, &train, &[("(at: (0, 3, 0)", "(at: (1, 1, 0)), (at: (0, 3, 0)")]),
        "door",
        [0.0, 3.0, -5.0],
    );
}

#[test]
fn characters_get_out_of_what_is_built_on_them_and_bodies_wake() {
    let mut before = start(KEEP);
    order(&mut before, &["AddBody(name: \"top\", shape: Box(1, 1, 1), at: (9, 2.5, 9))"], 240);
    for solid in ["(shape: Box(1, 3, 1), at: (0.2, 0, 10))", "(shape: Box(16, 9, 16), at: (0, 0, 10))"] {
        let mut after = patched(&before, KEEP, &[("/*solid*/", solid)]);
        let (character, settings) = (after.get::<Character>(PLAYER).unwrap(), after.get::<Arc<_>>(PLAYER).unwrap());
        let inside =
            after.stage().level().solids().overlap(character.shape(&settings), character.centre, Layers::SOLID.into());
        assert!(inside.is_none() && feet(&after, PLAYER).y >= 0.0, "{solid}: {}", character.centre);
        order(&mut after, &[], 60);
        assert_eq!(after.get::<Life>(PLAYER).unwrap().health, 100.0);
    }
    let mut after = patched(&before, KEEP, &[("(9, 0, 9)", "(19, 0, 19)")]);
    order(&mut after, &[], 120);
    assert_at(&after, "top", [9.0, 0.5, 9.0]);

    let hills = r#"(solids: [(shape: Hills(size: (40, 0.1, 40), cells: 8)), /*solid*/], spawns: [(at: (0, 1, 0))],
        bodies: [(name: "crate", shape: Box(0.6, 0.6, 0.6), at: (4, 0.5, 0))])"#;
    let mut before = start(hills);
    order(&mut before, &[], 60);
    let mut after = patched(&before, hills, &[("cells: 8)", "cells: 8), at: (0, 5, 0)")]);
    order(&mut after, &[], 60);
    assert!((feet(&after, PLAYER).y - 5.0).abs() < 0.2);
    assert!(get::<Pose>(&after, "crate").position.distance(vec3(4.0, 5.35, 0.0)) < 0.15);
    let mut after = patched(&before, hills, &[("/*solid*/", "(shape: Box(4, 3, 4), at: (4, 0, 0))")]);
    order(&mut after, &[], 60);
    assert!(get::<Pose>(&after, "crate").position.distance(vec3(4.0, 3.3, 0.0)) < 0.15);
}

#[test]
fn a_stack_rises_whole_with_its_ground_and_what_lies_over_a_pit_stays_under_the_roof() {
    let scene = r#"(
        spawns: [(at: (-5, 0, 0))],
        solids: [
            (shape: Box(8, 1, 8), at: (-5, -1, 0)), (shape: Box(8, 1, 8), at: (5, -1, 0)),
            (shape: Box(20, 1, 8), at: (0, 4, 0)), (shape: Box(4, 1, 4), at: (30, -1, 0)),
        ],
        bodies: [
            (name: "plank", shape: Box(4, 0.2, 1), at: (0, 0.1, 0)), (name: "crate", shape: Box(1, 1, 1), at: (0, 0.7, 0)),
            (name: "lower", shape: Box(1, 1, 1), at: (30, 0.5, 0)), (name: "upper", shape: Box(1, 1, 1), at: (30, 1.5, 0)),
        ],
    )"#;
    let mut before = start(scene);
    order(&mut before, &[], 60);
    let mut after = patched(&before, scene, &[("(30, -1, 0)", "(30, 9, 0)")]);
    order(&mut after, &[], 180);
    let heights = ["plank", "crate", "lower", "upper"].map(|name| get::<Pose>(&after, name).position.y);
    assert!(heights[0] < 0.2 && heights[1] < 0.8 && heights[2] > 10.4 && heights[3] > 10.4, "{heights:?}");
}

#[test]
fn a_camera_in_a_zone_takes_a_patch_to_its_zones_its_group_and_its_own_settings() {
    let zone = "(region: (at: (0, 0, 10), size: (4, 4, 4)), blend: 0, settings: (rig: Overhead(distance: 9)))";
    let zoned = edited(KEEP, &[("cameras: [()", &format!("cameras: [(zones: [{zone}])"))]);
    let mut before = start(&zoned);
    order(&mut before, &[], 5);
    let edits = [("distance: 9", "distance: 7"), ("[(zones", "[(settings: (smoothing: 0.5), zones")];
    let mut after = patched(&before, &zoned, &edits);
    order(&mut after, &[], 1);
    let mut camera = after.get::<Camera>(Simulation::PLAYER_CAMERA).unwrap();
    assert!((camera.shot().pose.eye.distance(camera.shot().anchor) - 7.0).abs() < 1e-3);
    assert_eq!((camera.zone(), camera.own_settings_mut().smoothing), (Some(0), 0.5));
    assert_eq!(camera.own_settings_mut().rig.name(), "follow");

    let edits = [("/*character*/", "(name: \"new\", at: (30, 0, 10)),"), ("[(zones", "[(group: {\"new\": 1}, zones")];
    let mut after = patched(&before, &zoned, &edits);
    order(&mut after, &[], 120);
    assert!((after.get::<Camera>(Simulation::PLAYER_CAMERA).unwrap().shot().pose.eye.x - 15.0).abs() < 1.0);
}

#[test]
fn rules_minds_and_cameras_are_merged_field_by_field() {
    let mut before = start(KEEP);
    let play = ["Rules(lava: 1)", "Camera(id: (1), command: Zoom(2))", "Mind(id: $guard$, mind: (goal: Stay))"];
    order(&mut before, &play, 5);
    let after = patched(
        &before,
        KEEP,
        &[
            ("spawns:", "rules: (slime: 2), bots: 2, spawns:"),
            ("cameras: [()", "cameras: [(settings: (smoothing: 0.5))"),
            ("Follow(\"smith\")", "Follow(\"smith\"), pace: 0.5"),
            ("(name: \"lever\",", "(name: \"lever\", off: true,"),
        ],
    );
    assert_eq!((after.rules().lava, after.rules().slime, after.frame().characters.len()), (1.0, 2.0, 5));
    let [was, now] = [&before, &after].map(|own| own.get::<Camera>(Simulation::PLAYER_CAMERA).unwrap().settings);
    assert_eq!((now.rig, now.smoothing), (was.rig, 0.5));
    let mind = get::<Mind>(&after, "guard");
    assert_eq!(
        (&mind.settings().goal, mind.settings().pace, get::<Trigger>(&after, "lever").off),
        (&Goal::Stay, 0.5, true)
    );
    assert!(after.find(&format!("bot {}", before.next_id().0)).is_some());

    // Bots that a host adds are no patch, and nor are its own rules.
    let crowded = Simulation::new(&stage("keep", KEEP).with_bots(2).unwrap());
    let bare = Simulation::with_rules(&stage("keep", KEEP), gardariki_core::scene::Rules::none()).unwrap();
    for own in [&crowded, &bare] {
        assert_eq!(patched(own, KEEP, &[]).hash(), own.hash());
    }
    assert!(patched(&bare, KEEP, &[("/*solid*/", "()")]).entity(PLAYER).is_none());
    let bare = Simulation::bare(&stage("keep", KEEP));
    assert_eq!(patched(&bare, KEEP, &[("/*solid*/", "()"), ("/*trigger*/", "(),")]).hash(), bare.hash());
}

#[test]
fn a_bot_still_works_a_door_that_has_another_id_now() {
    let scene = r#"(
        spawns: [(at: (4, 0, 4))],
        solids: [(shape: Box(12, 1, 12), at: (0, -1, 0)), (shape: Box(5, 3, 0.4), at: (-3.5, 0, 0), copies: 2, spacing: (7, 0, 0))],
        characters: [(name: "guest", at: (0, 0, 4), mind: (goal: Stay))],
        movers: [/*mover*/],
    )"#;
    let door = "(solids: [(shape: Box(2, 3, 0.3))], motion: Slide(travel: (0, 3, 0)), starts: WhenNear(1.5))";
    let mut after = patched(&start(scene), scene, &[("/*mover*/", door), ("Stay", "GoTo(0, 0, -4)")]);
    order(&mut after, &[], 400);
    assert!(feet(&after, after.find("guest").unwrap()).z < -3.0);
}

#[test]
fn a_patch_lands_in_the_right_place_after_the_origin_has_moved() {
    let scene = r#"(
        spawns: [(at: (0, 0, 0))],
        movers: [(name: "deck", at: (0, -1, 0), solids: [(shape: Box(40, 1, 40))])],
        triggers: [/*trigger*/],
        cameras: [(settings: (rig: Fixed(at: (5, 4, 5))))],
    )"#;
    let mut before = start(scene);
    order(&mut before, &["MoveOrigin(to: (64, 0, 0))"], 5);
    let pad = "(name: \"pad\", size: (2, 2, 2), effect: Teleport(to: [(at: (9, 0, 0))]))";
    let mut after = patched(&before, scene, &[("/*trigger*/", pad), ("(0, -1, 0)", "(1, -1, 0)"), ("5, 4", "6, 4")]);
    assert_at(&after, "deck", [-63.0, -1.0, 0.0]);
    order(&mut after, &[], 5);
    assert!(feet(&after, PLAYER).distance(vec3(-55.0, 0.0, 0.0)) < 0.05);
    let eye = after.get::<Camera>(Simulation::PLAYER_CAMERA).unwrap().shot().pose.eye;
    assert!(eye.distance(vec3(-58.0, 4.0, 5.0)) < 0.05, "{eye}");

    // A level cannot move.
    let mut after = patched(&before, scene, &[("spawns:", "solids: [(at: (9, 0, 9))], spawns:")]);
    assert!(after.origin().length() == 0.0 && feet(&after, PLAYER).length() < 0.05);
    after.step(&[]);
    assert_eq!(after.events()[0], Event::OriginMoved { to: vec3(-64.0, 0.0, 0.0) });
}

#[test]
fn only_a_wholly_different_level_is_refused() {
    let load = |save: &Save, stage: &Stage| save.load(&mut Simulation::new(stage)).map_err(|error| error.to_string());
    let (save, other) = (stored(&start(KEEP)), "(solids: [(shape: Box(9, 1, 7))], triggers: [(name: \"exit\")])");
    assert!(load(&save, &stage("keep", other)).unwrap_err().contains("nothing of `keep` is as it was"));
    assert!(load(&save, &stage("court", other)).unwrap_err().contains("`keep`, and this is `court`"));
    assert_eq!(load(&save, &stage("keep 2", &edited(KEEP, &[("60, 1", "70, 1"), ("2, 2, 2", "3, 3, 3")]))), Ok(()));
    let floor = "(solids: [(shape: Box(9, 1, 9))])";
    assert_eq!(
        load(&stored(&start(floor)), &stage("keep", &edited(floor, &[("9))", "9), at: (0, 0.01, 0))")]))),
        Ok(())
    );

    let scenes = Vec::from_iter(gardariki_scenes::ALL.iter().map(|(name, text)| Simulation::new(&stage(name, text))));
    let mut scenes = scenes.into_iter().map(|own| (stored(&own), own)).collect::<Vec<_>>();
    for from in 0..scenes.len() {
        let save = scenes[from].0.clone();
        for (to, (_, simulation)) in scenes.iter_mut().enumerate() {
            assert_eq!(
                save.load(simulation).is_ok(),
                from == to,
                "{} on {}",
                save.stage_name(),
                simulation.stage().name()
            );
        }
    }
}

const YARD_PATCH: [(&str, &str); 5] = [
    ("at: (2, 0, 2)", "at: (2.01, 0, 2)"),
    ("at: (0, 0, -1)", "at: (1, 0, -1)"),
    (
        "(name: \"ferry\", at: (3, 0, -2), solids: [(shape: Box(2, 0.2, 2))], motion: Path(stops: [(at: (0, 0, 0)), (at: (2, 0, 1), wait: 1)])),",
        "",
    ),
    ("characters: [", "characters: [(name: \"cat\", at: (6, 0, -6)),"),
    ("triggers: [", "triggers: [(name: \"bell\"),"),
];

#[test]
fn the_saves_of_earlier_releases_go_by_the_stages_name() {
    for version in [1, 2] {
        let path = gardariki_tests::repository().join(format!("tests/tests/embedding/kept/simulation-{version}.save"));
        let (save, mut before) = (Save::read(path).unwrap(), Simulation::new(&stage("yard", YARD)));
        save.load(&mut before).unwrap();
        assert_eq!(before.scene_changes(), []);
        assert_eq!(carried_to(&before, before.stage()).hash(), before.hash());

        let scene = edited(YARD, &YARD_PATCH);
        assert!(save.load(&mut Simulation::new(&stage("court", &scene))).is_err());
        let mut after = Simulation::new(&stage("yard", &scene));
        save.load(&mut after).unwrap();
        let listed = ["changed solids", "removed mover `ferry`", "added trigger `bell`", "added character `cat`"];
        assert!(listed.iter().all(|text| changes(&after).iter().any(|own| own == text)), "{:?}", changes(&after));
        assert_eq!((after.find("ferry"), get::<Mover>(&after, "door").rest.position.x), (None, 1.0));
        assert_eq!((after.find("crate"), feet(&after, PLAYER)), (before.find("crate"), feet(&before, PLAYER)));
        assert_eq!(after.frame().solids.len() + 1, before.frame().solids.len());
        play(&mut carried_to(&after, after.stage()), 100);
    }
}

#[test]
fn a_replay_plays_on_a_patched_scene_with_a_warning() {
    let mut recorded = played(&stage("yard", YARD), 10);
    recorded.start_recording();
    play(&mut recorded, 390);
    let kept = |version| {
        Replay::read(
            gardariki_tests::repository().join(format!("tests/tests/embedding/kept/simulation-{version}.replay")),
        )
    };
    for replay in [Replay::of(&recorded), kept(1), kept(2)].map(Result::unwrap) {
        let mut unchanged = Simulation::new(&stage("yard", YARD));
        assert_eq!(replay.clone().play(&mut unchanged).unwrap().warning(), None);
        let mut simulation = Simulation::new(&stage("yard", &edited(YARD, &YARD_PATCH)));
        let mut playback = replay.play(&mut simulation).unwrap();
        assert_eq!((simulation.hash(), playback.warning().is_some()), (unchanged.hash(), true));
        while playback.step(&mut simulation) {}
        assert!(simulation.tick() == 400 && playback.divergence().is_none_or(|divergence| divergence.expected));
        // A save from there is still of the old scene.
        assert!(simulation.find("cat").is_none() && carried_to(&simulation, simulation.stage()).find("cat").is_some());
    }
}

#[test]
fn a_field_that_a_save_lacks_is_no_change() {
    let before = start(KEEP);
    let mut file = Save::of(&before).unwrap().to_bytes().unwrap();
    // Fields of a trigger and of a device lose their names, as if a later release had added them.
    let scene = crate::damage::value_of(&file, "scene");
    for key in [&b"\xa6firing"[..], b"\xa8at_start"] {
        let places = Vec::from_iter((scene..file.len()).filter(|&at| file[at..].starts_with(key)));
        assert!(!places.is_empty());
        places.into_iter().for_each(|at| file[at + 1] = b'_');
    }
    let mut after = start(KEEP);
    Save::from_bytes(&crate::damage::sealed(file)).unwrap().load(&mut after).unwrap();
    assert_eq!((after.scene_changes(), after.hash()), (&[][..], before.hash()));
}

/// One patch after another, with play between them. What play has not removed is as the last scene describes it.
#[test]
fn a_save_outlives_any_number_of_patches() {
    for seed in 0..6 {
        let (mut random, first) =
            (Random::new(seed), stage("keep", &edited(KEEP, &[(", mind: (goal: Follow(\"smith\"))", "")])));
        let (mut scene, mut simulation, mut removed) =
            (Scene::clone(first.scene()), Simulation::new(&first), Vec::new());
        for round in 0..8 {
            let names = |scene: &Scene| {
                let (movers, bodies) = (scene.movers.iter().map(|it| &it.name), scene.bodies.iter().map(|it| &it.name));
                Vec::from_iter(movers.chain(bodies).chain(scene.characters.iter().map(|it| &it.name)).cloned())
            };
            let alive = Vec::from_iter(names(&scene).into_iter().filter(|name| !removed.contains(name)));
            if let Some(name) = alive.get(random.below(2 * alive.len())) {
                order(&mut simulation, &[&format!("Remove(id: ${name}$)")], 0);
                removed.push(name.clone());
            }
            order(&mut simulation, &["Fire(id: $lever$)", "AddTrigger(name: \"own\")"], 7);

            let (mut mover, mut body, mut character) =
                (scene.movers[0].clone(), scene.bodies[0].clone(), scene.characters[0].clone());
            let at = vec3(random.between(-25.0, 25.0), 0.5, random.between(15.0, 25.0));
            [mover.name, body.name, character.name] = ["m", "b", "c"].map(|kind| format!("{kind}{round}"));
            (mover.at, body.at, character.at) = (at, at + Vec3::Z * 3.0, Some(at - Vec3::Z * 3.0));
            match random.below(3) {
                0 => scene.movers.insert(0, mover),
                1 => scene.bodies.insert(0, body),
                _ => scene.characters.insert(0, character),
            }
            scene.movers.iter_mut().for_each(|own| own.at.x += random.below(2) as f32);
            scene.movers.retain(|own| !own.name.starts_with('m') || random.below(4) > 0);
            scene.movers.rotate_left(random.below(2));
            scene.triggers.rotate_left(random.below(3));

            let after =
                carried_to(&simulation, &Stage::from_scene("keep", scene.clone(), GameFiles::default()).unwrap());
            for name in names(&scene) {
                assert_eq!(after.find(&name).is_none(), removed.contains(&name), "seed {seed}: {name}");
                assert!(simulation.find(&name).is_none_or(|id| after.find(&name) == Some(id)), "seed {seed}: {name}");
            }
            for written in scene.movers.iter().filter(|own| !removed.contains(&own.name)) {
                assert_eq!(get::<Mover>(&after, &written.name).rest.position, written.at);
            }
            let targets = get::<Trigger>(&after, "lever").targets;
            assert!(
                after.find("door").is_none_or(|door| targets == [door]) && after.find("own") == simulation.find("own")
            );
            simulation = after;
        }
    }
}
