//! The level and the obstacles in rapier's world: only the convex solids and triangles that a body is near, so that the
//! rest cost neither time nor memory.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::prelude::{self as rapier, ActiveHooks as Hooks, PhysicsWorld};
use serde::{Deserialize, Serialize};

use super::convert;
use crate::{
    bodies::Trajectory,
    collision::{Id, Layers, Piece, PlacedMesh, SolidId, StaticSet, SurfaceFlags},
    math::Bounds,
};

/// What stops a body.
pub(super) const BLOCKING: Layers = Layers::SOLID.with(Layers::BODY).with(Layers::ONE_WAY);
/// Unused parts are removed once there are this many more than twice those last in use.
const SPARE: usize = 256;

/// The obstacle that a part belongs to, if any; the index of its piece or mesh; and which triangle it is, if one.
type Key = (Option<Id>, u32, Option<u32>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ground {
    /// The colliders of each part, and whether a body has been near it since the last tidying began.
    parts: BTreeMap<Key, (Vec<rapier::ColliderHandle>, bool)>,
    in_use: usize,
}

/// The solid that some parts belong to.
#[derive(Clone, Copy)]
struct Owner {
    solid: SolidId,
    obstacle: Option<(Id, rapier::RigidBodyHandle)>,
}

impl Ground {
    /// Whether it is time to find out which parts are still wanted. If so, mirror what is near every body, and then call
    /// [`Self::tidy`].
    pub fn begin_tidying(&mut self) -> bool {
        let is_due = self.parts.len() > 2 * self.in_use + SPARE;
        if is_due {
            self.parts.values_mut().for_each(|(_, wanted)| *wanted = false);
        }
        is_due
    }

    pub fn tidy(&mut self, world: &mut PhysicsWorld) {
        let unwanted = self.parts.extract_if(.., |_, (_, wanted)| !*wanted);
        unwanted.flat_map(|(_, (colliders, _))| colliders).for_each(|collider| _ = world.remove_collider(collider));
        self.in_use = self.parts.len();
    }

    /// For an obstacle whose colliders have gone with its body.
    pub fn forget(&mut self, id: Id) {
        self.parts.extract_if((Some(id), 0, None)..=(Some(id), u32::MAX, None), |_, _| true).for_each(drop);
    }

    pub fn mirror_level(&mut self, world: &mut PhysicsWorld, level: &StaticSet, bounds: Bounds) {
        level.convexes_near(bounds, BLOCKING, |solid| {
            let (index, convex) = (level.convexes().element_offset(solid).unwrap_or_default(), &solid.convex);
            let make = || (convert::convex_shapes(convex), convex.planes().any(|plane| is_slick(plane.surface)));
            self.want(world, Owner { solid: solid.id, obstacle: None }, (index, None), make);
        });
        level.meshes_near(bounds, BLOCKING, |index, mesh| {
            self.mirror_mesh(world, Owner { solid: mesh.id, obstacle: None }, index, &mesh.placed, bounds);
        });
    }

    /// `bounds` are in the world, and hold all through the tick.
    pub fn mirror_obstacle(
        &mut self,
        world: &mut PhysicsWorld,
        path: &Trajectory,
        body: rapier::RigidBodyHandle,
        bounds: Bounds,
    ) {
        let owner = Owner { solid: SolidId::Entity(path.id), obstacle: Some((path.id, body)) };
        let local = [path.pose(0.0), path.after].map(|pose| Bounds::of(bounds.corners().map(|at| pose.to_local(at))));
        let bounds = local[0].union(local[1]);
        for (index, (piece, layers)) in path.collider.solid_pieces(path.layers).enumerate() {
            if layers.meets(BLOCKING) && piece.bounds().touches(bounds) {
                let slick = || match piece {
                    Piece::Convex(convex) => convex.planes().any(|plane| is_slick(plane.surface)),
                    _ => path.collider.finishes().get(index).is_some_and(|finish| is_slick(finish.surface)),
                };
                self.want(world, owner, (index, None), || (convert::shapes(piece), slick()));
            }
        }
        for (index, (placed, own)) in path.collider.meshes().iter().enumerate() {
            if (if *own == Layers::NONE { path.layers } else { *own }).meets(BLOCKING)
                && placed.bounds().touches(bounds)
            {
                self.mirror_mesh(world, owner, index, placed, bounds);
            }
        }
    }

    fn mirror_mesh(&mut self, world: &mut PhysicsWorld, owner: Owner, index: usize, placed: &PlacedMesh, near: Bounds) {
        placed.triangles_near(near, |triangle, corners| {
            let make = || (Vec::from_iter(convert::triangle(corners)), is_slick(placed.surface()));
            self.want(world, owner, (index, Some(triangle)), make);
        });
    }

    /// `make` gives a part's shapes, and whether it is slick.
    fn want(
        &mut self,
        world: &mut PhysicsWorld,
        Owner { solid, obstacle }: Owner,
        (index, triangle): (usize, Option<u32>),
        make: impl FnOnce() -> (Vec<(Vec3, rapier::SharedShape)>, bool),
    ) {
        let (id, body) = obstacle.unzip();
        let part = self.parts.entry((id, index as u32, triangle)).or_insert_with(|| {
            let (shapes, slick) = make();
            let insert = |(at, shape)| {
                let collider = convert::immovable(shape, if slick { 0.0 } else { 1.0 }).translation(at);
                let collider = collider.active_hooks(Hooks::MODIFY_SOLVER_CONTACTS | Hooks::FILTER_CONTACT_PAIRS);
                world.insert_collider(collider.user_data(convert::to_user_data(solid)), body)
            };
            (shapes.into_iter().map(insert).collect(), true)
        });
        part.1 = true;
    }
}

fn is_slick(surface: SurfaceFlags) -> bool {
    surface.has(SurfaceFlags::SLICK)
}
