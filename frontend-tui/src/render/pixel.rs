//! Reading textures and blending, four pixels at a time. Red is a pixel's lowest byte and alpha its highest.

use gardariki_core::{
    formats::Image,
    glam::Vec4,
    view::{Blend, Factor},
};
use wide::{bytemuck::cast, f32x4, i32x4, u8x16, u16x8, u32x4};

/// Four pixels of a row.
pub type Four = [u32; 4];

/// Four pixels with 16 bits to a channel, so that products fit: red and blue, then green and alpha.
#[derive(Clone, Copy)]
struct Wide([u16x8; 2]);

impl Wide {
    #[inline(always)]
    fn of(pixels: Four) -> Self {
        let pairs: u16x8 = cast(pixels);
        Self([pairs & u16x8::splat(255), pairs >> 8])
    }

    #[inline(always)]
    fn pixels(self) -> Four {
        cast(self.0[0] | self.0[1] << 8)
    }

    /// Each pixel has its own share, in 256ths.
    #[inline(always)]
    fn towards(self, other: Self, shares: u32x4) -> Self {
        let share: u16x8 = cast(shares | shares << 16);
        let rest = u16x8::splat(256) - share;
        let half = |i: usize| (self.0[i] * rest + other.0[i] * share + u16x8::splat(128)) >> 8;
        Self([half(0), half(1)])
    }
}

#[inline(always)]
pub fn pack(color: Vec4) -> u32 {
    let scaled = f32x4::from(color.to_array()).fast_max(f32x4::ZERO).fast_min(f32x4::ONE) * 255.0;
    let [red, green, blue, alpha]: Four = cast(scaled.fast_round_int());
    red | green << 8 | blue << 16 | alpha << 24
}

#[inline(always)]
pub fn multiply(a: Four, b: Four) -> Four {
    let (a, b) = (Wide::of(a), Wide::of(b));
    let half = |i: usize| {
        // Divides by 255, rounding to the nearest.
        let product = a.0[i] * b.0[i] + u16x8::splat(128);
        (product + (product >> 8)) >> 8
    };
    Wide([half(0), half(1)]).pixels()
}

/// Colours that are `shares`, from 0 to 1, of the way from the first to the last.
#[inline(always)]
pub fn gradient([first, last]: [u32; 2], shares: f32x4) -> Four {
    Wide::of([first; 4]).towards(Wide::of([last; 4]), cast((shares * 256.0).fast_round_int())).pixels()
}

/// [`Blend::apply`] in whole numbers. With none, the source replaces the destination.
#[inline(always)]
pub fn blend(blend: Option<Blend>, source: Four, destination: Four) -> Four {
    let Some(blend) = blend else { return source };
    let alpha = || {
        let alpha = u32x4::from(source) >> 24;
        alpha | alpha << 8 | alpha << 16
    };
    let weighted = |pixels: Four, factor: Factor| -> u8x16 {
        let weights = match factor {
            Factor::Zero => return u8x16::ZERO,
            Factor::One => return cast(pixels),
            Factor::SourceColour => source.into(),
            Factor::OneMinusSourceColour => !u32x4::from(source),
            Factor::SourceAlpha => alpha(),
            Factor::OneMinusSourceAlpha => !alpha(),
            Factor::DestinationColour => destination.into(),
            Factor::OneMinusDestinationColour => !u32x4::from(destination),
        };
        cast(multiply(pixels, weights.to_array()))
    };
    match blend {
        Blend::FILTER => multiply(source, destination),
        _ => cast(weighted(source, blend.source).saturating_add(weighted(destination, blend.destination))),
    }
}

/// For each of four places, the blend of the four texels around it.
#[inline(always)]
pub fn sample(image: &Image, clamp: bool, u: f32x4, v: f32x4) -> Four {
    let axis = |at: f32x4, size: usize| {
        let at = if clamp { at } else { at - floor(at) };
        let (size, last) = (size as f32, f32x4::splat(size as f32 - 1.0));
        let place = at.fast_max(f32x4::ZERO).fast_min(f32x4::ONE) * size - 0.5;
        let low = floor(place);
        let (before_first, after_last) = if clamp { (f32x4::ZERO, last) } else { (last, f32x4::ZERO) };
        let pair =
            [low.simd_lt(f32x4::ZERO).select(before_first, low), low.simd_ge(last).select(after_last, low + 1.0)];
        (pair, cast::<_, u32x4>(((place - low) * 256.0).fast_round_int()))
    };
    let (([left, right], across), ([top, bottom], down)) = (axis(u, image.width), axis(v, image.height));
    let (left, right) = (left.fast_round_int(), right.fast_round_int());
    let row = |row: f32x4| {
        let start = (row * image.width as f32).fast_round_int();
        let texels = |indices: i32x4| {
            let texel = |index: u32| image.pixels.get(index as usize).map_or(0, |&texel| u32::from_le_bytes(texel));
            let [a, b, c, d]: Four = cast(indices);
            Wide::of([texel(a), texel(b), texel(c), texel(d)])
        };
        texels(start + left).towards(texels(start + right), across)
    };
    row(top).towards(row(bottom), down).pixels()
}

/// SSE2 has no floor instruction. A whole number may come out one too low, which blending makes up for.
#[inline(always)]
fn floor(value: f32x4) -> f32x4 {
    (value - 0.5).fast_round_int().round_float()
}

#[cfg(test)]
mod tests {
    use gardariki_core::math::Random;

    use super::*;

    #[test]
    fn every_blend_agrees_with_the_core() {
        use Factor::*;
        let factors = [
            Zero,
            One,
            SourceColour,
            OneMinusSourceColour,
            SourceAlpha,
            OneMinusSourceAlpha,
            DestinationColour,
            OneMinusDestinationColour,
        ];
        let unpack = |pixel: u32| Vec4::from(pixel.to_le_bytes().map(f32::from)) / 255.0;
        let mut random = Random::new(5);
        for round in 0..6400 {
            let kind = Blend { source: factors[round % 8], destination: factors[round / 8 % 8] };
            let [source, destination]: [Four; 2] = [(); 2].map(|()| [(); 4].map(|()| random.bits() as u32));
            for (i, fast) in blend(Some(kind), source, destination).into_iter().enumerate() {
                let exact = kind.apply(unpack(source[i]), unpack(destination[i]).truncate());
                assert!(unpack(fast).truncate().abs_diff_eq(exact, 1.01 / 255.0), "{kind:?}");
            }
        }
    }

    #[test]
    fn a_texture_wraps_or_clamps_between_the_middles_of_its_texels() {
        let image = Image::from_fn(3, 1, |x, _| [x as u8 * 100, 7, 0, 255]);
        let reds = |clamp, u: [f32; 4]| sample(&image, clamp, u.into(), f32x4::splat(-3.3)).map(|pixel| pixel as u8);
        assert_eq!(reds(false, [0.5, 0.334, 1.0, -1.5]), [100, 50, 100, 100]);
        assert_eq!(reds(true, [0.0, -9.0, 9.0, f32::INFINITY]), [0, 0, 200, 200]);
    }
}
