//! What designers say about nodes.

use gardariki_core::{
    audit,
    bodies::Intent,
    collision::{Layers, Query, SurfaceFlags},
    glam::{Vec3, vec3},
    level::Level,
    simulation::{Command, Simulation},
    view::Visuals,
};
use serde_json::{Value, json};

use super::{fixture::*, probe::*};

/// A floor at -1 m, and a cube about the origin with this name and these properties.
fn marked(name: &str, extras: Value) -> Gltf {
    let mut file = Gltf::of(&grid(40.0, 1, |_, _| -1.0));
    let mesh = file.mesh(&cube(), None);
    file.node(json!({"mesh": mesh, "name": name, "extras": extras}));
    file
}

/// Whether the cube stops a ray, what fills it, and whether it is drawn.
fn nature(file: &Gltf) -> (bool, Layers, bool) {
    let stage = stage("(solids: [(shape: File(\"a.glb\"))])", &[("a.glb", file.glb())]).unwrap();
    let is_drawn = Visuals::load(&stage, &|_, _| ()).vertices().iter().any(|vertex| vertex.position.y > 0.0);
    let level = stage.level();
    (height(level, 0.1, 0.2) == Some(1.0), level.solids().contents(Vec3::ZERO, Layers::ALL), is_drawn)
}

#[test]
fn names_and_properties_say_what_collides_and_what_is_drawn() {
    let none = Layers::NONE;
    let cases = [
        ("deep_water", json!({"author": "me"}), (true, none, true)),
        ("Wall_COLONLY.001", json!(null), (true, none, false)),
        ("Rock-convcol", json!({}), (true, Layers::SOLID, true)),
        ("Vine-nocol", json!({}), (false, none, true)),
        ("Sketch$noimp", json!({}), (false, none, false)),
        ("Pond-water", json!({}), (false, Layers::WATER, true)),
        (
            "Cube",
            json!({"collision": "convex", "layers": "user2, player_clip", "visible": 0}),
            (false, Layers::user(2) | Layers::PLAYER_CLIP, false),
        ),
    ];
    for (name, extras, wanted) in cases {
        assert_eq!(nature(&marked(name, extras)), wanted, "{name}");
    }
    let mut grouped = marked("Leaf", json!({}));
    grouped.json["scenes"][0]["nodes"] = json!([0]);
    grouped.node(json!({"name": "Plants", "extras": {"collision": false}, "children": [1]}));
    assert_eq!(nature(&grouped), (false, none, true));
    grouped.json["nodes"][1]["extras"] = json!({"collision": "only"});
    assert_eq!(nature(&grouped), (true, none, false));
}

#[test]
fn a_node_that_is_not_visible_hides_its_branch_and_still_collides() {
    let mut file = marked("Lamp", json!({"visible": true}));
    file.json["scenes"][0]["nodes"] = json!([0]);
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let group = file.add("nodes", json!({"scale": [2, 2, 2], "children": [1]}));
    file.node(json!({"mesh": 1, "scale": [0.5, 0.5, 0.5], "extensions": hidden, "children": [group]}));
    file.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    assert_eq!(nature(&file), (true, Layers::NONE, false));
}

/// The same file as gltfpack leaves it: each mesh is on a nameless child, in other units.
fn packed(mut file: Gltf) -> Gltf {
    file.json["asset"]["generator"] = "gltfpack 1.3".into();
    for node in 0..file.json["nodes"].as_array().unwrap().len() {
        let Some(mesh) = file.json["nodes"][node].as_object_mut().unwrap().remove("mesh") else { continue };
        let carrier = file.add("nodes", json!({"mesh": mesh}));
        let children = file.json["nodes"][node].as_object_mut().unwrap().entry("children").or_insert(json!([]));
        children.as_array_mut().unwrap().push(carrier.into());
    }
    file
}

#[test]
fn a_trigger_or_spawn_takes_the_meshes_below_it_with_or_without_gltfpack() {
    let mut file = Gltf::of(&grid(40.0, 1, |_, _| -1.0));
    let mesh = file.mesh(&cube(), None);
    let child = |file: &mut Gltf, name: &str, x: f32| {
        file.add("nodes", json!({"name": name, "mesh": mesh, "translation": [x, 0, 0]}))
    };
    let children = [child(&mut file, "Box", 4.0), child(&mut file, "Post-col", 8.0)];
    file.node(json!({"name": "Exit-trigger", "translation": [0, 0, -5], "children": children}));
    let children = [child(&mut file, "Dummy", 1.0)];
    file.node(json!({"name": "Spawn", "translation": [4, -1, 0], "children": children}));
    let children = [child(&mut file, "Pot", 4.0)];
    file.node(json!({"name": "Bush-nocol", "mesh": mesh, "translation": [0, 0, 9], "children": children}));
    for file in [packed(file.clone()), file] {
        let stage = stage("(solids: [(shape: File(\"a.glb\"))])", &[("a.glb", file.glb())]).unwrap();
        let spots = [(4.0, -5.0), (8.0, -5.0), (5.0, 0.0), (0.0, 9.0), (4.0, 9.0)];
        assert_eq!(spots.map(|(x, z)| height(stage.level(), x, z).unwrap()), [-1.0, 1.0, -1.0, -1.0, 1.0]);
        assert_eq!(stage.spawns().iter().map(|spawn| spawn.at).collect::<Vec<_>>(), [vec3(4.0, -1.0, 0.0)]);
        assert_eq!(triggers_entered(&stage), 1);
    }
}

