//! Light found by casting rays through the level's own collision: sun, lamps, and the sky's light with its occlusion.
//!
//! Light is summed as the squares of colours, which is near enough to how it adds.

use glam::{UVec2, UVec3, Vec2, Vec3};

use super::{bytes, charts::Chart, field::Field, on_all_cores};
use crate::{
    collision::{Layers, Query, Shape, StaticSet, Sweep},
    internal::sin_cos,
    level::{
        Daylight, Lamp,
        scenery::light_grid::{GridPoint, Light, LightGrid},
    },
    math::Bounds,
};

/// Metres off a face from which its rays start.
const LIFT: f32 = 0.015;
/// Metres within which a solid hides the sun, and within which one hides the sky.
const SUN_REACH: f32 = 300.0;
const SKY_REACH: f32 = 5.0;
/// The radius of the sun's disc in radians. Three times the real one, for softer shadows.
const SUN_RADIUS: f32 = 0.014;
/// Rays for a texel at the edge of a shadow.
const EDGE_RAYS: usize = 7;
/// Rays for a sample of the sky. Four sets of them alternate, and blurring merges the four.
const SKY_RAYS: usize = 10;
const GRID_POINTS: f32 = 48_000.0;

pub(super) struct Baker<'a> {
    solids: &'a StaticSet,
    lamps: &'a [Lamp],
    to_sun: Vec3,
    sunlight: Vec3,
    skylight: Vec3,
    /// What a solid at the end of a ray's reach sends back along it. Nearer ones send less.
    bounce: Vec3,
    /// Directions about +Z, closer together where they count for more.
    hemisphere: [Vec3; 4 * SKY_RAYS],
    disc: [Vec2; EDGE_RAYS],
}

/// Which rays are cast for a mesh's vertex.
#[derive(Clone, Copy)]
pub(super) struct Rays {
    pub sky: bool,
    pub sun: bool,
}

/// Evenly spread points in the unit disc, from its middle outwards.
fn sunflower<const N: usize>() -> [Vec2; N] {
    std::array::from_fn(|seed| Vec2::from(sin_cos(seed as f32 * 137.507_77)) * ((seed as f32 + 0.5) / N as f32).sqrt())
}

/// The colour of an amount of light. What would pass white keeps its hue.
fn shown(light: Vec3) -> Vec3 {
    (light / light.max_element().max(1.0)).map(f32::sqrt)
}

impl<'a> Baker<'a> {
    pub fn new(light: &'a Daylight, solids: &'a StaticSet) -> Self {
        let (to_sun, skylight) = (light.sun.forward(), light.shade * light.shade);
        let sunlight = light.sunlight * light.sunlight;
        let bounce = skylight * 0.5 + sunlight * (0.26 * to_sun.y.max(0.0));
        let hemisphere = sunflower().map(|flat| flat.extend((1.0 - flat.length_squared()).sqrt()));
        Self { solids, lamps: &light.lamps, to_sun, sunlight, skylight, bounce, hemisphere, disc: sunflower() }
    }

    pub fn has_sharp_shadows(&self, chart: &Chart) -> bool {
        self.sun_on(chart.polygon.normal) != Vec3::ZERO || self.lamps_near(chart).next().is_some()
    }

    /// The chart's texels, row after row.
    pub fn light(&self, chart: &Chart) -> Vec<[u8; 4]> {
        let face = Face::of(chart);
        let from_sky = |at: UVec2| self.sky_at(face.point(at.as_vec2(), chart.soft_samples)?, chart, at);
        let sky = Field::from_fn(chart.soft_samples, from_sky).blurred().spread().spread();
        let direct = self.has_sharp_shadows(chart).then(|| self.direct(&face));
        let (last, mut texels) = ((chart.texels - 1).as_vec2(), Vec::new());
        for at in (0..chart.texels.y).flat_map(|y| (0..chart.texels.x).map(move |x| UVec2::new(x, y))) {
            let direct = direct.as_ref().and_then(|direct| direct.get(at)).unwrap_or_default();
            texels.push(bytes(shown(sky.at(at.as_vec2() / last, self.bounce) + direct)));
        }
        texels
    }

