//! Following a route: the next few links, and what to do when one goes wrong.

mod walking;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Planner, Routes, Situation, Way,
    planner::{Plan, Request},
    routes::{Danger, Link},
    steering::{LeapProgress, LeapStatus, Wish, arrive, steer_leap, swims},
    survey::START_ERROR,
};
use crate::{bodies::Character, math::Random};

/// How many links are planned ahead, and how many of those steering looks at.
const BUFFERED_LINKS: usize = 16;
const LOOK_AHEAD: usize = 4;
/// Seconds that it waits for a mover, and that it pushes at a switch or a shut door.
const MOST_WAIT_SECONDS: f32 = 15.0;
const MOST_PUSH_SECONDS: f32 = 4.0;
/// Seconds for which it steps aside after getting stuck.
const SIDESTEP_SECONDS: f32 = 0.35;
/// The part of its speed at which it backs away when stuck near a hazard.
const BACK_OFF_PACE: f32 = 0.2;

/// What a tick of travel came to.
pub(super) enum Progress {
    On(Wish),
    /// It is at the goal's node.
    There,
    /// The goal cannot be reached from here.
    NoRoute,
    /// It is nowhere near any route.
    Lost,
}

/// A journey under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Travel {
    request: Request,
    /// The node that it has last passed. With none, it must find out where it is.
    at: Option<u32>,
    /// The links ahead, the next one first.
    links: [u32; BUFFERED_LINKS],
    count: usize,
    /// Seconds spent on the present link.
    seconds: f32,
    flight: Option<LeapProgress>,
    /// A gated link whose switch it is on its way to, and the last whose switch it has touched.
    errand: Option<u32>,
    ran_errand: Option<u16>,
    /// The last few links that it failed on.
    failed: [Option<u32>; 4],
    /// A way to go for some seconds, to get free.
    sidestep: Option<(Vec3, f32)>,
    /// Whether it was in the way of another since the last node.
    crowded: bool,
    pub failures: u32,
    /// On large routes: a goal, and the node on the way there that it has planned as far as.
    #[serde(default)]
    stage: Option<[u32; 2]>,
}

impl Travel {
    /// Heads for another node, once any leap or ride is over.
    pub fn aim(&mut self, goal: u32) {
        if goal != self.request.goal {
            self.request.goal = goal;
            self.count = self.count.min(1);
        }
    }

    /// Forgets where it is, and all that has gone wrong.
    pub fn reset(&mut self) {
        *self = Self { request: Request { goal: self.request.goal, ..Request::default() }, ..Self::default() };
    }

    pub fn is_leaping(&self) -> bool {
        self.flight.is_some()
    }

    pub fn is_stuck(&self) -> bool {
        self.sidestep.is_some()
    }

    /// The feet at the end of each link that it holds.
    pub fn ahead(&self, routes: &Routes) -> impl Iterator<Item = Vec3> {
        self.held(routes).map(|link| routes.feet(link.to))
    }

