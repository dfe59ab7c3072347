use glam::{Vec3, vec3};

use super::*;
use crate::{
    bodies::{Character, Ground, Intent, Trigger},
    collision::{Layers, Query, SolidId},
    formats::{GameFiles, bsp::builder::MapBuilder},
    level::{Form, Level, Solid},
    math::{Gaze, Pose},
};

const PLAYER: Id = Simulation::PLAYER;
const GROUND: &str = "(shape: Box(200, 1, 200), at: (0, -1, 0))";
const BODIES: [&str; 3] = ["hull: Box", "hull: Capsule", "hull: Box, probes: Fitted"];

fn start(scene: &str) -> Simulation {
    Simulation::new(&Stage::from_ron("test.ron", format!("({scene})").as_bytes(), GameFiles::default()).unwrap())
}

fn player(simulation: &Simulation) -> CharacterFrame {
    simulation.frame().characters.swap_remove(0)
}

fn press(simulation: &mut Simulation, forward: f32, jump: bool) {
    simulation.apply(&Command::Intent { id: PLAYER, intent: Intent::moving(forward, 0.0).with_jump(jump) }).unwrap();
}

/// Runs some ticks and gives their events. No hull may ever end a tick inside the level or a mover.
fn run(simulation: &mut Simulation, ticks: u32) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        simulation.step(&[]);
        events.extend_from_slice(simulation.events());
        let seen = player(simulation);
        let settings = simulation.get::<std::sync::Arc<crate::bodies::CharacterSettings>>(PLAYER).unwrap();
        let shape = if settings.probes.rig(&settings).is_some() { crate::collision::Shape::POINT } else { seen.shape };
        let overlap = simulation.space().overlap(shape, seen.character.centre, Layers::PLAYER.into());
        assert_eq!(overlap, None, "tick {}: {:?}", simulation.tick(), seen.character);
    }
    events
}

fn pose(simulation: &Simulation, name: &str) -> Pose {
    simulation.get(simulation.find(name).unwrap()).unwrap()
}

#[test]
fn the_feet_keep_their_gap_on_a_lift_and_a_jump_leaves_it() {
    for body in BODIES {
        let mut simulation = start(&format!(
            r#"player: (at: (0, 0.2, 0), settings: ({body})), solids: [(shape: Box(1, 1, 1), at: (9, -9, 0))],
            movers: [(name: "lift", solids: [(shape: Box(3, 0.2, 3))], motion: Path(stops: [(at: (0, 0, 0)), (at: (0, 3, 0))]))]"#
        ));
        run(&mut simulation, 2);
        let gap = |simulation: &Simulation| player(simulation).feet.y - pose(simulation, "lift").position.y;
        let resting = gap(&simulation);
        for _ in 0..20 * 120 + 70 {
            run(&mut simulation, 1);
            assert!((gap(&simulation) - resting).abs() < 0.002, "{body}, tick {}", simulation.tick());
            assert_eq!(player(&simulation).character.ground, Ground::Ground);
        }
        press(&mut simulation, 0.0, true);
        assert_eq!(run(&mut simulation, 15), [Event::Jumped { id: PLAYER }]);
        // It is going down steadily, so the jump is as on still ground: 6.5 m/s against 20 m/s² for a quarter second.
        assert!((gap(&simulation) - resting - 1.0).abs() < 0.01, "{body}: {}", gap(&simulation) - resting);
    }
}

#[test]
fn a_turntable_keeps_its_rider_at_the_same_radius() {
    for body in BODIES {
        let mut simulation = start(&format!(
            "player: (at: (43, 0.2, 0), settings: ({body})), solids: [{GROUND}],
            movers: [(at: (40, 0, 0), solids: [(shape: Cylinder(radius: 5, height: 0.2))], motion: Spin(speed: 90))]"
        ));
        run(&mut simulation, 30);
        let arm = |simulation: &Simulation| (player(simulation).feet - Vec3::X * 40.0).with_y(0.0);
        let first = arm(&simulation);
        run(&mut simulation, 3600 + 60);
        let last = arm(&simulation);
        assert!(
            (last.length() - 3.0).abs() < 0.01 && last.distance(Vec3::Y.cross(first)) < 0.01,
            "{body}: {first}, {last}"
        );
    }
}

