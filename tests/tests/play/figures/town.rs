//! The built-in scenes, played.

use gardariki_core::{
    bodies::Ground,
    collision::{Layers, Query, Shape},
    glam::{Vec3, Vec3Swizzles, vec3},
    math::{Gaze, Pose},
    simulation::{Command, Event, Simulation},
};

use super::walker::{Walker, built_in};

fn position(simulation: &Simulation, name: &str) -> Vec3 {
    simulation.get::<Pose>(simulation.find(name).unwrap()).unwrap().position
}

#[track_caller]
fn assert_near(value: f32, wanted: f32, what: &str) {
    assert!((value - wanted).abs() < 0.15, "{what}: {value}, not {wanted}");
}

#[test]
fn the_tour_meets_every_feature_within_two_minutes() {
    let mut walker = Walker::new(&built_in("town"));
    let star = position(&walker.simulation, "star");
    walker.go(&[(star.x, star.z + 2.0), (star.x, star.z - 0.3)]);
    assert!(position(&walker.simulation, "star").xz().distance(star.xz()) > 0.3, "the star was not pushed");

    assert_near(walker.go(&[(8.0, 3.0), (1.0, 2.5), (0.9, -6.0)]), 1.65, "the crown of the bridge");
    walker.go(&[(0.9, -15.0), (0.0, -23.5)]);
    walker.wait(4.5);
    assert_near(walker.feet().y, 13.0, "the top of the lift");
    walker.go(&[(0.0, -28.5)]);
    assert!(walker.teleports == 1 && walker.feet().z > 40.0, "the teleporter left the player at {}", walker.feet());

    walker.go(&[(1.0, 34.0), (1.0, 27.0)]);
    assert!(position(&walker.simulation, "gate").x < -1.0, "the gate is shut");
    assert_near(walker.go(&[(1.0, 21.5), (-14.0, 22.7), (-25.5, 22.5)]), 4.0, "the top of the stairs");
    assert_near(walker.go(&[(-25.7, 14.0)]), 2.05, "the middle of the ramp");
    walker.go(&[(-25.7, 7.0), (-22.0, 7.0), (-22.0, 10.95)]);
    assert_near(walker.go(&[(-11.0, 10.95)]), 0.0, "the end of the alley");

    walker.go(&[(-11.0, 2.0), (-21.0, 1.0), (-6.0, 2.6), (13.5, 3.5), (16.5, 3.5)]);
    walker.highest = 0.0;
    walker.go(&[(16.5, 2.2)]);
    walker.wait(3.0);
    assert!(walker.highest > 7.0 && walker.feet().z < -11.0, "the pad threw the player to {}", walker.feet());

    walker.go(&[(13.0, -11.0), (13.0, -6.0)]);
    assert_eq!(walker.player().character.ground, Ground::Swimming);
    walker.go(&[(13.0, -2.8), (19.3, -2.8)]);
    assert_near(walker.go(&[(19.3, 0.0)]), 0.0, "the quay");
    assert!(walker.simulation.tick() < 120 * 60, "the tour took {} ticks", walker.simulation.tick());
}

#[test]
fn the_crate_on_the_plate_frees_the_prize_to_be_thrown() {
    let (mut walker, id) = (Walker::new(&built_in("town")), Simulation::PLAYER);
    let order = |walker: &mut Walker, text: &str| {
        walker.simulation.apply(&text.parse().unwrap()).unwrap();
        walker.wait(1.0);
    };
    order(&mut walker, "Teleport(id: (0), to: (at: (17, 0.1, -18.2)))");
    order(&mut walker, "PickUp(id: (0))");
    walker.go(&[(18.0, -20.0), (18.0, -21.7)]);
    walker.wait(0.5);
    order(&mut walker, "Drop(id: (0))");
    walker.go(&[(20.5, -21.0), (21.0, -23.0), (22.6, -23.0)]);
    assert_near(position(&walker.simulation, "cage").y, 2.4, "the cage's door");
    order(&mut walker, "PickUp(id: (0))");
    assert_eq!(walker.simulation.carried_by(id), walker.simulation.find("prize"));
    walker.go(&[(21.0, -23.0), (21.0, -25.0)]);
    order(&mut walker, "Throw(id: (0))");
    assert!(position(&walker.simulation, "prize").z < -31.0, "{}", position(&walker.simulation, "prize"));
    assert_near(position(&walker.simulation, "flotsam").y, -0.34, "the floating crate");
}

