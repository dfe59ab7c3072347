//! What a renderer needs of a camera: where it is, and how it projects.

use glam::{Mat4, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::math::{Gaze, sin_cos};

/// A perspective projection.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lens {
    /// Vertical field of view in degrees; 60 by default.
    pub fov: f32,
    /// Width over height; 16:9 by default. A viewer puts its own in.
    pub aspect: f32,
    /// Metres to the near plane; 0.1 by default. A larger one keeps the camera further from walls.
    pub near: f32,
    /// Metres to the far plane; 2,000 by default.
    pub far: f32,
}

impl Default for Lens {
    fn default() -> Self {
        Self { fov: 60.0, aspect: 16.0 / 9.0, near: 0.1, far: 2000.0 }
    }
}

impl Lens {
    /// Half the width and half the height of the picture, one metre from the eye.
    pub fn spread(&self) -> (f32, f32) {
        let (sin, cos) = sin_cos(self.fov / 2.0);
        (sin / cos * self.aspect, sin / cos)
    }

    /// View space to clip space with depth from -1 (near) to 1 (far), as OpenGL wants it.
    pub fn projection_gl(&self) -> Mat4 {
        let range = self.near - self.far;
        self.projection((self.far + self.near) / range, 2.0 * self.far * self.near / range)
    }

    /// View space to clip space with depth from 0 (near) to 1 (far), as Direct3D, Metal and wgpu want it.
    pub fn projection_zero_to_one(&self) -> Mat4 {
        let range = self.near - self.far;
        self.projection(self.far / range, self.far * self.near / range)
    }

    fn projection(&self, depth_scale: f32, depth_shift: f32) -> Mat4 {
        let (wide, high) = self.spread();
        Mat4::from_cols(Vec4::X / wide, Vec4::Y / high, Vec4::new(0.0, 0.0, depth_scale, -1.0), Vec4::Z * depth_shift)
    }
}

/// A camera at one instant. Draw with its own lens: in a cramped space the near plane is brought closer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CameraPose {
    /// Metres.
    pub eye: Vec3,
    /// Takes view space, which looks along -Z with +Y up, to the world.
    pub rotation: Quat,
    /// The projection.
    pub lens: Lens,
}

impl CameraPose {
    /// A pose without roll.
    pub fn new(eye: impl Into<Vec3>, gaze: Gaze, lens: Lens) -> Self {
        Self { eye: eye.into(), rotation: gaze.rotation(), lens }
    }

    /// The unit vector looked along.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The unit vector towards the right of the picture.
    pub fn right(&self) -> Vec3 {
        self.rotation * Vec3::X
    }

    /// The unit vector towards the top of the picture.
    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// The yaw and pitch. The yaw is right even when looking straight up or down.
    pub fn gaze(&self) -> Gaze {
        Gaze { yaw: Gaze::along(Vec3::Y.cross(self.right())).yaw, pitch: Gaze::along(self.forward()).pitch }
    }

    /// The world to view space.
    pub fn view(&self) -> Mat4 {
        let inverse = self.rotation.conjugate();
        Mat4::from_rotation_translation(inverse, inverse * -self.eye)
    }

    /// The world to clip space, by [`Lens::projection_gl`].
    pub fn view_projection_gl(&self) -> Mat4 {
        self.lens.projection_gl() * self.view()
    }

    /// The world to clip space, by [`Lens::projection_zero_to_one`].
    pub fn view_projection_zero_to_one(&self) -> Mat4 {
        self.lens.projection_zero_to_one() * self.view()
    }

    /// The near plane's corners in the world: bottom left, bottom right, top right, top left.
    pub fn near_corners(&self) -> [Vec3; 4] {
        let [ahead, right, up] = self.near_axes();
        [ahead - right - up, ahead + right - up, ahead + right + up, ahead - right + up].map(|corner| self.eye + corner)
    }

    /// From the eye to the near plane's middle, and from there to its right and top edges.
    pub(super) fn near_axes(&self) -> [Vec3; 3] {
        let ((wide, high), near) = (self.lens.spread(), self.lens.near);
        [self.forward() * near, self.right() * (wide * near), self.up() * (high * near)]
    }

    /// The unit direction through a point of the picture. Both run from -1 to 1, rightwards and upwards.
    pub fn direction_through(&self, x: f32, y: f32) -> Vec3 {
        let (wide, high) = self.lens.spread();
        self.rotation * Vec3::new(x * wide, y * high, -1.0).normalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matrices_put_the_near_corners_at_the_corners_of_the_picture() {
        let pose = CameraPose::new([1.0, 2.0, 3.0], Gaze { yaw: 40.0, pitch: -25.0 }, Lens::default());
        let far = pose.eye + pose.forward() * pose.lens.far;
        for (matrix, near_depth) in [(pose.view_projection_gl(), -1.0), (pose.view_projection_zero_to_one(), 0.0)] {
            for (corner, (x, y)) in pose.near_corners().into_iter().zip([(-1., -1.), (1., -1.), (1., 1.), (-1., 1.)]) {
                assert!(matrix.project_point3(corner).abs_diff_eq(Vec3::new(x, y, near_depth), 1e-4));
                assert!(pose.direction_through(x, y).abs_diff_eq((corner - pose.eye).normalize(), 1e-4));
            }
            assert!(matrix.project_point3(far).abs_diff_eq(Vec3::Z, 1e-4));
        }
    }

    #[test]
    fn the_heading_survives_looking_straight_down() {
        let gaze = CameraPose::new(Vec3::ZERO, Gaze { yaw: 130.0, pitch: -90.0 }, Lens::default()).gaze();
        assert!((gaze.yaw - 130.0).abs() < 1e-3 && (gaze.pitch + 90.0).abs() < 1e-3, "{gaze:?}");
    }
}
