//! Lightmaps, and light for vertices and for moving things, found by casting rays.

mod charts;
mod field;
mod lights;
mod points;

pub(super) use charts::{LANDSCAPE, extent};
use glam::{UVec2, Vec2, Vec3};
pub(super) use lights::{Falloff, Lamp, Lights};
pub(super) use points::Rays;

use self::{
    charts::{Chart, Spot},
    field::{Field, cells},
};
use super::{Lighting, Scenery, Surface, bytes, on_all_cores};
use crate::{
    collision::{Layers, Query, StaticSet, SurfaceFlags, Sweep},
    math::{Bounds, sin_cos},
};

/// Metres off a face from which its rays start, and short of a lamp at which they end.
const LIFT: f32 = 0.02;
/// Texels along each side of the squares for which lamps are chosen.
const TILE: u32 = 8;
/// A lamp that shows less than this on a square is passed over, and so are those beyond the brightest.
const FAINT: f32 = 0.006;
const MOST_LAMPS: usize = 96;
/// A lamp that shows less than this casts no shadow finer than a square.
const DIM: f32 = 0.05;
/// The radius of a sun's disc in radians. Three times the real one, for softer shadows.
const SUN_RADIUS: f32 = 0.014;

/// How finely light is sampled, which bounds the time to bake it.
pub(super) struct Sampling {
    /// Metres between texels at the finest. They are made larger until a level has about so many.
    finest: f32,
    texels: u64,
    /// The same of the light grid.
    grid_step: f32,
    grid_points: f32,
    /// Rays for a sample of the sky. Four sets of them alternate, and blurring merges the four.
    sky_rays: usize,
    /// More rays for a texel at the edge of a sun's shadow.
    edge_rays: usize,
    /// Whether a few texels of a square are asked first, to skip the lamps that are hidden from it.
    probes: bool,
    /// Whether walls come in pieces, whose texels must line up.
    cut_faces: bool,
}

impl Sampling {
    /// For a scene: whole faces, and a few lamps.
    pub const SOLIDS: Self = Self {
        finest: 0.125,
        texels: 420_000,
        grid_step: 1.0,
        grid_points: 48_000.0,
        sky_rays: 10,
        edge_rays: 7,
        probes: false,
        cut_faces: false,
    };
    /// For an editor's map, which may have thousands of lamps, and is lit again at every save.
    pub const MAP: Self = Self {
        finest: 0.25,
        texels: 400_000,
        grid_step: 1.5,
        grid_points: 24_000.0,
        sky_rays: 5,
        edge_rays: 0,
        probes: true,
        cut_faces: true,
    };
}

pub(super) struct Baker<'a> {
    lights: Lights,
    shadows: &'a StaticSet,
    sampling: Sampling,
    /// Directions about +Z, closer together where they count for more.
    hemisphere: Vec<Vec3>,
    disc: Vec<Vec2>,
}

/// A point from which rays start, and the normal there.
type Sample = (Vec3, Vec3);

/// Evenly spread points in the unit disc, from its middle outwards.
fn sunflower(count: usize) -> impl Iterator<Item = Vec2> {
    (0..count)
        .map(move |seed| Vec2::from(sin_cos(seed as f32 * 137.507_77)) * ((seed as f32 + 0.5) / count as f32).sqrt())
}

impl<'a> Baker<'a> {
    pub fn new(lights: Lights, shadows: &'a StaticSet, sampling: Sampling) -> Self {
        let hemisphere = sunflower(4 * sampling.sky_rays).map(|flat| flat.extend((1.0 - flat.length_squared()).sqrt()));
        Self {
            lights,
            shadows,
            hemisphere: hemisphere.collect(),
            disc: sunflower(sampling.edge_rays).collect(),
            sampling,
        }
    }

    /// Makes the lightmaps of the surfaces that ask for one, whose lightmap coordinates are in metres until then. Each
    /// model is lit where it `rests`.
    pub fn light(&self, scenery: &mut Scenery, rests: impl Fn(usize) -> Vec3) {
        let mut charts = Vec::new();
        for (model, surfaces) in scenery.models.iter().enumerate() {
            let is_lit = |it: &Surface| matches!(it.lighting, Lighting::Lightmap(_)) && !it.vertices.is_empty();
            for number in surfaces.clone().filter(|&number| is_lit(&scenery.surfaces[number])) {
                let (surface, shift) = (&scenery.surfaces[number], rests(model));
                let is_sharp = self.sampling.cut_faces
                    || self.lights.suns_on(scenery.vertices[surface.vertices.start].normal).next().is_some()
                    || !self.lamps_on(surface, shift).is_empty();
                charts.push(Chart::new(scenery, number, shift, is_sharp));
            }
        }
        charts::size(&mut charts, &self.sampling);
        let lit = on_all_cores(&charts, |chart| (chart, self.texels(chart, scenery)));
        charts::pack(scenery, lit);
    }

