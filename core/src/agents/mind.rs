//! Choosing where to go, from a goal and from what is seen.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Crowd, Goal, MindSettings, Neighbour, Planner, Reaction, Routes,
    overland::Overland,
    steering::{Wish, arrive, seek, swims},
    travel::{Progress, Travel, any_way},
};
use crate::{
    bodies::{Character, CharacterSettings, Intent},
    collision::{Id, Layers, Query, Space, Sweep},
    math::{Gaze, Random, sin_cos, wrap_degrees},
};

/// Degrees a second at which a mind turns its gaze, at the most.
const TURN_SPEED: f32 = 540.0;
/// Seconds between plans for a goal that moves, or that had no route.
const REPLAN_SECONDS: f32 = 0.5;
/// Seconds that it spends on the last stretch, from a goal's node to the goal itself.
const FINAL_APPROACH_SECONDS: f32 = 1.5;
/// Metres by which routes must bring it nearer to a destination beyond them, or it goes overland at once.
const LEAST_ROUTE_GAIN: f32 = 20.0;
/// Metres that it roams or flees at a time, where the routes have no roam targets.
const WANDER_METRES: f32 = 30.0;

/// What a mind is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    /// It has nowhere to go.
    #[default]
    Idle,
    /// It is on its way.
    Travelling,
    /// It is where it wanted to be.
    Arrived,
    /// It knows no way there, and looks again twice a second.
    NoRoute,
    /// It has made no headway, and is stepping aside to try again.
    Stuck,
    /// It runs after someone.
    Chasing,
    /// It runs from someone.
    Fleeing,
}

/// Steers a character. All its state is here, so a copy goes on exactly as the original would.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    settings: MindSettings,
    activity: Activity,
    random: Random,
    /// The floor that it is bound for.
    destination: Option<Vec3>,
    travel: Travel,
    /// Seconds spent on the last stretch, if it is on that.
    closing: Option<f32>,
    /// Seconds until it chooses a destination again.
    wait: f32,
    /// The point of its patrol that it is bound for.
    stop: usize,
    /// Where it last saw the cause of its reaction, and the seconds for which it still remembers.
    seen: Option<(Vec3, f32)>,
    #[serde(default)]
    leg: Leg,
    #[serde(default)]
    overland: Overland,
}

/// How it is getting to its destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Leg {
    /// The routes lead there.
    #[default]
    Routes,
    /// They lead part of the way.
    Gateway,
    /// It has left them.
    Overland,
}

/// Where another character is.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub feet: Vec3,
    pub eye: Vec3,
}

/// What a mind can know in one tick.
pub(crate) struct Situation<'a> {
    pub id: Id,
    pub body: &'a CharacterSettings,
    pub space: Space<'a>,
    pub crowd: &'a Crowd,
    /// Where a device is, by its index among the stage's fixtures.
    pub position_of: &'a dyn Fn(u32) -> Option<Vec3>,
    /// The characters that it follows and that it reacts to.
    pub followed: Option<Sighting>,
    pub watched: Option<Sighting>,
    /// Whether it teleported in the last tick.
    pub teleported: bool,
    pub presses_on_mover: bool,
    /// A player looks where they like, also while a mind steers.
    pub keeps_gaze: bool,
    /// Whether there are chunks, or a host's own ground, which no survey covers.
    pub has_more_ground: bool,
    pub dt: f32,
}

impl Situation<'_> {
    pub(super) fn is_solid(&self) -> bool {
        self.body.collides_with.meets(Layers::CHARACTER)
    }

    /// Whether another character is right in front of it.
    pub(super) fn is_crowded(&self, me: &Character) -> bool {
        let (feet, velocity) = (me.feet(self.body), Gaze { pitch: 0.0, ..me.gaze }.forward());
        let me = Neighbour { id: self.id, feet, velocity, width: self.body.width };
        self.is_solid() && self.crowd.way_round(&me, self.body.height, 0.0).is_some()
    }
}

impl Mind {
    /// The mind of the character `id`.
    pub(crate) fn new(id: Id, settings: MindSettings) -> Self {
        let random =
            Random::new(Random::new(settings.seed).bits() ^ Random::new(u64::from(id.0)).bits().rotate_left(17));
        let (activity, destination, travel, closing, wait, stop, seen, leg, overland) = Default::default();
        Self { settings, activity, random, destination, travel, closing, wait, stop, seen, leg, overland }
    }