    /// Saves are not trusted, so an index that names no link ends the list.
    fn held<'a>(&self, routes: &'a Routes) -> impl Iterator<Item = &'a Link> + Clone + use<'a> {
        self.links.into_iter().take(self.count).map_while(|link| routes.links.get(link as usize))
    }

    fn lose_place(&mut self) {
        (self.at, self.count, self.seconds, self.flight, self.stage) = (None, 0, 0.0, None, None);
    }

    fn pass(&mut self, link: &Link) {
        self.links.rotate_left(1);
        (self.at, self.count, self.seconds, self.flight) = (Some(link.to), self.count - 1, 0.0, None);
        self.crowded = false;
    }

    /// A link that fails twice with nobody in the way is shunned.
    fn fail(&mut self) {
        let link = Some(self.links[0]);
        if !self.crowded {
            let list = if self.failed.contains(&link) { &mut self.request.shunned } else { &mut self.failed };
            list.rotate_right(1);
            list[0] = link;
        }
        (self.failures, self.errand, self.ran_errand) = (self.failures.saturating_add(1), None, None);
        self.lose_place();
    }

    /// One tick, at `pace` of the top speed.
    pub fn advance(
        &mut self,
        planner: &mut Planner,
        me: &Character,
        now: &Situation,
        pace: f32,
        random: &mut Random,
    ) -> Progress {
        let (body, feet) = (now.body, me.feet(now.body));
        if let Some((way, left)) = self.sidestep {
            let (routes, next) = (planner.routes(), feet + way.with_y(0.0) * body.width);
            let is_safe =
                || routes.nearest(next, &now.space).is_none_or(|at| routes.node(at).danger < Danger::NearHazard);
            let goes_on = left > 0.0 && (way.length() < BACK_OFF_PACE * 1.1 || is_safe());
            self.sidestep = goes_on.then_some((way, left - now.dt));
            return Progress::On(Wish { way: way.with_y(0.0), jump: way.y > 0.0, crouch: false });
        }
        let held = me.floor.is_some() || swims(me);
        if self.flight.is_none() && now.teleported {
            self.lose_place();
        }
        if self.at.is_none() {
            // Whoever is wedged between slopes never lands, and must jump.
            self.seconds += now.dt;
            if !held && self.seconds < MOST_PUSH_SECONDS {
                return Progress::On(Wish::default());
            }
            (self.at, self.count, self.seconds) = (planner.routes().nearest(feet, &now.space), 0, 0.0);
            if !held {
                self.sidestep = Some((any_way(random).with_y(1.0), SIDESTEP_SECONDS));
            }
        }
        let is_carried = me.floor.is_some_and(|floor| floor.velocity != Vec3::ZERO);
        let Some(at) = self.at else { return if is_carried { Progress::On(Wish::default()) } else { Progress::Lost } };
        let plan = if self.count < LOOK_AHEAD { self.plan(planner, at) } else { Plan::Links(0) };
        if self.count == 0 && matches!(plan, Plan::Later) {
            return Progress::On(Wish::default());
        }
        if self.count == 0 && matches!(plan, Plan::NoRoute) {
            self.lose_place();
            // A gate whose switch is out of reach may not be the only way.
            let Some(gated) = self.errand.take().filter(|_| self.request.shunned[3].is_none()) else {
                return Progress::NoRoute;
            };
            self.request.shunned.rotate_right(1);
            self.request.shunned[0] = Some(gated);
            return Progress::On(Wish::default());
        }
        let routes = &**planner.routes();
        self.seconds += now.dt;
        if is_carried && self.flight.is_none() {
            self.skip_to_ride(routes);
        }
        let Some(link) = self.held(routes).next() else { return self.finish(routes, me, now) };
        if self.flight.is_none() && self.turn_to_errand(routes, now) {
            return Progress::On(Wish::default());
        }
        let (from, to) = (routes.node(link.from), routes.node(link.to));
        let docked = |dock: Option<u16>| {
            let dock = dock.and_then(|dock| routes.docks.get(usize::from(dock)));
            dock.is_none_or(|dock| {
                (now.position_of)(dock.device)
                    .is_none_or(|at| at.distance(dock.position) < 0.5 * body.step_height + 0.01)
            })
        };
        if link.way == Way::Ride {
            let dock = from.dock.map(|dock| routes.docks[usize::from(dock)]);
            let carried =
                dock.and_then(|dock| Some((now.position_of)(dock.device)? - dock.position)).unwrap_or_default();
            let offset = from.feet + carried - feet;
            if offset.length() > 4.5 * routes.spacing || self.seconds > MOST_WAIT_SECONDS + link.cost as f32 / 1000.0 {
                self.fail();
            } else if docked(to.dock) {
                self.pass(link);
            }
            return Progress::On(arrive(me, body, offset));
        }
        // A carrier is waited for a little way off, where it cannot come down on anyone.
        let boards = |link: &Link| routes.node(link.from).dock.is_none() && !docked(routes.node(link.to).dock);
        let rides_next = self.held(routes).take(LOOK_AHEAD + 2).any(|link| link.way == Way::Ride);
        if self.flight.is_none()
            && from.dock.is_none()
            && !is_carried
            && self.held(routes).take(2).any(boards)
            && (rides_next || self.seconds < MOST_PUSH_SECONDS)
        {
            self.seconds -= now.dt * (1.0 - 1.0 / MOST_WAIT_SECONDS);
            if self.seconds > 1.0 {
                self.fail();
            }
            return Progress::On(arrive(me, body, from.feet - feet));
        }
        let wish = match link.leap {
            Some(leap) => self.leap(routes, link, leap, me, now),
            None => self.walk(routes, link, me, now, pace),
        };
        Progress::On(wish.unwrap_or_else(|| {
            self.sidestep = (link.leap.is_none() || self.crowded).then(|| self.way_aside(routes, link, me, random));
            self.fail();
            Wish::default()
        }))
    }

    /// Where to step, and for how long, after getting stuck. Each failure sends it further along what is in the way.
    fn way_aside(&self, routes: &Routes, link: &Link, me: &Character, random: &mut Random) -> (Vec3, f32) {
        let (from, to) = (routes.node(link.from), routes.node(link.to));
        if from.danger.max(to.danger) >= Danger::NearHazard {
            return ((from.feet - me.centre).with_y(0.0).normalize_or_zero() * BACK_OFF_PACE, SIDESTEP_SECONDS);
        }
        let any = any_way(random);
        let along_wall = me.wall.and_then(|wall| (any - wall * any.dot(wall)).with_y(0.0).try_normalize());
        let way = (along_wall.unwrap_or(any) * 0.7).with_y(random.between(-3.0, 1.0));
        (way, SIDESTEP_SECONDS * (1 + self.failures.min(4)) as f32)
    }

    /// A lift may start as soon as it is boarded, before the spot on it that the ride was planned from is reached.
    fn skip_to_ride(&mut self, routes: &Routes) {
        let steps = self.held(routes).take(LOOK_AHEAD).position(|link| link.way == Way::Ride).unwrap_or(0);
        if self.held(routes).take(steps).all(|link| routes.node(link.to).dock.is_some()) {
            self.held(routes).take(steps).for_each(|link| self.pass(link));
        }
    }

    /// Tops up the links that it holds.
    fn plan(&mut self, planner: &mut Planner, at: u32) -> Plan {
        let routes = planner.routes();
        let errand =
            self.errand.and_then(|link| routes.errands.get(usize::from(routes.links.get(link as usize)?.errand?)));
        let mut request = self.request;
        if let Some(errand) = errand {
            // The way to a switch cannot lead through the gate that it opens.
            (request.goal, request.shunned[3]) = (errand.node, self.errand);
        }
        self.count = self.held(routes).count();
        let last = self.held(routes).last().map_or(at, |link| link.to);
        if last == request.goal {
            return Plan::Links(0);
        }
        let plan = planner.plan(last, request, &mut self.stage, &mut self.links[self.count..]);
        if let Plan::Links(more) = plan {
            self.count += more;
        }
        plan
    }

    /// Sets off for a switch if a link just ahead needs a mover that has not been fired.
    fn turn_to_errand(&mut self, routes: &Routes, now: &Situation) -> bool {
        let Some((index, link)) = self.held(routes).take(3).enumerate().find(|(_, link)| link.errand.is_some()) else {
            return false;
        };
        let errand = &routes.errands[usize::from(link.errand.unwrap_or(0))];
        if self.errand.is_some() || (now.position_of)(errand.device) != Some(errand.rest) {
            return false;
        }
        if self.ran_errand == link.errand {
            // It may only be slow to start; if it has shut again, the link fails in its own time.
            return false;
        }
        (self.errand, self.count, self.seconds) = (Some(self.links[index]), 0, 0.0);
        true
    }

    /// At the end of its links: at the goal, or at a switch.
    fn finish(&mut self, routes: &Routes, me: &Character, now: &Situation) -> Progress {
        let index = self.errand.and_then(|link| routes.links.get(link as usize)?.errand);
        let Some(errand) = index.map(|index| &routes.errands[usize::from(index)]) else {
            self.lose_place();
            return Progress::There;
        };
        if (now.position_of)(errand.device) != Some(errand.rest) || self.seconds > MOST_PUSH_SECONDS {
            (self.errand, self.ran_errand) = (None, index);
            self.lose_place();
        }
        Progress::On(arrive(me, now.body, (errand.switch - me.feet(now.body)).with_y(0.0)))
    }

    /// Comes to rest at the start, as the survey did, and leaps. `None` if it has failed.
    fn leap(&mut self, routes: &Routes, link: &Link, leap: u32, me: &Character, now: &Situation) -> Option<Wish> {
        let (body, start) = (now.body, routes.feet(link.from));
        if self.flight.is_none() {
            let offset = start - me.feet(body);
            let slack = if swims(me) { 6.0 } else { 1.0 + self.seconds };
            let is_still = me.velocity.with_y(0.0).length() < 0.15 * body.speed * slack;
            let is_held = me.floor.is_some() || swims(me);
            if !(is_held && is_still && offset.with_y(0.0).length() < START_ERROR * routes.spacing * slack) {
                self.crowded |= now.is_crowded(me);
                return (self.seconds < MOST_PUSH_SECONDS && offset.length() < 4.0 * routes.spacing)
                    .then(|| arrive(me, body, offset));
            }
        }
        let flight = self.flight.get_or_insert_default();
        match steer_leap((&routes.leaps[leap as usize], flight), (start, Some(routes.feet(link.to))), me, body, now.dt)
        {
            // Far from where it meant to land, it does not run on towards it.
            LeapStatus::On(_)
                if flight.left
                    && me.floor.is_some()
                    && !me.is_thrown()
                    && me.feet(body).distance(routes.feet(link.to)) > 5.0 * routes.spacing =>
            {
                None
            }
            LeapStatus::On(wish) => Some(wish),
            LeapStatus::Landed => {
                self.pass(link);
                Some(Wish::default())
            }
            LeapStatus::Failed => None,
        }
    }
}

/// A level direction, no longer than 1.
pub(super) fn any_way(random: &mut Random) -> Vec3 {
    Vec3::new(random.between(-1.0, 1.0), 0.0, random.between(-1.0, 1.0)).normalize_or(Vec3::X)
}
