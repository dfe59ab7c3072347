//! Where the target is in the picture, and what else must be there with it.

use std::sync::Arc;

use glam::{FloatExt, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{CameraPose, Lens, easing::decay};
use crate::math::sin_cos;

/// How a camera keeps its target in the picture. Places and sizes are in the picture's own units, in which it runs from
/// -1 to 1, rightwards and upwards. The default keeps the target in the middle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias("PositionComposer", "RotationComposer"))]
pub struct Framing {
    /// Where the target belongs.
    pub screen: Vec2,
    /// How far it may stray from there, to each side, before the camera stirs; 0 by default.
    pub dead_zone: Vec2,
    /// How far it may ever stray; 0.8 by default. Between the two zones the camera follows with its damping.
    pub soft_zone: Vec2,
    /// Seconds in which the camera makes up two thirds of the way: sideways, upwards and forwards. 0 by default.
    pub damping: Vec3,
    /// Seconds of the target's movement along the ground by which the picture leads it; 0 by default.
    pub look_ahead: f32,
}

impl Default for Framing {
    fn default() -> Self {
        let (screen, dead_zone, soft_zone) = (Vec2::ZERO, Vec2::ZERO, Vec2::splat(0.8));
        Self { screen, dead_zone, soft_zone, damping: Vec3::ZERO, look_ahead: 0.0 }
    }
}

impl Framing {
    /// Whether the camera ever looks anywhere but at its target.
    pub(super) fn trails(&self) -> bool {
        self.dead_zone != Vec2::ZERO || self.damping != Vec3::ZERO || self.look_ahead != 0.0
    }

    /// How far the point that the camera looks at is from the target after `dt` seconds, if it was `behind` by so much.
    /// `lead` is where it belongs. All are in a frame whose +Y is up, as is `view`, which is `depth` metres away.
    pub(super) fn trail(&self, behind: Vec3, lead: Vec3, view: &CameraPose, depth: f32, dt: f32) -> Vec3 {
        let metres = Vec2::from(view.lens.spread()) * depth;
        let beyond = |offset: Vec3, zone: Vec2, deep: f32| {
            let (seen, zone) = (view.rotation.conjugate() * offset, (zone * metres).extend(deep));
            view.rotation * (seen - seen.max(-zone).min(zone))
        };
        // Seen from above, a jump also comes nearer, so the dead zone is as deep as that needs.
        let deep = self.dead_zone.y * metres.y * view.forward().y.abs().min(view.up().y.abs()) * 2.0;
        let excess = beyond(behind - lead, self.dead_zone, deep);
        let right = view.right();
        let closed = |axis: Vec3, seconds: f32| axis * (excess.dot(axis) * (1.0 - decay(seconds, dt)));
        let behind = behind
            - closed(right, self.damping.x)
            - closed(Vec3::Y, self.damping.y)
            - closed(right.cross(Vec3::Y), self.damping.z);
        // A target that comes nearer is seen further from the middle.
        let nearer = behind.dot(view.forward()).clamp(-depth / 2.0, depth / 2.0);
        behind - beyond(behind, self.soft_zone * (1.0 - nearer / depth), depth / 2.0)
    }
}

/// One point of a [`Response`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Key {
    /// Metres a second, or degrees of pitch.
    pub at: f32,
    /// Degrees added to the field of view there; 0 by default.
    pub fov: f32,
    /// What the boom's length is multiplied by there; 1 by default.
    pub distance: f32,
}

impl Default for Key {
    fn default() -> Self {
        Self { at: 0.0, fov: 0.0, distance: 1.0 }
    }
}

/// How the field of view and the boom follow a number: along straight lines between keys in rising order, and level
/// beyond them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Response(pub Arc<[Key]>);

impl Response {
    pub(super) fn at(&self, at: f32) -> Key {
        let next = self.0.partition_point(|key| key.at < at);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next).copied()) {
            (Some(low), Some(high)) => {
                let part = (at - low.at) / (high.at - low.at);
                Key { at, fov: low.fov.lerp(high.fov, part), distance: low.distance.lerp(high.distance, part) }
            }
            (low, high) => low.or(high).unwrap_or_default(),
        }
    }
}

/// One of a group that all stay in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroupMember {
    /// Its middle.
    pub at: Vec3,
    /// Metres round that which must be seen.
    pub radius: f32,
    /// How strongly it draws the middle of the picture.
    pub weight: f32,
}

/// A ball round a group, about the members' weighted middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    pub(super) centre: Vec3,
    pub(super) radius: f32,
}

impl Group {
    /// `None` if they have no weight at all.
    pub fn of(members: impl IntoIterator<Item = GroupMember, IntoIter: Clone>) -> Option<Self> {
        let members = members.into_iter();
        let (origin, weight) = (members.clone().next()?.at, members.clone().map(|member| member.weight).sum::<f32>());
        let centre = origin + members.clone().map(|member| (member.at - origin) * member.weight).sum::<Vec3>() / weight;
        let radius = members.map(|member| member.at.distance(centre) + member.radius).fold(0.0, f32::max);
        (weight > 0.0 && (centre + radius).is_finite()).then_some(Self { centre, radius })
    }

    /// The same, moved by some metres.
    pub fn shifted(self, by: Vec3) -> Self {
        Self { centre: self.centre + by, ..self }
    }
}

/// The part of the picture that a group may span.
const SPAN: f32 = 0.8;
/// Degrees to which a field of view is widened for a group.
const WIDEST: f32 = 120.0;

/// The shortest boom from which a ball is in the picture.
pub(super) fn distance_to_fit(lens: Lens, radius: f32) -> f32 {
    if radius == 0.0 { 0.0 } else { radius / (sin_cos(SPAN * lens.fov / 2.0).0 * lens.aspect.min(1.0)) }
}

/// The field of view in which a pose has a ball in its picture, if its own is too narrow.
pub(super) fn fov_to_fit(pose: &CameraPose, centre: Vec3, radius: f32) -> f32 {
    let seen = pose.rotation.conjugate() * (centre - pose.eye);
    let slope = |across: f32| {
        let angle = libm::atan2f(across.abs(), -seen.z) + libm::asinf((radius / libm::hypotf(across, seen.z)).min(1.0));
        libm::tanf(angle.min(1.5))
    };
    let needed = 2.0 * libm::atanf(slope(seen.y).max(slope(seen.x) / pose.lens.aspect)).to_degrees();
    pose.lens.fov.max(needed.min(WIDEST))
}
