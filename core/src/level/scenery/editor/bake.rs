//! Lightmaps and a light grid, found by casting rays at what is opaque in the map.

use glam::{UVec2, UVec3, Vec2, Vec3};

use super::{
    charts::{self, Chart, PAGE_SIDE},
    lights::{Lamp, Lights},
};
use crate::{
    collision::{Convex, Layers, Plane, Query, SolidId, StaticSet, StaticSolid, SurfaceFlags, Sweep},
    formats::{Bsp, Image, colour_bytes, patch::CURVE_TOLERANCE},
    internal::{OpenConvex, sin_cos},
    level::{
        Level,
        editor::bits::{SOLID, TRANSLUCENT},
        scenery::{
            Lighting, Scenery,
            light_grid::{GridPoint, LightGrid},
            solids::on_all_cores,
        },
    },
    math::Bounds,
};

/// Metres off a face from which its rays start, and short of a lamp at which they end.
const LIFT: f32 = 0.03;
/// Texels along each side of the squares for which lamps are chosen.
const TILE: u32 = 8;
/// A lamp that gives a square less than this is passed over, and so are those beyond the brightest.
const FAINT: f32 = 0.006;
const MOST_LAMPS: usize = 96;
/// A lamp that gives less than this casts no shadow finer than a square.
const DIM: f32 = 0.05;
/// Rays to the sky from a texel. Four sets of them alternate, and blurring merges the four.
const SKY_RAYS: usize = 5;
const GRID_POINTS: f32 = 24_000.0;

struct Baker<'a> {
    lights: &'a Lights,
    shadows: StaticSet,
    /// Metres that take a ray out of the map.
    reach: f32,
    /// Directions about +Z, closer together where they count for more.
    hemisphere: [Vec3; 4 * SKY_RAYS],
}

/// The colour of an amount of light. What would pass white keeps its hue.
fn texel(light: Vec3) -> [u8; 4] {
    colour_bytes((light / light.max_element().max(1.0)).extend(1.0))
}

/// Lights every surface that is not `Unlit`.
pub(super) fn light(scenery: &mut Scenery, level: &Level, map: &Bsp, lights: &Lights) {
    let hemisphere = std::array::from_fn(|ray| {
        let out = (ray as f32 + 0.5) / (4 * SKY_RAYS) as f32;
        (Vec2::from(sin_cos(ray as f32 * 137.507_77)) * out.sqrt()).extend((1.0 - out).sqrt())
    });
    let baker = Baker { lights, shadows: shadows_of(map), reach: level.bounds().size().length() + 1.0, hemisphere };
    let mut shifts = vec![Vec3::ZERO; scenery.surfaces.len()];
    for entity in map.entities() {
        let surfaces = entity.brush_model().filter(|&model| model > 0).and_then(|model| scenery.models.get(model));
        shifts[surfaces.cloned().unwrap_or_default()].fill(entity.origin());
    }
    let lit: Vec<usize> =
        (0..scenery.surfaces.len()).filter(|&it| scenery.surfaces[it].lighting != Lighting::Unlit).collect();
    let (charts, heights) = charts::pack(scenery, &lit);
    let texels = on_all_cores(&charts, |chart| baker.chart(chart, scenery, shifts[chart.surface]));

    let page = |height: &u32| Image::from_fn(PAGE_SIDE as usize, *height as usize, |_, _| [0, 0, 0, 255]);
    scenery.lightmaps = heights.iter().map(page).collect();
    for (chart, texels) in charts.iter().zip(texels) {
        for (row, line) in (chart.corner.y..).zip(texels.chunks(chart.size.x as usize)) {
            let start = (row * PAGE_SIDE + chart.corner.x) as usize;
            scenery.lightmaps[chart.page].pixels[start..start + line.len()].copy_from_slice(line);
        }
        let (surface, page_size) = (&mut scenery.surfaces[chart.surface], UVec2::new(PAGE_SIDE, heights[chart.page]));
        if let Lighting::Lightmap(page) = &mut surface.lighting {
            *page = chart.page;
        }
        for vertex in &mut scenery.vertices[surface.vertices.clone()] {
            let at = chart.texel_at(vertex.lightmap_uv);
            vertex.colour = texels[(at.y.round() * chart.size.x as f32 + at.x.round()) as usize];
            vertex.lightmap_uv = (chart.corner.as_vec2() + at + 0.5) / page_size.as_vec2();
        }
    }
    scenery.light_grid = baker.grid(level);
}

