//! What a survey works out beforehand, so that no search in a tick is long.

use std::collections::BTreeMap;

use super::{
    Routes,
    routes::Link,
    search::{self, Graph, Search},
};

/// The most nodes in routes that are searched whole.
const MOST_SEARCHED: usize = 12_000;
/// Columns along the side of the square that a district lies in.
const DISTRICT: i32 = 12;
/// In place of a link: there is no way.
pub(super) const NO_WAY: u32 = u32::MAX;

#[derive(Debug, PartialEq)]
pub(super) enum Precomputed {
    /// For small routes: for each roam target, the link that leads towards it from each node.
    NextLinks(Vec<Vec<u32>>),
    /// For large ones, which are searched a few districts at a time.
    Districts(Districts),
}

/// A coarse graph. Within a district, each node leads to every other.
#[derive(Debug, PartialEq)]
pub(super) struct Districts {
    /// Each node's district.
    pub of: Vec<u32>,
    /// Each district's roomiest node near its middle.
    pub centres: Vec<u32>,
    links: Vec<Link>,
    arriving: Vec<u32>,
}

impl Precomputed {
    pub fn of(routes: &Routes) -> Self {
        if routes.nodes.len() > MOST_SEARCHED {
            return Self::Districts(Districts::of(routes));
        }
        let mut search = Search::default();
        let towards = |&target: &u32| {
            search.restart(routes.graph(), target);
            search.reach(routes.graph(), u32::MAX, u32::MAX, |_, _| false);
            (0..routes.nodes.len() as u32).map(|node| search.leaving(node).unwrap_or(NO_WAY)).collect()
        };
        Self::NextLinks(routes.roam_targets.iter().map(towards).collect())
    }
}

impl Districts {
    fn of(routes: &Routes) -> Self {
        let of = divide(routes);
        let mut sums = vec![(glam::DVec3::ZERO, 0.0); of.iter().max().map_or(0, |&last| last as usize + 1)];
        for (node, &district) in routes.nodes.iter().zip(&of) {
            let (sum, count) = &mut sums[district as usize];
            (*sum, *count) = (*sum + node.feet.as_dvec3(), *count + 1.0);
        }
        let mut centres = vec![None; sums.len()];
        for (index, (node, &district)) in (0..).zip(routes.nodes.iter().zip(&of)) {
            let ((sum, count), best) = (sums[district as usize], &mut centres[district as usize]);
            let rank = (node.dock.is_some(), node.danger, node.feet.as_dvec3().distance(sum / count).to_bits(), index);
            *best = Some(best.map_or(rank, |best| rank.min(best)));
        }
        let centres: Vec<u32> = centres.into_iter().flatten().map(|(.., index)| index).collect();

        let mut cheapest = BTreeMap::new();
        for link in routes.links.iter().filter(|link| of[link.from as usize] != of[link.to as usize]) {
            let [from, to] = [link.from, link.to].map(|node| of[node as usize]);
            let within = |node, district: u32| routes.feet(node).distance(routes.feet(centres[district as usize]));
            let walks = 1000.0 * (within(link.from, from) + within(link.to, to)) / routes.body.speed;
            let coarse = Link { from, to, cost: link.cost + walks.min(1.0e6) as u32, ..*link };
            let known = cheapest.entry((from, to, link.errand)).or_insert(coarse);
            known.cost = known.cost.min(coarse.cost);
        }
        let mut links: Vec<Link> = cheapest.into_values().collect();
        Self { arriving: search::index(&mut links, centres.len()), of, centres, links }
    }

    pub fn graph(&self) -> Graph<'_> {
        Graph { links: &self.links, arriving: &self.arriving }
    }
}

/// Numbers the groups of nodes, within one square, that plain links join both ways.
fn divide(routes: &Routes) -> Vec<u32> {
    let square = |node| routes.column_of(routes.feet(node)).map(|part| part.div_euclid(DISTRICT));
    let squares: Vec<[i32; 2]> = (0..routes.nodes.len() as u32).map(square).collect();
    let plain = |node: u32| {
        let arriving = routes.arriving_at(node).map(|link| &routes.links[link as usize]);
        arriving.filter(|link| link.errand.is_none() && link.leap.is_none()).map(|link| link.from)
    };
    let (mut of, mut count, mut open) = (vec![u32::MAX; squares.len()], 0, Vec::new());
    for first in 0..squares.len() {
        if of[first] != u32::MAX {
            continue;
        }
        of[first] = count;
        open.push(first as u32);
        while let Some(node) = open.pop() {
            for other in plain(node) {
                let is_free = of[other as usize] == u32::MAX && squares[other as usize] == squares[first];
                if is_free && plain(other).any(|back| back == node) {
                    of[other as usize] = count;
                    open.push(other);
                }
            }
        }
        count += 1;
    }
    of
}
