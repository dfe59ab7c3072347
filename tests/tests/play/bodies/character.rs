//! Failures that users of other engines report, each for the box, the capsule and, where it applies, a probe rig.

use gardariki_core::{
    bodies::*,
    collision::{GAP, Layers, Query, Shape, Sweep},
    glam::{Vec3, vec2, vec3},
    level::{Form, Level, Solid},
    math::{Gaze, Random},
};
use gardariki_motion::{internal::with, math::turn};

const FORWARD: Intent = Intent::moving(1.0, 0.0);
const IDLE: Intent = Intent::moving(0.0, 0.0);
const JUMP: Intent = IDLE.with_jump(true);

fn hulls() -> [CharacterSettings; 2] {
    [Hull::Box, Hull::Capsule].map(|hull| with!(CharacterSettings::modern(), hull = hull))
}

fn bodies() -> [CharacterSettings; 3] {
    let [cuboid, capsule] = hulls();
    [cuboid.clone(), capsule, with!(cuboid, probes = Probes::Fitted)]
}

fn block(size: [f32; 3], at: [f32; 3]) -> Solid {
    Solid::new(Form::Box(size[0], size[1], size[2]), at)
}

fn ground() -> Solid {
    block([200.0, 1.0, 200.0], [0.0, -1.0, 0.0])
}

fn turned(solid: Solid, yaw: f32) -> Solid {
    let rotation = turn(Vec3::Y, yaw);
    with!(solid.clone(), at = rotation * solid.at, spacing = rotation * solid.spacing, yaw = solid.yaw + yaw)
}

struct Walker<'a> {
    level: &'a Level,
    settings: &'a CharacterSettings,
    character: Character,
    dt: f32,
}

impl std::fmt::Debug for Walker<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Character { velocity, ground, gaze, .. }, settings) = (self.character, self.settings);
        let (hull, probes, feet, rate) = (settings.hull, &settings.probes, self.feet(), 1.0 / self.dt);
        write!(
            out,
            "{hull:?}, probes {probes:?}, {rate} Hz: feet {feet}, velocity {velocity}, {ground:?}, yaw {}",
            gaze.yaw
        )
    }
}

impl<'a> Walker<'a> {
    fn placed(level: &'a Level, settings: &'a CharacterSettings, feet: impl Into<Vec3>, yaw: f32) -> Self {
        let character = with!(Character::standing(feet, settings), gaze = Gaze { yaw, pitch: 0.0 });
        Self { level, settings, character, dt: 1.0 / 60.0 }
    }

    fn settled(level: &'a Level, settings: &'a CharacterSettings, feet: impl Into<Vec3>, yaw: f32) -> Self {
        let mut walker = Self::placed(level, settings, feet, yaw);
        walker.run(IDLE, 30);
        walker
    }

    /// Every tick of every test checks that the body ends outside all solids.
    fn tick(&mut self, intent: Intent) -> Moved {
        let solids = self.level.solids();
        let moved = move_character(&mut self.character, self.settings, &intent, solids, self.dt);
        let (shape, centre, filter) =
            (self.character.shape(self.settings), self.character.centre, Layers::PLAYER.into());
        let overlap = match self.settings.probes.rig(self.settings) {
            Some(rig) => {
                let (rig, eye) = rig.worn_by(&self.character, self.settings);
                let mut points = rig.probes().iter().map(|probe| eye + probe.at).chain([centre]);
                points.find_map(|point| solids.overlap(Shape::POINT, point, filter))
            }
            None => solids.overlap(shape, centre, filter),
        };
        assert!(overlap.is_none() || self.character.mode == Mode::NoClip, "{self:?} is inside: {overlap:?}");
        moved
    }

    fn run(&mut self, intent: Intent, ticks: u32) {
        (0..ticks).for_each(|_| _ = self.tick(intent));
    }

    fn stride(&mut self, intent: Intent) -> Vec3 {
        let before = self.character.centre;
        self.tick(intent);
        self.character.centre - before
    }

    fn feet(&self) -> Vec3 {
        self.character.feet(self.settings)
    }

    fn is_grounded(&self) -> bool {
        self.character.ground == Ground::Ground
    }
}

