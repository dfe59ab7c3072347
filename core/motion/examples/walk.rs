//! A character walks up a ramp to a wall, and a camera follows.

use gardariki_motion::{
    bodies::{Character, CharacterSettings, Intent, move_character},
    cameras::{Camera, Target, update_camera},
    collision::{Convex, Layers, Plane, SolidId, StaticSet, StaticSolid},
    glam::{Vec3, vec3},
    math::Bounds,
};

fn main() {
    let floor = Convex::cuboid(Bounds { min: vec3(-20.0, -1.0, -20.0), max: vec3(20.0, 0.0, 20.0) });
    let ramp = Convex::polygon(&[vec3(-9.0, 0.0, -1.0), vec3(9.0, 0.0, -1.0), vec3(0.0, 4.0, -13.0)]).unwrap();
    let sides = [(Vec3::X, 9.0), (-Vec3::X, 9.0), (Vec3::Y, 9.0), (-Vec3::Y, 0.0), (Vec3::Z, -7.0), (-Vec3::Z, 8.0)];
    let wall = Convex::from_planes(&sides.map(|(normal, distance)| Plane::new(normal, distance))).unwrap();
    let solid = |(convex, index)| StaticSolid { id: SolidId::Host(index), layers: Layers::SOLID, convex };
    let world = StaticSet::new([floor, ramp, wall].into_iter().zip(0..).map(solid).collect());

    let (settings, dt) = (CharacterSettings::modern(), 1.0 / 60.0);
    let (mut character, mut camera) = (Character::standing([0.0, 0.0, 0.0], &settings), Camera::default());
    for _ in 0..180 {
        move_character(&mut character, &settings, &Intent::moving(1.0, 0.0), &world, dt);
        update_camera(&mut camera, &Target::of(&character, &settings), &world, dt);
    }
    let (feet, eye) = (character.feet(&settings), camera.shot().pose.eye);
    println!("up the ramp to the wall: the feet are at {feet:.1}, and the camera at {eye:.1}");
    assert!(feet.y > 1.8 && (feet.z + 6.7).abs() < 0.01 && eye.z > feet.z + 3.0);
}
