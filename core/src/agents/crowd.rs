//! Manners among characters: avoiding one another by velocity, and giving way where there is no room to pass.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Mind, footing::Footing, steering::Walker, survey::flat};
use crate::{
    bodies::{Character, CharacterSettings, Hull, Mode},
    collision::{Id, Layers},
};

/// The most characters that are looked at on each side, so that a heap of them costs no more than a line; and the most
/// that are heeded.
const MOST_LOOKED_AT: usize = 48;
const MOST_HEEDED: usize = 10;
/// Seconds ahead that a collision is avoided.
const HORIZON: f32 = 0.55;
/// The part of their widths that two keep between them.
const ELBOW_ROOM: f32 = 0.14;
/// Seconds of being blocked after which others give way: those who come the other way, and then anyone.
const PRESSING: [f32; 2] = [0.12, 0.8];
/// Seconds without headway after which one comes to rest by others who have: if there seems no room nearer, and anyhow.
pub(super) const HELD_UP: [f32; 2] = [0.4, 2.5];
/// Seconds for which one who has given way keeps out of it.
const YIELD_SECONDS: f32 = 0.4;
/// A rank is an id, and below that a count of those who have handed it on, which is at most this.
const MOST_HANDED_ON: u64 = 24;
/// The velocities that are tried, as parts of the wanted one: ahead, and to the right.
const CHOICES: [[f32; 2]; 16] = [
    [0.98, 0.2],
    [0.98, -0.2],
    [0.9, 0.42],
    [0.9, -0.42],
    [0.7, 0.64],
    [0.7, -0.64],
    [0.35, 0.7],
    [0.35, -0.7],
    [0.42, 0.2],
    [0.42, -0.2],
    [0.0, 0.45],
    [0.0, -0.45],
    [0.75, 0.0],
    [0.5, 0.0],
    [0.25, 0.0],
    [0.0, 0.0],
];

/// What a mind shows others of its doings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Manners {
    /// The unit direction in the world that it wants to go, or that of the one whom it gives way to. Zero at rest.
    way: Vec3,
    /// The lower goes first. One who gives way, or follows in line, takes on the other's.
    rank: u64,
    /// Seconds for which others have been in its way, and for which it still gives way.
    blocked: f32,
    yielding: f32,
}

/// A character, as it is at the start of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub id: Id,
    pub(super) feet: Vec3,
    pub(super) eye: Vec3,
    velocity: Vec3,
    /// Metres from its middle to its furthest side; zero if it cannot be bumped into.
    radius: f32,
    manners: Option<Manners>,
    /// Where it is bound for, or has come to rest for, and whether it has.
    aim: Option<(Vec3, bool)>,
}

fn radius_of(body: &CharacterSettings) -> f32 {
    body.width * if body.hull == Hull::Box { 0.65 } else { 0.5 }
}

impl Neighbour {
    pub fn new(id: Id, character: &Character, body: &CharacterSettings, mind: Option<&Mind>) -> Self {
        let is_solid = body.layers != Layers::NONE && character.mode != Mode::NoClip;
        Self {
            id,
            feet: character.feet(body),
            eye: character.eye(body),
            velocity: character.velocity,
            radius: if is_solid { radius_of(body) } else { 0.0 },
            manners: mind.map(|mind| mind.manners),
            aim: mind.and_then(Mind::aim),
        }
    }
}

/// Everyone.
#[derive(Default)]
pub(crate) struct Crowd {
    /// In order of id.
    all: Vec<Neighbour>,
    /// The feet, the index and the id of each who can be bumped into, in order along X.
    solid: Vec<(Vec3, u32, Id)>,
    order: Vec<u64>,
    /// Whether anyone is blocked.
    is_pressing: bool,
}

/// A neighbour, as a mind sees it on the map.
#[derive(Clone, Copy)]
pub(super) struct Near<'a> {
    other: &'a Neighbour,
    offset: Vec2,
    velocity: Vec2,
    way: Vec2,
    /// Metres between their middles at which the two are clear of one another.
    clear: f32,
}

