//! Joints between rigid bodies.

use std::mem::MaybeUninit;

use gardariki_core::{
    bodies::{Joint, JointKind, Motor},
    collision::Id,
    glam::Vec3,
    simulation::{Command, Refusal},
};

use crate::{
    GK_NO_ID, GkSimulation, GkStatus, GkVec3,
    boundary::{fill, sized},
    entities::apply,
    simulation::answer,
    status::{bad_value, guarded},
};

/// The body cannot move.
pub const GK_JOINT_FIXED: u32 = 0;
/// It turns every way about a point.
pub const GK_JOINT_BALL: u32 = 1;
/// It turns about an axis, in degrees, anticlockwise seen from its tip.
pub const GK_JOINT_HINGE: u32 = 2;
/// It slides along an axis, in metres.
pub const GK_JOINT_SLIDER: u32 = 3;

/// A joint. Its position counts from how the two stand when it is added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkJointSettings {
    /// Set by gk_joint_settings_default.
    pub size: usize,
    /// A GK_JOINT_ constant.
    pub kind: u32,
    /// The rigid body that it holds.
    pub body: u32,
    /// The body, mover or added solid that it holds it to, or GK_NO_ID for the world.
    pub to: u32,
    /// Where it is, in the world.
    pub at: GkVec3,
    /// The direction of a hinge's pin or a slider's rail.
    pub axis: GkVec3,
    /// The least degrees or metres, if it is `limited`.
    pub low: f32,
    /// The most.
    pub high: f32,
    /// Whether those two hold.
    pub limited: bool,
    /// Whether the two that it joins still collide.
    pub collide: bool,
}

/// Fills `settings`, which has `size` bytes, for a fixed joint to the world, with an upright axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_joint_settings_default(settings: *mut GkJointSettings, size: usize) -> GkStatus {
    let defaults = GkJointSettings { size, body: GK_NO_ID, to: GK_NO_ID, axis: Vec3::Y.into(), ..Default::default() };
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, defaults) })
}

/// Adds a joint. gk_simulation_remove takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_joint(
    simulation: GkSimulation,
    settings: *const GkJointSettings,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || {
        // SAFETY: the caller vouches for the pointer.
        let theirs = unsafe { sized(settings, "settings") }?;
        let kind = match theirs.kind {
            GK_JOINT_FIXED => JointKind::Fixed,
            GK_JOINT_BALL => JointKind::Ball,
            GK_JOINT_HINGE => JointKind::Hinge,
            GK_JOINT_SLIDER => JointKind::Slider,
            other => return Err(bad_value(format_args!("`kind` is {other}"))),
        };
        let mut ours = Box::new(Joint::new(kind, Id(theirs.body), theirs.at));
        (ours.to, ours.axis) = ((theirs.to != GK_NO_ID).then_some(Id(theirs.to)), theirs.axis.into());
        (ours.limits, ours.collide) = (theirs.limited.then_some((theirs.low, theirs.high)), theirs.collide);
        Ok(Command::AddJoint(ours))
    })
}

/// Drives a hinge or a slider at `speed` degrees or metres a second, with at most `force` newton metres or newtons. It
/// stays at `target`, or runs on if that is null. A speed of zero is a brake, and a force of zero is no motor.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_set_motor(
    simulation: GkSimulation,
    id: u32,
    speed: f32,
    force: f32,
    target: Option<&f32>,
) -> GkStatus {
    let mut motor = Motor::new(speed, force);
    motor.target = target.copied();
    apply(simulation, None, || Ok(Command::Motor { id: Id(id), motor: (force != 0.0).then_some(motor) }))
}

/// Gives the degrees that a hinge has turned, from -180 to 180, or the metres that a slider has slid.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_joint_position(
    simulation: GkSimulation,
    id: u32,
    position: Option<&mut MaybeUninit<f32>>,
) -> GkStatus {
    let id = Id(id);
    answer(simulation, (position, "position"), |own| Ok(own.joint_position(id).ok_or(Refusal::NoSuchEntity(id))?))
}