    /// Forgets its way, since the routes or its settings have changed. It keeps its place in a patrol, and whom it saw.
    pub(crate) fn replan(&mut self, settings: MindSettings) {
        let seen = self.seen.filter(|_| settings.on_sight == self.settings.on_sight);
        let has_arrived = self.activity == Activity::Arrived && settings.goal == self.settings.goal;
        let activity = if has_arrived { Activity::Arrived } else { Activity::Idle };
        *self = Self { activity, random: self.random, stop: self.stop, seen, ..Self::new(Id(0), settings) };
    }

    /// What it was told.
    pub fn settings(&self) -> &MindSettings {
        &self.settings
    }

    /// What it is doing.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Where its feet are bound for.
    pub fn destination(&self) -> Option<Vec3> {
        self.destination
    }

    /// Whether it sees, or still remembers seeing, the character that it reacts to.
    pub fn is_alert(&self) -> bool {
        self.seen.is_some()
    }

    /// Moves every place that it knows.
    pub(crate) fn shift(&mut self, by: Vec3) {
        self.destination.iter_mut().chain(self.seen.iter_mut().map(|(at, _)| at)).for_each(|point| *point += by);
        match &mut self.settings.goal {
            Goal::GoTo(point) => *point += by,
            Goal::Patrol(points) => *points = points.iter().map(|&point| point + by).collect(),
            _ => {}
        }
    }

    /// The next few points of its way.
    pub(crate) fn ahead(&self, routes: &Routes) -> impl Iterator<Item = Vec3> {
        self.travel.ahead(routes)
    }

    /// The characters that it follows and that it reacts to.
    pub(crate) fn others(&self) -> [Option<Id>; 2] {
        let followed = if let Goal::Follow(id) = self.settings.goal { Some(id) } else { None };
        [followed, self.settings.on_sight.as_ref().map(|&(Reaction::Chase(id) | Reaction::Flee(id))| id)]
    }

    fn sees(&self, me: &Character, other: Sighting, now: &Situation) -> bool {
        let eye = me.eye(now.body);
        let (offset, least) = (other.eye - eye, sin_cos(self.settings.fov / 2.0).1);
        let is_clear = |to: Vec3| now.space.ray(eye, to - eye, Layers::SOLID.into()) == Sweep::Clear;
        offset.length() <= self.settings.sight
            && offset.normalize_or_zero().dot(me.gaze.forward()) >= least - 1e-6
            && (is_clear(other.eye) || is_clear(other.feet.midpoint(other.eye)))
    }

    fn watch(&mut self, me: &Character, now: &Situation) {
        let was_alert = self.is_alert();
        self.seen = match now.watched {
            Some(other) if self.sees(me, other, now) => Some((other.feet, self.settings.memory)),
            _ => self.seen.map(|(at, left)| (at, left - now.dt)).filter(|&(_, left)| left > 0.0),
        };
        if was_alert != self.is_alert() {
            (self.destination, self.wait, self.closing, self.activity) = (None, 0.0, None, Activity::Idle);
        }
    }

    /// The point to head for now.
    fn choose(&mut self, routes: &Routes, feet: Vec3, now: &Situation) -> Option<Vec3> {
        let roam_targets = || routes.roam_targets.iter().map(|&target| routes.feet(target));
        // The floor is looked for below the point.
        let wander = |way: Vec3| {
            now.has_more_ground.then(|| feet + (way.with_y(0.0).normalize_or(Vec3::X) + Vec3::Y) * WANDER_METRES)
        };
        let any_roam_target = |random: &mut Random| {
            roam_targets().nth(random.below(routes.roam_targets.len())).or_else(|| wander(any_way(random)))
        };
        match (self.seen, &self.settings.on_sight, &self.settings.goal) {
            (Some((at, _)), Some(Reaction::Chase(_)), _) => Some(at),
            (Some(_), Some(Reaction::Flee(_)), _) if self.activity == Activity::NoRoute => {
                any_roam_target(&mut self.random)
            }
            (Some((at, _)), Some(Reaction::Flee(_)), _) => {
                // The best refuge is far from the other, and not past them.
                let worth = |target: &Vec3| target.distance(at) - 0.8 * target.distance(feet);
                roam_targets().max_by(|a, b| worth(a).total_cmp(&worth(b))).or_else(|| wander(feet - at))
            }
            (.., Goal::Stay) => None,
            (.., Goal::GoTo(point)) => Some(*point),
            (.., Goal::Patrol(points)) => points.get(self.stop).or(points.first()).copied(),
            (.., Goal::Roam) => any_roam_target(&mut self.random),
            (.., Goal::Follow(_)) => now.followed.map(|other| other.feet),
        }
    }

