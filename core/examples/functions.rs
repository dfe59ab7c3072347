//! Depth 1: our character and camera on your geometry, which here is a floor and a wall.

use gardariki_core::{
    bodies::{Character, CharacterSettings, Intent, move_character},
    cameras::{Camera, Target, update_camera},
    collision::{Filter, GAP, Hit, Layers, Overlap, Query, Shape, SolidId, Sweep},
    glam::Vec3,
};

/// Planes, each a normal and a distance from the origin, with solid behind them.
struct Room(Vec<(Vec3, f32)>);

impl Query for Room {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let walls = (0..).map(SolidId::Host).zip(&self.0).filter(|&(wall, _)| filter.admits(wall, Layers::SOLID));
        let met = walls.filter_map(|(wall, &(normal, distance))| {
            let (height, approach) = (from.dot(normal) - distance - shape.reach(normal), -motion.dot(normal));
            if height <= 0.0 {
                return Some(Sweep::Inside(Overlap::new(-height, normal, wall)));
            }
            let touches = approach > 0.0 && height - approach < GAP;
            touches.then(|| Sweep::Hit(Hit::touching(height / approach, motion, normal, wall)))
        });
        met.min_by(|one, other| one.fraction().total_cmp(&other.fraction())).unwrap_or(Sweep::Clear)
    }
}

fn main() {
    let (room, settings, dt) =
        (Room(vec![(Vec3::Y, 0.0), (Vec3::NEG_Z, -5.0)]), CharacterSettings::modern(), 1.0 / 60.0);
    let (mut character, mut camera) = (Character::standing([0.0, 0.0, 0.0], &settings), Camera::default());
    while character.centre.z < 3.0 {
        move_character(&mut character, &settings, &Intent::moving(-1.0, 0.0), &room, dt);
        update_camera(&mut camera, &Target::of(&character, &settings), &room, dt);
    }
    println!(
        "backed up to z = {:.1}; the wall holds the camera at z = {:.1}",
        character.centre.z,
        camera.shot().pose.eye.z
    );
}