    /// The light on a mesh's vertex. `inwards` runs from it to the middle of one of its triangles.
    ///
    /// Without `rays.sun` the sun shines through walls, so that faces indoors are still shaded by their slope.
    pub fn on_vertex(&self, position: Vec3, normal: Vec3, inwards: Vec3, rays: Rays) -> Vec3 {
        const REACH: f32 = 2.5;
        /// Keeps the slopes that face the sun from all being white.
        const HEADROOM: f32 = 0.84;
        // A vertex is often in a corner, or buried in what its face runs into.
        let point = position + (inwards * 0.5).clamp_length_max(0.4) + normal * 2.0 * LIFT;
        let aside = Vec3::Y.cross(self.to_sun).normalize_or(Vec3::X);
        let around =
            self.bounce.lerp(self.skylight, 0.5 + 0.5 * normal.y) * (0.85 + 0.25 * normal.y + 0.22 * normal.dot(aside));
        let mut sun = self.sun_on(normal) * if rays.sun { 1.0 } else { 0.55 + 0.25 * normal.y };
        if rays.sun && sun != Vec3::ZERO && self.is_open(point + normal * 0.1, self.to_sun * SUN_REACH) != Some(true) {
            sun = Vec3::ZERO;
        }
        // What is near one corner of a large face says little about the rest.
        let (mut light, weight) = ((around + sun) * HEADROOM, (1.2 - inwards.length() / 6.0).clamp(0.0, 1.0));
        if rays.sky && weight > 0.0 {
            let (across, along) = normal.any_orthonormal_pair();
            let open = self.hemisphere.iter().skip(2).step_by(4).map(|local| {
                let way = across * local.x + along * local.y + normal * local.z;
                self.solids.ray(point, way * REACH, Layers::SOLID.into()).fraction()
            });
            light *= 1.0 - 0.7 * weight * (1.0 - open.sum::<f32>() / SKY_RAYS as f32);
        }
        for lamp in self.lamps {
            light += self.lamp_at(point, lamp) * normal.dot((lamp.at - point).normalize_or_zero()).max(0.0);
        }
        shown(light)
    }

    fn sun_on(&self, normal: Vec3) -> Vec3 {
        self.sunlight * normal.dot(self.to_sun).max(0.0)
    }

    fn lamps_near(&self, chart: &Chart) -> impl Iterator<Item = &Lamp> {
        let (bounds, normal) = (chart.bounds(), chart.polygon.normal);
        let on_face = chart.polygon.corners.first().map_or(Vec3::ZERO, |&corner| corner + chart.shift);
        self.lamps.iter().filter(move |lamp| {
            normal.dot(lamp.at - on_face) > 0.0 && lamp.at.clamp(bounds.min, bounds.max).distance(lamp.at) < lamp.reach
        })
    }

    /// Sun and lamps: one sample a texel, and then more where neighbours disagree about the sun.
    fn direct(&self, face: &Face) -> Field {
        let (counts, normal) = (face.chart.texels, face.chart.polygon.normal);
        let (sun, (right, up)) = (self.sun_on(normal), self.to_sun.any_orthonormal_pair());
        let sunlit = |place: Vec2, aside: Vec2| {
            let reach = if sun == Vec3::ZERO { 0.0 } else { SUN_REACH };
            let towards = self.to_sun + (right * aside.x + up * aside.y) * SUN_RADIUS;
            Some(if self.is_open(face.point(place, counts)?, towards * reach)? { sun } else { Vec3::ZERO })
        };
        let hard = Field::from_fn(counts, |at| sunlit(at.as_vec2(), Vec2::ZERO));
        let lamps: Vec<_> = self.lamps_near(face.chart).collect();
        let soft = Field::from_fn(counts, |at| {
            let (mut light, mut at_edge) = (hard.get(at)?, false);
            hard.around(at, |beside, _| at_edge |= beside != light);
            if at_edge {
                let spread = self.disc.iter().zip(self.disc.iter().rev());
                let samples = spread.filter_map(|(&shift, &aside)| sunlit(at.as_vec2() + shift * 1.1, aside));
                let (sum, count) = samples.fold((light, 1.0), |(sum, count), sample| (sum + sample, count + 1.0));
                light = sum / count;
            }
            for lamp in &lamps {
                let point = face.point(at.as_vec2(), counts)?;
                light += self.lamp_at(point, lamp) * normal.dot((lamp.at - point).normalize_or_zero()).max(0.0);
            }
            Some(light)
        });
        soft.spread()
    }

    /// Whether nothing lies along a ray. `None` if it starts in a solid.
    fn is_open(&self, from: Vec3, way: Vec3) -> Option<bool> {
        match self.solids.ray(from, way, Layers::SOLID.into()) {
            Sweep::Inside(_) => None,
            sweep => Some(sweep == Sweep::Clear),
        }
    }

    fn lamp_at(&self, point: Vec3, lamp: &Lamp) -> Vec3 {
        let left = 1.0 - lamp.at.distance(point) / lamp.reach;
        let seen = left > 0.0 && self.is_open(point, lamp.at - point) == Some(true);
        if seen { lamp.colour * lamp.colour * (1.5 * left * left) } else { Vec3::ZERO }
    }

    fn sky_at(&self, point: Vec3, chart: &Chart, sample: UVec2) -> Option<Vec3> {
        let set = (sample.x % 2 + sample.y % 2 * 2) as usize;
        let mut sum = Vec3::ZERO;
        for local in self.hemisphere.iter().skip(set).step_by(4) {
            let direction = chart.axes[0] * local.x + chart.axes[1] * local.y + chart.polygon.normal * local.z;
            sum += self.light_along(point, direction)?;
        }
        Some(sum / SKY_RAYS as f32)
    }

