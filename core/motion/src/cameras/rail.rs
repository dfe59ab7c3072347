//! A smooth track through points.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The settings of [`super::Rig::Rail`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rail {
    /// Where the track passes, in metres: at least one point.
    pub points: Arc<[Vec3]>,
    /// Metres a second at most, measured along the straight lines between the points; 8 by default.
    pub speed: f32,
    /// Rides from the first point to the last and stays there. Off by default: it keeps abreast of the target.
    pub tour: bool,
}

impl Default for Rail {
    fn default() -> Self {
        Self { points: Arc::default(), speed: 8.0, tour: false }
    }
}

impl Rail {
    /// A rail through points.
    pub fn through(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { points: points.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The point of the track, a Catmull-Rom spline, that is `along` metres from its start.
    pub fn point(&self, mut along: f32) -> Vec3 {
        for (index, pair) in self.points.windows(2).enumerate() {
            let length = pair[0].distance(pair[1]);
            if along < length {
                let (before, after) =
                    (self.points[index.saturating_sub(1)], self.points.get(index + 2).unwrap_or(&pair[1]));
                // Tangents no longer than the span, or a short span beside a long one would loop.
                let leaving = ((pair[1] - before) * 0.5).clamp_length_max(length);
                let arriving = ((after - pair[0]) * 0.5).clamp_length_max(length);
                let part = (along / length).max(0.0);
                let bend = (leaving * (1.0 - part) - arriving * part) * (part * (1.0 - part));
                return pair[0].lerp(pair[1], part * part * (3.0 - 2.0 * part)) + bend;
            }
            along -= length;
        }
        self.points.last().copied().unwrap_or_default()
    }

    /// Metres along the track after `dt` seconds. With no `from`, where the camera starts.
    pub(super) fn ride(&self, from: Option<f32>, target: Vec3, dt: f32) -> f32 {
        let (mut total, mut nearest) = (0.0, (f32::MAX, 0.0));
        for pair in self.points.windows(2) {
            let (direction, length) = (pair[1] - pair[0]).normalize_and_length();
            let along = (target - pair[0]).dot(direction).max(0.0).min(length);
            let distance = target.distance_squared(pair[0] + direction * along);
            if distance < nearest.0 {
                nearest = (distance, total + along);
            }
            total += length;
        }
        let (start, goal) = if self.tour { (0.0, total) } else { (nearest.1, nearest.1) };
        from.map_or(start, |from| from + (goal - from).max(-self.speed * dt).min(self.speed * dt))
    }
}
