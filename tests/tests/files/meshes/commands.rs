//! Such files on the command line, and on disk.

use image::ExtendedColorType;

use super::{fixture::*, pictures::textured};
use crate::typed::shell::Folder;

#[test]
fn a_query_takes_scale_up_and_capsules() {
    let folder = Folder::new();
    folder.write("Floor.OBJ", "v 0 0 1\nv 4 0 1\nv 0 4 1\nf 1 2 3");
    // The capsule's round end passes the edge that the box lands on.
    let lines = "1 10 -1  1 0 -1  0 0 0 solid\n-0.3 10 -1  -0.3 0 -1  0.5 1 0.5 solid\n-0.3 10 -1  -0.3 0 -1  0.5 1 0.5 solid capsule";
    let answers = folder.run(&["query", "Floor.OBJ", "--scale=2", "--up", "z"], lines).results();
    let fractions = answers.lines().filter(|line| line.ends_with(" curve")).map(|line| line.split(' ').nth(1).unwrap());
    assert_eq!(
        fractions.map(|it| (it.parse::<f32>().unwrap() * 100.0).round()).collect::<Vec<_>>(),
        [80.0, 70.0, 71.0]
    );
    folder.run(&["query", "Floor.OBJ"], "0 0 0 1 1 1 1 1 1 solid pill").refused("only `capsule` may follow");
    folder.write("h.png", png(65, &[255; 130], ExtendedColorType::L8));
    assert!(
        folder.run(&["query", "h.png", "--scale=2"], "63 20 0  63 0 0  0 0 0 solid").results().starts_with("hit 0.499")
    );
    folder.run(&["run", "probes", "--scale=2"], "").refused("--scale");
    assert_eq!(folder.run(&["run", "Floor.OBJ", "--scale=-1"], "").code, Some(2));
    folder
        .write("a.fbx", "; FBX 7.4.0 project file")
        .run(&["run", "a.fbx", "--scale=2"], "")
        .refused("a.fbx: this is an FBX");
    folder.write("e1.bsp", [29, 0, 0, 0]).run(&["run", "e1.bsp"], "").refused("export it as .glb or .obj");
}

#[test]
fn a_file_reads_within_the_levels_folders_and_a_scene_anywhere() {
    let (folder, file) = (Folder::new(), Gltf::of(&square(9.0)));
    folder.write("game/data/A.bin", &file.binary).write("outside.bin", &file.binary).write("far.glb", file.glb());
    folder
        .write("game/models/a.gltf", file.text("../data/a.bin"))
        .write("game/models/link.gltf", file.text("link.bin"));
    std::os::unix::fs::symlink(folder.path("outside.bin"), folder.path("game/models/link.bin")).unwrap();
    folder.write("game/a.ron", "(solids: [(shape: File(\"models/a.gltf\")), (shape: File(\"../far.glb\"))])");
    let run = |arguments: &[&str]| folder.run(&[&["run", "--ticks=1"], arguments].concat(), "");
    assert_eq!(run(&["game/a.ron"]).err, "");
    assert_eq!(run(&["game/models/a.gltf", "--assets=game"]).err, "");
    run(&["game/models/a.gltf"]).refused("game/models/a.gltf: buffer 0: the path \"../data/a.bin\" leaves");
    run(&["game/models/link.gltf"]).refused("\"link.bin\" leaves");
}

#[test]
fn a_texture_is_found_by_its_name_within_the_levels_folders_and_never_stops_the_level() {
    let image = png(1, &[9], ExtendedColorType::L8);
    let folder = Folder::new();
    folder.write("far.png", &image).write("game/art/scene.png", &image).write("game/in/textures/below.png", &image);
    folder.write("game/in/beside.png", &image).write("game/a.ron", "(solids: [(shape: File(\"in/a.glb\"))])");
    std::os::unix::fs::symlink(folder.path("far.png"), folder.path("game/in/link.png")).unwrap();
    folder.write("game/in/a.obj", "mtllib D:\\work\\a.mtl\nv 0 0 0\nv 0 0 9\nv 9 0 0\nusemtl m\nf 1 2 3\n");
    let far = folder.path("far.png");
    for (path, is_found) in [
        ("/elsewhere/beside.png", true),
        ("C:/art/Beside.png", true),
        ("../../../textures/below.png", true),
        ("file:///home/me/below.png", true),
        ("../../far.png", false),
        (far.to_str().unwrap(), false),
        ("link.png", false),
        ("/elsewhere/art/scene.png", true),
    ] {
        let mut file = textured(&image);
        file.json["images"][0] = serde_json::json!({"uri": path});
        folder.write("game/in/a.glb", file.glb()).write("game/in/a.mtl", format!("newmtl m\nmap_Kd {path}"));
        for source in [&["game/a.ron"][..], &["game/in/a.obj", "--assets=game"]] {
            let ran = folder.run(&[&["run", "--ticks=1"], source].concat(), "");
            assert_eq!((ran.code, ran.err.contains("no texture")), (Some(0), !is_found), "{path}: {}", ran.err);
            assert!(!ran.err.contains("no material library"), "{}", ran.err);
        }
    }
}

#[test]
fn a_bare_height_map_passes_the_check() {
    let folder = Folder::new();
    folder.write("h.png", png(9, &[40; 81], ExtendedColorType::L8));
    assert_eq!(folder.run(&["check", "h.png"], "").code, Some(0));
    folder.write("a.ron", "(solids: [(shape: Heightmap(image: \"h.png\", size: (8, 1, 8)))])");
    assert_eq!(folder.run(&["check", "a.ron"], "").code, Some(1));
}

#[test]
fn a_picture_shows_the_texture_and_what_lies_behind_its_holes() {
    let mut file = textured(&png(2, &[255, 255, 255, 255, 255, 255, 255, 0], ExtendedColorType::Rgba8));
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({"index": 0});
    let folder = Folder::new();
    let arguments = ["shot", "a.glb", "--size=32x32", "--eye=0,1.7,0", "--yaw=0", "--pitch=-89", "-o", "a.png"];
    folder.write("a.glb", file.glb()).run(&arguments, "").results();
    let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
    assert!(picture[(8, 16)].0[0] > 240 && picture[(8, 16)].0[2] == 0 && picture[(24, 16)].0[2] > 100);
}
