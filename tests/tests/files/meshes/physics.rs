//! Colliders and triggers from glTF's physics extensions.

use gardariki_core::{
    collision::{Layers, Query},
    glam::{Vec3, vec3},
    level::Level,
    view::Visuals,
};
use serde_json::{Value, json};

use super::{fixture::*, probe::*};

const OMI: [&str; 2] = ["OMI_physics_shape", "OMI_physics_body"];
const KHR: [&str; 2] = ["KHR_implicit_shapes", "KHR_physics_rigid_bodies"];

/// A floor at -9 m, a cube as mesh 1 that is not placed, and one shape.
fn yard([shapes, bodies]: [&str; 2], shape: Value) -> Gltf {
    let mut file = Gltf::of(&grid(60.0, 1, |_, _| -9.0));
    file.mesh(&cube(), None);
    file.json["extensions"] = json!({shapes: {"shapes": [shape]}});
    file.json["extensionsRequired"] = json!([shapes, bodies]);
    file
}

fn is_filled(level: &Level, at: Vec3) -> bool {
    level.solids().contents(at, Layers::ALL) == Layers::SOLID
}

#[test]
fn every_shape_has_its_size() {
    // Its top, how far it reaches along X, and whether it is filled.
    let cases = [
        (OMI, "box", json!({"size": [2.0, 4.0, 6.0]}), 2.0, 1.0, true),
        (OMI, "box", json!(null), 0.5, 0.5, true),
        (OMI, "sphere", json!({"radius": 2}), 2.0, 2.0, true),
        (OMI, "capsule", json!({"radius": 0.4, "height": 3}), 1.5, 0.4, true),
        (OMI, "capsule", json!({"radiusTop": 0.4, "radiusBottom": 0.8, "height": 3}), 1.9, 0.8, true),
        (OMI, "capsule", json!({}), 1.0, 0.5, true),
        (OMI, "cylinder", json!({"radius": 0.7, "height": 3}), 1.5, 0.7, true),
        (OMI, "convex", json!({"mesh": 1}), 1.0, 1.0, true),
        (OMI, "trimesh", json!({"mesh": 1.0}), 1.0, 1.0, false),
        (KHR, "box", json!({"size": [400, 0.2, 400]}), 0.1, 200.0, true),
        (KHR, "capsule", json!({}), 0.5, 0.25, true),
        (KHR, "cylinder", json!({"radiusTop": 0, "radiusBottom": 3, "height": 2}), 1.0, 3.0, true),
        (KHR, "plane", json!({"sizeX": 4}), 0.0, 2.0, false),
    ];
    for (names, kind, sizes, top, reach, fills) in cases {
        let collider = if names == OMI { json!({"shape": 0}) } else { json!({"geometry": {"shape": 0}}) };
        let mut file = yard(names, json!({"type": kind, kind: sizes}));
        file.node(json!({"translation": [5, 0, 0], "extensions": {names[1]: {"collider": collider}}}));
        let level = level(file.glb());
        let meets = |x: f32| height(&level, 5.0 + x, 0.0).is_some_and(|height| height > -9.0);
        let found =
            (height(&level, 5.0, 0.0), meets(reach - 0.02), meets(reach + 0.02), is_filled(&level, Vec3::X * 5.0));
        assert_eq!(found, (Some(top), true, false, fills), "{kind} {sizes}");
    }
}

#[test]
fn a_collider_stands_in_for_the_meshes_of_its_body_unless_it_cannot_be_read() {
    for (shape, top, warnings) in [(json!({"type": "box"}), 0.5, 0), (json!({"type": "", "": {}}), 1.0, 1)] {
        let mut file = yard(OMI, shape);
        let collider =
            file.add("nodes", json!({"scale": [1, 1, 9], "extensions": {OMI[1]: {"collider": {"shape": 0}}}}));
        let looks = file.add("nodes", json!({"mesh": 1}));
        file.node(json!({"children": [looks, collider], "extensions": {OMI[1]: {"motion": {"type": "static"}}}}));
        let stage = stage("(solids: [(shape: File(\"a.glb\"))])", &[("a.glb", file.glb())]).unwrap();
        assert_eq!((height(stage.level(), 0.0, 0.0), stage.level().warnings().len()), (Some(top), warnings));
        let visuals = Visuals::load(&stage, &|_, _| ());
        let drawn = visuals.vertices().iter().map(|vertex| vertex.position).filter(|at| at.y > -9.0);
        assert_eq!(drawn.map(|at| at.z).reduce(f32::max), Some(1.0));
    }
}

#[test]
fn each_instance_of_a_body_has_its_collider() {
    let mut file = yard(KHR, json!({"type": "box"}));
    let places = file.accessor(&floats(&[3.0, 0.0, 0.0, 6.0, 0.0, 0.0]), FLOAT, "VEC3", 2);
    let extensions = json!({
        KHR[1]: {"collider": {"geometry": {"shape": 0}}},
        "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}},
    });
    file.node(json!({"mesh": 1, "extensions": extensions}));
    let level = level(file.glb());
    assert_eq!([0.0, 3.0, 6.0].map(|x| height(&level, x, 0.0).unwrap()), [-9.0, 0.5, 0.5]);
}

#[test]
fn a_collider_may_be_the_meshes_of_another_node() {
    for is_convex in [false, true] {
        let mut file = yard(KHR, json!({}));
        let child = file.add("nodes", json!({"mesh": 1, "translation": [6, 0, 0]}));
        let source = file.add("nodes", json!({"mesh": 1, "children": [child]}));
        let collider = json!({"collider": {"geometry": {"node": source, "convexHull": is_convex}}});
        file.node(json!({"translation": [0, 2, 0], "extensions": {KHR[1]: collider}}));
        let level = level(file.glb());
        let between = if is_convex { 3.0 } else { -9.0 };
        assert_eq!([0.0, 3.0, 6.0].map(|x| height(&level, x, 0.0).unwrap()), [3.0, between, 3.0]);
    }
}

#[test]
fn an_area_is_a_trigger_or_the_liquid_that_it_is_marked_as() {
    for (name, entered, contents) in [("Exit", 1, Layers::NONE), ("Pond-water", 0, Layers::WATER)] {
        let mut file = yard(OMI, json!({"type": "box", "box": {"size": [4, 4, 4]}}));
        let shape = file.add("nodes", json!({"extensions": {OMI[1]: {"trigger": {"shape": 0}}}}));
        let area = json!({OMI[1]: {"trigger": {"nodes": [shape]}}});
        file.node(json!({"name": name, "translation": [0, -9, -5], "children": [shape], "extensions": area}));
        file.node(json!({"name": "Spawn", "translation": [0, -9, 0]}));
        let stage = stage("(solids: [(shape: File(\"a.glb\"))])", &[("a.glb", file.glb())]).unwrap();
        assert_eq!(stage.level().solids().contents(vec3(0.0, -8.0, -5.0), Layers::ALL), contents);
        assert_eq!(triggers_entered(&stage), entered);
    }
}