#[test]
fn joins_in_a_floor_are_not_felt() {
    let row = |z: i32| with!(block([1.0; 3], [-20.0, -1.0, z as f32]), copies = 40, spacing = Vec3::X);
    for build_yaw in [0.0, 27.0] {
        let level = Level::from_solids((-20..20).map(|z| turned(row(z), build_yaw))).unwrap();
        for (settings, (x, yaw)) in
            bodies().iter().flat_map(|body| [(0.5, 0.0), (0.2, 90.0), (0.5, 45.0)].map(|way| (body, way)))
        {
            let mut walker =
                Walker::settled(&level, settings, turn(Vec3::Y, build_yaw) * vec3(x, 0.0, 0.5), yaw + build_yaw);
            let height = walker.feet().y;
            walker.run(FORWARD, 15);
            for _ in 0..150 {
                let speed = walker.stride(FORWARD).length() / walker.dt;
                assert!(
                    (speed - 5.0).abs() < 0.05 && (walker.feet().y - height).abs() < 1e-3 && walker.is_grounded(),
                    "{walker:?}"
                );
            }
        }
    }
}

#[test]
fn a_wall_of_panels_is_smooth_at_any_heading() {
    for heading in (0..360).step_by(7).map(|degrees| degrees as f32).chain([0.4, 45.0, 89.0]) {
        let panels = with!(block([0.2, 3.0, 1.0], [-0.1, 0.0, 2.0]), copies = 30, spacing = Vec3::NEG_Z);
        let level = Level::from_solids([ground(), turned(panels, heading)]).unwrap();
        for settings in bodies().iter().chain([&CharacterSettings::quake()]) {
            let mut walker = Walker::settled(&level, settings, turn(Vec3::Y, heading) * Vec3::X * 0.7, heading + 30.0);
            walker.run(FORWARD, 60);
            let steady = walker.stride(FORWARD).length();
            assert!(steady / walker.dt > 0.85 * settings.speed, "{walker:?}");
            for _ in 0..70 {
                assert!((walker.stride(FORWARD).length() / steady - 1.0).abs() < 0.02, "heading {heading}, {walker:?}");
            }
        }
    }
}

#[test]
fn a_corner_brings_it_to_rest_and_lets_it_go() {
    for (angle, heading) in
        [60.0, 90.0, 120.0].into_iter().flat_map(|angle| [0.0, 20.0, 45.0].map(|heading| (angle, heading)))
    {
        let wall = |side: f32| turned(block([0.4, 3.0, 20.0], [side * 0.2, 0.0, 8.0]), heading + side * angle / 2.0);
        let level = Level::from_solids([ground(), wall(1.0), wall(-1.0)]).unwrap();
        for settings in &bodies() {
            let mut walker =
                Walker::settled(&level, settings, turn(Vec3::Y, heading) * vec3(0.3, 0.0, 3.0), heading + 4.0);
            walker.run(FORWARD, 120);
            for _ in 0..60 {
                assert!(walker.stride(FORWARD).length() < 1e-4, "{angle} degrees, {walker:?}");
            }
            assert!(walker.stride(with!(IDLE, forward = -1.0)).length() > 0.01, "{angle} degrees, {walker:?}");
        }
    }
}

#[test]
fn stairs_take_the_same_time_at_any_rate() {
    let flight = Solid::new(Form::Stairs { size: vec3(30.0, 2.0, 3.0), steps: Some(10) }, Vec3::ZERO);
    let level = Level::from_solids([ground(), flight, block([30.0, 2.0, 10.0], [0.0, 0.0, -6.5])]).unwrap();
    let ways = [
        (vec3(0.0, 0.0, 2.5), 0.0),
        (vec3(0.0, 0.0, 2.5), 45.0),
        (vec3(0.0, 2.0, -2.5), 180.0),
        (vec3(0.0, 2.0, -2.5), 135.0),
    ];
    for (body, speed) in bodies().iter().flat_map(|body| [0.3, 8.0].map(|speed| (body, speed))) {
        let settings = with!(body.clone(), speed = speed);
        for (start, yaw) in ways {
            let times = [30.0, 60.0, 144.0, 300.0].map(|rate| {
                let (mut walker, mut seconds) =
                    (Walker { dt: 1.0 / rate, ..Walker::settled(&level, &settings, start, yaw) }, 0.0);
                while walker.feet().z * start.z.signum() > -2.5 {
                    walker.tick(FORWARD);
                    seconds += walker.dt;
                    assert!(walker.is_grounded() && seconds < 10.0 / speed, "{speed} m/s, {walker:?}");
                }
                assert!((walker.feet().y - (2.0 - start.y)).abs() < 0.01, "{walker:?}");
                seconds
            });
            assert!(
                times.iter().all(|time| times.iter().all(|other| time / other < 1.1)),
                "{:?}: {times:?}",
                settings.hull
            );
        }
    }
}

