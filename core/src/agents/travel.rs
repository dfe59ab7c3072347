//! Following a path: the next few steps, and what to do when one goes wrong.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    Chart, Corner, Situation, Way,
    crowd::Manners,
    features::Dock,
    footing::Footing,
    path::{Act, Step},
    site::Site,
    steering::{BRAKING, Leap, LeapProgress, LeapStatus, START_ERROR, Walker, Wish, steer_leap},
};
use crate::{
    collision::{Id, SolidId, Sweep},
    math::{Bounds, Random},
};

/// The most steps that are kept. It plans again before they run out.
const MOST_STEPS: usize = 20;
/// How many places and gates it remembers having failed at.
const MOST_SHUNNED: usize = 6;
/// Seconds that it waits for a mover or the host, and that it pushes at a switch or a shut door.
const MOST_WAIT_SECONDS: f32 = 15.0;
const MOST_PUSH_SECONDS: f32 = 4.0;
/// Seconds without headway after which it is stuck.
const STALL_SECONDS: f32 = 0.7;
/// Seconds for which it steps aside after getting stuck.
const SIDESTEP_SECONDS: f32 = 0.3;

/// What a tick of travel came to.
pub(super) enum Progress {
    On(Wish),
    /// It is at the end of a path that goes all the way, or can get no nearer.
    There,
}

/// A journey under way, in its chart's coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Journey {
    pub chart: Chart,
    /// The steps ahead, the next one last, and where that one starts.
    steps: Vec<Step>,
    from: Vec3,
    /// Whether they go all the way.
    is_whole: bool,
    /// On a long way, the metres from the destination at which the present stage ends.
    pub stage: Option<f32>,
    /// Whether they should be planned again, and the seconds since they last were.
    pub is_stale: bool,
    age: f32,
    /// Seconds spent on the present step, the least metres from its end, and the seconds since those got less.
    seconds: f32,
    nearest: f32,
    pub stalled: f32,
    /// Whether others have been in its way since then.
    is_crowded: bool,
    /// Seconds since it last stood or swam.
    aloft: f32,
    flight: Option<LeapProgress>,
    pub failures: u32,
    /// Where it has failed once, where twice, and the gates that did not open.
    failed: Vec<Vec3>,
    pub shunned: Vec<Vec3>,
    pub barred: Vec<Id>,
    /// The gates that it has opened. One that is shut again each time that it gets there is of no use.
    #[serde(default)]
    opened: Vec<Id>,
    /// A way to go for some seconds, to get free.
    sidestep: Option<(Vec3, f32)>,
}

fn remember<T>(list: &mut Vec<T>, item: T) {
    list.insert(0, item);
    list.truncate(MOST_SHUNNED);
}

impl Journey {
    /// Whether it makes sense. It may have come from a file.
    pub fn is_sound(&self) -> bool {
        let is_near = |point: Vec3| point.length() < 1.0e9;
        let chart = match self.chart {
            Chart::Level => true,
            Chart::Turned { pose, .. } => pose.rotation.is_normalized() && is_near(pose.position),
            Chart::Round { pose, radius } => {
                pose.rotation.is_normalized() && is_near(pose.position) && (1.0..1.0e8).contains(&radius)
            }
        };
        let leap = |leap: &Leap| [leap.start, leap.heading, Vec3::splat(leap.pace)].into_iter().all(is_near);
        let step = |step: &Step| is_near(step.to) && if let Act::Leap(own) = &step.act { leap(own) } else { true };
        chart
            && self.steps.iter().all(step)
            && is_near(self.from)
            && self.sidestep.is_none_or(|(way, _)| is_near(way))
            && self.shunned.len().max(self.barred.len()).max(self.opened.len()) <= MOST_SHUNNED
    }

    /// Forgets its steps, and all that has gone wrong.
    pub fn reset(&mut self) {
        let mut steps = std::mem::take(&mut self.steps);
        steps.clear();
        *self = Self { chart: self.chart, steps, ..Self::default() };
    }

    /// Forgets its steps.
    pub fn lose_way(&mut self) {
        self.steps.clear();
        (self.flight, self.is_stale, self.seconds) = (None, true, 0.0);
    }

