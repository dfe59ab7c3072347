//! The generated textures. Each gives the colour at a place from 0 to 1 rightwards and downwards.
//!
//! Most are nearly white, and take their colour from the solid.

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use super::noise::{bumps, cell_of, pebbles, ramp, random, rough};

/// A piece of a wall laid in courses.
struct Block {
    /// From 0 to 1 across it.
    within: Vec2,
    /// To its nearest edge, as a share of the texture.
    margin: f32,
    /// A colour near white of its own.
    tone: Vec3,
}

fn courses(at: Vec2, across: i32, down: i32, variety: f32) -> Block {
    let counts = vec2(across as f32, down as f32);
    let row = (at.y * counts.y) as i32;
    let shift = 0.5 * (row % 2) as f32 + 0.2 * random(IVec2::splat(row), 4);
    let (cell, within) = cell_of(at * counts + vec2(shift, 0.0));
    let cell = cell.with_x(cell.x % across);
    let tone = warmed(1.0 - variety * random(cell, 5), (random(cell, 6) - 0.5) * variety);
    Block { within, margin: (within.min(1.0 - within) / counts).min_element(), tone }
}

fn warmed(grey: f32, warmth: f32) -> Vec3 {
    grey * vec3(1.0 + 0.25 * warmth, 1.0, 1.0 - 0.35 * warmth)
}

/// 1 within `half` of a line, fading over about a texel.
fn band(distance: f32, half: f32) -> f32 {
    1.0 - ramp(half - 0.004, half + 0.004, distance.abs())
}

/// How far a place is from the texture's border.
fn inset(at: Vec2) -> f32 {
    at.min(1.0 - at).min_element()
}

pub(super) fn plain(_: Vec2) -> Vec3 {
    Vec3::ONE
}

pub(super) fn checks(at: Vec2) -> Vec3 {
    let (cell, within) = cell_of(at * 2.0);
    Vec3::splat(1.0 - 0.07 * ((cell.x + cell.y) % 2) as f32 - 0.2 * band(inset(within), 0.012))
}

pub(super) fn stone(at: Vec2) -> Vec3 {
    let block = courses(at, 4, 8, 0.2);
    let joint = ramp(0.001, 0.008, block.margin + 0.002 * bumps(at, [32; 2]));
    block.tone * (0.97 + 0.08 * rough(at, 8) - 0.07 * block.within.y) * (0.64 + 0.36 * joint)
}

pub(super) fn brick(at: Vec2) -> Vec3 {
    let block = courses(at, 6, 16, 0.26);
    vec3(0.85, 1.0, 1.0).lerp(block.tone * vec3(0.97, 0.76, 0.7), ramp(0.002, 0.007, block.margin))
        * (0.95 + 0.08 * rough(at, 8))
}

pub(super) fn cobbles(at: Vec2) -> Vec3 {
    let stone = pebbles(at, 12);
    let top = warmed(0.84 + 0.14 * stone.tone, (stone.tone * 17.0).fract() * 0.3 - 0.15);
    let rounded = top * (1.0 - 0.14 * stone.offset.length_squared() + 0.05 * rough(at, 4));
    vec3(0.62, 0.6, 0.54).lerp(rounded, ramp(0.02, 0.17, stone.margin))
}

pub(super) fn plaster(at: Vec2) -> Vec3 {
    Vec3::splat(0.96 + 0.045 * rough(at, 4))
}

/// One bay of a half-timbered storey.
pub(super) fn timber(at: Vec2) -> Vec3 {
    let posts = band(at.x.min(1.0 - at.x), 0.045);
    let rails = band(at.y.min(1.0 - at.y), 0.05).max(band(at.y - 0.7, 0.02));
    let braces = if at.y > 0.7 { band((at.x - 0.5).abs() * 0.6 - (at.y - 0.7), 0.022) } else { 0.0 };
    plaster(at).lerp(vec3(0.36, 0.27, 0.22) * (1.0 + 0.2 * bumps(at, [64, 16])), posts.max(rails).max(braces))
}

fn boards(at: Vec2, count: f32) -> Vec3 {
    let (board, within) = cell_of(vec2(at.x * count, 0.0));
    let along = at + vec2(0.0, random(board, 7));
    let grain = 0.07 * bumps(along, [128, 4]) + 0.04 * bumps(along, [32, 2]);
    let gap = ramp(0.0, 0.07, within.x.min(1.0 - within.x));
    warmed(0.95 - 0.15 * random(board, 8) + grain, random(board, 9) * 0.2 - 0.1) * (0.55 + 0.45 * gap)
}

pub(super) fn wood(at: Vec2) -> Vec3 {
    boards(at, 8.0)
}

