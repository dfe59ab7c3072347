//! Each surface's rectangle of lightmap texels, where in the world those are, and its place in a page.

use glam::{UVec2, Vec2, Vec3};

use super::{Sampling, field::Field};
use crate::{
    formats::Image,
    view::scenery::{Lighting, Scenery},
};

const PAGE_SIDE: u32 = 1024;
/// Metres between samples of a whole face's light from the sky, which changes slowly, at the finest.
const SKY_SPACING: f32 = 0.6;
/// A whole face whose area is the square of more metres than this is landscape: its texels are the first to grow.
pub const LANDSCAPE: f32 = 28.0;
/// Metres in from a surface's edge, where a wall may stand, at which its rim is lit.
const INSET: f32 = 0.03;

/// Samples in rows over a surface's lightmap coordinates, which are in metres.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lattice {
    start: Vec2,
    step: Vec2,
    pub counts: UVec2,
}

impl Lattice {
    /// Its outer samples are on the rectangle's edges, so that a small face needs few.
    fn fitted([low, high]: [Vec2; 2], spacing: f32) -> Self {
        let size = (high - low).max(Vec2::splat(1e-4));
        let cells = (size / spacing).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(PAGE_SIDE - 1));
        Self { start: low, step: size / cells.as_vec2(), counts: cells + 1 }
    }

    /// Its samples are at multiples of the spacing, so that the pieces of a wall meet without a seam.
    fn aligned([low, high]: [Vec2; 2], spacing: f32) -> Self {
        let step = spacing.max((high - low).max_element() / (PAGE_SIDE / 2) as f32);
        let (first, last) = ((low / step).floor(), (high / step).ceil());
        let counts = (last - first + 1.0).as_uvec2().clamp(UVec2::splat(2), UVec2::splat(PAGE_SIDE));
        Self { start: first * step, step: Vec2::splat(step), counts }
    }

    /// Lightmap coordinates, as samples from its first.
    pub fn sample_at(&self, place: Vec2) -> Vec2 {
        ((place - self.start) / self.step).clamp(Vec2::ZERO, (self.counts - 1).as_vec2())
    }

    /// The inverse of that.
    pub fn place_of(&self, sample: UVec2) -> Vec2 {
        self.start + sample.as_vec2() * self.step
    }
}

pub struct Chart {
    pub surface: usize,
    /// Takes the surface to where it is lit: a mover's, to where the mover rests.
    pub shift: Vec3,
    /// Whether a sun or a lamp may reach it. If not, few texels will do.
    pub is_sharp: bool,
    extent: [Vec2; 2],
    pub texels: Lattice,
    pub sky: Lattice,
}

/// Where a sample is.
#[derive(Clone, Copy)]
pub struct Spot {
    /// Its own place, which may be past the edge of a cut face, and the nearest that is well on the surface.
    pub own: Vec3,
    pub nearest: Vec3,
    pub normal: Vec3,
}

impl Chart {
    pub fn new(scenery: &Scenery, surface: usize, shift: Vec3, is_sharp: bool) -> Self {
        let places = scenery.vertices[scenery.surfaces[surface].vertices.clone()].iter().map(|it| it.lightmap_uv);
        Self { surface, shift, is_sharp, extent: extent(places), texels: Lattice::default(), sky: Lattice::default() }
    }

    fn space_by(&mut self, spacing: f32, sampling: &Sampling) {
        if sampling.cut_faces {
            self.texels = Lattice::aligned(self.extent, spacing.max(sampling.finest));
            self.sky = self.texels;
        } else {
            let coarseness = ((self.extent[1] - self.extent[0]).element_product() / (LANDSCAPE * LANDSCAPE)).max(1.0);
            let fine = (spacing * coarseness).max(sampling.finest);
            self.sky = Lattice::fitted(self.extent, SKY_SPACING.max(fine * 3.5));
            self.texels = if self.is_sharp { Lattice::fitted(self.extent, fine) } else { self.sky };
        }
    }

