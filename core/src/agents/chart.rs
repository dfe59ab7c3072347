//! Coordinates in which up is +Y, whichever way things fall. Routes are surveyed, searched and followed in them.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::survey::{OFFSET, spacing};
use crate::{
    bodies::{CharacterSettings, Gravity, Hull, Probes},
    math::{Bounds, Pose},
};

/// How far a round chart reaches from its pole, as the square of the tangent of half the angle: 115 degrees.
const RIM: f32 = 2.5;
/// Each size of round chart is this many times the last.
const GROWTH: f32 = 1.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Chart {
    /// The world's own.
    #[default]
    Level,
    /// For gravity along another direction, or for a body that keeps to a plane, which has only one row of columns.
    Turned { pose: Pose, is_row: bool },
    /// For gravity towards a point: the stereographic projection about one of six poles. It keeps angles, and its
    /// columns are never further apart than on level ground.
    Round { pose: Pose, radius: f32 },
}

/// The shortest turn that takes +Y to a unit vector.
fn turn_to(up: Vec3) -> Quat {
    Quat::from_vec4(glam::Vec4::new(up.z, 0.0, -up.x, 1.0 + up.y).normalize_or(glam::Vec4::X))
}

impl Chart {
    /// The chart for a body with its feet at a point.
    pub fn of(gravity: Gravity, body: &CharacterSettings, feet: Vec3) -> Self {
        let mut chart = Self::with_any_zeros(gravity, body, feet);
        // Equal charts must have equal hashes, so no zero may be negative.
        if let Self::Turned { pose, .. } | Self::Round { pose, .. } = &mut chart {
            *pose = Pose { position: pose.position + 0.0, rotation: pose.rotation + Quat::from_array([0.0; 4]) };
        }
        chart
    }

    fn with_any_zeros(gravity: Gravity, body: &CharacterSettings, feet: Vec3) -> Self {
        let tilts = body.hull == Hull::Capsule && matches!(body.probes, Probes::Off);
        if let Some(across) = body.plane_normal.try_normalize().filter(|_| gravity == Gravity::DOWN || !tilts) {
            let rotation =
                Quat::from_vec4(glam::Vec4::new(0.0, across.x, 0.0, 1.0 + across.z).normalize_or(glam::Vec4::Y));
            let position = across * (libm::roundf(feet.dot(across) * 64.0) / 64.0 - OFFSET * spacing(body));
            return Self::Turned { pose: Pose { position, rotation }, is_row: true };
        }
        match gravity {
            _ if !tilts || gravity == Gravity::DOWN => Self::Level,
            Gravity::Towards(x, y, z) => {
                let (position, mut radius) = (Vec3::new(x, y, z), 1.0);
                let (out, height) = ((feet - position).abs(), feet.distance(position).min(1.0e7));
                let pole = Vec3::AXES[out.max_position()] * (feet - position).signum();
                while radius < height {
                    radius *= GROWTH;
                }
                Self::Round { pose: Pose { position, rotation: turn_to(pole) }, radius }
            }
            _ => {
                let pose = Pose { position: Vec3::ZERO, rotation: turn_to(-gravity.down_at(feet)) };
                Self::Turned { pose, is_row: false }
            }
        }
    }

    /// This chart if it still serves, so that one who walks along a boundary keeps to one. Otherwise a new one.
    pub fn renewed(self, gravity: Gravity, body: &CharacterSettings, feet: Vec3) -> Self {
        let new = Self::of(gravity, body, feet);
        match (self, new) {
            (Self::Round { pose, radius }, Self::Round { pose: other, .. }) if pose.position == other.position => {
                let at = self.to_chart(feet);
                let serves = at.xz().length() < 1.3 * radius && (-0.35 * radius..0.1 * radius).contains(&at.y);
                if serves { self } else { new }
            }
            _ => new,
        }
    }

    #[inline]
    pub fn to_chart(self, point: Vec3) -> Vec3 {
        match self {
            Self::Level => point,
            Self::Turned { pose, .. } => pose.to_local(point),
            Self::Round { pose, radius } => {
                let (out, height) = pose.to_local(point).normalize_and_length();
                let flat = out.xz() * (2.0 * radius / (1.0 + out.y).max(1e-3));
                let flat = if out.y < -0.999 { flat.normalize_or(Vec2::X) * 90.0 * radius } else { flat };
                Vec3::new(flat.x, height - radius, flat.y)
            }
        }
    }

    #[inline]
    pub fn to_world(self, at: Vec3) -> Vec3 {
        match self {
            Self::Level => at,
            Self::Turned { pose, .. } => pose.to_world(at),
            Self::Round { pose, radius } => pose.position + self.frame(at) * Vec3::Y * (radius + at.y),
        }
    }

    /// Takes the chart's directions at a point of it to the world's.
    #[inline]
    pub fn frame(&self, at: Vec3) -> Quat {
        match self {
            Self::Level => Quat::IDENTITY,
            Self::Turned { pose, .. } => pose.rotation,
            Self::Round { pose, radius } => pose.rotation * Quat::from_xyzw(at.z, 0.0, -at.x, 2.0 * radius).normalize(),
        }
    }

    /// Its metres in one of the world's, on the level at a point of it.
    pub(super) fn scale(&self, at: Vec3) -> f32 {
        let Self::Round { radius, .. } = *self else { return 1.0 };
        (1.0 + at.xz().length_squared() / (4.0 * radius * radius)) * radius / (radius + at.y).max(0.1 * radius)
    }

    /// Whether a point of it is surveyed.
    pub(super) fn covers(&self, at: Vec3) -> bool {
        let Self::Round { radius, .. } = *self else { return true };
        at.xz().length_squared() <= 4.0 * radius * radius * RIM
    }

    pub(super) fn is_row(&self) -> bool {
        matches!(self, Self::Turned { is_row: true, .. })
    }

    /// The part of it that holds a box of the world.
    pub(super) fn bounds_of(&self, bounds: Bounds) -> Bounds {
        match *self {
            Self::Round { radius, .. } => Bounds::around(Vec3::ZERO, Vec3::new(2.0, 0.5, 2.0) * radius),
            _ if bounds.is_empty() => bounds,
            _ => Bounds::of(bounds.corners().map(|corner| self.to_chart(corner))),
        }
    }

    /// A box of the world that holds a box of it, at every height that is surveyed.
    pub(super) fn column_in_world(&self, bounds: Bounds) -> Bounds {
        let height = if let Self::Round { radius, .. } = *self { 0.5 * radius } else { 1.0e6 };
        let tall = Bounds { min: bounds.min.with_y(-height), max: bounds.max.with_y(height) };
        let hull = Bounds::of(tall.corners().map(|corner| self.to_world(corner)));
        // A sphere bulges between the corners.
        if matches!(self, Self::Round { .. }) { hull.grown(Vec3::splat(0.5 * bounds.size().x)) } else { hull }
    }
}
