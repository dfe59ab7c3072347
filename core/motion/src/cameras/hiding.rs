//! What hides the target, for a host that fades that and does not move the camera.

use std::ops::Deref;

use super::Camera;
use crate::collision::{Query, Shape, SolidId, several::sweep_past};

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
        for from in [self.state.shot.anchor, self.state.now.centre] {
            sweep_past(world, (Shape::POINT, from, eye - from), obstacles.filter(layers), &mut |sweep, _| {
                if let Some(solid) = sweep.solid().filter(|solid| !hiding.contains(solid) && hiding.count < MOST_HIDING)
                {
                    (hiding.all[hiding.count], hiding.count) = (solid, hiding.count + 1);
                }
                hiding.count < MOST_HIDING
            });
        }
        hiding
    }
}
