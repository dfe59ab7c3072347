//! Each surface's rectangle of lightmap texels, and where in the world those texels are.

use glam::{UVec2, Vec2, Vec3};

use crate::level::scenery::{Scenery, Surface};

pub(super) const PAGE_SIDE: u32 = 1024;
const LONGEST_CHART: f32 = 500.0;
/// Metres from one texel to the next, unless a large map needs more to stay within so many texels.
const FINEST: f32 = 0.25;
const MOST_TEXELS: f32 = 400_000.0;

pub(super) struct Chart {
    pub surface: usize,
    /// The lightmap coordinates of its first texel, and from one to the next, in metres.
    start: Vec2,
    spacing: f32,
    pub size: UVec2,
    pub page: usize,
    pub corner: UVec2,
}

/// Where a texel is.
#[derive(Clone, Copy)]
pub(super) struct TexelSample {
    /// Its own place, which is past the edge of the surface for those at the rim, and the nearest on the surface.
    pub own: Vec3,
    pub nearest: Vec3,
    pub normal: Vec3,
}

/// A chart for each of these surfaces, and the height of each page.
pub(super) fn pack(scenery: &Scenery, surfaces: &[usize]) -> (Vec<Chart>, Vec<u32>) {
    let extent = |&surface: &usize| {
        let places =
            scenery.vertices[scenery.surfaces[surface].vertices.clone()].iter().map(|vertex| vertex.lightmap_uv);
        places.fold((Vec2::MAX, Vec2::MIN), |(low, high), place| (low.min(place), high.max(place)))
    };
    let extents: Vec<(Vec2, Vec2)> = surfaces.iter().map(extent).collect();
    let texels = |spacing: f32| -> f32 {
        extents.iter().map(|&(low, high)| ((high - low) / spacing + 2.0).element_product() - 4.0).sum()
    };
    let mut spacings = std::iter::successors(Some(FINEST), |spacing| Some(spacing * 1.25)).take(99);
    let spacing = spacings.find(|&spacing| texels(spacing) <= MOST_TEXELS).unwrap_or(f32::MAX);
    let chart = |(&surface, &(low, high)): (&usize, &(Vec2, Vec2))| {
        let spacing = spacing.max((high - low).max_element() / LONGEST_CHART);
        let (first, last) = ((low / spacing).floor(), (high / spacing).ceil());
        let size = (last - first + 1.0).as_uvec2().clamp(UVec2::splat(2), UVec2::splat(PAGE_SIDE));
        Chart { surface, start: first * spacing, spacing, size, page: 0, corner: UVec2::ZERO }
    };
    let mut charts: Vec<Chart> = surfaces.iter().zip(&extents).map(chart).collect();
    charts.sort_by_key(|chart| std::cmp::Reverse(chart.size.y));
    let (mut heights, mut next) = (vec![1], UVec2::ZERO);
    for chart in &mut charts {
        if next.x + chart.size.x > PAGE_SIDE {
            next = UVec2::new(0, heights[heights.len() - 1]);
        }
        if next.y + chart.size.y > PAGE_SIDE {
            heights.push(1);
            next = UVec2::ZERO;
        }
        (chart.page, chart.corner) = (heights.len() - 1, next);
        heights[chart.page] = heights[chart.page].max(next.y + chart.size.y);
        next.x += chart.size.x;
    }
    (charts, heights.into_iter().map(u32::next_power_of_two).collect())
}

impl Chart {
    /// Lightmap coordinates in metres, as texels from its first.
    pub fn texel_at(&self, place: Vec2) -> Vec2 {
        ((place - self.start) / self.spacing).clamp(Vec2::ZERO, (self.size - 1).as_vec2())
    }

    /// Row after row. `None` for texels that no part of the surface takes its light from.
    pub fn spots(&self, scenery: &Scenery, shift: Vec3) -> Vec<Option<TexelSample>> {
        const NEAR: f32 = 1.5;
        let Surface { indices, plane, .. } = &scenery.surfaces[self.surface];
        let mut spots = vec![(NEAR, None); self.size.element_product() as usize];
        for triangle in scenery.indices[indices.clone()].as_chunks::<3>().0 {
            let corners = triangle.map(|index| scenery.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| self.texel_at(corner.lightmap_uv));
            let area = (b - a).perp_dot(c - a);
            if area.abs() < 1e-6 {
                continue;
            }
            let weights = |at: Vec2| {
                Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area
            };
            let blend = |[p, q, r]: [Vec3; 3], weights: Vec3| p + (q - p) * weights.y + (r - p) * weights.z;
            let (positions, normals) =
                (corners.map(|corner| corner.position + shift), corners.map(|corner| corner.normal));
            let facing = (positions[1] - positions[0]).cross(positions[2] - positions[0]).normalize_or(Vec3::Y);
            let (first, last) = (a.min(b).min(c).floor().as_uvec2(), a.max(b).max(c).ceil().as_uvec2());
            for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
                let (place, spot) = (at.as_vec2(), &mut spots[(at.y * self.size.x + at.x) as usize]);
                let on_edge = |(from, to): (Vec2, Vec2)| {
                    from.lerp(to, ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
                };
                let nearest = match weights(place).min_element() >= 0.0 {
                    true => place,
                    false => [(a, b), (b, c), (c, a)].map(on_edge).into_iter().fold(a, |best, other| {
                        if other.distance_squared(place) < best.distance_squared(place) { other } else { best }
                    }),
                };
                if nearest.distance(place) < spot.0 {
                    // A little way in from the edge, where a wall may stand.
                    let inside = weights(nearest.move_towards((a + b + c) / 3.0, 0.03 / self.spacing));
                    let own = blend(positions, if plane.is_some() { weights(place) } else { inside });
                    let normal = blend(normals, inside).normalize_or(facing);
                    *spot =
                        (nearest.distance(place), Some(TexelSample { own, nearest: blend(positions, inside), normal }));
                }
            }
        }
        spots.into_iter().map(|(_, spot)| spot).collect()
    }
}
