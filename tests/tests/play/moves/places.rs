//! Where characters are put, and which volumes notice them.

use gardariki_core::{save::Save, scene::Volume};

use super::*;

const FLOOR: &str = "(shape: Box(400, 1, 400), at: (0, -1, 0))";

fn command(text: &str) -> Command {
    text.parse().unwrap()
}

#[test]
fn after_gravity_has_turned_a_spawn_point_and_a_teleporter_still_lead_into_the_room() {
    let sheet = "(shape: Mesh(vertices: [(-9, 0, 9), (9, 0, 9), (0, 0, -9)], triangles: [(0, 1, 2)]))";
    let slabs = ["0.1", "1"].map(|thick| format!("(shape: Box(12, {thick}, 12), at: (0, -{thick}, 0))"));
    for floor in [sheet, &slabs[0], &slabs[1]] {
        for gravity in ["0, 1, 0", "1, 0, 0", "0, 1, 1"] {
            let ways = ["NextSpawn(id: (0))", "Health(id: (0), health: 0)", "Teleport(id: (0), to: (at: (0, 0, 0)))"];
            // A host may mean the underside of a sheet.
            for way in &ways[..if floor == sheet { 2 } else { 3 }] {
                let mut play = Play::new(&format!("(solids: [{floor}], spawns: [(at: (0, 0, 0))])"));
                play.step(&[command(&format!("Gravity(Along({gravity}))")), command(way)]);
                assert!(play.player().centre.y > 0.25, "{floor}, {gravity}, {way}: {}", play.player().centre);
            }
        }
        let gate = "(at: (0, 5, 0), size: (9, 1, 9), effect: Teleport(to: [(at: (1, 0, 0))]))";
        let mut play = Play::new(&format!("(solids: [{floor}], spawns: [(at: (0, 0, 0))], triggers: [{gate}])"));
        play.step(&[command("Gravity(Along(0, 1, 0))")]);
        play.until(IDLE, |play| play.events.contains(&Event::Teleported { id: PLAYER }));
        assert!(play.player().centre.abs_diff_eq(vec3(1.0, 0.9, 0.0), 0.01), "{floor}: {}", play.player().centre);
    }
}

#[test]
fn a_teleport_onto_a_thin_floor_under_sideways_gravity_stays_on_it() {
    let solids = "(shape: Box(12, 0.06, 12), at: (0, -0.06, 0)), (at: (5, -9, 5))";
    let mut play = Play::new(&format!("(solids: [{solids}], spawns: [(at: (0, 0, 0))], gravity: Along(1, -1, 1))"));
    play.step(&[command("Gravity(Along(0.8, 0.2, 0.4))"), command("Teleport(id: 0, to: (at: (0, 0, 0)))")]);
    assert!(play.player().centre.y > 0.25, "{}", play.player().centre);
}

#[test]
fn a_solid_that_is_put_over_a_character_never_squeezes_it_through_a_wall() {
    for (size, hull) in [2, 3, 9].into_iter().flat_map(|size| [(size, "Capsule"), (size, "Box")]) {
        let level =
            format!("solids: [{FLOOR}, (shape: Box(0.06, 30, 30), at: (0.34, 0, 0))], spawns: [(at: (0, 0, 0))]");
        let mut play = Play::new(&format!("({level}, player: (settings: (hull: {hull})), rules: (harm: false))"));
        let pose = format!("(position: ({}, 0, 0), rotation: (0, 0, 0, 1))", 0.4 - size as f32 / 2.0);
        play.step(&[command(&format!("AddSolid(solids: [(shape: Box({size}, 4, {size}))], pose: {pose})"))]);
        play.hold(IDLE, 5);
        assert!(play.feet().x < 0.02 && play.feet().y > -0.01, "{size} m, {hull}: {}", play.feet());
    }
}

#[test]
fn a_spawn_point_stays_in_its_place_when_the_origin_moves() {
    let mut simulation = Simulation::new(&stage("(spawns: [(at: (3, 5, 0))])"));
    simulation.apply(&Command::MoveOrigin { to: vec3(1000.0, 0.0, 0.0) }).unwrap();
    for way in ["NextSpawn(id: (0))", "Health(id: (0), health: 0)"] {
        simulation.step(&[Command::PlaceCharacter { id: PLAYER, feet: Vec3::ZERO }, command(way)]);
        assert_eq!(simulation.get::<Character>(PLAYER).unwrap().centre.x, -997.0, "{way}");
    }
}

