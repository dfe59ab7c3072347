//! Picking bodies up, carrying them and throwing them.

use gardariki_core::{
    bodies::Intent,
    collision::Velocity,
    glam::Vec3,
    math::Gaze,
    save::Save,
    simulation::{Command, Event, Simulation},
};

use super::{FLOOR, PLAYER, order, player, pose, press, run, start};

const PICK_UP: Command = Command::PickUp { id: PLAYER, body: None };

fn yard(rate: f32, solids: &str, body: &str) -> Simulation {
    let body = format!("(name: \"it\", shape: Box(0.5, 0.5, 0.5), at: (0, 0.25, -1.2), {body})");
    let mut simulation =
        start(rate, &format!("solids: [{FLOOR}, {solids}], player: (at: (0, 0, 0)), bodies: [{body}]"));
    run(&mut simulation, 1.0);
    simulation
}

fn offset(simulation: &Simulation) -> Vec3 {
    pose(simulation, "it").position - player(simulation)
}

#[test]
fn a_carried_body_keeps_before_its_carrier_and_does_not_slow_it() {
    for (rate, mass) in [(60.0, 10), (30.0, 1), (144.0, 25)] {
        let mut simulation = yard(rate, "", &format!("mass: {mass}"));
        simulation.step(&[PICK_UP]);
        let body = simulation.find("it").unwrap();
        assert!(simulation.events().contains(&Event::PickedUp { id: PLAYER, body }));
        for yaw in [0.0, 180.0, 70.0] {
            let gaze = Gaze { yaw, pitch: 0.0 };
            simulation.step(&[Command::Look { id: PLAYER, gaze }]);
            run(&mut simulation, 1.0);
            press(&mut simulation, Intent::moving(1.0, 0.0));
            let from = player(&simulation);
            run(&mut simulation, 1.0);
            let (offset, gone) = (offset(&simulation), player(&simulation).distance(from));
            let is_ahead = offset.distance(gaze.forward() * 0.85 + Vec3::Y * 0.13) < 0.15;
            assert!(is_ahead && gone > 4.0, "{mass} kg at {rate} Hz, facing {yaw}: {offset}, after {gone} m");
            assert!((pose(&simulation, "it").rotation * -Vec3::Z).distance(gaze.forward()) < 0.05);
            press(&mut simulation, Intent::default());
        }
        run(&mut simulation, 0.5);
        simulation.step(&[Command::Drop { id: PLAYER }]);
        assert!(simulation.events().contains(&Event::Released { id: PLAYER, body }));
        run(&mut simulation, 1.0);
        assert!((pose(&simulation, "it").position.y - 0.25).abs() < 0.01 && simulation.carried_by(PLAYER).is_none());
    }
}

#[test]
fn it_is_neither_carried_nor_swung_nor_thrown_through_a_wall() {
    let sheet =
        "Mesh(vertices: [(-40, 0, 0), (40, 0, 0), (40, 40, 0), (-40, 40, 0)], triangles: [(0, 1, 2), (0, 2, 3)])";
    for (wall, mass) in [("Box(80, 40, 0.02)", 0.05), ("Box(80, 40, 0.02)", 30.0), (sheet, 0.05), (sheet, 30.0)] {
        let mut simulation = yard(60.0, &format!("(shape: {wall}, at: (0, 0, -3))"), &format!("mass: {mass}"));
        simulation.step(&[PICK_UP]);
        press(&mut simulation, Intent::moving(1.0, 0.0));
        for tick in 0..300 {
            let yaw = if tick < 100 { 0.0 } else { [60.0, -80.0, 0.0][tick / 20 % 3] };
            simulation.step(&[Command::Look { id: PLAYER, gaze: Gaze { yaw, pitch: 0.0 } }]);
            if tick == 290 {
                order(&mut simulation, "Throw(id: (0), speed: 300)");
            }
            let at = pose(&simulation, "it").position;
            assert!(at.z > if tick < 290 { -2.83 } else { -3.0 }, "{mass} kg at {wall:.9}, tick {tick}: {at}");
        }
    }
}

#[test]
fn a_throw_is_as_hard_as_the_mass_allows() {
    let speeds = [1, 30].map(|mass| {
        let mut simulation = yard(60.0, "", &format!("mass: {mass}"));
        simulation.step(&[PICK_UP]);
        run(&mut simulation, 1.0);
        simulation.step(&["Throw(id: (0))".parse().unwrap()]);
        let velocity = simulation.get::<Velocity>(simulation.find("it").unwrap()).unwrap().linear;
        assert!(velocity.y > 1.0 && velocity.x.abs() < 0.01, "{velocity}");
        -velocity.z
    });
    assert!((speeds[0] - 12.56).abs() < 0.05 && (speeds[1] - 7.48).abs() < 0.05, "{speeds:?}");
}

#[test]
fn what_cannot_be_picked_up_is_refused_with_the_reason() {
    let refusal = |solids: &str, body: &str, before: &str| {
        let mut simulation = yard(60.0, solids, body);
        simulation.step(&Vec::from_iter(before.split_terminator(';').map(|text| text.parse().unwrap())));
        run(&mut simulation, 0.3);
        let id = simulation.find("it");
        simulation
            .apply(&Command::PickUp { id: PLAYER, body: id })
            .expect_err(&format!("{solids}{body}{before}"))
            .to_string()
    };
    for (text, cause) in [
        (refusal("", "mass: 50", ""), "weighs 50 kg, and the character lifts 38"),
        (refusal("(shape: Box(9, 9, 0.02), at: (0, 0, -0.7))", "", ""), "a wall"),
        (refusal("", "", "Teleport(id: (0), to: (at: (0, 0, 4)))"), "out of reach"),
        (refusal("", "", "Teleport(id: (0), to: (at: (0, 0.52, -1.2)))"), "stands on it"),
        (refusal("", "", "PickUp(id: (0))"), "carries a body already"),
        (refusal("", "", "AddCharacter(at: (0, 0, -2.4), yaw: 180);PickUp(id: (3))"), "another character"),
    ] {
        assert!(text.contains(cause), "{text}");
    }
    let mut simulation = yard(60.0, "", "");
    for command in ["Drop(id: (0))", "Throw(id: (0))"] {
        assert!(simulation.apply(&command.parse().unwrap()).unwrap_err().to_string().contains("carries nothing"));
    }
}

#[test]
fn a_hold_is_saved_and_is_lost_with_the_carrier() {
    for loss in ["Teleport(id: (0), to: (at: (20, 0, 0)))", "Remove(id: (0))"] {
        let (mut simulation, mut twin) = (yard(60.0, "", ""), yard(60.0, "", ""));
        simulation.step(&[PICK_UP]);
        press(&mut simulation, Intent::moving(1.0, 0.3));
        run(&mut simulation, 0.2);
        let bytes = Save::of(&simulation).unwrap().to_bytes().unwrap();
        Save::from_bytes(&bytes).unwrap().trusted().load(&mut twin).unwrap();
        assert_eq!(run(&mut simulation, 0.5), run(&mut twin, 0.5));
        assert_eq!((twin.hash(), twin.carried_by(PLAYER)), (simulation.hash(), simulation.find("it")));
        order(&mut simulation, loss);
        let body = simulation.find("it").unwrap();
        assert!(run(&mut simulation, 0.1).contains(&Event::Released { id: PLAYER, body }), "{loss}");
    }
}
