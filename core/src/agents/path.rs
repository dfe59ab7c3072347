//! Paths: the regions that a search has passed through, pulled straight.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    Navigator,
    atlas::Atlas,
    dry_run::DryRun,
    features::Dock,
    search::{Ending, Via},
    steering::Leap,
};
use crate::collision::Id;

/// How a link is travelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Way {
    /// On foot, over slopes and steps and through doors.
    Walk,
    /// Crouched.
    Crouch,
    /// Through water.
    Swim,
    /// Off an edge, or down through a one-way floor.
    Drop,
    /// Onto a ledge or over a gap, with any jumps in the air and any dash that it takes.
    Jump,
    /// Up a ladder, out of water, or by a mantle.
    Climb,
    /// By a jump pad.
    Pad,
    /// By a teleporter.
    Teleport,
    /// On a lift or a moving platform.
    Ride,
    /// By a [link](super::Mark::Link) of the host's own.
    Link,
}

/// A point at which a path turns, or changes its way of travelling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Corner {
    /// Where the feet are.
    pub at: Vec3,
    /// How it is reached from the corner before.
    pub way: Way,
}

/// A way from one place to another.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("NavMeshPath", "corridor", "findStraightPath"))]
pub struct Path {
    /// From its start to its end. Between two on foot it is straight on the map and follows the ground.
    pub corners: Vec<Corner>,
    /// Metres on the map, without height.
    pub length: f32,
}

/// What it takes to get to the end of a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Act {
    /// Walking or swimming.
    Go,
    /// The same, once a carrier is at its dock.
    Board(Dock),
    /// Standing on a carrier, from one dock to the next.
    Ride([Dock; 2]),
    Leap(Leap),
    /// Waiting for the host.
    Link(Id),
    /// Pressing towards a switch, until this mover is fired.
    Press(Id),
}

/// A corner, as a mind follows it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    pub to: Vec3,
    pub way: Way,
    pub act: Act,
    /// Whether there is no room to cut the corner.
    pub is_tight: bool,
}

impl Step {
    pub fn new(to: Vec3, way: Way, is_tight: bool) -> Self {
        Self { to, way, act: Act::Go, is_tight }
    }
}

/// A line that a path must cross.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    /// Left and right.
    ends: [Vec3; 2],
    is_tight: bool,
}

/// Adds a walk or a swim. One that goes straight on takes the place of the last.
fn add(steps: &mut Vec<Step>, step: Step) {
    let is_alike = |last: &Step| last.act == Act::Go && last.way == step.way;
    match steps.as_mut_slice() {
        [.., last] if last.to.distance_squared(step.to) < 1e-6 => {}
        [.., before, last]
            if is_alike(last) && step.way != Way::Swim && {
                let [one, next] = [(last.to - before.to).xz(), (step.to - last.to).xz()];
                one.dot(next) > 0.0 && one.perp_dot(next).abs() < 0.004 * (one + next).length()
            } =>
        {
            *last = step;
        }
        _ => steps.push(step),
    }
}

/// Adds the corners of the shortest line on the map from the last step through some openings, the last of which is a
/// point. It is the funnel algorithm.
fn pull_straight(openings: &[Opening], way: Way, steps: &mut Vec<Step>) {
    let Some(mut apex) = steps.last().map(|step| step.to) else { return };
    // The left and right sides of the funnel, each with its opening.
    let (mut sides, mut index): ([Option<(Vec3, usize)>; 2], _) = ([None; 2], 0);
    while let Some(opening) = openings.get(index) {
        let turn = |one: Vec3, other: Vec3| (one - apex).xz().perp_dot((other - apex).xz());
        let mut ends = opening.ends;
        let (across, width) = ((ends[1] - ends[0]).xz(), (ends[1] - ends[0]).xz().length());
        // One that is seen edge on is as good as its nearest point.
        if width > 0.0 && turn(ends[1], ends[0]).abs() < 2e-3 * width {
            ends = [ends[0].lerp(ends[1], ((apex - ends[0]).xz().dot(across) / (width * width)).clamp(0.0, 1.0)); 2];
        }
        let mut corner = None;
        for (side, sign) in [(1, 1.0), (0, -1.0)] {
            let end = ends[side];
            if (end - apex).xz().length_squared() < 1e-5
                || sides[side].is_some_and(|(own, _)| sign * turn(own, end) < 0.0)
            {
                continue;
            }
            corner = sides[1 - side].filter(|&(other, at)| at != index && sign * turn(end, other) < 0.0);
            if corner.is_some() {
                break;
            }
            sides[side] = Some((end, index));
        }
        index += 1;
        if let Some((point, at)) = corner {
            add(steps, Step::new(point, way, openings[at].is_tight));
            (apex, sides, index) = (point, [None; 2], at + 1);
        }
    }
    openings.last().into_iter().for_each(|end| add(steps, Step::new(end.ends[0], way, end.is_tight)));
}

