//! Paths without a mind.

use std::fmt;

use glam::Vec3;

use super::{Simulation, components::FIRST_FIXTURE, movers};
use crate::{
    agents::{Chart, Graph, Navigator, Path, Way},
    bodies::CharacterSettings,
    math::{MAX_DISTANCE, Random},
    scene::Stage,
};

/// The most charts that one path round a planet passes through.
const MOST_STAGES: usize = 12;

enum Source<'a> {
    Lent(&'a mut Simulation),
    Own(Box<Simulation>),
}

/// Where one kind of body can go, and how. [`Simulation::routes`] and [`Stage::routes`] give it.
///
/// Each question first surveys what it needs, which is then kept. None changes a simulation's state, or what a mind does.
/// A point stands for the floor at, below or just beside it. Gates with a switch count as open.
#[doc(alias("navmesh", "NavigationMesh", "NavigationServer3D", "dtNavMeshQuery"))]
pub struct Routes<'a> {
    source: Source<'a>,
    body: CharacterSettings,
}

impl fmt::Debug for Routes<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Routes for a body {} m wide and {} m high", self.body.width, self.body.height)
    }
}

impl Simulation {
    /// The routes through the world as it is now, for a body with these settings.
    pub fn routes(&mut self, body: &CharacterSettings) -> Routes<'_> {
        if self.sets.obstacles_changed {
            self.index_obstacles();
        }
        self.watch_world();
        Routes { source: Source::Lent(self), body: body.clone() }
    }
}

impl Stage {
    /// The routes through the level and its movers and triggers as they start, for a body with these settings.
    pub fn routes(&self, body: &CharacterSettings) -> Routes<'static> {
        let mut simulation = Box::new(Simulation::bare(self));
        simulation.state.next_id = FIRST_FIXTURE;
        self.fixtures().iter().for_each(|fixture| simulation.spawn_fixture(fixture, FIRST_FIXTURE));
        movers::index(&mut simulation);
        simulation.watch_world();
        Routes { source: Source::Own(simulation), body: body.clone() }
    }
}

impl Routes<'_> {
    /// For the chart at a point. `None` if the point or the body makes no sense.
    fn at(&mut self, point: Vec3) -> Option<Navigator<'_, 'static>> {
        let Simulation { stage, sets, scratch, state, .. } = match &mut self.source {
            Source::Lent(simulation) => &mut **simulation,
            Source::Own(simulation) => &mut **simulation,
        };
        let (cache, chart) =
            (&mut scratch.routes, Chart::of(state.gravity, &self.body, Some(point).filter(|&it| is_near(it))?));
        if cache.atlases.is_overfull() {
            cache.atlases.keep_only(&state.routes);
        }
        let is_sound = cache.atlases.knows(&self.body) || self.body.validate().is_ok();
        is_sound.then(|| cache.atlases.navigator(sets.world(stage, &cache.features), (&self.body, chart), None))
    }

    /// A short way from one point to another, if there is any. It leaps only where walking is much further.
    #[doc(alias("find_path", "map_get_path", "CalculatePath"))]
    pub fn path(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> Option<Path> {
        let (mut path, mut from, to) = (Path::default(), from.into(), Some(to.into()).filter(|&to| is_near(to))?);
        for _ in 0..MOST_STAGES {
            match self.at(from)?.extend(&mut path, from, to)? {
                (_, true) => return Some(path),
                (end, false) => from = end,
            }
        }
        None
    }

    /// Whether there is a way from one point to another.
    pub fn reaches(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.path(from, to).is_some()
    }

    /// The nearest place where the body can stand or swim, within some metres of a point.
    #[doc(alias("map_get_closest_point", "SamplePosition", "findNearestPoly"))]
    pub fn nearest(&mut self, point: impl Into<Vec3>, within: f32) -> Option<Vec3> {
        let point = point.into();
        self.at(point).filter(|_| within >= 0.0)?.nearest(point, within)
    }

    /// A place that can be walked to from a point, within `radius` metres of it on the map. The seed alone decides which.
    #[doc(alias("findRandomPointAroundCircle", "GetRandomReachablePointInRadius"))]
    pub fn random_near(&mut self, point: impl Into<Vec3>, radius: f32, seed: u64) -> Option<Vec3> {
        let point = point.into();
        self.at(point).filter(|_| radius >= 0.0)?.random_near(point, radius.min(MAX_DISTANCE), &mut Random::new(seed))
    }

    /// Lines to draw what can be reached within some metres of a point: the outlines of its regions, and each other
    /// link from its start to its end.
    pub fn links_near(&mut self, point: impl Into<Vec3>, radius: f32) -> Vec<(Vec3, Vec3, Way)> {
        let point = point.into();
        self.at(point).map(|mut navigator| navigator.lines_near(point, radius)).unwrap_or_default()
    }

    /// The nearest of [`Self::links_near`], as far as a tick's surveying gets. Asking again gives more.
    pub(crate) fn links_so_far(&mut self, point: Vec3, radius: f32) -> Vec<(Vec3, Vec3, Way)> {
        self.at(point).map(|navigator| navigator.rationed().lines_near(point, radius)).unwrap_or_default()
    }

    /// All that can be reached from some points.
    pub(crate) fn graph(&mut self, starts: &[Vec3]) -> Graph {
        self.at(starts.first().copied().unwrap_or_default())
            .map(|mut it| it.graph(starts.iter().copied()))
            .unwrap_or_default()
    }

    /// Makes each leap of the graph from `start` again, and tells where the body's centre is in each tick.
    pub(crate) fn replay_leaps(&mut self, start: Vec3, graph: &Graph, visit: impl FnMut(Vec3)) {
        if let Some(navigator) = self.at(start) {
            navigator.replay_leaps(graph, visit);
        }
    }

    /// Up to `count` places round some points for bodies to stand at, of which no two overlap.
    pub(crate) fn standing_room(&mut self, starts: &[Vec3], count: usize, random: &mut Random) -> Vec<Vec3> {
        self.at(starts.first().copied().unwrap_or_default())
            .map(|mut it| it.standing_room(starts, count, random))
            .unwrap_or_default()
    }
}

fn is_near(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(10.0 * MAX_DISTANCE)).all()
}
