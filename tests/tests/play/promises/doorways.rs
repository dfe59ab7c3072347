//! Crowds that press at a doorway, or at a wall.

use gardariki_core::{glam::vec3, math::Gaze};

use super::*;

/// A wall across z = 0 with a gap in it, and rows of characters before it.
fn hall(rate: f32, gap: f32, count: usize, hull: &str) -> (Simulation, Vec<Id>) {
    let wall = format!(
        "(shape: Box(20, 3, 0.4), at: ({}, 0, 0), copies: 2, spacing: ({}, 0, 0))",
        -10.0 - gap / 2.0,
        20.0 + gap
    );
    let mut simulation = start(rate, &format!("solids: [{FLOOR}, {wall}], spawns: [(at: (90, 0, 90))]"));
    let add = |index: usize| {
        let (x, z) = ((index % 7) as f32 * 0.9 - 2.7, 2.0 + (index / 7) as f32 * 0.9);
        order(&mut simulation, &format!("AddCharacter(at: ({x}, 0, {z}), settings: (hull: {hull}))")).unwrap()
    };
    let crowd = Vec::from_iter((0..count).map(add));
    (simulation, crowd)
}

/// Each walks at a point just beyond the gap, and from there straight on.
fn press_on(simulation: &mut Simulation, crowd: &[Id]) {
    for &id in crowd {
        let feet = simulation.feet(id).unwrap();
        let way = if feet.z > -0.4 { vec3(0.0, 0.0, -1.0) - feet } else { Vec3::NEG_Z };
        simulation.apply(&Command::Look { id, gaze: Gaze::along(way.with_y(0.0)) }).unwrap();
        simulation.apply(&Command::Intent { id, intent: Intent::moving(f32::from(feet.z > -40.0), 0.0) }).unwrap();
    }
    simulation.step(&[]);
}

#[test]
fn a_crowd_flows_through_a_doorway_and_nobody_overlaps() {
    let cases =
        [(1.5, 20, "Capsule"), (1.0, 20, "Capsule"), (0.8, 12, "Capsule"), (2.0, 49, "Capsule"), (1.5, 20, "Box")];
    let mut faults = Vec::new();
    for (rate, (gap, count, hull)) in [30.0, 60.0, 144.0].into_iter().flat_map(|rate| cases.map(|case| (rate, case))) {
        let (mut simulation, mut crowd) = hall(rate, gap, count, hull);
        let all = crowd.clone();
        while !crowd.is_empty() && simulation.tick() < 30 * rate as u64 {
            press_on(&mut simulation, &all);
            crowd.retain(|&id| simulation.feet(id).unwrap().z > -0.4);
            let feet = Vec::from_iter(crowd.iter().map(|&id| simulation.feet(id).unwrap()));
            let is_apart =
                |(index, one): (usize, &Vec3)| feet[..index].iter().all(|other| one.distance(*other) > 0.599);
            assert!(feet.iter().enumerate().all(is_apart));
        }
        faults.extend((!crowd.is_empty()).then_some((rate, gap, hull, crowd.len())));
    }
    assert_eq!(faults, []);
}

#[test]
fn a_crowd_at_a_gap_that_is_too_narrow_comes_to_rest() {
    for gap in [0.0, 0.45] {
        let (mut simulation, crowd) = hall(60.0, gap, 20, "Capsule");
        (0..480).for_each(|_| press_on(&mut simulation, &crowd));
        let feet = |simulation: &Simulation| Vec::from_iter(crowd.iter().map(|&id| simulation.feet(id).unwrap()));
        let mut way = 0.0;
        for _ in 0..30 {
            let before = feet(&simulation);
            press_on(&mut simulation, &crowd);
            way += feet(&simulation).iter().zip(before).map(|(now, was)| now.distance(was)).fold(0.0, f32::max);
        }
        assert!(way < 0.015, "{gap} m: {way} m in half a second");
    }
}

#[test]
fn one_who_stands_in_a_doorway_or_comes_the_other_way_is_not_shouldered() {
    for forward in [0.0, 1.0] {
        let (mut simulation, crowd) = hall(60.0, 1.0, 9, "Capsule");
        order(&mut simulation, "Teleport(id: (0), to: (at: (0.19, 0, 0), yaw: 180))");
        (0..120).for_each(|_| press_on(&mut simulation, &crowd));
        press(&mut simulation, Intent::moving(forward, 0.0));
        (0..120).for_each(|_| press_on(&mut simulation, &crowd));
        assert!(player(&simulation).z > -0.001, "{forward}: {}", player(&simulation));
    }
}

#[test]
fn one_whom_the_host_lets_pass_through_others_is_not_shouldered() {
    let (mut simulation, crowd) = hall(60.0, 1.0, 14, "Capsule");
    simulation.refuse_contacts(|id, hit| {
        let gardariki_core::collision::SolidId::Entity(other) = hit.solid else { return false };
        [id, other].contains(&Simulation::PLAYER)
    });
    order(&mut simulation, "Teleport(id: (0), to: (at: (0.85, 0, 0.6), yaw: 0))");
    press(&mut simulation, Intent::moving(1.0, 0.0));
    (0..240).for_each(|_| press_on(&mut simulation, &crowd));
    assert!((player(&simulation).x - 0.85).abs() < 0.001, "{}", player(&simulation));
}
