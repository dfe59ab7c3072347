//! Soft dark discs on the floor, which show where a thing stands and where it will land.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec3};

use crate::{
    collision::{Layers, Query, Sweep},
    level::Level,
    math::{Pose, sin_cos},
    view::{DrawList, Mesh, MeshDraw, Vertex},
};

/// Metres of height at which a shadow has faded away.
const REACH: f32 = 6.0;
const DARKEST: f32 = 0.42;
/// Metres. Radii are rounded to steps of the first, up to the second, so that few meshes serve.
const RADIUS_STEP: f32 = 0.04;
const LARGEST: f32 = 4.0;
const SIDES: u32 = 10;

#[derive(Default)]
pub(super) struct Shadows(BTreeMap<u32, Arc<Mesh>>);

impl Shadows {
    /// Draws the shadow below `point`, against `up`. `floor` is the normal of a known floor, and saves a ray.
    pub fn draw(
        &mut self,
        list: &mut DrawList,
        level: &Level,
        (point, up, floor): (Vec3, Vec3, Option<Vec3>),
        radius: f32,
        opacity: u8,
    ) {
        let (height, normal) = match floor {
            Some(normal) => (0.0, normal),
            None => match level.solids().ray(point, up * -REACH, (Layers::SOLID | Layers::ONE_WAY).into()) {
                Sweep::Hit(hit) if hit.normal.dot(up) > 0.5 => (hit.fraction * REACH, hit.normal),
                _ => return,
            },
        };
        let steps = (radius.min(LARGEST) / RADIUS_STEP) as u32 + 1;
        let mesh = self.0.entry(steps).or_insert_with(|| Arc::new(disc(steps as f32 * RADIUS_STEP))).clone();
        let position = point + up * (0.015 - height);
        let alpha = f32::from(opacity) * DARKEST * (1.0 - height / REACH);
        let pose = Pose { position, rotation: Quat::from_rotation_arc(Vec3::Y, normal) };
        list.meshes.push(MeshDraw::new(mesh, pose, [0, 0, 0, alpha as u8]));
    }
}

fn disc(radius: f32) -> Mesh {
    let vertex = |position, alpha| Vertex { position, normal: Vec3::Y, colour: [0, 0, 0, alpha], ..Vertex::default() };
    let rings = (0..SIDES).flat_map(|side| {
        let (sin, cos) = sin_cos(360.0 * side as f32 / SIDES as f32);
        [(0.5, 210), (1.0, 0)].map(|(share, alpha)| vertex(Vec3::new(sin, 0.0, cos) * radius * share, alpha))
    });
    let triangles = (0..SIDES).flat_map(|side| {
        let (inner, next) = (2 * side, 2 * ((side + 1) % SIDES));
        [[2 * SIDES, inner, next], [inner, inner + 1, next + 1], [inner, next + 1, next]]
    });
    Mesh::new(rings.chain([vertex(Vec3::ZERO, 255)]).collect(), triangles)
}
