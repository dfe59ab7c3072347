//! A rigid body's description, and its component.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    BodyShape, Part,
    shape::{MOST_PIECES, at_most, posed, volume},
};
use crate::{
    bodies::{
        Gravity,
        limits::{SettingError, refusal, vector, within},
    },
    collision::{Collider, Id, Layers, SolidId, Velocity},
    math::Pose,
};

/// Metres a second. The solver lets nothing move faster.
pub(super) const FASTEST: f32 = 400.0;

/// A rigid body to spawn, in a scene or by a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Body {
    /// What the inspector calls it.
    pub name: String,
    /// The shape at its origin. It may be left out if there are `parts`.
    pub shape: Option<BodyShape>,
    /// More shapes that move with it.
    pub parts: Vec<Part>,
    /// Where its origin is, in metres.
    pub at: Vec3,
    /// Degrees turned left.
    pub yaw: f32,
    /// Degrees that its -Z side is tipped up.
    pub pitch: f32,
    /// Degrees that its +X side is tipped up.
    pub roll: f32,
    /// Metres a second at the start.
    pub velocity: Vec3,
    /// Degrees a second at the start, about its direction.
    pub spin: Vec3,
    /// Kilograms. Left out, its volume times `density`; parts that overlap count twice.
    pub mass: Option<f32>,
    /// Kilograms a cubic metre. Default 200, a wooden crate.
    pub density: f32,
    /// Default 0.6. At 0 it slides on any slope.
    pub friction: f32,
    /// The part of its speed that it keeps in a bounce, from 0 to 1. Default 0.1.
    pub bounce: f32,
    /// About the slope on which a round body stops rolling. Default 0.03. At 0 a ball rolls for ever.
    pub rolling_resistance: f32,
    /// Whether it is locked to the XY plane that it starts in, as in a 2D game.
    pub planar: bool,
    /// Whether it stops costing time once at rest. Default true.
    pub can_sleep: bool,
    /// Whether a mover stops all of it on the way, and not only its middle. All bodies are swept against everything else.
    pub continuous: bool,
    /// Whether it reports each [`Contact`].
    pub report_contacts: bool,
    /// Red, green and blue, from 0 to 1. Left out, one is picked.
    pub colour: Option<Vec3>,
    /// The layers that it is on: `body`, the default, and any of the user's.
    pub layers: Layers,
    /// The layers that stop it. Another body or a character does so only if that collides with it too.
    pub collides_with: Layers,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            name: String::new(),
            shape: None,
            parts: Vec::new(),
            at: Vec3::ZERO,
            yaw: 0.0,
            pitch: 0.0,
            roll: 0.0,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            mass: None,
            density: 200.0,
            friction: 0.6,
            bounce: 0.1,
            rolling_resistance: 0.03,
            planar: false,
            can_sleep: true,
            continuous: false,
            report_contacts: false,
            colour: None,
            layers: Layers::BODY,
            collides_with: Self::OBSTACLES,
        }
    }
}

impl Body {
    /// What stops one by default: solids, one-way floors, characters and other bodies.
    pub const OBSTACLES: Layers = Layers::SOLID.with(Layers::ONE_WAY).with(Layers::CHARACTER).with(Layers::BODY);

    /// A body of one shape.
    pub fn new(shape: BodyShape, at: impl Into<Vec3>) -> Self {
        Self { shape: Some(shape), at: at.into(), ..Self::default() }
    }

    /// Checks that it can be spawned.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.build().map(drop)
    }

    /// Its components.
    pub(crate) fn build(&self) -> Result<(RigidBody, Collider, Pose, Velocity), SettingError> {
        if cfg!(not(feature = "rigid")) {
            return Err(refusal("this build has no rigid bodies: it lacks the `rigid` feature"));
        }
        let pose = posed(self.at, [self.yaw, self.pitch, self.roll])?;
        within("velocity", self.velocity.length(), 0.0..=FASTEST)?;
        vector("spin", self.spin)?;
        self.colour.iter().flat_map(Vec3::to_array).try_for_each(|channel| within("colour", channel, 0.0..=1.0))?;
        let foreign = (0..16).fold(self.layers.without(Layers::BODY), |rest, user| rest.without(Layers::user(user)));
        if foreign != Layers::NONE || self.layers == Layers::NONE {
            return Err(refusal(format!("`layers` is {:?}, but must list `body`, user layers, or both", self.layers)));
        }
        let body = RigidBody {
            mass: self.mass,
            density: self.density,
            friction: self.friction,
            bounce: self.bounce,
            rolling_resistance: self.rolling_resistance,
            plane: self.planar.then_some(pose),
            can_sleep: self.can_sleep,
            continuous: self.continuous,
            touching: self.report_contacts.then(Vec::new),
            asleep: false,
            impulses: Vec::new(),
            collides_with: self.collides_with,
            waiting: false,
            gravity: None,
            hold: None,
            volumes: Vec::new(),
        };
        body.validate()?;

        let mut pieces = self.shape.as_ref().map_or(Ok(Vec::new()), BodyShape::pieces)?;
        for (part, number) in self.parts.iter().zip(1..) {
            pieces.extend(part.pieces().map_err(|error| refusal(format!("part {number}: {error}")))?);
            at_most("pieces", pieces.len(), MOST_PIECES)?;
        }
        if pieces.is_empty() {
            return Err(refusal("a body needs a `shape` or `parts`"));
        }
        let velocity = Velocity { linear: self.velocity, angular: self.spin.map(f32::to_radians) };
        Ok((body, Collider::new(pieces), pose, velocity))
    }
}

