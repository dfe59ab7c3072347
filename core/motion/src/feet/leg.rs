//! One leg, and how its two bones bend to put the ankle somewhere.

use glam::{Quat, Vec3};

use crate::math::Pose;

/// The part of its length to which a leg straightens. Near the whole of it, a knee snaps.
const STRAIGHTEST: f32 = 0.995;

/// A leg in the world. It goes into [`place_feet`](super::place_feet) as it is animated, and comes out placed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// The joint at the top of the thigh.
    pub hip: Vec3,
    /// The joint at the top of the shin.
    pub knee: Vec3,
    /// The joint at the top of the foot.
    pub ankle: Vec3,
    /// The heel and the toe: the two ends of the underside of the foot.
    pub sole: [Vec3; 2],
    /// Comes out: what the animated rotations in the world of the thigh, shin and foot are multiplied by, from the left.
    pub turns: [Quat; 3],
    /// Comes out: whether the foot is held on the ground.
    pub planted: bool,
}

impl Leg {
    /// A leg as it is animated.
    pub fn new(hip: Vec3, knee: Vec3, ankle: Vec3, sole: [Vec3; 2]) -> Self {
        Self { hip, knee, ankle, sole, turns: [Quat::IDENTITY; 3], planted: false }
    }

    pub(super) fn points(&self) -> [Vec3; 5] {
        [self.hip, self.knee, self.ankle, self.sole[0], self.sole[1]]
    }

    pub(super) fn mapped(&self, map: impl Fn(Vec3) -> Vec3) -> Self {
        let [hip, knee, ankle, heel, toe] = self.points().map(map);
        Self { hip, knee, ankle, sole: [heel, toe], ..*self }
    }

    /// The height of the sole's lower end.
    pub(super) fn lift(&self) -> f32 {
        self.sole[0].y.min(self.sole[1].y)
    }

    /// Metres from the hip that the ankle can be.
    pub(super) fn longest(&self) -> f32 {
        (STRAIGHTEST * (self.hip.distance(self.knee) + self.knee.distance(self.ankle)))
            .max(self.hip.distance(self.ankle))
    }

    /// With its hip moved by `body`, its ankle as near to `target` as it gets, and its foot turned by `tilt`.
    pub(super) fn reaching(&self, body: &Pose, target: Vec3, tilt: Quat) -> Self {
        let hip = body.to_world(self.hip);
        // Out of reach, it stays over its ground and rises.
        let room = self.longest() * self.longest() - (target - hip).with_y(0.0).length_squared();
        let target = if room > 0.0 { target.with_y(target.y.max(hip.y - room.sqrt())) } else { target };
        let (thigh, shin) = (self.knee - self.hip, self.ankle - self.knee);
        let (upper, lower) = (thigh.length(), shin.length());
        let (was, along) = ((thigh + shin).normalize_or(Vec3::NEG_Y), (target - hip).normalize_or(Vec3::NEG_Y));
        // Nearer than the leg can fold, the shin gives, since the foot matters more.
        let span = hip.distance(target).min(self.longest()).max(1e-6);

        // The knee keeps to the side that the animation bends it to. A straight one bends forwards.
        let bend = thigh.reject_from_normalized(was);
        let bend = if bend.length() > 0.01 * upper { bend } else { Vec3::NEG_Z.reject_from_normalized(was) };
        let swing = Quat::from_rotation_arc(body.rotation * was, along) * body.rotation;
        let down = ((span * span + upper * upper - lower * lower) / (2.0 * span)).clamp(-upper, upper);
        let knee = hip + along * down + swing * bend.normalize_or_zero() * (upper * upper - down * down).sqrt();
        let ankle = hip + along * span;

        let turn = |from: Vec3, to: Vec3| match (swing * from).try_normalize().zip(to.try_normalize()) {
            Some((from, to)) => (Quat::from_rotation_arc(from, to) * swing).normalize(),
            None => swing,
        };
        let sole = self.sole.map(|point| ankle + tilt * (point - self.ankle));
        Self { hip, knee, ankle, sole, turns: [turn(thigh, knee - hip), turn(shin, ankle - knee), tilt], ..*self }
    }
}