    /// Where each sample of a lattice is, but for those that no part of the surface takes its light from.
    pub fn spots(&self, lattice: &Lattice, scenery: &Scenery, cut_faces: bool) -> Field<Spot> {
        /// The square of the distance from a triangle, in samples.
        const NEAR: f32 = 1.5 * 1.5;
        let (surface, counts) = (&scenery.surfaces[self.surface], lattice.counts);
        let mut spots = Field::from_fn(counts, |_| None);
        let mut distances = vec![NEAR; counts.element_product() as usize];
        for triangle in scenery.indices[surface.indices.clone()].as_chunks::<3>().0 {
            let corners = triangle.map(|index| scenery.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| lattice.sample_at(corner.lightmap_uv));
            let area = (b - a).perp_dot(c - a);
            if area.abs() < 1e-6 {
                continue;
            }
            let weights = |at: Vec2| {
                Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area
            };
            let heights = area.abs() / Vec3::new(b.distance(c), c.distance(a), a.distance(b));
            let blend = |[p, q, r]: [Vec3; 3], weights: Vec3| p + (q - p) * weights.y + (r - p) * weights.z;
            let (positions, normals) = (corners.map(|it| it.position + self.shift), corners.map(|it| it.normal));
            let facing = (positions[1] - positions[0]).cross(positions[2] - positions[0]).normalize_or(Vec3::Y);
            let even_normal = (normals == [normals[0]; 3]).then(|| normals[0].normalize_or(facing));
            let middle = positions.into_iter().sum::<Vec3>() / 3.0;
            let (first, last) = (a.min(b).min(c).floor().as_uvec2(), a.max(b).max(c).ceil().as_uvec2());
            for at in super::field::cells(last - first + 1).map(|at| first + at) {
                let (place, best) = (at.as_vec2(), &mut distances[(at.y * counts.x + at.x) as usize]);
                let own = weights(place);
                let beyond = -(own * heights).min_element();
                if beyond.max(0.0) * beyond >= *best {
                    continue;
                }
                let on_edge = |(from, to): (Vec2, Vec2)| {
                    from.lerp(to, ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
                };
                let nearest = match beyond <= 0.0 {
                    true => place,
                    false => [(a, b), (b, c), (c, a)].map(on_edge).into_iter().fold(a, |best, other| {
                        if other.distance_squared(place) < best.distance_squared(place) { other } else { best }
                    }),
                };
                let distance = nearest.distance_squared(place);
                if distance < *best {
                    *best = distance;
                    let is_rim = cut_faces || beyond > 0.0 || at.min(counts - 1 - at).min_element() == 0;
                    let on_face = if beyond > 0.0 { weights(nearest) } else { own };
                    let nearest = blend(positions, on_face);
                    let nearest = if is_rim { nearest.move_towards(middle, INSET) } else { nearest };
                    let own = if cut_faces && surface.plane.is_some() { blend(positions, own) } else { nearest };
                    let normal = even_normal.unwrap_or_else(|| blend(normals, on_face).normalize_or(facing));
                    spots.set(at, Some(Spot { own, nearest, normal }));
                }
            }
        }
        spots
    }
}

/// The low and high corners of the rectangle round some places.
pub fn extent(places: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    places.fold([Vec2::MAX, Vec2::MIN], |[low, high], place| [low.min(place), high.max(place)])
}

/// Spaces the texels as finely as the budget allows.
pub fn size(charts: &mut [Chart], sampling: &Sampling) {
    // Landscape grows first, while the other whole faces stay at the finest.
    let (first, growth) = if sampling.cut_faces { (sampling.finest, 1.25) } else { (sampling.finest / 4.0, 1.1) };
    for spacing in std::iter::successors(Some(first), |spacing| Some(spacing * growth)).take(300) {
        charts.iter_mut().for_each(|chart| chart.space_by(spacing, sampling));
        let above_least = charts.iter().map(|chart| u64::from(chart.texels.counts.element_product() - 4));
        if above_least.sum::<u64>() <= sampling.texels {
            return;
        }
    }
}

/// Lays each chart's texels on shelves in pages, and points its surface at them.
pub fn pack(scenery: &mut Scenery, mut charts: Vec<(&Chart, Vec<[u8; 4]>)>) {
    charts.sort_by_key(|(chart, _)| std::cmp::Reverse(chart.texels.counts.y));
    let (mut heights, mut next, mut places) = (vec![1], UVec2::ZERO, Vec::new());
    for size in charts.iter().map(|(chart, _)| chart.texels.counts) {
        if next.x + size.x > PAGE_SIDE {
            next = UVec2::new(0, heights[heights.len() - 1]);
        }
        if next.y + size.y > PAGE_SIDE {
            heights.push(1);
            next = UVec2::ZERO;
        }
        let page = heights.len() - 1;
        places.push((page, next));
        heights[page] = heights[page].max(next.y + size.y);
        next.x += size.x;
    }
    let blank =
        |high: u32| Image::from_fn(PAGE_SIDE as usize, high.next_power_of_two() as usize, |_, _| [0, 0, 0, 255]);
    scenery.lightmaps = heights.into_iter().map(blank).collect();
    for ((chart, texels), (page, corner)) in charts.into_iter().zip(places) {
        let (image, surface) = (&mut scenery.lightmaps[page], &mut scenery.surfaces[chart.surface]);
        for (row, line) in (corner.y..).zip(texels.chunks(chart.texels.counts.x as usize)) {
            image.pixels[(row * PAGE_SIDE + corner.x) as usize..][..line.len()].copy_from_slice(line);
        }
        surface.lighting = Lighting::Lightmap(page);
        let size = Vec2::new(image.width as f32, image.height as f32);
        for vertex in &mut scenery.vertices[surface.vertices.clone()] {
            vertex.lightmap_uv = (corner.as_vec2() + chart.texels.sample_at(vertex.lightmap_uv) + 0.5) / size;
        }
    }
}
