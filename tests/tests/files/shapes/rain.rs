//! Mixed bodies to drop into a level, for the tests and the benchmark.

use gardariki_core::{
    bodies::{Body, BodyShape, Part},
    collision::{Layers, Query, Shape, Sweep},
    glam::{Vec2, Vec3, vec2, vec3},
    level::Level,
    math::Random,
};

/// Metres from its origin that any of the bodies reaches.
const REACH: f32 = 0.5;

/// Spheres, boxes, capsules, hulls, compounds and outlines in equal parts, in free air within sight of the spawn points.
pub fn bodies(level: &Level, count: usize) -> Vec<Body> {
    let mut random = Random::new(5);
    let (space, solid) = (Shape::Box { half: Vec3::splat(REACH) }, Layers::SOLID.into());
    let mut bodies: Vec<Body> = Vec::new();
    while bodies.len() < count {
        let eye = level.spawns()[random.below(level.spawns().len())].at + Vec3::Y;
        let offset = vec3(random.between(-6.0, 6.0), random.between(0.0, 4.0), random.between(-6.0, 6.0));
        let at = eye + offset;
        let in_sight = level.solids().sweep(space, eye, offset, solid) == Sweep::Clear;
        if in_sight && bodies.iter().all(|other| other.at.distance(at) > 2.0 * REACH) {
            let mut body = mixed(bodies.len(), &mut random);
            (body.at, body.yaw, body.roll) = (at, random.between(0.0, 360.0), random.between(0.0, 360.0));
            bodies.push(body);
        }
    }
    bodies
}

fn mixed(index: usize, random: &mut Random) -> Body {
    let mut size = || random.between(0.25, 0.55);
    let star = |tip: u8| Vec2::from_angle(f32::from(tip) * 36_f32.to_radians()) * [0.45, 0.2][usize::from(tip % 2)];
    let letter = [(-3, -3), (3, -3), (3, -1), (-1, -1), (-1, 3), (-3, 3)].map(|(x, y)| vec2(x as f32, y as f32) / 10.0);
    let shape = match index % 6 {
        0 => BodyShape::Sphere(size() / 2.0),
        1 => BodyShape::Box(size(), size(), size()),
        2 => BodyShape::Capsule { radius: size() / 3.0, height: 0.8 },
        3 => BodyShape::Hull((0..12).map(|_| (vec3(size(), size(), size()) - 0.4) * 1.8).collect()),
        4 => BodyShape::Box(0.6, 0.15, 0.15),
        _ if index % 12 == 5 => BodyShape::Outline { rings: vec![(0..10).map(star).collect()], thickness: 0.15 },
        _ => BodyShape::Outline { rings: vec![letter.to_vec()], thickness: 0.2 },
    };
    let mut body = Body::new(shape, Vec3::ZERO);
    if index % 6 == 4 {
        body.parts.push(Part::new(BodyShape::Sphere(0.16), [-0.3, 0.0, 0.0]));
        body.parts.push(Part::new(BodyShape::Box(0.2, 0.4, 0.25), [0.3, 0.0, 0.0]));
    }
    body
}
