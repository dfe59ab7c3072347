//! Random input with every move on, judged by parry and not by our own sweeps.

use gardariki_core::{
    level::Level,
    math::{Bounds, Random},
    scene::Source,
};
use gardariki_tests::{maps, meshes};
use parry3d::{
    math::Pose as Placement,
    query::{Ray, RayCast, intersection_test},
    shape::{SharedShape, Triangle},
};

use super::*;

const CHARACTERS: usize = 24;
const ALL_MOVES: &str = "sprint_speed: 12, jump_cut: 0.5, air_jumps: 2, dash_speed: 18, wall_slide_speed: 2,
    wall_jump_speed: 5, max_fall_speed: 15, mantle_height: 2.2, turn_speed: 600, turns_with_floor: true, layers: [],
    collides_with: [\"solid\", \"player_clip\"]";

pub fn input(random: &mut Random, id: Id) -> [Command; 2] {
    let [jump, crouch, sprint, dash] = [2, 8, 2, 6].map(|one_in| random.below(one_in) == 0);
    let way = Intent::moving(random.between(-0.2, 3.0).min(1.0), random.between(-0.5, 0.5));
    let gaze = Gaze { yaw: random.between(-180.0, 180.0), pitch: 0.0 };
    let intent = way.with_jump(jump).with_crouch(crouch).with_sprint(sprint).with_dash(dash);
    [
        Command::Intent { id, intent },
        if random.below(4) == 0 { Command::Look { id, gaze } } else { Command::Intent { id, intent } },
    ]
}

/// The part of a polygon in a box. On a triangle 60 m long, parry takes a capsule that is 6 mm off to be touching.
fn clipped(mut corners: Vec<Vec3>, within: Bounds) -> Vec<Vec3> {
    for side in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let beyond = |point: Vec3| side.dot(point) - side.dot(within.min).max(side.dot(within.max));
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let kept = edges.flat_map(|(&a, &b)| {
            let cut = (beyond(a) * beyond(b) < 0.0).then(|| a.lerp(b, beyond(a) / (beyond(a) - beyond(b))));
            (beyond(a) <= 0.0).then_some(a).into_iter().chain(cut)
        });
        corners = kept.collect();
    }
    corners
}

/// Whether a hull, shrunk by 2 mm, ends across a face of the level, or its centre crossed one on the way.
fn crosses(level: &Level, shape: Shape, [from, to]: [Vec3; 2]) -> bool {
    let hull = match shape {
        Shape::Capsule { radius, half_height } => SharedShape::capsule_y(half_height - radius, radius - 0.002),
        Shape::Tilted { radius, axis } => SharedShape::capsule(-axis, axis, radius - 0.002),
        _ => SharedShape::cuboid(shape.half().x - 0.002, shape.half().y - 0.002, shape.half().z - 0.002),
    };
    let (reach, path, mut crossed) =
        (Bounds::of([from, to]).grown(shape.half()), Ray::new(from - to, to - from), false);
    let mut judge = |corners: [Vec3; 3]| {
        let near = clipped(corners.map(|corner| corner - to).to_vec(), reach.shifted(-to).grown(Vec3::splat(0.1)));
        for index in 2..near.len() {
            let triangle = Triangle::new(near[0], near[index - 1], near[index]);
            let touches = || intersection_test(&Placement::IDENTITY, &*hull, &Placement::IDENTITY, &triangle).unwrap();
            crossed |= triangle.area() > 1e-6
                && (touches().intersecting || (from != to && triangle.intersects_local_ray(&path, 1.0)));
        }
    };
    level.solids().convexes_near(reach, Layers::PLAYER, |solid| {
        for (_, corners) in solid.convex.faces() {
            corners[1..].windows(2).for_each(|edge| judge([corners[0], edge[0], edge[1]]));
        }
    });
    level
        .solids()
        .meshes_near(reach, Layers::PLAYER, |_, mesh| mesh.placed.triangles_near(reach, |_, corners| judge(corners)));
    crossed
}

