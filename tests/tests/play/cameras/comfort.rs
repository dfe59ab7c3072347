//! The default camera does not jump.

use gardariki_core::{
    bodies::{Character, Intent},
    cameras::*,
    collision::Layers,
    glam::{Vec3, vec3},
    math::{Gaze, Random},
    scene::Source,
    simulation::{Command, Simulation},
};

use super::{judge, world::*};

const FLOOR: &str = "(shape: Box(90, 1, 90), at: (0, -1, 0))";
const PLAYER: gardariki_core::collision::Id = Simulation::PLAYER;

fn camera(simulation: &Simulation) -> Camera {
    simulation.get(Simulation::PLAYER_CAMERA).unwrap()
}

/// Four shots for each tick, which must all be clear.
fn film(simulation: &mut Simulation, ticks: u32, gaze: Gaze, intent: Intent) -> Vec<Shot> {
    let mut shots = Vec::new();
    for _ in 0..ticks {
        simulation.step(&[Command::Look { id: PLAYER, gaze }, Command::Intent { id: PLAYER, intent }]);
        let camera = camera(simulation);
        let between = |part| camera.shot_between(&simulation.space(), part, None, camera.settings.lens);
        shots.extend([0.25, 0.5, 0.75].map(between).into_iter().chain([*camera.shot()]));
    }
    shots.iter().for_each(|shot| assert_clear(simulation.stage().level().solids(), shot));
    shots
}

/// The furthest that the eye goes about its anchor in a tick's time.
fn longest_jump(shots: &[Shot]) -> f32 {
    let booms: Vec<Vec3> = shots.iter().map(|shot| shot.pose.eye - shot.anchor).collect();
    let within = booms.windows(5).flat_map(|run| run[1..].iter().map(|later| later.distance(run[0])));
    within.fold(0.0, f32::max)
}

#[test]
fn strafing_past_a_post_eases_in_and_out_where_a_plain_arm_jumps() {
    let gaze = Gaze { yaw: 0.0, pitch: -15.0 };
    for (behind, rate) in [(1.0, 60.0), (0.6, 60.0), (2.5, 60.0), (1.0, 144.0), (1.0, 30.0)] {
        let jumps = ["", "comfort: None"].map(|comfort| {
            let post = format!("(shape: Cylinder(radius: 0.15, height: 5), at: (3, 0, {behind}))");
            let scene =
                format!("(spawns: [(at: (0, 0, 0))], solids: [{FLOOR}, {post}], cameras: [(settings: ({comfort}))])");
            let mut simulation = Simulation::new(&stage(&scene));
            simulation.apply(&Command::TickRate(rate)).unwrap();
            film(&mut simulation, 10, gaze, Intent::default());
            let shots = film(&mut simulation, 3 * rate as u32, gaze, Intent::moving(0.0, 1.0));
            assert!((boom_length(shots.last().unwrap()) - 4.0).abs() < 1e-3);
            assert!(
                shots.iter().all(|shot| shot.pose.forward().abs_diff_eq(gaze.forward(), 1e-5)),
                "the aim has moved"
            );
            longest_jump(&shots) * rate / 60.0
        });
        assert!(jumps[0] < 0.25 && jumps[1] > 0.5, "{behind} m behind, at {rate} Hz: {jumps:?}");
    }
}

#[test]
fn a_blend_out_through_a_doorway_goes_round_the_wall() {
    let wall = "(shape: Box(6, 4, 0.3), at: (-3.7, 0, 0), copies: 2, spacing: (7.4, 0, 0))";
    let settings = "(rig: Fixed(at: (0, 2, -4)))";
    let scene = format!("(spawns: [(at: (0, 0, 2))], solids: [{FLOOR}, {wall}], cameras: [(settings: {settings})])");
    for yaw in [90.0, -70.0, 130.0] {
        let (mut simulation, gaze) = (Simulation::new(&stage(&scene)), Gaze { yaw, pitch: -10.0 });
        let mut shots = film(&mut simulation, 10, gaze, Intent::default());
        let command = CameraCommand::Switch { to: Box::default(), seconds: 1.5 };
        simulation.apply(&Command::Camera { id: Simulation::PLAYER_CAMERA, command }).unwrap();
        shots.extend(film(&mut simulation, 180, gaze, Intent::default()));
        assert!(longest_jump(&shots[8..]) < 0.25, "{yaw}: {}", longest_jump(&shots[8..]));
        assert!(shots[8].pose.eye.z < -3.9 && shots.last().unwrap().pose.eye.z > 0.0);
    }
}

