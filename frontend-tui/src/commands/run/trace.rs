//! One line of JSON for a tick.

use std::io::{self, Write};

use gardariki_core::{agents::Activity, bodies::Ground, glam::Vec3, level::Level, simulation::Frame};
use serde::Serialize;

#[derive(Serialize)]
struct Tick<'a> {
    tick: u64,
    characters: Vec<Character<'a>>,
    cameras: Vec<Camera>,
    bodies: Vec<Body<'a>>,
}

#[derive(Serialize)]
struct Character<'a> {
    id: usize,
    centre: Vec3,
    half: Vec3,
    velocity: Vec3,
    grounded: bool,
    teleported: bool,
    ground: &'static str,
    up: Vec3,
    facing: Vec3,
    material: Option<&'a str>,
    name: &'a str,
    activity: Option<Activity>,
}

#[derive(Serialize)]
struct Body<'a> {
    id: u32,
    name: &'a str,
    at: Vec3,
}

#[derive(Serialize)]
struct Camera {
    id: usize,
    anchor: Vec3,
    eye: Vec3,
    near: [Vec3; 4],
}

/// Characters and cameras are each numbered from zero, in the order in which they were added. A body may be
/// removed, so it has its entity's id.
pub fn write(output: &mut impl Write, frame: &Frame, level: &Level) -> io::Result<()> {
    let name = |id| frame.names.binary_search_by_key(&id, |named| named.0).map_or("", |index| &frame.names[index].1);
    let characters = frame.characters.iter().enumerate().map(|(id, seen)| Character {
        id,
        centre: seen.character.centre,
        half: seen.half(),
        velocity: seen.character.velocity,
        grounded: seen.character.ground == Ground::Ground,
        teleported: seen.teleported,
        ground: match seen.character.ground {
            Ground::Ground => "ground",
            Ground::Steep => "steep",
            Ground::Swimming => "swimming",
            Ground::Ladder => "ladder",
            _ => "air",
        },
        up: seen.character.up(),
        facing: seen.character.facing(),
        material: seen.character.floor.and_then(|floor| level.material_name(floor.material)),
        name: name(seen.id),
        activity: seen.activity,
    });
    let cameras = frame.cameras.iter().map(|seen| seen.camera.shot()).enumerate().map(|(id, shot)| Camera {
        id,
        anchor: shot.anchor,
        eye: shot.pose.eye,
        near: shot.pose.near_corners(),
    });
    let bodies = frame.solids.iter().filter(|solid| solid.is_body);
    let bodies = bodies.map(|body| Body { id: body.id.0, name: name(body.id), at: body.pose.position }).collect();
    let tick = Tick { tick: frame.tick, characters: characters.collect(), cameras: cameras.collect(), bodies };
    writeln!(output, "{}", crate::output::printable_json(serde_json::to_string(&tick)?))
}
