//! Skins and shape keys, in their resting pose.

use gardariki_core::glam::{Mat4, Vec3};
use serde_json::json;

use super::{fixture::*, probe::*};

/// A square with a shape key that lifts it by 2 m.
fn keyed() -> Gltf {
    let mut file = Gltf::of(&square(2.0));
    let lift = file.accessor(&floats(&[0.0, 2.0, 0.0].repeat(4)), FLOAT, "VEC3", 4);
    file.primitive()["targets"] = json!([{"POSITION": lift}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file
}

#[test]
fn shape_keys_take_the_weights_of_their_node_or_else_their_mesh() {
    let mut file = keyed();
    file.node(json!({"mesh": 0, "translation": [5, 0, 0], "weights": [2]}));
    let level = level(file.glb());
    assert_eq!([0.0, 5.0].map(|x| height(&level, x, 0.0)), [Some(1.0), Some(4.0)]);
}

#[test]
fn joints_place_a_skinned_mesh_after_its_shape_keys_and_its_node_does_not() {
    let mut file = keyed();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor(&[0, 1, 9, 9].repeat(4), 5121, "VEC4", 4).into();
    let weights = floats(&[0.75, 0.25, 0.0, 0.0].repeat(4));
    file.primitive()["attributes"]["WEIGHTS_0"] = file.accessor(&weights, FLOAT, "VEC4", 4).into();
    let unbind = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|matrix| matrix.to_cols_array());
    let unbind = file.accessor(&floats(unbind.as_flattened()), FLOAT, "MAT4", 2);
    let tip = file.add("nodes", json!({"translation": [1, 4, 0]}));
    let base = file.node(json!({"translation": [5, 0, 0], "scale": [1, 3, 1], "children": [tip]}));
    file.add("skins", json!({"joints": [base, tip], "inverseBindMatrices": unbind}));
    file.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [5, 0, 0]});
    let level = level(file.glb());
    assert_eq!([4.1, 5.9, 10.0].map(|x| height(&level, x, 0.0)), [Some(6.0), Some(6.0), None]);

    file.json["skins"][0]["joints"] = json!([base]);
    refused(file.glb(), "mesh 0: it names joint 1, but there are 1");
}
