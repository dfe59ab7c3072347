//! Samples on a grid over a surface, with holes where it is buried or absent.

use glam::{UVec2, Vec2, Vec3};

pub struct Field<T = Vec3> {
    pub counts: UVec2,
    values: Vec<Option<T>>,
}

/// Row after row.
pub fn cells(counts: UVec2) -> impl Iterator<Item = UVec2> {
    (0..counts.y).flat_map(move |y| (0..counts.x).map(move |x| UVec2::new(x, y)))
}

impl<T: Copy> Field<T> {
    pub fn from_fn(counts: UVec2, mut sample: impl FnMut(UVec2) -> Option<T>) -> Self {
        let mut values = Vec::with_capacity(counts.element_product() as usize);
        for y in 0..counts.y {
            values.extend((0..counts.x).map(|x| sample(UVec2::new(x, y))));
        }
        Self { counts, values }
    }

    #[inline]
    pub fn get(&self, at: UVec2) -> Option<T> {
        self.values[(at.y * self.counts.x + at.x) as usize]
    }

    #[inline]
    pub fn set(&mut self, at: UVec2, value: Option<T>) {
        self.values[(at.y * self.counts.x + at.x) as usize] = value;
    }

    /// Visits the samples in the three by three about one, each with a weight that falls off from the middle.
    #[inline]
    pub fn around(&self, at: UVec2, mut visit: impl FnMut(T, f32)) {
        let (low, high) = (at.saturating_sub(UVec2::ONE), (at + 2).min(self.counts));
        for y in low.y..high.y {
            for x in low.x..high.x {
                if let Some(value) = self.get(UVec2::new(x, y)) {
                    visit(value, if x == at.x { 2.0 } else { 1.0 } * if y == at.y { 2.0 } else { 1.0 });
                }
            }
        }
    }
}

impl Field {
    fn mean_around(&self, at: UVec2) -> Option<Vec3> {
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        self.around(at, |value, weight| (sum, total) = (sum + value * weight, total + weight));
        (total > 0.0).then(|| sum / total)
    }

    pub fn blurred(&self) -> Self {
        Self::from_fn(self.counts, |at| self.get(at).and_then(|_| self.mean_around(at)))
    }

    /// With its holes' rims filled from beside them. Otherwise the dark under a wall would creep out round its foot.
    pub fn spread(self) -> Self {
        if self.values.iter().all(Option::is_some) {
            return self;
        }
        Self::from_fn(self.counts, |at| self.get(at).or_else(|| self.mean_around(at)))
    }

    /// A blend of the four samples round a place.
    #[inline]
    pub fn at(&self, place: Vec2, in_holes: Vec3) -> Vec3 {
        let first = place.as_uvec2().min(self.counts - 2);
        let part = place - first.as_vec2();
        let value = |x, y| self.get(first + UVec2::new(x, y)).unwrap_or(in_holes);
        value(0, 0).lerp(value(1, 0), part.x).lerp(value(0, 1).lerp(value(1, 1), part.x), part.y)
    }
}