impl Crowd {
    pub fn fill(&mut self, everyone: impl Iterator<Item = Neighbour>) {
        self.all.clear();
        self.all.extend(everyone);
        self.all.sort_unstable_by_key(|neighbour| neighbour.id);
        self.order.clear();
        // A float's bits sort as it does, once those of a negative one are turned over.
        let key = |bits: u32| u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) << 32;
        let solid = (0..).zip(&self.all).filter(|(_, it)| it.radius > 0.0);
        self.order.extend(solid.map(|(index, it)| key(it.feet.x.to_bits()) | index));
        self.order.sort_unstable();
        self.solid.clear();
        let placed = |index: u32| (self.all[index as usize].feet, index, self.all[index as usize].id);
        self.solid.extend(self.order.iter().map(|&entry| placed(entry as u32)));
        self.is_pressing = self.all.iter().any(|it| it.manners.is_some_and(|manners| manners.blocked > PRESSING[0]));
    }

    pub(super) fn get(&self, id: Id) -> Option<&Neighbour> {
        self.all.binary_search_by_key(&id, |neighbour| neighbour.id).ok().map(|index| &self.all[index])
    }

    /// The nearest few within `reach` metres.
    fn near(&self, id: Id, me: &Walker, reach: f32) -> SmallVec<[Near<'_>; MOST_HEEDED]> {
        let (feet, radius) = (me.character.feet(me.body), radius_of(me.body));
        let middle = self.solid.partition_point(|other| other.0.x < feet.x);
        let around = &self.solid[middle.saturating_sub(MOST_LOOKED_AT)..self.solid.len().min(middle + MOST_LOOKED_AT)];
        let around = &around[around.partition_point(|other| other.0.x <= feet.x - reach)..];
        // The square of the distance in the high half, and the index in the low. No branch could guess who is near.
        let (mut found, mut count, up) = ([0_u64; 2 * MOST_LOOKED_AT], 0, me.to_world(Vec3::Y));
        for &(at, index, other) in around.iter().take_while(|other| other.0.x < feet.x + reach) {
            let square = at.distance_squared(feet);
            found[count] = u64::from(square.to_bits()) << 32 | u64::from(index);
            count +=
                usize::from((square < reach * reach) & (other != id) & ((at - feet).dot(up).abs() < me.body.height));
        }
        if count > MOST_HEEDED {
            found[..count].sort_unstable();
        }
        let mut near = SmallVec::new();
        for &entry in &found[..count.min(MOST_HEEDED)] {
            let other = &self.all[entry as u32 as usize];
            near.push(Near {
                other,
                offset: me.to_chart(other.feet - feet).xz(),
                velocity: me.to_chart(other.velocity).xz(),
                way: me.to_chart(other.manners.map_or(Vec3::ZERO, |it| it.way)).xz(),
                clear: (radius + other.radius) * (1.0 + ELBOW_ROOM),
            });
        }
        near
    }

    /// Whether a mind that has made no headway for some seconds is as near a point of the world as it will get: someone
    /// stands on that, or those who have come to rest for it leave no room nearer.
    pub(super) fn is_full(&self, id: Id, me: &Walker, point: Vec3, stalled: f32) -> bool {
        let (goal, width) = (me.to_chart(point - me.character.feet(me.body)).xz(), me.body.width);
        let is_peer = |other: &Neighbour| {
            other.aim.is_some_and(|aim| aim.1 && me.to_chart(aim.0 - point).xz().length() < 2.0 * width)
        };
        let near = self.near(id, me, 3.0 * width);
        let gap = |near: &Near| near.offset.length() - near.clear;
        if near
            .iter()
            .any(|near| near.is_still() && near.offset.distance(goal) < 0.8 * near.clear && gap(near) < 0.4 * width)
        {
            return true;
        }
        let is_before =
            |near: &Near| is_peer(near.other) && near.offset.distance(goal) < goal.length() && gap(near) < width;
        stalled > HELD_UP[0] && near.iter().any(is_before) && {
            // So many fill a ring of this size round the point. Beyond it, there is room further round.
            let squares = self
                .all
                .iter()
                .filter(|other| is_peer(other))
                .map(|other| me.to_chart(other.feet - point).xz().length_squared());
            let (count, inner) =
                squares.fold((1.0, f32::MAX), |(count, least), square| (count + 1.0, least.min(square)));
            stalled > HELD_UP[1] || goal.length() < (inner + 0.7 * count * width * width).sqrt() + 0.5 * width
        }
    }
}

