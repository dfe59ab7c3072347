//! The colours of one triangle's pixels, layer over layer.

use std::ops::Range;

use gardariki_core::{
    glam::{Vec2, Vec3, Vec4},
    view::{Batch, Layer, Texture, Vertex},
};
use wide::{bytemuck::cast, f32x4, i32x4, u32x4};

use super::{
    Facing, Picture,
    pixel::{self, Four},
    raster::{Gradients, Span, Viewport},
};

/// The mipmap level is chosen, and colours are worked out, once in this many pixels.
const STRIDE: usize = 12;
/// Depths within this share of each other are equal.
const SAME_DEPTH: f32 = 2e-5;
/// A decal counts as this much nearer than it is.
const DECAL_LIFT: f32 = 1.002;
const WHITE: u32 = u32::MAX;

pub struct Triangle<'a> {
    pub vertices: [&'a Vertex; 3],
    pub gradients: Gradients,
}

/// What stays the same for a whole picture.
pub struct Shader<'a> {
    pub textures: &'a [Texture],
    pub viewport: Viewport,
    pub eye: Vec3,
    /// Multiplies the size of a pixel when a mipmap is chosen.
    pub blur: f32,
}

impl Triangle<'_> {
    /// The normal of the side that the eye is on.
    pub fn facing(&self, eye: Vec3) -> Facing {
        let [a, b, c] = self.vertices.map(|vertex| vertex.position);
        let normal = (b - a).cross(c - a);
        Facing::of(if normal.dot(eye - a) < 0.0 { -normal } else { normal })
    }

    /// The weights of the corners at a pixel.
    #[inline]
    fn weights(&self, pixel: Vec3) -> [f32; 3] {
        let distance = self.gradients.depth.dot(pixel).recip();
        let [second, third] = self.gradients.weights.map(|weight| weight.dot(pixel) * distance);
        [1.0 - second - third, second, third]
    }
}

