//! Files, terrain and scale in scenes, prefabs, movers, commands, saves and sockets.

use std::sync::Arc;

use gardariki_core::{
    glam::vec3,
    save::Save,
    simulation::{Command, Simulation},
};
use image::ExtendedColorType;

use super::{fixture::*, probe::*};

fn slab(cells: u32) -> Vec<u8> {
    Gltf::of(&grid(2.0, cells, |_, _| 1.0)).glb()
}

fn add(shape: &str) -> Command {
    format!("AddSolid(solids: [{shape}], pose: (position: (0, 0, 9), rotation: (0, 0, 0, 1)))").parse().unwrap()
}

#[test]
fn every_form_can_be_scaled_and_mirrored() {
    let scene = "(solids: [
        (shape: Box(1, 1, 1), scale: 3, material: \"turf\"),
        (shape: Ramp(2, 2, 2), at: (10, 0, 0), scale: (1, 0.5, -2), material: \"ice\"),
        (shape: Mesh(vertices: [(0, 1, 0), (0, 1, 1), (1, 1, 0)], triangles: [(0, 1, 2)]), at: (20, 0, 0), scale: (-4, 2.5, 4), material: \"turf\"),
        (shape: File(\"a.glb\"), at: (30, 0, 0), scale: 0.5, copies: 2, spacing: (0, 1, 5)),
    ])";
    let stage = stage(scene, &[("a.glb", slab(1))]).unwrap();
    let spots = [(1.4, 1.4), (10.0, 1.0), (19.0, 1.0), (30.4, 5.4)];
    assert_eq!(spots.map(|(x, z)| height(stage.level(), x, z)), [3.0, 0.75, 2.5, 1.5].map(Some));
    assert_eq!(spots.map(|(x, z)| material(stage.level(), x, z)), [Some("turf"), Some("ice"), Some("turf"), None]);
    let error = super::probe::stage("(solids: [(scale: 0)])", &[]).unwrap_err().to_string();
    assert!(error.starts_with("a.ron:1:12: `scale` is 0"), "{error}");
}

#[test]
fn a_height_map_is_centred_with_its_first_row_north_and_has_holes() {
    let deep: Vec<u8> = [0_u16, 0, 0, 0, 0, 0, 65535, 65535, 1 << 14].iter().flat_map(|it| it.to_ne_bytes()).collect();
    let holed = [[0, 0], [0, 255], [0, 255], [0, 255], [0, 255], [0, 255], [255, 255], [255, 255], [64, 255]];
    for (image, north) in [
        (png(3, &deep, ExtendedColorType::L16), Some(0.0)),
        (png(3, holed.as_flattened(), ExtendedColorType::La8), None),
    ] {
        let stage =
            stage("(solids: [(shape: Heightmap(image: \"h.png\", size: (20, 4, 40)))])", &[("h.png", image)]).unwrap();
        let heights =
            [(-9.0, -19.0), (-5.0, 10.0), (9.999, 19.999), (10.1, 0.0)].map(|(x, z)| height(stage.level(), x, z));
        assert_eq!(heights, [north, Some(2.0), Some(1.0), None]);
    }
}

#[test]
fn a_file_that_is_missing_or_of_the_wrong_kind_is_shown_where_the_scene_names_it() {
    let files = [("a.glb", slab(1)), ("h.png", png(1, &[0], ExtendedColorType::L8)), ("bad.obj", b"f 1 2 3".to_vec())];
    for (shape, cause) in [
        ("File(\"b.glb\")", "b.glb: no such file"),
        ("File(\"bad.obj\")", "bad.obj: line 1: a face names vertex 1"),
        ("File(\"h.png\")", "h.png: this is an image"),
        ("Heightmap(image: \"a.glb\", size: (1, 1, 1))", "a.glb: a height map must be a PNG"),
        ("Heightmap(image: \"h.png\", size: (1, 1, 1))", "h.png: it is 1 by 1 pixels"),
        ("Hills(size: (9, 1, 9), cells: 5000)", "`cells` is 5000"),
    ] {
        for list in
            ["solids: [\n(shape: #)]", "prefabs: [(solids: [\n(shape: #)])]", "movers: [(solids: [\n(shape: #)])]"]
        {
            let error = stage(&format!("({})", list.replace('#', shape)), &files).unwrap_err().to_string();
            assert!(error.starts_with("a.ron:2:") && error.contains(cause), "{error}");
        }
    }
}

#[test]
fn props_movers_and_added_solids_share_a_files_triangles_and_saves_only_name_them() {
    let scene = "(
        prefabs: [(name: \"slab\", solids: [(shape: File(\"a.glb\"))])],
        props: [(prefab: \"slab\", at: (5, 0, 0), yaw: 30, copies: 20, spacing: (3, 0, 0))],
        movers: [(solids: [(shape: File(\"a.glb\"), scale: 2, material: \"metal\"), (at: (0, -5, 0))], motion: Bob(travel: (0, 1, 0), period: 4))],
        spawns: [(at: (0, 2.1, 0))],
    )";
    let stage = stage(scene, &[("a.glb", slab(64)), ("b.glb", slab(1))]).unwrap();
    let mut simulation = Simulation::new(&stage);
    let refusal = simulation.apply(&add("(shape: File(\"b.glb\"))")).unwrap_err().to_string();
    assert!(refusal.contains("b.glb: the stage has not loaded it"), "{refusal}");
    let own = "(shape: Mesh(vertices: [(4, 0, -1), (4, 0, 2), (7, 0, -1)], triangles: [(0, 1, 2)]))";
    simulation.apply(&add(&format!("{own}, (shape: File(\"a.glb\"), scale: (1, 3, 1))"))).unwrap();
    (0..40).for_each(|_| simulation.step(&[]));
    let floor = simulation.frame().characters[0].character.floor.unwrap();
    assert!(floor.point.y > 2.5 && floor.triangle.is_some(), "{floor:?}");
    assert_eq!(stage.level().material_name(floor.material), Some("metal"));

    let bytes = Save::of(&simulation).unwrap().to_bytes().unwrap();
    assert!(bytes.len() < 20_000, "{} bytes", bytes.len());
    let mut loaded = Simulation::new(&super::probe::stage(scene, &[("a.glb", slab(64))]).unwrap());
    Save::from_bytes(&bytes).unwrap().load(&mut loaded).unwrap();
    let colliders =
        |simulation: &Simulation| simulation.frame().solids.into_iter().map(|it| it.collider).collect::<Vec<_>>();
    assert_eq!(colliders(&loaded), colliders(&simulation));
    assert!(Arc::ptr_eq(
        colliders(&loaded)[1].meshes()[1].0.mesh(),
        loaded.stage().level().solids().meshes()[19].placed.mesh()
    ));
    for _ in 0..30 {
        [&mut simulation, &mut loaded].into_iter().for_each(|it| it.step(&[]));
        assert_eq!(simulation.hash(), loaded.hash());
    }
    assert!(hit(&loaded.space(), 0.0, 9.0).is_some_and(|hit| hit.point.distance(vec3(0.0, 3.0, 9.0)) < 0.01));

    // Once the file has been edited, both the scene's mover and the added solid take its new triangles.
    let mut changed = Simulation::new(&super::probe::stage(scene, &[("a.glb", slab(2))]).unwrap());
    Save::from_bytes(&bytes).unwrap().load(&mut changed).unwrap();
    assert_eq!(Vec::from_iter(changed.scene_changes().iter().map(|change| change.what)), ["solids", "mover", "solid"]);
    let triangles = |collider: &Arc<_>| {
        gardariki_core::collision::Collider::meshes(collider).last().unwrap().0.mesh().triangle_count()
    };
    assert_eq!(Vec::from_iter(colliders(&changed).iter().map(triangles)), [8, 8]);
    assert!(hit(&changed.space(), 0.0, 9.0).is_some_and(|hit| hit.point.distance(vec3(0.0, 3.0, 9.0)) < 0.01));
}

#[test]
fn a_probe_rig_stands_on_triangles() {
    let scene = "(solids: [(shape: File(\"a.glb\"), scale: (9, 1, 9)), (at: (4, 1, 4), copies: 9, spacing: (-1, 0, -1), scale: 0.3)],
        player: (at: (3, 1.5, -3), settings: (preset: ClassicProbes)))";
    let stage = stage(scene, &[("a.glb", slab(4))]).unwrap();
    let mut simulation = Simulation::new(&stage);
    assert_eq!(stage.level().solids().meshes()[0].placed.mesh().triangle_count(), 32);
    (0..90).for_each(|_| simulation.step(&[]));
    assert!((simulation.frame().characters[0].feet.y - 1.0).abs() < 0.1);
}

#[cfg(unix)]
#[test]
fn a_viewer_on_a_socket_gets_the_level_with_its_textures() {
    use std::time::Duration;

    use gardariki_core::{
        link::{Link, Update, attach},
        view::Visuals,
    };
    let files = [
        ("a.obj", b"mtllib a.mtl\nusemtl m\nv 0 0 0\nv 0 0 9\nv 9 0 0\nvt 0 0\nf 1/1 2/1 3/1".to_vec()),
        ("a.mtl", b"newmtl m\nmap_Kd t.png".to_vec()),
        ("t.png", png(1, &[1, 2, 3], ExtendedColorType::Rgb8)),
    ];
    let stage = stage("(solids: [(shape: File(\"a.obj\"), scale: 2)])", &files).unwrap();
    let (folder, link) = (tempfile::tempdir().unwrap(), Link::start(Simulation::new(&stage)));
    let _server = link.serve(folder.path().join("game")).unwrap();
    let client = attach(folder.path().join("game")).unwrap();
    let mut updates = std::iter::from_fn(|| client.wait(Duration::from_secs(30)).then(|| client.poll().unwrap()));
    let theirs =
        updates.find_map(|update| if let Some(Update::Stage(stage)) = update { Some(stage) } else { None }).unwrap();
    assert_eq!(material(theirs.level(), 12.0, 1.0), Some("m"));
    assert!(Visuals::load(&theirs, &|_, _| ()).textures().iter().any(|it| it.mips[0].pixels == [[1, 2, 3, 255]]));
}
