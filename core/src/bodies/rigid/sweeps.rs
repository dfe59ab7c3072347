//! Continuous collision detection where rapier has none: against meshes, characters and other bodies.
//!
//! A fast body is taken back to where it first touched. The solver meets the contact in the next tick, and gives the bounce.

use glam::Vec3;
use rapier3d::{
    math::Pose as Placement,
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        partitioning::{Bvh, BvhBuildStrategy},
        query::{
            contact,
            sweep_toi::{Sweep, ToiProxy, sweep_time_of_impact},
        },
    },
    prelude::{self as rapier, PhysicsWorld},
};

use super::{
    clusters::MARGIN,
    convert,
    manifolds::SILL,
    patches::{NearMesh, triangles_near},
    polytope::{self, Plane},
    walkers,
};
use crate::math::Bounds;

/// Metres from touching at which a sweep ends, as rapier's own do.
const SLOP: f32 = 0.005;
/// Metres that a body is stopped short of a character, who would be moved by any overlap, whatever its cause weighs.
const PERSONAL_SPACE: f32 = 0.01;
/// Taking one body back can put it in another's way.
const MOST_ROUNDS: usize = 4;

/// The way of a body or a character through a step.
pub(super) struct Flight {
    pub handle: rapier::RigidBodyHandle,
    pub from: Placement,
    /// Metres from the middle of its thinnest piece to the nearest side.
    pub thickness: f32,
}

/// A flight as it stands.
struct Flying<'a> {
    body: &'a rapier::RigidBody,
    collider: &'a rapier::Collider,
    sweep: Sweep,
    thickness: f32,
    /// Metres that its points go by its turning.
    swing: f32,
}

impl<'a> Flying<'a> {
    fn new(world: &'a PhysicsWorld, flight: &Flight) -> Self {
        let body = &world.bodies[flight.handle];
        let (collider, centre) = (&world.colliders[body.colliders()[0]], body.local_center_of_mass());
        let mut swing = 2.0 * (flight.from.rotation.conjugate() * body.rotation()).xyz().length();
        if flight.from.rotation == *body.rotation() || collider.shape().as_ball().is_some() {
            swing = 0.0;
        } else if swing > 0.0 {
            let sphere = collider.shape().compute_bounding_sphere(&convert::within(collider));
            swing *= sphere.center.distance(centre) + sphere.radius;
        }
        let sweep = Sweep::from_poses(&flight.from, body.position(), centre);
        Self { body, collider, sweep, thickness: flight.thickness, swing }
    }

    fn travel(&self) -> Vec3 {
        self.sweep.c2 - self.sweep.c1
    }

    fn metres(&self) -> f32 {
        self.travel().length() + self.swing
    }

    /// The sweep of something that is fixed in it.
    fn sweep_of(&self, within: &Placement) -> Sweep {
        let Sweep { local_center, q1, q2, .. } = self.sweep;
        let local_center = within.inverse_transform_point(local_center);
        Sweep { local_center, q1: q1 * within.rotation, q2: q2 * within.rotation, ..self.sweep }
    }

    fn bounds_of(&self, within: &Placement, shape: &dyn rapier::Shape) -> Aabb {
        let sweep = self.sweep_of(within);
        // A turn of 45° bulges by a tenth of its arc.
        shape.compute_swept_aabb(&sweep.transform_at(0.0), &sweep.final_transform()).loosened(MARGIN + 0.1 * self.swing)
    }

    fn bounds(&self) -> Aabb {
        if self.metres() == 0.0 {
            return self
                .collider
                .shape()
                .compute_aabb(&(*self.body.position() * convert::within(self.collider)))
                .loosened(MARGIN);
        }
        self.bounds_of(&convert::within(self.collider), self.collider.shape())
    }

    /// Its pieces whose ways touch some bounds.
    fn pieces_in(&self, bounds: Aabb) -> Vec<(Aabb, ToiProxy<'a>, Sweep)> {
        let piece = |(within, shape): (Placement, &'a dyn rapier::Shape)| {
            let own = Some(self.bounds_of(&within, shape)).filter(|own| own.intersects(&bounds))?;
            Some((own, ToiProxy::from_shape(shape)?, self.sweep_of(&within)))
        };
        convert::pieces(self.collider).filter_map(piece).collect()
    }

