//! One surface that a character met.

use gardariki_core::{bodies::CharacterContact, collision::SolidId, glam::Vec3};
use godot::{
    classes::{CharacterBody3D, IKinematicCollision3D, KinematicCollision3D},
    prelude::*,
};

use super::PROBE;
use crate::{convert::theirs, mirror::Mirror};

/// A `KinematicCollision3D` with Gardariki's own answers, which are also properties.
#[derive(GodotClass)]
#[class(init, base = KinematicCollision3D)]
pub struct GardarikiCollision {
    position: Vector3,
    normal: Vector3,
    collider: Variant,
    collider_velocity: Vector3,
    #[init(val = Rid::Invalid)]
    body: Rid,
    base: Base<KinematicCollision3D>,
}

impl GardarikiCollision {
    pub fn of(contact: &CharacterContact, mirror: &Mirror, mut character: Gd<CharacterBody3D>) -> Gd<Self> {
        let collision = Gd::from_init_fn(|base| Self {
            position: theirs(contact.point),
            normal: theirs(contact.normal),
            collider: mirror.owner(contact.solid).to_variant(),
            collider_velocity: theirs(contact.velocity),
            body: if let SolidId::Entity(id) = contact.solid { mirror.pairs.body_of(id) } else { Rid::Invalid },
            base,
        });
        // A variable of the engine's class calls the engine's methods, so the engine finds the same surface.
        let (from, motion) = (character.get_global_transform(), theirs(Vec3::ZERO - contact.normal * PROBE));
        character.test_move_ex(from, motion).collision(&collision).recovery_as_collision(true).done();
        collision
    }
}

#[godot_api]
impl GardarikiCollision {
    #[func]
    fn get_position(&self, #[opt(default = 0)] _index: i32) -> Vector3 {
        self.position
    }

    #[func]
    fn get_normal(&self, #[opt(default = 0)] _index: i32) -> Vector3 {
        self.normal
    }

    /// In radians.
    #[func]
    fn get_angle(&self, #[opt(default = 0)] _index: i32, #[opt(default = Vector3::UP)] up: Vector3) -> f32 {
        self.normal.angle_to(up)
    }

    #[func]
    fn get_collider(&self, #[opt(default = 0)] _index: i32) -> Option<Gd<Object>> {
        self.collider.try_to().ok()
    }

    #[func]
    fn get_collider_id(&self, #[opt(default = 0)] index: i32) -> i64 {
        self.get_collider(index).map_or(0, |collider| collider.instance_id().to_i64())
    }

    #[func]
    fn get_collider_rid(&self, #[opt(default = 0)] _index: i32) -> Rid {
        self.body
    }

    #[func]
    fn get_collider_velocity(&self, #[opt(default = 0)] _index: i32) -> Vector3 {
        self.collider_velocity
    }

    #[func]
    fn get_collision_count(&self) -> i32 {
        1
    }
}

#[godot_api]
impl IKinematicCollision3D for GardarikiCollision {
    fn on_get(&self, property: StringName) -> Option<Variant> {
        Some(match &*property.to_string() {
            "position" => self.position.to_variant(),
            "normal" => self.normal.to_variant(),
            "collider" => self.get_collider(0).to_variant(),
            "collider_velocity" => self.collider_velocity.to_variant(),
            _ => return None,
        })
    }
}
