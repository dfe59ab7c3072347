//! One body or mesh of Godot's, and the solid that stands for it.

use std::sync::Arc;

use gardariki_core::{
    bodies::Character,
    collision::{Collider, Finish, Id, Layers, SolidId, SurfaceFlags, Velocity},
    glam::{Mat3A, Vec3},
    math::Pose,
    simulation::Command,
};
use godot::{
    classes::{
        CollisionObject3D, Engine, PhysicsBody3D, PhysicsServer3D, StaticBody3D,
        physics_server_3d::{BodyMode, BodyParameter, BodyState},
    },
    prelude::*,
};

use super::{Exceptions, Member, Mirror, marks::Marks};
use crate::{
    convert::{ours, property, split},
    shapes::{Key, Part, collider_of, each_shape},
};

/// Rounds after which a body of the server's that nobody has come near is forgotten, since it may be long gone.
const MEMORY_ROUNDS: u64 = 7200;
/// Frames after entering the tree by which a node has built its bodies.
const BUILDING_FRAMES: u64 = 2;

/// Whether a node has bodies that only the server knows.
fn builds_bodies(node: &Node) -> bool {
    node.is_class("GridMap") || node.is_class("CSGShape3D")
}

enum Source {
    /// A body or an area, and the same as the narrower classes, if it is one.
    Node(Gd<CollisionObject3D>, Option<Gd<PhysicsBody3D>>, Option<Gd<StaticBody3D>>),
    /// A body that only the server has: a `GridMap`'s, a CSG shape's or a script's. Nothing tells whether it still
    /// exists, so it is read only just after the space has named it. `lasts` if its owner is one of the engine's own.
    Server { lasts: bool },
    /// A `MeshInstance3D`, the root of a CSG shape, or a `GridMap`.
    Drawn(Gd<Node3D>),
}

pub struct Entry {
    source: Source,
    owner: Option<InstanceId>,
    marks: Marks,
    /// The round in which it was last read.
    read_at: u64,
    /// `None` while it is switched off.
    seen: Option<Seen>,
    exceptions: Exceptions,
    solid: Option<(Id, Arc<Collider>)>,
    /// The scale, and the belt along its own axes, that the solid was made with.
    built: (Mat3A, Vec3),
    problem: Option<String>,
}

#[derive(PartialEq)]
struct Seen {
    transform: Transform3D,
    parts: Vec<Part>,
    member: Member,
    friction: f32,
    /// How its surface moves over it, along the world's axes.
    conveyor: Velocity,
}

impl Entry {
    pub fn id(&self) -> Option<Id> {
        self.solid.as_ref().map(|solid| solid.0)
    }

    pub fn is_servers(&self) -> bool {
        matches!(self.source, Source::Server { .. })
    }

    pub fn was_read_at(&self, round: u64) -> bool {
        self.read_at == round
    }
}

