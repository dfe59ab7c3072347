//! A map's lightmaps, packed into a few large pages so that surfaces of one material can be drawn together.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::brightened;
use crate::formats::{Bsp, GameFiles, Image, bsp::LIGHTMAP_SIDE, image::Allowance};

/// Makes pages of 2,048 texels a side at most, which every GPU takes.
const TILES_ACROSS: usize = 16;
const TILE_BYTES: usize = 3 * LIGHTMAP_SIDE * LIGHTMAP_SIDE;
/// Of lightmaps kept as image files.
const MAX_OUTSIDE: usize = 1 << 12;
const MAX_OUTSIDE_TEXELS: usize = 64 << 20;

/// Where one lightmap lies in a page.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub page: usize,
    corner: Vec2,
    size: Vec2,
    half_texel: Vec2,
}

impl Tile {
    /// A lightmap's own coordinates in the page, kept clear of the neighbours' texels.
    pub fn place(&self, uv: Vec2) -> Vec2 {
        self.corner + (uv * self.size).clamp(self.half_texel, self.size - self.half_texel)
    }
}

/// The pages, and the tile of each lightmap number that a face uses and that could be found.
pub(super) fn pack(
    map: &Bsp,
    name: &str,
    files: &GameFiles,
    warnings: &mut Vec<String>,
) -> (Vec<Image>, BTreeMap<i32, Tile>) {
    let stored = map.lightmaps.as_chunks::<TILE_BYTES>().0;
    let used: BTreeSet<_> = map.faces.iter().map(|face| face.lightmap).filter(|&number| number >= 0).collect();
    let (inside, outside): (Vec<_>, Vec<_>) = used.into_iter().partition(|&number| (number as usize) < stored.len());
    let (mut pages, mut tiles) = (Vec::new(), BTreeMap::new());

    for numbers in inside.chunks(TILES_ACROSS * TILES_ACROSS) {
        let across = ((numbers.len() - 1).isqrt() + 1).next_power_of_two();
        let down = numbers.len().div_ceil(across).next_power_of_two();
        let (width, height) = (across * LIGHTMAP_SIDE, down * LIGHTMAP_SIDE);
        let mut page = Image { width, height, pixels: vec![[0, 0, 0, 255]; width * height] };
        let size = 1.0 / Vec2::new(across as f32, down as f32);
        for (slot, &number) in numbers.iter().enumerate() {
            let (column, row) = (slot % across, slot / across);
            for (y, line) in stored[number as usize].as_chunks::<3>().0.chunks(LIGHTMAP_SIDE).enumerate() {
                let start = (row * LIGHTMAP_SIDE + y) * width + column * LIGHTMAP_SIDE;
                page.pixels[start..].iter_mut().zip(line).for_each(|(pixel, &light)| *pixel = texel(light));
            }
            let corner = Vec2::new(column as f32, row as f32) * size;
            tiles.insert(
                number,
                Tile { page: pages.len(), corner, size, half_texel: size * 0.5 / LIGHTMAP_SIDE as f32 },
            );
        }
        pages.push(page);
    }

    let allowance = Allowance::new(MAX_OUTSIDE_TEXELS);
    let mut first_failure =
        (outside.len() > MAX_OUTSIDE).then(|| format!("more than the limit of {MAX_OUTSIDE} lightmap files"));
    for number in outside.into_iter().take(MAX_OUTSIDE) {
        match Image::load(files, &format!("maps/{name}/lm_{number:04}"), &allowance) {
            Ok(mut page) => {
                page.pixels.iter_mut().for_each(|pixel| *pixel = texel([pixel[0], pixel[1], pixel[2]]));
                tiles.insert(
                    number,
                    Tile { page: pages.len(), corner: Vec2::ZERO, size: Vec2::ONE, half_texel: Vec2::ZERO },
                );
                pages.push(page);
            }
            Err(cause) => _ = first_failure.get_or_insert(cause),
        }
    }
    warnings
        .extend(first_failure.map(|cause| format!("{cause}; surfaces without a lightmap are lit by their vertices")));
    (pages, tiles)
}

fn texel(stored: [u8; 3]) -> [u8; 4] {
    let [red, green, blue] = brightened(stored);
    [red, green, blue, 255]
}
