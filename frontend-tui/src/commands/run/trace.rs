//! One line of JSON for a tick.

use std::io::{self, Write};

use gardariki_core::{bodies::Ground, glam::Vec3, simulation::Frame};
use serde::Serialize;

#[derive(Serialize)]
struct Tick {
    tick: u64,
    characters: Vec<Character>,
    cameras: Vec<Camera>,
}

#[derive(Serialize)]
struct Character {
    id: usize,
    centre: Vec3,
    half: Vec3,
    velocity: Vec3,
    grounded: bool,
    teleported: bool,
}

#[derive(Serialize)]
struct Camera {
    id: usize,
    anchor: Vec3,
    eye: Vec3,
    near: [Vec3; 4],
}

/// Characters and cameras are each numbered from zero, in the order in which they were added.
pub fn write(output: &mut impl Write, frame: &Frame) -> io::Result<()> {
    let characters = frame.characters.iter().enumerate().map(|(id, seen)| Character {
        id,
        centre: seen.character.centre,
        half: seen.shape.half(),
        velocity: seen.character.velocity,
        grounded: seen.character.ground == Ground::Ground,
        teleported: seen.teleported,
    });
    let cameras = frame.cameras.iter().map(|seen| seen.camera.shot()).enumerate().map(|(id, shot)| Camera {
        id,
        anchor: shot.anchor,
        eye: shot.pose.eye,
        near: shot.pose.near_corners(),
    });
    let tick = Tick { tick: frame.tick, characters: characters.collect(), cameras: cameras.collect() };
    serde_json::to_writer(&mut *output, &tick)?;
    output.write_all(b"\n")
}
