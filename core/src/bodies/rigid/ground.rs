//! The level and the obstacles in rapier's world: only the convex solids and meshes that a body is near, so that the rest
//! cost neither time nor memory.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::{
    math::Pose as Placement,
    prelude::{self as rapier, ActiveHooks, PhysicsWorld},
};
use serde::{Deserialize, Serialize};

use super::{
    convert,
    patches::{self, NearMesh},
    seams,
};
use crate::{
    bodies::Trajectory,
    collision::{Id, Layers, Piece, PlacedMesh, Query, SolidId, StaticSet, SurfaceFlags},
    math::Bounds,
};

/// Unused parts are removed once there are this many more than twice those last in use.
const SPARE: usize = 256;

/// The obstacle that a part belongs to, if any; whether it is a mesh; and its index among those or the convex ones.
type Key = (Option<Id>, bool, u32);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ground {
    /// The colliders of each part, and whether a body has been near it since the last tidying began.
    parts: BTreeMap<Key, (Vec<rapier::ColliderHandle>, bool)>,
    in_use: usize,
    /// The velocities of conveyors, in their owners' spaces, by their colliders' indices.
    belts: BTreeMap<u32, Vec3>,
}

/// What one body may meet in a tick.
pub(super) struct Reach {
    /// In the world.
    pub bounds: Bounds,
    pub layers: Layers,
    /// Filled as they are mirrored.
    pub meshes: Vec<NearMesh>,
}

/// The solid that a part belongs to, and what the part is like.
#[derive(Clone, Copy)]
struct Owner {
    solid: SolidId,
    obstacle: Option<(Id, rapier::RigidBodyHandle)>,
    layers: Layers,
    belt: Vec3,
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
        for collider in self.parts.extract_if(.., |_, (_, wanted)| !*wanted).flat_map(|(_, (own, _))| own) {
            world.remove_collider(collider);
            self.belts.remove(&collider.into_raw_parts().0);
        }
        self.in_use = self.parts.len();
    }

    /// For an obstacle whose colliders have gone with its body.
    pub fn forget(&mut self, id: Id) {
        let own = self.parts.extract_if((Some(id), false, 0)..=(Some(id), true, u32::MAX), |_, _| true);
        own.flat_map(|(_, (own, _))| own).for_each(|collider| _ = self.belts.remove(&collider.into_raw_parts().0));
    }

    /// Whether a body touches a conveyor.
    pub fn conveys(&self, world: &PhysicsWorld, own: rapier::ColliderHandle) -> bool {
        let is_belt = |collider: rapier::ColliderHandle| self.belts.contains_key(&collider.into_raw_parts().0);
        let mut pairs = world.narrow_phase.contact_pairs_with(own);
        !self.belts.is_empty()
            && pairs.any(|pair| pair.has_any_active_contact() && (is_belt(pair.collider1) || is_belt(pair.collider2)))
    }

    pub fn mirror_level(&mut self, world: &mut PhysicsWorld, level: &StaticSet, reach: &mut Reach) {
        let owner = |solid, layers| Owner { solid, obstacle: None, layers, belt: level.belt(solid) };
        level.convexes_near(reach.bounds, reach.layers, |solid| {
            let (index, convex) = (level.convexes().element_offset(solid).unwrap_or_default(), &solid.convex);
            let make = || (convert::convex_shapes(convex), convex.planes().any(|plane| is_slick(plane.surface)));
            self.want(world, owner(solid.id, solid.layers), (false, index), make);
        });
        level.meshes_near(reach.bounds, reach.layers, |index, mesh| {
            let near = self.mirror_mesh(world, owner(mesh.id, mesh.layers), index, &mesh.placed, Placement::IDENTITY);
            reach.meshes.push(near);
        });
    }

    pub fn mirror_obstacle(
        &mut self,
        world: &mut PhysicsWorld,
        path: &Trajectory,
        body: rapier::RigidBodyHandle,
        reach: &mut Reach,
    ) {
        let (finishes, start) = (path.collider.finishes(), path.pose(0.0));
        let owner = |layers, part: usize| Owner {
            solid: SolidId::Entity(path.id),
            obstacle: Some((path.id, body)),
            layers,
            belt: finishes.get(part).map_or(Vec3::ZERO, |finish| finish.belt),
        };
        let local = [start, path.after].map(|pose| Bounds::of(reach.bounds.corners().map(|at| pose.to_local(at))));
        let (bounds, pieces) = (local[0].union(local[1]), path.collider.solid_pieces(path.layers));
        let first_mesh = pieces.len();
        for (index, (piece, layers)) in pieces.enumerate() {
            if layers.meets(reach.layers) && piece.bounds().touches(bounds) {
                let slick = || match piece {
                    Piece::Convex(convex) => convex.planes().any(|plane| is_slick(plane.surface)),
                    _ => finishes.get(index).is_some_and(|finish| is_slick(finish.surface)),
                };
                self.want(world, owner(layers, index), (false, index), || (convert::shapes(piece), slick()));
            }
        }
        for (index, (placed, own)) in path.collider.meshes().iter().enumerate() {
            let layers = if *own == Layers::NONE { path.layers } else { *own };
            if layers.meets(reach.layers) && placed.bounds().touches(bounds) {
                let owner = owner(layers, first_mesh + index);
                reach.meshes.push(self.mirror_mesh(world, owner, index, placed, convert::placement(start)));
            }
        }
    }

    fn mirror_mesh(
        &mut self,
        world: &mut PhysicsWorld,
        owner: Owner,
        index: usize,
        placed: &PlacedMesh,
        space: Placement,
    ) -> NearMesh {
        let make = || (vec![patches::stand_in(placed.bounds())], is_slick(placed.surface()));
        NearMesh { stand_in: self.want(world, owner, (true, index), make)[0], placed: placed.clone(), space }
    }

    /// `make` gives a part's shapes, and whether it is slick.
    fn want(
        &mut self,
        world: &mut PhysicsWorld,
        Owner { solid, obstacle, layers, belt }: Owner,
        (is_mesh, index): (bool, usize),
        make: impl FnOnce() -> (Vec<(Vec3, rapier::SharedShape)>, bool),
    ) -> &[rapier::ColliderHandle] {
        let (id, body) = obstacle.unzip();
        let part = self.parts.entry((id, is_mesh, index as u32)).or_insert_with(|| {
            let (shapes, slick) = make();
            let insert = |(at, shape)| {
                let collider = convert::immovable(shape, if slick { 0.0 } else { 1.0 })
                    .translation(at)
                    .collision_groups(convert::groups(layers, Layers::ALL))
                    .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS | ActiveHooks::FILTER_CONTACT_PAIRS);
                let handle = world.insert_collider(collider.user_data(convert::to_user_data(solid)), body);
                self.belts.extend((belt != Vec3::ZERO).then_some((handle.into_raw_parts().0, belt)));
                handle
            };
            (shapes.into_iter().map(insert).collect(), true)
        });
        part.1 = true;
        &part.0
    }
}

