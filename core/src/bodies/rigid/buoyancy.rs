//! Floating and sinking: the weight of the liquid that a body displaces, and its drag.

use std::f32::consts::PI;

use glam::Vec3;
use rapier3d::prelude as rapier;

use super::{
    convert,
    polytope::{self, Plane},
};
use crate::{
    collision::{Layers, Query, Sweep},
    math::Bounds,
};

/// Kilograms a cubic metre.
const DENSITIES: [(Layers, f32); 3] = [(Layers::LAVA, 2600.0), (Layers::SLIME, 1300.0), (Layers::WATER, 1000.0)];
/// The part of its speed that a body as dense as the liquid loses in a second, however slow it is.
const VISCOSITY: f32 = 2.0;
/// How much bobbing is damped, where 2 would just stop it.
const BOB_DAMPING: f32 = 0.5;
/// The balls that a capsule is taken for.
const BEADS: usize = 6;

/// The part of a body that is in a liquid.
pub(super) struct Immersion {
    /// Kilograms of liquid.
    pub displaced: f32,
    /// Its centre.
    centre: Vec3,
    /// Metres from the body's lowest point to the surface, or to its own top.
    depth: f32,
    /// The liquid's velocity.
    current: Vec3,
}

impl Immersion {
    /// The liquid is the one on the plumb line through the middle of `bounds`, and its surface is level.
    pub fn of(
        (body, collider): (&rapier::RigidBody, &rapier::Collider),
        bounds: Bounds,
        up: Vec3,
        world: &dyn Query,
    ) -> Option<Self> {
        let (middle, reach) = (bounds.centre(), up.abs().dot(bounds.size()) / 2.0);
        let (level, liquid, current) = match world.ray(middle + up * reach, up * -2.0 * reach, Layers::LIQUID.into()) {
            Sweep::Clear => return None,
            Sweep::Inside(overlap) => (reach, overlap.layers, Vec3::ZERO),
            Sweep::Hit(hit) => (reach * (1.0 - 2.0 * hit.fraction) - hit.gap, hit.layers, hit.belt),
        };
        let (mut volume, mut moment, mut depth) = (0.0, Vec3::ZERO, 1e-3_f32);
        for (within, shape) in convert::pieces(collider) {
            let place = *body.position() * within;
            let offset = place.translation - middle;
            let surface = Plane { normal: place.rotation.conjugate() * up, offset: level - offset.dot(up) };
            // Its bounds reach lower than it does, and by those a light body would be damped too little to rest.
            let lowest = shape.as_support_map().map(|convex| convex.local_support_point(-surface.normal));
            depth = depth.max(lowest.map_or(level + reach, |lowest| -surface.height_of(lowest)));
            each_part_under(shape, surface, |part, centre| {
                (volume, moment) = (volume + part, moment + (offset + place.rotation * centre) * part);
            });
        }
        let density = DENSITIES.iter().find(|(layer, _)| layer.meets(liquid))?.1;
        (volume > 0.0).then(|| Self { displaced: density * volume, centre: middle + moment / volume, depth, current })
    }

    /// Buoys and slows a body for one step. The force is that at the end of the step, or a light body would be shot out.
    pub fn act_on(&self, body: &mut rapier::RigidBody, up: Vec3, gravity: f32, dt: f32) {
        let (mass, velocity) = (body.mass(), body.linvel() - self.current);
        let ratio = self.displaced / mass;
        let stiffness = gravity * ratio / self.depth;
        let drag = ratio * (VISCOSITY + 0.5 * velocity.length() / self.depth.max(0.1));
        let bob_drag = drag + BOB_DAMPING * stiffness.sqrt() + stiffness * dt;
        let (rise, calming) = (velocity.dot(up), 1.0 / (1.0 + bob_drag * dt));
        let upward = (gravity * (ratio - 1.0) - bob_drag * rise) * calming;
        let sideways = (velocity - up * rise) * -drag / (1.0 + drag * dt);
        body.add_force((up * (upward + gravity) + sideways) * mass, false);
        body.add_torque((self.centre - body.center_of_mass()).cross(up) * (self.displaced * gravity * calming), false);
        body.set_angvel(body.angvel() * calming, false);
    }
}

/// Gives volumes, with their centres, that add up to the part of a piece under a plane.
fn each_part_under(shape: &dyn rapier::Shape, surface: Plane, mut add: impl FnMut(f32, Vec3)) {
    let (middle, radius) = polytope::middle_and_radius(shape);
    if radius > 0.0 {
        let axis = shape.as_capsule().map_or(Vec3::ZERO, |capsule| capsule.segment.b - capsule.segment.a);
        let share = (1.0 + 0.75 * axis.length() / radius) / BEADS as f32;
        for bead in 0..BEADS {
            let centre = middle + axis * (bead as f32 / (BEADS - 1) as f32 - 0.5);
            let depth = (radius - surface.height_of(centre)).clamp(0.0, 2.0 * radius);
            let below = 0.75 * (2.0 * radius - depth) * (2.0 * radius - depth) / (3.0 * radius - depth);
            add(share * PI * depth * depth * (radius - depth / 3.0), centre - surface.normal * below);
        }
        return;
    }
    // Pyramids on its faces, from a point of the surface, so that the cut itself adds nothing.
    let apex = middle - surface.normal * surface.height_of(middle);
    for (plane, corners) in polytope::faces(shape) {
        let under = surface.clip(&corners);
        for pair in under.windows(2).skip(1) {
            let area = (pair[0] - under[0]).cross(pair[1] - under[0]).length() / 2.0;
            add(area * -plane.height_of(apex) / 3.0, (apex + under[0] + pair[0] + pair[1]) / 4.0);
        }
    }
}
