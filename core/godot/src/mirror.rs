//! Keeps a simulation's solids in step with one of Godot's physics spaces.
//!
//! The engine tells of nodes that come and go, and of nothing else. So in each tick the bodies near a character or a camera
//! are read again, and the space is asked what else is there. That costs the same in a world of any size.

mod entries;
mod lookouts;
mod marks;
mod pairs;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::Bound,
    rc::{Rc, Weak},
};

use entries::Entry;
use gardariki_core::{
    bodies::Character,
    collision::{DynamicSet, Id, SolidId},
    scene::Stage,
    simulation::{Command, Simulation},
};
use godot::{
    classes::{Engine, PhysicsRayQueryParameters3D, World3D},
    prelude::*,
};
use lookouts::Lookout;
pub use marks::Scope;
pub use pairs::{Exceptions, Member, Pairs};

use crate::{
    character::{GardarikiCharacter, Walker, carry},
    convert::{LEAST_SECONDS, Outcome, subtree},
    shapes::{Forms, Key},
};

/// How many bodies, and how many meshes, are read again in each tick, in turn, wherever they are. The space does not tell
/// of a mesh that comes near.
const TURNS_PER_TICK: [usize; 2] = [4, 32];
const TREE_SIGNALS: [&str; 2] = ["node_added", "node_removed"];

pub type Shared = Rc<RefCell<Mirror>>;

thread_local! {
    static MIRRORS: RefCell<Vec<(InstanceId, Weak<RefCell<Mirror>>)>> = const { RefCell::new(Vec::new()) };
}

/// What the characters, cameras and worlds of one `World3D` share. It lasts while any of them is in the tree.
pub struct Mirror {
    pub simulation: Simulation,
    /// The node that each solid and character stands for, if it has one.
    pub owners: BTreeMap<Id, InstanceId>,
    pub pairs: Pairs,
    world: Gd<World3D>,
    /// The engine's count of frames at the last tick, and when the space was last asked.
    frame: Option<u64>,
    asked_in: Option<u64>,
    /// The frame from which all grid maps and CSG have their bodies, while routes have yet to meet those.
    built_by: Option<u64>,
    /// Counts the rounds of reading. A frame has two: before its first move, and after scripts have moved their bodies.
    round: u64,
    /// Each with the frame in which it last moved; and their ids, by their nodes.
    characters: BTreeMap<Id, Option<u64>>,
    character_ids: BTreeMap<InstanceId, Id>,
    entries: BTreeMap<Key, Box<Entry>>,
    /// The entries of each node, and of each solid.
    owned: BTreeSet<(InstanceId, Key)>,
    keys: BTreeMap<Id, Key>,
    /// The entries' solids, where they were last seen.
    index: DynamicSet,
    /// Those that have changed before, and that the space would not tell of.
    restless: BTreeSet<Key>,
    last_turns: [Option<Key>; 2],
    forms: Forms,
    lookouts: BTreeMap<InstanceId, Lookout>,
    /// For questions that are asked once. The engine takes long to make them.
    spare: (Option<Lookout>, Gd<PhysicsRayQueryParameters3D>),
    /// What worlds ask for, by their parents.
    scopes: BTreeMap<InstanceId, Scope>,
    /// The bodies that have left the tree last.
    departed: Vec<(InstanceId, Rid)>,
    /// The nodes that have entered or left the tree. The engine adds to it at any time, so it is borrowed apart.
    changed: Rc<RefCell<Vec<InstanceId>>>,
    listener: (Gd<SceneTree>, Callable),
}

