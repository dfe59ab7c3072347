//! Framing, groups, zones, lock-on, and steering by the view.

use gardariki_core::{
    bodies::{Character, Intent},
    cameras::*,
    collision::{Id, Layers, SolidId},
    formats::GameFiles,
    glam::{Vec2, Vec3, vec2, vec3},
    math::Gaze,
    save::Save,
    scene::Stage,
    simulation::{Command, Simulation},
};

use super::{judge, world::*};

const FLOOR: &str = "(shape: Box(200, 1, 200), at: (0, -1, 0))";
const PLAYER: Id = Simulation::PLAYER;
const CAMERA: Id = Simulation::PLAYER_CAMERA;

fn settings(ron: &str) -> CameraSettings {
    stage(&format!("(cameras: [(settings: ({ron}))])")).scene().cameras[0].settings.clone()
}

fn on_screen(shot: &Shot, point: Vec3) -> Vec2 {
    assert!((point - shot.pose.eye).dot(shot.pose.forward()) > 0.0, "{point} is behind {shot:?}");
    shot.pose.view_projection_gl().project_point3(point).truncate()
}

fn camera(simulation: &Simulation) -> Camera {
    simulation.get(CAMERA).unwrap()
}

fn centre(simulation: &Simulation, id: Id) -> Vec3 {
    simulation.get::<Character>(id).unwrap().centre
}

#[test]
fn the_target_is_at_its_place_on_the_screen_in_every_rig_and_window() {
    for rig in ["Follow()", "Orbit()", "Overhead()", "Fixed(at: (5, 7, 6))", "Rail(points: [(-9, 3, 5), (9, 3, 5)])"] {
        let (open, mut camera) =
            (world([]), Camera::new(settings(&format!("rig: {rig}, framing: (screen: (-0.3, 0.2))"))));
        let shot = tick(&mut camera, &target(Vec3::ZERO, 40.0, -20.0), &open);
        let narrow = camera.shot_between(&open, 1.0, None, Lens { aspect: 0.6, ..Lens::default() });
        for shot in [shot, narrow] {
            assert!(on_screen(&shot, Vec3::ZERO).abs_diff_eq(vec2(-0.3, 0.2), 1e-3), "{rig}: {shot:?}");
            assert!(shot.pose.right().y.abs() < 1e-5, "{rig} rolls");
        }
    }
}

#[test]
fn the_camera_rests_in_the_dead_zone_and_the_target_never_leaves_the_soft_one() {
    for rig in ["Follow()", "Fixed(at: (0, 0, 4))"] {
        let framing = "framing: (dead_zone: (0.2, 0.5), soft_zone: (0.5, 0.7), damping: (1, 1, 0))";
        let (open, mut camera) = (world([]), Camera::new(settings(&format!("rig: {rig}, {framing}"))));
        let start = tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &open).pose;
        for at in [vec3(0.7, 0.0, 0.0), vec3(0.0, 1.1, 0.0), Vec3::ZERO] {
            let pose = tick(&mut camera, &target(at, 0.0, 0.0), &open).pose;
            assert!(pose.eye.abs_diff_eq(start.eye, 1e-4) && pose.rotation.abs_diff_eq(start.rotation, 1e-4), "{rig}");
        }
        let places: Vec<f32> = (0..700)
            .map(|count| {
                let at = Vec3::X * 0.3 * count.min(30) as f32;
                on_screen(&tick(&mut camera, &target(at, 0.0, 0.0), &open), at).x
            })
            .collect();
        let most = places.iter().copied().fold(0.0, f32::max);
        assert!(
            (0.45..0.52).contains(&most) && (places[699] - 0.2).abs() < 0.01,
            "{rig}: {most}, then {}",
            places[699]
        );
    }
}

