//! A character's size: from its collision shapes or else its settings, and scaled with its node.

use std::sync::Arc;

use gardariki_core::{
    bodies::{CharacterSettings, Hull, SettingError},
    collision::{Layers, Shape},
    glam::{Affine3A, Vec3},
    math::Bounds,
};
use godot::{
    classes::{BoxShape3D, CapsuleShape3D, CharacterBody3D, CollisionObject3D, Shape3D, physics_server_3d::BodyAxis},
    prelude::*,
};

use crate::{
    convert::{affine, theirs},
    shapes::{Data, each_shape},
};

/// Metres. No hull is smaller, though a node may be scaled to nothing.
const LEAST_SIZE: f32 = 0.02;

/// The box round a body's collision shapes, in its own space.
#[derive(Clone, Copy, PartialEq)]
pub struct Measure {
    pub bounds: Bounds,
    is_box: bool,
}

impl Measure {
    /// Of its shapes but the disabled ones and those of the owner `left_out`; and whether it has only disabled ones.
    pub fn of(body: &mut CollisionObject3D, left_out: Option<u32>) -> (Option<Self>, bool) {
        let (mut bounds, mut rays, mut is_box) = (Bounds::EMPTY, Bounds::EMPTY, true);
        let has_any = each_shape(body, left_out, |shape, place| match Data::of(shape.get_rid(), Some(&shape)) {
            ray @ Data::Ray(_) => rays = rays.union(ray.bounds(affine(place))),
            data => {
                (bounds, is_box) = (bounds.union(data.bounds(affine(place))), is_box && matches!(data, Data::Box(_)))
            }
        });
        // A separation ray holds the rest above the floor.
        let min = bounds.min.with_y(bounds.min.y.min(rays.min.y));
        let measure = (!bounds.is_empty()).then_some(Self { bounds: Bounds { min, ..bounds }, is_box });
        (measure, has_any && measure.is_none())
    }
}

/// All that a character's settings are made from.
#[derive(Clone)]
pub struct Offer {
    pub settings: Arc<CharacterSettings>,
    pub body: Body,
}

/// What its node says.
#[derive(Clone, Copy, PartialEq)]
pub struct Body {
    pub measure: Option<Measure>,
    pub scale: Vec3,
    meets_characters: bool,
    /// Radians.
    floor_max_angle: f32,
    /// Whether it may not move along X, Y and Z.
    pub locks: [bool; 3],
}

impl Body {
    pub fn of(node: &CharacterBody3D, transform: Affine3A, measure: Option<Measure>, meets_characters: bool) -> Self {
        let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
        // A turn rounds them, which must not count as a change.
        let scale = (Vec3::from(axes.map(|axis| axis.length())) * 1e4).round() / 1e4;
        let locks = [BodyAxis::LINEAR_X, BodyAxis::LINEAR_Y, BodyAxis::LINEAR_Z].map(|axis| node.get_axis_lock(axis));
        Self { measure, scale, meets_characters, floor_max_angle: node.get_floor_max_angle(), locks }
    }
}

impl PartialEq for Offer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.settings, &other.settings) && self.body == other.body
    }
}

fn heights(settings: &mut CharacterSettings) -> [&mut f32; 4] {
    let CharacterSettings { crouch_height, eye_height, crouch_eye_height, step_height, .. } = settings;
    [crouch_height, eye_height, crouch_eye_height, step_height]
}

/// Gives it another height, and its other heights in proportion.
fn stretch(settings: &mut CharacterSettings, height: f32) {
    let ratio = height / std::mem::replace(&mut settings.height, height);
    if ratio != 1.0 {
        heights(settings).into_iter().for_each(|other| *other = (*other * ratio).min(height));
        settings.crouch_height = settings.crouch_height.max(LEAST_SIZE);
    }
}