#[test]
fn a_wall_pushes_then_crushes_and_never_enters() {
    for body in BODIES {
        let mut simulation = start(&format!(
            r#"player: (at: (0, 0, 0), settings: ({body})), spawns: [(at: (0, 0, 20))],
            solids: [{GROUND}, (shape: Box(1, 3, 9), at: (2.5, 0, 0))],
            movers: [(name: "wall", at: (-1.5, 0, 0), solids: [(shape: Box(1, 3, 9))], crushes: true, damage: 100,
                      motion: Slide(travel: (3, 0, 0), speed: 1, wait: -1))],
            triggers: [(targets: ["wall"], at_start: true)]"#
        ));
        let crushed = Event::Crushed { id: PLAYER, by: SolidId::Entity(simulation.find("wall").unwrap()) };
        assert!(!run(&mut simulation, 120).contains(&crushed));
        assert!((player(&simulation).feet.x - 1.3).abs() < 0.05, "{body}: {}", player(&simulation).feet);
        assert!(run(&mut simulation, 50).contains(&crushed), "{body}");
        assert!(
            (player(&simulation).feet.x - 1.7).abs() < 0.02 && pose(&simulation, "wall").position.x < 0.9,
            "{body}"
        );
        assert!(run(&mut simulation, 90).contains(&Event::Respawned { id: PLAYER }), "{body}");
    }
}

#[test]
fn a_lift_turns_back_from_a_ceiling_rather_than_crush() {
    let mut simulation = start(&format!(
        r#"player: (at: (0, 0.2, 0)), solids: [{GROUND}, (shape: Box(9, 1, 9), at: (0, 3, 0))],
        movers: [(name: "lift", solids: [(shape: Box(3, 0.2, 3))], motion: Slide(travel: (0, 3, 0)), starts: WhenRidden)]"#
    ));
    assert!(run(&mut simulation, 60).iter().any(|event| matches!(event, Event::Crushed { .. })));
    assert!(pose(&simulation, "lift").position.y < 1.0);
}

#[test]
fn a_button_opens_a_door_through_a_relay() {
    let mut simulation = start(&format!(
        r#"player: (at: (0, 0, 0)), solids: [{GROUND}],
        movers: [(at: (0, 0, -2), solids: [(shape: Box(2, 2, 1))], motion: Slide(travel: (0, 0, -0.1)), starts: WhenTouched, targets: ["relay"]),
                 (name: "door", at: (9, 0, 0), solids: [()], motion: Slide(travel: (0, 2, 0), speed: 8, wait: 1))],
        triggers: [(name: "relay", targets: ["door"], delay: 1)]"#
    ));
    press(&mut simulation, 1.0, false);
    let heights = [60, 60, 90].map(|ticks| {
        run(&mut simulation, ticks);
        pose(&simulation, "door").position.y
    });
    assert_eq!(heights, [0.0, 2.0, 0.0]);
}

#[test]
fn a_walk_tells_what_happens_on_it() {
    let mut simulation = start(&format!(
        r#"spawns: [(at: (0, 0, 0))],
        solids: [{GROUND}, (shape: Box(9, 0.3, 2), at: (0, 0, -3), layers: ["water"]), (shape: Box(9, 0.3, 2), at: (50, 0, -3)),
                 (shape: Box(9, 3, 1), at: (50, 0, -4.5))],
        triggers: [(at: (0, 0, -7), size: (9, 1, 1), effect: Teleport(to: [(at: (50, 0, 0))]))]"#
    ));
    press(&mut simulation, 1.0, false);
    let mut kinds: Vec<String> = run(&mut simulation, 200).iter().map(|event| format!("{event:?}")).collect();
    kinds.iter_mut().for_each(|kind| kind.truncate(kind.find(' ').unwrap()));
    kinds.dedup();
    let expected = "Landed EnteredLiquid LeftLiquid EnteredTrigger Teleported Landed LeftTrigger Stepped HitWall";
    assert_eq!(kinds.join(" "), expected);
}

#[test]
fn lava_hurt_volumes_and_the_abyss_end_in_a_respawn() {
    let lava = r#"solids: [(shape: Box(9, 1, 9), at: (0, -1, 0)), (shape: Box(9, 0.5, 9), layers: ["lava"])]"#;
    let hurt =
        "solids: [(shape: Box(9, 1, 9), at: (0, -1, 0))], triggers: [(size: (9, 1, 9), effect: Hurt(5), wait: 0.1)]";
    for (scene, seconds) in [(lava, 2.5), (hurt, 1.9), ("solids: [(at: (9, 0, 0))]", 1.48)] {
        let mut simulation = start(&format!("spawns: [(at: (0, 0, 0))], {scene}"));
        while !run(&mut simulation, 1).contains(&Event::Respawned { id: PLAYER }) {
            assert!(simulation.tick() < 600, "{scene}");
        }
        assert!((simulation.tick() as f32 / 60.0 - seconds).abs() < 0.05, "{scene}: tick {}", simulation.tick());
        assert!(player(&simulation).teleported && player(&simulation).health == 100.0);
    }
}

