//! A camera on the host's own geometry.

use std::mem::MaybeUninit;

use gardariki_core::{
    cameras::{Camera, CameraCommand, Group, Shot, Status, Steering, Target, update_camera},
    glam::{Quat, Vec3},
    math::{Gaze, Pose},
};

use crate::{
    GkCameraSettings, GkLens, GkPose, GkQuat, GkSolid, GkStatus, GkVec3, GkWorld,
    boundary::given,
    character::checked_seconds,
    handles::{Handle, handle},
    settings::camera_settings,
    status::{Outcome, bad_value, guarded},
    world::Callbacks,
};

/// A camera that is in no simulation.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkCamera {
    /// Zero is null.
    pub key: u64,
}

pub(crate) struct StandaloneCamera {
    pub camera: Camera,
    /// What a `GkTarget` lacks.
    orientation: Quat,
    other: Option<Vec3>,
    pub group: Option<Group>,
    pub steering: Steering,
}

handle!(GkCamera, StandaloneCamera, "camera");

/// What a camera follows. For a body of your own, set the first four fields and leave the rest zero.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkTarget {
    /// The middle of the body.
    pub centre: GkVec3,
    /// The point that the camera must see.
    pub eye: GkVec3,
    /// Degrees.
    pub yaw: f32,
    /// Degrees.
    pub pitch: f32,
    /// Metres a second.
    pub velocity: GkVec3,
    /// Metres from the feet to the eye. Changes in it are shown smoothly.
    pub eye_height: f32,
    /// Metres to add to the eye's height so that stairs look like a ramp.
    pub step_offset: f32,
    /// Its own solid, which never blocks the camera.
    pub solid: GkSolid,
    /// It has just jumped in place, so the camera cuts.
    pub teleported: bool,
}

impl From<Target> for GkTarget {
    fn from(Target { eye, centre, gaze, velocity, eye_height, step_offset, teleported, solid, .. }: Target) -> Self {
        let ([centre, eye, velocity], solid) = ([centre, eye, velocity].map(GkVec3::from), GkSolid::or_none(solid));
        Self { centre, eye, yaw: gaze.yaw, pitch: gaze.pitch, velocity, eye_height, step_offset, solid, teleported }
    }
}

impl GkTarget {
    fn checked(&self) -> Outcome<Target> {
        let Self { yaw, pitch, eye_height, step_offset, .. } = *self;
        GkVec3 { x: yaw, y: pitch, z: eye_height.abs() + step_offset.abs() }.checked("the target's gaze or height")?;
        let mut target = Target::new(self.centre.checked("centre")?, self.eye.checked("eye")?, Gaze { yaw, pitch });
        (target.velocity, target.solid) = (self.velocity.checked("velocity")?, self.solid.id());
        (target.eye_height, target.step_offset, target.teleported) = (eye_height, step_offset, self.teleported);
        Ok(target)
    }
}

/// What a camera gives.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkShot {
    /// Where to draw from. Unturned, it looks along -Z with +Y up.
    pub pose: GkPose,
    /// Draw with this: in a cramped place its near plane is closer than the settings'.
    pub lens: GkLens,
    /// What is in the way.
    pub blocker: GkSolid,
    /// How opaque to draw the target: 1, falling to 0 as the camera nears it.
    pub fade: f32,
    /// Whether the near plane is known to touch no solid and to see the target.
    pub clear: bool,
}

impl From<&Shot> for GkShot {
    fn from(shot: &Shot) -> Self {
        Self {
            pose: Pose { position: shot.pose.eye, rotation: shot.pose.rotation }.into(),
            lens: shot.pose.lens.into(),
            blocker: GkSolid::or_none(shot.blocker),
            fade: shot.fade,
            clear: matches!(shot.status, Status::Clear | Status::Cramped),
        }
    }
}

/// Makes a camera, which takes its place at its first update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_create(
    settings: *const GkCameraSettings,
    camera: Option<&mut MaybeUninit<GkCamera>>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer.
        let settings = unsafe { camera_settings(settings) }?;
        let (orientation, other, group, steering) = Default::default();
        let standalone = StandaloneCamera { camera: Camera::new(settings), orientation, other, group, steering };
        given(camera, "camera")?.write(GkCamera::holding(standalone));
        Ok(())
    })
}

/// Frees a camera.
#[unsafe(no_mangle)]
pub extern "C" fn gk_camera_destroy(camera: GkCamera) -> GkStatus {
    guarded(|| camera.destroy())
}

/// Gives it other settings, blending to them over `seconds`. Zero is a cut.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_switch(
    camera: GkCamera,
    settings: *const GkCameraSettings,
    seconds: f32,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer.
        let to = Box::new(unsafe { camera_settings(settings) }?);
        camera.with(|own| own.camera.apply(&CameraCommand::Switch { to, seconds }).map_err(bad_value))
    })
}

/// Moves it and all that it remembers by some metres, for when you move your whole world so.
#[unsafe(no_mangle)]
pub extern "C" fn gk_camera_shift(camera: GkCamera, by: GkVec3) -> GkStatus {
    camera.call(|own| {
        let by = by.checked("by")?;
        own.camera.shift(by);
        (own.other, own.group) = (own.other.map(|at| at + by), own.group.map(|group| group.shifted(by)));
        Ok(())
    })
}

/// Says more of its target, from its next update on: the `orientation` of a GkCharacterState, and a second point to keep in the
/// picture, or null.
#[unsafe(no_mangle)]
pub extern "C" fn gk_camera_frame(camera: GkCamera, orientation: GkQuat, other: Option<&GkVec3>) -> GkStatus {
    guarded(|| {
        let orientation = Pose::from(GkPose { position: GkVec3::default(), rotation: orientation }).rotation;
        let is_unit = (orientation.length() - 1.0).abs() < 0.01;
        let orientation =
            is_unit.then(|| orientation.normalize()).ok_or_else(|| bad_value("`orientation` is no unit quaternion"))?;
        let other = other.map(|other| other.checked("other")).transpose()?;
        camera.change(|own| (own.orientation, own.other) = (orientation, other))
    })
}

/// Moves it on by `dt` seconds, from 0 to 1, and clears it against your geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_camera_update(
    camera: GkCamera,
    target: Option<&GkTarget>,
    world: *const GkWorld,
    dt: f32,
    shot: Option<&mut MaybeUninit<GkShot>>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let (world, dt) = (unsafe { Callbacks::new(world) }?, checked_seconds(dt)?);
        let (mut target, shot) = (given(target, "target")?.checked()?, given(shot, "shot")?);
        camera.with(|StandaloneCamera { camera, orientation, other, group, .. }| {
            (target.orientation, target.other, target.group) = (*orientation, *other, *group);
            let mut draft = camera.clone();
            update_camera(&mut draft, &target, &world, dt);
            world.finish()?;
            shot.write(draft.shot().into());
            *camera = draft;
            Ok(())
        })
    })
}
