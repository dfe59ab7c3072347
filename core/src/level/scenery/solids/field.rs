//! Light sampled on a grid over a face, with holes where the face is buried.

use glam::{IVec2, UVec2, Vec2, Vec3};

pub(super) struct Field {
    counts: UVec2,
    values: Vec<Option<Vec3>>,
}

impl Field {
    pub fn from_fn(counts: UVec2, mut sample: impl FnMut(UVec2) -> Option<Vec3>) -> Self {
        let mut values = Vec::with_capacity(counts.element_product() as usize);
        for y in 0..counts.y {
            values.extend((0..counts.x).map(|x| sample(UVec2::new(x, y))));
        }
        Self { counts, values }
    }

    #[inline]
    pub fn get(&self, at: UVec2) -> Option<Vec3> {
        self.values[(at.y * self.counts.x + at.x) as usize]
    }

    /// Visits the samples in the three by three about one, each with a weight that falls off from the middle.
    #[inline]
    pub fn around(&self, at: UVec2, mut visit: impl FnMut(Vec3, f32)) {
        let (low, high) = ((at.as_ivec2() - 1).max(IVec2::ZERO).as_uvec2(), (at + 2).min(self.counts));
        for y in low.y..high.y {
            for x in low.x..high.x {
                if let Some(value) = self.get(UVec2::new(x, y)) {
                    visit(value, if x == at.x { 2.0 } else { 1.0 } * if y == at.y { 2.0 } else { 1.0 });
                }
            }
        }
    }

    fn mean_around(&self, at: UVec2) -> Option<Vec3> {
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        self.around(at, |value, weight| (sum, total) = (sum + value * weight, total + weight));
        (total > 0.0).then(|| sum / total)
    }

    pub fn blurred(&self) -> Self {
        Self::from_fn(self.counts, |at| self.get(at).and_then(|_| self.mean_around(at)))
    }

    /// With its holes' rims filled from beside them. Otherwise the dark under a wall would creep out round its foot.
    pub fn spread(&self) -> Self {
        Self::from_fn(self.counts, |at| self.get(at).or_else(|| self.mean_around(at)))
    }

    /// A blend of the four samples round a place, which runs from 0 to 1 each way.
    #[inline]
    pub fn at(&self, share: Vec2, in_holes: Vec3) -> Vec3 {
        let place = share * (self.counts - 1).as_vec2();
        let first = place.as_uvec2().min(self.counts - 2);
        let part = place - first.as_vec2();
        let value = |x, y| self.get(first + UVec2::new(x, y)).unwrap_or(in_holes);
        value(0, 0).lerp(value(1, 0), part.x).lerp(value(0, 1).lerp(value(1, 1), part.x), part.y)
    }
}
