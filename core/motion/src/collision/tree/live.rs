//! A tree that takes, moves and gives up single items, at a cost that grows only with its depth.

use glam::Vec3;

use super::{Octet, Tree};
use crate::{
    collision::partition::{Child, ITEM, area},
    math::Bounds,
};

/// Splits of the root after which the tree is built afresh. Half a million items need fewer, so only an unlucky order
/// of removals gets there.
const MOST_GROWTH: u32 = 12;

/// Its items are numbered from zero, with no gaps.
#[derive(Clone, Debug, Default)]
pub(in crate::collision) struct LiveTree {
    pub tree: Tree,
    /// For each item, its node, and its centre when it was put there. Empty until the first edit after a build.
    homes: Vec<(u32, Vec3)>,
    /// For each node.
    parents: Vec<u32>,
    unused: Vec<u32>,
    growth: u32,
}

impl Octet {
    fn lane_of(&self, child: u32) -> Option<usize> {
        self.children[0].iter().position(|&own| own == child)
    }

    fn filled(&self) -> impl Iterator<Item = Child> + '_ {
        let lanes = (0..8).filter(|&lane| self.children[0][lane] != 0);
        lanes.map(|lane| Child { index: self.children[0][lane], bounds: self.get(lane) })
    }
}

impl LiveTree {
    pub fn rebuild(&mut self, items: impl Iterator<Item = (u32, Bounds)>) {
        self.tree.rebuild(items);
        self.homes.clear();
        self.parents.clear();
        self.unused.clear();
        self.growth = 0;
    }

    /// The box that an item was last given.
    pub fn bounds_of(&mut self, item: u32) -> Bounds {
        self.link();
        let node = self.node(self.homes[item as usize].0);
        node.lane_of(item | ITEM).map_or(Bounds::EMPTY, |lane| node.get(lane))
    }

    /// Adds an item with the next number.
    pub fn push(&mut self, bounds: Bounds) {
        self.link();
        self.homes.push((0, Vec3::ZERO));
        // There are never more nodes than items, so items that only move allocate nothing.
        let count = self.homes.len();
        self.tree.nodes.reserve(count.saturating_sub(self.tree.nodes.len()));
        [&mut self.parents, &mut self.unused].into_iter().for_each(|it| it.reserve(count.saturating_sub(it.len())));
        self.insert(count as u32 - 1, bounds);
    }

    /// Gives an item another box. One that has gone further than its own size gets other neighbours.
    pub fn shift(&mut self, item: u32, bounds: Bounds) {
        self.link();
        let (node, start) = self.homes[item as usize];
        if (bounds.centre() - start).abs().max_element() > bounds.size().max_element() + 1.0 {
            self.take_out(item);
            self.insert(item, bounds);
        } else {
            self.replace(node, item | ITEM, Child { index: item | ITEM, bounds });
        }
    }

    /// Removes an item, and gives its number to the last.
    pub fn swap_remove(&mut self, item: u32) {
        self.link();
        self.take_out(item);
        let last = self.homes.len() as u32 - 1;
        if item != last {
            let bounds = self.bounds_of(last);
            self.homes[item as usize] = self.homes[last as usize];
            self.replace(self.homes[item as usize].0, last | ITEM, Child { index: item | ITEM, bounds });
        }
        self.homes.pop();
    }

    /// Finds each item's node and each node's parent, unless they are known.
    fn link(&mut self) {
        if !self.parents.is_empty() {
            return;
        }
        if self.tree.nodes.is_empty() {
            self.tree.nodes.push(Octet::EMPTY);
        }
        self.parents.resize(self.tree.nodes.len(), 0);
        self.homes.resize(self.tree.items().count(), (0, Vec3::ZERO));
        for (node, octet) in (0..).zip(&self.tree.nodes) {
            for Child { index, bounds } in octet.filled() {
                match index {
                    ITEM.. => self.homes[(index ^ ITEM) as usize] = (node, bounds.centre()),
                    _ => self.parents[index as usize] = node,
                }
            }
        }
    }

    fn node(&self, node: u32) -> &Octet {
        &self.tree.nodes[node as usize]
    }

    /// Goes down through the nodes that it makes grow least.
    fn insert(&mut self, item: u32, bounds: Bounds) {
        let cost = |child: &Child| area(child.bounds.union(bounds)) - 0.999 * area(child.bounds);
        let mut node = 0;
        while let Some(next) = (self.node(node).filled().filter(|child| child.index & ITEM == 0))
            .min_by(|one, other| cost(one).total_cmp(&cost(other)))
        {
            node = next.index;
        }
        self.homes[item as usize].1 = bounds.centre();
        self.adopt(node, Child { index: item | ITEM, bounds });
        if self.growth > MOST_GROWTH {
            let items: Vec<_> = self.tree.items().collect();
            self.rebuild(items.into_iter());
        }
    }

    /// Gives a node one more child. A full one is split in two.
    fn adopt(&mut self, node: u32, child: Child) {
        if self.node(node).lane_of(0).is_some() {
            return self.replace(node, 0, child);
        }
        let mut all = [child; 9];
        all.iter_mut().zip(self.node(node).filled()).for_each(|(place, own)| *place = own);
        let cut = best_cut(&mut all);
        let second = self.new_node();
        let second = self.fill(second, &all[cut..]);
        if node == 0 {
            let first = self.new_node();
            let first = self.fill(first, &all[..cut]);
            self.fill(0, &[first, second]);
            self.growth += 1;
        } else {
            let (first, parent) = (self.fill(node, &all[..cut]), self.parents[node as usize]);
            self.replace(parent, node, first);
            self.adopt(parent, second);
        }
    }

