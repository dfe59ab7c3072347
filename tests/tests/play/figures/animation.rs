//! Animation follows movement.

use gardariki_core::{
    animation::Movement::{self, *},
    bodies::Intent,
    math::Gaze,
    view::{ViewInput, Viewer},
};

use super::walker::{FORWARD, Walker, stage};

const FIELD: &str = "(solids: [(shape: Box(200, 1, 200), at: (0, -1, 0))], spawns: [()])";

/// The movements gone through, without repeats.
fn seen(walker: &mut Walker, intent: Intent, ticks: u32) -> Vec<Movement> {
    let mut seen: Vec<_> = (0..ticks)
        .map(|_| {
            walker.tick(intent, None);
            walker.player().figure.animation.movement
        })
        .collect();
    seen.dedup();
    seen
}

#[test]
fn each_way_of_moving_has_its_animation() {
    let (mut walker, still) = (Walker::new(&stage(FIELD)), Intent::default());
    let back = Intent::moving(-1.0, 0.0);
    for (intent, wanted) in [
        (still, &[Idle][..]),
        (still.with_jump(true), &[Jump, Land, Idle]),
        (FORWARD, &[Walk, Run]),
        (Intent::moving(0.3, 0.0), &[Run, Walk]),
        (back, &[Back]),
        (back.with_jump(true), &[JumpBack, LandBack, Back]),
        (FORWARD.with_crouch(true), &[CrouchWalk]),
        (still.with_crouch(true), &[CrouchWalk, CrouchIdle]),
    ] {
        let seen = seen(&mut walker, intent, 90);
        assert!(seen.ends_with(wanted), "{intent:?} gave {seen:?}");
    }
    let pool = FIELD.replace("solids: [", r#"solids: [(shape: Box(50, 5, 50), layers: ["water"]), "#);
    assert!(seen(&mut Walker::new(&stage(&pool)), FORWARD, 30).ends_with(&[Swim]));
}

#[test]
fn stairs_do_not_interrupt_a_run() {
    let stairs = "solids: [(shape: Stairs(size: (4, 3, 6)), at: (0, 0, -6)), (shape: Stairs(size: (4, 3, 6)), at: (0, 0, -12), yaw: 180), ";
    let mut walker = Walker::new(&stage(&FIELD.replace("solids: [", stairs)));
    walker.hold(FORWARD, 0.3);
    assert_eq!(seen(&mut walker, FORWARD, 240), [Run]);
    assert!(walker.highest > 2.9 && walker.feet().z < -15.0);
}

#[test]
fn legs_follow_the_motion_and_lag_behind_the_aim() {
    let mut walker = Walker::new(&stage(FIELD));
    let mut legs_after = |intent, yaw| {
        (0..60).for_each(|_| walker.tick(intent, Some(Gaze { yaw, pitch: 0.0 })));
        walker.player().figure.animation.legs_yaw
    };
    assert_eq!(legs_after(Intent::default(), 30.0), 0.0);
    assert!((legs_after(Intent::default(), 170.0) - 170.0).abs() < 4.0);
    assert!((legs_after(FORWARD, -170.0) + 170.0).abs() < 1.0);
    assert!((-70.0..-60.0).contains(&legs_after(Intent::moving(0.0, 1.0), 0.0)));
}

#[test]
fn a_townspersons_limbs_move_smoothly_and_it_keeps_to_the_floor() {
    let stage = stage(FIELD);
    let (mut walker, mut before, mut travelled) = (Walker::new(&stage), Vec::new(), 0.0);
    for tick in 0..240 {
        walker.tick(Intent::moving(if tick < 120 { 0.3 } else { 1.0 }, 0.0), None);
        let mut viewer = Viewer::new(stage.clone(), walker.simulation.frame());
        viewer.update(0.0, &ViewInput::new(1.0));
        let solid = viewer.draw_list().meshes.iter().filter(|draw| draw.colour[3] == 255);
        let points =
            solid.flat_map(|draw| draw.mesh.vertices().iter().map(|vertex| draw.pose.to_world(vertex.position)));
        let points: Vec<_> = points.map(|point| point - walker.feet()).collect();
        let lowest = points.iter().map(|point| point.y).fold(f32::MAX, f32::min);
        assert!((-0.15..0.2).contains(&lowest), "its lowest point is at {lowest} in tick {tick}");
        let furthest = points.iter().zip(&before).map(|(now, &before)| now.distance(before)).fold(0.0, f32::max);
        assert!(furthest < 0.25, "a limb jumped {furthest} m in tick {tick}");
        (travelled, before) = (travelled + furthest, points);
    }
    assert!(travelled > 8.0, "{travelled}");
}