fn is_slick(surface: SurfaceFlags) -> bool {
    surface.has(SurfaceFlags::SLICK)
}

/// What rapier asks about the contacts of the ground, whose colliders alone have hooks.
pub(super) struct Hooks<'a> {
    pub ground: &'a Ground,
    /// As it is at the start of the tick.
    pub world: &'a (dyn Query + Sync),
}

impl rapier::PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &rapier::PairFilterContext) -> Option<rapier::SolverFlags> {
        let [one, other] = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let (ground, collider) = if one.active_hooks().is_empty() { (other, one) } else { (one, other) };
        let body = &context.bodies[collider.parent()?];
        // Only a sweep, which comes after the solver, is asked about a body that has a next pose.
        let is_skipped = body.next_position() != body.position()
            && (patches::is_stand_in(ground.shape()) || seams::stays_above(ground, body, collider));
        (!is_skipped).then_some(rapier::SolverFlags::COMPUTE_RIGID_IMPULSES)
    }

    fn modify_solver_contacts(&self, context: &mut rapier::ContactModificationContext) {
        let handles = [context.collider1, context.collider2];
        let pair = handles.map(|handle| &context.colliders[handle]);
        let is_swapped = pair[0].active_hooks().is_empty();
        let (handle, ground) = (handles[usize::from(is_swapped)], pair[usize::from(is_swapped)]);
        let Some(meeting) = context.rigid_mut() else { return };
        if !patches::is_stand_in(ground.shape()) {
            seams::smooth(self.world, pair, is_swapped, meeting);
        }
        if let Some(&belt) = self.ground.belts.get(&handle.into_raw_parts().0) {
            // It is the velocity of the first one's surface.
            let belt = (ground.rotation() * belt).reject_from_normalized(*meeting.normal);
            meeting
                .solver_contacts
                .iter_mut()
                .for_each(|it| it.tangent_velocity = if is_swapped { -belt } else { belt });
        }
    }
}
