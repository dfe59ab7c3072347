use gardariki_motion::cameras::*;

use super::*;

const DT: f32 = 1.0 / 60.0;

fn rigs() -> [Rig; 5] {
    let shoulder = with!(Boom::default(), shoulder = 0.6, height = 0.3);
    let overhead = Rig::Overhead(Overhead::default());
    [Rig::default(), Rig::Follow(shoulder), Rig::Orbit(Boom::default()), overhead, Rig::FirstPerson]
}

fn assert_clear(shot: &Shot, world: &StaticSet) {
    assert!(matches!(shot.status, Status::Clear | Status::Cramped), "{shot:?}");
    for corner in shot.pose.near_corners() {
        assert!(world.ray(shot.anchor, (corner - shot.anchor) * 0.999, Layers::SOLID.into()).fraction() > 0.9);
        assert_eq!(world.contents(corner, Layers::SOLID), Layers::NONE);
    }
}

fn degrees_between(one: &CameraPose, other: &CameraPose) -> f32 {
    one.rotation.angle_between(other.rotation).to_degrees()
}

#[test]
fn cameras_go_round_a_planet_without_a_flip() {
    let (world, settings) = (up::planet(10.0), CharacterSettings::modern());
    for rig in rigs() {
        let mut character = Character::standing([0.0, 10.0, 0.0], &settings);
        let mut camera = Camera::new(with!(CameraSettings::from(rig), lag = Lag::Inertia(Inertia::default())));
        for tick in 0..800 {
            character.set_up(character.centre, &settings, &world);
            move_character(&mut character, &settings, &FORWARD, &world, DT);
            let before = camera.shot().pose;
            update_camera(&mut camera, &Target::of(&character, &settings), &world, DT);
            let shot = camera.shot_between(&world, 0.5, None, Lens::default());
            assert_clear(&shot, &world);
            assert!(tick == 0 || degrees_between(&before, &shot.pose) < 2.0, "tick {tick}");
            assert!(shot.pose.right().dot(character.up()).abs() < 0.1 && shot.pose.up().dot(character.up()) > 0.2);
        }
    }
}

#[test]
fn a_sudden_change_of_up_is_eased_through_a_blend_too() {
    let room = [ground(), block([-60.0, 4.0, -60.0], [60.0, 5.0, 60.0])];
    let (world, settings) = (set(room.map(|solid| (solid, Layers::SOLID))), CharacterSettings::modern());
    for rig in rigs() {
        let (mut character, mut camera) = (Character::standing([0.0; 3], &settings), Camera::new(rig));
        for tick in 0..120 {
            character.set_up(if tick < 10 { Vec3::Y } else { Vec3::NEG_Y }, &settings, &world);
            move_character(&mut character, &settings, &IDLE, &world, DT);
            if tick == 20 {
                camera.apply(&CameraCommand::Switch { to: Box::default(), seconds: 0.5 }).unwrap();
            }
            let before = camera.shot().pose;
            update_camera(&mut camera, &Target::of(&character, &settings), &world, DT);
            assert_clear(camera.shot(), &world);
            assert!(tick == 0 || degrees_between(&before, &camera.shot().pose) < 20.0, "tick {tick}");
        }
        assert!(camera.shot().pose.up().abs_diff_eq(Vec3::NEG_Y, 1e-4));
    }
}

#[test]
fn a_lock_on_keeps_both_in_the_picture_and_lets_go_smoothly() {
    let world = set([(ground(), Layers::SOLID)]);
    for rig in rigs() {
        let (first_person, mut camera) = (rig == Rig::FirstPerson, Camera::new(rig));
        let target = Target::new([0.0, 0.9, 0.0], [0.0, 1.6, 0.0], Gaze::default());
        update_camera(&mut camera, &target, &world, DT);
        let alone = camera.shot().pose;
        for tick in 0..600 {
            let other = Gaze { yaw: 150.0 + tick as f32, pitch: 20.0 }.forward() * (3.0 + tick as f32 / 20.0);
            let before = camera.shot().pose;
            update_camera(&mut camera, &with!(target, other = (tick < 500).then_some(other)), &world, DT);
            assert_clear(camera.shot(), &world);
            assert!(degrees_between(&before, &camera.shot().pose) < 25.0);
            for point in [other, target.eye].into_iter().take(if first_person { 1 } else { 2 }) {
                let seen = camera.shot().pose.view_projection_gl().project_point3(point);
                assert!(!(40..500).contains(&tick) || seen.abs().max_element() < 1.0, "tick {tick}: {seen}");
            }
        }
        assert!(!camera.is_locked() && camera.shot().pose.eye.abs_diff_eq(alone.eye, 1e-3));
    }
}

#[test]
fn a_window_with_no_size_keeps_the_cameras_own_aspect() {
    let (world, settings) = (set([(ground(), Layers::SOLID)]), CharacterSettings::modern());
    let mut camera = Camera::new(with!(CameraSettings::default(), thin = 0.1));
    camera.settings.framing.screen.x = -0.2;
    update_camera(&mut camera, &Target::of(&Character::standing([0.0; 3], &settings), &settings), &world, DT);
    let pose = |lens| camera.shot_between(&world, 0.5, None, lens).pose;
    for aspect in [f32::NAN, f32::INFINITY, 0.0] {
        assert_eq!(pose(Lens { aspect, ..Lens::default() }), pose(Lens::default()));
    }
    assert!(pose(Lens { fov: f32::NAN, ..Lens::default() }).lens.fov.is_nan());
}

#[test]
fn a_switch_shows_the_old_picture_until_the_next_update() {
    let (world, settings) = (set([(ground(), Layers::SOLID)]), CharacterSettings::modern());
    let target = Target::of(&Character::standing([20.0, 0.0, 0.0], &settings), &settings);
    let (mut camera, lens) = (Camera::default(), Lens { aspect: 3.0, ..Lens::default() });
    update_camera(&mut camera, &target, &world, DT);
    let (eye, at) = (camera.shot().pose.eye, Vec3::new(3.0, 5.0, 6.0));
    camera.apply(&CameraCommand::Switch { to: Box::new(Rig::Fixed(Fixed::at(at)).into()), seconds: 0.0 }).unwrap();
    let shot = camera.shot_between(&world, 0.5, None, lens);
    assert!(shot.pose.eye.distance(eye) < 1e-4 && shot.pose.lens == lens, "{shot:?}");
    assert_clear(&shot, &world);
    update_camera(&mut camera, &target, &world, DT);
    assert!(camera.shot_between(&world, 0.5, None, lens).pose.eye.distance(at) < 1e-4);
}