#[test]
fn the_town_is_closed_on_every_side_at_every_height_that_can_be_reached() {
    let stage = built_in("town");
    let (solids, body) = (stage.level().solids(), Shape::Box { half: Vec3::splat(0.25) });
    for height in [-2.3, -1.0, 0.5, 2.0, 14.0, 30.0] {
        for degrees in 0..720 {
            let way = Gaze { yaw: degrees as f32 / 2.0, pitch: 0.0 }.forward() * 100.0;
            let stop = solids.sweep(body, Vec3::Y * height, way, Layers::PLAYER_CLIP.into()).fraction();
            assert!(stop > 0.0 && stop < 1.0, "a way out at {height} m along {way}");
        }
    }
    for (x, z) in (-120..=120).flat_map(|x| (-148..=192).map(move |z| (x as f32 / 4.0, z as f32 / 4.0))) {
        assert!(solids.overlap(Shape::POINT, vec3(x, -2.9, z), Layers::SOLID.into()).is_some(), "a hole at {x}, {z}");
    }
}

#[test]
fn a_crowd_stays_in_the_town_and_the_townsfolk_get_about() {
    let stage = built_in("town");
    let mut simulation = Simulation::new(&stage);
    simulation.step(&[Command::AddWanderers { count: 24, seed: 1 }]);
    let mut arrived = Vec::new();
    for tick in 0..60 * 60 {
        simulation.step(&[]);
        for event in simulation.events() {
            assert!(!matches!(event, Event::Respawned { .. }), "{event:?}");
            arrived.extend(if let Event::Arrived { id, .. } = event { Some(*id) } else { None });
        }
        if tick % 60 == 0 {
            for feet in simulation.frame().characters.iter().map(|character| character.feet) {
                assert!(feet.abs().cmplt(vec3(29.0, 30.0, 47.0)).all() && feet.y > -2.7, "someone is at {feet}");
            }
        }
    }
    for name in stage.scene().characters.iter().map(|character| &character.name) {
        assert!(arrived.contains(&simulation.find(name).unwrap()), "the {name} got nowhere");
    }
}

#[test]
fn the_probe_rig_climbs_its_stairs() {
    assert_near(Walker::new(&built_in("probes")).go(&[(0.0, -10.0)]), 4.0, "the landing");
}

#[test]
fn walking_straight_on_from_the_start_leads_over_the_bridge_and_up_the_tower() {
    let mut walker = Walker::new(&built_in("town"));
    let intent = gardariki_core::bodies::Intent::moving(1.0, 0.0);
    walker.simulation.step(&[gardariki_core::simulation::Command::Intent { id: Simulation::PLAYER, intent }]);
    for _ in 0..540 {
        walker.simulation.step(&[]);
        assert!(walker.feet().y > -0.1, "it fell in at {}", walker.feet());
    }
    assert!(walker.feet().y > 2.0 && walker.feet().z < -22.0, "it got to {}", walker.feet());
}

#[test]
fn the_movers_scene_does_what_it_says() {
    let mut walker = Walker::new(&built_in("movers"));
    walker.go(&[(-11.0, 1.0), (-11.0, -6.0), (-11.0, 1.0), (-3.2, -1.0)]);
    walker.wait(0.6);
    walker.go(&[(-6.0, -1.0), (-6.0, -6.0), (-6.0, 0.5), (0.0, 0.5), (0.0, -3.0)]);
    walker.wait(2.0);
    assert_near(walker.go(&[(0.0, -6.5)]), 3.0, "the platform");
    walker.go(&[(-2.8, -6.5), (-2.8, 7.0), (6.0, 9.0), (6.0, 13.0)]);
    assert_eq!(walker.teleports, 1);
}
