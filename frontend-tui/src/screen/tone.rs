//! Makes a true picture readable in a few thousand pixels: exposure, shading by direction, and edges.

use super::{Colors, Style, palette::luminance};
use crate::render::{Facing, Picture};

/// The luminance, of 255, that exposure brings the middle of the picture to.
const KEY: f32 = 92.0;
/// How far exposure goes either way, in doublings.
const STOPS: (f32, f32) = (-0.25, 3.5);
/// Exposure moves in steps of this many stops and so comes to rest, as it must for the link to fall silent.
const STEP: f32 = 1.0 / 16.0;
/// The time in which exposure closes most of a gap.
const ADAPTING_SECONDS: f32 = 0.35;
/// A surface this much nearer than its neighbour's plane would be, as a share of the distance, stands before it.
const DEPTH_STEP: f32 = 0.025;
/// The cosine between facings that makes a crease, in the units of [`Facing::dot`].
const CREASE: i32 = 127 * 127 * 82 / 100;

#[derive(Default)]
pub struct Developer {
    /// In steps. `None` before the first picture, which is exposed at once.
    exposure: Option<i32>,
    adapting: bool,
    /// In 256ths, for each sample.
    edge_gain: Vec<u16>,
}

impl Developer {
    /// Whether the same picture would come out differently a moment later.
    pub fn is_adapting(&self) -> bool {
        self.adapting
    }

    /// Skips adapting, after a cut.
    pub fn reset(&mut self) {
        (self.exposure, self.adapting) = (None, false);
    }

    pub fn develop(&mut self, picture: &mut Picture, style: Style, seconds_since_last: f32) {
        let gain = (self.expose(picture, seconds_since_last) as f32 * STEP).exp2();
        // The fewer the tones, the more of them go to shape instead of light and texture.
        let (shape, flatten, saturation) = match style.colors {
            Colors::Truecolor => (1.0, 0.08, 230),
            Colors::Indexed => (1.2, 0.08, 200),
            Colors::Basic => (1.8, 0.15, 165),
            Colors::None => (1.8, 0.45, 0),
        };
        self.find_edges(picture, shape);
        // For each luminance, a factor in 256ths and a grey to add: shadows rise, and highlights roll off.
        let curve: [(u32, u32); 256] = std::array::from_fn(|level| {
            let light = (level as f32).max(1.0) / 255.0;
            let exposed = light * gain / (1.0 + light * (gain - 1.0));
            let grey = exposed * (1.0 - flatten) * (256 - saturation) as f32;
            ((exposed / light * (1.0 - flatten) * saturation as f32) as u32, grey as u32)
        });
        let (mut last, mut shading) = (Facing::NONE, 256);
        for ((color, &facing), &edge) in picture.colors.iter_mut().zip(&picture.facings).zip(&self.edge_gain) {
            if facing != last {
                (last, shading) = (facing, (256.0 * (1.0 + shape * tilt(facing))) as u32);
            }
            let [red, green, blue, _] = color.to_le_bytes();
            let (factor, grey) = curve[usize::from(luminance([red, green, blue]))];
            // Even a surface that no light reaches shows its shape. The night sky stays black.
            let lift = grey + if facing == Facing::NONE { 0 } else { (KEY * flatten * 1.3) as u32 };
            let shading = (shading * u32::from(edge)) >> 8;
            let tone = |channel: u8| (((((u32::from(channel) * factor) >> 8) + lift) * shading) >> 8).min(255);
            *color = tone(red) | tone(green) << 8 | tone(blue) << 16;
        }
    }

    fn expose(&mut self, picture: &Picture, seconds: f32) -> i32 {
        // Every seventh sample is plenty. The sky counts for little: it is the walls that must be seen.
        let (mut sum, mut weights) = (0.0, 1e-6);
        for (color, &facing) in picture.colors.iter().zip(&picture.facings).step_by(7) {
            let [red, green, blue, _] = color.to_le_bytes();
            let weight = if facing == Facing::NONE { 0.02 } else { 1.0 };
            sum += weight * f32::from(luminance([red, green, blue])).sqrt();
            weights += weight;
        }
        let (middle, key) = (((sum / weights).powi(2) / 255.0).clamp(0.002, 0.98), KEY / 255.0);
        let stops = (key * (1.0 - middle) / (middle * (1.0 - key))).log2().clamp(STOPS.0, STOPS.1);
        let wanted = (stops / STEP).round() as i32;
        let now = self.exposure.unwrap_or(wanted);
        // A flickering torch must not repaint the whole screen, so small gaps are left alone.
        self.adapting = (wanted - now).abs() > if self.adapting { 1 } else { 4 };
        let step = ((wanted - now).abs() as f32 * (seconds / ADAPTING_SECONDS).min(1.0)).ceil() as i32;
        *self.exposure.insert(now + if self.adapting { (wanted - now).signum() * step } else { 0 })
    }

    /// Darkens what lies just behind an outline or in a corner, and lightens a ridge, as on the nose of a stair.
    fn find_edges(&mut self, picture: &mut Picture, strength: f32) {
        let [outline, corner, ridge] = [0.4_f32, 0.55, 1.35].map(|gain| (256.0 * gain.powf(strength)) as u16);
        let Picture { width, depths, facings, edges, .. } = picture;
        self.edge_gain.clear();
        self.edge_gain.resize(depths.len(), 256);
        for stride in [1, *width] {
            for (start, window) in depths.windows(3 * stride + 1).enumerate() {
                let [before, first, second, after] = [0, 1, 2, 3].map(|step| window[step * stride]);
                // Depth is linear across a plane, so each side predicts the other.
                let misses = [second - (2.0 * first - before), first - (2.0 * second - after)];
                let (a, b) = (start + stride, start + 2 * stride);
                let stepped = misses[0].abs().min(misses[1].abs()) > first.max(second) * DEPTH_STEP;
                if !stepped && facings[a] == facings[b] || stride == 1 && start % *width + 3 >= *width {
                    continue;
                }
                let (near, far) = if first > second { (a, b) } else { (b, a) };
                let (at, gain) = if stepped && misses[0] * misses[1] < 0.0 {
                    (far, outline)
                } else if facings[a].dot(facings[b]) >= CREASE {
                    continue;
                } else if misses[0] + misses[1] > 0.0 {
                    (far, corner)
                } else {
                    (near, ridge)
                };
                self.edge_gain[at] = gain;
                edges[at] = true;
            }
        }
    }
}

/// How much lighter a surface is made for the way it faces: floors most, and no two walls of a room alike.
fn tilt(facing: Facing) -> f32 {
    let normal = facing.normal();
    0.17 * normal.y + 0.09 * (normal.x.abs() - normal.z.abs()) + 0.03 * (normal.x + normal.z)
}
