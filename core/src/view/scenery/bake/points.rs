//! Light at points: a mesh's vertices, and the grid for moving things.

use glam::{UVec2, UVec3, Vec3};

use super::{Baker, LIFT, Lights, field::cells};
use crate::{
    collision::Sweep,
    level::Level,
    math::Bounds,
    view::{
        Instance,
        scenery::{
            bytes,
            light_grid::{GridPoint, Light, LightGrid},
            on_all_cores,
        },
    },
};

/// Which rays are cast for a mesh's vertex.
#[derive(Clone, Copy)]
pub struct Rays {
    pub sky: bool,
    pub sun: bool,
}

impl Baker<'_> {
    /// The colour of the light on a mesh's vertex. `inwards` runs from it to the middle of one of its triangles.
    ///
    /// Without `rays.sun` the sun shines through walls, so that faces indoors are still shaded by their slope.
    pub fn on_vertex(&self, position: Vec3, normal: Vec3, inwards: Vec3, rays: Rays) -> Vec3 {
        const REACH: f32 = 2.5;
        /// Keeps the slopes that face the sun from all being white.
        const HEADROOM: f32 = 0.84;
        let Lights { lamps, suns, sky, bounce, .. } = &self.lights;
        // A vertex is often in a corner, or buried in what its face runs into.
        let point = position + (inwards * 0.5).clamp_length_max(0.4) + normal * 1.5 * LIFT;
        let aside = suns.first().and_then(|&(way, _)| Vec3::Y.cross(way).try_normalize()).unwrap_or(Vec3::X);
        let mut light = bounce.lerp(*sky, 0.5 + 0.5 * normal.y) * (0.85 + 0.25 * normal.y + 0.22 * normal.dot(aside));
        for (way, colour) in self.lights.suns_on(normal) {
            let seen = || f32::from(self.sees_sun(point + normal * 0.1, way) == Some(true));
            light += colour * normal.dot(way) * if rays.sun { seen() } else { 0.55 + 0.25 * normal.y };
        }
        // What is near one corner of a large face says little about the rest.
        let (mut light, weight) = (light * HEADROOM, (1.2 - inwards.length() / 6.0).clamp(0.0, 1.0));
        if rays.sky && weight > 0.0 {
            let open: f32 = self.sky_rays(normal, 2).map(|way| self.ray(point, way * REACH).fraction()).sum();
            light *= 1.0 - 0.7 * weight * (1.0 - open / self.sampling.sky_rays as f32);
        }
        for lamp in lamps.iter().filter(|lamp| lamp.at(point) != Vec3::ZERO && self.sees(point, lamp)) {
            light += lamp.at(point) * self.lights.facing(normal, (lamp.at - point).normalize_or_zero());
        }
        self.lights.shown(light)
    }

    /// The light on a copy of a mesh, where it faces its own -X, +X, -Y, +Y, -Z and +Z: each the mean of three places
    /// on that side of the mesh's `bounds`.
    pub fn ambient_cube(&self, copy: &Instance, bounds: Bounds, rays: Rays) -> [Vec3; 6] {
        /// From the middle, as shares of the bounds.
        const PLACES: [[f32; 3]; 3] = [[-0.3, 0.0, 0.3], [0.0, 0.3, -0.3], [0.3, -0.3, 0.0]];
        // Things are often half sunk in the ground, so the places are in the upper half.
        let up = copy.matrix.row(1) / copy.stretch();
        std::array::from_fn(|side| {
            let (axis, way) = (side / 2, if side % 2 == 0 { -1.0 } else { 1.0 });
            let normal = copy.normal(Vec3::AXES[axis] * way);
            // What is under the foot of a thing says little about its overhangs.
            let rays = Rays { sky: rays.sky && normal.y > -0.7, ..rays };
            let lit = |place: [f32; 3]| {
                let mut place = Vec3::from(place) * (1.0 - 0.5 * up.abs()) + 0.25 * up;
                place[axis] = 0.5 * way;
                let point = copy.matrix * (bounds.centre() + bounds.size() * place) + copy.translation;
                self.on_vertex(point, normal, Vec3::ZERO, rays)
            };
            PLACES.into_iter().map(lit).sum::<Vec3>() / PLACES.len() as f32
        })
    }

    /// Whether a lamp may shine on something within these bounds.
    pub fn has_lamp_on(&self, bounds: Bounds) -> bool {
        self.lights.lamps.iter().any(|lamp| lamp.most_in(bounds) > self.lights.amount(super::DIM))
    }

    /// The light for moving things, at points through a part of a level.
    pub fn grid(&self, level: &Level, space: Bounds) -> LightGrid {
        let (size, mut step) = (space.size() + Vec3::Y * 2.0, self.sampling.grid_step);
        while (size / step + 2.0).element_product() > self.sampling.grid_points {
            step *= 1.05;
        }
        // Off the whole metres, where walls and floors tend to be.
        let (origin, counts) = (space.min - 0.15, (size / step).as_uvec3() + 2);
        let rows: Vec<UVec2> = cells(UVec2::new(counts.z, counts.y)).collect();
        let points = on_all_cores(&rows, |row| {
            let places = (0..counts.x).map(|x| origin + UVec3::new(x, row.y, row.x).as_vec3() * step);
            let lit = |at: Vec3| level.leaves()[level.leaf_at(at)].cluster.and_then(|_| self.grid_point(at));
            places.map(|at| lit(at).unwrap_or_default()).collect::<Vec<_>>()
        });
        let grid = LightGrid { origin, step: Vec3::splat(step), counts, points: points.concat(), ..Default::default() };
        match self.lights.suns[..] {
            [(way, sun)] => LightGrid { fallback: self.on_figures(self.lights.sky, sun, way), ..grid },
            _ => grid,
        }
    }

    fn grid_point(&self, point: Vec3) -> Option<GridPoint> {
        const UPWARDS: [[f32; 3]; 3] = [[0.7, 0.71, 0.0], [-0.35, 0.71, 0.61], [-0.35, 0.71, -0.61]];
        let sky = match self.lights.has_sky() {
            true => UPWARDS.iter().map(|&way| self.sky_along(point, way.into())).sum::<Option<Vec3>>()? / 3.0,
            false => (self.ray(point, Vec3::ZERO) == Sweep::Clear).then_some(Vec3::ZERO)?,
        };
        let near = self.brightest(self.lights.lamps.iter(), Bounds::around(point, Vec3::ZERO), 16);
        let lamps = near.iter().filter(|it| self.sees(point, it.0)).map(|(lamp, _)| (lamp.at - point, lamp.at(point)));
        let suns = self.lights.suns.iter().copied().filter(|&(way, _)| self.sees_sun(point, way) == Some(true));
        let (mut direct, mut towards) = (Vec3::ZERO, Vec3::new(0.02, 0.05, 0.01));
        for (way, light) in lamps.chain(suns) {
            (direct, towards) = (direct + light, towards + way.normalize_or_zero() * light.element_sum());
        }
        let light = self.on_figures(sky, direct, towards.normalize_or(Vec3::Y));
        let stored = |colour| std::array::from_fn(|channel| bytes(colour)[channel].max(1));
        let direction = (light.direction * 127.0).to_array().map(|part| part as i8);
        Some(GridPoint { ambient: stored(light.ambient), directed: stored(light.directed), direction })
    }

    fn on_figures(&self, sky: Vec3, direct: Vec3, direction: Vec3) -> Light {
        let lights = &self.lights;
        if lights.squared {
            // In shade, a little of the sky's light is given a direction, so that figures keep their form.
            let ambient = lights.shown(sky * 1.05);
            Light { ambient, directed: ((sky * 1.45 + direct).map(f32::sqrt) - ambient).max(Vec3::ZERO), direction }
        } else {
            // Nothing bounces, and a figure is never left black.
            let ambient = lights.shown(lights.ambient + 0.15 + 0.6 * sky + 0.2 * direct.min(Vec3::ONE));
            Light { ambient, directed: lights.shown(0.6 * direct), direction }
        }
    }
}