impl Near<'_> {
    /// Whether it stands, and means to go on standing.
    fn is_still(&self) -> bool {
        self.other.aim.is_some_and(|aim| aim.1) || self.other.manners.is_none() && self.velocity == Vec2::ZERO
    }

    /// Seconds until the two would touch, if one went at a velocity.
    #[inline]
    fn seconds_to_meet(&self, velocity: Vec2) -> f32 {
        let closing = velocity - self.velocity;
        let (towards, room) = (closing.dot(self.offset), self.offset.length_squared() - self.clear * self.clear);
        let square = towards * towards - closing.length_squared() * room;
        // Without a branch, so that many velocities are tried at once.
        let seconds = (room / (towards + square.abs().sqrt())).max(0.0);
        if (towards > 0.02 * self.clear) & (square > 0.0) { seconds } else { f32::MAX }
    }
}

impl Manners {
    pub fn is_blocked(&self) -> bool {
        self.blocked > 0.0
    }

    pub fn is_yielding(&self) -> bool {
        self.yielding > 0.0
    }

    /// The level velocity to go at in place of a `wanted` one, which is for the next `metres`, if others call for that.
    pub fn adjust(&mut self, footing: Footing, (wanted, metres): (Vec3, f32), aim: Option<Vec3>) -> Option<Vec3> {
        let Footing { me, now, .. } = footing;
        let (way, speed) = wanted.xz().normalize_and_length();
        let (way, was) = (if speed > 0.0 { way } else { Vec2::ZERO }, *self);
        let rank = if speed > 0.0 { u64::from(now.id.0) << 8 } else { u64::MAX };
        *self = Self {
            way: me.to_world(flat(way)),
            rank,
            blocked: (was.blocked - 2.0 * now.dt).max(0.0),
            yielding: (was.yielding - now.dt).max(0.0),
        };
        if !now.is_solid() || speed == 0.0 && !now.crowd.is_pressing && !was.is_yielding() {
            return None;
        }
        let near = now.crowd.near(now.id, me, 3.0 * me.body.width + 1.3 * HORIZON * speed);
        if near.is_empty() && !self.is_yielding() {
            return None;
        }
        let handed_on = |near: &Near| {
            near.other.manners.map(|it| it.rank).filter(|rank| rank & 0xff < MOST_HANDED_ON).map(|rank| rank + 1)
        };
        let leads = |near: &&Near| {
            (near.way.dot(way) > 0.7) & (near.offset.dot(way) > 0.0) & (near.offset.length() < 4.0 * near.clear)
        };
        self.rank = near.iter().filter(leads).filter_map(handed_on).fold(rank, u64::min);
        let claims = |near: &&Near| {
            let (blocked, ahead) = (near.other.manners.map_or(0.0, |it| it.blocked), -near.offset.dot(near.way));
            let is_same_way = near.way.dot(way) > 0.3;
            let is_same_aim = speed == 0.0
                && aim
                    .zip(near.other.aim)
                    .is_some_and(|(own, other)| (own - other.0).xz().length() < 2.0 * me.body.width);
            (0.01..near.clear * if is_same_way { 1.2 } else { 3.5 }).contains(&ahead)
                && near.offset.perp_dot(near.way).abs() < near.clear
                && (blocked > PRESSING[usize::from(is_same_way)] || was.is_yielding() && !is_same_way)
                && !is_same_aim
        };
        let may_yield = now.crowd.is_pressing || was.is_yielding();
        let claim = near
            .iter()
            .take(if may_yield { near.len() } else { 0 })
            .filter(claims)
            .filter_map(|near| Some((handed_on(near)?, near)))
            .min_by_key(|claim| claim.0);
        if let Some((rank, claimant)) = claim.filter(|claim| claim.0 < self.rank) {
            return Some(flat(self.give_way(footing, (rank, claimant), &near, way)));
        }
        if self.is_yielding() {
            self.way = Vec3::ZERO;
            return Some(Vec3::ZERO);
        }
        if speed == 0.0 {
            return None;
        }
        // Of two who go the same way, the one in front need not look back.
        let is_ahead = |near: &&Near| (near.way.dot(way) < 0.3) | (near.offset.dot(way + near.way) > 0.0);
        let horizon = HORIZON.min(metres / speed + 0.1);
        let (is_free, touches) = near.iter().fold((true, false), |(is_free, touches), near| {
            let is_in_way = is_ahead(&near) & (near.seconds_to_meet(wanted.xz()) < horizon);
            (is_free & !is_in_way, touches | (near.offset.length_squared() < near.clear * near.clear))
        });
        if (touches || !is_free) && me.velocity.xz().dot(way) < 0.3 * speed {
            self.blocked = (was.blocked + now.dt).min(1.0);
        }
        // Sliding round another must not take it over an edge.
        if touches
            && me.character.wall.is_some()
            && me.speed() > 0.0
            && !footing.is_safe(me.velocity.with_y(0.0) / me.speed(), me.speed(), false)
        {
            return Some(Vec3::ZERO);
        }
        if is_free {
            return None;
        }
        // Waiting gets nobody past one who stands.
        let urge = if near.iter().any(|near| near.is_still() && near.seconds_to_meet(wanted.xz()) < horizon) {
            0.9
        } else {
            0.0
        };
        let (mut xs, mut zs, mut soonest) = ([0.0; CHOICES.len()], [0.0; CHOICES.len()], [horizon; CHOICES.len()]);
        for (choice, [ahead, right]) in CHOICES.into_iter().enumerate() {
            [xs[choice], zs[choice]] = ((way * ahead + way.perp() * right) * speed).into();
        }
        let velocity = |choice: usize| Vec2::new(xs[choice], zs[choice]);
        for near in near.iter().filter(is_ahead) {
            for (choice, soonest) in soonest.iter_mut().enumerate() {
                *soonest = soonest.min(near.seconds_to_meet(velocity(choice)));
            }
        }
        // The bits of each cost, which is not negative, and then its choice.
        let mut costs = [0_u64; CHOICES.len()];
        for (choice, [ahead, right]) in CHOICES.into_iter().enumerate() {
            let risk = 0.6 / (soonest[choice] / horizon + 0.1);
            // Two who meet head on both keep to their right.
            let habit =
                0.3 * velocity(choice).distance(me.velocity.xz()) / speed + if right < 0.0 { 0.08 } else { 0.0 };
            let idle = urge * (1.0 - velocity(choice).length() / speed).max(0.0);
            costs[choice] =
                u64::from((1.0 - ahead + 0.3 * right.abs() + risk + habit + idle).to_bits()) << 8 | choice as u64;
        }
        let after = |last: u64| costs.into_iter().filter(|&cost| cost > last).min();
        let in_order = std::iter::successors(after(0), |&last| after(last));
        let is_open = |velocity: &Vec2| {
            let (own, speed) = velocity.normalize_and_length();
            speed == 0.0 || own.dot(way) > 0.999 || footing.is_safe(flat(own), speed, true)
        };
        Some(flat(in_order.map(|cost| velocity(cost as u8 as usize)).find(is_open).unwrap_or_default()))
    }

