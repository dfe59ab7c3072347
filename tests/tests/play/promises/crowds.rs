use gardariki_core::{
    agents::{Goal, MindSettings},
    collision::{DynamicSet, Filter, Id, Layers, Query, Shape, SolidId},
    glam::Vec3,
    save::Save,
    simulation::{Command, Event, Simulation},
};

use super::{FLOOR, PLAYER, run, start};

#[test]
fn a_heap_at_a_wall_or_in_a_corner_parts_within_a_second() {
    let places = [("(5.64, 0, 0)", 0), ("(5.64, 0, 5.64)", 0), ("(-5.64, 0, -5.64)", 0), ("(5.5, 0, 0)", 7)];
    for ((at, yaw), (hull, rate)) in
        places.into_iter().flat_map(|place| [(place, ("Capsule", 60.0)), (place, ("Box", 20.0))])
    {
        let walls = format!(
            "(shape: Box(0.1, 4, 12), at: (-6, 0, 0), yaw: {yaw}, copies: 2, spacing: (12, 0, 0)),
            (shape: Box(12, 4, 0.1), at: (0, 0, -6), copies: 2, spacing: (0, 0, 12))"
        );
        let heap = format!("(at: {at}, settings: (hull: {hull})),").repeat(4);
        let mut simulation =
            start(rate, &format!("spawns: [(at: (0, 0, 0))], solids: [{FLOOR}, {walls}], characters: [{heap}]"));
        run(&mut simulation, 1.0);
        for seen in simulation.frame().characters {
            let others = Filter::from(Layers::CHARACTER | Layers::SOLID).ignoring(SolidId::Entity(seen.id));
            assert_eq!(simulation.space().overlap(seen.shape, seen.character.centre, others), None, "{hull} at {at}");
        }
    }
}

#[test]
fn characters_that_are_solid_to_all_go_on_alike_after_a_restore() {
    let solid = r#"settings: (layers: ["solid", "character"])"#;
    let mut original = start(60.0, &format!("spawns: [(at: (0, 0, 0))], solids: [{FLOOR}], player: ({solid})"));
    run(&mut original, 0.1);
    let texts =
        [format!("AddCharacter(at: (5, 0, 0), {solid})"), "Teleport(id: (0), to: (at: (5.1, 0, 0)))".to_owned()];
    let [add, teleport]: [Command; 2] = texts.map(|text| text.parse().unwrap());
    original.apply(&add).unwrap();
    let mut twin = Simulation::new(original.stage());
    Save::of(&original).unwrap().load(&mut twin).unwrap();
    for commands in [&[teleport][..], &[], &[Command::Respawn { id: PLAYER }], &[]] {
        [&mut original, &mut twin].into_iter().for_each(|simulation| simulation.step(commands));
        assert_eq!(original.first_difference(&twin), None);
    }
}

#[test]
fn a_character_is_found_where_it_was_teleported_to() {
    let pad = "triggers: [(size: (1, 1, 1), effect: Teleport(to: [(at: (30, 0, 0))]))]";
    let mut simulation = start(60.0, &format!("spawns: [(at: (0, 0, 0))], solids: [{FLOOR}], {pad}"));
    simulation.step(&[]);
    let found = [0.0, 30.0].map(|x| simulation.space().contents([x, 1.0, 0.0].into(), Layers::CHARACTER));
    assert_eq!(found, [Layers::NONE, Layers::CHARACTER]);
}

#[test]
fn a_tilted_character_that_is_given_a_mind_keeps_to_its_gravity() {
    for headroom in [1.5, 3.0] {
        let slabs = format!("(shape: Box(9, 0.05, 9), at: (0, -0.05, 0), copies: 2, spacing: (0, {headroom}, 0))");
        let solids = format!("solids: [{slabs}]");
        let mut simulation = start(60.0, &format!("spawns: [(at: (0, 0.4, 0))], gravity: Along(1, -0.3, 0), {solids}"));
        let mind = Some(Box::new(MindSettings::new(Goal::Stay)));
        simulation.apply(&Command::Mind { id: PLAYER, mind }).unwrap();
        for _ in 0..20 {
            simulation.step(&[]);
            let seen = &simulation.frame().characters[0];
            assert_eq!(simulation.space().overlap(seen.shape, seen.character.centre, Layers::SOLID.into()), None);
        }
        assert_ne!(simulation.frame().characters[0].character.up(), Vec3::Y);
    }
}

#[test]
fn a_crowd_that_collides_moves_alike_on_any_number_of_threads() {
    let row = |row: u32| (0..30).map(move |x| format!("(at: ({x}, 0, {row}), wander: {}),", 30 * row + x));
    let crowd: String = (0..24).flat_map(row).collect();
    let hashes = [1, 3].map(|threads| {
        let mut simulation =
            start(60.0, &format!("player: (at: (-5, 0, 0)), solids: [{FLOOR}], characters: [{crowd}]"));
        simulation.set_threads(threads);
        let events = run(&mut simulation, 0.5);
        assert!(events.iter().filter(|event| matches!(event, Event::HitWall { .. })).count() > 500);
        for seen in simulation.frame().characters {
            let others = Filter::from(Layers::CHARACTER).ignoring(SolidId::Entity(seen.id));
            assert_eq!(simulation.space().overlap(seen.shape, seen.character.centre, others), None);
        }
        simulation.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_member_that_is_shifted_beyond_its_slack_is_met_where_it_is() {
    let (mut set, ball) = (DynamicSet::default(), Shape::Capsule { radius: 0.5, half_height: 0.5 });
    (0..20).for_each(|n| set.add_roaming(Id(n), Layers::CHARACTER, ball, Vec3::X * 2.0 * n as f32, Vec3::splat(0.1)));
    set.refresh();
    for (member, at) in [(3, Vec3::new(6.0, 0.0, 1.0)), (19, Vec3::Z * 50.0)] {
        set.shift(member, Layers::CHARACTER, ball, at);
        let met = set.overlap(Shape::POINT, at, Layers::ALL.into()).map(|overlap| overlap.solid);
        assert_eq!(met, Some(SolidId::Entity(Id(member as u32))));
    }
}
