//! The cheapest way from a node to a goal.
//!
//! A search spreads backwards from the goal, only as far as it has been asked to, and is kept for whoever asks next.
//! Its answers do not depend on what was asked before, so it is no part of a simulation's state.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Routes, survey::HAUNTS};

/// How many searches are kept besides those for the haunts. The one that has gone longest unasked is reused.
const SPARE_SEARCHES: usize = 32;
const UNREACHED: u32 = u32::MAX;

/// Where to, and the links that the asker has given up on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Request {
    pub goal: u32,
    pub shunned: [Option<u32>; 4],
}

#[derive(Default)]
struct Search {
    request: Request,
    asked: u64,
    /// For each node, the cost from it to the goal and the link to leave by.
    best: Vec<(u32, u32)>,
    /// A cost in the high half and a node in the low.
    open: BinaryHeap<Reverse<u64>>,
}

/// Routes, and the searches under way in them.
pub(crate) struct Planner {
    routes: Arc<Routes>,
    searches: Vec<Search>,
    asked: u64,
}

impl Planner {
    pub fn new(routes: Arc<Routes>) -> Self {
        Self { routes, searches: Vec::with_capacity(HAUNTS + SPARE_SEARCHES), asked: 0 }
    }

    pub fn routes(&self) -> &Arc<Routes> {
        &self.routes
    }

    /// The links from a node to the goal, if it can be reached.
    pub(super) fn path(&mut self, from: u32, request: Request) -> Option<impl Iterator<Item = u32>> {
        let routes = &*self.routes;
        if from.max(request.goal) as usize >= routes.nodes.len() {
            return None;
        }
        let index = self.searches.iter().position(|search| search.request == request).unwrap_or_else(|| {
            if self.searches.len() < HAUNTS + SPARE_SEARCHES {
                self.searches.push(Search::default());
            }
            let stalest = (0..self.searches.len()).min_by_key(|&index| self.searches[index].asked).unwrap_or(0);
            self.searches[stalest].restart(routes, request);
            stalest
        });
        self.asked += 1;
        let search = &mut self.searches[index];
        search.asked = self.asked;
        search.reach(routes, from);
        let best = &search.best;
        let leaving = move |node: u32| Some(best[node as usize].1).filter(|_| node != request.goal);
        (best[from as usize].0 != UNREACHED)
            .then(|| std::iter::successors(leaving(from), move |&link| leaving(routes.links[link as usize].to)))
    }
}

impl Search {
    fn restart(&mut self, routes: &Routes, request: Request) {
        self.request = request;
        self.best.clear();
        self.best.resize(routes.nodes.len(), (UNREACHED, 0));
        self.best[request.goal as usize].0 = 0;
        self.open.clear();
        self.open.reserve(routes.nodes.len() / 2 + 64);
        self.open.push(Reverse(u64::from(request.goal)));
    }

    /// Goes on until nothing cheaper can be found for a node.
    fn reach(&mut self, routes: &Routes, wanted: u32) {
        // To give up on one link through a gate is to give up on the gate.
        let gates = self.request.shunned.map(|link| routes.links.get(link? as usize)?.errand);
        let shuns_any = self.request.shunned != [None; 4];
        while let Some(&Reverse(first)) = self.open.peek() {
            let (cost, node) = ((first >> 32) as u32, first as u32);
            if cost >= self.best[wanted as usize].0 {
                return;
            }
            self.open.pop();
            if cost > self.best[node as usize].0 {
                continue;
            }
            for index in routes.arriving_at(node) {
                let link = &routes.links[index as usize];
                let total = cost.saturating_add(link.cost);
                let is_shunned = || {
                    self.request.shunned.contains(&Some(index)) || link.errand.is_some() && gates.contains(&link.errand)
                };
                if total < self.best[link.from as usize].0 && !(shuns_any && is_shunned()) {
                    self.best[link.from as usize] = (total, index);
                    self.open.push(Reverse(u64::from(total) << 32 | u64::from(link.from)));
                }
            }
        }
    }
}