impl Navigator<'_, '_> {
    /// Fills the search's steps with the way to where it ended, the first being its start, and lists the gates on that.
    pub(super) fn trace(&mut self, ending: &Ending) {
        let Atlas { slots, bends, .. } = &mut *self.atlas;
        let (search, slots, features) = (&mut *self.search, &*slots, self.site.world.features);
        let (visits, steps, openings) = (&search.visits, &mut search.steps, &mut search.openings);
        search.chain.clear();
        search
            .chain
            .extend(std::iter::successors(Some(ending.visit), |&at| (at > 0).then(|| visits[at as usize].parent)));
        search.gates.clear();
        openings.clear();
        steps.clear();
        let region_of = |at: u32| {
            let spot = visits[at as usize].spot;
            &slots[spot.slot as usize].tile.regions[spot.region as usize]
        };
        steps.push(Step::new(visits[0].spot.at, region_of(0).class.way(), false));
        // An end may lie between the two sides of a portal, one of which is then not to be crossed.
        let mut last_gap = Vec3::ZERO;
        let finish =
            |openings: &mut Vec<Opening>, steps: &mut Vec<Step>, (at, is_tight): (Vec3, bool), way: Way, gap: Vec3| {
                openings.pop_if(|last| (at - last.ends[0]).xz().dot(gap.xz()) < 0.0);
                openings.push(Opening { ends: [at; 2], is_tight });
                pull_straight(openings, way, steps);
                openings.clear();
            };
        for &at in search.chain.iter().rev().skip(1) {
            let visit = visits[at as usize];
            let (from, to) = (region_of(visit.parent), region_of(at));
            let (way, is_tight) = (from.class.way(), from.is_tight || to.is_tight);
            match visit.via {
                Via::Portal(side, number) => {
                    let slot = visits[visit.parent as usize].spot.slot;
                    let portal = slots[slot as usize].portal(side, number);
                    search.gates.extend(to.class.gate.filter(|&gate| Some(gate) != from.class.gate));
                    let (gap, boards) =
                        (portal.far[0] - portal.near[0], to.class.deck.filter(|&deck| Some(deck) != from.class.deck));
                    let dives = way == Way::Swim && gap.y.abs() > 0.5 * self.site.spacing;
                    if way != to.class.way() || boards.is_some() || dives {
                        finish(openings, steps, (visit.spot.at - gap, is_tight), way, last_gap);
                        let act = boards
                            .and_then(|deck| features.named(deck))
                            .map_or(Act::Go, |deck| Act::Board(deck.dock()));
                        let way = if way == Way::Walk { to.class.way() } else { way };
                        steps.push(Step { act, ..Step::new(visit.spot.at, way, is_tight) });
                        continue;
                    }
                    let is_behind = openings.is_empty()
                        && steps.last().is_some_and(|start| (start.to - portal.near[0]).xz().dot(gap.xz()) > 0.0);
                    openings.extend((side == 4 && !is_behind).then_some(Opening { ends: portal.near, is_tight }));
                    if portal.slides && way != Way::Swim {
                        let bend = *bends.entry((slot, number)).or_insert_with(|| {
                            let mut dry_run = DryRun::new(&self.site, portal.near[0], way == Way::Crouch, None);
                            let aside = dry_run.walk_to(portal.far[0], way == Way::Crouch);
                            aside.is_ok_and(|aside| aside > 0.1 * self.site.spacing).then_some(dry_run.bend)
                        });
                        openings.extend(bend.map(|bend| Opening { ends: [bend; 2], is_tight }));
                    }
                    openings.push(Opening { ends: portal.far, is_tight });
                    last_gap = gap;
                }
                Via::Hop(hop) => {
                    let hop = search.hops[hop as usize];
                    finish(openings, steps, (hop.from, from.is_tight), way, last_gap);
                    search.gates.extend(hop.gate.into_iter().chain(to.class.gate.filter(|_| hop.way != Way::Ride)));
                    steps.push(Step { to: hop.to, way: hop.way, act: hop.act, is_tight: true });
                    if hop.to.distance(visit.spot.at) > 0.3 * self.site.spacing {
                        steps.push(Step::new(visit.spot.at, to.class.way(), true));
                    }
                }
                Via::Start => {}
            }
        }
        let last = region_of(ending.visit);
        finish(openings, steps, (ending.at, last.is_tight), last.class.way(), last_gap);
    }
}
