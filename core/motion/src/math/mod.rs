//! Poses, bounds, angles and random numbers that give the same bits on every platform.

pub(crate) mod angles;

pub use angles::{orientation, sin_cos, turn, wrap_degrees};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// For a vector that a hot path hands to, or gets from, a call that is not inlined. Without the copy it would live in
/// memory all along, and be read in other widths than it was written in, which stalls the processor.
#[inline(always)]
pub(crate) fn copied(vector: Vec3) -> Vec3 {
    glam::Vec3A::from(vector).into()
}

/// Metres from the origin, along any axis, beyond which files and commands may place nothing. It also bounds settings in
/// other units, so that their products stay finite.
pub const MAX_DISTANCE: f32 = 1.0e5;

/// Rises smoothly from 0 at `low` to 1 at `high`.
pub fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    if value >= high {
        return 1.0;
    }
    let part = (value - low).max(0.0) / (high - low).max(f32::MIN_POSITIVE);
    part * part * (3.0 - 2.0 * part)
}

/// Metres by which a sum or two may misplace a point that is as far out as `at`: at least two steps of an `f32` there.
/// Every tolerance that grows with distance is a multiple of this.
#[inline(always)]
pub fn rounding(at: Vec3) -> f32 {
    2.0 * f32::EPSILON * at.abs().max_element()
}

/// Quake III map units in a metre.
pub const MAP_UNITS_PER_METRE: f32 = 32.0;

/// A map's point or vector (map units, Z up) in the world (metres, Y up).
pub fn from_map(point: [f32; 3]) -> Vec3 {
    Vec3::new(point[0], point[2], -point[1]) / MAP_UNITS_PER_METRE
}

/// The inverse of [`from_map`].
pub fn to_map(point: Vec3) -> [f32; 3] {
    (Vec3::new(point.x, -point.z, point.y) * MAP_UNITS_PER_METRE).to_array()
}

/// Where something looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gaze {
    /// Degrees. Zero faces -Z, and positive turns left.
    pub yaw: f32,
    /// Degrees. Positive looks up.
    pub pitch: f32,
}

impl Gaze {
    /// The gaze along a direction. Straight up or down has a yaw of zero.
    pub fn along(direction: Vec3) -> Self {
        let level = libm::hypotf(direction.x, direction.z);
        let yaw = if level > 0.0 { libm::atan2f(-direction.x, -direction.z).to_degrees() } else { 0.0 };
        Self { yaw, pitch: libm::atan2f(direction.y, level).to_degrees() }
    }

    /// The unit vector looked along.
    pub fn forward(self) -> Vec3 {
        let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) = (sin_cos(self.yaw), sin_cos(self.pitch));
        Vec3::new(-sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch)
    }

    /// The level unit vector to the right.
    pub fn right(self) -> Vec3 {
        let (sin, cos) = sin_cos(self.yaw);
        Vec3::new(cos, 0.0, -sin)
    }

    /// The gaze a `fraction` of the way to `other`, turning the short way round.
    pub fn blend(self, other: Self, fraction: f32) -> Self {
        let (yaw, pitch) = (wrap_degrees(other.yaw - self.yaw), other.pitch - self.pitch);
        Self { yaw: self.yaw + yaw * fraction, pitch: self.pitch + pitch * fraction }
    }

    /// The rotation that takes -Z to [`Self::forward`], without roll.
    pub fn rotation(self) -> Quat {
        turn(Vec3::Y, self.yaw) * turn(Vec3::X, self.pitch)
    }
}

/// A place and an orientation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// An unturned pose.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), rotation: Quat::IDENTITY }
    }

    /// A point of this pose's own space, in the world.
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// A point of the world, in this pose's own space.
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    /// The pose a `fraction` of the way to `other`.
    pub fn blend(&self, other: &Self, fraction: f32) -> Self {
        let rotation =
            if self.rotation == other.rotation { self.rotation } else { self.rotation.lerp(other.rotation, fraction) };
        Self { position: self.position + (other.position - self.position) * fraction, rotation }
    }
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The lowest corner, in metres.
    pub min: Vec3,
    /// The highest corner, in metres.
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    /// The box that reaches `half` to each side of `centre`.
    #[inline]
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    /// The smallest box that holds the points.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Larger by `margin` on each side.
    #[inline]
    pub fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Moved by `offset`.
    #[inline]
    pub fn shifted(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The middle.
    #[inline]
    pub fn centre(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Width, height and depth.
    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Whether it holds no point.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Whether the two share a point.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether the point is inside or on it.
    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        self.touches(Self { min: point, max: point })
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose the high X, Y and Z.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }
}

/// A seeded stream of random numbers (SplitMix64). Its state is saved with a run, so its algorithm never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Random(u64);

impl Random {
    /// The stream of a seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    /// An index below `count`; zero if `count` is.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }
}