    /// The part of the step after which it first touches another, if it would then go too deep for the solver.
    fn meets(&self, other: &Self) -> Option<f32> {
        let closing = (self.travel() - other.travel()).length() + self.swing + other.swing;
        let (harmless, space) = match other.body.is_dynamic() {
            true => ((self.thickness + other.thickness) / 2.0, 0.0),
            false => (MARGIN, PERSONAL_SPACE),
        };
        if closing <= harmless || !self.collider.collision_groups().test(other.collider.collision_groups()) {
            return None;
        }
        let (mut first, mut others) = (1.0, other.pieces_in(self.bounds()));
        others.iter_mut().for_each(|(_, proxy, _)| proxy.radius += space);
        for (bounds, proxy, sweep) in self.pieces_in(other.bounds()) {
            for (_, theirs, their_sweep) in others.iter().filter(|theirs| theirs.0.intersects(&bounds)) {
                // Those that touch from the start were the solver's to keep apart.
                let part = sweep_time_of_impact(theirs, their_sweep, &proxy, &sweep, first, SLOP).fraction;
                first = if part > 0.0 { part.min(first) } else { first };
            }
        }
        Some(first).filter(|first| (1.0 - first) * closing > SLOP)
    }

    /// Its share, by their masses, of the way out of a character that it has ended in. The character takes the rest.
    fn way_out_of(&self, character: &Self) -> Option<Vec3> {
        let (own, hull) = (self.collider, character.collider);
        if self.body.is_sleeping() || !own.collision_groups().test(hull.collision_groups()) {
            return None;
        }
        let found = contact(
            character.body.position(),
            hull.shape(),
            &(*self.body.position() * convert::within(own)),
            own.shape(),
            0.0,
        );
        let overlap = found.ok().flatten().filter(|overlap| overlap.dist < -SLOP / 2.0)?;
        Some(overlap.normal1 * (SLOP - overlap.dist) * walkers::MASS / (walkers::MASS + self.body.mass()))
    }
}

fn put(world: &mut PhysicsWorld, handle: rapier::RigidBodyHandle, mut pose: Placement) {
    pose.rotation = pose.rotation.normalize();
    world.bodies[handle].set_position(pose, true);
}

/// Stops a body where it would go deep into a mesh that is still.
pub(super) fn against_meshes(world: &mut PhysicsWorld, flight: &Flight, meshes: &[NearMesh]) {
    if meshes.is_empty() {
        return;
    }
    let (flying, mut first) = (Flying::new(world, flight), 1.0);
    if flying.metres() <= MARGIN + SILL {
        return;
    }
    let is_still =
        |mesh: &&NearMesh| world.colliders[mesh.stand_in].parent().is_none_or(|owner| world.bodies[owner].is_fixed());
    for mesh in meshes.iter().filter(is_still) {
        for (within, shape) in convert::pieces(flying.collider) {
            let sweep = flying.sweep_of(&within);
            let ends = [0.0, 1.0].map(|part| mesh.space.inv_mul(&sweep.transform_at(part)));
            first = piece_against(shape, ends, sweep.local_center, mesh, first).unwrap_or(first);
        }
    }
    if first < 1.0 {
        let pose = flying.sweep.transform_at(first);
        put(world, flight.handle, pose);
    }
}

