//! Noise that repeats from 0 to 1 each way, so that what is drawn with it tiles.

use glam::{IVec2, Vec2};

/// A number from 0 to 1 for each cell.
#[inline]
pub(super) fn random(cell: IVec2, seed: u32) -> f32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77) ^ seed << 13;
    let mixed = (mixed ^ mixed >> 15).wrapping_add(seed).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
#[inline]
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// The cell that a place is in, and where in the cell it is.
#[inline]
pub(super) fn cell_of(place: Vec2) -> (IVec2, Vec2) {
    let towards_zero = place.as_ivec2();
    let cell = towards_zero - IVec2::from(place.cmplt(towards_zero.as_vec2()));
    (cell, place - cell.as_vec2())
}

/// Smooth noise from -1 to 1, with so many bumps each way. Both counts are powers of two.
#[inline]
pub(super) fn bumps(at: Vec2, counts: [i32; 2]) -> f32 {
    let counts = IVec2::from(counts);
    let (cell, part) = cell_of(at * counts.as_vec2());
    let part = part * part * (3.0 - 2.0 * part);
    let corner = |x, y| random((cell + IVec2::new(x, y)) & (counts - 1), counts.x as u32);
    let row = |y| corner(0, y) * (1.0 - part.x) + corner(1, y) * part.x;
    2.0 * (row(0) * (1.0 - part.y) + row(1) * part.y) - 1.0
}

/// Bumps of three sizes, the largest with `count` each way.
pub(super) fn rough(at: Vec2, count: i32) -> f32 {
    0.5 * bumps(at, [count; 2]) + 0.3 * bumps(at + 0.37, [count * 4; 2]) + 0.2 * bumps(at + 0.11, [count * 16; 2])
}

/// The nearest of some scattered points.
pub(super) struct Pebble {
    /// From the point to the place asked about, in cells.
    pub offset: Vec2,
    /// About twice the distance to the border with the next point's land, in cells.
    pub margin: f32,
    /// From 0 to 1.
    pub tone: f32,
}

/// Scatters a point in each of `count` by `count` cells.
pub(super) fn pebbles(at: Vec2, count: i32) -> Pebble {
    let (cell, part) = cell_of(at * count as f32);
    let (mut nearest, mut second) = ((f32::MAX, Vec2::ZERO, cell), f32::MAX);
    for index in 0..9 {
        let step = IVec2::new(index % 3 - 1, index / 3 - 1);
        let owner = (cell + step).rem_euclid(IVec2::splat(count));
        let offset = part - step.as_vec2() - 0.15 - 0.7 * Vec2::new(random(owner, 1), random(owner, 2));
        let distance = offset.length_squared();
        second = second.min(distance.max(nearest.0));
        if distance < nearest.0 {
            nearest = (distance, offset, owner);
        }
    }
    Pebble { offset: nearest.1, margin: second.sqrt() - nearest.0.sqrt(), tone: random(nearest.2, 3) }
}