#[test]
fn any_number_of_volumes_notice_a_character_also_after_a_load() {
    let rooms = "(size: (30, 3, 30)), ".repeat(40);
    let gate = "(at: (0, 0, -4), size: (4, 2, 2), effect: Teleport(to: [(at: (50, 0, 0))]))";
    let scene = format!("(solids: [{FLOOR}], spawns: [(at: (0, 0, 0))], triggers: [{rooms}{gate}])");
    let mut play = Play::new(&scene);
    let bytes = Save::of(&play.simulation).unwrap().to_bytes().unwrap();
    play.simulation = Simulation::new(&stage(&scene));
    Save::from_bytes(&bytes).unwrap().load(&mut play.simulation).unwrap();
    play.hold(FORWARD, 60);
    let count = |is_one: fn(&&Event) -> bool| play.events.iter().filter(is_one).count();
    assert_eq!(count(|event| matches!(event, Event::EnteredTrigger { .. })), 41);
    assert_eq!(count(|event| matches!(event, Event::LeftTrigger { .. })), 41);
    assert_eq!(play.feet().x, 50.0);
}

#[test]
fn no_speed_skips_a_thin_trigger_and_a_teleport_passes_none() {
    let gates = "(at: (0, 0, -20), size: (4, 9, 0.02)), (at: (2.33, 0, -20), size: (4, 9, 0.02))";
    let told = |play: &Play| {
        let told = play.events.iter().filter_map(|event| match *event {
            Event::EnteredTrigger { trigger, .. } => Some((true, trigger)),
            Event::LeftTrigger { trigger, .. } => Some((false, trigger)),
            _ => None,
        });
        told.collect::<Vec<_>>()
    };
    for (speed, start) in [40, 90, 200].into_iter().flat_map(|speed| [0.0, 0.3, 0.7].map(|start| (speed, start))) {
        let level = format!("solids: [{FLOOR}], spawns: [(at: (0, 1, {start}))], triggers: [{gates}]");
        let mut play = Play::new(&format!("({level})"));
        play.step(&[command(&format!("Launch(id: (0), velocity: (0, 9, -{speed}))"))]);
        play.hold(IDLE, 45);
        assert_eq!(told(&play), [(true, Id(2)), (false, Id(2))], "thrown at {speed} m/s from {start}");

        let path =
            format!("Path(stops: [(at: (0, 0, 0), wait: 0.5, speed: {speed}), (at: (0, 0, -900), speed: {speed})])");
        let mut play = Play::new(&format!("({level}, movers: [(solids: [(shape: Box(4, 1, 4))], motion: {path})])"));
        play.hold(IDLE, 60);
        assert!(matches!(told(&play)[..], [(true, _), (false, _)]), "carried at {speed} m/s from {start}");

        play.events.clear();
        play.step(&[Command::PlaceCharacter { id: PLAYER, feet: Vec3::ZERO }]);
        play.hold(IDLE, 2);
        assert_eq!(told(&play), []);
    }
}

#[test]
fn a_volume_on_a_fast_mover_notices_whom_it_passes_and_not_who_rides_ahead_of_it() {
    for speed in [40, 90, 200] {
        let path =
            format!("Path(stops: [(at: (0, 0, 0), wait: 0.2, speed: {speed}), (at: (0, 0, -900), speed: {speed})])");
        let train = format!("(name: \"train\", at: (0, 0, 20), solids: [(shape: Box(4, 1, 4))], motion: {path})");
        let gate = "triggers: [(name: \"gate\", size: (20, 3, 0.02), at: (0, 0, 20))]";
        let people = "spawns: [(at: (6, 0, 0))], characters: [(at: (0, 1, 19.5))]";
        let mut play = Play::new(&format!("(solids: [{FLOOR}], {people}, movers: [{train}], {gate})"));
        let [train, gate] = ["train", "gate"].map(|name| play.simulation.find(name).unwrap());
        let entity = play.simulation.entity(gate).unwrap();
        play.simulation.world_mut().get::<&mut Volume>(entity).unwrap().rides = Some(train);
        play.hold(IDLE, 60);
        play.events.retain(|event| matches!(event, Event::EnteredTrigger { .. }));
        assert_eq!(play.events, [Event::EnteredTrigger { id: PLAYER, trigger: gate }], "{speed} m/s");
    }
}
