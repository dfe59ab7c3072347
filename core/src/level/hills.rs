//! Rolling hills from a seed, with the same bits on every platform.

use glam::{IVec2, Vec2, Vec3};

use crate::{
    formats::mesh_file::Heights,
    math::{Random, smoothstep},
};

/// Samples of a square of so many cells a side. Within `clearing` metres of its middle they are zero.
pub(crate) fn heights(size: Vec3, cells: u32, seed: u64, clearing: f32) -> Heights {
    let (columns, plan) = (cells as usize + 1, Vec2::new(size.x, size.z));
    // Metres from one summit to the next. It keeps most slopes gentle enough to walk up.
    let wavelength = 3.2 * size.y;
    let sample = |index: usize| {
        let at = (Vec2::new((index % columns) as f32, (index / columns) as f32) / cells as f32 - 0.5) * plan;
        let (mut place, mut weight, mut height) = (at / wavelength, 0.54, 0.0);
        for octave in 0..5 {
            height += weight * noise(place, seed.wrapping_add(octave));
            // Each is turned, so that no ridge runs along an axis.
            (place, weight) = (Vec2::new(1.6 * place.x - 1.2 * place.y, 1.2 * place.x + 1.6 * place.y), weight * 0.45);
        }
        let away = if clearing > 0.0 { smoothstep(clearing, clearing + wavelength * 0.8, at.length()) } else { 1.0 };
        (1.3 * height * height * away).min(1.0)
    };
    Heights { columns, samples: (0..columns * columns).map(sample).collect() }
}

/// Smooth, from 0 to 1.
fn noise(place: Vec2, seed: u64) -> f32 {
    let floor = Vec2::new(libm::floorf(place.x), libm::floorf(place.y));
    let (cell, part) = (floor.as_ivec2(), (place - floor).clamp(Vec2::ZERO, Vec2::ONE));
    let part = part * part * (3.0 - 2.0 * part);
    let corner = |x: i32, y: i32| {
        let at = cell.wrapping_add(IVec2::new(x, y)).as_uvec2();
        Random::new(Random::new(seed).bits() ^ (u64::from(at.x) << 32 | u64::from(at.y))).between(0.0, 1.0)
    };
    let row = |y| corner(0, y) * (1.0 - part.x) + corner(1, y) * part.x;
    row(0) * (1.0 - part.y) + row(1) * part.y
}
