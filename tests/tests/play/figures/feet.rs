//! Feet on the ground, and the shadow under them.

use gardariki_core::{
    bodies::Intent,
    collision::{Layers, Query, Sweep},
    feet::{Feet, Leg, Stance, place_feet},
    glam::{Quat, Vec3, vec3},
    math::{Gaze, Pose},
    scene::Stage,
    simulation::{Command, Simulation},
    view::ViewInput,
};

use super::{
    judge::{FLAT, SLOPES, STAIRS, Trial, course, percentile},
    puppet::{UNREAL, puppet},
    rigged::dressed,
    walker::{FORWARD, stage},
};

/// Standing 0.8 m high on bent knees.
fn legs_at(root: &Pose, places: &[(f32, f32)]) -> Vec<Leg> {
    let leg = |&(x, z): &(f32, f32)| {
        let at = |y: f32, ahead: f32| root.to_world(vec3(x, y, z - ahead));
        Leg::new(at(0.8, 0.0), at(0.45, 0.1), at(0.1, 0.0), [at(0.0, -0.05), at(0.0, 0.15)])
    };
    places.iter().map(leg).collect()
}

const PAIR: [(f32, f32); 2] = [(-0.1, 0.0), (0.1, 0.0)];

fn placed(stage: &Stage, root: Pose, places: &[(f32, f32)]) -> (Pose, Vec<Leg>) {
    let mut legs = legs_at(&root, places);
    (place_feet(&mut Feet::default(), &mut legs, &Stance::new(root, true), stage.level().solids(), 0.0), legs)
}

#[test]
fn one_foot_on_a_kerb_lowers_the_hips_and_bends_that_knee() {
    let kerb = stage(&course("(shape: Box(2, 0.2, 2), at: (1, 0, 0)),", 1.0, ""));
    let root = Pose::at([0.0, 0.2, 0.0]);
    let (body, legs) = placed(&kerb, root, &PAIR);
    assert!(body.position.abs_diff_eq(Vec3::ZERO, 1e-3), "{body:?}");
    for ((leg, was), height) in legs.iter().zip(legs_at(&root, &PAIR)).zip([0.0, 0.2]) {
        assert!(leg.planted && leg.sole.iter().all(|end| (end.y - height).abs() < 1e-3), "{leg:?}");
        assert!((leg.hip + leg.turns[0] * (was.knee - was.hip)).abs_diff_eq(leg.knee, 1e-4));
        assert!((leg.knee + leg.turns[1] * (was.ankle - was.knee)).abs_diff_eq(leg.ankle, 1e-4));
    }
    assert!(legs[1].knee.z < legs[0].knee.z - 0.1);
}

#[test]
fn feet_tilt_to_a_slope_and_four_legs_pitch_the_body() {
    let (slope, root) = (stage(&course(SLOPES, 1.0, "")), Pose::at([0.0, 2.598, -7.5]));
    for (places, pitch) in [(&PAIR[..], 0.0), (&[(-0.1, 0.6), (0.1, 0.6), (-0.1, -0.6), (0.1, -0.6)], 30.0)] {
        let (body, legs) = placed(&slope, root, places);
        assert!(body.rotation.abs_diff_eq(Quat::from_rotation_x(f32::to_radians(pitch)), 1e-3));
        for end in legs.iter().flat_map(|leg| leg.sole) {
            assert!((end.y + (end.z + 3.0) * 5.196 / 9.0).abs() < 2e-3, "{end}");
        }
    }
}

#[test]
fn over_nothing_or_with_nonsense_the_legs_stay_as_they_are() {
    let (floor, high) = (stage(&course(FLAT, 1.0, "")), Pose::at([0.0, 5.0, 0.0]));
    let (body, legs) = placed(&floor, high, &PAIR);
    assert_eq!(body, high);
    assert!(
        legs.iter().zip(legs_at(&high, &PAIR)).all(|(leg, was)| !leg.planted && leg.knee.abs_diff_eq(was.knee, 1e-4))
    );
    let (body, legs) = placed(&floor, Pose::default(), &[(f32::NAN, 0.0), (0.1, 0.0)]);
    assert!(body == Pose::default() && !legs[1].planted && legs[1].knee == vec3(0.1, 0.45, -0.1));
}

#[track_caller]
fn assert_planted(trial: &Trial, least_steps: usize) {
    let (gap, slide) = (percentile(&trial.gaps, 0.95), percentile(&trial.slides, 1.0));
    assert!(
        gap < 0.005 && slide < 0.02 && trial.slides.len() >= least_steps,
        "{gap} m off, {slide} m in one of {} steps",
        trial.slides.len()
    );
}