/// `from` and `to` are in the mesh's space. The rest is worked out in that of the piece at the start.
fn piece_against(
    shape: &dyn rapier::Shape,
    [from, to]: [Placement; 2],
    centre: Vec3,
    mesh: &NearMesh,
    mut first: f32,
) -> Option<f32> {
    let (proxy, convex) = (ToiProxy::from_shape(shape)?, shape.as_support_map()?);
    let (sweep, middle) =
        (Sweep::from_poses(&Placement::IDENTITY, &from.inv_mul(&to), centre), polytope::middle_and_radius(shape).0);
    let (own, still) = (convert::bounds(shape.compute_local_aabb()), Sweep::constant(&Placement::IDENTITY, Vec3::ZERO));
    let (mut end, mut cleared, is_ball) = (sweep.transform_at(first), None::<Plane>, shape.as_ball().is_some());
    let way = convert::bounds(shape.compute_swept_aabb(&from, &to));
    triangles_near(&mesh.placed, way, &from, |corners @ [a, b, c]| {
        if cleared.is_some_and(|plane| plane.heights_of(corners).max_element() < 1e-4) {
            return;
        }
        // A ball's turning moves no part of it.
        let seen_from_end = |at| if is_ball { at - end.translation } else { end.inverse_transform_point(at) };
        let [d, e, f] = [seen_from_end(a), seen_from_end(b), seen_from_end(c)];
        let passed = Bounds { min: a.min(b).min(c).min(d).min(e).min(f), max: a.max(b).max(c).max(d).max(e).max(f) };
        let Some(normal) = (b - a).cross(c - a).try_normalize().filter(|_| passed.touches(own)) else { return };
        let plane = Plane::through(a, if normal.dot(middle - a) < 0.0 { -normal } else { normal });
        let lowest = [convex.local_support_point(-plane.normal), convex.support_point(&end, -plane.normal)];
        if lowest.iter().all(|&at| plane.height_of(at) > -SILL) && plane.height_of(end * middle) > 0.0 {
            cleared = Some(plane);
            return;
        }
        let part =
            sweep_time_of_impact(&ToiProxy::from_array(corners, 0.0), &still, &proxy, &sweep, first, SLOP).fraction;
        if part > 0.0 && part < first {
            (first, end) = (part, sweep.transform_at(part));
        }
    });
    Some(first)
}

/// Stops bodies where they would go deep into one another, or into a character. Of two bodies, the faster is taken back
/// to where they met, and then goes along with the slower.
pub(super) fn against_one_another(world: &mut PhysicsWorld, flights: &[Flight]) {
    let mut changed = vec![true; flights.len()];
    for round in 0..MOST_ROUNDS {
        let all: Vec<Flying> = flights.iter().map(|flight| Flying::new(world, flight)).collect();
        // Two that close by half their thicknesses together include one that goes half its own.
        let seeks = |one: &Flying| !one.body.is_dynamic() || one.metres() > one.thickness / 2.0;
        let seekers: Vec<(usize, Aabb)> =
            all.iter().enumerate().filter(|(_, one)| seeks(one)).map(|(index, one)| (index, one.bounds())).collect();
        if seekers.is_empty() || all.iter().all(|one| one.metres() == 0.0) {
            return;
        }
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, seekers.iter().map(|seeker| seeker.1).enumerate());
        let mut stops: Vec<Option<(f32, usize)>> = vec![None; all.len()];
        let mut shoves: Vec<Option<(usize, Vec3)>> = vec![None; all.len()];
        for (index, one) in all.iter().enumerate().filter(|(_, one)| one.body.is_dynamic()) {
            for other in tree.intersect_aabb(&one.bounds()).map(|leaf| seekers[leaf as usize].0) {
                let is_body = all[other].body.is_dynamic();
                let is_met_later = is_body && seeks(one) && other >= index;
                let mut joints = world.impulse_joints.joints_between(flights[index].handle, flights[other].handle);
                if is_met_later
                    || !(changed[index] || changed[other])
                    || joints.any(|(_, it)| !it.data.contacts_enabled)
                {
                    continue;
                }
                let [faster, slower] =
                    if is_body && all[other].metres() > one.metres() { [other, index] } else { [index, other] };
                if let Some(part) = all[faster].meets(&all[slower])
                    && stops[faster].is_none_or(|earlier| (part, slower) < earlier)
                {
                    stops[faster] = Some((part, slower));
                } else if !is_body && round == 0 && shoves[index].is_none_or(|(lower, _)| other < lower) {
                    shoves[index] = one.way_out_of(&all[other]).map(|way| (other, way)).or(shoves[index]);
                }
            }
        }
        let place = |(index, one): (usize, &Flying)| {
            let Some((part, slower)) = stops[index] else {
                return shoves[index]
                    .map(|(_, way)| Placement::from_parts(one.body.translation() + way, *one.body.rotation()));
            };
            let mut pose = one.sweep.transform_at(part);
            pose.translation += all[slower].travel() * (1.0 - part);
            Some(pose)
        };
        let places: Vec<_> = all.iter().enumerate().map(place).collect();
        for ((flight, place), changed) in flights.iter().zip(places).zip(&mut changed) {
            *changed = place.inspect(|&pose| put(world, flight.handle, pose)).is_some();
        }
        if !changed.contains(&true) {
            return;
        }
    }
}
