//! One character, carried and pushed through a tick by the solids that move.
//!
//! The tick is cut into steps in which nothing gains on the character by more than a quarter of its width. So a wall is
//! always met before it reaches the middle, and the shortest way out of it is ahead of it.

use glam::Vec3;

use super::{
    Character, CharacterSettings, Probes, Refusing, ride,
    trajectory::{Trajectories, Trajectory},
};
use crate::{
    collision::{Collider, GAP, Hit, Id, Layers, Query, SolidId, Space, Sweep},
    internal::with,
    math::{Bounds, Pose},
};

/// A mover that would need more, some 600 m in a tick, is held back as if it had pinned the character.
const MOST_STEPS: usize = 4096;
/// Radians that a floor turns in one step, so that a rider keeps to its arc.
const MOST_TURN: f32 = 0.1;
/// Metres from what it has left within which a character in the air is still taken along.
const CARRY_RANGE: f32 = 4.0;

/// What a character stands on, if that moves.
pub enum Carrier<'a> {
    Trajectory(&'a Trajectory),
    /// A rigid body, or a solid that jumps, which takes it this far at once.
    AtOnce(Vec3),
}

/// Whether a solid still takes along a character that has jumped off it.
pub fn still_carries(left: &Collider, pose: Pose, feet: Vec3) -> bool {
    left.bounds_at(pose).grown(Vec3::splat(CARRY_RANGE)).contains(feet)
}

/// How far a point that rests on something goes with it. A velocity would make it spiral off a turntable.
pub fn carried_between(before: Pose, after: Pose, point: Vec3) -> Vec3 {
    if before.rotation == after.rotation {
        return after.position - before.position;
    }
    let arm = point - before.position;
    (after.rotation * before.rotation.conjugate()).normalize() * arm - arm + (after.position - before.position)
}

/// A mover that a point has gone through between two moments. One can slip between the probes of a rig.
fn crossed(
    paths: &Trajectories,
    [(moment, from), (then, to)]: [(f32, Vec3); 2],
    layers: Layers,
    refuses: Option<&dyn Fn(&Hit) -> bool>,
) -> Option<SolidId> {
    let mut found = None;
    paths.moving_near(Bounds::of([from, to]), |path| {
        // About the mover's origin, since rounding far from the world's would carry the point into it.
        let Pose { position, rotation } = path.pose(then);
        let (from, to) = (rotation * path.pose(moment).to_local(from), to - position);
        let solid = path.solid_at(Pose { position: Vec3::ZERO, rotation });
        // Half the gap is kept, or the point would creep up to the surface and be rounded over it.
        if let Sweep::Hit(hit) = solid.ray(from, to - from, layers.into())
            && (from - to).dot(hit.normal) * (1.0 - hit.fraction) > (hit.gap - GAP / 2.0).max(0.0)
            && refuses.is_none_or(|refuses| !refuses(&with!(hit, point = hit.point + position)))
        {
            found = Some(hit.solid);
        }
    });
    found
}

