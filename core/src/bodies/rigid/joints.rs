//! Joints in rapier's world.

use rapier3d::prelude::{self as rapier, JointAxesMask as Axes, JointAxis, PhysicsWorld};

use super::{JointKind, JointState, convert};
use crate::math::Pose;

/// The part of what is left to its target that a motor goes in one tick. At more it would overshoot.
const EASING: f32 = 0.3;
/// Degrees or metres from its target at which a motor rests, so that its body can sleep.
const NEAR_ENOUGH: [f32; 2] = [0.05, 0.0005];
/// Makes a motor hold its speed as well as its force allows.
const STIFF: f32 = 1.0e6;

/// The axes that limits and motors act on, and the factor from our units to rapier's.
fn freedom(kind: JointKind) -> (&'static [JointAxis], f32) {
    match kind {
        JointKind::Fixed => (&[], 1.0),
        JointKind::Ball => (&[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ], 1.0_f32.to_radians()),
        JointKind::Hinge => (&[JointAxis::AngX], 1.0_f32.to_radians()),
        JointKind::Slider => (&[JointAxis::LinX], 1.0),
    }
}

/// `place` is where a joint to the world is.
pub(super) fn describe(joint: &JointState, place: Pose) -> rapier::GenericJoint {
    let mut made = rapier::GenericJoint::new(match joint.kind {
        JointKind::Fixed => Axes::LOCKED_FIXED_AXES,
        JointKind::Ball => Axes::LOCKED_SPHERICAL_AXES,
        JointKind::Hinge => Axes::LOCKED_REVOLUTE_AXES,
        JointKind::Slider => Axes::LOCKED_PRISMATIC_AXES,
    });
    made.set_local_frame1(convert::placement(if joint.to.is_some() { joint.frames[0] } else { place }));
    made.set_local_frame2(convert::placement(joint.frames[1])).set_contacts_enabled(joint.collide);
    if let (Some((low, high)), (axes, unit)) = (joint.limits, freedom(joint.kind)) {
        axes.iter().for_each(|&axis| _ = made.set_limits(axis, [low * unit, high * unit]));
    }
    made
}

/// Sets a joint's motor for the next step, and keeps its body awake while that runs.
pub(super) fn drive(world: &mut PhysicsWorld, handle: rapier::ImpulseJointHandle, joint: &JointState, place: Pose) {
    let (Some(mirror), (&[axis], unit)) = (world.impulse_joints.get(handle), freedom(joint.kind)) else { return };
    let (base, body) = (mirror.body1(), mirror.body2());
    let wanted = joint.motor.map(|motor| {
        let to = if joint.to.is_some() { convert::pose(&world.bodies[base]) } else { place };
        let left = motor.target.zip(joint.position(to, convert::pose(&world.bodies[body]))).map(|(to, now)| to - now);
        let speed = match left {
            None => motor.speed,
            Some(left) if left.abs() < NEAR_ENOUGH[usize::from(joint.kind == JointKind::Slider)] => 0.0,
            Some(left) => (EASING * left.abs() / world.integration_parameters.dt).min(motor.speed.abs()).copysign(left),
        };
        (speed * unit, motor.force)
    });
    let is_new = wanted != mirror.data.motor(axis).map(|motor| (motor.target_vel, motor.max_force));
    if is_new && let Some(rapier::ImpulseJoint { data, .. }) = world.impulse_joints.get_mut(handle, false) {
        match wanted {
            Some((speed, force)) => _ = data.set_motor_velocity(axis, speed, STIFF).set_motor_max_force(axis, force),
            None => data.motor_axes = Axes::empty(),
        }
    }
    if is_new || wanted.is_some_and(|(speed, _)| speed != 0.0) {
        world.wake_up(body, true);
    }
}
