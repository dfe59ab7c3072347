//! Rigid bodies.

use std::{ffi::c_char, mem::MaybeUninit, ptr::null};

use gardariki_core::{
    bodies::{Body, BodyShape},
    collision::Id,
    glam::Vec3,
    simulation::Command,
};

use crate::{
    GK_SHAPE_BOX, GK_SHAPE_CAPSULE, GkSimulation, GkStatus, GkVec3,
    boundary::{array, fill, name, sized},
    entities::apply,
    status::{bad_value, guarded},
};

/// A rigid body, about its centre.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkBodySettings {
    /// Set by gk_body_settings_default.
    pub size: usize,
    /// What gk_simulation_find knows it by. May be null.
    pub name: *const c_char,
    /// Up to 256 points, whose convex hull is its shape. With none, `shape` and `half` are.
    pub points: *const GkVec3,
    /// How many there are.
    pub point_count: usize,
    /// GK_SHAPE_BOX or GK_SHAPE_CAPSULE. A capsule that is as wide as it is tall is a ball.
    pub shape: u32,
    /// Metres from its centre to each side.
    pub half: GkVec3,
    /// Where it is.
    pub at: GkVec3,
    /// Degrees turned left.
    pub yaw: f32,
    /// Degrees that its -Z side is tipped up.
    pub pitch: f32,
    /// Degrees that its +X side is tipped up.
    pub roll: f32,
    /// Metres a second at the start.
    pub velocity: GkVec3,
    /// Degrees a second at the start, about its direction.
    pub spin: GkVec3,
    /// Kilograms. Zero is its volume times `density`.
    pub mass: f32,
    /// Kilograms a cubic metre.
    pub density: f32,
    /// At 0 it slides on any slope.
    pub friction: f32,
    /// The part of its speed that it keeps in a bounce, from 0 to 1.
    pub bounce: f32,
    /// About the slope on which a round body stops rolling.
    pub rolling_resistance: f32,
    /// Whether it is locked to the XY plane that it starts in.
    pub planar: bool,
    /// Whether it stops costing time once at rest.
    pub can_sleep: bool,
    /// Whether a mover stops all of it on the way, and not only its middle.
    pub continuous: bool,
    /// Whether it makes GK_EVENT_CONTACT_ events.
    pub report_contacts: bool,
}

/// Runs `$copy!(field)` for each plain field that has the same name on both sides.
macro_rules! for_each_field {
    ($copy:ident) => {
        $copy!(yaw pitch roll density friction bounce rolling_resistance planar can_sleep continuous report_contacts)
    };
}

/// Fills `settings`, which has `size` bytes, for a wooden crate of 1 m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_body_settings_default(settings: *mut GkBodySettings, size: usize) -> GkStatus {
    let (ours, [at, velocity, spin]) = (Body::default(), [GkVec3::default(); 3]);
    let (name, points, shape, half) = (null(), null(), GK_SHAPE_BOX, Vec3::splat(0.5).into());
    macro_rules! copy {
        ($($field:ident)*) => {
            GkBodySettings { size, name, points, point_count: 0, shape, half, at, velocity, spin, mass: 0.0, $($field: ours.$field),* }
        };
    }
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, for_each_field!(copy)) })
}

/// Adds a rigid body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_body(
    simulation: GkSimulation,
    settings: *const GkBodySettings,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || {
        // SAFETY: the caller vouches for the settings.
        let theirs = unsafe { sized(settings, "settings") }?;
        // SAFETY: and for all that they point at.
        let (name, points) = unsafe { (name(theirs.name), array(theirs.points, theirs.point_count, "points")?) };
        let GkVec3 { x, y, z } = theirs.half;
        let shape = match theirs.shape {
            _ if !points.is_empty() => BodyShape::Hull(points.iter().copied().map(Vec3::from).collect()),
            GK_SHAPE_BOX => BodyShape::Box(2.0 * x, 2.0 * y, 2.0 * z),
            GK_SHAPE_CAPSULE if y <= x => BodyShape::Sphere(x),
            GK_SHAPE_CAPSULE => BodyShape::Capsule { radius: x, height: 2.0 * y },
            other => return Err(bad_value(format_args!("`shape` is {other}"))),
        };
        let mut ours = Box::new(Body::new(shape, theirs.at));
        (ours.name, ours.mass) = (name.unwrap_or_default(), Some(theirs.mass).filter(|&mass| mass != 0.0));
        (ours.velocity, ours.spin) = (theirs.velocity.into(), theirs.spin.into());
        macro_rules! copy {
            ($($field:ident)*) => {{ $(ours.$field = theirs.$field;)* }};
        }
        for_each_field!(copy);
        Ok(Command::AddBody(ours))
    })
}

/// Strikes a rigid body with an impulse in newton seconds, at a point of the world or, if that is null, its centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_strike(
    simulation: GkSimulation,
    id: u32,
    impulse: GkVec3,
    at: Option<&GkVec3>,
) -> GkStatus {
    apply(simulation, None, || Ok(Command::Strike { id: Id(id), impulse: impulse.into(), at: at.map(|&at| at.into()) }))
}
