//! The sky: a cube around the eye, just inside the far plane, with a box of pictures and layers of cloud on it.

use glam::{Vec2, Vec3};

use super::{Batch, Layer, Plan, materials::Material, visibility::Frustum};
use crate::{
    cameras::CameraPose,
    formats::{Vertex, shader::SKY_SIDES},
    math::Bounds,
    view::scenery::Lighting,
};

/// Cells along each side of the cube, for the curve of the clouds.
const CLOUD_CELLS: u32 = 12;
/// The clouds are a shell around a planet of this radius, in metres, on which the eye stands.
const PLANET_RADIUS: f32 = 128.0;

pub(super) fn add(plan: &mut Plan, material: &Material, camera: &CameraPose, frustum: &Frustum, seconds: f64) {
    let Some(sky) = &material.script.sky else { return };
    let cube = Cube { centre: camera.eye, half: camera.lens.far * 0.55, frustum };
    let overcast =
        material.script.stages.first().is_some_and(|stage| stage.blend.is_none() && stage.alpha_test.is_none());
    let clouded = |[middle, ..]: [Vec3; 3]| middle != Vec3::NEG_Y;
    for (&texture, (_, side)) in material.backdrop.iter().flatten().zip(SKY_SIDES) {
        if !(overcast && clouded(side)) {
            let (indices, layers) = (plan.indices.len(), plan.layers.len());
            cube.add_side(plan, side, 1, |place, _| Vec2::new(1.0 + place.x, 1.0 - place.y) / 2.0);
            plan.layers.push(Layer::plain(texture));
            finish(plan, indices, layers);
        }
    }
    let (indices, layers) = (plan.indices.len(), plan.layers.len());
    material.layers(Lighting::Unlit, None, seconds, &mut plan.layers);
    if plan.layers.len() > layers {
        for (_, side) in SKY_SIDES.into_iter().filter(|&(_, side)| clouded(side)) {
            cube.add_side(plan, side, CLOUD_CELLS, |_, direction| cloud_uv(direction.normalize(), sky.cloud_height));
        }
        finish(plan, indices, layers);
    }
}

fn finish(plan: &mut Plan, first_index: usize, first_layer: usize) {
    for layer in &mut plan.layers[first_layer..] {
        (layer.depth_write, layer.depth_equal) = (false, false);
    }
    let (indices, layers) = (first_index..plan.indices.len(), first_layer..plan.layers.len());
    if !indices.is_empty() {
        plan.batches.push(Batch { sky: true, ..Batch::two_sided(indices, layers) });
    }
}

fn cloud_uv(direction: Vec3, height: f32) -> Vec2 {
    let (rise, shell) = (direction.y * PLANET_RADIUS, PLANET_RADIUS + height);
    let distance = (rise * rise + shell * shell - PLANET_RADIUS * PLANET_RADIUS).sqrt() - rise;
    (Vec2::new(direction.x, -direction.z) * distance / shell).map(|part| libm::acosf(part.clamp(-1.0, 1.0)))
}

struct Cube<'a> {
    centre: Vec3,
    half: f32,
    frustum: &'a Frustum,
}

impl Cube<'_> {
    /// `uv` is given a place on the side, from -1 to 1 rightwards and upwards, and the way to it from the eye.
    fn add_side(&self, plan: &mut Plan, [middle, right, up]: [Vec3; 3], cells: u32, uv: impl Fn(Vec2, Vec3) -> Vec2) {
        let corners = [middle - right - up, middle + right + up].map(|corner| self.centre + corner * self.half);
        if !self.frustum.sees(Bounds::of(corners)) {
            return;
        }
        let first = plan.vertices.len() as u32;
        for (x, y) in (0..=cells).flat_map(|y| (0..=cells).map(move |x| (x, y))) {
            let place = Vec2::new(x as f32, y as f32) * 2.0 / cells as f32 - 1.0;
            let way = middle + right * place.x + up * place.y;
            let position = self.centre + way * self.half;
            plan.vertices.push(Vertex::white(position, -middle, uv(place, way)));
            if x < cells && y < cells {
                let (at, above) = (first + y * (cells + 1) + x, cells + 1);
                plan.indices.extend([at, at + 1, at + above + 1, at, at + above + 1, at + above]);
            }
        }
    }
}