/// The mirror of the world that a node is in.
pub fn mirror_of(node: &Node) -> Outcome<Shared> {
    if !godot::init::is_main_thread() {
        return Err("It works only on the main thread.".into());
    }
    let world = node.is_inside_tree().then(|| node.get_viewport()?.find_world_3d()).flatten();
    let world = world.ok_or("It is not in the scene tree.")?;
    Ok(MIRRORS.with_borrow_mut(|all| {
        all.retain(|(_, mirror)| mirror.strong_count() > 0);
        let id = world.instance_id();
        all.iter().find(|known| known.0 == id).and_then(|known| known.1.upgrade()).unwrap_or_else(|| {
            let mirror = Rc::new(RefCell::new(Mirror::new(world, node.get_tree())));
            all.push((id, Rc::downgrade(&mirror)));
            mirror
        })
    }))
}

pub fn all() -> Vec<Shared> {
    MIRRORS.with_borrow(|all| all.iter().filter_map(|known| known.1.upgrade()).collect())
}

/// Moves the solids to where their bodies are now, and with them whom they carry, and lets crowds give way. Only a
/// frame's first call does this.
pub fn tick(shared: &Shared, seconds: f32) {
    let frame = Engine::singleton().get_physics_frames();
    if shared.borrow_mut().frame.replace(frame) == Some(frame) {
        return;
    }
    let mirror = shared.borrow();
    let unmoved = mirror.characters.iter().filter(|(_, moved)| **moved != Some(frame));
    let characters: Vec<_> = unmoved.filter_map(|(&id, _)| mirror.character(id)).collect();
    drop(mirror);
    characters.iter().for_each(|node| Walker::of(node, Walker::keep_up));

    let mut mirror = shared.borrow_mut();
    mirror.follow();
    if seconds <= LEAST_SECONDS || mirror.simulation.step_solids(seconds.min(1.0)).is_err() {
        return;
    }
    _ = mirror.simulation.step_minds(seconds.min(1.0));
    let moved: Vec<_> = match mirror.simulation.step_crowds(seconds.min(1.0)) {
        Ok(true) => mirror.characters.keys().copied().collect(),
        _ => mirror.simulation.carried().collect(),
    };
    let simulation = &mirror.simulation;
    let carried = moved.into_iter().filter_map(|id| mirror.character(id).zip(simulation.get::<Character>(id)));
    let carried: Vec<_> = carried.collect();
    drop(mirror);
    carried.into_iter().for_each(|(node, state)| carry(node, state.centre));
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let (tree, listener) = &mut self.listener;
        if tree.is_instance_valid() {
            TREE_SIGNALS.iter().for_each(|&signal| tree.disconnect(signal, &*listener));
        }
    }
}

impl Mirror {
    fn new(world: Gd<World3D>, mut tree: Gd<SceneTree>) -> Self {
        let present = tree.get_root().into_iter().flat_map(|root| subtree(root.upcast()));
        let changed = Rc::new(RefCell::new(Vec::from_iter(present.map(|node| node.instance_id()))));
        let noted = changed.clone();
        let listener = Callable::from_fn("notice_node", move |arguments| {
            let Some(node) = arguments.first().and_then(|node| node.try_to::<Gd<Node3D>>().ok()) else { return };
            let body = node.get_parent().filter(|parent| parent.is_class("CollisionObject3D"));
            noted.borrow_mut().extend(body.map(|body| body.instance_id()).into_iter().chain([node.instance_id()]));
        });
        TREE_SIGNALS.iter().for_each(|&signal| _ = tree.connect(signal, &listener));
        let (mut simulation, pairs) = (Simulation::bare(&Stage::empty()), Pairs::default());
        let asked = pairs.clone();
        simulation.refuse_contacts(move |character, hit| !asked.meet(character, hit.solid));
        Self {
            simulation,
            owners: BTreeMap::new(),
            pairs,
            world,
            frame: None,
            asked_in: None,
            built_by: None,
            // An entry that has never been read has round 0, which must not be of the last frame.
            round: 3,
            characters: BTreeMap::new(),
            character_ids: BTreeMap::new(),
            entries: BTreeMap::new(),
            owned: BTreeSet::new(),
            keys: BTreeMap::new(),
            index: DynamicSet::default(),
            restless: BTreeSet::new(),
            last_turns: [None; 2],
            forms: Forms::default(),
            lookouts: BTreeMap::new(),
            spare: (None, PhysicsRayQueryParameters3D::new_gd()),
            scopes: BTreeMap::new(),
            departed: Vec::new(),
            changed,
            listener: (tree, listener),
        }
    }