#[test]
fn along_a_wall_the_shoulder_is_drawn_in_and_the_boom_stays_long() {
    let (wall, settings) = ("(shape: Box(1, 4, 8), at: (0.95, 0, -10))", "(rig: Follow(shoulder: 0.75))");
    let scene = format!("(spawns: [(at: (0, 0, 0))], solids: [{FLOOR}, {wall}], cameras: [(settings: {settings})])");
    let shots = film(&mut Simulation::new(&stage(&scene)), 330, Gaze::default(), Intent::moving(1.0, 0.0));
    let booms: Vec<Vec3> = shots.iter().map(|shot| shot.pose.eye - shot.anchor).collect();
    let (narrowest, shortest) = (booms.iter().map(|boom| boom.x), booms.iter().map(|boom| boom.z));
    let (narrowest, shortest) = (narrowest.fold(9.0, f32::min), shortest.fold(9.0, f32::min));
    assert!((0.15..0.36).contains(&narrowest) && shortest > 2.5, "{narrowest} m aside, {shortest} m back");
    assert!(booms[4 * 140..4 * 200].iter().all(|boom| boom.z > 3.95), "once it is past the wall's corner");
    assert!(longest_jump(&shots) < 0.25 && (booms.last().unwrap().x - 0.75).abs() < 1e-3);
}

#[test]
fn on_stairs_the_eye_rises_and_sinks_evenly() {
    let stairs = "(shape: Stairs(size: (4, 6, 10), steps: 30), at: (0, 0, -7)), (shape: Box(4, 6, 6), at: (0, 0, -15))";
    for (start, yaw) in [("(0, 0, 0)", 0.0), ("(0, 6, -13)", 180.0)] {
        let mut simulation =
            Simulation::new(&stage(&format!("(spawns: [(at: {start})], solids: [{FLOOR}, {stairs}])")));
        let gaze = Gaze { yaw, pitch: 0.0 };
        film(&mut simulation, 10, gaze, Intent::default());
        let shots = film(&mut simulation, 130, gaze, Intent::moving(1.0, 0.0));
        let eyes: Vec<Vec3> = shots[4 * 85..].iter().step_by(4).map(|shot| shot.pose.eye).collect();
        let rises: Vec<f32> = eyes.windows(2).map(|pair| (pair[1].y - pair[0].y).abs()).collect();
        let (least, most) = (rises.iter().copied().fold(9.0, f32::min), rises.iter().copied().fold(0.0, f32::max));
        assert!(least > 0.03 && most - least < 0.02, "facing {yaw}, it moves from {least} to {most} m a tick");
        assert!(longest_jump(&shots) < 0.25, "facing {yaw}: {}", longest_jump(&shots));
    }
}

#[test]
fn with_its_back_to_a_wall_it_rises_but_not_under_a_ceiling() {
    let at = target(Vec3::ZERO, 0.0, -10.0);
    let shots =
        [vec![wall_behind(0.9)], vec![wall_behind(0.9), block([-9.0, 0.3, -9.0], [9.0, 1.0, 9.0])]].map(|solids| {
            let (world, mut camera) = (world(solids), Camera::default());
            (0..60).map(|_| tick(&mut camera, &at, &world)).last().unwrap()
        });
    assert!(shots[0].pose.eye.y > 0.5 && pixels_off(&shots[0], Vec3::ZERO) < 540.0, "{:?}", shots[0]);
    assert!(shots[1].pose.eye.y < 0.2 && shots[1].pose.eye.z > 0.8, "{:?}", shots[1]);
    assert!(shots.iter().all(|shot| shot.pose.forward().abs_diff_eq(at.gaze.forward(), 1e-5)));
}

#[test]
fn mouse_look_between_ticks_slides_along_an_edge() {
    let (world, mut camera) = (world([block([0.4, -9.0, 1.0], [9.0, 9.0, 1.5])]), Camera::default());
    (0..3).for_each(|_| _ = tick(&mut camera, &target(Vec3::ZERO, 0.0, 0.0), &world));
    for yaw in [5.0, 12.0, 20.0, 30.0] {
        let look = Gaze { yaw, pitch: 0.0 };
        let shot = camera.shot_between(&world, 0.5, Some(look), Lens::default());
        assert_clear(&world, &shot);
        assert!(boom_length(&shot) > 3.9 && shot.pose.forward().abs_diff_eq(look.forward(), 1e-5), "{yaw}: {shot:?}");
    }
}

