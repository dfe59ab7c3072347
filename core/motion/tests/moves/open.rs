use super::*;

/// Rises at 20 degrees from 1 m ahead.
fn ramp() -> Convex {
    let pose = Pose { position: vec3(0.0, 0.0, -1.0), rotation: turn(Vec3::X, 20.0) };
    block([-9.0, -1.0, -30.0], [9.0, 0.0, 0.0]).placed(pose)
}

#[test]
fn root_motion_arrives_exactly_on_the_flat_up_a_ramp_and_up_stairs() {
    let stairs = (1..9).map(|step| block([-9.0, 0.0, -9.0], [9.0, 0.2 * step as f32, -0.3 - 0.35 * step as f32]));
    for (more, rises) in [(vec![], false), (vec![ramp()], true), (stairs.collect(), true)] {
        each(
            &[vec![ground()], more].concat(),
            |_| {},
            |fixture| {
                let ticks = fixture.ticks(0.8);
                for _ in 0..ticks {
                    fixture.drive(Intent::moving(0.0, 1.0), Drive::by(vec3(0.0, 0.0, -2.4) / ticks as f32));
                    assert_eq!(fixture.character.ground, Ground::Ground);
                }
                fixture.run(IDLE, 0.3);
                near(fixture.feet().z, -2.4, 2e-3);
                near(fixture.feet().x, 0.0, 1e-3);
                assert_eq!(fixture.feet().y > 0.4, rises);
            },
        );
    }
}

#[test]
fn a_drive_that_goes_up_takes_the_place_of_gravity_and_a_level_one_does_not() {
    each(
        &[ground()],
        |_| {},
        |fixture| {
            (0..10).for_each(|_| _ = fixture.drive(IDLE, Drive::by([0.01, 0.15, 0.0])));
            near(fixture.feet().y, 1.5 + GAP, 1e-3);
            (0..fixture.ticks(1.0)).for_each(|_| _ = fixture.drive(IDLE, Drive::at([3.0, 0.0, 0.0])));
            assert!(fixture.character.ground == Ground::Ground && fixture.feet().y < 0.01);
            near(fixture.feet().x, 3.1, 0.01);
            near(fixture.velocity().x, 3.0, 1e-3);
            assert!(fixture.drive(JUMP, Drive::at([3.0, 0.0, 0.0])).0.jumped);
        },
    );
}

#[test]
fn wind_adds_to_steering_and_grip_scales_it() {
    each(
        &[ground()],
        |_| {},
        |fixture| {
            (0..fixture.ticks(1.0))
                .for_each(|_| _ = fixture.drive(FORWARD, Drive::NONE.plus([2.0 * fixture.dt, 0.0, 0.0])));
            near(fixture.feet().x, 2.0, 1e-3);
            near(fixture.velocity().z, -5.0, 1e-3);
            let start = fixture.feet().z;
            (0..fixture.ticks(2.0)).for_each(|_| _ = fixture.drive(IDLE, with!(Drive::NONE, grip = 0.1)));
            // Braking at a tenth of 40 m/s².
            near(start - fixture.feet().z, 25.0 / 8.0, 0.1);
        },
    );
}

#[test]
fn contacts_name_each_wall_and_then_the_floor() {
    let side = block([-9.0, 0.0, -9.0], [-1.0, 3.0, 9.0]).with_material(Material(7));
    each(
        &[ground(), wall(3.0), side],
        |_| {},
        |fixture| {
            fixture.look(45.0);
            fixture.run(FORWARD, 2.0);
            let (_, contacts) = fixture.drive(FORWARD, Drive::NONE);
            assert_eq!((contacts.len(), contacts[2].solid), (3, SolidId::Host(0)));
            let side = contacts.iter().find(|contact| contact.solid == SolidId::Host(2)).unwrap();
            assert!(side.material == Material(7) && fixture.own(side.normal).abs_diff_eq(Vec3::X, 1e-4));
            near(fixture.own(side.point).x, -1.0, 0.01);
        },
    );
}

#[test]
fn refused_solids_are_passed_through_together() {
    let glass = |x: f32| block([x, 0.0, -3.0], [x + 9.0, 3.0, -2.0]).with_material(Material(3));
    each(
        &[ground(), glass(-9.0), glass(0.0), block([-9.0, 0.0, -9.0], [9.0, 3.0, -5.0])],
        |_| {},
        |fixture| {
            let world = Refusing::new(&fixture.world, |hit| hit.material == Material(3));
            for _ in 0..fixture.ticks(2.0) {
                move_character(&mut fixture.character, &fixture.settings, &FORWARD, &world, fixture.dt);
            }
            assert!(fixture.feet().abs_diff_eq(vec3(0.0, 0.0, -4.7), 0.01), "{}", fixture.feet());
        },
    );
}