#[test]
fn each_stair_is_reported_once() {
    let flight = Solid::new(Form::Stairs { size: vec3(9.0, 2.0, 3.0), steps: Some(10) }, Vec3::ZERO);
    let level = Level::from_solids([ground(), flight, block([9.0, 2.0, 40.0], [0.0, 0.0, -21.5])]).unwrap();
    for (settings, forward) in bodies().iter().flat_map(|body| [0.3, 1.0].map(|forward| (body, forward))) {
        let mut walker = Walker::settled(&level, settings, [0.0, 0.0, 2.5], 0.0);
        let steps: Vec<f32> = (0..240).filter_map(|_| walker.tick(with!(IDLE, forward = forward)).stepped).collect();
        assert!(steps.len() == 10 && steps.iter().all(|&rise| rise > 0.1), "{steps:?}, {walker:?}");
    }
}

#[test]
fn a_ledge_is_climbed_only_up_to_the_step_height() {
    for (height, climbs) in [(0.39, true), (0.42, false), (0.55, false)] {
        let level = Level::from_solids([ground(), block([60.0, height, 60.0], [0.0, 0.0, -31.0])]).unwrap();
        for (settings, yaw) in bodies().iter().flat_map(|body| [0.0, 50.0].map(|yaw| (body, yaw))) {
            for forward in [0.1, 1.0] {
                let mut walker = Walker::settled(&level, settings, Vec3::ZERO, yaw);
                walker.run(with!(IDLE, forward = forward), 300);
                assert!((walker.feet().y - if climbs { height } else { 0.0 }).abs() < 0.01, "{height} m, {walker:?}");
            }
        }
    }
}

#[test]
fn a_chamfered_step_and_a_sill_under_a_lintel_are_climbed_slowly() {
    let chamfered = [Solid::new(Form::Ramp(9.0, 0.3, 0.2), [0.0, 0.0, -0.9]), block([9.0, 0.3, 9.0], [0.0, 0.0, -5.5])];
    let doorway = [block([9.0, 0.15, 9.0], [0.0, 0.0, -5.5]), block([9.0, 1.0, 9.0], [0.0, 2.0, -5.5])];
    for solids in [chamfered, doorway] {
        let level = Level::from_solids(solids.into_iter().chain([ground()])).unwrap();
        for settings in &hulls() {
            let mut walker = Walker::settled(&level, settings, Vec3::ZERO, 0.0);
            walker.run(with!(IDLE, forward = 0.1), 300);
            assert!(walker.feet().z < -2.0, "{walker:?}");
        }
    }
}

#[test]
fn it_stands_still_on_all_but_steep_slopes() {
    for degrees in [5.0, 30.0, 44.0, 50.0] {
        let level =
            Level::from_solids([with!(block([400.0, 0.1, 400.0], [0.0; 3]), pitch = degrees, yaw = 20.0)]).unwrap();
        for settings in &bodies() {
            let mut walker = Walker::settled(&level, settings, Vec3::Y * 0.7, 0.0);
            let start = walker.feet();
            if degrees < 45.0 {
                walker.run(IDLE, 3600);
                assert!(walker.feet().distance(start) < 1e-3 && walker.is_grounded(), "{degrees} degrees, {walker:?}");
            } else {
                walker.run(FORWARD, 60);
                assert!(walker.feet().y < start.y - 2.0 && walker.character.ground == Ground::Steep, "{walker:?}");
            }
        }
    }
}

#[test]
fn the_foot_of_a_steep_slope_stops_it_calmly() {
    let level = Level::from_solids([ground(), Solid::new(Form::Ramp(9.0, 6.0, 5.0), [0.0, 0.0, -4.0])]).unwrap();
    for settings in &hulls() {
        let mut walker = Walker::settled(&level, settings, Vec3::ZERO, 0.0);
        walker.run(FORWARD, 60);
        for _ in 0..60 {
            assert!(
                walker.stride(FORWARD).length() < 1e-4 && walker.is_grounded() && walker.feet().y < 0.03,
                "{walker:?}"
            );
        }
    }
}

#[test]
fn it_can_jump_out_of_a_wedge() {
    let slope = |yaw| turned(Solid::new(Form::Ramp(9.0, 6.0, 3.0), [0.0, 0.0, -1.5]), yaw);
    let level = Level::from_solids([slope(0.0), slope(180.0)]).unwrap();
    for settings in &hulls() {
        let mut walker = Walker::settled(&level, settings, Vec3::Y, 0.0);
        assert!(walker.tick(JUMP).jumped, "{walker:?}");
    }
}

