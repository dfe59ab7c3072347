//! A camera's rig state at each tick, and the pose that a blend starts from.

use glam::{FloatExt, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{CameraPose, CameraSettings, Rig, Status};
use crate::{
    collision::SolidId,
    math::{Gaze, Pose, smoothstep},
};

/// What a camera gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shot {
    /// Where to draw from, and with which lens.
    pub pose: CameraPose,
    /// The point on the target that the near plane sees. For free flight, the camera's own position.
    pub anchor: Vec3,
    /// Where the boom starts: the anchor, which only a plain arm, with no comfort, moves to the shoulder.
    pub pivot: Vec3,
    /// Where the eye would be if nothing were in the way.
    pub wanted: Vec3,
    /// Whether the pose is clear.
    pub status: Status,
    /// What is in the way, if anything.
    pub blocker: Option<SolidId>,
    /// How opaque to draw the target: 1, falling to 0 as the eye nears it.
    pub fade: f32,
}

/// All that a pose is made from. Each part can be blended with that of the tick before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct RigState {
    pub eye: Vec3,
    pub centre: Vec3,
    pub gaze: Gaze,
    /// Metres added to the eye's height to smooth steps and crouching.
    pub lift: f32,
    /// The boom's length, as far as zooming has got.
    pub distance: f32,
    /// Where a rig without a boom stands.
    pub station: Vec3,
    /// How far lag has left it from where it should be.
    pub drift: Vec3,
    pub shake: (Vec3, Gaze),
    /// Seconds since the blend began.
    pub blended: f32,
    /// Metres to which recovery holds the shoulder and the boom.
    pub limits: [Option<f32>; 2],
    /// The lengths of the shoulder and the boom, in metres.
    pub lengths: [f32; 2],
    /// The frame that the rig works in.
    #[serde(default)]
    pub orientation: Quat,
    /// Metres added to the eye by framing, a lock-on or a group, and while that frame trails the target's.
    #[serde(default)]
    pub sway: Vec3,
    /// Metres from the target's eye up to its head as that is drawn, as far as there is room. Only comfort sets it.
    #[serde(default)]
    pub crown: f32,
    /// Metres from where the rig wants the eye to where comfort has it, in the picture's own axes.
    #[serde(default)]
    pub detour: Vec3,
    /// Metres from the anchor to there, in the world.
    #[serde(default)]
    pub boom: Vec3,
    /// The target's metres a second along the ground, smoothed.
    #[serde(default)]
    pub speed: f32,
    /// Metres from the target's eye to the middle of its group, and that group's radius; zero without one.
    #[serde(default)]
    pub group: (Vec3, f32),
    /// The point that it is locked on to.
    #[serde(default)]
    pub other: Option<Vec3>,
}

impl RigState {
    /// The target's eye as it is shown.
    pub fn head(&self) -> Vec3 {
        self.eye + self.orientation * Vec3::Y * self.lift + self.sway
    }

    /// The point on the target that must be seen.
    pub fn anchor(&self) -> Vec3 {
        if self.crown == 0.0 { self.eye } else { self.eye + self.orientation * Vec3::Y * self.crown }
    }

    /// Its frame about the target's eye.
    pub fn frame(&self) -> Pose {
        Pose { position: self.eye, rotation: self.orientation }
    }

    /// What places the rig, as it is in that frame.
    pub fn in_frame(&self) -> Self {
        let (station, back) = (self.frame().to_local(self.station), self.orientation.conjugate());
        let (drift, sway) = (back * self.drift, back * self.sway);
        Self { eye: Vec3::ZERO, orientation: Quat::IDENTITY, station, drift, sway, ..*self }
    }

