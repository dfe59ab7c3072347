//! Lag against values worked out on paper, and across frame rates.

use gardariki_core::{cameras::*, glam::Vec3, math::Random};

use super::world::*;

#[test]
fn speed_limited_lag_gives_the_values_worked_out_on_paper() {
    let (limit, goal) = (SpeedLimit::default(), Vec3::new(1.0, 2.0, 3.0));
    let after = |away: [f32; 3], dt| limit.step(goal + Vec3::from(away), goal, dt) - goal;
    // 5 m away: put at 1 m on the same line, however long the step.
    assert!(after([3.0, 0.0, 4.0], 0.1).abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 1e-6));
    assert!(after([3.0, 0.0, 4.0], 9.0).abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 1e-6));
    // 0.5 m away: 0.2 s at 0.5 m/s leaves 0.4 m.
    assert!(after([0.3, 0.4, 0.0], 0.2).abs_diff_eq(Vec3::new(0.24, 0.32, 0.0), 1e-6));
    assert_eq!(after([0.3, 0.4, 0.0], 2.0), Vec3::ZERO, "never past it");
    assert_eq!([after([0.0; 3], 0.1), after([0.0; 3], 0.0)], [Vec3::ZERO; 2]);
}

/// How far the eye trails its place after each second of following a target that starts off at 10 m/s.
fn trail(lag: Lag, mut step: impl FnMut() -> f32) -> [f32; 2] {
    let (open, mut camera, mut now) = (world([]), Camera::default(), 0.0);
    camera.settings.lag = lag;
    update_camera(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &open, 0.0);
    [0.2, 2.0].map(|until: f32| {
        while now < until {
            let dt = step().min(until - now);
            now += dt;
            let mut running = target(Vec3::X * 10.0 * now, 0.0, 0.0);
            running.velocity = Vec3::X * 10.0;
            update_camera(&mut camera, &running, &open, dt);
            assert!(camera.shot().pose.view().is_finite());
        }
        10.0 * now - camera.shot().pose.eye.x
    })
}

#[test]
fn lag_agrees_across_frame_rates() {
    let spring = |change: fn(&mut Inertia)| {
        let mut inertia = Inertia::default();
        change(&mut inertia);
        Lag::Inertia(inertia)
    };
    for (lag, steady) in [
        (Lag::SpeedLimited(SpeedLimit::default()), 1.0),
        (spring(|_| {}), 1.2),
        (spring(|inertia| inertia.max_distance = Some(0.5)), 0.5),
        (spring(|inertia| inertia.look_ahead = 0.2), -0.8),
        (spring(|inertia| inertia.dead_zone = 0.5), 1.7),
        (spring(|inertia| inertia.seconds = 0.0), 0.0),
    ] {
        let reference = trail(lag, || 1.0 / 240.0);
        assert!((reference[1] - steady).abs() < 1e-3, "{lag:?} trails by {reference:?}");
        let mut random = Random::new(1);
        let uneven = trail(lag, || random.between(-0.01, 0.04).max(0.0));
        for other in [trail(lag, || 1.0 / 20.0), trail(lag, || 1.0 / 60.0), uneven] {
            assert!((0..2).all(|at| (other[at] - reference[at]).abs() < 0.01), "{lag:?}: {other:?} and {reference:?}");
        }
        assert!((trail(lag, || 1.0)[1] - steady).abs() < 0.01);
    }
}

#[test]
fn the_spring_settles_without_overshoot_and_sleeps_in_its_dead_zone() {
    let mut inertia = Inertia::default();
    inertia.dead_zone = 0.25;
    let (lag, mut state) = (Lag::Inertia(inertia), Lagging::at(Vec3::ZERO));
    assert!((0..30).all(|_| lag.follow(&mut state, Vec3::X * 0.2, Vec3::ZERO, TICK).length() < 1e-6));
    let path: Vec<f32> = (0..120).map(|_| lag.follow(&mut state, Vec3::X, Vec3::ZERO, TICK).x).collect();
    assert!(path.windows(2).all(|pair| pair[0] <= pair[1] + 1e-6) && (path[119] - 0.75).abs() < 1e-4, "{path:?}");
}

#[test]
fn turning_lags_only_when_asked_to() {
    let eye_after_turn = |swing| {
        let (open, mut camera) = (world([]), Camera::new(follow(|boom| boom.swing = swing)));
        camera.settings.lag = Lag::SpeedLimited(SpeedLimit::default());
        tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &open);
        let shot = tick(&mut camera, &target(Vec3::ZERO, 90.0, 0.0), &open);
        assert!(pixels_off(&shot, Vec3::ZERO) < 0.01);
        shot.pose.eye
    };
    assert!(eye_after_turn(false).abs_diff_eq(Vec3::X * 4.0, 1e-6));
    assert!((eye_after_turn(true).distance(Vec3::X * 4.0) - 1.0).abs() < 1e-5);
}
