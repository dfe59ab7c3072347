//! Keeps a simulation's solids in step with a part of the scene tree.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::Bound,
    rc::Rc,
    sync::Arc,
};

use gardariki_core::{
    collision::{Finish, Id, Layers, SolidId, SurfaceFlags},
    glam::{Mat3A, Vec3},
    scene::Stage,
    simulation::{Command, Simulation},
};
use godot::prelude::*;

use crate::{
    convert::{ancestors, ours, property, split},
    shapes::{Meshes, Parts},
    world::Geometry,
};

/// How many still nodes are looked at in a tick, in turn, to see whether they have moved or been switched.
const WATCHED_PER_TICK: usize = 32;
const KINDS: [&str; 5] = ["CollisionShape3D", "MeshInstance3D", "CSGShape3D", "GridMap", "CollisionPolygon3D"];

/// The nodes that have entered or left the tree. The engine adds to it at any time, so it is borrowed apart.
pub type Changed = Rc<RefCell<Vec<InstanceId>>>;

/// What a world's node shares with its characters and cameras.
pub struct Mirror {
    pub simulation: Simulation,
    /// Its node has left the tree, or it was made only to be looked at.
    pub is_closed: bool,
    /// The body, mesh or character that each id stands for.
    pub owners: BTreeMap<Id, InstanceId>,
    /// What could not be made solid, by node.
    pub problems: BTreeMap<InstanceId, String>,
    rigid: BTreeSet<Id>,
    root: InstanceId,
    wanted: (Geometry, u32),
    changed: Changed,
    /// Those that are looked at in every tick, and the rest.
    followed: BTreeMap<InstanceId, Entry>,
    watched: BTreeMap<InstanceId, Entry>,
    watched_last: Option<InstanceId>,
    meshes: Meshes,
}

struct Entry {
    node: Gd<Node3D>,
    /// The body or area of a collision shape.
    body: Option<Gd<Node>>,
    /// Whether that body has a physics material, and whether it has a constant velocity.
    has: (bool, bool),
    /// `None` while it is switched off.
    surface: Option<Surface>,
    transform: Transform3D,
    solid: Option<(Id, Mat3A)>,
}

/// What a body says of its surface.
#[derive(Clone, Copy, PartialEq)]
struct Surface {
    friction: f32,
    /// Metres a second, along the world's axes.
    belt: Vec3,
}

impl Entry {
    fn surface_now(&self, mask: u32) -> Option<Surface> {
        let mut surface = Surface { friction: 1.0, belt: Vec3::ZERO };
        let Some(body) = &self.body else { return self.node.is_visible_in_tree().then_some(surface) };
        if property(&self.node, "disabled") || property::<u32>(body, "collision_layer") & mask == 0 {
            return None;
        }
        if self.has.0
            && let Some(material) = property::<Option<Gd<Resource>>>(body, "physics_material_override")
        {
            surface.friction = property(&material, "friction");
        }
        if self.has.1 {
            surface.belt = ours(property(body, "constant_linear_velocity"));
        }
        Some(surface)
    }
}

impl Mirror {
    pub fn new(root: &Gd<Node>, wanted: (Geometry, u32), changed: Changed) -> Self {
        let (owners, problems, rigid, followed, watched, meshes) = Default::default();
        let (root, is_closed, watched_last) = (root.instance_id(), false, None);
        let mut mirror = Self {
            simulation: Simulation::bare(&Stage::empty()),
            is_closed,
            owners,
            problems,
            rigid,
            root,
            wanted,
            changed,
            followed,
            watched,
            watched_last,
            meshes,
        };
        mirror.start_afresh(wanted);
        mirror
    }

    /// Reads every node again.
    pub fn start_afresh(&mut self, wanted: (Geometry, u32)) {
        (self.wanted, self.meshes) = (wanted, Meshes::default());
        let mut waiting = Vec::from_iter(Gd::<Node>::try_from_instance_id(self.root).ok());
        while let Some(node) = waiting.pop() {
            self.changed.borrow_mut().push(node.instance_id());
            waiting.extend(node.get_children().iter_shared());
        }
    }

