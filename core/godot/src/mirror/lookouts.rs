//! Asking Godot's space what is round a character or a camera, or on a way.

use std::sync::LazyLock;

use gardariki_core::{
    collision::{Id, Layers, Query, Shape, SolidId, Sweep},
    glam::Vec3,
    math::Bounds,
};
use godot::{
    builtin::AnyDictionary,
    classes::{BoxShape3D, Engine, PhysicsDirectSpaceState3D, PhysicsShapeQueryParameters3D, ProjectSettings},
    prelude::*,
};

use super::Mirror;
use crate::{convert::theirs, shapes::Key};

/// Metres that are watched beyond what is needed, so that what comes at up to 60 m/s is followed before it arrives.
const MARGIN: f32 = 1.0;
/// Metres by which a body must reach into a box for the space to be sure to name it. Jolt rounds the box's corners.
const SURELY: f32 = 0.25;
/// Jolt names a mesh once for each triangle, so few are asked for at a time.
const BATCH: usize = 4;
/// How many bodies that are never solid a lookout remembers.
const MOST_PASSED: usize = 256;
/// How often a sweep is tried again, after meeting something that may have changed.
const MOST_TRIES: usize = 64;
/// Metres round a mind within which its routes are told of grid maps and CSG.
const ROUTES_REACH: f32 = 1000.0;

static HAS_OWN_THREAD: LazyLock<bool> =
    LazyLock::new(|| ProjectSettings::singleton().get_setting("physics/3d/run_on_separate_thread").booleanize());

/// A box in which the mirror is kept true. Jolt names only the triangles that face its centre, so whoever asks is there.
pub struct Lookout {
    centre: Vec3,
    half: Vec3,
    mask: u32,
    /// Where it has looked in this frame.
    covered: Bounds,
    query: Gd<PhysicsShapeQueryParameters3D>,
    shape: Gd<BoxShape3D>,
    /// What the query leaves out now, and those that it always may: characters, and what is marked as not solid.
    excluded: Vec<Rid>,
    passed: Vec<Rid>,
}

impl Lookout {
    fn new() -> Self {
        let (mut query, shape) = (PhysicsShapeQueryParameters3D::new_gd(), BoxShape3D::new_gd());
        query.set_shape(&shape);
        let (centre, half, mask, excluded, passed) = Default::default();
        Self { centre, half, mask, covered: Bounds::EMPTY, query, shape, excluded, passed }
    }

    /// Says whether it has yet to look there.
    fn aim(&mut self, centre: Vec3, reach: Vec3, mask: u32) -> bool {
        let is_new =
            mask != self.mask || !self.covered.contains(centre - reach) || !self.covered.contains(centre + reach);
        // Whole half metres, since a new size makes the engine build a new shape.
        let half = ((reach + MARGIN) * 2.0).ceil() / 2.0;
        if half != self.half {
            self.shape.set_size(theirs(half * 2.0));
        }
        if mask != self.mask {
            self.query.set_collision_mask(mask);
        }
        (self.centre, self.half, self.mask) = (centre, half, mask);
        is_new && mask != 0
    }

    pub fn forget(&mut self) {
        self.passed.clear();
        self.covered = Bounds::EMPTY;
    }

    fn exclude(&mut self, bodies: &[Rid]) {
        if self.excluded != bodies {
            self.query.set_exclude(&Array::from_iter(bodies.iter().copied()));
            bodies.clone_into(&mut self.excluded);
        }
    }
}

/// The body in one of the space's answers, and its node.
fn body_in(answer: &AnyDictionary) -> Option<(Rid, Option<Gd<Node>>)> {
    Some((answer.get("rid")?.try_to().ok()?, answer.get("collider").and_then(|owner| owner.try_to().ok())))
}

impl Mirror {
    /// Makes the solids on a mask's layers true within `reach` metres of `centre`: now, and in each tick until the node
    /// watches elsewhere or [no more](Self::unwatch).
    pub fn watch(&mut self, node: InstanceId, centre: Vec3, reach: Vec3, mask: u32) {
        self.begin_frame();
        if self.lookouts.entry(node).or_insert_with(Lookout::new).aim(centre, reach, mask)
            && let Some(mut lookout) = self.lookouts.remove(&node)
        {
            self.look(&mut lookout, self.space_state().as_deref_mut());
            self.remove_vanished(&lookout);
            self.lookouts.insert(node, lookout);
        }
    }