#[test]
fn in_the_town_it_pops_a_fifth_as_often_as_a_plain_arm() {
    let town = Source::new("town", None).open(gardariki_scenes::ALL).unwrap();
    let (mut simulation, mut random) = (Simulation::new(&town), Random::new(2));
    let mut plain = CameraSettings::default();
    plain.comfort = None;
    let mut cameras = [Camera::default(), Camera::new(plain)];
    let (mut gaze, mut turning, mut pops, mut lengths) =
        (Gaze { yaw: 0.0, pitch: -15.0 }, [0.0_f32; 2], [0; 2], [0.0; 2]);
    for count in 0..7200 {
        if count % 45 == 0 {
            turning[1] = random.between(-3.0, 3.0) * random.below(2) as f32;
            let intent = Intent::moving(random.below(4).min(2) as f32 - 1.0, random.below(3) as f32 - 1.0);
            simulation.apply(&Command::Intent { id: PLAYER, intent }).unwrap();
        }
        turning[0] += (turning[1] - turning[0]) * 0.12;
        gaze.yaw += turning[0];
        simulation.step(&[Command::Look { id: PLAYER, gaze }]);
        let mut target = Target::of(&simulation.get::<Character>(PLAYER).unwrap(), town.usual_character());
        target.teleported = simulation.frame().characters[0].teleported;
        for (index, camera) in cameras.iter_mut().enumerate() {
            let before = camera.shot().pose.eye.distance(camera.shot().anchor);
            update_camera(camera, &target, town.level().solids(), TICK);
            let Shot { pose, anchor, .. } = camera.shot();
            pops[index] +=
                u32::from((pose.eye.distance(*anchor) - before).abs() > 0.25 && !target.teleported && count > 0);
            lengths[index] += pose.eye.distance(*anchor);
            assert!(
                count % 10 != 0 || judge::clipped_by(town.level().solids(), *anchor, pose).is_none(),
                "tick {count}"
            );
        }
    }
    assert!(pops[1] >= 20 && pops[0] * 5 <= pops[1] && lengths[0] > 0.9 * lengths[1], "{pops:?}, {lengths:?}");
}

#[test]
fn looking_ahead_leads_only_along_the_ground() {
    let scene = format!(
        "(solids: [{FLOOR}], spawns: [(at: (0, 0, 0))], cameras: [(settings: (lag: Inertia(look_ahead: 0.5)))])"
    );
    let mut simulation = Simulation::new(&stage(&scene));
    let rest = film(&mut simulation, 30, Gaze::default(), Intent::default()).last().unwrap().pose.eye.y;
    let shots = film(&mut simulation, 90, Gaze::default(), Intent::default().with_jump(true));
    let top = shots.iter().map(|shot| shot.anchor.y).fold(0.0, f32::max);
    assert!(top > rest + 0.9 && shots.iter().all(|shot| (rest - 1e-3..=top).contains(&shot.pose.eye.y)));
}

#[test]
fn no_rig_enters_a_one_way_floor() {
    let slab = block([-9.0, 1.0, -9.0], [9.0, 1.2, 9.0]);
    let world = layered([(slab.clone(), Layers::ONE_WAY)]);
    for rig in [Rig::FirstPerson, Rig::default()] {
        let mut camera = Camera::new(rig);
        for step in 0..100 {
            let eye = Vec3::Y * (0.6 + 0.01 * step as f32);
            update_camera(&mut camera, &Target::new(eye - Vec3::Y, eye, Gaze::default()), &world, TICK);
            let pose = camera.shot().pose;
            assert!(!judge::enters(&judge::sight(pose.eye, &pose), &slab), "{pose:?}");
            assert!(pose.eye.distance(camera.shot().wanted) < 0.2, "{:?}", camera.shot());
        }
    }
}

#[test]
fn the_view_stays_while_a_mind_steers_the_player_and_the_pitch_through_a_respawn() {
    let mut simulation =
        Simulation::new(&stage(&format!("(solids: [{FLOOR}], spawns: [(at: (0, 0, 0))])").replace("90", "24")));
    let gaze = Gaze { yaw: 10.0, pitch: -20.0 };
    simulation
        .step(&[Command::Look { id: PLAYER, gaze }, "Mind(id: (0), mind: (goal: GoTo(0, 0, 8)))".parse().unwrap()]);
    (0..200).for_each(|_| simulation.step(&[]));
    let player = simulation.get::<Character>(PLAYER).unwrap();
    assert!(player.centre.distance(vec3(0.0, 0.9, 8.0)) < 1.0 && camera(&simulation).gaze() == gaze, "{player:?}");
    simulation.step(&[Command::Respawn { id: PLAYER }]);
    assert_eq!(camera(&simulation).gaze(), Gaze { yaw: 0.0, ..gaze });
}
