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
            |trial| {
                let ticks = trial.ticks(0.8);
                for _ in 0..ticks {
                    trial.drive(Intent::moving(0.0, 1.0), Drive::by(vec3(0.0, 0.0, -2.4) / ticks as f32));
                    assert_eq!(trial.character.ground, Ground::Ground);
                }
                trial.run(IDLE, 0.3);
                near(trial.feet().z, -2.4, 2e-3);
                near(trial.feet().x, 0.0, 1e-3);
                assert_eq!(trial.feet().y > 0.4, rises);
            },
        );
    }
}

#[test]
fn a_drive_that_goes_up_takes_the_place_of_gravity_and_a_level_one_does_not() {
    each(
        &[ground()],
        |_| {},
        |trial| {
            (0..10).for_each(|_| _ = trial.drive(IDLE, Drive::by([0.01, 0.15, 0.0])));
            near(trial.feet().y, 1.5 + GAP, 1e-3);
            (0..trial.ticks(1.0)).for_each(|_| _ = trial.drive(IDLE, Drive::at([3.0, 0.0, 0.0])));
            assert!(trial.character.ground == Ground::Ground && trial.feet().y < 0.01);
            near(trial.feet().x, 3.1, 0.01);
            near(trial.velocity().x, 3.0, 1e-3);
            assert!(trial.drive(JUMP, Drive::at([3.0, 0.0, 0.0])).0.jumped);
        },
    );
}

#[test]
fn wind_adds_to_steering_and_grip_scales_it() {
    each(
        &[ground()],
        |_| {},
        |trial| {
            (0..trial.ticks(1.0)).for_each(|_| _ = trial.drive(FORWARD, Drive::NONE.plus([2.0 * trial.dt, 0.0, 0.0])));
            near(trial.feet().x, 2.0, 1e-3);
            near(trial.velocity().z, -5.0, 1e-3);
            let start = trial.feet().z;
            (0..trial.ticks(2.0)).for_each(|_| _ = trial.drive(IDLE, with!(Drive::NONE, grip = 0.1)));
            // Braking at a tenth of 40 m/s².
            near(start - trial.feet().z, 25.0 / 8.0, 0.1);
        },
    );
}

#[test]
fn contacts_name_each_wall_and_then_the_floor() {
    let side = block([-9.0, 0.0, -9.0], [-1.0, 3.0, 9.0]).with_material(Material(7));
    each(
        &[ground(), wall(3.0), side],
        |_| {},
        |trial| {
            trial.look(45.0);
            trial.run(FORWARD, 2.0);
            let (_, contacts) = trial.drive(FORWARD, Drive::NONE);
            assert_eq!((contacts.len(), contacts[2].solid), (3, SolidId::Host(0)));
            let side = contacts.iter().find(|contact| contact.solid == SolidId::Host(2)).unwrap();
            assert!(side.material == Material(7) && trial.own(side.normal).abs_diff_eq(Vec3::X, 1e-4));
            near(trial.own(side.point).x, -1.0, 0.01);
        },
    );
}

#[test]
fn refused_solids_are_passed_through_together() {
    let glass = |x: f32| block([x, 0.0, -3.0], [x + 9.0, 3.0, -2.0]).with_material(Material(3));
    each(
        &[ground(), glass(-9.0), glass(0.0), block([-9.0, 0.0, -9.0], [9.0, 3.0, -5.0])],
        |_| {},
        |trial| {
            let world = Refusing::new(&trial.world, |hit| hit.material == Material(3));
            for _ in 0..trial.ticks(2.0) {
                move_character(&mut trial.character, &trial.settings, &FORWARD, &world, trial.dt);
            }
            assert!(trial.feet().abs_diff_eq(vec3(0.0, 0.0, -4.7), 0.01), "{}", trial.feet());
        },
    );
}

#[test]
fn a_sensor_finds_the_wall_the_ledge_the_ground_and_the_edge() {
    let roof = block([-9.0, 3.7, -9.0], [9.0, 4.0, 9.0]);
    each(
        &[ground(), wall(1.5), roof],
        |_| {},
        |trial| {
            let ahead = trial.turned * Vec3::NEG_Z;
            assert!(trial.sensor().wall(&trial.world, 1.6).is_none() && trial.sensor().edge(&trial.world).is_none());
            let wall = trial.sensor().wall(&trial.world, 2.0).unwrap();
            near(wall.distance, 1.7, 0.01);
            assert!(
                wall.contact.normal.abs_diff_eq(-ahead, 1e-4)
                    && trial.sensor().ledge(&trial.world, ahead, 2.0).is_none()
            );

            trial.put([0.0, 0.2, -1.5]);
            near(trial.sensor().ground(&trial.world, 1.0).unwrap(), 0.2, 1e-3);
            assert!(trial.sensor().ground(&trial.world, 0.1).is_none());
            let ledge = trial.sensor().ledge(&trial.world, ahead, 2.0).unwrap();
            near(ledge.height, 1.3, 0.01);
            near(ledge.room, 2.2, 0.01);
            assert!(ledge.way.is_some() && trial.sensor().ledge(&trial.world, ahead, 1.2).is_none());

            trial.put([0.0, 1.5, -2.1]);
            trial.run(IDLE, 0.1);
            assert!(trial.sensor().edge(&trial.world).unwrap().abs_diff_eq(-ahead, 1e-3));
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
            |trial| {
                for (intent, height) in [(JUMP, 0.9), (JUMP, 1.8), (JUMP, 1.8), (JUMP.with_crouch(true), 0.9)] {
                    trial.run(intent, 0.9);
                    trial.run(IDLE, 0.1);
                    near(trial.feet().y, height, 0.01);
                    assert_eq!(trial.character.ground, Ground::Ground);
                }
                assert_eq!(trial.began, [Move::Drop]);
                trial.run(FORWARD, 1.5);
                trial.look(180.0);
                trial.run(FORWARD, 1.5);
                assert!(trial.feet().y < 0.01 && trial.feet().z > -2.0, "{}", trial.feet());
            },
        );
    }
}

#[test]
fn a_one_way_ramp_is_walked_up() {
    each_on_layers(
        &[(ground(), Layers::SOLID), (ramp(), Layers::ONE_WAY)],
        |_| {},
        |trial| {
            trial.run(FORWARD, 2.0);
            assert!(trial.feet().y > 2.5 && trial.character.ground == Ground::Ground, "{}", trial.feet());
            trial.run(JUMP.with_crouch(true), 1.5);
            assert!(trial.feet().y < 0.01);
        },
    );
}
