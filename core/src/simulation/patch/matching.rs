//! Which entity of a patched scene is which of the old one.

use std::collections::BTreeMap;

use glam::Vec3;

use super::description::{Described, Description, Part};
use crate::{formats::stored::Fnv, math::Pose};

/// The most candidate pairs that are sorted by distance. Beyond it, like entities pair off in order.
const MOST_CANDIDATES: usize = 1 << 16;

/// What an entity can be known by, each as a hash. They are made at loading, so they may differ between releases.
#[derive(Clone, Copy)]
struct Traits {
    role: u64,
    name: Option<u64>,
    at: Option<Vec3>,
    /// All else, but what it fires.
    rest: u64,
    /// The names of what it fires.
    targets: u64,
}

impl Traits {
    fn all(scene: &Description) -> Vec<Self> {
        let by_id = scene.by_id();
        let bodies = scene.entities.iter().rev().filter_map(|own| match &own.part {
            Part::Body(body) => Some((own.name.as_str(), body.at)),
            _ => None,
        });
        let bodies: BTreeMap<_, _> = bodies.collect();
        let of = |Described { name, part, .. }: &Described| {
            let (mut rest, mut targets) = (part.clone(), Vec::new());
            let at = match &mut rest {
                Part::Character(character) => character.at.take(),
                Part::Body(body) => Some(std::mem::take(&mut body.at)),
                Part::Joint(joint) => joint.at.take().or_else(|| bodies.get(joint.body.as_str()).copied()),
                Part::Device(device) => {
                    let ids =
                        device.trigger.iter_mut().flat_map(|own| own.targets.drain(..)).chain(device.rides.take());
                    targets.extend(ids.map(|id| by_id.get(&id).map(|target| &target.name)));
                    device.mover.iter_mut().for_each(|mover| mover.rest = Pose::default());
                    device.pose = Pose::default();
                    Some(std::mem::take(&mut device.middle))
                }
                _ => None,
            };
            targets.sort_unstable();
            let role = Fnv::of_value(&(part.what(), matches!(part, Part::FirstCamera(_))));
            Self {
                role,
                name: (!name.is_empty()).then(|| Fnv::of_value(name)),
                at,
                rest: Fnv::of_value(&rest),
                targets: Fnv::of_value(&targets),
            }
        };
        scene.entities.iter().map(of).collect()
    }
}

/// Ways to know an entity again, the surest first. Those of one role that give the same key are paired.
const CLUES: [fn(&Traits) -> Option<u64>; 6] = [
    |own| Some(Fnv::of_value(&(own.name, own.at, own.rest, own.targets))),
    |own| own.name,
    // It has been renamed, or what it fires has.
    |own| Some(Fnv::of_value(&(own.at, own.rest, own.targets))),
    |own| Some(Fnv::of_value(&(own.at, own.rest))),
    // It has no name, and has been moved or else retuned.
    |own| own.name.is_none().then(|| Fnv::of_value(&(own.rest, own.targets))),
    |own| own.name.is_none().then(|| Fnv::of_value(&own.at.map(|at| (at * 100.0).round().as_ivec3()))),
];

/// Indices among the entities of two descriptions.
pub(super) struct Pairs {
    pub old_of_new: Vec<Option<usize>>,
    is_kept: Vec<bool>,
}

impl Pairs {
    pub fn between(old: &Description, new: &Description) -> Self {
        let mut pairs = Self { old_of_new: vec![None; new.entities.len()], is_kept: vec![false; old.entities.len()] };
        // The player and the first camera have fixed ids, whatever becomes of them.
        for (index, (was, now)) in old.entities.iter().zip(&new.entities).enumerate().take(2) {
            if let (Part::Player(_), Part::Player(_)) | (Part::FirstCamera(_), Part::FirstCamera(_)) =
                (&was.part, &now.part)
            {
                pairs.join(index, index);
            }
        }
        let traits = [old, new].map(Traits::all);
        for clue in CLUES {
            let mut groups = BTreeMap::<_, [Vec<usize>; 2]>::new();
            for (side, all) in traits.iter().enumerate() {
                for (index, own) in all.iter().enumerate().filter(|(index, _)| pairs.is_free(side, *index)) {
                    clue(own).into_iter().for_each(|key| groups.entry((own.role, key)).or_default()[side].push(index));
                }
            }
            groups.into_values().for_each(|group| pairs.join_nearest(&group, &traits));
        }
        pairs
    }

    fn is_free(&self, side: usize, index: usize) -> bool {
        if side == 0 { !self.is_kept[index] } else { self.old_of_new[index].is_none() }
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.is_free(0, old) && self.is_free(1, new) {
            (self.old_of_new[new], self.is_kept[old]) = (Some(old), true);
        }
    }

    fn join_nearest(&mut self, [old, new]: &[Vec<usize>; 2], traits: &[Vec<Traits>; 2]) {
        if old.len().saturating_mul(new.len()) > MOST_CANDIDATES {
            return old.iter().zip(new).for_each(|(&old, &new)| self.join(old, new));
        }
        let distance = |&(old, new): &(usize, usize)| {
            traits[0][old].at.zip(traits[1][new].at).map_or(0.0, |(was, now)| was.distance_squared(now))
        };
        let mut candidates: Vec<_> = old.iter().flat_map(|&old| new.iter().map(move |&new| (old, new))).collect();
        candidates.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
        candidates.into_iter().for_each(|(old, new)| self.join(old, new));
    }

    /// The old entities that the patch has taken away.
    pub fn dropped(&self) -> impl Iterator<Item = usize> {
        (0..self.is_kept.len()).filter(|&index| !self.is_kept[index])
    }

    /// Whether nothing has been added, taken away or put elsewhere in the lists.
    pub fn are_in_order(&self) -> bool {
        self.old_of_new.iter().copied().eq((0..self.is_kept.len()).map(Some))
    }

    /// Whether the pairs show two versions of one scene. Every scene has a player and a camera, maps have the same
    /// relays, and many levels have a `door`. So a name alone counts only if the stages too have the same.
    pub fn show_kinship(&self, [old, new]: [&Description; 2], has_same_name: bool, is_map: bool) -> bool {
        let is_telling = |own: &Described| match &own.part {
            Part::Device(device) => !is_map || device.shape.or(device.size).is_some(),
            part => matches!(part, Part::Character(_) | Part::Body(_)),
        };
        let traits = [old, new].map(Traits::all);
        let pairs = self.old_of_new.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)));
        pairs.filter(|&(_, now)| is_telling(&new.entities[now])).any(|(was, now)| {
            let (was, now) = (traits[0][was], traits[1][now]);
            let is_namesake = was.name.is_some() && was.name == now.name;
            was.at == now.at && (is_namesake || was.rest == now.rest) || is_namesake && has_same_name
        })
    }
}