pub(super) fn packing_case(at: Vec2) -> Vec3 {
    let batten = |half| band(inset(at), half).max(band(at.x - at.y, half * 0.75));
    (boards(at, 5.0) * (0.85 - 0.35 * batten(0.135))).lerp(Vec3::splat(0.95 + 0.06 * rough(at, 4)), batten(0.12))
}

pub(super) fn door(at: Vec2) -> Vec3 {
    let hinges = band((at.y - 0.52).abs() - 0.26, 0.018) * band(at.x - 0.35, 0.3);
    let ring = band(((at - vec2(0.76, 0.54)) * vec2(1.0, 1.9)).length() - 0.05, 0.014);
    let frame = band(at.x.min(1.0 - at.x).min(at.y * 1.8), 0.08);
    boards(at, 6.0).lerp(Vec3::splat(0.22), hinges.max(ring)).lerp(vec3(0.5, 0.42, 0.38), frame)
}

pub(super) fn window(at: Vec2) -> Vec3 {
    let glint = ramp(0.16, 0.0, (at.x + at.y - 0.7).abs());
    let glass = vec3(0.42, 0.58, 0.72).lerp(vec3(0.13, 0.2, 0.3), at.y) + 0.14 * glint;
    let bars = band(at.x - 0.5, 0.025).max(band((at.y - 0.5).abs() - 0.14, 0.014)).max(band(inset(at), 0.12));
    glass.lerp(vec3(0.97, 0.95, 0.9), bars).lerp(vec3(0.36, 0.26, 0.2), band(inset(at), 0.06))
}

pub(super) fn roof(at: Vec2) -> Vec3 {
    let tile = courses(at, 10, 10, 0.24);
    let round = (tile.within.x - 0.5) * 2.0;
    let lip = ramp(1.0, 0.86, tile.within.y + 0.22 * round * round);
    tile.tone * (0.8 + 0.2 * ramp(0.0, 0.6, tile.within.y) + 0.05 * rough(at, 4)) * (0.62 + 0.38 * lip)
}

pub(super) fn metal(at: Vec2) -> Vec3 {
    let within = cell_of(at * 2.0).1;
    let rivet = band((within.min(1.0 - within) - 0.08).length(), 0.022);
    Vec3::splat(0.9 + 0.05 * bumps(at, [4, 128]) - 0.3 * band(inset(within), 0.012) - 0.25 * rivet)
}

pub(super) fn grass(at: Vec2) -> Vec3 {
    let blades = bumps(at, [128; 2]) * 0.07 + bumps(at + 0.2, [64; 2]) * 0.05;
    warmed(0.88 + 0.06 * rough(at, 4) + blades, 0.35 * bumps(at + 0.5, [4; 2]))
}

pub(super) fn leaves(at: Vec2) -> Vec3 {
    let leaf = pebbles(at, 16);
    let light = 0.74 + 0.2 * leaf.tone - 0.16 * leaf.offset.y + 0.08 * bumps(at, [4; 2]);
    warmed(light + 0.08, 0.4 * leaf.tone - 0.2) * (0.88 + 0.12 * ramp(0.0, 0.25, leaf.margin))
}

pub(super) fn sand(at: Vec2) -> Vec3 {
    Vec3::splat(0.92 + 0.06 * rough(at, 4) + 0.04 * bumps(at, [128; 2]))
}

pub(super) fn stripes(at: Vec2) -> Vec3 {
    Vec3::splat(if (at.x * 6.0) as i32 % 2 == 0 { 1.0 } else { 0.68 } + 0.02 * bumps(at, [128; 2]))
}

pub(super) fn ice(at: Vec2) -> Vec3 {
    Vec3::splat(0.88 + 0.05 * rough(at, 4) + 0.12 * ramp(0.03, 0.0, pebbles(at, 3).margin))
}

/// A net of bright lines, as ripples make.
pub(super) fn ripples(at: Vec2) -> Vec3 {
    let warped = at + 0.03 * vec2(bumps(at, [8; 2]), bumps(at + 0.43, [8; 2]));
    let lines = ramp(0.2, 0.0, pebbles(warped, 6).margin) * ramp(-0.6, 0.7, bumps(at + 0.2, [4; 2]));
    Vec3::splat(0.7 + 0.07 * bumps(warped, [4, 16]) + 0.26 * lines)
}

pub(super) fn lava(at: Vec2) -> Vec3 {
    let crust = ramp(0.0, 0.45, pebbles(at, 5).margin + 0.15 * rough(at, 8));
    Vec3::ONE.lerp(vec3(0.62, 0.2, 0.1), crust)
}

/// Rings about the middle.
pub(super) fn glow(at: Vec2) -> Vec3 {
    let radius = (at - 0.5).length();
    Vec3::splat(1.0 - 0.35 * ramp(0.1, 0.4, ((radius * 6.0).fract() - 0.5).abs()) * ramp(0.05, 0.3, radius))
}
