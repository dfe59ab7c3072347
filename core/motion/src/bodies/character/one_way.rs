//! Floors that are met only from above, and only by the feet.

use glam::Vec3;

use super::slide::Body;
use crate::collision::{Filter, GAP, Hit, Layers, Query, Shape, SurfaceFlags, Sweep};

/// Seconds of its own rise by which a lift may have passed the feet, and still catch them.
const CATCH_SECONDS: f32 = 0.05;

impl<Q: Query + ?Sized> Body<'_, Q> {
    /// A sweep whose hull has met a one-way floor, done again by that floor's rules.
    #[cold]
    #[inline(never)]
    pub(super) fn sweep_among_one_ways(&self, from: Vec3, motion: Vec3) -> Sweep {
        let ordinary = self.world.sweep(self.shape, from, motion, self.filter);
        match self.one_way_floor(from, motion) {
            Some(floor) if floor.fraction < ordinary.fraction() => {
                Sweep::Hit(Hit { surface: SurfaceFlags(floor.surface.0 | SurfaceFlags::ONE_WAY.0), ..floor })
            }
            _ => ordinary,
        }
    }

    fn one_way_floor(&self, from: Vec3, motion: Vec3) -> Option<Hit> {
        let (half, filter) = (self.shape.half(), Filter { layers: Layers::ONE_WAY, ..self.filter });
        let (feet, sole) = match self.shape {
            _ if self.by_probes => (from - Vec3::Y * half.y, Shape::POINT),
            Shape::Capsule { radius, .. } => (from - Vec3::Y * half.y, Shape::Capsule { radius, half_height: radius }),
            Shape::Box { .. } => (from - Vec3::Y * half.y, Shape::Box { half: half.with_y(GAP) }),
            // It is being carried or pushed in the world's frame, where its feet are not known.
            _ => return None,
        };
        let onto = |shape: Shape, from: Vec3, motion: Vec3| match self.world.sweep(shape, from, motion, filter) {
            Sweep::Hit(hit) if self.is_walkable(hit.normal) => Ok(Some(hit)),
            Sweep::Clear => Ok(None),
            other => Err(other),
        };
        // The sole may be passing through one floor while the very tip comes down on another.
        match onto(sole, feet + Vec3::Y * sole.half().y, motion).or_else(|_| onto(Shape::POINT, feet, motion)) {
            Ok(Some(floor)) => Some(floor),
            // A lift may have risen past the feet, and a thin one is then wholly above them.
            Ok(None) | Err(Sweep::Inside(_)) if motion.y < 0.0 => {
                let hit =
                    onto(Shape::POINT, feet + Vec3::Y * self.step_height, Vec3::NEG_Y * self.step_height).ok()??;
                let depth = self.step_height * (1.0 - hit.fraction) - GAP;
                (depth < hit.velocity.y * CATCH_SECONDS).then_some(Hit { fraction: 0.0, gap: -depth, ..hit })
            }
            _ => None,
        }
    }

    /// Where the hull is with its feet just under the one-way floor that it stands on.
    pub(super) fn sunk(&self, at: Vec3, normal: Vec3, velocity: Vec3) -> Vec3 {
        let hover = self.shape.reach(normal) / normal.y - self.shape.half().y;
        let down = Vec3::NEG_Y * (4.0 * GAP + hover + velocity.y.max(0.0) * CATCH_SECONDS);
        at + down * self.world.sweep(self.shape, at, down, self.filter).fraction()
    }
}