#[test]
fn a_jump_need_not_move_the_view_and_the_picture_leads_a_run() {
    let settings = "(framing: (dead_zone: (0, 0.6), look_ahead: 0.3))";
    let scene = format!("(solids: [{FLOOR}], spawns: [(at: (0, 0, 0))], cameras: [(settings: {settings})])");
    let mut simulation = Simulation::new(&stage(&scene));
    simulation.step(&[Command::Look { id: PLAYER, gaze: Gaze { yaw: 0.0, pitch: -15.0 } }]);
    (0..30).for_each(|_| simulation.step(&[]));
    let (rest, mut top) = (camera(&simulation).shot().pose.eye, 0.0_f32);
    for _ in 0..60 {
        simulation.step(&[Command::Intent { id: PLAYER, intent: Intent::default().with_jump(true) }]);
        top = top.max(centre(&simulation, PLAYER).y);
        assert!(camera(&simulation).shot().pose.eye.abs_diff_eq(rest, 1e-3));
    }
    assert!(top > 1.8);
    (0..180).for_each(|_| simulation.step(&[Command::Intent { id: PLAYER, intent: Intent::moving(0.0, 1.0) }]));
    let lead = camera(&simulation).shot().pose.eye.x - centre(&simulation, PLAYER).x;
    assert!((lead - 0.3 * simulation.stage().usual_character().speed).abs() < 0.02, "{lead}");
}

#[test]
fn the_lens_and_the_boom_follow_speed_and_pitch() {
    let keys = "by_speed: [(at: 4), (at: 8, fov: 20, distance: 1.5)], by_pitch: [(at: -60, distance: 2), (at: 0)]";
    for (speed, pitch, fov, boom) in [(0.0, 0.0, 60.0, 4.0), (6.0, 10.0, 70.0, 5.0), (99.0, -30.0, 80.0, 9.0)] {
        let (open, mut camera, mut at) = (world([]), Camera::new(settings(keys)), target(Vec3::ZERO, 0.0, pitch));
        at.velocity = vec3(speed, 7.0, 0.0);
        let shot = (0..300).map(|_| tick(&mut camera, &at, &open)).last().unwrap();
        assert!((shot.pose.lens.fov - fov).abs() < 1e-3 && (boom_length(&shot) - boom).abs() < 1e-3, "{shot:?}");
    }
}

#[test]
fn a_group_stays_in_the_picture_also_where_the_camera_cannot_back_off() {
    for (rig, wall) in [("Follow()", 99), ("Follow()", 7), ("Overhead(distance: 3)", 99), ("Fixed(at: (0, 4, 9))", 99)]
    {
        let scene = format!(
            r#"(solids: [{FLOOR}, (shape: Box(200, 40, 1), at: (0, 0, {wall}))], spawns: [(at: (0, 0, 0))],
            characters: [(name: "runner", at: (2, 0, -1), yaw: -60), (name: "idler", at: (-2, 0, -2))],
            cameras: [(group: {{"runner": 1, "idler": 4}}, settings: (rig: {rig}))])"#
        );
        let mut simulation = Simulation::new(&stage(&scene));
        let [runner, idler] = ["runner", "idler"].map(|name| simulation.find(name).unwrap());
        for _ in 0..110 {
            simulation.step(&[Command::Intent { id: runner, intent: Intent::moving(1.0, 0.0) }]);
            let shot = *camera(&simulation).shot();
            assert_clear(simulation.stage().level().solids(), &shot);
            for end in [PLAYER, runner, idler]
                .into_iter()
                .flat_map(|id| [-0.9, 0.9].map(|up| centre(&simulation, id) + Vec3::Y * up))
            {
                assert!(on_screen(&shot, end).abs().max_element() <= 1.0, "{rig}, {wall}: {end} in {shot:?}");
            }
        }
        let across = [runner, idler].map(|id| on_screen(camera(&simulation).shot(), centre(&simulation, id)).x.abs());
        assert!(across[1] < across[0] / 2.0, "{rig}: the heavier is not nearer to the middle, {across:?}");
        simulation.step(&[Command::Remove { id: runner }, Command::Group { id: CAMERA, members: Vec::new() }]);
        (0..200).for_each(|_| simulation.step(&[]));
        assert_eq!(camera(&simulation).shot().pose.lens.fov, 60.0);
    }
}

const ZONES: &str = "cameras: [(zones: [
    (region: (at: (0, 0, -10), size: (8, 4, 10)), blend: 1, settings: (rig: Fixed(at: (9, 3, -10)))),
    (region: (at: (0, 0, -10), size: (8, 4, 2)), priority: 1, blend: 0, settings: (rig: Overhead(yaw: 180))),
])]";