    fn light_along(&self, point: Vec3, direction: Vec3) -> Option<Vec3> {
        match self.solids.ray(point, direction * SKY_REACH, Layers::SOLID.into()) {
            Sweep::Clear => Some(if direction.y < 0.0 { self.bounce } else { self.skylight }),
            Sweep::Hit(hit) => Some(self.bounce * (0.12 + 0.88 * hit.fraction.sqrt())),
            Sweep::Inside(_) => None,
        }
    }

    /// The light for moving things, at points through a space.
    pub fn grid(&self, space: Bounds) -> LightGrid {
        let size = space.size() + Vec3::Y * 2.0;
        let mut step = 1.0;
        while (size / step + 2.0).element_product() > GRID_POINTS {
            step *= 1.05;
        }
        // Off the whole metres, where walls and floors tend to be.
        let (origin, counts) = (space.min - 0.15, (size / step).as_uvec3() + 2);
        let rows: Vec<_> = (0..counts.y).flat_map(|y| (0..counts.z).map(move |z| (y, z))).collect();
        let points = on_all_cores(&rows, |&(y, z)| {
            let point = |x| self.grid_point(origin + UVec3::new(x, y, z).as_vec3() * step).unwrap_or_default();
            (0..counts.x).map(point).collect::<Vec<_>>()
        });
        let fallback = split(self.skylight, self.sunlight, self.to_sun);
        LightGrid { origin, step: Vec3::splat(step), counts, points: points.concat(), fallback }
    }

    fn grid_point(&self, point: Vec3) -> Option<GridPoint> {
        const UPWARDS: [[f32; 3]; 3] = [[0.7, 0.71, 0.0], [-0.35, 0.71, 0.61], [-0.35, 0.71, -0.61]];
        if self.solids.overlap(Shape::POINT, point, Layers::SOLID.into()).is_some() {
            return None;
        }
        let sky = UPWARDS.iter().map(|&way| self.light_along(point, way.into())).sum::<Option<Vec3>>()? / 3.0;
        let mut direct = if self.is_open(point, self.to_sun * SUN_REACH)? { self.sunlight } else { Vec3::ZERO };
        // In shade, a little of the sky's light is given a direction, so that figures keep their form.
        let mut towards = self.to_sun * direct.element_sum() + Vec3::new(0.02, 0.05, 0.01);
        for lamp in self.lamps {
            let light = self.lamp_at(point, lamp);
            (direct, towards) = (direct + light, towards + (lamp.at - point).normalize_or_zero() * light.element_sum());
        }
        let light = split(sky * 1.05, direct + sky * 0.4, towards.normalize_or(Vec3::Y));
        let stored = |colour| std::array::from_fn(|channel| bytes(colour)[channel].max(1));
        let direction = (light.direction * 127.0).to_array().map(|part| part as i8);
        Some(GridPoint { ambient: stored(light.ambient), directed: stored(light.directed), direction })
    }
}

fn split(all_round: Vec3, direct: Vec3, direction: Vec3) -> Light {
    let ambient = shown(all_round);
    Light { ambient, directed: ((all_round + direct).map(f32::sqrt) - ambient).max(Vec3::ZERO), direction }
}

/// A chart's polygon in the chart's own plane.
struct Face<'a> {
    chart: &'a Chart<'a>,
    /// The rectangle's first corner in the world, lifted off the face.
    origin: Vec3,
    /// Each edge's outward normal and its distance, in metres from that corner.
    edges: Vec<(Vec2, f32)>,
}

impl<'a> Face<'a> {
    fn of(chart: &'a Chart<'a>) -> Self {
        let (normal, corners) = (chart.polygon.normal, &chart.polygon.corners);
        let depth = corners.first().map_or(0.0, |corner| corner.dot(normal)) + LIFT;
        let origin = chart.shift + chart.axes[0] * chart.start.x + chart.axes[1] * chart.start.y + normal * depth;
        let edge = |(&from, &to): (&Vec3, &Vec3)| {
            let outward = (to - from).cross(normal).normalize_or_zero();
            let outward = Vec2::from(chart.axes.map(|axis| axis.dot(outward)));
            (outward, outward.dot(chart.share(from) * chart.size) - LIFT / 2.0)
        };
        Self { chart, origin, edges: corners.iter().zip(corners.iter().cycle().skip(1)).map(edge).collect() }
    }

    /// A place on a grid of so many samples, moved onto the face if it is just off it. `None` if it is far off.
    #[inline]
    fn point(&self, place: Vec2, counts: UVec2) -> Option<Vec3> {
        let spacing = self.chart.size / (counts - 1).as_vec2();
        let mut flat = place * spacing;
        for &(outward, distance) in &self.edges {
            let beyond = outward.dot(flat) - distance;
            if beyond > 1.5 * (spacing.x + spacing.y) + LIFT {
                return None;
            }
            flat -= outward * beyond.max(0.0);
        }
        Some(self.origin + self.chart.axes[0] * flat.x + self.chart.axes[1] * flat.y)
    }
}
