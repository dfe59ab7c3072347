//! Choosing where to go, from a goal and from what is seen.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    Atlases, Budget, Chart, Corner, Crowd, Goal, MindSettings, Neighbour, Reaction, World,
    crowd::{HELD_UP, Manners},
    planning::Errand,
    steering::{Walker, Wish},
    travel::{Journey, Progress, any_way},
};
use crate::{
    bodies::{Character, CharacterSettings, Gravity, Intent},
    collision::{Id, Layers, Query, SolidId, Space, Sweep},
    math::{Bounds, Random, sin_cos, wrap_degrees},
};

/// Degrees a second at which a mind turns its gaze, at the most.
const TURN_SPEED: f32 = 540.0;
/// Seconds between looks at a goal that moves, and between searches for one that had no route while nothing changes.
const REPLAN_SECONDS: f32 = 0.4;
const RETRY_SECONDS: f32 = 5.0;
/// Metres from its way within which a change of the world makes it plan again.
const HEEDED_METRES: f32 = 40.0;
/// Metres that it flees at a time.
const FLEE_METRES: f32 = 30.0;
/// How often it may fail on one journey before it gives up, for now.
const MOST_FAILURES: u32 = 12;

/// What a mind is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    /// It has nowhere to go.
    #[default]
    Idle,
    /// It is on its way, or is planning that.
    Travelling,
    /// It is where it wanted to be, or as near as others have left room for.
    Arrived,
    /// It knows no way there, and looks again when anything changes.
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
    /// Seconds until it chooses a destination again.
    wait: f32,
    /// The point of its patrol that it is bound for.
    stop: usize,
    /// Where it last saw the cause of its reaction, and the seconds for which it still remembers.
    seen: Option<(Vec3, f32)>,
    /// Who that was.
    #[serde(default)]
    noticed: Option<Id>,
    /// The point that it last chose, and where its feet were when that journey ended.
    #[serde(default)]
    chosen: Option<Vec3>,
    #[serde(default)]
    rest: Option<Vec3>,
    #[serde(default)]
    journey: Journey,
    #[serde(default)]
    pub(super) manners: Manners,
}

/// What a mind can know in one tick.
pub(crate) struct Situation<'a> {
    pub id: Id,
    pub body: &'a CharacterSettings,
    pub gravity: Gravity,
    /// All that is solid now, and the world as routes know it.
    pub space: Space<'a>,
    pub world: World<'a>,
    pub crowd: &'a Crowd,
    /// Where a mover is, and whether it has been fired.
    pub mover: &'a dyn Fn(Id) -> Option<(Vec3, bool)>,
    /// A box round the routes that have changed in this tick.
    pub changed: Option<Bounds>,
    /// Whether it teleported in the last tick.
    pub teleported: bool,
    /// A player looks where they like, also while a mind steers.
    pub keeps_gaze: bool,
    pub dt: f32,
}

impl Situation<'_> {
    pub(super) fn is_solid(&self) -> bool {
        self.body.collides_with.meets(Layers::CHARACTER)
    }

    /// Whether what it presses on is a mover or a body, which may yet get out of the way.
    pub(super) fn presses_on_mover(&self, me: &Walker) -> bool {
        let (shape, filter) = (me.character.shape(me.body), self.body.collides_with.without(Layers::CHARACTER).into());
        me.character.wall.is_some_and(|wall| match self.space.sweep(shape, me.character.centre, -wall * 0.05, filter) {
            Sweep::Hit(hit) => {
                hit.layers.meets(Layers::BODY) || matches!(hit.solid, SolidId::Entity(id) if (self.mover)(id).is_some())
            }
            _ => false,
        })
    }
}

impl Mind {
    /// The mind of the character `id`.
    pub(crate) fn new(id: Id, settings: MindSettings) -> Self {
        let random =
            Random::new(Random::new(settings.seed).bits() ^ Random::new(u64::from(id.0)).bits().rotate_left(17));
        let (activity, destination, wait, stop, seen, noticed, chosen, rest, journey, manners) = Default::default();
        Self { settings, activity, random, destination, wait, stop, seen, noticed, chosen, rest, journey, manners }
    }