    /// Whether its destination moves, and so must be chosen again and again.
    fn tracks(&self) -> bool {
        self.is_alert() || matches!(self.settings.goal, Goal::Follow(_))
    }

    /// Ends a journey. A patrol moves on even from a point that it could not reach.
    fn end(&mut self, activity: Activity) {
        let moves_on = !self.is_alert() && matches!(self.settings.goal, Goal::Roam | Goal::Patrol(_));
        if let (true, Goal::Patrol(points)) = (moves_on, &self.settings.goal) {
            self.stop = self.stop.wrapping_add(1) % points.len().max(1);
        }
        self.wait = if moves_on && activity == Activity::Arrived { self.settings.wait } else { REPLAN_SECONDS };
        (self.activity, self.destination, self.closing) = (activity, None, None);
        (self.leg, self.overland) = Default::default();
        self.travel.reset();
    }

    fn steer(&mut self, planner: &mut Planner, me: &Character, now: &Situation) -> Wish {
        let (body, feet, spacing) = (now.body, me.feet(now.body), planner.routes().spacing);
        self.wait = (self.wait - now.dt).max(0.0);
        if self.wait == 0.0 && (self.destination.is_none() || self.tracks()) {
            let routes = planner.routes();
            let Some(point) = self.choose(routes, feet, now) else {
                self.end(Activity::Idle);
                return Wish::default();
            };
            let floor = routes.floor_below(point, &now.space);
            let stays = self.activity == Activity::Arrived && matches!(self.settings.goal, Goal::GoTo(_));
            if stays && !self.is_alert() && floor.distance(feet) < 2.0 * spacing {
                self.wait = REPLAN_SECONDS;
                return Wish::default();
            }
            match routes.nearest(floor, &now.space) {
                Some(node) => {
                    self.leg = Leg::Routes;
                    self.travel.aim(node);
                }
                None if now.has_more_ground || !routes.complete => self.aim_beyond(routes, feet, floor),
                // Someone who is out of reach for the moment is looked for where they last were.
                None if self.destination.is_some() => return self.pursue(planner, me, now),
                None => {
                    self.end(Activity::NoRoute);
                    return Wish::default();
                }
            }
            (self.destination, self.wait) = (Some(floor), REPLAN_SECONDS);
            self.closing = self.closing.filter(|_| floor.distance(feet) < 2.0 * spacing);
        }
        if self.destination.is_none() {
            // An idle swimmer treads water.
            return Wish {
                jump: me.immersion == 3 && body.sink_speed > 0.0 && self.activity != Activity::Arrived,
                ..Wish::default()
            };
        }
        self.pursue(planner, me, now)
    }

    /// Sets off for a destination that the routes do not reach.
    fn aim_beyond(&mut self, routes: &Routes, feet: Vec3, destination: Vec3) {
        let helps =
            |&node: &u32| routes.feet(node).distance(destination) + LEAST_ROUTE_GAIN < feet.distance(destination);
        let gateway = if self.leg == Leg::Overland { None } else { routes.gateway(destination).filter(helps) };
        self.leg = gateway.map_or(Leg::Overland, |_| Leg::Gateway);
        gateway.into_iter().for_each(|node| self.travel.aim(node));
    }

    /// One tick off the routes.
    fn cross(&mut self, routes: &Routes, me: &Character, now: &Situation, pace: f32) -> Wish {
        let offset = self.destination.map_or(Vec3::ZERO, |destination| destination - me.feet(now.body));
        if offset.with_y(0.0).length() < routes.spacing {
            // Its ground may not have been there when it was chosen.
            self.destination = self.destination.map(|destination| routes.floor_below(destination, &now.space));
            self.closing = Some(0.0);
            return Wish::default();
        }
        self.overland.advance(me, now, offset, now.body.speed * pace, &mut self.random).unwrap_or_else(|| {
            self.end(Activity::NoRoute);
            Wish::default()
        })
    }