    /// Steps out of another's lane if there is room, and otherwise backs away along it.
    fn give_way(&mut self, footing: Footing, (rank, claimant): (u64, &Near), near: &[Near], own: Vec2) -> Vec2 {
        let (along, speed) = (claimant.way.normalize_or_zero(), footing.me.body.speed);
        let side = along.perp() * if claimant.offset.dot(along.perp()) > 0.0 { -1.0 } else { 1.0 };
        let [near_slant, far_slant] = [along + side, along - side].map(Vec2::normalize_or_zero);
        let choices = [
            (side, 0.5, true),
            (near_slant, 0.7, true),
            (along, 1.0, true),
            (-own, 0.8, true),
            (far_slant, 0.6, true),
            (along, 0.6, false),
        ];
        let is_open = |&(way, pace, walls): &(Vec2, f32, bool)| {
            let is_free =
                |near: &Near| near.other.id == claimant.other.id || near.seconds_to_meet(way * pace * speed) > 0.1;
            way != Vec2::ZERO && near.iter().all(is_free) && footing.is_safe(flat(way), pace * speed, walls)
        };
        let velocity =
            choices.iter().find(|choice| is_open(choice)).map_or(Vec2::ZERO, |&(way, pace, _)| way * pace * speed);
        // Those behind it must give way too, unless it is getting out to the side.
        let blocked = if velocity.dot(side) > 0.3 * speed { 0.0 } else { 2.0 * PRESSING[0] };
        *self = Self { way: footing.me.to_world(flat(along)), rank, blocked, yielding: YIELD_SECONDS };
        velocity
    }
}
