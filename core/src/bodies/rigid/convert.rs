//! Our shapes, poses and ids as rapier's, and back.

use glam::Vec3;
use rapier3d::{math::Pose as Placement, prelude as rapier};

use crate::{
    collision::{Collider, Convex, Id, Layers, Piece, Shape, SolidId, Velocity},
    math::{Bounds, Pose},
};

pub(super) fn placement(pose: Pose) -> Placement {
    Placement::from_parts(pose.position, pose.rotation)
}

pub(super) fn pose(body: &rapier::RigidBody) -> Pose {
    Pose { position: body.translation(), rotation: *body.rotation() }
}

/// Ours is the velocity of the origin; rapier's, of the centre of mass.
pub(super) fn velocity(body: &rapier::RigidBody) -> Velocity {
    Velocity { linear: body.velocity_at_point(body.translation()), angular: body.angvel() }
}

pub(super) fn bounds(aabb: rapier::Aabb) -> Bounds {
    Bounds { min: aabb.mins, max: aabb.maxs }
}

/// Two colliders meet if each collides with a layer of the other.
pub(super) fn groups(layers: Layers, collides_with: Layers) -> rapier::InteractionGroups {
    let [layers, others] = [layers, collides_with].map(|layers| rapier::Group::from_bits_retain(layers.bits()));
    rapier::InteractionGroups::new(layers, others, rapier::InteractionTestMode::And)
}

/// A collider's pose in its body.
pub(super) fn within(collider: &rapier::Collider) -> Placement {
    collider.position_wrt_parent().copied().unwrap_or_default()
}

/// The convex pieces of a body's collider, each with its pose in the body.
pub(super) fn pieces(collider: &rapier::Collider) -> impl Iterator<Item = (Placement, &dyn rapier::Shape)> {
    let (within, compound) = (within(collider), collider.shape().as_compound());
    let parts = compound.into_iter().flat_map(|whole| whole.shapes()).map(move |(at, part)| (within * *at, &**part));
    parts.chain(compound.is_none().then(|| (within, collider.shape())))
}

/// A collider's user data.
pub(super) fn to_user_data(solid: SolidId) -> u128 {
    let (kind, index) = match solid {
        SolidId::Brush(index) => (0, index),
        SolidId::Curve(index) => (1, index),
        SolidId::Entity(Id(index)) => (2, index),
        SolidId::Host(index) => (3, index),
        _ => (3, u32::MAX),
    };
    kind << 32 | u128::from(index)
}

pub(super) fn solid(collider: &rapier::Collider) -> SolidId {
    let index = collider.user_data as u32;
    match collider.user_data >> 32 {
        0 => SolidId::Brush(index),
        1 => SolidId::Curve(index),
        2 => SolidId::Entity(Id(index)),
        _ => SolidId::Host(index),
    }
}

pub(super) fn hull(shape: Shape) -> rapier::SharedShape {
    match shape {
        Shape::Capsule { radius, half_height } => {
            rapier::SharedShape::capsule_y((half_height - radius).max(0.0), radius)
        }
        Shape::Tilted { radius, axis } => rapier::SharedShape::capsule(-axis, axis, radius),
        _ => rapier::SharedShape::cuboid(shape.half().x, shape.half().y, shape.half().z),
    }
}

/// A collider that no body can move. Its friction multiplies a body's, so at 1 the body's own friction applies.
pub(super) fn immovable(shape: rapier::SharedShape, friction: f32) -> rapier::ColliderBuilder {
    let collider = rapier::ColliderBuilder::new(shape).density(0.0).friction(friction);
    collider.friction_combine_rule(rapier::CoefficientCombineRule::Multiply)
}

/// One collider for all of a body.
pub(super) fn collider(body: &Collider) -> rapier::ColliderBuilder {
    let shapes: Vec<_> = body.solid_pieces(Layers::BODY).flat_map(|(piece, _)| shapes(piece)).collect();
    match &shapes[..] {
        [] => rapier::ColliderBuilder::default(),
        [(at, shape)] => rapier::ColliderBuilder::new(shape.clone()).translation(*at),
        _ => rapier::ColliderBuilder::compound(
            shapes.into_iter().map(|(at, shape)| (Placement::from_translation(at), shape)).collect(),
        ),
    }
}

pub(super) fn shapes(piece: &Piece) -> Vec<(Vec3, rapier::SharedShape)> {
    match *piece {
        Piece::Convex(ref convex) => convex_shapes(convex),
        Piece::Round { ends: [one, other], radius } if one == other => vec![(one, rapier::SharedShape::ball(radius))],
        Piece::Round { ends: [one, other], radius } => {
            vec![(Vec3::ZERO, rapier::SharedShape::capsule(one, other, radius))]
        }
        _ => Vec::new(),
    }
}

/// Shapes about their own middle, where 32 bits are most exact. What has no volume becomes triangles.
pub(super) fn convex_shapes(convex: &Convex) -> Vec<(Vec3, rapier::SharedShape)> {
    let (bounds, vertices) = (convex.bounds(), convex.vertices());
    let (centre, half) = (bounds.centre(), bounds.size() / 2.0);
    let is_vertex = |corner: &Vec3| vertices.iter().any(|vertex| vertex.abs_diff_eq(*corner, 1e-4));
    if vertices.len() == 8 && bounds.corners().iter().all(is_vertex) {
        return vec![(centre, rapier::SharedShape::cuboid(half.x, half.y, half.z))];
    }
    let faces: Vec<Vec<Vec3>> =
        convex.faces().map(|(_, corners)| corners.iter().map(|&at| at - centre).collect()).collect();
    let centred: Vec<Vec3> = vertices.iter().map(|&vertex| vertex - centre).collect();
    if faces.len() >= 4
        && let Some(hull) = rapier::SharedShape::convex_hull(&centred)
    {
        return vec![(centre, hull)];
    }
    let sides = if faces.len() == 2 { &faces[..1] } else { &faces[..] };
    let fans = sides.iter().flat_map(|face| face.windows(2).skip(1).map(|pair| [face[0], pair[0], pair[1]]));
    fans.map(|[a, b, c]| (centre, rapier::SharedShape::triangle(a, b, c))).collect()
}