    /// Row after row.
    fn texels(&self, chart: &Chart, scenery: &Scenery) -> Vec<[u8; 4]> {
        let Self { lights, sampling, .. } = self;
        let samples = |lattice: &charts::Lattice| {
            let spots = chart.spots(lattice, scenery, sampling.cut_faces);
            Field::from_fn(lattice.counts, |at| self.sample(spots.get(at)?))
        };
        let own = samples(&chart.texels);
        let sky = lights.has_sky().then(|| {
            let coarse = (chart.sky != chart.texels).then(|| samples(&chart.sky));
            let from_sky = |at: UVec2| self.sky_on(coarse.as_ref().unwrap_or(&own).get(at)?, at);
            Field::from_fn(chart.sky.counts, from_sky).blurred().spread().spread()
        });
        let direct = chart.is_sharp.then(|| {
            let mut light = self.sunlight(&own);
            self.add_lamps(&self.lamps_on(&scenery.surfaces[chart.surface], chart.shift), &own, &mut light);
            light.spread().spread()
        });
        let texel = |at: UVec2| {
            let sky = sky.as_ref().map(|sky| match chart.sky == chart.texels {
                true => sky.get(at).unwrap_or(lights.bounce),
                false => sky.at(chart.sky.sample_at(chart.texels.place_of(at)), lights.bounce),
            });
            let direct = direct.as_ref().and_then(|direct| direct.get(at));
            let light = lights.ambient + sky.unwrap_or_default() + direct.unwrap_or_default();
            bytes(lights.shown(light.max(Vec3::splat(lights.least))))
        };
        cells(own.counts).map(texel).collect()
    }

    fn ray(&self, from: Vec3, way: Vec3) -> Sweep {
        self.shadows.ray(from, way, Layers::SOLID.into())
    }

    /// A spot past the edge is lit where it is, so that it agrees with the next face's, unless a wall is between.
    fn sample(&self, Spot { own, nearest, normal }: Spot) -> Option<Sample> {
        let [own, nearest] = [own, nearest].map(|point| point + normal * LIFT);
        match if own == nearest { Sweep::Clear } else { self.ray(nearest, own - nearest) } {
            Sweep::Clear => Some((own, normal)),
            Sweep::Hit(_) => Some((nearest, normal)),
            Sweep::Inside(_) => None,
        }
    }

    fn sees(&self, from: Vec3, lamp: &Lamp) -> bool {
        self.ray(from, lamp.at.move_towards(from, LIFT) - from) == Sweep::Clear
    }

    /// `None` from within a solid.
    fn sees_sun(&self, from: Vec3, way: Vec3) -> Option<bool> {
        match self.ray(from, way * self.lights.sun_reach) {
            Sweep::Clear => Some(true),
            Sweep::Hit(hit) => Some(hit.surface.has(SurfaceFlags::SKY)),
            Sweep::Inside(_) => None,
        }
    }

    /// The suns' light, with each moved `aside` on its disc. `None` within a solid.
    fn suns_at(&self, (point, normal): Sample, aside: Vec2) -> Option<Vec3> {
        let mut light = None;
        for (way, colour) in self.lights.suns_on(normal) {
            let (right, up) = if aside == Vec2::ZERO { Default::default() } else { way.any_orthonormal_pair() };
            let seen = self.sees_sun(point, way + (right * aside.x + up * aside.y) * SUN_RADIUS)?;
            *light.get_or_insert_default() += if seen { colour * self.lights.facing(normal, way) } else { Vec3::ZERO };
        }
        // Those of cut faces were tested as they were placed.
        let is_open = || self.sampling.cut_faces || self.ray(point, Vec3::ZERO) == Sweep::Clear;
        light.or_else(|| is_open().then_some(Vec3::ZERO))
    }

    /// One ray a texel, and then more where neighbours disagree.
    fn sunlight(&self, samples: &Field<Sample>) -> Field {
        let hard = Field::from_fn(samples.counts, |at| self.suns_at(samples.get(at)?, Vec2::ZERO));
        if self.disc.is_empty() {
            return hard;
        }
        Field::from_fn(samples.counts, |at| {
            let (light, (point, normal), mut at_edge) = (hard.get(at)?, samples.get(at)?, false);
            hard.around(at, |beside, _| at_edge |= (beside == Vec3::ZERO) != (light == Vec3::ZERO));
            let rays = self.disc.iter().zip(self.disc.iter().rev()).filter(|_| at_edge);
            let more = rays.filter_map(|(shift, &aside)| {
                let towards = |axis: UVec2, part: f32| {
                    let beside = if part < 0.0 { at.saturating_sub(axis) } else { (at + axis).min(samples.counts - 1) };
                    samples.get(beside).map_or(Vec3::ZERO, |(beside, _)| (beside - point) * part.abs() * 1.1)
                };
                self.suns_at((point + towards(UVec2::X, shift.x) + towards(UVec2::Y, shift.y), normal), aside)
            });
            let (sum, count) = more.fold((light, 1.0), |(sum, count), more| (sum + more, count + 1.0));
            Some(sum / count)
        })
    }

