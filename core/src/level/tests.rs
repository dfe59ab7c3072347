use glam::{Vec2, vec2, vec3};

use super::*;
use crate::{
    collision::{GAP, Layers, Query, SolidId, Sweep},
    formats::bsp::builder::MapBuilder,
    math::Random,
};

fn alone(shape: Form) -> Level {
    Level::from_solids([Solid::new(shape, Vec3::ZERO)]).unwrap()
}

/// The height of the top surface at a spot.
fn height(level: &Level, x: f32, z: f32) -> Option<f32> {
    let Sweep::Hit(hit) = level.solids().ray(vec3(x, 10.0, z), Vec3::NEG_Y * 20.0, Layers::SOLID.into()) else {
        return None;
    };
    Some(((10.0 - 20.0 * hit.fraction - GAP / hit.normal.y) * 100.0).round() / 100.0)
}

fn hill() -> Form {
    Form::Curve([-2.0, 0.0, 2.0].map(|z| vec![vec3(-2.0, 0.0, z), vec3(0.0, 2.0, z), vec3(2.0, 0.0, z)]).to_vec())
}

#[test]
fn each_form_has_the_shape_it_says() {
    assert_eq!(height(&alone(Form::Box(2.0, 3.0, 4.0)), 0.9, 1.9), Some(3.0));
    assert_eq!(height(&alone(Form::Ramp(2.0, 2.0, 4.0)), 0.0, -1.0), Some(1.5));
    let stairs = alone(Form::Stairs { size: vec3(2.0, 1.0, 5.0), steps: None });
    assert_eq!([2.0, 0.0, -2.0].map(|z| height(&stairs, 0.0, z)), [0.2, 0.6, 1.0].map(Some));
    let cylinder = alone(Form::Cylinder { radius: 1.0, height: 2.0, top_radius: None, sides: 16 });
    assert_eq!([0.65, 0.75].map(|x| height(&cylinder, x, x)), [Some(2.0), None]);
    let outline = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)].map(|(x, z)| vec2(x as f32, z as f32)).to_vec();
    let prism = alone(Form::Prism { outline, height: 1.0 });
    assert_eq!([0.5, 1.5].map(|x| height(&prism, x, 1.5)), [Some(1.0), None]);
    assert_eq!(height(&alone(hill()), 0.0, 0.3), Some(1.0));

    let arch = alone(Form::Arch { size: vec3(4.0, 4.0, 1.0), opening: Some(vec2(2.0, 3.0)), segments: 16 });
    let filled = |x, y| arch.solids().contents(vec3(x, y, 0.0), Layers::ALL) == Layers::SOLID;
    assert_eq!([(0.1, 2.9), (0.1, 3.1), (0.9, 1.0), (0.9, 2.9)].map(|(x, y)| filled(x, y)), [false, true, false, true]);
}

#[test]
fn a_senseless_solid_is_named_with_its_cause() {
    let cases = [
        (Form::Box(1.0, -2.0, 1.0), "the height is -2"),
        (Form::Ramp(f32::NAN, 1.0, 1.0), "the width is NaN"),
        (Form::Hull(vec![Vec3::ZERO, Vec3::X, Vec3::Y]), "no volume"),
        (Form::Prism { outline: vec![Vec2::ZERO; 3], height: 1.0 }, "no area"),
        (Form::Curve(vec![vec![Vec3::ZERO; 2]; 3]), "3, 5, 7"),
        (Form::Mesh { vertices: vec![Vec3::ZERO], triangles: vec![[0, 0, 1]] }, "names vertex 1"),
        (Form::Stairs { size: Vec3::ONE, steps: Some(u32::MAX) }, "from 1 to 256"),
    ];
    for (shape, cause) in cases {
        let error = Level::from_solids([Solid::default(), Solid::new(shape, Vec3::ZERO)]).unwrap_err().to_string();
        assert!(error.starts_with("solid 2: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn the_tree_parts_the_solids_and_finds_the_leaf_of_a_point() {
    let mut random = Random::new(1);
    let mut solids = vec![Solid::new(Form::Box(100.0, 1.0, 100.0), -Vec3::Y), Solid::new(hill(), Vec3::ZERO)];
    for _ in 0..400 {
        let at = vec3(random.between(-45.0, 45.0), 0.0, random.between(-45.0, 45.0));
        solids.push(Solid { yaw: random.between(0.0, 90.0), ..Solid::new(Form::Ramp(2.0, 3.0, 1.5), at) });
    }
    let level = Level::from_solids(solids).unwrap();
    assert!(level.leaves().len() > 400 / 5);
    for _ in 0..5000 {
        let from = vec3(random.between(-45.0, 45.0), random.between(0.0, 3.0), random.between(-45.0, 45.0));
        assert!(level.leaves()[level.leaf_at(from)].bounds.grown(Vec3::splat(1e-3)).contains(from));
    }
}

#[test]
fn a_map_gives_brushes_curves_models_and_spawns() {
    let mut map = MapBuilder::new();
    let (stone, pool) = (map.shader("stone", 0x2, 0x1), map.shader("pool", 0, 0x2000_0020));
    map.cuboid([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0], stone);
    map.cuboid([5.0, 0.0, 5.0], [7.0, 1.0, 7.0], pool);
    let Form::Curve(rows) = hill() else { unreachable!() };
    map.patch(&rows.concat(), 3, stone);
    map.model();
    map.cuboid([4.0, 0.0, -1.0], [5.0, 3.0, 1.0], stone);
    map.entity(&[("classname", "team_CTF_redspawn"), ("origin", "0 0 64")]);
    map.entity(&[("classname", "info_player_start"), ("origin", "128 -64 47"), ("angle", "180")]);
    let level = Level::from_map(map.build()).unwrap();

    assert_eq!([0.0, 4.5].map(|x| height(&level, x, 0.3)), [Some(1.0), Some(0.0)]);
    assert_eq!(level.solids().contents(vec3(6.0, 0.5, 6.0), Layers::ALL), Layers::WATER);
    assert_eq!(level.models()[1].bounds().max, vec3(5.0, 3.0, 1.0));
    assert_eq!(level.spawns(), [Spawn { at: vec3(4.0, 1.0, 2.0), yaw: 90.0 }]);
    let Sweep::Hit(hit) = level.solids().ray(vec3(0.1, 5.0, 0.1), Vec3::NEG_Y * 9.0, Layers::SOLID.into()) else {
        panic!()
    };
    assert_eq!((hit.solid, hit.surface.0), (SolidId::Curve(0), 0x2));
}

#[test]
fn with_no_spawn_a_free_floor_serves() {
    let slab = |y: f32| Solid::new(Form::Box(20.0, 1.0, 20.0), Vec3::Y * y);
    let level = Level::from_solids([slab(4.0), slab(-1.0), Solid::new(Form::Box(2.0, 4.0, 2.0), Vec3::ZERO)]).unwrap();
    let at = level.spawns()[0].at;
    assert!(at.y < 0.02 && at.abs().max_element() > 1.5, "{at}");
}