    fn pursue(&mut self, planner: &mut Planner, me: &Character, now: &Situation) -> Wish {
        let (body, feet, spacing) = (now.body, me.feet(now.body), planner.routes().spacing);
        let offset = self.destination.unwrap_or(feet) - feet;
        let (activity, pace, near) = match (self.seen, &self.settings.on_sight, &self.settings.goal) {
            (Some(_), Some(Reaction::Chase(_)), _) => (Activity::Chasing, 1.0, self.settings.distance),
            (Some(_), Some(Reaction::Flee(_)), _) => (Activity::Fleeing, 1.0, 2.0 * spacing),
            (.., Goal::Follow(_)) => (Activity::Travelling, self.settings.pace, self.settings.distance),
            (.., Goal::Roam) => (Activity::Travelling, self.settings.pace, 2.0 * spacing),
            _ => (Activity::Travelling, self.settings.pace, 0.25 * spacing),
        };
        let is_level = offset.y.abs() < if swims(me) { body.height } else { 0.5 * body.height };
        let is_open = || now.space.ray(me.centre, offset, Layers::PLAYER.into()) == Sweep::Clear;
        let is_held = (me.floor.is_some() || swims(me)) && !self.travel.is_leaping();
        let is_there = is_level && is_held && offset.with_y(0.0).length() < near && is_open();
        if is_there || self.closing.is_some_and(|seconds| seconds > FINAL_APPROACH_SECONDS) {
            let got_near = is_there || offset.length() < 2.0 * spacing;
            self.end(if got_near { Activity::Arrived } else { Activity::NoRoute });
            return Wish::default();
        }
        self.activity = activity;
        if let Some(seconds) = &mut self.closing {
            *seconds += now.dt;
            return arrive(me, body, offset.clamp_length_max(0.2 * body.speed * pace));
        }
        if self.leg == Leg::Overland {
            return self.cross(planner.routes(), me, now, pace);
        }
        let is_whole = planner.routes().complete;
        match self.travel.advance(planner, me, now, pace, &mut self.random) {
            Progress::There | Progress::NoRoute | Progress::Lost if self.leg == Leg::Gateway => {
                self.leg = Leg::Overland
            }
            Progress::NoRoute if !is_whole => self.leg = Leg::Overland,
            Progress::Lost if now.has_more_ground || !is_whole => return self.cross(planner.routes(), me, now, pace),
            Progress::On(_) if self.travel.failures > 1 && self.settings.goal == Goal::Roam && !self.is_alert() => {
                self.end(Activity::Stuck);
                self.wait = 0.0;
            }
            Progress::On(wish) => {
                self.activity = if self.travel.is_stuck() { Activity::Stuck } else { activity };
                return wish;
            }
            Progress::There => self.closing = Some(0.0),
            Progress::NoRoute => self.end(Activity::NoRoute),
            // Off the routes, all that it can do is make for the destination until it meets one.
            Progress::Lost => {
                let way = if me.wall.is_some() { any_way(&mut self.random) } else { offset };
                self.activity = Activity::NoRoute;
                let ahead = me.centre + way.with_y(0.0).normalize_or_zero() * body.width;
                let below =
                    now.space.ray(ahead, Vec3::NEG_Y * 4.0 * body.height, (Layers::PLAYER | Layers::WATER).into());
                let way = if below == Sweep::Clear { Vec3::ZERO } else { way };
                return seek(me, body, way, 0.5 * body.speed * pace);
            }
        }
        Wish::default()
    }
}

/// One tick of a mind: turns the character's gaze, and gives the keys that it presses.
pub(crate) fn think(mind: &mut Mind, planner: &mut Planner, me: &mut Character, now: &Situation) -> Intent {
    mind.watch(me, now);
    let wish = mind.steer(planner, me, now);
    if now.keeps_gaze {
        return wish.intent(me.gaze.yaw);
    }
    let feet = me.feet(now.body);
    let is_moving = me.velocity.with_y(0.0).length() > 0.1 * now.body.speed;
    let company = mind.seen.map(|(at, _)| at).or(now.followed.map(|other| other.feet));
    let facing = match company {
        _ if is_moving => me.velocity,
        Some(at) if mind.destination.is_none() => at - feet,
        _ => wish.way,
    };
    if facing.with_y(0.0).length_squared() > 0.01 {
        let turn = wrap_degrees(Gaze::along(facing.with_y(0.0)).yaw - me.gaze.yaw);
        // Easing the last of a turn hides the corners of the lattice from a camera that follows.
        let turn = (turn * (10.0 * now.dt).min(1.0)).clamp(-TURN_SPEED * now.dt, TURN_SPEED * now.dt);
        me.gaze.yaw = wrap_degrees(me.gaze.yaw + turn);
    }
    me.gaze.pitch = 0.0;
    wish.intent(me.gaze.yaw)
}