    pub fn shift(&mut self, by: Vec3) {
        if self.chart != Chart::Level {
            (self.chart, self.shunned) = Default::default();
            return self.lose_way();
        }
        for step in &mut self.steps {
            step.to += by;
            match &mut step.act {
                Act::Leap(leap) => leap.start += by,
                Act::Board(dock) => dock.position += by,
                Act::Ride(docks) => docks.iter_mut().for_each(|dock| dock.position += by),
                _ => {}
            }
        }
        self.failed.iter_mut().chain(&mut self.shunned).chain([&mut self.from]).for_each(|point| *point += by);
    }

    /// Takes a path, whose first step is its start.
    pub fn follow(&mut self, steps: &[Step], is_whole: bool) {
        let goes_on = self.steps.last().zip(steps.get(1)).is_some_and(|(old, new)| old.to.distance(new.to) < 0.5);
        self.steps.clear();
        self.steps.reserve(MOST_STEPS);
        self.steps.extend(steps.iter().skip(usize::from(steps.len() > 1)).take(MOST_STEPS).rev());
        self.from = steps.first().map_or(self.from, |start| start.to);
        (self.is_whole, self.is_stale, self.age) = (is_whole && steps.len() <= MOST_STEPS + 1, false, 0.0);
        if !goes_on {
            (self.seconds, self.nearest, self.stalled) = (0.0, f32::MAX, 0.0);
        }
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Whether it is in a leap, on a ride, or in the host's hands.
    pub fn is_committed(&self) -> bool {
        self.steps.last().is_some_and(|step| !matches!(step.act, Act::Go | Act::Board(_)))
    }

    /// Whether it is time to plan.
    pub fn wants_plan(&self) -> bool {
        let is_due = self.steps.is_empty() || self.is_stale && self.age > 0.2;
        is_due && !self.is_committed() && self.sidestep.is_none() && self.aloft == 0.0
    }

    pub fn is_leaping(&self) -> bool {
        self.flight.is_some()
    }

    pub fn is_stuck(&self) -> bool {
        self.sidestep.is_some()
    }

    /// The host's link that it waits at.
    pub fn link(&self) -> Option<Id> {
        if let Act::Link(id) = self.steps.last()?.act { Some(id) } else { None }
    }

    pub fn corners(&self) -> impl Iterator<Item = Corner> {
        self.steps.iter().rev().map(|step| Corner { at: self.chart.to_world(step.to), way: step.way })
    }

    pub fn footing<'a>(&'a self, me: &'a Walker, now: &'a Situation) -> Footing<'a> {
        Footing { me, now, chart: &self.chart }
    }

    fn pass(&mut self) {
        self.from = self.steps.pop().map_or(self.from, |step| step.to);
        (self.seconds, self.nearest, self.stalled, self.flight) = (0.0, f32::MAX, 0.0, None);
    }

    /// A place at which it fails twice is shunned.
    fn fail(&mut self, place: Vec3, me: &Walker) {
        let is_again = self.failed.iter().any(|other| other.distance(place) < me.body.width);
        remember(if is_again { &mut self.shunned } else { &mut self.failed }, place);
        self.failures = self.failures.saturating_add(1);
        self.lose_way();
    }

    /// One tick, at `pace` of the top speed.
    pub fn advance(
        &mut self,
        me: &Walker,
        now: &Situation,
        pace: f32,
        (manners, random): (&mut Manners, &mut Random),
    ) -> Progress {
        (self.age, self.seconds) = (self.age + now.dt, self.seconds + now.dt);
        self.aloft = if me.is_held() { 0.0 } else { self.aloft + now.dt };
        if let Some((way, left)) = self.sidestep {
            let goes_on = left > 0.0
                && (!me.is_held() || self.footing(me, now).is_safe(way.with_y(0.0), 0.6 * me.body.speed, false));
            self.sidestep = goes_on.then_some((way, left - now.dt));
            return Progress::On(if goes_on {
                Wish { jump: way.y > 0.0, ..Wish::along(way.with_y(0.0) * 0.6) }
            } else {
                Wish::default()
            });
        }
        let is_expected = self.is_leaping() || self.link().is_some();
        if !is_expected && (now.teleported || self.aloft > 0.45 || me.character.is_thrown()) {
            self.lose_way();
            // Whoever is wedged between slopes never lands, and must jump.
            if self.aloft > MOST_PUSH_SECONDS && me.velocity.y.abs() < 1.0 {
                (self.sidestep, self.aloft) = (Some((any_way(random).with_y(1.0), SIDESTEP_SECONDS)), now.dt);
            }
        }
        self.skip_to_ride(me);
        self.leave_switch(me, now);
        let Some(&step) = self.steps.last() else {
            return Progress::On(Wish {
                jump: me.character.immersion == 3 && me.body.sink_speed > 0.0,
                ..Wish::default()
            });
        };
        let (offset, width) = (step.to - me.feet, me.body.width);
        let is_at = |dock: Dock| {
            (now.mover)(dock.mover).is_none_or(|(at, _)| at.distance(dock.position) < 0.5 * me.body.step_height + 0.01)
        };
        // A carrier is waited for a little way off, where it cannot come down on anyone.
        let is_ashore = me.character.floor.is_some_and(|floor| floor.velocity == Vec3::ZERO);
        let awaited = self.steps.iter().rev().take(2).find_map(|step| match step.act {
            Act::Board(dock) if step.to.distance(me.feet) < 3.0 * width && is_ashore && !is_at(dock) => Some(step.to),
            _ => None,
        });
        if let Some(deck) = awaited {
            if self.seconds > MOST_WAIT_SECONDS {
                self.failed.push(deck);
                self.fail(deck, me);
            }
            let back = (me.feet - deck).with_y(0.0);
            let is_near =
                back.length() < 1.8 * width && self.footing(me, now).is_safe(back.normalize_or_zero(), 0.0, true);
            return Progress::On(if is_near {
                me.arrive(back.normalize_or_zero() * 0.3 * width)
            } else {
                Wish::default()
            });
        }
        let wish = match step.act {
            Act::Go | Act::Board(_) => return self.walk(&step, me, now, pace, (manners, random)),
            Act::Leap(leap) => self.leap(&leap, step.to, me, now, manners),
            Act::Ride([from, to]) => {
                let carried = (now.mover)(from.mover).map_or(Vec3::ZERO, |(at, _)| at - from.position);
                let offset = self.chart.to_chart(self.chart.to_world(self.from) + carried) - me.feet;
                let is_lost = offset.length() > 7.0 * width || self.seconds > 4.0 * MOST_WAIT_SECONDS;
                let is_idle = self.seconds > MOST_WAIT_SECONDS && carried == Vec3::ZERO;
                if is_at(to) && !is_lost {
                    self.pass();
                }
                (!is_lost && !is_idle).then(|| me.arrive(offset))
            }
            Act::Link(_) => {
                if offset.length() < 2.0 * width && self.from.distance(me.feet) > offset.length() {
                    self.pass();
                } else if now.teleported {
                    self.lose_way();
                }
                (self.seconds < MOST_WAIT_SECONDS).then(Wish::default)
            }
            Act::Press(gate) => {
                if self.seconds > MOST_PUSH_SECONDS {
                    remember(&mut self.barred, gate);
                    self.lose_way();
                }
                Some(me.arrive(offset))
            }
        };
        Progress::On(wish.unwrap_or_else(|| {
            self.fail(step.to, me);
            Wish::default()
        }))
    }

    /// A gate may open before the middle of its switch is reached.
    fn leave_switch(&mut self, me: &Walker, now: &Situation) {
        if let Some(&Step { act: Act::Press(gate), to, .. }) = self.steps.first()
            && (self.steps.len() == 1 || to.distance(me.feet) < 4.0 * me.body.width)
            && (now.mover)(gate).is_none_or(|(_, is_fired)| is_fired)
        {
            remember(if self.opened.contains(&gate) { &mut self.barred } else { &mut self.opened }, gate);
            self.lose_way();
        }
    }

    /// A lift may start as soon as it is boarded, before the spot on it that the ride was planned from is reached.
    fn skip_to_ride(&mut self, me: &Walker) {
        let Some(floor) = me.character.floor.filter(|floor| floor.velocity != Vec3::ZERO) else { return };
        let is_it =
            |step: &Step| matches!(step.act, Act::Ride([dock, _]) if floor.solid == SolidId::Entity(dock.mover));
        let before = self.steps.iter().rev().take(6).position(is_it).unwrap_or(0);
        (0..before).for_each(|_| self.pass());
    }

    /// Comes to rest at the start, as the survey did, and leaps. `None` if it has failed.
    fn leap(
        &mut self,
        leap: &Leap,
        landing: Vec3,
        me: &Walker,
        now: &Situation,
        manners: &mut Manners,
    ) -> Option<Wish> {
        let body = me.body;
        if self.flight.is_none() {
            let (offset, slack) = (leap.start - me.feet, if me.swims() { 6.0 } else { 1.0 + 0.5 * self.seconds });
            let distance = offset.xz().length();
            if !(me.is_held() && me.speed() < 0.15 * body.speed * slack && distance < START_ERROR * body.width * slack)
            {
                let wanted = (offset.with_y(0.0) * BRAKING).clamp_length_max(body.speed);
                let velocity = manners.adjust(self.footing(me, now), (wanted, distance), None).unwrap_or(wanted);
                self.seconds -= if manners.is_blocked() || manners.is_yielding() { 0.75 * now.dt } else { 0.0 };
                return (self.seconds < MOST_PUSH_SECONDS && offset.length() < 4.0 * body.width + 0.3 * body.speed)
                    .then(|| me.seek(velocity, offset.y));
            }
        }
        // A carrier that it is to land on must be there, and still.
        let round = Bounds::around(self.chart.to_world(landing), Vec3::splat(0.6 * body.width));
        if self.flight.is_none() && now.world.features.has_deck_in(round) {
            let (site, lift) = (Site::new(now.world, body, self.chart), Vec3::Y * body.step_height);
            let (stub, centre) = site.stub(false, body.step_height);
            let below = site.sweep_in(&now.space, stub, landing + centre, -2.5 * lift, body.met());
            if !matches!(below, Sweep::Hit(hit) if hit.velocity == Vec3::ZERO) {
                return (self.seconds < MOST_PUSH_SECONDS).then(|| me.arrive(leap.start - me.feet));
            }
        }
        let flight = self.flight.get_or_insert_default();
        let has_landed = flight.left && me.character.floor.is_some() && !me.character.is_thrown();
        match steer_leap(leap, flight, Some(landing), me, now.dt) {
            // Far from where it meant to land, it does not run on towards it.
            LeapStatus::On(_) if has_landed && me.feet.distance(landing) > 5.0 * body.width + 0.2 * body.speed => None,
            LeapStatus::On(wish) => Some(wish),
            LeapStatus::Landed => {
                self.pass();
                Some(Wish::default())
            }
            LeapStatus::Failed => None,
        }
    }

    /// Walks or swims on.
    fn walk(
        &mut self,
        step: &Step,
        me: &Walker,
        now: &Situation,
        pace: f32,
        (manners, random): (&mut Manners, &mut Random),
    ) -> Progress {
        let (body, width, offset) = (me.body, me.body.width, step.to - me.feet);
        let ((way, distance), line) =
            (offset.with_y(0.0).normalize_and_length(), (step.to - self.from).with_y(0.0).normalize_or_zero());
        let next = self.steps.len().checked_sub(2).map(|index| &self.steps[index]);
        let onwards =
            next.filter(|next| matches!(next.act, Act::Go | Act::Board(_))).map(|next| (next.to - step.to).with_y(0.0));
        let (is_last, is_swim) = (next.is_none(), step.way == Way::Swim && me.swims());
        // A step up may be low enough only just there, as at the foot of a ramp.
        let is_short = (step.to - self.from).xz().length() < 2.0 * width;
        let is_tight = step.is_tight || is_short && offset.y > 0.5 * body.step_height;
        // Where there is room a corner is cut, and one that others have turned it past is not gone back to.
        let [cut, wide] =
            if is_tight { [0.25 * width, 0.8 * width] } else { [0.5 * width + 0.04 * me.speed(), 4.0 * width] };
        let cut = if is_last { 0.2 * width } else { cut };
        let is_level = offset.y.abs()
            < match is_short {
                _ if is_swim => 0.7 * width,
                // A body that overhangs the edge of a high step is not down it yet.
                true => 1.1 * body.step_height + 0.5 * distance + 0.05 * body.height,
                false => 0.6 * body.height,
            };
        if is_level && (distance < cut || !is_last && distance < wide && offset.dot(line) < 0.0) {
            self.pass();
            return match self.steps.last() {
                None if self.is_whole => Progress::There,
                Some(&next) if onwards.is_some() => self.walk(&next, me, now, pace, (manners, random)),
                _ => Progress::On(me.arrive(offset)),
            };
        }
        // The steps that it has are about to run out.
        if !self.is_whole && self.steps.len() < 3 && self.steps[0].act == Act::Go && self.age > 0.5 {
            self.is_stale |= self.steps[0].to.distance(me.feet) < 12.0 * width;
        }
        let top = if step.way == Way::Crouch { body.crouch_speed } else { body.speed } * pace;
        let at_corner = match onwards.map(|onwards| onwards.normalize_or_zero().dot(way)) {
            None if is_last && !self.is_whole => top,
            None => 0.1 * top,
            Some(turn) if step.is_tight => body.speed * (0.3 + 0.5 * turn.max(0.0) * turn),
            Some(turn) => body.speed * (0.65 + 0.4 * turn).max(0.35),
        };
        let mut wanted = way * top.min(at_corner + BRAKING * if is_swim { distance } else { distance.max(cut) });
        // Only the line of its path is known to be safe.
        let aside = (self.from - me.feet).with_y(0.0).reject_from_normalized(line);
        let is_astray = aside.length_squared() > 0.3 * width * width || is_last && step.is_tight;
        // A carrier may have left since the path was planned.
        let round = Bounds::around(me.character.centre, Vec3::splat(2.0 * width).with_y(body.height));
        if (is_astray || now.world.features.has_deck_in(round))
            && me.is_held()
            && !self.footing(me, now).is_safe_for(distance, way, wanted.length(), false)
        {
            wanted = (aside * BRAKING).clamp_length_max(0.5 * top);
            self.is_stale |= !is_last;
        }
        let metres = if onwards.is_some() { f32::MAX } else { distance };
        let velocity = manners.adjust(self.footing(me, now), (wanted, metres), None).unwrap_or(wanted);
        let left = if is_swim { offset.length() } else { distance };
        if left < self.nearest - 0.15 * width.min(top) || manners.is_yielding() {
            (self.nearest, self.stalled) = (if manners.is_yielding() { f32::MAX } else { left }, 0.0);
            (self.is_stale, self.is_crowded) = (self.is_stale || manners.is_yielding(), false);
        }
        self.is_crowded |= manners.is_blocked() || velocity != wanted;
        self.stalled += now.dt;
        if self.stalled > STALL_SECONDS {
            let is_at_end = is_last && self.is_whole && distance < 3.0 * width && is_level;
            let is_crowded = self.is_crowded;
            if is_at_end && !is_crowded {
                self.pass();
                return Progress::There;
            }
            if self.stalled > MOST_PUSH_SECONDS + STALL_SECONDS || !is_crowded && !now.presses_on_mover(me) {
                // Each failure sends it further along what is in the way.
                let (any, wall) = (any_way(random), me.character.wall.map(|wall| me.to_chart(wall)));
                let along_wall = wall.and_then(|wall| (any - wall * any.dot(wall)).with_y(0.0).try_normalize());
                let way_out =
                    along_wall.unwrap_or(any).with_y(if is_crowded { 0.0 } else { random.between(-3.0, 1.0) });
                self.sidestep = (self.failures > 0).then(|| (way_out, SIDESTEP_SECONDS * self.failures.min(3) as f32));
                self.fail(me.feet + way * distance.min(0.6 * width), me);
            }
        }
        let wish = me.seek(velocity, offset.y);
        Progress::On(Wish { crouch: wish.crouch || step.way == Way::Crouch && !me.swims(), ..wish })
    }
}

/// A level unit direction.
pub(super) fn any_way(random: &mut Random) -> Vec3 {
    Vec3::new(random.between(-1.0, 1.0), 0.0, random.between(-1.0, 1.0)).normalize_or(Vec3::X)
}
