//! The node that chooses what else is solid, and answers questions about that.

use gardariki_core::collision::{Layers, Query, Shape, Sweep};
use gardariki_motion::bodies::limits;
use godot::{classes::notify::NodeNotification, prelude::*};

use crate::{
    clock::PRIORITY,
    convert::{is_editor, ours, strings, subtree, theirs},
    mirror::{self, Mirror, Scope, Shared, mirror_of},
};

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Geometry {
    /// Collision shapes, and the meshes that have no body of their own.
    Both,
    /// What is solid for Godot.
    #[default]
    CollisionShapes,
    Meshes,
}

/// Chooses what is solid under its parent. Without one, characters and cameras meet what is solid for Godot.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct GardarikiWorld {
    #[export]
    #[var(set)]
    geometry: Geometry,
    /// Only bodies on these physics layers are solid.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX)]
    collision_mask: u32,
    mirror: Option<Shared>,
    base: Base<Node>,
}

#[godot_api]
impl INode for GardarikiWorld {
    fn on_notification(&mut self, what: NodeNotification) {
        // A script that extends this class replaces its virtual methods, but not its notifications.
        match what {
            NodeNotification::ENTER_TREE if !is_editor() => {
                let mirror = mirror_of(&self.base()).ok();
                self.mirror = mirror;
                self.rebuild();
            }
            NodeNotification::READY if !is_editor() => {
                self.base_mut().set_physics_process_priority(PRIORITY);
                self.base_mut().set_physics_process(true);
            }
            NodeNotification::PHYSICS_PROCESS => {
                let seconds = self.base().get_physics_process_delta_time() as f32;
                self.mirror.iter().for_each(|shared| mirror::tick(shared, seconds));
            }
            NodeNotification::EXIT_TREE => {
                self.set_scope(None);
                self.mirror = None;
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
    /// Reads all under its parent again, as is needed after editing a mesh or a group.
    #[func]
    fn rebuild(&self) {
        self.set_scope(Some(Scope { geometry: self.geometry, mask: self.collision_mask }));
    }

    #[func]
    fn set_geometry(&mut self, geometry: Geometry) {
        self.geometry = geometry;
        self.rebuild();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_collision_mask(&mut self, mask: u32) {
        self.collision_mask = mask;
        self.rebuild();
    }

    /// How many bodies and meshes it knows of.
    #[func]
    fn get_solid_count(&self) -> i64 {
        self.mirror().map_or(0, |mirror| {
            mirror.borrow_mut().current();
            mirror.borrow().solid_count() as i64
        })
    }

    /// The first solid or body on a way: its `position`, `normal`, `collider` and the free `fraction`. Empty if none.
    #[func]
    fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
        self.cast_capsule(from, to, 0.0, 0.0)
    }

    /// The same for an upright capsule, by its centre.
    #[func]
    fn cast_capsule(&self, from: Vector3, to: Vector3, radius: f32, height: f32) -> VarDictionary {
        let (Some(shape), Some(mirror)) = (capsule(from, to, radius, height), self.mirror()) else {
            return VarDictionary::new();
        };
        let mut mirror = mirror.borrow_mut();
        let sweep = mirror.sweep(shape, ours(from), ours(to - from), Layers::SOLID | Layers::BODY);
        answer(sweep, from, &mirror)
    }

    /// Every solid, body and character on a capsule's way, in order, but for `exclude`. With no radius it is a ray, and
    /// with no way it is all that is in the capsule.
    #[func]
    fn cast_all(
        &self,
        from: Vector3,
        to: Vector3,
        radius: f32,
        height: f32,
        exclude: AnyArray,
        #[opt(default = 0.0)] ticks_ago: f32,
    ) -> Array<VarDictionary> {
        let (Some(shape), Some(mirror)) = (capsule(from, to, radius, height), self.mirror()) else {
            return Array::new();
        };
        let (mut mirror, motion, mut met) = (mirror.borrow_mut(), ours(to - from), Vec::new());
        mirror.cover_way(shape, ours(from), motion);
        match mirror.simulation.space_ago(ticks_ago) {
            Ok(space) => space.sweep_all(
                shape,
                ours(from),
                motion,
                (Layers::SOLID | Layers::BODY | Layers::CHARACTER).into(),
                &mut met,
            ),
            Err(error) => godot_error!("{error}"),
        }
        let is_wanted = |sweep: &Sweep| {
            !sweep.solid().and_then(|it| mirror.owner(it)).is_some_and(|it| exclude.contains(&it.to_variant()))
        };
        met.into_iter().filter(is_wanted).map(|sweep| answer(sweep, from, &mirror)).collect()
    }

    /// From now on keeps where characters were for up to 1,000 ticks, for `ticks_ago`.
    #[func]
    fn keep_history(&self, ticks: u32) {
        if let Some(Err(error)) = self.mirror().map(|mirror| mirror.borrow_mut().current().keep_history(ticks)) {
            godot_error!("{error}");
        }
    }

    /// What the editor warns of.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let Some(parent) = self.base().get_parent().filter(|_| self.base().is_inside_tree()) else {
            return PackedStringArray::new();
        };
        let worlds = parent.get_children().iter_shared().filter(|child| child.is_class("GardarikiWorld")).count();
        let has_body = |node: Gd<Node>| {
            ["StaticBody3D", "RigidBody3D", "GridMap"].into_iter().any(|class| node.is_class(class))
                || node.get("use_collision").booleanize()
        };
        let own = [
            (worlds > 1, "Its parent has another GardarikiWorld. Keep one."),
            (
                self.geometry == Geometry::CollisionShapes && !subtree(parent).any(has_body),
                "Nothing under its parent has a body. Add some, or set `geometry` to make meshes solid.",
            ),
        ];
        let mut all: Vec<_> = own.into_iter().filter(|problem| problem.0).map(|problem| problem.1.to_owned()).collect();
        if let Some(mut mirror) = self.mirror.as_ref().map(|shared| shared.borrow_mut()) {
            mirror.current();
            all.extend(mirror.problems().map(str::to_owned));
        }
        strings(all)
    }
}

impl GardarikiWorld {
    /// `None` outside the tree, and in the editor.
    pub fn mirror(&self) -> Option<Shared> {
        self.mirror.clone()
    }

    fn set_scope(&self, scope: Option<Scope>) {
        if let Some((shared, parent)) = self.mirror.as_ref().and_then(|it| Some((it, self.base().get_parent()?))) {
            shared.borrow_mut().set_scope(parent, scope);
        }
    }
}

/// `None`, after an error, if a number makes no sense.
fn capsule(from: Vector3, to: Vector3, radius: f32, height: f32) -> Option<Shape> {
    let sizes = limits::sizes([("radius", radius), ("height", height)]);
    let checked = sizes.and(limits::vector("from", ours(from))).and(limits::vector("to", ours(to)));
    checked.map_err(|error| godot_error!("{error}")).ok()?;
    Some(if radius > 0.0 { Shape::Capsule { radius, half_height: radius.max(height / 2.0) } } else { Shape::POINT })
}

fn answer(sweep: Sweep, from: Vector3, mirror: &Mirror) -> VarDictionary {
    let mut answer = VarDictionary::new();
    if let Some((solid, normal)) = sweep.solid().zip(sweep.normal()) {
        answer.set("position", if let Sweep::Hit(hit) = sweep { theirs(hit.point) } else { from });
        answer.set("normal", theirs(normal));
        answer.set("collider", &mirror.owner(solid).to_variant());
        answer.set("fraction", sweep.fraction());
    }
    answer
}
