//! What a host tells routes beyond what they find for themselves.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    bodies::limits::{SettingError, refusal, vector, within},
    math::Bounds,
};

/// A component that changes routes for every body. [`Command::AddMark`](crate::simulation::Command::AddMark) adds one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias("NavigationLink3D", "OffMeshLink", "NavMeshObstacle", "NavMeshModifierVolume"))]
pub enum Mark {
    /// No route takes a body into a box.
    Closed {
        /// Its lowest corner.
        min: Vec3,
        /// Its highest.
        max: Vec3,
    },
    /// Ground in a box counts as longer than it is.
    Costly {
        /// Its lowest corner.
        min: Vec3,
        /// Its highest.
        max: Vec3,
        /// How many times as long, from 1 to 1000.
        times: f32,
    },
    /// A way of the host's own, in one direction. A mind that comes to it raises
    /// [`Event::AtLink`](crate::simulation::Event::AtLink), and waits to be taken to the other end.
    Link {
        /// The floor at its start.
        from: Vec3,
        /// The floor at its end.
        to: Vec3,
        /// The metres of walking that it is worth.
        cost: f32,
    },
}

impl Mark {
    /// Says which number makes no sense, if one does not.
    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        let corners = |min: Vec3, max: Vec3| {
            vector("min", min).and(vector("max", max))?;
            if min.cmple(max).all() { Ok(()) } else { Err(refusal("`min` must be nowhere above `max`")) }
        };
        match *self {
            Self::Closed { min, max } => corners(min, max),
            Self::Costly { min, max, times } => corners(min, max).and(within("times", times, 1.0..=1000.0)),
            Self::Link { from, to, cost } => {
                vector("from", from).and(vector("to", to)).and(within("cost", cost, 0.0..=1.0e5))
            }
        }
    }

    /// Moves every place that it names.
    pub(crate) fn shift(&mut self, by: Vec3) {
        let (Self::Closed { min: one, max: other }
        | Self::Costly { min: one, max: other, .. }
        | Self::Link { from: one, to: other, .. }) = self;
        (*one, *other) = (*one + by, *other + by);
    }

    /// Where it changes routes.
    pub(super) fn bounds(&self) -> Bounds {
        match *self {
            Self::Closed { min, max } | Self::Costly { min, max, .. } => Bounds { min, max },
            Self::Link { from, .. } => Bounds::around(from, Vec3::splat(0.01)),
        }
    }
}
