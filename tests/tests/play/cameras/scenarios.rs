//! The ways in which cameras go wrong in other engines.

use gardariki_core::{
    cameras::*,
    collision::{Convex, Layers, SolidId},
    glam::{Quat, Vec3},
    math::{Gaze, Pose, Random},
};

use super::{judge, world::*};

#[test]
fn the_judge_sees_a_cut_plane_and_a_hidden_anchor() {
    let pose = CameraPose::new([0.0, 0.0, 4.0], Gaze::default(), Lens::default());
    let clips = |solid| judge::enters(&judge::sight(Vec3::ZERO, &pose), &solid);
    assert!(clips(wall_behind(2.0)) && !clips(wall_behind(3.901)));
    assert!(clips(block([0.102, -9.0, -9.0], [9.0; 3])));
    assert!(!clips(block([0.103, -9.0, -9.0], [9.0; 3])));
    assert!(clips(block([0.01, 0.01, 3.89], [0.02, 0.02, 3.91])), "a speck between the corners' rays");
}

#[test]
fn backed_against_a_wall_or_into_a_corner_every_view_is_clear_and_not_timid() {
    let (floor, side) =
        (block([-50.0, -2.0, -50.0], [50.0, -1.6, 50.0]), block([0.3, -50.0, -50.0], [0.32, 50.0, 50.0]));
    for heading in [0.0_f32, 37.0] {
        let turn = Pose { position: Vec3::ZERO, rotation: Quat::from_rotation_y(heading.to_radians()) };
        let solids = [floor.clone(), wall_behind(0.3).placed(turn), side.placed(turn)];
        for world in [world(solids[..2].to_vec()), world(solids.clone())] {
            for (fov, aspect) in
                [60.0, 90.0].into_iter().flat_map(|fov| [1.0, 16.0 / 9.0, 21.0 / 9.0].map(|a| (fov, a)))
            {
                for (yaw, pitch) in (0..72).flat_map(|yaw| (-18..=18).map(move |pitch| (yaw * 5, pitch * 5))) {
                    // Comfort plans with a near plane that is a fifth larger.
                    for (mut camera, margin) in [(plain_arm(Default::default()), 1.0), (Camera::default(), 1.2)] {
                        camera.settings.lens = Lens { fov, aspect, ..Lens::default() };
                        let shot = tick(&mut camera, &target(Vec3::ZERO, yaw as f32, pitch as f32), &world);
                        assert_eq!((shot.status, shot.pose.lens), (Status::Clear, camera.settings.lens));
                        let Some(SolidId::Brush(blocker)) = shot.blocker else {
                            assert!((boom_length(&shot) - 4.0).abs() < 1e-5);
                            continue;
                        };
                        let planes = world.convexes()[blocker as usize].convex.planes();
                        let room =
                            planes.map(|plane| plane.normal.dot(shot.pose.eye) - plane.distance).fold(0.0, f32::max);
                        let corners = shot.pose.near_corners();
                        assert!(room < margin * corners[0].distance(corners[2]), "{room} m from the wall: {shot:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_lens_too_large_for_the_space_gets_a_closer_near_plane() {
    let world = world([wall_behind(0.4), wall_behind(-0.42), block([-50.0, 0.01, -50.0], [50.0, 0.03, 50.0])]);
    let mut cramped = 0;
    for (yaw, pitch) in (0..24).flat_map(|yaw| (-6..=6).map(move |pitch| (yaw as f32 * 15.0, pitch as f32 * 15.0))) {
        let mut camera = Camera::default();
        camera.settings.lens.near = 1.0;
        let shot = tick(&mut camera, &target(Vec3::ZERO, yaw, pitch), &world);
        assert!(shot.pose.eye.z.abs() < 0.4 && shot.pose.eye.y < 0.01);
        assert_eq!(shot.status == Status::Cramped, shot.pose.lens.near < 1.0);
        cramped += usize::from(shot.status == Status::Cramped);
    }
    assert_eq!(cramped, 24 * 13, "a near plane 2 m by 1.2 m never fits in 0.8 m");
}

#[test]
fn an_eye_just_under_a_ceiling_keeps_its_lens() {
    let world = world([block([-50.0, 0.005, -50.0], [50.0, 1.0, 50.0])]);
    for rig in [Rig::FirstPerson, Rig::default()] {
        for pitch in -9..=9 {
            let shot = tick(&mut Camera::new(rig.clone()), &target(Vec3::ZERO, 20.0, pitch as f32 * 10.0), &world);
            assert_eq!(shot.status, Status::Clear);
        }
    }
}

#[test]
fn an_anchor_inside_a_solid_is_reported_and_the_camera_stays_there() {
    let world = world([block([-5.0, -5.0, -0.1], [5.0, 5.0, 0.1])]);
    for clearance in [Clearance::Sweep, Clearance::CornerRays] {
        let mut camera = Camera::new(follow(|boom| boom.shoulder = 0.5));
        camera.settings.clearance = clearance;
        update_camera(&mut camera, &target([0.0, 0.0, 0.09], 180.0, 0.0), &world, TICK);
        let shot = camera.shot();
        assert_eq!((shot.status, shot.blocker), (Status::Buried, Some(SolidId::Brush(0))));
        assert_eq!(shot.pose.eye, Vec3::new(0.0, 0.0, 0.09));
        assert!(shot.pose.view_projection_gl().is_finite());
    }
}

#[test]
fn a_ceiling_that_presses_past_the_eye_leaves_the_view_clear() {
    for rig in [Rig::FirstPerson, Rig::default()] {
        let mut camera = Camera::new(rig);
        for step in 0..200 {
            let height = 2.0 - step as f32 * 0.005;
            let world = world([block([-9.0, height, -9.0], [9.0, 5.0, 9.0])]);
            let shot = tick(&mut camera, &Target::new([0.0, 0.9, 0.0], [0.0, 1.6, 0.0], Gaze::default()), &world);
            assert!(shot.pose.eye.y < height && shot.pose.eye.y > height.min(1.6) - 0.2, "{shot:?}");
        }
    }
}

#[test]
fn a_wall_at_the_shoulder_shrinks_the_offset_and_not_the_boom() {
    let mut camera = plain_arm(follow(|boom| boom.shoulder = 0.75));
    assert_eq!(tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &world([])).pose.eye, Vec3::new(0.75, 0.0, 4.0));
    let world = world([block([0.31, -50.0, -50.0], [1.0, 50.0, 50.0])]);
    for _ in 0..3 {
        let eye = tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &world).pose.eye;
        // The wall, less half the near plane's width and the gap.
        assert!((eye.x - 0.2035).abs() < 1e-3 && (eye.z - 4.0).abs() < 1e-3, "{eye}");
    }
}

#[test]
fn a_pillar_inside_the_shoulders_bend_does_not_hide_the_anchor() {
    let world = world([block([0.2, -5.0, 1.9], [0.5, 5.0, 2.1])]);
    let shot = tick(&mut plain_arm(follow(|boom| boom.shoulder = 0.75)), &target(Vec3::ZERO, 0.0, 0.0), &world);
    assert!(shot.pose.eye.z > 1.5 && shot.pose.eye.z < 2.1, "{shot:?}");
}

fn posts(z: f32) -> impl Iterator<Item = Convex> {
    (0..20).map(move |post| block([post as f32 * 1.5, -5.0, z], [post as f32 * 1.5 + 0.2, 5.0, z + 0.2]))
}

fn run_past(step: i32) -> Target {
    target([step as f32 * 5.0 * TICK, 0.0, 0.0], 0.0, 0.0)
}

#[test]
fn a_row_of_posts_does_not_pump_the_boom() {
    let world = world(posts(2.0));
    let travel = |mut camera: Camera, hold| {
        camera.settings.recovery.hold = hold;
        let lengths: Vec<f32> = (0..330).map(|step| boom_length(&tick(&mut camera, &run_past(step), &world))).collect();
        lengths.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f32>()
    };
    assert!(travel(Camera::default(), Recovery::default().hold) < 0.01);
    assert!(travel(plain_arm(Default::default()), Recovery::default().hold) < 0.01);
    assert!(travel(plain_arm(Default::default()), 0.0) > 20.0, "without a hold it does pump");
}

#[test]
fn see_through_posts_leave_the_boom_long_and_are_never_entered() {
    let thin = Layers::user(0);
    for (z, least) in [(2.0, 3.999), (3.8, 3.79)] {
        for layers in [thin, thin | Layers::SOLID] {
            let world = layered(posts(z).map(|post| (post, layers)).chain([(wall_behind(4.5), Layers::SOLID)]));
            let mut camera = Camera::default();
            camera.settings.see_through = thin;
            for step in 0..330 {
                update_camera(&mut camera, &run_past(step), &world, TICK);
                for shot in [*camera.shot(), camera.shot_between(&world, 0.5, None, Lens::default())] {
                    let near = &judge::sight(shot.anchor, &shot.pose)[1..];
                    assert!(world.convexes().iter().all(|solid| !judge::enters(near, &solid.convex)), "{shot:?}");
                    assert!(boom_length(&shot) > least && shot.status == Status::Clear, "{shot:?}");
                }
            }
        }
    }
}

#[test]
fn a_wall_behind_a_see_through_post_still_blocks_and_player_clip_never_does() {
    let post = (block([-0.1, -5.0, 1.0], [0.1, 5.0, 1.2]), Layers::user(0) | Layers::SOLID);
    let world = layered([post, (wall_behind(2.0), Layers::PLAYER_CLIP), (wall_behind(3.0), Layers::SOLID)]);
    let mut camera = Camera::default();
    camera.settings.see_through = Layers::user(0);
    update_camera(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &world, TICK);
    assert_eq!(camera.shot().blocker, Some(SolidId::Brush(2)));
    assert!((boom_length(camera.shot()) - 2.996).abs() < 1e-3);
}

#[test]
fn an_obstacle_pulls_in_at_once_and_the_boom_then_grows_steadily() {
    let (open, walled, still) = (world([]), world([wall_behind(1.0)]), target(Vec3::ZERO, 0.0, 0.0));
    let mut camera = Camera::default();
    assert_eq!(boom_length(&tick(&mut camera, &still, &open)), 4.0);
    let short = boom_length(&tick(&mut camera, &still, &walled));
    let lengths: Vec<f32> = (0..120).map(|_| boom_length(&tick(&mut camera, &still, &open))).collect();
    assert!(lengths[..17].iter().all(|length| (length - short).abs() < 1e-5), "it holds for 0.3 s");
    assert!(
        lengths[17..]
            .windows(2)
            .all(|pair| pair[1] > pair[0] && pair[1] - pair[0] < 0.25 || pair[1] == 4.0 || pair[0] < 1.0)
    );
    assert!(lengths.iter().all(|&length| length <= 4.0) && lengths[90] == 4.0);
}

#[test]
fn poses_between_ticks_hold_the_target_and_are_clear_round_corners() {
    let world = world([block([-2.0, -5.0, -2.0], [2.0, 5.0, 2.0]), wall_behind(5.0)]);
    let lags = [Lag::None, Lag::SpeedLimited(SpeedLimit::default()), Lag::Inertia(Inertia::default())];
    // Round the block at 6 m/s, 0.3 m from its corners, looking the way it goes.
    let at = |seconds: f32| {
        let angle = seconds * 2.0;
        target([3.2 * angle.cos(), 0.0, -3.2 * angle.sin()], angle.to_degrees() - 40.0, -10.0)
    };
    for (ticks, frames) in [(60.0, 50.0), (60.0, 144.0), (11.0, 50.0), (11.0, 144.0)] {
        // Comfort may hold the eye off its line, and the target then leaves the middle.
        let kinds = [(None, 0.5), (Some(Comfort::default()), 540.0)];
        for (lag, (comfort, most)) in lags.into_iter().flat_map(|lag| kinds.map(|kind| (lag, kind))) {
            let (mut camera, mut done, mut blocked) = (Camera::default(), 0.0, 0);
            (camera.settings.lag, camera.settings.comfort) = (lag, comfort);
            update_camera(&mut camera, &at(0.0), &world, 1.0 / ticks);
            for frame in 1..frames as i32 * 4 {
                let now = frame as f32 / frames * ticks;
                while done < now {
                    done += 1.0;
                    update_camera(&mut camera, &at(done / ticks), &world, 1.0 / ticks);
                }
                let fraction = 1.0 - (done - now);
                let shot = camera.shot_between(&world, fraction, None, Lens::default());
                let drawn = at((done - 1.0) / ticks).eye.lerp(at(done / ticks).eye, fraction);
                assert_clear(&world, &shot);
                assert!(pixels_off(&shot, drawn) < most, "{} px with {lag:?}: {shot:?}", pixels_off(&shot, drawn));
                blocked += usize::from(shot.blocker.is_some());
            }
            assert!(blocked > 20);
        }
    }
}

#[test]
fn looking_straight_up_or_down_or_with_no_boom_keeps_the_heading() {
    let open = world([]);
    for (distance, lag) in [
        (4.0, Lag::None),
        (0.0, Lag::None),
        (4.0, Lag::Inertia(Inertia::default())),
        (0.0, Lag::SpeedLimited(SpeedLimit::default())),
    ] {
        let mut camera = Camera::new(follow(|boom| boom.distance = distance));
        camera.settings.lag = lag;
        let mut last: Option<Quat> = None;
        for step in -120..=120 {
            let running = target([step as f32 * 0.1, 0.0, step as f32 * 0.05], 70.0, (step as f32).clamp(-90.0, 90.0));
            let pose = tick(&mut camera, &running, &open).pose;
            assert!(pose.right().dot(running.gaze.right()) > 0.97, "{pose:?}");
            assert!(last.is_none_or(|last| last.angle_between(pose.rotation).to_degrees() < 3.0), "a flip at {step}");
            last = Some(pose.rotation);
        }
    }
}

#[test]
fn a_teleport_is_a_cut_that_leaves_nothing_behind() {
    let world = world([wall_behind(1.0)]);
    let mut camera = Camera::default();
    camera.settings.lag = Lag::Inertia(Inertia::default());
    let mut fresh = camera.clone();
    for step in 0..30 {
        tick(&mut camera, &run_past(step), &world);
    }
    let mut there = target([0.0, 0.0, 100.0], 90.0, 0.0);
    there.teleported = true;
    let shot = tick(&mut camera, &there, &world);
    assert!(shot.pose.eye.abs_diff_eq(Vec3::new(4.0, 0.0, 100.0), 1e-6));
    assert_eq!(camera.shot_between(&world, 0.1, None, Lens::default()), shot);
    tick(&mut fresh, &there, &world);
    assert_eq!(camera, fresh);
}

#[test]
fn zooming_is_always_clear_and_recovery_does_not_slow_it() {
    let zoom = |world, recovery_seconds| {
        let mut camera = Camera::new(follow(|boom| boom.distance = 1.0));
        camera.settings.recovery.seconds = recovery_seconds;
        tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), world);
        camera.apply(&CameraCommand::Zoom(6.0)).unwrap();
        (0..60).map(|_| boom_length(&tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), world))).collect::<Vec<_>>()
    };
    let (open, walled) = (world([]), world([wall_behind(2.0)]));
    assert!((zoom(&walled, 0.2)[59] - 1.996).abs() < 1e-3);
    assert_eq!(zoom(&open, 30.0), zoom(&open, 0.0));
    assert_eq!(zoom(&open, 30.0)[59], 6.0);
}