#[test]
fn zones_switch_by_priority_and_a_held_stick_keeps_its_heading_through_them_all() {
    let stage = stage(&format!("(solids: [{FLOOR}], spawns: [(at: (0, 0, 0))], {ZONES})"));
    let (mut simulation, mut steering, mut seen) = (Simulation::new(&stage), Steering::default(), Vec::new());
    let mut push = |simulation: &mut Simulation, stick: Intent| {
        let (intent, gaze) =
            steering.steer(&camera(simulation), simulation.get::<Character>(PLAYER).unwrap().gaze, stick);
        let look = gaze.map(|gaze| Command::Look { id: PLAYER, gaze });
        simulation.step(&Vec::from_iter(look.into_iter().chain([Command::Intent { id: PLAYER, intent }])));
    };
    for count in 0..300 {
        let before = camera(&simulation);
        push(&mut simulation, Intent::moving(1.0, 0.0));
        let now = camera(&simulation);
        let is_cut = [&before, &now].map(Camera::zone).contains(&Some(1));
        // A blend covers 14 m in a second, and is half as fast again in its middle.
        assert!(is_cut || now.shot().pose.eye.distance(before.shot().pose.eye) < 0.45, "tick {count}");
        seen.push((now.zone(), now.settings.rig.name()));
        if count == 100 {
            let save = Save::of(&simulation).unwrap();
            simulation = Simulation::new(&stage);
            save.load(&mut simulation).unwrap();
        }
    }
    seen.dedup();
    assert_eq!(
        seen,
        [(None, "follow"), (Some(0), "fixed"), (Some(1), "overhead"), (Some(0), "fixed"), (None, "follow")]
    );
    let end = centre(&simulation, PLAYER);
    assert!(end.z < -20.0 && end.x.abs() < 0.05, "{end}");

    // Pushed afresh under the camera that looks along +Z, forward is that way.
    simulation.step(&[Command::PlaceCharacter { id: PLAYER, feet: vec3(0.0, 0.0, -10.5) }]);
    push(&mut simulation, Intent::default());
    (0..10).for_each(|_| push(&mut simulation, Intent::moving(1.0, 0.0)));
    assert!(simulation.get::<Character>(PLAYER).unwrap().velocity.normalize().z > 0.99);
}

#[test]
fn the_eye_stays_in_its_confines() {
    let (open, mut camera) = (world([]), Camera::new(settings("confine: (at: (0, -1, 0), size: (4, 2, 20), yaw: 90)")));
    for yaw in 0..360 {
        let shot = tick(&mut camera, &target(Vec3::ZERO, yaw as f32, -30.0), &open);
        assert!(
            shot.pose.eye.y < 1.001 && shot.pose.eye.z.abs() < 2.001 && pixels_off(&shot, Vec3::ZERO) < 1.0,
            "{shot:?}"
        );
        assert!(yaw != 90 || shot.pose.eye.x > 3.4);
    }
}

