//! Who meets whom, by Godot's layers, masks and collision exceptions.

use std::{
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

use gardariki_core::collision::{Id, SolidId};
use godot::{
    classes::{PhysicsBody3D, PhysicsServer3D},
    prelude::*,
};

use super::Mirror;

/// How many of the bodies that have left are remembered.
const MOST_DEPARTED: usize = 256;

/// A solid or a character, as Godot's physics knows it.
#[derive(Clone, PartialEq)]
pub struct Member {
    /// Invalid for what is only drawn.
    pub body: Rid,
    pub layer: u32,
    /// Only a character's counts.
    pub mask: u32,
    pub exceptions: Vec<Rid>,
}

/// The simulation has a copy, through which it asks.
#[derive(Clone, Default)]
pub struct Pairs(Arc<RwLock<BTreeMap<Id, Member>>>);

impl Pairs {
    fn read(&self) -> RwLockReadGuard<'_, BTreeMap<Id, Member>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether something stops a character. An exception counts whichever of the two has it.
    pub fn meet(&self, character: Id, other: SolidId) -> bool {
        let SolidId::Entity(other) = other else { return true };
        let all = self.read();
        all.get(&character).zip(all.get(&other)).is_none_or(|(own, other)| {
            own.mask & other.layer != 0
                && !own.exceptions.contains(&other.body)
                && !other.exceptions.contains(&own.body)
        })
    }

    /// Whether something is on a layer of a mask.
    pub fn is_on(&self, solid: SolidId, mask: u32) -> bool {
        matches!(solid, SolidId::Entity(id) if self.read().get(&id).is_some_and(|member| member.layer & mask != 0))
    }

    pub fn body_of(&self, id: Id) -> Rid {
        self.read().get(&id).map_or(Rid::Invalid, |member| member.body)
    }

    pub fn put(&self, id: Id, member: Member) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(id, member);
    }

    pub fn remove(&self, id: Id) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
    }
}

/// One body's collision exceptions.
///
/// The engine keeps an exception for a body that has been freed, and prints an error for it whenever the list is read.
/// So those are taken off the list first.
#[derive(Default)]
pub struct Exceptions {
    known: Vec<(InstanceId, Rid)>,
    /// The list has a freed body whose RID we never saw, so it is not read again.
    is_spoilt: bool,
}

impl Exceptions {
    pub fn read(&mut self, body: &mut PhysicsBody3D, mirror: &Mirror) -> Vec<Rid> {
        for suspects in [&self.known.clone(), &mirror.departed] {
            if self.is_spoilt {
                break;
            }
            for &(_, freed) in suspects.iter().filter(|(node, _)| !node.lookup_validity()) {
                PhysicsServer3D::singleton().body_remove_collision_exception(body.get_rid(), freed);
            }
            let list = body.get_collision_exceptions().upcast_any_array();
            if list.is_empty() {
                self.known.clear();
                return Vec::new();
            }
            let bodies = list.iter_shared().filter_map(|other| other.try_to::<Gd<PhysicsBody3D>>().ok());
            self.known = bodies.map(|other| (other.instance_id(), other.get_rid())).collect();
            if self.known.len() == list.len() {
                return self.rids();
            }
        }
        self.is_spoilt = true;
        self.rids()
    }

    fn rids(&self) -> Vec<Rid> {
        self.known.iter().map(|known| known.1).collect()
    }
}

impl Mirror {
    pub(super) fn note_departure(&mut self, node: InstanceId, body: Rid) {
        if self.departed.len() == MOST_DEPARTED {
            self.departed.remove(0);
        }
        self.departed.push((node, body));
    }
}