    /// Forgets its way, since the routes or its settings have changed. It keeps its place in a patrol, and whom it saw.
    pub(crate) fn replan(&mut self, settings: MindSettings) {
        let seen = self.seen.filter(|_| settings.on_sight == self.settings.on_sight);
        let has_arrived = self.activity == Activity::Arrived && settings.goal == self.settings.goal;
        let activity = if has_arrived { Activity::Arrived } else { Activity::Idle };
        let (random, stop, noticed) = (self.random, self.stop, seen.and(self.noticed));
        *self = Self { activity, random, stop, seen, noticed, ..Self::new(Id(0), settings) };
    }

    /// Plans again for another body, and keeps going meanwhile.
    pub(crate) fn retune(&mut self) {
        (self.journey.is_stale, self.wait) = (true, if self.activity == Activity::NoRoute { 0.0 } else { self.wait });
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

    /// The next corners of its way, up to twenty. A long way is planned a stage at a time, so they may end short.
    pub fn path(&self) -> impl Iterator<Item = Corner> {
        self.journey.corners()
    }

    /// Whether it sees, or still remembers seeing, a character that it reacts to.
    pub fn is_alert(&self) -> bool {
        self.seen.is_some()
    }

    /// Who that is.
    pub fn noticed(&self) -> Option<Id> {
        self.noticed
    }

    /// The host's link that it waits at.
    pub fn link(&self) -> Option<Id> {
        self.journey.link()
    }

    pub(crate) fn chart(&self) -> Chart {
        self.journey.chart
    }

    /// Whether its private fields make sense. It may have come from a file.
    pub(crate) fn is_sound(&self) -> bool {
        let points = [self.destination, self.chosen, self.rest, self.seen.map(|seen| seen.0)];
        self.journey.is_sound() && points.into_iter().flatten().all(|point| point.length() < 1.0e9)
    }

    /// The point that it is bound for, or has come to rest for, and whether it has.
    pub(super) fn aim(&self) -> Option<(Vec3, bool)> {
        self.chosen.map(|point| (point, self.activity == Activity::Arrived))
    }

    /// Moves every place that it knows.
    pub(crate) fn shift(&mut self, by: Vec3) {
        let points = [&mut self.destination, &mut self.chosen, &mut self.rest].into_iter().flatten();
        points.chain(self.seen.iter_mut().map(|(at, _)| at)).for_each(|point| *point += by);
        self.journey.shift(by);
        match &mut self.settings.goal {
            Goal::GoTo(point) => *point += by,
            Goal::Patrol(points) => *points = points.iter().map(|&point| point + by).collect(),
            _ => {}
        }
    }

    fn sees(&self, me: &Character, other: &Neighbour, now: &Situation) -> bool {
        let eye = me.eye(now.body);
        let (offset, least) = (other.eye - eye, sin_cos(self.settings.fov / 2.0).1);
        let is_clear = |to: Vec3| now.space.ray(eye, to - eye, Layers::SOLID.into()) == Sweep::Clear;
        offset.length() <= self.settings.sight
            && offset.normalize_or_zero().dot(me.orientation() * me.gaze.forward()) >= least - 1e-6
            && (is_clear(other.eye) || is_clear(other.feet.midpoint(other.eye)))
    }

    fn watch(&mut self, me: &Character, now: &Situation) {
        let (was_alert, mut nearest) = (self.is_alert(), None::<(f32, &Neighbour)>);
        let others = self.settings.on_sight.iter().flat_map(Reaction::others).filter(|&&id| id != now.id);
        for other in others.filter_map(|&id| now.crowd.get(id)) {
            // It does not change its mind for one who is only a little nearer.
            let distance = other.feet.distance(me.centre) * if self.noticed == Some(other.id) { 0.85 } else { 1.0 };
            if nearest.is_none_or(|nearest| distance < nearest.0) && self.sees(me, other, now) {
                nearest = Some((distance, other));
            }
        }
        // It finishes a leap before it forgets, or it would turn back in the air.
        let remembered = self.seen.filter(|&(_, left)| left > now.dt || self.journey.is_leaping());
        let remembered = remembered.map(|(at, left)| (at, (left - now.dt).max(0.0)));
        self.seen = nearest.map(|(_, other)| (other.feet, self.settings.memory)).or(remembered);
        self.noticed = nearest.map(|(_, other)| other.id).or(self.seen.and(self.noticed));
        if was_alert != self.is_alert() {
            (self.destination, self.chosen, self.wait, self.activity) = (None, None, 0.0, Activity::Idle);
        }
    }

    fn flees(&self) -> bool {
        self.is_alert() && matches!(self.settings.on_sight, Some(Reaction::Flee(_)))
    }

    fn roams(&self) -> bool {
        !self.is_alert() && matches!(self.settings.goal, Goal::Roam)
    }

    /// Whether its destination moves, and so must be chosen again and again.
    fn tracks(&self) -> bool {
        self.is_alert() || matches!(self.settings.goal, Goal::Follow(_))
    }

    /// The point to head for now, unless it roams.
    fn choose(&mut self, me: &Walker, now: &Situation) -> Option<Vec3> {
        match (self.seen, &self.settings.goal) {
            (Some((at, _)), _) if self.flees() => {
                let feet = me.character.feet(me.body);
                // One that is cornered bolts any way.
                let (away, is_cornered) =
                    (me.to_chart(feet - at).with_y(0.0), self.destination.is_none() && self.chosen.is_some());
                let way = away.normalize_or(Vec3::X) + any_way(&mut self.random) * if is_cornered { 1.5 } else { 0.0 };
                let keeps_on = self.destination.filter(|&refuge| (refuge - feet).dot(feet - at) > 0.0).and(self.chosen);
                keeps_on.or(Some(self.journey.chart.to_world(me.feet + way.normalize_or(Vec3::X) * FLEE_METRES)))
            }
            (Some((at, _)), _) => Some(at),
            (_, Goal::Stay | Goal::Roam) => None,
            (_, Goal::GoTo(point)) => Some(*point),
            (_, Goal::Patrol(points)) => points.get(self.stop).or(points.first()).copied(),
            (_, Goal::Follow(id)) => now.crowd.get(*id).map(|other| other.feet),
        }
    }

    /// Ends a journey. A patrol moves on even from a point that it could not reach.
    fn end(&mut self, activity: Activity, feet: Vec3) {
        let moves_on = !self.is_alert() && matches!(self.settings.goal, Goal::Roam | Goal::Patrol(_));
        if let (true, Goal::Patrol(points)) = (moves_on, &self.settings.goal) {
            self.stop = self.stop.wrapping_add(1) % points.len().max(1);
        }
        self.wait = match activity {
            Activity::Arrived if moves_on => self.settings.wait,
            Activity::NoRoute if !moves_on => RETRY_SECONDS,
            _ => REPLAN_SECONDS,
        };
        (self.activity, self.destination, self.rest) = (activity, None, Some(feet).filter(|_| !moves_on));
        self.journey.reset();
    }

    /// Looks again at where to go, if it is time to.
    fn reconsider(&mut self, me: &Walker, now: &Situation) {
        let (feet, width) = (me.character.feet(me.body), me.body.width);
        if let Some(changed) = now.changed {
            let corners = self.journey.corners().map(|corner| corner.at).chain([feet]);
            self.journey.is_stale |= Bounds::of(corners).grown(Vec3::splat(HEEDED_METRES)).touches(changed);
            self.wait = if self.activity == Activity::NoRoute { self.wait.min(0.25) } else { self.wait };
        }
        self.wait = (self.wait - now.dt).max(0.0);
        let has_no_route = self.activity == Activity::NoRoute && self.destination.is_none();
        let may_look =
            self.wait == 0.0 || has_no_route && self.tracks() && self.wait < RETRY_SECONDS - 2.0 * REPLAN_SECONDS;
        if !may_look || self.roams() || self.destination.is_some() && !self.tracks() {
            return;
        }
        let Some(point) = self.choose(me, now) else {
            self.chosen = None;
            return self.end(Activity::Idle, feet);
        };
        let is_same =
            self.chosen.is_some_and(|chosen| chosen.distance(point) < 0.5 * width + 0.05 * point.distance(feet));
        let is_in_place = self.rest.is_some_and(|rest| rest.distance(feet) < 3.0 * width);
        if is_same && has_no_route && self.wait > 0.0 {
            return;
        }
        self.wait = REPLAN_SECONDS;
        if !(is_same && (self.destination.is_some() || self.activity == Activity::Arrived && is_in_place)) {
            (self.chosen, self.destination, self.rest) = (Some(point), Some(point), None);
            (self.journey.is_stale, self.journey.stage) = (true, self.journey.stage.filter(|&within| within == 0.0));
        }
    }

    fn steer(&mut self, me: &Walker, now: &Situation) -> Wish {
        self.reconsider(me, now);
        let (body, width, chart) = (now.body, now.body.width, self.journey.chart);
        let Some(destination) = self.destination else { return self.stand(me, now) };
        let (feet, offset) = (me.character.feet(body), chart.to_chart(destination) - me.feet);
        let (activity, pace, near) = match self.settings.goal {
            _ if self.flees() => (Activity::Fleeing, 1.0, 3.0 * width),
            _ if self.is_alert() => (Activity::Chasing, 1.0, self.settings.distance),
            Goal::Follow(_) => (Activity::Travelling, self.settings.pace, self.settings.distance),
            Goal::Roam => (Activity::Travelling, self.settings.pace, 3.0 * width),
            _ => (Activity::Travelling, self.settings.pace, 0.35 * width),
        };
        let is_level = offset.y.abs() < if me.swims() { body.height } else { 0.5 * body.height };
        if me.is_held() && !self.journey.is_committed() {
            let is_open =
                || now.space.ray(me.character.centre, destination - feet, Layers::PLAYER.into()) == Sweep::Clear;
            let (distance, is_held_up) = (offset.xz().length(), self.journey.stalled > HELD_UP[0]);
            let is_there = is_level && distance < near * chart.scale(me.feet) && is_open();
            let may_be_full = now.is_solid() && (is_held_up || is_level && distance < 2.5 * width);
            if is_there || may_be_full && now.crowd.is_full(now.id, me, destination, self.journey.stalled) {
                self.end(Activity::Arrived, feet);
                return self.stand(me, now);
            }
        }
        // One that had no route, or had arrived, says otherwise only once it has a way to go.
        if self.journey.has_steps()
            || self.activity != Activity::NoRoute
                && (self.activity != Activity::Arrived
                    || !self.tracks() && !matches!(self.settings.goal, Goal::GoTo(_)))
        {
            self.activity = if self.journey.is_stuck() { Activity::Stuck } else { activity };
        }
        match self.journey.advance(me, now, pace, (&mut self.manners, &mut self.random)) {
            Progress::On(_)
                if self.journey.failures > if self.roams() { 2 } else { MOST_FAILURES } && !self.journey.is_stuck() =>
            {
                self.end(if self.roams() { Activity::Stuck } else { Activity::NoRoute }, feet);
            }
            Progress::On(wish) => return wish,
            Progress::There if self.journey.is_stale => {}
            Progress::There => self.end(if is_level { Activity::Arrived } else { Activity::NoRoute }, feet),
        }
        Wish::default()
    }

    /// With nowhere to go it still gets out of others' way, and a swimmer treads water.
    fn stand(&mut self, me: &Walker, now: &Situation) -> Wish {
        let aside = self
            .manners
            .adjust(self.journey.footing(me, now), (Vec3::ZERO, 0.0), self.chosen)
            .filter(|&it| it != Vec3::ZERO);
        let jump = me.character.immersion == 3 && me.body.sink_speed > 0.0 && self.activity != Activity::Arrived;
        Wish { jump, ..aside.map_or_else(Wish::default, |velocity| me.seek(velocity, 0.0)) }
    }

    /// Whether it waits for [`Self::plan`].
    pub(crate) fn wants_plan(&self) -> bool {
        if self.destination.is_some() { self.journey.wants_plan() } else { self.wait == 0.0 && self.roams() }
    }

    /// Plans its way, unless the budget runs out first. `spawns` gives any spawn point, and `is_shut` asks of a gate.
    pub(crate) fn plan(
        &mut self,
        (me, body, gravity): (&Character, &CharacterSettings, Gravity),
        (atlases, world, budget): (&mut Atlases, World, &mut Budget),
        spawn: &dyn Fn(&mut Random) -> Option<Vec3>,
        is_shut: &dyn Fn(Id) -> bool,
    ) -> bool {
        let feet = me.feet(body);
        let chart = self.journey.chart.renewed(gravity, body, feet);
        if chart != self.journey.chart {
            self.journey.reset();
            self.journey.chart = chart;
        }
        let (mut navigator, at) = (atlases.navigator(world, (body, chart), Some(budget)), chart.to_chart(feet));
        if self.destination.is_none() {
            let spawn = spawn(&mut self.random).filter(|_| self.random.below(3) == 0);
            self.chosen = Some(spawn.unwrap_or_else(|| chart.to_world(navigator.any_floor(at, &mut self.random))));
            (self.destination, self.activity) = (self.chosen, Activity::Travelling);
        }
        let (is_loose, Journey { stage, shunned, barred, .. }) = (self.roams() || self.flees(), &self.journey);
        let point =
            chart.to_chart(if is_loose { self.destination } else { self.chosen.or(self.destination) }.unwrap_or(feet));
        let Ok(plan) = navigator.plan(&Errand { feet: at, point, is_loose, stage: *stage, shunned, barred, is_shut })
        else {
            return false;
        };
        match plan {
            // It is as near as it can get already, so it has not been anywhere.
            Some(plan) if self.roams() && !self.journey.has_steps() && plan.floor.distance(at) < 3.0 * body.width => {
                self.end(Activity::Travelling, feet);
                self.wait = 0.1;
            }
            Some(plan) => {
                self.journey.follow(&navigator.search.steps, plan.is_whole);
                (self.destination, self.journey.stage) = (Some(chart.to_world(plan.floor)), plan.stage);
            }
            None => self.end(Activity::NoRoute, feet),
        }
        true
    }
}

/// One tick of a mind: turns the character's gaze, and gives the keys that it presses.
pub(crate) fn think(mind: &mut Mind, character: &mut Character, now: &Situation) -> Intent {
    if mind.settings.on_sight.is_some() {
        mind.watch(character, now);
    }
    if now.gravity != Gravity::DOWN || mind.journey.chart != Chart::Level {
        // Its chart is of no use once things fall another way, or it has been taken far off.
        let (chart, feet) = (mind.journey.chart, character.feet(now.body));
        let at = chart.to_chart(feet);
        if !chart.covers(at) || (chart.frame(at) * Vec3::Y).dot(character.up()) < 0.95 {
            mind.journey.reset();
            mind.journey.chart = Chart::of(now.gravity, now.body, feet);
        }
    }
    let me = Walker::new(character, now.body, &mind.journey.chart);
    let wish = mind.steer(&me, now);
    if now.keeps_gaze {
        return me.intent(wish, character.gaze.yaw);
    }
    let followed =
        || if let Goal::Follow(id) = mind.settings.goal { now.crowd.get(id).map(|other| other.feet) } else { None };
    let facing = match mind.destination {
        _ if me.speed() > 0.1 * now.body.speed => me.velocity,
        None => mind
            .seen
            .map(|(at, _)| at)
            .or_else(followed)
            .map_or(wish.way, |at| me.to_chart(at - character.feet(now.body))),
        Some(_) => wish.way,
    };
    let (facing, mut yaw) = (me.to_own(facing), character.gaze.yaw);
    if facing.xz().length_squared() > 0.01 {
        let turn = wrap_degrees(libm::atan2f(-facing.x, -facing.z).to_degrees() - yaw);
        // Easing the last of a turn hides the corners of a path from a camera that follows.
        yaw = wrap_degrees(yaw + (turn * (10.0 * now.dt).min(1.0)).clamp(-TURN_SPEED * now.dt, TURN_SPEED * now.dt));
    }
    let intent = me.intent(wish, yaw);
    (character.gaze.yaw, character.gaze.pitch) = (yaw, 0.0);
    intent
}