#[test]
fn a_fast_orbit_in_a_corridor_is_clear_keeps_its_yaw_and_comes_to_rest() {
    let world = world([wall_behind(0.4), wall_behind(-0.42)]);
    let mut camera = Camera::default();
    let shots: Vec<Shot> = (0..300)
        .map(|step| {
            let turning = target(Vec3::ZERO, step.min(127) as f32 * 12.0, -5.0);
            let shot = tick(&mut camera, &turning, &world);
            assert!(shot.pose.forward().abs_diff_eq(turning.gaze.forward(), 1e-5));
            (1..4).for_each(|part| {
                assert_clear(&world, &camera.shot_between(&world, part as f32 / 4.0, None, Lens::default()))
            });
            shot
        })
        .collect();
    assert!(shots[240..].iter().all(|shot| *shot == shots[299]));
}

#[test]
fn among_random_rocks_every_rig_lag_blend_and_lens_is_clear() {
    let mut random = Random::new(4);
    let point = |random: &mut Random, size: f32| Vec3::from([(); 3].map(|()| random.between(-size, size)));
    let mut judged = 0;
    for _ in 0..60 {
        let world = world((0..40).filter_map(|_| {
            let centre = point(&mut random, 5.0);
            Convex::hull(&[(); 7].map(|()| centre + point(&mut random, 1.5)))
        }));
        let (mut camera, mut at) = (Camera::default(), target(Vec3::ZERO, 0.0, 0.0));
        for step in 0..300 {
            if step % 20 == 0 {
                let mut to = match random.below(6) {
                    0 => Rig::FirstPerson.into(),
                    1 => Rig::Fixed(Fixed::at(point(&mut random, 6.0))).into(),
                    2 => Rig::Rail(Rail::through([(); 4].map(|()| point(&mut random, 6.0)))).into(),
                    3 => Rig::Overhead(Overhead::default()).into(),
                    _ => follow(|boom| {
                        (boom.shoulder, boom.height) = (random.between(-1.0, 1.0), random.between(0.0, 1.0))
                    }),
                };
                to.lag = [Lag::None, Lag::SpeedLimited(SpeedLimit::default()), Lag::Inertia(Inertia::default())]
                    [random.below(3)];
                camera.apply(&CameraCommand::Switch { to: Box::new(to), seconds: random.between(0.0, 0.5) }).unwrap();
                camera.apply(&CameraCommand::Shake(random.between(0.0, 1.0))).unwrap();
                at.velocity = point(&mut random, 6.0) - at.eye;
            }
            (at.eye, at.centre) = (at.eye + at.velocity * TICK, at.eye + at.velocity * TICK);
            at.gaze = Gaze { yaw: at.gaze.yaw + random.between(-5.0, 15.0), pitch: (step as f32 * 0.07).sin() * 90.0 };
            update_camera(&mut camera, &at, &world, TICK);
            let lens = Lens { fov: random.between(30.0, 110.0), aspect: random.between(0.5, 4.0), ..Lens::default() };
            let look = Gaze { yaw: at.gaze.yaw + 20.0, ..at.gaze };
            for shot in [*camera.shot(), camera.shot_between(&world, random.between(0.0, 1.0), Some(look), lens)] {
                if shot.status == Status::Buried {
                    let around = gardariki_core::math::Bounds::around(shot.anchor, Vec3::splat(0.005)).corners();
                    assert!(world.convexes().iter().any(|rock| judge::enters(&around, &rock.convex)), "{shot:?}");
                } else {
                    assert_clear(&world, &shot);
                    judged += 1;
                }
            }
        }
    }
    assert!(judged > 25_000, "{judged}");
}