    pub fn solid_count(&self) -> usize {
        self.followed.values().chain(self.watched.values()).filter(|entry| entry.solid.is_some()).count()
    }

    pub fn owner(&self, solid: SolidId) -> Option<Gd<Node3D>> {
        let SolidId::Entity(id) = solid else { return None };
        Gd::try_from_instance_id(*self.owners.get(&id)?).ok()
    }

    pub fn has_rigid_bodies(&self) -> bool {
        !self.rigid.is_empty()
    }

    pub fn rigid_body(&self, solid: SolidId) -> Option<Gd<Node3D>> {
        let is_rigid = matches!(solid, SolidId::Entity(id) if self.rigid.contains(&id));
        is_rigid.then(|| self.owner(solid))?
    }

    /// The simulation, with the nodes that have come and gone.
    #[inline]
    pub fn current(&mut self) -> &mut Simulation {
        if !self.changed.borrow().is_empty() {
            self.read_changed();
        }
        &mut self.simulation
    }

    /// Tells the simulation where its solids have moved to.
    pub fn follow(&mut self) {
        self.current();
        let after = self.watched_last.map_or(Bound::Unbounded, Bound::Excluded);
        let turn: Vec<_> =
            self.watched.range((after, Bound::Unbounded)).take(WATCHED_PER_TICK).map(|it| *it.0).collect();
        self.watched_last = turn.get(WATCHED_PER_TICK - 1).copied();
        for key in turn {
            let entry = &self.watched[&key];
            if entry.surface_now(self.wanted.1) != entry.surface || entry.node.get_global_transform() != entry.transform
            {
                self.followed.extend(self.watched.remove_entry(&key));
            }
        }
        for (&key, entry) in &mut self.followed {
            let transform = entry.node.get_global_transform();
            let has_moved = std::mem::replace(&mut entry.transform, transform) != transform;
            let is_followed = !has_moved
                || entry.solid.zip(split(transform)).is_some_and(|((id, old), (pose, new))| {
                    old.abs_diff_eq(new, 1e-4 * old.x_axis.length().max(1.0))
                        && self.simulation.apply(&Command::MoveSolid { id, pose }).is_ok()
                });
            if !is_followed || entry.surface_now(self.wanted.1) != entry.surface {
                self.changed.borrow_mut().push(key);
            }
        }
        self.current();
    }

    #[cold]
    fn read_changed(&mut self) {
        let mut seen = HashSet::new();
        for key in self.changed.take().into_iter().filter(|&key| seen.insert(key)) {
            let (followed, watched) = (self.followed.remove(&key), self.watched.remove(&key));
            let was_followed = followed.is_some();
            if let Some((id, _)) = followed.or(watched).and_then(|entry| entry.solid) {
                _ = (self.simulation.apply(&Command::Remove { id }), self.owners.remove(&id), self.rigid.remove(&id));
            }
            let old_problem = self.problems.remove(&key);
            let Ok(node) = Gd::<Node3D>::try_from_instance_id(key) else { continue };
            if node.is_inside_tree()
                && KINDS.iter().any(|&kind| node.is_class(kind))
                && let Err(cause) = self.add(node.clone(), was_followed)
            {
                let problem = format!("{} does not collide: {cause}", node.get_name());
                if old_problem.as_ref() != Some(&problem) && !self.is_closed {
                    godot_warn!("{problem}");
                }
                self.problems.insert(key, problem);
            }
        }
    }