/// The component of a rigid body. With its entity's pose, velocity and collider, it is all that the solver needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RigidBody {
    pub(super) mass: Option<f32>,
    pub(super) density: f32,
    pub(super) friction: f32,
    pub(super) bounce: f32,
    pub(super) rolling_resistance: f32,
    /// The pose whose XY plane it is locked to.
    pub(super) plane: Option<Pose>,
    pub(super) can_sleep: bool,
    pub(super) continuous: bool,
    /// What it touches, in order, if it reports contacts.
    pub(super) touching: Option<Vec<SolidId>>,
    pub(super) asleep: bool,
    /// For the next tick, each with the point that it acts on.
    pub(super) impulses: Vec<(Vec3, Option<Vec3>)>,
    #[serde(default = "obstacles")]
    pub(crate) collides_with: Layers,
    #[serde(default)]
    pub(super) waiting: bool,
    /// Its own, which a trigger has given it.
    #[serde(default)]
    pub(crate) gravity: Option<Gravity>,
    #[serde(default)]
    pub(crate) hold: Option<Hold>,
    /// The triggers that it is in, in order.
    #[serde(default)]
    pub(crate) volumes: Vec<Id>,
}

fn obstacles() -> Layers {
    Body::OBSTACLES
}

/// A character's hold on a body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub by: Id,
    /// The body's rotation as that character sees it.
    pub rotation: Quat,
}

impl RigidBody {
    /// Whether it has come to rest, and costs no time until something disturbs it.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// Whether it was put where other bodies leave no room, and stays there, untouched by them, until they do.
    pub fn is_waiting(&self) -> bool {
        self.waiting
    }

    /// The character that carries it.
    pub fn carrier(&self) -> Option<Id> {
        self.hold.map(|hold| hold.by)
    }

    /// Kilograms, given its entity's collider.
    pub fn mass(&self, collider: &Collider) -> f32 {
        let volumes = collider.solid_pieces(Layers::BODY).map(|(piece, _)| volume(piece));
        self.mass.unwrap_or_else(|| self.density * volumes.sum::<f32>())
    }

    /// The most metres a second that the next tick's strikes may give it.
    #[cfg(feature = "rigid")]
    pub(crate) fn coming_speed(&self, collider: &Collider) -> f32 {
        let impulse: f32 = self.impulses.iter().map(|(impulse, _)| impulse.length()).sum();
        if impulse > 0.0 { (impulse / self.mass(collider)).min(FASTEST) } else { 0.0 }
    }

    pub(crate) fn wake(&mut self) {
        self.asleep = false;
    }

    /// Strikes it in the next tick, in newton seconds, at a point of the world or else at its centre of mass.
    pub fn strike(&mut self, impulse: Vec3, at: Option<Vec3>) -> Result<(), SettingError> {
        check_strike(&(impulse, at))?;
        self.impulses.push((impulse, at));
        Ok(())
    }

    /// Moves every place that it names.
    pub(crate) fn shift(&mut self, by: Vec3) {
        let points = self.impulses.iter_mut().filter_map(|(_, at)| at.as_mut());
        points.chain(self.plane.iter_mut().map(|plane| &mut plane.position)).for_each(|point| *point += by);
        self.gravity = self.gravity.map(|gravity| gravity.shifted(by));
    }

    pub(crate) fn plane(&self) -> Option<Pose> {
        self.plane
    }

    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        self.mass.iter().try_for_each(|&mass| within("mass", mass, 1e-3..=1e9))?;
        within("density", self.density, 0.01..=1e5)?;
        within("friction", self.friction, 0.0..=100.0)?;
        within("bounce", self.bounce, 0.0..=1.0)?;
        within("rolling_resistance", self.rolling_resistance, 0.0..=10.0)?;
        self.gravity.iter().try_for_each(Gravity::validate)?;
        self.hold
            .iter()
            .try_for_each(|hold| within("the length of a rotation", hold.rotation.length(), 0.99..=1.01))?;
        self.impulses.iter().try_for_each(check_strike)
    }
}

fn check_strike((impulse, at): &(Vec3, Option<Vec3>)) -> Result<(), SettingError> {
    within("impulse", impulse.length(), 0.0..=1e12).and(vector("at", at.unwrap_or_default()))
}

/// Where a body that reports contacts began to touch something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// The body.
    pub body: Id,
    /// What it met.
    pub other: SolidId,
    /// Where, in the world.
    pub point: Vec3,
    /// The unit direction in which the body was pushed.
    pub normal: Vec3,
    /// How hard, in newton seconds.
    pub impulse: f32,
}
