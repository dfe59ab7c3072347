//! Jointed bodies under a patch. A joint that is not where its bodies are would tear them there, so those start afresh.

use std::collections::{BTreeMap, BTreeSet};

use hecs::World;

use super::description::{Description, Part};
use crate::{
    bodies::{JointState, RigidBody},
    collision::{Id, Velocity},
    math::Pose,
    simulation::Simulation,
};

/// Metres, or parts of a quaternion, by which a move of the origin may have rounded a joint's place.
const ROUNDING: f32 = 0.01;

/// The scene's joints, and the bodies that must go back to where it puts them.
pub(super) struct Assemblies {
    /// For each body, what it is joined to.
    joined: BTreeMap<Id, Vec<Id>>,
    disturbed: Vec<Id>,
    /// Of everything, as the scene starts.
    poses: BTreeMap<Id, Pose>,
}

impl Assemblies {
    /// `fresh` has the ids of `state`, which has not been patched yet.
    pub fn disturbed(state: &Simulation, fresh: &World, scenes: [&Description; 2]) -> Self {
        let [old, new] = scenes.map(Description::by_id);
        let is_removed = |id: Id| old.contains_key(&id) && state.entity(id).is_none();
        let is_moved = |id: Id| {
            let [was, now] = [&old, &new].map(|scene| match &scene.get(&id)?.part {
                Part::Body(body) => Some((body.at, [body.yaw, body.pitch, body.roll])),
                _ => None,
            });
            was != now
        };
        let is_near = |one: Pose, other: Pose| {
            one.position.abs_diff_eq(other.position, ROUNDING) && one.rotation.abs_diff_eq(other.rotation, ROUNDING)
        };
        let (mut joined, mut disturbed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (&id, joint, &place) in &mut fresh.query::<(&Id, &JointState, &Pose)>() {
            let ends = [joint.body].into_iter().chain(joint.to);
            if ends.clone().chain([id]).any(is_removed) {
                continue;
            }
            joined.entry(joint.body).or_default().extend(joint.to);
            joint.to.into_iter().for_each(|to| joined.entry(to).or_default().push(joint.body));
            let is_same = state.get::<JointState>(id).zip(state.get(id)).is_some_and(|(saved, at)| {
                (saved.kind, saved.body, saved.to) == (joint.kind, joint.body, joint.to)
                    && is_near(at, place)
                    && saved.frames.into_iter().zip(joint.frames).all(|(was, now)| is_near(was, now))
            });
            disturbed.extend((!is_same || ends.into_iter().any(is_moved)).then_some(joint.body));
        }
        disturbed.sort_unstable();
        Self { joined, disturbed, poses: fresh.query::<(&Id, &Pose)>().iter().map(|(id, pose)| (*id, *pose)).collect() }
    }

    /// Puts each disturbed body, and all that hang together with it, as the scene has them. If they hang from a mover,
    /// that is from where the mover is now.
    pub fn start_afresh(self, state: &mut Simulation) {
        let mut seen = BTreeSet::new();
        for &first in &self.disturbed {
            let (mut waiting, mut bodies, mut movers) = (vec![first], Vec::new(), BTreeSet::new());
            while let Some(id) = waiting.pop() {
                if state.get::<RigidBody>(id).is_none() {
                    movers.insert(id);
                } else if seen.insert(id) {
                    bodies.push(id);
                    waiting.extend(self.joined.get(&id).into_iter().flatten());
                }
            }
            let carried = movers.first().and_then(|id| Some((*self.poses.get(id)?, state.get::<Pose>(*id)?)));
            for (id, &pose) in bodies.into_iter().filter_map(|id| Some((id, self.poses.get(&id)?))) {
                let pose = carried.map_or(pose, |(from, to)| Pose {
                    position: to.to_world(from.to_local(pose.position)),
                    rotation: to.rotation * from.rotation.conjugate() * pose.rotation,
                });
                _ = state.place_solid(id, &pose);
                state.components::<&mut Velocity>(id).into_iter().for_each(|own| *own = Velocity::default());
            }
        }
    }
}
