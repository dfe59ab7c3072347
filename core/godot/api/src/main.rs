//! Prints the description of Godot 4.3's API with only the classes that the add-on uses.
//!
//! The `godot` crate binds either a few classes, none of them for physics, or all 900 that its description has.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

/// What the `godot` crate's own code names.
const ITS: &str = "ClassDB EditorPlugin Engine FileAccess MultiplayerAPI MultiplayerPeer Node2D OS PackedScene \
    ResourceLoader ResourceSaver SceneTree SceneTreeTimer ScriptExtension ScriptLanguage";
/// What ours does. A class brings its ancestors.
const OURS: &str = "BoxShape3D Camera3D CapsuleShape3D CharacterBody3D ConcavePolygonShape3D KinematicCollision3D \
    PhysicsDirectSpaceState3D PhysicsRayQueryParameters3D PhysicsServer3D PhysicsShapeQueryParameters3D \
    ProjectSettings Skeleton3D SkeletonModifier3D StaticBody3D Window World3D";

fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap_or_default()
}

/// Whether a method or a signal has one of these classes in a type, as `enum::Mesh.ArrayType` has `Mesh`.
fn mentions(item: &Value, classes: &HashSet<String>) -> bool {
    let values = item["arguments"].as_array().into_iter().flatten().chain([&item["return_value"]]);
    let types = values.filter_map(|value| value["type"].as_str());
    types.flat_map(|text| text.split([':', '.', ',', ' ', '*'])).any(|word| classes.contains(word))
}

fn retain(list: Option<&mut Value>, keep: impl Fn(&Value) -> bool) {
    list.and_then(Value::as_array_mut).into_iter().for_each(|list| list.retain(&keep));
}

fn main() -> serde_json::Result<()> {
    let mut api: Value = serde_json::from_str(&gdextension_api::version_4_3::load_extension_api_json())?;
    let classes = api["classes"].as_array().into_iter().flatten();
    let parents: HashMap<_, _> = classes.map(|class| (name(class), class["inherits"].as_str())).collect();
    let wanted = ITS.split_whitespace().chain(OURS.split_whitespace());
    let kept: HashSet<_> = wanted.flat_map(|own| std::iter::successors(Some(own), |class| parents[class])).collect();
    let mut dropped: HashSet<_> = parents.keys().filter(|class| !kept.contains(*class)).map(|&it| it.into()).collect();
    // These hold enums of the text server.
    dropped.extend(["CaretInfo".to_owned()]);

    for list in ["classes", "singletons", "native_structures"] {
        retain(api.get_mut(list), |item| !dropped.contains(name(item)));
    }
    for class in api["classes"].as_array_mut().into_iter().flatten() {
        for list in ["methods", "signals"] {
            retain(class.get_mut(list), |item| !mentions(item, &dropped));
        }
    }
    println!("{api}");
    Ok(())
}
