//! The binary fields that maps and models share.

use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use crate::math::{MAP_UNITS_PER_METRE, from_map, sin_cos};

/// The unit vector that light grids and models pack as a polar angle and an azimuth, in the world.
pub(crate) fn unpack_direction(angles: [u8; 2]) -> Vec3 {
    static SIN_COS: LazyLock<[(f32, f32); 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| sin_cos(byte as f32 * 360.0 / 256.0)));
    let [(sin_polar, cos_polar), (sin, cos)] = angles.map(|byte| SIN_COS[usize::from(byte)]);
    Vec3::new(cos * sin_polar, cos_polar, -sin * sin_polar)
}

/// Reads little-endian fields in order. Past the end they are zero.
pub(super) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let Some((&taken, rest)) = self.0.split_first_chunk() else { return [0; N] };
        self.0 = rest;
        taken
    }

    pub fn int(&mut self) -> i32 {
        i32::from_le_bytes(self.bytes())
    }

    pub fn float(&mut self) -> f32 {
        f32::from_le_bytes(self.bytes())
    }

    pub fn name(&mut self) -> String {
        let field = self.bytes::<64>();
        String::from_utf8_lossy(field.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    }

    /// A map point, in the world.
    pub fn point(&mut self) -> Vec3 {
        from_map([self.float(), self.float(), self.float()])
    }

    /// A map direction in the world, keeping its length.
    pub fn direction(&mut self) -> Vec3 {
        self.point() * MAP_UNITS_PER_METRE
    }

    /// Texture coordinates. Compilers leave NaN and huge numbers in those that are not used, which become zero.
    pub fn uv(&mut self) -> Vec2 {
        Vec2::from([self.float(), self.float()].map(|value| if value.abs() < 1e6 { value } else { 0.0 }))
    }
}
