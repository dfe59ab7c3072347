//! What makes a piece valid.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{
    OutlineError,
    repair::Grid,
    ring::{self, Ring},
};

/// How closely to follow an outline, and what the target engine accepts. The default suits Box2D 2.4 and 3 at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Metres that simplifying may move the outline. Default 0.005. Below the stroke's jitter, pieces multiply.
    /// Where the jitter would leave edges that weld, up to twice this is used, but at most half the weld distance.
    pub tolerance: f64,
    /// Whether neighbours merge while they stay convex. Default true. Without it every piece is a triangle.
    pub merge: bool,
    /// The least interior angle, in degrees, up to 30. Default 5. Sharper tips of the outline are blunted.
    pub min_angle: f64,
    /// The most vertices in a piece, from 3 to 64. Default 8.
    pub max_vertices: usize,
    /// Metres under which the target welds two vertices. Default 0.02.
    pub weld_distance: f64,
    /// Metres off its neighbours' chord under which the target drops a corner. Default 0.01.
    pub corner_height: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tolerance: 0.005,
            merge: true,
            min_angle: 5.0,
            max_vertices: 8,
            weld_distance: 0.02,
            corner_height: 0.01,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), OutlineError> {
        let ranges = [
            ("tolerance", self.tolerance, 0.0, 100.0),
            ("min_angle", self.min_angle, 0.0, 30.0),
            ("max_vertices", self.max_vertices as f64, 3.0, 64.0),
            ("weld_distance", self.weld_distance, 0.0, 100.0),
            ("corner_height", self.corner_height, 0.0, 100.0),
        ];
        match ranges.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, _, least, most)) => Err(OutlineError::Setting { name, least, most }),
            None => Ok(()),
        }
    }
}

/// What a vertex is, to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Corner {
    Sound,
    /// On a straight angle, so dropping it changes nothing.
    Straight,
    Reflex,
    /// Convex, but so near its neighbours' chord that the target would drop it.
    Flat,
    /// Under the least angle.
    Sharp,
}

/// The settings, with room for rounding to 32 bits.
pub(super) struct Rules {
    pub max_vertices: usize,
    /// The least distance between vertices, in metres.
    pub spacing: f64,
    /// The least height of a corner, in metres.
    pub height: f64,
    /// Metres off its chord within which a vertex is on a straight angle.
    pub straight: f64,
    /// The tangent of the least angle.
    pub slope: f64,
    /// Metres that rounding may move a vertex.
    rounding: f64,
}

impl Rules {
    pub fn new(settings: &Settings, grid: &Grid) -> Self {
        let rounding = grid.extent * f64::from(f32::EPSILON);
        let straight = 2.0 * grid.step();
        let with_room = |limit: f64| limit * 1.01 + 4.0 * (rounding + straight);
        Self {
            max_vertices: if settings.merge { settings.max_vertices } else { 3 },
            spacing: with_room(settings.weld_distance),
            height: with_room(settings.corner_height),
            straight,
            slope: libm::tan(settings.min_angle.to_radians() * 1.001),
            rounding,
        }
    }

    #[inline]
    pub fn judge(&self, corner @ [from, at, to]: [DVec2; 3]) -> Corner {
        let (turn, chord_squared) = (ring::turn(corner), from.distance_squared(to));
        let closing = (from - at).dot(to - at);
        if closing <= 0.0 && turn * turn <= self.straight * self.straight * chord_squared {
            Corner::Straight
        } else if turn <= 0.0 {
            Corner::Reflex
        } else if closing > 0.0 && turn < self.slope * closing + self.rounding * (to - at).abs().element_sum() * 4.0 {
            Corner::Sharp
        } else if turn * turn < self.height * self.height * chord_squared {
            Corner::Flat
        } else {
            Corner::Sound
        }
    }

    #[inline]
    pub fn welds(&self, one: DVec2, other: DVec2) -> bool {
        one.distance_squared(other) < self.spacing * self.spacing
    }

    pub fn accept(&self, ring: &[DVec2]) -> bool {
        (3..=self.max_vertices).contains(&ring.len())
            && (0..ring.len()).all(|index| {
                self.judge(ring::corner(ring, index)) == Corner::Sound
                    && ring[..index].iter().all(|&other| !self.welds(ring[index], other))
            })
    }

    /// Drops the vertices on a straight angle.
    pub fn straighten(&self, ring: &mut Ring) {
        let mut index = 0;
        while index < ring.len() && ring.len() >= 3 {
            if self.judge(ring::corner(ring, index)) == Corner::Straight {
                ring.remove(index);
            } else {
                index += 1;
            }
        }
    }
}
