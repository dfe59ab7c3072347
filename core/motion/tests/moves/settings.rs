use super::*;

/// Metres that a modern character jumps.
const LEAP: f32 = 6.5 * 6.5 / 40.0;

#[test]
fn a_sprint_lasts_while_it_is_held() {
    each(
        &[ground()],
        |settings| settings.sprint_speed = 8.0,
        |fixture| {
            fixture.run(FORWARD.with_sprint(true), 0.5);
            fixture.run(FORWARD.with_sprint(true).with_jump(true), 1.0);
            near(fixture.velocity().z, -8.0, 1e-3);
            fixture.run(FORWARD, 0.5);
            near(fixture.velocity().z, -5.0, 1e-3);
            assert_eq!([&fixture.began, &fixture.ended], [&[Move::Sprint]; 2]);
        },
    );
}

#[test]
fn a_jump_is_as_high_as_the_press_is_long() {
    each(
        &[ground()],
        |settings| settings.jump_cut = 0.6,
        |fixture| {
            let heights = [0.034, 0.134, 0.5].map(|held| fixture.run(JUMP, held).max(fixture.run(IDLE, 1.0)));
            assert!(heights[0] < 0.4 && heights[1] > heights[0] + 0.2 && heights[2] > heights[1] + 0.2, "{heights:?}");
            near(heights[2], LEAP, 0.02);
            assert_eq!(fixture.began, [Move::ShortJump; 2]);
        },
    );
}

#[test]
fn air_jumps_need_new_presses_and_come_back_on_landing() {
    each(
        &[ground()],
        |settings| settings.air_jumps = 2,
        |fixture| {
            near(fixture.run(JUMP, 1.0), LEAP, 0.02);
            for _ in 0..2 {
                fixture.run(IDLE, 1.5);
                let presses = (0..5).map(|_| fixture.run(IDLE, 0.034).max(fixture.run(JUMP, 0.3)));
                near(presses.fold(0.0, f32::max), 3.0 * LEAP, 0.03);
            }
            assert_eq!(fixture.began, [Move::AirJump; 4]);
        },
    );
}

#[test]
fn a_dash_goes_its_length_once_for_each_press_and_once_in_the_air() {
    let dash = IDLE.with_dash(true);
    each(
        &[ground()],
        |settings| (settings.dash_speed, settings.dash_time) = (18.0, 0.21),
        |fixture| {
            for count in 1..=2 {
                fixture.run(dash, 1.0);
                fixture.tick(IDLE);
                near(fixture.feet().z, -3.78 * count as f32, 2e-3);
            }
            fixture.put([0.0, 30.0, 0.0]);
            fixture.run(dash, 0.2);
            near(fixture.feet().y, 30.0, 0.01);
            fixture.run(IDLE, 0.2);
            fixture.run(dash, 0.5);
            near(fixture.feet().z, -3.78, 2e-3);
            assert_eq!([&fixture.began, &fixture.ended], [&[Move::Dash]; 2].map(|one| one.repeat(3)).each_ref());
        },
    );
}

#[test]
fn a_wall_slows_a_fall_and_is_jumped_off() {
    let tune = |settings: &mut CharacterSettings| (settings.wall_slide_speed, settings.wall_jump_speed) = (1.5, 4.0);
    each(&[ground(), wall(40.0)], tune, |fixture| {
        fixture.put([0.0, 20.0, -1.6]);
        fixture.run(FORWARD, 0.6);
        let height = fixture.feet().y;
        fixture.run(FORWARD, 1.0);
        near(height - fixture.feet().y, 1.5, 0.01);
        assert!(fixture.tick(JUMP).jumped);
        assert!(fixture.velocity().abs_diff_eq(vec3(0.0, 6.5 - 20.0 * fixture.dt, 4.0), 1e-3));
        fixture.run(IDLE, 0.2);
        assert!(!fixture.tick(JUMP).jumped);
        assert_eq!(
            (&fixture.began[..], &fixture.ended[..]),
            (&[Move::WallSlide, Move::WallJump][..], &[Move::WallSlide][..])
        );
    });
}

#[test]
fn a_fall_has_its_limit() {
    each(
        &[ground()],
        |settings| settings.max_fall_speed = 9.0,
        |fixture| {
            fixture.put([0.0, 50.0, 0.0]);
            fixture.run(IDLE, 1.0);
            let height = fixture.feet().y;
            fixture.run(IDLE, 2.0);
            near(height - fixture.feet().y, 18.0, 0.01);
            near(fixture.velocity().y, -9.0, 1e-3);
            assert_eq!(fixture.began, [Move::FallLimit]);
        },
    );
}