#[test]
fn a_thin_wall_stops_it_at_any_speed() {
    let level = Level::from_solids([ground(), block([50.0, 9.0, 0.02], [0.0, 0.0, -5.0])]).unwrap();
    for (settings, height) in bodies().iter().flat_map(|body| [0.0, 2.0].map(|height| (body, height))) {
        let mut walker = Walker::placed(&level, settings, Vec3::Y * height, 0.0);
        for _ in 0..10 {
            walker.character.velocity = Vec3::NEG_Z * 200.0;
            walker.tick(FORWARD);
        }
        assert!((walker.feet().z + 4.69).abs() < 0.01, "{walker:?}");
    }
}

#[test]
fn it_leaves_a_wall_by_the_short_way() {
    let panels = with!(block([1.0, 3.0, 1.0], [-1.25, 0.0, -0.7]), copies = 4, spacing = Vec3::X);
    let level = Level::from_solids([ground(), panels]).unwrap();
    for settings in &bodies() {
        let mut walker = Walker::placed(&level, settings, Vec3::ZERO, 0.0);
        walker.tick(IDLE);
        assert!(walker.feet().distance(vec3(0.0, 0.0, 0.1)) < 0.015, "{walker:?}");
    }
}

#[test]
fn the_size_of_a_floor_does_not_matter() {
    for (settings, half) in bodies().iter().flat_map(|body| [5.0, 50.0, 500.0].map(|half| (body, half))) {
        // A small floor is too short for 20 m, so there the wall is grazed several times over.
        let wall = block([1.0, 3.0, 2.0 * half], [-0.5, 0.0, 0.0]);
        let level = Level::from_solids([block([2.0 * half, 1.0, 2.0 * half], [0.0, -1.0, 0.0]), wall]).unwrap();
        let mut walker = Walker::settled(&level, settings, [0.35, 0.0, half - 0.5], 1.0);
        let height = walker.feet().y;
        for _ in 0..250 {
            if walker.feet().z < 0.5 - half {
                walker.character.centre.z = half - 0.5;
            }
            walker.tick(FORWARD);
            assert!((walker.feet().y - height).abs() < 1e-3 && walker.is_grounded(), "{walker:?}");
        }
        assert!(walker.character.velocity.length() > 4.9 && walker.feet().x < 0.31, "{walker:?}");
    }
}

#[test]
fn curves_block_and_carry() {
    let ring = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)];
    let pillar = [0.0, 2.0, 4.0].map(|y| ring.map(|(x, z)| vec3(x as f32, y, z as f32)).to_vec());
    let ramp = [(0.0, 0.0), (0.0, -4.0), (2.0, -8.0)].map(|(y, z)| [18.0, 20.0, 22.0].map(|x| vec3(x, y, z)).to_vec());
    let curves = [pillar, ramp].map(|rows| Solid::new(Form::Curve(rows.to_vec()), Vec3::ZERO));
    let level = Level::from_solids(curves.into_iter().chain([ground()])).unwrap();
    for settings in &bodies() {
        for yaw in (0..16).map(|way| way as f32 * 22.5) {
            let mut walker = Walker::settled(&level, settings, turn(Vec3::Y, yaw) * Vec3::Z * 3.0, yaw);
            let mut blocked = false;
            for _ in 0..60 {
                blocked |= walker.tick(FORWARD).wall.is_some();
                assert!(walker.feet().length() > 1.2, "{walker:?}");
            }
            assert!(blocked, "{walker:?}");
        }
        let mut walker = Walker::settled(&level, settings, [20.0, 0.0, 1.0], 0.0);
        for _ in 0..105 {
            walker.tick(FORWARD);
            assert!(walker.is_grounded(), "{walker:?}");
        }
        assert!(walker.feet().y > 1.4, "{walker:?}");
    }
}

#[test]
fn it_stays_crouched_until_there_is_room() {
    let level = Level::from_solids([ground(), block([9.0, 0.02, 2.0], [0.0, 1.3, -2.0])]).unwrap();
    for settings in &bodies() {
        let mut walker = Walker::settled(&level, settings, Vec3::ZERO, 0.0);
        walker.run(with!(FORWARD, crouch = true), 60);
        walker.run(IDLE, 30);
        assert!(walker.character.crouched && walker.feet().z < -1.5, "{walker:?}");
        walker.run(FORWARD, 60);
        assert!(!walker.character.crouched && walker.feet().y < 0.01, "{walker:?}");
    }
}

