//! The many spellings of a glTF, and broken ones.

use std::sync::Arc;

use gardariki_core::{formats::GameFiles, level::Level};
use serde_json::{Value, json};

use super::{fixture::*, probe::*};

fn hill() -> Shape {
    grid(8.0, 8, |x, z| (x * z / 16.0).abs())
}

#[test]
fn every_container_and_packing_gives_the_same_triangles() {
    let plain = Gltf::of(&hill());
    let hash = |level: Level| level.solids().meshes()[0].placed.mesh().content_hash();
    let wanted = hash(level(plain.glb()));
    assert_eq!(hash(level(plain.embedded())), wanted);
    assert_eq!(hash(level([b"\xef\xbb\xbf\r\n", &plain.embedded()[..]].concat())), wanted);
    let files = GameFiles::in_memory([("data/my hill.bin", plain.binary.clone())]);
    assert_eq!(hash(Level::from_file("levels/a.gltf", plain.text("../data/my%20hill.bin"), &files).unwrap()), wanted);

    let decimals = plain.clone().with(|file| {
        file.json["accessors"][0]["count"] = 81.0.into();
        file.json["nodes"][0]["mesh"] = 0.0.into();
    });
    assert_eq!(hash(level(decimals.glb())), wanted);

    let packed = plain.clone().with(|file| file.pack(0, 12, "ATTRIBUTES"));
    assert_eq!(hash(level(packed.clone().with(|file| file.pack(1, 4, "INDICES")).glb())), wanted);
    // This packing may start a triangle at another corner.
    let turned = level(packed.with(|file| file.pack(1, 4, "TRIANGLES")).glb());
    assert_eq!((upward_area(&turned), height(&turned, 2.0, -4.0)), (64.0, Some(0.5)));
}

#[test]
fn a_large_unwelded_mesh_keeps_every_corner() {
    let (positions, indices) = grid(50.0, 120, |x, z| (x * z).sin());
    let loose = (indices.iter().map(|&index| positions[index as usize]).collect(), (0..indices.len() as u32).collect());
    let [welded, loose] = [(positions, indices), loose].map(|shape| level(Gltf::of(&shape).glb()));
    assert_eq!(welded.solids().meshes()[0].placed, loose.solids().meshes()[0].placed);
}

#[test]
fn strips_fans_and_bare_lists_keep_their_fronts_and_lines_are_passed_over() {
    for (mode, indices) in [(5, vec![0, 2, 1, 3]), (6, vec![0, 2, 3, 1])] {
        let file = Gltf::of(&(square(2.0).0, indices)).with(|file| file.primitive()["mode"] = mode.into());
        assert_eq!(upward_area(&level(file.glb())), 4.0);
    }
    let (positions, indices) = square(2.0);
    let mut file = Gltf::of(&(indices.iter().map(|&index| positions[index as usize]).collect(), indices));
    file.primitive().as_object_mut().unwrap().remove("indices");
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 1});
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(lines);
    assert_eq!(upward_area(&level(file.glb())), 4.0);
}

#[test]
fn quantised_strided_and_sparse_accessors_are_read() {
    let mut file = Gltf::of(&square(2.0));
    let shorts = |values: &[i16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let corners = [[-32767, 0, -32767, 7], [32767, 0, -32767, 7], [-32767, 0, 32767, 7], [32767, 0, 32767, 7]];
    let positions = file.accessor(&shorts(corners.as_flattened()), 5122, "VEC3", 4);
    file.json["bufferViews"][2]["byteStride"] = 8.into();
    let (places, values) = (file.view(&[3]), file.view(&shorts(&[32767, 32767, 32767])));
    file.json["accessors"][positions]["normalized"] = true.into();
    file.json["accessors"][positions]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
    file.primitive()["attributes"]["POSITION"] = positions.into();
    file.json["nodes"][0]["scale"] = json!([4, 4, 4]);
    let level = level(file.glb());
    assert_eq!([-2.0, 2.0, 5.0].map(|at| height(&level, at, at)), [Some(0.0), Some(2.0), None]);
}

#[test]
fn nodes_compose_and_a_mirrored_one_keeps_its_front() {
    let mut file = Gltf::new();
    let (mesh, half) = (file.mesh(&square(2.0), None), 0.5_f32.sqrt());
    let child = file.add("nodes", json!({"mesh": mesh, "translation": [5, 1, 0], "scale": [-1, 1, 1]}));
    file.node(json!({"children": [child], "rotation": [0, half, 0, half], "scale": [2, 2, 2]}));
    file.node(json!({"mesh": mesh, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 9, 3, 9, 1]}));
    file.add("nodes", json!({"mesh": mesh, "name": "in no scene"}));
    file.add("scenes", json!({"name": "empty"}));
    let level = level(file.glb());
    assert_eq!([(1.5, -11.5), (9.0, 9.0), (0.0, 0.0)].map(|(x, z)| height(&level, x, z)), [Some(2.0), Some(3.0), None]);
    assert_eq!(upward_area(&level), 20.0);
}