#[test]
fn a_careful_one_goes_along_an_edge_and_down_stairs_and_can_jump_off() {
    let table = block([-30.0, -0.6, -2.0], [30.0, 0.0, 2.0]);
    let stairs = (1..9).map(|step| block([-9.0, -9.0, 0.0], [9.0, -0.25 * step as f32, 2.0 + 0.3 * step as f32]));
    let below = block([-60.0, -9.0, -60.0], [60.0, -0.6, 0.0]);
    let tune = |settings: &mut CharacterSettings| (settings.stops_at_ledges, settings.dash_speed) = (true, 20.0);
    each(&stairs.chain([table, below]).collect::<Vec<_>>(), tune, |fixture| {
        fixture.look(180.0);
        fixture.run(FORWARD, 2.0);
        near(fixture.feet().y, -2.0, 0.03);
        fixture.put([0.0; 3]);
        fixture.look(30.0);
        fixture.run(FORWARD, 3.0);
        fixture.run(FORWARD.with_dash(true), 0.5);
        let feet = fixture.feet();
        assert!(feet.y > -0.05 && feet.x < -6.0 && (-2.1..-1.7).contains(&feet.z), "{feet}");
        assert!(fixture.began.contains(&Move::LedgeStop));
        fixture.run(FORWARD.with_jump(true), 1.0);
        near(fixture.feet().y, -0.6, 0.01);
    });
}

#[test]
fn a_ledge_is_mantled_if_it_is_low_enough_and_has_room() {
    let roof = |height: f32| block([-30.0, height, -30.0], [30.0, height + 1.0, -2.0]);
    let slab = block([-30.0, 1.95, -30.0], [30.0, 2.1, -2.0]);
    let tune = |settings: &mut CharacterSettings| settings.mantle_height = 2.2;
    for (ledge, over, top) in [
        (wall(0.8), roof(9.0), 0.8),
        (wall(2.15), roof(4.1), 2.15),
        (slab, roof(9.0), 2.1),
        (wall(3.1), roof(9.0), 3.1),
        (wall(3.4), roof(9.0), 0.0),
        (wall(2.0), roof(3.6), 0.0),
    ] {
        each(&[ground(), ledge, over], tune, |fixture| {
            fixture.put([0.0, 0.0, -1.5]);
            fixture.look(20.0);
            fixture.run(IDLE, 0.1);
            fixture.run(FORWARD.with_jump(true), 1.5);
            near(fixture.feet().y, top, 0.01);
            assert_eq!([&fixture.began, &fixture.ended], [&[Move::Mantle].repeat(usize::from(top > 0.0)); 2]);
        });
    }
}

#[test]
fn its_facing_turns_towards_its_movement_and_leaves_the_gaze() {
    each(
        &[ground()],
        |settings| settings.turn_speed = 180.0,
        |fixture| {
            fixture.run(Intent::moving(0.0, 1.0), 0.2);
            near(fixture.character.facing_yaw(), -36.0, 0.01);
            fixture.run(Intent::moving(0.0, 1.0), 0.5);
            fixture.look(70.0);
            fixture.run(IDLE, 0.5);
            assert!(
                fixture.own(fixture.character.facing()).abs_diff_eq(Vec3::X, 1e-4)
                    && fixture.character.gaze.yaw == 70.0
            );
            assert_eq!([&fixture.began, &fixture.ended], [&[Move::Turn]; 2]);
        },
    );
}

#[test]
fn nothing_deflects_one_out_of_its_plane() {
    let slanted = rotated(&wall(3.0), turn(Vec3::Y, -50.0));
    each(
        &[ground(), slanted],
        |settings| settings.dash_speed = 20.0,
        |fixture| {
            fixture.settings.plane_normal = fixture.turned * Vec3::Z;
            if fixture.settings.plane_normal.y.abs() > 1e-6 {
                return;
            }
            fixture.run(Intent::moving(0.5, 1.0), 1.0);
            fixture.run(Intent::moving(-0.5, 1.0).with_dash(true).with_jump(true), 1.0);
            let feet = fixture.feet();
            assert!(feet.z.abs() < 1e-3 && (1.9..2.3).contains(&feet.x), "{feet}");
            fixture.character.centre += fixture.turned * Vec3::Z;
            fixture.run(IDLE, 0.2);
            near(fixture.feet().z, 0.0, 1e-3);
        },
    );
}

#[test]
fn a_setting_that_makes_no_sense_is_refused_by_name() {
    let modern = CharacterSettings::modern;
    for (settings, name) in [
        (with!(modern(), sprint_speed = -1.0), "`sprint_speed`"),
        (with!(modern(), jump_cut = 1.5), "`jump_cut`"),
        (with!(modern(), air_jumps = 256), "`air_jumps`"),
        (with!(modern(), dash_speed = 9.0, dash_time = 0.0), "`dash_time`"),
        (with!(modern(), mantle_height = f32::NAN), "`mantle_height`"),
        (with!(modern(), mantle_speed = 0.0), "`mantle_speed`"),
        (with!(modern(), plane_normal = Vec3::Y), "`plane_normal`"),
    ] {
        assert!(settings.validate().unwrap_err().to_string().contains(name), "{name}");
    }
    assert!(Gravity::Along(0.0, 0.0, 0.0).validate().unwrap_err().to_string().contains("`gravity`"));
}
