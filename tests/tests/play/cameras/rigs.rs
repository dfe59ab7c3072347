//! What each rig does, switching between them, and what a camera refuses.

use gardariki_core::{bodies::Probes, cameras::*, glam::Vec3, math::Gaze};

use super::world::*;

fn switch(camera: &mut Camera, to: impl Into<CameraSettings>, seconds: f32) {
    camera.apply(&CameraCommand::Switch { to: Box::new(to.into()), seconds }).unwrap();
}

#[test]
fn first_person_smooths_crouching_and_steps_and_hides_the_body() {
    let (open, mut camera) = (world([]), Camera::new(Rig::FirstPerson));
    let mut body = target([0.0, 1.6, 0.0], 0.0, 0.0);
    body.eye_height = 1.6;
    let standing = tick(&mut camera, &body, &open);
    assert_eq!((standing.pose.eye, standing.fade), (body.eye, 0.0));
    (body.eye.y, body.eye_height) = (1.0, 1.0);
    let heights: Vec<f32> = (0..40).map(|_| tick(&mut camera, &body, &open).pose.eye.y).collect();
    assert!(heights[0] > 1.45 && heights.is_sorted_by(|a, b| a >= b) && heights[39] == 1.0, "{heights:?}");
    (body.eye.y, body.step_offset) = (1.25, -0.25);
    assert_eq!(tick(&mut camera, &body, &open).pose.eye.y, 1.0);
}

#[test]
fn the_target_fades_as_a_wall_pushes_the_eye_towards_it() {
    let fade = |mut camera, room| tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &world([wall_behind(room)])).fade;
    assert_eq!([0.4, 2.0].map(|room| fade(Camera::default(), room)), [0.0, 1.0]);
    assert_eq!([0.5, 2.0].map(|room| fade(plain_arm(Default::default()), room)), [0.0, 1.0]);
    assert!((fade(plain_arm(Default::default()), 0.954) - 0.5).abs() < 0.01);
}

#[test]
fn pitch_and_zoom_keep_to_their_limits() {
    let (open, mut camera) = (world([]), Camera::new(follow(|boom| boom.pitch = (-30.0, 10.0))));
    for (factor, length) in [(100.0, 12.0), (0.0, 1.0)] {
        camera.apply(&CameraCommand::Zoom(factor)).unwrap();
        let shot = (0..90).map(|_| tick(&mut camera, &target(Vec3::ZERO, 0.0, -80.0), &open)).last().unwrap();
        assert!((boom_length(&shot) - length).abs() < 1e-4 && (shot.pose.gaze().pitch + 30.0).abs() < 1e-3);
    }
}

#[test]
fn an_orbit_ignores_its_targets_turning_until_it_recentres() {
    let mut boom = Boom::default();
    boom.recentre = Some(Recentre::default());
    let (open, mut camera) = (world([]), Camera::new(Rig::Orbit(boom)));
    tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &open);
    camera.apply(&CameraCommand::Turn(Gaze { yaw: 170.0, pitch: -20.0 })).unwrap();
    let mut yaw_after = |ticks| {
        (0..ticks).for_each(|_| _ = tick(&mut camera, &target(Vec3::ZERO, -170.0, 0.0), &open));
        camera.gaze().yaw.rem_euclid(360.0)
    };
    assert_eq!(yaw_after(85), 170.0);
    assert!((180.0..185.0).contains(&yaw_after(35)), "it goes the short way");
    assert_eq!(yaw_after(300), 190.0);
}

#[test]
fn free_flight_slides_along_walls_unless_it_is_a_ghost() {
    let world = world([wall_behind(-2.0), block([-6.0, -50.0, -50.0], [-5.0, 50.0, 50.0])]);
    let fly = |collision| {
        let mut flight = Flight::default();
        flight.collision = collision;
        let (mut camera, pilot) = (Camera::new(Rig::Free(flight)), target(Vec3::ZERO, 45.0, 0.0));
        camera.apply(&CameraCommand::Fly(Vec3::Z)).unwrap();
        for _ in 0..120 {
            update_camera(&mut camera, &pilot, &world, TICK);
            if camera.shot().status != Status::Unchecked {
                assert_clear(&world, camera.shot());
            }
        }
        camera.shot().pose.eye
    };
    assert!(fly(FlightCollision::Sweep(0.25)).abs_diff_eq(Vec3::new(-4.746, 0.0, -1.726), 0.005));
    assert!(fly(FlightCollision::Probes(Probes::Classic)).abs_diff_eq(Vec3::new(-4.059, 0.0, -1.039), 0.005));
    assert!(fly(FlightCollision::None).z < -13.0);
}

#[test]
fn fixed_and_overhead_cameras_look_at_the_target() {
    let (open, there) = (world([]), target([3.0, 1.0, -2.0], 77.0, 5.0));
    let fixed = tick(&mut Camera::new(Rig::Fixed(Fixed::at([9.0, 6.0, 1.0]))), &there, &open);
    assert!(fixed.pose.eye == Vec3::new(9.0, 6.0, 1.0) && pixels_off(&fixed, there.eye) < 0.01);
    let above = tick(&mut Camera::new(Rig::Overhead(Overhead::default())), &there, &open);
    assert!(pixels_off(&above, there.eye) < 0.01 && above.pose.right().abs_diff_eq(Vec3::X, 1e-6));
    assert!((above.pose.eye.y - 12.276).abs() < 1e-3);
}