    pub fn blend(&self, next: &Self, part: f32) -> Self {
        let point = |from: Vec3, to: Vec3| from + (to - from) * part;
        let lengths = [0, 1].map(|leg| self.lengths[leg].lerp(next.lengths[leg], part));
        Self {
            eye: point(self.eye, next.eye),
            centre: point(self.centre, next.centre),
            gaze: self.gaze.blend(next.gaze, part),
            lift: self.lift.lerp(next.lift, part),
            distance: self.distance.lerp(next.distance, part),
            station: point(self.station, next.station),
            drift: point(self.drift, next.drift),
            shake: (point(self.shake.0, next.shake.0), self.shake.1.blend(next.shake.1, part)),
            blended: self.blended.lerp(next.blended, part),
            limits: [0, 1].map(|leg| self.limits[leg].or(next.limits[leg]).map(|_| lengths[leg])),
            lengths,
            orientation: self.frame().blend(&next.frame(), part).rotation,
            sway: point(self.sway, next.sway),
            crown: self.crown.lerp(next.crown, part),
            detour: point(self.detour, next.detour),
            boom: point(self.boom, next.boom),
            other: next.other,
            speed: self.speed.lerp(next.speed, part),
            group: (point(self.group.0, next.group.0), self.group.1.lerp(next.group.1, part)),
        }
    }
}

/// The pose that a blend leaves from. It rides with the target as the old rig did, so a blend can be interrupted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct BlendSource {
    pose: CameraPose,
    pivot: Vec3,
    /// Where the target's eye was, if the old rig moved with it.
    carried_from: Option<Vec3>,
    /// The gaze then, if the old rig turned with it.
    turned_from: Option<Quat>,
    pub seconds: f32,
    /// The frame that the old rig worked in.
    #[serde(default)]
    pub orientation: Quat,
}

impl BlendSource {
    pub fn new(old: &CameraSettings, shot: &Shot, now: &RigState, seconds: f32) -> Self {
        let turns = matches!(old.rig, Rig::FirstPerson | Rig::Follow(_));
        Self {
            pose: shot.pose,
            pivot: shot.pivot,
            carried_from: (turns || old.rig.boom().is_some()).then_some(now.eye),
            turned_from: turns.then(|| now.gaze.rotation()),
            seconds,
            orientation: now.orientation,
        }
    }

    /// The same in the frame of a rig state. A rig that moved with the target has tilted with it too.
    pub fn in_frame(&self, now: &RigState) -> Self {
        let frame = self.carried_from.map_or(now.frame(), |position| Pose { position, rotation: self.orientation });
        let (eye, rotation) = (frame.to_local(self.pose.eye), frame.rotation.conjugate() * self.pose.rotation);
        let (pose, carried_from) = (CameraPose { eye, rotation, ..self.pose }, self.carried_from.map(|_| Vec3::ZERO));
        Self { pose, pivot: frame.to_local(self.pivot), carried_from, ..*self }
    }

    pub fn shift(&mut self, by: Vec3) {
        [&mut self.pose.eye, &mut self.pivot].into_iter().chain(&mut self.carried_from).for_each(|point| *point += by);
    }

    pub fn blend(&self, new: &Rig, rig_state: &RigState, pivot: &mut Vec3, pose: &mut CameraPose) {
        let turned_from = self.turned_from.filter(|_| matches!(new, Rig::FirstPerson | Rig::Follow(_)));
        let turn = turned_from.map_or(Quat::IDENTITY, |from| rig_state.gaze.rotation() * from.conjugate());
        let carry = |point: Vec3| self.carried_from.map_or(point, |from| rig_state.eye + turn * (point - from));
        let part = smoothstep(0.0, self.seconds, rig_state.blended);
        // Yaw and pitch are blended apart, since the shortest turn between two level poses rolls.
        let (from, to) = (CameraPose { rotation: turn * self.pose.rotation, ..self.pose }, *pose);
        pose.rotation = from.gaze().blend(to.gaze(), part).rotation();
        pose.lens.fov = from.lens.fov.lerp(to.lens.fov, part);
        if !matches!(new, Rig::Free(_)) {
            pose.eye = carry(from.eye).lerp(to.eye, part);
            *pivot = carry(self.pivot).lerp(*pivot, part);
        }
    }
}
