//! A world's solids. Each is indexed as still until it is first moved.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::Affine3A;

use super::{World, checked};
use crate::{
    bodies::{
        SettingError, limits,
        trajectory::{Rule, Trajectories, Trajectory, velocity_between},
    },
    collision::{
        Collider, DynamicSet, Id, Layers, Material, Piece, PlacedMesh, SolidId, Space, StaticMesh, StaticSet,
        StaticSolid,
    },
    math::Pose,
};

/// The host moves every solid itself.
#[derive(Clone)]
pub(super) enum NoRule {}

impl Rule for NoRule {
    fn pose(&self) -> Pose {
        match *self {}
    }

    fn advance(&mut self, _: f32) {}

    fn top_speeds(&self, _: f32) -> (f32, f32) {
        match *self {}
    }
}

struct Solid {
    collider: Arc<Collider>,
    layers: Layers,
    /// Its pose before the last tick, after it, and after the next.
    poses: [Pose; 3],
}

#[derive(Default)]
pub(super) struct Solids {
    level: Option<Arc<dyn AsRef<StaticSet>>>,
    still: BTreeMap<Id, Solid>,
    moving: BTreeMap<Id, Solid>,
    /// The level and the still solids. If there are no still solids, the level's own set is used instead.
    still_set: StaticSet,
    moving_set: DynamicSet,
    /// A solid in `still_set` has been removed, or has begun to move.
    still_changed: bool,
    /// Still solids that are not in `still_set` yet.
    fresh: BTreeSet<Id>,
    moving_changed: bool,
    /// The length of the last tick.
    dt: f32,
    pub paths: Trajectories<NoRule>,
}

fn no_such(id: Id) -> SettingError {
    limits::refusal(format_args!("there is no solid {}", id.0))
}

impl Solids {
    pub fn with_level(level: Arc<dyn AsRef<StaticSet>>) -> Self {
        Self { level: Some(level), ..Self::default() }
    }

    #[inline]
    pub fn still(&self) -> &StaticSet {
        self.level.as_deref().filter(|_| self.still.is_empty()).map_or(&self.still_set, AsRef::as_ref)
    }

    #[inline]
    pub fn space(&self) -> Space<'_> {
        Space::new(self.still(), &self.moving_set)
    }

    pub fn remove(&mut self, id: Id) -> Result<(), SettingError> {
        let (still, moving) = (self.still.remove(&id).is_some(), self.moving.remove(&id).is_some());
        self.still_changed |= still && !self.fresh.remove(&id);
        self.moving_changed |= moving;
        if still || moving { Ok(()) } else { Err(no_such(id)) }
    }

    fn moving_mut(&mut self, id: Id) -> Result<&mut Solid, SettingError> {
        if let Some(solid) = self.still.remove(&id) {
            self.moving.insert(id, solid);
            self.still_changed |= !self.fresh.remove(&id);
            self.moving_changed = true;
        }
        self.moving.get_mut(&id).ok_or_else(|| no_such(id))
    }

    /// Starts a tick, and says whether anything moves in it.
    pub fn advance(&mut self, dt: f32) -> bool {
        self.paths.all.clear();
        for (&id, Solid { collider, layers, poses }) in &mut self.moving {
            let [earlier, before, after] = *poses;
            self.moving_changed |= earlier != before || before != after;
            self.paths.all.push(Trajectory::new(id, *layers, collider.clone(), *poses, None));
            *poses = [before, after, after];
        }
        self.dt = dt;
        self.paths.changed();
        self.index();
        self.paths.all.iter().any(Trajectory::moves)
    }

    #[inline]
    pub fn index(&mut self) {
        if self.still_changed || !self.fresh.is_empty() {
            self.index_still();
        }
        if self.moving_changed {
            self.index_moving();
        }
    }

    #[cold]
    fn index_still(&mut self) {
        let level = self.level.as_deref().filter(|_| !self.still.is_empty()).map(AsRef::as_ref);
        let (mut convexes, mut meshes) =
            level.map(|it| (it.convexes().to_vec(), it.meshes().to_vec())).unwrap_or_default();
        for (&id, Solid { collider, layers, poses: [_, pose, _] }) in &self.still {
            let id = SolidId::Entity(id);
            for (piece, layers) in collider.solid_pieces(*layers) {
                if let Piece::Convex(convex) = piece {
                    convexes.push(StaticSolid { id, layers, convex: convex.placed(*pose) });
                }
            }
            let placing = Affine3A::from_rotation_translation(pose.rotation, pose.position);
            for (own, own_layers) in collider.meshes() {
                let layers = if *own_layers == Layers::NONE { *layers } else { *own_layers };
                let placed = PlacedMesh::new(own.mesh().clone(), placing * own.transform());
                let first = Material(own.material(0).0.wrapping_sub(own.mesh().material(0).0));
                let placed = placed.map(|placed| placed.with_surface(own.surface()).with_first_material(first));
                meshes.extend(placed.map(|placed| StaticMesh::new(id, layers, placed)));
            }
        }
        (self.still_set, self.still_changed) = (StaticSet::with_meshes(convexes, meshes), false);
        self.fresh.clear();
    }

    fn index_moving(&mut self) {
        self.moving_set.clear();
        for (&id, Solid { collider, layers, poses: [before, now, _] }) in &self.moving {
            let velocity = if before == now { Default::default() } else { velocity_between(before, now, self.dt) };
            self.moving_set.add(id, *layers, collider.clone(), *now, velocity);
        }
        self.moving_set.refresh();
        self.moving_changed = false;
    }
}

impl World {
    /// Adds a solid. Adding or removing a still one rebuilds the index of still solids at the next query.
    pub fn add_solid(&mut self, collider: Arc<Collider>, layers: Layers, pose: Pose) -> Result<Id, SettingError> {
        let pose = checked(pose)?;
        let bounds = collider.bounds_at(pose);
        [bounds.min, bounds.max].into_iter().try_for_each(|corner| limits::vector("the solid's reach", corner))?;
        // A `StaticSet` cannot hold spheres or capsules.
        let is_round = collider.solid_pieces(layers).any(|(piece, _)| !matches!(piece, Piece::Convex(_)));
        let (id, solids) = (self.new_id(), &mut self.solids);
        let all = if is_round { &mut solids.moving } else { &mut solids.still };
        all.insert(id, Solid { collider, layers, poses: [pose; 3] });
        solids.moving_changed |= is_round;
        solids.fresh.extend((!is_round).then_some(id));
        Ok(id)
    }

    /// Moves a solid over the next tick, in which it carries and pushes characters.
    pub fn move_solid(&mut self, id: Id, to: Pose) -> Result<(), SettingError> {
        let to = checked(to)?;
        self.solids.moving_mut(id)?.poses[2] = to;
        Ok(())
    }

    /// Puts a solid somewhere at once. It carries nobody, and meets nothing on the way.
    pub fn place_solid(&mut self, id: Id, at: Pose) -> Result<(), SettingError> {
        let at = checked(at)?;
        self.solids.moving_mut(id)?.poses = [at; 3];
        self.solids.moving_changed = true;
        Ok(())
    }

    /// Where a solid was before the last tick, and where it is.
    pub fn solid_poses(&self, id: Id) -> Result<[Pose; 2], SettingError> {
        let solid = self.solids.moving.get(&id).or_else(|| self.solids.still.get(&id)).ok_or_else(|| no_such(id))?;
        Ok([solid.poses[0], solid.poses[1]])
    }
}