#[test]
fn quake_movement_has_the_games_figures() {
    let (level, settings) = (Level::from_solids([ground()]).unwrap(), CharacterSettings::quake());
    let mut walker = Walker::settled(&level, &settings, Vec3::ZERO, 0.0);
    for (intent, units) in [(with!(FORWARD, right = 1.0), 320.0), (with!(FORWARD, crouch = true), 80.0)] {
        walker.run(intent, 120);
        assert!((walker.character.velocity.length() * 32.0 - units).abs() < 0.5, "{walker:?}");
    }
    let (mut top, mut jumps, mut landing) = (0.0_f32, 0, None);
    for _ in 0..120 {
        let moved = walker.tick(JUMP);
        (top, jumps, landing) = (top.max(walker.feet().y), jumps + u32::from(moved.jumped), landing.or(moved.landed));
    }
    assert!((top * 32.0 - 45.6).abs() < 0.2 && jumps == 1, "{jumps} jumps to {top}");
    assert!((landing.unwrap() * 32.0 - 270.0).abs() < 14.0);
}

#[test]
fn a_jump_may_be_a_little_late_or_early() {
    let level = Level::from_solids([ground(), block([2.0, 3.0, 2.0], [0.0; 3])]).unwrap();
    let settings = CharacterSettings::modern();
    for (ticks_off, forgiven) in [(4, true), (10, false)] {
        let mut walker = Walker::settled(&level, &settings, Vec3::Y * 3.0, 0.0);
        while walker.is_grounded() {
            walker.tick(FORWARD);
        }
        walker.run(FORWARD, ticks_off);
        assert_eq!(walker.tick(JUMP).jumped, forgiven, "{ticks_off} ticks late");

        // A fall of 2.5 m takes 30 ticks.
        let mut walker = Walker::placed(&level, &settings, [5.0, 2.5, 0.0], 0.0);
        walker.run(IDLE, 30 - ticks_off);
        walker.tick(JUMP);
        assert_eq!((0..20).any(|_| walker.tick(IDLE).jumped), forgiven, "{ticks_off} ticks early");
    }
}

#[test]
fn it_keeps_sliding_on_a_slick_floor() {
    let (level, settings) = (Level::from_solids([with!(ground(), slick = true)]).unwrap(), CharacterSettings::modern());
    let mut walker = Walker::settled(&level, &settings, Vec3::ZERO, 0.0);
    walker.run(FORWARD, 60);
    walker.run(IDLE, 60);
    assert!(walker.character.velocity.length() > 4.9 && walker.is_grounded(), "{walker:?}");
}

#[test]
fn it_swims_across_a_pool_and_climbs_out() {
    let water = with!(block([20.0, 4.0, 20.0], [0.0; 3]), layers = Layers::WATER);
    let level = Level::from_solids([ground(), water, block([20.0, 4.4, 80.0], [0.0, 0.0, -45.0])]).unwrap();
    for settings in bodies().iter().chain([&CharacterSettings::quake()]) {
        let mut walker = Walker::settled(&level, settings, Vec3::Y, 0.0);
        assert_eq!((walker.character.ground, walker.character.immersion), (Ground::Swimming, 3));
        walker.run(with!(FORWARD, jump = true), 300);
        assert!((walker.feet().y - 4.4).abs() < 0.01 && walker.character.immersion == 0, "{walker:?}");
    }
}

#[test]
fn it_climbs_a_ladder_rests_on_it_and_comes_down() {
    let level =
        Level::from_solids([ground(), with!(block([9.0, 5.0, 40.0], [0.0, 0.0, -21.0]), ladder = true)]).unwrap();
    for settings in bodies().iter().chain([&CharacterSettings::quake()]) {
        let mut walker = Walker::settled(&level, settings, Vec3::ZERO, 10.0);
        walker.run(FORWARD, 50);
        walker.tick(IDLE);
        assert!(walker.stride(IDLE) == Vec3::ZERO && walker.feet().y > 1.0, "{walker:?}");
        let resting = walker.character;
        walker.run(with!(IDLE, forward = -1.0), 90);
        assert!(walker.is_grounded() && walker.feet().z > 0.0, "{walker:?}");
        walker.character = resting;
        walker.run(FORWARD, 150);
        assert!((walker.feet().y - 5.0).abs() < 0.01 && walker.is_grounded(), "{walker:?}");
    }
}