#[test]
fn a_rail_passes_through_its_points_abreast_of_the_target() {
    let mut rail =
        Rail::through([[0.0, 3.0, 5.0], [10.0, 3.0, 5.0], [10.0, 3.0, 5.0], [20.0, 3.0, 5.0], [20.0, 3.0, -5.0]]);
    assert_eq!([0.0, 10.0, 20.0, 99.0].map(|along| rail.point(along)), [0, 1, 3, 4].map(|index| rail.points[index]));
    let (open, mut camera) = (world([]), Camera::new(Rig::Rail(rail.clone())));
    let mut last = tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &open).pose.eye;
    for step in 1..=400 {
        let walker = target([step as f32 * 0.05, 0.0, 0.0], 0.0, 0.0);
        let shot = tick(&mut camera, &walker, &open);
        assert!(shot.pose.eye.distance(last) < 0.2 && pixels_off(&shot, walker.eye) < 0.01);
        assert!(step > 280 || (shot.pose.eye.x - walker.eye.x).abs() < 1.0);
        last = shot.pose.eye;
    }
    rail.tour = true;
    switch(&mut camera, Rig::Rail(rail.clone()), 0.0);
    let tour: Vec<Vec3> =
        (0..240).map(|_| tick(&mut camera, &target(Vec3::X * 20.0, 0.0, 0.0), &open).pose.eye).collect();
    assert_eq!([tour[0], tour[239]], [rail.points[0], rail.points[4]]);
}

#[test]
fn a_blend_is_smooth_even_when_interrupted_and_a_cut_is_immediate() {
    let (open, mut camera) = (world([]), Camera::default());
    let walker = |step: i32| target([step as f32 * 0.05, 0.0, 0.0], step as f32 * 0.5, 0.0);
    let mut last = tick(&mut camera, &walker(0), &open).pose;
    for step in 1..140 {
        match step {
            5 => switch(&mut camera, Rig::Overhead(Overhead::default()), 1.0),
            35 => switch(&mut camera, Rig::FirstPerson, 1.0),
            _ => {}
        }
        let pose = tick(&mut camera, &walker(step), &open).pose;
        assert!(pose.eye.distance(last.eye) < 0.4 && pose.rotation.angle_between(last.rotation) < 0.05, "at {step}");
        assert!(pose.right().y.abs() < 1e-5, "it rolled at {step}");
        last = pose;
    }
    assert_eq!(last.eye, walker(139).eye);
    switch(&mut camera, Rig::default(), 0.0);
    assert!((boom_length(&tick(&mut camera, &walker(140), &open)) - 4.0).abs() < 1e-5);
}

#[test]
fn a_shake_moves_the_eye_stays_out_of_walls_and_ends() {
    let (world, still) = (world([block([-9.0, 0.07, -9.0], [9.0; 3])]), target(Vec3::ZERO, 0.0, 0.0));
    let mut camera = Camera::default();
    let rest = tick(&mut camera, &still, &world).pose;
    camera.apply(&CameraCommand::Shake(1.0)).unwrap();
    let poses: Vec<CameraPose> = (0..180).map(|_| tick(&mut camera, &still, &world).pose).collect();
    assert!(poses.iter().any(|pose| pose.eye.distance(rest.eye) > 0.05));
    assert_eq!(poses[179], rest);
}

#[test]
fn nonsense_is_refused_by_name_and_changes_nothing() {
    let refusal = |settings: CameraSettings| settings.validate().unwrap_err().to_string();
    assert_eq!(refusal(follow(|boom| boom.distance = -1.0)), "`rig.distance` is -1, but must be from 0 to 100000");
    assert!(refusal(follow(|boom| boom.shoulder = f32::NAN)).contains("`rig.shoulder` is NaN"));
    assert!(refusal(follow(|boom| boom.pitch = (10.0, -10.0))).contains("`rig.pitch` is -10"));
    assert!(refusal(Rig::Rail(Rail::default()).into()).contains("`rig.points` has 0 entries"));

    let (open, mut camera) = (world([]), Camera::default());
    tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &open);
    let before = camera.clone();
    let switch = CameraCommand::Switch { to: Box::default(), seconds: f32::INFINITY };
    let turn = CameraCommand::Turn(Gaze { yaw: f32::NAN, pitch: 0.0 });
    for command in [switch, turn, CameraCommand::Zoom(-1.0), CameraCommand::Shake(f32::NAN)] {
        assert!(camera.apply(&command).is_err());
    }
    update_camera(&mut camera, &target(Vec3::NAN, 0.0, 0.0), &open, TICK);
    update_camera(&mut camera, &target(Vec3::X, 0.0, 0.0), &open, f32::NAN);
    assert_eq!(camera, before);
}

#[test]
fn a_restored_camera_carries_on_bit_for_bit() {
    let (world, mut camera) = (world([wall_behind(2.0)]), Camera::default());
    let walker = |step: i32| target([step as f32 * 0.1, 0.0, 0.0], step as f32 * 3.0, -10.0);
    tick(&mut camera, &walker(0), &world);
    let mut to = follow(|boom| boom.shoulder = 0.5);
    to.lag = Lag::Inertia(Inertia::default());
    switch(&mut camera, to, 1.0);
    (1..25).for_each(|step| _ = tick(&mut camera, &walker(step), &world));
    let mut restored: Camera = serde_json::from_str(&serde_json::to_string(&camera).unwrap()).unwrap();
    assert!(
        (25..120).all(|step| tick(&mut camera, &walker(step), &world) == tick(&mut restored, &walker(step), &world))
    );
}
