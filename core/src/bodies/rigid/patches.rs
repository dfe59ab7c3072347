//! Meshes in rapier's world.
//!
//! A mesh is one collider there, which only stands in for it. Before a step we find where each body meets its triangles,
//! and rapier's narrow phase is handed those few manifolds. So the solver's work does not grow with a mesh's density.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Mat3A, Vec3};
use rapier3d::{
    geometry::{ContactData, ContactManifoldData},
    math::Pose as Placement,
    parry::{
        query::{
            ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
            PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
            ShapeIntersection, TrackedContact, Unsupported, details::NormalConstraints,
        },
        shape::{PackedFeatureId, Shape},
    },
    prelude::{self as rapier, ContactManifold, PhysicsWorld},
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{clusters::MARGIN, convert, manifolds::Gatherer, seams};
use crate::{
    collision::{Id, PlacedMesh, Query},
    math::{Bounds, rounding},
};

/// Metres that a body may move on a mesh before its contacts are found anew.
const DRIFT: f32 = 0.002;

/// The shape that stands in for a mesh, about the middle of its bounds. Nothing else has its type.
pub(super) fn stand_in(bounds: Bounds) -> (Vec3, rapier::SharedShape) {
    let half = bounds.size() / 2.0;
    (bounds.centre(), rapier::SharedShape::round_cuboid(half.x, half.y, half.z, MARGIN))
}

pub(super) fn is_stand_in(shape: &dyn Shape) -> bool {
    shape.as_round_cuboid().is_some()
}

/// A mesh whose bounds a body is near.
pub(super) struct NearMesh {
    pub stand_in: rapier::ColliderHandle,
    pub placed: PlacedMesh,
    /// The pose of the space that it is placed in, before the step.
    pub space: Placement,
}

/// Where a body meets a mesh.
#[derive(Serialize, Deserialize)]
struct Patch {
    /// The body's pose in the mesh's space, when this was found.
    pose: Placement,
    /// In order of piece.
    manifolds: Vec<Manifold>,
}

#[derive(Serialize, Deserialize)]
struct Manifold {
    piece: u32,
    /// In the stand-in's space.
    normal: Vec3,
    /// Each one's number, and its place in the stand-in's space and in that of the body's collider.
    points: SmallVec<[(u8, Vec3, Vec3); 4]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Patches(BTreeMap<Id, Vec<(rapier::ColliderHandle, Arc<Patch>)>>);

impl Patches {
    pub fn forget(&mut self, id: Id) {
        self.0.remove(&id);
    }

    /// Brings a body's patches up to date. A sleeper keeps those with the meshes that are not listed.
    pub fn update(
        &mut self,
        world: &PhysicsWorld,
        (id, body): (Id, &rapier::RigidBody),
        near: &[NearMesh],
        ground: &dyn Query,
    ) {
        if near.is_empty() {
            if !body.is_sleeping() {
                self.forget(id);
            }
            return;
        }
        let (own, collider) = (self.0.entry(id).or_default(), &world.colliders[body.colliders()[0]]);
        let sphere = collider.shape().compute_local_bounding_sphere();
        let radius = convert::within(collider).transform_point(sphere.center).length() + sphere.radius;
        let mut old = std::mem::take(own);
        for mesh in near {
            let pose = mesh.space.inv_mul(body.position());
            let is_current = |patch: &Arc<Patch>| {
                let turn = (patch.pose.rotation.conjugate() * pose.rotation).xyz().length();
                patch.pose.translation.distance(pose.translation) + 2.0 * turn * radius < DRIFT
            };
            let known = old.iter().position(|entry| entry.0 == mesh.stand_in).map(|index| old.swap_remove(index).1);
            let patch = known.filter(is_current).unwrap_or_else(|| Arc::new(Patch::find(collider, pose, mesh, ground)));
            own.push((mesh.stand_in, patch));
        }
        own.extend(old.into_iter().filter(|entry| body.is_sleeping() && world.colliders.contains(entry.0)));
    }

    /// Makes the narrow phase answer from these patches in the next step.
    pub fn hand_over(&self, world: &mut PhysicsWorld, handle_of: impl Fn(Id) -> Option<rapier::RigidBodyHandle>) {
        let mut table = BTreeMap::new();
        for (&id, own) in &self.0 {
            let Some(body) = handle_of(id).map(|handle| &world.colliders[world.bodies[handle].colliders()[0]]) else {
                continue;
            };
            for (stand_in, patch) in own.iter().filter(|(_, patch)| !patch.manifolds.is_empty()) {
                let Some(stand_in) = world.colliders.get(*stand_in) else { continue };
                table.insert([stand_in.shape(), body.shape()].map(address), patch.clone());
            }
        }
        world.narrow_phase.set_query_dispatcher(Dispatcher(table));
    }
}

/// A dispatcher is given shapes and nothing else, and each collider has its own.
fn address(shape: &dyn Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}

/// Visits the corners of the triangles near a box, in the space of `pose`. Both are in the mesh's space.
pub(super) fn triangles_near(placed: &PlacedMesh, bounds: Bounds, pose: &Placement, mut visit: impl FnMut([Vec3; 3])) {
    // The difference comes first, since single precision keeps that exact.
    let (back, origin) = (Mat3A::from_quat(pose.rotation.conjugate()), pose.translation);
    placed
        .triangles_near(bounds, |_, [a, b, c]| visit([back * (a - origin), back * (b - origin), back * (c - origin)]));
}

impl Patch {
    fn find(collider: &rapier::Collider, pose: Placement, mesh: &NearMesh, ground: &dyn Query) -> Self {
        let (mut manifolds, centre) = (Vec::new(), mesh.placed.bounds().centre());
        for (piece, (within, shape)) in (0..).zip(convert::pieces(collider)) {
            let (place, in_collider) = (pose * within, convert::within(collider).inv_mul(&within));
            let mut gatherer = Gatherer::new(shape, rounding(place.translation));
            let bounds = convert::bounds(shape.compute_aabb(&place)).grown(Vec3::splat(MARGIN));
            triangles_near(&mesh.placed, bounds, &place, |corners| gatherer.meet(corners));

            let (in_world, radius) = (mesh.space * place, gatherer.radius);
            let goes_on = |edge, face, normal| {
                let face = (in_world.transform_point(edge), in_world.rotation * face);
                let (at, normal) = seams::continuing_face(ground, face, in_world.rotation * normal)?;
                Some((in_world.inverse_transform_point(at), in_world.rotation.conjugate() * normal))
            };
            gatherer.finish(goes_on, |normal, points| {
                // rapier takes four points a manifold.
                let count = points.len().div_ceil(4);
                for first in 0..count {
                    let points = points.iter().skip(first).step_by(count).map(|&(slot, point)| {
                        let on_body = point.core - normal * radius;
                        let on_mesh = place.rotation * (on_body - normal * point.gap) + (place.translation - centre);
                        (slot, on_mesh, in_collider.transform_point(on_body))
                    });
                    manifolds.push(Manifold { piece, normal: place.rotation * normal, points: points.collect() });
                }
            });
        }
        Self { pose, manifolds }
    }
}

/// A contact of the last tick. One of this tick takes its impulses.
struct Earlier {
    piece: u32,
    name: PackedFeatureId,
    normal: Vec3,
    on_body: Vec3,
    data: Option<ContactData>,
}

/// parry's, but for the contacts of stand-ins.
struct Dispatcher(BTreeMap<[usize; 2], Arc<Patch>>);

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Placement,
        one: &dyn Shape,
        other: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let (shapes, pose, is_flipped) = match (is_stand_in(one), is_stand_in(other)) {
            (true, _) => ([one, other], *pos12, false),
            (_, true) => ([other, one], pos12.inverse(), true),
            _ => return DefaultQueryDispatcher.contact_manifolds(pos12, one, other, prediction, manifolds, workspace),
        };
        let new = self.0.get(&shapes.map(address)).map_or(&[][..], |patch| &patch.manifolds);
        // The solver starts from the last tick's impulses.
        let mut old = SmallVec::<[_; 8]>::new();
        for manifold in manifolds.iter_mut() {
            let (piece, normal) = (manifold.subshape1, if is_flipped { manifold.local_n2 } else { manifold.local_n1 });
            old.extend(manifold.points.drain(..).map(|point| {
                let on_body = if is_flipped { point.local_p1 } else { point.local_p2 };
                Earlier { piece, name: point.fid1, normal, on_body, data: Some(point.data) }
            }));
        }
        // The list never shrinks, since the solver knows a manifold by its place in it.
        manifolds.resize_with(manifolds.len().max(new.len()), ContactManifold::new);
        for (manifold, &Manifold { piece, normal, ref points }) in manifolds.iter_mut().zip(new) {
            let back = pose.rotation.conjugate() * -normal;
            (manifold.local_n1, manifold.local_n2) = if is_flipped { (back, normal) } else { (normal, back) };
            (manifold.subshape1, manifold.subshape2) = (piece, piece);
            let first = old.partition_point(|old| old.piece < piece);
            for &(slot, on_mesh, on_body) in points {
                let (name, gap) = (PackedFeatureId::vertex(slot.into()), (pose * on_body - on_mesh).dot(normal));
                let on_mesh = pose * on_body - normal * gap;
                let mut point = TrackedContact::<ContactData>::flipped(on_mesh, on_body, name, name, gap, is_flipped);
                let of_piece = old[first..].iter_mut().take_while(|old| old.piece == piece);
                let unlikeness = |old: &Earlier| old.on_body.distance(on_body) + 1.0 - old.normal.dot(normal);
                // A ball's point goes round it, and keeps its name.
                let is_alike =
                    |old: &Earlier| (old.name == name && old.normal.dot(normal) > 0.99) || unlikeness(old) < MARGIN;
                let alike = of_piece.filter(|old| old.data.is_some() && is_alike(old));
                let nearest = alike.min_by(|one, other| unlikeness(one).total_cmp(&unlikeness(other)));
                point.data = nearest.and_then(|old| old.data.take()).unwrap_or_default();
                manifold.points.push(point);
            }
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Placement,
        one: &dyn Shape,
        other: &dyn Shape,
        normals1: Option<&dyn NormalConstraints>,
        normals2: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher
            .contact_manifold_convex_convex(pos12, one, other, normals1, normals2, prediction, manifold)
    }
}

macro_rules! left_to_parry {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {
        impl QueryDispatcher for Dispatcher {
            $(fn $name(&self, $($argument: $kind),*) -> Result<$answer, Unsupported> {
                DefaultQueryDispatcher.$name($($argument),*)
            })*
        }
    };
}

left_to_parry! {
    intersection_test(pose: &Placement, one: &dyn Shape, other: &dyn Shape) -> ShapeIntersection;
    distance(pose: &Placement, one: &dyn Shape, other: &dyn Shape) -> ShapeDistance;
    contact(pose: &Placement, one: &dyn Shape, other: &dyn Shape, prediction: f32) -> Option<Contact>;
    closest_points(pose: &Placement, one: &dyn Shape, other: &dyn Shape, most: f32) -> ClosestPoints;
    cast_shapes(pose: &Placement, velocity: Vec3, one: &dyn Shape, other: &dyn Shape, options: ShapeCastOptions)
        -> Option<ShapeCastHit>;
    cast_shapes_nonlinear(
        motion: &NonlinearRigidMotion, one: &dyn Shape, others: &NonlinearRigidMotion, other: &dyn Shape,
        start: f32, end: f32, stops: bool
    ) -> Option<ShapeCastHit>;
}