    pub fn unwatch(&mut self, node: InstanceId) {
        self.lookouts.remove(&node);
    }

    /// The same for once, on every layer.
    pub fn cover(&mut self, centre: Vec3, reach: Vec3) {
        self.begin_frame();
        let mut lookout = self.spare.0.take().unwrap_or_else(Lookout::new);
        lookout.forget();
        lookout.aim(centre, reach, u32::MAX);
        self.look(&mut lookout, self.space_state().as_deref_mut());
        self.remove_vanished(&lookout);
        self.spare.0 = Some(lookout);
    }

    /// The same for all along a way, in stretches, since the box round a long diagonal holds far too much.
    pub fn cover_way(&mut self, shape: Shape, from: Vec3, motion: Vec3) {
        let stretches = (motion.length() / 8.0).ceil().clamp(1.0, 32.0);
        let half = motion / stretches / 2.0;
        (0..stretches as u32)
            .for_each(|index| self.cover(from + half * (2 * index + 1) as f32, half.abs() + shape.half()));
    }

    /// Reads the bodies of all grid maps and CSG that have come since the last time, since routes go where nobody has been.
    pub fn cover_routes(&mut self, centre: Vec3) {
        self.begin_frame();
        let (Some(built_by), Some(mut space)) = (self.built_by, self.space_state()) else { return };
        let mut lookout = Lookout::new();
        // A floor with no underside faces only what is above it.
        for centre in [centre, centre + Vec3::Y * ROUTES_REACH / 2.0] {
            lookout.aim(centre, Vec3::splat(ROUTES_REACH), u32::MAX);
            self.look(&mut lookout, Some(&mut space));
        }
        self.built_by = Some(built_by).filter(|&frame| Some(frame) > self.asked_in);
    }

    /// A sweep anywhere in the world, through solids that are made true on the way.
    pub fn sweep(&mut self, shape: Shape, from: Vec3, motion: Vec3, layers: Layers) -> Sweep {
        self.begin_frame();
        if shape == Shape::POINT {
            self.notice_on_ray(from, motion);
        } else {
            self.cover(from, motion.abs() + shape.half());
        }
        let mut checked = Vec::new();
        loop {
            let sweep = self.simulation.space().sweep(shape, from, motion, layers.into());
            let (solid, near) = match sweep {
                Sweep::Clear => return sweep,
                Sweep::Hit(hit) => (hit.solid, hit.point + hit.normal * SURELY),
                Sweep::Inside(overlap) => (overlap.solid, from),
            };
            let key = if let SolidId::Entity(id) = solid { self.keys.get(&id).copied() } else { None };
            let key = key.filter(|key| !self.entries[key].was_read_at(self.round) && !checked.contains(key));
            match key.filter(|_| checked.len() < MOST_TRIES) {
                Some(key) if self.entries[&key].is_servers() => self.cover(near, Vec3::ZERO),
                Some(key) => self.refresh(key),
                None => return sweep,
            }
            checked.extend(key);
        }
    }

    /// Reads the nodes that have come and gone, and once in each frame, looks wherever anyone watches.
    pub(super) fn begin_frame(&mut self) {
        let frame = Engine::singleton().get_physics_frames();
        let is_new = self.asked_in.replace(frame) != Some(frame);
        self.round += u64::from(is_new);
        self.current();
        if !is_new {
            return;
        }
        let (mut all, mut space) = (std::mem::take(&mut self.lookouts), self.space_state());
        let mut space = space.as_deref_mut();
        for lookout in all.values_mut().filter(|lookout| lookout.mask != 0) {
            self.look(lookout, space.as_deref_mut());
        }
        all.values().for_each(|lookout| self.remove_vanished(lookout));
        self.lookouts = all;
    }

