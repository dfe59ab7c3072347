//! Steering along walks and swims.

use glam::Vec3;

use super::{LOOK_AHEAD, MOST_PUSH_SECONDS, Travel};
use crate::{
    agents::{
        Neighbour, Routes, Situation, Way,
        routes::{Danger, Link, Node, Stance},
        steering::{BRAKING, Wish, seek, swims},
    },
    bodies::Character,
};

/// Seconds on a new link before it can count as having strayed, since the nearest node may be some way off.
const GRACE_SECONDS: f32 = 0.2;

impl Travel {
    /// Walks or swims on, cutting corners where there is room. `None` if it is stuck.
    pub(super) fn walk(
        &mut self,
        routes: &Routes,
        link: &Link,
        me: &Character,
        now: &Situation,
        pace: f32,
    ) -> Option<Wish> {
        let (body, feet, spacing) = (now.body, me.feet(now.body), routes.spacing);
        let (from, to) = (routes.node(link.from), routes.node(link.to));
        let Ahead { target, length, danger, ends } = Ahead::over(self.held(routes), routes, feet, from);
        let (afloat, offset) = (to.stance == Stance::Afloat, to.feet - feet);
        let scale = if afloat { 2.0 * spacing } else { spacing };
        let distance = offset.with_y(0.0).length();
        // A carrier may not be where its nodes are.
        let rise = if to.dock.or(from.dock).is_some() { 0.5 * offset.y.abs() } else { offset.y.abs() };
        let (onwards, near) = match danger {
            _ if target != to.feet => (target - to.feet, 2.0),
            Danger::OverEdge => (to.feet - from.feet, 0.4),
            _ => (to.feet - from.feet, 0.7),
        };
        let passed = distance < 0.35 * scale || (distance < near * scale && offset.dot(onwards.with_y(0.0)) < 0.0);
        let step = if afloat || swims(me) { 0.8 * spacing } else { body.step_height.max(0.35 * spacing) };
        let has_strayed = distance > 1.5 * scale + from.feet.distance(to.feet) || rise > 3.0 * scale;
        if passed && rise < step + 0.1 * spacing {
            self.pass(link);
        } else if (has_strayed && self.seconds > GRACE_SECONDS) || (me.is_thrown() && link.way != Way::Swim) {
            self.lose_place();
            return Some(Wish::default());
        }
        let caution = match danger {
            Danger::OverEdge => 0.35,
            Danger::NearHazard => 0.6,
            _ => 1.0,
        };
        let crouch = link.way == Way::Crouch;
        let mut speed = body.speed * pace.min(caution);
        if ends {
            speed = speed.min(BRAKING * length);
        }
        let top = match link.way {
            Way::Crouch => body.crouch_speed,
            Way::Swim => body.swim_speed,
            _ => body.speed,
        };
        let allowed = 0.8
            + 3.0 * scale / (top * pace.min(caution)).max(0.01)
            + if now.presses_on_mover { MOST_PUSH_SECONDS } else { 0.0 };
        let mut way = target - feet;
        if now.is_solid() {
            let velocity = way.with_y(0.0).normalize_or_zero() * speed;
            let me = Neighbour { id: now.id, feet, velocity, width: body.width };
            if let Some(round) = now.crowd.way_round(&me, body.height, length) {
                self.crowded = true;
                if danger < Danger::NearHazard {
                    way = round.with_y(way.y);
                }
            }
        }
        let mut wish = seek(me, body, way, speed);
        wish.crouch |= crouch && !swims(me);
        (self.seconds < allowed).then_some(wish)
    }
}

/// What the next few walks add up to.
struct Ahead {
    /// The furthest node that it is safe to head straight for.
    target: Vec3,
    /// Metres to the last of them, and whether it must stop there.
    length: f32,
    ends: bool,
    /// The least safe of the nearest nodes.
    danger: Danger,
}

impl Ahead {
    fn over<'a>(links: impl Iterator<Item = &'a Link>, routes: &Routes, feet: Vec3, from: &Node) -> Self {
        let mut ahead = Self { target: feet, length: 0.0, ends: true, danger: from.danger };
        let (mut skipped, mut in_sight, mut last) = ([Vec3::ZERO; LOOK_AHEAD], true, feet);
        let walks = links.take(LOOK_AHEAD).take_while(|link| link.leap.is_none() && link.way != Way::Ride);
        for (index, node) in walks.map(|link| routes.node(link.to)).enumerate() {
            // A corner is cut only if the straight line passes near each skipped node, where the floor is known.
            let way = (node.feet - feet).with_y(0.0).normalize_or_zero();
            let is_beside = |offset: &Vec3| (offset.x * way.z - offset.z * way.x).abs() < 0.7 * routes.spacing;
            in_sight &= skipped[..index].iter().all(is_beside);
            if in_sight {
                ahead.target = node.feet;
            }
            skipped[index] = node.feet - feet;
            in_sight &=
                node.danger == Danger::Open && node.dock.is_none() && skipped[index].y.abs() < 0.3 * routes.spacing;
            if index < 2 {
                ahead.danger = ahead.danger.max(node.danger);
            }
            (ahead.length, ahead.ends, last) =
                (ahead.length + last.distance(node.feet), index + 1 < LOOK_AHEAD, node.feet);
        }
        ahead
    }
}