#[test]
fn planted_feet_stay_on_stairs_and_slopes_and_do_not_slide() {
    let file = puppet(UNREAL, true);
    for (solids, speed) in [(STAIRS, 2.0), (STAIRS, 5.0), (SLOPES, 3.0), (SLOPES, 6.0)] {
        for stage in [dressed(solids, speed, &file), stage(&course(solids, speed, ""))] {
            let mut trial = Trial::new(&stage);
            trial.hold(FORWARD, 7.0 / speed).hold(Intent::default(), 0.8);
            assert!(trial.legs().iter().all(|leg| leg.planted) && trial.legs()[0].ankle.y > 1.0);
            assert_planted(trial.hold(FORWARD, 12.0 / speed), 10);
        }
    }
}

#[test]
fn feet_ride_a_turntable_a_lift_and_a_belt_and_stand_on_a_wall() {
    let deck = |motion: &str| format!("movers: [(at: (1, 0, 0), solids: [(shape: Box(9, 0.2, 9))], motion: {motion})]");
    for more in [deck("Spin(speed: 90)"), deck("Bob(travel: (3, 2, 0), period: 4)")] {
        let mut trial = Trial::new(&stage(
            &course(FLAT, 1.0, &more)
                .replace("spawns: [()]", "spawns: [(at: (0, 0.2, 0))]")
                .replace("(0, -1, 0)", "(0, -9, 0)"),
        ));
        trial.tick(&["Tune(id: (0), settings: (turns_with_floor: true))".parse().unwrap()]);
        trial.hold(Intent::default(), 1.0);
        let steps = trial.slides.len();
        let start = trial.legs()[0].ankle;
        assert_planted(trial.hold(Intent::default(), 1.0), 2);
        assert!(trial.slides.len() == steps && trial.legs()[0].ankle.distance(start) > 0.5, "it takes no steps");
        assert_planted(trial.hold(FORWARD, 1.5), 4);
    }

    let mut belt =
        Trial::new(&stage("(solids: [(shape: Box(40, 1, 40), at: (0, -1, 0), conveyor: (2, 0, 0))], spawns: [()])"));
    let steps = belt.hold(Intent::default(), 1.0).slides.len();
    belt.hold(Intent::default(), 1.0);
    assert!(belt.slides.len() == steps && belt.legs().iter().all(|leg| leg.planted && leg.ankle.x > 3.0));

    let wall = "(gravity: Along(1, 0, 0), solids: [(shape: Box(1, 40, 40), at: (1.5, -20, 0))], spawns: [()])";
    let mut trial = Trial::new(&stage(wall));
    assert_planted(trial.hold(Intent::default(), 1.0).hold(FORWARD, 1.0).hold(Intent::default(), 0.8), 5);
    assert!(trial.legs().iter().all(|leg| leg.planted && (leg.sole[0].x - 1.0).abs() < 0.005));
}

#[test]
fn turning_on_the_spot_is_done_in_steps_and_a_paused_picture_stays_the_same() {
    let mut trial = Trial::new(&dressed(FLAT, 1.0, &puppet(UNREAL, false)));
    for tick in 0..150 {
        trial.tick(&[Command::Look {
            id: Simulation::PLAYER,
            gaze: Gaze { yaw: (2 * tick).min(180) as f32, pitch: 0.0 },
        }]);
    }
    assert_planted(&trial, 5);
    assert!(trial.legs().iter().all(|leg| (leg.sole[1] - leg.sole[0]).normalize().z > 0.4), "its toes have come round");
    trial.hold(FORWARD, 0.3);
    let list = trial.viewer.draw_list().clone();
    trial.viewer.update(0.1, &ViewInput::new(1.5));
    assert!(*trial.viewer.draw_list() == list);
}

#[test]
fn a_shadow_lies_on_each_tread_and_ends_at_a_ledge() {
    let mut trial = Trial::new(&stage(&course(&STAIRS.replace("(40,", "(0.6,"), 2.0, "")));
    trial.hold(FORWARD, 4.0).hold(Intent::default(), 0.5);
    let shadow = trial.viewer.draw_list().meshes.iter().find(|draw| draw.colour[..3] == [0; 3]).unwrap();
    let mut treads = Vec::new();
    for triangle in shadow.mesh.indices().as_chunks::<3>().0 {
        let corners = triangle.map(|index| shadow.pose.to_world(shadow.mesh.vertices()[index as usize].position));
        let middle = corners.iter().sum::<Vec3>() / 3.0;
        let under = trial.viewer.space().ray(middle, Vec3::NEG_Y * 0.03, Layers::SOLID.into());
        assert!(under != Sweep::Clear && (corners[0].y - corners[1].y).abs() < 1e-3, "{corners:?}");
        treads.push((middle.y / 0.18) as u32);
    }
    treads.sort_unstable();
    treads.dedup();
    assert!(treads.len() >= 3, "{treads:?}");
}