impl Mirror {
    /// What could not be made solid, and why.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.entries.values().filter_map(|entry| entry.problem.as_deref())
    }

    fn entry_of(&self, solid: SolidId) -> Option<&Entry> {
        let SolidId::Entity(id) = solid else { return None };
        self.entries.get(self.keys.get(&id)?).map(|entry| &**entry)
    }

    pub fn rigid_body(&self, solid: SolidId) -> Option<Rid> {
        let entry = self.entry_of(solid).filter(|entry| entry.marks.layers == Layers::BODY)?;
        let Source::Node(node, ..) = &entry.source else { return None };
        node.is_instance_valid().then(|| node.get_rid())
    }

    /// The middle of a still body whose surface turns, and the radians a second at which it does.
    pub fn turntable(&self, solid: SolidId) -> Option<(Vec3, Vec3)> {
        let seen = self.entry_of(solid)?.seen.as_ref().filter(|seen| seen.conveyor.angular != Vec3::ZERO)?;
        Some((ours(seen.transform.origin), seen.conveyor.angular))
    }

    /// Reads a node that has come, gone, or has other marks.
    #[cold]
    pub(super) fn read_node(&mut self, id: InstanceId) {
        let node = Gd::<Node3D>::try_from_instance_id(id).ok();
        let node = node.filter(|node| node.is_inside_tree() && node.get_world_3d().as_ref() == Some(&self.world));
        if node.as_ref().is_some_and(|node| builds_bodies(node)) {
            self.built_by = Some(Engine::singleton().get_physics_frames() + BUILDING_FRAMES);
        }
        let wanted = node.clone().and_then(|node| self.source_of(node));
        for key in Vec::from_iter(self.keys_of(id)) {
            let entry = &self.entries[&key];
            let stays = match entry.is_servers() {
                true => node.as_ref().is_some_and(|it| self.marks_of(&it.clone().upcast(), false) == Some(entry.marks)),
                // A mesh may have been edited.
                false => wanted.as_ref().is_some_and(|it| (it.0, it.2) == (key, entry.marks) && key.rid().is_valid()),
            };
            if !stays {
                self.remove(key);
            }
            if node.is_none() && key.rid().is_valid() {
                self.note_departure(id, key.rid());
            }
        }
        if let Some((key, source, marks)) = wanted {
            self.enlist(key, source, Some(id), marks);
            self.read(key);
        }
    }

    fn source_of(&self, node: Gd<Node3D>) -> Option<(Key, Source, Marks)> {
        let plain = node.clone().upcast::<Node>();
        match node.try_cast::<CollisionObject3D>() {
            Ok(body) => {
                let (key, marks) = (Key::of(body.get_rid()), self.marks_of(&plain, false)?);
                Some((key, Source::Node(body, plain.clone().try_cast().ok(), plain.try_cast().ok()), marks))
            }
            Err(node) => {
                let draws = ["MeshInstance3D", "CSGShape3D", "GridMap"].into_iter().any(|kind| node.is_class(kind));
                let marks = draws.then(|| self.marks_of(&plain, true))??;
                Some((Key::Drawn(node.instance_id()), Source::Drawn(node), marks))
            }
        }
    }

    /// Reads a body that the space has just named. Says whether it is one that can be solid.
    pub(super) fn notice(&mut self, body: Rid, owner: Option<Gd<Node>>) -> bool {
        let key = Key::of(body);
        if !self.entries.contains_key(&key) {
            let marks = owner.as_ref().map_or(Some(Marks::PLAIN), |owner| self.marks_of(owner, false));
            let Some(mut marks) = marks else { return false };
            let mode = PhysicsServer3D::singleton().body_get_mode(body);
            if marks.layers == Layers::SOLID && [BodyMode::RIGID, BodyMode::RIGID_LINEAR].contains(&mode) {
                marks.layers = Layers::BODY;
            }
            let lasts = owner.as_ref().is_some_and(|owner| builds_bodies(owner));
            self.enlist(key, Source::Server { lasts }, owner.map(|owner| owner.instance_id()), marks);
        }
        self.refresh(key);
        true
    }

    fn enlist(&mut self, key: Key, source: Source, owner: Option<InstanceId>, marks: Marks) {
        self.owned.extend(owner.map(|owner| (owner, key)));
        self.entries.entry(key).or_insert_with(|| {
            let (seen, exceptions, solid, built, problem) = Default::default();
            Box::new(Entry { source, owner, marks, read_at: 0, seen, exceptions, solid, built, problem })
        });
    }

    pub(super) fn remove(&mut self, key: Key) {
        let Some(mut entry) = self.entries.remove(&key) else { return };
        self.drop_solid(&mut entry);
        self.restless.remove(&key);
        entry.owner.into_iter().for_each(|owner| _ = self.owned.remove(&(owner, key)));
    }

    /// Reads an entry that may be far from everyone.
    pub(super) fn take_turn(&mut self, key: Key) {
        match self.entries.get(&key).map(|entry| (&entry.source, self.round - entry.read_at)) {
            Some((Source::Server { lasts: false }, age)) if age > MEMORY_ROUNDS => self.remove(key),
            Some((Source::Server { .. }, _)) | None => {}
            Some(_) => self.refresh(key),
        }
    }

    /// Reads an entry, unless that has been done in this round.
    pub(super) fn refresh(&mut self, key: Key) {
        if self.entries.get(&key).is_some_and(|entry| entry.read_at != self.round) {
            self.read(key);
        }
    }

    fn read(&mut self, key: Key) {
        let Some(mut entry) = self.entries.remove(&key) else { return };
        let last_read = std::mem::replace(&mut entry.read_at, self.round);
        let now = self.see(key.rid(), &mut entry).filter(|seen| seen.member.layer & entry.marks.mask != 0);
        if now != entry.seen {
            let before = std::mem::replace(&mut entry.seen, now);
            self.update_solid(key, &mut entry, before, last_read + 2 >= self.round);
            if last_read > 0 && matches!(entry.source, Source::Drawn(_) | Source::Node(_, None, _)) {
                self.restless.insert(key);
            }
        }
        self.entries.insert(key, entry);
    }

    fn see(&mut self, body: Rid, entry: &mut Entry) -> Option<Seen> {
        let (server, round, space) = (PhysicsServer3D::singleton(), self.round, self.world.get_space());
        let (mut parts, mut friction, mut conveyor) = (Vec::new(), 1.0, Velocity::default());
        let mut member = Member { body, layer: u32::MAX, mask: 0, exceptions: Vec::new() };
        // A rough material has a negative one.
        let friction_now = || server.body_get_param(body, BodyParameter::FRICTION).try_to().map_or(1.0, f32::abs);
        let is_there = |node: &Gd<Node3D>| node.is_instance_valid() && node.is_inside_tree();
        let transform = match &entry.source {
            Source::Node(node, physical, still) => {
                (node.is_instance_valid() && node.is_inside_tree()).then_some(())?;
                if let Some(physical) = physical {
                    // It leaves the space while its processing is disabled.
                    (server.body_get_space(body) == space).then_some(())?;
                    (friction, member.exceptions) =
                        (friction_now(), entry.exceptions.read(&mut physical.clone(), self));
                    member.layer = node.get_collision_layer();
                }
                if let Some(still) = still {
                    conveyor.linear = ours(still.get_constant_linear_velocity());
                    conveyor.angular = ours(still.get_constant_angular_velocity());
                }
                each_shape(&mut node.clone(), None, |shape, place| {
                    parts.push(Part(self.forms.of_shape(shape.get_rid(), Some(&shape), round), place));
                });
                node.get_global_transform()
            }
            Source::Server { .. } => {
                parts.extend((0..server.body_get_shape_count(body)).map(|index| {
                    let form = self.forms.of_shape(server.body_get_shape(body, index), None, round);
                    Part(form, server.body_get_shape_transform(body, index))
                }));
                if server.body_get_mode(body) == BodyMode::STATIC {
                    let state = |state| ours(server.body_get_state(body, state).try_to().unwrap_or_default());
                    conveyor = Velocity {
                        linear: state(BodyState::LINEAR_VELOCITY),
                        angular: state(BodyState::ANGULAR_VELOCITY),
                    };
                }
                (friction, member.layer) = (friction_now(), server.body_get_collision_layer(body));
                server.body_get_state(body, BodyState::TRANSFORM).try_to().ok()?
            }
            Source::Drawn(node) => {
                (is_there(node) && node.is_visible_in_tree()).then_some(())?;
                parts = match &entry.seen {
                    // Listing its cells takes long.
                    Some(seen) if node.is_class("GridMap") => seen.parts.clone(),
                    _ => {
                        meshes_of(node).into_iter().map(|(mesh, place)| Part(self.forms.of_mesh(mesh), place)).collect()
                    }
                };
                node.get_global_transform()
            }
        };
        Some(Seen { transform, parts, member, friction, conveyor })
    }

    /// Makes the solid what its entry has just been seen to be. It `is_followed` if the last reading was a tick ago, so
    /// that it has a speed and can carry.
    fn update_solid(&mut self, key: Key, entry: &mut Entry, before: Option<Seen>, is_followed: bool) {
        let Some((seen, (pose, stretch))) = entry.seen.as_ref().and_then(|it| Some((it, split(it.transform)?))) else {
            self.drop_solid(entry);
            return;
        };
        let (member, belt) = (seen.member.clone(), pose.rotation.conjugate() * seen.conveyor.linear);
        let is_alike = before.as_ref().is_some_and(|old| old.parts == seen.parts && old.friction == seen.friction)
            && entry.built.0.abs_diff_eq(stretch, 1e-4 * stretch.x_axis.length().max(1.0))
            && entry.built.1.abs_diff_eq(belt, 1e-3);
        if !is_alike || entry.solid.is_none() {
            let last_pose = before.and_then(|before| split(before.transform)).filter(|_| is_followed);
            entry.built = (stretch, belt);
            self.rebuild_solid(key, entry, last_pose.map_or(pose, |last| last.0));
        }
        let Some((id, collider)) = entry.solid.clone() else { return };
        let command = if is_followed { Command::MoveSolid { id, pose } } else { Command::PlaceSolid { id, pose } };
        if self.simulation.apply(&command).is_ok() {
            self.index.put(id, Layers::SOLID, &collider, pose, Velocity::default());
            self.pairs.put(id, member);
        } else {
            self.drop_solid(entry);
        }
    }

    #[cold]
    fn rebuild_solid(&mut self, key: Key, entry: &mut Entry, pose: Pose) {
        let old = self.drop_solid(entry);
        let (Some(seen), (stretch, belt)) = (&entry.seen, entry.built) else { return };
        let (collider, mut problem) = collider_of(&seen.parts, stretch);
        // With no grip at all, nobody could walk off it.
        let (grip, slick) = if seen.friction == 0.0 { (1.0, SurfaceFlags::SLICK.0) } else { (seen.friction, 0) };
        let finish = Finish { surface: SurfaceFlags(entry.marks.flags.0 | slick), grip, belt, ..Finish::PLAIN };
        if let Some(collider) = collider.map(|collider| Arc::new(collider.with_finish(finish))) {
            let (id, layers) = (self.simulation.next_id(), entry.marks.layers);
            match self.simulation.apply(&Command::AddCollider { collider: collider.clone(), layers, pose }) {
                Ok(_) => {
                    entry.solid = Some((id, collider));
                    self.keys.insert(id, key);
                    self.owners.extend(entry.owner.map(|owner| (id, owner)));
                    old.into_iter().for_each(|old| self.hand_riders_over(old, id));
                }
                Err(refusal) => problem = Some(refusal.to_string()),
            }
        }
        let problem = problem.map(|cause| {
            let node = entry.owner.and_then(|owner| Gd::<Node>::try_from_instance_id(owner).ok());
            format!("{} does not collide: {cause}", node.map_or("A body".to_owned(), |it| it.get_name().to_string()))
        });
        if let Some(problem) = problem.as_ref().filter(|_| problem != entry.problem) {
            godot_warn!("{problem}");
        }
        entry.problem = problem;
    }

    /// A floor that is stretched as it moves becomes a new solid in each round, and must still carry.
    fn hand_riders_over(&mut self, old: Id, new: Id) {
        for &id in self.characters.keys() {
            if let Some(mut character) = self.simulation.get::<Character>(id)
                && let Some(floor) = character.floor.as_mut().filter(|floor| floor.solid == SolidId::Entity(old))
            {
                floor.solid = SolidId::Entity(new);
                _ = self.simulation.apply(&Command::SetCharacter { id, character: Box::new(character) });
            }
        }
    }

    fn drop_solid(&mut self, entry: &mut Entry) -> Option<Id> {
        let (id, _) = entry.solid.take()?;
        _ = (self.simulation.apply(&Command::Remove { id }), self.keys.remove(&id), self.owners.remove(&id));
        self.index.remove(id);
        self.pairs.remove(id);
        Some(id)
    }
}

/// What a node draws, each with its place.
fn meshes_of(node: &Gd<Node3D>) -> Vec<(Gd<Resource>, Transform3D)> {
    if node.is_class("MeshInstance3D") {
        return Vec::from_iter(property::<Option<_>>(node, "mesh").map(|mesh| (mesh, Transform3D::IDENTITY)));
    }
    let list: Vec<Variant> = node.clone().call("get_meshes", &[]).to::<VarArray>().iter_shared().collect();
    list.as_chunks().0.iter().filter_map(|[place, mesh]| mesh.try_to().ok().zip(place.try_to().ok())).collect()
}
