//! A joint's description, and its component.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{
    bodies::limits::{self, SettingError, refusal},
    collision::Id,
    math::Pose,
};

/// What a joint lets its body do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Nothing.
    #[default]
    Fixed,
    /// Turn every way about a point.
    Ball,
    /// Turn about an axis, anticlockwise seen from its tip.
    Hinge,
    /// Slide along an axis.
    Slider,
}

/// What drives a hinge, in degrees and newton metres, or a slider, in metres and newtons.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Motor {
    /// Degrees or metres a second. At 0, the default, it is a brake.
    pub speed: f32,
    /// Where it goes at that speed, whichever way that is, and then stays. Left out, it runs on.
    pub target: Option<f32>,
    /// The most that it exerts. Default 1,000.
    pub force: f32,
}

impl Default for Motor {
    fn default() -> Self {
        Self::new(0.0, 1000.0)
    }
}

impl Motor {
    /// One that runs on at a speed.
    pub const fn new(speed: f32, force: f32) -> Self {
        Self { speed, target: None, force }
    }

    /// The same, going to a target.
    pub const fn towards(self, target: f32) -> Self {
        Self { target: Some(target), ..self }
    }
}

/// A joint to add. A command names bodies by [`Id`], and a scene by name. Its position counts from how they stand then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Joint<Who = Id> {
    /// What the inspector calls it.
    #[serde(default)]
    pub name: String,
    /// What it lets the body do.
    #[serde(default)]
    pub kind: JointKind,
    /// The rigid body that it holds.
    pub body: Who,
    /// The body, mover or added solid that it holds it to. Left out, the world.
    #[serde(default = "Option::default")]
    pub to: Option<Who>,
    /// Where it is, in the world. Left out, at the body's origin.
    #[serde(default)]
    pub at: Option<Vec3>,
    /// The direction of a hinge's pin or a slider's rail, in the world. Default: up.
    #[serde(default = "up")]
    pub axis: Vec3,
    /// The least and the most degrees or metres. For a ball they hold about each of three axes.
    #[serde(default)]
    pub limits: Option<(f32, f32)>,
    /// What drives a hinge or a slider.
    #[serde(default)]
    pub motor: Option<Motor>,
    /// Whether the two that it joins still collide.
    #[serde(default)]
    pub collide: bool,
}

fn up() -> Vec3 {
    Vec3::Y
}

impl Joint {
    /// Why a character cannot be an end.
    pub(crate) const NO_CHARACTERS: &str = "no joint holds one, since forces do not move it; it can `PickUp` a body";
}

impl<Who> Joint<Who> {
    /// A joint between a body and the world, at a point.
    pub fn new(kind: JointKind, body: Who, at: impl Into<Vec3>) -> Self {
        let (name, at) = (String::new(), Some(at.into()));
        Self { name, kind, body, to: None, at, axis: up(), limits: None, motor: None, collide: false }
    }

    /// Checks all but the bodies.
    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        limits::vector("at", self.at.unwrap_or_default())?;
        limits::within("the axis's length", self.axis.length(), 1e-3..=limits::MOST)?;
        check_freedom(self.kind, self.limits, self.motor)
    }

    /// Its components, between two that are at these poses. The second is the pose of its own entity.
    pub(crate) fn build(&self, body: (Id, Pose), to: Option<(Id, Pose)>) -> (JointState, Pose) {
        let rotation = Quat::from_rotation_arc(Vec3::X, self.axis.normalize());
        let place = Pose { position: self.at.unwrap_or(body.1.position), rotation };
        let within = |owner: Pose| Pose {
            position: owner.to_local(place.position),
            rotation: (owner.rotation.conjugate() * rotation).normalize(),
        };
        let frames = [to.map_or_else(Pose::default, |(_, pose)| within(pose)), within(body.1)];
        let Self { kind, limits, motor, collide, .. } = *self;
        (JointState { kind, body: body.0, to: to.map(|(id, _)| id), frames, limits, motor, collide }, place)
    }
}

fn check_freedom(kind: JointKind, range: Option<(f32, f32)>, motor: Option<Motor>) -> Result<(), SettingError> {
    let most = if kind == JointKind::Slider { limits::MOST } else { 180.0 };
    if let Some((low, high)) = range {
        if kind == JointKind::Fixed {
            return Err(refusal("a fixed joint has no `limits`"));
        }
        limits::within("limits", low, -most..=most).and_then(|()| limits::within("limits", high, low..=most))?;
    }
    let Some(Motor { speed, target, force }) = motor else { return Ok(()) };
    if !matches!(kind, JointKind::Hinge | JointKind::Slider) {
        return Err(refusal("only a hinge or a slider has a `motor`"));
    }
    if target.is_some() && speed == 0.0 {
        return Err(refusal("a motor with a `target` needs a `speed`"));
    }
    limits::within("target", target.unwrap_or_default(), -most..=most)?;
    limits::number("speed", speed).and(limits::within("force", force, 0.0..=1e12))
}

/// The component of a joint. If it holds a body to the world, its entity's pose is where.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct JointState {
    pub kind: JointKind,
    pub body: Id,
    pub to: Option<Id>,
    /// The joint's frame in `to`, and in `body`. Its axis is their X.
    pub frames: [Pose; 2],
    pub limits: Option<(f32, f32)>,
    pub motor: Option<Motor>,
    pub collide: bool,
}

impl JointState {
    pub fn validate(&self) -> Result<(), SettingError> {
        if self.to == Some(self.body) {
            return Err(refusal("a body cannot be joined to itself"));
        }
        check_freedom(self.kind, self.limits, self.motor)
    }

    /// The degrees of a hinge, from -180 to 180, or the metres of a slider.
    pub fn position(&self, to: Pose, body: Pose) -> Option<f32> {
        let [base, own] = self.frames;
        let back = (to.rotation * base.rotation).conjugate();
        match self.kind {
            JointKind::Slider => Some((back * (body.to_world(own.position) - to.to_world(base.position))).x),
            JointKind::Hinge => {
                let turn = back * body.rotation * own.rotation;
                Some(2.0 * libm::atan2f(turn.x * turn.w.signum(), turn.w.abs()).to_degrees())
            }
            JointKind::Fixed | JointKind::Ball => None,
        }
    }
}
