//! Joining nodes to their neighbours, on foot and through water.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::{COMPASS, NONE, Node, SIDE, Stance, TileSurvey};
use crate::{
    agents::{dry_run::DryRun, features::Feature, site::Site},
    collision::Sweep,
    math::sin_cos,
};

/// Whether an edge can be taken from each end, and whether in a straight line.
#[derive(Clone, Copy, PartialEq)]
struct Edge {
    ways: [bool; 2],
    is_straight: bool,
}

const SHUT: Edge = Edge { ways: [false; 2], is_straight: false };
const PLAIN: Edge = Edge { ways: [true; 2], is_straight: true };

impl TileSurvey {
    /// Joins the nodes of a row to one another, and to those of the row before.
    pub(super) fn join_row(&mut self, site: &Site, row: usize) {
        let (sin, cos) = sin_cos(site.body.slope_limit);
        let steepest = (sin / cos).min(3.0);
        let nodes = self.starts[row * SIDE] as usize..self.nodes.len();
        for (index, side) in nodes.clone().flat_map(|index| [(index, 2), (index, 3)]) {
            let is_free = |other: &Node| other.next[side - 2] == NONE;
            let Some((other, edge)) = self.best_edge(site, index, COMPASS[side], steepest, is_free) else { continue };
            for (from, to, side, is_open) in
                [(index, other, side, edge.ways[0]), (other, index, side - 2, edge.ways[1])]
            {
                self.nodes[from].next[side] = if is_open { to as u32 } else { NONE };
                self.nodes[from].plain |= u8::from(edge == PLAIN) << side;
            }
        }
        for index in nodes {
            // A diagonal is needed only where no two steps along the compass lead there.
            for side in [0, 2] {
                let two =
                    |first: usize, second: usize| self.next(index as u32, first).and_then(|it| self.next(it, second));
                if two(side, 3).or(two(3, side)).is_none()
                    && let Some((other, edge)) =
                        self.best_edge(site, index, COMPASS[side] + COMPASS[3], steepest, |_| true)
                {
                    self.add_other([index, other], edge);
                }
            }
            let (node, above) = (self.nodes[index], self.column(usize::from(self.nodes[index].column)));
            let is_over =
                |other: &Node| (0.0..2.5 * site.spacing + site.body.height).contains(&(other.feet.y - node.feet.y));
            let above = above
                .filter(|&other| other != index && self.nodes[other].slope.is_none() && is_over(&self.nodes[other]));
            if node.class.swims()
                && let Some(other) = above.min_by(|&a, &b| self.nodes[a].feet.y.total_cmp(&self.nodes[b].feet.y))
            {
                self.add_other([index, other], edge(site, &node, &self.nodes[other]));
            }
        }
    }

    pub(super) fn next(&self, node: u32, side: usize) -> Option<u32> {
        Some(self.nodes[node as usize].next[side]).filter(|&next| next != NONE)
    }

    fn add_other(&mut self, [one, other]: [usize; 2], edge: Edge) {
        let (one, other) = (one as u32, other as u32);
        self.others.extend(
            [[one, other], [other, one]].into_iter().zip(edge.ways).filter_map(|(it, open)| open.then_some(it)),
        );
    }

    /// The edge to the node that is nearest in height, in the column a step away.
    fn best_edge(
        &self,
        site: &Site,
        index: usize,
        step: IVec2,
        steepest: f32,
        is_free: impl Fn(&Node) -> bool,
    ) -> Option<(usize, Edge)> {
        let node = &self.nodes[index];
        let mut best = (f32::MAX, None);
        for other in self.column(Self::beside(node.column, step)?) {
            let to = &self.nodes[other];
            let rise = (to.feet.y - node.feet.y).abs();
            let most = site.body.step_height + steepest * (to.feet - node.feet).xz().length();
            let is_same_deck =
                node.class.deck.zip(to.class.deck).is_none_or(|(one, other)| one == other || one.0 != other.0);
            // Where a lift stops flush with a floor, a node on either keeps to its own.
            let rank = rise + if node.class.deck == to.class.deck { 0.0 } else { 0.5 * site.body.step_height };
            if rise <= most && rank < best.0 && is_same_deck && is_free(to) {
                best = (rank, Some(other));
            }
        }
        best.1.map(|other| (other, edge(site, node, &self.nodes[other]))).filter(|found| found.1 != SHUT)
    }
}

fn edge(site: &Site, one: &Node, other: &Node) -> Edge {
    let (body, way) = (site.body, other.feet - one.feet);
    let slopes = [one.slope, other.slope].map(|slope| slope.map(|slope| slope.dot(way.xz())));
    let is_smooth = way.y.abs() <= 0.9 * body.step_height
        || slopes.iter().all(|rise| rise.is_some_and(|rise| (way.y - rise).abs() < 0.5 * body.step_height));
    if is_smooth && one.is_clear && other.is_clear {
        return PLAIN;
    }
    let decks = [one, other].map(|node| site.deck(&node.class));
    let deck: Option<&Feature> = decks.into_iter().flatten().max_by_key(|deck| deck.name.1);
    let crouch = one.class.stance == Stance::Crouched || other.class.stance == Stance::Crouched;
    let sweep = |lift: f32| {
        let (stub, centre) = site.stub(crouch, lift);
        site.sweep(deck, stub, one.feet + centre, way, body.collides_with)
    };
    let (swim, afloat) = (one.class.swims() && other.class.swims(), one.slope.is_none() || other.slope.is_none());
    if is_smooth || swim {
        match sweep(0.5 * body.step_height) {
            Sweep::Clear => return PLAIN,
            // A wall that it meets square on, and that is higher than any step.
            Sweep::Hit(hit)
                if hit.normal.dot(way.normalize_or_zero()) < -0.95
                    && sweep(body.step_height + way.y.abs()) != Sweep::Clear =>
            {
                return SHUT;
            }
            _ => {}
        }
    }
    if afloat {
        return SHUT;
    }
    let walk = |from: &Node, to: &Node| {
        let mut dry_run = DryRun::new(site, from.feet, crouch, deck);
        let aside = dry_run.walk_to(to.feet, crouch).ok()?;
        ((dry_run.walker().feet.y - to.feet.y).abs() < (0.6 * body.step_height).max(0.05)).then_some(aside)
    };
    // What can be walked up in a straight line can be walked down.
    let (low, high) = if way.y >= 0.0 { (one, other) } else { (other, one) };
    let up = walk(low, high);
    if up.is_some_and(|aside| aside < 0.1 * site.spacing) {
        return PLAIN;
    }
    let ways = [up.is_some(), walk(high, low).is_some()];
    Edge { ways: if way.y >= 0.0 { ways } else { [ways[1], ways[0]] }, is_straight: false }
}

impl Node {
    pub(super) fn is_tight(&self) -> bool {
        self.is_pushed || self.class.brink || self.class.stance == Stance::Crouched
    }

    pub(super) fn towards(step: IVec2) -> Vec3 {
        super::flat(step.as_vec2()).normalize()
    }
}
