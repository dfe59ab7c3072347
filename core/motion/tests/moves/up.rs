use std::sync::Arc;

use gardariki_motion::glam::Affine3A;

use super::*;

/// A ball of triangles about the origin.
pub fn planet(radius: f32) -> StaticSet {
    let point = |n: u32| Gaze { yaw: (n % 48) as f32 * 7.5, pitch: (n / 48) as f32 * 7.5 - 90.0 }.forward() * radius;
    let quad = |n: u32| [n, n / 48 * 48 + (n + 1) % 48].map(|corner| [corner, corner + 48]);
    let triangles: Vec<_> = (0..24 * 48).map(quad).flat_map(|[[a, c], [b, d]]| [[a, b, d], [a, d, c]]).collect();
    let mesh = Mesh::new(&(0..25 * 48).map(point).collect::<Vec<_>>(), &triangles).unwrap();
    let placed = PlacedMesh::new(Arc::new(mesh), Affine3A::IDENTITY).unwrap();
    StaticSet::with_meshes(vec![], vec![StaticMesh::new(SolidId::Host(0), Layers::SOLID, placed)])
}

#[test]
fn it_walks_round_a_planet_over_both_poles_and_keeps_its_heading() {
    let (world, settings) = (planet(10.0), CharacterSettings::modern());
    for yaw in [0.0, 3.0, 45.0] {
        let mut character = Character::standing([0.0, 10.0, 0.0], &settings);
        character.look(Gaze { yaw, pitch: 0.0 });
        let (side, mut lowest) = (character.gaze.right(), f32::MAX);
        for tick in 0..775 {
            let facing = character.facing();
            assert!(character.set_up(-Gravity::Towards(0.0, 0.0, 0.0).down_at(character.centre), &settings, &world));
            move_character(&mut character, &settings, &FORWARD, &world, 1.0 / 60.0);
            assert!(tick < 5 || character.ground == Ground::Ground, "tick {tick}: {:?}", character.ground);
            assert!(character.facing().dot(facing) > 0.9995 && character.centre.dot(side).abs() < 0.3, "tick {tick}");
            lowest = lowest.min(character.centre.y);
        }
        assert!(lowest < -10.7 && character.centre.y > 10.5, "{lowest}, {}", character.centre);
    }
}

#[test]
fn it_turns_only_as_far_as_there_is_room() {
    let walls = [block([-2.0, 0.0, -9.0], [-0.45, 9.0, 9.0]), block([0.45, 0.0, -9.0], [0.46, 9.0, 9.0]), ground()];
    let (world, settings) = (set(walls.map(|wall| (wall, Layers::SOLID))), CharacterSettings::modern());
    let mut character = Character::standing([0.0; 3], &settings);
    for _ in 0..60 {
        assert!(!character.set_up(Vec3::NEG_X, &settings, &world));
        move_character(&mut character, &settings, &IDLE, &world, 1.0 / 60.0);
        assert_eq!(world.overlap(character.shape(&settings), character.centre, Layers::SOLID.into()), None);
        assert!(character.centre.x.abs() < 0.16);
    }
    assert!(character.set_up(Vec3::Z, &settings, &world) && character.up().abs_diff_eq(Vec3::Z, 1e-5));
}

#[test]
fn turned_over_it_keeps_its_heading_and_stands_on_the_ceiling() {
    let room = [ground(), block([-9.0, 4.0, -9.0], [9.0, 5.0, 9.0])];
    let (world, settings) = (set(room.map(|solid| (solid, Layers::SOLID))), CharacterSettings::modern());
    let mut character = Character::standing([0.0; 3], &settings);
    character.look(Gaze { yaw: 70.0, pitch: 0.0 });
    let facing = character.facing();
    for (up, height) in [(Vec3::NEG_Y, 4.0), (Vec3::Y, 0.0)] {
        assert!(character.set_up(up, &settings, &world) && character.facing().abs_diff_eq(facing, 1e-5));
        (0..60).for_each(|_| _ = move_character(&mut character, &settings, &IDLE, &world, 1.0 / 60.0));
        assert!(character.feet(&settings).abs_diff_eq(Vec3::Y * height, 0.01) && character.ground == Ground::Ground);
    }
    assert_eq!(character.orientation(), Quat::IDENTITY);
    assert!(!character.set_up(Vec3::X, &CharacterSettings::quake(), &world) && character.up() == Vec3::Y);
}

#[test]
fn made_a_probe_rig_while_it_lies_on_a_mesh_it_stands_up_on_it() {
    let (world, capsule) = (planet(10.0), CharacterSettings::modern());
    let rig = with!(capsule.clone(), probes = Probes::Fitted);
    for up in [Vec3::X, vec3(0.5, 0.8, 0.0)] {
        let mut character = Character::default();
        character.place(Vec3::ZERO, up, &capsule);
        character.centre = Vec3::Y * (10.31 + 0.6 * character.up().y);
        (0..60).for_each(|_| _ = move_character(&mut character, &rig, &IDLE, &world, 1.0 / 60.0));
        near(character.feet(&rig).y, 10.0, 0.02);
    }
}

#[test]
fn a_probe_rig_that_straddles_a_mesh_does_not_crouch_through_it() {
    let (world, rig) = (planet(10.0), with!(CharacterSettings::modern(), probes = Probes::Fitted));
    let mut character = Character::standing([0.0, 9.25, 0.0], &rig);
    for tick in 0..60 {
        move_character(&mut character, &rig, &IDLE.with_crouch(true), &world, 1.0 / 60.0);
        assert!(character.centre.length() > 9.95, "tick {tick}: {}", character.centre);
    }
}
