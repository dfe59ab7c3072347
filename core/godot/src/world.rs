//! The node that makes a scene solid for characters and cameras.

use std::{cell::RefCell, rc::Rc};

use gardariki_core::{
    bodies::Character,
    collision::{Layers, Query, Shape, SolidId, Sweep},
    glam::Vec3,
};
use gardariki_motion::bodies::limits;
use godot::{classes::notify::NodeNotification, prelude::*};

use crate::{
    character::GardarikiCharacter,
    convert::{Complaint, ancestors, is_editor, ours, strings, theirs},
    mirror::{Changed, Mirror},
};

const GROUP: &str = "_gardariki_worlds";
const TREE_SIGNALS: [&str; 2] = ["node_added", "node_removed"];
/// Scripts move platforms and characters at 0. Riders are carried after that, so the two are drawn together.
pub const PRIORITY: i32 = 1000;

pub type Shared = Rc<RefCell<Mirror>>;

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Geometry {
    /// Collision shapes, and the meshes that have no body of their own.
    #[default]
    Both,
    CollisionShapes,
    Meshes,
}

/// Makes all under its parent solid for characters and cameras, and follows what moves there.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct GardarikiWorld {
    #[export]
    geometry: Geometry,
    /// Only bodies on these physics layers are solid.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    collision_mask: u32,
    mirror: Option<(Shared, Callable)>,
    complaint: Complaint,
    base: Base<Node>,
}

/// The world whose parent is the nearest ancestor of a node in the tree.
pub fn world_of(node: &Gd<Node>) -> Option<Gd<GardarikiWorld>> {
    let worlds = node.is_inside_tree().then(|| node.get_tree().get_nodes_in_group(GROUP))?;
    let beside = |parent| worlds.iter_shared().find(|world| world.get_parent().as_ref() == Some(&parent));
    ancestors(node).find_map(beside)?.try_cast().ok()
}

#[godot_api]
impl INode for GardarikiWorld {
    fn on_notification(&mut self, what: NodeNotification) {
        // A script that extends this class replaces its virtual methods, but not its notifications.
        match what {
            NodeNotification::ENTER_TREE => self.base_mut().add_to_group(GROUP),
            NodeNotification::READY if !is_editor() => {
                self.base_mut().set_physics_process_priority(PRIORITY);
                self.base_mut().set_physics_process(true);
            }
            NodeNotification::PHYSICS_PROCESS if !is_editor() => self.tick(),
            NodeNotification::EXIT_TREE => {
                let Some((mirror, listener)) = self.mirror.take() else { return };
                mirror.borrow_mut().is_closed = true;
                TREE_SIGNALS.iter().for_each(|&signal| self.base().get_tree().disconnect(signal, &listener));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}

#[godot_api]
impl GardarikiWorld {
    /// Reads the scene again, as is needed after editing a shape, a mesh or a group.
    #[func]
    fn rebuild(&mut self) {
        self.mirror().inspect(|mirror| mirror.borrow_mut().start_afresh((self.geometry, self.collision_mask)));
    }

    #[func]
    fn get_solid_count(&mut self) -> i64 {
        self.mirror().map_or(0, |mirror| {
            mirror.borrow_mut().current();
            mirror.borrow().solid_count() as i64
        })
    }

    /// The first solid or body on a way: its `position`, `normal`, `collider` and the free `fraction`. Empty if none.
    #[func]
    fn intersect_ray(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        self.cast_capsule(from, to, 0.0, 0.0)
    }

    /// The same for an upright capsule, by its centre.
    #[func]
    fn cast_capsule(&mut self, from: Vector3, to: Vector3, radius: f32, height: f32) -> VarDictionary {
        let (mut answer, from, to) = (VarDictionary::new(), ours(from), ours(to));
        let sizes = limits::sizes([("radius", radius), ("height", height)]);
        if let Err(error) = sizes.and(limits::vector("from", from)).and(limits::vector("to", to)) {
            godot_error!("{error}");
            return answer;
        }
        let Some(mirror) = self.mirror() else { return answer };
        let mut mirror = mirror.borrow_mut();
        let shape =
            if radius > 0.0 { Shape::Capsule { radius, half_height: radius.max(height / 2.0) } } else { Shape::POINT };
        let sweep = mirror.current().space().sweep(shape, from, to - from, (Layers::SOLID | Layers::BODY).into());
        let (point, normal, solid): (Vec3, Vec3, SolidId) = match sweep {
            Sweep::Clear => return answer,
            Sweep::Hit(hit) => (hit.point, hit.normal, hit.solid),
            Sweep::Inside(overlap) => (from, overlap.normal, overlap.solid),
        };
        answer.set("position", theirs(point));
        answer.set("normal", theirs(normal));
        answer.set("collider", &mirror.owner(solid).to_variant());
        answer.set("fraction", sweep.fraction());
        answer
    }

    /// What the editor warns of.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let Some(parent) = self.base().get_parent().filter(|_| self.base().is_inside_tree()) else {
            return PackedStringArray::new();
        };
        let mut mirror = Mirror::new(&parent, (self.geometry, self.collision_mask), Changed::default());
        mirror.is_closed = true;
        mirror.current();
        let worlds = parent.get_children().iter_shared().filter(|child| child.is_class("GardarikiWorld")).count();
        let own = [
            (worlds > 1, "Its parent has another GardarikiWorld. Only the first is used."),
            (
                mirror.solid_count() == 0,
                "Nothing under its parent is solid. Add meshes, or bodies with collision shapes.",
            ),
        ];
        let own = own.into_iter().filter(|problem| problem.0).map(|problem| problem.1);
        strings(own.chain(mirror.problems.values().map(String::as_str)))
    }
}

impl GardarikiWorld {
    /// `None` outside the tree.
    pub fn mirror(&mut self) -> Option<Shared> {
        if self.mirror.is_none() && self.base().is_inside_tree() {
            let changed = Changed::default();
            let mirror = Mirror::new(&self.base().get_parent()?, (self.geometry, self.collision_mask), changed.clone());
            let listener = Callable::from_linked_fn("notice_node", &self.to_gd(), move |arguments| {
                changed.borrow_mut().extend(arguments.first().and_then(|node| node.object_id()));
            });
            TREE_SIGNALS.iter().for_each(|&signal| _ = self.base().get_tree().connect(signal, &listener));
            self.mirror = Some((Rc::new(RefCell::new(mirror)), listener));
        }
        self.mirror.as_ref().map(|(mirror, _)| mirror.clone())
    }

    fn tick(&mut self) {
        let (Some(mirror), dt) = (self.mirror(), self.base().get_physics_process_delta_time() as f32) else { return };
        let mut mirror = mirror.borrow_mut();
        mirror.follow();
        // Time may be stopped.
        if dt > 1e-6
            && let Err(error) = mirror.simulation.step_solids(dt)
        {
            let node = self.to_gd().upcast::<Node>();
            self.complaint.make(&node, error);
        }
        let simulation = &mirror.simulation;
        let moved = simulation.carried().filter_map(|id| {
            let centre = simulation.get::<Character>(id)?.centre;
            Some((mirror.owner(SolidId::Entity(id))?.try_cast::<GardarikiCharacter>().ok()?, centre))
        });
        let moved: Vec<_> = moved.collect();
        drop(mirror);
        moved.into_iter().for_each(|(mut node, centre)| node.bind_mut().carry_to(centre));
    }
}
