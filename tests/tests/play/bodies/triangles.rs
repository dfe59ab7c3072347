//! Characters on meshes: getting out of them, keeping their footing, and Jolt's judgement.

use std::process::Command;

use gardariki_core::{
    bodies::{Character, CharacterSettings, Ground, Hull, Intent, move_character},
    collision::{Layers, Query, Sweep},
    glam::{Quat, Vec3, vec3},
    level::{Form, Level, Solid},
    math::{Gaze, Random},
    scene::Source,
};
use gardariki_tests::{
    binary,
    maps::{json_lines, output_of},
    meshes::{self, MeshLevel, referee},
};

const TICK: f32 = 1.0 / 60.0;

/// One mesh of these quads, turned left.
fn level_of(quads: &[[[f32; 3]; 4]], turn: Quat) -> Level {
    let vertices = quads.as_flattened().iter().map(|&corner| turn * Vec3::from(corner)).collect();
    let triangles =
        (0..quads.len() as u32).flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| 4 * quad + at)));
    Level::from_solids([Solid::new(Form::Mesh { vertices, triangles: triangles.collect() }, Vec3::ZERO)]).unwrap()
}

fn floor(half: f32) -> [[f32; 3]; 4] {
    [[-half, 0.0, -half], [-half, 0.0, half], [half, 0.0, half], [half, 0.0, -half]]
}

fn hulls() -> [CharacterSettings; 2] {
    let (mut cuboid, capsule) = (CharacterSettings::modern(), CharacterSettings::modern());
    cuboid.hull = Hull::Box;
    [capsule, cuboid]
}

fn headings() -> impl Iterator<Item = Quat> {
    (0..12).map(|step| Quat::from_rotation_y(step as f32 * 0.53))
}

fn settled(level: &Level, settings: &CharacterSettings, feet: Vec3) -> Character {
    let mut character = Character::standing(feet, settings);
    (0..40).for_each(|_| _ = move_character(&mut character, settings, &Intent::default(), level.solids(), TICK));
    character
}

#[test]
fn one_who_is_sunk_beside_a_wall_comes_up_inside_the_room() {
    let room = [floor(4.0), [[-4.0, 0.0, -4.0], [-4.0, 0.0, 4.0], [-4.0, 3.0, 4.0], [-4.0, 3.0, -4.0]]];
    for (turn, settings) in headings().flat_map(|turn| hulls().map(|settings| (turn, settings))) {
        for (depth, from_wall) in [(0.85, 0.45), (0.7, 0.1), (0.4, 0.25), (0.1, 0.05)] {
            let character = settled(&level_of(&room, turn), &settings, turn * vec3(from_wall - 4.0, -depth, 0.7));
            let feet = turn.inverse() * character.feet(&settings);
            assert!(feet.x > -3.71 && feet.y.abs() < 0.01, "{:?} from {depth} m down is at {feet}", settings.hull);
        }
    }
}

#[test]
fn one_who_is_put_in_a_sharp_corner_stays_inside_it() {
    for (turn, spread) in headings().zip([0.2, 0.25, 0.35, 0.6].into_iter().cycle()) {
        let wall = |side: f32| [[0.0, 0.0, 0.0], [0.0, 3.0, 0.0], [8.0 * side, 3.0, 8.0], [8.0 * side, 0.0, 8.0]];
        let (level, settings) =
            (level_of(&[floor(9.0), wall(spread), wall(-spread)], turn), CharacterSettings::modern());
        let feet = turn.inverse() * settled(&level, &settings, turn * vec3(0.0, 0.01, 0.4)).feet(&settings);
        assert!(feet.x.abs() + 0.3 < feet.z * spread && feet.y.abs() < 0.01, "between slopes of {spread}: {feet}");
    }
}

/// Walks at random and without jumping. Counts the times that it left the ground for a moment and went nowhere, and the
/// ticks in which it was not on the ground.
fn wander(level: &Level, settings: &CharacterSettings, feet: Vec3, ticks: usize, random: &mut Random) -> [usize; 2] {
    let (mut character, mut intent) = (settled(level, settings, feet), Intent::default());
    let (mut flickers, mut off_ground, mut left) = (0, 0, None::<(usize, Vec3)>);
    for tick in 0..ticks {
        if tick % 45 == 0 {
            character.look(Gaze { yaw: random.between(-180.0, 180.0), pitch: 0.0 });
            intent = Intent::moving([0.0, 0.3, 1.0, 1.0][random.below(4)], 0.0);
        }
        let before = character;
        move_character(&mut character, settings, &intent, level.solids(), TICK);
        let (shape, filter) = (character.shape(settings), Layers::PLAYER.into());
        assert_eq!(level.solids().overlap(shape, character.centre, filter), None, "{before:?}");
        if character.ground != Ground::Ground {
            off_ground += 1;
            let over_a_drop = level.solids().sweep(shape, character.centre, Vec3::NEG_Y * 0.4, filter) == Sweep::Clear;
            left = left.or((before.ground == Ground::Ground && !over_a_drop).then_some((tick, before.centre)));
        } else if let Some((when, from)) = left.take() {
            flickers += usize::from(tick - when <= 6 && character.centre.distance(from) < 0.1);
        }
    }
    [flickers, off_ground]
}