#[test]
fn a_mover_carries_its_files_trigger_even_a_flat_one_and_its_spawn_counts() {
    let mut file = Gltf::of(&square(1.0));
    let gate = file.mesh(&(vec![[-9.0, 0.0, 0.0], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0]], vec![0, 1, 2]), None);
    file.node(json!({"name": "Finish-trigger", "mesh": gate, "translation": [0, 0, -5]}));
    file.node(json!({"name": "Spawn", "translation": [0, 0, 2]}));
    for (motion, entered) in
        [("Still", 1), ("Path(stops: [(at: (0, 0, 0), speed: 50), (at: (0, 30, 0), speed: 50)], repeat_from: None)", 0)]
    {
        let scene = format!(
            "(solids: [(shape: Box(60, 1, 60), at: (0, -1, 0))],
            movers: [(at: (20, 0, 0), solids: [(shape: File(\"a.glb\"))], motion: {motion})])"
        );
        let stage = stage(&scene, &[("a.glb", file.glb())]).unwrap();
        assert_eq!((stage.spawns()[0].at, triggers_entered(&stage)), (vec3(20.0, 0.0, 2.0), entered));
    }
}

#[test]
fn surfaces_are_marked_and_a_senseless_mark_is_a_warning() {
    let surface = |level: Level| hit(level.solids(), 0.1, 0.2).unwrap().surface;
    assert_eq!(surface(level(marked("Rungs-ladder-col", json!({})).glb())), SurfaceFlags::LADDER);
    assert_eq!(surface(level(marked("Rink", json!({"slick": true})).glb())), SurfaceFlags::SLICK);
    assert_eq!(surface(level("o Rungs-ladder\ng part\nv -1 0 -1\nv 0 0 2\nv 2 0 0\nf 1 2 3")), SurfaceFlags::LADDER);
    let level = level(marked("Pond", json!({"layer": "watter"})).glb());
    assert!(level.warnings()[0].contains("node 1 (\"Pond\"): no layer \"watter\""), "{:?}", level.warnings());
}

#[test]
fn a_marked_spawn_and_trigger_move_with_their_solid_and_work_with_the_scene() {
    let mut file = marked("Exit-trigger", json!({}));
    file.node(json!({"name": "Spawn.001", "translation": [0, -1, 3]}));
    let scene = "(solids: [(shape: File(\"a.glb\"), at: (100, 0, 0), yaw: 90, scale: 2)],
        triggers: [(name: \"exit\", effect: Teleport(to: [(at: (120, -2, 20))]))])";
    let stage = stage(scene, &[("a.glb", file.glb())]).unwrap();
    let [spawn] = stage.spawns() else { panic!() };
    assert!(spawn.at.distance(vec3(106.0, -2.0, 0.0)) < 1e-3 && (spawn.yaw - 90.0).abs() < 1e-2, "{spawn:?}");

    let mut simulation = Simulation::new(&stage);
    simulation.step(&[Command::Intent { id: Simulation::PLAYER, intent: Intent::moving(1.0, 0.0) }]);
    (0..70).for_each(|_| simulation.step(&[]));
    assert!(simulation.frame().characters[0].feet.x > 119.0);
}

#[test]
fn an_obj_leaves_out_what_is_marked_so_and_a_numbered_trigger_in_groups_fires_its_namesake() {
    let obj = "v -9 0 -9\nv 0 0 20\nv 9 0 -9\nv -9 3 -9\nv 0 3 20\nv 9 3 -9\nv 0 1 0\no Floor\nf 1 2 3\n\
        o Sketch-noimp\nf 4 5 6\no Exit-trigger.001\ng Material\nf 1 2 7\nf 2 3 7\n";
    let scene = "(solids: [(shape: File(\"a.obj\"))], spawns: [(at: (0, 0, 0))],
        triggers: [(name: \"Exit\", effect: Teleport(to: [(at: (30, 0, 0))]))])";
    let stage = stage(scene, &[("a.obj", obj.into())]).unwrap();
    assert_eq!(height(stage.level(), 0.1, 0.2), Some(0.0));
    let mut simulation = Simulation::new(&stage);
    (0..5).for_each(|_| simulation.step(&[]));
    assert_eq!(simulation.frame().characters[0].feet.x, 30.0);
}

#[test]
fn bots_roam_a_marked_level_and_the_check_passes_it() {
    let mut file = Gltf::of(&grid(10.0, 10, |x, z| (x * z / 30.0).abs()));
    let mesh = file.mesh(&cube(), None);
    file.node(json!({"mesh": mesh, "name": "Fence-clip", "scale": [4.5, 9, 4.5]}));
    file.node(json!({"name": "player-spawn", "translation": [0, 0.1, 0]}));
    let stage = stage("(solids: [(shape: File(\"a.glb\"))], bots: 2)", &[("a.glb", file.glb())]).unwrap();
    assert_eq!(audit::check(&stage).findings, []);
    let (mut simulation, mut walked) = (Simulation::new(&stage), 0.0);
    for _ in 0..240 {
        simulation.step(&[]);
        walked += simulation.frame().characters[1..].iter().map(|bot| bot.feet.distance(bot.feet_before)).sum::<f32>();
    }
    assert!(walked > 4.0, "{walked}");
}