impl Offer {
    pub fn settings(&self) -> Result<CharacterSettings, SettingError> {
        let (mut new, mut usual) = (CharacterSettings::clone(&self.settings), CharacterSettings::modern());
        // The heights that nobody has set shrink with one that they would not fit.
        if new.eye_height.max(new.crouch_height) > new.height {
            let ratio = new.height / usual.height;
            let unset = heights(&mut new).into_iter().zip(heights(&mut usual)).filter(|(own, usual)| own == usual);
            unset.for_each(|(own, _)| *own *= ratio);
        }
        if new.crouch_eye_height > new.crouch_height && new.crouch_eye_height == usual.crouch_eye_height {
            new.crouch_eye_height *= new.crouch_height / usual.crouch_height;
        }
        new.validate()?;

        let Body { measure, scale, meets_characters, floor_max_angle, locks } = self.body;
        let size = scale * measure.map_or(Vec3::new(new.width, new.height, new.width), |it| it.bounds.size());
        new.width = size.x.min(size.z).max(LEAST_SIZE);
        stretch(&mut new, size.y.max(LEAST_SIZE));
        if let Some(measure) = measure {
            (new.hull, new.width) =
                if measure.is_box { (Hull::Box, new.width) } else { (Hull::Capsule, new.width.min(new.height)) };
        }
        if new.slope_limit == usual.slope_limit && (floor_max_angle.to_degrees() - usual.slope_limit).abs() > 0.01 {
            new.slope_limit = floor_max_angle.to_degrees().clamp(0.0, 85.0);
        }
        if new.plane_normal == Vec3::ZERO && locks[0] != locks[2] {
            new.plane_normal = if locks[0] { Vec3::X } else { Vec3::Z };
        }
        let characters = if meets_characters { Layers::CHARACTER } else { Layers::NONE };
        (new.layers, new.collides_with) = (characters, new.collides_with.without(Layers::CHARACTER) | characters);
        new.validate().map(|()| new)
    }
}

/// The shape that Godot's physics sees of a character that has been given none.
#[derive(Default)]
pub struct StandIn {
    pub owner: Option<u32>,
    shown: Option<(Shape, Vec3)>,
}

impl StandIn {
    pub fn shows(&self, hull: Option<(Shape, Vec3)>) -> bool {
        self.shown == hull
    }

    /// Takes a hull and its node's scale, or with none, goes.
    #[cold]
    pub fn fit(&mut self, body: &mut Gd<CollisionObject3D>, hull: Option<(Shape, Vec3)>) {
        self.shown = hull;
        let Some((hull, scale)) = hull else {
            return self.owner.take().into_iter().for_each(|owner| body.remove_shape_owner(owner));
        };
        let owner = *self.owner.get_or_insert_with(|| body.clone().create_shape_owner(&*body));
        let (half, is_box) = (hull.half() / scale.max(Vec3::splat(1e-3)), matches!(hull, Shape::Box { .. }));
        // Changed in place, the shape never leaves the areas that it is in.
        let old = (body.shape_owner_get_shape_count(owner) > 0).then(|| body.shape_owner_get_shape(owner, 0)).flatten();
        let shape: Gd<Shape3D> = if is_box {
            let mut shape = old.clone().and_then(|old| old.try_cast().ok()).unwrap_or_else(BoxShape3D::new_gd);
            shape.set_size(theirs(half * 2.0));
            shape.upcast()
        } else {
            let mut shape = old.clone().and_then(|old| old.try_cast().ok()).unwrap_or_else(CapsuleShape3D::new_gd);
            shape.set_radius(half.x.min(half.z));
            shape.set_height(half.y * 2.0);
            shape.upcast()
        };
        if old.as_ref() != Some(&shape) {
            body.shape_owner_clear_shapes(owner);
            body.shape_owner_add_shape(owner, &shape);
        }
        body.shape_owner_set_transform(owner, Transform3D { origin: Vector3::UP * half.y, ..Transform3D::IDENTITY });
    }
}