    /// Reads the nodes that are watched, without asking the space.
    pub(super) fn read_watched(&mut self) {
        let regions = self.lookouts.values().map(|lookout| Bounds::around(lookout.centre, lookout.half));
        Vec::from_iter(regions).into_iter().for_each(|region| _ = self.read_nodes_in(region));
    }

    /// Gives all entries whose solids were last seen there, the server's too.
    fn read_nodes_in(&mut self, region: Bounds) -> Vec<Key> {
        let mut near = Vec::new();
        self.index.each_touching(region, Layers::SOLID, |id| near.push(self.keys[&id]));
        near.sort_unstable();
        for &key in &near {
            if !self.entries[&key].is_servers() {
                self.refresh(key);
            }
        }
        near
    }

    /// `None` while the engine's own thread may be stepping it.
    fn space_state(&self) -> Option<Gd<PhysicsDirectSpaceState3D>> {
        (!*HAS_OWN_THREAD || Engine::singleton().is_in_physics_frame()).then(|| self.world.get_direct_space_state())?
    }

    fn look(&mut self, lookout: &mut Lookout, space: Option<&mut PhysicsDirectSpaceState3D>) {
        let region = Bounds::around(lookout.centre, lookout.half);
        if lookout.passed.len() > MOST_PASSED {
            lookout.passed.clear();
        }
        let near = self.read_nodes_in(region).into_iter().filter(|key| self.entries[key].was_read_at(self.round));
        let mut known: Vec<_> = near.map(Key::rid).chain(lookout.passed.iter().copied()).collect();
        lookout.covered = Bounds::EMPTY;
        let Some(space) = space.filter(|_| lookout.centre.is_finite()) else { return };
        lookout.covered = region;
        lookout.query.set_transform(Transform3D { origin: theirs(lookout.centre), ..Transform3D::IDENTITY });
        loop {
            lookout.exclude(&known);
            let (found, count) =
                (space.intersect_shape_ex(&lookout.query).max_results(BATCH as i32).done(), known.len());
            if found.is_empty() {
                return;
            }
            let mut bodies: Vec<_> = found.iter_shared().filter_map(|answer| body_in(&answer)).collect();
            bodies.sort_by_key(|body| body.0.to_u64());
            bodies.dedup_by_key(|body| body.0);
            for (body, owner) in bodies {
                known.push(body);
                lookout.passed.extend((!self.notice(body, owner)).then_some(body));
            }
            if found.len() < BATCH || known.len() == count {
                return;
            }
        }
    }

    /// Removes the server's bodies that a lookout would have found in this round, if they were still there.
    fn remove_vanished(&mut self, lookout: &Lookout) {
        let (inner, mut gone) = (Shape::Box { half: lookout.half - SURELY }, Vec::new());
        let is_unseen = |id: Id| {
            let entry = &self.entries[&self.keys[&id]];
            entry.is_servers() && !entry.was_read_at(self.round) && self.pairs.is_on(SolidId::Entity(id), lookout.mask)
        };
        self.index.each_near(lookout.covered, Layers::SOLID, |member| {
            if is_unseen(member.id()) && member.overlap(inner, lookout.centre, Layers::ALL.into()).is_some() {
                gone.push(self.keys[&member.id()]);
            }
        });
        gone.into_iter().for_each(|key| self.remove(key));
    }

    /// Reads the first body on a ray that can be solid.
    fn notice_on_ray(&mut self, from: Vec3, motion: Vec3) {
        let Some(mut space) = self.space_state().filter(|_| motion != Vec3::ZERO) else { return };
        let (mut ray, mut passed) = (self.spare.1.clone(), Vec::new());
        ray.set_from(theirs(from));
        ray.set_to(theirs(from + motion));
        while let Some((body, owner)) = body_in(&space.intersect_ray(&ray))
            && !self.notice(body, owner)
            && passed.len() < MOST_TRIES
        {
            passed.push(body);
            ray.set_exclude(&Array::from_iter(passed.iter().copied()));
        }
        if !passed.is_empty() {
            ray.set_exclude(&Array::new());
        }
    }
}