    /// Sets or ends what a world asks for under its parent, and reads all there afresh.
    pub fn set_scope(&mut self, parent: Gd<Node>, scope: Option<Scope>) {
        let id = parent.instance_id();
        _ = if let Some(scope) = scope { self.scopes.insert(id, scope) } else { self.scopes.remove(&id) };
        self.forms.forget_meshes();
        self.lookouts.values_mut().for_each(Lookout::forget);
        self.changed.borrow_mut().extend(subtree(parent).map(|node| node.instance_id()));
    }

    /// Notes that a character of the simulation stands for a node.
    pub fn add_character(&mut self, id: Id, node: InstanceId) {
        self.characters.insert(id, None);
        self.character_ids.insert(node, id);
        self.owners.insert(id, node);
    }

    /// Notes that a character has moved in the frame in which it has just [watched](Self::watch).
    pub fn note_move(&mut self, id: Id) {
        self.characters.insert(id, self.asked_in);
    }

    pub fn remove_character(&mut self, id: Id) {
        _ = self.simulation.apply(&Command::Remove { id });
        self.characters.remove(&id);
        self.pairs.remove(id);
        if let Some(node) = self.owners.remove(&id) {
            self.character_ids.remove(&node);
            self.unwatch(node);
        }
    }

    /// Whether it has a character that is not paused.
    pub fn is_running(&self) -> bool {
        self.characters.keys().filter_map(|&id| self.character(id)).any(|it| it.is_inside_tree() && it.can_process())
    }

    pub fn solid_count(&self) -> usize {
        self.keys.len()
    }

    pub fn owner(&self, solid: SolidId) -> Option<Gd<Node3D>> {
        let SolidId::Entity(id) = solid else { return None };
        Gd::try_from_instance_id(*self.owners.get(&id)?).ok()
    }

    /// A solid or a character that stands for a node.
    pub fn solid_of(&self, node: InstanceId) -> Option<SolidId> {
        let character = || self.character_ids.get(&node).copied();
        self.keys_of(node).find_map(|key| self.entries[&key].id()).or_else(character).map(SolidId::Entity)
    }

    fn character(&self, id: Id) -> Option<Gd<GardarikiCharacter>> {
        Gd::try_from_instance_id(*self.owners.get(&id)?).ok()
    }

    fn keys_of(&self, node: InstanceId) -> impl Iterator<Item = Key> {
        let from_first = self.owned.range((node, Key::FIRST)..);
        from_first.take_while(move |owned| owned.0 == node).map(|owned| owned.1)
    }

    /// The simulation, with the nodes that have come and gone.
    #[inline]
    pub fn current(&mut self) -> &mut Simulation {
        if !self.changed.borrow().is_empty() {
            let mut seen = HashSet::new();
            self.changed.take().into_iter().filter(|&node| seen.insert(node)).for_each(|node| self.read_node(node));
        }
        &mut self.simulation
    }

    /// Reads all that may matter in this tick.
    fn follow(&mut self) {
        self.begin_frame();
        self.round += 1;
        self.read_watched();
        let (mut turn, last_body) = (Vec::from_iter(self.restless.iter().copied()), Key::Physical(u64::MAX));
        let kinds = [(Bound::Unbounded, Bound::Included(last_body)), (Bound::Excluded(last_body), Bound::Unbounded)];
        for (((first, end), count), last) in kinds.into_iter().zip(TURNS_PER_TICK).zip(&mut self.last_turns) {
            let start = turn.len();
            turn.extend(self.entries.range((last.map_or(first, Bound::Excluded), end)).take(count).map(|it| *it.0));
            *last = turn.get(start + count - 1).copied();
        }
        turn.into_iter().for_each(|key| self.take_turn(key));
    }
}