#[test]
fn skirtings_never_lift_a_walker_off_the_floor() {
    let mut random = Random::new(1);
    for (turn, settings) in headings().flat_map(|turn| hulls().map(|settings| (turn, settings))) {
        // A lopsided room. Each wall has an upright kerb, then a steep bevel, and then leans a little.
        let plan = [0.0_f32, 1.1, 2.0, 3.3, 4.0, 5.2].map(|angle| (angle.sin(), angle.cos(), random.between(1.2, 2.2)));
        let (kerb, rise, run) = (random.between(0.02, 0.15), random.between(0.2, 0.3), random.between(0.05, 0.18));
        let profile = [(0.0, 0.0), (0.0, kerb), (run, kerb + rise), (run + random.between(-0.1, 0.1), 3.0)];
        let at = |corner: usize, (out, up): (f32, f32)| {
            let (sin, cos, reach) = plan[corner % 6];
            [sin * (reach + out), up, cos * (reach + out)]
        };
        let strips = (0..6).flat_map(|side| profile.windows(2).map(move |pair| (side, pair[0], pair[1])));
        let quads: Vec<_> = strips
            .map(|(side, low, high)| [at(side, low), at(side + 1, low), at(side + 1, high), at(side, high)])
            .chain([floor(3.0)])
            .collect();
        assert_eq!(
            wander(&level_of(&quads, turn), &settings, Vec3::ZERO, 3000, &mut random),
            [0, 0],
            "{:?}",
            settings.hull
        );
    }
}

/// Meshes from OpenArena's maps, or those of `$LEVELS`.
fn judged(folder: &tempfile::TempDir) -> Vec<MeshLevel> {
    let own = || ["oa_dm1", "oa_dm4", "am_thornish"].map(|map| meshes::drawn(folder.path(), map)).into();
    Some(meshes::chosen()).filter(|levels| !levels.is_empty()).unwrap_or_else(own)
}

#[test]
#[ignore = "needs the OpenArena maps, Jolt and trimesh"]
fn sweeps_agree_with_jolt() {
    let folder = tempfile::tempdir().unwrap();
    for level in judged(&folder) {
        for counts in json_lines(&referee("compare", &level, &[], b"")) {
            println!("{level:?} {counts}");
            assert!(counts["through"] == 0 && counts["early"] == 0 && counts["hits"].as_u64() > Some(200), "{level:?}");
        }
    }
}

#[test]
#[ignore = "needs the OpenArena maps, Jolt and trimesh"]
fn wanderers_and_their_cameras_are_never_in_a_triangle_and_never_flicker() {
    let folder = tempfile::tempdir().unwrap();
    for level in judged(&folder) {
        let scene = folder.path().join("scene.ron");
        std::fs::write(&scene, referee("scene", &level, &[], b"")).unwrap();
        let mut run = Command::new(binary("gardariki"));
        run.arg("run").arg(&scene).args(["--wander", "50", "--chase", "--trace"]);
        let counts = json_lines(&referee("audit", &level, &[], output_of(&mut run, b"").as_bytes())).remove(0);

        let (stage, mut random) = (Source::new(&scene, None).open(&[]).unwrap(), Random::new(2));
        let walk = |feet| wander(stage.level(), &CharacterSettings::modern(), feet, 800, &mut random)[0];
        let flickers: usize = stage.spawns().iter().map(|spawn| spawn.at).map(walk).sum();
        println!("{level:?} {counts}, and {flickers} flickers in {} ticks", 800 * stage.spawns().len());
        assert!(counts["inside"] == 0 && counts["tunnelled"] == 0 && counts["clipped"] == 0, "{level:?}");
        assert!(counts["metres_walked"].as_u64() > Some(500) && flickers == 0, "{level:?}");
    }
}