fn shadows_of(map: &Bsp) -> StaticSet {
    let is_opaque = |shader: usize| map.shaders[shader].contents & (SOLID | TRANSLUCENT) == SOLID;
    let mut solids = Vec::new();
    for brush in &map.brushes[map.models[0].brushes.clone()] {
        let sides = &map.sides[brush.sides.clone()];
        let flags = |shader: usize| SurfaceFlags(map.shaders[shader].surface_flags);
        let planes = sides.iter().map(|side| (map.planes[side.plane], flags(side.shader)));
        let planes: Vec<_> =
            planes.map(|(it, surface)| Plane { normal: it.normal, distance: it.distance, surface }).collect();
        if is_opaque(brush.shader) || planes.iter().any(|plane| plane.surface.has(SurfaceFlags::SKY)) {
            solids.extend(Convex::from_stored_planes(&planes));
        }
    }
    for face in map.faces[map.models[0].faces.clone()].iter().filter(|face| is_opaque(face.shader)) {
        if let Some(curve) = map.patch(face).map(|patch| patch.tessellate(CURVE_TOLERANCE)) {
            solids.extend(crate::level::facets::facets(&curve));
        }
    }
    let solid = |(number, convex)| StaticSolid { id: SolidId::Brush(number), layers: Layers::SOLID, convex };
    StaticSet::new((0..).zip(solids).map(solid).collect())
}