#[test]
fn a_sensor_finds_the_wall_the_ledge_the_ground_and_the_edge() {
    let roof = block([-9.0, 3.7, -9.0], [9.0, 4.0, 9.0]);
    each(
        &[ground(), wall(1.5), roof],
        |_| {},
        |fixture| {
            let ahead = fixture.turned * Vec3::NEG_Z;
            assert!(
                fixture.sensor().wall(&fixture.world, 1.6).is_none() && fixture.sensor().edge(&fixture.world).is_none()
            );
            let wall = fixture.sensor().wall(&fixture.world, 2.0).unwrap();
            near(wall.distance, 1.7, 0.01);
            assert!(
                wall.contact.normal.abs_diff_eq(-ahead, 1e-4)
                    && fixture.sensor().ledge(&fixture.world, ahead, 2.0).is_none()
            );

            fixture.put([0.0, 0.2, -1.5]);
            near(fixture.sensor().ground(&fixture.world, 1.0).unwrap(), 0.2, 1e-3);
            assert!(fixture.sensor().ground(&fixture.world, 0.1).is_none());
            let ledge = fixture.sensor().ledge(&fixture.world, ahead, 2.0).unwrap();
            near(ledge.height, 1.3, 0.01);
            near(ledge.room, 2.2, 0.01);
            assert!(ledge.way.is_some() && fixture.sensor().ledge(&fixture.world, ahead, 1.2).is_none());

            fixture.put([0.0, 1.5, -2.1]);
            fixture.run(IDLE, 0.1);
            assert!(fixture.sensor().edge(&fixture.world).unwrap().abs_diff_eq(-ahead, 1e-3));
        },
    );
}

#[test]
fn one_way_floors_are_jumped_up_through_stood_on_and_dropped_through() {
    for thickness in [0.002, 0.2, 0.6] {
        let shelf = |top: f32| (block([-3.0, top - thickness, -3.0], [3.0, top, 3.0]), Layers::ONE_WAY);
        each_on_layers(
            &[(ground(), Layers::SOLID), shelf(0.9), shelf(1.8), shelf(3.5)],
            |_| {},
            |fixture| {
                for (intent, height) in [(JUMP, 0.9), (JUMP, 1.8), (JUMP, 1.8), (JUMP.with_crouch(true), 0.9)] {
                    fixture.run(intent, 0.9);
                    fixture.run(IDLE, 0.1);
                    near(fixture.feet().y, height, 0.01);
                    assert_eq!(fixture.character.ground, Ground::Ground);
                }
                assert_eq!(fixture.began, [Move::Drop]);
                fixture.run(FORWARD, 1.5);
                fixture.look(180.0);
                fixture.run(FORWARD, 1.5);
                assert!(fixture.feet().y < 0.01 && fixture.feet().z > -2.0, "{}", fixture.feet());
            },
        );
    }
}

#[test]
fn a_one_way_ramp_is_walked_up() {
    each_on_layers(
        &[(ground(), Layers::SOLID), (ramp(), Layers::ONE_WAY)],
        |_| {},
        |fixture| {
            fixture.run(FORWARD, 2.0);
            assert!(fixture.feet().y > 2.5 && fixture.character.ground == Ground::Ground, "{}", fixture.feet());
            fixture.run(JUMP.with_crouch(true), 1.5);
            assert!(fixture.feet().y < 0.01);
        },
    );
}

#[test]
fn one_who_creeps_by_less_than_the_gap_in_a_tick_gets_onto_a_kerb() {
    each(
        &[ground(), block([-9.0, 0.0, -9.0], [9.0, 0.2, -0.35])],
        |_| {},
        |fixture| {
            (0..400).for_each(|_| _ = fixture.drive(IDLE, Drive::by([0.0, 0.0, -0.5 * GAP])));
            near(fixture.feet().y, 0.2 + GAP, 1e-3);
        },
    );
}

#[test]
fn one_who_creeps_along_a_wall_gets_onto_a_kerb_too() {
    for probes in [Probes::Off, Probes::Fitted] {
        each(
            &[ground(), block([-9.0, 0.0, -9.0], [9.0, 0.2, -0.35]), block([0.31, 0.0, -9.0], [9.0, 3.0, 9.0])],
            |settings| settings.probes = probes.clone(),
            |fixture| {
                let drive = Drive::by(fixture.turned * vec3(0.5, 0.0, -0.5) * GAP);
                let Fixture { world, settings, character, dt, .. } = fixture;
                (0..400).for_each(|_| _ = drive_character(character, settings, &IDLE, &drive, world, *dt));
                near(fixture.feet().y, 0.2 + GAP, 1e-3);
            },
        );
    }
}