impl Shader<'_> {
    /// Paints spans on which the triangle is known to be the nearest.
    pub fn paint(&self, picture: &mut Picture, triangle: &Triangle, layers: &[Layer], spans: &[Span]) {
        for layer in layers {
            self.shade_layer(triangle, layer, spans, |pixels, _, sources| {
                put(layer, sources, u32x4::MAX, &mut picture.colors, pixels);
            });
        }
        let facing = triangle.facing(self.eye);
        for span in spans {
            picture.facings[self.viewport.range(*span)].fill(facing);
        }
    }

    /// Paints with a depth test for each pixel of each layer, for what may not hide all that is behind it.
    pub fn paint_tested(
        &self,
        picture: &mut Picture,
        triangle: &Triangle,
        batch: &Batch,
        layers: &[Layer],
        spans: &[Span],
    ) {
        let (facing, lift) = (triangle.facing(self.eye), Self::lift(batch));
        for layer in layers {
            self.shade_layer(triangle, layer, spans, |pixels, depths, sources| {
                let depths = depths * lift;
                let (nearer, slack) = (depths - f32x4::from(load(&picture.depths, pixels.start)), depths * SAME_DEPTH);
                let mut shown = nearer.simd_ge(-slack);
                // A decal's own layers all meet its lifted depth, which it never writes.
                if layer.depth_equal && !batch.decal {
                    shown &= nearer.simd_le(slack);
                }
                let drawn = put(layer, sources, cast(shown), &mut picture.colors, pixels.clone());
                if layer.depth_write && !batch.decal {
                    for (lane, at) in pixels.enumerate().filter(|(lane, _)| drawn[*lane] != 0) {
                        (picture.depths[at], picture.facings[at]) = (depths.as_array()[lane], facing);
                    }
                }
            });
        }
    }

    /// What a batch's depths are multiplied by.
    pub fn lift(batch: &Batch) -> f32 {
        match batch {
            Batch { sky: true, .. } => 0.0,
            Batch { decal: true, .. } => DECAL_LIFT,
            _ => 1.0,
        }
    }

    /// Hands a layer's pixels to `output` up to four at a time, with their places in the picture and their depths.
    #[inline(always)]
    fn shade_layer(
        &self,
        triangle: &Triangle,
        layer: &Layer,
        spans: &[Span],
        mut output: impl FnMut(Range<usize>, f32x4, Four),
    ) {
        let Texture { mips, clamp, .. } = &self.textures[layer.texture];
        let Gradients { depth, weights } = triangle.gradients;
        let [a, b, c] = triangle.vertices.map(|vertex| layer.uv(vertex, self.eye));
        // Whole repeats are left out, since they would only cost precision.
        let origin = if *clamp { a } else { Vec2::new(a.x - a.x as i32 as f32, a.y - a.y as i32 as f32) };
        let [u, v] = [0, 1].map(|axis| depth * origin[axis] + weights[0] * (b - a)[axis] + weights[1] * (c - a)[axis]);
        let colors = triangle.vertices.map(|vertex| layer.colour(vertex, self.eye));
        let even =
            (layer.haze.is_none() && colors[0] == colors[1] && colors[0] == colors[2]).then(|| pixel::pack(colors[0]));
        let size = Vec2::new(mips[0].width as f32, mips[0].height as f32) * self.blur;

        for &span in spans {
            let range = self.viewport.range(span);
            for offset in (0..range.len()).step_by(STRIDE) {
                let length = STRIDE.min(range.len() - offset);
                let first = self.viewport.pixel(span.start + offset as u16, span.row);
                let last_step = (length - 1) as f32;
                let (step, start) =
                    (Vec3::new(u.x, v.x, depth.x), Vec3::new(u.dot(first), v.dot(first), depth.dot(first)));
                let mut image = &mips[0];
                if mips.len() > 1 {
                    let middle = start + step * (last_step / 2.0);
                    let (distance, uv) = (middle.z.recip(), middle.truncate() / middle.z);
                    let across = ((Vec2::new(u.x, v.x) - uv * depth.x) * size).length_squared();
                    let down = ((Vec2::new(u.y, v.y) - uv * depth.y) * size).length_squared();
                    // Half the exponent of the squared footprint, rounded, is the nearest level.
                    let exponent = (across.max(down) * distance * distance).to_bits() >> 23;
                    image = &mips[(exponent.saturating_sub(126) as usize / 2).min(mips.len() - 1)];
                }
                let end = |step: f32| pixel::pack(self.color(triangle, layer, &colors, first + Vec3::X * step));
                let ends = if even.is_none() { [end(0.0), end(last_step)] } else { [WHITE; 2] };
                for done in (0..length).step_by(4) {
                    let steps = f32x4::from([0.0, 1.0, 2.0, 3.0]) + done as f32;
                    let depths = steps * step.z + start.z;
                    let texels = if let [only] = image.pixels[..] {
                        [u32::from_le_bytes(only); 4]
                    } else {
                        let distances = 1.0 / depths;
                        let (u, v) = ((steps * step.x + start.x) * distances, (steps * step.y + start.y) * distances);
                        pixel::sample(image, *clamp, u, v)
                    };
                    let sources = match even {
                        Some(WHITE) => texels,
                        Some(color) => pixel::multiply(texels, [color; 4]),
                        None => pixel::multiply(texels, pixel::gradient(ends, steps / last_step.max(1.0))),
                    };
                    let at = range.start + offset + done;
                    output(at..range.end.min(at + 4), depths, sources);
                }
            }
        }
    }

    fn color(&self, triangle: &Triangle, layer: &Layer, corners: &[Vec4; 3], pixel: Vec3) -> Vec4 {
        let [first, second, third] = triangle.weights(pixel);
        if layer.haze.is_none() {
            return corners[0] * first + corners[1] * second + corners[2] * third;
        }
        let [a, b, c] = triangle.vertices;
        let channel = |i: usize| {
            f32::from(a.colour[i]) * first + f32::from(b.colour[i]) * second + f32::from(c.colour[i]) * third
        };
        let position = a.position * first + b.position * second + c.position * third;
        layer.colour(&Vertex { position, colour: std::array::from_fn(|i| (channel(i) + 0.5) as u8), ..*a }, self.eye)
    }
}

/// Four values from `start`, with defaults past the end.
#[inline(always)]
fn load<T: Copy + Default>(values: &[T], start: usize) -> [T; 4] {
    let padded = || std::array::from_fn(|lane| values.get(start + lane).copied().unwrap_or_default());
    values[start..].first_chunk().copied().unwrap_or_else(padded)
}

/// Blends in those `sources` that are `shown` and pass the alpha test, and gives their mask.
#[inline(always)]
fn put(layer: &Layer, sources: Four, shown: u32x4, colors: &mut [u32], pixels: Range<usize>) -> Four {
    let mut drawn = shown & cast::<_, u32x4>(i32x4::from([0, 1, 2, 3]).simd_lt(i32x4::splat(pixels.len() as i32)));
    if let Some(test) = layer.alpha_test {
        drawn &= u32x4::from(sources.map(|source| if test.passes((source >> 24) as f32 / 255.0) { !0 } else { 0 }));
    }
    let below = load(colors, pixels.start);
    let mixed = drawn.bitselect(pixel::blend(layer.blend, sources, below).into(), below.into()).to_array();
    match colors[pixels.start..].first_chunk_mut() {
        Some(four) => *four = mixed,
        None => colors[pixels.clone()].copy_from_slice(&mixed[..pixels.len()]),
    }
    drawn.to_array()
}
