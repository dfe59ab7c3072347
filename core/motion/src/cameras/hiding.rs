//! What hides the target, for a host that fades that and does not move the camera.

use std::ops::Deref;

use super::Camera;
use crate::collision::{Filter, Query, SolidId, Sweep};

const MOST_HIDING: usize = 16;

/// The solids between a camera and its target, from the target outwards. It is a slice of at most 16.
#[derive(Clone, Copy, Debug)]
pub struct Hiding {
    all: [SolidId; MOST_HIDING],
    count: usize,
}

impl Deref for Hiding {
    type Target = [SolidId];

    fn deref(&self) -> &[SolidId] {
        &self.all[..self.count]
    }
}

impl Camera {
    /// The solids, among its `layers` and `see_through`, that hid the target's eye or its middle at the last update.
    pub fn hiding(&self, world: &(impl Query + ?Sized)) -> Hiding {
        let (mut hiding, obstacles) = (Hiding { all: [SolidId::Host(0); MOST_HIDING], count: 0 }, self.obstacles());
        let (eye, layers) = (self.state.shot.pose.eye, obstacles.layers | obstacles.see_through);
        for mut from in [self.state.shot.anchor, self.state.now.centre] {
            let mut filter = obstacles.filter(layers);
            for _ in 0..2 * MOST_HIDING {
                let sweep = world.ray(from, eye - from, filter);
                let solid = match sweep {
                    Sweep::Clear => break,
                    Sweep::Hit(hit) => hit.solid,
                    Sweep::Inside(overlap) => overlap.solid,
                };
                if Some(solid) != obstacles.ignore && !hiding.contains(&solid) && hiding.count < MOST_HIDING {
                    (hiding.all[hiding.count], hiding.count) = (solid, hiding.count + 1);
                }
                // A filter is blind to only a few, so the ray goes on from here, past those that it has left behind.
                from += (eye - from) * sweep.fraction();
                let (last, newest) = (filter.ignore, Filter::from(layers).ignoring(solid));
                filter = last.and_then(|last| newest.also_ignoring(last)).unwrap_or(newest);
            }
        }
        hiding
    }
}