/// Where a character ends the tick. If it is pinned, `on_pinned` gets the solid, and the last moment at which it was
/// free.
pub fn follow(
    mut rider: Character,
    settings: &CharacterSettings,
    carrier: Option<Carrier>,
    (paths, ground): (&Trajectories, Space),
    refuses: Option<&dyn Fn(&Hit) -> bool>,
    mut on_pinned: impl FnMut(Id, f32),
) -> Vec3 {
    let ride = |rider: &Character, settings, carried, world: &dyn Query| match refuses {
        Some(refuses) => ride(rider, settings, carried, &Refusing::new(world, refuses)),
        None => ride(rider, settings, carried, world),
    };
    let shape = rider.shape(settings);
    let (half, hard) = (shape.half(), settings.collides_with.without(Layers::BODY | Layers::CHARACTER));
    // The bounds of a tilted capsule are much thicker than it is.
    let (safe, size) = (settings.shape(rider.crouched).half().min_element() / 2.0, half.length());
    let mut report_pinned = |places: [Vec3; 2], then: f32, moment: f32| {
        let mut any = false;
        paths.moving_near(Bounds::of(places).grown(half), |path| {
            let solid = path.solid(then);
            if places.iter().any(|&at| solid.overlap(shape, at, hard.into()).is_some()) {
                on_pinned(path.id, moment);
                any = true;
            }
        });
        any
    };
    let floor = match carrier {
        Some(Carrier::Trajectory(path)) => Some(path),
        Some(Carrier::AtOnce(carried)) => {
            match ride(&rider, settings, carried, &paths.at(0.0, ground)) {
                Ok(centre) => rider.centre = centre,
                Err(_) if report_pinned([rider.centre, rider.centre + carried], 0.0, 0.0) => return rider.centre,
                Err(_) => {}
            }
            None
        }
        None => None,
    };

    let (mut moment, mut longest, mut fastest) = (0.0, floor.map_or(1.0, |floor| MOST_TURN / floor.turn), floor);
    for _ in 0..MOST_STEPS {
        let (hull, feet) = (Bounds::around(rider.centre, half), rider.feet(settings));
        let floor_speed = floor.map_or(0.0, |floor| floor.carrying_speed_at(rider.centre, size));
        let (mut step, mut speed, mut is_alone) = (longest.min(1.0 - moment), floor_speed, true);
        let mut limit = (f32::MAX, None);
        paths.moving_near(hull.grown(Vec3::splat(floor_speed * step)), |path| {
            if floor.is_none_or(|floor| floor.id != path.id) {
                let bounds = path.collider.bounds_at(path.pose(moment));
                let clear = (bounds.min - hull.max).max(hull.min - bounds.max).max_element().max(0.0);
                let closing = path.speed_at(rider.centre, size) + floor_speed;
                if ((clear + safe) / closing, Some(path.id)) < limit {
                    (limit, fastest) = (((clear + safe) / closing, Some(path.id)), Some(path));
                }
                (speed, is_alone) = (speed.max(closing), false);
            }
        });
        if is_alone && floor.is_none() {
            return rider.centre;
        }
        step = step.min(limit.0);
        let then = if step < 1.0 - moment { moment + step } else { 1.0 };
        let carried = floor.map_or(Vec3::ZERO, |floor| carried_between(floor.pose(moment), floor.pose(then), feet));
        let world = paths.at(then, ground);
        let ridden = if is_alone || carried == Vec3::ZERO {
            ride(&rider, settings, carried, &world)
        } else {
            // Other solids may travel with the floor, as a cabin's doors do, so it is carried first and pushed by them
            // afterwards.
            ride(&rider, settings, carried, &paths.still(ground)).and_then(|centre| {
                let mut carried_rider = rider;
                carried_rider.centre = centre;
                ride(&carried_rider, settings, Vec3::ZERO, &world)
            })
        };
        let ridden = ridden.and_then(|centre| match settings.probes {
            Probes::Off => Ok(centre),
            _ => crossed(paths, [(moment, rider.centre), (then, centre)], hard, refuses).map_or(Ok(centre), Err),
        });
        let was_held_back = !ridden.is_ok_and(|centre| centre.distance(rider.centre + carried) <= safe);
        match ridden {
            // The floor has moved relative to the rider and may have walls, so take shorter steps.
            _ if was_held_back && floor_speed * step > 1.01 * safe => longest = safe / floor_speed,
            Ok(centre) => (rider.centre, moment) = (centre, then),
            // A shallower overlap may have another way out.
            Err(_) if speed * step > (safe / 16.0).max(GAP) => longest = step / 2.0,
            Err(_) if report_pinned([rider.centre, rider.centre + carried], then, moment) => return rider.centre,
            Err(_) => moment = then,
        }
        if moment >= 1.0 {
            return rider.centre;
        }
    }
    fastest.into_iter().chain(floor).for_each(|path| on_pinned(path.id, moment));
    rider.centre
}
