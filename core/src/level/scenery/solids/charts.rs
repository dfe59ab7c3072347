//! A rectangle of lightmap for each face, and its place in a page.

use glam::{UVec2, Vec2, Vec3};

use super::face_axes;
use crate::{formats::Image, level::Polygon, math::Bounds};

/// Metres between the texels of a face that sun or lamps reach, at the finest.
const FINEST: f32 = 0.125;
/// Metres between samples of the light from the sky, which changes slowly, at the finest.
const SOFT_SPACING: f32 = 0.6;
/// Texels are made larger until a level has about this many, which bounds the time to bake it.
const TEXEL_BUDGET: u32 = 420_000;
/// A face whose area is the square of more metres than this is landscape: its texels are the first to grow.
const LANDSCAPE: f32 = 28.0;
const PAGE_SIDE: u32 = 1024;

/// The rectangle round a face. Its outer texels are centred on its edges, so that neighbours need no margin.
pub(super) struct Chart<'a> {
    pub polygon: &'a Polygon,
    /// Takes the face to where it is lit: a mover's, to where the mover rests.
    pub shift: Vec3,
    pub axes: [Vec3; 2],
    /// The rectangle's first corner and its size, in metres along the axes.
    pub start: Vec2,
    pub size: Vec2,
    pub texels: UVec2,
    /// How many samples of the sky's light it takes each way.
    pub soft_samples: UVec2,
    pub page: usize,
    /// Its first and last texels' centres in the page, from 0 to 1.
    in_page: [Vec2; 2],
}

impl<'a> Chart<'a> {
    pub fn of(polygon: &'a Polygon, shift: Vec3) -> Self {
        let axes = face_axes(polygon.normal);
        let flat = polygon.corners.iter().map(|&corner| Vec2::from(axes.map(|axis| axis.dot(corner))));
        let (start, end) = flat.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let (size, least) = ((end - start).max(Vec2::splat(1e-4)), UVec2::splat(2));
        Self {
            polygon,
            shift,
            axes,
            start,
            size,
            texels: least,
            soft_samples: least,
            page: 0,
            in_page: [Vec2::ZERO; 2],
        }
    }

    /// Where a point of the face is in the rectangle, from 0 to 1.
    pub fn share(&self, point: Vec3) -> Vec2 {
        (Vec2::from(self.axes.map(|axis| axis.dot(point))) - self.start) / self.size
    }

    pub fn lightmap_uv(&self, point: Vec3) -> Vec2 {
        self.in_page[0] + (self.in_page[1] - self.in_page[0]) * self.share(point)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.polygon.corners.iter().copied()).shifted(self.shift)
    }

    /// 1, or more for landscape.
    fn coarseness(&self) -> f32 {
        (self.size.element_product() / (LANDSCAPE * LANDSCAPE)).max(1.0)
    }

    fn samples(&self, spacing: f32) -> UVec2 {
        ((self.size / spacing).round().as_uvec2()).clamp(UVec2::ONE, UVec2::splat(PAGE_SIDE - 1)) + 1
    }
}

/// Chooses how many texels each chart has. Those without sharp shadows need few.
pub(super) fn size(charts: &mut [Chart], has_sharp_shadows: impl Fn(&Chart) -> bool) {
    let sharp: Vec<bool> = charts.iter().map(has_sharp_shadows).collect();
    let mut spacing = FINEST / 4.0;
    loop {
        let mut above_least = 0_u64;
        for (chart, &sharp) in charts.iter_mut().zip(&sharp) {
            let fine = (spacing * chart.coarseness()).max(FINEST);
            chart.soft_samples = chart.samples(SOFT_SPACING.max(fine * 3.5));
            chart.texels = if sharp { chart.samples(fine) } else { chart.soft_samples };
            above_least += u64::from(chart.texels.element_product() - 4);
        }
        if above_least <= u64::from(TEXEL_BUDGET) {
            return;
        }
        spacing *= 1.1;
    }
}

/// The space round the faces that are not landscape, if there are any.
pub(super) fn detailed_part(charts: &[Chart]) -> Option<Bounds> {
    charts
        .iter()
        .map(Chart::bounds)
        .filter(|face| face.size().max_element() < 2.0 * LANDSCAPE)
        .fold(None, |all, face| Some(face.union(all.unwrap_or(face))))
}

/// Lays each chart's texels on shelves in pages, and tells it where they are.
pub(super) fn pack(charts: &mut [Chart], texels: &[Vec<[u8; 4]>]) -> Vec<Image> {
    let mut order: Vec<usize> = (0..charts.len()).collect();
    order.sort_by_key(|&number| std::cmp::Reverse(charts[number].texels.y));
    let side = PAGE_SIDE as usize;
    let (mut pages, mut at, mut shelf_end) = (Vec::<Image>::new(), UVec2::ZERO, 0);
    for number in order {
        let chart = &mut charts[number];
        if at.x + chart.texels.x > PAGE_SIDE {
            at = UVec2::new(0, shelf_end);
        }
        if pages.is_empty() || at.y + chart.texels.y > PAGE_SIDE {
            pages.push(Image { width: side, height: side, pixels: vec![[0, 0, 0, 255]; side * side] });
            (at, shelf_end) = (UVec2::ZERO, 0);
        }
        chart.page = pages.len() - 1;
        chart.in_page = [at, at + chart.texels - 1].map(|texel| (texel.as_vec2() + 0.5) / PAGE_SIDE as f32);
        for (row, line) in (at.y as usize..).zip(texels[number].chunks(chart.texels.x as usize)) {
            pages[chart.page].pixels[row * side + at.x as usize..][..line.len()].copy_from_slice(line);
        }
        shelf_end = shelf_end.max(at.y + chart.texels.y);
        at.x += chart.texels.x;
    }
    pages
}
