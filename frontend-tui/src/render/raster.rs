//! Which pixels a triangle covers, and where in the triangle each one lies.
//!
//! Points are homogeneous: `(x·w, y·w, w)`, with `x` and `y` in pixels from the picture's middle, `y` down, and `w`
//! the distance ahead. Depth is `1/w`: it is linear across the picture, larger is nearer, and zero is the sky.

use gardariki_core::glam::{Vec2, Vec3, Vec3Swizzles};

/// The part of one row that something covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub row: u16,
    pub start: u16,
    pub end: u16,
}

#[derive(Clone, Copy)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    /// Metres.
    pub near: f32,
}

/// Three quantities that are linear across the picture, each as its factors for `(x, y, 1)`.
#[derive(Clone, Copy)]
pub struct Gradients {
    pub depth: Vec3,
    /// The weights of the second and third corner, times the depth.
    pub weights: [Vec3; 2],
}

impl Gradients {
    /// From the unclipped corners, so that clipping never has to touch what they carry.
    #[inline]
    pub fn of([a, b, c]: [Vec3; 3]) -> Self {
        let (first, second) = (b - a, c - a);
        let normal = first.cross(second);
        let scale = normal.dot(a).recip();
        Self { depth: normal * scale, weights: [second.cross(a) * scale, a.cross(first) * scale] }
    }
}

/// Positive if the corners run clockwise on the screen, even where some are behind the eye.
#[inline]
pub fn winding([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).dot(a)
}

impl Viewport {
    fn half(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32) * 0.5
    }

    /// The middle of a pixel, as `(x, y, 1)`.
    #[inline]
    pub fn pixel(&self, column: u16, row: u16) -> Vec3 {
        (Vec2::new(column.into(), row.into()) + 0.5 - self.half()).extend(1.0)
    }

    /// A span's places in a picture's pixels.
    #[inline]
    pub fn range(&self, span: Span) -> std::ops::Range<usize> {
        let row = usize::from(span.row) * self.width;
        row + usize::from(span.start)..row + usize::from(span.end)
    }

    /// A bit for each side of the view that a point is beyond. What shares a bit cannot be seen.
    #[inline]
    pub fn sides_beyond(&self, point: Vec3) -> u8 {
        let reach = self.half() * point.z;
        let sides = point.xy().cmpgt(reach).bitmask() | point.xy().cmplt(-reach).bitmask() << 2;
        sides as u8 | u8::from(point.z < self.near) << 4
    }

    /// From the top left, in pixels.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec2 {
        point.xy() / point.z + self.half()
    }

    /// Where the line from a point in front of the near plane to one behind it crosses it.
    pub fn cut(&self, front: Vec3, behind: Vec3) -> Vec3 {
        front.lerp(behind, (front.z - self.near) / (front.z - behind.z)).with_z(self.near)
    }

    /// Reports the pixels whose middles are inside. Triangles that share an edge share no pixel and leave no gap.
    #[inline]
    pub fn cover(&self, corners: [Vec3; 3], mut span: impl FnMut(Span)) {
        if corners.iter().all(|corner| corner.z >= self.near) {
            return self.fill(corners.map(|corner| self.project(corner)), &mut span);
        }
        let (mut polygon, mut count) = ([Vec2::ZERO; 4], 0);
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
            let points = match (from.z >= self.near, to.z >= self.near) {
                (true, true) => [Some(from), None],
                (true, false) => [Some(from), Some(self.cut(from, to))],
                (false, true) => [Some(self.cut(to, from)), None],
                (false, false) => [None, None],
            };
            for point in points.into_iter().flatten() {
                polygon[count] = self.project(point);
                count += 1;
            }
        }
        for last in 2..count {
            self.fill([polygon[0], polygon[last - 1], polygon[last]], &mut span);
        }
    }

    /// As [`Self::cover`], for corners that are already projected.
    #[inline]
    pub fn fill(&self, [mut top, mut middle, mut bottom]: [Vec2; 3], span: &mut impl FnMut(Span)) {
        let order = |a: &mut Vec2, b: &mut Vec2| (*a, *b) = if a.y <= b.y { (*a, *b) } else { (*b, *a) };
        order(&mut top, &mut middle);
        order(&mut middle, &mut bottom);
        order(&mut top, &mut middle);
        // The first pixel whose middle is past a coordinate. The cast makes zero of what is negative or not a number.
        let past = |at: f32, limit: usize| ((at + 0.5) as u16).min(limit as u16);
        let rows = [top, middle, bottom].map(|corner| past(corner.y, self.height));
        if rows[0] >= rows[2] {
            return;
        }
        let slope = |from: Vec2, to: Vec2| (to.x - from.x) / (to.y - from.y);
        let long_slope = slope(top, bottom);
        for (from, to, rows) in [(top, middle, rows[0]..rows[1]), (middle, bottom, rows[1]..rows[2])] {
            let short_slope = slope(from, to);
            for row in rows {
                let y = f32::from(row) + 0.5;
                let long = past(top.x + long_slope * (y - top.y), self.width);
                let short = past(from.x + short_slope * (y - from.y), self.width);
                if long != short {
                    span(Span { row, start: long.min(short), end: long.max(short) });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use gardariki_core::math::Random;

    use super::*;

    const VIEWPORT: Viewport = Viewport { width: 64, height: 48, near: 0.1 };

    #[test]
    fn a_box_around_the_eye_covers_every_pixel_once_at_its_true_depth() {
        let mut random = Random::new(3);
        for _ in 0..200 {
            let mut vector = |reach: f32| Vec3::from(std::array::from_fn(|_| random.between(-reach, reach)));
            let (turn, offset) = (gardariki_core::glam::Quat::from_scaled_axis(vector(3.0)), vector(2.0));
            let corner = |i: usize| Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -3.0 } else { 3.0 }));
            let lens = Vec3::new(30.0, 30.0, 1.0);
            let mut hits = vec![0; 64 * 48];
            for [a, b, c, d] in [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]] {
                for corners in [[a, b, c], [a, c, d]] {
                    let points = corners.map(|i| turn * (corner(i) + offset) * lens);
                    let gradients = Gradients::of(points);
                    VIEWPORT.cover(points, |span| {
                        for column in span.start..span.end {
                            hits[usize::from(span.row * 64 + column)] += 1;
                            let pixel = VIEWPORT.pixel(column, span.row);
                            let [s, t] = gradients.weights.map(|w| w.dot(pixel) / gradients.depth.dot(pixel));
                            let point = points[0] * (1.0 - s - t) + points[1] * s + points[2] * t;
                            assert!((point * gradients.depth.dot(pixel)).abs_diff_eq(pixel, 1e-2));
                            assert!(s.min(t) > -1e-3 && s + t < 1.001, "{s} {t}");
                        }
                    });
                }
            }
            assert!(hits.iter().all(|&count| count == 1), "{turn} {offset}");
        }
    }

    #[test]
    fn wild_corners_stay_inside_the_picture() {
        let values = [f32::NAN, f32::INFINITY, -1e30, 1e30, 0.0, 5.0, -7.0];
        let mut random = Random::new(4);
        for _ in 0..20_000 {
            let corners = std::array::from_fn(|_| Vec3::from(std::array::from_fn(|_| values[random.below(7)])));
            VIEWPORT.cover(corners, |span| assert!(span.row < 48 && span.start < span.end && span.end <= 64));
        }
    }
}