impl Baker<'_> {
    fn ray(&self, from: Vec3, way: Vec3) -> Sweep {
        self.shadows.ray(from, way, Layers::SOLID.into())
    }

    fn sees(&self, from: Vec3, lamp: &Lamp) -> bool {
        self.ray(from, lamp.at.move_towards(from, LIFT) - from) == Sweep::Clear
    }

    fn sees_sky(&self, from: Vec3, direction: Vec3) -> bool {
        match self.ray(from, direction * self.reach) {
            Sweep::Hit(hit) => hit.surface.has(SurfaceFlags::SKY),
            other => other == Sweep::Clear,
        }
    }

    /// How much of the light from a direction falls on a face.
    fn facing(&self, normal: Vec3, towards: Vec3) -> f32 {
        let cosine = normal.dot(towards.normalize_or_zero());
        if cosine > 0.0 { self.lights.wrap + (1.0 - self.lights.wrap) * cosine } else { 0.0 }
    }

    /// The brightest of some lamps, each with the most that it gives within a box.
    fn brightest<'a>(lamps: impl Iterator<Item = &'a Lamp>, bounds: Bounds, count: usize) -> Vec<(&'a Lamp, f32)> {
        let mut lamps: Vec<_> =
            lamps.map(|lamp| (lamp, lamp.most_in(bounds))).filter(|&(_, most)| most > FAINT).collect();
        if lamps.len() > count {
            lamps.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1));
            lamps.truncate(count);
        }
        lamps
    }

    /// Its texels, row after row.
    fn chart(&self, chart: &Chart, scenery: &Scenery, shift: Vec3) -> Vec<[u8; 4]> {
        // A texel past the edge is lit where it is, so that it agrees with the next face's, unless a wall is between.
        let open = |spot: charts::TexelSample| {
            let [own, nearest] = [spot.own, spot.nearest].map(|point| point + spot.normal * LIFT);
            match self.ray(nearest, own - nearest) {
                Sweep::Clear => Some((own, spot.normal)),
                Sweep::Hit(_) => Some((nearest, spot.normal)),
                Sweep::Inside(_) => None,
            }
        };
        let spots: Vec<Option<(Vec3, Vec3)>> =
            chart.spots(scenery, shift).into_iter().map(|spot| open(spot?)).collect();
        let bounds = Bounds::of(spots.iter().flatten().map(|spot| spot.0));
        let (plane, size) = (scenery.surfaces[chart.surface].plane, chart.size);
        let in_front = |lamp: &&Lamp| {
            !bounds.is_empty() && plane.is_none_or(|plane| plane.dot((lamp.at - shift).extend(1.0)) > 0.0)
        };
        let lamps = Self::brightest(self.lights.lamps.iter().filter(in_front), bounds, 8 * MOST_LAMPS);

        let mut light: Vec<Option<Vec3>> = spots.iter().map(|spot| spot.map(|_| self.lights.ambient)).collect();
        for corner in cells(size.map(|side| side.div_ceil(TILE))).map(|tile| tile * TILE) {
            let numbers = cells((size - corner).min(UVec2::splat(TILE))).map(|at| number(corner + at, size));
            let tile: Vec<_> = numbers.filter_map(|number| Some((number, spots[number]?))).collect();
            self.light_tile(&tile, &lamps, &mut light);
        }
        if self.lights.sky != Vec3::ZERO {
            let sky: Vec<_> = cells(size).zip(&spots).map(|(at, spot)| Some(self.sky_on((*spot)?, at))).collect();
            for (at, light) in cells(size).zip(&mut light) {
                *light = light.zip(mean_around(at, size, &sky)).map(|(light, sky)| light + sky);
            }
        }
        // Texels in walls are still blended with their neighbours.
        for _ in 0..2 {
            light = cells(size).zip(&light).map(|(at, own)| own.or_else(|| mean_around(at, size, &light))).collect();
        }
        light
            .iter()
            .map(|light| texel(light.unwrap_or(self.lights.ambient).max(Vec3::splat(self.lights.least))))
            .collect()
    }

    /// Each texel is a number, a point and a normal. A few are tested first, to skip lamps that are hidden.
    fn light_tile(&self, tile: &[(usize, (Vec3, Vec3))], lamps: &[(&Lamp, f32)], light: &mut [Option<Vec3>]) {
        let Some(last) = tile.len().checked_sub(1) else { return };
        let side = (TILE as usize - 1).min(last / 2);
        let mut probes = vec![0, side, last / 2, last - side, last];
        probes.sort_unstable();
        probes.dedup();
        let bounds = Bounds::of(tile.iter().map(|(_, (point, _))| *point));
        let mut add = |number: usize, more: Vec3| light[number] = light[number].map(|light| light + more);
        for (lamp, most) in Self::brightest(lamps.iter().map(|(lamp, _)| *lamp), bounds, MOST_LAMPS) {
            let seen = probes.iter().filter(|&&probe| self.sees(tile[probe].1.0, lamp)).count();
            if seen == 0 && lamp.at.clamp(bounds.min, bounds.max).distance(lamp.at) > bounds.size().max_element() {
                continue;
            }
            let is_plain = seen == probes.len() && most < DIM;
            for &(number, (point, normal)) in tile {
                let more = lamp.at(point) * self.facing(normal, lamp.at - point);
                if is_plain || more.max_element() > FAINT / 2.0 && self.sees(point, lamp) {
                    add(number, more);
                }
            }
        }
        for (&(way, colour), &(number, (point, normal))) in
            self.lights.suns.iter().flat_map(|sun| tile.iter().map(move |it| (sun, it)))
        {
            if normal.dot(way) > 0.0 && self.sees_sky(point, way) {
                add(number, colour * self.facing(normal, way));
            }
        }
    }

    fn sky_on(&self, (point, normal): (Vec3, Vec3), at: UVec2) -> Vec3 {
        let (across, up) = normal.any_orthonormal_pair();
        let rays = self.hemisphere.iter().skip((at.x % 2 + at.y % 2 * 2) as usize).step_by(4);
        let open = rays.filter(|ray| self.sees_sky(point, across * ray.x + up * ray.y + normal * ray.z)).count();
        self.lights.sky * (open as f32 / SKY_RAYS as f32)
    }

    /// The light for moving things.
    fn grid(&self, level: &Level) -> LightGrid {
        let size = level.bounds().size() + Vec3::Y * 2.0;
        let mut step = 1.5;
        while (size / step + 2.0).element_product() > GRID_POINTS {
            step *= 1.05;
        }
        // Off the whole metres, where walls and floors tend to be.
        let (origin, counts) = (level.bounds().min - 0.15, (size / step).as_uvec3() + 2);
        let rows: Vec<UVec2> = cells(UVec2::new(counts.z, counts.y)).collect();
        let points = on_all_cores(&rows, |row| {
            let places = (0..counts.x).map(|x| origin + UVec3::new(x, row.y, row.x).as_vec3() * step);
            let is_open = |&at: &Vec3| {
                level.leaves()[level.leaf_at(at)].cluster.is_some() && self.ray(at, Vec3::ZERO) == Sweep::Clear
            };
            places.map(|at| if is_open(&at) { self.grid_point(at) } else { GridPoint::default() }).collect::<Vec<_>>()
        });
        LightGrid { origin, step: Vec3::splat(step), counts, points: points.concat(), ..LightGrid::default() }
    }

    fn grid_point(&self, point: Vec3) -> GridPoint {
        let near = Self::brightest(self.lights.lamps.iter(), Bounds::around(point, Vec3::ZERO), 16);
        let lamps =
            near.iter().filter(|(lamp, _)| self.sees(point, lamp)).map(|(lamp, _)| (lamp.at - point, lamp.at(point)));
        let suns = self.lights.suns.iter().copied().filter(|&(way, _)| self.sees_sky(point, way));
        let (mut directed, mut towards) = (Vec3::ZERO, Vec3::Y * 0.01);
        for (way, light) in lamps.chain(suns) {
            (directed, towards) = (directed + light, towards + way.normalize_or_zero() * light.element_sum());
        }
        // A figure is never left black.
        let ambient = self.lights.ambient
            + 0.15
            + 0.6 * self.sky_on((point, Vec3::Y), UVec2::ZERO)
            + 0.2 * directed.min(Vec3::ONE);
        let [ambient, directed] =
            [ambient, 0.6 * directed].map(|light| std::array::from_fn(|channel| texel(light)[channel]));
        GridPoint {
            ambient,
            directed,
            direction: (towards.normalize_or(Vec3::Y) * 127.0).to_array().map(|part| part as i8),
        }
    }
}

/// Row after row.
fn cells(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

fn number(at: UVec2, size: UVec2) -> usize {
    (at.y * size.x + at.x) as usize
}

/// The weighted mean of a texel and its eight neighbours, leaving out those without a value.
fn mean_around(at: UVec2, size: UVec2, values: &[Option<Vec3>]) -> Option<Vec3> {
    let (mut sum, mut total) = (Vec3::ZERO, 0.0);
    for step in cells(UVec2::splat(3)) {
        let other = (at + step).wrapping_sub(UVec2::ONE);
        if let Some(value) = other.cmplt(size).all().then(|| values[number(other, size)]).flatten() {
            let weight = (step % 2 + 1).element_product() as f32;
            (sum, total) = (sum + value * weight, total + weight);
        }
    }
    (total > 0.0).then(|| sum / total)
}