/// Boxes and capsules, careful ones, ones in a plane, and ones with any up. Gives the moves that were made.
fn run_about(stage: &Stage, character_ticks: usize) -> Vec<Move> {
    let (mut simulation, mut random, mut made) = (Simulation::new(stage), Random::new(17), Vec::new());
    let kinds = [
        "hull: Box",
        "hull: Capsule",
        "hull: Capsule",
        "hull: Capsule, stops_at_ledges: true",
        "plane_normal: (1, 0, 2)",
    ];
    let add = |kind: &str| format!("AddCharacter(settings: ({kind}, {ALL_MOVES}))").parse::<Command>().unwrap();
    let ids: Vec<_> = (0..CHARACTERS).map(|index| simulation.apply(&add(kinds[index % 5])).unwrap().unwrap()).collect();
    let mut was_free = [false; CHARACTERS];
    for tick in 0..character_ticks / CHARACTERS {
        let mut commands = Vec::new();
        for (index, &id) in ids.iter().enumerate() {
            let vector = Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0)));
            match random.below(600) {
                0..50 => commands.extend(input(&mut random, id)),
                50..53 => commands.push(Command::Drive { id, drive: Drive::by(vector * 0.3) }),
                53..58 if index % 5 == 2 => commands
                    .push(Command::OwnGravity { id, gravity: Some(Gravity::Along(vector.x, vector.y, vector.z)) }),
                58 if vector.x > 0.7 => commands.push(Command::NextSpawn { id }),
                _ => {}
            }
        }
        let before: Vec<Character> = ids.iter().map(|&id| simulation.get(id).unwrap()).collect();
        simulation.step(&commands);
        for (index, &id) in ids.iter().enumerate() {
            let (now, settings) =
                (simulation.get::<Character>(id).unwrap(), simulation.get::<Arc<CharacterSettings>>(id).unwrap());
            let placed = [Event::Teleported { id }, Event::Respawned { id }]
                .iter()
                .any(|event| simulation.events().contains(event));
            // Turning over moves the centre within the hull.
            let jumped = placed || now.up().dot(before[index].up()) < 0.9;
            let from = if jumped { now.centre } else { before[index].centre };
            let is_free = !crosses(stage.level(), now.shape(&settings), [from, now.centre]);
            // A spawn point may have no room.
            assert!(
                is_free || placed || !was_free[index],
                "{}, tick {tick}: {:?} became {now:?}",
                stage.name(),
                before[index]
            );
            was_free[index] = is_free;
        }
        made.extend(simulation.events().iter().filter_map(|event| match *event {
            Event::MoveBegan { kind, .. } => Some(kind),
            _ => None,
        }));
    }
    assert!(was_free.iter().filter(|&&free| free).count() > CHARACTERS * 3 / 4, "{}", stage.name());
    made
}

#[test]
fn no_move_puts_a_hull_in_a_solid_of_the_built_in_scenes() {
    let scenes = gardariki_scenes::ALL.iter().filter(|(name, _)| ["parkour", "planet", "terrain"].contains(name));
    let made: Vec<_> = scenes.flat_map(|(_, text)| run_about(&stage(text), 8000)).collect();
    for kind in [Move::Sprint, Move::ShortJump, Move::AirJump, Move::Dash, Move::WallJump, Move::Mantle] {
        assert!(made.contains(&kind), "{kind:?}");
    }
}

/// `$TICKS` character ticks are shared among the levels in the folder `$LEVELS` and the maps that `$MAPS` names.
#[test]
#[ignore = "needs the OpenArena maps"]
fn no_move_puts_a_hull_in_a_solid_of_real_levels() {
    let open = |(path, scale)| {
        let mut source = Source::new(path, None);
        source.scale = Some(scale);
        source.open(&[]).unwrap()
    };
    let stages: Vec<_> = meshes::chosen()
        .into_iter()
        .map(open)
        .chain(maps::chosen(&["oa_dm1", "am_thornish"]).iter().map(|map| maps::stage(map)))
        .collect();
    let ticks = std::env::var("TICKS").map_or(50_000, |ticks| ticks.parse().unwrap()) / stages.len();
    for stage in &stages {
        let made = run_about(stage, ticks + CHARACTERS);
        let mantles = made.iter().filter(|&&kind| kind == Move::Mantle).count();
        println!("{}: {ticks} character ticks, {} moves, {mantles} of them mantles", stage.name(), made.len());
    }
}
