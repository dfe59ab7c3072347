//! No output replaces an input, or a file of another kind.

use std::{collections::BTreeMap, fs, path::PathBuf};

use gardariki_core::{
    formats::Image,
    save::{Replay, Save},
    simulation::Simulation,
};
use image::ExtendedColorType;

use super::shell::{FLOOR, Folder, open};
use crate::meshes::fixture::{Gltf, png, square};

fn folder() -> Folder {
    let (folder, grey) = (Folder::new(), png(4, &[90; 16], ExtendedColorType::L8));
    folder.write("level.ron", format!("(solids: [{FLOOR}])")).write("walk", "9 forward=1").write("empty", "");
    folder.write("hills.png", &grey).write("model.glb", Gltf::of(&square(9.0)).glb()).write("wall.png", &grey);
    folder.write("a.mtl", "newmtl wall\nmap_Kd wall.png");
    folder.write("a.obj", "mtllib a.mtl\nusemtl wall\nv 0 0 0\nv 0 0 9\nv 9 0 0\nvt 0 0\nf 1/1 2/1 3/1");
    std::os::unix::fs::symlink("hills.png", folder.path("link.png")).unwrap();
    folder.capped("gardariki run level.ron --ticks 5 --record old.replay --save old.save").results();
    folder
}

fn contents(folder: &Folder) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn no_command_replaces_an_input_or_a_file_of_another_kind() {
    const READ: &str = "this run reads it";
    let folder = folder();
    let before = contents(&folder);
    for (line, cause) in [
        ("gardariki run level.ron --record level.ron", READ),
        ("gardariki run --record level.ron", "level.ron: a file that is not a replay is there"),
        ("gardariki run level.ron --script walk --record ./walk", READ),
        ("gardariki run level.ron --script empty --record empty", READ),
        ("gardariki run level.ron --script - --record walk < walk", "not a replay"),
        ("gardariki run level.ron --record old.save", "not a replay"),
        ("gardariki run level.ron --save old.replay", "not a save"),
        ("gardariki run level.ron --save level.ron --record old.replay", READ),
        ("gardariki run level.ron --load old.save --save old.save", READ),
        ("gardariki serve level.ron --socket s --record walk", "not a replay"),
        ("gardariki level.ron --record level.ron", READ),
        ("gardariki level.ron --frame-log walk", "not a frame log"),
        ("gardariki level.ron --keys empty --frame-log empty", READ),
        ("gardariki level.ron --record old.replay < empty", "terminal"),
        ("gardariki shot hills.png --size 8x8 --out hills.png", READ),
        ("gardariki shot hills.png --size 8x8 --out link.png", READ),
        ("gardariki shot a.obj --size 8x8 --out wall.png", READ),
        ("gardariki shot level.ron --size 8x8 --out model.glb", "not a PNG"),
        ("gardariki-demo level.ron --screenshot model.glb", "not a PNG"),
        ("gardariki-demo hills.png --screenshot hills.png", READ),
        ("gardariki-demo level.ron --record level.ron", READ),
    ] {
        // With no controlling terminal, the viewer cannot take that of whoever runs the tests.
        folder.capped(&format!("setsid -w {line}")).refused(cause);
        assert!(contents(&folder) == before, "{line}");
    }
    folder.capped("gardariki run level.ron --save both --record both").refused("not a save");
}

#[test]
fn an_output_replaces_its_own_kind_but_an_empty_recording_does_not() {
    let folder = folder();
    let ticks = |name| Replay::read(folder.path(name)).unwrap().ticks();
    folder.capped("gardariki run level.ron --ticks 0 --record old.replay").results();
    folder.capped("gardariki run level.ron --ticks 0 --record new.replay").results();
    assert_eq!((ticks("old.replay"), ticks("new.replay")), (5, 0));
    folder.capped("gardariki run level.ron --ticks 7 --record old.replay --save old.save").results();
    folder.capped("gardariki run level.ron --ticks 3 --record empty").results();
    assert_eq!((ticks("old.replay"), ticks("empty"), Save::read(folder.path("old.save")).unwrap().tick()), (7, 3, 7));
    folder.capped("gardariki shot level.ron --size 8x6 --out wall.png").results();
    assert_eq!(image::open(folder.path("wall.png")).unwrap().height(), 6);
}

#[test]
fn the_library_replaces_only_its_own_kind() {
    let (folder, mut simulation) = (folder(), Simulation::new(&open("()").unwrap()));
    let (before, level) = (contents(&folder), folder.path("level.ron"));
    simulation.start_recording();
    assert!(Save::of(&simulation).unwrap().write(&level).is_err());
    assert!(Replay::of(&simulation).unwrap().write(&level).is_err());
    assert!(Image { width: 1, height: 1, pixels: vec![[0; 4]] }.save_png(&level).is_err());
    assert!(contents(&folder) == before);
    // A game saves over the file that it has loaded.
    Save::read(folder.path("old.save")).unwrap();
    Save::of(&simulation).unwrap().write(folder.path("old.save")).unwrap();
}
