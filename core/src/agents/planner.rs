//! The way from a node to a goal, with a bounded amount of searching in each tick.
//!
//! Searches are cached, but each mind is charged as if none were. So which minds wait depends only on the simulation's
//! state, and the cache need not be saved.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Routes,
    precomputed::{Districts, NO_WAY, Precomputed},
    routes::Link,
    search::Search,
};

/// How many searches of small routes are cached. The least recently used one is replaced.
const KEPT_SEARCHES: usize = 32;
/// Nodes that a tick's searches may settle before no more are begun.
const NODES_PER_TICK: u32 = 3000;
/// How many districts ahead a stage of a long way ends, and the most nodes that are searched for it.
const STAGE: usize = 2;
const MOST_FOR_A_STAGE: u32 = 1 << 16;

/// The goal's node, and the links that the mind has given up on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Request {
    pub goal: u32,
    pub shunned: [Option<u32>; 4],
}

/// What has been searched for in this tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    /// Whether the present mind may not start a search in this tick, so that later ones get a turn.
    pub defers: bool,
    spent: u32,
    /// The last few requests, and the nodes that each has been charged. A crowd with one goal pays once.
    paid: [(Option<Request>, u32); 4],
}

impl Budget {
    fn allows(&self, request: Option<Request>) -> bool {
        (!self.defers && self.spent < NODES_PER_TICK)
            || request.is_some() && self.paid.iter().any(|paid| paid.0 == request)
    }

    fn charge(&mut self, request: Request, nodes: u32) {
        let known = self.paid.iter().position(|paid| paid.0 == Some(request));
        let paid = &mut self.paid[known.unwrap_or(self.spent as usize % 4)];
        let before = known.map_or(0, |_| paid.1);
        *paid = (Some(request), before.max(nodes));
        self.spent += nodes.saturating_sub(before);
    }
}

/// What came of asking for a way.
pub(super) enum Plan {
    /// This many links have been written. They may be only the beginning.
    Links(usize),
    NoRoute,
    /// This tick's budget is spent.
    Later,
}

/// Routes, and the searches under way in them.
pub(crate) struct Planner {
    routes: Arc<Routes>,
    pub budget: Budget,
    /// Cached searches, each with its request and the value of `asked` at its last use.
    kept: Vec<(Request, u64, Search)>,
    asked: u64,
    /// For large routes: among districts, and among nodes.
    coarse: Search,
    fine: Search,
}

impl Planner {
    pub fn new(routes: Arc<Routes>) -> Self {
        let (budget, asked, coarse, fine) = Default::default();
        Self { routes, budget, kept: Vec::with_capacity(KEPT_SEARCHES), asked, coarse, fine }
    }

    pub fn routes(&self) -> &Arc<Routes> {
        &self.routes
    }

    /// Fills `links` with the first links from a node to the goal. The caller keeps `stage` between calls: the goal,
    /// and the intermediate node that is being planned to.
    pub(super) fn plan(
        &mut self,
        from: u32,
        request: Request,
        stage: &mut Option<[u32; 2]>,
        links: &mut [u32],
    ) -> Plan {
        let routes = self.routes.clone();
        if from.max(request.goal) as usize >= routes.nodes.len() {
            return Plan::NoRoute;
        }
        // To give up on one link through a gate is to give up on the gate.
        let gates = request.shunned.map(|link| routes.links.get(link? as usize)?.errand);
        let is_shut = |link: &Link| link.errand.is_some() && gates.contains(&link.errand);
        let shuns = |index: u32, link: &Link| request.shunned.contains(&Some(index)) || is_shut(link);
        let mut follow = |leaving: &dyn Fn(u32) -> Option<u32>| {
            let way = std::iter::successors(leaving(from), |&link| leaving(routes.links[link as usize].to));
            match links.iter_mut().zip(way).map(|(room, link)| *room = link).count() {
                0 => Plan::NoRoute,
                count => Plan::Links(count),
            }
        };
        let target = routes.roam_targets.iter().position(|&target| target == request.goal);
        match (&routes.precomputed, target.filter(|_| request.shunned == [None; 4])) {
            (Precomputed::NextLinks(towards), Some(target)) => {
                follow(&|node| Some(towards[target][node as usize]).filter(|&link| link != NO_WAY))
            }
            (Precomputed::NextLinks(_), None) if self.budget.allows(Some(request)) => {
                let index = self.kept_for(request);
                let search = &mut self.kept[index].2;
                self.budget.charge(request, search.reach(routes.graph(), from, u32::MAX, shuns).1);
                follow(&|node| search.leaving(node))
            }
            (Precomputed::Districts(districts), _) if self.budget.allows(None) => {
                let is_ahead = |&[goal, end]: &[u32; 2]| {
                    goal == request.goal && end != from && (end as usize) < districts.of.len()
                };
                let next = || Some([request.goal, self.end_of_stage(districts, [from, request.goal], is_shut)?]);
                *stage = stage.filter(is_ahead).or_else(next);
                let Some([_, end]) = *stage else { return Plan::NoRoute };
                self.fine.restart(routes.graph(), end);
                self.budget.spent += self.fine.reach(routes.graph(), from, MOST_FOR_A_STAGE, shuns).1;
                follow(&|node| self.fine.leaving(node))
            }
            _ => Plan::Later,
        }
    }

    fn kept_for(&mut self, request: Request) -> usize {
        let index = self.kept.iter().position(|kept| kept.0 == request).unwrap_or_else(|| {
            if self.kept.len() < KEPT_SEARCHES {
                self.kept.push(Default::default());
            }
            let stalest = (0..self.kept.len()).min_by_key(|&index| self.kept[index].1).unwrap_or(0);
            self.kept[stalest].2.restart(self.routes.graph(), request.goal);
            stalest
        });
        self.asked += 1;
        (self.kept[index].0, self.kept[index].1) = (request, self.asked);
        index
    }

    /// The centre of a district a little way on, or the goal if that is as near.
    fn end_of_stage(&mut self, districts: &Districts, ends: [u32; 2], is_shut: impl Fn(&Link) -> bool) -> Option<u32> {
        let (graph, [from, goal]) = (districts.graph(), ends.map(|node| districts.of[node as usize]));
        self.coarse.restart(graph, goal);
        let (is_reached, work) = self.coarse.reach(graph, from, u32::MAX, |_, link| is_shut(link));
        self.budget.spent += work;
        let way = std::iter::successors(Some(from), |&at| Some(graph.links[self.coarse.leaving(at)? as usize].to));
        let end = way.take(STAGE + 1).last().filter(|_| is_reached)?;
        Some(if end == goal { ends[1] } else { districts.centres[end as usize] })
    }
}
