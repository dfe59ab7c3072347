//! The shader directives that move vertices.

use glam::{Vec2, Vec3};

use crate::{
    cameras::CameraPose,
    formats::{
        Vertex,
        shader::{Deform, Wave, cycle},
    },
    math::{Bounds, sin_cos},
};

/// Moves one surface's vertices. Its triangles count from its first vertex.
pub(super) fn apply(
    deforms: &[Deform],
    vertices: &mut [Vertex],
    indices: &mut [u32],
    camera: &CameraPose,
    seconds: f64,
) {
    for deform in deforms {
        match *deform {
            Deform::Move { direction, wave } => {
                let shift = direction * wave.at(seconds);
                vertices.iter_mut().for_each(|vertex| vertex.position += shift);
            }
            Deform::Wave { spread, metres } => {
                for vertex in vertices.iter_mut() {
                    let wave = Wave { phase: metres.phase + spread.dot(vertex.position), ..metres };
                    vertex.position += vertex.normal * wave.at(seconds);
                }
            }
            Deform::Bulge { width, metres, speed } => {
                let degrees = 360.0 * cycle(speed / std::f32::consts::TAU, seconds);
                for vertex in vertices.iter_mut() {
                    vertex.position += vertex.normal * metres * sin_cos((vertex.uv.x * width).to_degrees() + degrees).0;
                }
            }
            Deform::Sprite => {
                let quads = vertices.as_chunks_mut().0.iter_mut().zip(indices.as_chunks_mut().0);
                for (first, (quad, triangles)) in (0..).step_by(4).zip(quads) {
                    face_camera(quad, camera);
                    *triangles = [0, 3, 2, 0, 2, 1].map(|corner| first + corner);
                }
            }
            Deform::AxialSprite => vertices.as_chunks_mut().0.iter_mut().for_each(|quad| pivot(quad, camera.eye)),
        }
    }
}

/// Bounds that hold a surface however it is deformed.
pub(super) fn reach(deforms: &[Deform], bounds: Bounds) -> Bounds {
    deforms.iter().fold(bounds, |bounds, deform| {
        bounds.grown(match *deform {
            Deform::Move { direction, wave } => direction.abs() * wave.reach(),
            Deform::Wave { metres, .. } => Vec3::splat(metres.reach()),
            Deform::Bulge { metres, .. } => Vec3::splat(metres.abs()),
            Deform::Sprite | Deform::AxialSprite => Vec3::splat(bounds.size().length() / 2.0),
        })
    })
}

fn face_camera(quad: &mut [Vertex; 4], camera: &CameraPose) {
    let middle = quad.iter().map(|vertex| vertex.position).sum::<Vec3>() / 4.0;
    let half = quad[0].position.distance(middle) * std::f32::consts::FRAC_1_SQRT_2;
    for (vertex, uv) in quad.iter_mut().zip([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]) {
        let offset = camera.rotation * Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0);
        *vertex = Vertex { position: middle + offset * half, uv, normal: -camera.forward(), ..*vertex };
    }
}

/// Turns a rectangle about its long axis, until its normal is as near as it can be to the eye.
fn pivot(quad: &mut [Vertex; 4], eye: Vec3) {
    let middle = quad.iter().map(|vertex| vertex.position).sum::<Vec3>() / 4.0;
    // From one corner the others lie along the short side, the long side and the diagonal, in some order.
    let mut ways = [1, 2, 3].map(|corner| quad[corner].position - quad[0].position);
    ways.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let axis = (ways[1] + ways[2] - ways[0]).normalize_or_zero();
    let [old_side, new_side] = [quad[0].normal, eye - middle].map(|front| axis.cross(front).normalize_or_zero());
    for vertex in quad {
        let offset = vertex.position - middle;
        vertex.position = middle + axis * offset.dot(axis) + new_side * offset.dot(old_side);
    }
}