#[test]
fn corner_rays_give_the_values_worked_out_on_paper() {
    let wanted = CameraPose::new([0.0, 0.0, 4.0], Gaze::default(), Lens { fov: 90.0, aspect: 2.0, ..Lens::default() });
    let boom = |solid: (Convex, Layers)| {
        clear_by_corner_rays(&layered([solid]), Vec3::ZERO, wanted, Layers::SOLID.into()).pose.eye
    };
    // The corners are at (±0.2, ±0.1, 3.9). A wall across the boom is met at its own depth.
    assert!(boom((wall_behind(2.5), Layers::SOLID)).abs_diff_eq(Vec3::Z * 2.5, 1e-4));
    // A wall 0.05 m to the right is met a quarter of the way, and a ceiling 0.05 m up is met half way.
    assert!(boom((block([0.05, -9.0, -9.0], [9.0; 3]), Layers::SOLID)).abs_diff_eq(Vec3::Z * 0.975, 1e-4));
    assert!(boom((block([-9.0, 0.05, -9.0], [9.0; 3]), Layers::SOLID)).abs_diff_eq(Vec3::Z * 1.95, 1e-4));
    // Other layers are passed, and so is a post between the rays.
    assert_eq!(boom((wall_behind(2.5), Layers::WATER)), wanted.eye);
    assert_eq!(boom((block([-0.1, -9.0, 3.8], [0.1, 9.0, 4.0]), Layers::SOLID)), wanted.eye);
}
