//! Conversions for hosts whose space is not ours: Z up, left-handed, or not in metres.
//!
//! The host's side takes anything that converts to an array, such as `mint`'s types or those of any version of glam,
//! and gives arrays.
//!
//! ```
//! use gardariki_motion::{axes::Axes, glam::vec3};
//!
//! let two_metres_ahead_and_one_up = Axes::UNREAL.point_in([200.0, 0.0, 100.0]);
//! assert_eq!(two_metres_ahead_and_one_up, vec3(0.0, 1.0, -2.0));
//! assert_eq!(Axes::UNREAL.point_out(two_metres_ahead_and_one_up), [200.0, 0.0, 100.0]);
//! ```

use glam::{Mat3, Quat, Vec3};

use crate::math::{MAP_UNITS_PER_METRE, Pose};

/// A host's axes and unit of length. `_in` converts from the host's space to ours, and `_out` back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    /// Takes our directions to the host's.
    out: Mat3,
    units_per_metre: f32,
}

impl Axes {
    /// Ours, and that of Bevy, Godot, Ogre and glTF's cameras: right-handed, +X right, +Y up, -Z forward.
    pub const Y_UP: Self = Self::of(Vec3::X, Vec3::Y, Vec3::NEG_Z);
    /// Left-handed, +X right, +Y up, +Z forward, as in Unity.
    pub const Y_UP_LEFT_HANDED: Self = Self::of(Vec3::X, Vec3::Y, Vec3::Z);
    /// Right-handed, +X right, +Z up, +Y forward, as in Blender.
    pub const Z_UP: Self = Self::of(Vec3::X, Vec3::Z, Vec3::Y);
    /// Left-handed, +Y right, +Z up, +X forward, in centimetres.
    pub const UNREAL: Self = Self::of(Vec3::Y, Vec3::Z, Vec3::X).with_units_per_metre(100.0);
    /// That of a Quake III map, as it is loaded.
    pub const MAP: Self = Self::Z_UP.with_units_per_metre(MAP_UNITS_PER_METRE);

    const fn of(right: Vec3, up: Vec3, forward: Vec3) -> Self {
        Self { out: Mat3::from_cols(right, up, Vec3::new(-forward.x, -forward.y, -forward.z)), units_per_metre: 1.0 }
    }

    /// Any other axes, in metres. `None` unless the three are unit vectors at right angles.
    pub fn new(right: impl Into<[f32; 3]>, up: impl Into<[f32; 3]>, forward: impl Into<[f32; 3]>) -> Option<Self> {
        let axes = Self::of(right.into().into(), up.into().into(), forward.into().into());
        (axes.out * axes.out.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-5).then_some(axes)
    }

    /// The same axes with another unit of length: 100 for centimetres.
    pub const fn with_units_per_metre(self, units_per_metre: f32) -> Self {
        Self { units_per_metre, ..self }
    }

    /// A point, an offset or a velocity of the host's.
    pub fn point_in(&self, point: impl Into<[f32; 3]>) -> Vec3 {
        self.direction_in(point) / self.units_per_metre
    }

    /// A point, an offset or a velocity for the host.
    pub fn point_out(&self, point: Vec3) -> [f32; 3] {
        self.direction_out(point * self.units_per_metre)
    }

    /// A direction or a normal of the host's. Its length is kept.
    pub fn direction_in(&self, direction: impl Into<[f32; 3]>) -> Vec3 {
        self.out.transpose() * Vec3::from(direction.into())
    }

    /// A direction or a normal for the host.
    pub fn direction_out(&self, direction: Vec3) -> [f32; 3] {
        (self.out * direction).into()
    }

    /// The size of a box of the host's, which lies along its axes.
    pub fn size_in(&self, size: impl Into<[f32; 3]>) -> Vec3 {
        self.out.transpose().abs() * Vec3::from(size.into()) / self.units_per_metre
    }

    /// The size of a box along our axes, such as a [`Shape`](crate::collision::Shape)'s, for the host.
    pub fn size_out(&self, size: Vec3) -> [f32; 3] {
        (self.out.abs() * size * self.units_per_metre).into()
    }

    /// A quaternion of the host's: X, Y, Z, W.
    pub fn rotation_in(&self, rotation: impl Into<[f32; 4]>) -> Quat {
        let [x, y, z, w] = rotation.into();
        Quat::from_vec4((self.direction_in([x, y, z]) * self.handedness()).extend(w))
    }

    /// A quaternion for the host: X, Y, Z, W. What faced our forward faces the host's.
    pub fn rotation_out(&self, rotation: Quat) -> [f32; 4] {
        (self.out * rotation.xyz() * self.handedness()).extend(rotation.w).into()
    }

    /// A position and a quaternion of the host's.
    pub fn pose_in(&self, position: impl Into<[f32; 3]>, rotation: impl Into<[f32; 4]>) -> Pose {
        Pose { position: self.point_in(position), rotation: self.rotation_in(rotation) }
    }

    /// A position and a quaternion for the host.
    pub fn pose_out(&self, pose: Pose) -> ([f32; 3], [f32; 4]) {
        (self.point_out(pose.position), self.rotation_out(pose.rotation))
    }

    /// A mirror reverses the sense of every turn.
    fn handedness(&self) -> f32 {
        self.out.determinant().signum()
    }
}
