//! A room, and a game folder to run the binary in.

use std::{
    fs,
    io::{Cursor, Write},
    path::PathBuf,
    process::Command,
};

use gardariki_core::glam::Vec3;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::builder::*;

/// A walled floor 8 m square, lit and with visibility, but with no spawn point. Face 0 is its wall at Z = -4.
pub fn empty_room() -> MapBuilder {
    let mut map = MapBuilder::new();
    map.cuboid([-5.0, -1.0, -5.0], [5.0, 0.0, 5.0], 0);
    for side in [-5.0, 4.0] {
        map.cuboid([side, 0.0, -5.0], [side + 1.0, 4.0, 5.0], 0);
        map.cuboid([-5.0, 0.0, side], [5.0, 4.0, side + 1.0], 0);
    }
    map.lightmap = 0;
    map.quad(wall(), 0);
    map.lump(LIGHTMAPS).extend([40; 3 * 128 * 128]);
    map.lump(LIGHT_GRID).extend([30; 8 * 5 * 5 * 2]);
    map.lump(VISIBILITY).extend([2, 0, 0, 0, 1, 0, 0, 0, 3, 3]);
    map
}

pub fn wall() -> [Vec3; 4] {
    [[-4.0, 0.0, -4.0], [4.0, 0.0, -4.0], [4.0, 4.0, -4.0], [-4.0, 4.0, -4.0]].map(Vec3::from)
}

/// The same with a spawn point in the middle, which faces that wall.
pub fn room() -> MapBuilder {
    let mut map = empty_room();
    map.entity(&[("classname", "info_player_deathmatch"), ("origin", "0 0 24"), ("angle", "90")]);
    map
}

/// Adds a small box in a corner as a brush model, and gives the value of a `model` key for it.
pub fn crate_model(map: &mut MapBuilder) -> String {
    let model = map.model();
    map.cuboid([3.0, 0.0, 3.0], [4.0, 0.25, 4.0], 0);
    format!("*{model}")
}

/// The control points of a square patch of hills, `side` to a row, in a corner of the room.
pub fn hills(side: usize) -> Vec<Vec3> {
    let point =
        |i: usize| Vec3::new((i % side) as f32, (i % 2 * 2) as f32, -((i / side) as f32)) + Vec3::new(2.0, 0.0, 4.0);
    (0..side * side).map(point).collect()
}

/// Overwrites a number in a lump or a file.
pub fn set(bytes: &mut [u8], at: usize, value: i32) {
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
}

/// A plain TGA of one red pixel.
pub fn red_tga() -> Vec<u8> {
    vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 0, 0, 255]
}

pub fn pk3<P: AsRef<str>>(method: CompressionMethod, files: &[(P, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path.as_ref(), SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A game folder with one map, `room`, whose stone is red.
pub struct Game(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub output: String,
    pub errors: String,
}

impl Game {
    pub fn new(map: Vec<u8>) -> Self {
        Self(tempfile::tempdir().unwrap()).with("maps/room.bsp", map).with("textures/stone.tga", red_tga())
    }

    pub fn with(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    /// Runs `gardariki` in the folder. On Linux it has 512 MiB of memory and a minute of CPU, and must not be killed.
    pub fn run(&self, line: &str) -> Ran {
        let binary = gardariki_tests::binary("gardariki");
        let mut command = Command::new(&binary);
        if cfg!(target_os = "linux") {
            command = Command::new("sh");
            command.args(["-c", r#"ulimit -d 524288 && ulimit -t 60 && exec "$0" "$@""#]).arg(&binary);
        }
        // Each thread's stack counts as memory.
        let ran = command.args(line.split(' ')).current_dir(&self.0).env("RAYON_NUM_THREADS", "2").output().unwrap();
        let [output, errors] = [ran.stdout, ran.stderr].map(|text| String::from_utf8(text).unwrap());
        let code = ran.status.code().filter(|code| (0..=1).contains(code));
        Ran {
            code: code.unwrap_or_else(|| panic!("`{line}` ended with {}: {errors:.2000}", ran.status)),
            output,
            errors,
        }
    }

    /// Draws the room's far wall, and gives the colour of its middle and the warnings.
    pub fn shoot(&self) -> ([u8; 3], String) {
        let ran = self.run("shot . --map room --size 64x48 --eye 0,2,0 --yaw 0 --out shot.png");
        assert_eq!(ran.code, 0, "{ran:?}");
        (image::open(self.path("shot.png")).unwrap().into_rgb8()[(32, 24)].0, ran.errors)
    }
}