    /// The brightest of some lamps, each with the most that it gives within a box.
    fn brightest<'l>(
        &self,
        lamps: impl Iterator<Item = &'l Lamp>,
        bounds: Bounds,
        count: usize,
    ) -> Vec<(&'l Lamp, f32)> {
        let faint = self.lights.amount(FAINT);
        let mut lamps: Vec<_> = lamps.map(|lamp| (lamp, lamp.most_in(bounds))).filter(|it| it.1 > faint).collect();
        if lamps.len() > count {
            lamps.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1));
            lamps.truncate(count);
        }
        lamps
    }

    fn lamps_on(&self, surface: &Surface, shift: Vec3) -> Vec<(&Lamp, f32)> {
        let in_front = |lamp: &&Lamp| surface.plane.is_none_or(|plane| plane.dot((lamp.at - shift).extend(1.0)) > 0.0);
        self.brightest(self.lights.lamps.iter().filter(in_front), surface.bounds.shifted(shift), 8 * MOST_LAMPS)
    }

    fn add_lamps(&self, lamps: &[(&Lamp, f32)], samples: &Field<Sample>, light: &mut Field) {
        let (counts, faint) = (samples.counts, self.lights.amount(FAINT / 2.0));
        for corner in cells((counts + TILE - 1) / TILE).map(|tile| tile * TILE).filter(|_| !lamps.is_empty()) {
            let texels = cells((counts - corner).min(UVec2::splat(TILE))).map(|at| corner + at);
            let mut tile: Vec<_> = texels.filter_map(|at| Some((at, samples.get(at)?, light.get(at)?))).collect();
            let Some(last) = tile.len().checked_sub(1) else { continue };
            let side = (TILE as usize - 1).min(last / 2);
            let mut probes = Vec::from([0, side, last / 2, last - side, last].map(|probe| tile[probe].1.0));
            probes.dedup();
            let bounds = Bounds::of(tile.iter().map(|(_, (point, _), _)| *point));
            for (lamp, most) in self.brightest(lamps.iter().map(|(lamp, _)| *lamp), bounds, MOST_LAMPS) {
                let seen = self.sampling.probes.then(|| probes.iter().filter(|&&probe| self.sees(probe, lamp)).count());
                let away = lamp.at.clamp(bounds.min, bounds.max).distance(lamp.at);
                if seen == Some(0) && away > bounds.size().max_element() {
                    continue;
                }
                let is_plain = seen == Some(probes.len()) && most < DIM;
                for &mut (_, (point, normal), ref mut sum) in &mut tile {
                    let more = lamp.at(point) * self.lights.facing(normal, (lamp.at - point).normalize_or_zero());
                    if is_plain || more.max_element() > faint && self.sees(point, lamp) {
                        *sum += more;
                    }
                }
            }
            tile.into_iter().for_each(|(at, _, sum)| light.set(at, Some(sum)));
        }
    }

    /// One of the four sets of rays to the sky, about a normal.
    fn sky_rays(&self, normal: Vec3, set: u32) -> impl Iterator<Item = Vec3> {
        let (across, along) = normal.any_orthonormal_pair();
        let rays = self.hemisphere.iter().skip(set as usize).step_by(4);
        rays.map(move |ray| across * ray.x + along * ray.y + normal * ray.z)
    }

    fn sky_on(&self, (point, normal): Sample, at: UVec2) -> Option<Vec3> {
        let rays = self.sky_rays(normal, at.x % 2 + at.y % 2 * 2);
        Some(rays.map(|way| self.sky_along(point, way)).sum::<Option<Vec3>>()? / self.sampling.sky_rays as f32)
    }

    /// `None` from within a solid.
    fn sky_along(&self, point: Vec3, way: Vec3) -> Option<Vec3> {
        let Lights { sky, ground, bounce, sky_reach, .. } = self.lights;
        match self.ray(point, way * sky_reach) {
            Sweep::Hit(hit) if !hit.surface.has(SurfaceFlags::SKY) => {
                Some(bounce * (0.12 + 0.88 * hit.fraction.sqrt()))
            }
            Sweep::Inside(_) => None,
            _ => Some(if way.y < 0.0 { ground } else { sky }),
        }
    }
}
