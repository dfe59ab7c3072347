//! What a node's groups, and the world above it, say that it is to be.

use gardariki_core::collision::{Layers, SurfaceFlags};
use godot::prelude::*;

use super::Mirror;
use crate::{
    convert::{ancestors, property},
    world::Geometry,
};

/// What a world asks for under its parent.
#[derive(Clone, Copy)]
pub struct Scope {
    pub geometry: Geometry,
    pub mask: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Marks {
    pub layers: Layers,
    pub flags: SurfaceFlags,
    /// It is solid only while it is on one of these layers of Godot's.
    pub mask: u32,
}

impl Marks {
    pub const PLAIN: Self = Self { layers: Layers::SOLID, flags: SurfaceFlags::NONE, mask: u32::MAX };
}

impl Mirror {
    /// Those of the bodies that a node has, or else of what it draws. `None` if that is not solid.
    pub(super) fn marks_of(&self, node: &Gd<Node>, is_drawn: bool) -> Option<Marks> {
        let line: Vec<_> = [node.clone()].into_iter().chain(ancestors(node)).collect();
        let scope = line.iter().find_map(|node| self.scopes.get(&node.instance_id()).copied());
        let Scope { geometry, mask } = scope.unwrap_or(Scope { geometry: Geometry::CollisionShapes, mask: u32::MAX });
        let is_in = |group: &str| line.iter().any(|node| node.is_in_group(group));
        let is_under = |class: &str| line.iter().any(|node| node.is_class(class));
        let has_body = || match node.is_class("CSGShape3D") {
            true => property(node, "use_collision"),
            false => {
                is_under("CollisionObject3D")
                    || node.get_children().iter_shared().any(|it| it.is_class("PhysicsBody3D"))
            }
        };
        let is_wanted = match geometry {
            _ if node.is_class("Area3D") => is_in("gardariki_water"),
            _ if node.is_class("GardarikiCharacter") || node.is_class("SoftBody3D") => false,
            _ if !is_drawn => geometry != Geometry::Meshes,
            Geometry::CollisionShapes => false,
            _ if ["GardarikiCharacter", "Skeleton3D", "Camera3D", "GardarikiCamera"].into_iter().any(is_under) => false,
            _ if node.is_class("CSGShape3D") && line.get(1).is_some_and(|it| it.is_class("CSGShape3D")) => false,
            Geometry::Meshes => true,
            Geometry::Both => !has_body(),
        };
        if !is_wanted || is_in("gardariki_ignore") {
            return None;
        }
        let body = line.iter().find(|node| node.is_class("CollisionObject3D")).unwrap_or(node);
        let kinds = [
            (is_in("gardariki_water"), Layers::WATER),
            (is_in("gardariki_one_way"), Layers::ONE_WAY),
            (is_in("gardariki_clip"), Layers::PLAYER_CLIP),
            (body.is_class("RigidBody3D") || body.is_class("PhysicalBone3D"), Layers::BODY),
            (body.is_class("CharacterBody3D"), Layers::CHARACTER),
        ];
        let flag = |group, flag: SurfaceFlags| if is_in(group) { flag.0 } else { 0 };
        let flags = flag("gardariki_ladder", SurfaceFlags::LADDER) | flag("gardariki_slick", SurfaceFlags::SLICK);
        let layers = kinds.iter().find(|kind| kind.0).map_or(Layers::SOLID, |kind| kind.1);
        Some(Marks { layers, flags: SurfaceFlags(flags), mask })
    }
}