#[test]
fn copies_share_their_triangles_and_the_rest_are_merged() {
    let mut file = Gltf::new();
    let shared = file.mesh(&hill(), Some("moss"));
    for copy in 0..1000 {
        file.node(json!({"mesh": shared, "translation": [10 * copy, 0, 0], "scale": [1 - copy % 2 * 2, 1, 1]}));
    }
    for own in 0..50 {
        let mesh = file.mesh(&square(2.0), Some(&format!("tile {own}")));
        file.node(json!({"mesh": mesh, "translation": [3 * own, 0, 20]}));
    }
    let places = file.accessor(&floats(&[0.0, 0.0, 0.0, 0.0, 5.0, -10.0]), FLOAT, "VEC3", 2);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    file.node(json!({"mesh": shared, "translation": [0, 0, -20], "extensions": instancing}));

    let level = level(file.glb());
    let mut meshes: Vec<_> = level.solids().meshes().iter().map(|mesh| Arc::as_ptr(mesh.placed.mesh())).collect();
    assert_eq!(meshes.len(), 1003);
    meshes.dedup();
    assert_eq!(meshes.len(), 2);
    assert_eq!([(9990.0, 0.0), (147.0, 20.0)].map(|(x, z)| material(&level, x, z)), [Some("moss"), Some("tile 49")]);
    assert_eq!(height(&level, 0.0, -30.0), Some(5.0));
}

#[test]
fn a_broken_file_is_refused_with_its_place_and_cause() {
    let sound = Gltf::of(&square(2.0));
    let changes: [(&str, Value, &str); 13] = [
        ("/accessors/0/count", json!(3), "mesh 0: a triangle names vertex 3, but there are 3"),
        ("/accessors/0/count", json!(u64::MAX), "accessor 0: its 18446744073709551615 elements reach beyond"),
        ("/accessors/1/count", json!(1_u64 << 40), "more than the limit of 33554432 triangles"),
        ("/accessors/1/type", json!("VEC2"), "accessor 1: its type does not suit"),
        ("/accessors/0/bufferView", json!(7), "it names buffer view 7, but there are 2"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0: 48 bytes from"),
        ("/nodes/0", json!({"mesh": 4, "name": "Wall"}), "node 0 (\"Wall\"): it names mesh 4"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "a loop of nodes"),
        ("/nodes", json!([{"children": [1]}, {"children": [2]}, {"children": [1]}]), "nodes make a loop"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e6, 1, 1]}), "shrink it with --scale"),
        ("/nodes/0", json!({}), "it holds no triangles"),
        ("/scenes/0/nodes/0", json!(9), "the scene: it names node 9"),
        ("/nodes/0/mesh", json!("x"), "at line 1 column"),
    ];
    for (place, value, cause) in changes {
        refused(sound.clone().with(|file| *file.json.pointer_mut(place).unwrap() = value).glb(), cause);
    }
    refused(sound.clone().with(|file| file.json["extensionsRequired"] = json!(["ACME_voxels"])).glb(), "ACME_voxels");
    refused(sound.clone().with(|file| file.binary[..4].fill(0xff)).glb(), "a vertex is at [NaN");
    refused(sound.text("gone.bin"), "buffer 0: no file \"gone.bin\"; put it beside");
    for path in
        ["../../secret.bin", "..%2F..%2Fsecret.bin", "/secret.bin", "file:///secret.bin", "x\\..\\..\\..\\secret"]
    {
        refused(sound.text(path), "leaves the level's folders");
    }
    (5..sound.glb().len()).step_by(37).for_each(|length| refused(&sound.glb()[..length], "cut short"));
    refused(b"glTF\x01\0\0\0", "glTF 1");
    refused(b"Kaydara FBX Binary  \0", "this is an FBX, which cannot be read; export it as glTF");
    refused(b"", "the file is empty");
}

#[test]
fn a_level_in_centimetres_is_a_warning_and_wide_terrain_is_not() {
    let house = |scale: u32| {
        Gltf::of(&cube()).with(|file| file.json["nodes"][0]["scale"] = json!([6 * scale, 2 * scale, 5 * scale]))
    };
    assert!(level(house(100).glb()).warnings()[0].contains("use --scale 0.01"));
    assert_eq!(level(house(1).glb()).warnings(), [""; 0]);
    assert_eq!(level(Gltf::of(&grid(4000.0, 16, |x, _| x.abs() / 9.0)).glb()).warnings(), [""; 0]);
}