#[test]
fn triggers_that_fire_each_other_stay_bounded() {
    let mut simulation =
        start(r#"triggers: [(name: "a", targets: ["a"], at_start: true), (name: "a", targets: ["a"])]"#);
    run(&mut simulation, 100);
    assert_eq!(simulation.state.signals.len(), 4);
}

#[test]
fn characters_part_when_placed_together_and_then_never_overlap() {
    let crowd: String = (0..30).map(|seed| format!("(wander: {seed}, settings: ({})),", BODIES[seed % 2])).collect();
    let pen = "(shape: Box(1, 9, 12), at: (-6, 0, 0), copies: 2, spacing: (12, 0, 0)),
               (shape: Box(12, 9, 1), at: (0, 0, -6), copies: 2, spacing: (0, 0, 12))";
    let mut simulation = start(&format!("spawns: [(at: (0, 0, 0))], solids: [{GROUND}, {pen}], characters: [{crowd}]"));
    run(&mut simulation, 180);
    let mut bumps = 0;
    for _ in 0..600 {
        let events = run(&mut simulation, 1);
        bumps +=
            events.iter().filter(|event| matches!(event, Event::HitWall { solid: SolidId::Entity(_), .. })).count();
        for seen in simulation.frame().characters {
            let others = crate::collision::Filter::from(Layers::CHARACTER).ignoring(SolidId::Entity(seen.id));
            assert_eq!(simulation.space().overlap(seen.shape, seen.character.centre, others), None, "{seen:?}");
        }
    }
    assert!(bumps > 100, "only {bumps} bumps");
}

#[test]
fn a_solid_that_the_host_moves_carries_its_rider() {
    let mut simulation = start("player: (at: (0, 1, 0))");
    let solids = vec![Solid::new(Form::Box(3.0, 1.0, 3.0), Vec3::ZERO)];
    let id = simulation.apply(&Command::AddSolid { solids, pose: Pose::default() }).unwrap().unwrap();
    run(&mut simulation, 5);
    (1..=50)
        .for_each(|tick| simulation.step(&[Command::MoveSolid { id, pose: Pose::at(Vec3::splat(0.1 * tick as f32)) }]));
    assert!(player(&simulation).feet.distance(vec3(5.0, 6.0, 5.0)) < 0.01);
    simulation.step(&[Command::Remove { id }]);
    assert_eq!(player(&simulation).character.ground, Ground::Air);
}

#[test]
fn a_senseless_command_is_refused_and_changes_nothing() {
    let commands = [
        Command::Intent { id: Id(99), intent: Intent::default() },
        Command::Intent { id: Simulation::PLAYER_CAMERA, intent: Intent::default() },
        Command::Look { id: PLAYER, gaze: Gaze { yaw: f32::NAN, pitch: 0.0 } },
        Command::Launch { id: PLAYER, velocity: Vec3::INFINITY },
        Command::AddWanderers { count: u32::MAX, seed: 0 },
        Command::TickRate(0.0),
    ];
    let [mut told, mut left] = [(); 2].map(|()| start(&format!("solids: [{GROUND}]")));
    told.step(&commands);
    left.step(&[]);
    assert_eq!(told.events().iter().filter(|event| matches!(event, Event::Refused { .. })).count(), commands.len());
    assert_eq!(told.hash(), left.hash());
}

#[cfg(feature = "threads")]
#[test]
fn the_number_of_threads_changes_nothing() {
    let hashes = [1, 3].map(|threads| {
        let mut simulation = start(&format!("solids: [{GROUND}, (shape: Stairs(size: (9, 2, 4)), at: (0, 0, -4))]"));
        simulation.set_threads(threads);
        simulation.step(&[Command::AddWanderers { count: 700, seed: 5 }]);
        (0..100).for_each(|_| simulation.step(&[]));
        simulation.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// A floor, and one entity with a brush model from (-1, 0, -1) to (1, 2, 1). The player starts `z` metres behind it.
fn map_with(entities: &[&[(&str, &str)]], z: f32) -> Simulation {
    let mut map = MapBuilder::new();
    let stone = map.shader("stone", 0, 0x1);
    map.cuboid([-99.0, -9.0, -99.0], [99.0, 0.0, 99.0], stone);
    map.model();
    map.cuboid([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0], stone);
    map.entity(&[("classname", "info_player_start"), ("origin", &format!("0 {} 16", -32.0 * z)), ("angle", "90")]);
    map.entity(&[entities[0], &[("model", "*1")]].concat());
    entities[1..].iter().for_each(|entity| map.entity(entity));
    Simulation::new(&Stage::from_level("test", Level::from_map(map.build()).unwrap(), GameFiles::default()).unwrap())
}

#[test]
fn a_maps_movers_move_as_the_game_moves_them() {
    let corner =
        |name, origin, next| [("classname", "path_corner"), ("targetname", name), ("origin", origin), ("target", next)];
    type Keys<'a> = &'a [(&'a str, &'a str)];
    let cases: [(&[Keys], f32, Vec3); 6] = [
        (&[&[("classname", "func_door"), ("angle", "-1")]], 9.0, Vec3::ZERO),
        (
            &[&[("classname", "func_door"), ("angle", "90"), ("lip", "2"), ("origin", "0 0 1")]],
            1.5,
            vec3(0.0, 1.0, -64.0),
        ),
        (&[&[("classname", "func_door"), ("angle", "-1"), ("spawnflags", "1")]], 9.0, Vec3::Y * 58.0),
        (&[&[("classname", "func_plat"), ("height", "40")]], 9.0, Vec3::Y * -40.0),
        (&[&[("classname", "func_bobbing"), ("spawnflags", "2")]], 9.0, Vec3::Z * -32.0),
        (
            &[&[("classname", "func_train"), ("target", "a")], &corner("a", "0 0 0", "b"), &corner("b", "80 0 0", "a")],
            9.0,
            Vec3::X * 60.0,
        ),
    ];
    for (entities, z, units) in cases {
        let mut simulation = map_with(entities, z);
        // A door's zone lies along its thinnest axis, which for a cube is X.
        simulation
            .step(&[Command::Teleport { id: PLAYER, to: crate::level::Spawn { at: Vec3::X * (z + 1.0), yaw: 0.0 } }]);
        run(&mut simulation, 59);
        let position = simulation.frame().solids[0].pose.position * 32.0;
        assert!(position.distance(units) < 0.01, "{entities:?}: {position}");
    }
    let mut spinning = map_with(&[&[("classname", "func_rotating"), ("speed", "90")]], 9.0);
    run(&mut spinning, 60);
    assert!((spinning.frame().solids[0].pose.rotation * Vec3::X).distance(Vec3::NEG_Z) < 1e-4);
    let mut swinging = map_with(&[&[("classname", "func_pendulum"), ("phase", "0.75")]], 9.0);
    assert!((swinging.frame().solids[0].pose.rotation * Vec3::Y).distance(vec3(0.0, 0.866, 0.5)) < 1e-3);
    run(&mut swinging, 1);
}

#[test]
fn a_maps_pad_sets_the_velocity_that_peaks_at_its_target() {
    let target = [("classname", "info_notnull"), ("targetname", "Top"), ("origin", "320 0 432")];
    let mut simulation = map_with(&[&[("classname", "trigger_push"), ("target", "top")], &target], 0.0);
    run(&mut simulation, 1);
    assert!(simulation.get::<Character>(PLAYER).unwrap().velocity.distance(vec3(10.0, 25.0, 0.0)) < 1e-3);
}

#[test]
fn a_maps_teleporter_turns_and_throws() {
    let target = [("classname", "misc_teleporter_dest"), ("targetname", "t"), ("origin", "640 0 8"), ("angle", "180")];
    let mut simulation = map_with(&[&[("classname", "trigger_teleport"), ("target", "t")], &target], 0.0);
    run(&mut simulation, 1);
    let seen = player(&simulation);
    assert!(seen.teleported && seen.feet.distance(Vec3::X * 20.0) < 0.01, "{}", seen.feet);
    assert_eq!((seen.character.gaze.yaw, seen.character.velocity), (90.0, Vec3::NEG_X * 12.5));
}

#[test]
fn what_is_not_in_a_free_for_all_is_left_out_but_kept_as_data() {
    let simulation = map_with(&[&[("classname", "trigger_hurt"), ("notfree", "1")], &[("classname", "item_odd")]], 0.0);
    assert_eq!(simulation.world().query::<&Trigger>().iter().count(), 0);
    assert!(simulation.stage().level().entities().iter().any(|entity| entity.class() == "item_odd"));
}

#[cfg(feature = "rigid")]
#[test]
fn another_versions_solver_state_is_not_read() {
    assert!(crate::bodies::Physics::from_snapshot(b"\x030.1 and whatever that version wrote").unwrap().is_none());
}

#[test]
fn a_system_may_restore_the_start() {
    let mut simulation = start(&format!("solids: [{GROUND}]"));
    let beginning = simulation.checkpoint();
    simulation.add_system(Phase::Start, move |simulation| simulation.restore(&beginning).unwrap());
    simulation.step(&[]);
    assert_eq!(simulation.tick(), 0);
}
