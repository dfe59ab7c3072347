//! Keeping bodies that are put in one place out of the solver until there is room. Its work grows with the square of
//! those that overlap, so a pile wells up a few at a time.

use rapier3d::parry::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};

use super::{
    BodyComponents,
    shape::{depth, middle},
};
use crate::{
    bodies::JointState,
    collision::{Id, Layers, Member, Query, Shape, Velocity},
    math::{Bounds, Pose},
};

/// A body waits while its middle is well inside this many others, which two at rest never are. Only those count that are
/// at least half its size.
const MOST_WITHIN: usize = 2;
/// The same for one with a joint, since the parts of a machine may share a hub.
const MOST_WITHIN_JOINTED: usize = 8;
/// It also waits while the bounds of this many touch its own,
const MOST_ROUND: usize = 96;
/// or of this many, counting those that it passes through.
const MOST_PASSED: usize = 1024;
/// Those that wait take turns to look for room, about this many in a tick.
const TRIES: usize = 64;

/// Decides which bodies wait. `is_settled` says whether the solver has one where it is; `turn` counts the calls.
pub(super) fn admit(
    bodies: &mut [BodyComponents],
    joints: &[(Id, JointState, Pose)],
    turn: usize,
    is_settled: impl Fn(&BodyComponents) -> bool,
) {
    let stride = bodies.iter().filter(|entry| entry.body.waiting).count().div_ceil(TRIES).max(1);
    let (mut settled, mut asking, mut queued) = (Vec::new(), Vec::new(), 0);
    for (index, entry) in bodies.iter().enumerate() {
        queued += usize::from(entry.body.waiting);
        if !entry.body.waiting && is_settled(entry) {
            settled.push(index);
        } else if !entry.body.waiting || queued % stride == turn % stride {
            asking.push(index);
        }
    }
    if asking.is_empty() {
        return;
    }
    let bounds: Vec<Bounds> = bodies.iter().map(|entry| entry.collider.bounds_at(*entry.pose)).collect();
    let region = asking.iter().fold(Bounds::EMPTY, |region, &index| region.union(bounds[index]));
    settled.retain(|&index| bounds[index].touches(region));
    let aabb = |index: usize| Aabb::new(bounds[index].min, bounds[index].max);
    let mut tree = Bvh::from_iter(BvhBuildStrategy::Binned, settled.iter().map(|&index| aabb(index)).enumerate());
    let mut jointed: Vec<Id> =
        joints.iter().flat_map(|(_, joint, _)| joint.to.into_iter().chain([joint.body])).collect();
    jointed.sort_unstable();

    for index in asking {
        let (entry, own) = (&bodies[index], aabb(index));
        let most_within = if jointed.binary_search(&entry.id).is_ok() { MOST_WITHIN_JOINTED } else { MOST_WITHIN };
        let others = tree.intersect_aabb(&own).map(|leaf| settled[leaf as usize]);
        let large = others.filter(|&other| 2.0 * bounds[other].size().length() >= bounds[index].size().length());
        let waits = is_crowded(entry, large.map(|other| &bodies[other]), most_within);
        bodies[index].body.waiting = waits;
        if !waits {
            tree.insert(own, settled.len() as u32);
            settled.push(index);
        }
    }
}

/// The answer does not depend on the order of the others.
fn is_crowded<'a>(entry: &BodyComponents, others: impl Iterator<Item = &'a BodyComponents<'a>>, most: usize) -> bool {
    let Some((piece, _)) = entry.collider.solid_pieces(Layers::BODY).next() else { return false };
    let (deep, at) = (depth(piece) / 5.0, entry.pose.to_world(middle(piece)));
    let (mut within, mut round) = (0, 0);
    for (other, passed) in others.zip(1..) {
        if entry.body.collides_with.meets(other.layers) && other.body.collides_with.meets(entry.layers) {
            let solid = Member::new(other.id, Layers::BODY, other.collider.clone(), *other.pose, Velocity::default());
            let overlap = solid.overlap(Shape::POINT, at, Layers::BODY.into());
            (within, round) = (within + usize::from(overlap.is_some_and(|overlap| overlap.depth > deep)), round + 1);
        }
        if within >= most || round >= MOST_ROUND || passed >= MOST_PASSED {
            return true;
        }
    }
    false
}
