//! A character's stand-in in Godot's own physics.

use gardariki_core::collision::Shape;
use godot::{
    classes::{ClassDb, Engine, node::InternalMode},
    prelude::*,
};

use crate::convert::theirs;

/// A hidden kinematic body that goes by the character's name, so that areas, rays and rigid bodies meet the character.
pub struct Proxy {
    body: Gd<Node3D>,
    hull: Gd<Node3D>,
    shown: Option<(Shape, u32, u32)>,
}

fn make<T: GodotClass>(class: &str) -> Gd<T> {
    ClassDb::singleton().instantiate(class).to()
}

impl Proxy {
    pub fn under(mut character: Gd<Node3D>) -> Self {
        let (mut body, hull) = (make::<Node3D>("AnimatableBody3D"), make::<Node3D>("CollisionShape3D"));
        body.set("sync_to_physics", &false.to_variant());
        body.add_child(&hull);
        let name = [body.call("get_rid", &[]), character.instance_id().to_variant()];
        if let Some(mut server) = Engine::singleton().get_singleton("PhysicsServer3D") {
            server.call("body_attach_object_instance_id", &name);
        }
        character.add_child_ex(&body).internal(InternalMode::BACK).done();
        Self { body, hull, shown: None }
    }

    /// Takes the character's hull, and its collision layer and mask.
    #[inline]
    pub fn fit(&mut self, shape: Shape, layer: u32, mask: u32) {
        if self.shown != Some((shape, layer, mask)) {
            self.refit(shape, layer, mask);
        }
    }

    #[cold]
    fn refit(&mut self, shape: Shape, layer: u32, mask: u32) {
        self.shown = Some((shape, layer, mask));
        if !self.hull.is_instance_valid() {
            return;
        }
        let (half, is_box) = (shape.half(), matches!(shape, Shape::Box { .. }));
        // Changed in place, the shape never leaves the areas that it is in.
        let class = if is_box { "BoxShape3D" } else { "CapsuleShape3D" };
        let old = self.hull.get("shape").try_to::<Gd<Resource>>().ok().filter(|old| old.is_class(class));
        let mut resource = old.unwrap_or_else(|| make(class));
        if is_box {
            resource.set("size", &theirs(half * 2.0).to_variant());
        } else {
            resource.set("radius", &half.x.to_variant());
            resource.set("height", &(half.y * 2.0).to_variant());
        }
        self.hull.set("shape", &resource.to_variant());
        self.hull.set_position(Vector3::UP * half.y);
        self.body.set("collision_layer", &layer.to_variant());
        self.body.set("collision_mask", &mask.to_variant());
    }
}
