//! Whether a mind can leave the line of its path, which alone is known to be safe.

use glam::Vec3;

use super::{Chart, Situation, site::Site, steering::Walker};
use crate::collision::{Layers, Shape, Sweep};

/// A mind where it stands in this tick.
#[derive(Clone, Copy)]
pub(super) struct Footing<'a> {
    pub me: &'a Walker<'a>,
    pub now: &'a Situation<'a>,
    pub chart: &'a Chart,
}

impl Footing<'_> {
    /// Whether going along a level unit direction at a speed keeps it on the ground and out of harm, and if asked, off
    /// `walls`.
    pub fn is_safe(self, way: Vec3, speed: f32, walls: bool) -> bool {
        self.is_safe_for(f32::MAX, way, speed, walls)
    }

    /// The same, for at `most` some metres.
    pub fn is_safe_for(self, most: f32, way: Vec3, speed: f32, walls: bool) -> bool {
        let Self { me, now, chart } = self;
        let (body, site) = (me.body, Site::new(now.world, me.body, *chart));
        let stopping = speed * speed / (2.0 * body.acceleration * body.speed).max(0.1) + 2.0 * speed * now.dt;
        let (reach, layers) =
            ((0.4 * body.width + stopping).min(most).min(6.0 * body.width), body.met().without(Layers::CHARACTER));
        let (stub, centre) = site.stub(me.character.crouched, body.step_height);
        if walls
            && matches!(
                site.sweep_in(&now.space, stub, me.feet + centre, way * reach, layers.without(Layers::ONE_WAY)),
                Sweep::Hit(_)
            )
        {
            return false;
        }
        let (shape, at) = site.placed(stub, me.feet + way * reach + centre - Vec3::Y * body.step_height);
        // One who is in harm already must be let leave it.
        if now.world.is_hazard(shape, at) && !now.world.is_hazard(shape, me.character.centre) {
            return false;
        }
        let samples = if me.swims() { 0 } else { (reach / (1.3 * body.width)) as u32 + 1 };
        (1..=samples).all(|sample| {
            let along = reach * sample as f32 / samples as f32;
            let (from, depth) =
                (me.feet + way * along + Vec3::Y * (body.step_height + along), 2.0 * body.step_height + 1.8 * along);
            match site.sweep_in(
                &now.space,
                Shape::POINT,
                from,
                Vec3::NEG_Y * depth,
                layers | Layers::LAVA | Layers::SLIME,
            ) {
                Sweep::Hit(hit) => {
                    !hit.layers.meets(Layers::LAVA | Layers::SLIME) && (hit.normal.y > 0.6 || hit.point.y > me.feet.y)
                }
                Sweep::Inside(overlap) => !overlap.layers.meets(Layers::LAVA | Layers::SLIME),
                Sweep::Clear => false,
            }
        })
    }
}