#[test]
fn flying_is_stopped_by_walls_and_no_clip_is_not() {
    let (level, settings) =
        (Level::from_solids([block([50.0, 50.0, 1.0], [0.0, -9.0, -5.0])]).unwrap(), CharacterSettings::modern());
    for (mode, passes) in [(Mode::Fly, false), (Mode::NoClip, true)] {
        let mut walker = Walker::placed(&level, &settings, Vec3::ZERO, 0.0);
        walker.character.mode = mode;
        walker.run(FORWARD, 60);
        assert!((walker.feet().z < -6.0) == passes && walker.feet().y.abs() < 0.01, "{walker:?}");
    }
}

#[test]
fn the_classic_rig_climbs_twenty_units_and_no_more() {
    let settings = CharacterSettings::classic_probes();
    for (units, climbs) in [(19.9, true), (21.0, false)] {
        let level = Level::from_solids([ground(), block([9.0, units / 32.0, 60.0], [0.0, 0.0, -33.0])]).unwrap();
        let mut walker = Walker::settled(&level, &settings, Vec3::ZERO, 0.0);
        assert!((walker.character.eye(&settings).y * 32.0 - 70.0).abs() < 0.2);
        walker.run(FORWARD, 90);
        assert_eq!(walker.feet().y > 0.5, climbs, "{walker:?}");
    }
}

#[test]
fn probes_sense_what_is_round_a_body() {
    let outline = vec![vec2(-9.0, -1.0), vec2(9.0, -1.0), vec2(0.0, 9.0)];
    let terrace = Solid::new(Form::Prism { outline, height: 2.0 }, [0.0, -2.0, 0.0]);
    let level = Level::from_solids([terrace, block([1.0, 3.0, 1.0], [0.85, 0.0, 0.0])]).unwrap();
    let settings = CharacterSettings::modern();
    let (rig, eye) = (ProbeRig::fitted(&settings), Vec3::Y * (settings.eye_height + GAP));
    let sense = |ahead| rig.sense(eye, 0.1, ahead, level.solids(), Layers::PLAYER.into());
    let senses = sense(Vec3::NEG_Z * 1.5);
    let normals = [senses.ground, senses.wall, senses.ceiling].map(|hit| hit.map(|hit| hit.normal));
    assert_eq!(normals, [Some(Vec3::Y), Some(Vec3::NEG_X), None]);
    assert!(senses.ledge_ahead && !sense(Vec3::Z).ledge_ahead);
}

#[test]
fn among_random_solids_it_is_never_inside_and_never_too_fast() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let mut point = |reach: f32| Vec3::from_array([(); 3].map(|()| random.between(-reach, reach)));
        let rocks = (0..60)
            .map(|_| Solid::new(Form::Hull((0..8).map(|_| point(1.4)).collect()), point(8.0) * vec3(1.0, 0.15, 1.0)));
        let fence = (0..4).map(|side| turned(block([20.0, 30.0, 1.0], [0.0, 0.0, 9.0]), side as f32 * 90.0));
        let level = Level::from_solids(rocks.chain(fence).chain([ground()]).collect::<Vec<_>>()).unwrap();
        for settings in bodies().iter().chain([&CharacterSettings::quake()]) {
            let (mut walker, mut intent, mut walked) =
                (Walker::placed(&level, settings, Vec3::Y * 4.0, 0.0), FORWARD, 0.0);
            for tick in 0..900 {
                if tick % 30 == 0 {
                    walker.character.gaze.yaw = random.between(-180.0, 180.0);
                    (intent.jump, intent.crouch) = (random.below(3) == 0, random.below(8) == 0);
                }
                let (feet, centre, speed) =
                    (walker.feet(), walker.character.centre, walker.character.velocity.length());
                assert_eq!(walker.tick(intent).crushed, None);
                let (moved, most) = (walker.feet() - feet, (speed + settings.jump_speed + 2.0) * walker.dt + 3.0 * GAP);
                let fits = moved.with_y(0.0).length() < most && moved.y.abs() < 3.0 * most + settings.step_height;
                assert!(fits, "seed {seed}, tick {tick}: moved {moved}, {walker:?}");
                let path = level.solids().ray(centre, walker.character.centre - centre, Layers::SOLID.into());
                assert!(path == Sweep::Clear || settings.probes != Probes::Off, "seed {seed}, tick {tick}: {walker:?}");
                walked += moved.length();
            }
            assert!(walked > 10.0, "seed {seed}: only {walked} m, {walker:?}");
        }
    }
}
