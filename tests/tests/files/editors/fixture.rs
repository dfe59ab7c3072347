//! Writes maps as editors do, in map units with Z up.

use std::fs;

use gardariki_core::{
    collision::{Layers, Query},
    formats::GameFiles,
    math::from_map,
    scene::{Source, Stage},
};

pub const STANDARD: &str = "0 0 0 1 1";
pub const START: &str = "{\n\"classname\" \"info_player_start\"\n\"origin\" \"0 0 24\"\n}\n";

/// The three points of each face of a box: -X, +X, -Y, +Y, -Z, +Z.
pub fn planes([x0, y0, z0]: [i32; 3], [x1, y1, z1]: [i32; 3]) -> [String; 6] {
    [
        [[x0, 0, 0], [x0, 1, 0], [x0, 0, 1]],
        [[x1, 0, 0], [x1, 0, 1], [x1, 1, 0]],
        [[0, y0, 0], [0, y0, 1], [1, y0, 0]],
        [[0, y1, 0], [1, y1, 0], [0, y1, 1]],
        [[0, 0, z0], [1, 0, z0], [0, 1, z0]],
        [[0, 0, z1], [0, 1, z1], [1, 0, z1]],
    ]
    .map(|points| points.map(|[x, y, z]| format!("( {x} {y} {z} )")).join(" "))
}

/// Eight lines. `look` is all that follows a face's points.
pub fn brush_with(min: [i32; 3], max: [i32; 3], look: &str) -> String {
    format!("{{\n{}}}\n", planes(min, max).map(|plane| format!("{plane} {look}\n")).concat())
}

pub fn brush(min: [i32; 3], max: [i32; 3], texture: &str) -> String {
    brush_with(min, max, &format!("{texture} {STANDARD}"))
}

pub fn floor() -> String {
    brush([-512, -512, -16], [512, 512, 0], "stone")
}

/// `keys` is names and values between bars.
pub fn entity(class: &str, keys: &str, brushes: &str) -> String {
    let words: Vec<_> = keys.split('|').collect();
    let pairs: String = words.chunks_exact(2).map(|pair| format!("\"{}\" \"{}\"\n", pair[0], pair[1])).collect();
    format!("{{\n\"classname\" \"{class}\"\n{pairs}{brushes}}}\n")
}

/// A floor with a start on it, more of the world, and more entities.
pub fn yard(world: &str, entities: &str) -> String {
    entity("worldspawn", "", &(floor() + world)) + START + entities
}

pub fn try_open(map: impl AsRef<[u8]>, beside: &[(&str, &[u8])], change: fn(&mut Source)) -> Result<Stage, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in beside.iter().chain([&("maps/a.map", map.as_ref())]) {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut source = Source::new(folder.path().join("maps/a.map"), None);
    change(&mut source);
    source.open(&[]).map_err(|error| error.to_string())
}

/// From memory, so that its files outlast the call.
pub fn open_with(map: &str, beside: &[(&str, &[u8])]) -> Stage {
    let files = GameFiles::in_memory(beside.iter().copied().chain([("a.map", map.as_bytes())]));
    Stage::from_ron("a.ron", br#"(map: "a.map")"#, files).unwrap()
}

pub fn open(map: &str) -> Stage {
    open_with(map, &[])
}

pub fn contents(stage: &Stage, at: [f32; 3]) -> Layers {
    stage.level().solids().contents(from_map(at), Layers::ALL)
}

/// A grey picture.
pub fn tga(width: u8, height: u8, grey: u8) -> Vec<u8> {
    [
        vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, width, 0, height, 0, 24, 0],
        vec![grey; 3 * width as usize * height as usize],
    ]
    .concat()
}
