//! The cheapest ways to one goal in a graph.
//!
//! It is Dijkstra's search, backwards from the goal and resumable. Its answers, and the work that it reports, do not
//! depend on earlier queries.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::routes::Link;

/// Links in order of the node that they lead to, and where each node's begin.
#[derive(Clone, Copy)]
pub(super) struct Graph<'a> {
    pub links: &'a [Link],
    pub arriving: &'a [u32],
}

/// Sorts links for a [`Graph`] of so many nodes, and gives its `arriving`.
pub(super) fn index(links: &mut [Link], nodes: usize) -> Vec<u32> {
    links.sort_by_key(|link| link.to);
    (0..=nodes as u32).map(|node| links.partition_point(|link| link.to < node) as u32).collect()
}

/// For a node: the cost to the goal plus one, the link to leave by, and how many nodes had been settled once it was. All
/// are zero until they are known, so that memory which is never reached is never touched.
type Best = [u32; 3];

#[derive(Default)]
pub(super) struct Search {
    goal: u32,
    best: Vec<Best>,
    /// The nodes whose entries are not zero.
    seen: Vec<u32>,
    settled: u32,
    /// A cost in the high half and a node in the low.
    open: BinaryHeap<Reverse<u64>>,
}

impl Search {
    /// Starts a search for a new goal. It must always be given the same graph.
    pub fn restart(&mut self, graph: Graph, goal: u32) {
        let nodes = graph.arriving.len() - 1;
        if self.best.is_empty() {
            (self.best, self.seen) = (vec![[0; 3]; nodes], Vec::with_capacity(nodes));
            self.open.reserve(nodes / 2 + 64);
        }
        self.seen.drain(..).for_each(|node| self.best[node as usize] = [0; 3]);
        self.open.clear();
        (self.goal, self.settled, self.best[goal as usize][0]) = (goal, 0, 1);
        self.seen.push(goal);
        self.open.push(Reverse(1 << 32 | u64::from(goal)));
    }

    /// Searches until `wanted` is settled, or `most` nodes are. Returns whether it is, and how many nodes a fresh
    /// search would have settled by then.
    pub fn reach(&mut self, graph: Graph, wanted: u32, most: u32, shuns: impl Fn(u32, &Link) -> bool) -> (bool, u32) {
        let is_wanted = |best: &[Best]| best.get(wanted as usize).map(|best| best[2]).filter(|&rank| rank > 0);
        while is_wanted(&self.best).is_none()
            && self.settled < most
            && let Some(Reverse(first)) = self.open.pop()
        {
            let (cost, node) = ((first >> 32) as u32, first as u32 as usize);
            if cost > self.best[node][0] {
                continue;
            }
            self.settled += 1;
            self.best[node][2] = self.settled;
            for index in graph.arriving[node]..graph.arriving[node + 1] {
                let link = &graph.links[index as usize];
                let (total, known) = (cost.saturating_add(link.cost), &mut self.best[link.from as usize]);
                if total <= known[0].wrapping_sub(1) && !shuns(index, link) {
                    self.seen.extend((known[0] == 0).then_some(link.from));
                    *known = [total, index, 0];
                    self.open.push(Reverse(u64::from(total) << 32 | u64::from(link.from)));
                }
            }
        }
        is_wanted(&self.best).map_or((false, self.settled), |rank| (true, rank))
    }

    /// The link to leave a settled node by, unless it is the goal.
    pub fn leaving(&self, node: u32) -> Option<u32> {
        let [_, link, rank] = self.best[node as usize];
        (rank > 0 && node != self.goal).then_some(link)
    }
}
