//! What a camera follows: one of our characters, or any other node.

use std::sync::Arc;

use gardariki_core::{
    bodies::CharacterSettings,
    cameras::Target,
    collision::SolidId,
    glam::{Quat, Vec3},
    math::{Gaze, wrap_degrees},
};
use gardariki_motion::bodies::tilted_to;
use godot::{
    classes::{CharacterBody3D, CollisionObject3D},
    prelude::*,
};

use crate::{
    character::{GardarikiCharacter, Walker, hull::Measure},
    convert::{LEAST_SECONDS, Outcome, affine, ancestors, component, ours},
    mirror::Shared,
};

/// Metres. A node that goes so much further in a tick than it did in the last has been put elsewhere.
const TELEPORT: f32 = 3.0;
/// How far a body's eye is from its middle to its top.
const EYE: f32 = 0.8;

/// A target as it was at a tick.
pub struct Subject {
    node: Gd<Node3D>,
    character: Option<Gd<GardarikiCharacter>>,
    aim: Target,
    /// A character's count of them.
    teleports: u32,
    /// Another node's yaw, when the camera first followed it.
    first_yaw: f32,
}

fn yaw_of(node: &Gd<Node3D>, orientation: Quat) -> f32 {
    Gaze::along(orientation.conjugate() * affine(node.get_global_transform()).transform_vector3(Vec3::NEG_Z)).yaw
}

impl Subject {
    /// A node as it is now, `dt` seconds after `before`. The target's gaze is left to the caller.
    pub fn of(node: Gd<Node3D>, before: Option<Self>, shared: &Shared, dt: f32) -> Outcome<(Self, Target)> {
        let before = before.filter(|before| before.node.instance_id_unchecked() == node.instance_id());
        let character = node.clone().try_cast::<GardarikiCharacter>().ok();
        let (aim, teleports) = match &character {
            Some(character) => {
                let (own, id) = Walker::of(character, Walker::join).ok_or("Its target is not in a world.")?;
                let (simulation, teleports) = (&own.borrow().simulation, Walker::of(character, |own| own.teleports()));
                let settings = component::<Arc<CharacterSettings>>(simulation, id)?;
                let mut aim = Target::of(&component(simulation, id)?, &settings);
                aim.solid = Some(SolidId::Entity(id));
                aim.teleported = before.as_ref().is_none_or(|before| before.teleports != teleports);
                (aim, teleports)
            }
            None => (aim_at(&node, before.as_ref().map(|before| &before.aim), shared, dt), 0),
        };
        let first_yaw = before.map_or_else(|| yaw_of(&node, aim.orientation), |before| before.first_yaw);
        Ok((Self { node, character, aim, teleports, first_yaw }, aim))
    }

    /// Where it looks now, with or without the turns of its node. `own` is how far the camera itself has been turned.
    pub fn gaze(&self, own: Gaze, turns_with_node: bool) -> Gaze {
        if !self.node.is_instance_valid() || !self.node.is_inside_tree() {
            return Gaze { yaw: wrap_degrees(own.yaw + self.first_yaw), ..own };
        }
        let (gaze, more) = match &self.character {
            Some(character) if turns_with_node => return Walker::of(character, |own| own.gaze()),
            Some(character) => Walker::of(character, |own| (own.gaze(), -own.node_turn())),
            None if turns_with_node => (own, yaw_of(&self.node, self.aim.orientation)),
            None => (own, self.first_yaw),
        };
        Gaze { yaw: wrap_degrees((gaze.yaw + more) % 360.0), ..gaze }
    }
}

/// A body is seen near the top of its shapes, and any other node at its origin.
fn aim_at(node: &Gd<Node3D>, before: Option<&Target>, shared: &Shared, dt: f32) -> Target {
    let plain = node.clone().upcast::<Node>();
    let body =
        [plain.clone()].into_iter().chain(ancestors(&plain)).find_map(|it| it.try_cast::<CollisionObject3D>().ok());
    let walker = body.clone().and_then(|body| body.try_cast::<CharacterBody3D>().ok());
    let up = walker.map_or(Vec3::Y, |walker| ours(walker.get_up_direction()));
    let measure = node.clone().try_cast::<CollisionObject3D>().ok().and_then(|mut body| Measure::of(&mut body, None).0);
    let transform = affine(node.get_global_transform());
    let centre = transform.transform_point3(measure.map_or(Vec3::ZERO, |it| it.bounds.centre()));
    let half_height = measure.map_or(0.0, |it| it.bounds.size().y / 2.0) * transform.y_axis.length();

    let mut aim = Target::new(centre, centre + up * (EYE * half_height), Gaze::default());
    aim.eye_height = (1.0 + EYE) * half_height;
    aim.orientation = tilted_to(before.map_or(Quat::IDENTITY, |before| before.orientation), up, 0.0);
    aim.solid = body.and_then(|body| shared.borrow().solid_of(body.instance_id()));
    aim.teleported = before.is_none_or(|before| centre.distance(before.centre + before.velocity * dt) > TELEPORT);
    if let Some(before) = before.filter(|_| dt > LEAST_SECONDS) {
        // What has really begun to go so fast is cut to only once.
        aim.velocity = if aim.teleported && !before.teleported { Vec3::ZERO } else { (centre - before.centre) / dt };
    }
    aim
}
