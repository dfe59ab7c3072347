//! All that a character's node remembers from one call to the next.
//!
//! It is kept outside the node, since a class that may be loaded on a thread makes one or two system calls each time that it
//! is bound. So what scripts call in every tick never binds it.

use std::{
    cell::RefCell,
    collections::HashMap,
    mem::ManuallyDrop,
    rc::Rc,
    sync::{Arc, PoisonError, RwLock},
};

use gardariki_core::{
    bodies::{Character, CharacterSettings},
    collision::Id,
    glam::Vec3,
};
use godot::{classes::CharacterBody3D, prelude::*};

use super::{
    GardarikiCharacter,
    hull::{Offer, StandIn},
    joining::Told,
    moving::{Steering, Touches},
};
use crate::{convert::Complaint, mirror::Shared, settings::Latest};

type Walkers = HashMap<InstanceId, Rc<RefCell<Walker>>>;

thread_local! {
    /// Only those of the main thread can join a mirror. That thread outlives the engine, so nothing may be dropped at its end.
    static WALKERS: RefCell<ManuallyDrop<Walkers>> = RefCell::default();
}

/// A copy of the node's `settings` and `collides_with_characters`, which any thread may set.
#[derive(Clone, Default)]
pub struct Exports(Arc<RwLock<(Latest, bool)>>);

impl Exports {
    pub fn get(&self) -> (Arc<CharacterSettings>, bool) {
        let (latest, meets_characters) = &*self.0.read().unwrap_or_else(PoisonError::into_inner);
        (latest.get(), *meets_characters)
    }

    pub fn set(&self, latest: Latest, meets_characters: bool) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = (latest, meets_characters);
    }
}

pub struct Walker {
    pub(super) node: Gd<CharacterBody3D>,
    pub(super) exports: Exports,
    /// What its settings were last to be made from, and the last that made sense.
    pub(super) offered: Option<Offer>,
    pub(super) used: Arc<CharacterSettings>,
    pub(super) stand_in: StandIn,
    /// All its collision shapes are disabled.
    pub(super) is_ghost: bool,
    pub(super) joined: Option<(Shared, Id)>,
    pub(super) told: Told,
    /// As of its last move, and carried or turned since.
    pub(super) state: Character,
    /// How it was last steered.
    pub(super) last_move: Option<Steering>,
    pub(super) touches: Touches,
    /// Metres that it has been carried since then.
    pub(super) carried: Vec3,
    /// Metres that its last move took it, with what carried it, and in how many seconds.
    pub(super) travel: (Vec3, f32),
    /// Degrees by which turning the node has changed its yaw since it last walked.
    pub(super) node_turn: f32,
    /// How often it has been put somewhere else.
    pub(super) teleports: u32,
    /// What its transform and velocity were last set to here. If they differ now, a script has changed them.
    pub(super) written: (Transform3D, Vector3),
    pub(super) complaint: Complaint,
}

impl Walker {
    /// Works with a node's walker. The work must run no script, since that may come back here.
    #[inline]
    pub fn of<T>(node: &Gd<GardarikiCharacter>, work: impl FnOnce(&mut Self) -> T) -> T {
        work(&mut Self::find(node.instance_id_unchecked()).unwrap_or_else(|| Self::add(node)).borrow_mut())
    }

    pub(super) fn find(node: InstanceId) -> Option<Rc<RefCell<Self>>> {
        WALKERS.with_borrow(|all| all.get(&node).cloned())
    }

    pub(super) fn forget(node: InstanceId) {
        WALKERS.with_borrow_mut(|all| all.remove(&node));
    }

    #[cold]
    fn add(node: &Gd<GardarikiCharacter>) -> Rc<RefCell<Self>> {
        let (offered, used, stand_in, is_ghost, joined, told, state, complaint) = Default::default();
        let (last_move, touches, carried, travel, node_turn, teleports, written) = Default::default();
        let (id, exports, node) = (node.instance_id(), node.bind().exports.clone(), node.clone().upcast());
        let walker = Rc::new(RefCell::new(Self {
            node,
            exports,
            offered,
            used,
            stand_in,
            is_ghost,
            joined,
            told,
            state,
            last_move,
            touches,
            carried,
            travel,
            node_turn,
            teleports,
            written,
            complaint,
        }));
        WALKERS.with_borrow_mut(|all| {
            // A node that is freed on another thread cannot reach its walker.
            if all.len() == all.capacity() {
                all.retain(|node, _| node.lookup_validity());
                let left = all.len();
                all.reserve(left);
            }
            all.insert(id, walker.clone());
        });
        walker
    }
}