    /// A node that is left with one child gives that its place.
    fn take_out(&mut self, item: u32) {
        let node = self.homes[item as usize].0;
        self.replace(node, item | ITEM, Child { index: 0, bounds: Octet::EMPTY.get(0) });
        let mut left = self.node(node).filled();
        let (first, second) = (left.next(), left.next());
        drop(left);
        if let (Some(only), None, 1..) = (first, second, node) {
            self.replace(self.parents[node as usize], node, only);
            self.tree.nodes[node as usize] = Octet::EMPTY;
            self.unused.push(node);
        }
    }

    /// Puts `new` in the lane of a node's child `old`, and fits the nodes above round it. Child 0 is an empty lane.
    fn replace(&mut self, mut node: u32, mut old: u32, mut new: Child) {
        while let Some(lane) = self.node(node).lane_of(old) {
            if old == new.index && self.node(node).get(lane) == new.bounds {
                break;
            }
            self.seat(node, lane, new);
            if node == 0 {
                break;
            }
            (old, new) = (node, Child { index: node, bounds: self.node(node).bounds() });
            node = self.parents[node as usize];
        }
    }

    fn seat(&mut self, node: u32, lane: usize, Child { index, bounds }: Child) {
        let octet = &mut self.tree.nodes[node as usize];
        octet.children[0][lane] = index;
        octet.set(lane, bounds);
        match index {
            0 => {}
            ITEM.. => self.homes[(index ^ ITEM) as usize].0 = node,
            _ => self.parents[index as usize] = node,
        }
    }

    /// Leaves a node with just these children, and gives it as a child.
    fn fill(&mut self, node: u32, children: &[Child]) -> Child {
        self.tree.nodes[node as usize] = Octet::EMPTY;
        children.iter().enumerate().for_each(|(lane, &child)| self.seat(node, lane, child));
        Child { index: node, bounds: self.node(node).bounds() }
    }

    fn new_node(&mut self) -> u32 {
        self.unused.pop().unwrap_or_else(|| {
            self.tree.nodes.push(Octet::EMPTY);
            self.parents.push(0);
            self.tree.nodes.len() as u32 - 1
        })
    }
}

/// Orders the children so that the two groups of least area, with three or more in each, lie on either side of the result.
fn best_cut(children: &mut [Child; 9]) -> usize {
    let area_of = |group: &[Child]| area(group.iter().fold(Bounds::EMPTY, |all, child| all.union(child.bounds)));
    let (mut best, mut order) = ((f32::INFINITY, 4), *children);
    for axis in 0..3 {
        crate::internal::sort_by(&mut order, |one, other| {
            one.bounds.centre()[axis].total_cmp(&other.bounds.centre()[axis])
        });
        for cut in [4, 5, 3, 6] {
            let cost = area_of(&order[..cut]) + area_of(&order[cut..]);
            if cost < best.0 {
                (best, *children) = ((cost, cut), order);
            }
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    fn depth(tree: &LiveTree, node: u32) -> usize {
        let nodes = tree.node(node).filled().filter(|child| child.index & ITEM == 0);
        1 + nodes.map(|child| depth(tree, child.index)).max().unwrap_or(0)
    }

    #[test]
    fn any_edits_leave_a_shallow_tree_that_finds_what_a_list_does() {
        let (mut random, mut tree, mut list) = (Random::new(1), LiveTree::default(), Vec::new());
        for round in 0..30_000 {
            // The items drift along, as chunks do, and some lie in one place.
            let mut part = |most: usize| random.below(most) as f32;
            let centre = Vec3::new(part(100) + round as f32 / 50.0, part(3), part(100));
            let bounds = Bounds::around(if round % 7 == 0 { Vec3::ZERO } else { centre }, Vec3::splat(part(4)));
            let item = random.below(list.len().max(1));
            match random.below(10) {
                _ if round % 9000 == 8999 => tree.rebuild((0..).zip(list.iter().copied())),
                0..=2 if !list.is_empty() => _ = (tree.swap_remove(item as u32), list.swap_remove(item)),
                3..=5 if !list.is_empty() => {
                    list[item] = if round % 2 == 0 { bounds } else { list[item].shifted(Vec3::X) };
                    tree.shift(item as u32, list[item]);
                }
                _ => _ = (tree.push(bounds), list.push(bounds)),
            }
            if round % 50 == 0 {
                let mut found = Vec::new();
                tree.tree.touching(bounds, |item| found.push(item as usize));
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter((0..list.len()).filter(|&item| list[item].touches(bounds))));
                assert_eq!(tree.tree.bounds(), list.iter().copied().fold(Bounds::EMPTY, Bounds::union));
            }
        }
        assert!(list.len() > 2000 && depth(&tree, 0) <= 10, "{} items, {} deep", list.len(), depth(&tree, 0));
        assert!(tree.tree.nodes.len() <= list.len());
    }
}