#[test]
fn thin_things_are_looked_past_and_listed_but_never_entered() {
    let post = |z: f32| block([-0.04, -9.0, z], [0.04, 9.0, z + 0.08]);
    let solids = [post(1.0), block([-9.0, -0.04, 2.0], [9.0, 0.04, 2.08]), post(3.0), wall_behind(5.0)];
    let (world, at) = (world(solids.clone()), target(Vec3::ZERO, 0.0, 0.0));
    for comfort in ["", ", comfort: None"] {
        for tenths in 5..70 {
            let mut camera =
                Camera::new(settings(&format!("thin: 0.1, rig: Follow(distance: {}){comfort}", tenths as f32 / 10.0)));
            (0..3).for_each(|_| update_camera(&mut camera, &at, &world, TICK));
            let (pose, length) = (camera.shot().pose, boom_length(camera.shot()));
            assert!(solids.iter().all(|solid| !judge::enters(&judge::sight(pose.eye, &pose), solid)), "{pose:?}");
            assert!(length < 5.0 && length > (tenths as f32 / 10.0).min(5.0) - 0.45, "{tenths}: {length}");
            if tenths == 40 {
                assert_eq!(*camera.hiding(&world), [0, 1, 2].map(SolidId::Brush));
            }
        }
    }
    let mut plain = Camera::default();
    assert!(boom_length(&tick(&mut plain, &at, &world)) < 1.2 && plain.hiding(&world).is_empty());
    let row = layered((1..=7).map(|index| (post(0.4 * index as f32), Layers::user(0))));
    let mut fading = Camera::new(settings(r#"see_through: ["user0"]"#));
    update_camera(&mut fading, &at, &row, TICK);
    assert_eq!(*fading.hiding(&row), [0, 1, 2, 3, 4, 5, 6].map(SolidId::Brush));
}

#[test]
fn a_lock_takes_who_is_near_and_in_sight_steers_by_the_view_and_ends_with_its_target() {
    let scene = format!(
        r#"(solids: [{FLOOR}, (shape: Box(3, 3, 0.2), at: (0, 0, -2))], spawns: [(at: (0, 0, 0))], characters: [
        (name: "hidden", at: (0, 0, -3)), (name: "far", at: (-40, 0, 0)), (name: "seen", at: (12, 0, 0))])"#
    );
    let mut simulation = Simulation::new(&stage(&scene));
    let seen = simulation.find("seen");
    assert_eq!(simulation.choose_lock(CAMERA, None), seen);
    simulation.step(&[Command::LockOn { id: CAMERA, other: seen }]);
    (0..60).for_each(|_| simulation.step(&[]));
    let (intent, gaze) = Steering::default().steer(&camera(&simulation), Gaze::default(), Intent::moving(1.0, 0.0));
    assert!(intent == Intent::moving(1.0, 0.0) && (gaze.unwrap().yaw + 90.0).abs() < 0.01);
    assert_eq!(camera(&simulation).locked_between(1.0), Some(centre(&simulation, seen.unwrap())));

    simulation.step(&[Command::PlaceCharacter { id: seen.unwrap(), feet: vec3(60.0, 0.0, 0.0) }]);
    simulation.step(&[Command::PlaceCharacter { id: seen.unwrap(), feet: vec3(0.0, 0.0, -6.0) }]);
    (0..60).for_each(|_| simulation.step(&[]));
    assert!(camera(&simulation).locked_between(1.0).is_none() && !camera(&simulation).is_locked());
    assert_eq!(simulation.choose_lock(CAMERA, None), None);

    simulation
        .step(&[Command::LockOn { id: CAMERA, other: seen }, Command::Follow { id: CAMERA, target: seen.unwrap() }]);
    simulation.step(&[]);
    assert!(!camera(&simulation).is_locked());
}

#[test]
fn passing_under_a_locks_target_turns_the_view_no_faster_than_its_setting() {
    for (ron, limit) in [("", 360.0), ("lock: (turn_speed: 100)", 100.0)] {
        let (open, mut camera, mut fastest) = (world([]), Camera::new(settings(ron)), 0.0_f32);
        for count in 0..240 {
            let (mut at, before) = (target(vec3(0.05, 0.0, 5.0 - count as f32 / 12.0), 0.0, 0.0), camera.gaze());
            at.other = Some(Vec3::Y * 3.0);
            tick(&mut camera, &at, &open);
            let turned = (camera.gaze().yaw - before.yaw + 540.0).rem_euclid(360.0) - 180.0;
            fastest = fastest.max(turned.abs() / TICK * f32::from(count > 0));
        }
        assert!(fastest <= limit + 0.1 && fastest > 0.9 * limit && camera.gaze().yaw.abs() > 179.0, "{fastest}");
    }
}

#[test]
fn settings_that_make_no_sense_are_refused_by_name() {
    for (camera, cause) in [
        ("settings: (framing: (dead_zone: (0.9, 0)))", "`framing.soft_zone`"),
        ("settings: (by_speed: [(at: 2), (at: 1)])", "`by_speed`"),
        ("settings: (comfort: (speed: 0))", "`comfort.speed`"),
        ("settings: (confine: (size: (1, -1, 1)))", "`confine`"),
        ("zones: [(), (settings: (thin: NaN))]", "zone 2: `thin`"),
        (r#"group: {"nobody": 1}"#, "nobody"),
        (r#"group: {"player": -1}"#, "weight"),
    ] {
        let error = Stage::from_ron("a.ron", format!("(cameras: [({camera})])").as_bytes(), GameFiles::default());
        let error = error.unwrap_err().to_string();
        assert!(error.starts_with("a.ron:1:") && error.contains(cause), "{error}");
    }
}
