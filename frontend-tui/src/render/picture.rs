//! What the renderer leaves: a colour for each pixel, and the shape of what is there.

use gardariki_core::glam::Vec3;

/// A surface's unit normal, in 127ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Facing([i8; 4]);

impl Facing {
    /// The sky, or nothing.
    pub const NONE: Self = Self([0; 4]);

    pub fn of(normal: Vec3) -> Self {
        Self((normal.normalize_or(Vec3::Y) * 127.0).extend(0.0).to_array().map(|part| part as i8))
    }

    pub fn normal(self) -> Vec3 {
        Vec3::new(self.0[0].into(), self.0[1].into(), self.0[2].into()) / 127.0
    }

    pub fn dot(self, other: Self) -> i32 {
        (0..3).map(|axis| i32::from(self.0[axis]) * i32::from(other.0[axis])).sum()
    }
}

/// Rows from the top.
#[derive(Clone, Default)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Red in the lowest byte. The highest means nothing.
    pub colors: Vec<u32>,
    /// One over the distance ahead; zero for the sky.
    pub depths: Vec<f32>,
    pub facings: Vec<Facing>,
    /// Where a line drawing would have its lines.
    pub edges: Vec<bool>,
}

impl Picture {
    pub fn clear(&mut self, (width, height): (usize, usize), color: u32) {
        fn refill<T: Clone>(values: &mut Vec<T>, length: usize, value: T) {
            values.clear();
            values.resize(length, value);
        }
        (self.width, self.height) = (width, height);
        refill(&mut self.colors, width * height, color);
        refill(&mut self.depths, width * height, 0.0);
        refill(&mut self.facings, width * height, Facing::NONE);
        refill(&mut self.edges, width * height, false);
    }

    /// The mean colour of a block of pixels, whose number is a power of two.
    #[inline]
    pub fn mean(&self, corner: usize, wide: usize, high: usize) -> [u8; 3] {
        let (mut red_blue, mut green) = (0, 0);
        for row in 0..high {
            for color in &self.colors[corner + row * self.width..][..wide] {
                red_blue += color & 0xff_00ff;
                green += color & 0xff00;
            }
        }
        let shift = (wide * high).trailing_zeros();
        [(red_blue >> shift) as u8, (green >> (8 + shift)) as u8, (red_blue >> (16 + shift)) as u8]
    }
}