    fn add(&mut self, node: Gd<Node3D>, was_followed: bool) -> Result<(), String> {
        let own: Gd<Node> = node.clone().upcast();
        let mut line: Vec<_> = [own.clone()].into_iter().chain(ancestors(&own)).collect();
        let Some(root) = line.iter().position(|node| node.instance_id() == self.root) else { return Ok(()) };
        line.truncate(root + 1);
        let is_in = |group: &str| line.iter().any(|node| node.is_in_group(group));
        let is_under = |class: &str| line.iter().any(|node| node.is_class(class));
        if is_in("gardariki_ignore") || is_under("GardarikiCharacter") || is_under("GardarikiCamera") {
            return Ok(());
        }

        let (geometry, has_class) = (self.wanted.0, |class: &str| node.is_class(class));
        let is_shape = has_class("CollisionShape3D") || has_class("CollisionPolygon3D");
        let body = line.get(1).filter(|parent| is_shape && parent.is_class("CollisionObject3D")).cloned();
        let is_liquid = is_in("gardariki_water");
        let is_wanted = match &body {
            Some(body) if body.is_class("Area3D") => is_liquid,
            Some(_) => geometry != Geometry::Meshes,
            None if is_shape || is_under("Skeleton3D") || is_under("Camera3D") => false,
            None if has_class("CSGShape3D") => {
                let collides = geometry != Geometry::CollisionShapes || property(&node, "use_collision");
                collides && !line.get(1).is_some_and(|parent| parent.is_class("CSGShape3D"))
            }
            None if has_class("GridMap") || geometry == Geometry::Meshes => true,
            None => {
                let has_body = node.get_children().iter_shared().any(|child| child.is_class("PhysicsBody3D"));
                geometry == Geometry::Both && !has_body && !is_under("CollisionObject3D")
            }
        };
        if !is_wanted {
            return Ok(());
        }

        let owner = line.iter().find(|node| node.is_class("CollisionObject3D")).unwrap_or(&own);
        let kinds = [
            (is_liquid, Layers::WATER),
            (is_in("gardariki_one_way"), Layers::ONE_WAY),
            (is_in("gardariki_clip"), Layers::PLAYER_CLIP),
            (owner.is_class("RigidBody3D") || owner.is_class("PhysicalBone3D"), Layers::BODY),
            (owner.is_class("CharacterBody3D"), Layers::CHARACTER),
        ];
        let layers = kinds.iter().find(|kind| kind.0).map_or(Layers::SOLID, |kind| kind.1);
        let flag = |group, flag: SurfaceFlags| if is_in(group) { flag.0 } else { 0 };
        let flags = flag("gardariki_ladder", SurfaceFlags::LADDER) | flag("gardariki_slick", SurfaceFlags::SLICK);
        let moves = was_followed || layers.meets(Layers::BODY | Layers::CHARACTER) || is_under("AnimatableBody3D");

        let (key, transform) = (node.instance_id(), node.get_global_transform());
        let is_a = |class: &str| owner.is_class(class);
        let has = (is_a("StaticBody3D") || is_a("RigidBody3D"), is_a("StaticBody3D"));
        let mut entry = Entry { node, body, has, surface: None, transform, solid: None };
        entry.surface = entry.surface_now(self.wanted.1);
        let entry = if moves { &mut self.followed } else { &mut self.watched }.entry(key).or_insert(entry);
        let Some(((pose, stretch), Surface { friction, belt })) = split(transform).zip(entry.surface) else {
            return Ok(());
        };
        let Some(collider) = Parts::of(&entry.node, stretch, &mut self.meshes)? else { return Ok(()) };
        // With no grip at all, nobody could walk off it.
        let (grip, slick) = if friction == 0.0 { (1.0, SurfaceFlags::SLICK.0) } else { (friction, 0) };
        let (surface, belt) = (SurfaceFlags(flags | slick), pose.rotation.conjugate() * belt);
        let collider = Arc::new(collider.with_finish(Finish { surface, grip, belt, ..Finish::PLAIN }));
        let id = self.simulation.next_id();
        self.simulation.apply(&Command::AddCollider { collider, layers, pose }).map_err(|error| error.to_string())?;
        entry.solid = Some((id, stretch));
        self.owners.insert(id, owner.instance_id());
        self.rigid.extend((layers == Layers::BODY).then_some(id));
        Ok(())
    }
}
