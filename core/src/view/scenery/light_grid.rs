//! The light that falls on moving things.

use glam::{UVec3, Vec3};

use super::brightened;
use crate::{
    formats::{Bsp, fields::unpack_direction},
    math::{from_map, to_map},
};

/// The light at a point. Colours run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Light {
    pub ambient: Vec3,
    pub directed: Vec3,
    /// A unit vector towards the light.
    pub direction: Vec3,
}

impl Light {
    /// How brightly a surface with this normal is lit.
    pub fn on(&self, normal: Vec3) -> Vec3 {
        (self.ambient + self.directed * normal.dot(self.direction).max(0.0)).min(Vec3::ONE)
    }
}

/// The light at a grid point, in bytes since a map can have half a million.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GridPoint {
    /// Black marks a point inside a wall, which is never sampled.
    pub ambient: [u8; 3],
    pub directed: [u8; 3],
    /// Towards the light, 127 long.
    pub direction: [i8; 3],
}

#[derive(Clone, Debug)]
pub(crate) struct LightGrid {
    /// The first point, in metres.
    pub origin: Vec3,
    /// Metres from one point to the next. May be negative.
    pub step: Vec3,
    pub counts: UVec3,
    /// X varies fastest, then Z, then Y. May be empty.
    pub points: Vec<GridPoint>,
    /// The light where no point has any.
    pub fallback: Light,
}

impl Default for LightGrid {
    fn default() -> Self {
        let fallback =
            Light { ambient: Vec3::splat(0.55), directed: Vec3::splat(0.5), direction: Vec3::new(0.48, 0.8, 0.36) };
        Self { origin: Vec3::ZERO, step: Vec3::ONE, counts: UVec3::ZERO, points: Vec::new(), fallback }
    }
}

impl LightGrid {
    /// The map's grid, if it has the size that the map's bounds call for.
    pub(super) fn of_map(map: &Bsp) -> Option<Self> {
        let given = map.entities.first().and_then(|world| world.vector("gridsize")).map(Vec3::from);
        let size = given.filter(|size| size.min_element() >= 1.0).unwrap_or(Vec3::new(64.0, 64.0, 128.0));
        let [a, b] = [map.models[0].bounds.min, map.models[0].bounds.max].map(|corner| Vec3::from(to_map(corner)));
        let first = (a.min(b) / size).ceil();
        let counts = ((a.max(b) / size).floor() - first + 1.0).max(Vec3::ZERO);
        if map.light_grid.is_empty() || counts.as_dvec3().element_product() != map.light_grid.len() as f64 {
            return None;
        }
        // The game dims the ambient light on figures, and gives it a floor so that none is ever black.
        let on_figures = |light: [u8; 3]| brightened(light).map(|channel| (u32::from(channel) * 3 / 5 + 32) as u8);
        let point = |&[r, g, b, red, green, blue, polar, azimuth]: &[u8; 8]| {
            if [r, g, b] == [0; 3] {
                return GridPoint::default();
            }
            let direction = (unpack_direction([polar, azimuth]) * 127.0).to_array().map(|part| part as i8);
            GridPoint { ambient: on_figures([r, g, b]), directed: brightened([red, green, blue]), direction }
        };
        Some(Self {
            origin: from_map((first * size).to_array()),
            step: from_map(size.to_array()),
            counts: Vec3::new(counts.x, counts.z, counts.y).as_uvec3(),
            points: map.light_grid.iter().map(point).collect(),
            ..Self::default()
        })
    }

    /// A blend of the eight points around a place, leaving out those in walls.
    pub fn at(&self, place: Vec3) -> Light {
        if self.points.is_empty() {
            return self.fallback;
        }
        let last = self.counts - 1;
        let cell = ((place - self.origin) / self.step).max(Vec3::ZERO).min(last.as_vec3());
        let (mut sum, mut total) = ([Vec3::ZERO; 3], 0.0);
        for corner in 0..8 {
            let side = UVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let at = (cell.as_uvec3() + side).min(last);
            let point = self.points[(at.x + self.counts.x * (at.z + self.counts.z * at.y)) as usize];
            if point.ambient != [0; 3] {
                let weight = (1.0 - (cell.fract() - side.as_vec3()).abs()).element_product();
                sum[0] += Vec3::from(point.ambient.map(f32::from)) * weight;
                sum[1] += Vec3::from(point.directed.map(f32::from)) * weight;
                sum[2] += Vec3::from(point.direction.map(f32::from)) * weight;
                total += 255.0 * weight;
            }
        }
        if total < 1e-3 {
            return self.fallback;
        }
        Light { ambient: sum[0] / total, directed: sum[1] / total, direction: sum[2].normalize_or(Vec3::Y) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::bsp::builder::{LIGHT_GRID, MapBuilder};

    #[test]
    fn a_maps_grid_is_sampled_in_the_worlds_axes_without_the_points_in_walls() {
        let mut map = MapBuilder::new();
        map.cuboid([0.0, 0.0, -4.0], [1.0, 1.0, 0.0], 0);
        // Three points, 2 m apart along the map's Y: one in a wall, one lit from above, and one from +X.
        map.lump(LIGHT_GRID).extend([[0; 8], [5, 5, 5, 51, 0, 0, 0, 0], [5, 5, 5, 0, 51, 0, 64, 0]].concat());
        let grid = LightGrid::of_map(&Bsp::parse(&map.build()).unwrap()).unwrap();
        let beside_wall = grid.at(Vec3::new(0.0, 0.0, -0.5));
        assert!(
            beside_wall.directed.abs_diff_eq(Vec3::X * 0.8, 1e-5) && beside_wall.direction.abs_diff_eq(Vec3::Y, 1e-5)
        );
        let between = grid.at(Vec3::new(9.0, 9.0, -3.0));
        assert!(between.directed.abs_diff_eq(Vec3::new(0.4, 0.4, 0.0), 1e-5), "{between:?}");
        assert!(between.direction.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-5));
    }
}
